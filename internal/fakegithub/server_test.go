package fakegithub

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/fakegithub/contract"
	"github.com/whackamole/whackamole/internal/ghapi"
	"github.com/whackamole/whackamole/internal/gittest"
)

func apiClient(t *testing.T, s *Server) *ghapi.Client {
	t.Helper()
	client, err := ghapi.New(&ghapi.Options{BaseURL: s.URL, Token: Token})
	require.NoError(t, err)
	return client
}

func TestEveryRouteAnswers(t *testing.T) {
	at := time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)
	git := gittest.New(t)
	first := git.Commit(at, "Start", gittest.Files{"a/b.go": "package a\n", "README": "shop\n"})
	git.Git("tag", "-a", "-m", "v1", "release/v1")
	fix := git.Commit(at.Add(time.Hour), "fix: b (#2)", gittest.Files{"a/b.go": "package b\n"})
	s := New(t, contract.Check)
	repo := s.Repo("acme/shop")
	repo.LoadGit(git.Dir)
	repo.AddLabels(Label{Name: "bug"})
	comment := churn.Event{Type: churn.Commented, At: at, Body: "again", Author: "reporter"}
	repo.Add(
		churn.Item{Kind: churn.Issue, Number: 1, Title: "Stale price", Labels: []string{"bug"}, Events: []churn.Event{{Type: churn.Opened, At: at}, comment}},
		churn.Item{Kind: churn.Pull, Number: 2, Title: "fix: b", Commits: []string{fix}, Events: []churn.Event{
			{Type: churn.Opened, At: at}, comment, comment, {Type: churn.Merged, At: at.Add(time.Hour)},
		}})

	for path, want := range map[string]string{
		"": `"default_branch":"main"`, "/labels": `"bug"`, "/contents/": `"dir"`, "/contents/a/b.go": "base64",
		"/issues": "Stale price", "/issues/2": "merged_at", "/issues/comments": "again", "/issues/1/comments": "again",
		"/issues/events": `"closed"`, "/issues/2/events": `"merged"`, "/pulls/comments": "again", "/pulls/2/comments": "again",
		"/pulls?state=all": fix, "/pulls/2": `"changed_files":1`, "/pulls/2/files": "+package b", "/pulls/2/commits": fix,
		"/commits": first, "/commits/" + fix[:8]: "-package a", "/commits/release/v1": first,
		"/compare/" + first + "..." + fix: `"total_commits":1`,
		"/../../../user":                  Maintainer, "/../../../search/issues?q=repo:acme/shop+is:issue+in:title+%22stale%22": `"total_count":1`,
	} {
		body, err := apiClient(t, s).Raw(t.Context(), "repos/acme/shop"+path, "application/json")
		require.NoError(t, err, path)
		assert.Contains(t, string(body), want, path)
	}
}

// complaints records what would have failed a test.
type complaints struct {
	testing.TB
	made []string
}

func (c *complaints) Errorf(format string, args ...any) {
	c.made = append(c.made, fmt.Sprintf(format, args...))
}

func TestBreachesOfTheSchemasAreCaught(t *testing.T) {
	if os.Getenv(contract.Variable) == "" {
		t.Skip(contract.Variable + " is not set")
	}
	type invented struct {
		Colour string `json:"colour"`
	}
	seen := &complaints{TB: t}
	s := New(seen, contract.Check)
	s.Repo("acme/shop").AddIssue(Issue{Pull: &Pull{}})
	s.Handle("GET /repos/{owner}/{repo}/labels", func(*Call) Reply { return OK([]invented{{"red"}}) })
	s.Handle("GET /repos/{owner}/{repo}/pulls/{pull}", func(*Call) Reply { return OK(github.PullRequest{State: ptr("ajar")}) })
	client := apiClient(t, s)
	for _, path := range []string{"issues?state=some", "pulls?since=2026-01-01", "labels", "pulls/1"} {
		_, err := client.Raw(t.Context(), "repos/acme/shop/"+path, "application/json")
		require.NoError(t, err)
	}
	for _, query := range []string{"query Me { viewer { login } }", "query Me { viewer { nickname } }"} {
		_, _ = ghapi.GraphQL[struct{}](t.Context(), client, query, struct{}{})
	}
	s.Do(func() {
		require.Len(t, seen.made, 5)
		for i, want := range []string{`"state"`, `no parameter "since"`, `"colour" is unsupported`, "/state", "nickname"} {
			assert.Contains(t, seen.made[i], want)
		}
	})
}
