package publish_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/ghsource/publish"
	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/internal/fakegithub/contract"
	"github.com/whackamole/whackamole/rubric"
)

// A checkpoint is a pull request with three banned moves, and its result.
type checkpoint struct {
	server *fakegithub.Server
	repo   *fakegithub.Repo
	client *publish.Client
	pull   *ghsource.Pull
	result *rubric.Result
}

func newCheckpoint(t *testing.T) *checkpoint {
	t.Helper()
	c := &checkpoint{server: fakegithub.New(t, contract.Check)}
	c.repo = c.server.Repo("acme/shop")
	c.repo.AddIssue(fakegithub.Issue{Number: 7, Pull: &fakegithub.Pull{Files: []fakegithub.File{
		{Name: "a_test.go", Patch: "@@ -10,2 +10,3 @@\n \tstart()\n+\ttime.Sleep(time.Second) // @everyone\n \tstep()\n" +
			"@@ -90,3 +91,2 @@\n \tstop()\n-\trequire.True(t, stopped)\n }"},
		{Name: "b_test.go", Status: "removed", Patch: "@@ -1,4 +0,0 @@\n-package a\n-func TestB(t *testing.T) {\n-\trequire.True(t, b())\n-}"},
	}}})
	opts := &ghsource.Options{BaseURL: c.server.URL, Token: fakegithub.Token}
	source, err := ghsource.New("acme/shop", opts)
	require.NoError(t, err)
	c.client, err = publish.New("acme/shop", opts)
	require.NoError(t, err)
	c.pull, err = source.Pull(t.Context(), 7)
	require.NoError(t, err)
	c.result, err = rubric.ReviewDiff(t.Context(), c.pull.Diff, nil)
	require.NoError(t, err)
	return c
}

func (c *checkpoint) post(t *testing.T) *publish.Review {
	t.Helper()
	review, err := publish.PostReview(c.client, t.Context(), c.pull, c.result)
	require.NoError(t, err)
	return review
}

func (c *checkpoint) add(review fakegithub.Review) {
	c.repo.Edit(7, func(i *fakegithub.Issue) { i.Pull.Reviews = append(i.Pull.Reviews, review) })
}

func TestReviewIsOneAnchoredComment(t *testing.T) {
	c := newCheckpoint(t)
	assert.Contains(t, c.post(t).URL, "/pull/7#")
	require.Len(t, c.server.Writes(), 1)
	review := c.repo.Reviews(7)[0]
	assert.Equal(t, "COMMENT", review.Event)
	assert.Equal(t, c.pull.Head, review.Commit)
	assert.Contains(t, review.Body, "VERDICT: reject — B2, B3")
	assert.NotContains(t, review.Body, " @everyone")
	for i := range review.Comments {
		assert.Contains(t, review.Comments[i].Body, c.result.Findings[i].Rule)
		review.Comments[i].Body = ""
	}
	assert.Equal(t, []fakegithub.LineComment{
		{Path: "a_test.go", Side: "RIGHT", Line: 11}, {Path: "a_test.go", Side: "LEFT", Line: 91}, {Path: "b_test.go", Side: "LEFT", Line: 2},
	}, review.Comments)
}

func TestReviewNeverApproves(t *testing.T) {
	c := newCheckpoint(t)
	c.result = &rubric.Result{Verdict: rubric.Approve}
	c.post(t)
	assert.Equal(t, "COMMENT", c.repo.Reviews(7)[0].Event)
}

func TestReviewOnceForEachHead(t *testing.T) {
	c := newCheckpoint(t)
	first, again := c.post(t), c.post(t)
	assert.Equal(t, []bool{false, true}, []bool{first.Existed, again.Existed})
	assert.Equal(t, first.URL, again.URL)
	assert.Len(t, c.server.Writes(), 1)

	c.pull.Head = strings.Repeat("b", 40)
	assert.False(t, c.post(t).Existed)
}

func TestAShortListOfReviewsLeadsToNoSecondOne(t *testing.T) {
	c := newCheckpoint(t)
	c.post(t)
	c.server.Inject(fakegithub.EmptyList, "GET /repos/acme/shop/pulls/7/reviews", fakegithub.Always)
	assert.True(t, c.post(t).Existed)
	assert.Len(t, c.repo.Reviews(7), 1)
}

func TestReviewsAtOnceMakeOne(t *testing.T) {
	c := newCheckpoint(t)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			_, err := publish.PostReview(c.client, t.Context(), c.pull, c.result)
			assert.NoError(t, err)
		})
	}
	runs.Wait()
	assert.Len(t, c.repo.Reviews(7), 1)
}

func TestReviewTrustsOnlyItsOwnMarker(t *testing.T) {
	c := newCheckpoint(t)
	marked := func(author string) {
		c.add(fakegithub.Review{Author: author, Event: "COMMENT", Body: "<!-- flaky-critic: pr-checkpoint head=" + c.pull.Head + " -->"})
	}
	marked("visitor")
	marked("other[bot]")
	assert.False(t, c.post(t).Existed)

	c.server.Inject(fakegithub.Forbidden, "GET /user", fakegithub.Always)
	c.pull.Head = strings.Repeat("b", 40)
	marked("visitor")
	assert.False(t, c.post(t).Existed)
	marked("github-actions[bot]")
	assert.True(t, c.post(t).Existed)
}

func TestReviewAfterALostReply(t *testing.T) {
	for _, fault := range []fakegithub.Fault{fakegithub.LostReply, fakegithub.LostIn502, fakegithub.CutOff} {
		c := newCheckpoint(t)
		c.server.Inject(fault, "POST", 1)
		assert.NotEmpty(t, c.post(t).URL, fault)
		assert.Len(t, c.server.Writes(), 1, fault)
	}
	c := newCheckpoint(t)
	c.server.Inject(fakegithub.BadGateway, "POST", 1)
	_, err := publish.PostReview(c.client, t.Context(), c.pull, c.result)
	assert.ErrorContains(t, err, "502")
	assert.Len(t, c.server.Writes(), 1)
}

func TestReviewWhenAnAnchorIsRefused(t *testing.T) {
	c := newCheckpoint(t)
	c.repo.Edit(7, func(i *fakegithub.Issue) { i.Pull.Files = i.Pull.Files[:1] })
	c.post(t)
	reviews := c.repo.Reviews(7)
	require.Len(t, reviews, 1)
	assert.Empty(t, reviews[0].Comments)
	assert.Contains(t, reviews[0].Body, "the test is deleted")
}

func TestReviewWithAPendingDraft(t *testing.T) {
	c := newCheckpoint(t)
	c.add(fakegithub.Review{Author: fakegithub.Maintainer})
	_, err := publish.PostReview(c.client, t.Context(), c.pull, c.result)
	assert.ErrorContains(t, err, "pending review")
}

func TestReviewOfManyFindings(t *testing.T) {
	c := newCheckpoint(t)
	for range 2000 {
		c.result.Findings = append(c.result.Findings, c.result.Findings[0])
	}
	c.post(t)
	assert.Len(t, c.repo.Reviews(7)[0].Comments, 50)
	assert.True(t, c.post(t).Existed, "the marker survives shortening")
}

func TestFilesWithoutAPatch(t *testing.T) {
	const blob = "8ab686eafeb1f44702738c8b0f24f2567c36da6d"
	c := newCheckpoint(t)
	number := c.repo.AddIssue(fakegithub.Issue{Pull: &fakegithub.Pull{Files: []fakegithub.File{
		{Name: "a_test.go", Status: "added", SHA: blob},
		{Name: "b_test.go", Status: "removed", SHA: blob},
		{Name: "c_test.go", Previous: "old_test.go", SHA: blob},
		{Name: "d_test.go.disabled", Previous: "d_test.go", SHA: blob},
		{Name: "test/logo.png", Status: "added", SHA: blob},
	}}})
	check, err := c.client.CheckPull(t.Context(), number, nil)
	require.NoError(t, err)
	var found []string
	for _, f := range check.Findings {
		if f.File != "" {
			found = append(found, f.File+" "+string(f.Kind)+" "+f.Rule)
		}
	}
	assert.Equal(t, []string{"a_test.go unsure ", "b_test.go unsure ", "c_test.go unsure ", "d_test.go.disabled unsure ", "d_test.go.disabled violation B3"}, found)
}
