// Package linear makes Linear the tracker of a [gate].
//
// It writes only comments, releases and the monitor's one ticket, each when the
// gate asks. Markers are sent as code spans, since Linear rebuilds a text from
// rich text and may drop an HTML comment; they are read with or without.
package linear

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/whackamole/whackamole/internal/criticmark"
	"github.com/whackamole/whackamole/rubric/gate"
)

// Options adjust a tracker. Nil or zero means the defaults.
type Options struct {
	// BaseURL is the GraphQL endpoint. The default is https://api.linear.app/graphql.
	BaseURL string
	// HTTPClient sends the requests. The default is [http.DefaultClient].
	HTTPClient *http.Client
	// Warn, if set, is told of each wait for a rate limit.
	Warn func(message string)
}

// New returns a tracker that acts as the owner of key: a personal API key, or
// "Bearer " and an OAuth token. It makes no request yet.
func New(key string, opts *Options) (*gate.Tracker, error) {
	opts = cmp.Or(opts, &Options{})
	c := &client{
		key: strings.TrimSpace(key), url: cmp.Or(opts.BaseURL, "https://api.linear.app/graphql"),
		http: opts.HTTPClient, warn: opts.Warn,
	}
	if c.key == "" {
		return nil, errors.New("no API key for Linear: make one in its settings, under Security & access")
	}
	if u, err := url.Parse(c.url); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil, errors.New("the address of Linear's API is not an http or https URL")
	}
	return &gate.Tracker{
		User: c.user, List: c.list, Get: c.get, Comment: c.comment, Release: c.release, Create: c.create, Now: c.now,
	}, nil
}

func (c *client) user(ctx context.Context) (string, error) {
	reply, err := call[struct{ Viewer reference }](ctx, c, `query Viewer { viewer { id } }`, variables{})
	return reply.Viewer.ID, err
}

const commentMutation = `mutation CreateComment($id: String!, $issue: String!, $body: String!) {
  commentCreate(input: {id: $id, issueId: $issue, body: $body}) { success comment { ` + commentFields + ` } }
}`

const commentQuery = `query Comment($id: String!) { comment(id: $id) { ` + commentFields + ` } }`

func (c *client) comment(ctx context.Context, t *gate.Ticket, id, body string) (gate.Comment, error) {
	reply, err := call[struct {
		CommentCreate struct {
			Success bool
			Comment comment
		}
	}](ctx, c, commentMutation, variables{"id": id, "issue": cmp.Or(t.Key, t.ID), "body": wrapMarker(body)})
	if errors.Is(err, gate.ErrExists) {
		found, err := call[struct{ Comment comment }](ctx, c, commentQuery, variables{"id": id})
		if err != nil {
			return gate.Comment{}, fmt.Errorf("the comment %s exists and cannot be read: %w", id, err)
		}
		return found.Comment.convert(), gate.ErrExists
	}
	if err != nil {
		return gate.Comment{}, err
	}
	posted := reply.CommentCreate.Comment.convert()
	switch {
	case !reply.CommentCreate.Success:
		return gate.Comment{}, errors.New("the comment was not accepted by Linear")
	case strings.Contains(body, criticmark.Open) && !strings.Contains(posted.Body, criticmark.Open):
		return posted, fmt.Errorf("the comment %s lost its marker in Linear", cmp.Or(posted.URL, id))
	}
	return posted, nil
}

const releaseQuery = `query ReleaseStates($id: String!, $name: String!) {
  viewer { id }
  issue(id: $id) {
    state { name }
    team { name states(filter: {name: {eqIgnoreCase: $name}}) { nodes { id type } } }
  }
}`

const releaseMutation = `mutation Release($id: String!, $state: String!, $assignee: String!) {
  issueUpdate(id: $id, input: {stateId: $state, assigneeId: $assignee}) { success }
}`

// release looks once more just before it writes: Linear has no compare-and-set.
func (c *client) release(ctx context.Context, t *gate.Ticket, name string) (moved bool, err error) {
	id := cmp.Or(t.Key, t.ID)
	found, err := call[struct {
		Viewer reference
		Issue  struct {
			State state
			Team  struct {
				Name   string
				States page[state]
			}
		}
	}](ctx, c, releaseQuery, variables{"id": id, "name": name})
	states := found.Issue.Team.States.Nodes
	switch {
	case err != nil:
		return false, err
	case len(states) == 0:
		return false, fmt.Errorf("the team %q has no state named %q", found.Issue.Team.Name, name)
	case states[0].stage() == gate.Canceled:
		return false, fmt.Errorf("the state %q cancels a ticket, which only people may do", name)
	case found.Issue.State.Name != t.State:
		return false, nil
	}
	reply, err := call[struct{ IssueUpdate struct{ Success bool } }](ctx, c, releaseMutation,
		variables{"id": id, "state": states[0].ID, "assignee": found.Viewer.ID})
	if err == nil && !reply.IssueUpdate.Success {
		return false, errors.New("the move was not accepted by Linear")
	}
	return err == nil, err
}

const placeQuery = `query Place($id: String!, $name: String!) {
  issue(id: $id) { id team { id } project { id name } }
  projects(first: 2, filter: {name: {eqIgnoreCase: $name}}) { nodes { id } }
}`

const createMutation = `mutation CreateIssue($id: String!, $team: String!, $project: String, $issue: String!, $title: String!, $body: String!) {
  issueCreate(input: {id: $id, teamId: $team, projectId: $project, parentId: $issue, title: $title, description: $body}) { success }
}`

// create files a sub-issue, since that link is made in the same atomic step.
func (c *client) create(ctx context.Context, parent, draft *gate.Ticket) (*gate.Ticket, error) {
	place, err := call[struct {
		Issue struct {
			ID            string
			Team, Project reference
		}
		Projects page[reference]
	}](ctx, c, placeQuery, variables{"id": cmp.Or(parent.Key, parent.ID), "name": cmp.Or(draft.Project, " ")})
	if err != nil {
		return nil, err
	}
	input := variables{"id": draft.Key, "team": place.Issue.Team.ID, "issue": place.Issue.ID, "title": draft.Title, "body": wrapMarker(draft.Description)}
	switch {
	case draft.Project == "":
	case strings.EqualFold(place.Issue.Project.Name, draft.Project):
		input["project"] = place.Issue.Project.ID
	case len(place.Projects.Nodes) == 1:
		input["project"] = place.Projects.Nodes[0].ID
	default:
		return nil, fmt.Errorf("there is no project named %q in Linear, or more than one", draft.Project)
	}
	reply, created := call[struct{ IssueCreate struct{ Success bool } }](ctx, c, createMutation, input)
	if created == nil && !reply.IssueCreate.Success {
		return nil, errors.New("the ticket was not accepted by Linear")
	} else if created != nil && !errors.Is(created, gate.ErrExists) {
		return nil, created
	}
	t, err := c.get(ctx, draft.Key)
	return t, cmp.Or(err, created)
}

// wrapMarker makes a code span of a marker on the last line.
func wrapMarker(text string) string {
	if before, m := criticmark.Cut(text); m != nil {
		return before + "`" + m.String() + "`"
	}
	return text
}

var unescape = strings.NewReplacer(`\`, "", "&lt;", "<", "&gt;", ">")

// unwrapMarker undoes wrapMarker, and the escapes that Linear gives a bare marker.
func unwrapMarker(text string) string {
	trimmed := strings.TrimSpace(text)
	start := strings.LastIndexByte(trimmed, '\n') + 1
	if plain := unescape.Replace(strings.Trim(trimmed[start:], "` ")); strings.HasPrefix(plain, criticmark.Open) {
		return trimmed[:start] + plain + "\n"
	}
	return text
}
