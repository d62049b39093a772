package likeness

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
)

const (
	// gathered is the mean root of its likelihoods from which a fix joins the class around a case.
	gathered = 0.2
	// leastRoots is the sum of those roots with the case itself, below which a class is too faint to speak of.
	leastRoots = 1.2
	// spoken is the share of a project's commits that may stand out.
	spoken = 0.033
)

// Gather forms the class around c: the earlier fixes that are like it and like each other,
// the likest first. No partition of the history has to have put them together.
//
// The pull says how strongly c recurs: it is the sum of its likelihoods with the
// class. It is 0 for a class of fewer than least attempts.
func (k *Corpus) Gather(c *Case, least int) (class []*Case, pull float64) {
	const faintest, year = 0.01, 365 * 24 * time.Hour
	type fit struct {
		*Case
		own, sum float64 // its likelihood with c, and the roots of those with c and the class
	}
	var near []fit
	var roots float64
	for _, other := range k.neighbours(c, 4*maxNeighbours) {
		if age := c.When.Sub(other.When); other.IsFix() && age > 0 && age < year {
			if own := k.Likelihood(c, other); own >= faintest {
				near = append(near, fit{other, own, math.Sqrt(own)})
			}
		}
	}
	bySum := func(a, b fit) int { return cmp.Compare(b.sum, a.sum) }
	slices.SortStableFunc(near, bySum)
	for near = near[:min(len(near), maxNeighbours)]; len(near) > 0 && near[0].sum >= gathered*float64(1+len(class)); {
		next := near[0]
		class, near = append(class, next.Case), near[1:]
		pull, roots = pull+next.own, roots+math.Sqrt(next.own)
		for i := range near {
			near[i].sum += math.Sqrt(k.Likelihood(next.Case, near[i].Case))
		}
		slices.SortStableFunc(near, bySum)
	}
	if roots < leastRoots || len(Attempts(slices.SortedFunc(slices.Values(class), byNumber))) < least {
		return class, 0
	}
	if !slices.ContainsFunc(c.Places, isProductCode) {
		pull /= 2 // one change to a workflow or a test is much like the next
	}
	return class, pull
}

// StandsOut reports whether a pull is more than nearly all of the commits before c had.
// Where most commits are fixes of a few kinds, it takes more to be news.
func (k *Corpus) StandsOut(c *Case, least int, pull float64) bool {
	const mostCases, fewestCommits = 200, 200
	if pull == 0 {
		return false
	}
	recent := k.Cases[max(0, c.Number-mostCases):c.Number]
	commits := 0
	for _, e := range k.Index.Entries() {
		if e.Kind == churn.Commit && !e.IsMerge() && !e.At.Before(recent[0].When) && e.At.Before(c.When) {
			commits++
		}
	}
	var stronger atomic.Int32
	areFew := func() bool { return float64(stronger.Load()) < spoken*float64(max(commits, fewestCommits)) }
	history.Parallel(len(recent), func(i int) {
		if !areFew() {
			return
		}
		if _, other := k.Gather(recent[i], least); other > pull {
			stronger.Add(1)
		}
	})
	return areFew()
}
