package flaky

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
)

// A RunSource reads a repository's CI runs. It may return more than the query
// asks for. What it could not read it declares as gaps; an error means that
// there is no usable answer at all.
type RunSource interface {
	RunHistory(ctx context.Context, q RunQuery) (*RunHistory, error)
}

// A RunQuery says which runs to read.
type RunQuery struct {
	// Window asks for the runs that were created in it.
	Window churn.Window
	// Branch is the branch that they ran on. Empty means the default branch.
	Branch string
	// MergeQueue asks also for the runs of that branch's merge queue.
	MergeQueue bool
	// WithJobs picks, from all the runs found, those whose Jobs are worth
	// reading. Nil means all of them.
	WithJobs func([]Run) []Run
}

// A RunHistory is a [RunSource]'s answer. Treat it as read-only once it is
// returned.
type RunHistory struct {
	Repo   string // "owner/name", or empty if unknown
	Branch string // empty if the runs may be of any branch
	Runs   []Run  // in any order
	Gaps   []churn.Gap
	// Files, if not nil, hold the workflows' files, which tell a job that was
	// cancelled at its time limit from one that somebody stopped.
	Files fs.FS
}

// A Run is one run of a workflow, with all its attempts.
type Run struct {
	ID       int64
	Workflow string // the workflow's name
	Path     string // the workflow's file, if known
	Branch   string // empty if unknown
	Event    string // what started it, such as "push"; empty if unknown
	SHA      string
	URL      string
	// Attempt is the number of the latest attempt, from 1, and Conclusion is how
	// that ended: "success", "failure", "cancelled" and so on, as GitHub spells
	// them. It is empty if unknown or not yet ended.
	Attempt    int
	Conclusion string
	// Created and Updated are zero if unknown.
	Created, Updated time.Time
	// Jobs are the jobs of every attempt as the service lists them. They may
	// hold repeats, and jobs that a partial re-run only carried over.
	Jobs []JobRun
}

// IsCI reports whether the run tested its commit. One that GitHub, a comment, an
// issue or another workflow started only carries the default branch's latest.
func (r Run) IsCI() bool {
	return r.gates() || slices.Contains([]string{
		"pull_request", "pull_request_target", "schedule", "workflow_dispatch", "workflow_call", "repository_dispatch", "release", "create",
	}, r.Event)
}

// gates reports whether a push or a merge queue may have started the run.
func (r Run) gates() bool { return r.Event == "" || r.Event == "push" || r.Event == "merge_group" }

// A JobRun is one job in one attempt of a [Run].
type JobRun struct {
	_          [0]func()
	ID         int64
	Attempt    int // from 1
	Name       string
	Conclusion string // as in a Run
	// Created, Started and Completed are zero if unknown.
	Created, Started, Completed time.Time
}

// RunHistory makes a RunHistory a [RunSource] that answers with all that it
// holds, less the runs known to be of another branch than the query names.
func (h *RunHistory) RunHistory(ctx context.Context, q RunQuery) (*RunHistory, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	answer := *h
	if q.Branch != "" {
		answer.Branch = q.Branch
		answer.Runs = slices.DeleteFunc(slices.Clone(h.Runs), func(r Run) bool { return r.Branch != "" && r.Branch != q.Branch })
	}
	return &answer, nil
}

// The conclusions that the rules name.
const (
	concludedSuccess        = "success"
	concludedFailure        = "failure"
	concludedSkipped        = "skipped"
	concludedCancelled      = "cancelled"
	concludedTimedOut       = "timed_out"
	concludedStartupFailure = "startup_failure"
)

// at is the time by which a job falls in a window, or zero if it has none.
func (j JobRun) at() time.Time { return cmp.Or(j.Completed.UTC(), j.Started.UTC(), j.Created.UTC()) }

// duration is 0 if unknown. Some exports give both ends one time.
func (j JobRun) duration() time.Duration {
	if j.Started.IsZero() {
		return 0
	}
	return max(0, j.Completed.Sub(j.Started))
}

func concluded(conclusion string) func(JobRun) bool {
	return func(j JobRun) bool { return j.Conclusion == conclusion }
}

// executed returns the jobs that have ended, each once and by attempt: without
// repeats, and without what a partial re-run only carried over.
func executed(listed []JobRun) []JobRun {
	jobs := filter(listed, func(j JobRun) bool { return j.Conclusion != "" })
	for i := range jobs {
		jobs[i].Attempt = max(jobs[i].Attempt, 1)
	}
	slices.SortFunc(jobs, func(a, b JobRun) int {
		return cmp.Or(cmp.Compare(a.Attempt, b.Attempt), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID),
			a.Started.Compare(b.Started), cmp.Compare(a.Conclusion, b.Conclusion))
	})
	jobs = slices.CompactFunc(jobs, func(a, b JobRun) bool {
		alike := a.ID != 0 || a.Started.Equal(b.Started) && a.Conclusion == b.Conclusion
		return a.ID == b.ID && a.Attempt == b.Attempt && a.Name == b.Name && alike
	})

	type outcome struct {
		name, conclusion string
		started          time.Time
	}
	firstAttempt := map[outcome]int{}
	return slices.DeleteFunc(jobs, func(j JobRun) bool {
		seenBefore := func(started time.Time) bool {
			o := outcome{j.Name, j.Conclusion, started}
			firstAttempt[o] = cmp.Or(firstAttempt[o], j.Attempt)
			return firstAttempt[o] < j.Attempt
		}
		// A carried-over job keeps its old start, which then precedes its new
		// creation. Where the earlier attempt is missing, it is the only record.
		ranBefore, sameStart := seenBefore(time.Time{}), seenBefore(j.Started.UTC())
		return !j.Started.IsZero() && (sameStart || ranBefore && j.Started.Before(j.Created))
	})
}

// distinctRuns returns each run once, by ID, with all that its listings say.
func distinctRuns(listings []Run) (runs []Run) {
	for _, r := range slices.SortedStableFunc(slices.Values(listings), func(a, b Run) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Workflow, b.Workflow), cmp.Compare(b.Attempt, a.Attempt))
	}) {
		if n := len(runs); n > 0 && runs[n-1].ID == r.ID && runs[n-1].Workflow == r.Workflow {
			run := &runs[n-1]
			run.SHA, run.Branch, run.URL = cmp.Or(run.SHA, r.SHA), cmp.Or(run.Branch, r.Branch), cmp.Or(run.URL, r.URL)
			run.Event, run.Jobs = cmp.Or(run.Event, r.Event), append(run.Jobs, r.Jobs...)
			continue
		}
		r.Jobs = slices.Clone(r.Jobs) // the caller's stay as they are
		runs = append(runs, r)
	}
	return runs
}

// readRuns returns each run of CI once, latest first, with the jobs that it
// executed and its timeouts marked. Nil files mean those that the source gives.
func readRuns(ctx context.Context, source RunSource, q RunQuery, files fs.FS) (*RunHistory, error) {
	onlyCI := func(runs []Run) []Run {
		return slices.SortedStableFunc(slices.Values(filter(distinctRuns(runs), Run.IsCI)), func(a, b Run) int {
			return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(b.ID, a.ID))
		})
	}
	pick := q.WithJobs
	q.WithJobs = func(runs []Run) []Run { return pick(onlyCI(runs)) }
	answer, err := source.RunHistory(ctx, q)
	if err != nil {
		return nil, err
	} else if answer == nil {
		return nil, fmt.Errorf("source %T returned neither runs nor an error", source)
	}
	history := *answer
	if history.Runs = onlyCI(answer.Runs); files != nil {
		history.Files = files
	}
	markTimeouts(history.Runs, history.Files)
	for i, r := range history.Runs {
		history.Runs[i].Jobs = executed(r.Jobs)
	}
	return &history, ctx.Err()
}
