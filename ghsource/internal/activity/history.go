package activity

import (
	"context"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// readNotes replaces notes with the item's own list at path, if that can be read.
func readNotes[T any](ctx context.Context, r *read, path string, convert func(T) note, notes *[]note) error {
	listed, err := ghapi.List[T](ctx, r.api, path)
	if err != nil {
		return err
	}
	*notes = nil
	for _, item := range listed {
		if n := convert(item); n.Type != "" {
			*notes = append(*notes, n)
		}
	}
	return nil
}

// stateChanges names them in a gap.
const stateChanges = "closings and reopenings"

func (r *read) readStateChanges(ctx context.Context, t *thread) error {
	return r.gaps.absorb(readNotes(ctx, r, t.path("issues", "/events"), changeNote, &t.changes), stateChanges, t.Ref())
}

func (r *read) readConversation(ctx context.Context, t *thread) error {
	return r.gaps.absorb(readNotes(ctx, r, t.path("issues", "/comments"), conversationNote, &t.conversation), "comments", t.Ref())
}

// readWhole reads all that ever happened to t.
func (r *read) readWhole(ctx context.Context, t *thread) error {
	err := r.readStateChanges(ctx, t)
	if err == nil && t.commentCount > 0 {
		err = r.readConversation(ctx, t)
	}
	if err == nil && t.Kind == churn.Pull {
		err = r.readReview(ctx, t)
	}
	return err
}

// reviewComments names them in a gap.
const reviewComments = "review comments"

func (r *read) readReview(ctx context.Context, t *thread) error {
	err := readNotes(ctx, r, t.path("pulls", "/comments"), reviewNote, &t.review)
	if err == nil && len(t.review) == 0 {
		err = r.doubtEmpty(ctx, t, reviewComments, (*github.PullRequest).GetReviewComments)
	}
	return r.gaps.absorb(err, reviewComments, t.Ref())
}

func (r *read) readPull(ctx context.Context, t *thread) error {
	p, err := ghapi.Get[*github.PullRequest](ctx, r.api, t.path("pulls", ""))
	if err != nil {
		return r.gaps.absorb(err, "the merge", t.Ref())
	}
	read := r.threadOfPull(p)
	t.pull, t.merged = read.pull, read.merged
	return nil
}

// maxEarlierClosings bounds the requests for closings before the window, which
// complete a history but change none of its counts.
const maxEarlierClosings = 20

func (r *read) dropUnwanted() {
	for ref, t := range r.threads {
		if t.settle(); !t.asked && !t.whole && !t.inWindow(r.q.Window) {
			delete(r.threads, ref)
		}
	}
}

// completeThreads reads what the lists could not tell.
func (r *read) completeThreads(ctx context.Context) error {
	type job struct {
		thread *thread
		read   func(context.Context, *thread) error
	}
	var jobs []job
	spare := maxEarlierClosings
	r.dropUnwanted()
	defer r.dropUnwanted() // one that seemed open may turn out to have been closed
	for _, t := range r.sortedThreads(func(*thread) bool { return true }) {
		switch reopened, unclosed := t.reopenedUnclosed(); {
		case t.whole:
			jobs = append(jobs, job{t, r.readWhole})
		case unclosed && (reopened.After(r.q.Window.End) || spare > 0):
			spare--
			jobs = append(jobs, job{t, r.readStateChanges})
		}
		if t.Kind == churn.Pull && t.pull == nil && !t.closed.IsZero() {
			jobs = append(jobs, job{t, r.readPull})
		}
	}
	return each(ctx, r, "reading issues", jobs, func(ctx context.Context, j job) error { return j.read(ctx, j.thread) })
}
