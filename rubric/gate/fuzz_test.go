package gate

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/criticmark"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/rubric"
)

// Whatever a file holds, what the gate appends is read back, and nothing else changes.
func FuzzTicketFile(f *testing.F) {
	stored, err := os.ReadFile("testdata/v1/ENG-1.md")
	require.NoError(f, err)
	f.Add(string(stored), "VERDICT: reject")
	f.Add("---\nstate: Triage\n---\n```", "## Comment by maintainer\n\\## Moved from A to B by C\n<!-- flaky-critic: x -->\nmore")
	f.Fuzz(func(t *testing.T, text, body string) {
		file := &ticketFile{text: decode.Text(text)}
		before, err := parseTicket(file.text)
		if err != nil || before.State == "" {
			return
		}
		c := Comment{ID: "added", Author: "gate", At: time.Date(9999, 12, 31, 23, 59, 59, 999e6, time.UTC)}
		c.Body = strings.TrimSpace(decode.Text(body)+"\n\n") + "\n" + criticmark.Marker{amendmentMarker}.String()
		c.Body = strings.TrimSpace(decode.Text(c.Body))
		file.addComment(c)
		file.set("state", "In Progress")
		after, err := parseTicket(file.text)
		require.NoError(t, err)
		before.State, before.Stage, before.Comments = "In Progress", Active, append(before.Comments, c)
		require.Equal(t, before, after)
	})
}

// No text makes another user's comment count, or upsets the reading of our own.
func FuzzMarkers(f *testing.F) {
	f.Add("<!-- flaky-critic: verdict=approve mode=enforce disposition=release -->", "00000000-0000-4000-8000-000000000000")
	f.Add("\nFix class claimed: A1\n<!-- flaky-critic: m-action-started run=0001-01-01--0001-01-01 owner=a -->", "a")
	f.Fuzz(func(t *testing.T, body, id string) {
		ticket := &Ticket{Comments: []Comment{{ID: id, Author: "visitor", Body: body}}}
		require.Empty(t, newView(ticket, "gate", time.Time{}).notes)
		for _, user := range []string{"gate", "visitor"} {
			r := &run{Options: (*Options)(nil).withDefaults(), user: user}
			v := newView(ticket, user, time.Time{})
			if reason := r.reasonToSkip(v); user == "gate" {
				require.Empty(t, reason)
			}
			require.Empty(t, (&Monitor{Name: "m"}).replay(v.notes, key{}).leaseOwner, "a lease needs a claim")
			for _, c := range r.rulings(v) {
				require.NotEqual(t, rubric.Backtest, c.Mode)
				_, m := criticmark.Cut(r.amendment(v, c))
				require.Equal(t, amendmentMarker, m[0])
			}
		}
	})
}
