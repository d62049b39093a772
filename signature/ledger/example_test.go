package ledger_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/signature"
	"github.com/whackamole/whackamole/signature/ledger"
)

func ExampleRescore() {
	day := func(n int) time.Time { return time.Date(2026, 9, n, 0, 0, 0, 0, time.UTC) }
	sig := signature.Signature{Cluster: "stale-price", Paths: []string{"cache/"}, Issues: []churn.Ref{{Number: 421}, {Number: 425}}}
	// Any churn.Source will do: GitHub, a saved file, or your own.
	source := &churn.Activity{Items: []churn.Item{
		{
			Kind: churn.Issue, Number: 591, Title: "Umbrella: the cache outlives a reload",
			Body:   "- [x] **Fix:** drop the cache on reload, #602\n\n" + sig.String(),
			Events: []churn.Event{{Type: churn.Opened, At: day(13)}},
		},
		{Kind: churn.Issue, Number: 421, Events: []churn.Event{{Type: churn.Opened, At: day(11)}, {Type: churn.Closed, At: day(12)}}},
		{Kind: churn.Issue, Number: 425, Events: []churn.Event{{Type: churn.Opened, At: day(12)}, {Type: churn.Closed, At: day(13)}}},
		{Kind: churn.Pull, Number: 602, Events: []churn.Event{{Type: churn.Merged, At: day(15)}}},
	}}

	var opts ledger.Options
	for _, now := range []time.Time{day(22), day(29)} {
		report, err := ledger.Rescore(context.Background(), source, churn.LastDays(now, ledger.DefaultDays), &opts)
		if err != nil {
			log.Fatal(err)
		}
		row := report.Umbrellas[0].Row
		fmt.Println(row.ID, row.State, row.QuietOn)
		opts.Earlier = []ledger.Row{row} // Update does this through a file
	}
	// Output:
	// #591 holding [2026-09-22]
	// #591 solved [2026-09-22 2026-09-29]
}
