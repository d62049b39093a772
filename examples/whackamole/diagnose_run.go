package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/whackamole/whackamole/umbrella/diagnose"
)

// This file has the steps of diagnose that run a command.

const errNoCommand = usageError("give the command to run after --")

func (s *diagnoseStep) loop(ctx context.Context) error {
	command, err := s.parseRunning()
	if err != nil {
		return err
	}
	d, err := s.underWay()
	switch {
	case err != nil:
		return err
	case d != nil:
		return s.print(d.Reproduce(ctx, command, &s.opts))
	case len(command) == 0:
		return errNoCommand
	}
	return s.print(diagnose.Loop(ctx, command, &s.opts))
}

func (s *diagnoseStep) stress(ctx context.Context) error {
	opts := diagnose.StressOptions{Progress: s.bar.show}
	test := s.flags.String("test", "", "the exact `NAME` of the test or subtest")
	adopt := s.flags.Bool("loop", false, "make the command that reproduces the failure the loop of the diagnosis")
	s.flags.DurationVar(&opts.Time, "time", 0, "search for at most this `TIME` (default 1m)")
	s.flags.IntVar(&opts.Parallel, "parallel", 0, "run `N` copies at once (default two for each CPU)")
	s.flags.DurationVar(&opts.Timeout, "timeout", 0, "fail a run that takes longer than this `TIME` (default 50 times the first, and at least 20s)")
	s.flags.StringVar(&opts.Symptom, "symptom", "", "count only the failures that print this `TEXT`")
	s.flags.StringVar(&opts.Tags, "tags", "", "build with these `TAGS`")
	listFlag(s.flags, &opts.Env, "env", "set `NAME=VALUE` for the test")
	listFlag(s.flags, &opts.Only, "only", "try only this `CONDITION`, such as alone, shuffle, load or race")
	packages, err := parseFlags(s.flags, s.args)
	if err != nil {
		return err
	} else if *test == "" || len(packages) > 1 {
		return usageError("diagnose stress takes -test and one package")
	}
	var d *diagnose.Diagnosis
	if *adopt {
		if d, err = diagnose.Open(".", s.slug); err != nil {
			return err
		}
	}
	found, err := diagnose.Stress(ctx, strings.Join(packages, ""), *test, &opts)
	if err = s.print(found, err); err != nil || d == nil || found.Command == "" {
		return err
	}
	const runs = 3 // the command does its own repeating
	loop, err := d.Reproduce(ctx, []string{found.Command}, &diagnose.Options{Runs: runs, Symptom: opts.Symptom, Progress: s.bar.show})
	if s.bar.clear(); err != nil {
		return err
	} else if d.Loop != loop {
		return errors.New("the command did not become the loop: it must fail twice in the same way, before any probe")
	}
	warn(fmt.Sprintf("the command is now the loop of %s: it failed in %d of %d runs", d.Slug, loop.Reproduced, loop.Runs))
	return nil
}

func (s *diagnoseStep) probe(ctx context.Context) error {
	var probe diagnose.Probe
	s.flags.BoolVar(&probe.Worse, "worse", false, "predict that the bug shows more often, not that it disappears")
	s.flags.StringVar(&probe.Prints, "prints", "", "predict that a run which shows the bug prints this `TEXT`")
	rank, command, err := takeRank(s.parseRunning())
	if err != nil {
		return err
	}
	d, err := diagnose.Open(".", s.slug)
	if err != nil {
		return err
	}
	probe.Command = command
	return s.print(d.Probe(ctx, rank, probe, &s.opts))
}

// parseRevisions is for the steps that visit other commits, with a command or with the diagnosis's loop.
func (s *diagnoseStep) parseRevisions(required string) ([]string, *diagnose.Options, error) {
	s.flags.StringVar(&s.opts.Setup, "setup", "", "run this `COMMAND` once in each checkout")
	command, err := s.parseRunning()
	if err == nil && !given(s.flags, required) {
		err = usageError("give -" + required)
	}
	if err != nil || len(command) > 0 {
		return command, &s.opts, err
	}
	d, err := s.underWay()
	if err != nil {
		return nil, nil, err
	} else if d == nil || d.Loop == nil {
		return nil, nil, errNoCommand
	}
	command, opts := d.LoopOptions(&s.opts)
	return command, opts, nil
}

func (s *diagnoseStep) bisect(ctx context.Context) error {
	good := s.flags.String("good", "", "a `REVISION` without the bug")
	bad := s.flags.String("bad", "HEAD", "a `REVISION` with the bug")
	s.flags.BoolVar(&s.opts.Timing, "timing", false, "look for the commit that made the command slower")
	command, opts, err := s.parseRevisions("good")
	if err != nil {
		return err
	}
	found, err := diagnose.Bisect(ctx, command, *good, *bad, opts)
	if err = s.print(found, err); err == nil && found.Culprit == nil {
		return errRefused
	}
	return err
}

func (s *diagnoseStep) compare(ctx context.Context) error {
	older := s.flags.String("old", "", "the `REVISION` that is the baseline")
	newer := s.flags.String("new", "", "the `REVISION` to compare with it (default the work tree)")
	command, opts, err := s.parseRevisions("old")
	if err != nil {
		return err
	}
	return s.print(diagnose.Compare(ctx, command, *older, *newer, opts))
}

func (s *diagnoseStep) finish(ctx context.Context) error {
	if err := parseOnlyFlags(s.flags, s.args); err != nil {
		return err
	}
	d, err := diagnose.Open(".", s.slug)
	if err != nil {
		return err
	}
	return s.printCleanup(d.Finish(ctx, &diagnose.Options{Progress: s.bar.show}))
}
