// Package fakelinear is Linear's GraphQL API in memory, for tests.
//
// It keeps a log of operations, and behaves as Linear does where that is awkward:
// newest first, short pages, errors under status 400.
package fakelinear

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/whackamole/whackamole/internal/fakegraphql"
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

	t      testing.TB
	mu     sync.Mutex
	now    time.Time
	issues []*Issue
	log    []Request
}

// A Request is an operation that was received.
type Request = *fakegraphql.Operation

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
	return &Server{t: t, now: now, ErrorStatus: http.StatusBadRequest}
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

var schema = fakegraphql.NewSchema("linear.graphql")

func (s *Server) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Header().Set("Date", s.now.UTC().Format(http.TimeFormat))
	w.Header().Set("Content-Type", "application/json")
	if err := s.answer(w, req); err != nil {
		s.t.Errorf("fake Linear: %v", err)
		refuse(w, http.StatusBadRequest, refusal{Code: "GRAPHQL_VALIDATION_FAILED", Message: err.Error()})
	}
}

// answer returns an error for a request that Linear itself would never take.
func (s *Server) answer(w http.ResponseWriter, req *http.Request) error {
	body, _ := io.ReadAll(req.Body) // one that is cut off does not parse
	op, err := schema.Parse(body)
	if err != nil {
		return err
	}
	s.log = append(s.log, op)
	fault := NoFault
	if s.Intercept != nil {
		fault = s.Intercept(op)
	}
	switch {
	case req.Header.Get("Authorization") != Key:
		refuse(w, s.ErrorStatus, refusal{Code: "AUTHENTICATION_ERROR", Message: "Authentication required, not authenticated"})
		return nil
	case fault == RateLimited:
		w.Header().Set("X-RateLimit-Requests-Remaining", "0")
		w.Header().Set("X-RateLimit-Requests-Reset", strconv.FormatInt(s.now.Add(90*time.Second).UnixMilli(), 10))
		refuse(w, http.StatusBadRequest, refusal{Code: "RATELIMITED", Message: "Rate limit exceeded"})
		return nil
	case fault == Unavailable:
		w.WriteHeader(http.StatusServiceUnavailable)
		return nil
	}
	switch data, refusals, err := op.Run(s.root()); {
	case err != nil:
		return err
	case fault == LostReply:
		w.WriteHeader(http.StatusBadGateway)
	case len(refusals) > 0:
		refuse(w, s.ErrorStatus, refusals[0])
	default:
		_ = json.NewEncoder(w).Encode(object{"data": data}) // the client may have gone
	}
	return nil
}

func refuse(w http.ResponseWriter, status int, r refusal) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"data":null,"errors":[{"message":%q,"extensions":{"code":%q}}]}`, r.Message, r.Code) // the client may have gone
}
