package likeness

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
)

const (
	// gathered is the mean root of its likelihoods from which a fix joins the class around a case.
	gathered = 0.2
	// leastPull is what any class must have, and spoken the share of a project's commits that may have more than the bar.
	leastPull, spoken = 1.2, 0.04
)

// Gather forms the class around c: the earlier fixes that are like it and like each other,
// the likest first. No partition of the history has to have put them together.
//
// The pull says how strongly c recurs. It grows with the class, and is less if c
// is as like other fixes, which is so in a busy place. It is 0 for a class of fewer than least attempts.
func (k *Corpus) Gather(c *Case, least int) (class []*Case, pull float64) {
	const faintest, year = 0.01, 365 * 24 * time.Hour
	type fit struct {
		*Case
		own, sum float64 // its likelihood with c, and the roots of those with c and the class
	}
	var near []fit
	var all, held float64
	for _, other := range k.neighbours(c, 4*maxNeighbours) {
		if age := c.When.Sub(other.When); other.IsFix() && age > 0 && age < year {
			own := k.Likelihood(c, other)
			if all += own; own >= faintest {
				near = append(near, fit{other, own, math.Sqrt(own)})
			}
		}
	}
	bySum := func(a, b fit) int { return cmp.Compare(b.sum, a.sum) }
	slices.SortStableFunc(near, bySum)
	for near = near[:min(len(near), maxNeighbours)]; len(near) > 0 && near[0].sum >= gathered*float64(1+len(class)); {
		next := near[0]
		class, near = append(class, next.Case), near[1:]
		pull, held = pull+math.Sqrt(next.own), held+next.own
		for i := range near {
			near[i].sum += math.Sqrt(k.Likelihood(next.Case, near[i].Case))
		}
		slices.SortStableFunc(near, bySum)
	}
	if len(Attempts(slices.SortedFunc(slices.Values(class), byNumber))) < least {
		return class, 0
	}
	if !c.IsFix() {
		pull /= 2
	}
	return class, pull * held / all
}

// StandsOut reports whether a pull is more than nearly all of the commits before c had.
// Where most commits are fixes of a few kinds, it takes more to be news.
func (k *Corpus) StandsOut(c *Case, least int, pull float64) bool {
	const mostCases, fewestCommits = 200, 200
	if pull < leastPull {
		return false
	}
	recent := k.Cases[max(0, c.Number-mostCases):c.Number]
	pulls := make([]float64, len(recent))
	history.Parallel(len(recent), func(i int) { _, pulls[i] = k.Gather(recent[i], least) })
	commits := 0
	for _, e := range k.Index.Entries() {
		if e.Kind == churn.Commit && !e.IsMerge() && !e.At.Before(recent[0].When) && e.At.Before(c.When) {
			commits++
		}
	}
	stronger := slices.DeleteFunc(pulls, func(other float64) bool { return other <= pull })
	return float64(len(stronger)) < spoken*float64(max(commits, fewestCommits))
}
