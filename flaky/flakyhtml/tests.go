package flakyhtml

import (
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky"
)

// maxSectionTests bounds each part of the page.
const maxSectionTests = 50

type testsPage struct {
	*flaky.TestReport
	Parts       []testsPart
	First, Last string // commits
}

type testsPart struct {
	flaky.TestSection
	Rows []testRow
	More int
}

type testRow struct {
	*flaky.TestFinding
	Anchor    int
	Stretches []stretch
	// OnsetLeft and OnsetWidth are percentages of the strip.
	OnsetLeft, OnsetWidth float64
}

// A stretch is a row of commits on which a test did the same.
type stretch struct {
	Class, Title string
	Commits      int
}

func short(sha string) string { return churn.Ref{SHA: sha}.Short() }

func newTestsPage(report *flaky.TestReport) testsPage {
	p, rows := testsPage{TestReport: report}, 0
	if n := len(report.Commits); n > 0 {
		p.First, p.Last = short(report.Commits[0]), short(report.Commits[n-1])
	}
	for _, section := range report.Sections() {
		part := testsPart{TestSection: section, More: max(0, len(section.Findings)-maxSectionTests)}
		for _, finding := range section.Findings[:len(section.Findings)-part.More] {
			rows++
			part.Rows = append(part.Rows, newTestRow(finding, report.Commits, rows))
		}
		p.Parts = append(p.Parts, part)
	}
	return p
}

var marks = map[byte]stretch{
	flaky.MarkPassed: {Class: "pass", Title: "passed"},
	flaky.MarkFailed: {Class: "failed vermilion", Title: "failed"},
	flaky.MarkBoth:   {Class: "both orange", Title: "failed and passed"},
	flaky.MarkNotRun: {Title: "not run"},
}

func newTestRow(t *flaky.TestFinding, commits []string, anchor int) testRow {
	row := testRow{TestFinding: t, Anchor: anchor}
	line := t.Timeline[:min(len(t.Timeline), len(commits))]
	for start, end := 0, 0; start < len(line); start = end {
		for end < len(line) && line[end] == line[start] {
			end++
		}
		s, span := marks[line[start]], short(commits[start])
		if s.Commits = end - start; s.Commits > 1 {
			span += " to " + short(commits[end-1])
		}
		s.Title = span + ": " + s.Title
		row.Stretches = append(row.Stretches, s)
	}
	if t.Onset != nil && len(commits) > 0 {
		good, bad := slices.Index(commits, t.Onset.Good), slices.Index(commits, t.Onset.Bad)
		row.OnsetLeft, row.OnsetWidth = percent(float64(good+1)/float64(len(commits))), percent(float64(bad-good)/float64(len(commits)))
	}
	return row
}
