package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// checkUnnamedCheck looks at an edited statement that no library makes an assertion:
// a project's own helper, a poll, or a condition whose use the hunk does not show.
func (f *file) checkUnnamedCheck(s *statement) {
	old := s.partner
	switch {
	case s.is(declares | declaresTest | declaresSuite | loops):
	case s.gained(sorting) && old.has(equality) && s.has(equality):
		f.ban(Loosen, s.line(), orderIgnored)
	case !f.mayCheck(s) || !s.callsSameAs(old):
	case shortensText(old, s) && !picksElement.In(s.text):
		f.ban(Loosen, s.line(), "only a part of the old text is now expected.")
	case dropsExpectation(old, s):
		f.ban(Loosen, s.line(), "a helper that checks is no longer told what to expect.")
	}
}

// picksElement is a selector, of which a shorter one need not accept more.
var picksElement = code.AnyOf(`(?i)selector|locator`)

// dropsExpectation reports whether a literal argument of a checking helper is now nothing.
func dropsExpectation(old, s *statement) bool {
	before, after := slices.Collect(code.Calls(old.Tokens)), slices.Collect(code.Calls(s.Tokens))
	if len(before) == 0 || len(after) == 0 || !checkName.Names(after[0].Name) || len(before[0].Args) != len(after[0].Args) {
		return false
	}
	for i, arg := range after[0].Args {
		was := before[0].Args[i]
		if len(arg) == 1 && arg[0].Is("null", "nil", "None", "undefined") && len(was) > 2 && was[0].Is("[", "{") {
			return true
		}
	}
	return false
}

var ordered = code.AnyOf(`[^-=<>][<>]=?[\w(]`)

// endsWaitSooner reports whether s is the condition of an old poll, and now holds
// for more outcomes.
func (s *statement) endsWaitSooner() bool {
	old := s.partner
	isCondition := s.is(polls) && old.is(polls) || s.startsWith("return") && s.parent.is(polls)
	becomesRange := strings.Count(s.shape, "==") < strings.Count(old.shape, "==") && s.gained(ordered)
	return isCondition && s.callsSameAs(old) && (s.hasMore(either, old) || becomesRange)
}

// endsBusyWait reports whether s is "if so much time has passed, break".
func (s *statement) endsBusyWait() bool {
	return s.startsWith("if") && len(s.children) == 1 && s.children[0].startsWith("break") && s.has(clockReading)
}
