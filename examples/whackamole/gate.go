package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/rubric"
	"github.com/whackamole/whackamole/rubric/gate"
	"github.com/whackamole/whackamole/rubric/linear"
)

var gateCommand = command{
	name:    "gate",
	summary: "Judge the flaky-fix plans that wait in a ticket queue.",
	usage:   "[-mode enforce|shadow] [-tickets DIR | -linear] [flags], or -mode backtest PATH...",
	examples: []string{
		"gate -mode shadow -tickets tickets",
		`gate -mode enforce -linear -project "Flaky tests" -judge "claude -p"`,
		"gate -prompt prompts/",
		"gate -reply replies/",
		"gate -monitor-ticket OPS-1 -monitor-start 2026-07-16 -monitor-end 2026-07-30",
		"gate -mode backtest old-plans",
	},
	run: runGate,
}

// gateFlags are the flags of gate. Most go straight into the library's options.
type gateFlags struct {
	opts         gate.Options
	folder       gate.FolderOptions
	monitor      gate.Monitor
	fix          gate.FixForward
	dir, command string
	linear       bool
}

func (g *gateFlags) define(flags *flag.FlagSet) {
	flags.StringVar((*string)(&g.opts.Mode), "mode", string(rubric.Enforce), "work in `MODE`: enforce, shadow (only comment) or backtest (write nothing)")
	flags.StringVar(&g.dir, "tickets", "tickets", "keep the tickets as Markdown files in `DIR`")
	flags.StringVar(&g.folder.User, "user", "", "write to those files as `NAME` (default flaky-critic)")
	flags.BoolVar(&g.linear, "linear", false, "use Linear, with LINEAR_API_KEY")
	flags.StringVar(&g.opts.Project, "project", "", "take only tickets of the project `NAME`")
	flags.StringVar(&g.opts.Label, "label", "", "take tickets with this `LABEL` (default flaky-implementation)")
	flags.StringVar(&g.opts.State, "state", "", "take tickets in this `STATE` (default Triage)")
	flags.StringVar(&g.opts.ReleaseState, "release-state", "", "move approved tickets to `STATE` (default Todo)")
	timeFlag(flags, &g.opts.Since, "since", "compare with what people did from this `TIME` on (default 14 days ago)", churn.ParseStart)

	flags.StringVar(&g.monitor.Ticket, "monitor-ticket", "", "monitor new rules, and coordinate on the ticket `ID`")
	timeFlag(flags, &g.monitor.Start, "monitor-start", "start monitoring at this `TIME`", churn.ParseStart)
	timeFlag(flags, &g.monitor.End, "monitor-end", "end monitoring just before this `TIME`", churn.ParseStart)
	listFlag(flags, &g.monitor.Rules, "monitor-rule", "monitor the rule `ID`, in place of B8 and B5-prior-attempts")
	flags.Float64Var(&g.monitor.Threshold, "monitor-threshold", 0, "let this `SHARE` of plans bounce (default 0.25)")
	flags.StringVar(&g.monitor.Name, "monitor-name", "", "start the monitor's markers with `NAME` (default b8-prior-monitoring)")
	flags.StringVar(&g.monitor.Template, "monitor-template", "", "on a breach, ask for a change to this plan `TEMPLATE`")
	flags.StringVar(&g.command, "fix-command", "", "on a breach, run `CMD` to open a pull request, and file no ticket")
	flags.StringVar(&g.fix.Repo, "fix-repo", "", "expect that pull request in `OWNER/NAME`")
	flags.StringVar(&g.fix.Author, "fix-author", "", "expect that pull request from `LOGIN`")
}

func runGate(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		g      gateFlags
		rules  rubricFlags
		format formatFlags
	)
	g.define(flags)
	rules.define(flags)
	format.define(flags)
	paths, err := parseFlags(flags, args, excludes("linear", "tickets user"), g.check)
	if err != nil {
		return err
	}
	files := &exchange{readerFlags: rules.judge}
	if isFolder(files.reply) {
		rules.judge.reply = "" // it is read ticket by ticket
	}
	if g.opts.Review, err = rules.options(ctx); err != nil {
		return err
	}
	twoSteps := files.prompt+files.reply != ""
	if twoSteps {
		files.single, g.opts.Review.Judge, g.opts.DryRun = g.opts.Review.Judge, files.judge, files.prompt != ""
	}
	if g.opts.Review.Judge == nil {
		warn("with no -judge, no plan can be approved")
	}
	digest, err := g.run(ctx, paths)
	if err != nil {
		return err
	}
	if !g.opts.DryRun {
		err = format.print(digest)
	}
	if len(digest.Failures) > 0 {
		err = errors.Join(err, fmt.Errorf("not all was done: %s: %s", digest.Failures[0].ID, digest.Failures[0].Reason))
	}
	if twoSteps {
		err = errors.Join(err, files.finish())
	}
	return err
}

// check is the rule on flags that do not go together. It puts the monitor's together.
func (g *gateFlags) check(l commandLine) string {
	l.flags.Visit(func(f *flag.Flag) {
		if strings.HasPrefix(f.Name, "fix-") {
			g.monitor.FixForward = &g.fix
		}
		if strings.HasPrefix(f.Name, "fix-") || strings.HasPrefix(f.Name, "monitor-") {
			g.opts.Monitor = &g.monitor
		}
	})
	if g.command != "" {
		g.fix.Open = gate.CommandOpener(g.command)
	}
	switch backtest := g.opts.Mode == rubric.Backtest; {
	case !backtest && g.opts.Mode != rubric.Enforce && g.opts.Mode != rubric.Shadow:
		return fmt.Sprintf("-mode is enforce, shadow or backtest, not %q", g.opts.Mode)
	case backtest && (g.opts.Monitor != nil || l.set("linear kb") != nil):
		return `a backtest sees only its files and a "kb" folder beside them: leave out -linear, -kb and monitoring`
	case !backtest && len(l.operands) > 0:
		return fmt.Sprintf("only a backtest takes paths such as %q: name a folder with -tickets", l.operands[0])
	}
	const all = 3
	return when(g.opts.Monitor != nil && len(l.set("monitor-ticket monitor-start monitor-end")) < all, "monitoring needs -monitor-ticket, -monitor-start and -monitor-end")
}

func (g *gateFlags) run(ctx context.Context, paths []string) (*gate.Digest, error) {
	g.opts.Progress = progress{}.show
	if g.opts.Mode == rubric.Backtest {
		if len(paths) == 0 {
			paths = []string{g.dir}
		}
		return gate.Backtest(ctx, paths, &g.opts)
	}
	tracker, err := g.tracker()
	if err != nil {
		return nil, err
	}
	return gate.Run(ctx, tracker, &g.opts)
}

func (g *gateFlags) tracker() (*gate.Tracker, error) {
	if g.linear {
		key := os.Getenv("LINEAR_API_KEY")
		if key == "" {
			return nil, errors.New("set LINEAR_API_KEY to the API key of the gate's user in Linear")
		}
		return linear.New(key, &linear.Options{BaseURL: os.Getenv("LINEAR_API_URL"), Warn: warn})
	}
	if now := g.opts.Review.Now; !now.IsZero() {
		g.folder.Now = func() time.Time { return now }
	}
	tracker, err := gate.Folder(g.dir, &g.folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no folder %q: name one with -tickets, or give -linear", g.dir)
	}
	return tracker, err
}
