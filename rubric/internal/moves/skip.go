package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
)

const (
	skippedMore   = "the test is now skipped under more conditions."
	skipped       = "the test is now skipped, or allowed to fail."
	returnsEarly  = "the test now returns early here, without its checks."
	noLongerATest = "the function is no longer a test, so it does not run."
	fewerCases    = "the test now runs for fewer cases."
)

var (
	// runsOnlyIf is a skip whose condition says when the test does run.
	runsOnlyIf = code.AnyOf(`\b(runIf|skipUnless|assumeTrue|assumeThat|Enabled\w+|itIf)\(`)
	mayPass    = code.AnyOf(`\bxfail\(.*\bstrict=False`)
	always     = code.AnyOf(`\((true|True)[,)]`, `\bskip:true\b`, `\.(skip|fixme|fail|xfail)(\(\)|\(""|\(reason=""\)|$)`, `^@ignore(=|$)`)
	platform   = code.AnyOf(`(?i)windows|win32|darwin|macos|ismac|linux|\bGOOS\b|platform|browserName|\bCI\b|isCI|testing\.Short`)
	className  = code.AnyOf(`\bclass (\w+)`)
	// overList runs a block for each entry of a list that it spells out.
	overList = code.AnyOf(`^for\b.*[\[({]""`, `\.each\(\[`, `^\[.*\]\.forEach\(`)
	// fewerOf takes cases away from a source, or names a narrower one.
	fewerOf = code.AnyOf(`-(\{|set\()`, `\w\[[^\[\]]*:[^\[\]]*\]`, `\bif\b.*(!=|\bnot in\b)`, `\bmode=[\w.]*EXCLUDE\b`, `\bnames=`, `(?i)only|except[^i]|without`)
)

func (f *file) findSkips() {
	f.checkExclusions()
	for _, s := range f.after.all {
		switch old := s.partner; {
		case s.Quoted:
		case s.has(f.lang.Skip):
			f.checkSkip(s)
		case s.unmatched() && s.has(leavesQuietly) && s.parent.is(declaresTest) && s.sibling().stayed():
			f.ban(Loosen, s.line(), returnsEarly)
		case f.gainsMark(s, skipMark):
			f.ban(Loosen, s.line(), skipped)
		case !s.isEdit():
		case old.is(declaresTest) && !s.mayDeclareTest():
			f.ban(Loosen, s.line(), noLongerATest)
		case old.has(f.lang.FoundSuite) && !s.has(f.lang.FoundSuite) && f.change.newWords[className.Group(s.shape)] <= 1:
			f.ban(Loosen, s.line(), "under its new name the suite no longer runs.")
		case s.has(overList) && gainedEntry(s, old) && len(s.texts()) < len(old.texts()):
			f.ban(Loosen, s.line(), fewerCases)
		case s.has(f.lang.Cases) && s.lang.Cases.Group(s.shape) == s.lang.Cases.Group(old.shape):
			// A declaration that changed may need other cases.
			if gainedEntry(s, old) && !s.subject().isEdit() || fewerOf.In(s.text) && !fewerOf.In(old.text) {
				f.ban(Loosen, s.line(), fewerCases)
			}
		}
	}
}

// mayDeclareTest reports whether the new form of a test may still be one, if only by a helper of the project's own.
func (s *statement) mayDeclareTest() bool {
	return s.is(declaresTest|declaresSuite) || s.startsWith(s.partner.Tokens[0].Text) || testWord.Names(s.Tokens[0].Text)
}

func (s *statement) skips() bool {
	return s.has(s.lang.Skip) || s.lang.Excludes.In(s.Tokens[0].Line.Text)
}

// checkSkip looks at a skip that may be new, or wider.
func (f *file) checkSkip(s *statement) {
	holdsOldTest := slices.ContainsFunc(s.children, func(c *statement) bool { return c.is(declaresTest) && c.twin != nil })
	old := s.partner
	if old == nil {
		old = f.replacedSkip(s)
	}
	switch {
	case f.inNewTest(s) && !holdsOldTest, f.servesNewTests(s):
	case !old.has(f.lang.Skip), s.twin != nil && movedToAnotherTest(s), s.gained(mayPass):
		f.ban(Loosen, s.line(), skipped)
	case s.leftItsBranch():
		f.ban(Loosen, s.line(), skippedMore)
	case s.parent.startsWith("if") && s.parent.twin == nil && old.parent.startsWith("if"):
		f.compareSkips(old.parent, s.parent)
	case old == s.partner && !s.inBranch():
		f.compareSkips(old, s)
	}
}

// compareSkips compares the conditions of a skip. Its reason may be reworded freely.
func (f *file) compareSkips(old, s *statement) {
	isNew := func(t code.Token) bool { return t.Kind != code.Symbol && !isMessage(t) && !old.mentions(t.Text) }
	hasCondition := s.isBranch() || !s.has(always) && !s.is(declaresTest|declaresSuite) && s.callsSameAs(old)
	switch {
	case widensCondition(old, s):
		f.ban(Loosen, s.line(), skippedMore)
	case hasCondition && !widensCondition(s, old) && slices.ContainsFunc(s.Tokens, isNew):
		f.doubt(Loosen, s.line(), "the test is now skipped under another condition, and the diff does not show which holds more often.")
	}
}

// checkExclusions looks for a line that keeps old tests from being built, and names
// something that no such line named before.
func (f *file) checkExclusions() {
	var added *diff.Line
	var earlier []string
	for _, hunk := range f.Hunks {
		for _, line := range hunk.Lines {
			switch {
			case !f.lang.Excludes.In(line.Text), f.Created:
			case line.Op != diff.Added:
				earlier = append(earlier, strings.Fields(code.Words(line.Text))...)
			case line.New <= reach, f.after.anyNear(&statement{at: line.New + 2}, 1, (*statement).stayed):
				added = line
			}
		}
	}
	isNewException := func(term string) bool {
		return term[0] == '!' && share(strings.Fields(code.Words(term)), func(word string) bool { return slices.Contains(earlier, word) }) < 1
	}
	isNewPlatform := func(word string) bool { return platform.In(word) && !slices.Contains(earlier, word) }
	switch {
	case added == nil:
	case earlier == nil:
		f.ban(Loosen, added, "tests are now left out of some builds.")
	case slices.ContainsFunc(strings.Fields(added.Text), isNewException):
		f.ban(Loosen, added, "tests are now left out of more builds.")
	case slices.ContainsFunc(strings.Fields(code.Words(added.Text)), isNewPlatform):
		f.doubt(Loosen, added, "tests are now built for other platforms, which may be fewer.")
	}
}

// replacedSkip returns the skip in another form whose place s takes, or nil.
func (f *file) replacedSkip(s *statement) *statement {
	for _, old := range f.before.near(s, reach) {
		inPlace := distance(old, s) <= 2 || old.is(declaresTest) && s.is(declaresTest)
		losesCondition := s.has(always) && !old.has(always) && !s.inBranch()
		if inPlace && old.has(f.lang.Skip) && !old.partner.has(f.lang.Skip) && !losesCondition {
			return old
		}
	}
	return nil
}

// movedToAnotherTest reports whether a marker left one old test for another.
func movedToAnotherTest(s *statement) bool {
	owner := s.subject()
	if !owner.is(declaresTest) {
		owner = s.within(having(declaresTest))
	}
	return owner != nil && owner.changedLine() == nil && s.changedLine() != nil && distance(s, s.twin) > nearby
}

var (
	either  = code.AnyOf(`\|\|`, `\bor\b`)
	both    = code.AnyOf(`&&`, `\band\b`)
	orBoth  = code.AnyOf(`(\|\||\bor)\([^()]*(&&|\band\b)`)
	isAmong = code.AnyOf(`[^t] ?\bin[(\[{]`)
	// listsCases is a condition that holds for each entry of a list.
	listsCases = code.AnyOf(`[(|]\[[^\[\]]*\]\.includes\(`, `^[^!]*\b(platform|name|version) in[(\[{]`, `^(@cfg_attr\(any\(|@DisabledOn|skip_if\(|collect_ignore)`)
)

// widensCondition reports whether the condition in s holds more often than the
// one in old, or for "run only if" less often.
func widensCondition(old, s *statement) bool {
	ors, ands := either.Count(s.shape)-either.Count(old.shape), both.Count(s.shape)-both.Count(old.shape)
	if s.has(runsOnlyIf) {
		return ands > 0 || ors < 0 && ands == 0
	}
	gainsChoice := ors > 0 && (ands <= 0 || s.hasMore(orBoth, old))
	losesDemand := ands < 0 && ors == 0
	listsMore := (s.has(listsCases) || s.gained(isAmong)) && gainedEntry(old, s)
	losesCondition := s.has(always) && !old.has(always)
	return gainsChoice || losesDemand || listsMore || losesCondition
}
