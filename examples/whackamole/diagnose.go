package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"strings"

	"github.com/whackamole/whackamole/umbrella/diagnose"
)

var diagnoseCommand = command{
	name:    "diagnose",
	summary: "Get from a symptom to a root cause that was seen, not guessed.",
	usage:   "STEP [flags] [-- COMMAND...]",
	examples: []string{
		"diagnose loop -n 50 -- go test -run TestCheckout ./...",
		"diagnose stress -test TestCheckout ./cart",
		`diagnose start "the total is one cent short"`,
		`diagnose no-loop -need artifact -tried "replayed the request"`,
		`diagnose hypothesis "If the price is truncated, then rounding it makes the bug disappear"`,
		"diagnose promote 3",
		"diagnose probe 1",
		"diagnose bisect -good v1.4.0 -- go test -run TestCheckout ./...",
		"diagnose compare -old v1.4.0 -- ./bench.sh",
		`diagnose spec -fix "Round the price." -test TestRoundsUp`,
		"diagnose clean",
		"diagnose finish",
		"diagnose status",
	},
	steps: []command{
		{name: "start", usage: "[DESCRIPTION | -from FILE] [flags]", summary: "Answer a few questions, and give the bug a slug and a debug tag."},
		{name: "loop", usage: "[flags] [-- COMMAND...]", summary: "Run a reproduction many times, and measure how often it fails."},
		{name: "stress", usage: "-test NAME [flags] [PACKAGE]", summary: "Find the conditions under which a Go test fails, and the tests that pollute it."},
		{name: "no-loop", usage: "[flags]", summary: "Record that no loop can be built, and what is needed."},
		{name: "hypothesis", usage: "TEXT [flags]", summary: "Add a hypothesis at the end of the ranking."},
		{name: "promote", usage: "N [flags]", summary: "Move hypothesis N to the top."},
		{name: "probe", usage: "N [flags] [-- COMMAND...]", summary: "Test what hypothesis N predicts, with one variable changed."},
		{name: "bisect", usage: "-good REVISION [flags] [-- COMMAND...]", summary: "Find the commit that brought the bug. Status 3 if none is found."},
		{name: "compare", usage: "-old REVISION [flags] [-- COMMAND...]", summary: "Compare two revisions by failure rate, time and output."},
		{name: "spec", usage: "-fix TEXT -test NAME [flags]", summary: "Write the spec, once a hypothesis is confirmed."},
		{name: "clean", usage: "[flags]", summary: "List leftover debug lines. Status 3 if there are any."},
		{name: "finish", usage: "[flags]", summary: "Check everything after the fix. Status 3 if anything is left."},
		{name: "status", usage: "[flags]", summary: "Show the loop, the hypotheses and the next step."},
	},
	run: runDiagnose,
}

func runDiagnose(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var f diagnoseFlags
	step, operands, err := f.parse(flags, args)
	if err != nil {
		return err
	}
	result, err := f.run(ctx, step, operands)
	if errors.Is(err, diagnose.ErrRefused) {
		return cmp.Or(printText("Refused: "+err.Error()+"\n"), errRefused)
	} else if err != nil || result == nil {
		return err
	}
	cleanup, isCleanup := result.(*diagnose.Cleanup)
	bisection, isBisection := result.(*diagnose.Bisection)
	if isCleanup && !cleanup.Clean() || isBisection && bisection.Culprit == nil {
		err = errRefused
	}
	return cmp.Or(f.format.print(result), err)
}

const errNoCommand = usageError("give the command to run after --")

func (f *diagnoseFlags) run(ctx context.Context, step string, operands []string) (report, error) {
	switch step {
	case "start":
		return f.start(ctx, strings.Join(operands, " "))
	case "stress":
		return nil, f.runStress(ctx, strings.Join(operands, ""))
	case "clean":
		return diagnose.FindLeftovers(ctx, ".")
	case "loop", "bisect", "compare":
		return f.runCommand(ctx, step, operands)
	}
	d, err := diagnose.Open(".", f.slug)
	if err != nil {
		return nil, err
	}
	switch step {
	case "no-loop":
		return d, d.CannotLoop(ctx, diagnose.Need(f.need), f.tried...)
	case "hypothesis":
		return d, d.Hypothesize(ctx, strings.Join(operands, " "), f.prediction)
	case "promote":
		return d, d.Promote(ctx, f.rank)
	case "probe":
		f.probe.Command = operands[1:]
		return d.Probe(ctx, f.rank, f.probe, &f.opts)
	case "spec":
		return d, d.WriteSpec(ctx, f.remedy)
	case "finish":
		return d.Finish(ctx, &f.opts)
	}
	return d, nil
}

// runCommand does the steps that take a command, or else the loop of a diagnosis under way.
func (f *diagnoseFlags) runCommand(ctx context.Context, step string, command []string) (report, error) {
	opts := &f.opts
	if step == "loop" || len(command) == 0 {
		switch d, err := diagnose.Open(".", f.slug); {
		case f.slug == "" && (errors.Is(err, fs.ErrNotExist) || err == nil && d.Done):
		case err != nil:
			return nil, err
		case step == "loop":
			return d.Reproduce(ctx, command, opts)
		default:
			command, opts = d.LoopOptions(opts)
		}
	}
	switch {
	case len(command) == 0:
		return nil, errNoCommand
	case step == "bisect":
		return diagnose.Bisect(ctx, command, f.older, f.newer, opts)
	case step == "compare":
		return diagnose.Compare(ctx, command, f.older, f.newer, opts)
	}
	return diagnose.Loop(ctx, command, opts)
}

func (f *diagnoseFlags) start(ctx context.Context, description string) (_ report, err error) {
	if f.from != "" {
		description, err = readInput(ctx, f.from)
	}
	input, openErr := openInput(ctx, "-")
	if err = cmp.Or(err, openErr); err != nil {
		return nil, err
	}
	defer input.Close()
	interview, answers := diagnose.ParseInterview(description), bufio.NewScanner(input)
	for ; interview.Question() != ""; interview.Answer(answers.Text()) {
		if note(interview.Question() + "\n"); !answers.Scan() {
			break
		}
	}
	if answers.Err() != nil {
		return nil, answers.Err()
	}
	return diagnose.Start(ctx, ".", f.slug, interview)
}

// runStress prints its result before that is tried as the loop.
func (f *diagnoseFlags) runStress(ctx context.Context, pkg string) error {
	d, err := diagnose.Open(".", f.slug)
	if f.adopt && err != nil {
		return err
	}
	found, err := diagnose.Stress(ctx, pkg, f.test, &f.opts)
	if err != nil {
		return err
	} else if err := f.format.print(found); err != nil || !f.adopt || found.Command == "" {
		return err
	}
	const runs = 3 // the command does its own repeating
	loop, err := d.Reproduce(ctx, []string{found.Command}, &diagnose.Options{Runs: runs, Symptom: f.opts.Symptom, Progress: f.opts.Progress})
	if err != nil || d.Loop != loop {
		return cmp.Or(err, errors.New("the command did not become the loop: it must fail twice in the same way, before any probe"))
	}
	warn(fmt.Sprintf("the command is now the loop of %s: it failed in %d of %d runs", d.Slug, loop.Reproduced, loop.Runs))
	return nil
}
