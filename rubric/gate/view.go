package gate

import (
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/criticmark"
	"github.com/whackamole/whackamole/rubric"
)

// clockSlack allows for a tracker whose clock is read to the second.
const clockSlack = 10 * time.Second

// A note is a comment whose marker is trusted.
type note struct {
	Comment
	marker criticmark.Marker
}

// A verdict is a note that judges a plan.
type verdict struct {
	Comment
	rubric.Marker
	key   key
	keyed bool // false if another program wrote it as the gate's user
}

// A view is a ticket as the gate's user saw it at one time.
type view struct {
	*Ticket
	user     string
	now      time.Time
	notes    []note
	verdicts []verdict
	moves    []Event
}

func newView(t *Ticket, user string, now time.Time) *view {
	v := &view{Ticket: t, user: user, now: now, moves: slices.DeleteFunc(slices.Clone(t.History), func(e Event) bool { return e.To == "" })}
	for _, c := range t.Comments {
		_, m := criticmark.Cut(c.Body)
		if m == nil || c.Author != user || c.At.After(now.Add(clockSlack)) {
			continue
		}
		v.notes = append(v.notes, note{c, m})
		if parsed, ok := rubric.ParseMarker(m.String()); ok && parsed.Mode != rubric.Backtest {
			k, keyed := keyIn(c.ID)
			v.verdicts = append(v.verdicts, verdict{c, parsed, k, keyed})
		}
	}
	return v
}

// noteFor returns the note that was written under k.
func (v *view) noteFor(k key) (note, bool) {
	stem := k.stem()
	for _, n := range v.notes {
		if strings.HasPrefix(n.ID, stem) {
			return n, true
		}
	}
	return note{}, false
}

// movesAfter returns the ticket's moves since a verdict was given in a state.
func (v *view) movesAfter(prior verdict, state string) []Event {
	i, _ := slices.BinarySearchFunc(v.moves, prior.At, func(e Event, at time.Time) int { return e.At.Compare(at) })
	// Of moves at the very time of the verdict, those out of the state came after it.
	for i < len(v.moves) && v.moves[i].At.Equal(prior.At) && !strings.EqualFold(v.moves[i].From, state) {
		i++
	}
	return slices.Clip(v.moves[i:])
}
