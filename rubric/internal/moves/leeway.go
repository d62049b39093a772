package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// A leeway is a form that lets more pass wherever it is, also in a helper, a
// mock or a part of an expected value whose assertion lies outside the hunk.
type leeway struct {
	form   code.Pattern
	reason string
}

// An option counts also on a new line among old ones, and a leeway only in an edited statement.
var (
	options = []leeway{
		{code.AnyOf(`\bcmpopts\.Sort\w+\(`, `\bprotocmp\.SortRepeated`, `\b(ignoringCollectionOrder|unordered)\(`, `\b(any_order|ignore_order|check_like)=True`, `\bignoreOrder:true`, `\bJSONAssert\.assertEquals\(.*,false\)`, `\bJSONCompareMode\.(LENIENT|NON_EXTENSIBLE)`), orderIgnored},
		{code.AnyOf(`\b(cmpopts|protocmp)\.Ignore(Fields|MapEntries|SliceElements|Types)\(`, `\.ignor(e|ing\w+)\(""`, `\.Excluding\(`), partIgnored},
	}
	leeways = slices.Concat(options, []leeway{
		{code.AnyOf(`\b(AnyTimes|MinTimes|MaxTimes|Maybe|anyTimes|atLeast(Once)?)\(`, `^assert _\*`), "an exact number of calls becomes a range."},
		{code.AnyOf(`\bhave_\w+\(.*,(minimum:|visible:( ?:all|false))`, `[{,]mask[:=]\[`, `\bignore_?[cC]ase[:=][tT]rue`, `[(,]ignores?=[\[({]`, `[(,]ignore_(fields|keys)=`), partIgnored},
		{code.AnyOf(`\b[iI]gnore(NotFound|AlreadyExists|Missing)\(`, `\breturn_exceptions=True`, `\bawait Promise\.allSettled\(`, `\bsuccessPercentage=`), swallowed},
		{code.AnyOf(`\bApprox\(.*\)\.(margin|epsilon)\(`), "a tolerance is added."},
		{code.AnyOf(`\blenient\(\)`, `\bNiceMock\b`), "the stub no longer has to be called."},
		{code.AnyOf(`\b(click|dblclick|check|uncheck|hover|fill|tap|type|selectOption|select)\(.*\bforce[:=](true|True)`), forced},
	})
	anyValue = code.AnyOf(`\bexpect\.(any|anything|stringMatching|stringContaining|arrayContaining|objectContaining)\(`, `\bANY\b`, `\bwith\(.*\b(anything|any_args)\b`, `\bsinon\.match\.`, `\b(gomock\.Any\(|mock\.Anything\b)`, `\bjasmine\.(any\w*|\w+Containing|stringMatching)\(`, `^(\w+\.)?verify\(.*\bany\w*\(`)
	// scriptedClick fires the event, whether or not the element could be clicked.
	scriptedClick = code.AnyOf(`\.(dispatch_?[eE]vent|trigger)\("click"`, `\.evaluate\(.*\.click\(`)
	plainClick    = code.AnyOf(`\.click\b`)
	ignoresList   = code.AnyOf(`\bignores?=[\[({]`, `\b(IgnoreFields|ignoringFields|ignore)\(`)
	// lengthField is a field of a table of cases, such as "responseLen".
	lengthField = code.AnyOf(`^(\w+?)_?(?i:len|length|count|size):`)
)

func (f *file) checkLeeway(s *statement) {
	old, ways := s.partner, leeways
	if old == nil {
		ways = options
	}
	for _, way := range ways {
		isNewCheck := old == nil && (s.is(checks) || s.insideNew(checks))
		if s.hasMore(way.form, old) && !isNewCheck && !f.before.editedNear(s, reach, func(o *statement) bool { return o != old && o.has(way.form) }) {
			f.ban(Loosen, s.line(), way.reason)
		}
	}
	asMany := func(mark string) bool { return strings.Count(s.shape, mark) == strings.Count(old.shape, mark) }
	switch whole := lengthField.Group(s.shape); {
	case whole != "" && f.before.editedNear(s, 3, func(o *statement) bool { return o.isField(whole) && (o.partner == nil || o == old) }):
		f.ban(Loosen, s.line(), lessStrict[byLength])
	case old == nil:
	case old.has(plainClick) && scriptedClick.In(s.text) && !scriptedClick.In(old.text):
		f.ban(Loosen, s.line(), forced)
	case toleranceName.Names(s.defines()) && s.has(conditional) && s.hasMore(either, old):
		f.ban(Loosen, s.line(), "the special tolerance now applies under more conditions.")
	case s.hasMore(anyValue, old) && asMany(":") && asMany(",") && old.startsWith(s.Tokens[0].Text):
		f.ban(Loosen, s.line(), "an exact value is now left open.")
	case old.has(ignoresList) && gainedEntry(old, s) && asMany("="):
		f.ban(Loosen, s.line(), partIgnored)
	}
}
