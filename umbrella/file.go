package umbrella

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
)

// Errors that [File] and [Save] wrap. With any of them nothing was written.
var (
	ErrNotApproved = errors.New("the approval is not for this exact issue")
	ErrDraftOnly   = errors.New("this draft cannot be filed")
	ErrExists      = errors.New("the class already has an umbrella")
)

// A Tracker is where issues are filed. Package ghsource/publish has GitHub's.
type Tracker interface {
	// Source is searched for the class's umbrella, and must not answer from a cache.
	churn.Source
	// Create creates the issue, at most once even if a reply is lost, and returns
	// it as read back. If the issue exists but a later step failed, it returns
	// both. It refuses an issue for any other repository.
	Create(ctx context.Context, issue Issue) (*Filed, error)
}

// Filed is an issue that was created.
type Filed struct {
	ID    churn.Ref `json:"id"`
	URL   string    `json:"url"`
	Issue Issue     `json:"issue"` // as read back

	closing []string
}

// File creates the draft's issue. approval must be the issue's [Issue.Digest].
//
// It first searches again for an umbrella of the same class, and files nothing if
// there is one or the search is incomplete. Afterwards it compares what the
// tracker holds with what was approved. A result that comes with an error means
// that the issue exists but is not verified: correct it by hand, and do not file
// again. The draft is never changed.
func File(ctx context.Context, tracker Tracker, draft *Draft, approval string) (*Filed, error) {
	if err := draft.hasIssue(); err != nil {
		return nil, err
	}
	if len(draft.DraftOnly) > 0 {
		return nil, fmt.Errorf("%w: %s", ErrDraftOnly, strings.Join(draft.DraftOnly, "; "))
	}
	issue := draft.Issue.clone()
	if !strings.EqualFold(strings.TrimSpace(approval), issue.Digest()) {
		return nil, fmt.Errorf("%w: review the draft again", ErrNotApproved)
	}
	sig, err := issue.check()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDraftOnly, err)
	}
	found, err := searchUmbrellas(ctx, tracker, draft.Umbrellas)
	if err != nil {
		return nil, err
	}
	for _, item := range found.issues {
		if covers(item, issue.Repo, issue.Title, sig) {
			return nil, fmt.Errorf("%w: %s", ErrExists, item.Ref())
		}
	}
	if len(found.doubts) > 0 {
		return nil, fmt.Errorf("%w: %s", ErrDraftOnly, strings.Join(found.doubts, "; "))
	}

	filed, err := tracker.Create(ctx, issue.clone())
	if filed == nil {
		return nil, fmt.Errorf("file the umbrella: %w", err)
	}
	filed.closing = draft.closing
	if differences := issue.differences(filed.Issue); len(differences) > 0 {
		err = errors.Join(errors.New(strings.Join(differences, ", ")), err)
	}
	if err != nil {
		return filed, fmt.Errorf("%s was created, but is not verified, so correct it by hand: %w", filed.URL, err)
	}
	return filed, nil
}

func (d *Draft) hasIssue() error {
	switch {
	case d.Outcome == Exists:
		return fmt.Errorf("%w: %s%s", ErrExists, d.ExistingFile, d.Existing)
	case d.Issue == nil:
		return fmt.Errorf("%w: it holds no issue", ErrDraftOnly)
	}
	return nil
}

// Text returns the closing report for a terminal.
func (f *Filed) Text() string { return escape.Lines(strings.Join(f.lines(), "\n")) + "\n" }

// Markdown returns the closing report as a list.
func (f *Filed) Markdown() string {
	var out strings.Builder
	for _, line := range f.lines() {
		fmt.Fprintf(&out, "- %s\n", escape.Markdown(line))
	}
	return out.String()
}

func (f *Filed) lines() []string {
	tasks := len(patterns().task.FindAllString(f.Issue.Body, -1))
	return append(append([]string{fmt.Sprintf("Filed %s with %s.", f.URL, english.Plural(tasks, "task"))}, f.closing...),
		`After the fix merges, run "whackamole ledger". Only the ledger calls a class solved: closing the issue does not.`)
}
