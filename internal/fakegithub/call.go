package fakegithub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// A Call is one request. A handler may set headers on it, and returns the rest.
type Call struct {
	http.ResponseWriter
	server       *Server
	request      *http.Request
	body         []byte
	root         string // of the API, as the client reached it
	token, login string // empty without a token

	// What the path names.
	repo  *Repo
	issue *Issue
	run   *Run
}

func (c *Call) query(name string) string { return c.request.URL.Query().Get(name) }

// time returns a parameter that is a time, or zero.
func (c *Call) time(name string) time.Time {
	t, _ := time.Parse(time.RFC3339, c.query(name))
	return t
}

// A Reply is an answer to a request.
type Reply struct {
	status int
	header http.Header
	body   []byte
}

// OK answers with v, which is usually one of go-github's types.
func OK[T any](v T) Reply {
	body, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return Reply{http.StatusOK, http.Header{"Content-Type": {"application/json; charset=utf-8"}}, body}
}

// Failure answers with an error. Details go in its "errors", as plain strings.
func Failure(status int, message string, details ...string) Reply {
	reply := OK(struct {
		Message string   `json:"message"`
		Errors  []string `json:"errors,omitempty"`
	}{message, details})
	reply.status = status
	return reply
}

func (r Reply) with(header, value string) Reply {
	r.header.Set(header, value)
	return r
}

func redirect(status int, location string) Reply {
	return Reply{status: status, header: http.Header{"Location": {location}}}
}

// Page returns the part of items that the request asks for, never nil, and sets
// the Link header.
func Page[T any](c *Call, items []T) []T {
	page, size := c.pageWanted()
	start := min((page-1)*size, len(items))
	if start+size < len(items) {
		c.linkNext("page", strconv.Itoa(page+1))
	}
	return append([]T{}, atMost(size, items[start:])...)
}

// servePage answers with a page of items, each as show renders it.
func servePage[T, Shown any](c *Call, items []T, show func(T) Shown) Reply {
	return OK(mapped(Page(c, items), show))
}

func (c *Call) pageWanted() (page, size int) {
	page, _ = strconv.Atoi(c.query("page"))
	size, _ = strconv.Atoi(c.query("per_page"))
	return max(page, 1), min(cmp.Or(size, 30), cmp.Or(c.repo, &Repo{LargestPage: 100}).LargestPage)
}

// linkNext sets the Link header, which names a repository by number.
func (c *Call) linkNext(parameter, value string) {
	query, path := c.request.URL.Query(), c.request.URL.EscapedPath()
	query.Del("page")
	query.Set(parameter, value)
	if c.repo != nil {
		path = c.repo.idPath() + path[len("/repos/"+c.repo.Name):]
	}
	c.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, c.root, path, query.Encode()))
}

// download answers with an address on the other host. The address holds the data.
func (c *Call) download(data []byte) Reply {
	return redirect(http.StatusFound, c.server.storage+"/download?sig="+url.QueryEscape(string(data)))
}

func (s *Server) serveDownload(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "" {
		s.t.Errorf("a token was sent to the download host")
	}
	_, _ = w.Write([]byte(r.URL.Query().Get("sig")))
}
