package ghsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/ghapi"
	"github.com/whackamole/whackamole/internal/gitremote"
	"github.com/whackamole/whackamole/internal/process"
)

// Discover returns the "owner/name" that where names, and the options that the
// environment gives for reading it. Where is OWNER/NAME, HOST/OWNER/NAME, or the
// URL of a git remote or web page. Discover sends no request.
//
// The environment's host is that of GITHUB_API_URL, or else GH_HOST, or else
// github.com. Its token is GH_TOKEN, GITHUB_TOKEN or what "gh auth token"
// prints; for an Enterprise Server, GH_ENTERPRISE_TOKEN and
// GITHUB_ENTERPRISE_TOKEN come first. If where names any other host, only a
// login that gh has stored for that very host is used. Finding no token is no
// error, unless nothing then shows that the host is a GitHub at all. CacheDir is
// "whackamole" in the user's cache folder.
func Discover(ctx context.Context, where string) (repo string, opts *Options, err error) {
	host, repo, err := locate(where)
	if err != nil {
		return "", nil, err
	}
	home, err := environmentHost()
	if err != nil {
		return "", nil, err
	}
	opts = &Options{BaseURL: home.api}
	if host == "" || home.serves(host) {
		host, opts.Token = home.name, home.token()
	} else {
		opts.BaseURL = apiOf(host)
	}
	if opts.Token == "" {
		opts.Token = storedLogin(ctx, host)
	}
	if opts.Token == "" && host != home.name && !gitremote.HostedByGitHub(host) {
		return "", nil, cmp.Or(ctx.Err(), fmt.Errorf("%s is not known as a GitHub host: if it is one, set GH_HOST or run gh auth login", host))
	}
	if dir, err := os.UserCacheDir(); err == nil {
		opts.CacheDir = filepath.Join(dir, "whackamole")
	}
	return repo, opts, ctx.Err()
}

// A homeHost is the GitHub that the environment's tokens are meant for.
type homeHost struct {
	name, api string
	// proxied is the host that an API on this machine is a proxy for.
	proxied string
}

func environmentHost() (homeHost, error) {
	named := strings.TrimSpace(os.Getenv("GH_HOST"))
	named = gitremote.Host(cmp.Or(strings.TrimRight(strings.TrimPrefix(named, "https://"), "/"), "github.com"))
	api := strings.TrimSpace(os.Getenv("GITHUB_API_URL"))
	if api == "" {
		if !isHost(named) {
			return homeHost{}, errors.New("GH_HOST must be a host's name, such as github.example.com")
		}
		return homeHost{name: named, api: apiOf(named)}, nil
	}
	base, err := ghapi.ParseBaseURL(api)
	if err != nil {
		return homeHost{}, fmt.Errorf("GITHUB_API_URL: %w", err)
	}
	home := homeHost{name: gitremote.Host(base.Host), api: api}
	if base.Hostname() == "localhost" || net.ParseIP(base.Hostname()).IsLoopback() {
		home.proxied = named
	}
	return home, nil
}

// serves ignores ports, as a remote's is often that of SSH. The token still goes
// only to h.api.
func (h homeHost) serves(host string) bool {
	bare := func(host string) string { return (&url.URL{Host: host}).Hostname() }
	return slices.Contains([]string{bare(h.name), bare(h.proxied)}, bare(host)) || bare(h.name) == "api."+bare(host)
}

var tokenVariables = []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"}

func (h homeHost) token() string {
	for _, name := range tokenVariables {
		if strings.Contains(name, "ENTERPRISE") && gitremote.HostedByGitHub(cmp.Or(h.proxied, h.name)) {
			continue
		}
		if token := strings.TrimSpace(os.Getenv(name)); token != "" {
			return token
		}
	}
	return ""
}

// storedLogin asks gh for host's token. The variables are withheld from it,
// because it would answer with them whatever the host.
func storedLogin(ctx context.Context, host string) string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	cmd := process.Command(ctx, "gh", "auth", "token", "--hostname", host)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(tokenVariables, strings.ToUpper(name))
	})
	token, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(token))
}

func apiOf(host string) string {
	if gitremote.HostedByGitHub(host) {
		return "https://api." + host
	}
	return "https://" + host + "/api/v3"
}

func isHost(host string) bool {
	u, err := url.Parse("https://" + host)
	return err == nil && u.Host == host && u.Hostname() != "" && !strings.ContainsAny(host[:1], "-.")
}

// locate returns the host, if where names one, and "owner/name".
func locate(where string) (host, repo string, err error) {
	where = strings.TrimRight(strings.TrimSpace(where), "/")
	if first, rest, _ := strings.Cut(where, "/"); !strings.Contains(first, ":") {
		if !strings.Contains(first, ".") || !strings.Contains(rest, "/") {
			repo = strings.TrimSuffix(where, ".git")
			return "", repo, ghapi.CheckRepo(repo)
		}
		where = "https://" + where
	}
	if host, repo = gitremote.Parse(where); !isHost(host) || ghapi.CheckRepo(repo) != nil {
		// The address is not quoted, as it may hold a password.
		return "", "", errors.New("the address names no repository on GitHub: write OWNER/NAME or https://HOST/OWNER/NAME")
	}
	return host, repo, nil
}
