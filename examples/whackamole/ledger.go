package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/signature/ledger"
	"github.com/whackamole/whackamole/signature/ledger/ledgerhtml"
)

var ledgerCommand = command{
	name:    "ledger",
	summary: "Tell for every umbrella whether its fix has held.",
	usage:   "[-ledger FILE] [-umbrellas DIR] [-fail] [-git DIR] [-repo OWNER/NAME] [-fixture FILE] [-days N | -since TIME|TAG] [-until TIME] [flags]",
	examples: []string{
		"ledger -ledger LEDGER.md -fail",
		"ledger -git . -umbrellas umbrellas -ledger LEDGER.md -html ledger.html",
		"ledger -ledger LEDGER.md -dismiss 58d6f05 -confirm 591=640",
	},
	run: runLedger,
}

// ledgerFlags say where a team keeps its umbrellas and their rows.
type ledgerFlags struct{ path, folder string }

func (f *ledgerFlags) define(flags *flag.FlagSet, use string) {
	flags.StringVar(&f.path, "ledger", "", "read the umbrellas' earlier rows from the Markdown `FILE`"+use)
	flags.StringVar(&f.folder, "umbrellas", "", "also read the umbrellas that are saved in `DIR`")
}

// options reads the rows, and opens the folder.
func (f *ledgerFlags) options(ctx context.Context) (opts ledger.Options, err error) {
	if opts.Folder, err = openFolder(f.folder); err != nil {
		return opts, fmt.Errorf("-umbrellas: %w", err)
	}
	if f.path == "-" {
		opts.Earlier, err = parseInput(ctx, f.path, ledger.Parse)
	} else if f.path != "" {
		opts.Earlier, err = ledger.Load(f.path)
	}
	return opts, err
}

func judgementFlag(flags *flag.FlagSet, all *[]ledger.Judgement, name, usage string) {
	flags.Func(name, usage+"; write UMBRELLA=ITEM for one umbrella ("+repeatable+")", func(value string) (err error) {
		j := ledger.Judgement{Confirmed: name == "confirm"}
		if umbrella, item, both := strings.Cut(value, "="); both {
			j.Umbrella, value = umbrella, item
		}
		j.Item, err = churn.ParseRef(value)
		*all = append(*all, j)
		return err
	})
}

func runLedger(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		from       sourceFlags
		format     formatFlags
		kept       ledgerFlags
		judgements []ledger.Judgement
	)
	from.define(flags, ledger.DefaultDays)
	format.define(flags)
	kept.define(flags, ", and update it")
	judgementFlag(flags, &judgements, "dismiss", "remember that the suspect `ITEM` is no recurrence")
	judgementFlag(flags, &judgements, "confirm", "remember that `ITEM` is a recurrence")
	fail := flags.Bool("fail", false, "exit with status 3 if a class survived")
	html := flags.String("html", "", "also draw each umbrella's history as a web page in `FILE`")
	if err := parseOnlyFlags(flags, args); err != nil {
		return err
	}
	updates := kept.path != "" && kept.path != "-"
	if len(judgements) > 0 && !updates {
		return usageError("-dismiss and -confirm need -ledger FILE, which remembers them")
	}
	opts, err := kept.options(ctx)
	if err != nil {
		return err
	}
	src, err := from.open(ctx)
	if err != nil {
		return err
	}
	if opts.Judgements = judgements; src.local != nil {
		if opts.Code, err = src.local.At(ctx, src.window.End); err != nil {
			return err
		}
	}
	var report *ledger.Report
	if updates {
		report, err = ledger.Update(ctx, kept.path, src, src.window, &opts)
	} else if report, err = ledger.Rescore(ctx, src, src.window, &opts); err == nil {
		err = report.Err()
	}
	if report == nil {
		return err
	}
	var unscored []string
	for _, o := range report.Umbrellas {
		if o.Error != "" && !o.Unread {
			unscored = append(unscored, o.Name()+" was not scored: "+o.Error)
		}
	}
	format.warnOf(report.Gaps, unscored)
	survived := slices.ContainsFunc(report.Umbrellas, func(o ledger.Observation) bool { return o.State == ledger.Survived })
	err = errors.Join(err, from.finish(src, nil), format.print(report), writePage(*html, ledgerhtml.WriteFile, report))
	return cmp.Or(err, refusedIf(*fail && survived))
}
