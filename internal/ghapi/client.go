// Package ghapi is the module's one client for GitHub.
//
// It sends the requests itself, because go-github's client cannot follow a cursor,
// mistakes a 429 for a plain error, and gives its token to every host. Paths are
// relative to the API's root, as in "repos/acme/shop/issues?state=all", and the
// caller escapes them.
package ghapi

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/whackamole/whackamole/internal/gitremote"
)

// Options has the fields of ghsource.Options, which describes them, so that a
// pointer to one converts to the other: ghapi.New((*ghapi.Options)(opts)).
type Options struct {
	Token      string
	BaseURL    string
	HTTPClient *http.Client
	Branch     string // for ghsource alone
	CacheDir   string
	MaxWait    time.Duration
	Parallel   int
	Progress   func(stage string, done, total int)
	Warn       func(message string)
}

const (
	defaultBaseURL  = "https://api.github.com/"
	defaultMaxWait  = 5 * time.Minute
	defaultParallel = 8
	maxParallel     = 50 // half of what GitHub allows one user
	cacheBytes      = 256 << 20
)

// A Client talks to one GitHub host with one token. It is safe for concurrent use.
type Client struct {
	opts      Options
	base      *url.URL
	cache     *cache // nil when off
	slots     *semaphore.Weighted
	throttle  *throttle
	pageSizes sync.Map   // the size that worked for a kind of list, such as "jobs", after a larger one failed
	hooks     sync.Mutex // the caller's functions run one at a time, so that they need no lock
}

// New returns a client. It sends nothing and touches no file.
func New(opts *Options) (*Client, error) {
	o := *cmp.Or(opts, &Options{})
	base, err := ParseBaseURL(o.BaseURL)
	if err != nil {
		return nil, err
	}
	if o.Token = strings.TrimSpace(o.Token); strings.ContainsFunc(o.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the GitHub token holds a space or a character that no token has: copy it again")
	}
	if o.Parallel = min(cmp.Or(o.Parallel, defaultParallel), maxParallel); o.Parallel < 0 {
		return nil, errors.New("the option Parallel must not be negative")
	}
	c := &Client{opts: o, base: base, slots: semaphore.NewWeighted(int64(o.Parallel))}
	c.throttle = &throttle{
		maxWait: cmp.Or(o.MaxWait, defaultMaxWait), warn: c.Warn, held: map[quota]time.Time{},
		paced: gitremote.HostedByGitHub(gitremote.Host(base.Hostname())),
	}
	if o.CacheDir != "" {
		c.cache = &cache{dir: filepath.Join(o.CacheDir, cacheFolder), secret: base.String() + " " + o.Token, maxBytes: cacheBytes, warn: c.Warn}
	}
	return c, nil
}

// ParseBaseURL reads the address of an API's root. Empty text is github.com's.
func ParseBaseURL(s string) (*url.URL, error) {
	base, err := url.Parse(cmp.Or(strings.TrimSpace(s), defaultBaseURL))
	onTheWeb := err == nil && (base.Scheme == "https" || base.Scheme == "http") && base.Hostname() != ""
	if !onTheWeb || base.User != nil || base.RawQuery != "" {
		// The address is not quoted, as it may hold a password.
		return nil, errors.New("the GitHub API's address must look like https://api.github.com or https://HOST/api/v3, with no user name or query")
	}
	base.Path, base.RawPath, base.Fragment = strings.TrimRight(base.Path, "/")+"/", "", ""
	return base, nil
}

// HasToken reports whether requests carry a token.
func (c *Client) HasToken() bool { return c.opts.Token != "" }

// Progress calls [Options.Progress], if it is set.
func (c *Client) Progress(stage string, done, total int) {
	c.hooks.Lock()
	defer c.hooks.Unlock()
	if c.opts.Progress != nil {
		c.opts.Progress(stage, done, total)
	}
}

// Warn calls [Options.Warn], if it is set.
func (c *Client) Warn(message string) {
	c.hooks.Lock()
	defer c.hooks.Unlock()
	if c.opts.Warn != nil {
		c.opts.Warn(message)
	}
}

// Each calls do for each item, as many at once as the client allows, and reports
// progress under stage. The first error ends the rest.
func Each[T any](ctx context.Context, c *Client, stage string, items []T, do func(context.Context, T) error) error {
	var (
		mu   sync.Mutex
		done int
	)
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(c.opts.Parallel)
	for i := 0; i < len(items) && running.Err() == nil; i++ {
		group.Go(func() error {
			err := do(running, items[i])
			mu.Lock()
			defer mu.Unlock()
			done++
			c.Progress(stage, done, len(items))
			return err
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
