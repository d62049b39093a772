package churn

import (
	"context"
	"slices"
	"time"
)

// A Source reads a repository's activity. It may return more than the query
// asks for. What it could not read it declares in the Activity; an error means
// that there is no usable answer at all.
type Source interface {
	Activity(ctx context.Context, q Query) (*Activity, error)
}

// A Query says what to read.
type Query struct {
	// Window asks for every item with an event in it, and for every issue and
	// pull request that is open at its end, as those earn open days. An item
	// comes with all its openings, closings and merges, and at least the
	// comments in the window. The zero Window asks for none.
	Window Window
	// Since also asks for the commits that landed from then until the Window. A
	// source to which each costs a request may ignore it.
	Since time.Time
	// Refs asks for these items, however old, a pull request with its commits.
	// One that does not exist is left out, which is no error and no gap.
	Refs []Ref
	// Titled asks for every issue whose title holds one of these words, and
	// Labelled for every open issue with one of these labels: however old, in
	// any letter case, and with all their comments. The ledger finds umbrellas by
	// a query with only these, so a source that ignores them hides umbrellas.
	Titled, Labelled []string

	// Candidate says, from an item's text, labels and events, whether it is
	// worth a request of its own to learn its files and commits. Nil means that
	// every item is. Items in Refs always are.
	Candidate func(Item) bool
	// Lines says whether a commit's Hunks are wanted, from its message and, if
	// they are known yet, its files. Nil means that none are. Both may be
	// called concurrently.
	Lines func(Item) bool
	// Context asks for the unchanged lines around each hunk too.
	Context bool
}

// An Activity is a source's answer. Treat it as read-only once it is returned.
type Activity struct {
	Repo   string // "owner/name", or empty if unknown
	Window Window // what was read; zero if unknown
	// Since is the time from which it holds the commits, if that is before the Window.
	Since time.Time
	Items []Item
	// Failures are the CI suites seen to fail, where the source reads CI.
	Failures []Failure
	// NotMeasured lists what the source could not see at all.
	NotMeasured []Measure
	// Gaps lists what it should have seen and did not. Any gap makes a score a
	// lower bound.
	Gaps []Gap
}

// A Failure is one CI suite, test or job failing in one run.
type Failure struct {
	_     [0]func()
	Suite string
	Run   string // tells one run from another
	SHA   string // the commit under test, if known
	At    time.Time
}

// A Gap is a part of the history that could not be read.
type Gap struct {
	_      [0]func()
	What   string `json:"what"`             // "comments"
	Why    string `json:"why"`              // "the token lacks the Issues permission"
	Remedy string `json:"remedy,omitempty"` // what mends it, if anything does
	// Permanent says that it is a limit of the source, which no later run gets past.
	Permanent bool `json:"permanent,omitempty"`
}

// String returns the gap as one line.
func (g Gap) String() string {
	line := g.What + ": " + g.Why
	if g.Remedy != "" {
		line += "; " + g.Remedy
	}
	return line
}

// A Measure is something that a source may be unable to see. Values may be added.
type Measure string

// The measures. The first six are the counts of [Signals].
const (
	Reopens     Measure = "reopens"
	RepeatFixes Measure = "repeat_fixes"
	Reverts     Measure = "reverts"
	Size        Measure = "size"
	Comments    Measure = "comments"
	OpenDays    Measure = "open_days"
	// Issues is the tracker as a whole. Without it there are no Reopens,
	// Comments or OpenDays either.
	Issues Measure = "issues"
	// Lines are the commits' Hunks. They help to find a cluster, and play no
	// part in its score.
	Lines Measure = "lines"
)

// Measured reports whether the source could see m.
func (a *Activity) Measured(m Measure) bool {
	if (m == Reopens || m == Comments || m == OpenDays) && !a.Measured(Issues) {
		return false
	}
	return !slices.Contains(a.NotMeasured, m)
}

// Activity makes an Activity a [Source] that answers every query with all that
// it holds. A query that reaches outside a.Window gets a gap as well.
func (a *Activity) Activity(ctx context.Context, q Query) (*Activity, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	answer := *a
	if !a.Window.IsZero() && !q.Window.IsZero() && (!a.Window.Contains(q.Window.Start) || !a.Window.Contains(q.Window.End)) {
		answer.Gaps = append(slices.Clip(a.Gaps), Gap{
			What:   "part of the window",
			Why:    "the saved activity covers only " + a.Window.String(),
			Remedy: "record it again over the window that you want",
		})
	}
	return &answer, nil
}
