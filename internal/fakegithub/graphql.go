package fakegithub

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// HandleGraphQL serves the operation of this name, as in "query Boards(...)".
// The handler reads the variables with [Call.Decode], and answers with
// [Call.Data] or [Call.GraphQLError].
func (s *Server) HandleGraphQL(operation string, handler func(*Call)) {
	s.Do(func() { s.operations[operation] = handler })
}

// A graphQLReply may hold both data and errors.
type graphQLReply struct {
	Data   any       `json:"data,omitempty"`
	Errors []problem `json:"errors,omitempty"`
}

type problem struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

// Data answers a GraphQL request with {"data": v}.
func (c *Call) Data(v any) { c.JSON(http.StatusOK, graphQLReply{Data: v}) }

// GraphQLError answers 200 with one error of a kind such as "NOT_FOUND",
// "INSUFFICIENT_SCOPES" or "RATE_LIMITED".
func (c *Call) GraphQLError(kind, message string) {
	c.JSON(http.StatusOK, graphQLReply{Errors: []problem{{kind, message}}})
}

type operation struct {
	Query     string          `json:"query"`
	Variables json.RawMessage `json:"variables"`
	name      string
	mutation  bool
}

func parseOperation(body []byte) (operation, error) {
	op := operation{Variables: json.RawMessage("{}")}
	if err := json.Unmarshal(body, &op); err != nil {
		return op, err
	}
	document, err := parser.ParseQuery(&ast.Source{Input: op.Query})
	if err != nil {
		return op, err
	}
	if len(document.Operations) != 1 {
		return op, errors.New("want one operation")
	}
	op.name, op.mutation = document.Operations[0].Name, document.Operations[0].Operation == ast.Mutation
	return op, nil
}

func (s *Server) graphQL(c *Call) {
	op, err := parseOperation(c.body)
	switch {
	case err != nil:
		c.GraphQLError("PARSE_ERROR", err.Error())
	case op.mutation && c.entry.Token == ReadOnlyToken:
		c.GraphQLError("FORBIDDEN", "Resource not accessible by personal access token")
	case s.operations[op.name] == nil:
		c.GraphQLError("INSUFFICIENT_SCOPES", "Your token has not been granted the required scopes to execute this query.")
	default:
		c.body = op.Variables
		s.operations[op.name](c)
	}
}
