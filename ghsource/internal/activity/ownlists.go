package activity

import (
	"cmp"
	"fmt"
	"slices"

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
			r.readMerge(t)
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

// readMerge reads what only the pull request itself tells of its merge.
func (r *read) readMerge(t *thread) {
	if pull, err := ghapi.Get[*ghapi.Pull](r.ctx, r.api, t.path("pulls", "")); !r.failed(err, "the merge", t.Ref()) {
		t.counts = pull
		t.setPull(pull)
	}
}

// countsOf returns a pull request's counts, which cost one request. They only
// test other replies, so where they cannot be read they are 0 and show nothing.
func (r *read) countsOf(t *thread) *ghapi.Pull {
	if t.counts == nil {
		counts, _ := ghapi.Get[ghapi.Pull](r.ctx, r.api, t.path("pulls", ""))
		t.counts = &counts
	}
	return t.counts
}

// readNotes replaces t's notes of a stream with its own list, if that can be read and lacks none of them.
func (r *read) readNotes(t *thread, s stream) {
	notes, err := r.ownNotes(t, s)
	if len(notes) < len(distinct(t.notes[s])) {
		err = cmp.Or(err, ghapi.ErrShort)
	}
	if !r.failed(err, streams[s].name, t.Ref()) {
		t.notes[s] = notes
	}
}

// ownNotes reads an item's own list. GitHub counts some comments that it lists nowhere,
// so a conversation that is shorter than its count is read again from the timeline.
func (r *read) ownNotes(t *thread, s stream) (notes []note, err error) {
	listed, err := ghapi.List[listedNote](r.ctx, r.api, t.path(streams[s].items, streams[s].notes))
	if err == nil && s == conversation && len(listed) < t.commentCount {
		var timeline []listedNote
		timeline, err = ghapi.List[listedNote](r.ctx, r.api, t.path("issues", "/timeline"))
		if timeline = slices.DeleteFunc(timeline, func(n listedNote) bool { return n.Event != "commented" }); len(timeline) > len(listed) {
			listed = timeline
		}
	}
	for _, n := range listed {
		notes = append(notes, s.noteOf(n))
	}
	return notes, err
}

// distinct leaves out what a list repeats when it changes under way.
func distinct(notes []note) []note {
	seen := make(map[string]bool, len(notes))
	return slices.DeleteFunc(slices.Clone(notes), func(n note) bool {
		key := fmt.Sprint(n.id, n.Type, n.At.Unix())
		repeated := seen[key]
		seen[key] = n.id != 0
		return repeated
	})
}
