package activity

import (
	"maps"
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// recoverUnlisted reads the items that only the other lists name.
func (l *lists) recoverUnlisted() {
	w, named := l.q.Window, map[churn.Ref]bool{}
	for _, n := range slices.Concat(l.notes[:]...) {
		ref := churn.Ref{Number: n.number}
		named[ref] = named[ref] || n.number > 0 && w.Contains(n.At)
	}
	for _, p := range l.pulls {
		named[p.Ref()] = named[p.Ref()] || w.Contains(p.created) || w.Contains(p.merged)
	}
	maps.DeleteFunc(named, func(ref churn.Ref, inWindow bool) bool { return !inWindow || l.threads[ref] != nil || l.issuesFailed })
	each(l.read, "reading issues", slices.Collect(maps.Keys(named)), func(ref churn.Ref) {
		if t := l.readThread(ref); t != nil && t.home == l.repo && !t.updated.Before(w.Start) {
			l.failed(ghapi.ErrShort, "issues")
		}
	})
}

// recoverComments holds the lists of comments against the counts of the items that
// lived wholly within the window. A count of review comments costs a request, so
// only the newest pull requests are asked for theirs.
func (l *lists) recoverComments() {
	const tested = 5
	w := l.q.Window
	within := func(t *thread) bool { return w.Contains(t.created) && w.Contains(t.updated) }
	readAgain := func(t *thread, s stream) {
		listed := len(t.notes[s])
		if l.readNotes(t, s); len(t.notes[s]) > listed && w.Contains(t.notes[s][listed].At) {
			l.failed(ghapi.ErrShort, streams[s].name)
		}
	}
	each(l.read, "reading comments", l.threadsThat(func(t *thread) bool {
		return within(t) && !l.streamFailed[conversation] && len(t.notes[conversation]) < t.commentCount
	}), func(t *thread) { readAgain(t, conversation) })
	each(l.read, "reading comments", newest(tested, l.threadsThat(func(t *thread) bool {
		return within(t) && !l.streamFailed[review] && t.Kind == churn.Pull
	})), func(t *thread) {
		if l.readPull(t) == nil && len(t.notes[review]) < t.counts.ReviewCount { // a test that could not be made shows nothing
			readAgain(t, review)
		}
	})
}

// maxOwnLists is for how many items their own events may replace the list.
const maxOwnLists = 500

// recoverChanges asks each item that may have changed state, if the list of events
// ended before the window's start.
func (l *lists) recoverChanges() {
	stirred := l.threadsThat(func(t *thread) bool { return !t.updated.Before(l.q.Window.Start) && !t.created.After(l.q.Window.End) })
	switch {
	case l.changesRefused == nil && !l.changesAreShort(stirred):
	case len(stirred) <= maxOwnLists:
		each(l.read, "reading issues", stirred, func(t *thread) { l.readNotes(t, changes) })
	case !l.listFailed(l.changesRefused, streams[changes].name, 0, ""):
		l.failed(ghapi.ErrShort, streams[changes].name)
	}
}

// changesAreShort tests a list that ended in an empty page, by asking one item
// whose closing is not in it.
func (l *lists) changesAreShort(stirred []*thread) bool {
	closingSeen := func(t *thread) bool {
		return slices.ContainsFunc(t.notes[changes], func(n note) bool { return n.Type == churn.Closed })
	}
	i := slices.IndexFunc(stirred, func(t *thread) bool { return t.closed.After(l.q.Window.Start) && !closingSeen(t) })
	if !l.changesBlank || i < 0 {
		return false
	}
	l.readNotes(stirred[i], changes)
	return closingSeen(stirred[i])
}
