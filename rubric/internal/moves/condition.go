package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

var (
	// anyError is a condition on whether there is an error, and whichError one on its kind.
	anyError    = code.AnyOf(`^if ?\(?(.*;)?!?(err|error|e)\b[^.]`)
	sparesError = code.AnyOf(`\berr!=nil&&.*\berr\b`)
	whichError  = code.AnyOf(`\b[iI]s\w*\((err|e|error)\b`, `\berr==[\w.]*Err`, `\b(err|e|error)\??\.(cause\??\.)?(Error\(\)|errno|message|code|getMessage\(\))`, `\binstanceof \w+(Error|Exception)`, `\bisinstance\((e|exc|err)\b`, `\b(e|ex) is \w+Exception`, `\b(e|err)\.(kind|is_a)\(`, `\berrno==`)
	// leavesQuietly ends a test, or a round of a loop, and reports nothing.
	leavesQuietly = code.AnyOf(`^continue$`, `^return(@\w+| ?(nil|None|done\(\)|Ok\(\(\)\)))?$`)
	goesOn        = leavesQuietly.Or(`^(break|pass)$`)
	environment   = platform.Or(`(?i)env\b|environ|\bcfg\(|\brace|flaky|slow|\bshort|GOARCH|travis|github_?actions`)
)

// checkCondition looks for an old check or test that an "if" now runs less often.
func (f *file) checkCondition(s *statement) {
	other, old := s.sibling(), s.partner
	if !other.startsWith("else", "elif") {
		other = nil
	}
	// isOld is a check that ran whatever the condition.
	isOld := func(c *statement) bool {
		was := c.partner
		hadOwnBranch := was != nil && was.inBranch() && was.parent.twin == nil
		return was != nil && distance(c, was) <= reach && !hadOwnBranch
	}
	isOldCheck := func(c *statement) bool {
		onlyRaises := c.is(guards) && !c.holds(having(fails))
		return isOld(c) && (c.is(checks) && !onlyRaises || c.has(checkingHelper))
	}
	isOldFailure := func(c *statement) bool {
		return isOld(c) && c.is(fails) && c.partner.parent != nil && c.partner.parent.twin == s.parent
	}
	switch {
	case s.inPoll(), s.parent.unmatched():
	case s.unmatched() && f.splitsOutcome(s, other):
		f.ban(Loosen, s.line(), moreOutcomes)
	case s.isEdit():
		isNarrower := s.hasMore(both, old) && !s.hasMore(either, old) && !s.is(guards)
		if isNarrower && other == nil && slices.ContainsFunc(s.children, func(c *statement) bool { return c.is(checks) && c.stayed() }) {
			f.ban(Loosen, s.line(), "an assertion now runs under fewer conditions.")
		}
	case s.is(guards) && s.has(sparesError) && f.lostErrorCheck(s):
		f.ban(Loosen, s.line(), moreErrors)
	case s.parent != nil && s.holds(isOldFailure):
		f.ban(Loosen, s.line(), "a failure is now reported only under this condition.")
	case other != nil && s.has(platform) && s.holds(f.mayCheck) && !other.holds(matching(cannotFail)): // each platform may have its own exact outcome
	case other.unmatched() && other.holds(func(c *statement) bool { return c.twin != nil && (isOldCheck(c) || isOldFailure(c)) }):
		ownCase := s.holds(func(c *statement) bool { return c.is(checks) && c.isExact() })
		f.report(Move{Rule: Loosen, Line: s.line(), Reason: "under this condition the old checks are now passed over.", Disputed: ownCase})
	case slices.ContainsFunc(s.children, func(c *statement) bool { return isOldCheck(c) || c.startsWith("{") && c.holds(isOldCheck) }):
		f.ban(Loosen, s.line(), "an assertion now runs only under this condition.")
	case slices.ContainsFunc(s.children, func(c *statement) bool { return isOld(c) && c.is(declaresTest) }) && f.replacedSkip(s) == nil:
		f.ban(Loosen, s.line(), "a test now runs only under this condition.")
	}
}

// splitsOutcome reports whether a new "if" and its "else" each check the thing that the
// condition asks about, where there was one check.
func (f *file) splitsOutcome(s, other *statement) bool {
	checksSubject := func(c *statement) bool { return c.is(asserts) && slices.ContainsFunc(s.topics(), c.mentions) }
	wasOne := f.before.editedNear(s, nearby, func(old *statement) bool { return old.is(checks) && !old.inBranch() })
	bothCheck := other.unmatched() && s.holds(checksSubject) && other.holds(checksSubject)
	return bothCheck && wasOne && !s.has(environment) && !s.inNewHelper()
}

// checkWayOut looks for a branch that reports nothing, and is new or now taken more often.
func (f *file) checkWayOut(s *statement) {
	old, next := s.partner, s.sibling()
	isWider := old != nil && !old.is(guards) && widensCondition(old, s)
	onlyWidens := isWider && s.mentionsAll(old.topics()) && !s.has(anyError)
	isNew := s.unmatched() && !s.parent.unmatched()
	if !f.letsPass(s) || next.startsWith("else") {
		return
	}
	leaves := slices.ContainsFunc(s.children, matching(leavesQuietly))
	inTest := s.parent.is(declaresTest) || s.parent == nil && s.hunkInTest
	opensTest := s.parent != nil && s.parent.children[0] == s && next.stayed() && !s.has(anyError)
	picksError := s.has(whichError) && !strings.HasPrefix(s.shape, "if!")
	excusesError := (old == nil || old.is(guards)) && s.holds(matching(goesOn)) && next.is(asserts)
	inRound := s.parent.is(loops) && (s.hunkInTest || s.inside(declaresTest))
	amongOldSteps := (inTest || inRound) && next.stayed() && !s.has(anyError)
	replacesBranch := f.before.editedNear(s, nearby, func(old *statement) bool {
		return old.partner == nil && old.startsWith("if", "select") || old.has(leavesQuietly)
	})
	switch {
	case s.has(anyError) && len(s.children) > 0 && f.lostErrorCheck(s):
		f.ban(Loosen, s.line(), "an error here no longer fails the test.")
	case picksError && (isWider || excusesError):
		f.ban(Loosen, s.line(), moreErrors)
	case !leaves:
	case isNew && inTest && (opensTest || environment.In(s.text)):
		f.ban(Loosen, s.line(), returnsEarly)
	case onlyWidens, (isWider || isNew && !replacesBranch) && s.precedesOldCheck():
		f.ban(Loosen, s.line(), "under this condition the check that follows is passed over.")
	case isNew && !replacesBranch && amongOldSteps:
		f.doubt(Loosen, s.line(), "under this condition the rest of the test or of a round is passed over.")
	}
}

func (s *statement) precedesOldCheck() bool {
	const lookAhead = 3
	for next, n := s.sibling(), 0; next != nil && n < lookAhead; next, n = next.sibling(), n+1 {
		if next.partner != nil && next.is(checks|fails) && (!next.has(plumbing) || s.mentions("err")) {
			return true
		}
	}
	return false
}
