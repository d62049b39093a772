package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/cluster/clusterexec"
	"github.com/whackamole/whackamole/cluster/clusterhtml"
	"github.com/whackamole/whackamole/signature/ledger"
)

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
	html := flags.String("html", "", "also write the report as a web page to `FILE`")
	if err := parseOnlyFlags(flags, args); err != nil {
		return err
	}
	if opts.Top < 1 {
		return usageError("-top must be 1 or more")
	}
	umbrellas, err := kept.options(ctx, &from)
	if err != nil {
		return err
	}
	switch {
	case *groups == "":
		opts.Group, err = chooseReader(ctx, reader, clusterexec.Analyst, cluster.PromptAnalyst)
	case reader.command+reader.prompt+reader.reply != "":
		err = usageError("-groups is a saved reply, so give it without -analyst, -prompt and -reply")
	default:
		opts.Group, err = readGroups(ctx, *groups)
	}
	if err != nil {
		return err
	}
	report, err := fleet.scan(ctx, &from, opts, func(ctx context.Context, from *sourceFlags, opts cluster.Options) (*cluster.Report, error) {
		src, err := from.open(ctx)
		if err != nil {
			return nil, err
		}
		opts.Files = src.files(ctx)
		report, err := cluster.Scan(ctx, src, src.window, &opts)
		if err == nil {
			if failed := ledger.Mark(ctx, src, report, &umbrellas); failed != nil {
				report.Notes, err = append(report.Notes, "The classes' umbrellas are not shown: "+failed.Error()+"."), ctx.Err()
			}
		}
		return report, from.finish(src, err)
	})
	if err != nil {
		return err
	}
	if *html != "" {
		if err := clusterhtml.WriteFile(*html, report); err != nil {
			return err
		}
	}
	return format.print(report)
}

func groupsFlag(flags *flag.FlagSet) *string {
	return flags.String("groups", "", "regroup the fixes by `FILE`, a saved reply of the scan's analyst")
}

// readGroups returns nil if no file is named.
func readGroups(ctx context.Context, path string) (cluster.Grouper, error) {
	if path == "" {
		return nil, nil
	}
	reply, err := readInput(ctx, path)
	if err != nil {
		return nil, err
	}
	group, err := cluster.SavedGroups(reply)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return group, nil
}
