package flaky

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
)

// JobOptions adjust [TriageJobs]. The zero value means the defaults.
type JobOptions struct {
	// WindowDays is how far to look back, up to 3,650. The default is 30.
	WindowDays int
	// Threshold is the failure rate from which a job is flaky. The default is 0.10.
	Threshold float64
	// Branch is the branch to audit. Empty means the default branch.
	Branch string
	// Include and Exclude are globs for whole job names, in which * matches any
	// characters, slashes and spaces too, and ? matches one. With no Include
	// every job is included. Exclude wins.
	Include, Exclude []string
}

// A JobReport is the result of [TriageJobs].
type JobReport struct {
	Repo      string       `json:"repo"`   // empty if unknown
	Branch    string       `json:"branch"` // empty if the runs may be of any
	Window    churn.Window `json:"window"`
	Threshold float64      `json:"threshold"`
	// Runs is the number of workflow runs that were analysed.
	Runs int `json:"runs"`
	// DaysCovered is how much of the window lies between the first and the last
	// run that was found. GitHub deletes old runs, so it may be much less.
	DaysCovered int `json:"days_covered"`
	// Jobs are the flaky jobs, then the broken, the recovered, the clean and those
	// with no class, each by falling failure rate.
	Jobs    []Job    `json:"jobs"`
	Outages []Outage `json:"outages"` // latest first
	// MinutesLost is the sum over Jobs, or nil if that of any is.
	MinutesLost *float64    `json:"minutes_lost"`
	Gaps        []churn.Gap `json:"gaps"`
	Warnings    []string    `json:"warnings"`
}

// A Job is the record of one job name in one workflow.
type Job struct {
	Workflow  string `json:"workflow"`
	Name      string `json:"name"`
	Class     Class  `json:"class"`
	Successes int    `json:"successes"`
	Failures  int    `json:"failures"`
	// Others counts every other conclusion, such as "cancelled". A job that was
	// cancelled at its time limit is "timed_out".
	Others map[string]int `json:"others"`
	// FailureRate is Failures ÷ (Failures + Successes). It and its Interval are
	// nil if there are neither.
	FailureRate *float64  `json:"failure_rate"`
	Interval    *Interval `json:"interval"`
	// RerunSignals counts the commits on which a failure was followed by a pass.
	// One proves that the job is flaky, even if its Class is Clean.
	RerunSignals int `json:"rerun_signals"`
	// Flips counts the changes between passing and failing, in time order.
	Flips int `json:"flips"`
	// MinutesLost is the runner time of the failures that a re-run cured, or nil
	// if one of them has no times.
	MinutesLost *float64 `json:"minutes_lost"`
	// Ambiguous says that several jobs of one attempt had this name. Such an
	// attempt gives no re-run signal.
	Ambiguous bool `json:"ambiguous"`
	// Evidence is one line for people.
	Evidence string `json:"evidence"`
	// FailedRuns are the latest failures, latest first and at most 3.
	FailedRuns []RunAttempt `json:"failed_runs"`
	// Days are the UTC days on which the job passed or failed, in order.
	Days []JobDay `json:"days"`
}

// OftenStopped reports whether the job timed out, or was mostly cancelled.
// Neither shows in its rate or its class.
func (j Job) OftenStopped() bool {
	return j.Others[concludedTimedOut] > 0 || j.Others[concludedCancelled] > max(1, j.Successes+j.Failures)
}

// A RunAttempt names one attempt of a run.
type RunAttempt struct {
	_       [0]func()
	RunID   int64  `json:"run_id"`
	Attempt int    `json:"attempt"`
	SHA     string `json:"sha"`
	URL     string `json:"url"` // of the run; empty if unknown
}

// A JobDay counts a job's outcomes on one day.
type JobDay struct {
	_         [0]func()
	Date      time.Time `json:"date"`
	Successes int       `json:"successes"`
	Failures  int       `json:"failures"`
	// Rescued counts those of the Failures that a re-run cured.
	Rescued int `json:"rescued"`
}

// An Outage is an attempt in which more than half of a run's jobs, and at least
// three, failed together. Its failures stay in each job's counts.
type Outage struct {
	RunAttempt
	Workflow string `json:"workflow"`
	Failed   int    `json:"failed"`
	Jobs     int    `json:"jobs"`

	at time.Time
}

const (
	defaultWindowDays = 30
	maxWindowDays     = 3650
	// rerunDays is how long after its creation GitHub lets a run be re-run.
	rerunDays = 30
)

// TriageJobs classes the CI jobs of the window that ends at until.
//
//  1. A job is a workflow and a job name. One that was only ever skipped is
//     left out, and so are runs that are not CI: see [Run.IsCI].
//  2. Every attempt that ended in the window counts, once. A job that a partial
//     re-run only carried over does not count again. One with no times counts.
//  3. A re-run signal is a failure followed by a pass on the same commit, in a
//     later attempt or run. A commit gives at most one.
//  4. The [Class] follows from the runs in order. Where several jobs share a
//     name, the others' passes do not make one that always fails flaky.
func TriageJobs(ctx context.Context, source RunSource, until time.Time, opts *JobOptions) (*JobReport, error) {
	o := cmp.Or(opts, &JobOptions{})
	switch err := checkThreshold(o.Threshold); {
	case err != nil:
		return nil, err
	case o.WindowDays < 0, o.WindowDays > maxWindowDays:
		return nil, fmt.Errorf("a window of %d days is not from 1 to %d", o.WindowDays, maxWindowDays)
	case until.IsZero():
		return nil, errors.New("the window has no end: pass the present time as until")
	}
	window := churn.LastDays(until, cmp.Or(o.WindowDays, defaultWindowDays))
	history, err := readRuns(ctx, source, RunQuery{
		Window: churn.Window{Start: window.Start.AddDate(0, 0, -rerunDays), End: window.End},
		Branch: o.Branch,
		WithJobs: func(runs []Run) []Run {
			return slices.DeleteFunc(runs, func(r Run) bool { return !r.Updated.IsZero() && r.Updated.Before(window.Start) })
		},
	}, nil)
	if err != nil {
		return nil, err
	}

	tally := jobTally{opts: o, records: map[jobKey]*jobRecord{}, JobReport: &JobReport{
		Repo: history.Repo, Branch: history.Branch, Window: window, Threshold: cmp.Or(o.Threshold, defaultThreshold),
		Jobs: []Job{}, Outages: []Outage{}, MinutesLost: new(float64), Gaps: append([]churn.Gap{}, history.Gaps...), Warnings: []string{},
	}}
	for _, run := range history.Runs {
		tally.add(run)
	}
	return tally.finish(), ctx.Err()
}
