package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Tracker is where the tickets live. Its functions may be called concurrently.
// User, List, Get and Comment are required.
type Tracker struct {
	// User returns the gate's own user, as it appears in [Comment.Author].
	// Markers by anyone else are only text.
	User func(ctx context.Context) (string, error)
	// List returns the IDs of the matching tickets. It may return others too.
	List func(ctx context.Context, query Query) ([]string, error)
	// Get returns a ticket with all its comments and history, or [ErrNotFound].
	Get func(ctx context.Context, id string) (*Ticket, error)
	// Comment adds a comment under an ID that the gate chose, in the form of a
	// version 4 UUID. If the ID is taken, it adds nothing and returns the comment
	// that has it, with [ErrExists]. Check and write must be one atomic step.
	Comment func(ctx context.Context, ticket *Ticket, id, body string) (Comment, error)
	// Release moves a ticket to a state and assigns it to the gate's user. It
	// leaves alone a ticket that it finds in another state than ticket.State, and
	// refuses a state that cancels. Enforce mode requires it.
	Release func(ctx context.Context, ticket *Ticket, state string) (moved bool, err error)
	// Create files a ticket with draft's Key, Title, Description and Project,
	// linked to parent. If the key is taken, it files nothing and returns the
	// ticket that has it, with [ErrExists]. Leave Create nil unless check and
	// write are one atomic step.
	Create func(ctx context.Context, parent, draft *Ticket) (*Ticket, error)
	// Now reads the clock that dates comments. Leases are measured by it. The
	// default is the local clock.
	Now func() time.Time
}

func (t *Tracker) complete() bool {
	return t.User != nil && t.List != nil && t.Get != nil && t.Comment != nil
}

// The errors that a [Tracker] reports, wrapped or not.
var (
	ErrNotFound = errors.New("no such ticket")
	ErrExists   = errors.New("the ID is taken")
)

// A Query selects tickets. An empty field selects all; names ignore letter case.
type Query struct {
	Project, Label, State string
	TitleSuffix           string
	UpdatedSince          time.Time
	Open                  bool // leaves out what is done or canceled

	_ [0]func()
}

// A Ticket is one piece of work in a tracker.
type Ticket struct {
	ID string // what people call it, such as "ENG-12"
	// Key never changes, even if ID does. The default is ID.
	Key                string
	URL                string
	Title, Description string
	Project            string
	Labels             []string
	State              string
	Stage              Stage
	Creator            string
	Assignee           string    // may be left empty if History has every move
	Created            time.Time // zero if unknown
	Links              []string  // the IDs of related tickets
	PullRequests       []string  // URLs
	Comments           []Comment // oldest first
	History            []Event   // oldest first

	expected string // the right verdict, for a [Benchmark]
}

// A Stage is what a state means, whatever a team calls it. Values may be added.
type Stage string

// The stages.
const (
	Waiting  Stage = "waiting"  // in triage or the backlog
	Active   Stage = "active"   // to do, or under way
	Done     Stage = "done"     // completed
	Canceled Stage = "canceled" // dropped, or a duplicate
)

// A Comment is a comment on a ticket. Author and At come from the tracker, never
// from the text.
type Comment struct {
	ID, URL string
	Author  string // empty if unknown
	Bot     bool   // written by an integration, and so only advice
	At      time.Time
	Body    string

	_ [0]func()
}

// An Event is a move between states, an edit of the description, or both.
type Event struct {
	At       time.Time
	Actor    string // empty if unknown
	Bot      bool   // done by an automation
	From, To string // empty unless the ticket moved
	Stage    Stage  // of To
	Edited   bool

	_ [0]func()
}

func (q Query) matches(t *Ticket) bool {
	is := func(want, got string) bool { return want == "" || strings.EqualFold(want, got) }
	labelled := q.Label == "" || slices.ContainsFunc(t.Labels, func(label string) bool { return is(q.Label, label) })
	inState := is(q.State, t.State) && (!q.Open || t.Stage != Done && t.Stage != Canceled)
	return labelled && inState && is(q.Project, t.Project) && strings.HasSuffix(t.Title, q.TitleSuffix)
}

func (q Query) describe() string {
	s := fmt.Sprintf("the label %q in the state %q", q.Label, q.State)
	if q.Project != "" {
		s += fmt.Sprintf(" of the project %q", q.Project)
	}
	return s
}

func (t *Ticket) identity() string { return cmp.Or(t.Key, t.ID) }
