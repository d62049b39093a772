package flaky

import (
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
	lengths := map[jobKey]*jobLengths{}
	for _, r := range runs {
		for _, j := range r.executed() {
			key := jobKey{r.Workflow, j.Name}
			if lengths[key] == nil {
				lengths[key] = &jobLengths{}
			}
			lengths[key].add(j)
		}
	}
	declared := map[string][]workflow.Timeout{} // by path
	limit := func(r Run, job string) time.Duration {
		if _, read := declared[r.Path]; !read && files != nil {
			declared[r.Path], _ = workflow.Timeouts(files, r.Path) // with no file, the lengths tell
		}
		if limit, known := workflow.TimeoutOf(declared[r.Path], job); known {
			return limit
		}
		return lengths[jobKey{r.Workflow, job}].limit()
	}
	for i := range runs {
		r := &runs[i]
		r.Jobs = slices.Clone(r.Jobs)
		for k, j := range r.Jobs {
			took, _ := j.duration()
			if j.Conclusion != concludedCancelled || took < timeoutSlack {
				continue
			}
			if limit := limit(*r, j.Name); took >= limit-min(timeoutSlack, limit/20) {
				r.Jobs[k].Conclusion = concludedTimedOut
				if r.Conclusion == concludedCancelled && j.Attempt == r.Attempt {
					r.Conclusion = concludedTimedOut
				}
			}
		}
	}
}

// jobLengths say how long one job ran.
type jobLengths struct {
	longestFinished time.Duration
	cancelled       []time.Duration
}

func (l *jobLengths) add(j JobRun) {
	switch took, _ := j.duration(); j.Conclusion {
	case concludedSuccess, concludedFailure:
		l.longestFinished = max(l.longestFinished, took)
	case concludedCancelled:
		l.cancelled = append(l.cancelled, took)
	}
}

// limit returns the longest length at which the job was cancelled more than once
// and never finished, or else GitHub's default limit. People and newer pushes
// cancel a job at any time, and a limit always at the same.
func (l *jobLengths) limit() time.Duration {
	const (
		shortestLimit = 5 * time.Minute
		// killDelay is how long GitHub waits for a cancelled job to stop.
		killDelay = 5 * time.Minute
	)
	if l == nil {
		return workflow.DefaultTimeout
	}
	slices.Sort(l.cancelled)
	longest := l.cancelled[max(0, len(l.cancelled)-1):]
	for i := len(l.cancelled) - 2; i >= 0; i-- {
		took := l.cancelled[i]
		if took < shortestLimit || took <= l.longestFinished || longest[0]-took > killDelay+timeoutSlack {
			break
		}
		if l.cancelled[i+1]-took <= timeoutSlack/2 {
			return took
		}
	}
	return workflow.DefaultTimeout
}
