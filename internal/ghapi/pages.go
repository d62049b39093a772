package ghapi

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/whackamole/whackamole/internal/httpretry"
)

// PageSize is the most items that GitHub puts on a page.
const PageSize = 100

// Pages hands each page of a list to take, until that returns false. It follows
// Link headers as given. P is a whole page. Pages hold 100 items, unless GitHub
// fails to build them so large.
func Pages[P any](ctx context.Context, c *Client, list string, take func(P) (more bool)) error {
	return pages(ctx, c, &request{path: list}, take)
}

func pages[P any](ctx context.Context, c *Client, r *request, take func(P) (more bool)) error {
	bare, query, _ := strings.Cut(r.path, "?")
	kind, size := path.Base(bare), PageSize
	if known, ok := c.pageSizes.Load(kind); ok {
		size = known.(int)
	}
	r.path = bare + "?" + strings.TrimPrefix(query+"&per_page="+strconv.Itoa(size), "&")
	for seen := map[string]bool{}; ; {
		page, reply, err := callJSON[P](ctx, c, r)
		if timedOut(err) && smallerSizes[size] > 0 {
			r.path, size = resized(*r.url, size, smallerSizes[size]), smallerSizes[size]
			continue
		}
		if err != nil {
			return err
		} else if size < PageSize {
			c.pageSizes.Store(kind, size)
		}
		seen[r.url.String()] = true
		link := nextLink(linkHeader(&reply))
		switch next, err := r.url.Parse(link); {
		case !take(page) || link == "":
			return nil
		case err != nil || !c.isAPI(next):
			return c.explain(r, errors.New("the link to the next page leaves the API's host"))
		case seen[next.String()]:
			return c.explain(r, errors.New("the links between pages run in a circle"))
		default:
			r.path, seen[next.String()] = next.String(), true // as it may redirect
		}
	}
}

// timedOut reports a page that GitHub gave up building. GraphQL may say so with status 200.
func timedOut(err error) bool {
	status := Status(err)
	return status == http.StatusBadGateway || status == http.StatusGatewayTimeout || status == http.StatusOK && strings.Contains(err.Error(), "timeout")
}

// smallerSizes each divide the one before, so that no item is lost or repeated.
var smallerSizes = map[int]int{PageSize: 25, 25: 5}

// resized returns the address of a smaller page that starts where u's does.
func resized(u url.URL, size, smaller int) string {
	query := u.Query()
	if asked, _ := strconv.Atoi(query.Get("per_page")); asked > 0 {
		size = asked
	}
	if page, _ := strconv.Atoi(query.Get("page")); page > 1 {
		query.Set("page", strconv.Itoa((page-1)*size/smaller+1))
	}
	query.Set("per_page", strconv.Itoa(smaller))
	u.RawQuery = query.Encode()
	return u.String()
}

// Scan is [Pages] for a list of JSON arrays. It passes over holes, which are an
// empty item or an empty page before another, and then returns [ErrShort].
func Scan[T any](ctx context.Context, c *Client, list string, take func([]T) (more bool)) error {
	blank, holes := false, false
	err := Pages(ctx, c, list, func(page []T) bool {
		listed := len(page)
		page = slices.DeleteFunc(page, func(item T) bool { return reflect.ValueOf(&item).Elem().IsZero() })
		holes, blank = holes || len(page) < listed || blank && listed > 0, blank || listed == 0
		return take(page)
	})
	// A caller may go on after a refusal to page deeper, which must not hide the holes.
	if holes && (err == nil || Status(err) == http.StatusUnprocessableEntity) {
		return ErrShort
	}
	return err
}

// List returns every item of the JSON arrays at a path. With an error it returns
// the items that it could read. A list that changes meanwhile may repeat an item.
func List[T any](ctx context.Context, c *Client, list string) (all []T, err error) {
	err = Scan(ctx, c, list, func(page []T) bool {
		all = append(all, page...)
		return true
	})
	return all, err
}

// ListCounted is [List] for the lists of Actions, whose pages tell how many items
// there are. Fewer than that are [ErrShort]. The pages are not cached, as callers
// [Remember] what they make of them.
func ListCounted[T any](ctx context.Context, c *Client, list string) (all []T, err error) {
	total := 0
	err = pages(ctx, c, &request{path: list, fresh: true}, func(page struct {
		Total                      int `json:"total_count"`
		Jobs, Artifacts, Workflows []T
	}) bool {
		total, all = max(total, page.Total), slices.Concat(all, page.Jobs, page.Artifacts, page.Workflows)
		return true
	})
	if len(all) < total && err == nil {
		return all, ErrShort
	}
	return all, err
}

func linkHeader(reply *httpretry.Reply) string {
	return strings.Join(reply.Header.Values("Link"), ", ")
}

// relNext goes by the angle brackets, as a URL may hold commas and semicolons.
var relNext = regexp.MustCompile(`(?i)<([^<>]*)>[^<]*?;\s*rel\s*=\s*"?next\b`)

// nextLink returns the target of rel="next".
func nextLink(header string) string {
	if link := relNext.FindStringSubmatch(header); link != nil {
		return link[1]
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
