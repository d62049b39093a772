package activity_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/fakegithub"
)

func TestAnEmptyReplyIsAGap(t *testing.T) {
	s := newShop(t)
	s.repo.LargestPage = 3
	q := everything(churn.LastDays(day(14), 14))
	require.Empty(t, s.read(t, q).Gaps)

	s.Inject(fakegithub.EmptyPage, "/shop/commits", 1)
	assert.Contains(t, gaps(s.read(t, q)), "commits: GitHub's list left out some")
	s.Inject(fakegithub.EmptyPage, "/shop/issues/comments", 1)
	assert.Contains(t, gaps(s.read(t, q)), "comments: GitHub's list left out some")
	s.Inject(fakegithub.EmptyObject, "/shop/commits/", 1)
	assert.Regexp(t, `^\[files of \w+: the reply is null or empty\]$`, gaps(s.read(t, q)))
}

func TestAnEmptyListIsHeldAgainstThePullRequestsCounts(t *testing.T) {
	h := newHub(t, pull(1, "fix: price", "", nil, on(1, churn.Opened)))
	h.repo.Edit(1, func(i *fakegithub.Issue) {
		i.Pull.Files, i.Pull.ReviewComments = []fakegithub.File{{Name: "price.go"}}, []churn.Event{said(2, "why?")}
	})
	q := churn.Query{Window: churn.LastDays(day(14), 14)}
	h.Inject(fakegithub.EmptyList, "/pulls/1/files", 1)
	assert.Contains(t, gaps(h.read(t, q)), "files of #1: GitHub's list left out some")

	h.Inject(fakegithub.EmptyList, "/pulls/comments", 1)
	a := h.read(t, q)
	assert.Contains(t, gaps(a), "review comments: GitHub's list left out some")
	assert.Equal(t, "opened@1 comment@2", story(find(t, a, "#1")))
}

func TestAScanOutlivesItsQuota(t *testing.T) {
	s := newShop(t)
	asked := 0
	s.InjectFunc(func(r fakegithub.Request) fakegithub.Fault {
		if strings.HasSuffix(r.Path, "/acme/shop") {
			asked++
		}
		if asked > 1 {
			return fakegithub.QuotaSpent
		}
		return ""
	})
	report, err := cluster.Scan(hurried(t), s.source(t), churn.LastDays(day(14), 14), &cluster.Options{HistoryDays: 60})
	require.NoError(t, err)
	assert.NotEmpty(t, report.Clusters)
	assert.Regexp(t, "The history is incomplete: .*rate limit is used up", report.Text())
}

func TestAShortListIsHeldAgainstGitHubsCounts(t *testing.T) {
	talk := []churn.Event{on(1, churn.Opened), said(2, "a"), said(3, "b"), said(4, "c"), said(5, "d")}
	h := newHub(t, issue(1, "Stale price", "", talk...), pull(2, "fix: price", "", []string{numbered(1), numbered(2)}, talk...))
	h.repo.Edit(2, func(i *fakegithub.Issue) { i.Pull.Files = []fakegithub.File{{Name: "price.go"}, {Name: "cart.go"}} })
	inWindow, byNumber := churn.Query{Window: window}, churn.Query{Refs: []churn.Ref{{Number: 1}, {Number: 2}}}
	require.Empty(t, gaps(h.read(t, inWindow))[2:]+gaps(h.read(t, byNumber))[2:])
	for _, c := range []struct {
		q         churn.Query
		list, gap string
	}{
		{inWindow, "/pulls/2/files", "files of #2"},
		{inWindow, "/issues/comments", "comments"},
		{inWindow, "/pulls/comments", "review comments"},
		{byNumber, "/pulls/2/files", "files of #2"},
		{byNumber, "/pulls/2/commits", "commits of #2"},
	} {
		h.Inject(fakegithub.ShortList, c.list, 1)
		assert.Equal(t, "["+c.gap+": GitHub's list left out some that exist, and may have left out more; try again]", gaps(h.read(t, c.q)), c.list)
	}

	h.Inject(fakegithub.ShortList, "/issues/comments", 1)
	h.repo.AddEvents(2, said(6, "the last comment of all"))
	assert.Contains(t, gaps(h.read(t, inWindow)), "[comments: ", "a pull request's conversation is counted too")
}

func TestCommentsThatAreCountedButListedNowhereAreNoGap(t *testing.T) {
	talk := []churn.Event{on(1, churn.Opened), said(2, "a"), said(3, "b")}
	h := newHub(t, issue(1, "Stale price", "", talk...), pull(2, "fix: price", "", nil, talk...))
	for _, hiding := range []fakegithub.Fault{fakegithub.ShortList, fakegithub.EmptyList} {
		h.Reset()
		h.Inject(hiding, "/comments", fakegithub.Always)
		h.Inject(hiding, "/timeline", fakegithub.Always)
		for _, q := range []churn.Query{{Window: window}, {Refs: []churn.Ref{{Number: 1}, {Number: 2}}}} {
			assert.Empty(t, h.read(t, q).Gaps, hiding)
		}
	}
}

func TestAFailedCheckIsAGapOnlyWhereACountSaysMore(t *testing.T) {
	talk := []churn.Event{on(1, churn.Opened), said(2, "a"), said(3, "b")}
	h := newHub(t, issue(1, "Stale price", "", talk...), pull(2, "fix: price", "", nil, talk...))
	for _, fault := range []fakegithub.Fault{fakegithub.NotFound, fakegithub.Forbidden, fakegithub.BadGateway, fakegithub.EmptyObject} {
		h.Reset()
		h.Inject(fakegithub.ShortList, "/issues/comments", 1)
		h.InjectFunc(func(r fakegithub.Request) fakegithub.Fault {
			if strings.HasSuffix(r.Path, "/pulls/2") || strings.Contains(r.Path, "/issues/1/comments") {
				return fault
			}
			return ""
		})
		a := h.read(t, churn.Query{Window: window})
		assert.Regexp(t, `^\[comments of #1: [^#]*$`, gaps(a), fault)
		assert.Equal(t, "opened@1 comment@2 comment@3", story(find(t, a, "#2")), fault)
		assert.Len(t, h.Requests("/pulls/2/files"), 1, "its empty list of files is doubted")
		assert.NotEmpty(t, h.Requests("/issues/1/comments"))
	}
}

func TestAnItemsOwnShortConversationIsReadFromItsTimeline(t *testing.T) {
	h := newHub(t, issue(1, "Stale price", "", on(1, churn.Opened), said(2, "a"), said(3, "b")))
	byNumber := churn.Query{Refs: []churn.Ref{{Number: 1}}}
	h.Inject(fakegithub.ShortList, "/issues/1/comments", fakegithub.Always)
	a := h.read(t, byNumber)
	assert.Empty(t, a.Gaps)
	assert.Equal(t, "opened@1 comment@2 comment@3", story(find(t, a, "#1")))
	h.Inject(fakegithub.Forbidden, "/timeline", 1)
	assert.Contains(t, gaps(h.read(t, byNumber)), "comments of #1")
}

func TestAShortListOfCommentsOnOlderItemsIsAGap(t *testing.T) {
	h := newHub(t, issue(1, "Stale price", "", on(-60, churn.Opened), said(-50, "a"), said(2, "b"), said(3, "c")))
	for _, fault := range []fakegithub.Fault{fakegithub.ShortList, fakegithub.EmptyList} {
		h.Inject(fault, "/issues/comments", 1)
		a := h.read(t, churn.Query{Window: window})
		assert.Contains(t, gaps(a), "[comments: ", fault)
		assert.Contains(t, story(find(t, a, "#1")), "comment@2 comment@3", fault)
	}
}

func TestAReopeningOutlivesAListOfEventsThatEndsEarly(t *testing.T) {
	h := newHub(t, issue(1, "Stale price", "", on(-60, churn.Opened), on(-50, churn.Closed), on(2, churn.Reopened)),
		issue(2, "Old total", "", on(1, churn.Opened), on(3, churn.Closed)))
	h.Inject(fakegithub.EmptyList, "/issues/events", 1)
	assert.Contains(t, story(find(t, h.read(t, churn.Query{Window: window}), "#1")), "reopened@2")

	h = newHub(t, issue(1, "Stale price", "", on(1, churn.Opened), on(2, churn.Closed), on(3, churn.Reopened)))
	h.Inject(fakegithub.EmptyList, "/issues/events", 1)
	assert.Equal(t, "opened@1 closed@2 reopened@3", story(find(t, h.read(t, churn.Query{Window: window}), "#1")))

	h.Reset()
	h.repo.Add(issue(2, "Old total", "", on(1, churn.Opened), on(1, churn.Closed)))
	h.Inject(fakegithub.ShortList, "/issues/events", 1)
	h.read(t, churn.Query{Window: window})
	assert.NotEmpty(t, h.Requests("/issues/1/events"), "a closing that the list lacks shows it to be short")
}
