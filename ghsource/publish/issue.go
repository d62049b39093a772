package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
	"github.com/whackamole/whackamole/umbrella"
)

// File is [umbrella.File] on GitHub: it creates the draft's issue with its labels
// and project fields, if approval is the issue's digest.
//
// The token needs push access, and for fields the scope "project". A label or
// field that no longer exists stops the filing before anything is written. A
// user's filings on one machine take turns, so that each sees the one before.
func (c *Client) File(ctx context.Context, draft *umbrella.Draft, approval string) (*umbrella.Filed, error) {
	repo := c.repo
	if draft.Issue != nil {
		repo = draft.Issue.Repo // its present name
	}
	unlock, err := takeTurn(ctx, repo)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return umbrella.File(ctx, tracker{c.source, c}, draft, approval)
}

// A tracker is unexported, so that no issue can be created without approval.
type tracker struct {
	churn.Source
	*Client
}

// Create implements [umbrella.Tracker].
func (t tracker) Create(ctx context.Context, issue umbrella.Issue) (*umbrella.Filed, error) {
	repo, err := t.checkAccess(ctx, issue)
	if err != nil {
		return nil, err
	}
	settings, err := t.resolveFields(ctx, repo, issue.Fields)
	if err != nil {
		return nil, err
	}
	if twin, err := t.findRecent(ctx, issue.Title); err != nil {
		return nil, fmt.Errorf("%w: %w", umbrella.ErrDraftOnly, err)
	} else if twin != nil {
		return nil, fmt.Errorf("%w: #%d", umbrella.ErrExists, twin.Number)
	}

	created, err := ghapi.Post[ghapi.Issue](ctx, t.api, t.path("issues"), struct {
		Title  string   `json:"title"`
		Body   string   `json:"body"`
		Labels []string `json:"labels,omitempty"`
	}{issue.Title, issue.Body, issue.Labels})
	if ghapi.MayHaveHappened(err) || err == nil && created.Number == 0 {
		created, err = t.recoverIssue(ctx, issue.Title, err)
	}
	if err != nil {
		return nil, err
	}

	held, readErr := ghapi.Get[ghapi.Issue](ctx, t.api, t.path("issues/%d", created.Number))
	if readErr != nil {
		held, readErr = created, fmt.Errorf("read it back: %w", readErr)
	}
	filed := &umbrella.Filed{ID: churn.Ref{Number: created.Number}, URL: created.WebURL}
	filed.Issue = umbrella.Issue{Repo: issue.Repo, Title: held.Title, Body: held.Body, Labels: append([]string{}, held.LabelNames()...)}
	filed.Issue.Fields, err = t.setFields(ctx, created.NodeID, settings)
	return filed, errors.Join(readErr, err)
}

// checkAccess refuses what GitHub would get wrong silently: it drops labels
// without push access, and creates those that do not exist. It returns the
// repository's present name.
func (c *Client) checkAccess(ctx context.Context, issue umbrella.Issue) (string, error) {
	repo, err := ghapi.Get[*ghapi.Repo](ctx, c.api, "repos/"+c.repo)
	switch {
	case err != nil:
		return "", err
	case !strings.EqualFold(issue.Repo, c.repo) && !strings.EqualFold(issue.Repo, repo.FullName):
		return "", fmt.Errorf("%w: it is for %q, and this is %s", umbrella.ErrNotApproved, issue.Repo, c.repo)
	case !c.api.MayFile(repo):
		return "", fmt.Errorf("%w: the token has no push access to %s, or it takes no issues", umbrella.ErrDraftOnly, c.repo)
	case len(issue.Labels) == 0:
		return repo.FullName, nil
	}
	labels, err := ghapi.List[ghapi.Label](ctx, c.api, c.path("labels"))
	if err != nil {
		return "", err
	}
	for _, label := range issue.Labels {
		if !slices.ContainsFunc(labels, func(l ghapi.Label) bool { return strings.EqualFold(l.Name, label) }) {
			return "", fmt.Errorf("%w: %s has no label %q", umbrella.ErrDraftOnly, c.repo, label)
		}
	}
	return repo.FullName, nil
}

// findRecent returns the recent issue of this title, if there is one. A list can
// lag, or come back empty with no error, so it also asks for the numbers that
// follow the last one listed.
func (c *Client) findRecent(ctx context.Context, title string) (*ghapi.Issue, error) {
	const (
		maxUnlisted = 10
		maxMissing  = 3 // discussions and deleted issues take numbers too
	)
	isTwin := func(i ghapi.Issue) bool { return i.AsPull == nil && i.Title == title }
	listed, err := ghapi.Get[[]ghapi.Issue](ctx, c.api, c.path("issues?state=all&sort=created&direction=desc&per_page=100"))
	if err != nil {
		return nil, err
	}
	last := 0
	for _, issue := range listed {
		if last = max(last, issue.Number); isTwin(issue) {
			return &issue, nil
		}
	}
	unlisted := 0
	for number, missing := last+1, 0; missing < maxMissing && unlisted < maxUnlisted; number++ {
		switch issue, err := ghapi.Get[ghapi.Issue](ctx, c.api, c.path("issues/%d", number)); {
		case ghapi.Missing(err):
			missing++
		case err != nil:
			return nil, err
		case isTwin(issue):
			return &issue, nil
		default:
			missing, unlisted = 0, unlisted+1
		}
	}
	if unlisted == maxUnlisted || unlisted > 0 && len(listed) == 0 {
		return nil, errors.New("GitHub's list of issues leaves some out, so an umbrella may exist already: try again later")
	}
	return nil, nil
}

// recoverIssue looks for an issue whose creation got no usable reply, even after
// Ctrl-C, as the caller must learn whether it exists.
func (c *Client) recoverIssue(ctx context.Context, title string, cause error) (ghapi.Issue, error) {
	patience := 30 * time.Second
	if ctx.Err() != nil {
		patience = 2 * time.Second
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	issue, err := c.findRecent(ctx, title)
	if issue != nil {
		return *issue, nil
	}
	return ghapi.Issue{}, errors.Join(errors.New("GitHub's reply was lost and the issue was not found; it was not sent again, and may yet appear"), cause, err)
}
