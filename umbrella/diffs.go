package umbrella

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/lex"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

// A diff is what a member changed, under today's names of the files.
type diff struct {
	// Files leave out its tests, unless it changed only those and CI, the most
	// changed first. None is generated.
	Files []string
	tests []place
	hunks []hunk // in files
}

// A place is a file, and if it is known, a function in it.
type place struct{ path, Function string }

// A hunk has only the lines of some substance, trimmed.
type hunk struct {
	place
	removed, added []string
	// line is where an added line stands today, or 0.
	line int
}

// A rewrite is a change that removed lines which an earlier one had added.
type rewrite struct {
	earlier, later *symptom
	lines          int
	example        string // a line that does something, if there is one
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
	for _, s := range slices.Backward(c.Symptoms) {
		if s.landed {
			s.diff = c.today.readDiff(s, latestName)
		}
	}
	for _, s := range c.Symptoms {
		key := fmt.Sprint(s.hunks)
		if original := originals[key]; original != nil && !s.revert {
			s.CopyOf, s.fix, s.hunks = original, false, nil
		} else if len(s.hunks) > 0 {
			originals[key] = s
		}
	}
	c.Fixes = onlyFixes(c.Symptoms)
}

var testName = lazy.Regexp(`^\s*(?:func|(?:async )?def|(?:public )?void) ([Tt]est\w+)`)

func (t *tree) readDiff(s *symptom, latestName func(string) string) (d diff) {
	// A merge has the files of all its commits, members or not.
	parts := s.commits()
	if len(parts) == 0 {
		parts = s.entries
	}
	files := mapped(flatMapped(parts, func(e *history.Entry) []string { return e.Files }), latestName)
	files = where(slices.Compact(slices.Sorted(slices.Values(files))), t.isTarget)
	tests := where(files, filerole.IsTestFile)
	if d.Files = files; slices.ContainsFunc(files, isProduct) {
		d.Files = slices.DeleteFunc(files, filerole.IsTestFile)
	}
	hunks := flatMapped(parts, func(e *history.Entry) []churn.Hunk { return e.Hunks })
	renamed := strings.NewReplacer(flatMapped(hunks, renamedFunction)...)
	for _, h := range hunks {
		h.Path = latestName(h.Path)
		if slices.Contains(tests, h.Path) {
			for _, line := range append(slices.Clip(h.Added), h.Function) {
				if m := testName().FindStringSubmatch(line); m != nil && m[1] != "TestMain" {
					d.tests = append(d.tests, place{h.Path, m[1]})
					break
				}
			}
		}
		kept := hunk{added: where(mapped(h.Added, strings.TrimSpace), isCode), removed: where(mapped(h.Removed, strings.TrimSpace), isCode)}
		if slices.Contains(d.Files, h.Path) && !slices.Equal(kept.added, mapped(kept.removed, renamed.Replace)) { // it does more than rename
			kept.place, kept.line = t.locate(h, kept.added)
			d.hunks = append(d.hunks, kept)
		}
	}
	_, counts := byCount(mapped(d.hunks, func(h hunk) string { return h.path }))
	slices.SortStableFunc(d.Files, func(a, b string) int { return counts[b] - counts[a] })
	d.tests = append(d.tests, mapped(tests, func(path string) place { return place{path: path} })...)
	return d
}

// renamedFunction returns the old and the new name of a function whose first line ends a hunk, each with its bracket.
func renamedFunction(h churn.Hunk) []string {
	names := mapped(slices.Concat(last(1, h.Removed), last(1, h.Added)), lex.FunctionName)
	if len(names) < 2 || slices.Contains(names, "") || strings.ContainsAny(last(1, h.Added)[0][:1], " \t") {
		return nil
	}
	return []string{names[0] + "(", names[1] + "("}
}

func isProduct(path string) bool { return !filerole.IsTestFile(path) && !filerole.IsCIFile(path) }

var importLine = lazy.Regexp(`^(?:import|#include|use|from \S+ import) |= require\(`)

// isCode tells a trimmed line from a comment, prose, an import, a brace or an "else".
func isCode(line string) bool {
	const shortest, longest, proseGaps = 7, 400, 4
	isProse := lex.IsComment(line) || strings.Count(line, " ") >= proseGaps && !strings.ContainsAny(line, "(=;:{[&|")
	return len(line) >= shortest && len(line) <= longest && !isProse && !importLine().MatchString(line)
}

// findFocus looks for a function that is still there, and that half or more of the fixes changed.
// One that was reverted does not count, or it would count twice once it has landed again.
func (c *class) findFocus() {
	for _, at := range distinct(flatMapped(c.Fixes, (*symptom).places)) {
		changers := where(c.Fixes, func(s *symptom) bool { return !s.reverted && slices.Contains(s.places(), at) })
		isCommon := len(changers) > max(1, len(c.Focused)) && 2*len(changers) >= len(c.Fixes)
		if isCommon && at.Function != "" && c.today.has(at) {
			c.Focus, c.Focused = at, changers
		}
	}
}

func (s *symptom) places() []place { return mapped(s.hunks, func(h hunk) place { return h.place }) }

// rewrites returns them with the largest first.
func rewrites(changes []*symptom) (all []*rewrite) {
	type lineAt struct {
		place
		line string
	}
	authors := map[lineAt]*symptom{}
	for _, later := range changes {
		of := map[*symptom]*rewrite{}
		for _, h := range later.hunks {
			for _, line := range where(h.removed, func(line string) bool { return !slices.Contains(h.added, line) }) {
				if earlier := authors[lineAt{h.place, line}]; earlier != nil && earlier != later {
					r := cmp.Or(of[earlier], &rewrite{earlier: earlier, later: later})
					of[earlier], r.lines, all = r, r.lines+1, append(all, r)
					if r.example == "" && strings.ContainsAny(line, "(=<>") && (isProduct(h.path) || !slices.ContainsFunc(later.Files, isProduct)) {
						r.example = line
					}
				}
			}
			for _, line := range h.added {
				authors[lineAt{h.place, line}] = later
			}
		}
	}
	all = distinct(all)
	slices.SortStableFunc(all, func(a, b *rewrite) int { return b.lines - a.lines })
	return all
}

// changedFiles returns those that the class changed, the most often first.
func (c *class) changedFiles() (ranked []string, counts map[string]int) {
	return byCount(flatMapped(c.changes(), func(s *symptom) []string { return s.Files }))
}
