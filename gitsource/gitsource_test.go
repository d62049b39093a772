package gitsource_test

import (
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/gitsource"
	"github.com/whackamole/whackamole/internal/churntest"
	"github.com/whackamole/whackamole/internal/gittest"
)

var day = churntest.Day

func open(t *testing.T, dir string) *gitsource.Repo {
	t.Helper()
	repo, err := gitsource.Open(t.Context(), dir, nil)
	require.NoError(t, err)
	return repo
}

func read(t *testing.T, dir string, refs ...churn.Ref) *churn.Activity {
	t.Helper()
	q := churn.Query{Window: churntest.Window(), Refs: refs, Lines: func(it churn.Item) bool { return strings.HasPrefix(it.Title, "fix") }}
	activity, err := open(t, dir).Activity(t.Context(), q)
	require.NoError(t, err)
	return activity
}

func byTitle(a *churn.Activity) map[string]churn.Item {
	items := map[string]churn.Item{}
	for _, it := range a.Items {
		items[it.Title] = it
	}
	return items
}

func titles(a *churn.Activity) (all []string) {
	for _, it := range a.Items {
		all = append(all, it.Title)
	}
	return all
}

const source = "package q\n\nfunc Load() int {\n\tone()\n\ttwo()\n\tthree()\n\treturn %d\n}\n"

// history has an old root, a true merge of an old commit, a rename and a fix.
func history(t *testing.T) *gittest.Repo {
	t.Helper()
	r := gittest.New(t)
	r.Commit(day(-20), "root", gittest.Files{"a.go": "a", "b.go": "b", "old.go": fmt.Sprintf(source, 1)})
	r.Git("switch", "-qc", "topic")
	r.Commit(day(-10), "wip", gittest.Files{"q.go": "q\n"})
	r.Git("switch", "-q", "main")
	r.Commit(day(-5), "older", gittest.Files{"a.go": "aa"})
	r.Merge(day(3), "topic", "fix: race (#9)")
	r.Git("mv", "old.go", "new.go")
	r.Commit(day(4), "move", nil)
	r.Commit(day(5), "fix: size\n\nBody with \x1e and \x1f.", gittest.Files{"new.go": fmt.Sprintf(source, 2)})
	return r
}

func TestMergesRenamesAndLines(t *testing.T) {
	items := byTitle(read(t, history(t).Dir))
	require.Len(t, items, 4)
	assert.Equal(t, day(3), items["wip"].Events[0].At, "a commit's time is when it landed")
	assert.Equal(t, day(-10), items["wip"].Authored)
	assert.Equal(t, []string{items["wip"].SHA}, items["fix: race (#9)"].Commits)
	assert.Equal(t, []string{"q.go"}, items["fix: race (#9)"].Files)
	assert.Equal(t, []churn.Rename{{From: "old.go", To: "new.go"}}, items["move"].Renames)
	assert.Equal(t, "Body with \x1e and \x1f.", items["fix: size"].Body)
	assert.Equal(t, []churn.Hunk{{Path: "new.go", Line: 7, Function: "func Load() int {", Removed: []string{"\treturn 1"}, Added: []string{"\treturn 2"}}}, items["fix: size"].Hunks)
	assert.Empty(t, items["wip"].Hunks)
}

func TestAnyFileName(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other file systems refuse these names")
	}
	names := []string{"--output=x", "a \"b\" c.go", "caf\xe9.go", "größe.go", "n\nl.go", "t\tb.go"}
	r, files := gittest.New(t), gittest.Files{}
	for _, name := range names {
		files[name] = "-- wait\n"
	}
	r.Commit(day(2), "fix: names", files)
	it := read(t, r.Dir).Items[0]
	assert.Equal(t, names, it.Files)
	for i, h := range it.Hunks {
		assert.Equal(t, names[i], h.Path)
	}
	assert.Len(t, it.Hunks, len(names))
}

func TestSkewedDates(t *testing.T) {
	r := gittest.New(t)
	for _, d := range []int{10, -30, 40, 11} {
		r.Commit(day(d), fmt.Sprint("day ", d), nil)
	}
	assert.ElementsMatch(t, []string{"day 10", "day 11"}, titles(read(t, r.Dir)))
}

func TestALongWindowIsReadWhole(t *testing.T) {
	const commits = 150
	var stream strings.Builder
	for i := range commits {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter c <c@example.com> %d +0000\ndata 4\nfix \nM 644 inline f%d\ndata 2\nx\n", day(2).Unix()+int64(i), i)
	}
	r := gittest.New(t)
	importer := exec.CommandContext(t.Context(), "git", "-C", r.Dir, "fast-import", "--quiet")
	importer.Stdin = strings.NewReader(stream.String())
	require.NoError(t, importer.Run())

	repo := open(t, r.Dir)
	activity, err := repo.Activity(t.Context(), churn.Query{Window: churntest.Window()})
	require.NoError(t, err)
	require.Len(t, activity.Items, commits)
	for i, it := range activity.Items {
		assert.Equal(t, []string{fmt.Sprint("f", commits-1-i)}, it.Files)
	}

	followUp := churn.Query{Refs: []churn.Ref{activity.Items[3].Ref()}, Lines: func(churn.Item) bool { return true }}
	remembered, err := repo.Activity(t.Context(), followUp)
	require.NoError(t, err)
	afresh, err := open(t, r.Dir).Activity(t.Context(), followUp)
	require.NoError(t, err)
	assert.Equal(t, afresh, remembered)
	assert.Len(t, remembered.Items[0].Hunks, 1)
}

func TestConfigurationChangesNothing(t *testing.T) {
	r := history(t)
	want := read(t, r.Dir)
	ran := filepath.Join(t.TempDir(), "ran")
	for key, value := range map[string]string{
		"log.showSignature": "true", "log.showRoot": "false", "log.follow": "true", "diff.noprefix": "true", "diff.renames": "false",
		"diff.relative": "true", "color.ui": "always", "i18n.logOutputEncoding": "UTF-16", "format.pretty": "oneline", "core.abbrev": "5",
		"diff.external": "touch " + ran, "diff.x.textconv": "touch " + ran, "diff.x.xfuncname": "two", "core.fsmonitor": "touch " + ran,
		"diff.orderFile": "missing", "diff.context": "9", "diff.interHunkContext": "9", "core.useReplaceRefs": "true", "core.bigFileThreshold": "1",
	} {
		r.Git("config", key, value)
	}
	r.Git("-c", "core.fsmonitor=false", "replace", "HEAD", "HEAD~2")
	r.Write(gittest.Files{".gitattributes": "*.go diff=x\n"})
	t.Setenv("GIT_DIR", t.TempDir())
	assert.Equal(t, want, read(t, r.Dir))
	assert.NoFileExists(t, ran)
}

func TestKindsOfClone(t *testing.T) {
	r := history(t)
	want := read(t, r.Dir)
	assert.Equal(t, want, read(t, r.Clone("--bare").Dir))

	linked := filepath.Join(t.TempDir(), "linked")
	r.Git("worktree", "add", "-q", "--detach", linked)
	assert.Equal(t, want, read(t, linked))

	shallow := read(t, r.Clone("--depth=1").Dir)
	require.Len(t, shallow.Gaps, 1)
	assert.Contains(t, shallow.Gaps[0].String(), "git fetch --unshallow")
	assert.Empty(t, shallow.Items[0].Files, "the boundary commit is not credited with every file")
	assert.Empty(t, read(t, r.Clone("--depth=5").Dir).Gaps, "this one is cut before the window")

	blobless := read(t, r.Clone("--bare", "--filter=blob:none").Dir, churn.Ref{SHA: churntest.SHA("unknown")})
	assert.Equal(t, byTitle(want)["move"], byTitle(blobless)["move"])
	assert.False(t, blobless.Measured(churn.Lines))
	assert.Empty(t, blobless.Gaps)

	r.Commit(day(6), "fix: large", gittest.Files{"large.go": strings.Repeat("x\n", 1000)})
	limited := byTitle(read(t, r.Clone("--bare", "--filter=blob:limit=1k").Dir))
	assert.Equal(t, byTitle(want)["fix: size"], limited["fix: size"], "one missing file costs only its own lines")
	assert.Equal(t, []string{"large.go"}, limited["fix: large"].Files)
	r.Git("reset", "-q", "--hard", "HEAD~1")

	treeless := read(t, r.Clone("--bare", "--filter=tree:0").Dir)
	require.Len(t, treeless.Gaps, 1)
	assert.Equal(t, titles(want), titles(treeless))

	empty := read(t, gittest.New(t).Dir)
	assert.Empty(t, empty.Items)
	assert.Empty(t, empty.Gaps)
}

func TestRefs(t *testing.T) {
	r := history(t)
	root := r.Git("rev-list", "--max-parents=0", "HEAD")
	r.Git("switch", "-qc", "unmerged")
	unmerged := r.Commit(day(6), "never landed", nil)
	r.Git("switch", "-q", "main")
	got := read(t, r.Dir, churn.Ref{SHA: root[:7]}, churn.Ref{SHA: unmerged}, churn.Ref{SHA: churntest.SHA("unknown")}, churn.Ref{Number: 9})
	assert.ElementsMatch(t, append(titles(read(t, r.Dir)), "root"), titles(got))

	notCommits := []churn.Ref{{SHA: churntest.SHA("unknown")}, {SHA: "abcdef1"}, {SHA: r.Git("rev-parse", "HEAD^{tree}")}}
	partial := r.Clone("--bare", "--filter=blob:none").Dir
	assert.Equal(t, titles(read(t, partial)), titles(read(t, partial, notCommits...)))
	assert.Contains(t, titles(read(t, partial, append(notCommits, churn.Ref{SHA: root})...)), "root")

	alone, err := open(t, r.Dir).Activity(t.Context(), churn.Query{Refs: []churn.Ref{{SHA: r.Git("rev-parse", "topic")}}})
	require.NoError(t, err)
	require.Len(t, alone.Items, 1)
	assert.Equal(t, day(3), alone.Items[0].Events[0].At)
}

func TestTagsRemotesAndFiles(t *testing.T) {
	r := history(t)
	r.GitAt(day(9), "tag", "-am", "release", "v1", "HEAD~1")
	r.Git("remote", "add", "origin", "https://user:secret@github.com/acme/shop.git")
	r.Commit(day(6), "docs", gittest.Files{"docs/a b.md": "text"})
	r.Write(gittest.Files{"untracked": ""})
	repo := open(t, filepath.Join(r.Dir, "docs"))

	at, err := repo.TagTime(t.Context(), "v1")
	require.NoError(t, err)
	assert.Equal(t, day(4), at)
	for _, tag := range []string{"v2", "--output=x", "^v1"} {
		_, err = repo.TagTime(t.Context(), tag)
		assert.ErrorContains(t, err, "unknown tag")
	}
	assert.Equal(t, "https://github.com/acme/shop.git", repo.RemoteURL())
	activity := read(t, r.Dir)
	assert.Equal(t, "acme/shop", activity.Repo)
	assert.True(t, slices.ContainsFunc(activity.Items, func(it churn.Item) bool { return it.URL == "https://github.com/acme/shop/commit/"+it.SHA }))

	require.NoError(t, fstest.TestFS(repo.Files(t.Context()), "new.go", "docs/a b.md"))
	_, err = fs.Stat(repo.Files(t.Context()), "untracked")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestOpenNamesTheCause(t *testing.T) {
	dir, r := t.TempDir(), gittest.New(t)
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	_, err := gitsource.Open(t.Context(), dir, nil)
	assert.ErrorIs(t, err, gitsource.ErrNotRepository)
	_, err = gitsource.Open(t.Context(), filepath.Join(dir, "missing"), nil)
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = gitsource.Open(t.Context(), r.Dir, &gitsource.Options{Branch: "nope"})
	assert.ErrorContains(t, err, `no branch or revision "nope"`)
	t.Setenv("PATH", dir)
	_, err = gitsource.Open(t.Context(), r.Dir, nil)
	assert.ErrorContains(t, err, "git is not installed")
}
