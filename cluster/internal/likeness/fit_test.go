package likeness_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/gitsource"
	"github.com/whackamole/whackamole/internal/gittest"
	"github.com/whackamole/whackamole/internal/history"
)

// These tests fit the weights on public histories. docs/clustering.md says how to run them.

type label struct{ SHAs, Maybe []string }

type labelledYear struct {
	Repo           string
	Until          time.Time
	Days           int
	Classes, Apart []label
	activity       *churn.Activity
}

func (y *labelledYear) window() churn.Window { return churn.LastDays(y.Until, y.Days) }

var readYear = func(t *testing.T, y *labelledYear) *churn.Activity {
	repo, err := gitsource.Open(t.Context(), gittest.PublicClone(t, y.Repo), nil)
	require.NoError(t, err)
	activity, err := repo.Activity(t.Context(), cluster.WithHistory(churn.Query{Window: y.window()}))
	require.NoError(t, err)
	return activity
}

func labelledYears(t *testing.T) (years []*labelledYear) {
	dir := os.Getenv("WHACKAMOLE_DATA")
	if dir == "" {
		t.Skip("WHACKAMOLE_DATA names no folder of labels")
	}
	for _, name := range []string{filepath.Join(dir, "classes.json"), "testdata/classes.json"} {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		var more []*labelledYear
		require.NoError(t, json.Unmarshal(data, &more))
		years = append(years, more...)
	}
	for _, y := range years {
		y.activity = readYear(t, y)
	}
	return years
}

type example struct {
	strengths     []float64
	alike, weight float64
}

// examples returns the pairs of neighbours and of members, and a sample of all others.
func (y *labelledYear) examples(t *testing.T, blind bool) (all []example) {
	activity := *y.activity
	if blind {
		activity.Items = slices.Clone(activity.Items)
		for i := range activity.Items {
			activity.Items[i].Hunks = nil
		}
	}
	index, err := history.New(&activity, y.window())
	require.NoError(t, err)
	k, err := likeness.New(t.Context(), index, likeness.Options{})
	require.NoError(t, err)
	// Each has a bit for each class.
	member, arguable, size := map[*likeness.Case]uint{}, map[*likeness.Case]uint{}, map[uint]float64{}
	for i, class := range y.Classes {
		for j, sha := range slices.Concat(class.SHAs, class.Maybe) {
			if c := k.CaseOf(churn.Ref{SHA: sha}); c != nil {
				if arguable[c] |= 1 << i; j < len(class.SHAs) {
					member[c] |= 1 << i
					size[1<<i]++
				}
			}
		}
	}
	for i, a := range k.Cases {
		near := k.Neighbours(a)
		for j, b := range k.Cases {
			common, every, weight := member[a]&member[b], 24, 0.5
			if member[a]|member[b] == 0 {
				every, weight = 300, 0.025 // the labels are not complete, so such a pair may be of a class
			}
			switch {
			case a.Landing == b.Landing:
			case common != 0: // a large class counts for little more than a small one
				all = append(all, example{k.Strengths(a, b), 1, 3 / max(3, size[common&-common]-1)})
			case arguable[a]&arguable[b] != 0:
			case slices.Contains(near, b):
				all = append(all, example{k.Strengths(a, b), 0, weight})
			case (i*31+j*17)%every == 0:
				all = append(all, example{k.Strengths(a, b), 0, weight * float64(every)})
			}
		}
	}
	return all
}

// fit is logistic regression with a ridge, one weight at a time, from the table's
// weights. A signal never counts against a pair.
func fit(examples []example, blind bool) {
	const rounds, ridge = 150, 1
	names, byHand := likeness.Weighed()
	weights, odds := likeness.Weights(blind), make([]float64, len(examples))
	mean := make([]float64, len(weights))
	var total float64
	for i, e := range examples {
		for w, weight := range weights {
			odds[i] += *weight * e.strengths[w]
			mean[w] += e.alike * e.weight * e.strengths[w]
		}
		total += e.alike * e.weight
	}
	last := len(weights) - 1
	for range rounds / len(weights) * 2 {
		for w, weight := range weights {
			// Stepping about the members' mean keeps the intercept from holding each weight back.
			centre := mean[w] / total
			slope, curve := -ridge**weight, float64(ridge)
			if w == last {
				centre, slope = 0, 0
			}
			for i, e := range examples {
				p, x := 1/(1+math.Exp(-odds[i])), e.strengths[w]-centre
				slope, curve = slope+e.weight*(e.alike-p)*x, curve+e.weight*p*(1-p)*x*x
			}
			step := slope / curve
			if byHand[w] {
				continue
			} else if w < slices.Index(names, "doubt") {
				step = max(step, -*weight)
			}
			*weight, *weights[last] = *weight+step, *weights[last]-step*centre
			for i, e := range examples {
				odds[i] += step * (e.strengths[w] - centre)
			}
		}
	}
}

func keepWeights(t *testing.T) (restore func()) {
	weights := slices.Concat(likeness.Weights(false), likeness.Weights(true))
	kept := make([]float64, len(weights))
	for i, w := range weights {
		kept[i] = *w
	}
	restore = func() {
		for i, w := range weights {
			*w = kept[i]
		}
	}
	t.Cleanup(restore)
	return restore
}

// TestFit prints the weights that all the labels give, which the table should be close to.
func TestFit(t *testing.T) {
	years := labelledYears(t)
	keepWeights(t)
	names, _ := likeness.Weighed()
	for _, blind := range []bool{false, true} {
		var examples []example
		for _, y := range years {
			examples = append(examples, y.examples(t, blind)...)
		}
		weights := likeness.Weights(blind)
		inTable := *weights[len(weights)-1]
		fit(examples, blind)
		var line strings.Builder
		for i, name := range names {
			fmt.Fprintf(&line, " %s %.1f,", name, *weights[i])
		}
		t.Logf("blind %t:%s", blind, &line)
		assert.InDelta(t, *weights[len(weights)-1], inTable, 1, "the intercept")
	}
}

// TestLeaveOneOut scans each repository with weights that were fitted on the others.
func TestLeaveOneOut(t *testing.T) {
	years, restore := labelledYears(t), keepWeights(t)
	examples := make([][]example, len(years))
	for i, y := range years {
		examples[i] = y.examples(t, false)
	}
	var found, classes int
	for i, y := range years {
		restore()
		fit(slices.Concat(slices.Concat(examples[:i], examples[i+1:])...), false)
		n, joined := y.measure(y.scan(t))
		t.Logf("%s: %d of %d classes, %d of %d decoys", y.Repo, n, len(y.Classes), joined, len(y.Apart))
		found, classes = found+n, classes+len(y.Classes)
	}
	assert.GreaterOrEqual(t, found*100, classes*40)
}

func (y *labelledYear) scan(t *testing.T) *cluster.Report {
	report, err := cluster.Scan(t.Context(), y.activity, y.window(), &cluster.Options{Top: 10})
	require.NoError(t, err)
	return report
}

// measure counts the classes of which a cluster holds three landings, with an
// F1 of 0.5, and the decoys of which one holds three.
func (y *labelledYear) measure(report *cluster.Report) (found, joined int) {
	for _, class := range y.Classes {
		if slices.ContainsFunc(report.Clusters, func(c cluster.Cluster) bool { right, f1 := class.match(c); return right >= 3 && f1 >= 0.5 }) {
			found++
		}
	}
	for _, decoy := range y.Apart {
		if slices.ContainsFunc(report.Clusters, func(c cluster.Cluster) bool { right, _ := decoy.match(c); return right >= 3 }) {
			joined++
		}
	}
	return found, joined
}

func (l label) match(c cluster.Cluster) (right int, f1 float64) {
	has := func(shas []string, sha string) bool {
		return slices.ContainsFunc(shas, func(prefix string) bool { return strings.HasPrefix(sha, prefix) })
	}
	best, held := map[churn.Ref]int{}, 0 // by landing: 2 for a member, 1 for an arguable one
	for _, m := range c.Members {
		landing, worth := m.PartOf, 0
		if landing.IsZero() {
			landing = m.ID
		}
		if has(l.SHAs, m.ID.SHA) {
			worth, held = 2, held+1
		} else if has(l.Maybe, m.ID.SHA) {
			worth = 1
		}
		best[landing] = max(best[landing], worth)
	}
	var counts [3]int
	for _, worth := range best {
		counts[worth]++
	}
	precision, recall := float64(counts[2])/float64(counts[2]+counts[0]), float64(held)/float64(len(l.SHAs))
	return counts[2], 2 * precision * recall / (precision + recall)
}
