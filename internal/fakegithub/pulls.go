package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/churn"
)

// A Pull is what a pull request has beyond an issue. It is merged if the issue
// has a Merged event.
type Pull struct {
	Base     string   // the branch; empty means the default one
	HeadSHA  string   // empty means the last of Commits
	MergeSHA string   // the merge commit, the squashed one, or the last one rebased
	Commits  []string // of its own branch, oldest first
	Files    []File
	// Diff is served for the diff media type. If it is empty, the answer is the
	// 406 that GitHub gives for a diff that is too large.
	Diff           string
	Draft          bool
	ReviewComments []churn.Event
}

// A File is one file's change.
type File struct {
	Name     string
	Previous string // its name before a rename
	Status   string // "added" or "removed"; empty means "modified" or "renamed"
	Patch    string // from the first "@@"; empty for a binary or very large change
	SHA      string // of its blob
}

const (
	maxFiles       = 3000
	maxPullCommits = 250
)

func showFile(f File) *github.CommitFile {
	status := "modified"
	if f.Previous != "" {
		status = "renamed"
	}
	added, removed := strings.Count(f.Patch, "\n+"), strings.Count(f.Patch, "\n-")
	return &github.CommitFile{
		Filename: &f.Name, PreviousFilename: orNull(f.Previous), Status: ptr(cmp.Or(f.Status, status)), Patch: orNull(f.Patch), SHA: orNull(f.SHA),
		Additions: &added, Deletions: &removed, Changes: ptr(added + removed),
	}
}

func (i *Issue) mergedAt() *github.Timestamp {
	if at, merged := i.item().First(churn.Merged); merged {
		return stamp(at)
	}
	return nil
}

// head returns the newest commit of a pull request's branch.
func (i *Issue) head() string {
	if i.Pull.HeadSHA == "" && len(i.Pull.Commits) > 0 {
		return i.Pull.Commits[len(i.Pull.Commits)-1]
	}
	return cmp.Or(i.Pull.HeadSHA, fmt.Sprintf("feed%036d", i.Number))
}

func (r *Repo) showPull(i *Issue) *github.PullRequest {
	issue := r.showIssue(i)
	mergeSHA := i.Pull.MergeSHA
	if i.mergedAt() == nil {
		mergeSHA = fmt.Sprintf("7e57%036d", i.Number) // a test merge, which is on no branch
	}
	return &github.PullRequest{
		ID: issue.ID, Number: issue.Number, Title: issue.Title, Body: issue.Body, User: issue.User, State: issue.State,
		Labels: issue.Labels, Draft: &i.Pull.Draft, URL: issue.PullRequestLinks.URL, HTMLURL: issue.HTMLURL,
		CreatedAt: issue.CreatedAt, UpdatedAt: issue.UpdatedAt, ClosedAt: issue.ClosedAt, MergedAt: i.mergedAt(),
		MergeCommitSHA: orNull(mergeSHA),
		Base:           &github.PullRequestBranch{Ref: ptr(cmp.Or(i.Pull.Base, r.DefaultBranch))},
		Head:           &github.PullRequestBranch{Ref: ptr(fmt.Sprintf("topic-%d", i.Number)), SHA: ptr(i.head())},
	}
}

// pullOf returns the pull request that the wildcard {number} names, or answers c.
func pullOf(c *Call) (*Issue, bool) {
	if i := c.Repo.Issues[c.Int("number")]; i != nil && i.Pull != nil && !i.Deleted {
		return i, true
	}
	c.NotFound()
	return nil, false
}

func (s *Server) routePulls() {
	s.Handle("GET /repos/{owner}/{repo}/pulls", func(c *Call) {
		all := selectIssues(c, c.Query("sort") == "updated")
		servePage(c, slices.DeleteFunc(all, func(i *Issue) bool { return i.Pull == nil }), c.Repo.showPull)
	})
	s.Handle("GET /repos/{owner}/{repo}/pulls/{number}", servePull)
	s.Handle("GET /repos/{owner}/{repo}/pulls/{number}/files", func(c *Call) {
		if i, ok := pullOf(c); ok {
			servePage(c, i.Pull.Files[:min(len(i.Pull.Files), maxFiles)], showFile)
		}
	})
	s.Handle("GET /repos/{owner}/{repo}/pulls/{number}/commits", func(c *Call) {
		if i, ok := pullOf(c); ok {
			servePage(c, i.Pull.Commits[:min(len(i.Pull.Commits), maxPullCommits)], c.Repo.showCommit)
		}
	})
}

func servePull(c *Call) {
	i, ok := pullOf(c)
	switch {
	case !ok:
	case !strings.Contains(c.Request.Header.Get("Accept"), "diff"):
		pull := c.Repo.showPull(i)
		pull.Merged, pull.Commits, pull.ChangedFiles = ptr(pull.MergedAt != nil), ptr(len(i.Pull.Commits)), ptr(len(i.Pull.Files))
		pull.ReviewComments = ptr(len(i.Pull.ReviewComments))
		c.JSON(http.StatusOK, pull)
	case i.Pull.Diff == "":
		c.Fail(http.StatusNotAcceptable, "Sorry, the diff exceeded the maximum number of lines (20000)")
	default:
		c.Text(i.Pull.Diff)
	}
}
