package fakegithub

import (
	"cmp"
	"encoding/base64"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

// A Repo is a repository. While requests may be under way, change its fields
// only inside [Server.Do].
type Repo struct {
	Name          string // "owner/name"
	DefaultBranch string
	Public        bool // else it is a 404 without a token
	IssuesOff     bool

	Labels  []Label
	Files   fs.FS              // of the default branch; nil in an empty repository
	Issues  map[int]*Issue     // and pull requests, by number
	Commits map[string]*Commit // by SHA
	Head    string             // the default branch's newest commit
	Tags    map[string]string  // SHAs by name
	Board   *Board             // nil if tokens lack the scope to read boards

	// The ways in which GitHub may be awkward.

	IssuesHidden     bool      // lists leave issues out, as if the token could see only pull requests
	SearchIncomplete bool      // every search says that it timed out
	DeepestItem      int       // how far the lists of all comments and all events can be paged
	LargestPage      int       // caps per_page, so that a small history takes several pages
	LargestJobPage   int       // a page that would hold more jobs ends in 502
	ExclusiveRanges  bool      // created=A..B leaves out A and B
	RunsIndexedUntil time.Time // if set, filtered lists lack the runs created later

	server     *Server
	id         int64
	formerName string
	runs       []*Run // by ID, from 1
	downloads  map[string][]byte
}

// A Label is one of a repository's labels.
type Label struct{ Name, Description string }

// Repo returns the repository of this name, which it creates, private and empty,
// the first time.
func (s *Server) Repo(name string) *Repo {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.repo(name) == nil {
		s.repos = append(s.repos, &Repo{
			Name: name, DefaultBranch: "main", DeepestItem: 30_000, LargestPage: 100, LargestJobPage: 100, server: s, id: int64(7001 + len(s.repos)),
			Issues: map[int]*Issue{}, Commits: map[string]*Commit{}, Tags: map[string]string{}, downloads: map[string][]byte{},
		})
	}
	return s.repo(name)
}

func (s *Server) repo(name string) *Repo {
	return cmp.Or(filtered(s.repos, func(r *Repo) bool { return strings.EqualFold(r.Name, name) })...)
}

// Rename gives the repository a new name. The old one redirects, but is not searched.
func (r *Repo) Rename(name string) { r.server.Do(func() { r.formerName, r.Name = r.Name, name }) }

// AddLabels creates labels.
func (r *Repo) AddLabels(labels ...Label) {
	r.server.Do(func() { r.Labels = append(r.Labels, labels...) })
}

func (r *Repo) idPath() string { return "/repositories/" + strconv.FormatInt(r.id, 10) }

func (r *Repo) webURL(rest string) *string { return ptr("https://github.com/" + r.Name + rest) }

func (r *Repo) apiURL(rest string) *string { return ptr(r.server.URL + "/repos/" + r.Name + rest) }

func showLabel(l Label) *github.Label {
	return &github.Label{Name: &l.Name, Description: orNull(l.Description)}
}

func serveRepo(c *Call) Reply {
	r := c.repo
	open := filtered(r.all(), func(i *Issue) bool { return i.closedAt() == nil && (i.Pull != nil || !r.IssuesOff) })
	return OK(struct {
		github.Repository
		Properties map[string][]string `json:"custom_properties"` // a multi-select one is an array
	}{github.Repository{
		ID: &r.id, FullName: &r.Name, DefaultBranch: &r.DefaultBranch, Private: ptr(!r.Public), HasIssues: ptr(!r.IssuesOff),
		OpenIssuesCount: ptr(len(open)), Permissions: map[string]bool{"admin": false, "pull": true, "push": c.login == Maintainer},
	}, map[string][]string{"teams": {"cart", "mail"}}})
}

func serveContents(c *Call) Reply {
	const maxInlineBytes, maxFolderEntries = 1 << 20, 1000
	if c.repo.Files == nil {
		return Failure(http.StatusNotFound, "This repository is empty.")
	}
	name := path.Clean(c.request.PathValue("path"))
	if entries, err := fs.ReadDir(c.repo.Files, name); err == nil {
		return OK(mapped(atMost(maxFolderEntries, entries), func(e fs.DirEntry) *github.RepositoryContent {
			info, _ := e.Info() // the files are in memory
			return &github.RepositoryContent{Type: ptr(map[bool]string{true: "dir", false: "file"}[e.IsDir()]), Name: ptr(e.Name()), Size: ptr(int(info.Size()))}
		}))
	}
	content, err := fs.ReadFile(c.repo.Files, name)
	file := github.RepositoryContent{Type: ptr("file"), Name: ptr(path.Base(name)), Size: ptr(len(content)), Encoding: ptr("none"), Content: ptr("")}
	switch {
	case err != nil:
		return refusals[NotFound]
	case strings.Contains(c.request.Header.Get("Accept"), ".raw"):
		return Reply{status: http.StatusOK, body: content}
	case len(content) <= maxInlineBytes:
		file.Encoding, file.Content = ptr("base64"), ptr(base64.StdEncoding.EncodeToString(content)+"\n")
	}
	return OK(file)
}
