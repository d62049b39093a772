package fakegithub

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxBodyCharacters = 65_536

// ServeFiling lets issues be created. As on GitHub, labels vanish without push
// access, and unknown ones come into being.
func (s *Server) ServeFiling() {
	s.Handle("POST /repos/{owner}/{repo}/issues", func(c *Call) {
		var request struct {
			Title, Body string
			Labels      []string
		}
		switch {
		case !c.Decode(&request):
		case c.Repo.IssuesOff:
			c.Fail(http.StatusGone, "Issues are disabled for this repo")
		case request.Title == "" || utf8.RuneCountInString(request.Body) > maxBodyCharacters:
			c.Fail(http.StatusUnprocessableEntity, "Validation Failed")
		default:
			if !c.canPush {
				request.Labels = nil
			}
			for _, name := range request.Labels {
				if !slices.ContainsFunc(c.Repo.Labels, func(l Label) bool { return strings.EqualFold(l.Name, name) }) {
					c.Repo.Labels = append(c.Repo.Labels, Label{Name: name})
				}
			}
			issue := c.Repo.addIssue(&Issue{Title: request.Title, Body: request.Body, Labels: request.Labels, Author: c.Login})
			c.JSON(http.StatusCreated, c.Repo.showIssue(issue))
		}
	})
}

// A Board is a Projects v2 board that is linked to every repository of a server.
type Board struct {
	URL string

	server *Server
	fields []boardField
	values map[string]string // by field, of the one item that it can hold
}

type boardField struct {
	ID      string        `json:"id,omitempty"`
	Name    string        `json:"name,omitempty"`
	Options []boardOption `json:"options,omitempty"`
}

type boardOption struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
}

type nodes[T any] struct {
	Nodes []T `json:"nodes"`
}

// Board returns the server's board, which it creates the first time. Until then,
// tokens lack the scope to read boards.
func (s *Server) Board() *Board {
	return extension(s, func(b *Board) {
		// A field of any other type comes as an empty object.
		*b = Board{URL: "https://github.com/orgs/acme/projects/1", server: s, fields: []boardField{{}}}
		s.HandleGraphQL("Boards", b.serveBoards)
		s.HandleGraphQL("AddToBoard", b.serveAdd)
		s.HandleGraphQL("SetField", b.serveSet)
	})
}

// AddField adds a single-select field.
func (b *Board) AddField(name string, options ...string) {
	field := boardField{ID: "F_" + name, Name: name}
	for i, option := range options {
		field.Options = append(field.Options, boardOption{ID: fmt.Sprintf("O_%s_%d", name, i), Name: option})
	}
	b.server.Do(func() { b.fields = append(b.fields, field) })
}

// Values returns the fields of the item on the board, or nil if there is none.
func (b *Board) Values() (values map[string]string) {
	b.server.Do(func() { values = maps.Clone(b.values) })
	return values
}

func (b *Board) serveBoards(c *Call) {
	type board struct {
		ID     string            `json:"id"`
		URL    string            `json:"url"`
		Fields nodes[boardField] `json:"fields"`
	}
	c.Data(map[string]map[string]nodes[board]{"repository": {"projectsV2": {[]board{{"PVT_1", b.URL, nodes[boardField]{b.fields}}}}}})
}

func (b *Board) serveAdd(c *Call) {
	var v struct{ Board, Issue string }
	if !c.Decode(&v) {
		return
	}
	if v.Board != "PVT_1" || !strings.HasPrefix(v.Issue, "I_") {
		c.GraphQLError("NOT_FOUND", "Could not resolve to a node")
		return
	}
	if b.values == nil {
		b.values = map[string]string{}
	}
	c.Data(map[string]map[string]map[string]string{"addProjectV2ItemById": {"item": {"id": "PVTI_1"}}})
}

func (b *Board) serveSet(c *Call) {
	var v struct{ Item, Field, Option string }
	if !c.Decode(&v) {
		return
	}
	for _, field := range b.fields {
		for _, option := range field.Options {
			if b.values != nil && v.Item == "PVTI_1" && field.ID == v.Field && option.ID == v.Option {
				b.values[field.Name] = option.Name
				c.Data(map[string]map[string]map[string]map[string]string{
					"updateProjectV2ItemFieldValue": {"projectV2Item": {"fieldValueByName": {"name": option.Name}}},
				})
				return
			}
		}
	}
	c.GraphQLError("NOT_FOUND", "Could not resolve to a node")
}
