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
