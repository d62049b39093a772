package publish_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/signature/ledger"
	"github.com/whackamole/whackamole/umbrella"
)

// A life follows one class from its filing on day 10.
type life struct {
	*shop
	approved umbrella.Issue
	path     string
}

func startLife(t *testing.T) *life {
	l := &life{shop: newShop(t), path: filepath.Join(t.TempDir(), "LEDGER.md")}
	draft := l.draft(t)
	require.Empty(t, l.Writes(), "scanning and drafting only read")
	filed, err := l.file(t, draft)
	require.NoError(t, err)
	require.Equal(t, 2, filed.ID.Number)
	l.approved = *draft.Issue
	l.repo.Edit(2, func(issue *fakegithub.Issue) { issue.Events = []churn.Event{happened(churn.Opened, 10)} })

	assert.Equal(t, umbrella.Exists, l.draft(t).Outcome)
	before := l.observe(t, 11)
	assert.Equal(t, ledger.Holding, before.State)
	assert.Zero(t, before.Cutoff, "the draft names no fix")

	fix := landing(12, "fix: swap the cache on reload (#3)", "Closes #2", "cache/price.go")
	l.repo.Add(fix, churn.Item{
		Kind: churn.Pull, Number: 3, Title: "fix: swap the cache on reload", Commits: []string{fix.SHA}, Files: fix.Files,
		Events: []churn.Event{happened(churn.Opened, 11), happened(churn.Merged, 12)},
	})
	l.repo.Edit(2, func(issue *fakegithub.Issue) {
		issue.Body = strings.Replace(issue.Body, "- [ ] **Fix:** (pending confirmation)", "- [x] **Fix:** #3", 1)
		issue.Events = append(issue.Events, happened(churn.Closed, 12))
	})
	return l
}

func (l *life) observe(t *testing.T, day int) ledger.Observation {
	t.Helper()
	earlier, err := ledger.Load(l.path)
	require.NoError(t, err)
	report, err := ledger.Rescore(t.Context(), l.source(t), churn.LastDays(march(day), ledger.DefaultDays), &ledger.Options{Earlier: earlier})
	require.NoError(t, err)
	require.NoError(t, report.Save(l.path))
	require.Len(t, report.Umbrellas, 1)
	return report.Umbrellas[0]
}

func (l *life) assertOnlyApprovedWrites(t *testing.T) {
	writes := l.Writes()
	require.Len(t, writes, 3)
	require.Equal(t, createIssue, writes[0].String())
	sent := umbrella.Issue{Repo: "acme/shop", Fields: l.approved.Fields}
	require.NoError(t, json.Unmarshal([]byte(writes[0].Body), &sent))
	assert.Equal(t, l.approved, sent)
	assert.Equal(t, []string{"P0"}, sent.Labels)
	assert.Contains(t, writes[1].Body, "addProjectV2ItemById")
	l.Do(func() { assert.Equal(t, map[string]string{"Priority": "Urgent"}, l.repo.Board.Values) })
}

func TestAClassIsSolved(t *testing.T) {
	l := startLife(t)
	quiet := l.observe(t, 19)
	assert.Equal(t, ledger.Holding, quiet.State)
	assert.Equal(t, 1, quiet.Quiet)
	assert.Equal(t, march(12), quiet.Cutoff)
	assert.Equal(t, ledger.Solved, l.observe(t, 26).State)
	l.assertOnlyApprovedWrites(t)
}

func TestAClassSurvives(t *testing.T) {
	l := startLife(t)
	assert.Equal(t, 1, l.observe(t, 19).Quiet)
	l.repo.AddEvents(1, happened(churn.Reopened, 21))
	l.repo.Add(landing(22, "fix: stale price once more", "See #1", "cache/price.go"))
	last := l.observe(t, 26)
	assert.Equal(t, ledger.Survived, last.State)
	assert.Contains(t, last.String(), "class survived")
	l.assertOnlyApprovedWrites(t)
}
