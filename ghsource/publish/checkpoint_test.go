package publish_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/ghsource/publish"
	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/rubric"
)

func TestCheckPullWritesOnlyWhenAsked(t *testing.T) {
	c := newCheckpoint(t)
	check, err := c.client.CheckPull(t.Context(), 7, nil)
	require.NoError(t, err)
	assert.Equal(t, rubric.Reject, check.Verdict)
	assert.Equal(t, c.pull.Head, check.Head)
	assert.Nil(t, check.Review)
	assert.Empty(t, c.server.Writes())

	check, err = c.client.CheckPull(t.Context(), 7, &publish.CheckOptions{Post: true, KeyPattern: regexp.MustCompile(`DD_\w+`)})
	require.NoError(t, err)
	assert.Contains(t, check.Text(), "attempt-to-fix-key")
	assert.Contains(t, check.Markdown(), check.Review.URL)
	assert.Len(t, c.server.Writes(), 1)
}

func TestSweepGoesOnPastFailures(t *testing.T) {
	c := newCheckpoint(t)
	for number, file := range map[int]fakegithub.File{
		8: {Name: "a_test.go", Patch: "@@ -5,9 +5,9 @@\n-cut short"},
		9: {Name: "a_spec.exs", Patch: "@@ -4,0 +5 @@\n+sleep 5"},
	} {
		c.repo.AddIssue(fakegithub.Issue{Number: number, Labels: []string{"flaky-fix"}, Pull: &fakegithub.Pull{Files: []fakegithub.File{file}}})
	}
	c.repo.Public = true
	anonymous, err := publish.New("acme/shop", &ghsource.Options{BaseURL: c.server.URL})
	require.NoError(t, err)
	sweep, err := anonymous.SweepPulls(t.Context(), "flaky-fix", &publish.CheckOptions{Post: true})
	require.NoError(t, err)

	require.Len(t, sweep.Pulls, 1, "a verdict is kept when it cannot be posted")
	assert.Equal(t, churn.Ref{Number: 9}, sweep.Pulls[0].ID)
	require.Len(t, sweep.Failures, 2)
	assert.Equal(t, []churn.Ref{{Number: 8}, {Number: 9}}, []churn.Ref{sweep.Failures[0].ID, sweep.Failures[1].ID})
	assert.Contains(t, sweep.Text(), "posting needs a token")
	assert.Contains(t, sweep.Text(), "a_spec.exs:5: \"sleep 5\" — the change to this file could not be read")
}

func TestSweepApproved(t *testing.T) {
	with := func(verdict rubric.Verdict) []*publish.Check {
		return []*publish.Check{{Result: &rubric.Result{Verdict: verdict}}}
	}
	assert.True(t, (&publish.Sweep{Pulls: with(rubric.Approve)}).Approved())
	assert.False(t, (&publish.Sweep{Pulls: with(rubric.NeedsHuman)}).Approved())
	assert.False(t, (&publish.Sweep{Pulls: with(rubric.Approve), Failures: []publish.Failure{{ID: churn.Ref{Number: 1}}}}).Approved())
}

func TestAShortListOfFilesIsNeverApproved(t *testing.T) {
	c := newCheckpoint(t)
	number := c.repo.AddIssue(fakegithub.Issue{Body: "Still fails on main.", Pull: &fakegithub.Pull{Files: []fakegithub.File{
		{Name: "cart.go", Patch: "@@ -1 +1 @@\n-a()\n+b()"}, {Name: "cart_test.go", Patch: "@@ -4,0 +5 @@\n+\tt.Skip()"},
	}}})
	c.server.Inject(fakegithub.ShortList, "/files", 1)
	check, err := c.client.CheckPull(t.Context(), number, nil)
	require.NoError(t, err)
	assert.Equal(t, rubric.NeedsHuman, check.Verdict)
	assert.Contains(t, check.Text(), "not all of the changed files could be read")
}
