package signature

import (
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
)

// mergeLag is how long after its commit GitHub may stamp a pull request as merged.
const mergeLag = time.Minute

// A tally counts what the members did in the interval.
type tally struct {
	index   *history.Index
	scope   Scope
	totals  map[churn.Measure]int
	earned  map[*history.Entry][]Earning
	signals churn.Signals
}

func newTally(index *history.Index, scope Scope, members []*history.Entry) *tally {
	t := &tally{index: index, scope: scope, totals: map[churn.Measure]int{}, earned: map[*history.Entry][]Earning{}}
	members = t.countable(members)
	t.countEvents(members)
	fixes := history.Landings(members, text.Fix, scope.Window.End, t.inInterval)
	for _, e := range fixes[min(1, len(fixes)):] {
		t.add(e, churn.RepeatFixes, 1)
	}
	for _, e := range history.Landings(members, text.Revert, scope.Window.End, t.inInterval) {
		t.add(e, churn.Reverts, 1)
	}
	t.countOpenDays(members)
	for _, s := range slots(&t.signals) {
		if index.Activity().Measured(s.measure) {
			*s.count = churn.Counted(t.totals[s.measure])
		}
	}
	t.signals.Score = scope.Weights.Score(t.signals)
	return t
}

// add credits e with n of a count. Points that take several items to earn, as
// those for comments do, go to the item that completes them.
func (t *tally) add(e *history.Entry, m churn.Measure, n int) {
	if n == 0 || !t.index.Activity().Measured(m) {
		return
	}
	before := t.totals[m]
	t.totals[m] += n
	points := t.scope.Weights.Points(m, before+n) - t.scope.Weights.Points(m, before)
	t.earned[e] = append(t.earned[e], Earning{Measure: m, Count: n, Points: points})
}

func (t *tally) inInterval(at time.Time) bool {
	return t.scope.Window.Contains(at) && (t.scope.Cutoff.IsZero() || at.After(t.scope.Cutoff))
}

// countable leaves out the class's own fix and its backports, and all copies of a change but the first.
func (t *tally) countable(members []*history.Entry) []*history.Entry {
	isFix := map[*history.Unit]bool{}
	for _, e := range members {
		for _, unit := range []*history.Unit{e.Unit, e.Root().Unit} {
			if _, known := isFix[unit]; !known {
				isFix[unit] = t.isTheFix(unit)
			}
		}
	}
	return history.WithoutCopies(slices.DeleteFunc(slices.Clone(members), func(e *history.Entry) bool {
		return isFix[e.Unit] || isFix[e.Root().Unit]
	}))
}

func (t *tally) isTheFix(unit *history.Unit) bool {
	cutoff := t.scope.Cutoff
	if cutoff.IsZero() {
		return false
	}
	if !t.scope.Fix.IsZero() {
		return unit == t.index.UnitOf(t.scope.Fix) && unit.Head.Kind != churn.Issue
	}
	merged, ok := unit.Head.Landed(t.scope.Window.End)
	if !ok || merged.Before(cutoff) || merged.After(cutoff.Add(mergeLag)) {
		return false
	}
	return merged.Equal(cutoff) || slices.ContainsFunc(unit.Entries, func(e *history.Entry) bool {
		return e.Kind == churn.Commit && e.At.Equal(cutoff)
	})
}

// countEvents counts size, reopens and comments.
func (t *tally) countEvents(members []*history.Entry) {
	sized := map[*history.Unit]bool{}
	for _, e := range members {
		events := map[churn.EventType]int{}
		for _, event := range e.Events {
			if event.Type != churn.Closed && t.inInterval(event.At) {
				events[event.Type]++
			}
		}
		if len(events) > 0 && !sized[e.Unit] {
			sized[e.Unit] = true
			t.add(e, churn.Size, 1)
		}
		if e.Kind == churn.Issue {
			t.add(e, churn.Reopens, events[churn.Reopened])
		}
		if e.Kind != churn.Commit {
			t.add(e, churn.Comments, events[churn.Commented])
		}
	}
}

func (t *tally) countOpenDays(members []*history.Entry) {
	end := t.scope.Window.End
	oldest := slices.IndexFunc(members, func(e *history.Entry) bool { return e.OpenAt(end) })
	if oldest < 0 {
		return
	}
	from := slices.MaxFunc([]time.Time{members[oldest].At, t.scope.Window.Start, t.scope.Cutoff}, time.Time.Compare)
	t.add(members[oldest], churn.OpenDays, max(0, int(end.Sub(from)/(24*time.Hour))))
}
