package activity

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// lists holds what the repository-wide lists say of a window.
type lists struct {
	issues, pulls                 []*thread
	conversation, review, changes []note
	// A list that failed has its gap already, and is not checked against the others.
	issuesFailed, conversationFailed, reviewFailed bool
	// The list of events may end early: with a refusal to go deeper, or an empty page.
	changesRefused error
	changesBlank   bool
}

// since is the window's start, moved back to midnight, so that all of one day's
// runs ask for the same pages and the cache can answer them.
func (r *read) since() time.Time {
	midnight := r.q.Window.Start.UTC().Truncate(24 * time.Hour)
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

func (l *lists) readers(r *read) []func(context.Context) error {
	return []func(context.Context) error{
		func(ctx context.Context) error { return l.readIssues(ctx, r) },
		func(ctx context.Context) error { return l.readPulls(ctx, r) },
		func(ctx context.Context) error { return l.readEvents(ctx, r) },
		func(ctx context.Context) error {
			err := readComments(ctx, r, "issues/comments", conversationNote, &l.conversation)
			l.conversationFailed = err != nil
			return r.listFailed(err, "comments", len(l.conversation) == 0, churn.Comments)
		},
		func(ctx context.Context) error {
			err := readComments(ctx, r, "pulls/comments", reviewNote, &l.review)
			l.reviewFailed = err != nil
			return r.listFailed(err, reviewComments, false, "")
		},
	}
}

// listFailed makes a gap of err. If nothing was read, m is not measured either.
func (r *read) listFailed(err error, what string, nothingRead bool, m churn.Measure) error {
	if err != nil && nothingRead {
		r.cannotMeasure(m)
	}
	if tooDeep(err) {
		gap := ghapi.Gap(what, err)
		gap.Remedy = "its lists reach only so far: choose a shorter or later window"
		r.gaps.add(gap)
		return nil
	}
	return r.gaps.absorb(err, what)
}

func (l *lists) readIssues(ctx context.Context, r *read) error {
	// collect reads a list that is in order of key, until that is beyond limit.
	collect := func(query string, key func(*thread) time.Time, limit time.Time) error {
		return scan(ctx, r, r.path("issues?"+query), func(page []ghapi.Issue) bool {
			var times []time.Time
			for _, listed := range page {
				t := r.threadOfIssue(listed)
				l.issues, times = append(l.issues, t), append(times, key(t))
			}
			return !passed(times, limit, time.Time.Compare)
		})
	}
	// Those that lie idle come first: one that stirs meanwhile is in the second list.
	idleErr := collect("state=open&sort=updated&direction=asc", func(t *thread) time.Time { return t.updated }, r.since())
	if err := r.listFailed(idleErr, "older open issues", false, ""); err != nil {
		return err
	}
	idle := len(l.issues)
	err := collect("state=all&"+oldestFirst(r.since()), func(t *thread) time.Time { return t.created }, r.q.Window.End)
	if l.issuesFailed = err != nil; err == nil && idleErr == nil && l.hidesIssues(r) {
		r.gaps.add(churn.Gap{
			What: "issues", Why: "GitHub counts open issues, but listed none",
			Remedy: "check that the token has the permission Issues: read",
		})
	}
	return r.listFailed(err, "issues", len(l.issues) == idle, churn.Issues)
}

// hidesIssues reports lists that were read to their end and hold no issue, though
// more is open than the pull requests in them.
func (l *lists) hidesIssues(r *read) bool {
	open := map[int]bool{}
	for _, t := range l.issues {
		if t.Kind == churn.Issue || t.created.After(r.q.Window.End) {
			return false
		}
		if t.closed.IsZero() {
			open[t.Number] = true
		}
	}
	return len(open) < r.open
}

func (l *lists) readPulls(ctx context.Context, r *read) error {
	err := scan(ctx, r, r.path("pulls?state=all&sort=updated&direction=desc"), func(page []*github.PullRequest) bool {
		var times []time.Time
		for _, p := range page {
			t := r.threadOfPull(p)
			l.pulls, times = append(l.pulls, t), append(times, t.updated)
		}
		return !passed(times, r.since(), newestFirst)
	})
	return r.listFailed(err, "pull requests", false, "")
}

// readComments starts the list anew from the last comment that it reached,
// whenever GitHub refuses to page deeper.
func readComments[T any](ctx context.Context, r *read, list string, convert func(T) note, notes *[]note) error {
	since, from := r.since(), r.q.Window.Start
	for {
		var reached []time.Time
		err := scan(ctx, r, r.path(list+"?"+oldestFirst(since)), func(page []T) bool {
			for _, comment := range page {
				n := convert(comment)
				if reached = append(reached, n.At); r.q.Window.Contains(n.At) && !n.At.Before(from) {
					*notes = append(*notes, n)
				}
			}
			return !passed(reached[len(reached)-len(page):], r.q.Window.End, time.Time.Compare)
		})
		if !tooDeep(err) || len(reached) == 0 || !slices.IsSortedFunc(reached, time.Time.Compare) {
			return err
		}
		last := reached[len(reached)-1]
		if !last.Add(-time.Second).After(since) {
			return err
		}
		since, from = last.Add(-time.Second), last
		*notes = slices.DeleteFunc(*notes, func(n note) bool { return !n.At.Before(from) })
	}
}

func tooDeep(err error) bool { return ghapi.Status(err) == http.StatusUnprocessableEntity }

// readEvents keeps the changes after the window too: they tell what state an
// item was in at its end. GitHub promises no order for this list, so reading
// stops early only once it is seen to run backwards.
func (l *lists) readEvents(ctx context.Context, r *read) error {
	var first time.Time
	err := scan(ctx, r, r.path("issues/events"), func(page []issueEvent) bool {
		var times []time.Time
		for _, event := range page {
			n := changeNote(event)
			if times = append(times, n.At); n.Type != "" && !n.At.Before(r.q.Window.Start) {
				l.changes = append(l.changes, n)
			}
			first = cmp.Or(first, n.At)
		}
		l.changesBlank = len(page) == 0
		return !passed(times, r.q.Window.Start, newestFirst) || !times[len(times)-1].Before(first)
	})
	slices.SortStableFunc(l.changes, func(a, b note) int { return a.At.Compare(b.At) })
	if tooDeep(err) && !first.IsZero() {
		l.changesRefused = err
		return nil
	}
	return r.listFailed(err, stateChanges, first.IsZero(), churn.Reopens)
}
