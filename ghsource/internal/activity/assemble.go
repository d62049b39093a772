package activity

import (
	"context"
	"maps"
	"slices"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// assemble joins the lists into threads. GitHub is known to answer with a short
// list and no error, so each is checked against what the others say.
func (l *lists) assemble(ctx context.Context, r *read) error {
	for _, t := range l.issues {
		if t.Number > 0 {
			r.threads[t.Ref()] = t
		}
	}
	if err := l.recoverUnlisted(ctx, r); err != nil {
		return err
	}
	for _, p := range l.pulls {
		if t := r.threads[p.Ref()]; t != nil {
			t.Kind, t.pull, t.merged = churn.Pull, p.pull, p.merged
		} else if p.Number > 0 {
			r.threads[p.Ref()] = p
		}
	}
	attach := func(notes []note, list func(*thread) *[]note) {
		for _, n := range notes {
			if t := r.threads[churn.Ref{Number: n.number}]; t != nil {
				*list(t) = append(*list(t), n)
			}
		}
	}
	attach(l.changes, func(t *thread) *[]note { return &t.changes })
	attach(l.conversation, func(t *thread) *[]note { return &t.conversation })
	attach(l.review, func(t *thread) *[]note { return &t.review })
	if err := l.recoverChanges(ctx, r); err != nil {
		return err
	}
	if err := l.recoverComments(ctx, r); err != nil {
		return err
	}
	return l.recoverReviews(ctx, r)
}

func shortList(what string) churn.Gap {
	return churn.Gap{What: what, Why: "GitHub's list left out some that exist, and may have left out more", Remedy: "try again"}
}

// recoverUnlisted reads the items that only the other lists name.
func (l *lists) recoverUnlisted(ctx context.Context, r *read) error {
	if l.issuesFailed {
		return nil
	}
	named := map[churn.Ref]bool{}
	for _, n := range slices.Concat(l.changes, l.conversation, l.review) {
		if n.number > 0 && r.q.Window.Contains(n.At) {
			named[churn.Ref{Number: n.number}] = true
		}
	}
	for _, p := range l.pulls {
		if r.q.Window.Contains(p.created) || r.q.Window.Contains(p.merged) {
			named[p.Ref()] = true
		}
	}
	maps.DeleteFunc(named, func(ref churn.Ref, _ bool) bool { return r.threads[ref] != nil })
	return each(ctx, r, "reading issues", slices.Collect(maps.Keys(named)), func(ctx context.Context, ref churn.Ref) error {
		t, err := r.readThread(ctx, ref)
		if t != nil && t.home == r.repo && !t.updated.Before(r.q.Window.Start) {
			r.gaps.add(shortList("issues"))
		}
		return err
	})
}

// recoverComments reads the comments of each issue that lived wholly within the
// window and yet has fewer than GitHub counts.
func (l *lists) recoverComments(ctx context.Context, r *read) error {
	short := r.sortedThreads(func(t *thread) bool {
		return !l.conversationFailed && t.Kind == churn.Issue && len(t.conversation) < t.commentCount &&
			r.q.Window.Contains(t.created) && r.q.Window.Contains(t.updated)
	})
	return each(ctx, r, "reading comments", short, func(ctx context.Context, t *thread) error {
		listed := len(t.conversation)
		err := r.readConversation(ctx, t)
		if len(t.conversation) > listed && r.q.Window.Contains(t.conversation[listed].At) {
			r.gaps.add(shortList("comments"))
		}
		return err
	})
}

// recoverReviews tests an empty list of review comments against the counts of the
// newest pull requests that lived wholly within the window.
func (l *lists) recoverReviews(ctx context.Context, r *read) error {
	const tested = 5
	if l.reviewFailed || len(l.review) > 0 {
		return nil
	}
	pulls := r.sortedThreads(func(t *thread) bool {
		return t.Kind == churn.Pull && r.q.Window.Contains(t.created) && r.q.Window.Contains(t.updated)
	})
	return each(ctx, r, "reading comments", pulls[max(0, len(pulls)-tested):], func(ctx context.Context, t *thread) error {
		p, err := ghapi.Get[*github.PullRequest](ctx, r.api, t.path("pulls", ""))
		if ghapi.Fatal(err) {
			return err
		} else if p.GetReviewComments() == 0 { // a test that could not be made shows nothing
			return nil
		}
		r.gaps.add(shortList(reviewComments))
		return r.readReview(ctx, t)
	})
}

// maxOwnLists is for how many items their own events may replace the list.
const maxOwnLists = 500

// recoverChanges asks each item that may have changed state, if the list of events
// ended before the window's start.
func (l *lists) recoverChanges(ctx context.Context, r *read) error {
	stirred := r.sortedThreads(func(t *thread) bool {
		return !t.updated.Before(r.q.Window.Start) && !t.created.After(r.q.Window.End)
	})
	if l.changesRefused == nil {
		if short, err := l.changesAreShort(ctx, r, stirred); err != nil || !short {
			return err
		}
	}
	switch {
	case len(stirred) <= maxOwnLists:
		return each(ctx, r, "reading issues", stirred, r.readStateChanges)
	case l.changesRefused != nil:
		return r.listFailed(l.changesRefused, stateChanges, false, "")
	}
	r.gaps.add(shortList(stateChanges))
	return nil
}

// changesAreShort tests a list that ended in an empty page, by asking one item
// whose closing is not in it.
func (l *lists) changesAreShort(ctx context.Context, r *read, stirred []*thread) (bool, error) {
	isClosing := func(n note) bool { return n.Type == churn.Closed }
	i := slices.IndexFunc(stirred, func(t *thread) bool {
		return t.closed.After(r.q.Window.Start) && !slices.ContainsFunc(t.changes, isClosing)
	})
	if !l.changesBlank || i < 0 {
		return false, nil
	}
	err := r.readStateChanges(ctx, stirred[i])
	return slices.ContainsFunc(stirred[i].changes, isClosing), err
}
