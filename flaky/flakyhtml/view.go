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
	dayLayout  = "2 Jan"
)

// A page is a report with the arithmetic done, so that the template has none.
type page struct {
	*flaky.JobReport
	Flaky, Broken, Recovered, Rescued, Clean, Unrated, Stopped []row
	Minutes                                                    string
	ThresholdPercent                                           float64
	LatestOutages                                              []flaky.Outage
	Axis                                                       axis
}

// An axis parts the window into columns of whole days.
type axis struct {
	start            time.Time
	Columns, DaysPer int
}

type row struct {
	flaky.Job
	// These are percentages.
	Rate, Low, Spread, Threshold float64
	Counts                       string
	Cells                        []cell
	From, To                     string
}

type cell struct {
	Title                   string
	Passed, Failed, Rescued int // Failed is those that were not rescued
}

func newPage(report *flaky.JobReport) page {
	p := page{
		JobReport: report, Minutes: "not measured", ThresholdPercent: percent(report.Threshold),
		LatestOutages: report.Outages[:min(len(report.Outages), maxOutages)],
		Axis:          newAxis(report.Window.Start, report.Window.End),
	}
	if report.MinutesLost != nil {
		p.Minutes = fmt.Sprintf("%.0f", *report.MinutesLost)
	}
	for _, job := range report.Jobs {
		group := &p.Clean
		switch {
		case job.FailureRate == nil || job.Interval == nil:
			group = &p.Unrated
		case job.Class == flaky.Flaky:
			group = &p.Flaky
		case job.Class == flaky.Broken:
			group = &p.Broken
		case job.Class == flaky.Recovered:
			group = &p.Recovered
		case job.RerunSignals > 0:
			group = &p.Rescued
		}
		*group = append(*group, p.newRow(job))
		if job.OftenStopped() {
			p.Stopped = append(p.Stopped, p.newRow(job))
		}
	}
	return p
}

func newAxis(start, end time.Time) axis {
	start = start.UTC().Truncate(day)
	days := max(int(end.Sub(start)/day), 0) + 1
	per := (days + maxColumns - 1) / maxColumns
	return axis{start: start, Columns: (days + per - 1) / per, DaysPer: per}
}

func (p page) newRow(job flaky.Job) row {
	r := row{
		Job: job, Threshold: p.ThresholdPercent, Cells: p.Axis.cells(job.Days),
		From: p.Window.Start.UTC().Format(dayLayout), To: p.Window.End.UTC().Format(dayLayout),
	}
	if job.FailureRate != nil && job.Interval != nil {
		r.Rate, r.Low, r.Spread = percent(*job.FailureRate), percent(job.Interval.Low), percent(job.Interval.High-job.Interval.Low)
	}
	counts := []string{fmt.Sprintf("%d passed, %d failed", job.Successes, job.Failures)}
	for _, conclusion := range slices.Sorted(maps.Keys(job.Others)) {
		counts = append(counts, fmt.Sprintf("%d %s", job.Others[conclusion], strings.ReplaceAll(conclusion, "_", " ")))
	}
	r.Counts = strings.Join(counts, ", ")
	return r
}

func (a axis) cells(days []flaky.JobDay) []cell {
	cells := make([]cell, a.Columns)
	for _, d := range days {
		if i := int(d.Date.Sub(a.start)/day) / a.DaysPer; i >= 0 && i < len(cells) {
			cells[i].Passed += d.Successes
			cells[i].Failed += d.Failures - d.Rescued
			cells[i].Rescued += d.Rescued
		}
	}
	for i := range cells {
		c := &cells[i]
		c.Title = fmt.Sprintf("%s: %d passed, %d failed", a.start.AddDate(0, 0, i*a.DaysPer).Format(dayLayout), c.Passed, c.Failed+c.Rescued)
		if c.Rescued > 0 {
			c.Title += fmt.Sprintf(" (%d rescued)", c.Rescued)
		}
	}
	return cells
}

func percent(fraction float64) float64 { return math.Round(1000*fraction) / 10 }
