package cluster_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/gitsource"
	"github.com/whackamole/whackamole/internal/gittest"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
)

// These tests measure the rules on public histories. docs/clustering.md says how to run them.

// A labelledSet is some commits that do, or do not, belong together.
type labelledSet struct {
	Repo  string    `json:"repo"`
	Until time.Time `json:"until"`
	Days  int       `json:"days"`
	SHAs  []string  `json:"shas"`
}

func (s labelledSet) window() churn.Window { return churn.LastDays(s.Until, s.Days) }

func readLabels(t *testing.T, name string) []byte {
	t.Helper()
	dir := os.Getenv("WHACKAMOLE_DATA")
	if dir == "" {
		t.Skip("WHACKAMOLE_DATA names no folder of labels")
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return data
}

func openClone(t *testing.T, name string) *gitsource.Repo {
	t.Helper()
	repo, err := gitsource.Open(t.Context(), gittest.PublicClone(t, name), nil)
	require.NoError(t, err)
	return repo
}

// countSets returns for how many of a file's sets holds is true, and logs those
// for which it is not as expected.
func countSets(t *testing.T, name string, expected bool, holds func(labelledSet) bool) (count, total int) {
	t.Helper()
	var sets []labelledSet
	require.NoError(t, json.Unmarshal(readLabels(t, name), &sets))
	for i, set := range sets {
		held := holds(set)
		if held {
			count++
		}
		if held != expected {
			t.Logf("%s %d is wrong: %s %.9s", name, i, set.Repo, set.SHAs)
		}
	}
	t.Logf("%s: %d of %d", name, count, len(sets))
	return count, len(sets)
}

func TestEvaluateClusters(t *testing.T) {
	reports := map[string]*cluster.Report{}
	together := func(set labelledSet) bool {
		key := set.Repo + set.window().String()
		if reports[key] == nil {
			report, err := cluster.Scan(t.Context(), openClone(t, set.Repo), set.window(), &cluster.Options{All: true})
			require.NoError(t, err)
			reports[key] = report
		}
		return slices.ContainsFunc(reports[key].Clusters, func(c cluster.Cluster) bool {
			held := 0
			for _, sha := range set.SHAs {
				if isMember(c.Members, sha) || slices.ContainsFunc(c.Origins, func(o cluster.Origin) bool { return o.ID.SHA == sha }) {
					held++
				}
			}
			return held >= 2
		})
	}
	found, chains := countSets(t, "chains.json", true, together)
	joined, _ := countSets(t, "apart.json", false, together)
	assert.GreaterOrEqual(t, found*100, chains*65)
	assert.LessOrEqual(t, joined, 1)
}

func isMember(members []signature.Member, sha string) bool {
	return slices.ContainsFunc(members, func(m signature.Member) bool { return m.ID.SHA == sha })
}

func TestEvaluateSuspects(t *testing.T) {
	firmOnly := false
	recognised := func(set labelledSet) bool {
		repo, last := openClone(t, set.Repo), set.SHAs[len(set.SHAs)-1]
		var sig signature.Signature
		for _, sha := range set.SHAs[:len(set.SHAs)-1] {
			sig.Commits = append(sig.Commits, churn.Ref{SHA: sha})
			sig.Paths = append(sig.Paths, readCommit(t, repo, sha).Files...)
		}
		result, err := cluster.Rescore(t.Context(), repo, sig, signature.Scope{Window: set.window()})
		require.NoError(t, err)
		return isMember(result.Members, last) || slices.ContainsFunc(result.Suspects, func(s cluster.Suspect) bool {
			return s.ID.SHA == last && (s.Firm || !firmOnly)
		})
	}
	found, chains := countSets(t, "chains.json", true, recognised)
	firmOnly = true // a loose suspect is only one to read, and moves no verdict
	joined, pairs := countSets(t, "apart.json", false, recognised)
	assert.GreaterOrEqual(t, found*100, chains*70)
	assert.LessOrEqual(t, joined*100, pairs*10)
}

func readCommit(t *testing.T, repo *gitsource.Repo, sha string) churn.Item {
	t.Helper()
	activity, err := repo.Activity(t.Context(), churn.Query{Refs: []churn.Ref{{SHA: sha}}})
	require.NoError(t, err)
	require.Len(t, activity.Items, 1, "commit %s", sha)
	return activity.Items[0]
}

func TestEvaluateCommitKinds(t *testing.T) {
	t.Run("tuned on", func(t *testing.T) {
		evaluateKinds(t, readLabels(t, "commit-kinds.tsv"), map[string]float64{"fix": 0.85, "revert": 0.90})
	})
	unseen, err := os.ReadFile("testdata/commit-kinds.tsv")
	require.NoError(t, err)
	t.Run("unseen", func(t *testing.T) { evaluateKinds(t, unseen, map[string]float64{"fix": 0.70}) })
}

func evaluateKinds(t *testing.T, labels []byte, leastF1 map[string]float64) {
	decidedByPrefix := regexp.MustCompile(`(?i)^(fix|hotfix|feat|docs|chore|refactor|style|perf)(\(.*?\))?!?:`)
	names := map[text.Change]string{text.Fix: "fix", text.Revert: "revert", text.Other: "other", text.Reland: "other"}
	right, said, labelled := map[string]int{}, map[string]int{}, map[string]int{}
	for _, line := range strings.Split(strings.TrimSpace(string(labels)), "\n")[1:] {
		fields := strings.Split(line, "\t")
		commit, want := readCommit(t, openClone(t, fields[0]), fields[1]), fields[2]
		if decidedByPrefix.MatchString(commit.Title) {
			continue
		}
		got := names[text.Classify(commit.Title, commit.Body)]
		said[got]++
		labelled[want]++
		if got == want {
			right[got]++
		} else {
			t.Logf("%s, not %s: %s", got, want, commit.Title)
		}
	}
	for kind, least := range leastF1 {
		f1 := 2 * float64(right[kind]) / float64(said[kind]+labelled[kind])
		t.Logf("%s: %d right of %d said and %d labelled, F1 %.2f", kind, right[kind], said[kind], labelled[kind], f1)
		assert.GreaterOrEqual(t, f1, least, kind)
	}
}
