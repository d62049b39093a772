package flakyhtml

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/flaky"
)

const (
	day = 24 * time.Hour
	// maxColumns keeps a column wide enough to see on a phone.
	maxColumns = 46
	maxOutages = 20
)

// A page is a report with the arithmetic done, so that the template has none.
type page struct {
	*flaky.JobReport
	flaky.JobSections
	Minutes       string
	LatestOutages []flaky.Outage
	// The window is parted into columns of whole days.
	start            time.Time
	columns, DaysPer int
}

func newPage(report *flaky.JobReport) page {
	p := page{
		JobReport: report, JobSections: report.Sections(), Minutes: "not measured",
		LatestOutages: report.Outages[:min(len(report.Outages), maxOutages)], start: report.Window.Start.UTC().Truncate(day),
	}
	if report.MinutesLost != nil {
		p.Minutes = fmt.Sprintf("%.0f", *report.MinutesLost)
	}
	days := max(int(report.Window.End.Sub(p.start)/day), 0) + 1
	p.DaysPer = (days + maxColumns - 1) / maxColumns
	p.columns = (days + p.DaysPer - 1) / p.DaysPer
	return p
}

func (p page) ThresholdPercent() float64 { return percent(p.Threshold) }

type row struct {
	flaky.Job
	Page              page
	Rate, Low, Spread float64 // percentages
	Cells             []cell
}

type cell struct {
	flaky.JobDay
	Unrescued int
}

// Row takes a job that has a rate.
func (p page) Row(job flaky.Job) row {
	r := row{job, p, percent(*job.FailureRate), percent(job.Interval.Low), percent(job.Interval.High - job.Interval.Low), make([]cell, p.columns)}
	for i := range r.Cells {
		r.Cells[i].Date = p.start.AddDate(0, 0, i*p.DaysPer)
	}
	for _, d := range job.Days {
		if i := int(d.Date.Sub(p.start)/day) / p.DaysPer; i >= 0 && i < p.columns {
			c := &r.Cells[i]
			c.Successes, c.Failures, c.Rescued = c.Successes+d.Successes, c.Failures+d.Failures, c.Rescued+d.Rescued
			c.Unrescued = c.Failures - c.Rescued
		}
	}
	return r
}

func (page) Counts(job flaky.Job) string {
	counts := fmt.Sprintf("%d passed, %d failed", job.Successes, job.Failures)
	for _, conclusion := range slices.Sorted(maps.Keys(job.Others)) {
		counts += fmt.Sprintf(", %d %s", job.Others[conclusion], strings.ReplaceAll(conclusion, "_", " "))
	}
	return counts
}

func percent(fraction float64) float64 { return math.Round(1000*fraction) / 10 }
