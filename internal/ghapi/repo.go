package ghapi

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/escape"
)

// A Repo is the part of a repository that is used. go-github cannot decode one
// that has a custom property with several values, nor any reply that holds one.
type Repo struct {
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
	Open          int    `json:"open_issues_count"` // issues and pull requests
	HasIssues     *bool  `json:"has_issues"`
	Archived      bool
	Permissions   struct{ Pull, Push bool }
}

// IssuesOff reports whether GitHub says that issues are turned off.
func (r *Repo) IssuesOff() bool { return r.HasIssues != nil && !*r.HasIssues }

// MayFile reports whether c can create an issue with labels in repo, as far as
// GitHub tells. An app's token is shown no permission at all, which says nothing.
func (c *Client) MayFile(repo *Repo) bool {
	cannotPush := repo.Permissions.Pull && !repo.Permissions.Push
	return c.HasToken() && !cannotPush && !repo.IssuesOff() && !repo.Archived
}

// An Issue is the part of an issue or a pull request that is used, from the
// endpoints of either.
type Issue struct {
	StateReason        string `json:"state_reason"`
	Number             int
	Title, Body, State string
	User               User
	Labels             []Label
	Comments           int       // of its conversation
	NodeID             string    `json:"node_id"`
	WebURL             string    `json:"html_url"`
	RepositoryURL      string    `json:"repository_url"`
	Created            time.Time `json:"created_at"`
	Updated            time.Time `json:"updated_at"`
	Closed             time.Time `json:"closed_at"`
	// AsPull is how the endpoints of issues mark a pull request, and tell its merge.
	AsPull *Pull `json:"pull_request"`
	Pull
}

// A Pull is what the endpoints of pull requests add to an [Issue].
type Pull struct {
	Merged     time.Time `json:"merged_at"`
	MergeSHA   string    `json:"merge_commit_sha"` // until the merge it names a test merge
	Head, Base struct{ SHA, Ref string }
	// No list tells the counts.
	CommitCount int `json:"commits"`
	FileCount   int `json:"changed_files"`
	ReviewCount int `json:"review_comments"`
}

// A User is zero for a deleted account.
type User struct{ Login, Type string }

// A Label may also come as a bare name.
type Label struct{ Name, Description string }

// UnmarshalJSON implements [json.Unmarshaler].
func (l *Label) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &l.Name)
	}
	return json.Unmarshal(data, (*struct{ Name, Description string })(l))
}

// LabelNames returns the names of the labels.
func (i *Issue) LabelNames() (names []string) {
	for _, label := range i.Labels {
		names = append(names, label.Name)
	}
	return names
}

var repoName = regexp.MustCompile(`^[\w.-]+/[\w.-]+$`)

// CheckRepo returns an error unless repo is an "owner/name" that is safe in a path.
func CheckRepo(repo string) error {
	if owner, name, _ := strings.Cut(repo, "/"); repoName.MatchString(repo) && strings.Trim(owner, ".") != "" && strings.Trim(name, ".") != "" {
		return nil
	}
	shown := repo[strings.LastIndexByte(repo, '@')+1:] // a URL may hold a password
	return fmt.Errorf("%q names no repository: write OWNER/NAME", escape.Shorten(shown, 100))
}

// EscapePath escapes a file's path or a branch's name, keeping its slashes.
func EscapePath(path string) string {
	return strings.ReplaceAll(url.PathEscape(path), "%2F", "/")
}
