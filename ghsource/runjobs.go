package ghsource

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// maxJobListErrors is how many runs may fail to give their jobs before the rest
// are taken from the cache alone. Each failure has been retried already.
const maxJobListErrors = 10

// A listedJob is the part of GitHub's job that is used, and that is cached.
type listedJob struct {
	ID         int64     `json:"id"`
	Attempt    int       `json:"run_attempt"`
	Name       string    `json:"name"`
	Conclusion string    `json:"conclusion"`
	Created    time.Time `json:"created_at"`
	Started    time.Time `json:"started_at"`
	Completed  time.Time `json:"completed_at"`
}

func finishedAttempts(run flaky.Run) int {
	if run.Conclusion == "" {
		return run.Attempt - 1
	}
	return run.Attempt
}

// jobsOfRuns returns the jobs of each run that could be read.
func (s *Source) jobsOfRuns(ctx context.Context, runs []flaky.Run) (map[int64][]flaky.JobRun, []churn.Gap, error) {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r flaky.Run) bool {
		return finishedAttempts(r) < 1 || r.Attempt == 1 && r.Conclusion == "skipped" // nothing ran
	})
	var (
		mu       sync.Mutex
		jobs     = map[int64][]flaky.JobRun{}
		cause    error
		failures int
	)
	err := ghapi.Each(ctx, s.api, "reading jobs", runs, func(ctx context.Context, run flaky.Run) (err error) {
		key := s.path("actions/runs/%d/jobs to attempt %d, version 1", run.ID, finishedAttempts(run))
		listed, cached := ghapi.Recall[[]listedJob](s.api, key)
		mu.Lock()
		givenUp := ghapi.Throttled(cause) || failures >= maxJobListErrors
		mu.Unlock()
		if !cached && givenUp {
			return nil
		}
		if !cached {
			// Without filter=all GitHub hides the attempts that a re-run replaced.
			listed, err = ghapi.ListCounted[listedJob](ctx, s.api, s.path("actions/runs/%d/jobs?filter=all", run.ID))
			listed = slices.DeleteFunc(listed, func(j listedJob) bool { return j.Attempt > finishedAttempts(run) })
			// A job's result can lag behind its run's.
			if err == nil && !slices.ContainsFunc(listed, func(j listedJob) bool { return j.Conclusion == "" }) {
				ghapi.Remember(s.api, key, listed)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		switch {
		case ghapi.Fatal(err):
			return fmt.Errorf("read the jobs of run %d: %w", run.ID, err)
		case ghapi.Throttled(err):
			cause = err
		case err != nil:
			cause, failures = cmp.Or(cause, err), failures+1
		default:
			jobs[run.ID] = jobRuns(listed)
		}
		return nil
	})
	if err != nil || cause == nil {
		return jobs, nil, err
	}
	gap := ghapi.Gap(fmt.Sprintf("the jobs of %d of %d runs, so the history is incomplete", len(runs)-len(jobs), len(runs)), cause)
	if ghapi.Throttled(cause) {
		gap.Remedy += "; with the cache on, the next run goes on from here"
	}
	return jobs, []churn.Gap{gap}, nil
}

func jobRuns(listed []listedJob) []flaky.JobRun {
	jobs := make([]flaky.JobRun, len(listed))
	for i, j := range listed {
		jobs[i] = flaky.JobRun{
			ID: j.ID, Attempt: max(j.Attempt, 1), Name: j.Name, Conclusion: j.Conclusion,
			Created: j.Created.UTC(), Started: j.Started.UTC(), Completed: j.Completed.UTC(),
		}
	}
	return jobs
}
