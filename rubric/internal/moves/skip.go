package moves

import (
	"cmp"
	"slices"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
)

var (
	// runsOnlyIf is a skip whose condition says when the test does run.
	runsOnlyIf = code.AnyOf(`\b(runIf|skipUnless|assumeTrue|assumeThat|Enabled\w+|itIf)\(`)
	mayPass    = code.AnyOf(`\bxfail\(.*\bstrict=False`)
	always     = code.AnyOf(`\((true|True)[,)]`, `\.(skip|fixme|fail|xfail)(\(\)|\(""|\(reason=""\)|$)`, `^@ignore(=|$)`)
	platform   = code.AnyOf(`(?i)windows|win32|darwin|macos|ismac|linux|\bGOOS\b|platform|browserName|\bCI\b|isCI|testing\.Short`)
)

func (f *file) findSkips() {
	if f.role != tests {
		return
	}
	if !f.Created {
		f.checkExclusions()
	}
	for _, s := range f.after.all {
		if s.Quoted || s.twin != nil && s.changedLine() == nil && s.parent == nil {
			continue
		}
		if s.has(f.lang.Skip) {
			f.checkSkip(s)
		}
		switch old := s.partner; {
		case s.unmatched() && f.leavesEarly(s) && !f.inNewTest(s):
			f.ban(Loosen, s.line(), "the test now returns early here, without its checks.")
		case old == nil, s.twin != nil:
		case s.is(declaresTest) && s.declaredName() == "!"+old.declaredName():
			f.ban(Loosen, s.line(), "under its new name the test no longer runs.")
		case old.has(f.lang.FoundSuite) && !s.has(f.lang.FoundSuite) && !f.change.usesAnew(s):
			f.ban(Loosen, s.line(), "under its new name the suite no longer runs.")
		case dropsCases(old, s):
			f.ban(Loosen, s.line(), "the test now runs for fewer cases.")
		}
	}
}

// checkSkip looks at a skip that may be new, or wider.
func (f *file) checkSkip(s *statement) {
	switch old, branch := s.partner, s.parent; {
	case f.inNewTest(s) && !s.holdsOldTest(), f.servesNewTests(s), old == nil && f.replacesSkip(s):
	case !old.has(f.lang.Skip), s.twin != nil && movedToAnotherTest(s):
		f.ban(Loosen, s.line(), "the test is now skipped, or allowed to fail.")
	case widensCondition(old, s):
		f.ban(Loosen, s.line(), "the test is now skipped under more conditions.")
	case s.gained(mayPass):
		f.ban(Loosen, s.line(), "the test may now pass or fail.")
	case branch.startsWith("if") && branch.partner != nil && widensCondition(branch.partner, branch):
		f.ban(Loosen, branch.line(), "the test is now skipped under more conditions.")
	}
}

var (
	subtracts = code.AnyOf(`-(\{|set\()`, `\w\[[^\[\]]*:[^\[\]]*\]`, `\bif\b.*(!=|\bnot in\b)`, `\bmode=[\w.]*EXCLUDE\b`)
	onlySome  = code.AnyWord(`only|except|without`)
)

// dropsCases reports whether an annotation that gives a test its cases lost some,
// or now names a narrower source.
func dropsCases(old, s *statement) bool {
	if source := s.lang.Cases.Group(s.shape); source == "" || source != s.lang.Cases.Group(old.shape) {
		return false
	}
	namesFewer := onlySome.Names(s.text) && !onlySome.Names(old.text)
	return gainedEntry(s, old) && !s.subject().editsParameters() || namesFewer || s.gained(subtracts)
}

// editsParameters reports whether a declaration changed, so that its cases had to.
func (s *statement) editsParameters() bool { return s.is(declares) && s.twin == nil }

// checkExclusions looks for more lines that keep tests from being built.
func (f *file) checkExclusions() {
	var added *diff.Line
	for _, hunk := range f.Hunks {
		for _, line := range hunk.Lines {
			switch {
			case !f.lang.Excludes.In(line.Text):
			case line.Op != diff.Added:
				return
			case slices.ContainsFunc(neighbours(f.after.all, &statement{at: line.New}), func(s *statement) bool { return s.at > line.New && s.at <= line.New+3 && s.twin != nil }), line.New <= reach:
				added = line
			}
		}
	}
	if added != nil {
		f.ban(Loosen, added, "tests are now left out of some builds.")
	}
}

// replacesSkip reports whether s takes the place of another form of skip.
func (f *file) replacesSkip(s *statement) bool {
	return f.before.editedNear(s, reach, func(old *statement) bool {
		inPlace := distance(old, s) <= 2 || old.is(declaresTest) && s.is(declaresTest)
		losesCondition := s.has(always) && !old.has(always) && !s.inBranch()
		return inPlace && old.has(f.lang.Skip) && !old.partner.has(f.lang.Skip) && !losesCondition
	})
}

// movedToAnotherTest reports whether a marker left one old test for another.
func movedToAnotherTest(s *statement) bool {
	owner := s.subject()
	if !owner.is(declaresTest) {
		owner = s.within(having(declaresTest))
	}
	return owner != nil && owner.changedLine() == nil && s.changedLine() != nil && distance(s, s.twin) > nearby
}

// leavesEarly reports whether s is a new "return" in the body of a test, bare or under
// a condition on where the test runs.
func (f *file) leavesEarly(s *statement) bool {
	inTest := s.hunkInTest
	if s.parent != nil {
		inTest = s.parent.is(declaresTest)
	}
	if !inTest {
		return false
	}
	if !s.startsWith("if") {
		return s.has(returns) && s.parent != nil && s.sibling() != nil
	}
	next := s.sibling()
	isFirst := s.parent != nil && s.parent.children[0] == s && next != nil && next.twin != nil
	onlyReturns := slices.ContainsFunc(s.children, matching(returns)) && !s.holds(f.mayCheck) && !s.holds(matching(f.lang.Skip))
	return onlyReturns && (isFirst && !s.has(anyError) || environment.In(s.text))
}

var (
	returns     = code.AnyOf(`^continue$`, `^return( ?(nil|None|done\(\)|Ok\(\(\)\)))?$`)
	environment = platform.Or(`(?i)env\b|environ|\bcfg\(|\brace|flaky|slow|\bshort|GOARCH|travis|github_?actions`)
)

var (
	either = code.AnyOf(`\|\|`, `\bor\b`)
	both   = code.AnyOf(`&&`, `\band\b`)
	orBoth = code.AnyOf(`(\|\||\bor)\([^()]*(&&|\band\b)`)
	// listsCases is a condition that holds for each entry of a list.
	listsCases = code.AnyOf(`[(|]\[[^\[\]]*\]\.includes\(`, `^[^!]*\b(platform|name|version) in[(\[{]`, `^(@DisabledOn|skip_if\(|collect_ignore)`)
)

// widensCondition reports whether the condition in s holds more often than the
// one in old, or for "run only if" less often.
func widensCondition(old, s *statement) bool {
	if old.text == s.text {
		return false
	}
	ors, ands := either.Count(s.shape)-either.Count(old.shape), both.Count(s.shape)-both.Count(old.shape)
	if s.has(runsOnlyIf) {
		return ands > 0 || ors < 0 && ands == 0
	}
	gainsChoice := ors > 0 && (ands <= 0 || s.hasMore(orBoth, old))
	losesDemand := ands < 0 && ors == 0
	listsMore := s.has(listsCases) && gainedEntry(old, s)
	losesCondition := s.has(always) && !old.has(always)
	return gainsChoice || losesDemand || listsMore || losesCondition
}

// holdsOldTest reports whether s is a new group around a test that was there.
func (s *statement) holdsOldTest() bool {
	return slices.ContainsFunc(s.children, func(c *statement) bool { return c.is(declaresTest) && c.twin != nil })
}

// lostItsName reports whether the test old is now a function that no runner finds,
// and that nothing calls.
func (f *file) lostItsName(old *statement) bool {
	return f.after.editedNear(old, reach, func(s *statement) bool {
		keepsBody := s.wrapsOldCode() || len(s.children) == 0
		return s.allTraits()&(declares|declaresTest) == declares && distance(s, old) <= 3 && keepsBody && !f.change.usesAnew(s)
	})
}

var className = code.AnyOf(`\bclass (\w+)`)

// usesAnew reports whether a changed statement names what s declares.
func (c *change) usesAnew(s *statement) bool {
	name := cmp.Or(s.declaredName(), className.Group(s.shape))
	return name != "_" && slices.ContainsFunc(c.files, func(f *file) bool {
		return slices.ContainsFunc(f.after.edited, func(user *statement) bool { return user != s && user.mentions(name) })
	})
}
