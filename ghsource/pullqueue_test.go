package ghsource_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/internal/fakegithub"
)

func TestPullQueue(t *testing.T) {
	hub, window := newActionsHub(t), churn.LastDays(time.Now(), 14)
	daysAgo := func(n int) time.Time { return window.End.AddDate(0, 0, -n) }
	add := func(pull fakegithub.Pull, more ...churn.Event) int {
		return hub.repo.AddIssue(fakegithub.Issue{Pull: &pull, Events: append(more, churn.Event{Type: churn.Opened, At: daysAgo(60)})})
	}
	var large fakegithub.Pull
	for i := range 120 {
		large.Files = append(large.Files, fakegithub.File{Name: fmt.Sprintf("f%d.go", i)})
	}
	merged := add(fakegithub.Pull{Files: large.Files[:1], Ready: daysAgo(3)}, churn.Event{Type: churn.Merged, At: daysAgo(2)})
	add(fakegithub.Pull{Files: large.Files, Checks: "PENDING"})
	add(fakegithub.Pull{Checks: "EXPECTED", Decision: "APPROVED"})
	add(fakegithub.Pull{Checks: "PENDING", Decision: "REVIEW_REQUIRED"})
	add(fakegithub.Pull{Checks: "PENDING", Mergeable: "CONFLICTING"})
	add(fakegithub.Pull{Checks: "FAILURE"})
	add(fakegithub.Pull{Checks: "PENDING", Draft: true})
	for range 30 {
		add(fakegithub.Pull{})
		add(fakegithub.Pull{}, churn.Event{Type: churn.Closed, At: daysAgo(20)})
	}

	queue, err := hub.source().PullQueue(t.Context(), window)
	require.NoError(t, err)
	assert.Len(t, queue.Pulls, 37)
	assert.Equal(t, churn.Counted(2), queue.WaitingOnChecks)
	assert.Contains(t, queue.Pulls, flaky.Pull{Number: merged, Opened: daysAgo(60), Ready: daysAgo(3), Closed: daysAgo(2), Merged: true, Files: []string{"f0.go"}})
	files := 0
	for _, p := range queue.Pulls {
		files += len(p.Files)
	}
	assert.Equal(t, 121, files)
	assert.Len(t, hub.Requests("/graphql"), 3, "two pages of open ones, and one of the closed")

	past, err := hub.source().PullQueue(t.Context(), churn.LastDays(daysAgo(5), 14))
	require.NoError(t, err)
	assert.Equal(t, churn.Count{}, past.WaitingOnChecks)
}

func TestFieldsThatGitHubWithholdsLoseNoPullRequest(t *testing.T) {
	hub, window := newActionsHub(t), churn.LastDays(time.Now(), 14)
	for i := range 30 {
		hub.repo.AddIssue(fakegithub.Issue{
			Pull:   &fakegithub.Pull{Files: []fakegithub.File{{Name: "ci.yml"}}, Checks: "PENDING", ChecksForbidden: true, FilesNull: i == 0},
			Events: []churn.Event{{Type: churn.Opened, At: window.Start}},
		})
	}

	queue, err := hub.source().PullQueue(t.Context(), window)
	require.NoError(t, err)
	require.Len(t, queue.Pulls, 30)
	for _, pull := range queue.Pulls {
		assert.Equal(t, []string{"ci.yml"}, pull.Files)
	}
	assert.Equal(t, churn.Count{}, queue.WaitingOnChecks, "not measured, which is not 0")
	assert.Empty(t, queue.Gaps)
	assert.Contains(t, fmt.Sprint(hub.warnings), "not accessible by integration")
}

func TestAQueueThatIsTooLargeIsAskedForInParts(t *testing.T) {
	hub, window := newActionsHub(t), churn.LastDays(time.Now(), 14)
	for range 12 {
		hub.repo.AddIssue(fakegithub.Issue{Pull: &fakegithub.Pull{}, Events: []churn.Event{{Type: churn.Opened, At: window.Start}}})
	}
	hub.InjectFunc(func(r fakegithub.Request) fakegithub.Fault {
		if strings.Contains(r.Body, "first: 25") {
			return fakegithub.BadGateway
		}
		return ""
	})
	queue, err := hub.source().PullQueue(t.Context(), window)
	require.NoError(t, err)
	assert.Len(t, queue.Pulls, 12)
	assert.Empty(t, queue.Gaps)
}

func TestPathsAtReadsTheTreeOfThatDay(t *testing.T) {
	replies := map[string]string{
		"/repos/acme/shop/commits?per_page=1&until=2026-09-30T00:00:00Z": `[{"sha": "abc"}]`,
		"/repos/acme/shop/commits?per_page=1&until=2026-09-29T00:00:00Z": `[{"sha": "def"}]`,
		"/repos/acme/shop/commits?per_page=1&until=2026-09-28T00:00:00Z": `[]`,
		"/repos/acme/shop/git/trees/abc?recursive=1":                     `{"tree": [{"path": "a", "type": "tree"}, {"path": "a/b.go", "type": "blob"}]}`,
		"/repos/acme/shop/git/trees/def?recursive=1":                     `{"tree": [], "truncated": true}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(replies[r.URL.RequestURI()]))
	}))
	defer server.Close()
	source, err := ghsource.New("acme/shop", &ghsource.Options{BaseURL: server.URL})
	require.NoError(t, err)

	paths, err := source.PathsAt(t.Context(), triageEnd)
	require.NoError(t, err)
	assert.Equal(t, []string{"a/b.go"}, paths)
	_, err = source.PathsAt(t.Context(), triageEnd.AddDate(0, 0, -1))
	assert.ErrorContains(t, err, "more files than GitHub lists")
	paths, err = source.PathsAt(t.Context(), triageEnd.AddDate(0, 0, -2))
	require.NoError(t, err)
	assert.Empty(t, paths)
}
