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

//go:embed page.html
var source string

var reportPage = htmlpage.New(source, newPage)

// Write writes the page for report to w.
func Write(w io.Writer, report *flaky.JobReport) error { return reportPage(w, report) }

// WriteFile replaces the file at path with the page. If that fails, an earlier
// file stays as it was.
func WriteFile(path string, report *flaky.JobReport) error { return reportPage.WriteFile(path, report) }
