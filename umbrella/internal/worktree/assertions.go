package worktree

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

const (
	rustTests = `#\[cfg\(test\)\]\s*mod \w+ \{(?s:.*)`
	doctest   = `>>> .*\n(?:[ \t]*(?:[^\s"']|'[^'])[^"\n]*\n)*`
	assertion = `(?:self\.|console\.)?(?:[aA]ssert\w*|expect)[ (.!].*`
)

var (
	inlineTest = lazy.Regexp(`(?m)^[ \t]*(?:` + rustTests + `|` + doctest + `|` + assertion + `)`)
	mayAssert  = lazy.Regexp(`\.(?:rs|py|[cm]?[jt]sx?|rb|exs?|c|cc|cpp|java|kt|cs|php|md|rst)$`)
)

// MayHoldAssertions reports whether [EditsAssertions] knows the language of a file.
func MayHoldAssertions(name string) bool { return mayAssert().MatchString(name) }

// EditsAssertions reports whether an edit to a file that is not named like a test changes
// or removes what the file asserts, and whether it does nothing else.
func EditsAssertions(before, after string) (edits, only bool) {
	lines := func(text string) (lines []string) {
		for line := range strings.Lines(strings.Join(inlineTest().FindAllString(text, -1), "\n")) {
			lines = append(lines, strings.TrimSpace(line))
		}
		return lines
	}
	rest := func(text string) []string { return strings.Fields(inlineTest().ReplaceAllString(text, "")) }
	kept := lines(after)
	edits = slices.ContainsFunc(lines(before), func(line string) bool { return line != "" && !slices.Contains(kept, line) })
	return edits, edits && slices.Equal(rest(before), rest(after))
}
