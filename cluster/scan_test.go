package cluster_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/gitsource"
	"github.com/whackamole/whackamole/internal/churntest"
	"github.com/whackamole/whackamole/internal/gittest"
	"github.com/whackamole/whackamole/signature"
)

var (
	commit = churntest.Commit
	issue  = churntest.Issue
	all    = &cluster.Options{All: true}
)

func scan(t testing.TB, opts *cluster.Options, items ...[]churn.Item) *cluster.Report {
	t.Helper()
	report, err := cluster.Scan(t.Context(), &churn.Activity{Repo: "acme/shop", Items: slices.Concat(items...)}, churntest.Window(), opts)
	require.NoError(t, err)
	return report
}

func refs(items []churn.Item) (ids []churn.Ref) {
	for _, it := range items {
		ids = append(ids, it.Ref())
	}
	slices.SortFunc(ids, churn.Ref.Compare)
	return ids
}

func memberSets(clusters []cluster.Cluster) (sets [][]churn.Ref) {
	for _, c := range clusters {
		var ids []churn.Ref
		for _, m := range c.Members {
			ids = append(ids, m.ID)
		}
		slices.SortFunc(ids, churn.Ref.Compare)
		sets = append(sets, ids)
	}
	return sets
}

// planted are three classes. They have the noise's busy file, label and stock error too.
func planted() [][]churn.Item {
	const stock = "Part of #1.\n\nerror: context deadline exceeded\n"
	return [][]churn.Item{{
		issue(11, 2, "Old price shown", stock+"```\npanic: entry 17 is stale in shard 3\n\t/src/shop/cache/price.go:40\n```", "bug"),
		issue(12, 4, "Checkout total is off", stock+"I get entry 9 is stale in shard 12 from price.go all day.", "bug"),
		commit(5, "fix: drop entries on reload", "Fixes #11", "cache/price.go", "server/server.go", "CHANGELOG.md"),
		commit(7, "fix: expire by generation", "Fixes #12", "cache/price.go", "CHANGELOG.md"),
	}, {
		commit(3, "fix: websocket handshake stalls", stock, "server/server.go"),
		commit(6, "fix: retry the websocket handshake", stock, "server/server.go"),
		commit(9, "fix: bound websocket handshake time", stock, "server/server.go"),
	}, {
		commit(4, "fix: round half to even", "", "tax/round.go"),
		commit(8, `Revert "fix: round half to even"`, "This reverts commit "+churntest.SHA("fix: round half to even"), "tax/round.go"),
	}}
}

func TestPlantedClassesComeOutOfNoise(t *testing.T) {
	classes := planted()
	report := scan(t, &cluster.Options{Top: 50}, append(classes, churntest.Noise(3000))...)
	assert.ElementsMatch(t, [][]churn.Ref{refs(classes[0]), refs(classes[1]), refs(classes[2])}, memberSets(report.Clusters))
	assert.Empty(t, report.Watch)
	for _, c := range report.Clusters {
		assert.NoError(t, c.Signature.Validate())
		assert.NotContains(t, c.Signature.Paths, "CHANGELOG.md")
		assert.NotContains(t, c.Signature.String(), "deadline")
		assert.Len(t, c.Links, len(c.Members)-1, "every member has its reason")
	}
}

func TestWhatLinksTwoItems(t *testing.T) {
	rewrite := func(it churn.Item, removed, added string) churn.Item {
		it.Hunks = []churn.Hunk{{Path: "a/a.go", Removed: []string{removed}, Added: []string{added}}}
		return it
	}
	sweep := []string{"a/a.go"}
	for i := range 30 {
		sweep = append(sweep, fmt.Sprintf("b/%d.go", i))
	}
	for name, c := range map[string]struct {
		a, b   churn.Item
		reason string // empty for no link
	}{
		"citation":                {commit(2, "fix: one", "", "a/a.go"), commit(3, "fix: more", churntest.SHA("fix: one")[:8], "a/a.go"), "follows up on"},
		"a bug, its fix":          {issue(1, 2, "Coupon lost", ""), commit(3, "Keep it", "Fixes #1", "a/a.go"), "fixes #1"},
		"symptom":                 {commit(2, "fix: deadlock on exit", "", "a/a.go"), commit(3, "fix: hang in the cart", "", "a/a.go"), "about a deadlock or hang"},
		"plain reports":           {issue(1, 2, "Checkout total doubles", ""), issue(2, 3, "The total doubles at checkout", ""), "titles nearly match"},
		"test name":               {commit(2, "fix: alpha", "TestReload hung", "a/a.go"), commit(3, "fix: beta", "see TestReload", "a/b.go"), `both quote "TestReload"`},
		"two keywords":            {commit(2, "fix: coupon expiry", "", "a/a.go"), commit(3, "fix: expiries of coupons", "", "a/a.go"), "both say"},
		"rewritten lines":         {rewrite(commit(2, "fix: coupon size", "", "a/a.go"), "", "limit := couponSize + 1"), rewrite(commit(3, "fix: coupon owner", "", "a/a.go"), "limit := couponSize + 1", ""), "rewrites lines"},
		"label":                   {issue(1, 2, "Gift coupon vanishes", "", "area/cart"), issue(2, 3, "Gift coupon vanished twice today", "", "area/cart"), `labelled "area/cart"`},
		"error and link":          {issue(1, 2, "Alpha", "error: cart has no owner"), issue(2, 3, "Beta", "Like #1: `cart has no owner`"), "#2 cites #1"},
		"stack frame":             {issue(1, 2, "Alpha", "at Cart.merge (a/a.js:1:2)"), issue(2, 3, "Beta", "at Cart.merge (a/a.js:9:2)"), `"Cart.merge"`},
		"failing suite":           {commit(2, "fix: alpha", "seen in smoke-suite", "a/a.go"), commit(3, "fix: beta", "smoke-suite again", "a/b.go"), "failed in several CI runs"},
		"masked address":          {issue(1, 2, "Alpha", "a/a.go\nGET 10.0.0.1:4411 status 401"), issue(2, 3, "Beta", "a/a.go\nGET 10.0.0.2:5120 status 401"), "status 401"},
		"exception":               {issue(1, 2, "Alpha", "/srv/app/a/a.py\nKeyError: 'tier'"), issue(2, 3, "Beta", "KeyError: 'tier' in a.py"), "KeyError: 'tier"},
		"a runtime's message":     {issue(1, 2, "Alpha", "a/a.js\nTypeError: Cannot read properties of undefined (reading 'tier')"), issue(2, 3, "Beta", "a/a.js\nTypeError: Cannot read properties of undefined (reading 'tier')"), "reading 'tier"},
		"logged":                  {commit(2, "fix: alpha", "[ERROR] cart lost its owner", "a/a.go"), commit(3, "fix: beta", "The log says `cart lost its owner`.", "a/b.go"), "cart lost its owner"},
		"announced":               {issue(1, 2, "Alpha", "in a/b/d.go I get:\n```\ncart lost its owner\n```"), issue(2, 3, "Beta", "a/b/c.go\nERROR cart lost its owner"), "both quote"},
		"error and a common link": {commit(2, "fix: alpha", "error: cart has no owner\nSee #7", "a/a.go"), commit(3, "fix: beta", "thread 'main' panicked at 'cart has no owner'\nSee #7", "b/b.go"), "both cite #7"},
		"pasted":                  {issue(1, 2, "Alpha", "a/a.go\n\x1b[31merror:\x1b[0m cart has no owner"), issue(2, 3, "Beta", "a/a.go: “cart has\u00a0no owner”"), "both quote"},
		"named job":               {issue(1, 2, "Alpha", "a/a.go: job `e2e-db` failed"), issue(2, 3, "Beta", "a/a.go: the e2e-db job is red"), "CI runs, e2e-db"},

		"link to a run":    {issue(1, 2, "Alpha", "a/a.go\nfailed: https://example.com/a/b/runs/1"), issue(2, 3, "Beta", "a/a.go\nfailed: https://example.com/a/b/runs/2"), ""},
		"template":         {issue(1, 2, "Alpha", "a/a.go <!-- error: paste it all here -->"), issue(2, 3, "Beta", "a/a.go <!-- error: paste it all here -->"), ""},
		"test file":        {issue(1, 2, "Alpha", "FAILED t/test_cart.py::test_one"), issue(2, 3, "Beta", "FAILED t/test_cart.py::test_two"), ""},
		"hexadecimal word": {commit(2, "fix: alpha", "Broken since 1048576", "a/a.go"), commit(3, "fix: beta", "Broken since 1048576", "a/a.go"), ""},
		"other status":     {issue(1, 2, "Alpha", "a/a.go\nGET 10.0.0.1:4411 status 401"), issue(2, 3, "Beta", "a/a.go\nGET 10.0.0.1:4411 status 503"), ""},
		"suite in one run": {commit(2, "fix: alpha", "seen in once-suite", "a/a.go"), commit(3, "fix: beta", "once-suite again", "a/b.go"), ""},
		"one keyword":      {commit(2, "fix: coupon size", "", "a/a.go"), commit(3, "fix: coupon owner", "", "a/a.go"), ""},
		"file alone":       {commit(2, "fix: alpha", "", "a/a.go"), commit(3, "fix: beta", "", "a/a.go"), ""},
		"error alone":      {issue(1, 2, "Alpha", "error: cart has no owner"), issue(2, 3, "Beta", "error: cart has no owner"), ""},
		"changelog":        {commit(2, "fix: coupon expiry", "", "a/a.go", "CHANGELOG.md"), commit(3, "fix: coupon expiry time", "", "b/b.go", "CHANGELOG.md"), ""},
		"dependencies":     {commit(2, "fix(deps): bump yaml parser", "", "a/a.go"), commit(3, "fix(deps): bump yaml parser again", "", "a/a.go"), ""},
		"sweep":            {commit(2, "fix: coupon expiry", "", sweep...), commit(3, "fix: coupon expiry time", "", "a/a.go"), ""},
		"backport":         {commit(2, "fix: coupon expiry (#1)", "", "a/a.go"), commit(3, "fix: coupon expiry (#1) (#2)", "", "a/a.go"), ""},
		"any crash":        {commit(2, "fix: panic on exit", "", "a/a.go"), commit(3, "fix: crash in the cart", "", "b/b.go"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			activity := &churn.Activity{Items: []churn.Item{c.a, c.b}, Failures: []churn.Failure{
				{Suite: "smoke-suite", Run: "1"}, {Suite: "smoke-suite", Run: "2"}, {Suite: "once-suite", Run: "1"}, {Suite: "once-suite", Run: "1"},
			}}
			report, err := cluster.Scan(t.Context(), activity, churntest.Window(), all)
			require.NoError(t, err)
			if c.reason == "" {
				assert.Empty(t, report.Clusters)
				return
			}
			require.Len(t, report.Clusters, 1)
			require.Len(t, report.Clusters[0].Links, 1)
			assert.Contains(t, report.Clusters[0].Links[0].Reason, c.reason)
		})
	}
}

func TestRevertHasItsOrigin(t *testing.T) {
	feature := commit(-900, "feat: pool connections", "", "db/pool.go")
	items := []churn.Item{commit(3, `Revert "feat: pool connections"`, "This reverts commit "+feature.SHA, "db/pool.go")}
	report := scan(t, nil, items, []churn.Item{feature})
	require.Equal(t, [][]churn.Ref{refs(items)}, memberSets(report.Watch))
	c := report.Watch[0]
	require.Len(t, c.Origins, 1)
	assert.Equal(t, feature.Title, c.Origins[0].Title)
	assert.NotContains(t, c.Signature.Commits, feature.Ref())
	assert.Equal(t, cluster.Reverted, c.Kind)
}

func TestAFixThatIsRevertedAgainAndAgainIsNoArea(t *testing.T) {
	var items []churn.Item
	for i, title := range []string{"fix: coupon expiry at midnight", "fix: coupon expiry at midnight in UTC", "fix: coupon expiry at local midnight"} {
		items = append(items, commit(5-20*(2-i), title, "", "cart/coupon.go"),
			commit(8-20*(2-i), `Revert "`+title+`"`, "This reverts commit "+churntest.SHA(title), "cart/coupon.go"))
	}
	report := scan(t, nil, items, churntest.Noise(60))
	assert.Equal(t, [][]churn.Ref{refs(items[4:])}, memberSets(report.Clusters))
	assert.Equal(t, [][]churn.Ref{refs(items)}, memberSets(report.Classes))
}

func TestAPairIsNotRankedForItsSiblings(t *testing.T) {
	pair, sibling := planted()[1][:2], commit(6, "fix: log level", "", "server/server.go")
	pull := churn.Item{
		Kind: churn.Pull, Number: 5, Title: "Server work", Commits: []string{pair[1].SHA, sibling.SHA},
		Events: []churn.Event{{Type: churn.Merged, At: churntest.Day(6)}},
	}
	sibling.Title = "fix: websocket handshake log level"
	report := scan(t, nil, pair, []churn.Item{sibling, pull}, churntest.Noise(200))
	assert.Empty(t, report.Clusters)
	require.Len(t, report.Watch, 1)
	assert.Equal(t, 8, report.Watch[0].Signals.Score)
}

func TestThinAndQuietWindows(t *testing.T) {
	class := planted()[1]
	thin := scan(t, nil, class)
	assert.True(t, thin.Thin)
	assert.Empty(t, thin.Clusters)
	assert.Contains(t, thin.Text(), "Thin data")
	assert.Contains(t, thin.Text(), "30 days")
	assert.Len(t, scan(t, all, class).Clusters, 1)

	pair := scan(t, nil, class[:2], churntest.Noise(200))
	assert.Empty(t, pair.Clusters, "a pair scores 5, which is not above 5")
	assert.Len(t, pair.Watch, 1)
	assert.Contains(t, pair.Text(), "No clear whack-a-mole pattern")

	weights, err := churn.ParseWeights("repeat_fix=4")
	require.NoError(t, err)
	custom := scan(t, &cluster.Options{Weights: weights}, class[:2], churntest.Noise(200))
	require.Len(t, custom.Clusters, 1)
	assert.Equal(t, 6, custom.Clusters[0].Signals.Score)
	assert.Equal(t, weights, custom.Clusters[0].Signature.Weights)
	assert.Contains(t, custom.Text(), "(custom)")
}

func TestReopenedIssueAndCIShape(t *testing.T) {
	reopened := issue(1, 2, "Gate is flaky", "", "ci-gate")
	reopened.Events = append(reopened.Events, churn.Event{Type: churn.Reopened, At: churntest.Day(3)})
	report := scan(t, all, []churn.Item{reopened}, planted()[1])
	require.Len(t, report.Clusters, 2)
	assert.False(t, report.Clusters[0].CIShaped)
	assert.True(t, report.Clusters[1].CIShaped)
	assert.Equal(t, cluster.FlakyTest, report.Clusters[1].Kind)
	assert.Len(t, scan(t, &cluster.Options{All: true, IssuesOnly: true}, []churn.Item{reopened}, planted()[1]).Clusters, 1)
}

func TestSlugSurvivesAChangeOfMembers(t *testing.T) {
	class := planted()[1]
	for _, members := range [][]churn.Item{class, class[:2], class[1:]} {
		assert.Equal(t, "server-handshake-websocket", scan(t, all, members, churntest.Noise(60)).Clusters[0].Slug)
	}
}

func TestScanProperties(t *testing.T) {
	window, clusters := churntest.Window(), 0
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		activity := churntest.Random(random)
		asJSON := func(a *churn.Activity) string {
			data, err := json.Marshal(scan(t, all, a.Items))
			require.NoError(t, err)
			return string(data)
		}
		want := asJSON(activity)
		require.Equal(t, want, asJSON(churntest.Shuffled(activity, random)), "seed %d: the order of the input", seed)
		require.Equal(t, want, asJSON(churntest.Until(activity, window.End)), "seed %d: what came after the end", seed)
		for _, c := range scan(t, all, activity.Items).Clusters {
			clusters++
			sig, err := signature.Parse(c.Signature.String())
			require.NoError(t, err)
			require.NoError(t, sig.Validate())
			result, err := signature.Rescore(sig, activity, signature.Scope{Window: window})
			require.NoError(t, err)
			require.Equal(t, c.Signals, result.Signals, "seed %d", seed)
			require.Equal(t, c.Members, result.Members, "seed %d", seed)
		}
	}
	assert.Greater(t, clusters, 40)
}

func TestLocalHistory(t *testing.T) {
	const source = "package q\n\n// Enough lines for git to see a rename.\nfunc Load() int {\n\treturn %d\n}\n"
	day := churntest.Day
	r := gittest.New(t)
	r.Commit(day(-9), "root", gittest.Files{"pkg/old.go": fmt.Sprintf(source, 0)})
	r.Git("switch", "-qc", "topic")
	r.Commit(day(-3), "wip", gittest.Files{"pkg/old.go": fmt.Sprintf(source, 1)})
	r.Git("switch", "-q", "main")
	merge := r.Merge(day(2), "topic", "fix: coupon expiry (#9)")
	r.Git("mv", "pkg/old.go", "pkg/new.go")
	r.Commit(day(3), "move", nil)
	again := r.Commit(day(4), "fix: coupon expiry at midnight", gittest.Files{"pkg/new.go": fmt.Sprintf(source, 2)})
	r.Git("switch", "-qc", "review")
	for i, title := range []string{"fix: tax rounding", "fix: tax rounding once more"} {
		r.Commit(day(5), title, gittest.Files{"tax.go": fmt.Sprint(i)})
	}
	r.Git("switch", "-q", "main")
	r.Merge(day(6), "review", "Merge pull request #10 from acme/review\n\nfix: tax rounding")

	repo, err := gitsource.Open(t.Context(), r.Dir, nil)
	require.NoError(t, err)
	report, err := cluster.Scan(t.Context(), repo, churntest.Window(), all)
	require.NoError(t, err)
	assert.Len(t, report.Fixes, 4)
	require.Len(t, report.Clusters, 1, "fix-ups within one review are no recurrence")
	c := report.Clusters[0]
	assert.Equal(t, []string{"pkg/new.go"}, c.Signature.Paths)
	assert.Subset(t, c.Signature.Commits, []churn.Ref{{SHA: merge}, {SHA: again}})
	assert.Equal(t, "reopens not measured, repeat fixes 1, reverts 0, size 2, comments not measured, open not measured", c.Signals.String())
}

func TestOfALongSeriesOnlyTheFixesAreRead(t *testing.T) {
	r := gittest.New(t)
	r.Commit(churntest.Day(1), "root", gittest.Files{"a.go": ""})
	for i, titles := range [][]string{{"Queue the events", "Sort the events"}, {"Queue the carts", "Sort the carts", "Count the carts", "fix: lost carts"}} {
		branch := fmt.Sprint("topic", i)
		r.Git("switch", "-qc", branch)
		for _, title := range titles {
			r.Commit(churntest.Day(2+i), title, gittest.Files{"a.go": title})
		}
		r.Git("switch", "-q", "main")
		r.Merge(churntest.Day(2+i), branch, "Merge branch '"+branch+"'")
	}
	repo, err := gitsource.Open(t.Context(), r.Dir, nil)
	require.NoError(t, err)
	report, err := cluster.Scan(t.Context(), repo, churntest.Window(), nil)
	require.NoError(t, err)
	var read []string
	for _, it := range report.Activity.Items {
		if len(it.Hunks) > 0 && it.Title != "root" {
			read = append(read, it.Title)
		}
	}
	assert.ElementsMatch(t, []string{"Queue the events", "Sort the events", "fix: lost carts"}, read)
}

func TestRadar(t *testing.T) {
	const report = "# Radar\n### Ranked targets\n#### T1 · `RADAR-class-stale-cache` — score ≈ 9.0\nSee #11 and #5.\n- like RADAR-other\n" +
		"### Carried targets\n- `RADAR-login`: #6 in auth/login.go\n### Retired\n- RADAR-gone\n"
	items := append(planted(), []churn.Item{issue(5, -20, "Old", ""), issue(6, 3, "Login", "")})
	file := func(name string) fstest.MapFS {
		return fstest.MapFS{"RADAR/" + name: {Data: []byte(report)}, "RADAR/RADAR-REPORT-2026-01-01.md": {}, "RADAR/RADAR-REPORT-2026-12-01.md": {}}
	}
	seeded := scan(t, &cluster.Options{Files: file("RADAR-REPORT-2026-09-01-run2.md")}, items...)
	assert.Equal(t, "Seeded from RADAR-REPORT-2026-09-01: 2 targets, 1 confirmed, 1 not reproduced", seeded.Radar.Summary)
	assert.Equal(t, []churn.Ref{{Number: 5}}, seeded.Radar.Targets[0].PriorOnly)
	assert.Contains(t, seeded.Text(), "class RADAR-class-stale-cache")
	assert.Contains(t, seeded.Text(), "RADAR-login: not reproduced")
	assert.Equal(t, memberSets(scan(t, nil, items...).Clusters), memberSets(seeded.Clusters), "a seed is no evidence")

	assert.Equal(t, "radar report 2026-08-17 too old — not seeded", scan(t, &cluster.Options{Files: file("RADAR-REPORT-2026-08-17.md")}, items...).Radar.Summary)
	assert.Equal(t, "no radar report found", scan(t, nil, items...).Radar.Summary)

	tracker := issue(90, 2, "Targets", "## RADAR-class-stale-cache\n#12\n", "radar")
	tracker.Events = tracker.Events[:1]
	assert.Equal(t, "Seeded from radar issue #90: 1 targets, 1 confirmed, 0 not reproduced", scan(t, nil, append(items, []churn.Item{tracker})...).Radar.Summary)

	_, err := cluster.Scan(t.Context(), &churn.Activity{}, churntest.Window(), &cluster.Options{RadarReport: "missing.md"})
	assert.ErrorContains(t, err, "radar report missing.md")
}

func TestSuspects(t *testing.T) {
	class := planted()[1]
	class[0].Events[0].At = churntest.Day(-30)
	sig := signature.Signature{Paths: class[0].Files, Commits: refs(class[:1])}
	activity := &churn.Activity{Items: append(class, commit(9, "fix: log level", "", "server/server.go"))}
	result, err := cluster.Rescore(t.Context(), activity, sig, signature.Scope{Window: churntest.Window(), Cutoff: churntest.Day(6)})
	require.NoError(t, err)
	assert.Zero(t, result.Signals.Score)
	require.Len(t, result.Suspects, 1)
	assert.Equal(t, class[2].Ref(), result.Suspects[0].ID)
	assert.Contains(t, result.Text(), `firm, with `)
	assert.Contains(t, result.Markdown(), "## Suspects, not counted: 1")
}

func TestTitlesStayText(t *testing.T) {
	const hostile = " \x1b[2J<script>@team [x](y) |\n::error::"
	report := scan(t, all, []churn.Item{commit(2, "fix: coupon expiry"+hostile, "", "a.go"), commit(3, "fix: coupon expiry time"+hostile, "", "a.go")})
	require.Len(t, report.Clusters, 1)
	assert.NotRegexp(t, `\x1b|(?m)^\s*::`, report.Text())
	assert.NotRegexp(t, `\x1b|<script|@team|\[x\]\(|(?m)^\s*::`, report.Markdown())
}

func FuzzScan(f *testing.F) {
	f.Add(`Revert "fix: coupon expiry"`, "Follow-up to #1\n```\npanic: no owner for cart 7\nat Cart.merge (a/a.js:1)\n```", "### Ranked targets\n- RADAR-x #1 a/a.go")
	f.Fuzz(func(t *testing.T, title, body, radar string) {
		files := fstest.MapFS{"RADAR/RADAR-REPORT-2026-09-10.md": {Data: []byte(radar)}}
		report := scan(t, &cluster.Options{All: true, Files: files},
			[]churn.Item{issue(1, 2, title, body), commit(3, "fix: "+title, body, "a/a.go"), commit(4, title, body, "a/a.go")})
		for _, c := range report.Clusters {
			require.NoError(t, c.Signature.Validate())
		}
		require.NotContains(t, report.Text()+report.Markdown(), "\x1b")
	})
}

// thrifty gives a pull request's files only if it is a candidate, or is asked for.
type thrifty []churn.Item

func (items thrifty) Activity(_ context.Context, q churn.Query) (*churn.Activity, error) {
	a := &churn.Activity{Items: slices.Clone(items)}
	for i, it := range a.Items {
		if q.Candidate != nil && !q.Candidate(it) && !slices.Contains(q.Refs, it.Ref()) {
			a.Items[i].Files = nil
		}
	}
	return a, nil
}

func TestSparingRequestsChangesNoScore(t *testing.T) {
	draft := issue(20, 9, "Rework the cache", "Ends the reports that entry 4 is stale in shard 1, like #12.")
	draft.Kind, draft.Files = churn.Pull, []string{"cache/price.go"}
	items := slices.Concat(planted()[0], []churn.Item{draft})
	report, err := cluster.Scan(t.Context(), thrifty(items), churntest.Window(), all)
	require.NoError(t, err)
	assert.Equal(t, [][]churn.Ref{refs(items)}, memberSets(report.Clusters))
}
