package rubric_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/gitcmd"
	"github.com/whackamole/whackamole/rubric"
)

// A judgedCommit is a row of a table of commits, with what ReviewDiff made of it.
type judgedCommit struct {
	name, label string
	result      *rubric.Result
}

// judgeCommits reviews the commits in a table with the columns repo, sha and
// labels. It skips the test unless WHACKAMOLE_CLONES holds all their repositories.
func judgeCommits(t *testing.T, table string) (commits []judgedCommit) {
	t.Helper()
	clones := os.Getenv("WHACKAMOLE_CLONES")
	if clones == "" {
		t.Skip("WHACKAMOLE_CLONES is not set")
	}
	data, err := os.ReadFile(table)
	require.NoError(t, err)
	rows := strings.Split(strings.TrimSpace(string(data)), "\n")
	labelColumn := slices.Index(strings.Split(rows[0], "\t"), "labels")
	for _, row := range rows[1:] {
		fields := strings.Split(row, "\t")
		places := []string{filepath.Join(clones, strings.Replace(fields[0], "/", "+", 1), "repo"), filepath.Join(clones, fields[0])}
		i := slices.IndexFunc(places, func(dir string) bool { _, err := os.Stat(dir); return err == nil })
		if i < 0 {
			t.Skipf("%s has no clone of %s", clones, fields[0])
		}
		diff, err := gitcmd.Git{Dir: places[i]}.Output(t.Context(), "show", "--format=", "--first-parent", "--no-ext-diff", "--no-textconv", fields[1])
		require.NoError(t, err)
		result, err := rubric.ReviewDiff(t.Context(), diff, nil)
		require.NoError(t, err, row)
		commits = append(commits, judgedCommit{fields[0] + "@" + fields[1][:12], fields[labelColumn], result})
	}
	return commits
}

// checkDiffAccuracy counts each rule once for each commit. A form that is left
// to a person counts as not found.
func checkDiffAccuracy(t *testing.T, table string, precision, recall float64) {
	t.Helper()
	commits := judgeCommits(t, table)
	var right, flagged, labelled float64
	for _, c := range commits {
		for _, rule := range []string{"B1", "B2", "B3"} {
			want := strings.Contains(c.label, rule)
			got := slices.ContainsFunc(c.result.Findings, func(f rubric.Finding) bool { return f.Rule == rule && f.Kind == rubric.Violation })
			if want {
				labelled++
			}
			if got {
				flagged++
			}
			if got != want {
				t.Logf("%s: %s labelled %t, found %t", c.name, rule, want, got)
			} else if got {
				right++
			}
		}
	}
	t.Logf("%d commits: precision %.2f (%v of %v), recall %.2f (%[3]v of %[6]v)", len(commits), right/flagged, right, flagged, right/labelled, labelled)
	assert.GreaterOrEqual(t, right/flagged, precision, "precision")
	assert.GreaterOrEqual(t, right/labelled, recall, "recall")
}

// The floors are the figures in the docs, rounded down.
func TestDiffsOfFlakyFixes(t *testing.T) {
	checkDiffAccuracy(t, "testdata/diffs/flaky-fixes.tsv", 0.96, 0.88)
}

func TestDiffsOfUnseenFlakyFixes(t *testing.T) {
	checkDiffAccuracy(t, "testdata/diffs/unseen.tsv", 0.87, 0.70)
}

// An ordinary commit is labelled "move" if it has a banned one, and otherwise "none".
func TestDiffsOfOrdinaryCommits(t *testing.T) {
	var clean, blocked int
	for _, c := range judgeCommits(t, "testdata/diffs/ordinary.tsv") {
		if c.label != "none" {
			continue
		}
		if clean++; c.result.Verdict != rubric.Approve {
			blocked++
			t.Logf("%s: %s", c.name, c.result.Verdict)
		}
	}
	t.Logf("%d of %d clean commits are not approved", blocked, clean)
	assert.LessOrEqual(t, 50*blocked, clean)
}
