package ghsource_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/internal/fakegithub/contract"
	"github.com/whackamole/whackamole/internal/gittest"
)

var triageEnd = time.Date(2026, 9, 30, 0, 0, 0, 0, time.UTC)

// An actionsHub is a fake GitHub with one repository, and a source that reads it.
type actionsHub struct {
	*fakegithub.Server
	t        *testing.T
	repo     *fakegithub.Repo
	cacheDir string
	warnings []string
}

func newActionsHub(t *testing.T) *actionsHub {
	server := fakegithub.New(t, contract.Check)
	return &actionsHub{Server: server, t: t, repo: server.Repo("acme/shop")}
}

// source returns a new source, as a new run of a program would have.
func (h *actionsHub) source() *ghsource.Source {
	source, err := ghsource.New("acme/shop", &ghsource.Options{
		BaseURL: h.URL, Token: fakegithub.Token, CacheDir: h.cacheDir, MaxWait: -1,
		Warn: func(message string) { h.warnings = append(h.warnings, message) },
	})
	require.NoError(h.t, err)
	return source
}

func (h *actionsHub) triage() *flaky.JobReport {
	report, err := flaky.TriageJobs(h.t.Context(), h.source(), triageEnd, nil)
	require.NoError(h.t, err)
	return report
}

func unitAttempt(hoursAgo int, conclusion string) fakegithub.Attempt {
	return fakegithub.Attempt{At: triageEnd.Add(-time.Duration(hoursAgo) * time.Hour), Jobs: []fakegithub.Job{{Name: "unit", Conclusion: conclusion}}}
}

func unitRun(hoursAgo int, conclusion string) fakegithub.Run {
	return fakegithub.Run{Attempts: []fakegithub.Attempt{unitAttempt(hoursAgo, conclusion)}}
}

type jobCounts struct{ successes, failures, signals int }

func countsByJob(report *flaky.JobReport) map[string]jobCounts {
	counts := map[string]jobCounts{}
	for _, j := range report.Jobs {
		counts[j.Workflow+"/"+j.Name] = jobCounts{j.Successes, j.Failures, j.RerunSignals}
	}
	return counts
}

// busyMonth adds runs with matrix jobs, partial re-runs and one outage, and
// counts what really ran as it goes.
func busyMonth(repo *fakegithub.Repo, runs int) (want map[string]jobCounts) {
	const outage = 1234
	random := rand.New(rand.NewPCG(1, 2))
	want = map[string]jobCounts{}
	for i := range runs {
		workflow, names := "CI", []string{"lint", "test (linux)", "test (macos)", "test (windows)", "build", "docs", "e2e"}
		if i%1000 == 7 { // more than a page of jobs
			workflow, names = "Nightly", nil
			for shard := range 130 {
				names = append(names, fmt.Sprintf("test (%d)", shard))
			}
		}
		run := fakegithub.Run{Workflow: workflow}
		for attempt := 0; attempt < 3 && len(names) > 0; attempt++ {
			var (
				jobs  []fakegithub.Job
				again []string
			)
			for k, name := range names {
				counts, conclusion := want[workflow+"/"+name], "success"
				if i == outage && attempt == 0 || k < 3 && random.IntN(8) == 0 {
					counts.failures, conclusion = counts.failures+1, "failure"
					if random.IntN(4) > 0 { // else the failure is carried over
						again = append(again, name)
					}
				} else {
					counts.successes, counts.signals = counts.successes+1, counts.signals+min(attempt, 1)
				}
				want[workflow+"/"+name], jobs = counts, append(jobs, fakegithub.Job{Name: name, Conclusion: conclusion})
			}
			at := triageEnd.Add(-time.Hour - time.Duration(i)*13*time.Minute + time.Duration(attempt)*5*time.Minute)
			run.Attempts, names = append(run.Attempts, fakegithub.Attempt{At: at, Jobs: jobs}), again
		}
		repo.AddRun(run)
	}
	return want
}

func TestThreeThousandRunsAreCountedExactlyAndOnlyOnce(t *testing.T) {
	hub := newActionsHub(t)
	hub.cacheDir = t.TempDir()
	want := busyMonth(hub.repo, 3000)

	first := hub.triage()
	assert.Equal(t, want, countsByJob(first))
	assert.Equal(t, 3000, first.Runs)
	assert.Empty(t, first.Gaps)
	require.Len(t, first.Outages, 1)
	assert.Equal(t, []int{1235, 7, 7}, []int{int(first.Outages[0].RunID), first.Outages[0].Failed, first.Outages[0].Jobs})
	assert.Empty(t, hub.Writes())

	requests := len(hub.Requests())
	hub.Reset()
	assert.Equal(t, first, hub.triage())
	t.Logf("%d requests, then %d", requests, len(hub.Requests()))
	assert.LessOrEqual(t, 20*len(hub.Requests()), requests)
	assert.Empty(t, hub.Requests("/jobs"))
}

func TestRunListsGoPastTheCap(t *testing.T) {
	window := churn.LastDays(triageEnd, 1)
	list := func(hub *actionsHub) *flaky.RunHistory {
		history, err := hub.source().RunHistory(t.Context(), flaky.RunQuery{Window: window, WithJobs: func([]flaky.Run) []flaky.Run { return nil }})
		require.NoError(t, err)
		return history
	}
	for _, exclusive := range []bool{false, true} {
		hub := newActionsHub(t)
		hub.repo.ExclusiveRanges = exclusive
		for i := range 1200 {
			hub.repo.AddRun(unitRun(i%25, "success")) // on both ends of the window, and in its middle
		}
		history := list(hub)
		assert.Len(t, history.Runs, 1200)
		assert.Empty(t, history.Gaps)
	}

	crowded := newActionsHub(t)
	for range 1001 {
		crowded.repo.AddRun(unitRun(5, "success"))
	}
	history := list(crowded)
	assert.Len(t, history.Runs, 1000)
	require.NotEmpty(t, history.Gaps)
	assert.Contains(t, history.Gaps[0].Why, "incomplete, as GitHub gave 1000 of 1001")
}

func TestASpentQuotaLeavesAGapAndTheNextRunGoesOn(t *testing.T) {
	hub := newActionsHub(t)
	hub.cacheDir = t.TempDir()
	for i := range 40 {
		hub.repo.AddRun(unitRun(i+1, "success"))
	}
	hub.SetQuota(28)
	partial := hub.triage()
	assert.Equal(t, 25, partial.Runs)
	require.Len(t, partial.Gaps, 1)
	assert.Contains(t, partial.Gaps[0].String(), "the jobs of 15 of 40 runs")
	assert.NotContains(t, partial.Text(), "No further action")

	hub.SetQuota(100)
	hub.Reset()
	whole := hub.triage()
	assert.Equal(t, 40, whole.Runs)
	assert.Empty(t, whole.Gaps)
	assert.Len(t, hub.Requests("/jobs"), 15)
}

func TestALaterAttemptIsFetchedOnceItHasFinished(t *testing.T) {
	hub := newActionsHub(t)
	hub.cacheDir = t.TempDir()
	rescued, running := hub.repo.AddRun(unitRun(5, "failure")), hub.repo.AddRun(unitRun(5, "failure"))
	hub.repo.AddRun(unitRun(1, ""))
	assert.Equal(t, jobCounts{0, 2, 0}, countsByJob(hub.triage())["CI/unit"])

	hub.repo.Rerun(rescued, unitAttempt(4, "success"))
	hub.repo.Rerun(running, unitAttempt(4, ""))
	hub.Reset()
	assert.Equal(t, jobCounts{1, 2, 1}, countsByJob(hub.triage())["CI/unit"])
	assert.Len(t, hub.Requests("/jobs"), 1)
}

func TestOnlyTheBranchAndTheWindowCount(t *testing.T) {
	hub := newActionsHub(t)
	fork, other := unitRun(2, "failure"), unitRun(2, "failure")
	fork.FromFork, other.Branch = true, "release/1.0"
	hub.repo.AddRun(fork)
	hub.repo.AddRun(other)
	hub.repo.AddRun(unitRun(40*24, "failure"))
	hub.repo.Rerun(hub.repo.AddRun(unitRun(35*24, "failure")), unitAttempt(3, "success"))

	report := hub.triage()
	assert.Equal(t, map[string]jobCounts{"CI/unit": {1, 0, 0}}, countsByJob(report))
	assert.Equal(t, []string{"acme/shop", "main"}, []string{report.Repo, report.Branch})
	assert.Len(t, hub.Requests("/jobs"), 1)

	report, err := flaky.TriageJobs(t.Context(), hub.source(), triageEnd, &flaky.JobOptions{Branch: "release/1.0"})
	require.NoError(t, err)
	assert.Equal(t, map[string]jobCounts{"CI/unit": {0, 1, 0}}, countsByJob(report))
}

func TestAWorkflowIsItsFileWhateverItsRunsAreCalled(t *testing.T) {
	hub := newActionsHub(t)
	for i, run := range []fakegithub.Run{
		{Workflow: "Deploy", Title: "Deploy v1"}, {Workflow: "Deploy", Title: "Deploy v2"}, {File: "a.yml"}, {File: "b.yml"},
	} {
		run.Attempts = []fakegithub.Attempt{unitAttempt(i+1, "success")}
		hub.repo.AddRun(run)
	}
	assert.Equal(t, map[string]jobCounts{
		"Deploy/unit": {2, 0, 0}, "CI (.github/workflows/a.yml)/unit": {1, 0, 0}, "CI (.github/workflows/b.yml)/unit": {1, 0, 0},
	}, countsByJob(hub.triage()))
}

func TestRunsThatCannotBeRead(t *testing.T) {
	hub := newActionsHub(t)
	hub.repo.AddRun(unitRun(1, "success"))
	hub.repo.AddRun(unitRun(2, "success"))
	hub.Inject(fakegithub.NotFound, "/runs/2/jobs", 1)
	report := hub.triage()
	assert.Equal(t, 1, report.Runs)
	require.Len(t, report.Gaps, 1)
	assert.Contains(t, report.Gaps[0].What, "1 of 2 runs")

	hub.Inject(fakegithub.Forbidden, "/actions/runs", fakegithub.Always)
	_, err := flaky.TriageJobs(t.Context(), hub.source(), triageEnd, nil)
	assert.ErrorContains(t, err, "list the workflow runs of acme/shop")
}

func (h *actionsHub) churn() *flaky.ChurnReport {
	report, err := flaky.CheckChurn(h.t.Context(), flaky.ChurnSources{Runs: h.source()}, churn.LastDays(triageEnd, 14), nil)
	require.NoError(h.t, err)
	return report
}

func TestARunThatTimesOutIsRed(t *testing.T) {
	// Only the limit in the workflow's file tells these two apart.
	for limit, want := range map[string]flaky.Answer{"30": flaky.Yes, "45": flaky.No} {
		hub, git := newActionsHub(t), gittest.New(t)
		git.Commit(triageEnd, "ci: start", gittest.Files{".github/workflows/ci.yml": "jobs:\n  unit:\n    timeout-minutes: " + limit})
		hub.repo.LoadGit(git.Dir)
		for i := range 12 {
			stopped := unitRun(2*i+2, "cancelled")
			stopped.Attempts[0].Jobs[0].Took = 30*time.Minute + 15*time.Second
			hub.repo.AddRun(stopped)
			hub.repo.AddRun(unitRun(2*i+1, "success"))
		}
		triggers := hub.churn().Triggers
		assert.Equal(t, []flaky.Answer{want, want, want}, []flaky.Answer{triggers[0].Fired, triggers[5].Fired, triggers[6].Fired}, limit)
		assert.Equal(t, want == flaky.Yes, hub.triage().Jobs[0].Others["timed_out"] == 12, limit)
	}
}

func TestBotsAreNotCIAndAMergeQueueIs(t *testing.T) {
	hub := newActionsHub(t)
	for i := range 6 {
		queued := unitRun(i+1, "success")
		queued.Event, queued.Branch = "merge_group", fmt.Sprintf("gh-readonly-queue/main/pr-%d-abc", i)
		hub.repo.AddRun(queued)
		for k, conclusion := range []string{"success", "failure", "failure", "failure"} {
			bot := unitRun(4*i+k+1, conclusion)
			bot.Workflow, bot.Event, bot.SHA = "Updates", []string{"dynamic", "issue_comment"}[i%2], fmt.Sprintf("%040d", i)
			hub.repo.AddRun(bot)
		}
	}
	docs := unitRun(1, "success")
	docs.Workflow = "Docs"
	hub.repo.AddRun(docs)

	assert.Equal(t, map[string]jobCounts{"Docs/unit": {1, 0, 0}}, countsByJob(hub.triage()))
	assert.Len(t, hub.Requests("/jobs"), 1)
	report := hub.churn()
	assert.Equal(t, "CI", report.Lane)
	assert.Equal(t, "0 of the last 6 failed (0%), at most 0 in a row", report.Triggers[0].Value)
	assert.False(t, report.Declared)
}

func TestRunsThatAStaleIndexLacksAreRead(t *testing.T) {
	for _, staleDays := range []int{20, 90} {
		hub := newActionsHub(t)
		hub.repo.RunsIndexedUntil = triageEnd.AddDate(0, 0, -staleDays)
		for i := range 24 {
			hub.repo.AddRun(unitRun(28*i+1, map[bool]string{true: "failure", false: "success"}[i < 6]))
			for range 6 {
				other := unitRun(28*i+2, "failure")
				other.Branch = "feature"
				hub.repo.AddRun(other)
			}
		}
		report := hub.triage()
		assert.Equal(t, map[string]jobCounts{"CI/unit": {18, 6, 0}}, countsByJob(report))
		assert.Empty(t, report.Warnings)
	}
}

func TestAPageThatIsTooLargeIsAskedForInParts(t *testing.T) {
	hub := newActionsHub(t)
	hub.repo.LargestJobPage = 30
	run := unitRun(1, "success")
	for i := range 129 {
		run.Attempts[0].Jobs = append(run.Attempts[0].Jobs, fakegithub.Job{Name: fmt.Sprint("shard ", i), Conclusion: "success"})
	}
	hub.repo.AddRun(run)
	source := hub.source()
	for _, requests := range []int{4 + 6, 6} { // the size that worked is remembered
		hub.Reset()
		report, err := flaky.TriageJobs(t.Context(), source, triageEnd, nil)
		require.NoError(t, err)
		assert.Len(t, report.Jobs, 130)
		assert.Len(t, hub.Requests("/jobs"), requests)
	}

	hub.Do(func() { hub.repo.LargestJobPage = 100 })
	hub.Inject(fakegithub.BadGateway, "page=2&per_page=100", fakegithub.Always)
	assert.Len(t, hub.triage().Jobs, 130, "a later page goes on where the last one ended")
}

func TestFewerJobsOrArtifactsThanGitHubCountsAreNotBelieved(t *testing.T) {
	hub := newActionsHub(t)
	id := hub.repo.AddRun(unitRun(1, "success"))
	for _, list := range []string{"jobs", "artifacts"} {
		hub.Handle("GET /repos/{owner}/{repo}/actions/runs/{run}/"+list, func(*fakegithub.Call) fakegithub.Reply {
			return fakegithub.OK(json.RawMessage(`{"total_count": 2, "` + list + `": [{"id": 1, "name": "test-results"}]}`))
		})
	}
	assert.Contains(t, fmt.Sprint(hub.triage().Gaps), "the jobs of 1 of 1 runs, so the history is incomplete: GitHub's list left out some")
	_, err := hub.source().Artifacts(t.Context(), id)
	assert.ErrorContains(t, err, "GitHub's list left out some")
}
