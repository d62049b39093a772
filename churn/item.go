package churn

import (
	"fmt"
	"time"

	"github.com/whackamole/whackamole/internal/text"
)

// Kind says what an [Item] is. Values may be added.
type Kind string

// The kinds of item.
const (
	Issue  Kind = "issue"
	Pull   Kind = "pull"
	Commit Kind = "commit"
)

// An Item is an issue, a pull request or a commit, as its source saw it. Kind,
// and Number or SHA, are required. Every count comes from Events, so an item
// with none earns nothing.
type Item struct {
	Kind   Kind
	Repo   string // "owner/name" of an item from another repository
	Number int    // of an issue or pull request
	SHA    string // of a commit, whole
	Title  string // a commit's subject
	Body   string // the rest of a commit's message
	Author string
	URL    string
	Labels []string

	// Files are the paths that the item changed, byte for byte, relative to the
	// repository's root. A renamed file stands here under its new name.
	Files   []string
	Renames []Rename
	// Hunks are the changed lines, where [Query.Lines] asked for them.
	Hunks []Hunk

	// Commits are a pull request's merge, squash and branch commits. For a merge
	// commit they are the commits that it brought in; those behind a merge
	// among them are listed by that merge.
	Commits []string
	// Series is how many commits its merge brought in. A source may tell [Query.Lines] so; it is never stored.
	Series int
	// Parents are a commit's parents, first parent first.
	Parents []string
	// Authored is a commit's author time, which a rebase or cherry-pick keeps.
	Authored time.Time

	// Events are in any order. A commit has one, Committed, at the time it
	// landed: its committer time, or that of the first-parent merge that
	// brought it in.
	Events []Event
}

// A Rename is a file that a commit moved.
type Rename struct{ From, To string }

// A Hunk is one run of changed lines.
type Hunk struct {
	Path     string
	Line     int    // where it starts in the new file
	Function string // the nearest unindented line above it, as git heads a hunk
	Removed  []string
	Added    []string
	// Above and Below are up to two unchanged lines on each side, where [Query.Context] asked for them.
	Above, Below []string
}

// EventType says what happened to an item. Values may be added.
type EventType string

// The types of event. All but Closed count towards a score.
const (
	Opened    EventType = "opened"
	Commented EventType = "comment"
	Closed    EventType = "closed"
	Reopened  EventType = "reopened"
	Merged    EventType = "merged"
	Committed EventType = "committed"
)

// An Event is something that happened to an item.
type Event struct {
	_      [0]func()
	Type   EventType
	At     time.Time
	Author string
	Body   string // of a comment
	Bot    bool   // a bot's comment is counted, but its text is no evidence
}

// Ref returns the item's name.
func (it Item) Ref() Ref {
	if it.Kind == Commit {
		return Ref{SHA: it.SHA}
	}
	return Ref{Repo: it.Repo, Number: it.Number}
}

// Validate returns an error if the item lacks what is required, or has an event
// with no time or of an unknown type, which could only be scored wrongly.
func (it Item) Validate() error {
	switch {
	case it.Kind != Issue && it.Kind != Pull && it.Kind != Commit:
		return fmt.Errorf("unknown kind %q: want issue, pull or commit", it.Kind)
	case it.Kind == Commit && !text.IsSHA(it.SHA):
		return fmt.Errorf("a commit needs a sha of 7 or more hexadecimal digits, not %q", it.SHA)
	case it.Kind != Commit && it.Number < 1:
		return fmt.Errorf("the %s needs a number of 1 or more", it.Kind)
	}
	for i, e := range it.Events {
		switch e.Type {
		case Opened, Commented, Closed, Reopened, Merged, Committed:
		default:
			return fmt.Errorf("%s: event %d has the unknown type %q: want opened, comment, closed, reopened, merged or committed", it.Ref(), i+1, e.Type)
		}
		if e.At.IsZero() {
			return fmt.Errorf(`%s: event %d (%s) has no time ("at")`, it.Ref(), i+1, e.Type)
		}
	}
	return nil
}

// First returns the time of the item's earliest event of type t, if it has one.
func (it Item) First(t EventType) (at time.Time, ok bool) {
	for _, e := range it.Events {
		if e.Type == t && (!ok || e.At.Before(at)) {
			at, ok = e.At, true
		}
	}
	return at, ok
}

// OpenAt reports whether an issue or pull request was open at t, going by its
// events alone. A close and a reopening at one instant cancel out.
func (it Item) OpenAt(t time.Time) bool {
	var (
		open    bool
		balance int // reopenings less closings at one instant
	)
	events := sortedEvents(it.Events)
	for i, e := range events {
		switch {
		case e.At.After(t):
			return open
		case e.Type == Merged:
			return false
		case e.Type == Opened:
			open = true
		case e.Type == Reopened:
			balance++
		case e.Type == Closed:
			balance--
		}
		if isLast := i+1 == len(events) || !events[i+1].At.Equal(e.At); isLast && balance != 0 {
			open, balance = balance > 0, 0
		}
	}
	return open
}
