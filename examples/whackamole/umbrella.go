package main

import (
	"context"
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/signature/ledger"
	"github.com/whackamole/whackamole/umbrella"
)

var umbrellaCommand = command{
	name:    "umbrella",
	summary: "Draft one issue for the top cluster, and file it if you approve.",
	usage:   "[-git DIR] [-repo OWNER/NAME] [-fixture FILE] [-days N | -since TIME|TAG] [-until TIME] [-cluster N | -class N] [-file | -save DIR] [flags]",
	examples: []string{
		"umbrella -days 30 > draft.md",
		"umbrella -days 30 -body draft.md -file",
		"umbrella -git . -class 1 -save umbrellas",
		"umbrella -cluster 2 -analyst ./ask-model -redact Globex",
	},
	run: runUmbrella,
}

type umbrellaFlags struct {
	from                sourceFlags
	scan                cluster.Options
	opts                umbrella.Options
	json, file, noCI    bool
	kept                ledgerFlags
	analyst             readerFlags
	approve, body, save string
}

func (f *umbrellaFlags) define(flags *flag.FlagSet) {
	f.from.define(flags, 14)
	f.opts.Answers = map[string]string{}
	flags.IntVar(&f.opts.Cluster, "cluster", 1, "draft for the cluster in place `N`")
	flags.IntVar(&f.opts.Class, "class", 0, "draft for the long-running class in place `N`, over its whole history")
	flags.IntVar(&f.scan.HistoryDays, "history", 0, "form classes over this many `DAYS`, as scan does")
	flags.TextVar(&f.scan.Weights, "weights", churn.DefaultWeights(), "score with these `WEIGHTS`, as scan does")
	flags.StringVar(&f.scan.RadarReport, "radar", "", "seed from this radar report `FILE`, as scan does")
	flags.BoolVar(&f.json, "json", false, "print one JSON document")
	flags.BoolVar(&f.file, "file", false, `ask once, and file the issue if the answer is "file"`)
	flags.StringVar(&f.approve, "approve", "", "file the issue without asking, if it has this `DIGEST`")
	flags.StringVar(&f.body, "body", "", "use the edited draft in `FILE`")
	flags.StringVar(&f.save, "save", "", "keep the umbrella as a file in `DIR`, unless the class has one there")
	f.kept.define(flags, "")
	flags.StringVar(&f.opts.RootCause, "root-cause", "", "state the root cause in this `TEXT`; name two fixes to make it a pattern")
	f.analyst.define(flags, "analyst", "for the root cause")
	flags.StringVar((*string)(&f.opts.Disposition), "disposition", "", "honour a sanity check's `VERDICT`: defer or dismiss")
	flags.StringVar(&f.opts.Assessment, "assessment", "", "cite this `TEXT` as the reason for -disposition")
	flags.StringVar(&f.opts.Template, "template", "", "follow the issue template of this `NAME`")
	flags.Func("answer", "set a scale or a form's field, as `NAME=VALUE` (may be repeated)", func(answer string) error {
		name, value, ok := strings.Cut(answer, "=")
		if f.opts.Answers[name] = value; !ok {
			return errors.New("want NAME=VALUE")
		}
		return nil
	})
	listFlag(flags, &f.opts.Redact, "redact", "remove this `IDENTIFIER` from the draft")
	flags.BoolVar(&f.noCI, "no-ci", false, "skip the check for CI churn, which reads workflow runs")
}

func runUmbrella(ctx context.Context, flags *flag.FlagSet, args []string) (err error) {
	var f umbrellaFlags
	f.define(flags)
	groups := groupsFlag(flags)
	if err := parseOnlyFlags(flags, args, atMostOne("cluster class"), excludes("save", "file approve")); err != nil {
		return err
	}
	if f.file && f.approve == "" && slices.Contains([]string{f.body, f.from.fixture, f.kept.path, f.analyst.reply, *groups}, "-") {
		return usageError("-file reads its answer from standard input, so no other input can")
	}
	if f.opts.Class > 0 {
		f.opts.Cluster = 0
	}
	if f.opts.Analyst, err = chooseReader(ctx, f.analyst, umbrella.CommandAnalyst, umbrella.PromptAnalyst); err != nil {
		return err
	}
	if *groups != "" {
		if f.scan.Group, err = parseInput(ctx, *groups, cluster.SavedGroups); err != nil {
			return err
		}
	}
	src, err := f.from.open(ctx)
	if err != nil {
		return err
	}
	draft, err := f.draft(ctx, src)
	if err := f.from.finish(src, err); err != nil {
		return err
	}
	if f.json {
		err = printJSON(draft)
	} else {
		err = printText(draft.Markdown())
	}
	switch {
	case err != nil || draft.Issue == nil:
		return err
	case f.save != "":
		return saveDraft(ctx, f.save, draft)
	}
	note("\n" + draft.Summary())
	return f.fileDraft(ctx, src, draft)
}

func (f *umbrellaFlags) draft(ctx context.Context, src *source) (draft *umbrella.Draft, err error) {
	if _, err := os.Stat(f.save); err == nil && f.kept.folder == "" {
		f.kept.folder = f.save
	}
	kept, err := f.kept.options(ctx)
	if err != nil {
		return nil, err
	}
	for _, row := range kept.Earlier {
		if row.File == "" && (row.Repo == "" || strings.EqualFold(row.Repo, src.hubName)) {
			f.opts.Known = append(f.opts.Known, row.ID)
		}
	}
	f.opts.Source, f.opts.Files, f.opts.Folder = src, src.files(ctx), kept.Folder
	f.scan.Top, f.scan.Files = max(3, f.opts.Cluster, f.opts.Class), f.opts.Files
	report, err := cluster.Scan(ctx, src, src.window, &f.scan)
	if err == nil && len(report.Clusters)+f.opts.Class > 0 {
		err = f.gather(ctx, src)
	}
	if err == nil {
		draft, err = umbrella.Prepare(ctx, report, &f.opts)
	}
	if err != nil {
		return nil, err
	}
	if draft.Outcome == umbrella.NoPattern && f.opts.Class == 0 && len(report.Classes) > 0 {
		warn("there are long-running classes: -class 1 drafts for the first, " + report.Classes[0].Name)
	}
	if draft.Outcome == umbrella.Exists {
		kept.Only, kept.OnlyFiles = []churn.Ref{draft.Existing}, []string{draft.ExistingFile}
		end := slices.MinFunc([]time.Time{src.window.End, time.Now()}, time.Time.Compare)
		now, err := ledger.Rescore(ctx, src, churn.LastDays(end, ledger.DefaultDays), &kept)
		if err == nil && len(now.Umbrellas) > 0 {
			draft.LedgerRow = now.Umbrellas[0].String()
		}
		return draft, err
	}
	if src.hub == nil && draft.Issue != nil && len(draft.DraftOnly) == 0 {
		draft.DraftOnly = []string{"an activity file was read, and filing needs -repo"}
	}
	if f.body == "" {
		return draft, nil
	}
	body, err := readInput(ctx, f.body)
	if err != nil {
		return nil, err
	}
	return draft, draft.Edit(body)
}

// gather reads what only a draft needs.
func (f *umbrellaFlags) gather(ctx context.Context, src *source) (err error) {
	if src.local != nil {
		then, err := src.local.At(ctx, src.window.End)
		if err != nil {
			return err
		}
		f.opts.Files, f.opts.Code, f.opts.Blame = then.Files(ctx), then, then.Blame
	}
	if src.hub != nil {
		f.opts.Triage, err = src.hub.Triage(ctx)
	}
	if err != nil || f.noCI {
		return err
	}
	config, err := loadHealthConfig(ctx, "")
	if err == nil {
		f.opts.CI, err = src.ciChurn(ctx, &config.Churn)
	}
	if err != nil && ctx.Err() == nil {
		warn("CI churn is unavailable: " + err.Error())
	}
	return ctx.Err()
}
