package ledger

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/signature"
)

// observe makes a class's new row.
func (r *run) observe(ctx context.Context, c *class) (Observation, error) {
	o := c.blankObservation(r.window)
	if err := ctx.Err(); err != nil {
		return o, err
	}
	f := r.standingFix(c, &o)
	o.Fix, o.Cutoff = f.id, f.merged
	if c.Issue.Title == "" { // it was not read, which does not undo its fix
		o.Fix, o.Cutoff = c.earlier.Fix, c.earlier.Cutoff
	}
	if c.Baseline == Unreadable {
		return o, nil
	}

	sig := c.Signature
	if c.Baseline == Legacy {
		sig.Paths = completePaths(sig.Paths, r.index)
		o.warn("it has no signature, so one was rebuilt from its text; add one for it to earn quiet credit")
	}
	scope := signature.Scope{Window: r.window, Umbrella: o.ID, Cutoff: f.merged, Fix: f.id, MaxAdjacent: -1}
	scorer := (*signature.Scorer)(r.index)
	result, err := scorer.Rescore(sig, scope)
	if err != nil {
		return o, fmt.Errorf("re-score %s: %w", o.ID, err)
	}
	o.Signals, o.Members, o.Score = result.Signals, result.Members, churn.Counted(result.Signals.Score)
	o.LowerBound, o.Suspects = result.LowerBound, r.suspects(result, f)
	if len(result.Missing) > 0 {
		o.warn("listed, but not found: " + firstFew(result.Missing, churn.Ref.Short))
	}
	if !f.id.IsZero() {
		o.Memo.digest = digest(c.Signature, f)
		if o.StaleReports, err = r.staleReports(ctx, &o, f); err != nil {
			return o, err
		}
		o.measureSilence(r.index)
	}
	r.judge(c, &o)
	return o, nil
}

func (c *class) blankObservation(window churn.Window) Observation {
	o := Observation{
		Row: Row{
			ID: c.Issue.Ref(), State: Holding, QuietOn: []string{}, Window: window, Class: c.earlier.Class,
			Baseline: c.Baseline, Cluster: c.Signature.Cluster, FiledRun: c.Signature.Run,
		},
		Title: c.Issue.Title, URL: c.Issue.URL, Closed: c.Closed,
		Members: []signature.Member{}, Suspects: []cluster.Suspect{}, StaleReports: []StaleReport{},
		Warnings: append([]string{}, c.Signature.Warnings...),
	}
	if class := patterns().class.FindStringSubmatch(c.Issue.Body); class != nil {
		o.Class = class[1]
	}
	switch c.Baseline {
	case Legacy: // a slug is stable across runs
		o.Cluster = cmp.Or(c.earlier.Cluster, o.Cluster)
	case Unreadable:
		o.Error = c.Err.Error()
		o.Cluster, o.FiledScore, o.FiledRun = c.earlier.Cluster, c.earlier.FiledScore, c.earlier.FiledRun
	default:
		o.FiledScore = churn.Counted(c.Signature.Signals.Score)
	}
	return o
}

func (o *Observation) warn(message string) { o.Warnings = append(o.Warnings, message) }

// standingFix returns the class's first fix that was not reverted, or the zero fix.
func (r *run) standingFix(c *class, o *Observation) fix {
	if len(c.fixes) > 0 && !r.olderIncomplete && len(r.index.Activity().Gaps) == 0 {
		o.Memo.checked = r.window.End
	}
	for _, f := range c.fixes {
		by := ""
		if i := slices.IndexFunc(r.reverts, func(e *history.Entry) bool { return f.revertedBy(e, r.older) }); i >= 0 {
			by = " by " + r.reverts[i].ID.Short()
		} else if !c.knownReverted(f, r.window.End) {
			return f
		}
		if o.Memo.reverted != f.id {
			o.warn("PR " + f.id.String() + " was reverted" + by + ", so it sets no cutoff; name the next fix in the Fix task")
		}
		o.Memo.reverted = f.id
	}
	if hint := noFixHint(c.umbrella, r.index); hint != "" && len(c.fixes) == 0 {
		o.warn(hint)
	}
	return fix{}
}

// suspects takes the fix for a member, which it need not be by the signature: a
// change that mends the fix is the likeliest recurrence of all.
func (r *run) suspects(result *signature.Result, f fix) []cluster.Suspect {
	class := []churn.Ref{f.id}
	for _, m := range result.Members {
		class = append(class, m.ID)
	}
	interval := churn.Window{Start: slices.MaxFunc([]time.Time{r.window.Start, f.merged.Add(1)}, time.Time.Compare), End: r.window.End}
	return r.memory.Suspects(class, interval)
}

// measureSilence sets DaysObserved and Chance. Only the window was read, so the
// silence starts no earlier than it does.
func (o *Observation) measureSilence(index *history.Index) {
	since := slices.MaxFunc([]time.Time{o.Cutoff, o.Window.Start}, time.Time.Compare)
	o.DaysObserved = churn.Counted(int(o.Window.End.Sub(since) / day))

	listed := map[churn.Ref]bool{}
	for _, m := range o.Members {
		listed[m.ID] = true
	}
	var before []time.Time // one for a pull request and its commits
	for _, m := range o.Members {
		switch {
		case m.ID == o.Fix || m.PartOf == o.Fix || listed[m.PartOf]:
		case !m.At.After(o.Cutoff):
			before = append(before, m.At)
		case m.At.After(since):
			since = m.At
		}
		for _, e := range index.Find(m.ID).Events {
			if e.Type == churn.Reopened && e.At.After(since) && o.Window.Contains(e.At) {
				since = e.At
			}
		}
	}
	slices.SortFunc(before, time.Time.Compare)
	if len(before) < 2 || o.LowerBound {
		return
	}
	if span, quiet := before[len(before)-1].Sub(before[0]).Hours(), o.Window.End.Sub(since).Hours(); span > 0 {
		chance := math.Pow(span/(span+quiet), float64(len(before)-1))
		o.Chance = &chance
	}
}
