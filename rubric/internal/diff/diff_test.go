package diff_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/whackamole/whackamole/internal/gittest"
	"github.com/whackamole/whackamole/rubric/internal/diff"
)

const simple = "--- a/pkg/a.go\n+++ b/pkg/a.go\n@@ -4,3 +4,3 @@ func A() {\n one\n-two\n+deux\n three\n"

// changes lists the changed lines as "path mark text".
func changes(t *testing.T, text string) (lines []string) {
	t.Helper()
	files, err := diff.Parse(text)
	require.NoError(t, err)
	for _, file := range files {
		for _, hunk := range file.Hunks {
			for _, line := range hunk.Lines {
				if line.Op != diff.Kept {
					lines = append(lines, file.Path+" "+string(line.Op)+line.Text)
				}
			}
		}
	}
	return lines
}

func TestWhatGitWrites(t *testing.T) {
	repo := gittest.New(t)
	at := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	repo.Commit(at, "one", gittest.Files{"t.sql": "select 1;\n-- wait\nselect 2;\n", "pkg/größe x.go": "a\n", "logo.png": "\x00a"})
	repo.Commit(at, "two\n\n--- not a header\n", gittest.Files{"t.sql": "select 1;\nselect 2;\n", "pkg/größe x.go": "a\n++ b", "logo.png": "\x00b"})
	// Both lines look like a file's header, and are content.
	want := []string{"pkg/größe x.go +++ b", "t.sql --- wait"}
	for _, command := range []string{
		"diff HEAD~", "diff -U0 HEAD~", "diff --binary HEAD~", "diff --color=always HEAD~", "show --stat -p", "format-patch --stdout -1",
		"-c core.quotePath=false diff --no-prefix HEAD~", "-c diff.mnemonicPrefix=true diff HEAD~",
	} {
		assert.Equal(t, want, changes(t, repo.Git(strings.Fields(command)...)), command)
	}
}

func TestAMessageIsNotJudged(t *testing.T) {
	repo := gittest.New(t)
	at := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	repo.Commit(at, "one", gittest.Files{"a.txt": "0\n"})
	repo.Commit(at, "two\n\nNot this:\n\n"+simple, gittest.Files{"a.txt": "1\n"})
	repo.Commit(at, "three\n\n@@ -1,9 +1,9 @@\n-cut\n\ndiff --git a/pkg/a.go b/pkg/a.go\n"+simple, gittest.Files{"a.txt": "2\n"})
	for _, command := range []string{"format-patch --stdout -2", "format-patch --stdout --no-stat -2", "log -p --reverse HEAD~2.."} {
		assert.Equal(t, []string{"a.txt -0", "a.txt +1", "a.txt -1", "a.txt +2"}, changes(t, repo.Git(strings.Fields(command)...)), command)
	}
}

func TestRenamesAndHiddenFiles(t *testing.T) {
	repo := gittest.New(t)
	at, same := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), "one\ntwo\nthree\nfour\n"
	repo.Commit(at, "one", gittest.Files{"pkg/größe.go": same + "a\n", "bin.js": "\x00a", "gone.go": "x\n"})
	repo.Git("rm", "pkg/größe.go", "gone.go")
	repo.Commit(at, "two", gittest.Files{"pkg/b.go": same + "b\n", "bin.js": "\x00b"})
	for _, flags := range []string{"-M", "--no-prefix", "--no-renames", "--no-renames --no-prefix", "--binary", "-D"} {
		text := repo.Git(strings.Fields("diff HEAD~ " + flags)...)
		files, err := diff.Parse(text)
		require.NoError(t, err, flags)
		require.Len(t, files, 3, flags)
		assert.True(t, files[0].Hidden, flags)
		assert.Equal(t, flags == "-D", files[1].Hidden, flags)
		assert.Equal(t, "pkg/größe.go", files[2].OldPath, flags)
		assert.Subset(t, changes(t, text), []string{"pkg/b.go -a", "pkg/b.go +b"}, flags)
	}

	files, err := diff.Parse("Only in a/test: x.js\nBinary files a/y.js and b/y.js differ\n")
	require.NoError(t, err)
	assert.Equal(t, []*diff.File{{Path: "test/x.js", Hidden: true}, {Path: "y.js", Hidden: true}}, files)
}

func TestSavedForms(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(simple)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"plain":        simple,
		"CRLF":         strings.ReplaceAll(simple, "\n", "\r\n"),
		"CR":           strings.ReplaceAll(simple, "\n", "\r"),
		"BOM":          "\ufeff" + simple,
		"UTF-16":       utf16,
		"no last line": strings.TrimSpace(simple),
		"padded":       strings.Replace(simple, ".go\n", ".go  \n", 2),
		"padded mode":  "diff --git a/pkg/a.go b/pkg/a.go\nold mode 100755  \nnew mode 100644  \nindex 1111111..2222222  \n" + simple,
		"in Markdown":  "# The fix\n\n```diff\n" + simple + "```\n",
		"diff -u":      strings.Replace(simple, ".go\n", ".go\t2026-03-01 10:00:00.000000000 +0000\n", 2),
	} {
		assert.Equal(t, []string{"pkg/a.go -two", "pkg/a.go +deux"}, changes(t, text), name)
	}
}

func TestRefusals(t *testing.T) {
	for want, text := range map[string]string{
		"is empty":           " \n",
		"not a unified diff": "Raise the timeout.\n",
		"cut short":          strings.TrimSuffix(simple, " three\n"),
		"combined diff":      "diff --cc a.go\n--- a/a.go\n+++ b/a.go\n@@@ -1,1 -1,1 +1,1 @@@\n",
		"limit of 32 MiB":    strings.Repeat("x", diff.MaxSize+1),
		"miscounts":          simple + "+time.Sleep(time.Second)\n",
	} {
		_, err := diff.Parse(text)
		assert.ErrorContains(t, err, want)
	}
}

func TestNumbersAndExcerpt(t *testing.T) {
	files, err := diff.Parse(simple + "@@ -20,1 +19,0 @@\n-gone\n")
	require.NoError(t, err)
	added := files[0].Hunks[0].Lines[2]
	assert.Equal(t, 5, added.New)
	assert.Equal(t, "func A() {", added.Scope())
	assert.Equal(t, "@@ -4,3 +4,3 @@\n one\n-two\n+deux\n three", added.Excerpt())
	gone := files[0].Hunks[1].Lines[0]
	assert.Equal(t, []int{20, 20}, []int{gone.Old, gone.New})
	assert.Equal(t, "@@ -20,1 +19,0 @@\n-gone", gone.Excerpt())
}

func FuzzParse(f *testing.F) {
	f.Add(simple)
	f.Add("diff --git a.go a.go\nnew file mode 100644\n--- /dev/null\n+++ a.go\n@@ -0,0 +1 @@\n+x\n\\ No newline at end of file\n")
	f.Fuzz(func(t *testing.T, text string) {
		files, _ := diff.Parse(text)
		for _, file := range files {
			for _, hunk := range file.Hunks {
				for _, line := range hunk.Lines {
					assert.Contains(t, line.Excerpt(), line.Quote())
				}
			}
		}
	})
}
