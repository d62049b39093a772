package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

const (
	moreOutcomes = "the check accepts one more outcome."
	lostPart     = "a part of what was expected is no longer checked."
	allToAny     = "what had to hold for all now has to hold for one."
	orderIgnored = "the order is no longer checked."
	partIgnored  = "a part of the value is no longer compared."
	forced       = "the action is now forced past the checks that a user's would meet."
	swallowed    = "an error here is now swallowed."
)

var (
	// predicateMatcher takes a function whose result is the check.
	predicateMatcher = code.AnyOf(`\b(sinon\.match|toSatisfy|satisfy|argThat|MatchedBy|matchesPredicate)\(`)
	cannotFail       = code.AnyOf(`^assert True$`, `^expect\(true\)\.toBe(Truthy)?\(`, `\b(assertTrue|True|ok|assert)\((t,)?(true|True|"")\)`)
	some             = code.AnyOf(`\b(any|some|anyMatch|exists|anySatisfy|ContainsFunc)\(`)
	// listsOutcomes is a choice of values, and takesOutcomes accepts more with each entry.
	listsOutcomes = code.AnyOf(`^expect\(\[.*,.*\]\)\.to(Contain|\.include)`, `\[.*,.*\]\.includes\(`, `\b(anyOf|oneOf|isIn|isOneOf|toBeOneOf|SatisfyAny|BeElementOf|satisfiesAnyOf|isInstanceOfAny)\(`, `\w(OneOf|AnyOf|ContainsAny|_(one|any)_of)\(`)
	takesOutcomes = listsOutcomes.Or(`^assert\b.*\bin[(\[{]`, `\b(assertIn|raises|assertRaises|Or)\(`, `\.Contains\(\w+,\[\]`, `\b(asList|of|\w*List|\w*Set|Seq|listOf|setOf)\(.*\)\.contains\(`)
	// matchesSubset passes whatever else the value holds.
	matchesSubset = code.AnyOf(`\b(toMatchObject|objectContaining|arrayContaining|assertObjectContains|assert_has_calls)\(`)
	equality      = code.AnyOf(`[!=]=`)
	hasFallback   = code.AnyOf(`(\|\||\bor ?)(""|\[\]|\{\}|0)`)
	errorCheck    = code.AnyOf(`\berr[!=]=nil\b`)
	// checkingLink is a link of a fluent chain that checks something by itself.
	checkingLink = code.AnyOf(`\)\.(assert|expect|verify|has|is|contains?|does|starts|ends|should)([A-Z_]\w*|(\.\w+)+)\(`, `\)\.(inOrder|ordered|with|by|verify|expect|match\w*Snapshots?|(all|any|none)(Match|Satisfy)|satisfies\w*|matches|withMessage\w*)\(`, `\.WithStrictOrdering\(`)
)

// slackenings are the looser forms that the ranks of matchers do not tell.
var slackenings = []struct {
	from, to code.Pattern
	reason   string
}{
	{code.AnyOf(`(?i)((start|end)s?_?with|HasPrefix|HasSuffix)\(`), code.AnyOf(`(?i)(contains?|includes?)\(`), "the text may now stand anywhere."},
	{code.AnyOf(`^assert\.Error\(t,\w+,""\)`), code.AnyOf(`^assert\.ErrorContains\(`), lessStrict[byPart]},
	{code.AnyOf(`[\w.](Exception|Error)\b`, `\.class\b`, `^assertThrowsExactly\(`), code.AnyOf(`\b(\w*[iI]nstanceOf|assertThrows|(assertR|r)aises|expectError|verifyError|toThrow|rejects|throws|raise_error)\(.*\b((Base)?Exception|Throwable|(Standard)?Error)(\.class|::class|\))`, `\bassertThrowsAny\(`), "any error is now accepted."},
	{code.AnyOf(`\b\w*[oO]rder\.verify\(`), code.AnyOf(`^(Mockito\.)?verify\(`), orderIgnored},
	{code.AnyOf(`[pP]ositive\(`), code.AnyOf(`\bisNotNegative\(`, `OrEqual\w*\((.*,)?0\)`), "the bound itself is now accepted."},
	{code.AnyOf(`\b(all|every|allMatch|forall|isdisjoint|allSatisfy)\(`), some.Or(`\^`), allToAny},
	{code.AnyOf(`\bisdisjoint\(`), code.AnyOf(`!=`), "what had to differ throughout now has to differ in one place."},
}

func (f *file) findWeakening() {
	for _, s := range f.after.all {
		boundsNewWait := s.insideNew(waitsInLoop) && s.gained(clockReading)
		if s.Quoted || boundsNewWait && s.isEdit() {
			continue
		}
		switch {
		case s.isEdit():
			f.checkEdit(s)
		case s.is(checks|polls) && !f.inNewTest(s):
			f.checkBounds(s)
		}
		if s.twin == nil && !f.inNewTest(s) && !s.inNewHelper() {
			f.checkTidying(s)
			f.checkLeeway(s)
		}
		f.checkSubject(s)
	}
}

// checkEdit compares an edited statement with its old form.
func (f *file) checkEdit(s *statement) {
	old := s.partner
	// A hunk may end before the block that would show an "if" to be a guard.
	mayGuard := f.lang.ChecksWithIf && s.startsWith("if") && old.startsWith("if") && s.next == nil
	comparesFields := s.parent.is(declares) && old.has(equality) && demands(old) > 0
	isPredicate := s.startsWith("return") && (s.parent.has(predicateMatcher) || comparesFields)
	endsPoll := s.is(polls) && old.is(polls) || s.startsWith("return") && s.parent.is(polls)
	switch {
	case s.is(checks) && old.is(checks), mayGuard, isPredicate:
		f.checkBounds(s)
		if reason := weakening(old, s); reason != "" && (reason == moreOutcomes || !f.wasSplit(s)) {
			f.ban(Loosen, s.line(), reason)
		}
	case endsPoll && s.hasMore(either, old), endsPoll && old.isExact() && s.strictness(old) == byRange:
		f.ban(Loosen, s.line(), "the wait now ends on more outcomes.")
	case s.isBranch() && s.holds(starting("break")) && s.has(clockReading):
		f.checkBounds(s)
	}
	if reason := looserText(old, s); reason != "" && (f.mayCheck(s) || s.has(expectation)) {
		f.ban(Loosen, s.line(), reason)
	}
	f.checkTolerances(s)
}

// wasSplit reports whether a new check nearby has what s lost of its old form.
func (f *file) wasSplit(s *statement) bool {
	old := s.partner
	missing := slices.DeleteFunc(slices.Clone(old.topics()), s.mentions)
	return f.after.editedNear(s, reach, func(other *statement) bool {
		hasMissing := len(missing) > 0 && share(missing, other.mentions) >= 0.5
		takesError := old.has(errorCheck) && !s.has(errorCheck) && other.has(plumbing)
		makesUp := (hasMissing || takesError) && (!other.isLoose() || !old.isExact())
		return other.unmatched() && other.is(checks) && makesUp
	})
}

// choices counts the further outcomes that a check accepts, and demands its further
// conditions. A guard names the failure, so its "and" is an assertion's "or".
func choices(s *statement) int {
	if s.isBranch() {
		return both.Count(s.shape)
	}
	return either.Count(s.shape) - hasFallback.Count(s.shape)
}

func demands(s *statement) int {
	if s.isBranch() {
		return either.Count(s.shape)
	}
	return both.Count(s.shape)
}

// weakening says how s accepts more than old did, or nothing.
func weakening(old, s *statement) string {
	sameStyle, onlyShrinks := old.isBranch() == s.isBranch(), len(s.vocabulary()) < len(old.vocabulary())
	wasForEach := old.parent.is(loops) && !old.parent.is(waitsInLoop) && old.parent.partner == nil
	switch {
	case choices(s) > choices(old), choices(old) == 0 && s.gained(listsOutcomes):
		return moreOutcomes
	case s.has(takesOutcomes) && gainedEntry(old, s) && s.mentions("match") == old.mentions("match"):
		return moreOutcomes
	case sameStyle && onlyShrinks && demands(s) < demands(old) && choices(s) == choices(old):
		return "the check loses one of its conditions."
	case old.hasMore(equality, s) && slices.ContainsFunc(s.topics(), func(word string) bool {
		return toleranceName.Names(word) && strings.Count(s.shape, word) > strings.Count(old.shape, word)
	}):
		return lessStrict[byCloseness]
	case s.has(cannotFail) && !old.has(cannotFail):
		return "the assertion gives way to one that cannot fail."
	case s.has(matchesSubset) && gainedEntry(s, old) && len(s.children) <= len(old.children):
		return lostPart
	case onlyShrinks && old.hasMore(checkingLink, s) && old.mentionsAll(s.vocabulary()):
		return lostPart
	case old.isExact() && (old.hasMore(composite, s) && picksPart(old, s) || picksFromBoth(old, s)):
		return lostPart
	case wasForEach && s.gained(some) && !s.has(denies):
		return allToAny
	case s.is(asserts) && len(code.Comparisons(old.Tokens)) == 2 && len(code.Comparisons(s.Tokens)) == 1 && s.addsNoTopicTo(old):
		return "the range loses one of its ends."
	case includesBound(old, s):
		return "the bound itself is now accepted."
	case choices(old) > 0 && s.strictness(nil) != byRange, s.is(polls) && !old.is(polls) && !strings.Contains(s.shape, "expect.poll("):
		return ""
	case losesQualifier(old, s):
		return "the matcher now demands less."
	}
	for _, way := range slackenings {
		if s.gained(way.to) && old.has(way.from) {
			return way.reason
		}
	}
	return lowerRank(old, s)
}

// composite is an expected value with several parts.
var composite = code.AnyOf(`[,=(][\[{][^\]}]`, `\b(expected|want)`)

// picksPart reports whether s takes an element of something that old compared whole.
func picksPart(old, s *statement) bool {
	return slices.ContainsFunc(old.topics(), func(word string) bool {
		return strings.Contains(s.shape, word+"[") && !strings.Contains(old.shape, word+"[") && !strings.Contains(old.shape, word+".")
	})
}

// coarser is a field or a method that keeps only a part of a value, such as the seconds of a time.
var coarser = code.AnyOf(`(?i)^((get)?(id|name)|unix|to_i|date|truncatedTo|microsecond|usec)$`)

// picksFromBoth reports whether s takes the same part of each value that old compared whole.
func picksFromBoth(old, s *statement) bool {
	return s.mentionsAll(old.topics()) && slices.ContainsFunc(s.topics(), func(word string) bool {
		return coarser.In(word) && !old.mentions(word) && strings.Count(s.shape, word) == 2
	})
}

var strictBounds = strings.NewReplacer(">=", ">", "<=", "<", "OrEqualTo", "", "OrEqual", "")

// includesBound reports whether s is old with ">=" for ">", or the like.
func includesBound(old, s *statement) bool {
	if s.has(negated) {
		old, s = s, old
	}
	return len(s.shape) > len(old.shape) && strictBounds.Replace(s.shape) == strictBounds.Replace(old.shape)
}

var (
	matchesText = code.AnyOf(`(?i)match|regex|search|toThrow|Text\(|\.test\(`)
	// containsText passes if a text is a part of another.
	containsText = code.AnyOf(`^assert ?"" ?in\b`, `(?i)(contain|include|match|starts_?with|(have|assert)_(content|text)|wait_?for)\w*\((.*,)? ?""\)`, `\bmatch=""`)
	// wildcard is a part of a regular expression that matches several texts.
	wildcard  = code.AnyOf(`\[\d-\d\]`, `\[0-9\]`, `\\[dwsS][+*{]`, `\.[*+]`)
	wholeWord = code.AnyOf(`\w+`)
	// picksElement is a selector, of which a shorter one need not accept more.
	picksElement = code.AnyOf(`(?i)selector|locator`)
)

// looserText says how the texts that s expects match more than those of old, or nothing.
func looserText(old, s *statement) string {
	was, now := old.texts(), s.texts()
	isPattern := s.has(matchesText) && old.is(checks) && choices(old) == 0
	becomesPattern := isPattern && !old.has(matchesText) && old.has(containsText)
	isPartial := (s.has(containsText) || s.has(expectation)) && !s.isBranch()
	alternatives := func(texts []string) int { return strings.Count(strings.Join(texts, ""), "|") }
	switch {
	case s.has(denies) && !s.isBranch():
	case isPattern && len(was) > 0 && alternatives(now) > alternatives(was):
		return moreOutcomes
	case (old.shape == s.shape || becomesPattern) && wildcard.Count(s.text) > wildcard.Count(old.text):
		return "exact text becomes a pattern that matches more."
	case old.shape == s.shape && isPartial && !s.has(picksElement):
		for i := range min(len(was), len(now)) {
			if strings.Contains(was[i], now[i]) && wholeWord.Count(now[i]) < wholeWord.Count(was[i]) {
				return "only a part of the old text is now expected."
			}
		}
	}
	return ""
}
