package umbrella

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/signature"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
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
	// Twin is an umbrella of the same class that was filed just before, from another machine.
	Twin churn.Ref `json:"twin,omitzero"`

	closing []string
}

// File creates the draft's issue. approval must be the issue's [Issue.Digest].
//
// It first searches again for an umbrella of the same class, and files nothing if
// there is one or the search is incomplete. Afterwards it compares what the
// tracker holds with what was approved, and looks for a [Filed.Twin]. A result that
// comes with an error means that the issue exists but is not verified: correct it
// by hand, and do not file again. The draft is never changed.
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
	if existing := found.of(issue, sig); !existing.IsZero() {
		return nil, fmt.Errorf("%w: %s", ErrExists, existing)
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
	if filed.findTwin(ctx, tracker, issue, sig); !filed.Twin.IsZero() {
		err = errors.Join(fmt.Errorf("%s was filed for the same class a moment earlier: close this one as its duplicate", filed.Twin), err)
	}
	if err != nil {
		return filed, fmt.Errorf("%s was created, but is not verified, so correct it by hand: %w", filed.URL, err)
	}
	return filed, nil
}

// findTwin looks again, as no tracker can stop two machines that file at once. A
// search lags behind, so it also asks for the numbers just before its own.
func (f *Filed) findTwin(ctx context.Context, tracker Tracker, issue Issue, sig signature.Signature) {
	const reach = 5
	var before []churn.Ref
	for number := max(1, f.ID.Number-reach); number < f.ID.Number; number++ {
		before = append(before, churn.Ref{Number: number})
	}
	found, err := searchUmbrellas(ctx, tracker, before)
	if err == nil && found.of(issue, sig).Number < f.ID.Number {
		f.Twin = found.of(issue, sig)
	}
	if err != nil || len(found.doubts) > 0 {
		f.closing = append(slices.Clip(f.closing), "Not verified: that nobody filed this class at the same moment")
	}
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
	return bullets("", len(f.lines()), mapped(f.lines(), escape.Markdown))
}

var taskLine = lazy.Regexp(`(?m)^\s*[-*] \[[ xX]\] `)

func (f *Filed) lines() []string {
	tasks := len(taskLine().FindAllString(f.Issue.Body, -1))
	return append(append([]string{fmt.Sprintf("Filed %s with %s.", f.URL, english.Plural(tasks, "task"))}, f.closing...),
		`After the fix merges, run "whackamole ledger". Only the ledger calls a class solved: closing the issue does not.`)
}
