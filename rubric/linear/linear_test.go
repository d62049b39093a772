package linear_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/fakelinear"
	"github.com/whackamole/whackamole/internal/httpretry"
	"github.com/whackamole/whackamole/rubric/gate"
	"github.com/whackamole/whackamole/rubric/linear"
)

const (
	id     = "6f1b1c1e-0000-4000-8000-000000000001"
	marker = "<!-- flaky-critic: amendment-proposal -->\n"
)

var today = time.Date(2026, 7, 20, 12, 0, 0, 0, time.UTC)

func setUp(t *testing.T) (*fakelinear.Server, *gate.Tracker) {
	server := fakelinear.New(t, today)
	server.Add(fakelinear.Issue{Identifier: "ENG-1", Project: "Crew"})
	tracker, err := linear.New(fakelinear.Key+"\n", &linear.Options{BaseURL: server.Listen()})
	require.NoError(t, err)
	return server, tracker
}

func TestGetReadsEveryPage(t *testing.T) {
	server, tracker := setUp(t)
	server.PageSize = 2
	server.Add(fakelinear.Issue{
		Identifier: "ENG-2", Title: "Mend", Description: "plan", Project: "Crew", Creator: "author", Parent: "INV-1",
		Labels: []string{"a", "b", "c"}, Related: []string{"A-1", "A-2", "A-3"},
		Attachments: []string{"https://git.example/a/b/pull/1", "https://chat.example/1", "https://git.example/a/b/pull/2"},
	})
	var bodies []string
	for i := range 7 {
		bodies = append(bodies, fmt.Sprint(i))
		server.Say("ENG-2", fakelinear.Comment{User: "maintainer", Body: bodies[i]})
		server.Add(fakelinear.Issue{Identifier: "B-" + bodies[i], Related: []string{"ENG-2"}})
	}
	server.Edit("ENG-2", "maintainer", "new plan")
	server.Move("ENG-2", "", "Todo")
	server.Move("ENG-2", "maintainer", "Duplicate")

	ticket, err := tracker.Get(t.Context(), "ENG-2")
	require.NoError(t, err)
	assert.Equal(t, []string{"id-ENG-2", "Mend", "new plan", "Crew", "author"}, []string{ticket.Key, ticket.Title, ticket.Description, ticket.Project, ticket.Creator})
	assert.Equal(t, gate.Canceled, ticket.Stage)
	assert.ElementsMatch(t, []string{"a", "b", "c"}, ticket.Labels)
	assert.Len(t, ticket.Links, 1+3+7)
	assert.Len(t, ticket.PullRequests, 2)
	var read []string
	for _, c := range ticket.Comments {
		read = append(read, c.Body)
	}
	assert.Equal(t, bodies, read)
	require.Len(t, ticket.History, 3)
	assert.True(t, ticket.History[0].Edited)
	assert.Equal(t, gate.Event{At: ticket.History[1].At, Bot: true, From: "Triage", To: "Todo", Stage: gate.Active}, ticket.History[1])
	assert.WithinDuration(t, today, tracker.Now(), time.Hour)

	_, err = tracker.Get(t.Context(), "ENG-404")
	assert.ErrorIs(t, err, gate.ErrNotFound)
}

func TestList(t *testing.T) {
	server, tracker := setUp(t)
	server.PageSize = 1
	server.Add(fakelinear.Issue{Identifier: "ENG-2", Project: "Crew", Labels: []string{"flaky"}, Title: `a "quoted" end`})
	server.Add(fakelinear.Issue{Identifier: "ENG-3", Project: "Crew", Labels: []string{"flaky"}, Archived: true})
	server.Add(fakelinear.Issue{Identifier: "WEB-1", Labels: []string{"flaky"}, State: "Done", UpdatedAt: today.AddDate(0, 0, -9)})
	for want, query := range map[string]gate.Query{
		"[WEB-1 ENG-3 ENG-2 ENG-1]": {},
		"[ENG-2 ENG-1]":             {Project: "crew", State: "triage"},
		"[ENG-3 ENG-2]":             {Label: "Flaky", UpdatedSince: today.AddDate(0, 0, -1)},
		"[ENG-2]":                   {TitleSuffix: `"quoted" end`},
	} {
		ids, err := tracker.List(t.Context(), query)
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprint(ids))
	}
}

func TestWritesHappenOnce(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusBadRequest} {
		server, tracker := setUp(t)
		server.ErrorStatus, server.StripComments = status, true
		server.Add(fakelinear.Issue{Identifier: "WEB-1", Project: "Web"})
		parent, draft := &gate.Ticket{ID: "ENG-1"}, &gate.Ticket{Key: id, Title: "Mend", Description: "why\n\n" + marker, Project: "Web"}
		for _, want := range []error{nil, gate.ErrExists} {
			c, err := tracker.Comment(t.Context(), parent, id, "text\n\n"+marker)
			assert.Equal(t, want, err)
			assert.Equal(t, []string{fakelinear.Viewer, "text\n\n" + marker}, []string{c.Author, c.Body})

			filed, err := tracker.Create(t.Context(), parent, draft)
			require.ErrorIs(t, err, want)
			assert.Equal(t, []string{"NEW-3", draft.Description, "Web", "ENG-1"}, []string{filed.ID, filed.Description, filed.Project, filed.Links[0]})
		}
		assert.Len(t, server.Issue("ENG-1").Comments, 1)

		_, err := tracker.Comment(t.Context(), parent, id[:35]+"2", marker+"not last")
		assert.ErrorContains(t, err, "lost its marker")
		draft.Project = "Nowhere"
		_, err = tracker.Create(t.Context(), parent, draft)
		assert.ErrorContains(t, err, `no project named "Nowhere"`)
	}
}

func TestEscapedMarkersAreRead(t *testing.T) {
	server, tracker := setUp(t)
	server.Say("ENG-1", fakelinear.Comment{Body: "a\\*b\n\n\\<!-- flaky-critic: amendment-proposal --&gt;"})
	ticket, err := tracker.Get(t.Context(), "ENG-1")
	require.NoError(t, err)
	assert.Equal(t, "a\\*b\n\n"+marker, ticket.Comments[0].Body)
}

func TestRelease(t *testing.T) {
	server, tracker := setUp(t)
	ticket := &gate.Ticket{ID: "ENG-1", State: "Triage"}
	_, err := tracker.Release(t.Context(), ticket, "Ready")
	assert.EqualError(t, err, `the team "Engineering" has no state named "Ready"`)
	_, err = tracker.Release(t.Context(), ticket, "Canceled")
	assert.ErrorContains(t, err, "only people may")
	moved, err := tracker.Release(t.Context(), ticket, "todo")
	require.NoError(t, err)
	assert.True(t, moved)
	assert.Equal(t, []string{"Todo", fakelinear.Viewer}, []string{server.Issue("ENG-1").State, server.Issue("ENG-1").Assignee})

	server.Move("ENG-1", "maintainer", "In Progress")
	moved, err = tracker.Release(t.Context(), ticket, "Todo")
	require.NoError(t, err)
	assert.False(t, moved)
	assert.Equal(t, "In Progress", server.Issue("ENG-1").State)
}

func TestFaults(t *testing.T) {
	const limited, lost = fakelinear.RateLimited, fakelinear.LostReply
	for name, tc := range map[string]struct {
		faults   []fakelinear.Fault
		write    bool
		requests int
		waited   time.Duration
		err      string
	}{
		"a read is repeated":         {faults: []fakelinear.Fault{fakelinear.Unavailable, lost}, requests: 3},
		"a write is not":             {faults: []fakelinear.Fault{lost}, write: true, requests: 1, err: "502"},
		"a rate limit is waited out": {faults: []fakelinear.Fault{limited}, write: true, requests: 2, waited: 91 * time.Second},
		"but not for ever":           {faults: []fakelinear.Fault{limited, limited, limited, limited}, requests: 4, err: "try again in 1m31s"},
	} {
		t.Run(name, func(t *testing.T) {
			server, tracker := setUp(t)
			server.Intercept = func(fakelinear.Request) (fault fakelinear.Fault) {
				if len(tc.faults) > 0 {
					fault, tc.faults = tc.faults[0], tc.faults[1:]
				}
				return fault
			}
			var waited time.Duration
			ctx := httpretry.SkipWaits(t.Context(), func(d time.Duration) { waited += d })
			var err error
			if tc.write {
				_, err = tracker.Comment(ctx, &gate.Ticket{ID: "ENG-1"}, id, "text")
			} else {
				_, err = tracker.User(ctx)
			}
			if tc.err == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, tc.err)
			}
			assert.Len(t, server.Requests(), tc.requests)
			assert.GreaterOrEqual(t, waited, tc.waited)
		})
	}
}

func TestBadSettings(t *testing.T) {
	_, err := linear.New(" ", nil)
	assert.ErrorContains(t, err, "no API key")
	_, err = linear.New("key", &linear.Options{BaseURL: "linear"})
	assert.ErrorContains(t, err, "not an http or https URL")

	tracker, err := linear.New("wrong", &linear.Options{BaseURL: fakelinear.New(t, today).Listen()})
	require.NoError(t, err)
	_, err = tracker.User(t.Context())
	assert.ErrorContains(t, err, "the API key was refused")
}

type cannedReply string

func (r cannedReply) RoundTrip(*http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	recorder.Body.WriteString(string(r))
	return recorder.Result(), nil
}

func get(t *testing.T, reply string) (*gate.Ticket, error) {
	tracker, err := linear.New("key", &linear.Options{BaseURL: "http://127.0.0.1/graphql", HTTPClient: &http.Client{Transport: cannedReply(reply)}})
	require.NoError(t, err)
	return tracker.Get(httpretry.SkipWaits(t.Context(), nil), "ENG-1")
}

var oddReplies = map[string]string{
	"<html>":                  "check its address",
	`{"data":{"issue":null}}`: "no such ticket",
	`{"data":{"issue":{"id":"a"}},"errors":[{"message":"comments\u001b[0m failed"}]}`: "comments failed",
	`{"data":{"issue":{"id":"a","comments":{"pageInfo":{"hasNextPage":true}}}}}`:      "more than 200 pages",
}

func TestOddReplies(t *testing.T) {
	for reply, want := range oddReplies {
		_, err := get(t, reply)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzReply(f *testing.F) {
	f.Add(`{"data":{"issue":{"id":"a","comments":{"nodes":[{"body":"\\<!-- flaky-critic: x -->","user":null}]}}}}`)
	for reply := range oddReplies {
		f.Add(reply)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		if ticket, err := get(t, reply); err == nil {
			require.NotEmpty(t, ticket.Key)
		} else {
			require.NotContains(t, err.Error(), "\n")
		}
	})
}

func TestADeletedTicketIsGone(t *testing.T) {
	server, tracker := setUp(t)
	server.Add(fakelinear.Issue{Identifier: "ENG-2", State: "Todo", Archived: true, Trashed: true})
	_, err := tracker.Get(t.Context(), "ENG-2")
	require.ErrorIs(t, err, gate.ErrNotFound)
	ids, err := tracker.List(t.Context(), gate.Query{})
	require.NoError(t, err)
	assert.Equal(t, []string{"ENG-1"}, ids)
}
