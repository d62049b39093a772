package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/go-github/v62/github"
)

// A Review is a review of a pull request.
type Review struct {
	Pull           int
	Author, Commit string
	Event          string // empty for a pending draft
	Body           string
	Comments       []LineComment
}

// A LineComment is a review's comment on a line of the diff.
type LineComment struct {
	Path, Side string
	Line       int
	Body       string
}

// Reviews holds the reviews of a server's pull requests.
type Reviews struct {
	server *Server
	byRepo map[*Repo][]Review
}

// Reviews starts to serve the routes that list and create reviews.
func (s *Server) Reviews() *Reviews {
	return extension(s, func(r *Reviews) {
		r.server, r.byRepo = s, map[*Repo][]Review{}
		s.Handle("GET /repos/{owner}/{repo}/pulls/{number}/reviews", r.list)
		s.Handle("POST /repos/{owner}/{repo}/pulls/{number}/reviews", r.create)
	})
}

// Add stores a review as it is.
func (r *Reviews) Add(repo *Repo, review Review) {
	r.server.Do(func() { r.byRepo[repo] = append(r.byRepo[repo], review) })
}

// Of returns the reviews in a repository, oldest first.
func (r *Reviews) Of(repo *Repo) (reviews []Review) {
	r.server.Do(func() { reviews = slices.Clone(r.byRepo[repo]) })
	return reviews
}

func (r *Reviews) list(c *Call) {
	if pull, ok := pullOf(c); ok {
		var shown []*github.PullRequestReview
		for i, review := range r.byRepo[c.Repo] {
			if review.Pull == pull.Number && (review.Event != "" || review.Author == c.Login) {
				shown = append(shown, showReview(c.Repo, i, review))
			}
		}
		c.JSON(http.StatusOK, Page(c, shown))
	}
}

func (r *Reviews) create(c *Call) {
	var request github.PullRequestReviewRequest
	pull, ok := pullOf(c)
	if !ok || !c.Decode(&request) {
		return
	}
	review := Review{Pull: pull.Number, Author: c.Login, Commit: cmp.Or(request.GetCommitID(), pull.head()), Event: request.GetEvent(), Body: request.GetBody()}
	for _, comment := range request.Comments {
		review.Comments = append(review.Comments, LineComment{comment.GetPath(), cmp.Or(comment.GetSide(), "RIGHT"), comment.GetLine(), comment.GetBody()})
	}
	if problem := r.refusal(c.Repo, pull, review); problem != "" {
		c.Fail(http.StatusUnprocessableEntity, "Unprocessable Entity", problem)
		return
	}
	r.byRepo[c.Repo] = append(r.byRepo[c.Repo], review)
	c.JSON(http.StatusOK, showReview(c.Repo, len(r.byRepo[c.Repo])-1, review))
}

func (r *Reviews) refusal(repo *Repo, pull *Issue, review Review) string {
	const maxBody = 65_536
	switch {
	case review.Event == "COMMENT" && review.Body == "":
		return "Body is required"
	case utf8.RuneCountInString(review.Body) > maxBody:
		return "Body is too long"
	case slices.ContainsFunc(r.byRepo[repo], func(other Review) bool {
		return other.Pull == review.Pull && other.Author == review.Author && other.Event == ""
	}):
		return "User can only have one pending review per pull request"
	case slices.ContainsFunc(review.Comments, func(comment LineComment) bool { return !comment.inDiff(pull.Pull.Files) }):
		return "Line could not be resolved"
	}
	return ""
}

func (comment LineComment) inDiff(files []File) bool {
	i := slices.IndexFunc(files, func(f File) bool { return f.Name == comment.Path })
	if i < 0 {
		return false
	}
	for line := range strings.Lines(files[i].Patch) {
		if !strings.HasPrefix(line, "@@ ") {
			continue
		}
		span := strings.Fields(line)[2]
		if comment.Side == "LEFT" {
			span = strings.Fields(line)[1]
		}
		start, count := 0, 1
		_, _ = fmt.Sscanf(span[1:], "%d,%d", &start, &count) // a count of 1 is left out
		if start <= comment.Line && comment.Line < start+count {
			return true
		}
	}
	return false
}

func showReview(repo *Repo, index int, review Review) *github.PullRequestReview {
	states := map[string]string{"": "PENDING", "COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}
	id := int64(index + 1)
	return &github.PullRequestReview{
		ID: &id, User: showUser(review.Author), Body: &review.Body, CommitID: &review.Commit, State: ptr(states[review.Event]),
		HTMLURL: repo.webURL(fmt.Sprintf("/pull/%d#pullrequestreview-%d", review.Pull, id)),
	}
}
