package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/churntest"
	"github.com/whackamole/whackamole/signature"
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

	assert.Equal(t, "2026-10-07", first.SolvedOn, "(10 ÷ (10 + 21.6))² is 10%")
	assert.Contains(t, first.String(), "silent for 7 days since the fix (chance had nothing changed: 35%), and it takes 22 days; solved on 2026-10-07 if nothing recurs")
	assert.Equal(t, "holding 2 0", r.observe(t, 36, first.String()).summary())
	assert.Equal(t, "2026-10-08", r.observe(t, 37).SolvedOn, "it takes a second date")

	second := r.observe(t, 37, first.String())
	assert.Equal(t, "solved 2 0", second.summary())
	assert.Regexp(t, `^- \[x\] ~~#10 .* → solved~~\n`, second.String())
	assert.Equal(t, second.String(), r.observe(t, 37, second.String()).String())
	assert.Equal(t, []string{"2026-10-07", "2026-10-14"}, r.observe(t, 44, second.String()).QuietOn)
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
		"no fix":           {edit("#20", ""), "holding 0 0"},
		"a deleted block":  {edit(block, ""), "holding 0 0"},
		"an empty listing": {func(r *repository) { r.brokenSearch = true }, "solved 2 0"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(fixTask + block)
			first := r.observe(t, 22)
			c.change(r)
			assert.Equal(t, c.want, r.observe(t, 37, first.String()).summary())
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
	assert.Equal(t, Solved, r.add(radar).observe(t, 37).State)
}

func TestCutoff(t *testing.T) {
	closed := event(churn.Closed, 18)
	later, symptom := pull(21, "docs: the cache", "", 17), pull(3, "fix: an old patch", "", 11)
	revert := func(title, body string) churn.Item { return commit(sha("2"), title, body, 19) }
	undo := revert(`Revert "fix: drop the cache"`, "This reverts commit "+sha("1"))
	for name, c := range map[string]struct {
		body    string
		events  []churn.Event
		items   []churn.Item
		want    int
		sha     string
		warning string
	}{
		"a mere mention":      {body: "See #20.\n- [ ] **Sweep:** #20\n- fix: a patch (#20)\n```\n" + fixTask + "```\n"},
		"a closing keyword":   {items: []churn.Item{pull(21, "Done", "Fixes #10", 17)}, want: 21},
		"a commit closes it":  {items: []churn.Item{commit(sha("2"), "Drop it", "Closes #10", 17)}, sha: sha("2")},
		"a lone commit":       {body: "- [x] **Fix:** abc2222\n", items: []churn.Item{commit(sha("2"), "Drop it (#10)", "", 17)}, sha: sha("2")},
		"the origin":          {body: "- [ ] **Fix:** undo abc2222\n", items: []churn.Item{commit(sha("2"), "Cache it", "", -9)}},
		"a revert's keyword":  {items: []churn.Item{revert(`Revert "other"`, "Fixes #10")}},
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
		"reverted by SHA":       {body: fixTask, items: []churn.Item{revert("revert: the cache", "This reverts commit "+sha("1")+".")}, warning: "reverted by abc222222"},
		"reverted by title":     {body: fixTask, items: []churn.Item{revert(`Revert "fix: drop the cache"`, "")}, warning: "reverted"},
		"reverted by a PR":      {body: fixTask, items: []churn.Item{pull(22, `Revert "it"`, "Reverts acme/shop#20", 19)}, warning: "reverted by #22"},
		"reverted too late":     {body: fixTask, items: []churn.Item{pull(22, `Revert "it"`, "Reverts acme/shop#20", 23)}, want: 20},
		"a reverted revert":     {body: fixTask, items: []churn.Item{undo, commit(sha("3"), `Revert "Revert "fix: drop the cache""`, "This reverts commit "+sha("2"), 20)}, sha: sha("3")},
		"reapplied":             {body: fixTask, items: []churn.Item{undo, pull(23, "Reland the cache change", "Second try of #20", 21)}, want: 23},
		"landed again":          {body: fixTask, items: []churn.Item{undo, pull(23, "fix: drop the cache", "", 21)}, want: 23},
		"reverted twice":        {body: fixTask, items: []churn.Item{undo, pull(23, "fix: drop the cache", "", 20), pull(24, "Revert it", "Reverts #23", 21)}, warning: "reverted by #24"},
		"another fix closes it": {body: fixTask, items: []churn.Item{undo, pull(23, "Swap the map", "Fixes #10", 21)}, want: 23},
		"a revert's mere word":  {body: fixTask, items: []churn.Item{revert(`Revert "a workaround"`, "Needless since #20")}, want: 20},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(c.body+block, c.events...)
			r.Items = slices.DeleteFunc(r.Items, func(it churn.Item) bool { return len(c.items) > 0 && it.Ref() == c.items[0].Ref() })
			o := r.add(c.items...).observe(t, 22)
			assert.Equal(t, churn.Ref{Number: c.want, SHA: c.sha}, o.Fix)
			assert.Equal(t, o.Fix.IsZero(), o.Cutoff.IsZero())
			assert.Contains(t, o.Reason, c.warning)
			assert.Equal(t, o.String(), r.observe(t, 22, o.String()).String(), "the row carries the fix")
		})
	}
}

func TestWhatCameBeforeTheWindowCounts(t *testing.T) {
	closed := event(churn.Closed, 16)
	assert.Zero(t, newRepository(fixTask+block).add(pull(22, `Revert "it"`, "Reverts #20", 19)).observe(t, 60).Fix)
	assert.Equal(t, 21, newRepository(block, closed).add(pull(21, "Done", "Fixes #10", 16)).observe(t, 60).Fix.Number)

	r := newRepository(fixTask+block, closed).relapse(30, "")
	o := r.observe(t, 60)
	assert.Equal(t, "survived 1 0", o.summary())
	assert.Equal(t, churn.Counted(5), o.ScoreWithRecurrences)
	assert.Equal(t, Solved, r.observe(t, 61, o.String()).State, "31 days of silence have followed")
}

func TestSilenceHasBounds(t *testing.T) {
	for name, c := range map[string]struct {
		days [3]int
		want string
	}{
		"a burst":   {[3]int{10, 10, 11}, "2026-09-29"},
		"no rate":   {[3]int{10, 10, 10}, "2027-03-14"},
		"very slow": {[3]int{-300, -100, 11}, "2027-03-14"},
	} {
		r := newRepository(fixTask + block)
		for i, day := range c.days {
			r.Items[i+1].Events = []churn.Event{event(churn.Opened, day), event(churn.Closed, day+1)}
		}
		assert.Equal(t, c.want, r.observe(t, 22).SolvedOn, name)
	}
}

func TestALullThatTheClassOutlivedIsNoEvidence(t *testing.T) {
	r := newRepository(fixTask + block)
	for i, day := range []int{-49, 2, 3, 4, 5, 7} {
		r.add(issue(40+i, "price is stale", "in cache/price.go", event(churn.Opened, day), event(churn.Closed, day+1)))
	}
	report, err := Rescore(t.Context(), &r.Activity, churn.LastDays(on(45), DefaultDays), nil)
	require.NoError(t, err)
	assert.Less(t, *report.Umbrellas[0].Chance, unlikely)
	assert.Equal(t, date(on(15+50)), report.Umbrellas[0].SolvedOn)
}

func TestARunThatCannotReadChangesNothing(t *testing.T) {
	for want, spoil := range map[string]func(*repository){
		"quota":                     func(r *repository) { r.Gaps = []churn.Gap{{What: "comments", Why: "quota"}} },
		"the clone is shallow":      func(r *repository) { r.unreadBefore = on(30) },
		"does not measure reopens":  func(r *repository) { r.NotMeasured = []churn.Measure{churn.Reopens} },
		"damaged signature":         func(r *repository) { r.Items[0].Body = strings.Replace(block, "paths:", "path:", 1) },
		"could not be found":        func(r *repository) { r.Items = r.Items[1:] },
		"#20 is not in the history": func(r *repository) { r.Items = r.Items[:4] },
		"the source has no issues":  func(r *repository) { r.Items, r.NotMeasured = nil, []churn.Measure{churn.Issues} },
	} {
		r, path := newRepository(fixTask+block), filepath.Join(t.TempDir(), "LEDGER.md")
		solved := heading + "\n\n" + r.observe(t, 59, r.observe(t, 58).String()).String()
		require.NoError(t, os.WriteFile(path, []byte(solved), 0o600))
		spoil(r)
		report, err := Update(t.Context(), path, source{r}, churn.LastDays(on(60), DefaultDays), nil)
		require.ErrorContains(t, err, want)
		assert.Equal(t, Solved, report.Umbrellas[0].State, want)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, solved, string(after), want)
	}
}

func TestAListedCommitThatIsGoneTakesTheLongestSilence(t *testing.T) {
	r := newRepository(fixTask + strings.Replace(block, "commits:  []", `commits:  ["abc9999"]`, 1))
	first := r.observe(t, 60)
	assert.Equal(t, date(on(15+180)), first.SolvedOn)
	assert.Equal(t, Holding, r.observe(t, 61, first.String()).State)
}

func TestARecurrenceIsForgottenOnlyOnRequest(t *testing.T) {
	r := newRepository(fixTask+block, event(churn.Closed, 16))
	row := newRepository(fixTask+block, event(churn.Closed, 16)).relapse(25, "").observe(t, 30).String()
	assert.Contains(t, r.observe(t, 31, row).Error, "it recurred in #30")
	assert.False(t, r.observe(t, 22, row).Unread, "it had not recurred by then")
	assert.Equal(t, "holding 1 0", r.observe(t, 31, regexp.MustCompile(`seen=\S+`).ReplaceAllString(row, "")).summary())
}

func TestTheFutureIsRefusedAndFreezesNoRow(t *testing.T) {
	r := newRepository(fixTask + block)
	_, err := Rescore(t.Context(), source{r}, churn.LastDays(time.Now().AddDate(0, 0, 1), DefaultDays), nil)
	require.ErrorContains(t, err, "after today")

	frozen := strings.ReplaceAll(r.observe(t, 22).String(), "2026-09-22", "2162-09-22")
	saved, err := save(t, heading+"\n\n"+frozen, r.observe(t, 23, frozen).Row)
	require.NoError(t, err)
	assert.Contains(t, saved, "quiet 1/2 (2026-09-23, —)")
	assert.NotContains(t, saved, "2162")
}

func TestRepositoriesShareAFileAtOnce(t *testing.T) {
	const repositories = 8
	path := filepath.Join(t.TempDir(), "LEDGER.md")
	for _, day := range []int{22, 23} {
		var runs sync.WaitGroup
		for i := range repositories {
			runs.Go(func() {
				r := newRepository(fixTask + block)
				r.Repo = fmt.Sprint("acme/shop", i)
				report, err := Update(t.Context(), path, source{r}, churn.LastDays(on(day), DefaultDays), nil)
				if assert.NoError(t, err) {
					assert.Equal(t, day-21, report.Umbrellas[0].Quiet)
				}
			})
		}
		runs.Wait()
	}
	rows, err := Load(path)
	require.NoError(t, err)
	assert.Len(t, rows, repositories)
}

func TestAFolderAsPeopleSaveIt(t *testing.T) {
	body := "# Umbrella: stale price\n\n- [x] **Fix:** " + sha("1")[:7] + "\n" + block
	folder := fstest.MapFS{"README.md": {Data: []byte("# Our umbrellas")}, "notes.txt": {Data: []byte(body)}}
	for name, saved := range map[string]string{
		"1234567.md": body, "prix périmé (2).MD": "\ufeff" + strings.ReplaceAll(body, "\n", "\r\n"), "wide.md": utf16(t, body),
		"front.md": "---\nowner: cache\n---\n\n" + body,
	} {
		folder[name] = &fstest.MapFile{Data: []byte(saved)}
	}
	git := &churn.Activity{NotMeasured: []churn.Measure{churn.Issues}, Items: []churn.Item{commit(sha("1"), "Drop the cache", "", 15)}}
	path := filepath.Join(t.TempDir(), "LEDGER.md")
	for _, day := range []int{22, 23} {
		report, err := Update(t.Context(), path, git, churn.LastDays(on(day), DefaultDays), &Options{Folder: folder})
		require.NoError(t, err)
		require.Len(t, report.Umbrellas, 4)
		for _, o := range report.Umbrellas {
			assert.Equal(t, []any{"Umbrella: stale price", true, day - 21}, []any{o.Title, o.Closed, o.Quiet}, o.File)
		}
	}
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
	report, err = Rescore(t.Context(), source{r}, churn.LastDays(on(22), DefaultDays), &Options{Earlier: []Row{broken.Row, custom.Row}, Only: []churn.Ref{{Repo: "acme/shop", Number: 12}}})
	require.NoError(t, err)
	require.Len(t, report.Umbrellas, 1)
	assert.Equal(t, "stale-price", report.Umbrellas[0].Cluster)
	assert.Contains(t, fmt.Sprint(report.Gaps), "the search left out #12")
}

func TestLegacy(t *testing.T) {
	const body = "It is all in `price.go` and `store/`. Unlike #2.\n\n## Symptoms this explains\n- #1 stale\n\n## Remediation\n" + fixTask
	r := newRepository(body, event(churn.Closed, 16))
	rebuilt := rebuild(r.Items[0], r.Repo)
	assert.Equal(t, []churn.Ref{{Number: 1}}, rebuilt.Issues)
	assert.Equal(t, []string{"price.go", "store/"}, rebuilt.Paths)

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
	assert.InDelta(t, math.Pow(16.0/21, 4), *o.Chance, 1e-9, "the relapse is part of the history, and the silence starts there")
}

func TestListingALaterRecurrenceKeepsAFixFromBeforeTheFiling(t *testing.T) {
	listing := regexp.MustCompile(`(?m)^issues:.*`).ReplaceAllString(block, `issues: ["#30"]`)
	r := newRepository("- [x] **Fix:** #19\n"+listing).add(pull(19, "fix: drop it early", "", 12)).relapse(25, "")
	assert.Equal(t, churn.Ref{Number: 19}, r.observe(t, 30).Fix)
}

func TestARecurrenceStaysFirmWhenItsLikenessFades(t *testing.T) {
	observe := func(title string, earlier ...string) Observation {
		again := commit(sha("2"), title, "", 18)
		again.Files = []string{"cache/price.go"}
		return newRepository(fixTask+regexp.MustCompile(`(?m)^issues:.*`).ReplaceAllString(block, "issues: []")).add(again).observe(t, 22, earlier...)
	}
	const faint = "Keep no cache, and always drop it"
	assert.Contains(t, observe(faint).String(), "abc222222 (loose)")
	for _, title := range []string{faint, "fix: forget old entries"} {
		assert.Contains(t, observe(title, observe("fix: drop the cache again").String()).String(), "abc222222 (firm)", title)
	}
}

func TestRecurrencesAndAPersonsWord(t *testing.T) {
	r := newRepository(fixTask+block, event(churn.Closed, 16))
	for i, title := range []string{"fix: the total after a reload", "fix: the tax in the basket", "fix: a typo in the mailer"} {
		again := commit(sha(fmt.Sprint(2+i)), title, "Follow-up to #20, which missed the cart.", 18+i)
		if again.Files = []string{"cache/price.go"}; i == 2 {
			again.Body, again.Files = "", []string{"mail/send.go"}
		}
		r.add(again)
	}
	o := r.observe(t, 22)
	assert.Equal(t, "survived 1 0", o.summary())
	assert.Equal(t, churn.Counted(5), o.ScoreWithRecurrences)
	assert.Contains(t, o.String(), "suspects abc222222 (firm), abc333333 (firm)")
	require.NotNil(t, o.Amended)
	amended, err := signature.Rescore(*o.Amended, &r.Activity, signature.Scope{Window: o.Window, Cutoff: o.Cutoff})
	require.NoError(t, err)
	assert.Equal(t, 5, amended.Signals.Score)

	judge := func(earlier Observation, j Judgement) (Observation, error) {
		report, err := Rescore(t.Context(), source{r}, o.Window, &Options{Earlier: []Row{earlier.Row}, Judgements: []Judgement{j}})
		if err != nil {
			return Observation{}, err
		}
		return r.observe(t, 22, report.Umbrellas[0].String()), nil // it is remembered
	}
	dismissed, err := judge(o, Judgement{Item: churn.Ref{SHA: "abc3333"}})
	require.NoError(t, err)
	assert.Equal(t, []any{Holding, "2026-10-08"}, []any{dismissed.State, dismissed.SolvedOn}, "the silence runs from the other")

	_, err = judge(dismissed, Judgement{Item: churn.Ref{SHA: sha("4")}, Confirmed: true})
	require.ErrorContains(t, err, "no suspect of any umbrella")
	confirmed, err := judge(dismissed, Judgement{Item: churn.Ref{SHA: sha("4")}, Confirmed: true, Umbrella: "10"})
	require.NoError(t, err)
	assert.Equal(t, Survived, confirmed.State)
	assert.Contains(t, confirmed.String(), "dismissed suspects: abc3333\n      confirmed suspects: "+sha("4"))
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
		assert.NotRegexp(t, "z9|ops", report.Markdown()+report.Text())
	}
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
			report, err := Rescore(t.Context(), source{newRepository(fixTask + signature)}, churn.LastDays(on(37), DefaultDays), &Options{Earlier: []Row{row}})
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

// BenchmarkUmbrellas observes classes of five fixes each, among 10,000 items.
func BenchmarkUmbrellas(b *testing.B) {
	noise := churntest.Noise(10_000)
	for _, umbrellas := range []int{1, 100} {
		a := &churn.Activity{Items: slices.Clone(noise)}
		for i := range umbrellas {
			sig := signature.Signature{Cluster: fmt.Sprint("class-", i), Paths: []string{fmt.Sprintf("pkg%d/", i%50)}, Errors: []string{noise[15*i+2].Title}}
			for n := range 5 {
				sig.Commits = append(sig.Commits, noise[15*i+3*n+2].Ref())
			}
			again := commit(churntest.SHA(sig.Cluster), "fix: the rest", fmt.Sprint("Follow-up to #", 30_000+i), 9)
			fix := pull(30_000+i, "fix: the cause", "", 7)
			fix.Files = []string{fmt.Sprintf("cause%d.go", i)}
			again.Files = fix.Files
			a.Items = append(a.Items, fix, again, issue(20_000+i, "Umbrella: a class", fmt.Sprintf("- [x] **Fix:** #%d\n\n%s", fix.Number, sig), event(churn.Opened, 6)))
		}
		b.Run(fmt.Sprint(umbrellas), func(b *testing.B) {
			for b.Loop() {
				report, err := Rescore(b.Context(), a, churntest.Window(), nil)
				require.NoError(b, err)
				require.NotNil(b, report.Umbrellas[umbrellas-1].Amended)
			}
		})
	}
}
