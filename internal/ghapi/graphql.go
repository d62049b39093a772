package ghapi

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

type graphQLReply[T any] struct {
	Data   *T
	Errors []struct{ Type, Message string }
}

// GraphQL runs an operation and returns its "data". A mutation is sent once. A
// reply with errors gives the first, together with what data there was.
func GraphQL[T, Variables any](ctx context.Context, c *Client, operation string, variables Variables) (data T, err error) {
	r := &request{path: "graphql", write: !strings.HasPrefix(operation, "query"), body: mustEncode(struct {
		Query     string    `json:"query"`
		Variables Variables `json:"variables"`
	}{operation, variables})}
	if strings.HasSuffix(c.base.Path, "/api/v3/") {
		r.path = "../graphql"
	}
	answer, _, err := callJSON[graphQLReply[T]](ctx, c, r)
	switch {
	case len(answer.Errors) > 0:
		err = c.explain(r, &Error{Status: http.StatusOK, Message: answer.Errors[0].Message})
	case answer.Data == nil && err == nil:
		err = c.explain(r, errors.New("the reply holds neither data nor errors"))
	}
	return *cmp.Or(answer.Data, &data), err
}

// A Connection is one page of a list.
type Connection[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// Nodes hands each page of a repository's boards or pull requests to take, until
// that returns false. The query has $owner, $name and $after, and may have $states.
// GitHub answers a field that the token may not see with null, and with an error
// beside the rest. The first such error is withheld, and ends nothing.
func Nodes[T any](ctx context.Context, c *Client, query, repo string, states []string, take func([]T) (more bool)) (withheld, err error) {
	variables := struct {
		Owner  string   `json:"owner"`
		Name   string   `json:"name"`
		States []string `json:"states,omitempty"`
		After  string   `json:"after,omitempty"`
	}{States: states}
	variables.Owner, variables.Name, _ = strings.Cut(repo, "/")
	for pages, maxPages := 0, 100; pages < maxPages; pages++ {
		data, err := GraphQL[struct {
			Repository struct{ PullRequests, ProjectsV2 *Connection[T] }
		}](ctx, c, query, variables)
		page := cmp.Or(data.Repository.PullRequests, data.Repository.ProjectsV2, &Connection[T]{})
		if smaller := pageSize.ReplaceAllLiteralString(query, "first: 5, after: $after"); timedOut(err) && smaller != query {
			query, maxPages = smaller, 5*maxPages
			continue
		} else if err != nil && len(page.Nodes) == 0 {
			return withheld, err
		}
		if withheld, variables.After = cmp.Or(withheld, err), page.PageInfo.EndCursor; !take(page.Nodes) || !page.PageInfo.HasNextPage {
			return withheld, nil
		}
	}
	return withheld, &Error{Message: "the list has more pages than are read"}
}

var pageSize = regexp.MustCompile(`first: \d+, after: \$after`)

// A Field is a single-select field of an open Projects v2 board.
type Field struct {
	BoardID, BoardURL string

	ID, Name string
	Options  []Option
}

// An Option is one value of a [Field].
type Option struct{ ID, Name, Description string }

// A board holds at most 50 fields.
const boardsQuery = `query Boards($owner: String!, $name: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    projectsV2(first: 20, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        id url closed
        fields(first: 100) { nodes { ... on ProjectV2SingleSelectField { id name options { id name description } } } }
      }
    }
  }
}`

// Fields returns the fields of the boards that are linked to repo. With an error
// it returns those that it could read.
func (c *Client) Fields(ctx context.Context, repo string) (fields []Field, err error) {
	type board struct {
		ID, URL string
		Closed  bool
		Fields  Connection[Field]
	}
	withheld, err := Nodes(ctx, c, boardsQuery, repo, nil, func(boards []board) bool {
		for _, b := range boards {
			for _, field := range slices.DeleteFunc(b.Fields.Nodes, func(f Field) bool { return b.Closed || len(f.Options) == 0 }) {
				field.BoardID, field.BoardURL = b.ID, b.URL
				fields = append(fields, field)
			}
		}
		return true
	})
	return fields, cmp.Or(err, withheld)
}
