package fakegithub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/go-github/v62/github"
)

// A Review is a review of a pull request.
type Review struct {
	Author   string
	Commit   string `json:"commit_id"`
	Event    string // empty for a pending draft
	Body     string
	Comments []LineComment

	id int
}

// A LineComment is a review's comment on a line of the diff.
type LineComment struct {
	Path, Side string
	Line       int
	Body       string
}

// Reviews returns the reviews of a pull request, oldest first.
func (r *Repo) Reviews(number int) (reviews []Review) {
	r.Edit(number, func(i *Issue) { reviews = slices.Clone(i.Pull.Reviews) })
	return reviews
}

func serveReviews(c *Call) Reply {
	return servePage(c, filtered(c.issue.Pull.Reviews, func(r Review) bool { return r.Event != "" || r.Author == c.login }), c.showReview)
}

func createReview(c *Call) Reply {
	pull := c.issue.Pull
	review := Review{Author: c.login, Commit: c.issue.head(), id: len(pull.Reviews) + 1}
	var problem string
	switch {
	case json.Unmarshal(c.body, &review) != nil, review.Body == "", utf8.RuneCountInString(review.Body) > maxBodyCharacters:
		problem = "Body is missing or too long"
	case slices.ContainsFunc(pull.Reviews, func(other Review) bool { return other.Author == c.login && other.Event == "" }):
		problem = "User can only have one pending review per pull request"
	case slices.ContainsFunc(review.Comments, func(comment LineComment) bool { return !slices.ContainsFunc(pull.Files, comment.isOn) }):
		problem = "Line could not be resolved"
	default:
		pull.Reviews = append(pull.Reviews, review)
		return OK(c.showReview(review))
	}
	return Failure(http.StatusUnprocessableEntity, "Unprocessable Entity", problem)
}

// isOn reports whether the comment's line is in a hunk of f.
func (comment LineComment) isOn(f File) bool {
	for line := range strings.Lines(f.Patch) {
		if header := strings.Fields(line); f.Name == comment.Path && strings.HasPrefix(line, "@@ ") {
			span := map[string]string{"LEFT": header[1], "RIGHT": header[2]}[cmp.Or(comment.Side, "RIGHT")]
			start, count := 0, 1
			_, _ = fmt.Sscanf(span[1:], "%d,%d", &start, &count) // a count of 1 is left out
			if start <= comment.Line && comment.Line < start+count {
				return true
			}
		}
	}
	return false
}

func (c *Call) showReview(r Review) *github.PullRequestReview {
	return &github.PullRequestReview{
		User: showUser(r.Author), Body: &r.Body, CommitID: &r.Commit, State: ptr(map[string]string{"": "PENDING", "COMMENT": "COMMENTED"}[r.Event]),
		HTMLURL: c.repo.webURL(fmt.Sprintf("/pull/%d#pullrequestreview-%d", c.issue.Number, r.id)),
	}
}
