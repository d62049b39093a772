package flaky

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky/internal/glob"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
)

// minOutageJobs keeps a failed job and the one that waits on it from being an outage.
const minOutageJobs = 3

// A jobTally sorts the jobs of many runs into one record for each job.
type jobTally struct {
	window  churn.Window
	opts    JobOptions
	records map[jobKey]*jobRecord // one with no attempts was excluded or only skipped
	runs    int
	outages []timedOutage

	undated, outside int
	latestOutside    time.Time
	seen             churn.Window // from the first run or job to the last
}

type jobKey struct{ workflow, name string }

type timedOutage struct {
	Outage
	at time.Time
}

func newJobTally(window churn.Window, opts JobOptions) *jobTally {
	return &jobTally{window: window, opts: opts, records: map[jobKey]*jobRecord{}}
}

func (t *jobTally) add(run Run) {
	var (
		jobs     = run.executed()
		size     int // of the largest attempt so far: a partial re-run is no smaller a run
		analysed bool
	)
	t.see(run.Created)
	for len(jobs) > 0 {
		end := slices.IndexFunc(jobs, func(j JobRun) bool { return j.Attempt != jobs[0].Attempt })
		if end < 0 {
			end = len(jobs)
		}
		attempt := jobs[:end]
		jobs = jobs[end:]
		size = max(size, len(attempt)-countConcluded(attempt, concludedSkipped))
		if attempt = slices.DeleteFunc(attempt, t.isOutside); len(attempt) > 0 {
			analysed = true
			t.addAttempt(run, attempt, size)
		}
	}
	if analysed {
		t.runs++
	}
}

func (t *jobTally) see(at time.Time) {
	if !at.IsZero() && (t.seen.Start.IsZero() || at.Before(t.seen.Start)) {
		t.seen.Start = at
	}
	if at.After(t.seen.End) {
		t.seen.End = at
	}
}

func (t *jobTally) daysCovered() int {
	if t.runs == 0 {
		return 0
	} else if t.undated > 0 {
		return t.window.Days()
	}
	const day = 24 * time.Hour
	missing := max(0, t.seen.Start.Sub(t.window.Start)) + max(0, t.window.End.Sub(t.seen.End))
	return max(1, t.window.Days()-int(missing/day))
}

func (t *jobTally) isOutside(j JobRun) bool {
	at := j.at()
	t.see(at)
	if at.IsZero() || t.window.Contains(at) {
		return false
	}
	t.outside++
	if at.After(t.latestOutside) {
		t.latestOutside = at
	}
	return true
}

func (t *jobTally) addAttempt(run Run, jobs []JobRun, size int) {
	name := RunAttempt{RunID: run.ID, Attempt: jobs[0].Attempt, SHA: run.SHA, URL: run.URL}
	failed := countConcluded(jobs, concludedFailure)
	outage := failed >= minOutageJobs && 2*failed > size
	if outage {
		t.outages = append(t.outages, timedOutage{Outage{name, run.Workflow, failed, size}, jobs[0].at()})
	}
	for _, j := range jobs {
		key := jobKey{run.Workflow, j.Name}
		record := t.records[key]
		if record == nil {
			record = &jobRecord{jobKey: key, audited: t.opts.audits(j.Name), others: map[string]int{}}
			t.records[key] = record
		}
		if !record.audited {
			continue
		}
		if j.at().IsZero() && j.Conclusion != concludedSkipped {
			t.undated++
		}
		record.add(name, j, outage)
	}
}

func countConcluded(jobs []JobRun, conclusion string) (n int) {
	for _, j := range jobs {
		if j.Conclusion == conclusion {
			n++
		}
	}
	return n
}

func (t *jobTally) latestOutages() []Outage {
	slices.SortFunc(t.outages, func(a, b timedOutage) int {
		return cmp.Or(b.at.Compare(a.at), cmp.Compare(b.RunID, a.RunID), cmp.Compare(b.Attempt, a.Attempt))
	})
	outages := make([]Outage, len(t.outages))
	for i, o := range t.outages {
		outages[i] = o.Outage
	}
	return outages
}

func (t *jobTally) warnings(jobs []Job) []string {
	warnings := []string{}
	if t.runs == 0 && t.outside > 0 {
		warnings = append(warnings, fmt.Sprintf("all %s ended outside the window, the latest on %s: move or widen the window",
			english.Plural(t.outside, "job"), t.latestOutside.UTC().Format(time.DateOnly)))
	}
	if t.undated > 0 {
		warnings = append(warnings, fmt.Sprintf("%s with no times counted as inside the window", english.Plural(t.undated, "job")))
	}
	for _, pattern := range t.opts.Include {
		matched := len(t.records) == 0
		for key := range t.records {
			matched = matched || glob.Match(pattern, key.name)
		}
		if !matched {
			warnings = append(warnings, fmt.Sprintf("the include pattern %q matches no job: it is a glob for the whole name, such as \"test*\"", pattern))
		}
	}
	for _, job := range jobs {
		if job.Ambiguous {
			warnings = append(warnings, fmt.Sprintf("the name %q is ambiguous: several jobs of one attempt share it, "+
				"so their results are mixed; give them distinct names of under 100 characters", escape.Line(job.Name)))
		}
	}
	if days := t.daysCovered(); days > 0 && isMostlyUncovered(days, t.window) {
		warnings = append(warnings, fmt.Sprintf("the runs cover only %d of the %d days: the first that was found is of %s, and the last of %s",
			days, t.window.Days(), t.seen.Start.UTC().Format(time.DateOnly), t.seen.End.UTC().Format(time.DateOnly)))
	}
	return warnings
}

// isMostlyUncovered allows for a weekend or a holiday at the ends of the window.
func isMostlyUncovered(days int, w churn.Window) bool { return w.Days()-days > max(3, w.Days()/3) }

func (o JobOptions) audits(name string) bool {
	matches := func(pattern string) bool { return glob.Match(pattern, name) }
	return (len(o.Include) == 0 || slices.ContainsFunc(o.Include, matches)) && !slices.ContainsFunc(o.Exclude, matches)
}
