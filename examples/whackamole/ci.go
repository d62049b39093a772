package main

import (
	"cmp"
	"context"
	"flag"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/flaky"
)

var ciCommand = command{
	name:     "ci",
	summary:  "Check the eight signs that CI costs more than it protects.",
	usage:    "[-git DIR] [-repo OWNER/NAME] [flags]",
	examples: []string{"ci -git . -repo acme/shop", "ci -lane ci.yml -frozen-since 2026-09-01 -markdown"},
	run:      runCI,
}

func runCI(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		from   sourceFlags
		format formatFlags
		frozen time.Time
	)
	from.define(flags, 14)
	format.define(flags)
	configPath := healthConfigFlag(flags)
	lane := flags.String("lane", "", "the name or file of the `WORKFLOW` that gates the default branch (default the one that pushes and merge queues ran most)")
	timeFlag(flags, &frozen, "frozen-since", "declare a freeze on new test suites from this `TIME` on", churn.ParseStart)
	if err := parseOnlyFlags(flags, args); err != nil {
		return err
	}
	config, err := loadHealthConfig(ctx, *configPath)
	if err != nil {
		return err
	}
	opts := &config.Churn
	opts.Lane, opts.FrozenSince = cmp.Or(*lane, opts.Lane), cmp.Or(frozen, opts.FrozenSince)
	report, err := read(ctx, &from, func(s *source) (*flaky.ChurnReport, error) { return s.ciChurn(ctx, opts) })
	if err != nil {
		return err
	}
	return format.print(report)
}

// ciChurn checks for CI churn with all that s can read.
func (s *source) ciChurn(ctx context.Context, opts *flaky.ChurnOptions) (*flaky.ChurnReport, error) {
	sources := flaky.ChurnSources{Commits: s.Source, Issues: s.Source, Files: s.files(ctx), Clusters: s.ciClusters}
	if s.hub != nil {
		sources.Runs, sources.Pulls, sources.Paths = s.hub, s.hub.PullQueue, s.hub.PathsAt
	}
	if s.local != nil {
		sources.Commits, sources.Paths = s.local, s.local.PathsAt
	}
	return flaky.CheckChurn(ctx, sources, s.window, opts)
}

func (s *source) ciClusters(ctx context.Context, w churn.Window) (signals []churn.Signals, gaps []churn.Gap, err error) {
	report, err := cluster.Scan(ctx, s.Source, w, &cluster.Options{All: true})
	if err != nil {
		return nil, nil, err
	}
	for _, c := range report.Clusters {
		if c.CIShaped {
			signals = append(signals, c.Signals)
		}
	}
	if slices.Contains(report.NotMeasured, churn.Issues) {
		signals = append(signals, churn.Signals{}) // for the clusters that git alone cannot show
	}
	return signals, report.Gaps, nil
}
