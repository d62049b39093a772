package main

import (
	"cmp"
	"context"
	"flag"
	"time"

	"github.com/whackamole/whackamole/ghsource"
)

// githubFlags are the flags of every command that talks to GitHub.
type githubFlags struct {
	noCache bool
	maxWait time.Duration
	bar     progress
}

func (g *githubFlags) define(flags *flag.FlagSet) {
	flags.BoolVar(&g.noCache, "no-cache", false, "neither read nor write the cache of GitHub's replies")
	flags.DurationVar(&g.maxWait, "max-wait", 5*time.Minute, "wait at most this `DURATION` for GitHub's rate limit")
}

// options returns the OWNER/NAME of where, which may be a URL, and how to reach it.
func (g *githubFlags) options(ctx context.Context, where string) (string, *ghsource.Options, error) {
	repo, opts, err := ghsource.Discover(ctx, where)
	if err != nil {
		return "", nil, err
	}
	if g.noCache {
		opts.CacheDir = ""
	}
	opts.MaxWait = cmp.Or(g.maxWait, -1) // on the command line 0 means 0
	opts.Progress = g.bar.show
	opts.Warn = warn
	return repo, opts, nil
}

// connect returns the source or the client that open makes for where.
func connect[T any](ctx context.Context, g githubFlags, where string, open func(string, *ghsource.Options) (T, error)) (none T, _ error) {
	repo, opts, err := g.options(ctx, where)
	if err != nil {
		return none, err
	}
	return open(repo, opts)
}
