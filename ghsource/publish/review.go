package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/internal/criticmark"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/ghapi"
	"github.com/whackamole/whackamole/rubric"
)

const (
	maxLineComments = 50
	maxReviewBytes  = 60_000 // GitHub refuses a body of over 65,536 characters
)

// A Review is the review of one head commit of a pull request.
type Review struct {
	URL string `json:"url"`
	// Existed is set if the commit had been reviewed, and nothing was posted.
	Existed bool `json:"existed"`

	_ [0]func()
}

// review posts a result as [CheckOptions.Post] describes.
func (c *Client) review(ctx context.Context, pull *ghsource.Pull, result *rubric.Result) (*Review, error) {
	if pull.Head == "" {
		return nil, errors.New("its head commit is not known")
	}
	if !c.api.HasToken() {
		return nil, errors.New("posting needs a token")
	}
	// An installation's token, such as that of GitHub Actions, may not ask this.
	self, err := ghapi.Get[*github.User](ctx, c.api, "user")
	if err != nil && ghapi.Status(err) != http.StatusForbidden {
		return nil, err
	}
	unlock, err := takeTurn(ctx, fmt.Sprintf("%s#%d", c.repo, pull.Number))
	if err != nil {
		return nil, err
	}
	defer unlock()
	if earlier, err := c.findReview(ctx, pull, self); err != nil {
		return nil, err
	} else if earlier != nil {
		return &Review{URL: earlier.URL, Existed: true}, nil
	}

	path := c.path("pulls/%d/reviews", pull.Number)
	request := &github.PullRequestReviewRequest{
		CommitID: &pull.Head, Event: github.String("COMMENT"), Body: github.String(reviewText(pull, result)), Comments: lineComments(result),
	}
	posted, err := ghapi.Post[listedReview](ctx, c.api, path, request)
	if ghapi.Status(err) == http.StatusUnprocessableEntity && len(request.Comments) > 0 {
		// One anchor that GitHub does not accept fails the whole review.
		c.api.Warn(fmt.Sprintf("GitHub refused the review of #%d with comments on lines; trying without them", pull.Number))
		request.Comments = nil
		posted, err = ghapi.Post[listedReview](ctx, c.api, path, request)
	}
	if ghapi.MayHaveHappened(err) {
		if found, _ := c.findReview(ctx, pull, self); found != nil {
			posted, err = *found, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return &Review{URL: posted.URL}, nil
}

// findReview returns the checkpoint's review of the head commit, or nil. GitHub counts no
// reviews and may end their list early, so "none" is checked against the timeline.
func (c *Client) findReview(ctx context.Context, pull *ghsource.Pull, self *github.User) (*listedReview, error) {
	isEarlier := func(r listedReview) bool {
		own := strings.EqualFold(r.User.Login, self.GetLogin())
		if self.GetLogin() == "" {
			own = r.User.Type == "Bot"
		}
		return own && !strings.EqualFold(r.State, "pending") && strings.HasSuffix(strings.TrimSpace(r.Body), reviewMarker(pull))
	}
	reviews, err := ghapi.List[listedReview](ctx, c.api, c.path("pulls/%d/reviews", pull.Number))
	if err == nil && !slices.ContainsFunc(reviews, isEarlier) {
		reviews, _ = ghapi.List[listedReview](ctx, c.api, c.path("issues/%d/timeline", pull.Number)) // without it, the list is believed
		reviews = slices.DeleteFunc(reviews, func(r listedReview) bool { return r.Event != "reviewed" })
	}
	if i := slices.IndexFunc(reviews, isEarlier); i >= 0 {
		return &reviews[i], nil
	}
	return nil, err
}

// A listedReview is a review, or any entry of a timeline.
type listedReview struct {
	Event, State, Body string
	User               ghapi.User
	URL                string `json:"html_url"`
}

func reviewMarker(pull *ghsource.Pull) string {
	return criticmark.Marker{"pr-checkpoint", "head=" + pull.Head}.String()
}

func reviewText(pull *ghsource.Pull, result *rubric.Result) string {
	text := result.Markdown()
	if len(text) > maxReviewBytes {
		text = text[:strings.LastIndexByte(text[:maxReviewBytes], '\n')+1] + "\nThe rest does not fit in a review.\n"
	}
	return text + "\nThis is a comment from the flaky-fix rubric. Approving and merging are for people.\n\n" + reviewMarker(pull) + "\n"
}

func lineComments(result *rubric.Result) (comments []*github.DraftReviewComment) {
	for _, f := range result.Findings {
		side, line := anchor(f)
		if line == 0 || len(comments) == maxLineComments {
			continue
		}
		lead := "**" + escape.Markdown(cmp.Or(f.Rule, "Not read")) + "**"
		if f.Kind == rubric.Unsure {
			lead += ", for a person to judge"
		}
		comments = append(comments, &github.DraftReviewComment{
			Path: &f.File, Side: &side, Line: &line, Body: github.String(lead + ": " + escape.Markdown(f.Reason)),
		})
	}
	return comments
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+),\d+ \+(\d+),(\d+) @@`)

// anchor finds the changed line that f quotes in its hunk. GitHub numbers a
// removed line in the old file, on the LEFT. It returns 0 if there is none.
func anchor(f rubric.Finding) (side string, line int) {
	header := hunkHeader.FindStringSubmatch(f.Hunk)
	if header == nil {
		return "", 0
	}
	before, _ := strconv.Atoi(header[1])
	after, _ := strconv.Atoi(header[2])
	for _, text := range strings.Split(f.Hunk, "\n")[1:] {
		quoted := text != "" && strings.TrimSpace(text[1:]) == f.Quote
		switch {
		case strings.HasPrefix(text, "+"):
			if quoted && after == f.Line {
				return "RIGHT", after
			}
			after++
		case strings.HasPrefix(text, "-"):
			if quoted && (after == f.Line || header[3] == "0") {
				side, line = "LEFT", before
			}
			before++
		default:
			before, after = before+1, after+1
		}
	}
	return side, line
}
