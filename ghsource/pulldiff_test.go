package ghsource_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/internal/fakegithub/contract"
)

func pullsSource(t *testing.T) (*fakegithub.Server, *fakegithub.Repo, *ghsource.Source) {
	t.Helper()
	server := fakegithub.New(t, contract.Check)
	source, err := ghsource.New("acme/shop", &ghsource.Options{BaseURL: server.URL, Token: fakegithub.Token})
	require.NoError(t, err)
	return server, server.Repo("acme/shop"), source
}

func TestPullJoinsPatches(t *testing.T) {
	_, repo, source := pullsSource(t)
	number := repo.AddIssue(fakegithub.Issue{Title: "Fix", Body: "Why", Pull: &fakegithub.Pull{Files: []fakegithub.File{
		{Name: "new \"größe\"\n.go", Status: "added", Patch: "@@ -0,0 +1 @@\n+a"},
		{Name: "gone.go", Status: "removed", Patch: "@@ -1 +0,0 @@\n-a"},
		{Name: "to.go", Previous: "from.go", Patch: "@@ -1 +1 @@\n-a\n+b"},
		{Name: "moved.go", Previous: "old.go"},
		{Name: "huge_test.go"},
		{Name: "binary_test.go", Status: "added", SHA: "8ab686eafeb1f44702738c8b0f24f2567c36da6d"},
		{Name: "lost_test.go", Status: "removed", SHA: "8ab686eafeb1f44702738c8b0f24f2567c36da6d"},
		{Name: "__init__.py", Status: "added", SHA: "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"},
	}}})
	pull, err := source.Pull(t.Context(), number)
	require.NoError(t, err)
	assert.Equal(t, "Why", pull.Body)
	assert.Equal(t, []string{"moved.go", "huge_test.go", "binary_test.go", "lost_test.go"}, pull.Omitted)
	assert.False(t, pull.Truncated)

	files, _, err := gitdiff.Parse(strings.NewReader(pull.Diff))
	require.NoError(t, err)
	var names []string
	for _, f := range files {
		names = append(names, f.OldName+">"+f.NewName)
	}
	assert.Equal(t, []string{">new \"größe\"\n.go", "gone.go>", "from.go>to.go", "old.go>moved.go", "huge_test.go>huge_test.go", ">binary_test.go", "lost_test.go>", ">__init__.py"}, names)

	_, err = source.Pull(t.Context(), 99)
	assert.ErrorContains(t, err, "#99")
}

func TestPullHasTheModesOfItsFiles(t *testing.T) {
	server, repo, source := pullsSource(t)
	const patch = "@@ -1 +1 @@\n-a\n+b\n"
	const diff = "diff --git a/ci.sh b/ci.sh\nold mode 100755\nnew mode 100644\n--- a/ci.sh\n+++ b/ci.sh\n" + patch
	pull, err := source.Pull(t.Context(), repo.AddIssue(fakegithub.Issue{Pull: &fakegithub.Pull{Diff: diff, Files: []fakegithub.File{{Name: "ci.sh", Patch: patch}}}}))
	require.NoError(t, err)
	assert.Equal(t, diff, pull.Diff)

	requests := 0
	server.InjectFunc(func(fakegithub.Request) fakegithub.Fault {
		if requests++; requests == 3 { // after the pull request and its files
			return fakegithub.Forbidden
		}
		return ""
	})
	_, err = source.Pull(t.Context(), pull.Number)
	assert.ErrorContains(t, err, "403", "only a diff that is too large gives way to the patches")
}

func TestPullBeyondTheCapOnFiles(t *testing.T) {
	_, repo, source := pullsSource(t)
	files := make([]fakegithub.File, 3001)
	for i := range files {
		files[i] = fakegithub.File{Name: fmt.Sprint(i), Patch: "@@ -1 +1 @@\n-a\n+b"}
	}
	pull, err := source.Pull(t.Context(), repo.AddIssue(fakegithub.Issue{Pull: &fakegithub.Pull{Files: files}}))
	require.NoError(t, err)
	assert.True(t, pull.Truncated)
	assert.Equal(t, 3000, strings.Count(pull.Diff, "diff --git"))
}

func TestPullStartsAgainAfterAPush(t *testing.T) {
	server, repo, source := pullsSource(t)
	state := &fakegithub.Pull{HeadSHA: "first", Files: []fakegithub.File{{Name: "first.go", Patch: "@@ -1 +1 @@\n-a\n+b"}}}
	number := repo.AddIssue(fakegithub.Issue{Pull: state})
	requests := 0
	server.InjectFunc(func(fakegithub.Request) fakegithub.Fault {
		if requests++; requests == 3 { // the files have been read
			state.HeadSHA, state.Files[0].Name = "second", "second.go"
		}
		return ""
	})
	pull, err := source.Pull(t.Context(), number)
	require.NoError(t, err)
	assert.Equal(t, "second", pull.Head)
	assert.Contains(t, pull.Diff, "second.go")
}

func TestOpenPullsByLabel(t *testing.T) {
	_, repo, source := pullsSource(t)
	repo.AddIssue(fakegithub.Issue{Number: 1, Labels: []string{"Flaky fix"}, Pull: &fakegithub.Pull{}})
	repo.AddIssue(fakegithub.Issue{Number: 2, Labels: []string{"flaky fix"}})
	repo.AddIssue(fakegithub.Issue{Number: 3, Labels: []string{"docs"}, Pull: &fakegithub.Pull{}})
	repo.AddIssue(fakegithub.Issue{Number: 4, Labels: []string{"flaky fix"}, Pull: &fakegithub.Pull{}})
	repo.AddIssue(fakegithub.Issue{Number: 5, Labels: []string{"flaky fix"}, Pull: &fakegithub.Pull{}})
	repo.AddEvents(4, churn.Event{Type: churn.Closed, At: time.Now().Add(time.Hour)})
	numbers, err := source.OpenPulls(t.Context(), "flaky fix")
	require.NoError(t, err)
	assert.Equal(t, []int{1, 5}, numbers)
}
