package activity

import (
	"cmp"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// lists holds what the repository-wide lists say of a window.
type lists struct {
	*read
	issues, pulls []*thread
	notes         [len(streams)][]note
	// A list that failed has its gap already, and is not checked against the others.
	issuesFailed bool
	streamFailed [len(streams)]bool
	// The list of events may end early: with a refusal to go deeper, an empty page, or no next link.
	changesRefused error
	changesEnded   bool
}

// readWindow joins the lists into threads. GitHub is known to answer with a short
// list and no error, so each is checked against what the others say.
func (r *read) readWindow() {
	l := &lists{read: r}
	var readers sync.WaitGroup
	for _, read := range []func(){l.readIssues, l.readPulls, l.readEvents, r.readBranch} {
		readers.Go(read)
	}
	readers.Go(func() { l.readComments(conversation, churn.Comments) })
	readers.Go(func() { l.readComments(review, "") })
	readers.Wait()

	for _, t := range l.issues {
		r.threads[t.Ref()] = t
	}
	l.recoverUnlisted()
	for _, p := range l.pulls {
		r.threads[p.Ref()] = cmp.Or(r.threads[p.Ref()], p)
		r.threads[p.Ref()].setPull(p.pull)
	}
	delete(r.threads, churn.Ref{}) // an item with no number
	for s, notes := range l.notes {
		for _, n := range notes {
			if t := r.threads[churn.Ref{Number: n.number}]; t != nil {
				t.notes[s] = append(t.notes[s], n)
			}
		}
	}
	l.recoverChanges()
	l.recoverComments()
}

// since is the window's start, moved back to midnight, so that all of one day's
// runs ask for the same pages and the cache can answer them.
func (l *lists) since() time.Time {
	midnight := l.q.Window.Start.UTC().Truncate(24 * time.Hour)
	return time.Unix(max(midnight.Unix(), 0), 0).UTC()
}

// oldestFirst orders a list so that new items leave its earlier pages as they
// are, and so that reading can stop at the window's end.
func oldestFirst(since time.Time) string {
	return "sort=created&direction=asc&since=" + since.Format(time.RFC3339)
}

// passed reports whether a list has gone beyond limit, from the times on one of its
// pages. The order is not taken on trust: a page that breaks it must lie wholly beyond.
func passed(times []time.Time, limit time.Time, order func(a, b time.Time) int) bool {
	if len(times) == 0 {
		return false
	}
	if slices.IsSortedFunc(times, order) {
		return order(times[len(times)-1], limit) > 0
	}
	return order(slices.MinFunc(times, order), limit) > 0 && order(times[0], times[len(times)-1]) < 0
}

func newestFirst(a, b time.Time) int { return b.Compare(a) }

// collect hands each item of a list to keep, until the times that it returns have passed limit.
func collect[T any](r *read, list string, limit time.Time, order func(a, b time.Time) int, keep func(T) time.Time) error {
	return scan(r, list, func(page []T) bool {
		times := make([]time.Time, len(page))
		for i, item := range page {
			times[i] = keep(item)
		}
		return !passed(times, limit, order)
	})
}

func tooDeep(err error) bool { return ghapi.Status(err) == http.StatusUnprocessableEntity }

// listFailed is failed for a list. If it gave nothing, what rests on it is not measured.
func (l *lists) listFailed(err error, what string, read int, rests churn.Measure) bool {
	if err != nil && read == 0 && rests != "" {
		l.cannotMeasure(rests)
	}
	if tooDeep(err) {
		gap := ghapi.Gap(what, err)
		gap.Remedy = "its lists reach only so far: choose a shorter or later window"
		l.addGap(gap)
		return true
	}
	return l.failed(err, what)
}

func (l *lists) readIssues() {
	// Those that lie idle come first: one that stirs meanwhile is in the second list.
	err := collect(l.read, "issues?state=open&sort=updated&direction=asc", l.since(), time.Time.Compare, func(i ghapi.Issue) time.Time {
		l.issues = append(l.issues, l.threadOf(i))
		return i.Updated
	})
	idleFailed, idle := l.listFailed(err, "older open issues", 0, ""), len(l.issues)
	err = collect(l.read, "issues?state=all&"+oldestFirst(l.since()), l.q.Window.End, time.Time.Compare, func(i ghapi.Issue) time.Time {
		l.issues = append(l.issues, l.threadOf(i))
		return i.Created
	})
	l.issuesFailed = l.listFailed(err, "issues", len(l.issues)-idle, churn.Issues)
	if !idleFailed && !l.issuesFailed && l.hidesIssues() {
		l.addGap(churn.Gap{What: "issues", Why: "GitHub counts open issues, but listed none", Remedy: "check that the token has the permission Issues: read"})
	}
}

// hidesIssues reports lists that were read to their end and hold no issue, though
// more is open than the pull requests in them.
func (l *lists) hidesIssues() bool {
	open := map[int]bool{}
	for _, t := range l.issues {
		if t.Kind == churn.Issue || t.created.After(l.q.Window.End) {
			return false
		}
		if t.closed.IsZero() {
			open[t.Number] = true
		}
	}
	return len(open) < l.open
}

func (l *lists) readPulls() {
	err := collect(l.read, "pulls?state=all&sort=updated&direction=desc", l.since(), newestFirst, func(i ghapi.Issue) time.Time {
		t := l.threadOf(i)
		t.setPull(&i.Pull)
		l.pulls = append(l.pulls, t)
		return i.Updated
	})
	l.listFailed(err, "pull requests", 0, "")
}

// readComments starts the list anew from the last comment that it reached,
// whenever GitHub refuses to page deeper.
func (l *lists) readComments(s stream, rests churn.Measure) {
	for since, from := l.since(), l.q.Window.Start; ; {
		last, inOrder := since, true
		err := collect(l.read, streams[s].items+streams[s].notes+"?"+oldestFirst(since), l.q.Window.End, time.Time.Compare, func(listed listedNote) time.Time {
			n := s.noteOf(listed)
			if l.q.Window.Contains(n.At) && !n.At.Before(from) {
				l.notes[s] = append(l.notes[s], n)
			}
			last, inOrder = n.At, inOrder && (last.Equal(since) || !n.At.Before(last))
			return n.At
		})
		if !tooDeep(err) || !inOrder || !last.Add(-time.Second).After(since) {
			l.streamFailed[s] = l.listFailed(err, streams[s].name, len(l.notes[s]), rests)
			return
		}
		since, from = last.Add(-time.Second), last
		l.notes[s] = slices.DeleteFunc(l.notes[s], func(n note) bool { return !n.At.Before(from) })
	}
}

// readEvents keeps the changes after the window too: they tell what state an
// item was in at its end. GitHub promises no order for this list, so reading
// stops early only once it is seen to run backwards.
func (l *lists) readEvents() {
	var times []time.Time
	err := scan(l.read, "issues/events", func(page []listedNote) bool {
		for _, event := range page {
			n := changes.noteOf(event)
			if times = append(times, n.At); n.Type != "" && !n.At.Before(l.q.Window.Start) {
				l.notes[changes] = append(l.notes[changes], n)
			}
		}
		return !passed(times[len(times)-len(page):], l.q.Window.Start, newestFirst) || !times[len(times)-1].Before(times[0])
	})
	l.changesEnded = err == nil && !slices.ContainsFunc(times, l.q.Window.Start.After)
	slices.SortStableFunc(l.notes[changes], func(a, b note) int { return a.At.Compare(b.At) })
	if tooDeep(err) && len(times) > 0 {
		l.changesRefused = err
	} else {
		l.listFailed(err, streams[changes].name, len(times), churn.Reopens)
	}
}
