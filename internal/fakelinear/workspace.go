package fakelinear

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// An Issue is a ticket. Users, projects and states go by their names.
type Issue struct {
	ID, Identifier, Title, Description string

	Project, State       string
	Creator, Assignee    string
	Parent               string   // an identifier
	Related              []string // identifiers
	Labels, Attachments  []string
	CreatedAt, UpdatedAt time.Time
	Archived, Trashed    bool      // a deleted issue is both
	Comments             []Comment // in the order of writing
	History              []Change
}

// A Comment with no User is an integration's.
type Comment struct {
	ID, User, Body string
	CreatedAt      time.Time
}

// A Change with no Actor is an automation's.
type Change struct {
	At              time.Time
	Actor, From, To string
	Edited          bool
}

// unlogged is how long after an issue's creation its changes leave no history.
const unlogged = 3 * time.Minute

// Now returns the server's time.
func (s *Server) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now
}

// Advance moves the clock.
func (s *Server) Advance(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = s.now.Add(d)
}

func (s *Server) tick() time.Time {
	s.now = s.now.Add(time.Millisecond)
	return s.now
}

// Add files an issue, by default in Triage and an hour old.
func (s *Server) Add(issue Issue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	issue.ID, issue.State = cmp.Or(issue.ID, "id-"+issue.Identifier), cmp.Or(issue.State, "Triage")
	issue.CreatedAt, issue.UpdatedAt = cmp.Or(issue.CreatedAt, s.tick().Add(-time.Hour)), cmp.Or(issue.UpdatedAt, s.now)
	s.issues = append(s.issues, &issue)
}

// Issues returns copies of all issues, oldest first.
func (s *Server) Issues() (issues []Issue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, issue := range s.issues {
		issues = append(issues, *issue)
	}
	return issues
}

// Issue returns a copy of an issue.
func (s *Server) Issue(id string) (found Issue) {
	s.change(id, func(issue *Issue) { found = *issue })
	return found
}

func (s *Server) change(id string, do func(*Issue)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if issue, err := s.find(id); err != nil {
		s.t.Errorf("fake Linear: no issue %s", id)
	} else {
		do(issue)
	}
}

// Say adds a comment, by default with a new ID and the server's time.
func (s *Server) Say(id string, c Comment) {
	s.change(id, func(issue *Issue) {
		issue.UpdatedAt = s.tick()
		c.ID = cmp.Or(c.ID, fmt.Sprintf("%s-comment-%d", id, len(issue.Comments)))
		c.CreatedAt = cmp.Or(c.CreatedAt, s.now)
		issue.Comments = append(issue.Comments, c)
	})
}

// Edit replaces a description.
func (s *Server) Edit(id, actor, description string) {
	s.change(id, func(issue *Issue) {
		issue.Description = description
		s.record(issue, Change{Actor: actor, Edited: true})
	})
}

// Move changes a state.
func (s *Server) Move(id, actor, state string) {
	s.change(id, func(issue *Issue) { s.move(issue, actor, state) })
}

func (s *Server) move(issue *Issue, actor, state string) {
	if issue.State != state {
		s.record(issue, Change{Actor: actor, From: issue.State, To: state})
		issue.State = state
	}
}

func (s *Server) record(issue *Issue, c Change) {
	c.At = s.tick()
	if issue.UpdatedAt = c.At; c.At.Sub(issue.CreatedAt) >= unlogged {
		issue.History = append(issue.History, c)
	}
}

func (s *Server) find(id string) (*Issue, error) {
	i := slices.IndexFunc(s.issues, func(issue *Issue) bool { return issue.ID == id || issue.Identifier == id })
	if i < 0 {
		return nil, notFound("Issue")
	}
	return s.issues[i], nil
}
