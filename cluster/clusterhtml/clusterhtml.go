// Package clusterhtml draws a scan as one self-contained web page: the ranking,
// each score as a bar of its parts, a timeline of each cluster, and the evidence.
// The page needs no network and no script. Its markup may change.
package clusterhtml

import (
	_ "embed" // for the template
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/htmlpage"
	"github.com/whackamole/whackamole/signature"
)

//go:embed page.html
var source string

var reportPage = htmlpage.New(source, newPage)

// Write writes the page for report to w.
func Write(w io.Writer, report *cluster.Report) error { return reportPage(w, report) }

// WriteFile replaces the file at path with the page. If that fails, an earlier
// file stays as it was.
func WriteFile(path string, report *cluster.Report) error { return reportPage.WriteFile(path, report) }

type page struct {
	*cluster.Report
	Ranking, Watching, LongRunning []card
}

type card struct {
	cluster.Cluster
	Rank   int
	Anchor string
	Window churn.Window
	// Shaded is how much of the timeline, in percent, is the scan's window.
	Shaded float64
	Parts  []part
	Marks  []mark
	Lanes  int
	Rows   []row
}

// A part is one count's share of a score. Its width is a percentage of the best score.
type part struct {
	Name, Class string
	Count       churn.Count
	Points      int
	Width       float64
}

// A mark is an event on a timeline, Left percent along it.
type mark struct {
	Kind, Label string
	Left        float64
	Lane        int
}

type row struct {
	signature.Member
	Reasons []string
}

func newPage(r *cluster.Report) page {
	d := drawer{Report: r, reopenings: map[churn.Ref][]time.Time{}}
	if r.Activity != nil {
		for _, it := range r.Activity.Items {
			d.noteReopenings(it)
		}
	}
	d.best = bestScore(slices.Concat(r.Clusters, r.Watch))
	p := page{Report: r, Ranking: d.cards("cluster", r.Clusters), Watching: d.cards("", r.Watch)}
	d.best = bestScore(r.Classes)
	p.LongRunning = d.cards("class", r.Classes)
	return p
}

func bestScore(clusters []cluster.Cluster) int {
	best := 1
	for _, c := range clusters {
		best = max(best, c.Signals.Score)
	}
	return best
}

// cards numbers them if they have a kind of anchor.
func (d drawer) cards(anchor string, clusters []cluster.Cluster) []card {
	cards := make([]card, len(clusters))
	for i, c := range clusters {
		if cards[i] = d.card(c); anchor != "" {
			cards[i].Rank, cards[i].Anchor = i+1, fmt.Sprint(anchor, "-", i+1)
		}
	}
	return cards
}

type drawer struct {
	*cluster.Report
	best       int
	reopenings map[churn.Ref][]time.Time
}

func (d drawer) noteReopenings(it churn.Item) {
	for _, e := range it.Events {
		if ref := it.Ref().In(d.Repo); e.Type == churn.Reopened && it.Kind == churn.Issue {
			d.reopenings[ref] = append(d.reopenings[ref], e.At)
		}
	}
}

func (d drawer) card(c cluster.Cluster) card {
	k := card{Cluster: c, Window: d.Window, Parts: []part{
		d.part("repeat fixes", "blue", churn.RepeatFixes, c.Signals.RepeatFixes),
		d.part("reverts", "vermilion striped", churn.Reverts, c.Signals.Reverts),
		d.part("reopens", "orange dotted", churn.Reopens, c.Signals.Reopens),
		d.part("size", "grey", churn.Size, c.Signals.Size),
		d.part("comments", "sky striped", churn.Comments, c.Signals.Comments),
		d.part("open days", "purple dotted", churn.OpenDays, c.Signals.OpenDays),
	}}
	if c.LongRunning || len(c.Prior) > 0 {
		k.Window = d.History
		k.Shaded = 100 * float64(d.Window.Days()) / float64(max(1, d.History.Days()))
	}
	for _, m := range c.Prior {
		k.mark("prior", m.ID, m.At)
	}
	for _, o := range c.Origins {
		k.mark("origin", o.ID, o.At)
	}
	for _, m := range c.Timeline() {
		k.Rows = append(k.Rows, row{m, c.Why(m)})
		switch {
		case m.Kind == churn.Issue:
			k.mark("report", m.ID, m.At)
		case m.Points() == 0:
		case cluster.Classify(m.Title, "") == cluster.Revert:
			k.mark("revert", m.ID, m.At)
		default:
			k.mark("fix", m.ID, m.At)
		}
		for _, at := range d.reopenings[m.ID] {
			k.mark("reopen", m.ID, at)
		}
	}
	return k
}

func (d drawer) part(name, class string, m churn.Measure, count churn.Count) part {
	n, _ := count.Value()
	points := d.Weights.Points(m, n)
	return part{name, class, count, points, 100 * float64(points) / float64(d.best)}
}

// mark puts an event on the lowest lane in which it covers no other.
func (k *card) mark(kind string, id churn.Ref, at time.Time) {
	const (
		width     = 4 // percent of the timeline, on a phone
		mostLanes = 6
	)
	if !k.Window.Contains(at) {
		return
	}
	m := mark{Kind: kind, Label: fmt.Sprintf("%s %s, %s", kind, id.Short(), at.UTC().Format(time.DateOnly))}
	m.Left = 100 * at.Sub(k.Window.Start).Seconds() / max(1, k.Window.End.Sub(k.Window.Start).Seconds())
	var taken [mostLanes]bool
	for _, other := range k.Marks {
		taken[other.Lane] = taken[other.Lane] || max(other.Left-m.Left, m.Left-other.Left) < width
	}
	for m.Lane < mostLanes-1 && taken[m.Lane] {
		m.Lane++
	}
	k.Marks, k.Lanes = append(k.Marks, m), max(k.Lanes, m.Lane+1)
}
