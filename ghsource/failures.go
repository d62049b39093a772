package ghsource

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// These bound what one read of failures may cost.
const (
	maxFailedRuns   = 50
	maxFilesOfRun   = 5 // logs, and as many artifacts
	maxFailureBytes = 32 << 20
)

// Failures returns a source, to be merged with others, that gives only
// [churn.Activity].Failures: the suites that failed on the default branch in the
// window. It reads the latest 50 runs that failed or were re-run, and of each up
// to 5 failed jobs' logs and 5 artifacts that are named like test reports.
//
// Failures help to find a cluster and play no part in its score, so what cannot
// be read is told to [Options].Warn and is no gap. It needs a token, and gives
// nothing without one.
func (s *Source) Failures() churn.Source { return failureSource{s} }

// A failureSource does not embed its Source, which would make it a Completer.
type failureSource struct{ hub *Source }

func (f failureSource) Activity(ctx context.Context, q churn.Query) (*churn.Activity, error) {
	s := f.hub
	activity := &churn.Activity{Window: q.Window, NotMeasured: []churn.Measure{
		churn.Issues, churn.Reopens, churn.RepeatFixes, churn.Reverts, churn.Size, churn.Comments, churn.OpenDays, churn.Lines,
	}}
	if q.Window.IsZero() || !s.api.HasToken() {
		return activity, ctx.Err()
	}
	history, err := s.RunHistory(ctx, flaky.RunQuery{Window: q.Window, WithJobs: s.latestTroubled})
	if ghapi.Fatal(err) {
		return nil, err
	} else if err != nil {
		s.api.Warn(ghapi.Gap("going on without CI failures", err).String())
		return activity, nil
	}
	for _, gap := range history.Gaps {
		s.api.Warn("some CI failures were not read: " + gap.String())
	}

	type failedRun struct {
		flaky.Run
		suites []string
		err    error
	}
	var runs []*failedRun
	for _, run := range slices.DeleteFunc(history.Runs, func(r flaky.Run) bool { return len(failedJobs(r)) == 0 }) {
		runs = append(runs, &failedRun{Run: run})
	}
	if err := ghapi.Each(ctx, s.api, "reading failed runs", runs, func(ctx context.Context, run *failedRun) error {
		run.suites, run.err = s.failedSuites(ctx, run.Run)
		return nil
	}); err != nil {
		return nil, err
	}
	for _, run := range runs {
		for _, suite := range run.suites {
			activity.Failures = append(activity.Failures, churn.Failure{Suite: suite, Run: strconv.FormatInt(run.ID, 10), SHA: run.SHA, At: run.Created})
		}
	}
	if unread := slices.DeleteFunc(slices.Clone(runs), func(r *failedRun) bool { return r.err == nil }); len(unread) > 0 {
		s.api.Warn(ghapi.Gap(fmt.Sprintf("logs or reports of %d of %d failed runs were not read", len(unread), len(runs)), unread[0].err).String())
	}
	return activity, nil
}

func (s *Source) latestTroubled(latestFirst []flaky.Run) []flaky.Run {
	troubled := slices.DeleteFunc(latestFirst, func(r flaky.Run) bool { return !r.IsCI() || r.Conclusion != "failure" && r.Attempt == 1 })
	if len(troubled) > maxFailedRuns {
		s.api.Warn(fmt.Sprintf("CI failures come from the latest %d of %d runs that failed or were re-run", maxFailedRuns, len(troubled)))
	}
	return troubled[:min(len(troubled), maxFailedRuns)]
}

// failedJobs returns one failure of each job name: a re-run mostly repeats it.
func failedJobs(run flaky.Run) (failed []flaky.JobRun) {
	for _, job := range run.Jobs {
		known := slices.ContainsFunc(failed, func(j flaky.JobRun) bool { return j.Name == job.Name })
		if job.Conclusion == "failure" && !known && len(failed) < maxFilesOfRun {
			failed = append(failed, job)
		}
	}
	return failed
}

// failedSuites returns, with an error, what the other files gave.
func (s *Source) failedSuites(ctx context.Context, run flaky.Run) ([]string, error) {
	key := s.path("actions/runs/%d/failed suites to attempt %d, version 1", run.ID, finishedAttempts(run))
	if suites, cached := ghapi.Recall[[]string](s.api, key); cached {
		return suites, nil
	}
	var inputs []flaky.TestInput
	artifacts, problem := s.listArtifacts(ctx, run.ID)
	for _, a := range artifacts {
		if a.namedLikeReport() && !a.Expired && a.Size <= maxFailureBytes && len(inputs) < maxFilesOfRun {
			inputs = append(inputs, s.artifactInput(a))
		}
	}
	for _, job := range failedJobs(run) {
		inputs = append(inputs, flaky.TestInput{Path: "the log of " + job.Name, Open: s.download(s.path("actions/jobs/%d/logs", job.ID), maxFailureBytes)})
	}
	suites, err := flaky.FailedSuites(ctx, inputs)
	if problem = cmp.Or(problem, err); problem == nil {
		ghapi.Remember(s.api, key, suites)
	}
	return suites, problem
}
