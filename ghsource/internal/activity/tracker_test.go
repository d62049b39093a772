package activity_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/internal/fakegithub"
)

func TestWindow(t *testing.T) {
	s := newShop(t)
	a := s.read(t, churn.Query{Window: window})
	assert.Empty(t, a.Gaps)
	assert.Empty(t, a.NotMeasured)
	stories := map[string]string{}
	for _, it := range a.Items {
		if it.Kind != churn.Commit {
			stories[it.Ref().String()] = story(it)
		}
	}
	assert.Equal(t, map[string]string{
		"#1":  "opened@-40", // idle, but it earns open days
		"#3":  "opened@-50 closed@-45 reopened@8 closed@9",
		"#10": "opened@1 comment@1.5 closed@2 reopened@3 comment@3.5 comment@4 comment@5 comment@5 closed@15",
		"#11": "opened@1.6 comment@1.7 comment@1.8 merged@2",
		"#12": "opened@5",
		"#13": "opened@5.5 merged@6",
		"#14": "opened@11 comment@12 comment@12.5",
		"#20": "opened@0 closed@4",
		"#21": "opened@3 merged@4",
		"#22": "opened@8 comment@8.5 closed@9",
		"#23": "opened@8.5 merged@9",
		"#30": "opened@14",
	}, stories)
	assert.True(t, find(t, a, "#10").Events[4].Bot)
	assert.False(t, find(t, a, "#10").Events[5].Bot)
	assert.Equal(t, "https://github.com/acme/shop/pull/11", find(t, a, "#11").URL)
	assert.Empty(t, s.Writes())
}

func TestRenamedRepositoryOnAnEnterpriseServer(t *testing.T) {
	h := newHub(t, issue(1, "Umbrella: prices", "", on(-40, churn.Opened), on(-30, churn.Closed)), issue(2, "Old", "", on(-40, churn.Opened), on(-30, churn.Closed)))
	h.repo.Rename("acme/store")
	a, err := h.source(t, func(o *ghsource.Options) { o.BaseURL += "/api/v3" }).Activity(t.Context(),
		churn.Query{Window: window, Titled: []string{"umbrella"}, Refs: []churn.Ref{{Repo: "Acme/Shop", Number: 2}}})
	require.NoError(t, err)
	assert.Equal(t, "acme/store", a.Repo)
	assert.Equal(t, []string{"#1", "#2"}, ids(a))
	assert.Empty(t, a.Gaps)
	assert.Len(t, h.Requests("acme/shop"), 1, "only the first request is redirected")
}

func TestReferences(t *testing.T) {
	h := newHub(t,
		issue(1, "Old", "", on(-90, churn.Opened), said(-89, "Hello"), on(-80, churn.Closed), on(-70, churn.Reopened), on(-60, churn.Closed)),
		issue(2, "Deleted", "", on(-90, churn.Opened)), issue(3, "Moved", "", on(-90, churn.Opened)))
	h.repo.Edit(2, func(i *fakegithub.Issue) { i.Deleted = true })
	h.repo.Edit(3, func(i *fakegithub.Issue) { i.MovedTo = "acme/lib#8" })
	h.Repo("acme/lib").Add(
		issue(7, "Upstream", "", on(-9, churn.Opened), on(1, churn.Closed), on(2, churn.Reopened), said(3, "Back")),
		issue(8, "Moved", "", on(-90, churn.Opened), said(4, "Here now")))
	refs := []churn.Ref{{Number: 1}, {Number: 2}, {Number: 3}, {Repo: "Acme/Lib", Number: 7}, {Repo: "acme/secret", Number: 1}}

	for _, w := range []churn.Window{window, {}} {
		a := h.read(t, churn.Query{Window: w, Refs: refs})
		assert.Equal(t, []string{"#1", "#3", "acme/lib#7"}, ids(a))
		assert.Empty(t, a.Gaps)
		assert.Equal(t, "opened@-9 closed@1 reopened@2 comment@3", story(find(t, a, "acme/lib#7")))
		assert.Equal(t, "opened@-90 comment@4", story(find(t, a, "#3")))
		if w.IsZero() {
			assert.Equal(t, "opened@-90 comment@-89 closed@-80 reopened@-70 closed@-60", story(find(t, a, "#1")))
		}
	}

	h.Inject(fakegithub.Forbidden, "acme/lib/issues/7", 1)
	assert.Contains(t, gaps(h.read(t, churn.Query{Refs: refs})), "the text of acme/lib#7: GitHub answered 403")
}

func TestTitledAndLabelled(t *testing.T) {
	labelled := func(number int, label string, events ...churn.Event) churn.Item {
		return churn.Item{Kind: churn.Issue, Number: number, Title: "Targets", Labels: []string{label}, Events: events}
	}
	h := newHub(t,
		issue(1, "UMBRELLA: prices", "", on(-300, churn.Opened), said(-200, "Fixed by #9"), on(-200, churn.Closed)),
		issue(2, "Rain", "Take an umbrella", on(-300, churn.Opened)),
		pull(3, "Umbrella: a pull request", "", nil, on(-300, churn.Opened)),
		labelled(4, "Radar", on(-300, churn.Opened), said(-100, "A report")),
		labelled(5, "radar", on(-300, churn.Opened), on(-299, churn.Closed)),
		labelled(6, "a,b", on(-300, churn.Opened)))
	for n := 100; n < 250; n++ {
		h.repo.Add(issue(n, "Noise", "", on(-10, churn.Opened)))
	}
	q := churn.Query{Titled: []string{"umbrella"}, Labelled: []string{"radar", "a,b"}}
	a := h.read(t, q)
	assert.Equal(t, []string{"#1", "#4", "#6"}, ids(a))
	assert.Empty(t, a.Gaps)
	assert.Equal(t, "Fixed by #9", find(t, a, "#1").Events[2].Body)
	assert.Equal(t, "opened@-300 comment@-100", story(find(t, a, "#4")))

	t.Run("a word stays a word", func(t *testing.T) {
		h.Reset()
		a := h.read(t, churn.Query{Titled: []string{`x" repo:other/secret "\`}})
		assert.Empty(t, a.Gaps)
		assert.Len(t, h.Requests("%22x+repo%3Aother%2Fsecret%22"), 1)
	})
	t.Run("a search that timed out is a gap", func(t *testing.T) {
		h.Do(func() { h.repo.SearchIncomplete = true })
		assert.Contains(t, gaps(h.read(t, q)), `issues titled "umbrella": GitHub's search timed out`)
	})
	t.Run("an index that lags hides no new issue, and one that is cut short is a gap", func(t *testing.T) {
		h.repo.Add(issue(300, "Umbrella: new", "", on(1, churn.Opened)))
		h.Handle("GET /search/issues", func(*fakegithub.Call) fakegithub.Reply {
			return fakegithub.OK(github.IssuesSearchResult{Total: github.Int(1001)})
		})
		a := h.read(t, q)
		assert.Contains(t, ids(a), "#300")
		assert.Contains(t, gaps(a), "gave only 0 of 1001")
	})
}

func chatter(number, comments int) churn.Item {
	it := issue(number, "Busy", "", on(1, churn.Opened))
	for i := range comments {
		it.Events = append(it.Events, said(2+float64(i)/1000, fmt.Sprint("comment ", i)))
	}
	return it
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for name, c := range map[string]struct {
		spoil       func(hub)
		gap         string
		notMeasured []churn.Measure
	}{
		"issues turned off": {
			func(h hub) { h.Do(func() { h.repo.IssuesOff = true }) },
			"issues: they are turned off in acme/shop", []churn.Measure{churn.Reopens},
		},
		"no permission": {
			func(h hub) { h.Inject(fakegithub.Forbidden, "/issues", fakegithub.Always) },
			"issues: GitHub answered 403 (Resource not accessible by personal access token); check the token's permissions",
			[]churn.Measure{churn.Comments, churn.Issues, churn.Reopens},
		},
		"issues hidden from the token": {
			func(h hub) { h.Do(func() { h.repo.IssuesHidden = true }) },
			"issues: GitHub counts open issues, but listed none", nil,
		},
		"a list that is too deep": {
			func(h hub) {
				h.repo.AddEvents(1, slices.Repeat([]churn.Event{said(3, "In one second")}, 101)...)
				h.Do(func() { h.repo.DeepestItem = 100 })
			},
			"choose a shorter or later window", nil,
		},
		"a short list of issues": {
			func(h hub) { h.Inject(fakegithub.EmptyList, "/issues?", 2) },
			"issues: GitHub's list left out some", nil,
		},
		"a short list of comments": {
			func(h hub) { h.Inject(fakegithub.EmptyList, "/issues/comments", 1) },
			"comments: GitHub's list left out some", nil,
		},
		"a short list of commits": {
			func(h hub) { h.Inject(fakegithub.EmptyList, "/commits?", 1) },
			"commits: GitHub's list left out some", nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t, chatter(1, 150), pull(2, "fix: it", "", nil, on(1, churn.Opened)))
			h.repo.Add(commitAt(1, 1))
			c.spoil(h)
			a := h.read(t, churn.Query{Window: window})
			assert.Contains(t, gaps(a), c.gap)
			assert.Equal(t, c.notMeasured, a.NotMeasured)
			assert.Contains(t, ids(a), "#2", "the rest is still read")
		})
	}
}

func TestAQuotaThatRunsOutIsOneGapAndEndsTheAsking(t *testing.T) {
	h := newHub(t)
	for n := 1; n <= 60; n++ {
		h.repo.Add(pull(n, "fix: it", "", nil, on(1, churn.Opened)))
		h.repo.Edit(n, func(i *fakegithub.Issue) { i.Pull.Files = []fakegithub.File{{Name: "it.go"}} })
	}
	h.SetQuota(23)
	a, err := h.source(t, func(o *ghsource.Options) { o.Parallel = 1 }).Activity(t.Context(), churn.Query{Window: window})
	require.NoError(t, err)
	require.Len(t, a.Gaps, 1)
	assert.Equal(t, "files of #11, #12, #13, #14, #15 and 45 more", a.Gaps[0].What)
	assert.Contains(t, a.Gaps[0].Why, "rate limit is used up until")
	assert.Len(t, h.Requests(), 24)
}

func TestEventsInEitherOrder(t *testing.T) {
	for _, newestFirst := range []bool{true, false} {
		h := newHub(t, issue(1, "Flapping", "", on(-200, churn.Opened), on(1, churn.Closed), on(2, churn.Reopened)))
		var events []*github.IssueEvent
		add := func(at float64, what string) {
			events = append(events, &github.IssueEvent{
				ID: github.Int64(int64(len(events) + 1)), Event: &what, CreatedAt: &github.Timestamp{Time: day(at)}, Issue: &github.Issue{Number: github.Int(1)},
			})
		}
		for i := range 350 {
			add(float64(i)/10-100, "labeled")
		}
		add(1, "closed")
		add(2, "reopened")
		add(2, "reopened")
		events[len(events)-1].ID = events[len(events)-2].ID // as when a new event shifts the pages
		wantPages := 4
		if newestFirst {
			slices.Reverse(events)
			wantPages = 1
		}
		h.Handle("GET /repos/{owner}/{repo}/issues/events", func(c *fakegithub.Call) fakegithub.Reply { return fakegithub.OK(fakegithub.Page(c, events)) })
		assert.Equal(t, "opened@-200 closed@1 reopened@2", story(find(t, h.read(t, churn.Query{Window: window}), "#1")))
		assert.Len(t, h.Requests("/issues/events"), wantPages)
	}
}

func TestAPastWindowStopsAtItsEnd(t *testing.T) {
	h := newHub(t, chatter(1, 450))
	a := h.read(t, churn.Query{Window: churn.Window{Start: day(0), End: day(2.0495)}})
	assert.Equal(t, 50, strings.Count(story(find(t, a, "#1")), "comment"))
	assert.Len(t, h.Requests("/issues/comments"), 1)
}

func TestErrors(t *testing.T) {
	h := newHub(t)
	for want, adjust := range map[string]func(*ghsource.Options){
		"the token is wrong or has expired":  func(o *ghsource.Options) { o.Token = "ghp_expired000000" },
		"a private repository needs a token": func(o *ghsource.Options) { o.Token = "" },
	} {
		_, err := h.source(t, adjust).Activity(t.Context(), churn.Query{Window: window})
		assert.ErrorContains(t, err, want)
	}
	_, err := h.source(t).Activity(t.Context(), churn.Query{Window: churn.Window{Start: day(2), End: day(1)}})
	assert.ErrorContains(t, err, "before it starts")
}
