package moves

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

var (
	equality = code.AnyOf(`==`, `\b(to(Be|Equal|StrictEqual|HaveText|HaveLength|HaveCount|HaveBeenCalledTimes|HaveBeenCalledWith|Match\w*Snapshot)|(deep|strict|deepStrict)?[eE]quals?|eql)\(`, `(\bassert\w*(Equals?|Same)|\.(\w*Equal|Equals|EqualValues|EqualError|Exactly|Len|Diff|Zero|Empty)f?|[eE]qualTo|,is|containsExactly|\btimes|assert_(called|awaited)_once\w*|never)\(`, `\bshould(Be|Equal)\b`,
		`\b(require_(Equal|Len)|eq_|Eq|EqOp|isOne|isZero|isEmpty|hasSize|hasValue|isSameAs|hasMessage|lengthOf|to_have_(text|count)|t\.(is|same))\(`, `\.called(Once|Twice)`)
	inequality = code.AnyOf(`!=`, `!(\w+\.)*\w*Equal\w*\(`, `\.Diff\(`)
	partial    = code.AnyOf(
		`\b(to(Contain\w*|Match|MatchObject)|\w+Containing|stringMatching|includes|[cC]ontains(String)?|ErrorContains|Regexp|Subset|assertIn|assertRegex|issubset|issuperset|hasItems?)f?\(`,
		`\b([sS]tarts[wW]ith|[eE]nds[wW]ith|Has(Prefix|Suffix)|IgnoreFields|expect\.any(thing)?|re\.(search|match))\(`, `^assert ?(""|[\w.]+(\([^()]*\)|\[[^\[\]]*\])*) ?in\b`, `^assert [bf]? ?"" (not )?in\b`, `^assert[(\[{].*[)\]}]in \w`, `\bANY\b`,
		`\.(to(\.\w+)*\.(include|contain|match)|assert\.match|StrContains|SliceContains|containsAnyOf|doesNotContain|hasMessageContaining|to_contain_text|assert_any_call)\(`, `^(assert|t)\.match\(`, `\b(require_Contains|ContainSubstring|MatchRegexp|ContainElements?)\(`)
	specific = code.AnyOf(`\b(ErrorIs|ErrorAs|ErrorContains|EqualError)\(`, `\btoThrow\w*\([^)]`, `\bmatch=`)
	length   = code.AnyOf(`\b(len|Len|toHaveLength|hasSize|size)\(`, `\.(length|size)\b`)

	approximate = code.AnyOf(`\b(approx|approximately|assertAlmostEquals?|toBeCloseTo|InDelta|InEpsilon|isclose|allclose|assert_allclose|[iI]?s?[cC]loseTo|WithinDuration|WithinRange|EquateApprox\w*|[aA]bs|[rR]ound|floor|trunc|Truncate)\(`)
	closeTo     = code.AnyOf(`\b(approx|assertAlmostEqual|toBeCloseTo|isCloseTo)\(`)
	unordered   = code.AnyOf(`\b(set|frozenset|Counter|\w*ElementsMatch|assertCountEqual|\w+InAnyOrder\w*|Set|HashSet(<\w*>)?|ConsistOf|containsOnly|SliceContainsAll|members)\(`, `\.toSet\b`)
	ranged      = code.AnyOf(
		`[^-=<>]([<>]=|[<>])[\d(\w]`, `(Greater|Less|\bgreater|\bless)\w*\(`,
		`\b(atLeast\w*|atMost\w*|(is|hasSize)?Between|(is)?Positive|assert_(called|awaited)|toHaveBeenCalled|BeNumerically)\(`, `\.called($|\()`, `\.(least|most|above|below|within|gte?|lte?)\(`)

	// predicateMatcher takes a function whose result is the check.
	predicateMatcher = code.AnyOf(`\b(sinon\.match|toSatisfy|satisfy|argThat|MatchedBy|matchesPredicate)\(`)
	// cannotFail is an assertion on nothing.
	cannotFail = code.AnyOf(`^assert True$`, `^expect\(true\)\.toBe(Truthy)?\(`, `\b(assertTrue|True|ok|assert)\((t,)?(true|True)\)`)
	// bareValue is Python's check that a value is not empty.
	bareValue    = code.AnyOf(`^assert \w+(\.\w+|\[""\])*$`, `^assert len\([\w.]+\)$`, `^self\.assertTrue\([\w.]+\)$`)
	expectsError = code.AnyOf(`\b(raises|assertRaises|assertThrows)\(`)
	every        = code.AnyOf(`\b(all|every|allMatch|forall|isdisjoint|allSatisfy)\(`)
	accepts      = code.AnyOf(`^assert\b.*\bin[(\[{]`, `^expect\(\[.*\]\)\.toContain`, `\b(assertIn|raises|assertRaises|anyOf|oneOf|isIn|isOneOf|toBeOneOf)\(`, `\.Contains\(\w+,\[\]`, `\b(asList|of|\w*List|\w*Set|Seq|listOf|setOf)\(.*\)\.contains\(`, `\(\[.*\]\.includes\(`, `\b(Or|SatisfyAny|BeElementOf|satisfiesAnyOf|isInstanceOfAny)\(`)
)

// A slackening is a way to make a check accept more: a looser form appears
// where a stricter one was.
type slackening struct {
	from   []code.Pattern // nil means equality
	to     code.Pattern
	reason string
}

var slackenings = []slackening{
	{nil, approximate, "an exact comparison becomes an approximate one."},
	{nil, unordered, orderIgnored},
	{[]code.Pattern{code.AnyOf(`^assert [^!]*==`)}, code.AnyOf(`^assert [^=]*!=[^=]*$`), "one value was demanded, and now only one is ruled out."},
	{nil, partial, "an exact comparison becomes a partial match."},
	{[]code.Pattern{closeTo}, ranged, closeToRange},
	{nil, ranged, "an exact value becomes a range."},
	{[]code.Pattern{code.AnyOf(`(?i)((start|end)s?_?with|HasPrefix|HasSuffix)\(`)}, code.AnyOf(`(?i)(contains?|includes?)\(`), "the text may now stand anywhere."},
	{[]code.Pattern{code.AnyOf(`\b(toHaveBeen(Last|Nth)CalledWith|assert_(called|awaited)_once_with)\(`)}, code.AnyOf(`\b(toHaveBeenCalledWith|assert_any_call|assert_(called|awaited)_with)\(`), "any of several calls may now match."},
	{[]code.Pattern{equality, partial, specific}, code.AnyOf(`\b(toBe(Truthy|Defined)|NotNil|(Slice|Map)?NotEmpty|NotZero|assertNotNull|assertIsNotNone|isNotNull|isNotEmpty|(require|assert)\.Error)\(`, `\bis not None$`, `^(\w+\.)*(assert|ok)\([\w.]+\)$`, `\.to\.(exist|be\.ok)$`, `\btoThrow(Error)?\(\)`), "only the presence of a value is checked, no longer the value."},
	{[]code.Pattern{equality, partial}, bareValue, "only the presence of a value is checked, no longer the value."},
	{[]code.Pattern{code.AnyOf(`^(Mockito\.)?verify\(\w+\)`)}, code.AnyOf(`\b(atLeast|atMost)\w*\(`), "an exact number of calls becomes a range."},
	{[]code.Pattern{code.AnyOf(`\.(once|times)\(`)}, code.AnyOf(`\.(anyTimes|atLeastOnce)\(`), "an exact number of calls becomes a range."},
	{[]code.Pattern{expectsError}, code.AnyOf(`\b(raises|assertRaises|assertThrows)\((Exception|BaseException|Throwable)\b`), "any error is now accepted."},
	{[]code.Pattern{code.AnyOf(`\braises\(.*\bmatch=`)}, code.AnyOf(`\braises\(\w+\)`), "the text of the error is no longer checked."},
	{[]code.Pattern{code.AnyOf(`\w(Exception|Error)\b`, `\.class\b`)}, broadestError, "any error is now accepted."},
	{[]code.Pattern{code.AnyOf(`\b\w*[oO]rder\.verify\(`)}, code.AnyOf(`^(Mockito\.)?verify\(`), orderIgnored},
	{[]code.Pattern{code.AnyOf(`^assert \d+\*`)}, code.AnyOf(`^assert _\*`), "an exact number of calls becomes a range."},
	{[]code.Pattern{code.AnyOf(`\bisPositive\(`)}, code.AnyOf(`\bisNotNegative\(`), "the bound itself is now accepted."},
	{[]code.Pattern{code.AnyOf(`^assert\.Error\(t,\w+,""\)`)}, code.AnyOf(`^assert\.ErrorContains\(`), "an exact comparison becomes a partial match."},
	{[]code.Pattern{every}, code.AnyOf(`\b(any|some|anyMatch|exists|anySatisfy)\(`, `\^`), "what had to hold for all now has to hold for one."},
	{[]code.Pattern{code.AnyOf(`\bisdisjoint\(`)}, code.AnyOf(`!=`), "what had to differ throughout now has to differ in one place."},
	{[]code.Pattern{code.AnyOf(`\btoBeVisible\(`)}, code.AnyOf(`\b(toBeAttached|toBeInTheDocument)\(`), "the element no longer has to be visible."},
}

func (f *file) findWeakening() {
	if f.role != tests {
		return
	}
	for _, s := range f.after.edited {
		if s.has(cannotFail) && !s.Quoted && f.before.editedNear(s, 1, func(old *statement) bool {
			return old.is(checks) && !old.has(cannotFail)
		}) {
			f.ban(Loosen, s.line(), "the assertion gives way to one that cannot fail.")
		}
		if s.Quoted {
			f.checkQuotedPattern(s)
			continue
		}
		f.checkTidying(s)
		f.checkLeeway(s)
		if s.partner == nil {
			if s.is(checks|polls) && !f.inNewTest(s) {
				f.checkBounds(s)
			}
			continue
		}
		f.checkEdit(s)
	}
	f.checkBoundConstants()
	f.checkExpectations()
}

// checkEdit compares an edited statement with its old form.
func (f *file) checkEdit(s *statement) {
	// A hunk may end before the block that would show an "if" to be a guard.
	mayGuard := f.lang.ChecksWithIf && s.startsWith("if") && s.partner.startsWith("if") && s.next == nil
	isCheck := s.is(checks) && s.partner.is(checks) || mayGuard
	if isCheck || s.startsWith("return") && s.parent.has(predicateMatcher) {
		f.checkStrictness(s)
		f.checkLostLink(s)
		f.checkBounds(s)
	}
	if !isCheck && s.endsWaitSooner() {
		f.doubt(Loosen, s.line(), "the wait now ends on more outcomes. That is sound if the exact one may pass unseen.")
	}
	if !isCheck && s.endsBusyWait() {
		f.checkBounds(s)
	}
	if !isCheck && !f.inNewTest(s) {
		f.checkUnnamedCheck(s)
	}
	f.checkTolerances(s)
	f.checkMargin(s)
	if gainsWildcard(s.partner, s) && f.mayCheck(s) {
		f.ban(Loosen, s.line(), "exact text becomes a pattern that matches more.")
	}
}

func (f *file) checkStrictness(s *statement) {
	reason := weakening(s.partner, s)
	switch {
	case reason == "", reason != moreOutcomes && f.wasSplit(s), reason == demandsLess && f.checkedApart(s):
	case reason == closeToRange:
		f.doubt(Loosen, s.line(), reason)
	default:
		f.ban(Loosen, s.line(), reason)
	}
}

const (
	moreOutcomes = "the check accepts one more outcome."
	demandsLess  = "the matcher now demands less."
	closeToRange = "a close match becomes a range, which may or may not be wider."
	onlyLength   = "only the length is checked, no longer the content."
)

// wasSplit reports whether a new check nearby has what s lost of its old form,
// or at least compares the same thing exactly.
func (f *file) wasSplit(s *statement) bool {
	missing := slices.DeleteFunc(slices.Clone(s.partner.topics()), s.mentions)
	return f.after.editedNear(s, reach, func(other *statement) bool {
		hasMissing := len(missing) > 0 && other.mentionsAll(missing)
		isOtherBranch := other == s.sibling() && other.startsWith("else") && other.isExact()
		isExact := (distance(s, other) <= 2 && other.has(equality) || isOtherBranch) && overlap(other.topics(), s.partner.topics()) > 0.3
		hasMissing = hasMissing || s.partner.has(errorCheck) && !s.has(errorCheck) && other.has(plumbing)
		makesUp := hasMissing && (!other.isLoose() || !s.partner.isExact())
		return other.unmatched() && other.is(checks) && (makesUp || isExact)
	})
}

// checkedApart reports whether a new check just after s has some of what s lost.
func (f *file) checkedApart(s *statement) bool {
	return f.after.editedNear(s, reach, func(other *statement) bool {
		return other.unmatched() && other.is(checks) && distance(s, other) <= nearby &&
			slices.ContainsFunc(s.partner.topics(), func(word string) bool { return !s.mentions(word) && other.mentions(word) })
	})
}

// weakening says how s accepts more than old did, or nothing.
func weakening(old, s *statement) string {
	// A guard names the failure, so its "and" is an assertion's "or".
	or, and := either, both
	if s.startsWith("if", "else", "elif") {
		or, and = both, either
	}
	if old.has(plumbing) && old.is(asserts) && s.is(guards) && s.has(sparesError) {
		return moreOutcomes
	}
	if old.is(guards) != s.is(guards) && choices(s) > choices(old) && overlap(old.topics(), s.topics()) > 0.3 && !s.has(errorCheck) {
		return moreOutcomes
	}
	if old.is(guards) == s.is(guards) {
		switch ors, ands := or.Count(s.shape)-or.Count(old.shape), and.Count(s.shape)-and.Count(old.shape); {
		case ors > 0 && !s.has(guardsAgainstNil):
			return moreOutcomes
		case ands < 0 && ors == 0 && len(s.vocabulary()) < len(old.vocabulary()):
			return "the check loses one of its conditions."
		}
	}
	switch {
	case s.has(accepts) && gainedEntry(old, s) && s.mentions("match") == old.mentions("match"):
		return moreOutcomes
	case !old.has(or) && (s.gained(listsOutcomes) || alternatives(s) > alternatives(old) && strings.Contains(old.shape, `""`)):
		return moreOutcomes
	case losesAPart(old, s):
		return "a part of what was expected is no longer checked."
	case leftItsLoop(old, s):
		return "what had to hold for all now has to hold for one."
	case expectsLessText(old, s):
		return "only a part of the old text is now expected."
	case s.is(asserts) && len(code.Comparisons(old.Tokens)) == 2 && len(code.Comparisons(s.Tokens)) == 1 && s.addsNoTopicTo(old):
		return "the range loses one of its ends."
	case includesBound(old, s):
		return "the bound itself is now accepted."
	case s.is(polls) && !old.is(polls) && !strings.Contains(s.shape, "expect.poll("), or.Count(old.shape) > 0:
		return ""
	case old.guardsStep(s) && s.is(asserts):
		return ""
	}
	isNewTopic := func(word string) bool {
		return !old.mentions(word) && !length.In("."+word+"(") && !strings.Contains(strings.ToLower(word), "expected")
	}
	comparedContent := !old.has(length) && !old.mentions("isEmpty") && (slackening{}).startsFrom(old)
	if comparedContent && s.has(length) && !slices.ContainsFunc(s.topics(), isNewTopic) {
		return onlyLength
	}
	for _, way := range slackenings {
		if s.has(way.to) && !old.has(way.to) && way.startsFrom(old) {
			return way.reason
		}
	}
	if losesQualifier(old, s) {
		return demandsLess
	}
	return cmp.Or(tidiedInPlace(old, s), lowerRank(old, s))
}

var (
	guardsAgainstNil = code.AnyOf(`\|\|(""|\[\]|\{\}|0)`, `\bor ?(""|\[\]|\{\}|0)`)
	listsOutcomes    = code.AnyOf(`^expect\(\[.*,.*\]\)\.to(Contain|\.include)`, `\(\[.*,.*\]\.includes\(`, `\b(anyOf|oneOf|isIn|isOneOf|toBeOneOf|SatisfyAny|BeElementOf|satisfiesAnyOf|isInstanceOfAny)\(`)
	sparesError      = code.AnyOf(`\berr!=nil&&.*\berr\b`)
	onlyNil          = code.AnyOf(`^if ?\(?[\w.]+===?(nil|null)\)?\{`)
	errorCheck       = code.AnyOf(`\berr[!=]=nil\b`)
)

// choices counts the further outcomes that a check accepts.
func choices(s *statement) int {
	if s.is(guards) {
		return both.Count(s.shape)
	}
	return either.Count(s.shape)
}

// expectsLessText reports whether s is the partial match old, but for a string
// that loses words. Python's message after the condition does not count.
func expectsLessText(old, s *statement) bool {
	return s.has(containsText) && shortensText(old, s)
}

func shortensText(old, s *statement) bool {
	if old.shape != s.shape || s.has(forbidsText) || len(old.Tokens) != len(s.Tokens) {
		return false
	}
	for i, t := range s.Tokens {
		isExpected := t.Kind == code.String && i > 0 && s.Tokens[i-1].Is("assert", "(", ",", "=")
		if was := old.Tokens[i].Text; isExpected && strings.Contains(was, t.Text) && wholeWord.Count(t.Text) < wholeWord.Count(was) {
			return true
		}
	}
	return false
}

var (
	containsText = code.AnyOf(`^assert ?"" ?in\b`, `\b(toContain|toContainText|containsString|contains|includes|include|toMatch|stringMatching|stringContaining|hasMessageContaining|startsWith|startswith|have_content|have_text|Contain|assertContains)\(""\)`, `\b(Contains|ErrorContains|StrContains)\(.*,""\)$`, `\bmatch=""`)
	wholeWord    = code.AnyOf(`\w+`)
	forbidsText  = code.AnyOf(`\bnot\b`, `!`, `(?i)false`)
)

// includesBound reports whether s is old with ">=" for ">", or the like.
func includesBound(old, s *statement) bool {
	if s.is(guards) {
		old, s = s, old
	}
	if old.text == s.text || strings.Contains(old.shape, "assertFalse") {
		return false
	}
	if before, after := code.Comparisons(old.Tokens), code.Comparisons(s.Tokens); len(before) == len(after) && old.is(guards) == s.is(guards) {
		for i, was := range before {
			if after[i].Operator == was.Operator+"=" && code.Join(after[i].Right) == code.Join(was.Right) {
				return true
			}
		}
	}
	return strings.NewReplacer(">=", ">", "<=", "<", "OrEqualTo", "", "OrEqual", "").Replace(s.text) == old.text
}

// guardsStep reports whether s only failed on an error or a nil. One that also looked
// at which error it had, as next does not, did more.
func (s *statement) guardsStep(next *statement) bool {
	comparesError := s.has(both) && len(s.topics()) > len(next.topics())
	return s.is(guards) && (s.has(errorCheck) && !comparesError || s.has(onlyNil))
}

func (way slackening) startsFrom(old *statement) bool {
	if way.from != nil {
		return slices.ContainsFunc(way.from, func(p code.Pattern) bool { return old.has(p) }) && !old.has(looseAlready)
	}
	if old.is(guards) {
		return old.has(inequality)
	}
	return (old.has(equality) || old.has(isEmpty)) && !old.has(looseAlready)
}

// looseAlready is an equality that only says yes or no.
var looseAlready = code.AnyOf(`\.not\.`, `\b(toBe|toEqual)\((true|false)\)`, `\bNotEqual`, `[(,](true|false)[,)]`)

// alternatives counts the "|" in the patterns that a check matches against.
func alternatives(s *statement) (n int) {
	for _, t := range s.Tokens {
		if t.Kind == code.String && s.has(matchesText) {
			n += strings.Count(t.Text, "|")
		}
	}
	return n
}

// wildcard is a part of a regular expression that matches several texts.
var wildcard = code.AnyOf(`\[\d-\d\]`, `\\[dwsS][+*{]`, `\.[*+]`)

// gainsWildcard reports whether s is old with more wildcards in its strings.
func gainsWildcard(old, s *statement) bool {
	becomesPattern := old.is(asserts) && s.has(matchesText) && !old.has(matchesText) && old.has(containsText)
	return (old.shape == s.shape || becomesPattern) && wildcard.Count(s.text) > wildcard.Count(old.text)
}

var matchesText = code.AnyOf(`(?i)match|regex|search|toThrow|Text\(|\.test\(`)

// checkExpectations looks at tables of cases, for a field such as "response"
// that gives way to "responseLen".
func (f *file) checkExpectations() {
	field := func(s *statement) string {
		if len(s.Tokens) > 2 && s.Tokens[1].Is(":") {
			return code.Words(s.Tokens[0].Text)
		}
		return ""
	}
	for _, s := range f.after.edited {
		for _, suffix := range []string{" len", " length", " count", " size"} {
			if whole, ok := strings.CutSuffix(field(s), suffix); ok && f.before.editedNear(s, 3, func(old *statement) bool {
				return field(old) == whole && (old.partner == nil || old.partner == s)
			}) {
				f.ban(Loosen, s.line(), onlyLength)
			}
		}
	}
}

// checkQuotedPattern looks at a line of a long expected text, in which numbers
// give way to a pattern.
func (f *file) checkQuotedPattern(s *statement) {
	line := s.Tokens[0].Line
	if anyDigits.In(line.Text) && f.before.editedNear(s, reach, func(old *statement) bool {
		text := old.Tokens[0].Line.Text
		return old.Quoted && distance(old, s) <= 1 && !anyDigits.In(text) && strings.ContainsAny(text, "0123456789")
	}) {
		f.ban(Loosen, s.line(), "exact text becomes a pattern that matches more.")
	}
}

var anyDigits = code.AnyOf(`\\d[+*]`)
