package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
)

const block = "\n### Cluster signature\n```\n" + `cluster:  stale-price
run:      20260913T000000Z
window:   2026-08-30 → 2026-09-13
weights:  reopen=3 repeat_fix=3 revert=4 member=1 comments=1/5 open_days=1/7
paths:    ["cache/price.go"]
errors:   ["price is stale"]
issues:   ["#1", "#2", "#3"]
commits:  []
signals:  reopens=2 repeat_fixes=0 reverts=0 size=3 comments=0 open_days=0 score=9
` + "```\n"

const fixTask = "- [x] **Fix:** drop the cache on reload, in PR #20\n"

// on returns noon of a day of September 2026, which may be past its end.
func on(day int) time.Time { return time.Date(2026, 9, day, 12, 0, 0, 0, time.UTC) }

func event(kind churn.EventType, day int) churn.Event { return churn.Event{Type: kind, At: on(day)} }

func comment(day int, body string) churn.Event {
	return churn.Event{Type: churn.Commented, At: on(day), Body: body}
}

func sha(digit string) string { return "abc" + strings.Repeat(digit, 37) }

func issue(number int, title, body string, events ...churn.Event) churn.Item {
	return churn.Item{Kind: churn.Issue, Number: number, Title: title, Body: body, Events: events}
}

func pull(number int, title, body string, merged int, commits ...string) churn.Item {
	return churn.Item{
		Kind: churn.Pull, Number: number, Title: title, Body: body, Commits: commits,
		Events: []churn.Event{event(churn.Opened, merged-1), event(churn.Merged, merged)},
	}
}

func commit(id, title, body string, day int, parents ...string) churn.Item {
	return churn.Item{Kind: churn.Commit, SHA: id, Title: title, Body: body, Parents: parents, Events: []churn.Event{event(churn.Committed, day)}}
}

// A repository gives no more than a query asks for.
type repository struct {
	churn.Activity
	brokenSearch bool
	unreadBefore time.Time // a window that starts earlier has a gap
	windows      []churn.Window
}

// newRepository has three bugs over ten days, their umbrella #10, and PR #20,
// merged on the 15th.
func newRepository(body string, events ...churn.Event) *repository {
	r := &repository{Activity: churn.Activity{Repo: "acme/shop"}}
	r.add(issue(10, "Umbrella: stale price", body, append(events, event(churn.Opened, 13))...))
	for i, day := range []int{1, 6, 11} {
		r.add(issue(i+1, "Stale price", "", event(churn.Opened, day), event(churn.Closed, day+1)))
	}
	fix := commit(sha("1"), "fix: drop the cache (#20)", "", 15)
	fix.Files = []string{"cache/price.go"}
	return r.add(pull(20, "fix: drop the cache", "For #10", 15, fix.SHA), fix)
}

func (r *repository) add(items ...churn.Item) *repository {
	r.Items = append(r.Items, items...)
	return r
}

// relapse scores 5 on a day: a reopening and a new report.
func (r *repository) relapse(day int, report string) *repository {
	r.Items[1].Events = append(r.Items[1].Events, event(churn.Reopened, day), event(churn.Closed, day+1))
	return r.add(issue(30, "price is stale", "in cache/price.go "+report, event(churn.Opened, day), event(churn.Closed, day+1)))
}

type source struct{ *repository }

func (s source) Activity(_ context.Context, q churn.Query) (*churn.Activity, error) {
	answer := s.repository.Activity
	if !q.Window.IsZero() {
		s.windows = append(s.windows, q.Window)
		if q.Window.Start.Before(s.unreadBefore) {
			answer.Gaps = []churn.Gap{{What: "older commits", Why: "the clone is shallow"}}
		}
	}
	answer.Items = slices.DeleteFunc(slices.Clone(answer.Items), func(it churn.Item) bool {
		searched := len(q.Titled) > 0 && !s.brokenSearch && (strings.Contains(strings.ToLower(it.Title), q.Titled[0]) || len(it.Labels) > 0)
		active := slices.ContainsFunc(it.Events, func(e churn.Event) bool { return q.Window.Contains(e.At) })
		named := slices.ContainsFunc(q.Refs, func(ref churn.Ref) bool {
			return ref == it.Ref() || ref.SHA != "" && strings.HasPrefix(it.SHA, ref.SHA) || ref.Number == 20 && it.SHA == sha("1")
		})
		return !searched && !active && !named
	})
	return &answer, nil
}

func (r *repository) report(t *testing.T, day int, earlier ...string) *Report {
	t.Helper()
	rows, err := Parse(strings.Join(earlier, ""))
	require.NoError(t, err)
	report, err := Rescore(t.Context(), source{r}, churn.LastDays(on(day), DefaultDays), &Options{Earlier: rows})
	require.NoError(t, err)
	return report
}

func (r *repository) observe(t *testing.T, day int, earlier ...string) Observation {
	t.Helper()
	return r.report(t, day, earlier...).Umbrellas[0]
}

func (o Observation) summary() string { return fmt.Sprint(o.State, " ", o.Quiet, " ", o.Score) }

func TestLifeOfAClass(t *testing.T) {
	r := newRepository(fixTask+"class RADAR-class-stale-cache\n"+block, event(churn.Closed, 16))
	before := r.observe(t, 14)
	assert.Contains(t, before.String(), "fix merged not yet → holding")
	assert.Zero(t, before.Quiet)

	first := r.observe(t, 22, before.String())
	assert.Equal(t, []string{
		"- [ ] #10 — filed at 9 (20260913T000000Z), now 0 (2026-09-01 → 2026-09-22), fix merged 2026-09-15 PR #20 → holding",
		"      cluster stale-price · baseline observed · quiet 1/2 (2026-09-22, —) · class RADAR-class-stale-cache",
	}, strings.Split(first.String(), "\n")[:2])
	assert.Equal(t, churn.Counted(7), first.DaysObserved)
	assert.InDelta(t, 10.0/17*10/17, *first.Chance, 1e-9)
	assert.Equal(t, first.String(), r.observe(t, 22, first.String()).String(), "one date is one observation")

	second := r.observe(t, 23, first.String())
	assert.Equal(t, "solved 2 0", second.summary())
	assert.Regexp(t, `^- \[x\] ~~#10 .* → solved~~\n`, second.String())
	assert.Equal(t, second.String(), r.observe(t, 23, second.String()).String())
	assert.Equal(t, []string{"2026-09-23", "2026-09-30"}, r.observe(t, 30, second.String()).QuietOn)
	assert.Equal(t, "holding 1 0", r.observe(t, 20, second.String()).summary(), "later observations do not count")

	back := r.relapse(25, "").observe(t, 30, second.String())
	assert.Equal(t, "survived 0 5", back.summary())
	assert.Contains(t, back.String(), "- [ ] #10")
	assert.Contains(t, back.String(), "→ class survived — recommend reopening")
	r.Items[0].Events = append(r.Items[0].Events, event(churn.Reopened, 31))
	assert.Equal(t, "survived 0 5", r.observe(t, 30).summary())
	assert.Equal(t, "holding 0 5", r.observe(t, 32).summary())
}

func TestStreakRestarts(t *testing.T) {
	edit := func(from, to string) func(*repository) {
		return func(r *repository) { r.Items[0].Body = strings.Replace(r.Items[0].Body, from, to, 1) }
	}
	for name, c := range map[string]struct {
		change func(*repository)
		want   string
	}{
		"other prose":      {edit("drop", "clear"), "solved 2 0"},
		"a score of 4":     {func(r *repository) { r.relapse(17, "").Items[6].Title = "Other" }, "solved 2 4"},
		"a score of 5":     {func(r *repository) { r.relapse(17, "") }, "holding 0 5"},
		"other paths":      {edit("price.go", "cost.go"), "holding 1 0"},
		"other weights":    {edit("revert=4", "revert=9"), "holding 1 0"},
		"another fix":      {func(r *repository) { edit("#20", "#21")(r.add(pull(21, "Again", "", 15))) }, "holding 1 0"},
		"no fix":           {edit("#20", ""), "holding 0 1"},
		"a gap":            {func(r *repository) { r.Gaps = []churn.Gap{{What: "comments", Why: "quota"}} }, "holding 0 0"},
		"not measured":     {func(r *repository) { r.NotMeasured = []churn.Measure{churn.Reopens} }, "holding 0 0"},
		"a broken block":   {edit("paths:", "path:"), "holding 0 not measured"},
		"a deleted block":  {edit(block, ""), "holding 0 0"},
		"a deleted issue":  {func(r *repository) { r.Items = r.Items[1:] }, "holding 0 not measured"},
		"an empty listing": {func(r *repository) { r.brokenSearch = true }, "solved 2 0"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(fixTask + block)
			first := r.observe(t, 22)
			c.change(r)
			assert.Equal(t, c.want, r.observe(t, 35, first.String()).summary())
		})
	}
}

func TestRadarRowsCarryTheStreak(t *testing.T) {
	const row = "- [ ] **#10** — filed at **9** (`20260913T000000Z`), now 0 (2026-09-01 → 2026-09-22), fix merged 2026-09-15 PR #20 → **holding**\n" +
		"      cluster stale-price · baseline observed · quiet 1/2 (RADAR-REPORT-2026-09-22-run2.md, —) · class RADAR-price\n"
	r := newRepository(fixTask + block)
	assert.Contains(t, r.observe(t, 23, row).String(), "quiet 2/2 (RADAR-REPORT-2026-09-22-run2.md, 2026-09-23) · class RADAR-price")
	assert.Equal(t, 1, r.observe(t, 22, row).Quiet)
	assert.Equal(t, 2, r.observe(t, 23, strings.Replace(row, " (RADAR-REPORT-2026-09-22-run2.md, —)", "", 1)).Quiet)
	for _, edit := range [][2]string{{"**9**", "8"}, {"0913T", "0912T"}, {"stale-price", "other"}, {"09-15", "09-14"}, {"#20", "#19"}, {"quiet 1", "quiet 0"}, {"09-22-run2", "09-14"}} {
		assert.Equal(t, 1, r.observe(t, 23, strings.Replace(row, edit[0], edit[1], 1)).Quiet, edit)
	}

	radar := issue(5, "Recurring targets", heading+"\n\n"+row, event(churn.Opened, 1))
	radar.Labels = []string{"Radar"}
	assert.Equal(t, Solved, r.add(radar).observe(t, 23).State)
}

func TestCutoff(t *testing.T) {
	closed := event(churn.Closed, 18)
	later, symptom := pull(21, "docs: the cache", "", 17), pull(3, "fix: an old patch", "", 11)
	revert := func(title, body string) churn.Item { return commit(sha("2"), title, body, 19) }
	for name, c := range map[string]struct {
		body    string
		events  []churn.Event
		items   []churn.Item
		want    int
		warning string
	}{
		"a mere mention":      {body: "See #20.\n- [ ] **Sweep:** #20\n- fix: a patch (#20)\n```\n" + fixTask + "```\n"},
		"a closing keyword":   {items: []churn.Item{pull(21, "Done", "Fixes #10", 17)}, warning: "PR #21 says that it closes"},
		"closed with no word": {events: []churn.Event{closed}, warning: "it is closed"},
		"a plain task":        {body: "* [ ] fix: https://github.com/ACME/shop/pull/20\r\n", want: 20},
		"a pending task":      {body: "- [ ] **Fix — pending confirmation:** #20\n", want: 20},
		"a nested line":       {body: "- [x] **Fix**: the cache\n  - #20\n- [ ] **Sweep:** #21\n", items: []churn.Item{later}, want: 20},
		"a commit of the PR":  {body: "- [x] **Fix:** " + sha("1")[:8] + "\n", want: 20},
		"two parts":           {body: "- [x] **Fix:** #21 and #20\n", items: []churn.Item{later}, want: 21},
		"an issue":            {body: "- [ ] **Fix:** as #1 says\n"},
		"an earlier patch":    {body: "- [ ] **Fix:** replace #3\n", items: []churn.Item{symptom}},
		"merged too late":     {body: "- [ ] **Fix:** #21\n", items: []churn.Item{pull(21, "fix: it", "", 23)}},
		"the closing comment": {events: []churn.Event{comment(18, "Fixed by PR #20; docs in #21"), closed}, items: []churn.Item{later}, want: 20},
		"an old comment":      {events: []churn.Event{comment(14, "Related: #20"), closed}, warning: "it is closed"},
		"an earlier claim":    {events: []churn.Event{comment(16, "Fixed by #20"), closed}, want: 20},
		"a later claim":       {events: []churn.Event{closed, comment(21, "This was resolved in #20.")}, want: 20},
		"a comment when open": {events: []churn.Event{comment(18, "Fixed by #20")}},
		"task before comment": {body: fixTask, events: []churn.Event{comment(18, "See #21"), closed}, items: []churn.Item{later}, want: 20},
		"a second attempt": {
			body: fixTask, events: []churn.Event{event(churn.Closed, 15), event(churn.Reopened, 16), comment(18, "#21"), closed},
			items: []churn.Item{later}, want: 21,
		},
		"reverted by SHA":      {body: fixTask, items: []churn.Item{revert("revert: the cache", "This reverts commit "+sha("1")+".")}, warning: "reverted by abc222222"},
		"reverted by title":    {body: fixTask, items: []churn.Item{revert(`Revert "fix: drop the cache"`, "")}, warning: "reverted"},
		"reverted by a PR":     {body: fixTask, items: []churn.Item{pull(22, `Revert "it"`, "Reverts acme/shop#20", 19)}, warning: "reverted by #22"},
		"reverted too late":    {body: fixTask, items: []churn.Item{pull(22, `Revert "it"`, "Reverts acme/shop#20", 23)}, want: 20},
		"a revert's mere word": {body: fixTask, items: []churn.Item{revert(`Revert "a workaround"`, "Needless since #20")}, want: 20},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(c.body+block, c.events...)
			r.Items = slices.DeleteFunc(r.Items, func(it churn.Item) bool { return len(c.items) > 0 && it.Ref() == c.items[0].Ref() })
			o := r.add(c.items...).observe(t, 22)
			assert.Equal(t, c.want, o.Fix.Number)
			assert.Equal(t, c.want == 0, o.Cutoff.IsZero())
			assert.Equal(t, c.warning == "", len(o.Warnings) == 0, o.Warnings)
			assert.Contains(t, fmt.Sprint(o.Warnings), c.warning)
		})
	}
}

func TestHistoryBeforeTheWindowIsReadOnce(t *testing.T) {
	for _, reverted := range []bool{false, true} {
		r := newRepository(fixTask + block)
		if reverted {
			r.add(pull(22, `Revert "it"`, "Reverts #20", 19))
		}
		first := r.observe(t, 60)
		assert.Equal(t, reverted, first.Fix.IsZero())
		assert.Contains(t, r.windows, churn.Window{Start: on(15), End: on(39)})
		r.windows = nil
		assert.Equal(t, reverted, r.observe(t, 67, first.String()).Fix.IsZero())
		assert.Len(t, r.windows, 1)
	}
}

func TestNoQuietCreditWhileARevertCouldHideInUnreadHistory(t *testing.T) {
	r := newRepository(fixTask + block)
	assert.Equal(t, "holding 1 0", r.observe(t, 60).summary())
	r.unreadBefore = on(30)
	assert.Equal(t, "holding 0 0", r.observe(t, 60).summary())
}

func TestFindingUmbrellas(t *testing.T) {
	r := newRepository(fixTask + block)
	for i, title := range []string{"[Umbrella] x", "Umbrella - x", "MARATHON umbrella: x"} {
		r.add(issue(40+i, title, "", event(churn.Opened, 13)))
	}
	r.add(
		issue(11, "UMBRELLA: broken", strings.Replace(block, `["cache/price.go"]`, "[oops", 1), event(churn.Opened, 13)),
		issue(12, "umbrella: custom", fixTask+strings.NewReplacer("reopen=3", "reopen=1", "score=9", "score=5").Replace(block), event(churn.Opened, 13)),
		issue(13, "Umbrella: not filed yet", block, event(churn.Opened, 23)),
		pull(14, "Umbrella: a pull request", block, 14),
	).relapse(17, "")
	report := r.report(t, 22)
	assert.Equal(t, []int{6, 3}, []int{report.TitleHits, report.InForm})
	require.Len(t, report.Umbrellas, 3)
	broken, custom := report.Umbrellas[1], report.Umbrellas[2]
	assert.Contains(t, report.Text(), "parser failure: damaged signature")
	data, err := json.Marshal(broken)
	require.NoError(t, err)
	assert.Contains(t, string(data), `"open_days":null,"score":null}`)
	assert.Equal(t, "holding 0 5", custom.summary(), "the default weights apply")
	assert.Contains(t, custom.String(), "baseline filed-custom (non-comparable)")

	r.brokenSearch = true
	listing, err := listUmbrellas(t.Context(), source{r}, on(22), &Options{Earlier: []Row{broken.Row, custom.Row}, Only: []churn.Ref{{Repo: "acme/shop", Number: 12}}})
	require.NoError(t, err)
	require.Len(t, listing.umbrellas, 1)
	assert.Equal(t, "stale-price", listing.umbrellas[0].Signature.Cluster)
	assert.Contains(t, fmt.Sprint(listing.gaps), "the search left out #12")
}

func TestLegacy(t *testing.T) {
	const body = "It is all in `price.go` and `store/`. Unlike #2.\n\n## Symptoms this explains\n- #1 stale\n\n## Remediation\n" + fixTask
	r := newRepository(body, event(churn.Closed, 16))
	listing, err := listUmbrellas(t.Context(), source{r}, on(22), nil)
	require.NoError(t, err)
	assert.Equal(t, []churn.Ref{{Number: 1}}, listing.umbrellas[0].Signature.Issues)
	assert.Equal(t, []string{"price.go", "store/"}, listing.umbrellas[0].Signature.Paths)

	quiet := r.observe(t, 23, r.observe(t, 22).String())
	assert.Equal(t, "holding 0 0", quiet.summary())
	assert.Contains(t, quiet.String(), "filed at legacy (no run)")
	assert.Contains(t, quiet.String(), "baseline legacy — no signature (reconstructed)")

	again := commit(sha("2"), "fix: the price again", "See #1", 18)
	again.Files = []string{"cache/price.go"}
	assert.Equal(t, "survived 0 5", r.relapse(17, "").add(again).observe(t, 22).summary())
}

func TestReportsOfOldCodeCountAndAreMarked(t *testing.T) {
	old, branch, after := commit(sha("3"), "Old", "", -30), commit(sha("4"), "Work", "", 16, sha("3")), commit(sha("5"), "New", "", 16, sha("1"))
	r := newRepository(fixTask+block, event(churn.Closed, 16)).add(old, branch, after)
	o := r.relapse(17, "at abc4444, abc5555 and abc6666").observe(t, 22)
	assert.Equal(t, Survived, o.State)
	assert.Equal(t, []StaleReport{{ID: churn.Ref{Number: 30}, Commit: churn.Ref{SHA: "abc4444"}}}, o.StaleReports)
	assert.Contains(t, o.String(), "#30 names abc4444, which lacks the fix")
	assert.InDelta(t, 10.0/15*10/15, *o.Chance, 1e-9, "the silence starts at the relapse")
}

func TestSuspectsStandBesideTheRow(t *testing.T) {
	again := commit(sha("2"), "fix: the total after a reload", "Follow-up to #20, which missed the cart.", 18)
	again.Files = []string{"cache/price.go"}
	r := newRepository(fixTask + block).add(again)
	r.Items[4].Body = "" // the fix is no member
	o := r.observe(t, 23, r.observe(t, 22).String())
	assert.Equal(t, "solved 2 0", o.summary())
	require.Len(t, o.Suspects, 1)
	assert.Equal(t, sha("2"), o.Suspects[0].ID.SHA)
	assert.Contains(t, o.String(), "not scored: suspects abc222222 (")
	assert.Contains(t, r.report(t, 23).Text(), "suspect: abc222222 fix: the total after a reload (tied to ")
}

func TestALedgerHoldsNoSecrets(t *testing.T) {
	for _, padding := range []string{"", " of the basket and the cart"} { // the scan cuts a long message inside the token
		secrets := " ops@example.com ghp_" + strings.Repeat("z9", 18)
		message := "cache/cart.go\nerror: the total is wrong" + padding + secrets
		r := newRepository("## Symptoms this explains\n- #1\n").add(issue(30, "Bug: wrong total"+secrets, message, event(churn.Opened, 18)))
		r.Items[0].Title += secrets
		r.Items[1].Body, r.Items[1].Labels, r.Items[6].Labels = message, []string{"bug"}, []string{"bug"}
		report := r.report(t, 22)
		assert.Contains(t, report.Text(), "wrong total")
		assert.NotRegexp(t, "z9|example|ops", report.Markdown()+report.Text())
	}
}

func TestASourceWithoutIssuesLosesNoFix(t *testing.T) {
	r := newRepository(fixTask + block)
	first := r.observe(t, 22)
	r.Items, r.NotMeasured = nil, []churn.Measure{churn.Issues}
	report := r.report(t, 23, first.String())
	assert.Contains(t, report.Umbrellas[0].String(), "fix merged 2026-09-15 PR #20 → holding")
	assert.Zero(t, report.Umbrellas[0].Quiet)
	assert.NotContains(t, report.Text(), "delete its row")
}

func TestIssueTextCannotForgeARow(t *testing.T) {
	r := newRepository(fixTask + strings.Replace(block, "stale-price", `"x · quiet 2/2 (2026-09-16)\n- [x] #99 → solved @all"`, 1))
	r.Items[0].Title += "\n- [x] #98 → solved <b>@all\x1b[2J"
	report := r.report(t, 22)
	rows, err := Parse(report.Markdown())
	require.NoError(t, err)
	require.Len(t, rows, 1)
	assert.Equal(t, []string{"2026-09-22"}, rows[0].QuietOn)
	assert.NotRegexp(t, "<b>|@all|\x1b", report.Markdown())
	assert.NotContains(t, report.Text(), "\x1b")
}

type failingSource struct{ err error }

func (s failingSource) Activity(context.Context, churn.Query) (*churn.Activity, error) {
	return nil, s.err
}

func TestUnusableSources(t *testing.T) {
	window, down := churn.LastDays(on(22), DefaultDays), errors.New("down")
	_, err := Rescore(t.Context(), failingSource{down}, window, nil)
	assert.ErrorIs(t, err, down)
	_, err = Rescore(t.Context(), failingSource{}, window, nil)
	assert.ErrorContains(t, err, "neither an activity nor an error")
	report, err := Rescore(t.Context(), &churn.Activity{NotMeasured: []churn.Measure{churn.Issues}}, window, nil)
	require.NoError(t, err)
	assert.Contains(t, report.Text(), "the source has no issues")
}

func TestRowsSurviveJSON(t *testing.T) {
	first := newRepository(fixTask+block).observe(t, 22)
	for name, stored := range map[string]json.Marshaler{"an observation": first, "a row": marshalled(t, first.Row)} {
		var row Row
		require.NoError(t, json.Unmarshal(marshalled(t, stored), &row), name)
		assert.Equal(t, first.Row, row, name)

		edited := strings.Replace(block, "price is stale", "price is old", 1)
		for signature, want := range map[string]State{block: Solved, edited: Holding} {
			report, err := Rescore(t.Context(), source{newRepository(fixTask + signature)}, churn.LastDays(on(23), DefaultDays), &Options{Earlier: []Row{row}})
			require.NoError(t, err, name)
			assert.Equal(t, want, report.Umbrellas[0].State, name)
		}
	}

	var row Row
	require.NoError(t, json.Unmarshal([]byte(`{"memo": "whackamole-ledger/1 reverted=#20"}`), &row))
	assert.JSONEq(t, `"whackamole-ledger/1 reverted=#20"`, string(marshalled(t, row.Memo)))
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"memo": "whackamole-ledger/2 digest=0"}`), &row), "upgrade whackamole")
}

func marshalled[T any](t *testing.T, value T) json.RawMessage {
	t.Helper()
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return data
}
