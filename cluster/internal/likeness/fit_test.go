package likeness_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/cluster/internal/likeness"
)

// These tests fit the weights on public histories. docs/clustering.md says how to run them.

type example struct {
	values      []float64
	yes, weight float64
}

// pairs returns the pairs of neighbours, of members and of judged groups, and a sample of all others.
func (tr truth) pairs() (all []example) {
	for i, a := range tr.Cases {
		with := func(sets []set) []set {
			return slices.DeleteFunc(slices.Clone(sets), func(s set) bool { return !s[a] })
		}
		members, arguable, groups, held, near := with(tr.members), with(tr.arguable), with(tr.groups), with(tr.held), tr.Neighbours(a)
		for j, b := range tr.Cases {
			hasB := func(s set) bool { return s[b] }
			add := func(yes bool, weight float64) { all = append(all, example{tr.Strengths(a, b), oneIf(yes), weight}) }
			every, weight := 50, 0.5
			if len(members) == 0 && !slices.ContainsFunc(tr.members, hasB) {
				every, weight = 1000, 0.025 // the labels are not complete, so such a pair may be of a class
			}
			switch class, group := slices.IndexFunc(members, hasB), slices.IndexFunc(groups, hasB); {
			case a.Landing == b.Landing:
			case class >= 0: // a large class counts for little more than a small one
				add(true, 3/max(3, float64(len(members[class])-1)))
			case group >= 0:
				add(slices.ContainsFunc(held, hasB), min(0.5, 2/float64(len(groups[group]))))
			case slices.ContainsFunc(arguable, hasB):
			case slices.Contains(near, b):
				if weight == 0.5 {
					add(false, weight)
				} else if (i+j)%4 == 0 {
					add(false, 4*weight)
				}
			case (i*31+j*17)%every == 0:
				add(false, weight*float64(every))
			}
		}
	}
	return all
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// formed returns the groups that a scan forms, each with how far it is a class: by matching a labelled one, or by a judge.
func (tr truth) formed(t *testing.T) (all []example) {
	groups, err := tr.Groups(t.Context())
	require.NoError(t, err)
	ramp := func(x, from float64) float64 { return max(0, min(1, (x-from)/0.4)) }
	for _, g := range slices.DeleteFunc(groups, func(g *likeness.Group) bool { return len(g.Cases) < 3 }) {
		size, judged := float64(len(g.Cases)), 0.0
		e := example{values: tr.Clues(g.Cases), weight: 1}
		for i, class := range tr.members {
			if right := class.count(g.Cases); right >= 3 {
				e.yes = max(e.yes, ramp(2*right/(size-tr.arguable[i].count(g.Cases)+right+float64(len(class))), 0.3))
			}
		}
		for _, group := range tr.groups {
			judged += group.count(g.Cases)
		}
		for _, class := range tr.held {
			if n := class.count(g.Cases); n >= 3 {
				e.yes = max(e.yes, ramp(n/judged, 0.4))
			}
		}
		if e.yes == 0 && judged < 0.6*size {
			e.weight = 0.3 // nobody has read it, but most such groups are no class
		}
		all = append(all, e)
	}
	return all
}

// fit is logistic regression with a ridge, one weight at a time, from the table's weights.
func fit(weights []likeness.Weight, examples []example, rounds int) {
	const ridge = 1
	odds, mean := make([]float64, len(examples)), make([]float64, len(weights))
	var total float64
	for i, e := range examples {
		for w, weight := range weights {
			odds[i] += *weight.Value * e.values[w]
			mean[w] += e.yes * e.weight * e.values[w]
		}
		total += e.yes * e.weight
	}
	intercept := weights[len(weights)-1].Value
	for range rounds {
		for w, weight := range weights {
			if weight.ByHand {
				continue
			}
			// Stepping about the mean keeps the intercept from holding each weight back.
			centre, slope, curve := mean[w]/total, -ridge**weight.Value, float64(ridge)
			if weight.Value == intercept {
				centre, slope = 0, 0
			}
			for i, e := range examples {
				p, x := 1/(1+math.Exp(-odds[i])), e.values[w]-centre
				slope, curve = slope+e.weight*(e.yes-p)*x, curve+e.weight*p*(1-p)*x*x
			}
			step := slope / curve
			if weight.Positive {
				step = max(step, -*weight.Value)
			}
			*weight.Value += step
			*intercept -= step * centre
			for i, e := range examples {
				odds[i] += step * (e.values[w] - centre)
			}
		}
	}
}

func keepWeights(t *testing.T) (restore func()) {
	weights := slices.Concat(likeness.PairWeights(false), likeness.PairWeights(true), likeness.ClueWeights())
	kept := make([]float64, len(weights))
	for i, w := range weights {
		kept[i] = *w.Value
	}
	restore = func() {
		for i, w := range weights {
			*w.Value = kept[i]
		}
	}
	t.Cleanup(restore)
	return restore
}

// TestFit prints the weights that all the labels give, which the tables should be close to.
func TestFit(t *testing.T) {
	var pairs, blindPairs, groups []example
	for _, y := range labelledYears(t) {
		tr := y.truth(t, false)
		pairs, groups = append(pairs, tr.pairs()...), append(groups, tr.formed(t)...)
		blindPairs = append(blindPairs, y.truth(t, true).pairs()...)
	}
	keepWeights(t)
	show := func(table string, weights []likeness.Weight, examples []example) {
		intercept := weights[len(weights)-1].Value
		inTable := *intercept
		fit(weights, examples, 25)
		var line strings.Builder
		for _, w := range weights {
			fmt.Fprintf(&line, " %s %.1f,", w.Name, *w.Value)
		}
		t.Logf("%s:%s", table, &line)
		assert.InDelta(t, *intercept, inTable, 1, "the intercept of "+table)
	}
	show("signals", likeness.PairWeights(false), pairs)
	show("signals with no patch", likeness.PairWeights(true), blindPairs)
	show("clues", likeness.ClueWeights(), groups)
}

// TestLeaveOneOut scans each repository with weights that were fitted on the others.
func TestLeaveOneOut(t *testing.T) {
	years := labelledYears(t)
	pairs, groups := make([][]example, len(years)), make([][]example, len(years))
	for i, y := range years {
		tr := y.truth(t, false)
		pairs[i], groups[i] = tr.pairs(), tr.formed(t)
	}
	keepWeights(t)
	fit(likeness.PairWeights(false), slices.Concat(pairs...), 25)
	restore := keepWeights(t)
	var found, classes int
	for i, y := range years {
		restore()
		others := func(all [][]example) []example { return slices.Concat(slices.Concat(all[:i], all[i+1:])...) }
		fit(likeness.PairWeights(false), others(pairs), 4)
		fit(likeness.ClueWeights(), others(groups), 25)
		n, joined := y.measure(y.scan(t))
		t.Logf("%s: %d of %d classes, %d of %d decoys", y.Repo, n, len(y.Classes), joined, len(y.Apart))
		found, classes = found+n, classes+len(y.Classes)
	}
	assert.GreaterOrEqual(t, found*100, classes*30)
}
