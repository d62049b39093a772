package moves_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/rubric/internal/diff"
	"github.com/whackamole/whackamole/rubric/internal/moves"
)

// patch puts headers on the lines of a hunk.
func patch(path, hunk string) string {
	count := func(other string) int { return strings.Count(hunk, "\n") - strings.Count("\n"+hunk, "\n"+other) }
	return fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n@@ -10,%d +10,%d @@\n%s", path, count("+"), count("-"), hunk)
}

func find(t testing.TB, text string) []moves.Move {
	t.Helper()
	files, err := diff.Parse(text)
	require.NoError(t, err)
	found, err := moves.Find(t.Context(), files)
	require.NoError(t, err)
	return found
}

func cases(t testing.TB) (all []txtar.File) {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		all = append(all, archive.Files...)
	}
	return all
}

func TestForms(t *testing.T) {
	for _, c := range cases(t) {
		t.Run(c.Name, func(t *testing.T) {
			fields := strings.Fields(c.Name)
			var got []string
			for _, move := range find(t, patch(fields[0], string(c.Data))) {
				assert.NotEqual(t, diff.Kept, move.Line.Op, "a move is reported on a changed line")
				if move.Disputed {
					move.Rule += "?"
				}
				got = append(got, move.Rule)
			}
			if got == nil {
				got = []string{"none"}
			}
			assert.Equal(t, fields[1], strings.Join(slices.Compact(got), ","))
		})
	}
}

func TestAcrossFiles(t *testing.T) {
	const test = "-func TestExport(t *testing.T) {\n-\trequire.True(t, ExportLegacy())\n-}\n"
	deleted := patch("a_test.go", test)
	assert.Len(t, find(t, deleted), 1)
	assert.Empty(t, find(t, deleted+patch("b_test.go", strings.ReplaceAll(test, "-", "+"))), "the test moved")
	assert.Empty(t, find(t, deleted+patch("a.go", "-func ExportLegacy() bool { return true }\n")), "it went with its subject")

	use := patch("a_test.go", "-\twaitFor(ready, time.Second)\n+\twaitFor(ready, testutil.Patience)\n")
	assert.Len(t, find(t, use+patch("testutil/time.go", "+const Patience = time.Minute\n")), 1)
	assert.Empty(t, find(t, use+patch("testutil/time.go", "+const Patience = time.Millisecond\n")))
}

func TestAssertionsRewrittenOneForOne(t *testing.T) {
	for _, n := range []int{31, 32, 300} {
		var before, after, calls string
		for i := range n {
			calls += fmt.Sprintf("-\tassert.Equal(t, %d, f(%[1]d))\n", i)
			before += fmt.Sprintf("-\tif got := price(item%d); got != %[1]d {\n-\t\tt.Fatal(got)\n-\t}\n-\tassert.Equal(t, %[1]d, row.Field%[1]d)\n", i)
			after += fmt.Sprintf("+\trequire.Equal(t, %d, price(item%[1]d))\n+\trequire.Equal(t, %[1]d, row.Field%[1]d)\n", i)
		}
		assert.Empty(t, find(t, patch("a_test.go", before+after)), n)
		assert.Empty(t, find(t, patch("a_test.go", calls+strings.NewReplacer("-", "+", "f(", "g(").Replace(calls))), n)
		found := find(t, patch("a_test.go", before+strings.Replace(after, "Equal(t, 30, row.", "NotNil(t, row.", 1)))
		require.Len(t, found, 1, n)
		assert.Contains(t, found[0].Line.Text, "row.Field30)")
	}
}

func TestAMovedTestIsComparedWithItsOldForm(t *testing.T) {
	const test = "-func TestExport(t *testing.T) {\n-\tjob := export(t)\n-\ttime.Sleep(time.Second)\n-\trequire.True(t, job.Done())\n-\trequire.Empty(t, job.Queue)\n-}\n"
	move := func(old, edited string) []moves.Move {
		return find(t, patch("a_test.go", test)+patch("b_test.go", strings.ReplaceAll(strings.Replace(test, old, edited, 1), "-", "+")))
	}
	assert.Empty(t, move("time.Second", "time.Millisecond"))
	found := move("time.Second", "time.Minute")
	require.Len(t, found, 1)
	assert.Equal(t, "B2 b_test.go", found[0].Rule+" "+found[0].File.Path)
	found = move("-\trequire.Empty(t, job.Queue)\n", "")
	require.Len(t, found, 1)
	assert.Equal(t, "B3 a_test.go", found[0].Rule+" "+found[0].File.Path)
}

func TestRenames(t *testing.T) {
	for names, banned := range map[string]bool{
		"a_test.go a_test.go.disabled": true, "a_test.go a.go": true, "a_test.go _a_test.go": true, "a_test.go testdata/a_test.go": true,
		"test/a.test.js test/a.test.js.skip": true, "test/a.test.js test/a.js": true, "tests/test_a.py tests/a.py": true,
		"spec/a_spec.rb spec/a_spec.txt": true, "tests/a.rs tests/a.rs.bak": true, "test/a.bats test/a.bats.off": true, "ATest.java ATestOff.java": true,
		"a_test.go a_plan9_test.go": true, "a_linux_test.go b_linux_test.go": false,
		"a_test.go pkg/b_test.go": false, "a.test.js a.test.ts": false, "src/a.spec.js test/a.js": false, "helpers_test.go helpers.go": false, "a.go a.go.txt": false,
	} {
		from, to, _ := strings.Cut(names, " ")
		var rules []string
		for _, move := range find(t, fmt.Sprintf("diff --git a/%s b/%s\nsimilarity index 100%%\nrename from %[1]s\nrename to %[2]s\n", from, to)) {
			rules = append(rules, move.Rule)
		}
		assert.Equal(t, banned, slices.Equal(rules, []string{moves.Loosen}), "%s: %q", names, rules)
	}
}

func TestFindStopsWithItsContext(t *testing.T) {
	files, err := diff.Parse(patch("a_test.go", "+t.Skip()\n"))
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = moves.Find(ctx, files)
	assert.ErrorIs(t, err, context.Canceled)
}

func FuzzFind(f *testing.F) {
	for _, c := range cases(f) {
		f.Add(strings.Fields(c.Name)[0], string(c.Data))
	}
	f.Fuzz(func(t *testing.T, path, hunk string) {
		files, err := diff.Parse(patch(path, hunk))
		if err != nil {
			return
		}
		found, err := moves.Find(t.Context(), files)
		require.NoError(t, err)
		for _, move := range found {
			assert.Contains(t, move.Line.Excerpt(), move.Line.Quote())
		}
	})
}

// BenchmarkFind shows that time grows with the size of a diff and no faster,
// also where all lines look alike.
func BenchmarkFind(b *testing.B) {
	shapes := map[string]string{
		"edits":     "-\trequire.Less(t, n%[1]d, 3)\n+\trequire.Less(t, n%[1]d, 4)\n",
		"removals":  "-\trequire.Equal(t, want, got%d)\n",
		"nesting":   "+\tfor i := 0; i < %d; i++ {\n",
		"brackets":  "+\twait(f(g(%d,\n",
		"in a loop": "+\t\tif a%d { time.Sleep(1) }\n",
		"sleeps":    "+\ttime.Sleep(%d)\n",
	}
	for name, shape := range shapes {
		for _, size := range []int{1000, 10_000} {
			hunk := []byte(" func TestA(t *testing.T) {\n \tfor _, c := range cases {\n")
			for i := range size {
				hunk = fmt.Appendf(hunk, shape, i)
			}
			b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
				for b.Loop() {
					find(b, patch("a_test.go", string(hunk)))
				}
			})
		}
	}
}
