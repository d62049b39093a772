package flaky

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky/internal/testreport"
	"github.com/whackamole/whackamole/internal/codeowners"
	"github.com/whackamole/whackamole/internal/english"
)

// A TestInput says where test reports are: JUnit XML, or the output of
// go test -json. The format and the encoding are told from the content.
type TestInput struct {
	_ [0]func()
	// Path is a report, an archive (zip, tar or gzip), or a folder that is searched
	// for both. With Open
	// it is only the name that messages use.
	Path string
	// Open, if set, gives one report or archive. It is called once, when the input's
	// turn comes, and what it returns is closed.
	Open func(context.Context) (io.ReadCloser, error)
	// SHA is the commit that was tested, if known.
	SHA string
	// Leg names the leg of the matrix, such as "windows", in addition to what the
	// reports and their paths say. A failure in one leg and a pass in another
	// prove no flake.
	Leg string
	// Optional says that the input may hold no report, as most artifacts of a run
	// do. What is no test report in it is then no gap.
	Optional bool
}

// TestOptions adjust [TriageTests]. The zero value means the defaults.
type TestOptions struct {
	// Threshold is the failure rate from which a test is flaky. The default is 0.10.
	Threshold float64
	// MaxTests bounds the memory that is used. Once so many tests are listed,
	// only those that fail are added, up to 15,000 more, or fewer if their names
	// and messages are long. A warning or a gap says so.
	// Totals are always exact. The default is 10,000, and 250,000 with a History.
	MaxTests int
	// Progress is told how many files have been read. Their total is unknown.
	Progress func(stage string, done, total int)

	// History is the path of a file that keeps results from run to run, and is made
	// if need be. The inputs are added to it, each report once, and tests are judged
	// over all its runs. Every input needs a SHA, and there may be none. A file that
	// is damaged or of a newer format is an error, and is left as it is.
	History string
	// Merge names other histories, such as those of shards, to add to History.
	Merge []string
	// KeepCommits is how many commits History keeps. The default is 500.
	KeepCommits int
	// Log is the branch's commits, latest first, as a gitsource.Repo gives them. It
	// orders History, and leaves out other branches' commits. Without it, commits
	// are in the order in which they were added.
	Log []churn.Item

	// Paths are those of all the repository's files. They turn the names in reports
	// into paths, whose owners the CODEOWNERS in Files then gives.
	Paths []string
	Files fs.FS
}

// A TestReport is the result of [TriageTests]. A run was clean only if nothing
// failed and there are no Gaps.
type TestReport struct {
	Reports   int     `json:"reports"` // how many were read
	Threshold float64 `json:"threshold"`
	// Totals and Tests are of all the runs of a history. Latest, Groups, Gaps and
	// NewFailures are always of the reports that were read.
	Totals TestCounts `json:"totals"`
	Latest TestCounts `json:"latest"`
	// Commits are those of a history, oldest first, and Runs counts their runs.
	Commits []string `json:"commits,omitempty"`
	Runs    int      `json:"runs,omitempty"`
	// Tests are the proven flaky tests, then the other flaky, the broken, the
	// recovered and the rest, each by falling failure rate. See [TestOptions].MaxTests.
	Tests []Test `json:"tests"`
	// NewFailures are the IDs of the tests that failed and are no known flake.
	NewFailures []string `json:"new_failures"`
	// Groups gather the failures by their message, the group of most tests first.
	Groups []FailureGroup `json:"groups"`
	// Gaps name the files that were skipped or cut off, and the packages and
	// suites that did not build, timed out or failed outside their tests.
	Gaps     []churn.Gap `json:"gaps"`
	Warnings []string    `json:"warnings"`
}

// Passes reports whether CI may go on: the reports are whole, and every test that
// failed in them is a known flake.
func (r *TestReport) Passes() bool { return len(r.NewFailures)+len(r.Gaps) == 0 }

// TestCounts count executions. An execution is one recorded attempt of one test.
type TestCounts struct {
	_          [0]func()
	Executions int `json:"executions"`
	Passed     int `json:"passed"`
	Failed     int `json:"failed"` // errors too, and tests that never ended
	Skipped    int `json:"skipped"`
}

// A Test is the record of one test. A Go subtest is a test, and so is its parent.
type Test struct {
	// ID is the suite and the name, and what else it takes to be unique in the
	// report, such as the browser.
	ID    string `json:"id"`
	Suite string `json:"suite"` // a class, a file or a Go package
	Name  string `json:"name"`
	TestCounts
	// FailureRate is Failed ÷ (Failed + Passed). It and its Interval are nil if
	// the test was only skipped.
	FailureRate *float64  `json:"failure_rate"`
	Interval    *Interval `json:"interval"`
	// Class is the worst that the test has in any leg of the matrix. Leg names that
	// one, if there are several.
	Class Class  `json:"class"`
	Leg   string `json:"leg,omitempty"`
	// ProvenFlaky says that the test both failed and passed in one report, or on one
	// commit in one leg. It is then Flaky whatever its rate, unless it is Broken.
	ProvenFlaky bool `json:"proven_flaky"`
	// KnownFlake says that a failure of it is no news: it is proven flaky, or it was
	// Flaky before, with failures that came and went. It is false once the test is
	// Broken, or a fix has held.
	KnownFlake bool `json:"known_flake"`
	// Evidence says for people where it was proven flaky, or else last failed.
	Evidence string `json:"evidence"`
	// Message is that of its commonest failure, in the last run that had one.
	Message string `json:"message"`

	// The rest is given where it is known, but not all of it for a clean test whose
	// few failures lie in the past.

	// File and Line are where it failed. File is from the repository's root if it
	// was found among [TestOptions].Paths.
	File   string   `json:"file,omitempty"`
	Line   int      `json:"line,omitempty"`
	Owners []string `json:"owners,omitempty"`
	// Seed is that of the random order in which it failed.
	Seed string `json:"seed,omitempty"`
	// SecondsLost is the time that its failures ran, or nil if one has no time.
	SecondsLost *float64 `json:"seconds_lost,omitempty"`
	// Rerun and Diagnose are commands for a POSIX shell.
	Rerun    string `json:"rerun,omitempty"`
	Diagnose string `json:"diagnose,omitempty"`

	// These need a history. Timeline has a mark, such as [MarkFailed], for each of
	// the report's Commits. All three are of the test's worst leg.
	Timeline string `json:"timeline,omitempty"`
	Onset    *Onset `json:"onset,omitempty"`
	Fix      *Fix   `json:"fix,omitempty"`
}

// A FailureGroup holds the failures whose messages differ only in numbers,
// addresses, IDs, times and temporary paths. Status codes do tell groups apart.
// A Go test and its subtests are one finding, under the top-level test.
type FailureGroup struct {
	Message  string   `json:"message"` // with those parts masked
	Example  string   `json:"example"` // as one report has it
	Failures int      `json:"failures"`
	Tests    []string `json:"tests"` // their IDs
}

// TriageTests reads test reports as streams, and classes each test by its runs in
// order, in each leg of the matrix alone. With no history, each report is a run,
// and they are in the order of their times if all have one, or else of their names.
//
// A file that cannot be read is a gap. It is an error only if no report can be.
// A zip that is no file on disk, and a very large suite, use a temporary file.
func TriageTests(ctx context.Context, inputs []TestInput, opts *TestOptions) (*TestReport, error) {
	o := *cmp.Or(opts, &TestOptions{})
	if err := o.check(inputs); err != nil {
		return nil, err
	}
	if o.History != "" {
		o.MaxTests = cmp.Or(o.MaxTests, maxTestsOfHistory)
	}
	report := &TestReport{Threshold: cmp.Or(o.Threshold, defaultThreshold), NewFailures: []string{}, Gaps: []churn.Gap{}, Warnings: []string{}}
	tally := newTestTally(cmp.Or(o.MaxTests, defaultMaxTests))
	defer func() { tally.unlisted.file.Discard() }()
	if len(inputs) > 0 {
		if err := (&testReading{report: report, tally: tally, progress: o.Progress}).readAll(ctx, inputs); err != nil {
			return nil, err
		}
	}
	if err := tally.finish(report); err != nil {
		return nil, err
	}

	var line *timeline
	if o.History != "" {
		history, err := tally.updateHistory(ctx, o)
		if err != nil {
			return nil, err
		}
		tally, line = tallyOfHistory(history, tally, o.Log)
		report.Commits, report.Runs = line.commits, len(tally.runs)
		if others := len(history.Runs) - len(tally.runs); others > 0 {
			report.Warnings = append(report.Warnings, "not judged: "+english.Plural(others, "run")+" of commits that are not on this branch")
		}
	}
	owners, err := codeowners.Load(o.Files)
	if err != nil {
		report.Warnings = append(report.Warnings, "no owners are named: "+err.Error())
	}
	tally.describe(report, &judge{runs: tally.runs, threshold: report.Threshold, timeline: line}, guide{testreport.NewPaths(o.Paths), owners})
	return report, ctx.Err()
}

func (o TestOptions) check(inputs []TestInput) error {
	switch unnamed := slices.IndexFunc(inputs, func(in TestInput) bool { return in.commit() == "" }); {
	case o.MaxTests < 0, o.KeepCommits < 0:
		return errors.New("the numbers of tests to list and of commits to keep must not be negative")
	case o.History == "" && len(o.Merge) > 0:
		return errors.New("there is no history to merge the others into")
	case o.History == "" && len(inputs) == 0:
		return errors.New("there is no test report to read")
	case o.History != "" && unnamed >= 0:
		return fmt.Errorf("a history needs the commit that %s tested", inputs[unnamed].Path)
	}
	return checkThreshold(o.Threshold)
}
