package fakelinear

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	stateTypes = map[string]string{
		"Triage": "triage", "Backlog": "backlog", "Todo": "unstarted", "In Progress": "started",
		"Done": "completed", "Canceled": "canceled", "Duplicate": "duplicate",
	}
	uuid4       = regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
	bareComment = regexp.MustCompile("(?m)(^|[^`])<!--.*?-->")
)

const teamID, statePrefix, projectPrefix = "team-1", "state-", "project-"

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

func (f *filter) admits(issue *Issue) bool {
	if f.State != nil && f.State.Type != nil && slices.Contains(f.State.Type.Nin, stateTypes[issue.State]) {
		return false
	}
	return f.Project.admitsName(issue.Project) && f.State.admitsName(issue.State) &&
		(f.Labels == nil || slices.ContainsFunc(issue.Labels, f.Labels.Some.admitsName)) &&
		(f.Title == nil || strings.HasSuffix(issue.Title, f.Title.EndsWith)) &&
		(f.UpdatedAt == nil || !issue.UpdatedAt.Before(f.UpdatedAt.Gte))
}

type byID struct{ ID string }

func (s *Server) query() object {
	return object{
		"viewer": user(Viewer).resolve,
		"issue": with(func(args byID) (object, error) {
			issue, err := s.find(args.ID)
			if err != nil {
				return nil, err
			}
			return s.issue(issue), nil
		}),
		"comment": with(func(args byID) (object, error) {
			if c, ok := s.findComment(args.ID); ok {
				return comment(c), nil
			}
			return nil, refusal{"INPUT_ERROR", "Entity not found: Comment"}
		}),
		"issues": s.connection(func(args pageArguments) (nodes []node) {
			for _, issue := range s.issues {
				if args.Filter.admits(issue) && (args.IncludeArchived || !issue.Archived) {
					nodes = append(nodes, node{issue.ID, func() object { return s.issue(issue) }})
				}
			}
			return nodes
		}),
		"projects": func(sel selection) ([]byte, error) {
			var names []string
			for _, issue := range s.issues {
				names = append(names, issue.Project)
			}
			return s.named(names, project)(sel)
		},
	}
}

// named is connection for things that are filtered by name.
func (s *Server) named(names []string, convert func(string) object) value {
	return s.connection(func(args pageArguments) (nodes []node) {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			if name != "" && args.Filter.admitsName(name) {
				nodes = append(nodes, node{name, func() object { return convert(name) }})
			}
		}
		return nodes
	})
}

func (s *Server) findComment(id string) (Comment, bool) {
	for _, issue := range s.issues {
		if i := slices.IndexFunc(issue.Comments, func(c Comment) bool { return c.ID == id }); i >= 0 {
			return issue.Comments[i], true
		}
	}
	return Comment{}, false
}

func (s *Server) issue(issue *Issue) object {
	var inverse []string
	for _, other := range s.issues {
		if slices.Contains(other.Related, issue.Identifier) {
			inverse = append(inverse, other.Identifier)
		}
	}
	relation := func(from, to string) object {
		return object{"issue": identified(from).resolve, "relatedIssue": identified(to).resolve}
	}
	return object{
		"id": scalar(issue.ID), "identifier": scalar(issue.Identifier), "url": scalar("https://linear.example/issue/" + issue.Identifier),
		"title": scalar(issue.Title), "description": scalar(issue.Description), "createdAt": scalar(issue.CreatedAt),
		"trashed": scalar(issue.Trashed), "assignee": user(issue.Assignee).resolve,
		"creator": user(issue.Creator).resolve, "project": project(issue.Project).resolve,
		"state": state(issue.State).resolve, "parent": identified(issue.Parent).resolve,
		"team": object{
			"id": scalar(teamID), "name": scalar("Engineering"), "states": s.named(slices.Collect(maps.Keys(stateTypes)), state),
		}.resolve,
		"comments":         list(s, issue.Comments, comment),
		"history":          list(s, issue.History, change),
		"labels":           list(s, issue.Labels, func(name string) object { return object{"name": scalar(name)} }),
		"attachments":      list(s, issue.Attachments, func(url string) object { return object{"url": scalar(url)} }),
		"relations":        list(s, issue.Related, func(other string) object { return relation(issue.Identifier, other) }),
		"inverseRelations": list(s, inverse, func(other string) object { return relation(other, issue.Identifier) }),
	}
}

// unlessEmpty returns o, or null for a thing with no name.
func unlessEmpty(name string, o object) object {
	if name == "" {
		return nil
	}
	return o
}

func identified(id string) object { return unlessEmpty(id, object{"identifier": scalar(id)}) }

func user(id string) object {
	return unlessEmpty(id, object{"id": scalar(id), "app": scalar(strings.HasPrefix(id, "app-"))})
}

func botUnless(user string) object {
	if user != "" {
		return nil
	}
	return object{"id": scalar("integration")}
}

func project(name string) object {
	return unlessEmpty(name, object{"id": scalar(projectPrefix + name), "name": scalar(name)})
}

func state(name string) object {
	return unlessEmpty(name, object{"id": scalar(statePrefix + name), "name": scalar(name), "type": scalar(stateTypes[name])})
}

func comment(c Comment) object {
	return object{
		"id": scalar(c.ID), "url": scalar("https://linear.example/comment/" + c.ID), "body": scalar(c.Body),
		"createdAt": scalar(c.CreatedAt), "user": user(c.User).resolve, "botActor": botUnless(c.User).resolve,
	}
}

func change(c Change) object {
	return object{
		"createdAt": scalar(c.At), "updatedDescription": scalar(c.Edited), "actor": user(c.Actor).resolve,
		"botActor": botUnless(c.Actor).resolve, "fromState": state(c.From).resolve, "toState": state(c.To).resolve,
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
		return refusal{"INVALID_INPUT", "Argument Validation Error: id must be a UUID"}
	case taken:
		return refusal{"INPUT_ERROR", "conflict on insert of " + kind}
	}
	return nil
}

func (s *Server) mutation() object {
	return object{"commentCreate": with(s.commentCreate), "issueUpdate": with(s.issueUpdate), "issueCreate": with(s.issueCreate)}
}

func (s *Server) commentCreate(args struct {
	Input struct{ ID, IssueID, Body string }
}) (object, error) {
	issue, err := s.find(args.Input.IssueID)
	if err != nil {
		return nil, err
	}
	_, taken := s.findComment(args.Input.ID)
	if err := checkID("Comment", args.Input.ID, taken); err != nil {
		return nil, err
	}
	c := Comment{ID: args.Input.ID, User: Viewer, Body: s.rebuild(args.Input.Body), CreatedAt: s.tick()}
	issue.Comments, issue.UpdatedAt = append(issue.Comments, c), c.CreatedAt
	return object{"success": scalar(true), "comment": comment(c).resolve}, nil
}

func (s *Server) issueUpdate(args struct {
	ID    string
	Input struct{ StateID, AssigneeID string }
}) (object, error) {
	issue, err := s.find(args.ID)
	if err != nil {
		return nil, err
	}
	name, isID := strings.CutPrefix(args.Input.StateID, statePrefix)
	if !isID || stateTypes[name] == "" {
		return nil, refusal{"INPUT_ERROR", "Entity not found: WorkflowState"}
	}
	s.move(issue, Viewer, name)
	issue.Assignee = args.Input.AssigneeID
	return object{"success": scalar(true)}, nil
}

func (s *Server) issueCreate(args struct {
	Input struct{ ID, TeamID, ProjectID, ParentID, Title, Description string }
}) (object, error) {
	in := args.Input
	_, missing := s.find(in.ID)
	if err := checkID("Issue", in.ID, missing == nil); err != nil {
		return nil, err
	}
	parent, err := s.find(in.ParentID)
	if err != nil {
		return nil, err
	}
	if in.TeamID != teamID {
		return nil, refusal{"INPUT_ERROR", "Entity not found: Team"}
	}
	s.issues = append(s.issues, &Issue{
		ID: in.ID, Identifier: fmt.Sprintf("NEW-%d", len(s.issues)+1), Title: in.Title, Description: s.rebuild(in.Description),
		Project: strings.TrimPrefix(in.ProjectID, projectPrefix), State: "Backlog", Creator: Viewer, Parent: parent.Identifier,
		CreatedAt: s.tick(), UpdatedAt: s.now,
	})
	return object{"success": scalar(true)}, nil
}
