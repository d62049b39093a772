package check_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/check"
	"github.com/whackamole/whackamole/gitsource"
	"github.com/whackamole/whackamole/internal/gittest"
	"github.com/whackamole/whackamole/signature"
)

var day = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func provider(name string, guarded bool) gittest.Files {
	use := fmt.Sprintf("\tlabels[%sZone] = model.LabelValue(*%[1]s.Zone)\n", name)
	if guarded {
		use = fmt.Sprintf("\tif %s.Zone != nil {\n\t%s\t}\n", name, use)
	}
	return gittest.Files{"discovery/" + name + ".go": "func " + name + "Labels() {\n" + use + "}\n"}
}

func message(name string) string {
	return "fix: nil pointer panic on absent optional zone in " + name
}

// history has three fixes of one class among others, and two sites left.
func history(t *testing.T) (repo *gittest.Repo, fixes []string) {
	t.Helper()
	repo = gittest.New(t)
	for _, name := range []string{"aws", "gce", "azure", "ionos", "vultr"} {
		repo.Write(provider(name, false))
	}
	repo.Commit(day.AddDate(-2, 0, 0), "begin", nil)
	for i, word := range strings.Fields("spelling quota cursor banner locale export") {
		repo.Commit(day.AddDate(0, -6, i), "fix "+word, gittest.Files{word + "/" + word + ".go": word + "()\n"})
	}
	for i, name := range []string{"aws", "gce", "azure"} {
		fixes = append(fixes, repo.Commit(day.AddDate(0, i-3, 0), message(name), provider(name, true)))
	}
	return repo, fixes
}

func open(t *testing.T, repo *gittest.Repo, branch string) *gitsource.Repo {
	t.Helper()
	source, err := gitsource.Open(t.Context(), repo.Dir, &gitsource.Options{Branch: branch})
	require.NoError(t, err)
	return source
}

func summary(r *check.Result) (lines []string) {
	for _, m := range r.Matches {
		line := fmt.Sprint(m.Kind, " after ", len(m.Members))
		for _, s := range m.Sites {
			line += fmt.Sprintf(" %s:%d", s.Path, s.Line)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestChanges(t *testing.T) {
	repo, fixes := history(t)
	base := fixes[2]
	for name, c := range map[string]struct {
		message string
		files   gittest.Files
		want    []string
	}{
		"a fourth fix":            {message("ionos"), provider("ionos", true), []string{"patches-again after 3 discovery/vultr.go:2"}},
		"the edit in other words": {"fix: tolerate sparse replies", provider("ionos", true), []string{"patches-again after 3 discovery/vultr.go:2"}},
		"a site deleted":          {"fix: drop a label", gittest.Files{"discovery/ionos.go": "func ionosLabels() {\n}\n"}, nil},
		"a new site":              {"add a provider", provider("linode", false), []string{"adds-site after 3 discovery/linode.go:2"}},
		"new code that tests":     {"add a provider", provider("linode", true), nil},
		"a site reworded": {"rename a key", gittest.Files{
			"discovery/vultr.go": strings.Replace(provider("vultr", false)["discovery/vultr.go"], "vultrZone", "zoneKey", 1),
		}, nil},
		"another fix": {"fix the footer's colour", gittest.Files{"web/footer.css": "a { color: red }\n"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			repo.Git("checkout", "-q", "--detach", base)
			sha := repo.Commit(day, c.message, c.files)
			p, err := open(t, repo, "").Since(t.Context(), "main")
			require.NoError(t, err)
			got, err := check.Run(t.Context(), p.Before, check.Change{Commits: p.Commits, Hunks: p.Hunks}, day, &check.Options{Tree: p.After})
			require.NoError(t, err)
			assert.Equal(t, c.want, summary(got))
			assert.Equal(t, c.want == nil, got.Text() == "")

			// The same as a diff, saved on Windows, whether or not it has been committed.
			change, err := check.ParseDiff("\ufeff"+strings.ReplaceAll(repo.Git("diff", base, sha), "\n", "\r\n"), c.message)
			require.NoError(t, err)
			for _, source := range []*gitsource.Repo{p.Before, p.After} {
				got, err = check.Run(t.Context(), source, change, day, &check.Options{Tree: source})
				require.NoError(t, err)
				assert.Equal(t, c.want, summary(got))
			}
		})
	}
}

func TestRevertsAreCountedApart(t *testing.T) {
	m := check.Match{Kind: check.PatchesAgain, Name: "leaks", Members: []signature.Member{{Title: `Revert "fix: a leak"`}}}
	for fixes := 1; fixes <= 21; fixes++ {
		m.Members = append(m.Members, signature.Member{Title: "fix: a leak"})
		if nth := map[int]string{1: "2nd", 6: "7th", 11: "12th", 20: "21st"}[fixes]; nth != "" {
			assert.Contains(t, check.Result{Matches: []check.Match{m}}.Text(), "This is at least the "+nth+" fix of a class with 1 revert: leaks.")
		}
	}
}

func block(paths, errors string, commits ...string) string {
	return "### Cluster signature\n```\ncluster: zones\nrun: 20260131T000000Z\nwindow: 2025-02-01 → 2026-01-31\n" +
		"weights: reopen=3 repeat_fix=3 revert=4 member=1 comments=1/5 open_days=1/7\n" +
		fmt.Sprintf("paths: %s\nerrors: %s\nissues: []\ncommits: %s\n", paths, errors, strings.ReplaceAll(fmt.Sprintf("%q", commits), " ", ", ")) +
		"signals: reopens=0 repeat_fixes=0 reverts=0 size=0 comments=0 open_days=0 score=0\n```\n"
}

func TestUmbrellas(t *testing.T) {
	repo, fixes := history(t)
	repo.Commit(day, message("ionos")+"\n\nCloses #7", provider("ionos", true))
	p, err := open(t, repo, "").Commit(t.Context(), "HEAD")
	require.NoError(t, err)
	change := check.Change{Commits: p.Commits, Hunks: p.Hunks}
	body := block("[]", "[]", fixes[:2]...)

	folder := fstest.MapFS{"zones.md": {Data: []byte("# Umbrella: ask @team about zones\n\n" + body)}, "bad.md": {Data: []byte("# Umbrella: none\n")}}
	got, err := check.Run(t.Context(), p.Before, change, day, &check.Options{Tree: p.After, Folder: folder})
	require.NoError(t, err)
	require.Equal(t, []string{"patches-again after 3 discovery/vultr.go:2"}, summary(got), "the class as it has grown, once")
	assert.Equal(t, "zones.md", got.Matches[0].Umbrella.ID)
	assert.NotContains(t, got.Markdown(), " @team")
	require.Len(t, got.Warnings, 1)
	assert.Contains(t, got.Warnings[0], "bad.md")
	var log bytes.Buffer
	require.NoError(t, got.WriteSARIF(&log))
	assert.Contains(t, log.String(), `"uri": "discovery/ionos.go"`)

	for number, matches := range map[int]int{7: 0, 8: 1} { // the umbrella's own fix is no patch
		issue := churn.Item{Kind: churn.Issue, Number: number, Title: "Umbrella: zones", Body: body, Events: []churn.Event{{Type: churn.Opened, At: day.AddDate(0, -1, 0)}}}
		got, err = check.Run(t.Context(), churn.Merge(p.Before, &churn.Activity{Items: []churn.Item{issue}}), change, day, nil)
		require.NoError(t, err)
		require.Len(t, got.Matches, matches)
		assert.Contains(t, got.Warnings, "no sites were looked for, as that takes a checkout")
	}
}

func TestAnUmbrellasSignatureKnowsItsMembers(t *testing.T) {
	repo, _ := history(t)
	folder := fstest.MapFS{"quota.md": {Data: []byte("# Umbrella: quota\n\n" + block(`["quota/"]`, `["quota ledger is out of step"]`))}}
	const diff = "--- a/%[1]s\n+++ b/%[1]s\n@@ -1 +1 @@\n-a\n+b\n"
	for _, c := range []struct {
		file, message string
		matches       int
	}{
		{"quota/book.go", "fix: round down\n\nIt said: quota ledger is out of step", 1},
		{"quota/book.go", "fix: round down", 0},
		{"web/book.go", "fix: round down\n\nIt said: quota ledger is out of step", 0},
		{"quota/book.go", "feat: add a page for quota ledger is out of step", 0},
	} {
		change, err := check.ParseDiff(fmt.Sprintf(diff, c.file), c.message)
		require.NoError(t, err)
		got, err := check.Run(t.Context(), open(t, repo, ""), change, day, &check.Options{Folder: folder})
		require.NoError(t, err)
		require.Len(t, got.Matches, c.matches, c)
		assert.Equal(t, c.matches > 0, strings.Contains(got.Text(), "a member by its signature"))
		t.Log(got.Text())
	}
}

func TestParseDiff(t *testing.T) {
	const diff = "--- a/x.go\n+++ b/x.go\n@@ -1 +1 @@\n-a\n+b\n"
	change, err := check.ParseDiff("commit "+strings.Repeat("a", 40)+"\nAuthor: a <a@example.com>\n\n    fix: the title\n\n"+diff, "")
	require.NoError(t, err)
	assert.Equal(t, "fix: the title", change.Commits[0].Title)
	assert.Equal(t, []string{"x.go"}, change.Commits[0].Files)

	_, err = check.ParseDiff(" \n", "")
	require.ErrorContains(t, err, "empty")
	_, err = check.ParseDiff("fatal: bad revision\n", "")
	require.ErrorContains(t, err, "not a unified diff")
	_, err = check.ParseDiff(strings.Replace(diff, "-1 +1", "-1,5 +1,5", 1), "")
	require.ErrorContains(t, err, "damaged")
}
