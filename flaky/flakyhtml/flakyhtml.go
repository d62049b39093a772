// Package flakyhtml draws a job triage as one self-contained web page: each
// job's passes and failures over time, with rescues by re-runs marked, and its
// rate with the interval. It draws a triage of tests likewise, against commits.
// A page needs no network and no script. Its markup may change.
package flakyhtml

import (
	_ "embed" // for the template
	"io"

	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/internal/htmlpage"
)

var (
	//go:embed page.html
	jobsSource string
	//go:embed tests.html
	testsSource string

	reportPage     = htmlpage.New(jobsSource, newPage)
	testReportPage = htmlpage.New(testsSource, newTestsPage)
)

// Write writes the page for report to w.
func Write(w io.Writer, report *flaky.JobReport) error { return reportPage(w, report) }

// WriteFile replaces the file at path with the page. If that fails, an earlier
// file stays as it was.
func WriteFile(path string, report *flaky.JobReport) error { return reportPage.WriteFile(path, report) }

// WriteTests writes the page for a triage of tests to w. With a history, it draws
// each test that failed against the commits, with its onset.
func WriteTests(w io.Writer, report *flaky.TestReport) error { return testReportPage(w, report) }

// WriteTestsFile is [WriteFile] for a triage of tests.
func WriteTestsFile(path string, report *flaky.TestReport) error {
	return testReportPage.WriteFile(path, report)
}
