package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/rubric"
)

var reviewCommand = command{
	name:    "review",
	summary: "Judge a plan, a diff or a pull request that fixes a flaky test.",
	usage:   "(-plan FILE | -diff FILE [-body FILE] | -repo OWNER/NAME -pr N | -print-rubric)",
	examples: []string{
		"review -plan plan.md",
		`review -plan plan.md -kb docs/root-causes -judge "claude -p" -json`,
		"review -plan plan.md -prompt prompt.txt",
		"review -plan plan.md -reply reply.txt",
		"review -diff change.diff -body description.md",
		"review -repo acme/shop -pr 430",
		"review -print-rubric",
	},
	run: runReview,
}

// rubricFlags are the flags that adjust a review.
type rubricFlags struct {
	amendments, knowledge string
	judge                 readerFlags
	opts                  rubric.Options
}

func (r *rubricFlags) define(flags *flag.FlagSet) {
	flags.StringVar(&r.amendments, "rubric", "", "amend the rubric with the YAML in `FILE`")
	flags.StringVar(&r.knowledge, "kb", "", "show the judge the likeliest of the Markdown entries on earlier attempts under `DIR`")
	r.judge.define(flags, "judge", "for the verdict, which code alone cannot approve")
	flags.DurationVar(&r.opts.JudgeTimeout, "judge-timeout", 2*time.Minute, "how long the judge may take")
	timeFlag(flags, &r.opts.Now, "now", "review as at this `TIME` (default now)", churn.ParseStart)
}

func (r *rubricFlags) options(ctx context.Context) (_ *rubric.Options, err error) {
	if r.amendments != "" {
		if r.opts.Rubric, err = rubric.Load(r.amendments); err != nil {
			return nil, err
		}
	}
	if r.knowledge != "" {
		if _, err := os.ReadDir(r.knowledge); err != nil {
			return nil, err
		}
		r.opts.KnowledgeBase = os.DirFS(r.knowledge)
	}
	r.opts.Judge, err = chooseReader(ctx, r.judge, rubric.CommandJudge, rubric.PromptJudge)
	return &r.opts, err
}

func runReview(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		rules  rubricFlags
		format formatFlags
		diff   diffFlags
	)
	plan := flags.String("plan", "", "judge the Markdown plan in `FILE`")
	printRubric := flags.Bool("print-rubric", false, "print the rubric as YAML, and judge nothing")
	rules.define(flags)
	format.define(flags)
	diff.define(flags)
	if err := parseOnlyFlags(flags, args); err != nil {
		return err
	}
	switch hasPlan := *plan != ""; {
	case hasPlan && diff.chosen(), *printRubric == (hasPlan || diff.chosen()):
		return usageError("give one of -plan FILE, -diff FILE, -repo OWNER/NAME and -print-rubric")
	case *printRubric && (format.json || format.markdown):
		return usageError("-print-rubric prints only YAML")
	case diff.label != "" && rules.judge.prompt+rules.judge.reply != "":
		return usageError("-prompt and -reply are for one pull request: give -pr in place of -label")
	case rules.judge.reply == "-" && slices.Contains([]string{*plan, diff.diff, diff.body}, "-"):
		return usageError("only one input can be standard input")
	}
	opts, err := rules.options(ctx)
	switch {
	case err != nil:
		return err
	case *printRubric:
		return printText(opts.Rubric.String())
	case *plan == "" && rules.knowledge != "":
		warn("-kb applies only to plans")
	}
	if write := opts.Judge; rules.judge.prompt != "" {
		opts.Judge = func(ctx context.Context, q rubric.Question) (rubric.Answer, error) {
			answer, err := write(ctx, q)
			return answer, fmt.Errorf("%w: %w", rubric.ErrPending, err)
		}
	}
	if *plan != "" {
		err = reviewPlan(ctx, *plan, opts, format)
	} else {
		err = diff.run(ctx, opts, format)
	}
	if rules.judge.prompt != "" && errors.Is(err, errRefused) {
		warn("no prompt was written, since no judge could change this verdict")
	}
	return err
}

func reviewPlan(ctx context.Context, path string, opts *rubric.Options, format formatFlags) error {
	text, err := readInput(ctx, path)
	if err != nil {
		return err
	}
	result, err := rubric.Review(ctx, rubric.Plan{Text: text}, opts)
	if err != nil {
		return err
	}
	if err := format.print(result); err != nil {
		return err
	}
	if result.Verdict != rubric.Approve {
		return errRefused
	}
	return nil
}
