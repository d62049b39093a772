package fakegithub

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

// A Commit is a commit on any branch.
type Commit struct {
	SHA, Message, Author string
	Parents              []string
	Authored, Committed  time.Time
	Files                []File // against its first parent
}

// showCommit also shows a commit of which only the SHA is known.
func (r *Repo) showCommit(sha string) *github.RepositoryCommit {
	commit := cmp.Or(r.Commits[sha], &Commit{Message: "Work in progress", Authored: time.Unix(0, 0), Committed: time.Unix(0, 0)})
	return &github.RepositoryCommit{
		SHA: &sha, HTMLURL: r.webURL("/commit/" + sha),
		Parents: mapped(commit.Parents, func(sha string) *github.Commit { return &github.Commit{SHA: &sha} }),
		Commit: &github.Commit{
			Message:   &commit.Message,
			Author:    &github.CommitAuthor{Name: &commit.Author, Date: stamp(commit.Authored)},
			Committer: &github.CommitAuthor{Name: ptr("committer"), Date: stamp(commit.Committed)},
		},
	}
}

// resolve returns the SHA that a branch, a tag or the start of a SHA names, or "".
func (r *Repo) resolve(ref string) string {
	if ref == "" || ref == "HEAD" || ref == r.DefaultBranch {
		return r.Head
	}
	for sha := range r.Commits {
		if len(ref) >= 7 && strings.HasPrefix(sha, ref) {
			return sha
		}
	}
	return r.Tags[ref]
}

// log returns the ancestors of tip in the order of git log: of the commits
// reached so far, always the newest. It does not go past one older than from.
func (r *Repo) log(tip string, from time.Time) []string {
	var listed []string
	seen := map[string]bool{tip: true}
	for reached := []*Commit{r.Commits[tip]}; len(reached) > 0 && reached[0] != nil; {
		slices.SortStableFunc(reached, func(a, b *Commit) int { return b.Committed.Compare(a.Committed) })
		commit := reached[0]
		if reached = reached[1:]; commit.Committed.Before(from) {
			continue
		}
		listed = append(listed, commit.SHA)
		for _, parent := range commit.Parents {
			if !seen[parent] && r.Commits[parent] != nil {
				seen[parent], reached = true, append(reached, r.Commits[parent])
			}
		}
	}
	return listed
}

// between returns what head has and base lacks, oldest first.
func (r *Repo) between(base, head string) []string {
	had := map[string]bool{}
	for _, sha := range r.log(base, time.Time{}) {
		had[sha] = true
	}
	ahead := slices.DeleteFunc(r.log(head, time.Time{}), func(sha string) bool { return had[sha] })
	slices.Reverse(ahead)
	return ahead
}

func serveComparison(c *Call) Reply {
	base, head, _ := strings.Cut(c.request.PathValue("basehead"), "...")
	if base, head = c.repo.resolve(base), c.repo.resolve(head); base == "" || head == "" {
		return refusals[NotFound]
	}
	ahead := c.repo.between(base, head)
	return OK(github.CommitsComparison{TotalCommits: ptr(len(ahead)), Commits: mapped(Page(c, ahead), c.repo.showCommit)})
}

func serveCommits(c *Call) Reply {
	tip, until := c.repo.resolve(c.query("sha")), c.time("until")
	switch {
	case c.repo.Head == "":
		return Failure(http.StatusConflict, "Git Repository is empty.")
	case tip == "":
		return refusals[NotFound]
	}
	return servePage(c, filtered(c.repo.log(tip, c.time("since")), func(sha string) bool {
		return until.IsZero() || !c.repo.Commits[sha].Committed.After(until)
	}), c.repo.showCommit)
}

func serveCommit(c *Call) Reply {
	commit := c.repo.Commits[c.repo.resolve(c.request.PathValue("ref"))]
	if commit == nil {
		return Failure(http.StatusUnprocessableEntity, "No commit found for SHA")
	}
	shown := c.repo.showCommit(commit.SHA)
	shown.Files = mapped(Page(c, atMost(maxFiles, commit.Files)), showFile)
	return OK(shown)
}
