package signature

import (
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
)

// A matcher finds the signals that items have against one signature. Errors and
// links come from the index. Paths, which far more items share, are tested only
// on the items that have another signal.
type matcher struct {
	index    *history.Index
	paths    []string
	umbrella *history.Entry
	listed   map[*history.Entry]bool
	given    map[*history.Entry]bool // the listed ones, and the scope's recurrences
	missing  []churn.Ref
	errors   map[*history.Unit]string
	links    map[*history.Unit]string
}

func newMatcher(index *history.Index, sig Signature, scope Scope) *matcher {
	m := &matcher{
		index: index, umbrella: index.Find(scope.Umbrella), missing: []churn.Ref{},
		listed: map[*history.Entry]bool{}, errors: map[*history.Unit]string{}, links: map[*history.Unit]string{},
	}
	for _, p := range sig.Paths {
		m.paths = append(m.paths, cleanPath(p))
	}
	for _, message := range sig.Errors {
		for e := range index.Containing(message) {
			note(m.errors, e.Unit, message)
		}
	}
	listed := slices.Concat(sig.Issues, sig.Commits)
	for _, ref := range listed {
		if e := index.Find(ref); e != nil {
			m.listed[e] = true
		} else {
			m.missing = append(m.missing, ref)
		}
		if unit := index.UnitOf(ref); unit != nil && unit.Head.Kind != churn.Issue {
			note(m.links, unit, ref.Short())
		}
	}
	m.given = maps.Clone(m.listed)
	for _, ref := range scope.Recurrences {
		if e := index.Find(ref); e != nil {
			m.given[e], m.given[e.Unit.Head] = true, true
		}
	}
	if !scope.Umbrella.IsZero() {
		listed = append(listed, scope.Umbrella)
	}
	for _, ref := range listed {
		for _, e := range index.Citing(ref) {
			note(m.links, e.Unit, ref.Short())
		}
	}
	return m
}

// cleanPath drops a leading "./" and doubled slashes, and keeps a trailing slash.
func cleanPath(p string) string {
	if strings.HasSuffix(p, "/") {
		return path.Clean(p) + "/"
	}
	return path.Clean(p)
}

// note keeps the first reason for a signal, which counts once however often it matches.
func note(signals map[*history.Unit]string, unit *history.Unit, reason string) {
	if signals[unit] == "" {
		signals[unit] = reason
	}
}

func (m *matcher) pathOf(e *history.Entry) string {
	for _, p := range m.paths {
		if e.Touches(p) || text.NamesPath(e.Text, p) {
			return p
		}
	}
	return ""
}

func (m *matcher) matches(e *history.Entry) []Match {
	found := []Match{}
	for _, match := range []Match{{Signal: Path, Value: m.pathOf(e)}, {Signal: Error, Value: m.errors[e.Unit]}, {Signal: Link, Value: m.links[e.Unit]}} {
		if match.Value != "" {
			found = append(found, match)
		}
	}
	return found
}

func (m *matcher) isMember(e *history.Entry) bool {
	const signalsNeeded = 2
	if e.Bookkeeping || e == m.umbrella {
		return false
	}
	return m.given[e] || m.inPlay(e) && len(m.matches(e)) >= signalsNeeded
}

// inPlay leaves out what cannot earn a point, and so is in one source's answer
// and not in another's.
func (m *matcher) inPlay(e *history.Entry) bool {
	return e.Active || e.OpenAt(m.index.Window().End)
}

// signalled returns the entries that have an error or a link, oldest first.
func (m *matcher) signalled() []*history.Entry {
	entries := slices.Collect(maps.Keys(m.given))
	for _, units := range []map[*history.Unit]string{m.errors, m.links} {
		for unit := range units {
			entries = append(entries, unit.Entries...)
		}
	}
	slices.SortFunc(entries, history.ByOrder)
	return slices.Compact(entries)
}

// members returns the members, oldest first.
func (m *matcher) members() []*history.Entry {
	return slices.DeleteFunc(m.signalled(), func(e *history.Entry) bool { return !m.isMember(e) })
}

// adjacent returns the items in the window with one signal, oldest first. Under
// a limit, those with an error or a link have the first claim.
func (m *matcher) adjacent(limit int) []*history.Entry {
	if limit < 0 {
		return nil
	}
	found := map[*history.Entry]bool{}
	for e := range m.withAnySignal() {
		if e.Active && !found[e] && !e.Bookkeeping && e != m.umbrella && !m.isMember(e) {
			if found[e] = true; len(found) == limit {
				break
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), history.ByOrder)
}

// withAnySignal yields every entry that has a signal, some more than once.
func (m *matcher) withAnySignal() iter.Seq[*history.Entry] {
	return func(yield func(*history.Entry) bool) {
		lists := [][]*history.Entry{m.signalled()}
		for _, p := range m.paths {
			lists = append(lists, m.index.Touching(p)...)
		}
		for _, list := range lists {
			for _, e := range list {
				if !yield(e) {
					return
				}
			}
		}
		for _, p := range m.paths {
			for e := range m.index.Containing(text.PathAnchor(p)) {
				if text.NamesPath(e.Text, p) && !yield(e) {
					return
				}
			}
		}
	}
}

func (m *matcher) describe(e *history.Entry) Member {
	member := Member{
		ID: e.ID, Kind: e.Kind, Title: e.Subject, Author: e.Author, URL: e.URL, At: e.At,
		Listed: m.listed[e], Matches: m.matches(e), Earned: []Earning{},
	}
	if at, landed := e.Landed(m.index.Window().End); landed {
		member.At = at
	}
	if head := e.Unit.Head; head != e {
		member.PartOf = head.ID
	}
	return member
}
