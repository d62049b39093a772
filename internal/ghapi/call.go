package ghapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/whackamole/whackamole/internal/httpretry"
)

const (
	maxRedirects = 5
	apiVersion   = "2022-11-28" // later versions drop merge_commit_sha
	mediaJSON    = "application/vnd.github+json"
)

// Get returns the JSON document at path.
func Get[T any](ctx context.Context, c *Client, path string) (T, error) {
	value, _, err := callJSON[T](ctx, c, &request{path: path})
	return value, err
}

// Post sends body as JSON, once. See [MayHaveHappened] for what an error means.
func Post[T, Body any](ctx context.Context, c *Client, path string, body Body) (T, error) {
	value, _, err := callJSON[T](ctx, c, &request{path: path, body: mustEncode(body), write: true})
	return value, err
}

// Raw returns the bytes at path in a media type such as "application/vnd.github.raw".
func (c *Client) Raw(ctx context.Context, path, mediaType string) ([]byte, error) {
	reply, err := c.call(ctx, &request{path: path, accept: mediaType})
	return reply.Body, err
}

// Download returns the file that path redirects to, such as a log or an
// artifact, which it fetches without the token and does not cache. More than
// maxBytes is an error that wraps [httpretry.ErrTooLarge].
func (c *Client) Download(ctx context.Context, path string, maxBytes int64) ([]byte, error) {
	reply, err := c.call(ctx, &request{path: path, fresh: true, download: maxBytes})
	return reply.Body, err
}

// A request is one call of the API, which may take several exchanges.
type request struct {
	path     string // or a whole address
	accept   string // empty means JSON
	body     []byte // makes it a POST
	write    bool   // it is sent once
	fresh    bool   // it is kept out of the cache
	download int64  // if set, the most bytes of a file that may lie on another host

	url *url.URL // the last one on the API's host, which is set by call
}

func (r *request) to(target *url.URL, header http.Header) httpretry.Request {
	return httpretry.Request{URL: target.String(), Header: header, Body: r.body, Write: r.write, MaxBytes: r.download}
}

func mustEncode[T any](body T) []byte {
	data, err := json.Marshal(body)
	if err != nil {
		panic(err) // a body holds only strings, numbers and lists
	}
	return data
}

func callJSON[T any](ctx context.Context, c *Client, r *request) (value T, reply httpretry.Reply, err error) {
	// HTTP cannot tell that JSON ends early when a proxy ends a reply by closing the connection.
	for again := !r.write; ; again = false {
		if reply, err = c.call(ctx, r); err != nil {
			return value, reply, err
		}
		if err = json.Unmarshal(reply.Body, &value); err == nil || !again || json.Valid(reply.Body) {
			break
		}
	}
	if err != nil {
		return *new(T), reply, c.explain(r, fmt.Errorf("the reply is not the JSON that GitHub sends: %w", err))
	}
	if inside := string(bytes.Trim(reply.Body, "{} \t\r\n")); inside == "" || inside == "null" {
		return *new(T), reply, c.explain(r, errors.New("the reply is null or empty"))
	}
	return value, reply, nil
}

// call returns a successful reply, following redirects.
func (c *Client) call(ctx context.Context, r *request) (httpretry.Reply, error) {
	target, err := c.base.Parse(strings.TrimPrefix(r.path, "/"))
	if err != nil || !c.isAPI(target) {
		return httpretry.Reply{}, fmt.Errorf("%q is no path in GitHub's API", c.scrub(r.path))
	}
	reply, err := c.follow(ctx, r, target)
	return *cmp.Or(reply, &httpretry.Reply{}), c.explain(r, err)
}

func (c *Client) follow(ctx context.Context, r *request, target *url.URL) (reply *httpretry.Reply, err error) {
	for range maxRedirects {
		switch {
		case c.isAPI(target):
			r.url = target
			reply, err = c.patiently(ctx, r)
		case r.download > 0:
			reply, err = httpretry.Send(ctx, c.opts.HTTPClient, r.to(target, nil))
		default:
			err = fmt.Errorf("redirected to %s, which is not the API's host", target.Host)
		}
		if err != nil || reply.Status/100 == 2 {
			return reply, err
		}
		next, err := target.Parse(reply.Header.Get("Location"))
		// Only these two say that a write was not carried out, and belongs elsewhere.
		moved := reply.Status == http.StatusTemporaryRedirect || reply.Status == http.StatusPermanentRedirect
		switch redirected := reply.Status/100 == 3 && err == nil && reply.Header.Get("Location") != ""; {
		case redirected && (moved || !r.write):
			target = next
		case c.isAPI(target) || Missing(refusal(reply)):
			return nil, refusal(reply)
		default: // a 401 or 403 from storage says nothing of the token
			return nil, fmt.Errorf("the download was answered with status %d", reply.Status)
		}
	}
	return nil, errors.New("too many redirects")
}

// patiently sends r to the API within its rate limits, and takes the answer from
// the cache if it has not changed.
func (c *Client) patiently(ctx context.Context, r *request) (*httpretry.Reply, error) {
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.slots.Release(1)
	header := http.Header{"Accept": {cmp.Or(r.accept, mediaJSON)}, "User-Agent": {"whackamole"}, "X-Github-Api-Version": {apiVersion}}
	if c.HasToken() {
		header.Set("Authorization", "Bearer "+c.opts.Token)
	}
	// An entry is the ETag and the link to the next page, a line each, and then the body.
	key, cache := "reply/2 "+r.accept+" "+r.url.String(), c.cache
	if r.body != nil || r.fresh {
		cache = nil
	}
	held := bytes.SplitN(cache.load(key), []byte("\n"), 3)
	if len(held) == 3 {
		header.Set("If-None-Match", string(held[0]))
	}
	reply, err := c.throttle.send(ctx, quotaOf(r.url), r.write, func() (*httpretry.Reply, error) {
		return httpretry.Send(ctx, c.opts.HTTPClient, r.to(r.url, header))
	})
	if err != nil {
		return nil, err
	}
	if c.HasToken() && bytes.Contains(reply.Body, []byte(c.opts.Token)) {
		reply.Body = []byte(c.scrub(string(reply.Body)))
	}
	switch etag := reply.Header.Get("ETag"); {
	case reply.Status == http.StatusNotModified && len(held) == 3:
		reply.Status, reply.Body = http.StatusOK, held[2]
		reply.Header.Set("Link", cmp.Or(linkHeader(reply), string(held[1])))
	case cache != nil && etag != "" && worthKeeping(r, reply):
		cache.store(key, fmt.Appendf(nil, "%s\n%s\n%s", etag, c.scrub(linkHeader(reply)), reply.Body))
	}
	return reply, nil
}

func worthKeeping(r *request, reply *httpretry.Reply) bool {
	whole := r.accept != "" || json.Valid(reply.Body)
	return reply.Status == http.StatusOK && whole && !mayGainNextPage(r.url, reply)
}

// isAPI reports whether u may be given the token.
func (c *Client) isAPI(u *url.URL) bool {
	usual := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	samePort := cmp.Or(u.Port(), usual) == cmp.Or(c.base.Port(), usual)
	return u.Scheme == c.base.Scheme && u.User == nil && strings.EqualFold(u.Hostname(), c.base.Hostname()) && samePort
}

// scrub removes the token from text that a server echoed or someone pasted.
func (c *Client) scrub(s string) string {
	if len(c.opts.Token) < 8 { // a placeholder such as "x" is also in ordinary words
		return s
	}
	return strings.ReplaceAll(s, c.opts.Token, "[token]")
}
