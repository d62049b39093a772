package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"io/fs"
	"time"

	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/flaky/flakyhtml"
	"github.com/whackamole/whackamole/ghsource"
)

var flakyCommand = command{
	name:    "flaky",
	summary: "Tell which CI jobs are flaky, which are broken, and what it costs.",
	usage:   "(-repo OWNER/NAME | -jobs FILE) [flags]",
	examples: []string{
		"flaky -repo acme/shop",
		"flaky -repo acme/shop -window-days 14 -exclude 'deploy*' -html flaky.html",
		"flaky -jobs jobs.jsonl -until 2026-09-30 -json",
	},
	run: runFlaky,
}

func runFlaky(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		github githubFlags
		format formatFlags
		until  time.Time
		set    flaky.JobOptions
	)
	repo := flags.String("repo", "", "read the runs of `OWNER/NAME` on GitHub")
	jobs := flags.String("jobs", "", "read GitHub's job objects from `FILE`")
	configPath := healthConfigFlag(flags)
	html := htmlFlag(flags)
	flags.IntVar(&set.WindowDays, "window-days", 0, "look back `N` days (default 30)")
	flags.IntVar(&set.WindowDays, "days", 0, "look back `N` days: the same as -window-days")
	flags.Float64Var(&set.Threshold, "threshold", 0, "call a job flaky from this failure `RATE` (default 0.10)")
	flags.StringVar(&set.Branch, "branch", "", "audit this `BRANCH` (default the repository's own)")
	listFlag(flags, &set.Include, "include", "audit only the jobs that match `GLOB`")
	listFlag(flags, &set.Exclude, "exclude", "leave out the jobs that match `GLOB`")
	untilFlag(flags, &until)
	github.define(flags)
	format.define(flags)
	if err := parseOnlyFlags(flags, args, exactlyOne("repo jobs", "flaky needs either -repo OWNER/NAME or -jobs FILE")); err != nil {
		return err
	}
	config, err := loadHealthConfig(ctx, *configPath)
	if err != nil {
		return err
	}
	var source flaky.RunSource
	if *jobs != "" {
		source, err = parseStream(ctx, *jobs, flaky.ReadJobs)
	} else {
		source, err = connect(ctx, github, *repo, ghsource.New)
	}
	if err != nil {
		return err
	}
	report, err := flaky.TriageJobs(ctx, source, until, overrideJobOptions(config.Jobs, set))
	if err != nil {
		return err
	}
	format.warnOf(report.Gaps, report.Warnings)
	return cmp.Or(format.print(report), writePage(*html, flakyhtml.WriteFile, report))
}

// overrideJobOptions lets each flag that was set replace its own key alone.
func overrideJobOptions(o, set flaky.JobOptions) *flaky.JobOptions {
	o.WindowDays, o.Threshold, o.Branch = cmp.Or(set.WindowDays, o.WindowDays), cmp.Or(set.Threshold, o.Threshold), cmp.Or(set.Branch, o.Branch)
	if set.Include != nil {
		o.Include = set.Include
	}
	if set.Exclude != nil {
		o.Exclude = set.Exclude
	}
	return &o
}

const defaultHealthConfig = "repo-health-config.md"

func healthConfigFlag(flags *flag.FlagSet) *string {
	return flags.String("config", "", "read settings from `FILE` (default "+defaultHealthConfig+", if it is here)")
}

// loadHealthConfig reads the file at path, or the default one if there is one.
func loadHealthConfig(ctx context.Context, path string) (*flaky.Config, error) {
	name := cmp.Or(path, defaultHealthConfig)
	config, err := parseInput(ctx, name, flaky.ParseConfig)
	switch {
	case path == "" && errors.Is(err, fs.ErrNotExist):
		return &flaky.Config{}, nil
	case err != nil:
		return nil, err
	case path == "":
		warn("using the settings in " + name)
	}
	warnEach(name+": ", config.Warnings)
	return config, nil
}
