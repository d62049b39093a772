// Package gitremote reads the address of a git remote.
package gitremote

import (
	"net/url"
	"strings"
)

const dotCom = "github.com"

// Parse returns the host and "owner/name" of a git remote, written as a URL or
// as user@host:path, or of a page on github.com. Both are empty for any other
// remote, such as a local path.
func Parse(remote string) (host, repo string) {
	var path string
	switch before, after, colon := strings.Cut(remote, ":"); {
	case strings.HasPrefix(after, "//"):
		host, path = splitURL(remote)
	case colon && len(before) > 1 && !strings.Contains(before, "/"): // git@host:owner/name, but not C:\repo
		host, path = before[strings.LastIndexByte(before, '@')+1:], after
	}
	host = Host(host)
	parts := strings.Split(strings.TrimSuffix(strings.Trim(path, "/"), ".git"), "/")
	if host == "" || len(parts) < 2 || len(parts) > 2 && host != dotCom || parts[0] == "" || parts[1] == "" {
		return "", ""
	}
	return host, parts[0] + "/" + parts[1]
}

func splitURL(address string) (host, path string) {
	u, err := url.Parse(address)
	if err != nil {
		return "", ""
	}
	switch u.Scheme {
	case "https", "http", "git+https":
		return u.Host, u.Path
	case "ssh", "git", "git+ssh", "ssh+git": // whose port says nothing of the web address
		return strings.TrimSuffix(strings.TrimSuffix(u.Host, u.Port()), ":"), u.Path
	}
	return "", ""
}

// Host returns the usual name of a host. It folds the other names of GitHub's
// own, among them the "github.com-work" that people put in their SSH settings
// for a second key.
func Host(host string) string {
	host = strings.TrimSuffix(strings.ToLower(host), ":443")
	for _, prefix := range []string{"api.", "www.", "ssh."} {
		if rest, ok := strings.CutPrefix(host, prefix); ok && HostedByGitHub(rest) {
			return rest
		}
	}
	if alias, ok := strings.CutPrefix(host, dotCom+"-"); ok && !strings.Contains(alias, ".") {
		return dotCom
	}
	return host
}

// HostedByGitHub reports whether a name from [Host] is one that GitHub itself
// runs, unlike that of an Enterprise Server.
func HostedByGitHub(host string) bool { return host == dotCom || strings.HasSuffix(host, ".ghe.com") }
