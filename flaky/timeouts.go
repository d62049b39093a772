package flaky

import (
	"cmp"
	"io/fs"
	"slices"
	"time"

	"github.com/whackamole/whackamole/flaky/internal/workflow"
)

// timeoutSlack is how far from its limit a job that timed out is seen to end.
const timeoutSlack = time.Minute

// markTimeouts gives "timed_out" to each job that GitHub cancelled at its time
// limit, and to the run that this ended. The limit comes from the workflow's
// file, or else from how long the job ran.
func markTimeouts(runs []Run, files fs.FS) {
	jobs := map[jobKey][]JobRun{}
	for _, r := range runs {
		for _, j := range executed(r.Jobs) {
			jobs[jobKey{r.Workflow, j.Name}] = append(jobs[jobKey{r.Workflow, j.Name}], j)
		}
	}
	seen := remember(func(key jobKey) time.Duration { return seenLimit(jobs[key]) })
	declared := remember(func(path string) workflow.Timeouts {
		timeouts, _ := workflow.Read(files, path) // with no file, the lengths tell
		return timeouts
	})
	for i, r := range runs {
		for k, j := range r.Jobs {
			if j.Conclusion != concludedCancelled || j.duration() < timeoutSlack {
				continue
			}
			limit := cmp.Or(declared(r.Path).Of(j.Name), seen(jobKey{r.Workflow, j.Name}))
			if j.duration() >= limit-min(timeoutSlack, limit/20) {
				r.Jobs[k].Conclusion = concludedTimedOut
				if r.Conclusion == concludedCancelled && j.Attempt == r.Attempt {
					runs[i].Conclusion = concludedTimedOut
				}
			}
		}
	}
}

// seenLimit returns the longest length at which a job was cancelled more than once
// and never finished, or else GitHub's default limit. People and newer pushes
// cancel a job at any time, and a limit always at the same.
func seenLimit(jobs []JobRun) time.Duration {
	const (
		shortestLimit = 5 * time.Minute
		// killDelay is how long GitHub waits for a cancelled job to stop.
		killDelay = 5 * time.Minute
	)
	var cancelled []time.Duration
	var finished time.Duration // the longest
	for _, j := range jobs {
		switch j.Conclusion {
		case concludedSuccess, concludedFailure:
			finished = max(finished, j.duration())
		case concludedCancelled:
			cancelled = append(cancelled, j.duration())
		}
	}
	slices.Sort(cancelled)
	for i := len(cancelled) - 2; i >= 0; i-- {
		took := cancelled[i]
		mayBeLimit := took >= shortestLimit && took > finished && cancelled[len(cancelled)-1]-took <= killDelay+timeoutSlack
		if mayBeLimit && cancelled[i+1]-took <= timeoutSlack/2 {
			return took
		}
	}
	return workflow.DefaultTimeout
}
