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

// recoverComments tests the lists of comments. GitHub counts some comments that it lists
// nowhere, so a count only tells which item to ask, and it takes a longer list of its own to make a gap.
func (l *lists) recoverComments() {
	w := l.q.Window
	within := func(t *thread) bool { return w.Contains(t.created) && w.Contains(t.updated) }
	test := func(t *thread, s stream) error {
		own, err := l.ownNotes(t, s)
		if own = slices.DeleteFunc(own, func(n note) bool { return !w.Contains(n.At) }); len(own) > len(t.notes[s]) {
			t.notes[s] = own
			l.failed(ghapi.ErrShort, streams[s].name)
		}
		return err
	}
	if !l.streamFailed[conversation] {
		each(l.read, "reading comments", l.threadsThat(func(t *thread) bool { return within(t) && len(t.notes[conversation]) < t.commentCount }),
			func(t *thread) { l.failed(test(t, conversation), streams[conversation].name, t.Ref()) })
		// An older item's count tells nothing of the window. A list that ends early loses its newest comments.
		each(l.read, "reading comments", l.stirredAfterTheLastComment(), func(t *thread) { _ = test(t, conversation) })
	}
	each(l.read, "reading comments", sample(l.threadsThat(func(t *thread) bool {
		return within(t) && !l.streamFailed[review] && t.Kind == churn.Pull
	})), func(t *thread) {
		if len(t.notes[review]) < l.countsOf(t).ReviewCount {
			l.failed(test(t, review), streams[review].name, t.Ref())
		}
	})
}

// stirredAfterTheLastComment samples the older items that may have a comment beyond the end of the list.
func (l *lists) stirredAfterTheLastComment() []*thread {
	w, last := l.q.Window, l.q.Window.Start
	if listed := l.notes[conversation]; len(listed) > 0 {
		last = listed[len(listed)-1].At.Add(clockSlack)
	}
	stirred := l.threadsThat(func(t *thread) bool {
		return t.created.Before(w.Start) && w.Contains(t.updated) && t.updated.After(last) && len(t.notes[conversation]) < t.commentCount
	})
	slices.SortStableFunc(stirred, func(a, b *thread) int { return a.updated.Compare(b.updated) })
	return sample(stirred)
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

// changesAreShort tests a list that ended within the window, by asking a few items
// whose closing or reopening is not in it.
func (l *lists) changesAreShort(stirred []*thread) bool {
	seen := func(t *thread, change churn.EventType) bool {
		return slices.ContainsFunc(t.notes[changes], func(n note) bool { return n.Type == change })
	}
	suspects := slices.DeleteFunc(slices.Clone(stirred), func(t *thread) bool {
		closedUnseen := t.closed.After(l.q.Window.Start) && !seen(t, churn.Closed)
		return !closedUnseen && (!t.reopened || seen(t, churn.Reopened))
	})
	inWindow := func(t *thread) int {
		return len(slices.DeleteFunc(distinct(t.notes[changes]), func(n note) bool { return n.Type == "" || n.At.Before(l.q.Window.Start) }))
	}
	return l.changesEnded && slices.ContainsFunc(sample(suspects), func(t *thread) bool {
		listed := inWindow(t)
		l.readNotes(t, changes)
		return inWindow(t) > listed
	})
}
