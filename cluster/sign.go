package cluster

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
)

const (
	maxPaths  = 16
	maxErrors = 4
	// membersPerStranger is how many members a signature must recognise for each other item that it admits.
	membersPerStranger = 12
	// maxHolders is how many items of the history may hold a symptom or an error of a signature.
	maxHolders = 300
	// holdersPerMember is that limit for other words, for each member. It keeps out such as "first" or "path".
	holdersPerMember = 5
)

// tally counts the cases that have each key.
func tally(cases []*likeness.Case, keys func(*likeness.Case) []string) (counts map[string]int, mostFirst []string) {
	counts = map[string]int{}
	for _, c := range cases {
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys(c)))) {
			counts[key]++
		}
	}
	return counts, slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

// A trial tries signatures on the history, as if they listed nothing: an item
// then needs both a path and a string.
type trial struct {
	// own are the members, but for pull requests with fixes of other bugs, which a string would bring in.
	own     map[*history.Unit]bool
	holders map[string][]*history.Entry
	// citing are the items that refer to a member, and so need only a path.
	citing []*history.Entry
}

// sign chooses the paths and strings that recognise most of a class's cases, and
// few other items, so that the signature can match the next bug.
func (c *class) sign(corpus *likeness.Corpus) (paths, literals []string) {
	cases := c.Cases
	t := trial{own: map[*history.Unit]bool{}, holders: map[string][]*history.Entry{}}
	for _, member := range cases {
		t.own[member.Unit] = len(c.parts(member)) == len(member.Parts)
		t.citing = append(t.citing, corpus.Index.Citing(member.ID)...)
	}
	candidates := slices.DeleteFunc(corpus.Literals(cases), func(literal string) bool {
		most := holdersPerMember * len(cases)
		if len(evidence.Symptoms(literal)) > 0 || slices.ContainsFunc(cases, func(member *likeness.Case) bool { return slices.Contains(member.Errors, literal) }) {
			most = maxHolders + 2*len(cases)
		}
		for e := range corpus.Index.Containing(literal) {
			if t.holders[literal] = append(t.holders[literal], e); len(t.holders[literal]) > most {
				return true
			}
		}
		return false
	})
	paths = files(cases)
	literals = t.chooseLiterals(paths, candidates)
	if len(literals) > 0 {
		paths = t.widen(paths, literals, cases)
	}
	return slices.Sorted(slices.Values(paths)), slices.Sorted(slices.Values(literals))
}

// files returns those that the cases share and, for a case with none of them, its own.
func files(cases []*likeness.Case) []string {
	// A report names whatever its log does.
	if changes := slices.DeleteFunc(slices.Clone(cases), (*likeness.Case).IsReport); len(changes) > 0 {
		cases = changes
	}
	counts, ranked := tally(cases, signablePlaces)
	var chosen []string
	for _, file := range ranked {
		needed := slices.ContainsFunc(cases, func(c *likeness.Case) bool {
			places := signablePlaces(c)
			return slices.Contains(places, file) && !slices.ContainsFunc(places, func(p string) bool { return slices.Contains(chosen, p) })
		})
		if len(chosen) == maxPaths {
			break
		} else if needed || counts[file] > 1 && counts[file]*3 >= len(cases) {
			chosen = append(chosen, file)
		}
	}
	return chosen
}

// signablePlaces returns the files of c that a signature may hold: its tests only if it has no others.
func signablePlaces(c *likeness.Case) []string {
	all := slices.DeleteFunc(slices.Clone(c.Places), func(file string) bool { return !text.InRepository(file) })
	if product := slices.DeleteFunc(slices.Clone(all), filerole.IsTestFile); len(product) > 0 {
		return product
	}
	return all
}

// inPaths returns those of entries that have the path signal.
func inPaths(entries []*history.Entry, paths []string) []*history.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *history.Entry) bool {
		touches := func(p string) bool { return e.Touches(p) || e.Unit.Head.Touches(p) }
		return !slices.ContainsFunc(paths, touches) && !slices.ContainsFunc(paths, func(p string) bool { return text.NamesPath(e.Text, p) })
	})
}

// count tells the members from the strangers among the entries that a signature matches.
func (t trial) count(matched []*history.Entry) (members, strangers int) {
	seen := map[*history.Unit]bool{}
	for _, e := range matched {
		unit := e.Root().Unit
		switch {
		case seen[unit] || e.Bookkeeping:
		case t.own[unit]:
			members++
		default:
			strangers++
		}
		seen[unit] = true
	}
	return members, strangers
}

// chooseLiterals adds, one at a time, the string that gains most.
func (t trial) chooseLiterals(paths, candidates []string) (chosen []string) {
	matches := map[string][]*history.Entry{}
	for _, literal := range candidates {
		matches[literal] = inPaths(t.holders[literal], paths)
	}
	var matched []*history.Entry
	for worth := 1; len(chosen) < maxErrors; {
		best := ""
		for _, literal := range candidates {
			members, strangers := t.count(slices.Concat(matched, matches[literal]))
			if members-2*strangers > worth && strangers*membersPerStranger <= members {
				best, worth = literal, members-2*strangers
			}
		}
		if best == "" {
			break
		}
		chosen, matched = append(chosen, best), append(matched, matches[best]...)
	}
	return chosen
}

// widen puts a directory in place of its files where that admits few more
// strangers: the next bug is often in a file that has had none.
func (t trial) widen(paths, literals []string, cases []*likeness.Case) []string {
	inDir := map[string]map[string]bool{}
	for _, c := range cases {
		for _, file := range signablePlaces(c) {
			for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
				if inDir[dir+"/"] == nil {
					inDir[dir+"/"] = map[string]bool{}
				}
				inDir[dir+"/"][file] = true
			}
		}
	}
	_, citingBefore := t.count(inPaths(t.citing, paths))
	signalled := slices.Clone(t.citing)
	for _, literal := range literals {
		signalled = append(signalled, t.holders[literal]...)
	}
	// The deepest come first, and a parent is tried only if it holds more files.
	for _, dir := range slices.SortedFunc(maps.Keys(inDir), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		rest := slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return strings.HasPrefix(p, dir) })
		addsNothing := slices.ContainsFunc(paths, func(p string) bool { return strings.HasPrefix(p, dir) && len(inDir[p]) == len(inDir[dir]) })
		if len(inDir[dir]) < 2 || addsNothing {
			continue
		}
		wider := append(slices.Clip(rest), dir)
		if members, strangers := t.count(inPaths(signalled, wider)); (strangers-citingBefore)*membersPerStranger <= members && len(wider) <= maxPaths {
			paths = wider
		}
	}
	return paths
}
