package flaky

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/whackamole/whackamole/flaky/internal/workflow"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
)

// minOutageJobs keeps a failed job and the one that waits on it from being an outage.
const minOutageJobs = 3

// A jobTally fills a report from many runs.
type jobTally struct {
	*JobReport
	opts    *JobOptions
	records map[jobKey]*jobRecord // nil for a job that is not audited

	times, outside []time.Time // of all runs and jobs, and of the jobs outside the window
	undated        int
}

type jobKey struct{ workflow, name string }

func (t *jobTally) add(run Run) {
	analysed, size := 0, 0 // of the largest attempt so far: a partial re-run is no smaller a run
	t.times = append(t.times, run.Created)
	for jobs := range chunks(run.Jobs, func(j JobRun) int { return j.Attempt }) {
		size = max(size, len(jobs)-count(jobs, concluded(concludedSkipped)))
		if jobs = slices.DeleteFunc(jobs, t.isOutside); len(jobs) == 0 {
			continue
		}
		analysed = 1
		attempt := RunAttempt{RunID: run.ID, Attempt: jobs[0].Attempt, SHA: run.SHA, URL: run.URL}
		failed := count(jobs, concluded(concludedFailure))
		outage := failed >= minOutageJobs && 2*failed > size
		if outage {
			earliest := slices.MinFunc(jobs, func(a, b JobRun) int { return cmp.Compare(a.ID, b.ID) })
			t.Outages = append(t.Outages, Outage{attempt, run.Workflow, failed, size, earliest.at()})
		}
		for namesakes := range chunks(jobs, func(j JobRun) string { return j.Name }) {
			if record := t.record(jobKey{run.Workflow, namesakes[0].Name}); record != nil {
				t.undated += count(namesakes, func(j JobRun) bool { return j.at().IsZero() && j.Conclusion != concludedSkipped })
				record.add(attempt, namesakes, outage)
			}
		}
	}
	t.Runs += analysed
}

func (t *jobTally) isOutside(j JobRun) bool {
	t.times = append(t.times, j.at())
	outside := !j.at().IsZero() && !t.Window.Contains(j.at())
	if outside {
		t.outside = append(t.outside, j.at())
	}
	return outside
}

func (t *jobTally) record(key jobKey) *jobRecord {
	record, known := t.records[key]
	if !known {
		matches := func(glob string) bool { return workflow.Match(glob, key.name) }
		if (len(t.opts.Include) == 0 || slices.ContainsFunc(t.opts.Include, matches)) && !slices.ContainsFunc(t.opts.Exclude, matches) {
			record = &jobRecord{Job: Job{Workflow: key.workflow, Name: key.name, Others: map[string]int{}}}
		}
		t.records[key] = record
	}
	return record
}

func (t *jobTally) finish() *JobReport {
	for _, record := range t.records {
		if record != nil && len(record.attempts) > 0 {
			t.Jobs = append(t.Jobs, record.summarise(t.Threshold))
		}
	}
	slices.SortFunc(t.Jobs, byUrgency)
	slices.SortFunc(t.Outages, func(a, b Outage) int {
		return cmp.Or(b.at.Compare(a.at), cmp.Compare(b.RunID, a.RunID), cmp.Compare(b.Attempt, a.Attempt))
	})

	if t.Runs == 0 && len(t.outside) > 0 {
		t.warn("all %s ended outside the window, the latest on %s: move or widen the window",
			english.Plural(len(t.outside), "job"), date(slices.MaxFunc(t.outside, time.Time.Compare)))
	}
	if t.undated > 0 {
		t.warn("%s with no times counted as inside the window", english.Plural(t.undated, "job"))
	}
	keys := slices.Collect(maps.Keys(t.records))
	for _, glob := range t.opts.Include {
		if len(keys) > 0 && !slices.ContainsFunc(keys, func(key jobKey) bool { return workflow.Match(glob, key.name) }) {
			t.warn(`the include pattern %q matches no job: it is a glob for the whole name, such as "test*"`, glob)
		}
	}
	for _, job := range t.Jobs {
		if job.MinutesLost == nil {
			t.MinutesLost = nil
		} else if t.MinutesLost != nil {
			*t.MinutesLost += *job.MinutesLost
		}
		if job.Ambiguous {
			t.warn("the name %q is ambiguous: several jobs of one attempt share it, "+
				"so their results are mixed; give them distinct names of under 100 characters", escape.Line(job.Name))
		}
	}
	t.measureCoverage()
	return t.JobReport
}

func (t *jobTally) measureCoverage() {
	if t.Runs == 0 {
		return
	}
	times := slices.DeleteFunc(t.times, time.Time.IsZero)
	if t.DaysCovered = t.Window.Days(); t.undated > 0 || len(times) == 0 {
		return
	}
	start, end := slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
	missing := max(0, start.Sub(t.Window.Start)) + max(0, t.Window.End.Sub(end))
	if t.DaysCovered = max(1, t.DaysCovered-int(missing/day)); t.isMostlyUncovered() {
		t.warn("the runs cover only %d of the %d days: the first that was found is of %s, and the last of %s", t.DaysCovered, t.Window.Days(), date(start), date(end))
	}
}

// isMostlyUncovered allows for a weekend or a holiday at the ends of the window.
func (r *JobReport) isMostlyUncovered() bool {
	return r.Window.Days()-r.DaysCovered > max(3, r.Window.Days()/3)
}

func (t *jobTally) warn(format string, args ...any) {
	t.Warnings = append(t.Warnings, fmt.Sprintf(format, args...))
}

const day = 24 * time.Hour

func date(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func byUrgency(a, b Job) int {
	order := []Class{Flaky, Broken, Recovered, Clean, ""}
	// Cross-multiplied, so that equal rates are exactly equal.
	byRate := cmp.Compare(b.Failures*(a.Failures+a.Successes), a.Failures*(b.Failures+b.Successes))
	return cmp.Or(cmp.Compare(slices.Index(order, a.Class), slices.Index(order, b.Class)), byRate,
		cmp.Compare(b.RerunSignals, a.RerunSignals), cmp.Compare(a.Workflow, b.Workflow), cmp.Compare(a.Name, b.Name))
}
