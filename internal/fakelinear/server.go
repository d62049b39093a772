// Package fakelinear is Linear's GraphQL API in memory, for tests.
//
// It answers only the fields that a query selects, keeps a log of operations, and
// behaves as Linear does where that is awkward: newest first, short pages, errors
// under status 400. If WHACKAMOLE_CONTRACTS names a folder with linear.graphql,
// every operation and its variables are also validated against that schema.
package fakelinear

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
)

// The API key that a server accepts, and the ID of its owner.
const (
	Key    = "lin_api_test"
	Viewer = "user-gate"
)

// A Server is one workspace, with one team. Set its fields before it is used.
type Server struct {
	// PageSize, if set, shortens every page.
	PageSize int
	// StripComments drops HTML comments outside code spans, as Linear may.
	StripComments bool
	// ErrorStatus is the status of a refused operation. The default is 400.
	ErrorStatus int
	// Intercept, if set, may disturb an operation.
	Intercept func(Request) Fault

	t       testing.TB
	mu      sync.Mutex
	now     time.Time
	issues  []*Issue
	log     []Request
	queries map[string]*ast.QueryDocument
}

// A Request is an operation that was received.
type Request struct {
	Name     string
	Mutation bool
	Fields   []string // at the top level, such as "issueUpdate"
}

// A Fault is a way for an operation to go wrong.
type Fault int

// The faults.
const (
	NoFault     Fault = iota
	RateLimited       // refused, with a reset in 90 seconds
	Unavailable       // not run, and answered with 503
	LostReply         // run, and answered with 502
)

// New returns a server whose clock is set to now. Each write takes a millisecond.
func New(t testing.TB, now time.Time) *Server {
	return &Server{t: t, now: now, ErrorStatus: http.StatusBadRequest, queries: map[string]*ast.QueryDocument{}}
}

// Listen serves on loopback until the test ends, and returns the URL.
func (s *Server) Listen() string {
	listener := httptest.NewServer(s)
	s.t.Cleanup(listener.Close)
	return listener.URL + "/graphql"
}

// RoundTrip answers without a socket, for tests that make many requests.
func (s *Server) RoundTrip(req *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	s.ServeHTTP(recorder, req)
	return recorder.Result(), nil
}

// Requests returns the log.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}

var loadSchema = sync.OnceValues(func() (*ast.Schema, error) {
	dir := os.Getenv("WHACKAMOLE_CONTRACTS")
	if dir == "" {
		return nil, nil
	}
	text, err := os.ReadFile(filepath.Join(dir, "linear.graphql"))
	if err != nil {
		return nil, err
	}
	return gqlparser.LoadSchema(&ast.Source{Name: "linear.graphql", Input: string(text)})
})

// operation parses and validates a request. Variables are untyped in gqlparser.
func (s *Server) operation(query string, vars map[string]any) (*ast.OperationDefinition, error) {
	schema, err := loadSchema()
	if err != nil {
		return nil, err
	}
	doc := s.queries[query]
	if doc == nil {
		if doc, err = parser.ParseQuery(&ast.Source{Input: query}); err != nil {
			return nil, err
		}
		if len(doc.Operations) != 1 {
			return nil, errors.New("not one operation")
		}
		if schema != nil {
			if faults := validator.ValidateWithRules(schema, doc, nil); len(faults) > 0 {
				return nil, faults
			}
		}
		s.queries[query] = doc
	}
	if schema != nil {
		_, err = validator.VariableValues(schema, doc.Operations[0], vars)
	}
	return doc.Operations[0], err
}

// A refusal is an error that Linear itself would give. Any other fails the test.
type refusal struct{ code, message string }

func (r refusal) Error() string { return r.message }

func (s *Server) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Header().Set("Date", s.now.UTC().Format(http.TimeFormat))
	w.Header().Set("Content-Type", "application/json")
	data, fault, err := s.answer(req)
	var refused refusal
	switch {
	case fault == RateLimited:
		w.Header().Set("X-RateLimit-Requests-Remaining", "0")
		w.Header().Set("X-RateLimit-Requests-Reset", strconv.FormatInt(s.now.Add(90*time.Second).UnixMilli(), 10))
		writeError(w, http.StatusBadRequest, refusal{"RATELIMITED", "Rate limit exceeded"})
	case fault == Unavailable:
		w.WriteHeader(http.StatusServiceUnavailable)
	case errors.As(err, &refused) && fault == NoFault:
		writeError(w, s.ErrorStatus, refused)
	case err != nil && refused.code == "":
		s.t.Errorf("fake Linear: %v", err)
		writeError(w, http.StatusBadRequest, refusal{"GRAPHQL_VALIDATION_FAILED", err.Error()})
	case fault == LostReply:
		w.WriteHeader(http.StatusBadGateway)
	default:
		_, _ = fmt.Fprintf(w, `{"data":%s}`, data) // the client may have gone
	}
}

func writeError(w http.ResponseWriter, status int, r refusal) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"data":null,"errors":[{"message":%s,"extensions":{"code":%q}}]}`, encode(r.message), r.code) // the client may have gone
}

func (s *Server) answer(req *http.Request) (data []byte, fault Fault, err error) {
	var body struct {
		Query     string
		Variables map[string]any
	}
	if err := json.NewDecoder(req.Body).Decode(&body); err != nil {
		return nil, NoFault, err
	}
	op, err := s.operation(body.Query, body.Variables)
	if err != nil {
		return nil, NoFault, err
	}
	entry := Request{Name: op.Name, Mutation: op.Operation == ast.Mutation}
	for _, selection := range op.SelectionSet {
		if field, ok := selection.(*ast.Field); ok {
			entry.Fields = append(entry.Fields, field.Name)
		}
	}
	s.log = append(s.log, entry)
	if req.Header.Get("Authorization") != Key {
		return nil, NoFault, refusal{"AUTHENTICATION_ERROR", "Authentication required, not authenticated"}
	}
	if s.Intercept != nil {
		if fault = s.Intercept(entry); fault == RateLimited || fault == Unavailable {
			return nil, fault, nil
		}
	}
	root := s.query()
	if entry.Mutation {
		root = s.mutation()
	}
	data, err = root.resolve(selection{op.SelectionSet, nil, body.Variables})
	return data, fault, err
}
