package cluster_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
)

func Example() {
	now := time.Date(2026, 9, 15, 0, 0, 0, 0, time.UTC)
	fix := func(sha string, daysAgo int, title, file string) churn.Item {
		return churn.Item{
			Kind: churn.Commit, SHA: sha, Title: title, Files: []string{file},
			Events: []churn.Event{{Type: churn.Committed, At: now.AddDate(0, 0, -daysAgo)}},
		}
	}
	// Any source will do: gitsource, ghsource, a merge of them, or your own.
	source := &churn.Activity{Items: []churn.Item{
		fix("a1a1a1a", 12, "fix: stale price after reload", "cache/price.go"),
		fix("b2b2b2b", 9, "fix: round tax to cents", "tax/round.go"),
		fix("c3c3c3c", 7, "fix: stale price in the cart", "cache/price.go"),
		fix("d4d4d4d", 4, "fix: log the owner", "cart/cart.go"),
		fix("e5e5e5e", 2, "fix: stale price at checkout", "cache/price.go"),
	}}

	report, err := cluster.Scan(context.Background(), source, churn.LastDays(now, 14), nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range report.Clusters {
		fmt.Println(c.Name, c.Signals.Score, c.Signature.Commits)
		fmt.Println(c.Links[0].Reason)
	}
	// Output:
	// stale price in cache/price.go 9 [a1a1a1a c3c3c3c e5e5e5e]
	// both in cache/price.go; both say "stale", "price"
}
