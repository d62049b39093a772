package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/churn/fixture"
	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/gitsource"
)

// sourceFlags say what to read, and over which window.
type sourceFlags struct {
	git, branch, repo, fixture, record string
	until                              time.Time
	since                              string
	days                               int
	ciFailures                         bool
	github                             githubFlags
	flags                              *flag.FlagSet
}

func (f *sourceFlags) define(flags *flag.FlagSet, defaultDays int) {
	f.flags = flags
	flags.StringVar(&f.git, "git", "", "read the local repository in `DIR`; alone, it never uses the network")
	flags.StringVar(&f.branch, "branch", "", "read this `BRANCH` (default GitHub's default branch, or with git alone HEAD)")
	flags.StringVar(&f.repo, "repo", "", "read `OWNER/NAME` on GitHub")
	flags.StringVar(&f.fixture, "fixture", "", "replay the activity `FILE`")
	flags.StringVar(&f.record, "record", "", "save what was read as the activity `FILE`")
	untilFlag(flags, &f.until)
	flags.IntVar(&f.days, "days", defaultDays, "the window's length in days")
	flags.StringVar(&f.since, "since", "", "start the window at this `TIME` or tag")
	flags.BoolVar(&f.ciFailures, "ci-failures", false, "also read which suites failed in GitHub Actions, as evidence for clusters")
	f.github.define(flags)
}

// A source is what the flags chose.
type source struct {
	churn.Source
	window churn.Window
	// Those that are not read are nil.
	local      *gitsource.Repo
	hub        *ghsource.Source
	hubName    string
	hubOptions *ghsource.Options
	saved      *churn.Activity
	recorder   *fixture.Recorder
}

func (f *sourceFlags) openGit(ctx context.Context, branch string) (*gitsource.Repo, error) {
	return gitsource.Open(ctx, f.git, &gitsource.Options{Branch: branch, Progress: f.github.bar.show})
}

// read opens the source, hands it to use, and saves the recording.
func read[R any](ctx context.Context, f *sourceFlags, use func(*source) (R, error)) (result R, err error) {
	s, err := f.open(ctx)
	if err != nil {
		return result, err
	}
	result, err = use(s)
	return result, f.finish(s, err)
}

// open reads what the flags name: with none, the current checkout and its remote.
// Beside a checkout, an activity file takes GitHub's place.
func (f *sourceFlags) open(ctx context.Context) (s *source, err error) {
	s = &source{}
	if f.git != "" || f.repo+f.fixture == "" {
		if s.local, err = f.openGit(ctx, f.branch); err != nil {
			return nil, err
		}
	}
	switch {
	case f.fixture != "":
		s.saved, err = parseStream(ctx, f.fixture, fixture.Read)
	case f.repo != "":
		err = f.openGitHub(ctx, s, f.repo)
	case f.git == "" && isNetworked(s.local.RemoteURL()):
		err = f.openGitHub(ctx, s, s.local.RemoteURL())
	}
	if err != nil {
		return nil, err
	}
	var sources []churn.Source
	if s.local != nil {
		sources = append(sources, s.local)
	}
	if s.saved != nil {
		sources = append(sources, s.saved)
	} else if s.hub != nil {
		if sources = append(sources, s.hub); f.ciFailures {
			sources = append(sources, s.hub.Failures())
		}
	}
	if s.Source = churn.Merge(sources...); f.record != "" {
		s.recorder = fixture.Record(s.Source)
		s.Source = s.recorder
	}
	s.window, err = f.window(ctx, s)
	return s, cmp.Or(err, s.window.Validate())
}

// A fleet gets each of these once.
var (
	warnNoToken = sync.OnceFunc(func() {
		warn("no GitHub token, so only git is read: GH_TOKEN would add issues, reopens, comments and days open")
	})
	warnRateLimit = sync.OnceFunc(func() { warn("no GitHub token, so GitHub allows 60 requests an hour: set GH_TOKEN for 5,000") })
)

// openGitHub adds -repo, or else the checkout's remote if there is a token for it.
// Beside a checkout, a repository that cannot be read without a token is left out.
func (f *sourceFlags) openGitHub(ctx context.Context, s *source, where string) error {
	name, opts, err := f.github.options(ctx, where)
	switch isRemote := f.repo == ""; {
	case err != nil && isRemote:
		warn("only git is read: " + err.Error())
		return ctx.Err()
	case err != nil:
		return err
	case opts.Token == "" && isRemote:
		warnNoToken()
		return nil
	}
	opts.Branch = strings.TrimPrefix(f.branch, "origin/")
	hub, err := ghsource.New(name, opts)
	if err != nil {
		return err
	}
	if s.local != nil {
		switch branch, err := hub.Branch(ctx); {
		case err != nil && opts.Token == "":
			warnNoToken()
			return nil
		case err != nil:
			return fmt.Errorf(`%w ("-git ." reads the checkout alone)`, err)
		case f.branch == "":
			f.follow(ctx, s, branch)
		}
	}
	if s.hub, s.hubName, s.hubOptions = hub, name, opts; opts.Token == "" {
		warnRateLimit()
	}
	return ctx.Err()
}

// follow reads GitHub's default branch in the checkout too, if it is there: the
// commits of a topic branch have not landed.
func (f *sourceFlags) follow(ctx context.Context, s *source, branch string) {
	for _, refs := range []string{"refs/heads/", "refs/remotes/origin/"} {
		if local, err := f.openGit(ctx, refs+branch); err == nil {
			s.local = local
			return
		}
	}
}

// isNetworked is false for no remote, and for one that is a folder.
func isNetworked(remote string) bool {
	return strings.Contains(remote, ":") && !filepath.IsAbs(remote) && !strings.HasPrefix(remote, "file:")
}

// window returns the one that the flags chose, or else the one that an activity file recorded.
func (f *sourceFlags) window(ctx context.Context, s *source) (churn.Window, error) {
	if s.saved != nil && !s.saved.Window.IsZero() && !given(f.flags, "until") {
		if f.until = s.saved.Window.End; f.since == "" && !given(f.flags, "days") {
			return s.saved.Window, nil
		}
	}
	if f.since == "" {
		return churn.LastDays(f.until, f.days), nil
	}
	start, notTime := churn.ParseStart(f.since)
	notTag := fmt.Errorf("an activity file has no tag %q", f.since)
	if notTime != nil && s.local != nil {
		start, notTag = s.local.TagTime(ctx, f.since)
	}
	if notTime != nil && notTag != nil && s.hub != nil { // a checkout in CI has no tags
		start, notTag = s.hub.TagTime(ctx, f.since)
	}
	if notTime != nil && notTag != nil {
		return churn.Window{}, fmt.Errorf("-since: %w, and %w", notTag, notTime)
	}
	return churn.Window{Start: start, End: f.until}, nil
}

// files returns the repository's files, or nil for an activity file alone.
func (s *source) files(ctx context.Context) fs.FS {
	switch {
	case s.local != nil:
		return s.local.Files(ctx)
	case s.hub != nil:
		return s.hub.Files(ctx)
	}
	return nil
}

// finish ends a reading that returned err, and saves the recording.
func (f *sourceFlags) finish(s *source, err error) error {
	if err != nil || s.recorder == nil {
		return err
	}
	return s.recorder.Save(f.record)
}
