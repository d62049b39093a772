package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/gitsource"
	"github.com/whackamole/whackamole/internal/churntest"
	"github.com/whackamole/whackamole/internal/gittest"
	"github.com/whackamole/whackamole/signature"
)

// slowClass is one mistake, fixed every two months in another file and other words.
func slowClass() []churn.Item {
	var items []churn.Item
	for i, title := range []string{"fix: deadlock on shutdown", "fix: hang when a peer leaves", "fix: deadlock in the relay", "fix: stuck reload"} {
		file := fmt.Sprintf("bus/part%d.go", i)
		it := commit(5-60*(3-i), title, "", file)
		it.Hunks = []churn.Hunk{{Path: file, Removed: []string{"defer s.mu.Unlock()", "s.bus.Publish(event)"}, Added: []string{"s.mu.Unlock()", "s.queue.Enqueue(event)"}}}
		items = append(items, it)
	}
	return items
}

func TestASlowClassIsPriorInTheWindowAndScoredOverTheYear(t *testing.T) {
	class := slowClass()
	report := scan(t, nil, class, churntest.Noise(60))
	assert.Empty(t, report.Clusters)
	require.NotEmpty(t, report.Watch)
	back := report.Watch[0]
	assert.Equal(t, [][]churn.Ref{refs(class[3:])}, memberSets([]cluster.Cluster{back}))
	assert.Len(t, back.Prior, 3)
	assert.Equal(t, []churn.Ref{class[3].Ref()}, back.Signature.Commits, "prior members are not listed")
	assert.Equal(t, 1, back.Signals.Score)
	assert.Contains(t, report.Text(), " in the window, and 3 earlier commits in 365 days of history")

	require.Equal(t, [][]churn.Ref{refs(class)}, memberSets(report.Classes))
	long := report.Classes[0]
	assert.Equal(t, back.Slug, long.Slug)
	assert.Contains(t, long.Name, "deadlock")
	assert.Equal(t, churntest.Day(5), long.LastFix)
	assert.InDelta(t, 4.0*30/190, long.FixesPerMonth, 0.01)
	again, err := signature.Rescore(long.Signature, report.Activity, signature.Scope{Window: report.History})
	require.NoError(t, err)
	assert.Equal(t, 13, long.Signals.Score)
	assert.Equal(t, again.Signals, long.Signals)
	assert.Regexp(t, `(?s)a long-running class is back: 4 fixes.*\[prior only\].*Class 1 .*both add `, report.Text())
	assert.Contains(t, report.Markdown(), "### Class 1. ")

	assert.Empty(t, scan(t, &cluster.Options{HistoryDays: 30}, class, churntest.Noise(60)).Classes)
}

func TestASmallChangeThatIsLikeKnownFixesCountsOnlyInSize(t *testing.T) {
	class := slowClass()
	class[2].Title = "Queue the relay's events"
	long := scan(t, nil, class, churntest.Noise(60)).Classes
	require.Equal(t, [][]churn.Ref{refs(class)}, memberSets(long))
	assert.Contains(t, long[0].Signals.String(), "repeat fixes 2, reverts 0, size 4")
}

func TestAGroupThatSharesMostlyItsPlaceComesLast(t *testing.T) {
	var corner []churn.Item
	for i, what := range []string{"rounding of margins", "wrong glyph order", "empty captions", "stale colours", "nested frames", "wide borders"} {
		it := commit(-20*i-1, "fix: ledger widget "+what, "", fmt.Sprintf("ui/view%d.go", i))
		it.Hunks = []churn.Hunk{{Path: it.Files[0], Added: []string{what}}}
		corner = append(corner, it)
	}
	classes := scan(t, nil, slowClass(), corner, churntest.Noise(60)).Classes
	require.Len(t, classes, 2)
	assert.Contains(t, classes[0].Name, "deadlock")
	assert.Greater(t, classes[1].Signals.Score, classes[0].Signals.Score)
	assert.NotContains(t, classes[0].Summary(), "busy area")
	assert.Contains(t, classes[1].Summary(), "may be only a busy area")
}

func TestAThinWindowIsAdvisedToReachTheLastFixes(t *testing.T) {
	var items []churn.Item
	for i := range 6 {
		items = append(items, commit(-100-i, fmt.Sprintf("fix: rounding in step %d", i), "", "a/a.go"))
	}
	report, err := cluster.Scan(t.Context(), &churn.Activity{Items: items}, churntest.Window(), nil)
	require.NoError(t, err)
	assert.Contains(t, report.Notes[0], "Try a window of 180 days.")
}

func TestInACrowdedWindowLikelyAreasGiveWay(t *testing.T) {
	var items, area []churn.Item
	for _, topic := range strings.Fields("coupon invoice refund basket shipment voucher catalog loyalty checkout warehouse") {
		for i, where := range []string{"on reload", "at startup", "after a timeout", "on exit"} {
			it := commit(5-30*i, "fix: "+topic+" "+topic+"Pool drains "+where, "", topic+"/pool.go")
			it.Hunks = []churn.Hunk{{Path: it.Files[0], Added: []string{"refill(" + topic + "Pool, " + topic + "Size)"}}}
			items = append(items, it)
		}
	}
	for i, part := range strings.Fields("colour margin border shadow cursor legend") {
		it := commit(5-20*i, "fix: "+part+" of the sales widget", "", "ui/dashboard.go")
		it.Hunks = []churn.Hunk{{Path: it.Files[0], Added: slices.Repeat([]string{part + "()"}, 30)}}
		area = append(area, it)
	}
	ranked := func(top int) [][]churn.Ref {
		activity := &churn.Activity{Items: slices.Concat(items, area, churntest.Noise(60))}
		report, err := cluster.Scan(t.Context(), activity, churn.LastDays(churntest.Window().End, 365), &cluster.Options{Top: top})
		require.NoError(t, err)
		require.Len(t, report.Clusters, top)
		return memberSets(report.Clusters)
	}
	assert.ElementsMatch(t, refs(area), ranked(11)[0], "with room for all, its score puts it first")
	for _, members := range ranked(10) {
		assert.Len(t, members, 4)
	}
}

func TestANameSaysWhatWentWrongInSharedWords(t *testing.T) {
	for want, titles := range map[string][]string{
		"data race":                          {"data race in the cart", "data race on checkout", "a racy cart total"},
		"deadlocks and hangs with event bus": {"event bus hangs on exit", "deadlock in the event bus", "stuck event bus after a reload"},
		"missing validation of coupon code":  {"reject an empty coupon code", "validate the coupon code at checkout", "malformed coupon code passes"},
		"disclosed secrets":                  {"credential leak on redirects", "do not leak secrets to the log", "redact the cart's token"},
		"endless loops":                      {"stack overflow on nested carts", "infinite recursion in bundles", "wrong total for a cycle of coupons"},
		"close the payment stream":           {"do not close a paused payment stream", "only close the payment stream once", "never close a shared payment stream"},
		"counter reset hint":                 {"counter reset hint of sums", "the counter reset hint of a rate", "counter reset hint after a merge"},
	} {
		var items []churn.Item
		for i, title := range titles {
			items = append(items, commit(5-30*i, "fix: "+title, "", "shop/core.go"))
		}
		group := func(context.Context, cluster.Candidates) ([]cluster.Group, error) {
			return []cluster.Group{{Members: refs(items)}}, nil
		}
		classes := scan(t, &cluster.Options{Group: group}, items, churntest.Noise(60)).Classes
		require.Len(t, classes, 1)
		assert.Equal(t, want+" in shop/core.go", classes[0].Name)
	}
}

func TestOfAMergeOnlyTheFixesOfTheClassAreMembers(t *testing.T) {
	class := slowClass()
	other := commit(5, "fix: the width of the banner", "", "ui/banner.go")
	merge := commit(5, "Merge branch 'assorted'", "")
	merge.Parents, merge.Commits = []string{class[2].SHA, class[3].SHA}, []string{other.SHA, class[3].SHA}
	long := scan(t, nil, class, []churn.Item{other, merge}, churntest.Noise(60)).Classes
	require.Len(t, long, 1)
	assert.ElementsMatch(t, refs(class), long[0].Signature.Commits)
	for _, link := range long[0].Links {
		assert.Subset(t, refs(class), []churn.Ref{link.Earlier, link.Later})
	}
}

func TestPathLimitsAScan(t *testing.T) {
	items := slices.Concat(slowClass(), planted()[1], churntest.Noise(60))
	report := scan(t, &cluster.Options{Path: "./bus/"}, items)
	assert.Len(t, report.Classes, 1)
	assert.Equal(t, []churn.Ref{slowClass()[3].Ref()}, report.Fixes)
	assert.Empty(t, scan(t, &cluster.Options{Path: "server"}, items).Classes)
	for path, problem := range map[string]string{"buss": "touches a file under buss/", "../bus": "not in the repository"} {
		_, err := cluster.Scan(t.Context(), &churn.Activity{Items: items}, churntest.Window(), &cluster.Options{Path: path})
		assert.ErrorContains(t, err, problem)
	}
}

func TestAnOutsideAlgorithmsGroupsAreSignedAndScored(t *testing.T) {
	items := []churn.Item{
		commit(2, "fix: alpha", "", "a/a.go"), commit(3, "fix: beta", "", "b/b.go"), commit(4, "fix: gamma", "", "c/c.go"), commit(5, "feat: delta", "", "d/d.go"),
	}
	scanWith := func(err error, groups ...cluster.Group) (*cluster.Report, error) {
		return cluster.Scan(t.Context(), &churn.Activity{Items: slices.Concat(items, planted()[1])}, churntest.Window(), &cluster.Options{
			Group: func(_ context.Context, c cluster.Candidates) ([]cluster.Group, error) {
				assert.Len(t, c.Items, 6)
				require.Len(t, c.Groups, 1)
				return groups, err
			},
		})
	}
	report, err := scanWith(nil, cluster.Group{Name: "Greek letters", Members: refs(items)})
	require.NoError(t, err)
	require.Equal(t, [][]churn.Ref{refs(items)}, memberSets(report.Clusters))
	c := report.Clusters[0]
	assert.Equal(t, "Greek letters greek-letters 10 true", fmt.Sprint(c.Name, " ", c.Slug, " ", c.Signals.Score, " ", c.Supplied))

	_, err = scanWith(nil, cluster.Group{Members: []churn.Ref{{SHA: "abcdef1"}}})
	assert.ErrorContains(t, err, "abcdef1, which is not in the history")
	_, err = scanWith(nil, cluster.Group{Members: refs(items[:2])}, cluster.Group{Members: refs(items[1:])})
	assert.ErrorContains(t, err, "in group 1 and in group 2")
	_, err = scanWith(errors.New("out of coffee"))
	assert.ErrorContains(t, err, "out of coffee")
}

func TestBelongs(t *testing.T) {
	class, other := slowClass(), commit(6, "fix: round tax to cents", "", "bus/part0.go")
	q := cluster.WithHistory(churn.Query{Window: churntest.Window(), Refs: refs(class[:3])})
	memory, err := cluster.Remember(t.Context(), &churn.Activity{Items: append(class, other)}, q)
	require.NoError(t, err)
	suspect, belongs := memory.Belongs(class[3].Ref(), q.Refs)
	assert.True(t, belongs && suspect.Firm)
	assert.Contains(t, suspect.Reason, "both are about a deadlock or hang")
	_, belongs = memory.Belongs(other.Ref(), q.Refs)
	assert.False(t, belongs)
}

func TestABackportCountsOnce(t *testing.T) {
	const title = "fix: coupon expiry"
	original, picked := commit(2, title+" (#1)", "", "a/a.go", "a/a_test.go"), commit(3, title, "", "a/a.go")
	original.Authored, picked.Authored = churntest.Day(1), churntest.Day(1)
	for name, port := range map[string]churn.Item{
		"a second number":               commit(3, title+" (#1) (#2)", "", "a/a.go"),
		"a release at its end":          commit(3, title+" - 1.2 (#2)", "", "a/a.go"),
		"a release's tag":               commit(3, "[1.2] "+title+" (#2)", "", "a/a.go"),
		"a bot's tag, on another title": commit(3, "[PR #1/"+original.SHA[:8]+" backport][1.2] Reworded for this branch (#2)", "", "a/a.go"),
		"a bot's tag":                   commit(3, "[PR #1/"+original.SHA[:8]+" backport][1.2] "+title+" (#2)", "", "a/a.go"),
		"its author's time, and a file": picked,
		"git's own notice":              commit(3, "fix: expiry of coupons", "(cherry picked from commit "+original.SHA+")", "a/a.go"),
	} {
		sig := signature.Signature{Commits: []churn.Ref{original.Ref(), port.Ref()}}
		result, err := signature.Rescore(sig, &churn.Activity{Items: []churn.Item{original, port}}, signature.Scope{Window: churntest.Window()})
		require.NoError(t, err)
		assert.Equal(t, 1, result.Signals.Score, name)
		assert.Equal(t, sig.Commits[:1], scan(t, all, []churn.Item{original, port}).Fixes, name)
	}
}

func TestAPartialCloneIsScannedFromItsMessages(t *testing.T) {
	r := gittest.New(t)
	for i, title := range []string{"root", "fix: websocket handshake stalls", "fix: retry the websocket handshake", "fix: bound websocket handshake time"} {
		r.Commit(churntest.Day(-200+50*i), title, gittest.Files{"server/server.go": title})
	}
	r.Git("config", "uploadpack.allowFilter", "true")
	clone := filepath.Join(t.TempDir(), "clone")
	r.Git("clone", "-q", "--bare", "--filter=blob:none", "file://"+filepath.ToSlash(r.Dir), clone)
	repo, err := gitsource.Open(t.Context(), clone, nil)
	require.NoError(t, err)
	report, err := cluster.Scan(t.Context(), repo, churntest.Window(), nil)
	require.NoError(t, err)
	assert.Len(t, report.Classes, 1)
	assert.Contains(t, report.Text(), "The patches could not be read")
}

func pull(number, opened, merged int, title, body string) churn.Item {
	it := churn.Item{Kind: churn.Pull, Number: number, Title: title, Body: body, Files: []string{"cart/total.go"}}
	if it.Events = []churn.Event{{Type: churn.Opened, At: churntest.Day(opened)}}; merged != 0 {
		it.Events = append(it.Events, churn.Event{Type: churn.Merged, At: churntest.Day(merged)})
	}
	return it
}

func with(it churn.Item, events ...churn.Event) churn.Item {
	it.Events = append(slices.Clone(it.Events), events...)
	return it
}

func TestWhatRanksInATracker(t *testing.T) {
	comment := func(author, body string) churn.Event {
		return churn.Event{Type: churn.Commented, At: churntest.Day(10), Author: author, Body: body}
	}
	talk := slices.Repeat([]churn.Event{comment("ann", "Hm.")}, 40)
	bug := with(issue(1, 2, "Cart total doubles", "", "bug"), talk...)
	reopened := func(at time.Time) churn.Event { return churn.Event{Type: churn.Reopened, At: at} }
	fix := pull(2, 3, 4, "fix: add each line once", "Fixes #1")
	alike := func(label, body string) []churn.Item {
		return []churn.Item{
			with(issue(1, 2, "Cart total doubles", body, label), talk...), issue(2, 3, "The cart total doubles", body, label), issue(3, 4, "Total doubles in the cart", body, label),
		}
	}
	failing := func(number int, title, last string) churn.Item {
		return with(issue(number, 2, title, "```\nTestFramework (ERROR): Assertion failed\nTraceback (most recent call last):\n"+
			"  File \"test/harness/run.py\", line 9, in main\n    self.fail_on(error, status)\n"+last+"\nmake: *** [check] Error 1\n```", "bug"), talk...)
	}
	var others []churn.Item
	for _, part := range []string{"login", "search", "export", "upload", "mail"} {
		others = append(others, commit(3, "fix: "+part, "", part+"/code.go"))
	}
	for name, c := range map[string]struct {
		items  []churn.Item
		ranked bool
	}{
		"a second fix":            {[]churn.Item{bug, fix, pull(3, 6, 7, "fix: skip voided lines", "Fixes #1")}, true},
		"a reopening after a fix": {[]churn.Item{with(bug, reopened(churntest.Day(5))), fix}, true},
		"a duplicate after a fix": {[]churn.Item{bug, fix, with(issue(3, 8, "Charged twice", "", "bug"), comment("ann", "Duplicate of #1"))}, true},
		"three reports":           {alike("bug", ""), true},

		"comments":              {[]churn.Item{bug, fix}, false},
		"rivals":                {[]churn.Item{bug, fix, pull(3, 3, 0, "fix: skip voided lines", "Fixes #1")}, false},
		"a fix split in two":    {[]churn.Item{bug, fix, pull(3, 3, 5, "fix: skip voided lines", "Fixes #1")}, false},
		"a hasty close":         {[]churn.Item{with(bug, reopened(churntest.Day(2).Add(time.Hour+26*time.Second))), fix}, false},
		"a mention":             {[]churn.Item{bug, fix, with(pull(3, 6, 7, "fix: round to cents", ""), comment("ann", "I saw it while reading #2"))}, false},
		"a bot's list":          {[]churn.Item{bug, fix, with(pull(3, 6, 7, "fix: round to cents", ""), comment("MergeBot", "It is a follow-up to #2"))}, false},
		"wishes by label":       {alike("Feature", ""), false},
		"wishes by template":    {alike("", "**Is your feature request related to a problem?**"), false},
		"a harness's own lines": {[]churn.Item{failing(1, "Alpha", "KeyError"), failing(2, "Beta", "OSError"), failing(3, "Gamma", "AssertionError")}, false},
	} {
		assert.Equal(t, c.ranked, len(scan(t, nil, c.items, others).Clusters) > 0, name)
	}
}

func TestAPushedMergeIsOneWithItsPullRequest(t *testing.T) {
	head := commit(4, "fix: add each line once", "", "cart/total.go")
	merge := commit(4, "Merge #2: fix: add each line once", "", "cart/total.go")
	merge.Parents, merge.Commits = []string{churntest.SHA("base"), head.SHA}, []string{head.SHA}
	request := pull(2, 3, 4, head.Title, "")
	request.Commits = []string{head.SHA}
	items := []churn.Item{head, merge, request}
	sig := signature.Signature{Issues: []churn.Ref{request.Ref()}, Commits: refs(items[:2])}
	result, err := signature.Rescore(sig, &churn.Activity{Items: items}, signature.Scope{Window: churntest.Window()})
	require.NoError(t, err)
	assert.Equal(t, 1, result.Signals.Score)
}

func TestClassify(t *testing.T) {
	assert.Equal(t, cluster.Fix, cluster.Classify("Merged in total (pull request #10)", "fix: show the total"))
	assert.Equal(t, cluster.Revert, cluster.Classify(`Merged PR 13: Revert "pool"`, ""))
	assert.Equal(t, cluster.Neither, cluster.Classify(`Revert^2 "pool"`, ""))
}

func TestWhatOnlyMentionsABackportIsAChangeOfItsOwn(t *testing.T) {
	original := commit(2, "fix: coupon expiry (#1)", "", "a/a.go")
	for _, later := range []churn.Item{
		commit(3, `Revert "fix: coupon expiry (backport #1) (#2)"`, "", "a/a.go"),
		commit(3, "fix: deadlock in mail", "The backport of #1 took the lock twice.", "mail/send.go"),
		commit(3, "v2.0: fix: coupon expiry", "", "b/b.go"),
	} {
		assert.Equal(t, 2, scan(t, all, []churn.Item{original, later}).Scanned.Commits, later.Title)
	}
}

func TestCopiesOfAChangeThatWasNotReadCountOnce(t *testing.T) {
	notice := "(cherry picked from commit " + churntest.SHA("old") + ")"
	assert.Len(t, scan(t, all, []churn.Item{commit(2, "fix: alpha", notice, "a/a.go"), commit(3, "fix: beta", notice, "a/a.go")}).Fixes, 1)
}

func TestPathLimitsReportsToo(t *testing.T) {
	items := []churn.Item{commit(2, "fix: alpha", "", "cart/a.go")}
	for n := range 3 {
		items = append(items, issue(n+1, 2+n, "Mail sender deadlocks on retry", "In mail/send.go", "bug"))
	}
	assert.Len(t, scan(t, all, items).Clusters, 1)
	assert.Empty(t, scan(t, &cluster.Options{All: true, Path: "cart"}, items).Clusters)
}

func TestNoAddressReachesANameOrASignature(t *testing.T) {
	var items []churn.Item
	for n, when := range []string{"at night", "on retry", "in bulk"} {
		items = append(items, commit(2+n, "fix: soft bounce from ann.lee@example.com "+when, "", "mail/send.go"))
	}
	clusters := scan(t, all, items).Clusters
	require.Len(t, clusters, 1)
	assert.NotRegexp(t, "ann|lee|example", clusters[0].Name+clusters[0].Signature.String())
}

func TestAClassSavedWithNoConfidenceIsNotCalledAnArea(t *testing.T) {
	t.Parallel()
	assert.NotContains(t, cluster.Cluster{LongRunning: true, Fixes: 3}.Summary(), "busy area")
}

// patched gives each item the same change to a line of its first file.
func patched(items ...churn.Item) []churn.Item {
	for i, it := range items {
		items[i].Hunks = []churn.Hunk{{Path: it.Files[0], Removed: []string{"return coupon.Expiry.Before(now)"}, Added: []string{"return coupon.Expiry.UTC().Before(now)"}}}
	}
	return items
}

// couponFixes land so far apart.
func couponFixes(gap time.Duration) (items []churn.Item) {
	for i, where := range []string{"cart", "mail", "invoice"} {
		it := commit(3, "fix: coupon expiry at midnight in the "+where, "", where+"/coupon.go")
		it.Events[0].At = it.Events[0].At.Add(time.Duration(i) * gap)
		items = append(items, it)
	}
	return patched(items...)
}

func TestInALongHistoryOneSittingIsNoRecurrence(t *testing.T) {
	sweep := scan(t, nil, couponFixes(time.Hour), churntest.Noise(300))
	assert.Empty(t, sweep.Clusters)
	assert.Equal(t, [][]churn.Ref{refs(couponFixes(0))}, memberSets(sweep.Watch))
	assert.Len(t, scan(t, nil, couponFixes(9*time.Hour), churntest.Noise(300)).Clusters, 1)
	assert.Len(t, scan(t, nil, couponFixes(time.Hour), churntest.Noise(30)).Clusters, 1, "a short history has no such crowd")
}

func TestOneRebaseIsOneLanding(t *testing.T) {
	for name, c := range map[string]struct {
		gap             time.Duration
		authors, bodies [2]string
		landings        int
	}{
		"at once, by two authors": {0, [2]string{"ann", "bob"}, [2]string{}, 2},
		"signed one by one":       {20 * time.Second, [2]string{"ann", "ann"}, [2]string{}, 2},
		"closing one number":      {time.Minute, [2]string{"ann", "ann"}, [2]string{"Closes #7", "Closes #7"}, 2},
		"closing two numbers":     {0, [2]string{"ann", "ann"}, [2]string{"Closes #7", "Closes #8"}, 3},
		"by two, seconds apart":   {20 * time.Second, [2]string{"ann", "bob"}, [2]string{}, 3},
	} {
		items := couponFixes(c.gap)
		items[2].Events[0].At = churntest.Day(9)
		for i := range 2 {
			items[i].Authored, items[i].Author, items[i].Body = churntest.Day(1), c.authors[i], c.bodies[i]
		}
		clusters := scan(t, all, items, churntest.Noise(30)).Clusters
		assert.Equal(t, [2]int{c.landings, c.landings}, [2]int{clusters[0].Landings, clusters[0].Fixes}, name)
	}
}

func TestOnlyAFixThatIsSoonRedoneDidNotHold(t *testing.T) {
	for day, want := range map[int]cluster.Kind{-10: cluster.DidNotHold, -200: cluster.RepeatedClass} {
		items := patched(commit(day, "fix: coupon expiry at midnight", "", "cart/coupon.go"), commit(5, "fix: coupon expiry at local midnight", "", "cart/coupon.go"))
		items[1].Hunks[0].Removed, items[1].Hunks[0].Added = items[0].Hunks[0].Added, []string{"return coupon.Expiry.Local().Before(now)"}
		assert.Equal(t, want, scan(t, all, items).Clusters[0].Kind, day)
	}
}

func TestAReasonNamesTheCommitThatGivesIt(t *testing.T) {
	feature, number := commit(-30, "feat: pool connections", "", "db/pool.go"), commit(4, "fix: size of the pool", "", "db/pool.go")
	later := commit(4, "fix: close idle connections", "Follow-up to "+feature.SHA[:10]+" #12\nRegression test in #13", "db/pool.go")
	merge := commit(4, "Merge branch 'pool'", "")
	merge.Parents, merge.Commits = []string{feature.SHA, later.SHA}, []string{number.SHA, later.SHA}
	origins := scan(t, all, []churn.Item{feature, number, later, merge}).Clusters[0].Origins
	require.Len(t, origins, 1)
	assert.Equal(t, later.Ref().Short()+" follows up on it", origins[0].Reason)
}

func TestAnEverydayWordIsNoStringOfASignature(t *testing.T) {
	items := patched(commit(2, "fix: first total", "", "cart/a.go"), commit(6, "fix: first sum", "", "cart/a.go"))
	errorsOf := func(others []churn.Item) []string {
		return scan(t, all, items, others).Clusters[0].Signature.Errors
	}
	var others []churn.Item
	for i := range 12 {
		others = append(others, commit(-i, fmt.Sprintf("feat: the first part %d", i), "", "mail/a.go"))
	}
	assert.Equal(t, []string{"first"}, errorsOf(nil))
	assert.Empty(t, errorsOf(others))
}

func TestTheCommitsThatAReportLeavesOutShowTheirPoints(t *testing.T) {
	c := cluster.Cluster{Members: []signature.Member{{ID: churn.Ref{Number: 1}, Listed: true}}}
	for n := range 7 {
		earned := []signature.Earning{{Measure: churn.RepeatFixes, Count: 1, Points: 3}}
		c.Members = append(c.Members, signature.Member{ID: churn.Ref{Number: 2 + n}, PartOf: c.Members[0].ID, Earned: earned})
	}
	assert.Contains(t, (&cluster.Report{Watch: []cluster.Cluster{c}}).Text(), "… and 7 other commits of their pull requests  [+21]")
}

func TestAReasonGivesNoCommandForAnErrorAndNoLockThatIsNotThere(t *testing.T) {
	reason := func(quoted, line string) string {
		items := []churn.Item{commit(2, "fix: locked coupon expiry", "Errors: `"+quoted+"`", "a/a.go"), commit(6, "fix: coupon expiry is locked", "It fails: `"+quoted+"`", "a/a.go")}
		for i := range items {
			items[i].Hunks = []churn.Hunk{{Path: "a/a.go", Added: []string{line}}}
		}
		return scan(t, all, items).Clusters[0].Links[0].Reason
	}
	assert.Regexp(t, "both quote.*about a lock", reason("nil pointer dereference", "cart.Unlock()"))
	assert.NotRegexp(t, "both quote|about a lock", reason("shop cart sync", "cart.Pin()"))
}

func TestTheFixesThatAReleaseMergeCarriesAreSeparate(t *testing.T) {
	items, release := couponFixes(0), commit(3, "Merge branch 'develop'", "")
	for i := range items {
		items[i].Authored, release.Commits = churntest.Day(-i), append(release.Commits, items[i].SHA)
	}
	report := scan(t, nil, items, []churn.Item{release}, churntest.Noise(300))
	require.Len(t, report.Clusters, 1)
	assert.Equal(t, 3, report.Clusters[0].Landings)

	for i := range items {
		items[i].Authored = churntest.Day(-400 - i)
	}
	assert.Empty(t, scan(t, nil, items, []churn.Item{release}, churntest.Noise(300)).Clusters, "an imported history is no news")

	inner := commit(3, "Merge pull request #7 from ann/coupons", "")
	inner.Commits, release.Commits = release.Commits[1:], []string{items[0].SHA, inner.SHA}
	assert.Empty(t, scan(t, all, items, []churn.Item{inner, release}).Clusters, "nor are its pull requests")

	for i := range items {
		items[i].Authored, items[i].Body = churntest.Day(-355), "(cherry picked from commit "+churntest.SHA(fmt.Sprint(i))+")"
	}
	assert.Empty(t, scan(t, all, items, []churn.Item{inner, release}).Clusters, "nor are a release's backports")
}

func TestASuspectIsTheCommitOfItsMergeThatIsLikeTheClass(t *testing.T) {
	class := slowClass()
	other, merge := commit(5, "fix: the width of the banner", "", "ui/banner.go"), commit(5, "Merge branch 'assorted'", "")
	other.Authored, class[3].Authored, class[3].Title = churntest.Day(1), churntest.Day(2), "fix: deadlock on reload"
	merge.Commits = []string{other.SHA, class[3].SHA}
	activity := &churn.Activity{Items: slices.Concat(class, []churn.Item{other, merge}, churntest.Noise(60))}
	result, err := cluster.Rescore(t.Context(), activity, signature.Signature{Commits: refs(class[:3])}, signature.Scope{Window: churntest.Window()})
	require.NoError(t, err)
	require.Len(t, result.Suspects, 1)
	assert.Equal(t, class[3].Ref(), result.Suspects[0].ID)
}

func TestAnOriginHasLandedAndIsNamedByTheChangeItself(t *testing.T) {
	remark := churn.Event{Type: churn.Commented, At: churntest.Day(6), Author: "ann", Body: "A test is added in #1"}
	origins := func(earlier, fix churn.Item) (origins []cluster.Origin) {
		for _, c := range scan(t, all, []churn.Item{earlier, fix}).Clusters {
			origins = append(origins, c.Origins...)
		}
		return origins
	}
	merged, fix := pull(1, 1, 2, "feat: coupons", ""), pull(2, 5, 7, "fix: the total", "Broken by #1")
	assert.Len(t, origins(merged, fix), 1)
	assert.Empty(t, origins(pull(1, 1, 0, "feat: coupons", ""), fix))
	assert.Empty(t, origins(merged, with(pull(2, 5, 7, "fix: the total", ""), remark)))
}

func TestTheOtherWorkOfAMergeMakesNoClusterCIShaped(t *testing.T) {
	items := planted()[1]
	script, merge := commit(9, "Run the fuzzers", "", "ci/fuzz.sh"), commit(9, "Merge branch 'handshake'", "")
	merge.Commits = []string{items[1].SHA, items[2].SHA, script.SHA}
	clusters := scan(t, all, items, []churn.Item{script, merge}).Clusters
	require.Contains(t, memberSets(clusters)[0], merge.Ref())
	assert.False(t, clusters[0].CIShaped)
}

func TestOnlyTheRevertOfABumpIsABump(t *testing.T) {
	undo := "This reverts commit " + churntest.SHA("old")
	assert.Empty(t, scan(t, all, []churn.Item{commit(2, `Revert "Bump yaml to v3"`, undo, "a/a.go")}).Clusters)
	assert.Len(t, scan(t, all, []churn.Item{commit(2, "Run the linter on less", undo, "a/a.go")}).Clusters, 1)
}
