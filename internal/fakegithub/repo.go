package fakegithub

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-github/v62/github"
)

// A Repo is a repository. While requests may be under way, change its fields
// only inside [Server.Do].
type Repo struct {
	Name          string // "owner/name"
	ID            int
	DefaultBranch string
	Public        bool // else it is a 404 without a token
	IssuesOff     bool
	// IssuesHidden leaves issues out of lists with no error, as if the token
	// could see only pull requests.
	IssuesHidden bool
	// SearchIncomplete makes every search say that it timed out.
	SearchIncomplete bool
	// DeepestItem is how far the lists of all comments and all events can be paged.
	DeepestItem int
	// LargestPage caps per_page. Below 100, a small history takes several pages.
	LargestPage int

	Labels []Label
	Files  map[string]string // of the default branch, by path
	Issues map[int]*Issue    // and pull requests, by number

	Commits map[string]*Commit // by SHA
	Head    string             // the default branch's newest commit
	Tags    map[string]string  // SHAs by name

	server      *Server
	formerNames []string
}

// A Label is one of a repository's labels.
type Label struct{ Name, Description string }

// Repo returns the repository of this name, which it creates, private and empty,
// the first time.
func (s *Server) Repo(name string) *Repo {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.repos {
		if strings.EqualFold(r.Name, name) {
			return r
		}
	}
	r := &Repo{
		Name: name, ID: 7001 + len(s.repos), DefaultBranch: "main", DeepestItem: 30_000, LargestPage: 100, server: s,
		Files: map[string]string{}, Issues: map[int]*Issue{}, Commits: map[string]*Commit{}, Tags: map[string]string{},
	}
	s.repos = append(s.repos, r)
	return r
}

// Rename gives the repository a new name. The old one redirects.
func (r *Repo) Rename(name string) {
	r.server.Do(func() { r.formerNames, r.Name = append(r.formerNames, r.Name), name })
}

// SetFile puts a file on the default branch, without a commit.
func (r *Repo) SetFile(path, content string) { r.server.Do(func() { r.Files[path] = content }) }

// AddLabels creates labels.
func (r *Repo) AddLabels(labels ...Label) {
	r.server.Do(func() { r.Labels = append(r.Labels, labels...) })
}

func (r *Repo) idPath() string { return "/repositories/" + strconv.Itoa(r.ID) }

func (r *Repo) webURL(rest string) *string { return ptr("https://github.com/" + r.Name + rest) }

func ptr[T any](v T) *T { return &v }

// orNull is for text that GitHub sends as null when it is empty.
func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

// showUser returns nil for "", a deleted account.
func showUser(login string) *github.User {
	switch {
	case login == "":
		return nil
	case strings.HasSuffix(login, "[bot]"):
		return &github.User{Login: &login, Type: ptr("Bot")}
	}
	return &github.User{Login: &login, Type: ptr("User")}
}

func showLabel(l Label) *github.Label {
	return &github.Label{Name: &l.Name, Description: orNull(l.Description), Color: ptr("ededed")}
}

// A shownRepo has a multi-select custom property, which is an array.
type shownRepo struct {
	github.Repository
	Properties map[string][]string `json:"custom_properties"`
}

func (s *Server) routeRepos() {
	s.Handle("GET /user", func(c *Call) {
		if c.Login == "" {
			c.Fail(http.StatusUnauthorized, "Requires authentication")
			return
		}
		c.JSON(http.StatusOK, showUser(c.Login))
	})
	s.Handle("GET /repos/{owner}/{repo}", func(c *Call) {
		r := c.Repo
		owner, name, _ := strings.Cut(r.Name, "/")
		c.JSON(http.StatusOK, shownRepo{Properties: map[string][]string{"teams": {"cart", "mail"}}, Repository: github.Repository{
			ID: ptr(int64(r.ID)), NodeID: ptr("R_" + strconv.Itoa(r.ID)), Name: &name, FullName: &r.Name, Owner: showUser(owner),
			HTMLURL: r.webURL(""), DefaultBranch: &r.DefaultBranch, Private: ptr(!r.Public), HasIssues: ptr(!r.IssuesOff),
			OpenIssuesCount: ptr(r.countOpen()), Permissions: map[string]bool{"admin": false, "pull": true, "push": c.canPush},
		}})
	})
	s.Handle("GET /repos/{owner}/{repo}/labels", func(c *Call) { servePage(c, c.Repo.Labels, showLabel) })
	s.Handle("GET /repos/{owner}/{repo}/contents/{path...}", serveContents)
}

const (
	maxInlineBytes   = 1 << 20
	maxFolderEntries = 1000
)

func serveContents(c *Call) {
	name := strings.Trim(c.Request.PathValue("path"), "/")
	if content, ok := c.Repo.Files[name]; ok {
		if strings.Contains(c.Request.Header.Get("Accept"), ".raw") {
			c.Text(content)
			return
		}
		file := showEntry(name, "file", len(content))
		file.Encoding, file.Content = ptr("none"), ptr("")
		if len(content) <= maxInlineBytes {
			file.Encoding, file.Content = ptr("base64"), ptr(base64.StdEncoding.EncodeToString([]byte(content))+"\n")
		}
		c.JSON(http.StatusOK, file)
		return
	}
	entries := map[string]*github.RepositoryContent{}
	for file, content := range c.Repo.Files {
		rest, inside := strings.CutPrefix(file, strings.TrimPrefix(name+"/", "/"))
		if first, _, nested := strings.Cut(rest, "/"); inside && nested {
			entries[first] = showEntry(path.Join(name, first), "dir", 0)
		} else if inside {
			entries[first] = showEntry(file, "file", len(content))
		}
	}
	if len(c.Repo.Files) == 0 {
		c.Fail(http.StatusNotFound, "This repository is empty.")
		return
	}
	if len(entries) == 0 {
		c.NotFound()
		return
	}
	listed := slices.SortedFunc(maps.Values(entries), func(a, b *github.RepositoryContent) int { return cmp.Compare(*a.Name, *b.Name) })
	c.JSON(http.StatusOK, listed[:min(len(listed), maxFolderEntries)])
}

func showEntry(name, kind string, size int) *github.RepositoryContent {
	return &github.RepositoryContent{Type: &kind, Name: ptr(path.Base(name)), Path: &name, Size: &size}
}
