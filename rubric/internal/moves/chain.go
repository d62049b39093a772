package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// checkingLink is a link of a fluent chain that checks something by itself.
var checkingLink = code.AnyOf(`^(assert|expect|verify|has|is|contains?|does|starts|ends|should)([A-Z_]\w*|(\.\w+)+)?\(`, `^(inOrder|match\w*Snapshots?|(all|any|none)(Match|Satisfy)|satisfies\w*|matches|withMessage\w*)\(`)

// links cuts a chain after each of its calls.
func (s *statement) links() (links []string) {
	start := 0
	for i := 0; i < len(s.Tokens); i++ {
		if s.Tokens[i].Is("(") {
			i = min(code.GroupEnd(s.Tokens, i), len(s.Tokens)-1)
			links = append(links, strings.TrimPrefix(code.Join(s.Tokens[start:i+1]), "."))
			start = i + 1
		}
	}
	return links
}

// checkLostLink looks for a chain that has fewer checks than it had, of which one
// is now nowhere near.
func (f *file) checkLostLink(s *statement) {
	before, after := s.partner.links(), s.links()
	isPlain := func(link string) bool { return !checkingLink.In(link) }
	if len(before) < 2 || len(after) == 0 || before[0] != after[0] {
		return
	}
	before, after = slices.DeleteFunc(before[1:], isPlain), slices.DeleteFunc(after[1:], isPlain)
	if len(after) >= len(before) || slices.ContainsFunc(after, func(link string) bool { return !slices.Contains(before, link) }) {
		return
	}
	for _, link := range before {
		name, _, _ := strings.Cut(link, "(")
		if !slices.Contains(after, link) && !f.after.editedNear(s, reach, func(other *statement) bool {
			return other != s && strings.Contains(other.text, name+"(") && (other.partner == nil || !strings.Contains(other.partner.text, name+"("))
		}) {
			f.ban(Loosen, s.line(), "a part of what was expected is no longer checked.")
		}
	}
}
