// Package ledgerhtml draws the ledger as one self-contained web page: for each
// umbrella, its class before the fix and what came after. The page needs no
// network and no script. Its markup may change.
package ledgerhtml

import (
	_ "embed" // for the template
	"io"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/htmlpage"
	"github.com/whackamole/whackamole/signature/ledger"
)

//go:embed page.html
var source string

var reportPage = htmlpage.New(source, newPage)

// Write writes the page for report to w.
func Write(w io.Writer, report *ledger.Report) error { return reportPage(w, report) }

// WriteFile replaces the file at path with the page. If that fails, an earlier
// file stays as it was.
func WriteFile(path string, report *ledger.Report) error { return reportPage.WriteFile(path, report) }

func newPage(report *ledger.Report) page {
	p := page{Report: report, Count: map[string]int{}}
	for _, o := range report.Umbrellas {
		p.Count[string(o.State)]++
		p.Cards = append(p.Cards, newCard(o, report.Window.End))
	}
	order := []ledger.State{ledger.Survived, ledger.Holding, ledger.Solved}
	slices.SortStableFunc(p.Cards, func(a, b card) int { return slices.Index(order, a.State) - slices.Index(order, b.State) })
	return p
}

type page struct {
	*ledger.Report
	Count map[string]int // by state
	Cards []card
}

type card struct {
	ledger.Observation
	Span        churn.Window
	Past, Since []mark
	Lanes       int
	// FixAt and TodayAt are places on the timeline, in percent.
	FixAt, TodayAt float64
}

type mark struct {
	ledger.Occurrence
	Kind string
	Left float64 // in percent
	Lane int
}

func newCard(o ledger.Observation, today time.Time) card {
	var marks []mark
	for _, before := range o.Before {
		marks = append(marks, mark{Occurrence: before, Kind: "before"})
	}
	for _, again := range o.Recurrences {
		marks = append(marks, mark{Occurrence: again, Kind: "firm"})
	}
	for _, s := range o.Suspects {
		if !s.Firm {
			marks = append(marks, mark{Occurrence: ledger.Occurrence{ID: s.ID, Title: s.Title, URL: s.URL, At: s.At, Why: s.Reason}, Kind: "loose"})
		}
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return a.At.Compare(b.At) })

	times := []time.Time{o.Window.Start, today, o.Cutoff}
	if due, err := churn.ParseEnd(o.SolvedOn); err == nil {
		times = append(times, due)
	}
	if len(marks) > 0 {
		times = append(times, marks[0].At)
	}
	times = slices.DeleteFunc(times, time.Time.IsZero)
	c := card{Observation: o, Span: churn.Window{Start: slices.MinFunc(times, time.Time.Compare), End: slices.MaxFunc(times, time.Time.Compare)}}
	place := func(at time.Time) float64 {
		return 100 * at.Sub(c.Span.Start).Hours() / max(1, c.Span.End.Sub(c.Span.Start).Hours())
	}
	c.FixAt, c.TodayAt = place(o.Cutoff), place(today)

	const markWidth, maxLanes = 1.4, 8
	var taken [maxLanes]float64 // up to where each lane is
	for _, m := range marks {
		m.Left = place(m.At)
		m.Lane = max(0, slices.IndexFunc(taken[:], func(end float64) bool { return end <= m.Left }))
		taken[m.Lane], c.Lanes = m.Left+markWidth, max(c.Lanes, m.Lane+1)
		if m.Kind == "before" {
			c.Past = append(c.Past, m)
		} else {
			c.Since = append(c.Since, m)
		}
	}
	return c
}
