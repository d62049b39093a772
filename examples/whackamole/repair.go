package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/umbrella/repair"
)

var repairCommand = command{
	name:    "repair",
	summary: "Fix a bug through gates that run the commands themselves.",
	usage:   "start TASK | next | run | accept | status [flags]",
	examples: []string{
		`repair start "Fix login email validation"`,
		"repair start -from spec/token-expiry.md -rigor lite",
		"repair accept",
		"repair next",
		"repair run -implementer ./agent.sh -reviewer ./agent.sh",
		"repair status -json",
	},
	steps: []command{
		{name: "start", usage: "(TASK | -from FILE) [flags]", summary: "Start a run in this folder, and draft its brief."},
		{name: "next", usage: "[flags]", summary: "Try the current gate. Status 3 if it stays shut."},
		{name: "run", usage: "[flags]", summary: "Pass gates until the run is complete or needs a person."},
		{name: "accept", usage: "[flags]", summary: "Allow the commands that came in with -from."},
		{name: "status", usage: "[flags]", summary: "Tell where the run stands, without running or writing anything."},
	},
	run: runRepair,
}

func runRepair(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var format formatFlags
	opts := repair.Options{Progress: progress{}.show}
	format.define(flags)
	slug := flags.String("slug", "", "work on the run of this `NAME` (default the current one)")
	from := flags.String("from", "", "start: draft the brief from this `FILE`, a diagnosis spec or an umbrella's body")
	flags.Func("rigor", "start: the `RIGOR`: lite, standard, deep or autonomous (default standard)", func(value string) error {
		opts.Rigor = repair.Rigor(strings.ToLower(value))
		if !slices.Contains([]repair.Rigor{repair.Lite, repair.Standard, repair.Deep, repair.Autonomous}, opts.Rigor) {
			return errors.New("it must be lite, standard, deep or autonomous")
		}
		return nil
	})
	flags.StringVar(&opts.Suite, "suite", "", "start: the `COMMAND` that runs every test (default by the kind of project)")
	flags.StringVar(&opts.Report, "report", "", "start: the `PATH` where the suite writes its report")
	flags.StringVar(&opts.Implementer, "implementer", "", "a `COMMAND` that gets the charter on standard input and does the work")
	flags.StringVar(&opts.Reviewer, "reviewer", "", "a `COMMAND` that gets the charter on standard input and prints the review")
	flags.DurationVar(&opts.Timeout, "timeout", 0, "end each command after this `TIME` (default 10m, and 1h for the suite and the workers)")
	operands, err := parseFlags(flags, args)
	if err != nil {
		return err
	}
	step, task, _ := strings.Cut(strings.TrimSpace(strings.Join(operands, " ")), " ")
	forStart := task+*from+string(opts.Rigor)+opts.Suite+opts.Report != ""
	var run *repair.Run
	switch {
	case step == "start" && (task+*from == "" || *slug != ""):
		return usageError("repair start takes a task, from which it makes the slug")
	case step == "start":
		run, err = startRepair(ctx, task, *from, &opts)
	case !slices.Contains([]string{"next", "run", "accept", "status"}, step):
		return usageError("repair needs a step: start, next, run, accept or status")
	case forStart:
		return usageError("only repair start takes a task, -from, -rigor, -suite or -report")
	default:
		run, err = repair.Open(".", *slug, &opts)
	}
	if err != nil {
		return err
	} else if step == "next" || step == "run" {
		return passGates(ctx, run, step == "run", format)
	}
	status, err := run.Status(ctx)
	if err == nil && step == "accept" {
		for _, command := range status.Unaccepted {
			warn("accepted: " + command)
		}
		if err = run.Accept(ctx, status.Unaccepted); err == nil {
			status, err = run.Status(ctx)
		}
	}
	if err != nil {
		return err
	}
	return format.print(status)
}

func startRepair(ctx context.Context, task, from string, opts *repair.Options) (_ *repair.Run, err error) {
	if from != "" {
		if opts.From, err = readInput(ctx, from); err != nil || strings.TrimSpace(opts.From) == "" {
			return nil, cmp.Or(err, fmt.Errorf("%s is empty", from))
		}
	}
	return repair.Start(ctx, ".", task, opts)
}

func passGates(ctx context.Context, run *repair.Run, all bool, format formatFlags) (err error) {
	var last *repair.Gate
	var printErr error
	if all {
		last, err = run.Drive(ctx, func(gate *repair.Gate) {
			if !format.json {
				printErr = cmp.Or(printErr, format.print(gate), printText("\n"))
			}
		})
	} else {
		last, err = run.Next(ctx)
	}
	if err == nil && (!all || format.json) {
		printErr = format.print(last)
	}
	if err = cmp.Or(err, printErr); err == nil && !last.Passed {
		return errRefused
	}
	return err
}
