package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

const moreErrors = "one more kind of error is accepted."

var (
	ignoresErrors = code.AnyOf(`\.(on|once)\("error",(\(\w*\)=>\{\}|noop)\)$`, `\.on\("uncaught:exception"`)
	logging       = code.AnyOf(`^(\w+\.)*([lL]ogf?|[pP]rint\w*|[wW]arn\w*|debug|info|error|trace)\(`, `^(pass|continue|return)$`, `^\.\.\.$`)
	cleanup       = code.AnyOf(`(?i)\b(close|kill|rm|unlink|remove|delete|stop|dispose|shutdown|cleanup|terminate|destroy|cancel)\w*\(`)
	// checkingHelper is a call that by its name holds assertions.
	checkingHelper = code.AnyOf(`^(self\.)?(check|validate)[A-Z_]\w*\(`)
	notesSuccess   = code.AnyOf(`^(\w+=|return )(true|True)$`)
	errorKind      = code.AnyOf(`\w(Error|Exception)\b|\bErr(no\.)?[A-Z]`)
	everyError     = code.AnyOf(`\b((Base)?Exception|Throwable|StandardError)\b`, `^except:`)
	errorBranch    = code.AnyOf(`^(except|catch)\b`, `^when\(.*\b(e|ex)\.`, `^case .*\bErr[A-Z]`)
	// errorArm is one of several branches on a result, and demandsSuccess fails the test on an error.
	errorArm       = code.AnyOf(`^Err\(.*\)=>(\{\}?|\(\)|continue|break|return)$`, `^if let Err\(`, `^case .*\b(Err[A-Z]\w*|\w+(Error|Exception)|Canceled|DeadlineExceeded|EOF)\b`)
	demandsSuccess = plumbing.Or(`\.unwrap\(\)`)
	// anyError is a condition on whether there is an error, and whichError one on its kind.
	anyError    = code.AnyOf(`^if ?\(?(.*;)?!?(err|error|e)\b[^.]`)
	sparesError = code.AnyOf(`\berr!=nil&&.*\berr\b`)
	whichError  = code.AnyOf(`\b[iI]s\w*\((err|e|error)\b`, `\berr==[\w.]*Err`, `\b(err|e|error)\??\.(cause\??\.)?(Error\(\)|errno|message|code|getMessage\(\))`, `\binstanceof \w+(Error|Exception)`, `\bisinstance\((e|exc|err)\b`, `\b(e|ex) is \w+Exception`, `\b(e|err)\.(kind|is_a)\(`, `\berrno==`)
	// leavesQuietly ends a test, or a round of a loop, and reports nothing.
	leavesQuietly = code.AnyOf(`^continue$`, `^return(@\w+| ?(nil|None|done\(\)|Ok\(\(\)\)))?$`)
	goesOn        = leavesQuietly.Or(`^(break|pass)$`)
	environment   = platform.Or(`(?i)env\b|environ|\bcfg\(|\brace|flaky|slow|\bshort|GOARCH|travis|github_?actions`)
)

// findMuting looks for failures that no longer reach the test.
func (f *file) findMuting() {
	for _, s := range f.after.all {
		// A common condition may by chance be the same as one that went elsewhere.
		if s.stayed() || s.Quoted || f.inNewTest(s) {
			continue
		}
		old := s.partner
		// A result that was dropped before may now only be dropped in so many words.
		isOld := old != nil && !strings.HasSuffix(s.text, "="+old.text) || s.holds(hasPartner)
		swallows := s.gained(f.lang.Swallow) && isOld && !s.isOrHolds(matching(cleanup)) && !s.holds(starting("throw"))
		switch {
		case swallows, s.unmatched() && ignoresErrors.In(s.text) && !s.inNewHelper():
			f.ban(Loosen, s.line(), swallowed)
		case old.is(fails) && s.has(logging) && !s.insideNew(polls|waitsInLoop) && !f.assertedInstead(old.parent):
			f.ban(Loosen, s.line(), "a failure is now only logged.")
		case s.has(errorBranch) && s.takesMoreErrors() && f.letsPass(s), f.excusesError(s):
			f.ban(Loosen, s.line(), moreErrors)
		case f.toleratesMore(s):
			f.ban(Loosen, s.line(), "one more failure is tolerated.")
		case s.unmatched() && s.startsWith("try"):
			f.checkNewTry(s)
		case s.startsWith("if"):
			f.checkCondition(s)
			f.checkWayOut(s)
		}
	}
}

// assertedInstead reports whether a new, exact assertion is about what an old "if" tested.
func (f *file) assertedInstead(guard *statement) bool {
	return guard.is(guards) && f.after.editedNear(guard, nearby, func(s *statement) bool {
		return s.is(asserts) && s.isExact() && overlap(s.topics(), guard.topics()) > 0.5
	})
}

func (s *statement) takesMoreErrors() bool {
	return s.isEdit() && (s.hasMore(errorKind, s.partner) || s.gained(everyError) || widensCondition(s.partner, s))
}

// excusesError reports whether s is a new branch that lets an error pass which used to fail the test.
func (f *file) excusesError(s *statement) bool {
	if s.unmatched() && s.startsWith("catch", "except") {
		followsOldHandler := f.after.anyNear(s, reach, func(h *statement) bool {
			return h.sibling() == s && h.startsWith("catch", "except") && h.partner != nil
		})
		return followsOldHandler && !s.inPoll() && !s.holds(having(fails)) && !s.holds(matching(errorExit))
	}
	wasFatal := s.parent.stayed() || f.before.editedNear(s, nearby, matching(demandsSuccess))
	isNewArm := s.unmatched() && s.has(errorArm) && !s.inNewHelper()
	return isNewArm && wasFatal && s.onlyLogs() && s.within(isWait) == nil
}

// letsPass reports whether a branch outside a wait reports nothing, as far as the hunk shows it.
func (f *file) letsPass(s *statement) bool {
	isWhole := s.next != nil || len(s.children) > 0 || s.parent.has(errorBranch)
	return isWhole && s.within(isWait) == nil && !s.is(guards) && !s.holds(func(c *statement) bool {
		passesError := c.mentions("err") && !c.has(logging) && !c.mentions("_")
		return f.mayCheck(c) || c.has(f.lang.Skip) || c.has(errorExit) || passesError
	})
}

// onlyLogs reports whether the blocks of s do nothing that matters.
func (s *statement) onlyLogs() bool {
	return !s.holds(func(c *statement) bool { return !c.has(logging) })
}

// checkNewTry looks for old code that is wrapped in a handler that does nothing, or
// that fails only under a condition.
func (f *file) checkNewTry(s *statement) {
	h := s.sibling()
	wrapsOld := s.holds(func(c *statement) bool { return c.partner != nil && distance(c, c.partner) <= reach && !c.has(cleanup) })
	reportsSuccess := s.inNewHelper() && s.holds(matching(notesSuccess))
	isHandled := h.startsWith("catch", "except") && (wrapsOld || h.mentions("AssertionError"))
	if !isHandled || s.inPoll() || reportsSuccess {
		return
	}
	failsSometimes := slices.ContainsFunc(h.children, func(c *statement) bool {
		isLastGuard := c.is(guards) && c.sibling() == nil
		return c.startsWith("if") && (isLastGuard || c.holds(matching(leavesQuietly)))
	})
	if h.onlyLogs() {
		f.ban(Loosen, h.line(), swallowed)
	} else if failsSometimes && !s.inside(loops) {
		f.ban(Loosen, h.line(), moreErrors)
	}
}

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

// lostErrorCheck reports whether s is where an assertion demanded that there be no error.
func (f *file) lostErrorCheck(s *statement) bool {
	return f.before.editedNear(s, 1, func(old *statement) bool {
		demandedNone := old.is(checks) && old.has(plumbing) && !old.has(sparesError)
		return demandedNone && (old.partner == nil || old.partner == s)
	})
}

// isWait is a poll, or a loop that waits and does not just work through data.
func isWait(s *statement) bool {
	return s.is(polls) || s.is(waitsInLoop) && (s.unmatched() || s.holds(having(sleeps)))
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
