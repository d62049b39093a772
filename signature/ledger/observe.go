package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/cluster/sites"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
)

// observeAll makes each class's new row.
func (r *run) observeAll(ctx context.Context) error {
	all, errs := make([]Observation, len(r.classes)), make([]error, len(r.classes))
	history.Parallel(len(all), func(i int) {
		if errs[i] = ctx.Err(); errs[i] == nil {
			all[i], errs[i] = r.observe(r.classes[i])
		}
	})
	err := cmp.Or(errs...)
	for i, c := range r.classes { // in turn, as these read from the source
		if err == nil && all[i].Error == "" && !c.fix.id.IsZero() {
			all[i].StaleReports, err = r.staleReports(ctx, &all[i], c.fix)
		}
	}
	r.report.Umbrellas = all
	return cmp.Or(err, r.checkJudgements())
}

// countSites reads the code once for all umbrellas. No state depends on it, so a failure is a warning.
func (r *run) countSites(ctx context.Context) error {
	all := r.report.Umbrellas
	if r.opts.Code == nil || len(all) == 0 {
		return nil
	}
	classes := make([][]churn.Ref, len(all))
	for i, o := range all {
		if o.Error == "" {
			classes[i] = r.classes[i].Signature.Commits
		}
	}
	results, err := sites.Find(ctx, r.source, r.opts.Code, classes...)
	if err != nil {
		r.warn("sites were not counted: %v", err)
	}
	for i, result := range results {
		if result.Edit != nil {
			all[i].Sites = churn.Counted(len(result.Sites))
		}
	}
	return ctx.Err()
}

func (r *run) observe(c *class) (Observation, error) {
	o := r.blankObservation(c)
	if why := r.obstacle(c); why != "" {
		if o.Error, o.Reason, o.Unread = why, why, true; c.earlier.State != "" {
			o.Row = c.earlier
		}
		return o, nil
	}
	o.Fix, o.Cutoff = c.fix.id, c.fix.landed
	if c.Baseline == Unreadable {
		o.Error, o.Reason = c.Err.Error(), "its signature does not parse"
		return o, nil
	}
	sig := c.Signature
	if c.Baseline == Legacy {
		sig.Paths = completePaths(sig.Paths, r.index)
	}
	scope := signature.Scope{Umbrella: o.ID, Cutoff: o.Cutoff, Fix: o.Fix, MaxAdjacent: -1}
	now, err := r.recent.Rescore(sig, scope)
	if err == nil {
		o.Signals, o.Members, o.Score, o.LowerBound = now.Signals, now.Members, churn.Counted(now.Signals.Score), now.LowerBound
		err = r.findRecurrences(&o, sig, scope, c.earlier.Memo.seen())
	}
	if err != nil {
		return o, fmt.Errorf("re-score %s: %w", o.Name(), err)
	}
	if len(now.Missing) > 0 {
		o.warn("listed, but not found: " + firstFew(now.Missing, churn.Ref.Short))
	}
	if !r.index.Activity().Measured(churn.Lines) {
		o.warn("the patches could not be read, as in a partial clone, so suspects were found by messages and files alone")
	}
	o.judge(c, !o.LowerBound || c.File != "" && !r.index.Activity().Measured(churn.Issues), r.absent(sig.Commits))
	o.Memo.remember(o.Recurrences)
	return o, nil
}

// obstacle says why a new row would tell less than the earlier one, if it would.
func (r *run) obstacle(c *class) string {
	if c.unread != "" {
		return c.unread
	}
	_, scored := c.earlier.Score.Value()
	activity := r.index.Activity()
	lacking := slices.DeleteFunc([]churn.Measure{churn.Reopens, churn.RepeatFixes, churn.Reverts, churn.Size, churn.Comments, churn.OpenDays}, activity.Measured)
	lostFix := !c.earlier.Fix.IsZero() && c.fix.id.IsZero() && r.index.UnitOf(c.earlier.Fix) == nil
	lostListed, lostSeen := r.absent(c.Signature.Commits), r.absent(c.earlier.Memo.seen())
	switch {
	case r.cutShort && len(lostListed) > 0:
		return "the history is cut short, and lacks the listed " + firstFew(lostListed, churn.Ref.Short) + "; in a shallow clone, run git fetch --unshallow"
	case !scored:
	case c.Baseline == Unreadable:
		return c.Err.Error()
	case len(lacking) > 0 && !c.earlier.LowerBound:
		return fmt.Sprintf("the source does not measure %s, as that of its row did", lacking[0])
	case c.earlier.isLaterThan(r.window):
	case lostFix:
		return "its fix " + c.earlier.Fix.Short() + " is not in the history; if that was rewritten, name the fix again in the Fix task"
	case len(lostSeen) > 0:
		return "it recurred in " + firstFew(lostSeen, churn.Ref.Short) + `, which this history lacks; read the branch that has it or, if that was rewritten, delete the "seen=" field from the comment under its row`
	}
	return ""
}

func (r *run) blankObservation(c *class) Observation {
	o := Observation{
		Row: Row{
			ID: c.Issue.Ref(), File: c.File, Repo: cmp.Or(r.report.Repo, c.earlier.Repo), State: Holding, QuietOn: []string{},
			Window: r.window, Class: c.earlier.Class, Baseline: c.Baseline, Cluster: c.Signature.Cluster, FiledRun: c.Signature.Run,
			Dismissed: slices.Clone(c.earlier.Dismissed), Confirmed: slices.Clone(c.earlier.Confirmed),
		},
		Title: c.Issue.Title, URL: c.Issue.URL, Closed: c.closed,
		Members: []signature.Member{}, Before: []Occurrence{}, Recurrences: []Occurrence{}, Suspects: []cluster.Suspect{},
		StaleReports: []StaleReport{}, Warnings: append([]string{}, c.Signature.Warnings...),
	}
	if c.File != "" && len(c.named.inTask) > 0 && c.first.IsZero() {
		o.Closed = false // the task was ticked for a change that has not landed by this window's end
	}
	if class := patterns().class.FindStringSubmatch(c.Issue.Body); class != nil {
		o.Class = class[1]
	}
	switch c.Baseline {
	case Legacy: // a slug is stable across runs
		o.Cluster = cmp.Or(c.earlier.Cluster, o.Cluster)
	case Unreadable:
		o.Cluster, o.FiledScore, o.FiledRun = c.earlier.Cluster, c.earlier.FiledScore, c.earlier.FiledRun
	default:
		o.FiledScore = churn.Counted(c.Signature.Signals.Score)
	}
	return o
}

func (o *Observation) warn(message string) { o.Warnings = append(o.Warnings, message) }

// findRecurrences tells the class's history on both sides of the cutoff or, with
// none, of the window's start.
func (r *run) findRecurrences(o *Observation, sig signature.Signature, scope signature.Scope, seen []churn.Ref) error {
	whole, err := r.whole.Rescore(sig, scope)
	if err != nil {
		return err
	}
	// The fix is no member, but a change that repairs it is the likeliest recurrence
	// of all. Members that are not listed are left out, so that nothing chains.
	class := slices.Concat(sig.Issues, sig.Commits, []churn.Ref{o.Fix})
	divide := cmp.Or(o.Cutoff, r.window.Start.Add(-1))
	suspects := r.memory.Suspects(class, churn.Window{Start: divide.Add(-year), End: r.window.End})
	members := map[*history.Unit]bool{}
	for _, m := range whole.Members {
		members[r.index.UnitOf(m.ID)] = true
	}
	suspects = slices.DeleteFunc(suspects, func(s cluster.Suspect) bool { return members[r.index.UnitOf(s.ID)] })
	// A likeness drifts as the history moves on, but a recurrence has happened.
	suspects = r.withFirm(suspects, slices.DeleteFunc(seen, func(ref churn.Ref) bool {
		return members[r.index.UnitOf(ref)] || slices.ContainsFunc(suspects, func(s cluster.Suspect) bool { return s.Firm && r.sameChange(ref)(s.ID) })
	}), "firm in an earlier run")
	r.applyJudgements(o, members, suspects)

	t := timeline{index: r.index, divide: divide, o: o, seen: map[*history.Unit]bool{r.index.UnitOf(o.Fix): true}}
	for _, ref := range o.Dismissed {
		t.seen[r.index.UnitOf(ref)] = true
	}
	for _, m := range whole.Members {
		// Work on the umbrella, such as a new guard, is a member and no recurrence.
		if e := r.index.Find(m.ID); m.Listed || e.Kind == churn.Issue || e.Change() == text.Fix || e.Change() == text.Revert {
			t.add(e, m.At, m.Why())
		}
	}
	for _, s := range r.withFirm(suspects, o.Confirmed, "confirmed") {
		e := r.index.Find(s.ID)
		if t.seen[e.Root().Unit] {
			continue
		}
		if t.cameAfter(e, s.At).IsZero() {
			if s.Firm {
				t.add(e, s.At, s.Reason)
			}
		} else if o.Suspects = append(o.Suspects, s); s.Firm {
			t.add(e, s.At, s.Reason)
			scope.Recurrences = append(scope.Recurrences, s.ID)
		}
	}
	for _, list := range [][]Occurrence{o.Before, o.Recurrences} {
		slices.SortStableFunc(list, func(a, b Occurrence) int { return a.At.Compare(b.At) })
	}

	scorer, score := r.whole, churn.Counted(whole.Signals.Score)
	if o.Cutoff.IsZero() {
		scorer, score = r.recent, o.Score
	}
	if o.ScoreWithRecurrences = score; len(scope.Recurrences) == 0 {
		return nil
	}
	with, err := scorer.Rescore(sig, scope)
	if err == nil {
		o.ScoreWithRecurrences, o.Amended = churn.Counted(with.Signals.Score), r.amend(sig, scope.Recurrences)
	}
	return err
}

// A timeline puts each unit of a class, once, before the divide, after it, or both.
type timeline struct {
	index  *history.Index
	divide time.Time
	o      *Observation
	seen   map[*history.Unit]bool
}

func (t timeline) add(e *history.Entry, at time.Time, why string) {
	if t.seen[e.Root().Unit] {
		return
	}
	t.seen[e.Root().Unit] = true
	occurrence := Occurrence{ID: e.ID, Title: e.Subject, URL: e.URL, At: at, Why: why}
	if !at.After(t.divide) {
		t.o.Before, occurrence.Why = append(t.o.Before, occurrence), "reopened"
	}
	if occurrence.At = t.cameAfter(e, at); !occurrence.At.IsZero() {
		t.o.Recurrences = append(t.o.Recurrences, occurrence)
	}
}

// cameAfter returns the last time after the divide at which e came or was reopened, if there is one.
func (t timeline) cameAfter(e *history.Entry, at time.Time) time.Time {
	for _, event := range e.Events {
		if e.Kind == churn.Issue && event.Type == churn.Reopened && t.index.Window().Contains(event.At) {
			at = latest(at, event.At.UTC())
		}
	}
	if at.After(t.divide) {
		return at
	}
	return time.Time{}
}

// amend returns sig with the recurrences listed, and with the paths and strings
// that know the class as it is now.
func (r *run) amend(sig signature.Signature, recurrences []churn.Ref) *signature.Signature {
	for _, ref := range recurrences {
		if ref.SHA == "" {
			sig.Issues = append(slices.Clip(sig.Issues), ref)
		} else {
			sig.Commits = append(slices.Clip(sig.Commits), ref)
		}
	}
	paths, literals := r.memory.Sign(slices.Concat(sig.Issues, sig.Commits))
	with := func(own, more []string) []string {
		more = slices.DeleteFunc(more, func(s string) bool { return slices.Contains(own, s) || redacted(s) != s })
		return slices.Concat(own, more)
	}
	sig.Paths, sig.Errors, sig.Warnings = with(sig.Paths, paths), with(sig.Errors, literals), nil
	return &sig
}
