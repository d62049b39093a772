package likeness_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
)

// A tally counts what a check says of the labelled later fixes and of all other commits.
type tally struct{ Later, Named, Others, Spoken int }

// TestReplay asks of each commit of the six months after a labelled year what a check asks where there is no umbrella.
func TestReplay(t *testing.T) {
	var all tally
	for _, y := range labelledYears(t) {
		if slices.ContainsFunc(y.Classes, func(l label) bool { return len(l.Later) > 0 }) {
			var one tally
			y.replay(t, &one, &all)
			t.Logf("%s: %+v", y.Repo, one)
		}
	}
	t.Logf("all: %+v", all)
	assert.GreaterOrEqual(t, all.Named*100, all.Later*25)
	assert.LessOrEqual(t, all.Spoken*100, all.Others*5)
}

func (y *labelledYear) replay(t *testing.T, tallies ...*tally) {
	const halfYear, fixes = 181, 3
	longer := labelledYear{Repo: y.Repo, Until: y.Until.AddDate(0, 0, halfYear), Days: y.Days + halfYear}
	activity := readYear(t, &longer)
	memory, err := cluster.Remember(t.Context(), activity, cluster.WithHistory(churn.Query{Window: longer.window()}))
	require.NoError(t, err)
	for _, it := range activity.Items {
		if len(it.Parents) > 1 || it.Events[0].At.Before(y.Until) {
			continue
		}
		own := slices.IndexFunc(y.Classes, func(l label) bool { return has(l.Later, it.SHA) })
		if own < 0 && slices.ContainsFunc(y.Classes, func(l label) bool { return has(l.Maybe, it.SHA) }) {
			continue
		}
		class, suspect, _ := memory.Around(it.Ref(), fixes)
		// A merge is one case here, but a check of one of its commits judges only that commit.
		speaks := suspect.Firm && (suspect.ID == it.Ref() || cluster.Classify(it.Title, it.Body) != cluster.Neither)
		for _, n := range tallies {
			if own < 0 {
				n.Others, n.Spoken = n.Others+1, n.Spoken+int(oneIf(speaks))
			} else {
				n.Later, n.Named = n.Later+1, n.Named+int(oneIf(speaks && y.isMostly(class, y.Classes[own])))
			}
		}
	}
}

// isMostly reports whether two of the fixes of class have this label, and half of those that have any.
func (y *labelledYear) isMostly(class cluster.Class, want label) bool {
	right, labelled := 0, 0
	for _, fix := range class.Fixes {
		holds := func(l label) bool { return has(l.SHAs, fix.ID.SHA) || has(l.Later, fix.ID.SHA) }
		right += int(oneIf(holds(want)))
		labelled += int(oneIf(slices.ContainsFunc(y.Classes, holds)))
	}
	return right >= 2 && right*2 >= labelled
}

func has(prefixes []string, sha string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(sha, prefix) })
}
