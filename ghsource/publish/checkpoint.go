package publish

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/rubric"
)

// CheckOptions adjust the pull request checkpoint. Nil or zero means the
// defaults, with which nothing is written.
type CheckOptions struct {
	// Post has each result posted as one review with the event COMMENT, which
	// neither approves nor blocks. Every finding is in the review's text, and the
	// first 50 in the diff are also comments on their lines.
	//
	// A head commit gets one review. An earlier one counts if the token's user
	// wrote it or, as an app's token does not tell its user, if a bot did. Two
	// calls at the same moment may both post.
	Post bool
	// Review and KeyPattern are passed to [rubric.ReviewPull].
	Review     *rubric.Options
	KeyPattern *regexp.Regexp

	_ [0]func()
}

// A Check is the verdict on a pull request at one head commit.
type Check struct {
	ID   churn.Ref `json:"id"`
	Head string    `json:"head"` // a full SHA
	*rubric.Result
	Review *Review `json:"review"` // nil unless posting was asked for, and worked

	_ [0]func()
}

// CheckPull reads a pull request and judges it with [rubric.ReviewPull]. If only
// the posting fails, it returns the check together with the error.
func (c *Client) CheckPull(ctx context.Context, number int, opts *CheckOptions) (*Check, error) {
	opts = cmp.Or(opts, &CheckOptions{})
	pull, err := c.source.Pull(ctx, number)
	if err != nil {
		return nil, err
	}
	check := &Check{ID: churn.Ref{Number: number}, Head: pull.Head}
	change := rubric.Pull{Body: pull.Body, Diff: pull.Diff, Omitted: pull.Omitted, Truncated: pull.Truncated, KeyPattern: opts.KeyPattern}
	if check.Result, err = rubric.ReviewPull(ctx, change, opts.Review); err != nil {
		return nil, fmt.Errorf("judge pull request #%d of %s: %w", number, c.repo, err)
	}
	if opts.Post {
		if check.Review, err = c.review(ctx, pull, check.Result); err != nil {
			return check, fmt.Errorf("post a review on #%d of %s: %w", number, c.repo, err)
		}
	}
	return check, nil
}

// Text returns the check for a terminal. Its wording may change.
func (c *Check) Text() string {
	return c.ID.String() + " " + c.Result.Text() + c.reviewLine(escape.Line)
}

// Markdown returns the check for a chat or a CI summary. Its wording may change.
func (c *Check) Markdown() string {
	return escape.Markdown(c.ID.String()) + " " + c.Result.Markdown() + c.reviewLine(escape.Code)
}

func (c *Check) reviewLine(inert func(string) string) string {
	switch {
	case c.Review == nil:
		return ""
	case c.Review.Existed:
		return "\nThis commit already has its review: " + inert(c.Review.URL) + "\n"
	}
	return "\nPosted a review: " + inert(c.Review.URL) + "\n"
}

// A Sweep holds the checks of several pull requests, lowest number first.
type Sweep struct {
	Pulls []*Check `json:"pulls"`
	// Failures lists those that could not be read, judged or posted to. One of the
	// last kind is also in Pulls.
	Failures []Failure `json:"failures"`
}

// A Failure is a pull request, and what went wrong with it.
type Failure struct {
	ID     churn.Ref `json:"id"`
	Reason string    `json:"reason"`

	_ [0]func()
}

// SweepPulls does [Client.CheckPull] for each open pull request with a label,
// drafts too. Trouble with one goes into Sweep.Failures, and the sweep goes on.
// An error means that they could not be listed, or that ctx ended.
func (c *Client) SweepPulls(ctx context.Context, label string, opts *CheckOptions) (*Sweep, error) {
	numbers, err := c.source.OpenPulls(ctx, label)
	if err != nil {
		return nil, err
	}
	sweep := &Sweep{Pulls: []*Check{}, Failures: []Failure{}}
	for _, number := range numbers {
		check, err := c.CheckPull(ctx, number, opts)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if check != nil {
			sweep.Pulls = append(sweep.Pulls, check)
		}
		if err != nil {
			sweep.Failures = append(sweep.Failures, Failure{ID: churn.Ref{Number: number}, Reason: err.Error()})
		}
	}
	return sweep, nil
}

// Approved reports whether nothing failed and every verdict is an approval.
func (s *Sweep) Approved() bool {
	for _, check := range s.Pulls {
		if check.Verdict != rubric.Approve {
			return false
		}
	}
	return len(s.Failures) == 0
}

// Text returns the sweep for a terminal. Its wording may change.
func (s *Sweep) Text() string { return s.render((*Check).Text, escape.Line) }

// Markdown returns the sweep for a chat or a CI summary. Its wording may change.
func (s *Sweep) Markdown() string { return s.render((*Check).Markdown, escape.Markdown) }

func (s *Sweep) render(renderCheck func(*Check) string, inert func(string) string) string {
	var b strings.Builder
	for _, check := range s.Pulls {
		b.WriteString(renderCheck(check) + "\n")
	}
	fmt.Fprintf(&b, "Pull requests judged: %d.\n", len(s.Pulls))
	for _, failure := range s.Failures {
		b.WriteString("- Failed: " + inert(failure.Reason) + "\n")
	}
	return b.String()
}
