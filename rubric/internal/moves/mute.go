package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

var (
	ignoresErrors = code.AnyOf(`\.(on|once)\("error",(\(\w*\)=>\{\}|noop)\)$`, `\.on\("uncaught:exception"`)
	forced        = code.AnyOf(`\b(click|dblclick|check|uncheck|hover|fill|tap|type|selectOption|select)\(.*\bforce[:=](true|True)`)
	logging       = code.AnyOf(`^(\w+\.)*([lL]ogf?|[pP]rint\w*|[wW]arn\w*|debug|info|error|trace)\(`, `^(pass|continue|return)$`, `^\.\.\.$`)
	cleanup       = code.AnyOf(`(?i)\b(close|kill|rm|unlink|remove|delete|stop|dispose|shutdown|cleanup|terminate|destroy|cancel)\w*\(`)
	// notesSuccess ends an attempt that worked.
	notesSuccess = code.AnyOf(`^(\w+=|return )(true|True)$`)
	// checkingHelper is a call that by its name holds assertions.
	checkingHelper = code.AnyOf(`^(self\.)?(check|validate)[A-Z_]\w*\(`)
)

// findMuting looks for failures that no longer reach the test.
func (f *file) findMuting() {
	if f.role != tests {
		return
	}
	for _, s := range f.after.edited {
		if s.Quoted || f.inNewTest(s) {
			continue
		}
		// A result that was dropped before may now only be dropped in so many words.
		isOld := s.partner != nil && !strings.HasSuffix(s.text, "="+s.partner.text) || s.holds(hasPartner)
		switch {
		case s.gained(f.lang.Swallow) && isOld && !s.isOrHolds(cleansUp) && !s.holds(rethrows):
			f.ban(Loosen, s.line(), "an error here is now swallowed.")
		case s.unmatched() && ignoresErrors.In(s.text) && !s.inNewHelper():
			f.ban(Loosen, s.line(), "an error here is now swallowed.")
		case s.gained(forced) && isOld:
			f.ban(Loosen, s.line(), "the action is now forced past the checks that a user's would meet.")
		case s.partner.is(fails) && s.has(logging) && !s.inPollThatFails() && !f.assertedInstead(s.partner.parent):
			f.ban(Loosen, s.line(), "a failure is now only logged.")
		case s.partner != nil && s.excusesMoreErrors():
			f.ban(Loosen, s.line(), "one more kind of error is accepted.")
		case s.unmatched() && s.startsWith("try"):
			f.checkNewTry(s)
		case s.unmatched() && s.startsWith("if"):
			f.checkNewCondition(s)
			f.checkWayAround(s)
			f.checkErrorBranch(s)
		case s.unmatched() && s.startsWith("select"):
			f.checkWayAround(s)
		case s.partner != nil && s.startsWith("if"):
			f.checkNarrowerCondition(s)
			f.checkWiderWayAround(s)
			f.checkErrorBranch(s)
		}
		f.checkTolerated(s)
		f.checkExcusedError(s)
	}
	// A common condition may by chance be the same as one that went elsewhere.
	for _, s := range f.after.all {
		movedFar := s.twin != nil && distance(s, s.twin) > reach
		if movedFar && s.startsWith("if") && !s.Quoted && !f.inNewTest(s) {
			f.checkNewCondition(s)
		}
	}
}

// assertedInstead reports whether a new, exact assertion is about what an old "if" tested.
func (f *file) assertedInstead(guard *statement) bool {
	if !guard.is(guards) {
		return false
	}
	return f.after.editedNear(guard, nearby, func(s *statement) bool {
		isNew := s.partner == nil || s.partner == guard
		return isNew && s.is(asserts) && s.isExact() && overlap(s.topics(), guard.topics()) > 0.5
	})
}

// inPollThatFails reports whether s is in a new poll whose end the test waits for. A
// loop in the background can run out unnoticed.
func (s *statement) inPollThatFails() bool {
	poll := s.within(isPoll)
	return poll != nil && poll.twin == nil && (!poll.parent.startsWith("go") || poll.sibling() != nil)
}

func hasPartner(s *statement) bool { return s.partner != nil }
func rethrows(s *statement) bool   { return s.startsWith("throw") }
func cleansUp(s *statement) bool   { return s.has(cleanup) }

var errorBranch = code.AnyOf(`^(except|catch)\b`, `^case .*\bErr[A-Z]`)

// excusesMoreErrors reports whether s is a branch that does nothing about an
// error, and now takes more kinds of them.
func (s *statement) excusesMoreErrors() bool {
	doesNothing := (len(s.children) > 0 || s.next != nil) && s.onlyLogs() // as far as the hunk shows it whole
	return s.has(errorBranch) && doesNothing && gainedEntry(s.partner, s) && !s.inPoll()
}

// onlyLogs reports whether the blocks of s do nothing that matters.
func (s *statement) onlyLogs() bool {
	return !s.holds(func(c *statement) bool { return !c.has(logging) })
}

// checkNewTry looks for old code that is wrapped in a handler that does nothing.
func (f *file) checkNewTry(s *statement) {
	handler := s.sibling()
	if !handler.startsWith("catch", "except") || s.inPoll() || s.inside(loops) && handler.holds(having(sleeps)) {
		return
	}
	if s.inNewHelper() && s.holds(matching(notesSuccess)) {
		return // the caller learns of the error
	}
	wrapsOld := s.holds(func(c *statement) bool { return c.partner != nil && distance(c, c.partner) <= reach && !cleansUp(c) })
	letsPass := s.holds(func(c *statement) bool { return c.partner != nil && c.is(checks|polls) }) && !s.inside(loops) &&
		handler.holds(matching(leavesQuietly))
	if letsPass || wrapsOld && handler.onlyLogs() {
		f.ban(Loosen, handler.line(), "an error here is now swallowed.")
	} else if (wrapsOld || handler.mentions("AssertionError")) && !s.inside(loops) && handler.rethrowsOnlySome() {
		f.ban(Loosen, handler.line(), "one more kind of error is accepted.")
	}
}

// rethrowsOnlySome reports whether a handler fails under a condition, or leaves
// under one before it fails.
func (s *statement) rethrowsOnlySome() bool {
	fail := func(c *statement) bool { return c.has(errorExit) || c.is(fails) }
	return slices.ContainsFunc(s.children, func(c *statement) bool {
		if !c.startsWith("if") {
			return false
		}
		if next := c.sibling(); next.startsWith("else") {
			return c.holds(fail) && next.onlyLogs() || next.holds(fail) && c.onlyLogs()
		} else if next != nil {
			return fail(next) && c.isOrHolds(matching(leavesQuietly))
		}
		return c.holds(fail) || c.mentions("throw")
	})
}

var (
	// whichError is a condition on the kind of an error.
	whichError = code.AnyOf(`\b[iI]s\w*\((err|e|error)\b`, `\berr==[\w.]*Err`, `\b(err|e|error)\??\.(cause\??\.)?(Error\(\)|errno|message|code|getMessage\(\))`, `\binstanceof \w+(Error|Exception)`, `\bisinstance\((e|exc|err)\b`, `\b(e|ex) is \w+Exception`, `\b(e|err)\.(kind|is_a)\(`, `\berrno==`)
	goesOn     = code.AnyOf(`^(return( nil| err[A-Z]\w*)?|continue|break|pass)$`)
)

// checkExcusedError looks for a kind of error on which a test now carries on.
func (f *file) checkExcusedError(s *statement) {
	picksError := s.startsWith("if") && s.has(whichError) && !strings.HasPrefix(s.shape, "if!")
	if !picksError || !s.carriesOn() || s.is(guards) || s.insideNew(declares|polls|waitsInLoop) {
		return
	}
	next := s.sibling()
	switch old := s.partner; {
	case old != nil && !old.is(guards) && widensCondition(old, s),
		(old == nil || old.is(guards)) && next.is(asserts):
		f.ban(Loosen, s.line(), "one more kind of error is accepted.")
	}
}

// carriesOn reports whether a branch ends without failing. An old one may also
// return a value in place of the error.
func (s *statement) carriesOn() bool {
	if len(s.children) == 0 {
		return s.parent.startsWith("catch", "except")
	}
	last := s.children[len(s.children)-1]
	returnsValue := last.startsWith("return") && !last.mentions("err") && !last.mentions("false")
	return last.has(goesOn) || s.partner != nil && returnsValue
}
