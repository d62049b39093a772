package linear

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/rubric/gate"
)

// maxPages bounds one list. It allows 10,000 comments, and 50,000 tickets.
const maxPages = 200

const listQuery = `query Issues($filter: IssueFilter, $archived: Boolean, $after: String) {
  issues(first: 250, after: $after, filter: $filter, includeArchived: $archived) { nodes { identifier trashed } ` + pageInfo + ` }
}`

const (
	pageInfo      = `pageInfo { hasNextPage endCursor }`
	commentFields = `id url body createdAt user { id app } botActor { id }`
)

const issueQuery = `query Issue($id: String!, $comments: String, $history: String, $labels: String, $relations: String, $inverse: String, $attachments: String) {
  issue(id: $id) {
    id identifier url title description createdAt trashed
    creator { id } assignee { id } project { name } state { name type } parent { identifier }
    comments(first: 50, after: $comments, includeArchived: true) { nodes { ` + commentFields + ` } ` + pageInfo + ` }
    history(first: 50, after: $history, includeArchived: true) {
      nodes { createdAt updatedDescription actor { id app } botActor { id } fromState { name } toState { name type } } ` + pageInfo + `
    }
    labels(first: 20, after: $labels) { nodes { name } ` + pageInfo + ` }
    relations(first: 20, after: $relations, includeArchived: true) { nodes { relatedIssue { identifier } } ` + pageInfo + ` }
    inverseRelations(first: 20, after: $inverse, includeArchived: true) { nodes { issue { identifier } } ` + pageInfo + ` }
    attachments(first: 20, after: $attachments) { nodes { url } ` + pageInfo + ` }
  }
}`

type position struct {
	HasNextPage bool
	EndCursor   string
}

type page[T any] struct {
	Nodes    []T
	PageInfo position
}

// extend adds the page that was read last, unless p is that page or is whole. It
// returns how far p now reaches.
func (p *page[T]) extend(next *page[T]) position {
	if p != next && p.PageInfo.HasNextPage {
		p.Nodes, p.PageInfo = append(p.Nodes, next.Nodes...), next.PageInfo
	}
	return p.PageInfo
}

// A reference is any object of which a query asks little. Null is its zero value.
type reference struct {
	ID, Identifier, Name, URL string
	App, Trashed              bool
}

type state struct{ ID, Name, Type string }

var stages = map[string]gate.Stage{
	"triage": gate.Waiting, "backlog": gate.Waiting, "completed": gate.Done, "canceled": gate.Canceled, "duplicate": gate.Canceled,
}

func (s state) stage() gate.Stage { return cmp.Or(stages[s.Type], gate.Active) }

type comment struct {
	ID, URL, Body string
	CreatedAt     time.Time
	User          reference
	BotActor      *reference
}

func (c comment) convert() gate.Comment {
	return gate.Comment{
		ID: c.ID, URL: c.URL, Author: c.User.ID, At: c.CreatedAt, Body: unwrapMarker(c.Body),
		Bot: c.User.App || c.User.ID == "" && c.BotActor != nil,
	}
}

type change struct {
	CreatedAt          time.Time
	UpdatedDescription bool
	Actor              reference
	BotActor           *reference
	FromState, ToState state
}

type relation struct{ Issue, RelatedIssue reference }

type issue struct {
	ID, Identifier, URL, Title, Description string

	CreatedAt                   time.Time
	Trashed                     bool
	Creator, Assignee           reference
	Project, Parent             reference
	State                       state
	Comments                    page[comment]
	History                     page[change]
	Labels, Attachments         page[reference]
	Relations, InverseRelations page[relation]
}

// A filter is any of Linear's filters and comparators.
type filter struct {
	Project   *filter `json:"project,omitempty"`
	State     *filter `json:"state,omitempty"`
	Labels    *filter `json:"labels,omitempty"`
	Some      *filter `json:"some,omitempty"`
	Name      *filter `json:"name,omitempty"`
	Type      *filter `json:"type,omitempty"`
	Title     *filter `json:"title,omitempty"`
	UpdatedAt *filter `json:"updatedAt,omitempty"`

	Equal    string    `json:"eqIgnoreCase,omitempty"`
	EndsWith string    `json:"endsWith,omitempty"`
	NoneOf   []string  `json:"nin,omitempty"`
	AtLeast  time.Time `json:"gte,omitzero"`
}

func filterFor(q gate.Query) filter {
	when := func(given bool, f filter) *filter {
		if !given {
			return nil
		}
		return &f
	}
	named := func(name string) *filter { return when(name != "", filter{Name: &filter{Equal: name}}) }
	return filter{
		Project:   named(q.Project),
		State:     cmp.Or(named(q.State), when(q.Open, filter{Type: &filter{NoneOf: []string{"completed", "canceled", "duplicate"}}})),
		Labels:    when(q.Label != "", filter{Some: named(q.Label)}),
		Title:     when(q.TitleSuffix != "", filter{EndsWith: q.TitleSuffix}),
		UpdatedAt: when(!q.UpdatedSince.IsZero(), filter{AtLeast: q.UpdatedSince.UTC().Truncate(time.Second)}),
	}
}

func (c *client) list(ctx context.Context, q gate.Query) (ids []string, _ error) {
	vars := struct {
		Filter   filter `json:"filter"`
		Archived bool   `json:"archived,omitempty"`
		After    string `json:"after,omitempty"`
	}{Filter: filterFor(q), Archived: q.State == "" && !q.Open} // an archived ticket waits in no queue, but its verdicts still count
	for range maxPages {
		reply, err := call[struct{ Issues page[reference] }](ctx, c, listQuery, vars)
		if err != nil {
			return nil, err
		}
		for _, node := range reply.Issues.Nodes {
			if !node.Trashed {
				ids = append(ids, node.Identifier)
			}
		}
		if vars.After = reply.Issues.PageInfo.EndCursor; !reply.Issues.PageInfo.HasNextPage {
			return ids, nil
		}
	}
	return nil, fmt.Errorf("the tickets fill more than %d pages in Linear: name a project", maxPages)
}

func (c *client) get(ctx context.Context, id string) (*gate.Ticket, error) {
	var all *issue
	vars := variables{"id": id}
	for range maxPages {
		reply, err := call[struct{ Issue *issue }](ctx, c, issueQuery, vars)
		next := reply.Issue
		switch {
		case err != nil:
			return nil, err
		case next == nil || next.ID == "":
			return nil, fmt.Errorf("%w in Linear", gate.ErrNotFound)
		case next.Trashed:
			return nil, fmt.Errorf("%w: it was deleted in Linear", gate.ErrNotFound)
		}
		all = cmp.Or(all, next)
		more := false
		for variable, at := range map[string]position{
			"comments": all.Comments.extend(&next.Comments), "history": all.History.extend(&next.History),
			"labels": all.Labels.extend(&next.Labels), "attachments": all.Attachments.extend(&next.Attachments),
			"relations": all.Relations.extend(&next.Relations), "inverse": all.InverseRelations.extend(&next.InverseRelations),
		} {
			vars[variable], more = at.EndCursor, more || at.HasNextPage
		}
		if !more {
			return all.convert(), nil
		}
	}
	return nil, fmt.Errorf("the ticket fills more than %d pages in Linear", maxPages)
}

var pullRequestURL = regexp.MustCompile(`/(?:pull|pull-requests|merge_requests)/\d+`)

func (i *issue) convert() *gate.Ticket {
	t := &gate.Ticket{
		ID: i.Identifier, Key: i.ID, URL: i.URL, Title: i.Title, Description: unwrapMarker(i.Description),
		Project: i.Project.Name, State: i.State.Name, Stage: i.State.stage(), Creator: i.Creator.ID, Created: i.CreatedAt,
		Assignee: i.Assignee.ID,
	}
	for _, label := range i.Labels.Nodes {
		t.Labels = append(t.Labels, label.Name)
	}
	if i.Parent.Identifier != "" {
		t.Links = append(t.Links, i.Parent.Identifier)
	}
	for _, r := range slices.Concat(i.Relations.Nodes, i.InverseRelations.Nodes) {
		t.Links = append(t.Links, cmp.Or(r.RelatedIssue.Identifier, r.Issue.Identifier))
	}
	for _, attachment := range i.Attachments.Nodes {
		if pullRequestURL.MatchString(attachment.URL) {
			t.PullRequests = append(t.PullRequests, attachment.URL)
		}
	}
	for _, c := range i.Comments.Nodes {
		t.Comments = append(t.Comments, c.convert())
	}
	for _, h := range i.History.Nodes {
		if h.ToState.Name != "" || h.UpdatedDescription {
			t.History = append(t.History, gate.Event{
				At: h.CreatedAt, Actor: h.Actor.ID, Bot: h.Actor.ID == "" || h.Actor.App || h.BotActor != nil,
				From: h.FromState.Name, To: h.ToState.Name, Stage: h.ToState.stage(), Edited: h.UpdatedDescription,
			})
		}
	}
	// Every run must see one order, also of claims made in the same millisecond.
	slices.SortFunc(t.Comments, func(a, b gate.Comment) int { return cmp.Or(a.At.Compare(b.At), strings.Compare(a.ID, b.ID)) })
	slices.SortStableFunc(t.History, func(a, b gate.Event) int { return a.At.Compare(b.At) })
	return t
}
