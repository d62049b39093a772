package moves

import (
	"slices"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// checkNewCondition looks for an old assertion that now runs only sometimes.
func (f *file) checkNewCondition(s *statement) {
	if s.inPoll() || s.parent.unmatched() {
		return
	}
	if s.is(guards) {
		// An old failure that is nested one level deeper in its old block.
		first := s.children[0]
		wasInBlock := first.partner != nil && s.parent != nil && first.partner.parent != nil
		if wasInBlock && first.is(fails) && first.partner.parent.twin == s.parent {
			f.ban(Loosen, s.line(), "a failure is now reported only under this condition.")
		}
		return
	}
	if other := s.sibling(); other.startsWith("else", "elif") && other.holds(having(checks|fails)) {
		checksToo := s.holds(func(c *statement) bool { return f.mayCheck(c) || c.has(errorExit) })
		if (!checksToo || !s.has(platform)) && other.unmatched() && other.holds(func(c *statement) bool {
			return c.is(checks|fails) && c.twin != nil && distance(c, c.twin) <= nearby && !c.twin.inLostBranch()
		}) {
			f.report(Move{
				Rule: Loosen, Line: s.line(), Reason: "under this condition the old checks are now passed over.",
				Disputed: s.holds(func(c *statement) bool {
					return c.is(checks) && (c.isExact() || c.partner != nil && c.shape == c.partner.shape)
				}), // it may be a case of its own
			})
		}
		if s.has(platform) || !other.unmatched() {
			return // each platform may have its own exact outcome
		}
	}
	for _, c := range s.children {
		switch old := c.partner; {
		case old == nil, distance(c, old) > reach:
		case old.inBranch() && old.parent.twin == nil:
		case c.is(checks), c.has(checkingHelper):
			f.ban(Loosen, s.line(), "an assertion now runs only under this condition.")
		case c.is(declaresTest) && !f.replacesSkip(s):
			f.ban(Loosen, s.line(), "a test now runs only under this condition.")
		}
	}
}

// checkNarrowerCondition looks at an old "if" around assertions, which now holds less often.
func (f *file) checkNarrowerCondition(s *statement) {
	old := s.partner
	if s.is(guards) || old.is(guards) || s.inPoll() || s.sibling().startsWith("else", "elif") {
		return
	}
	if s.hasMore(both, old) && either.Count(s.shape) == either.Count(old.shape) && s.holdsOldCheck() {
		f.ban(Loosen, s.line(), "an assertion now runs under fewer conditions.")
	}
}

func (s *statement) holdsOldCheck() bool {
	return slices.ContainsFunc(s.children, func(c *statement) bool { return c.is(checks) && c.twin != nil })
}

var (
	// leavesQuietly ends a test, or a round of a loop, and reports nothing.
	leavesQuietly = code.AnyOf(`^(return|continue)$`)
	anyError      = code.AnyOf(`^if ?\(?(.*;)?!?(err|error|e)\b`)
)

// checkWayAround looks for a new branch that leaves just ahead of an old check.
func (f *file) checkWayAround(s *statement) {
	if s.parent.unmatched() || s.within(isWait) != nil ||
		!s.isOrHolds(matching(leavesQuietly)) || s.isOrHolds(func(c *statement) bool { return f.mayCheck(c) && !c.startsWith("select") }) {
		return
	}
	if f.before.editedNear(s, nearby, func(old *statement) bool {
		return (old.partner == nil && old.startsWith("if", "select") || old.has(leavesQuietly))
	}) {
		return // another form of an old branch
	}
	const lookAhead = 3
	for next, n := s.sibling(), 0; next != nil && n < lookAhead; next, n = next.sibling(), n+1 {
		if next.twin != nil && next.is(checks|fails) && (!next.has(plumbing) || s.mentions("err")) {
			f.ban(Loosen, s.line(), "under this condition the check that follows is passed over.")
			return
		}
	}
}

// isWait is isPoll without the loops over data that only have a "continue".
func isWait(s *statement) bool {
	isWaitLoop := s.is(waitsInLoop) && s.has(bounded) && (s.unmatched() || s.holds(having(sleeps)))
	return s.is(polls) || isWaitLoop
}

// checkErrorBranch looks for a branch on an error that fails nothing, where an
// assertion demanded that there be none.
func (f *file) checkErrorBranch(s *statement) {
	passesOn := func(c *statement) bool {
		usesError := !c.has(logging) && c.mentions("err") && !c.mentions("_")
		return f.mayCheck(c) || usesError || c.has(errorExit) || c.startsWith("panic")
	}
	if s.is(guards) && s.has(sparesError) && s.unmatched() {
		f.reportLostErrorCheck(s, "one more kind of error is accepted.")
	}
	doesNothing := len(s.children) > 0 && !s.holds(passesOn) && !s.sibling().startsWith("else")
	if s.has(anyError) && doesNothing && s.within(isWait) == nil {
		f.reportLostErrorCheck(s, "an error here no longer fails the test.")
	}
}

func (f *file) reportLostErrorCheck(s *statement, reason string) {
	if f.before.editedNear(s, 1, func(old *statement) bool {
		demandedNone := old.is(checks) && old.has(plumbing) && !old.has(sparesError)
		return demandedNone && (old.partner == nil || old.partner == s)
	}) {
		f.ban(Loosen, s.line(), reason)
	}
}

// checkWiderWayAround looks at an old branch that only leaves, and is now taken more often.
func (f *file) checkWiderWayAround(s *statement) {
	leaves := len(s.children) == 1 && s.children[0].has(leavesQuietly) && s.within(isWait) == nil
	if leaves && s.hasMore(either, s.partner) && f.checksFollow(s) {
		f.ban(Loosen, s.line(), "the checks that follow are now passed over more often.")
	}
}

// checksFollow reports whether an assertion comes after s in its block, as far as
// the hunk shows it.
func (f *file) checksFollow(s *statement) bool {
	for next, n := s.sibling(), 0; next != nil && n < maxNeighbours; next, n = next.sibling(), n+1 {
		if next.isOrHolds(having(checks)) {
			return true
		}
	}
	return false
}

func (s *statement) inLostBranch() bool {
	return s.parent != nil && s.parent.partner == nil && s.parent.startsWith("if", "else", "elif")
}
