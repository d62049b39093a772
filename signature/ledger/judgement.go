package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/history"
)

func (j Judgement) isFor(row Row) bool {
	return strings.TrimPrefix(j.Umbrella, "#") == strings.TrimPrefix(row.Name(), "#")
}

// sameChange returns a test for the refs that name item or a part of its change.
func (r *run) sameChange(item churn.Ref) func(churn.Ref) bool {
	unit := r.index.UnitOf(item)
	return func(ref churn.Ref) bool { return unit != nil && r.index.UnitOf(ref) == unit }
}

// applyJudgements adds to a row those of this run that concern it. A later one replaces an earlier one.
func (r *run) applyJudgements(o *Observation, members map[*history.Unit]bool, suspects []cluster.Suspect) {
	for _, j := range r.opts.Judgements {
		same := r.sameChange(j.Item)
		concerns := members[r.index.UnitOf(j.Item)] || slices.ContainsFunc(slices.Concat(o.Dismissed, o.Confirmed), same) ||
			slices.ContainsFunc(suspects, func(s cluster.Suspect) bool { return same(s.ID) })
		if j.Umbrella != "" {
			concerns = j.isFor(o.Row) && same(j.Item)
		}
		if !concerns {
			continue
		}
		o.Dismissed, o.Confirmed = slices.DeleteFunc(o.Dismissed, same), slices.DeleteFunc(o.Confirmed, same)
		if id := j.Item.In(r.report.Repo); j.Confirmed {
			o.Confirmed = append(o.Confirmed, id)
		} else {
			o.Dismissed = append(o.Dismissed, id)
		}
	}
}

// withFirm makes items firm suspects, whether or not they were suspects.
func (r *run) withFirm(suspects []cluster.Suspect, items []churn.Ref, why string) []cluster.Suspect {
	for _, ref := range items {
		same, unit := r.sameChange(ref), r.index.UnitOf(ref)
		if i := slices.IndexFunc(suspects, func(s cluster.Suspect) bool { return same(s.ID) }); i >= 0 {
			suspects[i].Firm, suspects[i].Reason = true, why+"; "+suspects[i].Reason
		} else if unit != nil {
			e := cmp.Or(r.index.Find(ref), unit.Head)
			s := cluster.Suspect{ID: e.ID, Kind: e.Kind, Title: e.Subject, URL: e.URL, At: e.At, Firm: true, Reason: why}
			if at, landed := e.Landed(r.window.End); landed {
				s.At = at
			}
			suspects = append(suspects, s)
		}
	}
	slices.SortStableFunc(suspects, func(a, b cluster.Suspect) int { return a.At.Compare(b.At) })
	return suspects
}

// checkJudgements refuses one that no row will remember.
func (r *run) checkJudgements() error {
	for _, j := range r.opts.Judgements {
		kept := false
		for i, o := range r.report.Umbrellas {
			holds := slices.Contains(slices.Concat(o.Dismissed, o.Confirmed), j.Item.In(r.report.Repo)) && (j.Umbrella == "" || j.isFor(o.Row))
			if earlier := r.classes[i].earlier; holds && earlier.isLaterThan(r.window) {
				return fmt.Errorf("the row of %s is of %s, so a run for an earlier date cannot change it", o.Name(), date(earlier.Window.End))
			}
			kept = kept || holds
		}
		switch {
		case kept:
		case j.Umbrella != "":
			return cmp.Or(r.report.Err(), fmt.Errorf("there is no umbrella %s, or no item %s in the history", j.Umbrella, j.Item.Short()))
		default:
			return cmp.Or(r.report.Err(), fmt.Errorf("%s is no suspect of any umbrella: check it, or say which umbrella it is of", j.Item.Short()))
		}
	}
	return nil
}
