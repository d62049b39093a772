package history

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
)

// maxRenames bounds how many times one file is followed.
const maxRenames = 16

type move struct {
	at   time.Time
	name string
}

// renames are the moves in the window, each list oldest first.
type renames struct{ to, from map[string][]move }

func (x *Index) findRenames() renames {
	r := renames{map[string][]move{}, map[string][]move{}}
	for _, e := range x.entries {
		if e.Kind != churn.Commit || !e.Active {
			continue
		}
		for _, moved := range e.Renames {
			r.to[moved.From] = append(r.to[moved.From], move{e.At, moved.To})
			r.from[moved.To] = append(r.from[moved.To], move{e.At, moved.From})
		}
	}
	return r
}

// follow returns the name at the window's end of the file that was called name
// at the given time, and its other names.
func (r renames) follow(name string, at time.Time) (current string, others []string) {
	current = name
	for when := at; len(others) < maxRenames; {
		i := slices.IndexFunc(r.to[current], func(m move) bool { return !m.at.Before(when) && !slices.Contains(others, m.name) })
		if i < 0 {
			break
		}
		next := r.to[current][i]
		others, current, when = append(others, current), next.name, next.at
	}
	for earlier, when := name, at; len(others) < 2*maxRenames; {
		moves := r.from[earlier]
		i, _ := slices.BinarySearchFunc(moves, when.Add(1), func(m move, t time.Time) int { return m.at.Compare(t) })
		if i == 0 || slices.Contains(others, moves[i-1].name) {
			break
		}
		earlier, when = moves[i-1].name, moves[i-1].at
		others = append(others, earlier)
	}
	return current, others
}

func (x *Index) assignFiles() {
	moves := x.findRenames()
	for _, e := range x.entries {
		// A merge that is not one change has no files of its own.
		alone := len(e.Unit.Entries) == 1 || len(e.Commits) == 0 && e.Unit.Head.Kind != churn.Pull
		if alone && e.IsMerge() && len(e.Parents) > 1 {
			continue
		}
		e.Changed = slices.Grow(e.Changed, len(e.Files))
		for _, file := range e.Files {
			current, others := moves.follow(file, e.At)
			e.Changed, e.Aliases = append(e.Changed, current), append(e.Aliases, others...)
		}
		for _, moved := range e.Renames {
			e.Aliases = append(e.Aliases, moved.From, moved.To)
		}
	}
	for _, e := range x.entries {
		if e.Unit.Head != e {
			e.Unit.Head.inherit(e)
		}
	}
	x.settleFiles()
	x.findClosings()
	x.settleFiles()

	x.touching = make(map[string][]*Entry, len(x.entries))
	for _, e := range x.entries {
		for _, file := range slices.Concat(e.Changed, e.Aliases) {
			x.touching[file] = append(x.touching[file], e)
		}
	}
	x.paths = slices.Sorted(maps.Keys(x.touching))
}

func (e *Entry) inherit(from *Entry) {
	e.Changed, e.Aliases = append(e.Changed, from.Changed...), append(e.Aliases, from.Aliases...)
}

func (x *Index) settleFiles() {
	for _, e := range x.entries {
		slices.Sort(e.Changed)
		slices.Sort(e.Aliases)
		e.Changed = slices.Compact(e.Changed)
		e.Aliases = slices.DeleteFunc(slices.Compact(e.Aliases), func(name string) bool {
			_, current := slices.BinarySearch(e.Changed, name)
			return current
		})
	}
}

// findClosings gives each issue the files of the changes that say they close it.
func (x *Index) findClosings() {
	for _, e := range x.entries {
		if _, landed := e.Landed(x.window.End); !landed {
			continue
		}
		for _, c := range e.Cites {
			issue := x.byRef[c.Ref]
			if !c.Closes || issue == nil || issue.Kind != churn.Issue {
				continue
			}
			if n := len(issue.ClosedBy); n == 0 || issue.ClosedBy[n-1] != e {
				issue.ClosedBy = append(issue.ClosedBy, e)
				issue.inherit(e)
			}
		}
	}
}

// Touching returns the lists of entries that changed path or, if it ends in a
// slash, a file under it. Each list is oldest first.
func (x *Index) Touching(path string) [][]*Entry {
	if !strings.HasSuffix(path, "/") {
		return [][]*Entry{x.touching[path]}
	}
	var lists [][]*Entry
	for i, _ := slices.BinarySearch(x.paths, path); i < len(x.paths) && strings.HasPrefix(x.paths[i], path); i++ {
		lists = append(lists, x.touching[x.paths[i]])
	}
	return lists
}

// Paths returns every file that an entry changed, sorted.
func (x *Index) Paths() []string { return x.paths }

// Touches reports whether e changed path or, if it ends in a slash, a file under it.
func (e *Entry) Touches(path string) bool {
	for _, files := range [][]string{e.Changed, e.Aliases} {
		i, exact := slices.BinarySearch(files, path)
		if exact || strings.HasSuffix(path, "/") && i < len(files) && strings.HasPrefix(files[i], path) {
			return true
		}
	}
	return false
}
