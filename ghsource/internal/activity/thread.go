package activity

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// A thread is an issue or pull request while it is being read. Its Events are
// set by settle.
type thread struct {
	churn.Item
	// home and number say where it lives now, which differs after a transfer.
	home   string
	number int

	created, updated time.Time
	closed, merged   time.Time   // zero while it is not
	reopened         bool        // it is open, and was closed before
	commentCount     int         // of its conversation, as GitHub counts it
	pull             *ghapi.Pull // nil until read
	counts           *ghapi.Pull // nil until the pull request itself is read
	notes            [len(streams)][]note

	asked bool // by reference
	whole bool // its whole history is wanted, and not only the window's
}

func (r *read) threadOf(issue ghapi.Issue) *thread {
	t := &thread{
		Item: churn.Item{
			Kind: churn.Issue, Number: issue.Number, Title: issue.Title, Body: issue.Body,
			Author: issue.User.Login, URL: issue.WebURL, Labels: issue.LabelNames(),
		},
		home: r.repo, number: issue.Number, created: issue.Created.UTC(), updated: issue.Updated.UTC(), commentCount: issue.Comments,
		reopened: issue.StateReason == "reopened",
	}
	if issue.State == "closed" {
		t.closed = cmp.Or(issue.Closed.UTC(), t.updated)
	}
	if issue.AsPull != nil {
		t.Kind, t.merged = churn.Pull, issue.AsPull.Merged.UTC()
	}
	return t
}

func (t *thread) setPull(p *ghapi.Pull) { t.Kind, t.pull, t.merged = churn.Pull, p, p.Merged.UTC() }

func (t *thread) path(items, rest string) string {
	return fmt.Sprintf("repos/%s/%s/%d%s", t.home, items, t.number, rest)
}

// A stream is a kind of note, which GitHub lists for one item and for all.
type stream int

const (
	changes stream = iota
	conversation
	review
)

var streams = [...]struct{ name, items, notes string }{
	changes:      {"closings and reopenings", "issues", "/events"},
	conversation: {"comments", "issues", "/comments"},
	review:       {"review comments", "pulls", "/comments"},
}

// A listedNote is an entry of any stream.
type listedNote struct {
	ID          int64
	Event, Body string
	User, Actor ghapi.User
	Created     time.Time `json:"created_at"`
	// Each stream names the item in a way of its own.
	Issue    struct{ Number int }
	IssueURL string `json:"issue_url"`
	PullURL  string `json:"pull_request_url"`
}

// A note is a comment or a change of state, on the item with this number. It has
// no Type if it is an event that changes no state.
type note struct {
	churn.Event
	id     int64
	number int
}

var stateChanges = map[string]churn.EventType{"closed": churn.Closed, "reopened": churn.Reopened}

func (s stream) noteOf(n listedNote) note {
	if s == changes {
		return note{churn.Event{Type: stateChanges[n.Event], At: n.Created.UTC(), Author: n.Actor.Login}, n.ID, n.Issue.Number}
	}
	number, _ := strconv.Atoi(path.Base(cmp.Or(n.PullURL, n.IssueURL)))
	bot := n.User.Type == "Bot" || strings.HasSuffix(n.User.Login, "[bot]")
	return note{churn.Event{Type: churn.Commented, At: n.Created.UTC(), Author: n.User.Login, Body: n.Body, Bot: bot}, n.ID, number}
}

// clockSlack is how far apart the times that GitHub gives to one act may be.
const clockSlack = 5 * time.Second

// settle sets t.Events from all that is known.
func (t *thread) settle() {
	t.Events = []churn.Event{{Type: churn.Opened, At: t.created, Author: t.Author}}
	for _, notes := range t.notes {
		for _, n := range distinct(notes) {
			closedByMerge := n.Type == churn.Closed && !t.merged.IsZero() && !n.At.Before(t.merged)
			if n.Type != "" && !closedByMerge {
				t.Events = append(t.Events, n.Event)
			}
		}
	}
	reopenedSince := func(n note) bool { return n.Type == churn.Reopened && n.At.After(t.closed) }
	switch {
	case !t.merged.IsZero():
		t.Events = append(t.Events, churn.Event{Type: churn.Merged, At: t.merged})
	case !t.closed.IsZero() && t.OpenAt(t.closed.Add(clockSlack)) && !slices.ContainsFunc(t.notes[changes], reopenedSince):
		t.Events = append(t.Events, churn.Event{Type: churn.Closed, At: t.closed})
	}
	slices.SortStableFunc(t.Events, func(a, b churn.Event) int { return a.At.Compare(b.At) })
}

// dropUnwanted leaves the threads that were asked for, or are in the window.
func (r *read) dropUnwanted() {
	w := r.q.Window
	for ref, t := range r.threads {
		t.settle()
		inWindow := !w.IsZero() && (t.OpenAt(w.End) || slices.ContainsFunc(t.Events, func(e churn.Event) bool { return w.Contains(e.At) }))
		if !t.asked && !t.whole && !inWindow {
			delete(r.threads, ref)
		}
	}
}
