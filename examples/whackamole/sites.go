package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/sites"
	"github.com/whackamole/whackamole/gitsource"
)

var sitesCommand = command{
	name:     "sites",
	summary:  "Show the edit that a class's fixes share, and the places that still lack it.",
	usage:    "-signature FILE [-git DIR] [-branch REV] [flags]",
	examples: []string{"sites -signature umbrella.md", "sites -signature umbrella.md -git ../shop -branch v2.1.0 -fail"},
	run:      runSites,
}

func runSites(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var format formatFlags
	format.define(flags)
	path := flags.String("signature", "", "the `FILE` with the signature, bare or in an issue's body")
	dir := flags.String("git", "", "read the local repository in `DIR`")
	branch := flags.String("branch", "", "look for sites in this `REVISION` (default HEAD)")
	fail := flags.Bool("fail", false, "exit with status 3 if a place still lacks the edit")
	if err := parseOnlyFlags(flags, args); err != nil {
		return err
	}
	if *path == "" {
		return usageError("sites needs -signature FILE")
	}
	sig, err := readSignature(ctx, *path)
	if err != nil {
		return err
	}
	repo, err := gitsource.Open(ctx, *dir, &gitsource.Options{Branch: *branch, Progress: progress{}.show})
	if err != nil {
		return err
	}
	var fixes churn.Source = repo
	if head, err := gitsource.Open(ctx, *dir, nil); err == nil && *branch != "" { // the revision may be older than they are
		fixes = churn.Merge(repo, head)
	}
	result, err := sites.Explore(ctx, fixes, repo, sig.Commits)
	if err != nil {
		return err
	}
	switch err := format.print(result); {
	case err != nil || !*fail:
		return err
	case result.Read < 2:
		return fmt.Errorf("%s: this repository has the patches of fewer than two of its commits", *path)
	case len(result.Sites) > 0:
		return errRefused
	}
	return nil
}
