package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/whackamole/whackamole/umbrella/diagnose"
)

// diagnoseFlags holds the flags of every step of diagnose.
type diagnoseFlags struct {
	format                 formatFlags
	slug, from, prediction string
	need, test             string
	older, newer           string // revisions
	tried                  []string
	adopt                  bool
	rank                   int
	opts                   diagnose.Options
	probe                  diagnose.Probe
	remedy                 diagnose.Remedy
}

// parse reads a step's name, flags and operands. Only the flags of every step may come before the name.
func (f *diagnoseFlags) parse(flags *flag.FlagSet, args []string) (step string, operands []string, err error) {
	f.format.define(flags)
	flags.StringVar(&f.slug, "slug", "", "work on the diagnosis of this `NAME` (default the current one)")
	flags.SetOutput(io.Discard)
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return "", nil, err
	} else if err != nil {
		return "", nil, usageError(err.Error())
	}
	if step = flags.Arg(0); !f.define(flags, step) {
		return "", nil, usageError(fmt.Sprintf("diagnose needs one of its steps, not %q", step))
	}
	if slices.Contains([]string{"no-loop", "spec", "clean", "finish", "status"}, step) {
		return step, nil, parseOnlyFlags(flags, flags.Args()[1:])
	}
	if operands, err = parseFlags(flags, flags.Args()[1:]); err != nil {
		return "", nil, err
	}
	f.rank, err = strconv.Atoi(append(operands, "")[0])
	switch {
	case err != nil && (step == "promote" || step == "probe"):
		return "", nil, usageError("give the number of a hypothesis")
	case given(flags, "n") && f.opts.Runs < 1 || f.opts.Parallel < 0 || f.opts.Timeout < 0:
		return "", nil, usageError("-n, -parallel and -timeout must be positive")
	case f.from != "" && len(operands) > 0:
		return "", nil, usageError("give a description or -from, not both")
	case step == "stress" && (f.test == "" || len(operands) > 1):
		return "", nil, usageError("diagnose stress takes -test and one package")
	case step == "bisect" && f.older == "":
		return "", nil, usageError("give -good")
	case step == "compare" && f.older == "":
		return "", nil, usageError("give -old")
	}
	return step, operands, nil
}

// define adds a step's own flags, and reports whether there is such a step.
func (f *diagnoseFlags) define(flags *flag.FlagSet, step string) bool {
	f.opts.Progress = progress{}.show
	switch step {
	case "start":
		flags.StringVar(&f.from, "from", "", "read the description, or an umbrella's body, from this `FILE`")
	case "stress":
		flags.StringVar(&f.test, "test", "", "the exact `NAME` of the test or subtest")
		flags.BoolVar(&f.adopt, "loop", false, "make the command that reproduces the failure the loop of the diagnosis")
		flags.DurationVar(&f.opts.Time, "time", 0, "search for at most this `TIME` (default 1m)")
		flags.IntVar(&f.opts.Parallel, "parallel", 0, "run `N` copies at once (default two for each CPU)")
		flags.DurationVar(&f.opts.Timeout, "timeout", 0, "fail a run that takes longer than this `TIME` (default 50 times the first, and at least 20s)")
		flags.StringVar(&f.opts.Symptom, "symptom", "", "count only the failures that print this `TEXT`")
		flags.StringVar(&f.opts.Tags, "tags", "", "build with these `TAGS`")
		listFlag(flags, &f.opts.Env, "env", "set `NAME=VALUE` for the test")
		listFlag(flags, &f.opts.Only, "only", "try only this `CONDITION`, such as alone, shuffle, load or race")
	case "no-loop":
		flags.StringVar(&f.need, "need", "artifact", "ask for `WHAT`: access, artifact or instrumentation")
		listFlag(flags, &f.tried, "tried", "record this `ATTEMPT`")
	case "hypothesis":
		flags.StringVar(&f.prediction, "prediction", "", "the `TEXT` of what it predicts, unless it reads \"If X, then Y\"")
	case "probe":
		flags.BoolVar(&f.probe.Worse, "worse", false, "predict that the bug shows more often, not that it disappears")
		flags.StringVar(&f.probe.Prints, "prints", "", "predict that a run which shows the bug prints this `TEXT`")
	case "bisect":
		flags.StringVar(&f.older, "good", "", "a `REVISION` without the bug")
		flags.StringVar(&f.newer, "bad", "HEAD", "a `REVISION` with the bug")
		flags.BoolVar(&f.opts.Timing, "timing", false, "look for the commit that made the command slower")
	case "compare":
		flags.StringVar(&f.older, "old", "", "the `REVISION` that is the baseline")
		flags.StringVar(&f.newer, "new", "", "the `REVISION` to compare with it (default the work tree)")
	case "spec":
		flags.StringVar(&f.remedy.Fix, "fix", "", "say in `TEXT` what will change")
		flags.StringVar(&f.remedy.RegressionTest, "test", "", "the regression test's `NAME`, or its command")
		listFlag(flags, &f.remedy.Criteria, "criterion", "add `TEXT` to the acceptance criteria")
		listFlag(flags, &f.remedy.Risks, "risk", "add `TEXT` to the related risks")
	case "loop", "promote", "clean", "finish", "status":
	default:
		return false
	}
	switch step {
	case "bisect", "compare":
		flags.StringVar(&f.opts.Setup, "setup", "", "run this `COMMAND` once in each checkout")
		fallthrough
	case "loop", "probe":
		flags.IntVar(&f.opts.Runs, "n", 0, "run the command `N` times (default 20 in a loop, elsewhere as its rate demands)")
		flags.IntVar(&f.opts.Parallel, "parallel", 0, "run `N` at once")
		flags.DurationVar(&f.opts.Timeout, "timeout", 0, "end a run and all that it started after this `TIME` (default 10m)")
		flags.StringVar(&f.opts.Symptom, "symptom", "", "take only the failures that print this `TEXT` for the bug")
		listFlag(flags, &f.opts.Env, "env", "set `NAME=VALUE` for the command")
	}
	return true
}
