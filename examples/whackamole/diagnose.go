package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"strconv"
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

// A diagnoseStep is one step of diagnose, with the flags that all steps share.
type diagnoseStep struct {
	flags  *flag.FlagSet
	args   []string
	format formatFlags
	slug   string
	opts   diagnose.Options
	bar    progress
}

func runDiagnose(ctx context.Context, flags *flag.FlagSet, args []string) error {
	s := &diagnoseStep{flags: flags}
	s.format.define(flags)
	flags.StringVar(&s.slug, "slug", "", "work on the diagnosis of this `NAME` (default the current one)")
	steps := map[string]func(context.Context) error{
		"start": s.start, "loop": s.loop, "stress": s.stress, "no-loop": s.noLoop, "hypothesis": s.hypothesis, "promote": s.promote, "probe": s.probe,
		"bisect": s.bisect, "compare": s.compare, "spec": s.spec, "clean": s.clean, "finish": s.finish, "status": s.status,
	}
	name, args, err := takeStep(flags, args)
	if err != nil {
		return err
	} else if steps[name] == nil {
		return usageError(fmt.Sprintf("diagnose has no step %q", name))
	}
	s.args = args
	err = steps[name](ctx)
	if s.bar.clear(); errors.Is(err, diagnose.ErrRefused) {
		return cmp.Or(printText("Refused: "+err.Error()+"\n"), errRefused)
	}
	return err
}

// takeStep splits off the name of a step. Only the flags of every step may come before it.
func takeStep(flags *flag.FlagSet, args []string) (name string, rest []string, err error) {
	flags.SetOutput(new(strings.Builder))
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return "", nil, err
	case err != nil:
		return "", nil, usageError(err.Error())
	case flags.NArg() == 0:
		return "", nil, usageError(flags.Name() + " needs a step")
	}
	return flags.Arg(0), flags.Args()[1:], nil
}

// parseRunning is for the steps that run a command.
func (s *diagnoseStep) parseRunning() ([]string, error) {
	s.flags.IntVar(&s.opts.Runs, "n", 0, "run the command `N` times (default 20 in a loop, elsewhere as its rate demands)")
	s.flags.IntVar(&s.opts.Parallel, "parallel", 0, "run `N` at once")
	s.flags.DurationVar(&s.opts.Timeout, "timeout", 0, "end a run and all that it started after this `TIME` (default 10m)")
	s.flags.StringVar(&s.opts.Symptom, "symptom", "", "take only the failures that print this `TEXT` for the bug")
	listFlag(s.flags, &s.opts.Env, "env", "set `NAME=VALUE` for the command")
	s.opts.Progress = s.bar.show
	operands, err := parseFlags(s.flags, s.args)
	if err == nil && (given(s.flags, "n") && s.opts.Runs < 1 || s.opts.Parallel < 0 || s.opts.Timeout < 0) {
		err = usageError("-n, -parallel and -timeout must be positive")
	}
	return operands, err
}

func (s *diagnoseStep) print(r report, err error) error {
	if s.bar.clear(); err != nil {
		return err
	}
	return s.format.print(r)
}

// on does a step on the diagnosis, and prints where that then stands.
func (s *diagnoseStep) on(step func(*diagnose.Diagnosis) error) error {
	d, err := diagnose.Open(".", s.slug)
	if err != nil {
		return err
	}
	return s.print(d, step(d))
}

// underWay returns the diagnosis that a free-standing step belongs to, or nil.
func (s *diagnoseStep) underWay() (*diagnose.Diagnosis, error) {
	d, err := diagnose.Open(".", s.slug)
	if s.slug == "" && (errors.Is(err, fs.ErrNotExist) || err == nil && d.Done) {
		return nil, nil
	}
	return d, err
}

func (s *diagnoseStep) start(ctx context.Context) error {
	from := s.flags.String("from", "", "read the description, or an umbrella's body, from this `FILE`")
	words, err := parseFlags(s.flags, s.args)
	text := strings.Join(words, " ")
	if err == nil && *from != "" {
		if text != "" {
			return usageError("give a description or -from, not both")
		}
		text, err = readInput(ctx, *from)
	}
	if err != nil {
		return err
	}
	interview := diagnose.ParseInterview(text)
	input, err := openInput(ctx, "-")
	if err != nil {
		return err
	}
	defer input.Close()
	for answers := bufio.NewScanner(input); interview.Question() != ""; interview.Answer(answers.Text()) {
		if fmt.Fprintln(os.Stderr, interview.Question()); !answers.Scan() {
			if err := answers.Err(); err != nil {
				return err
			}
			break
		}
	}
	return s.print(diagnose.Start(ctx, ".", s.slug, interview))
}

func (s *diagnoseStep) noLoop(ctx context.Context) error {
	var tried []string
	need := s.flags.String("need", "artifact", "ask for `WHAT`: access, artifact or instrumentation")
	listFlag(s.flags, &tried, "tried", "record this `ATTEMPT`")
	if err := parseOnlyFlags(s.flags, s.args); err != nil {
		return err
	}
	return s.on(func(d *diagnose.Diagnosis) error { return d.CannotLoop(ctx, diagnose.Need(*need), tried...) })
}

func (s *diagnoseStep) hypothesis(ctx context.Context) error {
	prediction := s.flags.String("prediction", "", "the `TEXT` of what it predicts, unless it reads \"If X, then Y\"")
	words, err := parseFlags(s.flags, s.args)
	if err != nil {
		return err
	}
	return s.on(func(d *diagnose.Diagnosis) error { return d.Hypothesize(ctx, strings.Join(words, " "), *prediction) })
}

func takeRank(operands []string, err error) (rank int, rest []string, _ error) {
	if err != nil {
		return 0, nil, err
	}
	if len(operands) > 0 {
		if rank, err := strconv.Atoi(operands[0]); err == nil {
			return rank, operands[1:], nil
		}
	}
	return 0, nil, usageError("give the number of a hypothesis")
}

func (s *diagnoseStep) promote(ctx context.Context) error {
	rank, _, err := takeRank(parseFlags(s.flags, s.args))
	if err != nil {
		return err
	}
	return s.on(func(d *diagnose.Diagnosis) error { return d.Promote(ctx, rank) })
}

func (s *diagnoseStep) spec(ctx context.Context) error {
	var remedy diagnose.Remedy
	s.flags.StringVar(&remedy.Fix, "fix", "", "say in `TEXT` what will change")
	s.flags.StringVar(&remedy.RegressionTest, "test", "", "the regression test's `NAME`, or its command")
	listFlag(s.flags, &remedy.Criteria, "criterion", "add `TEXT` to the acceptance criteria")
	listFlag(s.flags, &remedy.Risks, "risk", "add `TEXT` to the related risks")
	if err := parseOnlyFlags(s.flags, s.args); err != nil {
		return err
	}
	return s.on(func(d *diagnose.Diagnosis) error { return d.WriteSpec(ctx, remedy) })
}

func (s *diagnoseStep) status(context.Context) error {
	if err := parseOnlyFlags(s.flags, s.args); err != nil {
		return err
	}
	return s.print(diagnose.Open(".", s.slug))
}

func (s *diagnoseStep) clean(ctx context.Context) error {
	if err := parseOnlyFlags(s.flags, s.args); err != nil {
		return err
	}
	return s.printCleanup(diagnose.FindLeftovers(ctx, "."))
}

func (s *diagnoseStep) printCleanup(c *diagnose.Cleanup, err error) error {
	if err = s.print(c, err); err == nil && !c.Clean() {
		return errRefused
	}
	return err
}
