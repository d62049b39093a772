package signature

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
)

// A Scope says over what, and how, a signature is scored. Only Window is required.
type Scope struct {
	_      [0]func()
	Window churn.Window
	// Cutoff is when the class's fix merged. Only later events count.
	Cutoff time.Time
	// Fix is the pull request or commit that fixed the class. It never counts
	// after the cutoff. By default it is the one that merged at the cutoff.
	Fix churn.Ref
	// Umbrella is the class's umbrella issue. A reference to it is a link.
	Umbrella churn.Ref
	// Recurrences are counted as members, whatever their signals. Unlike the listed
	// items, they give no link to others.
	Recurrences []churn.Ref
	// Weights are the default ones unless set here. Those in the signature only
	// record how it was filed.
	Weights churn.Weights
	// MaxAdjacent limits the list of adjacent items: 0 is no limit, and below 0
	// none are looked for. The score is the same either way.
	MaxAdjacent int
}

// Query returns what a source must read for a re-score of s: the window, and
// every listed item however old.
func (s Signature) Query(scope Scope) churn.Query {
	refs := slices.Concat(s.Issues, s.Commits)
	if !scope.Fix.IsZero() {
		refs = append(refs, scope.Fix)
	}
	return churn.Query{Window: scope.Window, Refs: refs, Candidate: s.candidate(scope)}
}

// candidate picks the items whose files can matter. Files give one signal at
// most, so an item that is not listed also needs an error or a link.
func (s Signature) candidate(scope Scope) func(churn.Item) bool {
	numbers, commits := map[int]bool{scope.Umbrella.Number: true}, map[string]bool{}
	for _, ref := range s.Issues {
		numbers[ref.Number] = true
	}
	for _, ref := range s.Commits {
		commits[history.Prefix(ref.SHA)] = true
	}
	signals := func(t string) bool {
		quotes := slices.ContainsFunc(s.Errors, func(message string) bool { return strings.Contains(t, message) })
		return quotes || slices.ContainsFunc(text.References(t), func(r text.Reference) bool {
			return r.Number > 0 && numbers[r.Number] || commits[history.Prefix(r.SHA)]
		})
	}
	return func(it churn.Item) bool {
		// What has landed may close an issue or share its commits' signals.
		_, merged := it.First(churn.Merged)
		return merged || it.Kind == churn.Commit || signals(it.Title) || signals(it.Body) ||
			slices.ContainsFunc(it.Events, func(e churn.Event) bool { return signals(e.Body) })
	}
}

// Rescore scores the class that sig identifies. It is pure, and the order of the
// activity's items and events changes nothing.
//
// An event is in the interval if it is in the window, both ends included, and
// strictly after the cutoff. Nothing after the window's end has any effect.
//
// An item that sig lists is a member. Any other needs two of these signals, and
// with one it is adjacent:
//
//   - path: it changed a file in Paths, or its text names one. A pull request also
//     has its commits' files, and an issue those of the changes that close it.
//   - error: its text holds one of Errors.
//   - link: its text refers to a listed item or to the umbrella, or it is a listed
//     pull request's commit or a listed commit's pull request.
//
// A pull request and its commits share their error and link signals, as do a
// merge and the commits that it brought in. Umbrellas are never members.
//
// The counts are taken over the members, in the interval:
//
//   - reopens: reopenings of issues.
//   - repeat fixes: fix commits, less one. A merged pull request with a fix's
//     title is one fix if none of its commits is.
//   - reverts: counted as fixes are, without the "less one".
//   - size: members with any event but a closing. A pull request and its commits are one.
//   - comments: all of them, bots' included.
//   - open days: whole days that the oldest member still open at the window's end
//     has been open in the interval.
//
// A count that the source could not measure stays not measured.
func Rescore(sig Signature, activity *churn.Activity, scope Scope) (*Result, error) {
	scorer, err := NewScorer(activity, scope.Window)
	if err != nil {
		return nil, err
	}
	return scorer.Rescore(sig, scope)
}

// A Scorer re-scores any number of signatures against one activity and window,
// and reads their text only once. It is safe for concurrent use.
type Scorer struct{ holder }

type holder = history.Holder

// NewScorer prepares activity, which must not change while the Scorer is in use.
func NewScorer(activity *churn.Activity, window churn.Window) (*Scorer, error) {
	index, err := history.New(activity, window)
	if err != nil {
		return nil, err
	}
	return history.Give(&Scorer{}, index), nil
}

// Rescore is [Rescore]. The scope's Window must be the Scorer's, or zero.
func (s *Scorer) Rescore(sig Signature, scope Scope) (*Result, error) {
	index := history.Held(s.holder)
	if index == nil {
		return nil, errors.New("the Scorer was not made by NewScorer")
	}
	window := index.Window()
	switch {
	case !scope.Window.IsZero() && scope.Window.String() != window.String():
		return nil, fmt.Errorf("the scope's window is %s, but the Scorer was made for %s", scope.Window, window)
	case slices.Contains(sig.Errors, "") || slices.Contains(sig.Paths, ""):
		return nil, errors.New(errorPrefix + "its paths or errors hold an empty string, which would match everything")
	}
	if err := scope.Weights.Validate(); err != nil {
		return nil, err
	}
	scope.Window = churn.Window{Start: window.Start.UTC(), End: window.End.UTC()}
	m := newMatcher(index, sig, scope)
	members := m.members()
	t := newTally(index, scope, members)
	result := &Result{
		Cluster: sig.Cluster, Window: scope.Window, Cutoff: scope.Cutoff.UTC(), Signals: t.signals,
		Members: make([]Member, len(members)), Adjacent: []Member{}, Missing: m.missing,
		Gaps: append([]churn.Gap{}, index.Activity().Gaps...),
	}
	result.LowerBound = !result.Signals.Complete() || len(result.Gaps) > 0
	for i, e := range members {
		result.Members[i] = m.describe(e)
		result.Members[i].Earned = append(result.Members[i].Earned, t.earned[e]...)
	}
	for _, e := range m.adjacent(scope.MaxAdjacent) {
		result.Adjacent = append(result.Adjacent, m.describe(e))
	}
	return result, nil
}
