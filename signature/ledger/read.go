package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/signature"
)

// A run is the state of one call of Rescore. Its fields are filled in the order
// in which they are declared.
type run struct {
	source churn.Source
	opts   Options
	window churn.Window

	report  Report
	classes []*class
	// cutShort says that the source's commits begin later than was asked, as a shallow clone's do.
	cutShort bool

	// index, whole and memory cover the classes' history, and recent the window.
	index         *history.Index
	whole, recent *signature.Scorer
	memory        *cluster.Memory
}

// read gets the history for all umbrellas at once: the window, what came between
// any cutoff and the window, and the commits before.
func (r *run) read(ctx context.Context) error {
	if !slices.ContainsFunc(r.classes, func(c *class) bool { return c.unread == "" }) {
		return nil
	}
	q := r.query()
	activity, err := r.ask(ctx, q)
	if err != nil {
		return fmt.Errorf("read the window: %w", err)
	}
	r.cutShort = activity.Since.After(q.Since)
	r.fail(activity.Gaps, func(*class) bool { return true })
	if err := r.findFixes(activity, q.Since); err != nil {
		return err
	}

	older := churn.Window{Start: r.window.Start, End: r.window.Start}
	for _, c := range r.classes {
		older.Start = earliest(older.Start, c.readFrom(r.window))
	}
	if onlyGit := !activity.Measured(churn.Issues); older.Start.Before(older.End) && (!onlyGit || older.Start.Before(cmp.Or(activity.Since, older.End))) {
		held := activity
		more, err := r.ask(ctx, churn.Query{Window: older, Candidate: q.Candidate, Lines: func(it churn.Item) bool {
			at, _ := it.First(churn.Committed)
			return (held.Since.IsZero() || at.Before(held.Since)) && q.Lines(it)
		}})
		if err != nil {
			return fmt.Errorf("read what came between the fixes and the window: %w", err)
		}
		// A limit of the source would otherwise stop the ledger for good.
		gaps := slices.DeleteFunc(slices.Clone(more.Gaps), func(gap churn.Gap) bool { return gap.Permanent })
		r.fail(gaps, func(c *class) bool { return c.readFrom(r.window).Before(r.window.Start) })
		// The window's score does not depend on what this answer lacks.
		activity, q.Since = activity.With(&churn.Activity{Items: more.Items, Since: older.Start}), earliest(q.Since, older.Start)
		if err := r.findFixes(activity, q.Since); err != nil {
			return err
		}
	}
	q.Refs = nil // what an umbrella only mentions is judged by its own words
	for _, c := range r.classes {
		q.Refs = append(append(q.Refs, c.Listed()...), c.fix.id)
	}
	r.whole, r.recent = history.Give(&signature.Scorer{}, r.index), history.Give(&signature.Scorer{}, r.index.From(r.window.Start))
	r.memory, err = cluster.Remember(ctx, activity, q)
	return err
}

// query asks for all that any umbrella needs of the window.
func (r *run) query() churn.Query {
	var (
		all   signature.Signature
		named []churn.Ref
		first = r.window.End
	)
	for _, c := range r.classes {
		all.Errors, all.Commits = append(all.Errors, c.Signature.Errors...), append(all.Commits, c.Signature.Commits...)
		all.Issues = append(append(all.Issues, c.Signature.Issues...), c.Issue.Ref())
		named = append(append(named, c.earlier.Fix), slices.Concat(c.Listed(), c.named.all(), c.earlier.Confirmed, c.earlier.Memo.seen())...)
		first = earliest(first, cmp.Or(c.filed, first))
	}
	for _, j := range r.opts.Judgements {
		named = append(named, j.Item)
	}
	slices.SortFunc(named, churn.Ref.Compare)
	q := all.Query(signature.Scope{Window: r.window})
	// The rate before an older cutoff seldom matters, as the longest silence has passed.
	q.Since = latest(first, r.window.End.Add(-longestSilence)).Add(-year)
	q.Refs = slices.DeleteFunc(slices.Compact(named), churn.Ref.IsZero)
	return cluster.WithHistory(q)
}

// readFrom returns the time from which all must be read to observe c.
func (c *class) readFrom(window churn.Window) time.Time {
	from := window.Start
	switch {
	case c.unread != "" || c.Baseline == Unreadable:
	case !c.first.IsZero():
		from = c.first
	case !c.earlier.Cutoff.IsZero():
		from = c.earlier.Cutoff
	case c.closed && c.File == "": // by a change that is yet to be found
		from = cmp.Or(c.filed, from)
	}
	return earliest(from, window.Start)
}

func (r *run) findFixes(activity *churn.Activity, since time.Time) (err error) {
	if r.index, err = history.New(activity, churn.Window{Start: earliest(since, r.window.Start), End: r.window.End}); err != nil {
		return err
	}
	changes := newChanges(r.index)
	for _, c := range r.classes {
		c.findFix(changes)
	}
	return nil
}

// ask reads from the source, and notes the answer's gaps in the report.
func (r *run) ask(ctx context.Context, q churn.Query) (*churn.Activity, error) {
	activity, err := churn.Merge(r.source).Activity(ctx, q) // which refuses no source, and no answer
	if err != nil {
		return nil, err
	}
	for _, gap := range activity.Gaps {
		if !slices.ContainsFunc(r.report.Gaps, func(other churn.Gap) bool { return other.String() == gap.String() }) {
			r.report.Gaps = append(r.report.Gaps, gap)
		}
	}
	return activity, nil
}

// fail leaves unobserved the classes that gaps affect.
func (r *run) fail(gaps []churn.Gap, affects func(*class) bool) {
	for _, c := range r.classes {
		if len(gaps) > 0 && c.unread == "" && affects(c) {
			c.unread = "not read: " + gaps[0].String()
		}
	}
}

// absent returns those of refs that the history lacks.
func (r *run) absent(refs []churn.Ref) []churn.Ref {
	return slices.DeleteFunc(slices.Clone(refs), func(ref churn.Ref) bool { return r.index.UnitOf(ref) != nil })
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
func latest(times ...time.Time) time.Time   { return slices.MaxFunc(times, time.Time.Compare) }
