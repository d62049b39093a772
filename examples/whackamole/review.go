package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/ghsource/publish"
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
	if r.opts.KnowledgeBase, err = openFolder(r.knowledge); err != nil {
		return nil, err
	}
	r.opts.Judge, err = chooseReader(ctx, r.judge, rubric.CommandJudge, rubric.PromptJudge)
	return &r.opts, err
}

// reviewFlags choose what to judge.
type reviewFlags struct {
	plan, diff, body, repo, label string
	number                        int
	sarif                         bool
	check                         publish.CheckOptions
	github                        githubFlags
	format                        formatFlags
}

func (f *reviewFlags) define(flags *flag.FlagSet) {
	flags.StringVar(&f.plan, "plan", "", "judge the Markdown plan in `FILE`")
	flags.StringVar(&f.diff, "diff", "", "judge the unified diff in `FILE`")
	flags.StringVar(&f.body, "body", "", "with -diff, also judge the pull request's description in `FILE`")
	flags.StringVar(&f.repo, "repo", "", "read pull requests from `OWNER/NAME`")
	flags.IntVar(&f.number, "pr", 0, "judge pull request `N`")
	flags.StringVar(&f.label, "label", "", "judge every open pull request with this `LABEL`")
	flags.BoolVar(&f.check.Post, "post", false, "comment on each pull request, once for each head commit")
	flags.BoolVar(&f.sarif, "sarif", false, "print the findings on a diff or a pull request as SARIF")
	flags.Func("key-pattern", "require an attempt-to-fix key that matches `REGEXP` in the description", func(value string) (err error) {
		f.check.KeyPattern, err = regexp.Compile(value)
		return err
	})
	f.github.define(flags)
	f.format.define(flags)
}

var reviewRules = []rule{
	exactlyOne("plan diff repo print-rubric", "give one of -plan FILE, -diff FILE, -repo OWNER/NAME and -print-rubric"),
	needs("repo", "pr label"), atMostOne("pr label"), needs("pr label post", "repo"),
	needs("body", "diff"), needs("key-pattern", "body repo"), needs("sarif", "diff pr"),
	excludes("print-rubric", "json markdown"), excludes("prompt reply", "label"),
}

func runReview(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		f     reviewFlags
		rules rubricFlags
	)
	f.define(flags)
	rules.define(flags)
	printRubric := flags.Bool("print-rubric", false, "print the rubric as YAML, and judge nothing")
	if err := parseOnlyFlags(flags, args, reviewRules...); err != nil {
		return err
	}
	opts, err := rules.options(ctx)
	switch {
	case err != nil:
		return err
	case *printRubric:
		return printText(opts.Rubric.String())
	case f.plan == "" && rules.knowledge != "":
		warn("-kb applies only to plans")
	}
	if write := opts.Judge; rules.judge.prompt != "" {
		opts.Judge = func(ctx context.Context, q rubric.Question) (rubric.Answer, error) {
			answer, err := write(ctx, q)
			return answer, fmt.Errorf("%w: %w", rubric.ErrPending, err)
		}
	}
	f.check.Review = opts
	if err = f.review(ctx); rules.judge.prompt != "" && errors.Is(err, errRefused) {
		warn("no prompt was written, since no judge could change this verdict")
	}
	return err
}

func (f *reviewFlags) review(ctx context.Context) error {
	if f.repo != "" {
		return f.reviewPulls(ctx)
	}
	result, err := f.reviewFiles(ctx, f.check.Review)
	if err != nil {
		return err
	}
	return f.print(result, result)
}

func (f *reviewFlags) reviewFiles(ctx context.Context, opts *rubric.Options) (*rubric.Result, error) {
	text, err := readInput(ctx, f.plan+f.diff)
	switch {
	case err != nil:
		return nil, err
	case f.plan != "":
		return rubric.Review(ctx, rubric.Plan{Text: text}, opts)
	case f.body == "":
		return rubric.ReviewDiff(ctx, text, opts)
	}
	body, err := readInput(ctx, f.body)
	if err != nil {
		return nil, err
	}
	return rubric.ReviewPull(ctx, rubric.Pull{Body: body, Diff: text, KeyPattern: f.check.KeyPattern}, opts)
}

func (f *reviewFlags) reviewPulls(ctx context.Context) error {
	client, err := connect(ctx, f.github, f.repo, publish.New)
	if err != nil {
		return err
	}
	if f.label == "" {
		check, err := client.CheckPull(ctx, f.number, &f.check)
		if check == nil {
			return err
		}
		return cmp.Or(err, f.print(check, check.Result))
	}
	sweep, err := client.SweepPulls(ctx, f.label, &f.check)
	if err != nil {
		return err
	}
	if len(sweep.Failures) > 0 {
		err = fmt.Errorf("not all was done: %s", sweep.Failures[0].Reason)
	}
	return cmp.Or(f.format.print(sweep), err, refusedIf(!sweep.Approved()))
}

// print prints r, which holds result, and refuses unless that is an approval.
func (f *reviewFlags) print(r report, result *rubric.Result) error {
	warnEach("", result.Warnings)
	verdict := refusedIf(result.Verdict != rubric.Approve)
	if f.sarif {
		return cmp.Or(result.WriteSARIF(stdout()), verdict)
	}
	return cmp.Or(f.format.print(r), verdict)
}
