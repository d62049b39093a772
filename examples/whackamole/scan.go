package main

import (
	"cmp"
	"context"
	"flag"
	"os"
	"runtime/debug"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/cluster/clusterexec"
	"github.com/whackamole/whackamole/cluster/clusterhtml"
	"github.com/whackamole/whackamole/signature/ledger"
)

// longHistoryDays is where memory matters more than time, so the heap may grow by a quarter between collections, and not double.
const longHistoryDays = 1000

var scanCommand = command{
	name:    "scan",
	summary: "Rank the classes of bugs that keep coming back.",
	usage:   "[-git DIR]... [-repo OWNER/NAME]... [-fixture FILE] [-days N | -since TIME|TAG] [-until TIME] [flags]",
	examples: []string{
		"scan -days 30",
		"scan -git ../shop -since v2.4 -html churn.html",
		"scan -repo acme/shop -record activity.json -json",
		"scan -git ../shop -git ../cart -repo more-repos.txt",
		"scan -days 365 -top 10 -analyst 'claude -p'",
	},
	run: runScan,
}

func runScan(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		from   sourceFlags
		fleet  fleetFlags
		format formatFlags
		kept   ledgerFlags
		opts   cluster.Options
		reader readerFlags
	)
	from.define(flags, 14)
	fleet.define(&from)
	format.define(flags)
	flags.IntVar(&opts.Top, "top", 3, "report this many clusters; in a fleet the default is 10")
	kept.define(flags, "")
	flags.IntVar(&opts.HistoryDays, "history", 0, "form classes over this many `DAYS` (default 365 from a checkout, and the window from GitHub alone)")
	flags.StringVar(&opts.Path, "path", "", "scan only the directory `DIR` of the repository")
	flags.BoolVar(&opts.All, "all", false, "list every cluster, also those at or below the floor")
	flags.BoolVar(&opts.IssuesOnly, "issues-only", false, "form clusters from bug reports alone")
	flags.TextVar(&opts.Weights, "weights", churn.DefaultWeights(), "score with these `WEIGHTS`; any that are left out keep their defaults")
	flags.StringVar(&opts.RadarReport, "radar", "", "seed from this radar report `FILE`, not from the repository's newest")
	reader.define(flags, "analyst", "to regroup the fixes")
	groups := groupsFlag(flags)
	html := htmlFlag(flags)
	if err := parseOnlyFlags(flags, args, excludes("groups", "analyst prompt reply")); err != nil {
		return err
	}
	umbrellas, err := kept.options(ctx)
	if err != nil {
		return err
	}
	if *groups != "" {
		opts.Group, err = parseInput(ctx, *groups, cluster.SavedGroups)
	} else {
		opts.Group, err = chooseReader(ctx, reader, clusterexec.Analyst, cluster.PromptAnalyst)
	}
	if err != nil {
		return err
	}
	report, err := fleet.scan(ctx, &from, opts, func(ctx context.Context, src *source, opts cluster.Options) (*cluster.Report, error) {
		if max(src.window.Days(), opts.HistoryDays) > longHistoryDays && os.Getenv("GOGC") == "" {
			debug.SetGCPercent(25)
		}
		opts.Files = src.files(ctx)
		report, err := cluster.Scan(ctx, src, src.window, &opts)
		if err != nil {
			return nil, err
		}
		if err := ledger.Mark(ctx, src, report, &umbrellas); err != nil {
			report.Notes = append(report.Notes, "The classes' umbrellas are not shown: "+err.Error()+".")
		}
		return report, ctx.Err()
	})
	if err != nil {
		return err
	}
	return cmp.Or(format.print(report), writePage(*html, clusterhtml.WriteFile, report))
}

func groupsFlag(flags *flag.FlagSet) *string {
	return flags.String("groups", "", "regroup the fixes by `FILE`, a saved reply of the scan's analyst")
}
