package main

import (
	"cmp"
	"context"
	"flag"
	"io"
	"runtime/debug"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/flaky/flakyhtml"
	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/gitsource"
)

var testsCommand = command{
	name:    "tests",
	summary: "Tell which tests are flaky, from JUnit XML or go test -json.",
	usage:   "(PATH... | -repo OWNER/NAME -run ID) [-history FILE -sha COMMIT] [flags]",
	examples: []string{
		"tests build/test-results artifacts.zip",
		"tests - < go-test.jsonl",
		"tests -repo acme/shop -run 1234567890 -json",
		"tests go-test.jsonl -history history.json -sha HEAD -fail",
		"tests -history history.json -merge shard-2.json -html tests.html",
	},
	run: runTests,
}

func runTests(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		github githubFlags
		format formatFlags
		opts   = flaky.TestOptions{Progress: github.bar.show}
	)
	repo := flags.String("repo", "", "read the artifacts of a run of `OWNER/NAME` on GitHub")
	run := flags.Int64("run", 0, "the `ID` of that workflow run")
	sha := flags.String("sha", "", "all the PATHs tested this `COMMIT`, so a failure and a pass in one leg of the matrix prove a flake")
	leg := flags.String("leg", "", "the `NAME` of the matrix's leg that the PATHs come from, if their names do not say")
	git := flags.String("git", "", "take the order of commits, paths and owners from the repository in `DIR` (default the current one, if any)")
	html := htmlFlag(flags)
	fail := flags.Bool("fail", false, "exit with status 3 for a failure that is no known flake, and for a gap")
	flags.StringVar(&opts.History, "history", "", "add the reports to the history in `FILE`, and judge tests over all its runs")
	listFlag(flags, &opts.Merge, "merge", "also add the history in `FILE` to it")
	flags.IntVar(&opts.KeepCommits, "keep", 500, "keep the last `N` commits in the history")
	flags.Float64Var(&opts.Threshold, "threshold", 0.10, "call a test flaky from this failure `RATE`")
	flags.IntVar(&opts.MaxTests, "max-tests", 0, "after `N` tests, list only those that fail (default 10000, and 250000 with a history)")
	github.define(flags)
	format.define(flags)
	paths, err := parseFlags(flags, args, needs("merge", "history"))
	switch {
	case err != nil:
		return err
	case (*repo != "") != (*run > 0):
		return usageError("-repo OWNER/NAME and -run ID go together")
	case opts.History != "" && len(paths) > 0 && *sha == "":
		return usageError("-history needs -sha COMMIT, the commit that the reports tested")
	case len(paths) == 0 && *repo == "" && (opts.History == "" || *fail):
		return usageError("name a report, a folder or a zip, or - for standard input")
	}
	if err := readCheckout(ctx, *git, sha, &opts); err != nil {
		return err
	}
	inputs := localReports(paths, *sha, *leg)
	if *repo != "" {
		source, err := connect(ctx, github, *repo, ghsource.New)
		if err != nil {
			return err
		}
		artifacts, err := source.Artifacts(ctx, *run)
		if err != nil {
			return err
		}
		inputs = append(inputs, artifacts...)
	}
	if opts.History == "" {
		debug.SetGCPercent(25) // a CI runner that reads a huge report has little memory to spare
	}
	report, err := flaky.TriageTests(ctx, inputs, &opts)
	if err != nil {
		return err
	}
	if format.warnOf(report.Gaps, report.Warnings); format.json {
		err = report.WriteJSON(stdout())
	} else {
		err = format.print(report)
	}
	return cmp.Or(err, writePage(*html, flakyhtml.WriteTestsFile, report), refusedIf(*fail && !report.Passes()))
}

// readCheckout gives opts what the repository in dir knows, and spells sha out.
// With no dir it tries the current one, and does without what that lacks.
func readCheckout(ctx context.Context, dir string, sha *string, opts *flaky.TestOptions) error {
	const longestLog = 50_000
	repo, err := gitsource.Open(ctx, dir, nil)
	if err == nil {
		opts.Files = repo.Files(ctx)
		opts.Paths, err = repo.PathsAt(ctx, time.Now().AddDate(1, 0, 0)) // the tip, even if a clock was ahead
	}
	if err == nil && opts.History != "" {
		var tested []churn.Item
		if tested, err = repo.Log(ctx, 1, cmp.Or(*sha, "HEAD")); err == nil {
			*sha = tested[0].SHA
			opts.Log, err = repo.Log(ctx, longestLog, "HEAD", *sha)
		}
	}
	if dir == "" {
		return ctx.Err()
	}
	return err
}

func localReports(paths []string, sha, leg string) (inputs []flaky.TestInput) {
	for _, path := range paths {
		input := flaky.TestInput{Path: path, SHA: sha, Leg: leg}
		if path == "-" {
			input.Path = "standard input"
			input.Open = func(ctx context.Context) (io.ReadCloser, error) { return openInput(ctx, "-") }
		}
		inputs = append(inputs, input)
	}
	return inputs
}
