package flaky_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky"
)

var jobsEnd = time.Date(2026, 9, 30, 0, 0, 0, 0, time.UTC)

var conclusions = map[rune]string{'.': "success", 'F': "failure", 'c': "cancelled", 't': "timed_out", 's': "skipped"}

// runsOf returns a run for each word of story, an hour apart and the last an
// hour before jobsEnd. Each character is one attempt of the job, of 2 minutes.
func runsOf(job, story string) (runs []flaky.Run) {
	words := strings.Fields(story)
	for i, word := range words {
		at := jobsEnd.Add(time.Duration(i-len(words)) * time.Hour)
		run := flaky.Run{ID: int64(i + 1), Workflow: "CI", Path: ".github/workflows/ci.yml", SHA: fmt.Sprintf("%040x", i+1), Created: at}
		for k, letter := range word {
			started := at.Add(time.Duration(k) * 5 * time.Minute)
			run.Attempt, run.Conclusion = k+1, conclusions[letter]
			run.Jobs = append(run.Jobs, flaky.JobRun{
				Attempt: k + 1, Name: job, Conclusion: run.Conclusion, Started: started, Completed: started.Add(2 * time.Minute),
			})
		}
		runs = append(runs, run)
	}
	return runs
}

func triageRuns(t require.TestingT, opts *flaky.JobOptions, runs ...[]flaky.Run) *flaky.JobReport {
	history := &flaky.RunHistory{Repo: "acme/shop", Branch: "main", Runs: slices.Concat(runs...)}
	report, err := flaky.TriageJobs(context.Background(), history, jobsEnd, opts)
	require.NoError(t, err)
	return report
}

func onlyJob(t *testing.T, runs []flaky.Run) flaky.Job {
	t.Helper()
	report := triageRuns(t, nil, runs)
	require.Len(t, report.Jobs, 1)
	return report.Jobs[0]
}

func TestJobClasses(t *testing.T) {
	times := func(n int, word string) string { return strings.Repeat(word+" ", n) }
	for name, c := range map[string]struct {
		story                        string
		successes, failures, signals int
		rate                         float64
		class                        flaky.Class
	}{
		"published: 16%":               {times(5, "F.") + times(3, "F") + times(37, "."), 42, 8, 5, 0.16, flaky.Flaky},
		"published: 17.5%":             {times(7, "F.") + times(26, "."), 33, 7, 7, 0.175, flaky.Flaky},
		"published: 90%":               {times(2, ".") + times(18, "F"), 2, 18, 0, 0.90, flaky.Broken},
		"published: 1.7%":              {"F " + times(59, "."), 59, 1, 0, 0.017, flaky.Clean},
		"exactly the threshold":        {"F " + times(9, "."), 9, 1, 0, 0.10, flaky.Flaky},
		"exactly 0.70":                 {times(4, "F") + ". F F F . .", 3, 7, 0, 0.70, flaky.Broken},
		"five runs that still fail":    {"F. " + times(34, ".") + "F FF F F F", 35, 7, 1, 0.167, flaky.Broken},
		"four runs after a flake":      {"F. " + times(14, ".") + "F F F F", 15, 5, 1, 0.25, flaky.Flaky},
		"a series that lasts":          {times(7, ".") + "F c F F", 7, 3, 0, 0.3, flaky.Broken},
		"a series that ended":          {times(7, "F") + times(3, "."), 3, 7, 0, 0.70, flaky.Recovered},
		"a series under the threshold": {"F FF " + times(47, "."), 47, 3, 0, 0.06, flaky.Recovered},
		"a series that a re-run cured": {". F F F. .", 3, 3, 1, 0.5, flaky.Flaky},
		"two in a row":                 {". F F .", 2, 2, 0, 0.5, flaky.Flaky},
		"0.70 with a rescue":           {times(6, "F") + "F. . .", 3, 7, 1, 0.70, flaky.Flaky},
		"an earlier attempt":           {"F.", 1, 1, 1, 0.5, flaky.Flaky},
		"one signal for a commit":      {"FF.F.", 2, 3, 1, 0.6, flaky.Flaky},
		"a pass, then a failure":       {".F", 1, 1, 0, 0.5, flaky.Flaky},
		"other conclusions":            {"c t t. s .", 2, 0, 0, 0, flaky.Clean},
	} {
		t.Run(name, func(t *testing.T) {
			job := onlyJob(t, runsOf("unit", c.story))
			assert.Equal(t, []int{c.successes, c.failures, c.signals}, []int{job.Successes, job.Failures, job.RerunSignals})
			assert.InDelta(t, c.rate, *job.FailureRate, 0.0005)
			assert.Equal(t, c.class, job.Class)
		})
	}
}

func TestAJobWithOnlyCancelledRunsHasNoRateAndNoClass(t *testing.T) {
	report := triageRuns(t, nil, runsOf("unit", "c c t"))
	data, err := json.Marshal(report.Jobs[0])
	require.NoError(t, err)
	assert.Contains(t, string(data), `"class":null,"successes":0,"failures":0,"others":{"cancelled":2,"timed_out":1},"failure_rate":null,"interval":null`)
	assert.Contains(t, string(data), `"failed_runs":[],"days":[]`)
	assert.Contains(t, report.Text(), "3 (success: 0, failure: 0, cancelled: 2, timed_out: 1)")
	assert.Contains(t, report.Text(), "nothing to class")
}

func TestALaterRunOnTheSameCommitRescuesOnlyItsOwnWorkflow(t *testing.T) {
	runs := runsOf("unit", "F .")
	runs[1].SHA = runs[0].SHA
	assert.Equal(t, 1, onlyJob(t, runs).RerunSignals)

	runs[1].Workflow = "Nightly"
	jobs := triageRuns(t, nil, runs).Jobs
	require.Len(t, jobs, 2)
	assert.Equal(t, []flaky.Class{flaky.Broken, flaky.Clean}, []flaky.Class{jobs[0].Class, jobs[1].Class})
}

func TestCarriedOverJobsCountOnce(t *testing.T) {
	sameStart := runsOf("lint", "FF")
	sameStart[0].Jobs[1].Started = sameStart[0].Jobs[0].Started
	assert.Equal(t, 1, onlyJob(t, sameStart).Failures)

	createdLater := runsOf("lint", "FF")
	createdLater[0].Jobs[1].Created = jobsEnd
	assert.Equal(t, 1, onlyJob(t, createdLater).Failures)

	createdLater[0].Jobs = createdLater[0].Jobs[1:]
	assert.Equal(t, 1, onlyJob(t, createdLater).Failures, "the only record of a failure is kept")

	twice := runsOf("lint", "F.")
	job := onlyJob(t, slices.Concat(twice, twice))
	assert.Equal(t, []int{1, 1}, []int{job.Successes, job.Failures})
	assert.False(t, job.Ambiguous)
}

func TestJobsThatShareANameGiveNoEvidenceOfFlakiness(t *testing.T) {
	const name = "test (a very long list of values..."
	runs := runsOf(name, "F.")
	runs[0].Jobs[0].ID, runs[0].Jobs[1].ID, runs[0].Jobs[1].Attempt = 1, 2, 1
	report := triageRuns(t, nil, runs, runsOf("t (${{ matrix.os }})", "s"))
	require.Len(t, report.Jobs, 1)
	job := report.Jobs[0]
	assert.Equal(t, []int{1, 1, 0, 0}, []int{job.Successes, job.Failures, job.RerunSignals, job.Flips})
	assert.True(t, job.Ambiguous)
	assert.Equal(t, flaky.Broken, job.Class)
	assert.Contains(t, report.Warnings[0], "is ambiguous")

	runs[0].Jobs = append(runs[0].Jobs, flaky.JobRun{ID: 3, Attempt: 2, Name: name, Conclusion: "success"})
	assert.Zero(t, onlyJob(t, runs).RerunSignals, "the one that was re-run may be the one that had passed")
}

func TestJobEvidence(t *testing.T) {
	for story, want := range map[string]string{
		". . F F F . .": "failed 3 of 7 runs; no re-run passed; one unbroken series of failures that then ended: a break that got fixed",
		". . F F F":     "failed 3 of 5 runs; no re-run passed; its last 3 runs all failed: a break that is not fixed yet",
		". FF. .":       "failed 2 of 5 runs; 2 of 2 failures passed on a re-run; 2 flips between pass and fail",
		"F . F. .":      "failed 2 of 5 runs; 1 of 2 failures passed on a re-run; 3 flips between pass and fail",
		". F F F F. .":  "failed 4 of 7 runs; 1 of 4 failures passed on a re-run; 2 flips between pass and fail; they are one series, so this may be a break that got fixed",
		"F F":           "failed 2 of 2 runs; no re-run passed",
		".":             "no failure in 1 run",
	} {
		assert.Equal(t, want, onlyJob(t, runsOf("unit", story)).Evidence)
	}
}

func TestMinutesLostAreThoseOfCuredFailures(t *testing.T) {
	runs := runsOf("unit", "FF. F F.")
	job := onlyJob(t, runs)
	assert.InDelta(t, 6, *job.MinutesLost, 0)
	assert.Equal(t, []flaky.JobDay{{Date: jobsEnd.AddDate(0, 0, -1), Successes: 2, Failures: 4, Rescued: 3}}, job.Days)

	runs[0].Jobs[0].Started = runs[0].Jobs[0].Completed
	assert.Nil(t, triageRuns(t, nil, runs).MinutesLost)
	runs[0].Jobs[0].Started = time.Time{}
	assert.Nil(t, triageRuns(t, nil, runs).MinutesLost)
}

func TestOutages(t *testing.T) {
	report := triageRuns(t, nil,
		runsOf("a", "F. F"), runsOf("b", "F. F"), runsOf("c", "F. F"), runsOf("d", "F. ."), runsOf("e", ". ."), runsOf("f", ". ."))
	require.Len(t, report.Outages, 1, "half is not most")
	assert.Equal(t, []int{1, 1, 4, 6}, []int{int(report.Outages[0].RunID), report.Outages[0].Attempt, report.Outages[0].Failed, report.Outages[0].Jobs})
	assert.Contains(t, report.Jobs[0].Evidence, "as in an outage")
	assert.Empty(t, triageRuns(t, nil, runsOf("test", "F"), runsOf("gate", "F")).Outages)
}

func TestJobGlobs(t *testing.T) {
	runs := slices.Concat(runsOf("build / test (linux)", "."), runsOf("build / test [windows]", "."), runsOf("lint", "."))
	audited := func(opts flaky.JobOptions) (names []string) {
		for _, job := range triageRuns(t, &opts, runs).Jobs {
			names = append(names, job.Name)
		}
		return names
	}
	assert.Equal(t, []string{"build / test (linux)", "build / test [windows]"}, audited(flaky.JobOptions{Include: []string{"b*test*"}}))
	assert.Equal(t, []string{"build / test (linux)"}, audited(flaky.JobOptions{Include: []string{"build*"}, Exclude: []string{"*[windows]"}}))
	assert.Equal(t, []string{"lint"}, audited(flaky.JobOptions{Include: []string{"l?nt", "test"}}))
	assert.Contains(t, triageRuns(t, &flaky.JobOptions{Include: []string{"^test.*"}}, runs).Warnings[0], "matches no job")
}

func TestTheJobWindowIncludesBothEnds(t *testing.T) {
	runs := runsOf("unit", "F . . F")
	for i, at := range []time.Time{jobsEnd.AddDate(0, 0, -7).Add(-time.Second), jobsEnd.AddDate(0, 0, -7), jobsEnd, jobsEnd.Add(time.Second)} {
		runs[i].Jobs[0].Completed = at
	}
	report := triageRuns(t, &flaky.JobOptions{WindowDays: 7}, runs)
	assert.Equal(t, []int{2, 2, 0}, []int{report.Runs, report.Jobs[0].Successes, report.Jobs[0].Failures})
	assert.Contains(t, triageRuns(t, &flaky.JobOptions{WindowDays: 7}, runs[:1]).Warnings[0], "outside the window, the latest on 2026-09-22")
}

func TestJobReportOrderAndNextSteps(t *testing.T) {
	clean := runsOf("docs", ". . . .")
	report := triageRuns(t, nil, runsOf("lint", "F F F F"), runsOf("unit", ". F. . ."), runsOf("e2e", "F . F ."), clean)
	for _, page := range []string{report.Text(), report.Markdown()} {
		for _, part := range []string{
			"acme/shop", "main", "30 days", "4 workflow runs", "Flaky jobs", "e2e", "unit", "Consistently broken", "lint", "Clean jobs",
			"Next steps", "gh run view 3 --repo acme/shop --attempt 1", "gh run download 3 --repo acme/shop",
		} {
			var found bool
			_, page, found = strings.Cut(page, part)
			require.True(t, found, "%q is missing or out of order", part)
		}
	}
	brief := triageRuns(t, nil, clean)
	assert.Equal(t, 1, brief.DaysCovered)
	assert.Contains(t, brief.Text(), "the runs cover only 1 of the 30 days")
	assert.NotContains(t, brief.Text(), "No further action")

	quiet := triageRuns(t, &flaky.JobOptions{WindowDays: 1}, clean)
	assert.NotContains(t, quiet.Text(), "gh run")
	assert.Contains(t, quiet.Text(), "No job crossed the threshold. No further action is needed.")
	quiet.Gaps = []churn.Gap{{What: "older runs", Why: "the quota ran out"}}
	assert.NotContains(t, quiet.Text(), "No further action")
}

// lasting gives the one attempt of each run its length.
func lasting(runs []flaky.Run, minutes ...float64) []flaky.Run {
	for i, m := range minutes {
		runs[i].Jobs[0].Completed = runs[i].Jobs[0].Started.Add(time.Duration(m * float64(time.Minute)))
	}
	return runs
}

func TestAJobThatWasCancelledAtItsLimitTimedOut(t *testing.T) {
	for name, c := range map[string]struct {
		runs []flaky.Run
		want map[string]int
	}{
		"always at one length":   {lasting(runsOf("e2e", "c c . c c c"), 30.2, 30.3, 22, 4, 30.2, 34), map[string]int{"timed_out": 4, "cancelled": 1}},
		"at any length":          {lasting(runsOf("e2e", "c c . c"), 30, 12, 9, 21), map[string]int{"cancelled": 3}},
		"earlier than it passes": {lasting(runsOf("e2e", "c c ."), 8, 8, 9), map[string]int{"cancelled": 2}},
		"at GitHub's own limit":  {lasting(runsOf("e2e", "c . . . . . . .")[:1], 360.2), map[string]int{"timed_out": 1}},
	} {
		report := triageRuns(t, nil, c.runs)
		assert.Equal(t, c.want, report.Jobs[0].Others, name)
		assert.Contains(t, report.Text(), "Job: CI / e2e", name)
		assert.NotContains(t, report.Text(), "No further action", name)
		assert.Equal(t, "cancelled", c.runs[0].Jobs[0].Conclusion, "the caller's runs stay as they are")
	}
}

func TestJobNamesStayText(t *testing.T) {
	report := triageRuns(t, nil, runsOf("\x1b[2J<img src=x> @team\n::error::x", "F."))
	report.Repo = "acme/shop; false"
	assert.NotContains(t, report.Text(), "\x1b")
	assert.NotContains(t, report.Text(), "\n::error")
	assert.NotContains(t, report.Text(), "--repo")
	assert.NotContains(t, report.Markdown(), "<img")
	assert.NotContains(t, report.Markdown(), "@team")
}

func TestAReportOfJobsHoldsNoSecret(t *testing.T) {
	report := triageRuns(t, nil, runsOf("e2e (postgres://app:hunter22@db)", "F."))
	data, err := json.Marshal(report)
	require.NoError(t, err)
	for _, form := range []string{report.Text(), report.Markdown(), string(data)} {
		assert.Contains(t, form, "e2e (postgres://REDACTED@")
		assert.NotContains(t, form, "hunter22")
	}
}

func TestANameWithNothingToShowLeavesNoMark(t *testing.T) {
	assert.NotContains(t, triageRuns(t, nil, runsOf("\u202e", "F.")).Markdown(), " :\n")
}

func TestBadJobOptions(t *testing.T) {
	for _, opts := range []flaky.JobOptions{{WindowDays: -1}, {WindowDays: 1 << 30}, {Threshold: 10}} {
		_, err := flaky.TriageJobs(t.Context(), &flaky.RunHistory{}, jobsEnd, &opts)
		assert.Error(t, err)
	}
}

func TestTheOrderOfRunsChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		story := rapid.StringMatching(`([.Fcs]{1,3} ){1,8}`)
		runs := slices.Concat(runsOf("a", story.Draw(t, "a")), runsOf("b", story.Draw(t, "b")))
		shuffled := rapid.Permutation(runs).Draw(t, "order")
		for i := range shuffled {
			shuffled[i].Jobs = rapid.Permutation(shuffled[i].Jobs).Draw(t, "jobs")
		}
		assert.Equal(t, triageRuns(t, nil, runs), triageRuns(t, nil, shuffled))
	})
}

func BenchmarkTriageJobs(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		var runs []flaky.Run
		for job := range size / 500 {
			runs = append(runs, runsOf(fmt.Sprint("job ", job), strings.Repeat(". . F. F ", 100))...)
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				triageRuns(b, nil, runs)
			}
		})
	}
}
