// Package fakegithub is a GitHub for tests, on loopback. It keeps state, and has
// the real service's tokens, paging, ordering, caps, ETags, quota and faults.
//
// When WHACKAMOLE_CONTRACTS names a folder with GitHub's published schemas, GraphQL
// traffic is checked against them, as is REST traffic if [New] is given
// contract.Check. A breach fails the test.
//
// Handlers run one at a time, under the server's lock. A test changes state
// between requests through the exported methods, which take that lock; a handler
// uses the fields and unexported methods instead.
package fakegithub

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// The tokens that the server knows. Any other is answered with 401.
const (
	// Token belongs to Maintainer, who has push access.
	Token = "ghp_maintainer0000000000000000000000000"
	// ReadOnlyToken is Maintainer's too, but every write with it is refused.
	ReadOnlyToken = "ghp_readonly000000000000000000000000000"
	// VisitorToken belongs to a user who may open issues, but has no push access.
	VisitorToken = "ghp_visitor0000000000000000000000000000"
)

// Maintainer is the login behind Token.
const Maintainer = "maintainer"

var logins = map[string]string{Token: Maintainer, ReadOnlyToken: Maintainer, VisitorToken: "visitor"}

// A Server is one GitHub host. It also answers below /api/v3, as an Enterprise
// Server does.
type Server struct {
	URL string // the API's root

	t       testing.TB
	checks  []Check
	storage string // the address of the other host, from which files are downloaded

	mu        sync.Mutex
	handlers  map[string]Handler
	repos     []*Repo
	log       []Request
	faults    []func(Request) Fault
	remaining int // of the quota
}

// A Request is an entry in the server's log.
type Request struct {
	Method string
	Path   string // with its query
	Body   string
	Status int // of the reply, whether or not it arrived

	write bool
}

// String returns "GET /path?query".
func (r Request) String() string { return r.Method + " " + r.Path }

// A Check returns what is wrong with an exchange. The reply is nil unless it is JSON.
type Check func(r *http.Request, body []byte, status int, reply []byte) error

// New starts a server that holds no repository, and stops it when the test ends.
func New(t testing.TB, checks ...Check) *Server {
	s := &Server{t: t, checks: checks, remaining: 5000, handlers: maps.Clone(routes)}
	api, storage := httptest.NewUnstartedServer(http.HandlerFunc(s.serve)), httptest.NewUnstartedServer(http.HandlerFunc(s.serveDownload))
	// The handlers read the addresses, so these are set before either starts.
	s.URL, s.storage = "http://"+api.Listener.Addr().String(), "http://"+storage.Listener.Addr().String()
	api.Start()
	storage.Start()
	t.Cleanup(func() {
		api.CloseClientConnections()
		api.Close()
		storage.Close()
	})
	return s
}

// Env returns the variables that point the example program at s, with Token.
func (s *Server) Env() []string { return []string{"GITHUB_API_URL=" + s.URL, "GH_TOKEN=" + Token} }

// Do runs f while no request is being served.
func (s *Server) Do(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// Handle replaces the handler of a route, such as "GET /repos/{owner}/{repo}/labels".
func (s *Server) Handle(route string, handler Handler) { s.Do(func() { s.handlers[route] = handler }) }

// Requests returns the log, or the entries whose String holds part.
func (s *Server) Requests(part ...string) []Request {
	return s.logged(func(r Request) bool { return len(part) == 0 || strings.Contains(r.String(), part[0]) })
}

// Writes returns the requests that asked for a change, carried out or not.
func (s *Server) Writes() []Request { return s.logged(func(r Request) bool { return r.write }) }

func (s *Server) logged(keep func(Request) bool) (requests []Request) {
	s.Do(func() { requests = filtered(s.log, keep) })
	return requests
}

// Reset forgets the log and the faults.
func (s *Server) Reset() { s.Do(func() { s.log, s.faults = nil, nil }) }

// SetQuota sets how many more requests are served. A 304 costs nothing. Those
// beyond it are refused, and told to come back in an hour.
func (s *Server) SetQuota(remaining int) { s.Do(func() { s.remaining = remaining }) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	c := &Call{ResponseWriter: w, server: s, request: r, body: body, root: s.URL, token: strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")}
	c.login = logins[c.token]
	entry := Request{Method: r.Method, Path: r.URL.RequestURI(), Body: string(body)}
	entry.write = r.Method != http.MethodGet && !strings.HasPrefix(entry.Body, `{"query":"query`)

	var (
		fault Fault
		reply Reply
	)
	s.Do(func() {
		fault = s.faultFor(entry)
		reply = fault.spoil(func() Reply { return s.answer(c) })
		w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(s.remaining))
		w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10))
		entry.Status = reply.status
		s.log = append(s.log, entry)
	})
	fault.deliver(w, r, reply)
}

func (s *Server) answer(c *Call) Reply {
	switch {
	case c.token != "" && c.login == "":
		return refusals[Unauthorized]
	case s.remaining <= 0:
		return refusals[QuotaSpent]
	}
	reply := c.dispatch()
	if c.request.Method == http.MethodGet && reply.status == http.StatusOK {
		etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(slices.Concat([]byte(c.token), reply.body)))
		if c.Header().Set("ETag", etag); c.request.Header.Get("If-None-Match") == etag {
			c.Header().Del("Link")
			return Reply{status: http.StatusNotModified}
		}
	}
	s.remaining--
	return reply
}

func filtered[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// mapped never returns nil, which would be null.
func mapped[T, U any](items []T, f func(T) U) []U {
	all := make([]U, len(items))
	for i, item := range items {
		all[i] = f(item)
	}
	return all
}

func atMost[T any](n int, items []T) []T { return items[:min(n, len(items))] }

func ptr[T any](v T) *T { return &v }

// orNull is for text that GitHub sends as null when it is empty.
func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
