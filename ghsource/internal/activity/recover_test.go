package activity_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/internal/fakegithub"
)

func commitAt(n int, at float64) churn.Item {
	return churn.Item{Kind: churn.Commit, SHA: numbered(n), Title: "fix: part " + numbered(n), Events: []churn.Event{on(at, churn.Committed)}}
}

func TestALabelMayBeABareName(t *testing.T) {
	h := newHub(t)
	h.Handle("GET /repos/{owner}/{repo}/issues", func(*fakegithub.Call) fakegithub.Reply {
		return fakegithub.OK(json.RawMessage(`[{"number": 1, "created_at": "2026-09-02T00:00:00Z", "labels": ["bug", {"name": "p1"}]}]`))
	})
	a := h.read(t, churn.Query{Window: window})
	assert.Empty(t, a.Gaps)
	assert.Equal(t, []string{"bug", "p1"}, find(t, a, "#1").Labels)
}

func TestTheListStandsInForASearchThatFails(t *testing.T) {
	h := newHub(t, issue(1, "Umbrella: prices", "", on(-300, churn.Opened)))
	for n := 100; n < 250; n++ {
		h.repo.Add(issue(n, "Noise", "", on(-10, churn.Opened)))
	}
	q := churn.Query{Titled: []string{"umbrella"}}
	h.Inject(fakegithub.NotFound, "/search/", fakegithub.Always)
	a := h.read(t, q)
	assert.Equal(t, []string{"#1"}, ids(a))
	assert.Empty(t, a.Gaps)

	for _, fault := range []fakegithub.Fault{fakegithub.EmptyList, fakegithub.Forbidden} {
		h.Inject(fault, "/issues?state=all", 1)
		assert.Contains(t, gaps(h.read(t, q)), `issues titled "umbrella": GitHub answered 404`, fault)
	}
}

func TestOwnEventsStandInForAListThatEndsEarly(t *testing.T) {
	noisy := issue(2, "Noisy", "", on(5, churn.Opened))
	noisy.Events = append(noisy.Events, slices.Repeat([]churn.Event{on(6, "labeled")}, 150)...)
	for name, spoil := range map[string]func(hub){
		"too deep": func(h hub) { h.Do(func() { h.repo.DeepestItem = 100 }) },
		"empty":    func(h hub) { h.Inject(fakegithub.EmptyList, "/issues/events", 1) },
	} {
		h := newHub(t, noisy, issue(1, "Flapping", "", on(1, churn.Opened), on(2, churn.Closed), on(3, churn.Reopened), on(4, churn.Closed)))
		spoil(h)
		a := h.read(t, churn.Query{Window: window})
		assert.Equal(t, "opened@1 closed@2 reopened@3 closed@4", story(find(t, a, "#1")), name)
		assert.Empty(t, a.Gaps, name)

		for n := 10; n < 510; n++ {
			h.repo.Add(issue(n, "Noise", "", on(1, churn.Opened)))
		}
		spoil(h)
		assert.Contains(t, gaps(h.read(t, churn.Query{Window: window})), "closings and reopenings", name)
	}
}

func TestEventsOutOfOrderOrWithOneID(t *testing.T) {
	h := newHub(t, issue(1, "Flapping", "", on(-200, churn.Opened), on(1, churn.Closed), on(2, churn.Reopened)))
	event := func(at float64, what string) *github.IssueEvent {
		return &github.IssueEvent{ID: github.Int64(1), Event: &what, CreatedAt: &github.Timestamp{Time: day(at)}, Issue: &github.Issue{Number: github.Int(1)}}
	}
	events := []*github.IssueEvent{event(3, "labeled"), event(4, "labeled"), event(-9, "labeled"), event(1, "closed"), event(2, "reopened")}
	h.Do(func() { h.repo.LargestPage = 3 })
	h.Handle("GET /repos/{owner}/{repo}/issues/events", func(c *fakegithub.Call) fakegithub.Reply { return fakegithub.OK(fakegithub.Page(c, events)) })
	assert.Equal(t, "opened@-200 closed@1 reopened@2", story(find(t, h.read(t, churn.Query{Window: window}), "#1")))
}

func TestAListOfCommitsIsShortOnlyIfTheNextOneExists(t *testing.T) {
	h := newHub(t)
	h.Inject(fakegithub.EmptyList, "/commits?", 1)
	assert.Empty(t, h.read(t, churn.Query{Window: window}).Gaps)

	grafted := commitAt(2, 2)
	grafted.Parents = []string{numbered(1)}
	h.repo.Add(grafted)
	a := h.read(t, churn.Query{Window: window})
	assert.Equal(t, []string{grafted.SHA}, ids(a))
	assert.Empty(t, a.Gaps)
}

func TestACommitByReferenceNeedsNoComparison(t *testing.T) {
	h := newHub(t, commitAt(1, 1), commitAt(2, 2))
	h.Do(func() { h.repo.Commits[numbered(3)] = &fakegithub.Commit{SHA: numbered(3), Committed: day(2)} })
	h.Inject(fakegithub.NotFound, "/compare/", fakegithub.Always)
	a := h.read(t, churn.Query{Refs: []churn.Ref{{SHA: numbered(1)}, {SHA: numbered(3)}}})
	assert.Equal(t, []string{numbered(1)}, ids(a), "the other never landed")
	assert.Empty(t, a.Gaps)
}

func TestARebaseWhoseCommitsLandedOneByOne(t *testing.T) {
	own := []string{numbered(2), numbered(3)}
	h := newHub(t, commitAt(1, 1), commitAt(2, 2), commitAt(3, 2.1), pull(7, "fix: it", "", own, on(1, churn.Opened), on(2.1, churn.Merged)))
	h.repo.Edit(7, func(i *fakegithub.Issue) { i.Pull.HeadSHA = numbered(9) })
	assert.Equal(t, own, find(t, h.read(t, churn.Query{Window: window}), "#7").Commits)
}

func TestPathsAtReadsTheChosenBranch(t *testing.T) {
	h := newHub(t, commitAt(1, 1))
	_, err := h.source(t, func(o *ghsource.Options) { o.Branch = "gone" }).PathsAt(t.Context(), day(2))
	require.Error(t, err)
	assert.Len(t, h.Requests("sha=gone"), 1)
}

func TestCommentsBeyondTheDeepestPage(t *testing.T) {
	h := newHub(t, chatter(1, 350))
	h.Do(func() { h.repo.DeepestItem = 100 })
	a := h.read(t, churn.Query{Window: window})
	assert.Empty(t, a.Gaps)
	assert.Len(t, find(t, a, "#1").Events, 1+350)
	assert.Empty(t, h.Requests("/issues/1/"))
}
