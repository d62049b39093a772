package fakegithub

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
)

// A Call is one request, and the reply that its handler builds. It is an
// [http.ResponseWriter].
type Call struct {
	Request *http.Request
	Repo    *Repo  // the one in the path, if any
	Login   string // empty without a token
	canPush bool

	server *Server
	root   string // of the API, as the client reached it
	entry  Request
	body   []byte
	status int
	header http.Header
	reply  []byte
}

// Header returns the reply's header.
func (c *Call) Header() http.Header { return c.header }

// WriteHeader sets the reply's status.
func (c *Call) WriteHeader(status int) { c.status = status }

// Write adds to the reply's body.
func (c *Call) Write(data []byte) (int, error) {
	if c.status == 0 {
		c.status = http.StatusOK
	}
	c.reply = append(c.reply, data...)
	return len(data), nil
}

// Int returns a wildcard of the pattern as a number, or 0.
func (c *Call) Int(wildcard string) int {
	n, _ := strconv.Atoi(c.Request.PathValue(wildcard))
	return n
}

// Query returns a parameter of the query.
func (c *Call) Query(name string) string { return c.Request.URL.Query().Get(name) }

// Decode reads the request's JSON into v, or answers 400 and returns false. For
// GraphQL it reads the variables.
func (c *Call) Decode(v any) bool {
	if err := json.Unmarshal(c.body, v); err != nil {
		c.Fail(http.StatusBadRequest, "Problems parsing JSON")
		return false
	}
	return true
}

// JSON answers with v, which is usually one of go-github's types.
func (c *Call) JSON(status int, v any) {
	data, err := json.Marshal(v)
	if err != nil {
		c.server.t.Errorf("encode the reply to %v: %v", c.entry, err)
	}
	c.header.Set("Content-Type", "application/json; charset=utf-8")
	c.status, c.reply = status, data
}

// Text answers 200 with a body that is no JSON.
func (c *Call) Text(body string) {
	c.header.Set("Content-Type", "text/plain; charset=utf-8")
	c.status, c.reply = http.StatusOK, []byte(body)
}

// Fail answers with an error. Details go in its "errors", as plain strings.
func (c *Call) Fail(status int, message string, details ...string) {
	c.JSON(status, struct {
		Message string   `json:"message"`
		Errors  []string `json:"errors,omitempty"`
		Docs    string   `json:"documentation_url"`
	}{message, details, "https://docs.github.com/rest"})
}

// NotFound answers 404.
func (c *Call) NotFound() { c.Fail(http.StatusNotFound, "Not Found") }

// Page returns the part of items that the request asks for, never nil, and sets
// the Link header.
func Page[T any](c *Call, items []T) []T {
	page, size := c.pageWanted()
	start := min((page-1)*size, len(items))
	end := min(start+size, len(items))
	if end < len(items) {
		last := (len(items) + size - 1) / size
		c.header.Set("Link", c.link("next", "page", strconv.Itoa(page+1))+", "+c.link("last", "page", strconv.Itoa(last)))
	}
	return append([]T{}, items[start:end]...)
}

func (c *Call) pageWanted() (page, size int) {
	page, _ = strconv.Atoi(c.Query("page"))
	size, _ = strconv.Atoi(c.Query("per_page"))
	if size < 1 {
		size = 30
	}
	if c.Repo != nil {
		size = min(size, c.Repo.LargestPage)
	}
	return max(page, 1), min(size, 100)
}

// link returns an entry of the Link header, which names a repository by number.
func (c *Call) link(rel, parameter, value string) string {
	query := c.Request.URL.Query()
	query.Del("page")
	query.Set(parameter, value)
	path := c.Request.URL.EscapedPath()
	if c.Repo != nil {
		path = c.Repo.idPath() + path[len("/repos/"+c.Repo.Name):]
	}
	return fmt.Sprintf("<%s%s?%s>; rel=%q", c.root, path, query.Encode(), rel)
}

// servePage answers with a page of items, each as show renders it.
func servePage[T, Shown any](c *Call, items []T, show func(T) Shown) {
	c.JSON(http.StatusOK, mapped(Page(c, items), show))
}

func mapped[T, U any](items []T, f func(T) U) []U {
	all := make([]U, len(items))
	for i, item := range items {
		all[i] = f(item)
	}
	return all
}

// storage is the other host, from which logs and artifacts are downloaded.
type storage struct {
	url   string
	mu    sync.Mutex
	files map[string][]byte
}

// redirectToDownload answers 302, with a signed address on another server that
// holds data. The test fails if a token is sent there.
func (c *Call) redirectToDownload(data []byte) {
	s := c.server
	if s.storage == nil {
		store := &storage{files: map[string][]byte{}}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "" {
				s.t.Errorf("a token was sent to the download host")
			}
			store.mu.Lock()
			defer store.mu.Unlock()
			file, ok := store.files[r.URL.Query().Get("sig")]
			if !ok {
				w.WriteHeader(http.StatusForbidden)
			}
			_, _ = w.Write(file)
		}))
		s.t.Cleanup(server.Close)
		store.url, s.storage = server.URL, store
	}
	signature := strings.ToLower(rand.Text())
	s.storage.mu.Lock()
	defer s.storage.mu.Unlock()
	s.storage.files[signature] = data
	c.header.Set("Location", s.storage.url+"/download?sig="+signature)
	c.status = http.StatusFound
}
