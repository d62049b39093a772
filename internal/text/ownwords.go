package text

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
)

// borrowedFrom opens the part of a body that a tool copied from other commits or people.
var borrowedFrom = []string{
	"Squashed commit", "# This is a combination of", "This is a combination of", "Original change's description", "Original commit message", "Conflicts:", "# Conflicts:",
	"ACKs for ", "Top commit has no ACKs", "Dependabot will resolve", "Bumps [",
}

// denials are the values with which a trailer or a template's field says no.
var denials = english.NewSet("none no n/a na nil null not nothing - 0 false")

// OwnWords returns a body without what its author did not say: quotations,
// comments and unticked boxes of a template, the messages of squashed commits,
// and fields such as "Bug: None". Code blocks stay if withCode is set.
func OwnWords(body string, withCode bool) string {
	var own strings.Builder
	fenced := false
	if body = without(body, "<!--", "-->"); !withCode {
		body = without(body, "<details>", "</details>") // logs, and a dependency's release notes
	}
	for line := range strings.Lines(body) {
		trimmed := strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(trimmed, "```") && strings.Count(trimmed, "```") == 1, strings.HasPrefix(trimmed, "~~~"):
			fenced = !fenced
			if withCode {
				own.WriteString(line)
			}
		case fenced && withCode:
			own.WriteString(line)
		case strings.HasPrefix(line, "commit ") && IsSHA(strings.TrimPrefix(trimmed, "commit ")), slices.ContainsFunc(borrowedFrom, func(opening string) bool { return strings.HasPrefix(trimmed, opening) }):
			return own.String()
		case !fenced && !isBorrowed(trimmed):
			own.WriteString(line)
		}
	}
	return own.String()
}

func isBorrowed(line string) bool {
	if strings.HasPrefix(line, ">") || strings.HasSuffix(line, "?") || strings.HasPrefix(strings.TrimLeft(line, "-* "), "[ ]") {
		return true
	}
	const longestField = 40
	i := strings.IndexAny(english.Head(line, longestField), ":=?")
	if i <= 0 {
		return false
	}
	value := strings.ToLower(strings.Trim(english.Head(line[i+1:], longestField), " .*_|`"))
	isEmptyTrailer := value == "" && !strings.Contains(line[:i], " ")
	return isEmptyTrailer || denials[strings.TrimSuffix(value, " bug")]
}

// without drops each part of s that runs from open to end.
func without(s, open, end string) string {
	var kept strings.Builder
	for {
		before, rest, found := strings.Cut(s, open)
		_, after, closed := strings.Cut(rest, end)
		if !found || !closed {
			return kept.String() + s
		}
		kept.WriteString(before)
		s = after
	}
}

// unquoted drops what s has in quotation marks, such as another commit's title.
func unquoted(s string) string { return without(without(s, `"`, `"`), "“", "”") }

// cutSquashList cuts a body where a squashed branch lists its commits, whose
// fixes and reverts are of the branch itself. GitHub marks each with "*", and
// other forges write a body that is nothing but a list. Only the first commit
// is the change as proposed, so what follows its title is the change's reason.
func cutSquashList(body string) (before, firstReason string) {
	if body = strings.TrimSpace(body); strings.HasPrefix(body, "- ") && strings.Contains(body, "\n- ") {
		return "", ""
	}
	before, list, _ := strings.Cut("\n"+body, "\n* ")
	first, _, _ := strings.Cut(list, "\n* ")
	title, _, _ := strings.Cut(first, "\n")
	return before, first[len(title):]
}
