// Package fakegithub is a GitHub for tests, on loopback. It keeps state, and has
// the real service's tokens, paging, ordering, caps, ETags, quota and faults.
//
// When WHACKAMOLE_CONTRACTS names a folder with GitHub's published schemas, every
// request and reply is checked against them, and a breach fails the test.
//
// Handlers run one at a time, under the server's lock. A test changes state
// between requests through the exported methods, which take that lock; a handler
// uses the fields and unexported methods instead.
package fakegithub

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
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
	// ReadOnlyToken is Maintainer's too, but every write with it is a 403.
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

	t        testing.TB
	contract *contract // nil when nothing is checked
	mux      *http.ServeMux

	mu         sync.Mutex
	handlers   map[string]func(*Call)
	operations map[string]func(*Call)
	extensions map[reflect.Type]any
	repos      []*Repo
	log        []Request
	faults     []func(Request) Fault
	remaining  int
	storage    *storage
}

// A Request is an entry in the server's log.
type Request struct {
	Method string
	Path   string // with its query
	Body   string
	Token  string
	Status int // 0 if no reply was sent
}

// String returns "GET /path?query".
func (r Request) String() string { return r.Method + " " + r.Path }

// New starts a server that holds no repository, and stops it when the test ends.
func New(t testing.TB) *Server {
	t.Helper()
	s := &Server{
		t: t, contract: contractFor(t), mux: http.NewServeMux(), remaining: hourlyQuota,
		handlers: map[string]func(*Call){}, operations: map[string]func(*Call){}, extensions: map[reflect.Type]any{},
	}
	s.routeRepos()
	s.routeIssues()
	s.routePulls()
	s.routeCommits()
	s.Handle("POST /graphql", s.graphQL)
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = server.URL
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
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

// Handle serves a pattern of [http.ServeMux], such as
// "GET /repos/{owner}/{repo}/actions/runs/{id}", in place of any earlier handler
// for it. The token, the repository, ETags and faults are dealt with already.
func (s *Server) Handle(pattern string, handler func(*Call)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.handlers[pattern] == nil {
		s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.dispatch(w.(*Call), r) })
	}
	s.handlers[pattern] = handler
}

// extension returns the server's one *T, which is the state of a part of the
// API. The first time, setup is called to register that part's handlers.
func extension[T any](s *Server, setup func(*T)) *T {
	s.mu.Lock()
	state, known := s.extensions[reflect.TypeFor[T]()].(*T)
	if !known {
		state = new(T)
		s.extensions[reflect.TypeFor[T]()] = state
	}
	s.mu.Unlock()
	if !known {
		setup(state)
	}
	return state
}

// Requests returns the log, or the entries whose String holds every one of parts.
func (s *Server) Requests(parts ...string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.log), func(r Request) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(r.String(), part) })
	})
}

// Writes returns the requests that asked for a change, carried out or not.
func (s *Server) Writes() []Request {
	return slices.DeleteFunc(s.Requests(), func(r Request) bool { return !r.isWrite() })
}

func (r Request) isWrite() bool {
	if strings.HasSuffix(r.Path, "/graphql") {
		operation, err := parseOperation([]byte(r.Body))
		return err == nil && operation.mutation
	}
	return r.Method != http.MethodGet
}

// Reset forgets the log and the faults.
func (s *Server) Reset() { s.Do(func() { s.log, s.faults = nil, nil }) }

const hourlyQuota = 5000

// SetQuota sets how many more requests are served. A 304 costs nothing. Those
// beyond it are refused, and told to come back in an hour.
func (s *Server) SetQuota(remaining int) { s.Do(func() { s.remaining = remaining }) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	token := r.Header.Get("Authorization")
	c := &Call{Request: r, server: s, body: body, header: http.Header{}, root: "http://" + r.Host}
	c.entry = Request{Method: r.Method, Path: r.URL.RequestURI(), Body: string(body), Token: token[strings.IndexByte(token, ' ')+1:]}
	c.Login, c.canPush = logins[c.entry.Token], logins[c.entry.Token] == Maintainer

	var fault Fault
	s.Do(func() {
		fault = s.faultFor(c.entry)
		if !fault.preempts(c) {
			s.answer(c)
		}
		if fault == LostIn502 {
			BadGateway.preempts(c)
		}
		if fault != Drop && fault != LostReply && fault != Hang {
			c.entry.Status = c.status
		}
		s.log = append(s.log, c.entry)
	})
	fault.deliver(w, c)
}

func (s *Server) answer(c *Call) {
	switch {
	case c.entry.Token != "" && c.Login == "":
		Unauthorized.preempts(c)
		return
	case s.remaining <= 0:
		QuotaSpent.preempts(c)
		return
	}
	s.mux.ServeHTTP(c, s.canonical(c))
	if c.Request.Method == http.MethodGet && c.status == http.StatusOK {
		etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(slices.Concat([]byte(c.entry.Token), c.reply)))
		if c.Request.Header.Get("If-None-Match") == etag {
			c.status, c.reply, c.header = http.StatusNotModified, nil, http.Header{}
			s.remaining++
		}
		c.header.Set("ETag", etag)
	}
	s.remaining--
	setQuotaHeaders(c.header, s.remaining)
}

func setQuotaHeaders(h http.Header, remaining int) {
	h.Set("X-RateLimit-Limit", strconv.Itoa(hourlyQuota))
	h.Set("X-RateLimit-Remaining", strconv.Itoa(remaining))
	h.Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10))
}

// canonical returns the request as if it had come to api.github.com and had
// named its repository, where it came by an Enterprise path or by number.
func (s *Server) canonical(c *Call) *http.Request {
	r := c.Request.Clone(c.Request.Context())
	path := r.URL.Path
	if rest, ok := strings.CutPrefix(path, "/api/v3/"); ok && rest != "graphql" {
		path, c.root = "/"+rest, c.root+"/api/v3"
	} else if path == "/api/graphql" {
		path = "/graphql"
	}
	for _, repo := range s.repos {
		if rest, ok := strings.CutPrefix(path+"/", repo.idPath()+"/"); ok {
			path = strings.TrimSuffix("/repos/"+repo.Name+"/"+rest, "/")
		}
	}
	r.URL.Path, r.URL.RawPath = path, ""
	return r
}

func (s *Server) dispatch(c *Call, r *http.Request) {
	c.Request = r
	if r.PathValue("owner") != "" && r.PathValue("repo") != "" && !s.findRepo(c) {
		return
	}
	if err := s.contract.checkRequest(c); err != nil {
		s.t.Errorf("%v breaks GitHub's schema: %v", c.entry, err)
	}
	switch {
	case r.Method != http.MethodGet && c.Login == "":
		c.Fail(http.StatusUnauthorized, "Requires authentication")
	case c.entry.Token == ReadOnlyToken && c.entry.isWrite() && r.URL.Path != "/graphql":
		Forbidden.preempts(c)
	default:
		s.handlers[r.Pattern](c)
		if err := s.contract.checkReply(c); err != nil {
			s.t.Errorf("the reply to %v breaks GitHub's schema: %v", c.entry, err)
		}
	}
}

// findRepo sets c.Repo, or answers c.
func (s *Server) findRepo(c *Call) bool {
	name := c.Request.PathValue("owner") + "/" + c.Request.PathValue("repo")
	named := func(other string) bool { return strings.EqualFold(name, other) }
	for _, repo := range s.repos {
		switch {
		case c.Login == "" && !repo.Public:
		case named(repo.Name):
			c.Repo = repo
			return true
		case slices.ContainsFunc(repo.formerNames, named):
			status := http.StatusTemporaryRedirect
			if c.Request.Method == http.MethodGet {
				status = http.StatusMovedPermanently
			}
			c.header.Set("Location", c.root+repo.idPath()+strings.TrimPrefix(c.Request.URL.RequestURI(), "/repos/"+name))
			c.Fail(status, "Moved Permanently")
			return false
		}
	}
	c.NotFound()
	return false
}
