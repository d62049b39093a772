// Package publish holds the module's few writes to GitHub: it files an approved
// umbrella issue, and posts a review on a pull request.
//
// A program that does not import it cannot write. No write is ever sent twice:
// when a reply is lost, the result is looked for instead.
package publish

import (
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
	if err := ghapi.CheckRepo(repo); err != nil {
		return nil, err
	}
	var uncached ghapi.Options
	if opts != nil {
		uncached = ghapi.Options(*opts)
		uncached.CacheDir = ""
	}
	api, err := ghapi.New(&uncached)
	if err != nil {
		return nil, err
	}
	source, err := ghsource.New(repo, (*ghsource.Options)(&uncached))
	if err != nil {
		return nil, err
	}
	return &Client{repo: repo, api: api, source: source}, nil
}

// path returns an API path below the repository, such as "repos/acme/shop/issues/7".
func (c *Client) path(format string, args ...any) string {
	return "repos/" + c.repo + "/" + fmt.Sprintf(format, args...)
}
