package activity

import (
	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// maxEarlierClosings bounds the requests for closings before the window, which
// complete a history but change none of its counts.
const maxEarlierClosings = 20

// completeThreads reads from each item what the repository-wide lists could not tell.
func (r *read) completeThreads() {
	r.dropUnwanted()
	defer r.dropUnwanted() // one that seemed open may turn out to have been closed
	var incomplete []*thread
	unclosed := map[*thread]bool{}
	for _, t := range r.threadsThat(func(*thread) bool { return true }) {
		reopened, wasReopened := t.First(churn.Reopened)
		closed, wasClosed := t.First(churn.Closed)
		closingUnseen := wasReopened && !t.whole && (!wasClosed || closed.After(reopened))
		if closingUnseen && (reopened.After(r.q.Window.End) || len(unclosed) < maxEarlierClosings) {
			unclosed[t] = true
		}
		if t.whole || unclosed[t] || t.mergeUnread() {
			incomplete = append(incomplete, t)
		}
	}
	each(r, "reading issues", incomplete, func(t *thread) {
		if t.mergeUnread() {
			r.failed(r.readPull(t), "the merge", t.Ref())
		}
		if t.whole || unclosed[t] {
			r.readNotes(t, changes)
		}
		if t.whole && t.commentCount > 0 {
			r.readNotes(t, conversation)
		}
		if t.whole && t.Kind == churn.Pull {
			r.readNotes(t, review)
		}
	})
}

func (t *thread) mergeUnread() bool {
	return t.Kind == churn.Pull && t.pull == nil && !t.closed.IsZero()
}

// readPull reads a pull request itself, unless that is done. Only it has the counts.
func (r *read) readPull(t *thread) (err error) {
	if t.counts != nil {
		return nil
	}
	if t.counts, err = ghapi.Get[*ghapi.Pull](r.ctx, r.api, t.path("pulls", "")); !r.fatal(err) && err == nil && t.pull == nil {
		t.setPull(t.counts)
	}
	return err
}

// readNotes replaces t's notes of a stream with its own list, if that can be read.
func (r *read) readNotes(t *thread, s stream) {
	listed, err := ghapi.List[listedNote](r.ctx, r.api, t.path(streams[s].items, streams[s].notes))
	if err == nil {
		t.notes[s] = nil
		for _, n := range listed {
			t.notes[s] = append(t.notes[s], s.noteOf(n))
		}
		if s == review {
			err = r.checkCount(t, len(listed), func(p *ghapi.Pull) int { return p.ReviewCount })
		} else if s == conversation && len(listed) < t.commentCount {
			err = ghapi.ErrShort
		}
	}
	r.failed(err, streams[s].name, t.Ref())
}

// checkCount holds the length of one of a pull request's lists against its own
// count. Where that cannot be read, only an empty list is doubted.
func (r *read) checkCount(t *thread, listed int, count func(*ghapi.Pull) int) error {
	switch err := r.readPull(t); {
	case err == nil && listed < count(t.counts):
		return ghapi.ErrShort
	case listed == 0:
		return err
	}
	return nil
}
