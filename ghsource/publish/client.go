// Package publish holds the module's few writes to GitHub: it files an approved
// umbrella issue, and posts a review on a pull request.
//
// A program that does not import it cannot write. No write is ever sent twice:
// when a reply is lost, the result is looked for instead.
package publish

import (
	"cmp"
	"fmt"

	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// A Client writes to one repository. It is safe for concurrent use.
type Client struct {
	repo   string // "owner/name", as given
	api    *ghapi.Client
	source *ghsource.Source
}

// New returns a client for repo, which is "owner/name". It sends no request. The
// cache in opts is not used, as what decides a write must be fresh.
func New(repo string, opts *ghsource.Options) (*Client, error) {
	uncached := *cmp.Or(opts, &ghsource.Options{})
	uncached.CacheDir = ""
	source, err := ghsource.New(repo, &uncached)
	if err != nil {
		return nil, err
	}
	api, err := ghapi.New((*ghapi.Options)(&uncached))
	return &Client{repo: repo, api: api, source: source}, err
}

// path returns an API path below the repository, such as "repos/acme/shop/issues/7".
func (c *Client) path(format string, args ...any) string {
	return "repos/" + c.repo + "/" + fmt.Sprintf(format, args...)
}
