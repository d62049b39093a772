// Package publish holds the module's few writes to GitHub: it files an approved
// umbrella issue, and posts a review on a pull request.
//
// A program that does not import it cannot write. No write is ever sent twice:
// when a reply is lost, the result is looked for instead.
package publish

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/internal/filelock"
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

// takeTurn waits for the user's other writes to a repository or a pull request on this machine.
func takeTurn(ctx context.Context, subject string) (unlock func(), err error) {
	name := fmt.Sprintf("whackamole-filing-%d-%.8x", os.Getuid(), sha256.Sum256([]byte(strings.ToLower(subject))))
	// Each shell or job may have a temporary folder of its own, and they all share this one.
	if unlock, err := filelock.Lock(ctx, "/tmp/"+name); err == nil {
		return unlock, nil
	}
	return filelock.Lock(ctx, filepath.Join(os.TempDir(), name))
}
