package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/redact"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

// variables names each thing in which a probe differs from the loop.
func (s *step) variables(command []string) (variables []string) {
	for _, setting := range slices.Sorted(maps.Values(settings(s.Env))) {
		if name, _, _ := strings.Cut(setting, "="); settings(s.state.Env)[name] != setting {
			variables = append(variables, "the setting "+escape.Line(store.Redact(store.SecretsOf(nil, s.Env).Redact(setting))))
		}
	}
	if max(s.Parallel, 1) != max(s.state.Parallel, 1) {
		variables = append(variables, fmt.Sprintf("%d runs at once", s.Parallel))
	}
	if s.Timeout.Milliseconds() != s.state.TimeoutMS {
		variables = append(variables, "a timeout of "+s.Timeout.String())
	}
	archive := s.archive()
	words := func(command []string) []string { return strings.Fields(form.Line(command)) }
	shown := append(words(store.RedactArgs(command, s.Env)), words(store.RedactArgs(s.Loop.Command, s.Env))...)
	for _, e := range diffLines(archive.Tree, words(s.Loop.Command), words(command)) {
		if len(e.added) == 0 {
			e.added = e.removed
		}
		if slices.ContainsFunc(e.added, func(word string) bool { return !slices.Contains(shown, word) }) {
			e.added = []string{redact.Mark} // away from its flag, nothing would tell that it is a secret
		}
		variables = append(variables, "the command at "+strconv.Quote(strings.Join(e.added, " ")))
	}
	return append(variables, s.changedPlaces(archive)...)
}

// settings returns the last setting of each name.
func settings(env []string) map[string]string {
	values := map[string]string{}
	for _, setting := range env {
		name, _, _ := strings.Cut(setting, "=")
		values[name] = setting
	}
	return values
}

// An edit is a run of changed lines.
type edit struct {
	place          string
	at             int // the index of its first line in the new text
	added, removed []string
}

// Beyond these limits a file, or each file, counts as one place.
const (
	maxDiffedSize  = 4 << 20
	maxDiffedFiles = 50
)

// changedPlaces names the independent changes to the code since the loop ran.
func (s *step) changedPlaces(archive worktree.Archive) []string {
	base, err := archive.Load(s.state.Code)
	if err != nil {
		s.Fail(fmt.Errorf("the code that the loop ran on is not known, so run the loop again: %w", err))
	}
	changed := slices.DeleteFunc(worktree.Changed(base, archive.Tree.Snapshot()), func(name string) bool {
		return slices.Contains(s.state.Generated, name) || worktree.IsSpec(name)
	})
	if len(changed) > maxDiffedFiles {
		return changed
	}
	var edits []edit
	known := map[string]bool{}
	for _, name := range changed {
		before, beforeErr := archive.Content(base, name)
		after, afterErr := store.ReadFile(archive.Tree.Path(name), maxDiffedSize)
		if beforeErr != nil || afterErr != nil || len(before) > maxDiffedSize || strings.Contains(after, "\x00") {
			edits = append(edits, edit{place: escape.Line(name)})
			continue
		}
		oldLines, _ := behaviour(decode.Text(before))
		newLines, numbers := behaviour(after)
		for _, word := range identifier().FindAllString(before, -1) {
			known[word] = true
		}
		for _, e := range diffLines(archive.Tree, oldLines, newLines) {
			e.place = fmt.Sprintf("%s:%d", escape.Line(name), numbers[min(e.at, len(numbers)-1)])
			edits = append(edits, e)
		}
	}
	return independent(edits, known)
}

var (
	identifier = lazy.Regexp(`[A-Za-z_]\w*`)
	// inert matches imports and comments, which serve another change.
	inert = lazy.Regexp(`^(?:import\b|from \S+ import |use \S+;$|#include\b|//(?: |$)|# )`)
	// keywords may be new to a file and still tie nothing together.
	keywords = strings.Fields(`_ if else for while return break continue func def fn var let const true false True False nil null None
		not and or in len int string bool defer go new`)
)

// behaviour returns the lines of text that can change what it does, with their
// numbers and one number more.
func behaviour(text string) (lines []string, numbers []int) {
	inImports := false
	all := strings.Split(text, "\n")
	for i, line := range all {
		line = strings.Join(strings.Fields(line), " ")
		switch {
		case inImports || line == "import (":
			inImports = line != ")"
		case line != "" && !inert().MatchString(line) && !worktree.HasTag(line):
			lines, numbers = append(lines, line), append(numbers, i+1)
		}
	}
	return lines, append(numbers, len(all))
}

// independent joins the edits that share a new name, such as a lock and its uses.
func independent(edits []edit, known map[string]bool) []string {
	leader := make([]int, len(edits))
	find := func(i int) int {
		for leader[i] != i {
			leader[i] = leader[leader[i]]
			i = leader[i]
		}
		return i
	}
	firstUse := map[string]int{}
	for i, e := range edits {
		leader[i] = i
		for _, word := range identifier().FindAllString(strings.Join(e.added, " "), -1) {
			if first, used := firstUse[word]; used {
				a, b := find(first), find(i)
				leader[max(a, b)] = min(a, b)
			} else if !known[word] && !slices.Contains(keywords, word) {
				firstUse[word] = i
			}
		}
	}
	var places []string
	for i, e := range edits {
		if find(i) == i {
			places = append(places, e.place)
		}
	}
	return places
}

var hunkHeader = lazy.Regexp(`^@@ -\S+ \+(\d+)`)

func diffLines(tree worktree.Tree, before, after []string) (edits []edit) {
	if slices.Equal(before, after) {
		return nil
	}
	file := func(lines []string) map[string]string {
		return map[string]string{"lines": strings.Join(append(slices.Clip(lines), ""), "\n")}
	}
	patch, err := tree.Diff(file(before), file(after), 0)
	tree.Fail(err)
	for line := range strings.SplitSeq(patch, "\n") {
		if m := hunkHeader().FindStringSubmatch(line); m != nil {
			start, _ := strconv.Atoi(m[1]) // all digits
			edits = append(edits, edit{at: max(start-1, 0)})
		} else if last := len(edits) - 1; last >= 0 && strings.HasPrefix(line, "+") {
			edits[last].added = append(edits[last].added, line[1:])
		} else if last >= 0 && strings.HasPrefix(line, "-") {
			edits[last].removed = append(edits[last].removed, line[1:])
		}
	}
	return edits
}
