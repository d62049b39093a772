package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/cluster/clusterhtml"
)

var rollupCommand = command{
	name:     "rollup",
	summary:  "Rank the saved JSON reports of many scans as one fleet.",
	usage:    "FILE|DIR... [flags]",
	examples: []string{"rollup reports/ -html fleet.html", "rollup shop.json cart.json -top 5 -markdown"},
	run:      runRollup,
}

func runRollup(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		format formatFlags
		opts   cluster.FleetOptions
	)
	format.define(flags)
	flags.IntVar(&opts.Top, "top", cluster.FleetTop, "report this many clusters, and as many long-running classes")
	flags.BoolVar(&opts.All, "all", false, "list every cluster that the reports hold")
	html := htmlFlag(flags)
	paths, err := parseFlags(flags, args)
	if err != nil || len(paths) == 0 {
		return cmp.Or[error](err, usageError(`rollup needs the files that "scan -json" printed, or their folder`))
	}
	var parts []cluster.Part
	for _, path := range reportFiles(paths) {
		parts = append(parts, cluster.Part{Name: path, Report: func(ctx context.Context) (*cluster.Report, error) {
			report, err := parseStream(ctx, path, cluster.ReadReport)
			return report, cmp.Or(errors.Unwrap(err), err) // the gap has the path already
		}})
	}
	report, err := rankFleet(ctx, parts, &opts)
	if err != nil {
		return err
	}
	return cmp.Or(format.print(report), writePage(*html, clusterhtml.WriteFile, report))
}

// reportFiles replaces each folder with the JSON files under it. What cannot be
// listed, or holds none, stays in the list and so becomes a gap.
func reportFiles(paths []string) []string {
	var files []string
	for _, root := range paths {
		before := len(files)
		_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".json") {
				files = append(files, filepath.Join(root, name))
			}
			return nil
		})
		if len(files) == before {
			files = append(files, root)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
