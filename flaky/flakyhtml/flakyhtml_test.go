package flakyhtml_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/flaky/flakyhtml"
)

var end = time.Date(2026, 9, 30, 12, 0, 0, 0, time.UTC)

func rescuedOnce(name, url string, days int) *flaky.JobReport {
	at := end.AddDate(0, 0, -2)
	history := &flaky.RunHistory{Repo: "acme/shop", Runs: []flaky.Run{{ID: 7, Workflow: "CI", URL: url, Jobs: []flaky.JobRun{
		{Attempt: 1, Name: name, Conclusion: "failure", Completed: at},
		{Attempt: 2, Name: name, Conclusion: "success", Completed: at},
	}}}}
	report, err := flaky.TriageJobs(context.Background(), history, end, &flaky.JobOptions{WindowDays: days})
	if err != nil {
		log.Fatal(err)
	}
	return report
}

func draw(t *testing.T, report *flaky.JobReport) string {
	path := filepath.Join(t.TempDir(), "flaky.html")
	require.NoError(t, flakyhtml.WriteFile(path, report))
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(page)
}

func TestThePageShowsDaysRescuesAndTheInterval(t *testing.T) {
	page := draw(t, rescuedOnce("unit", "https://github.com/acme/shop/actions/runs/7", 30))
	assert.Contains(t, page, `<span title="28 Sep: 1 passed, 1 failed (1 rescued)" class="cured">`)
	assert.Equal(t, 31, strings.Count(page, "<span title="))
	assert.Contains(t, page, "left: 9.5%; width: 81.1%")
	assert.Contains(t, page, `href="https://github.com/acme/shop/actions/runs/7/attempts/1"`)
	assert.Contains(t, page, "not measured", "the failure has no start")
	assert.NotContains(t, page, "ZgotmplZ")

	year := draw(t, rescuedOnce("unit", "", 365))
	assert.Equal(t, 46, strings.Count(year, "<span title="))
	assert.Contains(t, year, "(1 rescued)")
}

func TestNamesStayTextAndNothingIsLoaded(t *testing.T) {
	page := draw(t, rescuedOnce("<script>alert(1)</script>\u202e", "javascript:alert(1)", 30))
	assert.Contains(t, page, "&lt;script&gt;")
	for _, markup := range []string{"<script", "javascript:", "\u202e", " src=", "<link", "url("} {
		assert.NotContains(t, page, markup)
	}
}

func TestAnEmptyReportIsNoAllClear(t *testing.T) {
	assert.Contains(t, draw(t, &flaky.JobReport{}), "nothing to class")
	assert.Error(t, flakyhtml.Write(&strings.Builder{}, nil))
}

func ExampleWrite() {
	report := rescuedOnce("unit", "", 30) // from flaky.TriageJobs
	var page strings.Builder
	if err := flakyhtml.Write(&page, report); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(page.String(), "<h1>Flaky jobs in acme/shop</h1>"))
	// Output: true
}

func TestTestsAreDrawnAgainstCommits(t *testing.T) {
	report, err := flaky.TriageTests(t.Context(), nil, &flaky.TestOptions{History: "../testdata/v1/history.json"})
	require.NoError(t, err)
	report.Tests[0].Name = "<script>"
	var page strings.Builder
	require.NoError(t, flakyhtml.WriteTests(&page, report))
	assert.Contains(t, page.String(), fmt.Sprintf(`<i class="pass" style="flex-grow: 3" title="%.9s to %.9s: passed">`, report.Commits[0], report.Commits[2]))
	assert.Contains(t, page.String(), `<b style="left: 50%; width: 16.7%">`)
	assert.Contains(t, page.String(), "<code>go test -count=1 -shuffle=1005 example.com/shop/cart</code>")
	assert.NotContains(t, page.String(), "<script")
}
