package main

import (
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

func (f *sourceFlags) check() error {
	switch {
	case f.fixture != "" && f.repo != "":
		return usageError("give -fixture or -repo, not both")
	case f.since != "" && given(f.flags, "days"):
		return usageError("give -days or -since, not both")
	case f.days < 1:
		return usageError("-days must be 1 or more")
	}
	return nil
}

func (f *sourceFlags) openGit(ctx context.Context, branch string) (*gitsource.Repo, error) {
	return gitsource.Open(ctx, f.git, &gitsource.Options{Branch: branch, Progress: f.github.bar.show})
}

func (f *sourceFlags) open(ctx context.Context) (*source, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	s := &source{}
	var err error
	if f.fixture != "" {
		err = f.openSaved(ctx, s)
	} else {
		err = f.openLive(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	if s.window, err = f.window(ctx, s); err != nil {
		return nil, err
	}
	if f.record != "" {
		s.recorder = fixture.Record(s.Source)
		s.Source = s.recorder
	}
	return s, s.window.Validate()
}

// openSaved replays an activity file, which beside a checkout takes GitHub's place.
func (f *sourceFlags) openSaved(ctx context.Context, s *source) (err error) {
	if s.saved, err = loadActivity(ctx, f.fixture); err != nil || f.git == "" {
		s.Source = s.saved
		return err
	}
	s.local, err = f.openGit(ctx, f.branch)
	s.Source = churn.Merge(s.local, s.saved)
	return err
}

func loadActivity(ctx context.Context, path string) (*churn.Activity, error) {
	if path != "-" {
		return fixture.Load(path)
	}
	in, err := openInput(ctx, path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return fixture.Read(in)
}

func (f *sourceFlags) openLive(ctx context.Context, s *source) (err error) {
	if f.git != "" || f.repo == "" {
		if s.local, err = f.openGit(ctx, f.branch); err != nil {
			return err
		}
	}
	if f.repo != "" {
		err = f.openRepo(ctx, s)
	} else if f.git == "" {
		err = f.openRemote(ctx, s)
	}
	if both := s.local != nil && s.hub != nil; err == nil && both && f.branch == "" {
		err = f.followDefaultBranch(ctx, s)
	}
	var sources []churn.Source
	if s.local != nil {
		sources = append(sources, s.local)
	}
	if s.hub != nil {
		if sources = append(sources, s.hub); f.ciFailures {
			sources = append(sources, s.hub.Failures())
		}
	}
	s.Source = churn.Merge(sources...)
	return err
}

// followDefaultBranch reads GitHub's default branch in the checkout too, if it is
// there: the commits of a topic branch have not landed.
func (f *sourceFlags) followDefaultBranch(ctx context.Context, s *source) error {
	branch, err := s.hub.Branch(ctx)
	if err != nil {
		return err
	}
	for _, refs := range []string{"refs/heads/", "refs/remotes/origin/"} {
		if local, err := f.openGit(ctx, refs+branch); err == nil {
			s.local = local
			break
		}
	}
	return ctx.Err()
}

// A fleet gets each of these once.
var (
	warnNoToken = sync.OnceFunc(func() {
		warn("no GitHub token, so only git is read: GH_TOKEN would add issues, reopens, comments and days open")
	})
	warnRateLimit = sync.OnceFunc(func() { warn("no GitHub token, so GitHub allows 60 requests an hour: set GH_TOKEN for 5,000") })
)

// openRepo adds what -repo names. Beside a checkout, one that cannot be read
// without a token is left out.
func (f *sourceFlags) openRepo(ctx context.Context, s *source) error {
	name, opts, err := f.github.options(ctx, f.repo)
	if err == nil {
		err = f.connect(s, name, opts)
	}
	switch {
	case err != nil || opts.Token != "":
	case s.local != nil && reach(ctx, s.hub) != nil:
		s.hub, s.hubName, s.hubOptions = nil, "", nil
		warnNoToken()
	default:
		warnRateLimit()
	}
	return err
}

// openRemote adds the checkout's GitHub remote, if there is a token for it.
func (f *sourceFlags) openRemote(ctx context.Context, s *source) error {
	remote := s.local.RemoteURL()
	if !isNetworked(remote) {
		return nil
	}
	name, opts, err := f.github.options(ctx, remote)
	switch {
	case err != nil:
		warn("only git is read: " + err.Error())
		return ctx.Err()
	case opts.Token == "":
		warnNoToken()
		return nil
	}
	if err := f.connect(s, name, opts); err != nil {
		return err
	}
	if err := reach(ctx, s.hub); err != nil {
		return fmt.Errorf(`%w ("-git ." reads the checkout alone)`, err)
	}
	return nil
}

// isNetworked is false for no remote, and for one that is a folder.
func isNetworked(remote string) bool {
	return strings.Contains(remote, ":") && !filepath.IsAbs(remote) && !strings.HasPrefix(remote, "file:")
}

func (f *sourceFlags) connect(s *source, name string, opts *ghsource.Options) (err error) {
	opts.Branch = strings.TrimPrefix(f.branch, "origin/")
	s.hubName, s.hubOptions = name, opts
	s.hub, err = ghsource.New(name, opts)
	return err
}

// reach learns whether the repository can be read at all.
func reach(ctx context.Context, hub *ghsource.Source) error {
	_, err := hub.Branch(ctx)
	return err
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

// finish ends a reading that returned err: it clears the progress bar and saves the recording.
func (f *sourceFlags) finish(s *source, err error) error {
	f.github.bar.clear()
	if err != nil || s.recorder == nil {
		return err
	}
	return s.recorder.Save(f.record)
}
