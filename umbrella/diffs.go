package umbrella

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/sites"
	"github.com/whackamole/whackamole/internal/lex"
	"github.com/whackamole/whackamole/internal/text"
)

// A diff is what a member changed, under today's names of the files.
type diff struct {
	// files are its code, or its tests if it changed nothing else, the most
	// changed first. None is generated.
	files []string
	tests []place
	hunks []hunk // in files
}

// A place is a file, and if it is known, a function in it.
type place struct{ path, function string }

// A hunk has only the lines of some substance that did not merely move, trimmed.
type hunk struct {
	place
	removed, added []string
	// line is where an added line stands today, or 0.
	line int
}

// A spot is a place, and the fixes that changed it.
type spot struct {
	place
	fixes []*symptom
}

// A rewrite is a change that removed lines which an earlier one had added.
type rewrite struct {
	earlier, later *symptom
	path           string
	lines          []string
}

func (c *class) readDiffs() {
	renamed := map[string]string{}
	for _, entry := range c.index.Entries() {
		for _, r := range entry.Renames {
			renamed[r.From] = r.To
			delete(renamed, r.To) // so that there is no cycle
		}
	}
	latestName := func(path string) string {
		for renamed[path] != "" {
			path = renamed[path]
		}
		return path
	}
	originals := map[string]*symptom{}
	// The newest go first, as only so many of today's files are read.
	for _, s := range slices.Backward(c.symptoms) {
		if s.landed {
			s.diff = c.today.readDiff(s, latestName)
		}
	}
	for _, s := range c.symptoms {
		key := fmt.Sprint(s.hunks)
		if original := originals[key]; original != nil && !s.revert {
			s.copyOf, s.fix, s.hunks = original, false, nil
		} else if len(s.hunks) > 0 {
			originals[key] = s
		}
	}
	c.functions = sharedFunctions(onlyFixes(c.symptoms))
	c.rewrites = rewrites(c.symptoms)
}

var testName = regexp.MustCompile(`^\s*(?:func|(?:async )?def|(?:public )?void) ([Tt]est\w+)`)

func (t *tree) readDiff(s *symptom, latestName func(string) string) (d diff) {
	var (
		files []string
		hunks []churn.Hunk
	)
	// A merge has the files of all its commits, members or not.
	parts := s.commits()
	if len(parts) == 0 {
		parts = s.entries
	}
	for _, entry := range parts {
		files, hunks = append(files, mapped(entry.Files, latestName)...), append(hunks, entry.Hunks...)
	}
	files = where(slices.Compact(slices.Sorted(slices.Values(files))), t.isTarget)
	tests := where(files, text.IsTestFile)
	if d.files = files; len(tests) < len(files) {
		d.files = slices.DeleteFunc(files, text.IsTestFile)
	}
	balance := map[string]int{}
	for _, h := range hunks {
		for _, line := range h.Added {
			balance[strings.TrimSpace(line)]++
		}
		for _, line := range h.Removed {
			balance[strings.TrimSpace(line)]--
		}
	}
	for _, h := range hunks {
		h.Path = latestName(h.Path)
		for _, line := range append(slices.Clip(h.Added), h.Function) {
			if m := testName.FindStringSubmatch(line); m != nil && slices.Contains(tests, h.Path) {
				d.tests = append(d.tests, place{h.Path, m[1]})
				break
			}
		}
		kept := hunk{
			added:   where(mapped(h.Added, strings.TrimSpace), func(line string) bool { return balance[line] > 0 && isCode(line) }),
			removed: where(mapped(h.Removed, strings.TrimSpace), func(line string) bool { return balance[line] < 0 && isCode(line) }),
		}
		if slices.Contains(d.files, h.Path) && len(kept.added)+len(kept.removed) > 0 {
			kept.place, kept.line = t.locate(h, kept.added)
			d.hunks = append(d.hunks, kept)
		}
	}
	_, counts := byCount(mapped(d.hunks, func(h hunk) string { return h.path }))
	slices.SortStableFunc(d.files, func(a, b string) int { return counts[b] - counts[a] })
	for _, path := range tests {
		d.tests = append(d.tests, place{path: path})
	}
	return d
}

var importLine = regexp.MustCompile(`^(?:import|#include|use|from \S+ import) `)

// isCode tells a trimmed line from a comment, prose, an import, a brace or an "else".
func isCode(line string) bool {
	const shortest, longest, proseGaps = 7, 400, 4
	isProse := lex.IsComment(line) || strings.Count(line, " ") >= proseGaps && !strings.ContainsAny(line, "(=;:{[&|")
	return len(line) >= shortest && len(line) <= longest && !isProse && !importLine.MatchString(line)
}

func sharedFunctions(fixes []*symptom) (shared []spot) {
	by := map[place][]*symptom{}
	for _, s := range fixes {
		for _, h := range s.hunks {
			if h.function != "" && !slices.Contains(by[h.place], s) {
				by[h.place] = append(by[h.place], s)
			}
		}
	}
	for at, changers := range by {
		if len(changers) > 1 {
			shared = append(shared, spot{at, changers})
		}
	}
	slices.SortFunc(shared, func(a, b spot) int {
		return cmp.Or(len(b.fixes)-len(a.fixes), cmp.Compare(a.path, b.path), cmp.Compare(a.function, b.function))
	})
	return shared
}

func rewrites(changes []*symptom) (all []rewrite) {
	// A short line may stand twice in a file, so it must be in the same function too.
	type lineKey struct {
		place
		line string
	}
	key := func(h hunk, line string) lineKey {
		const distinct = 30
		if len(line) >= distinct {
			h.function = ""
		}
		return lineKey{h.place, line}
	}
	authors := map[lineKey]*symptom{}
	for _, later := range changes {
		at := map[*symptom]int{}
		for _, h := range later.hunks {
			for _, line := range h.removed {
				earlier := authors[key(h, line)]
				if earlier == nil {
					continue
				}
				if _, seen := at[earlier]; !seen {
					at[earlier], all = len(all), append(all, rewrite{earlier: earlier, later: later, path: h.path})
				}
				if r := &all[at[earlier]]; r.path == h.path {
					r.lines = append(r.lines, line)
				}
			}
		}
		for _, h := range later.hunks {
			for _, line := range h.added {
				authors[key(h, line)] = later
			}
		}
	}
	return all
}

// byCount returns the distinct values, the most frequent first.
func byCount(values []string) (ranked []string, counts map[string]int) {
	counts = map[string]int{}
	for _, value := range values {
		counts[value]++
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }), counts
}

// changedFiles returns those that the class changed, the most often first.
func (c *class) changedFiles() (ranked []string, counts map[string]int) {
	var changed []string
	for _, s := range c.changes() {
		changed = append(changed, s.files...)
	}
	return byCount(changed)
}

// targets returns the files that the work will touch: those with sites, or else
// those that the class changed. Tests are among them only if there is nothing else.
func (c *class) targets() []string {
	if found := c.sites(); len(found) > 0 {
		return distinct(mapped(found, func(s sites.Site) string { return s.Path }))
	}
	files, counts := c.changedFiles()
	for _, keep := range []func(string) bool{
		func(path string) bool { return !c.today.file(path).gone },
		func(path string) bool { return !text.IsTestFile(path) },
		// One fix may touch many files that have no part in the class.
		func(path string) bool { return counts[path] > 1 },
	} {
		if kept := where(files, keep); len(kept) > 0 {
			files = kept
		}
	}
	return files
}
