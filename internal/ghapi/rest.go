package ghapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/whackamole/whackamole/internal/httpretry"
)

// PageSize is the most items that GitHub puts on a page.
const PageSize = 100

// Get returns the JSON document at path.
func Get[T any](ctx context.Context, c *Client, path string) (T, error) {
	r, err := c.newRequest(http.MethodGet, path)
	if err != nil {
		return *new(T), err
	}
	value, _, err := callJSON[T](ctx, c, r)
	return value, err
}

// Raw returns the bytes at path in a media type such as "application/vnd.github.diff".
func (c *Client) Raw(ctx context.Context, path, mediaType string) ([]byte, error) {
	r, err := c.newRequest(http.MethodGet, path)
	if err != nil {
		return nil, err
	}
	r.accept = mediaType
	reply, err := c.call(ctx, r)
	if err != nil {
		return nil, err
	}
	return reply.Body, nil
}

// Pages yields each page at path, following Link headers as given. P is a whole
// page: a slice, or a wrapper such as github.Jobs. Pages hold 100 items unless
// path sets per_page, or GitHub fails to build pages so large. An error is the last thing yielded.
func Pages[P any](ctx context.Context, c *Client, path string) iter.Seq2[P, error] {
	return func(yield func(P, error) bool) {
		r, err := c.newRequest(http.MethodGet, withPageSize(path))
		if err == nil && !strings.Contains(path, "per_page=") {
			r.url = c.pageSizes.known(r.url)
		}
		for seen, shrunk := map[string]bool{}, false; err == nil; {
			seen[r.url.String()] = true
			var (
				page  P
				reply *httpretry.Reply
			)
			page, reply, err = callJSON[P](ctx, c, r)
			if smaller := smallerPage(r.url, err); smaller != nil {
				r.url, shrunk, err = smaller, true, nil
				continue
			} else if err != nil {
				break
			} else if shrunk {
				c.pageSizes.remember(r.url)
			}
			link := nextLink(linkHeader(reply))
			if !yield(page, nil) || link == "" {
				return
			}
			switch next, bad := r.url.Parse(link); {
			case bad != nil || !c.isAPI(next):
				err = c.failure(r, errors.New("the link to the next page leaves the API's host"))
			case seen[next.String()]:
				err = c.failure(r, errors.New("the links between pages run in a circle"))
			default:
				r.url = next
			}
		}
		yield(*new(P), err)
	}
}

// Post sends body as JSON, once. See [MayHaveHappened] for what an error means.
func Post[T, Body any](ctx context.Context, c *Client, path string, body Body) (T, error) {
	r, err := c.newRequest(http.MethodPost, path)
	if err == nil {
		r.body, err = json.Marshal(body)
	}
	if err != nil {
		return *new(T), err
	}
	r.write = true
	value, _, err := callJSON[T](ctx, c, r)
	return value, err
}

// Download returns the file that path redirects to, such as a log or an
// artifact, which it fetches without the token and does not cache. More than
// maxBytes is an error that wraps [httpretry.ErrTooLarge].
func (c *Client) Download(ctx context.Context, path string, maxBytes int64) ([]byte, error) {
	r, err := c.newRequest(http.MethodGet, path)
	if err != nil {
		return nil, err
	}
	r.fresh = true
	reply, target, err := c.follow(ctx, r)
	if err != nil {
		return nil, err
	}
	storage := httpretry.Client{HTTP: c.http.HTTP, MaxBytes: maxBytes}
	for hops := 0; target != nil; hops++ {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
		if err != nil || hops == maxRedirects {
			return nil, c.failure(r, errTooManyRedirects)
		}
		if reply, err = storage.Read(req); err != nil {
			return nil, c.failure(r, err)
		}
		target = redirect(target, reply)
	}
	switch {
	case reply.Status == http.StatusNotFound || reply.Status == http.StatusGone:
		return nil, c.refusal(r, reply)
	case reply.Status != http.StatusOK: // a 401 or 403 from storage says nothing of the token
		return nil, c.failure(r, fmt.Errorf("the download was answered with status %d", reply.Status))
	case maxBytes > 0 && int64(len(reply.Body)) > maxBytes:
		return nil, c.failure(r, httpretry.ErrTooLarge)
	}
	return reply.Body, nil
}

func callJSON[T any](ctx context.Context, c *Client, r request) (value T, reply *httpretry.Reply, err error) {
	if reply, err = c.call(ctx, r); err == nil && !r.write && r.cutOff(reply) {
		reply, err = c.call(ctx, r)
	}
	if err != nil {
		return value, nil, err
	}
	if isEmpty(reply.Body) {
		return value, nil, c.failure(r, errors.New("the reply is null or empty"))
	}
	// go-github cannot decode a custom property with several values, and any reply
	// may hold a repository. Within a string these quotes would be escaped.
	body := bytes.ReplaceAll(reply.Body, []byte(`"custom_properties":`), []byte(`"unread":`))
	if err := json.Unmarshal(body, &value); err != nil {
		return *new(T), nil, c.failure(r, notGitHubs(err))
	}
	return value, reply, nil
}

func notGitHubs(err error) error {
	return fmt.Errorf("the reply is not the JSON that GitHub sends: %w", err)
}

func withPageSize(path string) string {
	_, query, hasQuery := strings.Cut(path, "?")
	if strings.Contains("&"+query, "&per_page=") {
		return path
	}
	if hasQuery {
		return path + "&per_page=" + strconv.Itoa(PageSize)
	}
	return path + "?per_page=" + strconv.Itoa(PageSize)
}

func linkHeader(reply *httpretry.Reply) string {
	return strings.Join(reply.Header.Values("Link"), ", ")
}

// nextLink returns the target of rel="next". It cuts at the angle brackets, as
// a URL may hold commas and semicolons.
func nextLink(header string) string {
	for _, link := range strings.Split(header, "<")[1:] {
		target, params, _ := strings.Cut(link, ">")
		for param := range strings.SplitSeq(params, ";") {
			name, value, _ := strings.Cut(param, "=")
			if strings.EqualFold(strings.TrimSpace(name), "rel") && strings.EqualFold(strings.Trim(value, `", `), "next") {
				return target
			}
		}
	}
	return ""
}

// mayGainNextPage reports a last page that is full. An ETag covers the body
// alone, so a 304 for that page would hide that another has come after it.
// Lists that put the newest first grow at the front, which changes every page.
func mayGainNextPage(u *url.URL, reply *httpretry.Reply) bool {
	query := u.Query()
	size, err := strconv.Atoi(query.Get("per_page"))
	newestFirst := query.Get("direction") == "desc" || strings.HasSuffix(u.Path, "/issues/events")
	if err != nil || newestFirst || nextLink(linkHeader(reply)) != "" {
		return false
	}
	var items []struct{}
	return json.Unmarshal(reply.Body, &items) == nil && len(items) >= size
}
