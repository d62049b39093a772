package flaky

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/english"
)

const maxFailedRuns = 3

// A jobRecord is a Job whose attempts are still being counted.
type jobRecord struct {
	Job
	attempts           []jobAttempt
	rescued, inOutages int // failures
}

// A jobAttempt is what the jobs of one name did in one attempt of a run. There
// is one such job, unless the name is ambiguous.
type jobAttempt struct {
	RunAttempt
	trial
	jobs    []JobRun
	started time.Time
}

// add takes the attempts of each run together, in order.
func (r *jobRecord) add(name RunAttempt, jobs []JobRun, inOutage bool) {
	a := jobAttempt{RunAttempt: name}
	for _, j := range jobs {
		switch j.Conclusion {
		case concludedSuccess:
			a.passed++
		case concludedFailure:
			a.failed++
		default:
			r.Others[j.Conclusion]++
		}
	}
	if a.jobs = slices.DeleteFunc(jobs, concluded(concludedSkipped)); len(a.jobs) == 0 {
		return
	}
	a.started = cmp.Or(a.jobs[0].Started, a.jobs[0].at())
	// Attempts follow one another, whatever the clocks say.
	if n := len(r.attempts); n > 0 && r.attempts[n-1].RunID == a.RunID && a.started.Before(r.attempts[n-1].started) {
		a.started = r.attempts[n-1].started
	}
	if inOutage {
		r.inOutages += a.failed
	}
	r.Successes, r.Failures = r.Successes+a.passed, r.Failures+a.failed
	r.attempts, r.Ambiguous = append(r.attempts, a), r.Ambiguous || len(a.jobs) > 1
}

func (r *jobRecord) summarise(threshold float64) Job {
	r.attempts = slices.DeleteFunc(r.attempts, func(a jobAttempt) bool { return a.trial == trial{} })
	slices.SortFunc(r.attempts, func(a, b jobAttempt) int {
		return cmp.Or(a.started.Compare(b.started), cmp.Compare(a.RunID, b.RunID), cmp.Compare(a.Attempt, b.Attempt))
	})
	r.lookBack()
	trend := r.trend()
	r.FailureRate, r.Interval = failureRate(r.Successes, r.Failures)
	if r.Class = trend.class(threshold); r.Class == Flaky && *r.FailureRate < threshold {
		r.Class = Clean // many jobs share the name, and few of them fail
	}
	r.Evidence = r.evidence(trend)
	return r.Job
}

// lookBack goes from the latest attempt to the first, so that it knows of each
// failure whether a pass on its commit followed.
func (r *jobRecord) lookBack() {
	r.FailedRuns, r.Days = []RunAttempt{}, []JobDay{}
	passesLater, rescuedOn := map[string]bool{}, map[string]bool{} // by commit
	lost, timed := time.Duration(0), true
	for i, a := range slices.Backward(r.attempts) {
		rescued := 0
		switch commit := cmp.Or(strings.ToLower(a.SHA), "run "+strconv.FormatInt(a.RunID, 10)); {
		case len(a.jobs) > 1: // which of them passed or failed is not known
		case a.failed == 0:
			passesLater[commit] = true
		case passesLater[commit]:
			rescued, rescuedOn[commit] = 1, true
			lost, timed = lost+a.jobs[0].duration(), timed && a.jobs[0].duration() > 0
		}
		r.rescued += rescued
		r.addToDay(a, rescued)
		if a.failed > 0 && len(r.FailedRuns) < maxFailedRuns {
			r.FailedRuns = append(r.FailedRuns, a.RunAttempt)
		}
		if i > 0 && (a.failed > 0) != (r.attempts[i-1].failed > 0) {
			r.Flips++
		}
	}
	r.RerunSignals = len(rescuedOn)
	if minutes := lost.Minutes(); timed {
		r.MinutesLost = &minutes
	}
}

func (r *jobRecord) addToDay(a jobAttempt, rescued int) {
	date := a.jobs[0].at().Truncate(day)
	if date.IsZero() {
		return
	}
	i, found := slices.BinarySearchFunc(r.Days, date, func(d JobDay, date time.Time) int { return d.Date.Compare(date) })
	if !found {
		r.Days = slices.Insert(r.Days, i, JobDay{Date: date})
	}
	d := &r.Days[i]
	d.Successes, d.Failures, d.Rescued = d.Successes+a.passed, d.Failures+a.failed, d.Rescued+rescued
}

// trend takes runs in the order of their first attempts, so that a late re-run of
// an old commit stays with it. Where several jobs share the name, an attempt has
// failed if any of them has.
func (r *jobRecord) trend() trend {
	var order []int64
	runs := map[int64]trial{}
	for _, a := range r.attempts {
		run, seen := runs[a.RunID]
		if !seen {
			order = append(order, a.RunID)
		}
		failed := min(a.failed, 1)
		runs[a.RunID] = trial{run.passed + 1 - failed, run.failed + failed}
	}
	t := trend{rescued: r.RerunSignals > 0}
	for _, id := range order {
		t.add(runs[id])
	}
	return t
}

func (r *jobRecord) evidence(trend trend) string {
	switch {
	case r.FailureRate == nil:
		return "never passed or failed, so it has no rate"
	case r.Failures == 0:
		return "no failure in " + english.Plural(r.Successes, "run")
	}
	facts := []string{fmt.Sprintf("failed %d of %s", r.Failures, english.Plural(r.Failures+r.Successes, "run"))}
	switch {
	case r.Ambiguous:
		facts = append(facts, fmt.Sprintf("several jobs share this name, and %d of %s had a failure",
			trend.failed, english.Plural(len(r.attempts), "attempt")))
	case r.rescued == 0:
		facts = append(facts, "no re-run passed")
	}
	if r.rescued > 0 {
		facts = append(facts, fmt.Sprintf("%d of %s passed on a re-run", r.rescued, english.Plural(r.Failures, "failure")))
	}
	if r.Flips > 0 {
		facts = append(facts, cmp.Or(trend.shape(), english.Plural(r.Flips, "flip")+" between pass and fail"))
	}
	if r.Flips <= 2 && r.rescued > 0 && trend.failed-r.rescued >= minBreak {
		facts = append(facts, "they are one series, so this may be a break that got fixed")
	}
	if r.inOutages > 0 {
		facts = append(facts, fmt.Sprintf("%d failed along with most of the run, as in an outage", r.inOutages))
	}
	return strings.Join(facts, "; ")
}
