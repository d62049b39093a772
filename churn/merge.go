package churn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Completer is a [Source] that is costly to read and can spare itself what
// other sources have already told.
type Completer interface {
	Source
	// Complete is Activity, but may leave out whatever known holds.
	Complete(ctx context.Context, q Query, known *Activity) (*Activity, error)
}

// Merge returns a source that reads all of sources as one history, in which an
// item that several of them hold appears once. A count is measured if any source
// measures it, and every source's gaps are kept. A [Completer] is read after
// the others, which win where they disagree with it.
func Merge(sources ...Source) Source {
	var first, last merged
	for _, s := range sources {
		if _, costly := s.(Completer); costly {
			last = append(last, s)
		} else {
			first = append(first, s)
		}
	}
	return append(first, last...)
}

type merged []Source

func (m merged) Activity(ctx context.Context, q Query) (*Activity, error) {
	if len(m) == 0 || slices.Contains(m, nil) {
		return nil, errors.New("there is no source to read")
	}
	var known *Activity
	for _, s := range m {
		var (
			next *Activity
			err  error
		)
		if c, ok := s.(Completer); ok && known != nil {
			next, err = c.Complete(ctx, q, known)
		} else {
			next, err = s.Activity(ctx, q)
		}
		if err != nil {
			return nil, err
		}
		if next == nil {
			return nil, fmt.Errorf("source %T returned neither an activity nor an error", s)
		}
		if known == nil {
			known = next
			continue
		}
		both := known.With(next)
		both.NotMeasured = slices.DeleteFunc([]Measure{Issues, Reopens, RepeatFixes, Reverts, Size, Comments, OpenDays, Lines},
			func(m Measure) bool { return known.Measured(m) || next.Measured(m) })
		// The tracker knows the repository's present name; a remote may hold an old one.
		if next.Repo != "" && next.Measured(Issues) {
			both.Repo = next.Repo
		}
		known = both
	}
	return known, nil
}

// With returns a together with more, a further answer from the same source.
// Each item, event and gap appears once, and what either could not measure is
// not measured. Neither argument is changed.
func (a *Activity) With(more *Activity) *Activity {
	both := &Activity{
		Repo:        cmp.Or(a.Repo, more.Repo),
		Window:      cmp.Or(a.Window, more.Window),
		Items:       make([]Item, 0, max(len(a.Items), len(more.Items))),
		NotMeasured: union(a.NotMeasured, more.NotMeasured, itself),
		Gaps:        union(a.Gaps, more.Gaps, Gap.String),
		Failures: union(a.Failures, more.Failures, func(f Failure) [2]string {
			return [2]string{f.Suite, f.Run}
		}),
	}
	if both.Since = a.Since; a.Since.IsZero() || !more.Since.IsZero() && more.Since.Before(a.Since) {
		both.Since = more.Since
	}
	position := make(map[Ref]int, len(a.Items))
	for _, items := range [][]Item{a.Items, more.Items} {
		for _, it := range items {
			ref := it.Ref().In(both.Repo)
			if i, seen := position[ref]; seen && !onlyShareNumber(both.Items[i], it) {
				both.Items[i] = mergeItem(both.Items[i], it)
				continue
			}
			position[ref] = len(both.Items)
			both.Items = append(both.Items, it)
		}
	}
	return both
}

// Validate returns an error if an item is not valid, or if an issue and a pull
// request have the same number, as a reference could then mean either.
func (a *Activity) Validate() error {
	numbered := map[Ref]*Item{}
	for i := range a.Items {
		it := &a.Items[i]
		if err := it.Validate(); err != nil {
			return fmt.Errorf("item %d of the activity: %w", i+1, err)
		}
		if it.Kind == Commit {
			continue
		}
		ref := it.Ref().In(a.Repo)
		if other := numbered[ref]; other != nil && onlyShareNumber(*other, *it) {
			return fmt.Errorf("an issue and a pull request are both %s: the source must give each item a number of its own", ref)
		}
		numbered[ref] = it
	}
	return nil
}

// onlyShareNumber tells two items from one pull request that is also listed as an issue.
func onlyShareNumber(a, b Item) bool {
	if a.Kind == b.Kind {
		return false
	}
	opened, known := a.First(Opened)
	alsoOpened, alsoKnown := b.First(Opened)
	timesDiffer := known && alsoKnown && !opened.Equal(alsoOpened)
	titlesDiffer := a.Title != "" && b.Title != "" && a.Title != b.Title
	return timesDiffer || titlesDiffer
}

// mergeItem fills what a lacks from b.
func mergeItem(a, b Item) Item {
	if b.Kind == Pull {
		a.Kind = Pull // GitHub lists pull requests among the issues too
	}
	a.Title = cmp.Or(a.Title, b.Title)
	a.Body = cmp.Or(a.Body, b.Body)
	a.Author = cmp.Or(a.Author, b.Author)
	a.URL = cmp.Or(a.URL, b.URL)
	a.Labels = union(a.Labels, b.Labels, itself)
	a.Files = union(a.Files, b.Files, itself)
	a.Renames = union(a.Renames, b.Renames, itself)
	a.Commits = union(a.Commits, b.Commits, strings.ToLower)
	if len(a.Hunks) == 0 {
		a.Hunks = b.Hunks
	}
	if len(a.Parents) == 0 {
		a.Parents = b.Parents
	}
	a.Authored = cmp.Or(a.Authored, b.Authored)
	if a.Kind == Commit && len(a.Events) > 0 {
		return a // a commit lands once
	}
	a.Events = sortedEvents(union(a.Events, b.Events, keyOfEvent))
	return a
}

type eventKey struct {
	kind EventType
	at   time.Time
	body string
}

func keyOfEvent(e Event) eventKey { return eventKey{e.Type, e.At.UTC().Round(0), e.Body} }

func sortedEvents(events []Event) []Event {
	byTime := func(a, b Event) int { return a.At.Compare(b.At) }
	if slices.IsSortedFunc(events, byTime) {
		return events
	}
	return slices.SortedStableFunc(slices.Values(events), byTime)
}

func itself[T comparable](v T) T { return v }

// union returns a followed by what b has beyond it. Equal values are matched one
// for one, so two identical comments in one list stay two.
func union[T any, K comparable](a, b []T, key func(T) K) []T {
	if len(b) == 0 {
		return a
	}
	unmatched := make(map[K]int, len(a))
	for _, v := range a {
		unmatched[key(v)]++
	}
	all := slices.Clip(a)
	for _, v := range b {
		if k := key(v); unmatched[k] > 0 {
			unmatched[k]--
		} else {
			all = append(all, v)
		}
	}
	return all
}
