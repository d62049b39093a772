package ghsource_test

import (
	"archive/zip"
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/internal/fakegithub"
)

func reportArtifact(t *testing.T, name, testcase string) fakegithub.Artifact {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	file, err := archive.Create("junit.xml")
	require.NoError(t, err)
	_, err = file.Write([]byte("<testsuite>" + testcase + "</testsuite>"))
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	return fakegithub.Artifact{Name: name, Zip: data.Bytes()}
}

const failingCartCase = `<testcase classname="shop.CartTest" name="adds"><failure message="boom"/></testcase>`

func TestArtifactsFeedTheTestTriage(t *testing.T) {
	hub := newActionsHub(t)
	run := unitRun(1, "success")
	run.Artifacts = []fakegithub.Artifact{
		reportArtifact(t, "reports", failingCartCase),
		reportArtifact(t, "reports", `<testcase classname="shop.CartTest" name="adds"/>`),
		{Name: "old-results", Expired: true},
	}
	inputs, err := hub.source().Artifacts(t.Context(), hub.repo.AddRun(run))
	require.NoError(t, err)
	report, err := flaky.TriageTests(t.Context(), inputs, nil)
	require.NoError(t, err)
	require.Len(t, report.Tests, 1)
	assert.True(t, report.Tests[0].ProvenFlaky, "it failed and passed on one commit")
	require.Len(t, report.Gaps, 1)
	assert.Contains(t, report.Gaps[0].String(), "expired")

	_, err = hub.source().Artifacts(t.Context(), hub.repo.AddRun(unitRun(1, "success")))
	assert.ErrorContains(t, err, "has no artifacts")
}

func TestFailuresComeFromLogsAndReports(t *testing.T) {
	hub := newActionsHub(t)
	hub.cacheDir = t.TempDir()
	logged := unitRun(3, "failure")
	logged.Attempts[0].Jobs[0].Log = "2026-09-29T21:00:10.1234567Z --- FAIL: TestCheckout (0.01s)\n"
	logged.Artifacts = []fakegithub.Artifact{reportArtifact(t, "test-results", failingCartCase), {Name: "binary", Zip: []byte("large")}}
	hub.repo.Rerun(hub.repo.AddRun(logged), unitAttempt(2, "success"))
	hub.repo.AddRun(unitRun(4, "success"))
	hub.repo.AddRun(unitRun(5, "failure")) // its log has expired

	read := func() *churn.Activity {
		others := &churn.Activity{NotMeasured: []churn.Measure{churn.Issues}}
		activity, err := churn.Merge(others, hub.source().Failures()).Activity(t.Context(), churn.Query{Window: churn.LastDays(triageEnd, 14)})
		require.NoError(t, err)
		return activity
	}
	activity := read()
	var seen []string
	for _, f := range activity.Failures {
		seen = append(seen, f.Suite+" in "+f.Run)
	}
	assert.Equal(t, []string{"CartTest in 1", "TestCheckout in 1"}, seen)
	assert.False(t, activity.Measured(churn.Reopens), "it must not claim what others could not see")
	assert.Empty(t, activity.Gaps)
	require.Len(t, hub.warnings, 1)
	assert.Contains(t, hub.warnings[0], "1 of 2 failed runs")
	assert.Len(t, hub.Requests("/zip"), 1)

	hub.Reset()
	assert.Equal(t, activity.Failures, read().Failures)
	assert.Empty(t, hub.Requests("/zip"))

	hub.Inject(fakegithub.Forbidden, "/actions/", fakegithub.Always)
	assert.Empty(t, read().Failures)
	assert.Contains(t, hub.warnings[len(hub.warnings)-1], "going on without CI failures")
}
