package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/churn"
)

// A Pull is what a pull request has beyond an issue. It is merged if the issue
// has a Merged event.
type Pull struct {
	HeadSHA        string   // empty means the last of Commits
	MergeSHA       string   // the merge commit, the squashed one, or the last one rebased
	Commits        []string // of its own branch, oldest first
	Files          []File
	Diff           string // with modes; empty if it is too large
	Draft          bool
	ReviewComments []churn.Event
	Reviews        []Review // oldest first

	// What only GraphQL tells.

	Ready           time.Time // when it stopped being a draft
	Checks          string    // such as "PENDING"; empty if it has none
	Decision        string    // such as "APPROVED"; empty if no review is required
	Mergeable       string    // such as "CONFLICTING"; empty means "MERGEABLE"
	ChecksForbidden bool      // null and an error, as an app's token may get
	FilesNull       bool      // as for a very large diff
}

// A File is one file's change.
type File struct {
	Name     string
	Previous string // its name before a rename
	Status   string // "added" or "removed"; empty means "modified" or "renamed"
	Patch    string // from the first "@@"; empty for a binary or very large change
	SHA      string // of its blob
}

const maxFiles = 3000

func showFile(f File) *github.CommitFile {
	status := "modified"
	if f.Previous != "" {
		status = "renamed"
	}
	return &github.CommitFile{
		Filename: &f.Name, PreviousFilename: orNull(f.Previous), Status: ptr(cmp.Or(f.Status, status)), Patch: orNull(f.Patch), SHA: orNull(f.SHA),
		Changes: ptr(strings.Count(f.Patch, "\n+") + strings.Count(f.Patch, "\n-")),
	}
}

// head returns the newest commit of a pull request's branch.
func (i *Issue) head() string {
	if i.Pull.HeadSHA == "" && len(i.Pull.Commits) > 0 {
		return i.Pull.Commits[len(i.Pull.Commits)-1]
	}
	return cmp.Or(i.Pull.HeadSHA, fmt.Sprintf("feed%036d", i.Number))
}

func (r *Repo) showPull(i *Issue) *github.PullRequest {
	issue, mergeSHA := r.showIssue(i), i.Pull.MergeSHA
	if i.mergedAt() == nil {
		mergeSHA = fmt.Sprintf("7e57%036d", i.Number) // a test merge, which is on no branch
	}
	return &github.PullRequest{
		Number: issue.Number, Title: issue.Title, Body: issue.Body, User: issue.User, State: issue.State, Labels: issue.Labels, HTMLURL: issue.HTMLURL,
		CreatedAt: issue.CreatedAt, UpdatedAt: issue.UpdatedAt, ClosedAt: issue.ClosedAt, MergedAt: i.mergedAt(), MergeCommitSHA: orNull(mergeSHA),
		Draft: &i.Pull.Draft, Base: &github.PullRequestBranch{Ref: &r.DefaultBranch}, Head: &github.PullRequestBranch{SHA: ptr(i.head())},
	}
}

func servePulls(c *Call) Reply {
	direction := map[string]string{"updated": "asc"}[c.query("sort")]
	return servePage(c, selectIssues(c, direction, func(i *Issue) bool { return i.Pull != nil }), c.repo.showPull)
}

// servePull adds the counts, which no list has.
func servePull(c *Call) Reply {
	shown, pull := c.repo.showPull(c.issue), c.issue.Pull
	if strings.HasSuffix(c.request.Header.Get("Accept"), ".diff") {
		if pull.Diff == "" {
			return Failure(http.StatusNotAcceptable, "The diff is too large")
		}
		return Reply{status: http.StatusOK, body: []byte(pull.Diff)}
	}
	shown.Commits, shown.ChangedFiles, shown.ReviewComments = ptr(len(pull.Commits)), ptr(len(pull.Files)), ptr(len(pull.ReviewComments))
	return OK(shown)
}
