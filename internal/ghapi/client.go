// Package ghapi is the module's one client for GitHub.
//
// It decodes into go-github's types but sends the requests itself, because that
// client cannot follow a cursor, mistakes a 429 for a plain error, and gives its
// token to every host. Paths are relative to the API's root, as in
// "repos/acme/shop/issues?state=all", and the caller escapes them.
package ghapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/whackamole/whackamole/internal/gitremote"
	"github.com/whackamole/whackamole/internal/httpretry"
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

// The defaults for [Options].
const (
	defaultBaseURL  = "https://api.github.com/"
	defaultMaxWait  = 5 * time.Minute
	defaultParallel = 8
)

const (
	maxParallel  = 50 // half of what GitHub allows one user
	maxRedirects = 5
	cacheBytes   = 256 << 20
	apiVersion   = "2022-11-28" // later versions drop merge_commit_sha
	mediaJSON    = "application/vnd.github+json"
)

// A Client talks to one GitHub host with one token. It is safe for concurrent use.
type Client struct {
	base     *url.URL
	token    string
	http     httpretry.Client
	cache    *cache // nil when off
	parallel int
	slots    *semaphore.Weighted
	throttle *throttle
	hooks    *hooks

	pageSizes pageSizes
}

// New returns a client. It sends nothing and touches no file.
func New(opts *Options) (*Client, error) {
	o := *cmp.Or(opts, &Options{})
	base, err := ParseBaseURL(o.BaseURL)
	if err != nil {
		return nil, err
	}
	token := strings.TrimSpace(o.Token)
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the GitHub token holds a space or a character that no token has: copy it again")
	}
	if o.Parallel < 0 {
		return nil, errors.New("the option Parallel must not be negative")
	}
	c := &Client{
		base:     base,
		token:    token,
		http:     httpretry.Client{HTTP: o.HTTPClient},
		parallel: min(cmp.Or(o.Parallel, defaultParallel), maxParallel),
		hooks:    &hooks{progress: o.Progress, warn: o.Warn},
	}
	c.slots = semaphore.NewWeighted(int64(c.parallel))
	c.throttle = newThrottle(cmp.Or(o.MaxWait, defaultMaxWait), gitremote.HostedByGitHub(gitremote.Host(base.Hostname())), c.Warn)
	if o.CacheDir != "" {
		c.cache = newCache(o.CacheDir, base.String()+" "+token, cacheBytes, c.Warn)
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
func (c *Client) HasToken() bool { return c.token != "" }

// A request is one call of the API, which may take several exchanges.
type request struct {
	method string
	url    *url.URL
	accept string
	body   []byte
	write  bool // send it once
	fresh  bool // keep it out of the cache
}

func (c *Client) newRequest(method, path string) (request, error) {
	target, err := c.base.Parse(strings.TrimPrefix(path, "/"))
	if err != nil || !c.isAPI(target) {
		return request{}, fmt.Errorf("%q is no path in GitHub's API", c.scrub(path))
	}
	return request{method: method, url: target, accept: mediaJSON}, nil
}

// cutOff reports JSON that ends early, which HTTP cannot tell when a proxy ends a
// reply by closing the connection.
func (r request) cutOff(reply *httpretry.Reply) bool {
	return r.accept == mediaJSON && !json.Valid(reply.Body)
}

// isAPI reports whether u may be given the token.
func (c *Client) isAPI(u *url.URL) bool {
	return u.Scheme == c.base.Scheme && u.User == nil &&
		strings.EqualFold(u.Hostname(), c.base.Hostname()) && port(u) == port(c.base)
}

func port(u *url.URL) string {
	if u.Scheme == "http" {
		return cmp.Or(u.Port(), "80")
	}
	return cmp.Or(u.Port(), "443")
}
