package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/check"
	"github.com/whackamole/whackamole/gitsource"
)

var checkCommand = command{
	name:     "check",
	summary:  "Tell which known classes a change patches again, or adds a site to.",
	usage:    "(-diff FILE [-body FILE] | -commit REV | -base REV) [-git DIR] [-repo OWNER/NAME] [-fixture FILE] [-until TIME] [flags]",
	examples: []string{"check -base origin/main", "check -commit HEAD -umbrellas docs/umbrellas -markdown", "check -diff change.diff -body message.txt -fail"},
	run:      runCheck,
}

type checkFlags struct {
	from                     sourceFlags
	diff, body, commit, base string
}

func runCheck(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		f      checkFlags
		format formatFlags
		opts   check.Options
	)
	f.defineSource(flags)
	format.define(flags)
	flags.StringVar(&f.diff, "diff", "", "check the unified diff in `FILE`")
	flags.StringVar(&f.body, "body", "", "with -diff, the `FILE` with the change's title and description")
	flags.StringVar(&f.commit, "commit", "", "check the commit `REV` against the history before it")
	flags.StringVar(&f.base, "base", "", "check the commits that the branch has and `REV` lacks")
	folder := flags.String("umbrellas", "", "also use the umbrellas saved in `DIR`")
	asSARIF := flags.Bool("sarif", false, "print SARIF")
	fail := flags.Bool("fail", false, "exit with status 3 if there is a match")
	if err := parseOnlyFlags(flags, args); err != nil {
		return err
	}
	switch {
	case len(slices.DeleteFunc([]string{f.diff, f.commit, f.base}, func(s string) bool { return s == "" })) != 1:
		return usageError("check needs one of -diff FILE, -commit REV and -base REV")
	case f.body != "" && f.diff == "":
		return usageError("-body needs -diff")
	}
	if *folder != "" {
		opts.Folder = os.DirFS(*folder)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200) // a hook waits for the check, and nearly all that it allocates is needed to its end
	}
	result, err := f.run(ctx, &opts)
	if err != nil {
		return err
	}
	warnEach("", result.Warnings)
	if *asSARIF {
		err = result.WriteSARIF(stdout())
	} else {
		err = format.print(result)
	}
	return cmp.Or(err, refusedIf(*fail && len(result.Matches) > 0))
}

// defineSource leaves out the flags of a window, which a check does not have.
func (f *checkFlags) defineSource(flags *flag.FlagSet) {
	all := flag.NewFlagSet("", flag.ContinueOnError)
	f.from.define(all, 1)
	all.VisitAll(func(one *flag.Flag) {
		if !slices.Contains([]string{"days", "since", "record", "ci-failures"}, one.Name) {
			flags.Var(one.Value, one.Name, one.Usage)
		}
	})
	f.from.flags = flags
}

func (f *checkFlags) run(ctx context.Context, opts *check.Options) (*check.Result, error) {
	src, err := f.from.open(ctx)
	if err != nil {
		return nil, err
	}
	var change check.Change
	at, history := src.window.End, src.Source
	if f.diff == "" && src.local == nil {
		return nil, usageError("-commit and -base need a checkout: give -git DIR")
	}
	repo := src.local
	if repo != nil && src.hub != nil { // the source may follow the default branch, and the change is on this one
		if repo, err = f.from.openGit(ctx, f.from.branch); err != nil {
			return nil, err
		}
	}
	if repo != nil {
		p, err := f.propose(ctx, repo, &at)
		if err != nil {
			return nil, err
		}
		change, opts.Tree = check.Change{Commits: p.Commits, Hunks: p.Hunks}, p.After
		if p.Before != nil {
			history = src.withCheckout(p.Before)
		}
	}
	if f.diff != "" {
		if change, err = f.readDiff(ctx); err != nil {
			return nil, err
		}
	}
	result, err := check.Run(ctx, history, change, at, opts)
	return result, f.from.finish(src, err)
}

// propose reads the change from the checkout, which for a diff gives only the files. A commit is checked as of its own time.
func (f *checkFlags) propose(ctx context.Context, repo *gitsource.Repo, at *time.Time) (p *gitsource.Proposal, err error) {
	until := given(f.from.flags, "until")
	switch {
	case f.base != "":
		return repo.Since(ctx, f.base)
	case f.commit != "":
		if p, err = repo.Commit(ctx, f.commit); err == nil && !until {
			*at, err = repo.TagTime(ctx, f.commit)
		}
		return p, err
	case until:
		repo, err = repo.At(ctx, *at)
	}
	return &gitsource.Proposal{After: repo}, err
}

func (s *source) withCheckout(repo *gitsource.Repo) churn.Source {
	switch {
	case s.hub != nil:
		return churn.Merge(repo, s.hub)
	case s.saved != nil:
		return churn.Merge(repo, s.saved)
	}
	return repo
}

func (f *checkFlags) readDiff(ctx context.Context) (change check.Change, err error) {
	var diff, body string
	if diff, err = readInput(ctx, f.diff); err == nil && f.body != "" {
		body, err = readInput(ctx, f.body)
	}
	if err != nil {
		return change, err
	}
	if change, err = check.ParseDiff(diff, body); err != nil {
		err = fmt.Errorf("%s: %w", f.diff, err)
	}
	return change, err
}
