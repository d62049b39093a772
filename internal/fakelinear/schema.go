package fakelinear

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/fakegraphql"
)

type (
	object  = fakegraphql.Object
	refusal = fakegraphql.Refusal
)

var (
	stateTypes = map[string]string{
		"Triage": "triage", "Backlog": "backlog", "Todo": "unstarted", "In Progress": "started",
		"Done": "completed", "Canceled": "canceled", "Duplicate": "duplicate",
	}
	stateNames  = slices.Sorted(maps.Keys(stateTypes))
	uuid4       = regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
	bareComment = regexp.MustCompile("(?m)(^|[^`])<!--.*?-->")
)

const teamID, statePrefix, projectPrefix = "team-1", "state-", "project-"

func notFound(kind string) refusal {
	return refusal{Code: "INPUT_ERROR", Message: "Entity not found: " + kind}
}

// A filter is any of Linear's filters and comparators, as far as they are used.
type filter struct {
	Project, State, Labels, Some, Name, Type, Title, UpdatedAt *filter

	EqIgnoreCase, EndsWith string
	Nin                    []string
	Gte                    time.Time
}

func (f *filter) admitsName(name string) bool {
	return f == nil || f.Name == nil || strings.EqualFold(f.Name.EqIgnoreCase, name)
}

type listing struct {
	First           int
	After           string
	IncludeArchived bool
	Filter          filter
}

func (l listing) admitsName(name string) bool { return l.Filter.admitsName(name) }

func (l listing) admitsIssue(issue *Issue) bool {
	f := l.Filter
	ofLeftOutType := f.State != nil && f.State.Type != nil && slices.Contains(f.State.Type.Nin, stateTypes[issue.State])
	return !slices.Contains([]bool{
		!ofLeftOutType, l.IncludeArchived || !issue.Archived, f.Project.admitsName(issue.Project), f.State.admitsName(issue.State),
		f.Labels == nil || slices.ContainsFunc(issue.Labels, f.Labels.Some.admitsName),
		f.Title == nil || strings.HasSuffix(issue.Title, f.Title.EndsWith),
		f.UpdatedAt == nil || !issue.UpdatedAt.Before(f.UpdatedAt.Gte),
	}, false)
}

var emptyList = fakegraphql.Connection(nil, 0, "", project)

// list pages from the newest through items, which come oldest first. A nil admits admits all.
func list[T any](s *Server, items []T, admits func(listing, T) bool, show func(T) object) any {
	const defaultPage, maxPage = 50, 250
	if len(items) == 0 { // as most are, and decoding the arguments is most of the work
		return emptyList
	}
	return fakegraphql.With(func(args listing) (object, error) {
		if args.First > maxPage {
			return nil, refusal{Code: "INVALID_INPUT", Message: "Argument Validation Error"}
		}
		listed := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return admits != nil && !admits(args, item) })
		slices.Reverse(listed)
		return fakegraphql.Connection(listed, min(cmp.Or(args.First, defaultPage), cmp.Or(s.PageSize, maxPage)), args.After, show), nil
	})
}

func (s *Server) root() object {
	projects := map[string]bool{}
	for _, issue := range s.issues {
		projects[issue.Project] = true
	}
	return object{
		"viewer":   user(Viewer),
		"issues":   list(s, s.issues, listing.admitsIssue, s.issue),
		"projects": list(s, slices.Sorted(maps.Keys(projects)), listing.admitsName, project),
		"issue": fakegraphql.With(func(args struct{ ID string }) (object, error) {
			issue, err := s.find(args.ID)
			if err != nil {
				return nil, err
			}
			return s.issue(issue), nil
		}),
		"comment":       fakegraphql.With(func(args struct{ ID string }) (object, error) { return s.findComment(args.ID) }),
		"commentCreate": fakegraphql.With(s.commentCreate),
		"issueUpdate":   fakegraphql.With(s.issueUpdate),
		"issueCreate":   fakegraphql.With(s.issueCreate),
	}
}

func (s *Server) findComment(id string) (object, error) {
	for _, issue := range s.issues {
		if i := slices.IndexFunc(issue.Comments, func(c Comment) bool { return c.ID == id }); i >= 0 {
			return comment(issue.Comments[i]), nil
		}
	}
	return nil, notFound("Comment")
}

func (s *Server) issue(issue *Issue) object {
	var inverse []string
	for _, other := range s.issues {
		if slices.Contains(other.Related, issue.Identifier) {
			inverse = append(inverse, other.Identifier)
		}
	}
	return object{
		"id": issue.ID, "identifier": issue.Identifier, "url": "https://linear.example/issue/" + issue.Identifier,
		"title": issue.Title, "description": issue.Description, "createdAt": issue.CreatedAt, "trashed": issue.Trashed,
		"assignee": user(issue.Assignee), "creator": user(issue.Creator), "parent": identified(issue.Parent),
		"project": project(issue.Project), "state": state(issue.State),
		"team":             object{"id": teamID, "name": "Engineering", "states": list(s, stateNames, listing.admitsName, state)},
		"comments":         list(s, issue.Comments, nil, comment),
		"history":          list(s, issue.History, nil, change),
		"labels":           list(s, issue.Labels, nil, func(name string) object { return object{"name": name} }),
		"attachments":      list(s, issue.Attachments, nil, func(url string) object { return object{"url": url} }),
		"relations":        list(s, issue.Related, nil, func(other string) object { return object{"relatedIssue": identified(other)} }),
		"inverseRelations": list(s, inverse, nil, func(other string) object { return object{"issue": identified(other)} }),
	}
}

// nullUnless returns o if it exists.
func nullUnless(exists bool, o object) object {
	if !exists {
		return nil
	}
	return o
}

func identified(id string) object { return nullUnless(id != "", object{"identifier": id}) }

func user(id string) object {
	return nullUnless(id != "", object{"id": id, "app": strings.HasPrefix(id, "app-")})
}

func botUnless(user string) object { return nullUnless(user == "", object{"id": "integration"}) }

func project(name string) object {
	return nullUnless(name != "", object{"id": projectPrefix + name, "name": name})
}

func state(name string) object {
	return nullUnless(name != "", object{"id": statePrefix + name, "name": name, "type": stateTypes[name]})
}

func comment(c Comment) object {
	return object{
		"id": c.ID, "url": "https://linear.example/comment/" + c.ID, "body": c.Body,
		"createdAt": c.CreatedAt, "user": user(c.User), "botActor": botUnless(c.User),
	}
}

func change(c Change) object {
	return object{
		"createdAt": c.At, "updatedDescription": c.Edited, "actor": user(c.Actor),
		"botActor": botUnless(c.Actor), "fromState": state(c.From), "toState": state(c.To),
	}
}

// rebuild imitates the trip through Linear's rich text.
func (s *Server) rebuild(text string) string {
	if s.StripComments {
		text = bareComment.ReplaceAllString(text, "$1")
	}
	return strings.TrimSpace(strings.ReplaceAll(text, "\n- ", "\n* "))
}

func checkID(kind, id string, taken bool) error {
	switch {
	case !uuid4.MatchString(id):
		return refusal{Code: "INVALID_INPUT", Message: "Argument Validation Error: id must be a UUID"}
	case taken:
		return refusal{Code: "INPUT_ERROR", Message: "conflict on insert of " + kind}
	}
	return nil
}

// An input holds the arguments of any mutation. The schema says which belong to which.
type input struct {
	ID    string
	Input struct{ ID, IssueID, Body, StateID, AssigneeID, TeamID, ProjectID, ParentID, Title, Description string }
}

func (s *Server) commentCreate(args input) (object, error) {
	issue, err := s.find(args.Input.IssueID)
	taken, _ := s.findComment(args.Input.ID)
	if err := cmp.Or(err, checkID("Comment", args.Input.ID, taken != nil)); err != nil {
		return nil, err
	}
	c := Comment{ID: args.Input.ID, User: Viewer, Body: s.rebuild(args.Input.Body), CreatedAt: s.tick()}
	issue.Comments, issue.UpdatedAt = append(issue.Comments, c), c.CreatedAt
	return object{"success": true, "comment": comment(c)}, nil
}

func (s *Server) issueUpdate(args input) (object, error) {
	issue, err := s.find(args.ID)
	name, isID := strings.CutPrefix(args.Input.StateID, statePrefix)
	if err != nil || !isID || stateTypes[name] == "" {
		return nil, cmp.Or(err, error(notFound("WorkflowState")))
	}
	s.move(issue, Viewer, name)
	issue.Assignee = args.Input.AssigneeID
	return object{"success": true}, nil
}

func (s *Server) issueCreate(args input) (object, error) {
	in := args.Input
	taken, _ := s.find(in.ID)
	parent, err := s.find(in.ParentID)
	if err = cmp.Or(checkID("Issue", in.ID, taken != nil), err); err != nil || in.TeamID != teamID {
		return nil, cmp.Or(err, error(notFound("Team")))
	}
	s.issues = append(s.issues, &Issue{
		ID: in.ID, Identifier: fmt.Sprintf("NEW-%d", len(s.issues)+1), Title: in.Title, Description: s.rebuild(in.Description),
		Project: strings.TrimPrefix(in.ProjectID, projectPrefix), State: "Backlog", Creator: Viewer, Parent: parent.Identifier,
		CreatedAt: s.tick(), UpdatedAt: s.now,
	})
	return object{"success": true}, nil
}
