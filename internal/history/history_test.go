package history_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/churntest"
	"github.com/whackamole/whackamole/internal/history"
)

func describe(x *history.Index) (lines []string) {
	for _, e := range x.Entries() {
		lines = append(lines, fmt.Sprint(e.ID, e.Active, e.Text, e.Cites, e.Changed, e.Aliases, e.Unit.Head.ID, e.Root().ID, len(e.ClosedBy), x.Find(e.ID) == e))
	}
	for e := range x.Containing("price is stale") {
		lines = append(lines, e.ID.String())
	}
	return lines
}

func TestAnIndexFromALaterStartIsAsGoodAsANewOne(t *testing.T) {
	late := churn.Window{Start: churntest.Day(7), End: churntest.Window().End}
	for seed := range uint64(50) {
		activity := churntest.Random(rand.New(rand.NewPCG(seed, 1)))
		whole, err := history.New(activity, churntest.Window())
		require.NoError(t, err)
		before := describe(whole)
		fresh, err := history.New(activity, late)
		require.NoError(t, err)
		require.Equal(t, describe(fresh), describe(whole.From(late.Start)), "seed %d", seed)
		require.Equal(t, before, describe(whole), "seed %d", seed)
	}
}
