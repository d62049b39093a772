package flaky

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/english"
)

const maxFailedRuns = 3

// A jobRecord is all that one job did.
type jobRecord struct {
	jobKey
	audited  bool
	attempts []jobAttempt
	others   map[string]int
}

// A jobAttempt is what the jobs of one name did in one attempt of a run. There
// is one such job, unless the name is ambiguous.
type jobAttempt struct {
	RunAttempt
	started, ended       time.Time
	jobs, passed, failed int
	spent                time.Duration // by the jobs that failed
	untimed, inOutage    bool
	rescued              bool
}

// add takes the jobs of each run together, by attempt.
func (r *jobRecord) add(name RunAttempt, j JobRun, inOutage bool) {
	if j.Conclusion != concludedSuccess && j.Conclusion != concludedFailure {
		r.others[j.Conclusion]++
	}
	if j.Conclusion == concludedSkipped {
		return
	}
	var previous jobAttempt
	if n := len(r.attempts); n > 0 && r.attempts[n-1].RunID == name.RunID {
		previous = r.attempts[n-1]
	}
	if previous.Attempt != name.Attempt {
		started := cmp.Or(j.Started, j.at())
		if started.Before(previous.started) { // attempts follow one another, whatever the clocks say
			started = previous.started
		}
		r.attempts = append(r.attempts, jobAttempt{RunAttempt: name, started: started, ended: j.at(), inOutage: inOutage})
	}
	a := &r.attempts[len(r.attempts)-1]
	a.jobs++
	switch j.Conclusion {
	case concludedSuccess:
		a.passed++
	case concludedFailure:
		spent, timed := j.duration()
		a.failed, a.spent, a.untimed = a.failed+1, a.spent+spent, a.untimed || !timed
	}
}

func (r *jobRecord) summarise(threshold float64) Job {
	job := Job{Workflow: r.workflow, Name: r.name, Others: r.others}
	job.Ambiguous = slices.ContainsFunc(r.attempts, func(a jobAttempt) bool { return a.jobs > 1 })
	attempts := slices.DeleteFunc(r.attempts, func(a jobAttempt) bool { return a.passed+a.failed == 0 })
	slices.SortFunc(attempts, func(a, b jobAttempt) int {
		return cmp.Or(a.started.Compare(b.started), cmp.Compare(a.RunID, b.RunID), cmp.Compare(a.Attempt, b.Attempt))
	})
	job.RerunSignals = markRescues(attempts)

	for i, a := range attempts {
		job.Successes += a.passed
		job.Failures += a.failed
		if i > 0 && (a.failed > 0) != (attempts[i-1].failed > 0) {
			job.Flips++
		}
	}
	trend := trendOfRuns(attempts)
	trend.rescued = job.RerunSignals > 0
	job.FailureRate, job.Interval = failureRate(job.Successes, job.Failures)
	if job.Class = trend.class(threshold); job.Class == Flaky && *job.FailureRate < threshold {
		job.Class = Clean // many jobs share the name, and few of them fail
	}
	job.MinutesLost, job.FailedRuns, job.Days = minutesLost(attempts), latestFailures(attempts), byDay(attempts)
	job.Evidence = jobEvidence(job, attempts, trend)
	return job
}

// trendOfRuns takes runs in the order of their first attempts, so that a late
// re-run of an old commit stays with it. Where several jobs share the name, an
// attempt has failed if any of them has.
func trendOfRuns(attempts []jobAttempt) (t trend) {
	var runs []trial
	place := map[int64]int{}
	for _, a := range attempts {
		if _, seen := place[a.RunID]; !seen {
			place[a.RunID], runs = len(runs), append(runs, trial{})
		}
		if run := &runs[place[a.RunID]]; a.failed > 0 {
			run.failed++
		} else {
			run.passed++
		}
	}
	for _, run := range runs {
		t.add(run)
	}
	return t
}

// markRescues marks each failure that a pass on its commit followed, and returns
// the number of such commits.
func markRescues(attempts []jobAttempt) int {
	passesLater, rescued := map[string]bool{}, map[string]bool{}
	for i := len(attempts) - 1; i >= 0; i-- {
		a := &attempts[i]
		commit := cmp.Or(strings.ToLower(a.SHA), "run "+strconv.FormatInt(a.RunID, 10))
		switch {
		case a.jobs > 1: // which of them passed or failed is not known
		case a.failed == 0:
			passesLater[commit] = true
		case passesLater[commit]:
			a.rescued, rescued[commit] = true, true
		}
	}
	return len(rescued)
}

func minutesLost(attempts []jobAttempt) *float64 {
	var lost time.Duration
	for _, a := range attempts {
		if a.rescued && a.untimed {
			return nil
		} else if a.rescued {
			lost += a.spent
		}
	}
	minutes := lost.Minutes()
	return &minutes
}

func latestFailures(attempts []jobAttempt) []RunAttempt {
	latest := []RunAttempt{}
	for _, a := range slices.Backward(attempts) {
		if a.failed > 0 && len(latest) < maxFailedRuns {
			latest = append(latest, a.RunAttempt)
		}
	}
	return latest
}

func byDay(attempts []jobAttempt) []JobDay {
	days := map[time.Time]JobDay{}
	for _, a := range attempts {
		if a.ended.IsZero() {
			continue
		}
		date := a.ended.UTC().Truncate(24 * time.Hour)
		day := days[date]
		day.Date, day.Successes, day.Failures = date, day.Successes+a.passed, day.Failures+a.failed
		if a.rescued {
			day.Rescued += a.failed
		}
		days[date] = day
	}
	ordered := slices.AppendSeq([]JobDay{}, maps.Values(days))
	slices.SortFunc(ordered, func(a, b JobDay) int { return a.Date.Compare(b.Date) })
	return ordered
}

func jobEvidence(job Job, attempts []jobAttempt, trend trend) string {
	switch {
	case job.FailureRate == nil:
		return "never passed or failed, so it has no rate"
	case job.Failures == 0:
		return "no failure in " + english.Plural(job.Successes, "run")
	}
	rescued, inOutages := 0, 0
	for _, a := range attempts {
		if a.rescued {
			rescued += a.failed
		}
		if a.inOutage {
			inOutages += a.failed
		}
	}
	facts := []string{fmt.Sprintf("failed %d of %s", job.Failures, english.Plural(job.Failures+job.Successes, "run"))}
	switch {
	case job.Ambiguous:
		facts = append(facts, fmt.Sprintf("several jobs share this name, and %d of %s had a failure",
			trend.failed, english.Plural(len(attempts), "attempt")))
	case rescued == 0:
		facts = append(facts, "no re-run passed")
	}
	if rescued > 0 {
		facts = append(facts, fmt.Sprintf("%d of %s passed on a re-run", rescued, english.Plural(job.Failures, "failure")))
	}
	if job.Flips > 0 {
		facts = append(facts, cmp.Or(trend.shape(), english.Plural(job.Flips, "flip")+" between pass and fail"))
	}
	if job.Flips <= 2 && rescued > 0 && trend.failed-rescued >= minBreak {
		facts = append(facts, "they are one series, so this may be a break that got fixed")
	}
	if inOutages > 0 {
		facts = append(facts, fmt.Sprintf("%d failed along with most of the run, as in an outage", inOutages))
	}
	return strings.Join(facts, "; ")
}
