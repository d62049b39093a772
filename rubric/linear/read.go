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

type cursors struct {
	After       string `json:"after,omitempty"`
	Comments    string `json:"comments,omitempty"`
	History     string `json:"history,omitempty"`
	Labels      string `json:"labels,omitempty"`
	Relations   string `json:"relations,omitempty"`
	Inverse     string `json:"inverse,omitempty"`
	Attachments string `json:"attachments,omitempty"`
}

type page[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// extend adds the next page, unless p is whole.
func (p *page[T]) extend(next page[T]) {
	if p.PageInfo.HasNextPage {
		p.Nodes, p.PageInfo = append(p.Nodes, next.Nodes...), next.PageInfo
	}
}

// A reference is any object of which a query asks little. Null is its zero value.
type reference struct {
	ID, Identifier, Name, URL string
	App, Trashed              bool
}

type state struct{ ID, Name, Type string }

func (s state) stage() gate.Stage {
	switch s.Type {
	case "triage", "backlog":
		return gate.Waiting
	case "completed":
		return gate.Done
	case "canceled", "duplicate":
		return gate.Canceled
	}
	return gate.Active
}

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

func (i *issue) extend(next *issue) {
	i.Comments.extend(next.Comments)
	i.History.extend(next.History)
	i.Labels.extend(next.Labels)
	i.Attachments.extend(next.Attachments)
	i.Relations.extend(next.Relations)
	i.InverseRelations.extend(next.InverseRelations)
}

func (i *issue) whole() bool {
	return !cmp.Or(i.Comments.PageInfo.HasNextPage, i.History.PageInfo.HasNextPage, i.Labels.PageInfo.HasNextPage,
		i.Attachments.PageInfo.HasNextPage, i.Relations.PageInfo.HasNextPage, i.InverseRelations.PageInfo.HasNextPage)
}

type (
	issueFilter struct {
		Project   *nameFilter   `json:"project,omitempty"`
		State     *nameFilter   `json:"state,omitempty"`
		Labels    *labelsFilter `json:"labels,omitempty"`
		Title     *comparator   `json:"title,omitempty"`
		UpdatedAt *comparator   `json:"updatedAt,omitempty"`
	}
	labelsFilter struct {
		Some *nameFilter `json:"some"`
	}
	nameFilter struct {
		Name comparator `json:"name,omitzero"`
		Type comparator `json:"type,omitzero"` // of a state
	}
	comparator struct {
		Equal    string    `json:"eqIgnoreCase,omitempty"`
		EndsWith string    `json:"endsWith,omitempty"`
		NoneOf   []string  `json:"nin,omitempty"`
		AtLeast  time.Time `json:"gte,omitzero"`
	}
)

func filterFor(q gate.Query) *issueFilter {
	named := func(name string) *nameFilter {
		if name == "" {
			return nil
		}
		return &nameFilter{Name: comparator{Equal: name}}
	}
	f := &issueFilter{Project: named(q.Project), State: named(q.State)}
	if q.Open && q.State == "" {
		f.State = &nameFilter{Type: comparator{NoneOf: []string{"completed", "canceled", "duplicate"}}}
	}
	if q.Label != "" {
		f.Labels = &labelsFilter{named(q.Label)}
	}
	if q.TitleSuffix != "" {
		f.Title = &comparator{EndsWith: q.TitleSuffix}
	}
	if !q.UpdatedSince.IsZero() {
		f.UpdatedAt = &comparator{AtLeast: q.UpdatedSince.UTC().Truncate(time.Second)}
	}
	return f
}

func (c *client) list(ctx context.Context, q gate.Query) ([]string, error) {
	// An archived ticket waits in no queue, but its verdicts still count.
	vars := variables{Filter: filterFor(q), Archived: q.State == "" && !q.Open}
	var ids []string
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
		if !reply.Issues.PageInfo.HasNextPage {
			return ids, nil
		}
		vars.After = reply.Issues.PageInfo.EndCursor
	}
	return nil, fmt.Errorf("the tickets fill more than %d pages in Linear: name a project", maxPages)
}

func (c *client) get(ctx context.Context, id string) (*gate.Ticket, error) {
	var all issue
	for n := range maxPages {
		reply, err := call[struct{ Issue issue }](ctx, c, issueQuery, variables{ID: id, cursors: cursors{
			Comments: all.Comments.PageInfo.EndCursor, History: all.History.PageInfo.EndCursor,
			Labels: all.Labels.PageInfo.EndCursor, Attachments: all.Attachments.PageInfo.EndCursor,
			Relations: all.Relations.PageInfo.EndCursor, Inverse: all.InverseRelations.PageInfo.EndCursor,
		}})
		switch {
		case err != nil:
			return nil, err
		case reply.Issue.ID == "":
			return nil, fmt.Errorf("%w in Linear", gate.ErrNotFound)
		case reply.Issue.Trashed:
			return nil, fmt.Errorf("%w: it was deleted in Linear", gate.ErrNotFound)
		case n == 0:
			all = reply.Issue
		default:
			all.extend(&reply.Issue)
		}
		if all.whole() {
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
