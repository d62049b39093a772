package flaky_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky"
)

func checkChurn(t *testing.T, sources flaky.ChurnSources, opts *flaky.ChurnOptions) *flaky.ChurnReport {
	t.Helper()
	report, err := flaky.CheckChurn(t.Context(), sources, churn.LastDays(jobsEnd, 14), opts)
	require.NoError(t, err)
	require.Len(t, report.Triggers, 8)
	return report
}

func daysAgo(n float64) time.Time { return jobsEnd.Add(-time.Duration(n * 24 * float64(time.Hour))) }

func lane(story string) flaky.ChurnSources {
	return flaky.ChurnSources{Runs: &flaky.RunHistory{Runs: runsOf("unit", story)}}
}

// daily is a lane with one run a day.
func daily(story string) flaky.ChurnSources {
	runs := runsOf("unit", story)
	for i := range runs {
		runs[i].Created = daysAgo(float64(len(runs)-i) - 0.5)
	}
	return flaky.ChurnSources{Runs: &flaky.RunHistory{Runs: runs}}
}

func withWorkflow(jobs string) flaky.ChurnSources {
	sources := lane(". . . . .")
	sources.Files = fstest.MapFS{".github/workflows/ci.yml": {Data: []byte("jobs:\n  " + jobs)}}
	return sources
}

func queue(waiting churn.Count, pulls ...flaky.Pull) flaky.ChurnSources {
	return flaky.ChurnSources{Pulls: func(context.Context, churn.Window) (*flaky.PullQueue, error) {
		return &flaky.PullQueue{Pulls: pulls, WaitingOnChecks: waiting}, nil
	}}
}

func mergedAfter(days float64) flaky.Pull {
	return flaky.Pull{Opened: daysAgo(20), Ready: daysAgo(1 + days), Closed: daysAgo(1), Merged: true}
}

func openPulls(files ...string) flaky.ChurnSources {
	pulls := []flaky.Pull{{Opened: daysAgo(9), Closed: daysAgo(1), Files: []string{"a"}}}
	for _, file := range files {
		pulls = append(pulls, flaky.Pull{Opened: daysAgo(2), Files: []string{file, file}})
	}
	return queue(churn.Counted(0), pulls...)
}

// grownBy has that many more suites since yesterday.
func grownBy(suites int) flaky.ChurnSources {
	return flaky.ChurnSources{Paths: func(_ context.Context, at time.Time) ([]string, error) {
		paths := []string{"old_test.go"}
		if at.Before(daysAgo(1)) {
			return paths, nil
		}
		paths = append(paths, "latest.go", "test/helper.py", "testdata/a_test.go", "tests/data.json", "node_modules/a/a.test.js",
			"deps/lua/test/a.lua", "test/vitest.config.js", "test/apps/shop/src/page.js")
		forms := []string{"a%d_test.go", "tests/test_%d.py", "src/a%d.spec.ts", "src/test/A%dTest.java", "test/gh%d.sh", "tests/functional/a%d.ksh", "test/unit/a%d.js"}
		for i := range suites {
			paths = append(paths, fmt.Sprintf(forms[i%len(forms)], i))
		}
		return paths, nil
	}}
}

func topCluster(repeats, score int, complete bool) flaky.ChurnSources {
	zero := churn.Counted(0)
	signals := churn.Signals{RepeatFixes: churn.Counted(repeats), Reverts: zero, Size: zero, Score: score}
	if complete {
		signals.Reopens, signals.Comments, signals.OpenDays = zero, zero, zero
	}
	return flaky.ChurnSources{Clusters: func(context.Context, churn.Window) ([]churn.Signals, []churn.Gap, error) {
		lesser := signals
		lesser.RepeatFixes, lesser.Score = zero, 1
		return []churn.Signals{lesser, signals}, nil, nil
	}}
}

// commits has subjects, parted by commas, in this window and in the one before.
func commits(now, before string) flaky.ChurnSources {
	var activity churn.Activity
	for age, subjects := range map[float64]string{0.5: now, 15: before} {
		for subject := range strings.FieldsFuncSeq(subjects, func(r rune) bool { return r == ',' }) {
			activity.Items = append(activity.Items, churn.Item{
				Kind: churn.Commit, Title: subject, Events: []churn.Event{{Type: churn.Committed, At: daysAgo(age)}},
			})
		}
	}
	return flaky.ChurnSources{Commits: &activity}
}

func TestTriggersAtTheirBoundaries(t *testing.T) {
	const upkeep = "fix(api)!: a,Chore: b,docs: c,cleanup: d,"
	green := func(n int) string { return strings.Repeat(". ", n) }
	partial := lane(green(20))
	partial.Runs.(*flaky.RunHistory).Gaps = []churn.Gap{{What: "older runs"}}
	for _, c := range []struct {
		name    string // starts with the trigger
		sources flaky.ChurnSources
		want    flaky.Answer
	}{
		{"E1 6 of 20", lane(strings.Repeat("F . ", 5) + "t c c " + green(9)), flaky.Yes},
		{"E1 5 of the last 20", lane("F . " + strings.Repeat("F . ", 5) + green(10)), flaky.No},
		{"E1 5 in a row", lane("F F c F F F " + green(15)), flaky.Yes},
		{"E1 too few runs", lane("F ."), flaky.Unavailable},
		{"E1 partly read", partial, flaky.Unavailable},
		{"E2 exactly 2 days", queue(churn.Counted(4), mergedAfter(1), mergedAfter(2), mergedAfter(9)), flaky.No},
		{"E2 over 2 days", queue(churn.Count{}, mergedAfter(2), mergedAfter(2.1)), flaky.Yes},
		{"E2 never a draft", queue(churn.Count{}, flaky.Pull{Opened: daysAgo(4), Closed: daysAgo(1), Merged: true}), flaky.Yes},
		{"E2 5 waiting", queue(churn.Counted(5)), flaky.Yes},
		{"E2 waiting unknown", queue(churn.Count{}, mergedAfter(1)), flaky.Unavailable},
		{"E3 half of 4", openPulls("a", "a", "b", "c"), flaky.Yes},
		{"E3 under half", openPulls("a", "a", "b", "c", "d"), flaky.No},
		{"E3 only 3 open", openPulls("a", "a", "a"), flaky.No},
		{"E4 one a day", grownBy(14), flaky.No},
		{"E4 more", grownBy(15), flaky.Yes},
		{"E5 5 repeats", topCluster(5, 20, false), flaky.Yes},
		{"E5 score 40", topCluster(0, 40, true), flaky.Yes},
		{"E5 under both", topCluster(4, 39, true), flaky.No},
		{"E5 a lower bound", topCluster(4, 39, false), flaky.Unavailable},
		{"E6 2 red in 7 days", daily("F . . . . . F"), flaky.Yes},
		{"E6 2 red in 8 days", daily("F . . . . . . F"), flaky.No},
		{"E6 2 of 5 rescued", lane("F. . . . F."), flaky.Yes},
		{"E6 2 of 6 rescued", lane("F. . . . . F."), flaky.No},
		{"E6 re-runs of what never failed", lane(".. c. .."), flaky.No},
		{"E7 exactly 1.25", withWorkflow("unit: {timeout-minutes: 2.5}"), flaky.No},
		{"E7 under", withWorkflow("x: {name: unit, timeout-minutes: 2}"), flaky.Yes},
		{"E7 the default", withWorkflow("unit: {}"), flaky.No},
		{"E7 an expression", withWorkflow(`unit: {timeout-minutes: "${{ inputs.limit }}"}`), flaky.Unavailable},
		{"E8 80% twice", commits(upkeep+"feat: e,Merge branch 'a'", upkeep+"Add e"), flaky.Yes},
		{"E8 unclassified commits count", commits(upkeep+"feat: e,Fix the cart", upkeep), flaky.No},
		{"E8 only once", commits(upkeep, "feat: a"), flaky.No},
		{"E8 no earlier commits", commits(upkeep, ""), flaky.Unavailable},
	} {
		t.Run(c.name, func(t *testing.T) {
			triggers := checkChurn(t, c.sources, nil).Triggers
			trigger := triggers[slices.IndexFunc(triggers, func(t flaky.Trigger) bool { return t.ID == c.name[:2] })]
			assert.Equal(t, c.want, trigger.Fired, trigger.Value)
		})
	}
}

func TestChurnThresholdsCanBeOverridden(t *testing.T) {
	assert.Equal(t, flaky.Yes, checkChurn(t, grownBy(1), &flaky.ChurnOptions{FrozenSince: daysAgo(3)}).Triggers[3].Fired)
	assert.Equal(t, flaky.No, checkChurn(t, grownBy(1), &flaky.ChurnOptions{FrozenSince: daysAgo(0.5)}).Triggers[3].Fired)
	trigger := checkChurn(t, lane("F F . . ."), &flaky.ChurnOptions{RedRuns: 3}).Triggers[5]
	assert.Equal(t, flaky.No, trigger.Fired)
	assert.Contains(t, trigger.Threshold, "3 red runs")
	_, err := flaky.CheckChurn(t.Context(), flaky.ChurnSources{}, churn.LastDays(jobsEnd, 14), &flaky.ChurnOptions{RedRuns: -1})
	assert.Error(t, err)
}

func TestDeclaration(t *testing.T) {
	green := strings.Repeat(". ", 20)
	week := checkChurn(t, daily(green+"F F . . . . . ."), &flaky.ChurnOptions{FailureStreak: 2})
	assert.Equal(t, churn.Counted(7), week.Triggers[0].HeldDays)
	assert.True(t, week.Declared)
	assert.Contains(t, week.Markdown(), "E1 has held for 7 days in a row")

	sixDays := checkChurn(t, daily(green+"F F . . . . ."), &flaky.ChurnOptions{FailureStreak: 2, RedRuns: 3})
	assert.Equal(t, churn.Counted(6), sixDays.Triggers[0].HeldDays)
	assert.False(t, sixDays.Declared)

	tight := daily(green)
	tight.Files = withWorkflow("unit: {timeout-minutes: 2}").Files
	assert.Equal(t, "CI churn: 1/8 triggers fired (5 unavailable) · SOP: unknown · below threshold", checkChurn(t, tight, nil).Summary())
	tight.Paths, tight.Issues = grownBy(15).Paths, &churn.Activity{}
	assert.Equal(t, "CI churn: 2/8 triggers fired (4 unavailable) · SOP: none · below threshold", checkChurn(t, tight, nil).Summary())
	assert.True(t, checkChurn(t, tight, &flaky.ChurnOptions{FrozenSince: daysAgo(3)}).Declared)
}

func TestAddingTestsAndDoingUpkeepAreNoChurn(t *testing.T) {
	sources := commits("fix: a", "fix: b")
	sources.Paths = grownBy(15).Paths
	report := checkChurn(t, sources, nil)
	assert.Contains(t, report.Text(), "only E4, E8 fired")
	assert.False(t, report.Declared)
}

func TestOnlyTheLaneMakesTheBranchRed(t *testing.T) {
	runs := runsOf("unit", ". . . . . F F F F F F")
	for i := range runs[5:] {
		runs[5+i].Workflow, runs[5+i].Event = "Links", "schedule"
	}
	report := checkChurn(t, flaky.ChurnSources{Runs: &flaky.RunHistory{Runs: runs}}, nil)
	assert.Equal(t, "CI", report.Lane)
	assert.Equal(t, flaky.No, report.Triggers[5].Fired)
}

func TestTheLane(t *testing.T) {
	runs := runsOf("unit", "F F F F F . . . . . . c c c")
	for i := range runs {
		if runs[i].Conclusion != "success" {
			runs[i].Workflow, runs[i].Path, runs[i].Event = "Nightly", ".github/workflows/nightly.yml", "schedule"
		}
	}
	sources := flaky.ChurnSources{Runs: &flaky.RunHistory{Runs: runs}}
	assert.Equal(t, "CI", checkChurn(t, sources, nil).Lane)
	for _, choice := range []string{"nightly", "nightly.yml"} {
		assert.Equal(t, flaky.Yes, checkChurn(t, sources, &flaky.ChurnOptions{Lane: choice}).Triggers[0].Fired)
	}
	_, err := flaky.CheckChurn(t.Context(), sources, churn.LastDays(jobsEnd, 14), &flaky.ChurnOptions{Lane: "Tests"})
	assert.ErrorContains(t, err, "those that have are CI, Nightly")
}

func TestWhatCannotBeReadIsNeverNo(t *testing.T) {
	report := checkChurn(t, flaky.ChurnSources{}, nil)
	for _, trigger := range report.Triggers {
		assert.Equal(t, flaky.Unavailable, trigger.Fired, trigger.ID)
	}
	assert.Contains(t, report.Text(), "no all-clear")

	refused := errors.New("refused")
	sources := flaky.ChurnSources{Pulls: func(context.Context, churn.Window) (*flaky.PullQueue, error) { return nil, refused }}
	_, err := flaky.CheckChurn(t.Context(), sources, churn.LastDays(jobsEnd, 14), nil)
	assert.ErrorIs(t, err, refused)
	sources.Paths = grownBy(1).Paths
	assert.Equal(t, []churn.Gap{{What: "pull requests", Why: "refused"}}, checkChurn(t, sources, nil).Gaps)
}

func TestPlaybooks(t *testing.T) {
	const sop = "---\r\ntitle: Recovery\r\nDoc_Type: \"SOP\" # kind\r\n---\r\nWhat to do in CI-churn.\r\n"
	for _, c := range []struct {
		file, content string
		issue         churn.Item
		state         flaky.PlaybookState
		where         string
	}{
		{file: "docs/CI-CHURN-RECOVERY-SOP.md", issue: churn.Item{Labels: []string{"sop"}}, state: flaky.PlaybookLanded, where: "docs/CI-CHURN-RECOVERY-SOP.md"},
		{file: "RECOVERY.md", content: "\ufeff" + sop, state: flaky.PlaybookLanded, where: "RECOVERY.md"},
		{file: "docs/ops/red.md", content: sop, state: flaky.PlaybookLanded, where: "docs/ops/red.md"},
		{file: "notes/red.md", content: sop, state: flaky.PlaybookNone},
		{file: "docs/release.md", content: "---\ndoc_type: sop\n---\nHow to release.", state: flaky.PlaybookNone},
		{file: "README.md", content: "On CI churn, write\ndoc_type: sop\n", state: flaky.PlaybookNone},
		{file: "a.go", issue: churn.Item{Title: "SOP: recovering from CI churn"}, state: flaky.PlaybookDraft, where: "#9"},
		{file: "a.go", issue: churn.Item{Labels: []string{"SOP"}}, state: flaky.PlaybookDraft, where: "#9"},
		{file: "a.go", issue: churn.Item{Title: "A philosophy of CI churn"}, state: flaky.PlaybookNone},
	} {
		c.issue.Kind, c.issue.Number = churn.Issue, 9
		report := checkChurn(t, flaky.ChurnSources{
			Files: fstest.MapFS{c.file: {Data: []byte(c.content)}}, Issues: &churn.Activity{Items: []churn.Item{c.issue}},
		}, nil)
		assert.Equal(t, flaky.Playbook{State: c.state, Where: c.where}, report.Playbook, "%s %s", c.file, c.issue.Title)
	}
	many := fstest.MapFS{}
	for i := range 501 {
		many[fmt.Sprintf("docs/%d.md", i)] = &fstest.MapFile{}
	}
	large := flaky.ChurnSources{Files: many, Issues: &churn.Activity{}}
	assert.Equal(t, flaky.PlaybookUnknown, checkChurn(t, large, nil).Playbook.State)
	many["docs/z-sop.md"] = &fstest.MapFile{Data: []byte(sop)}
	assert.Equal(t, "docs/z-sop.md", checkChurn(t, large, nil).Playbook.Where, "likely names are read first")

	gitOnly := flaky.ChurnSources{Files: fstest.MapFS{}, Issues: &churn.Activity{NotMeasured: []churn.Measure{churn.Issues}}}
	assert.Equal(t, flaky.PlaybookUnknown, checkChurn(t, gitOnly, nil).Playbook.State)
}
