package moves

import (
	"slices"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// checkNewCondition looks for an old assertion that now runs only sometimes.
func (f *file) checkNewCondition(s *statement) {
	if s.within(isPoll) != nil || s.parent != nil && s.parent.unmatched() {
		return
	}
	if s.is(guards) {
		// An old failure that is nested one level deeper in its old block.
		if old := s.children[0].partner; old != nil && old.parent != nil && old.parent.twin == s.parent && s.parent != nil && s.children[0].is(fails) {
			f.ban(Loosen, s.line(), "a failure is now reported only under this condition.")
		}
		return
	}
	if other := s.sibling(); other != nil && other.startsWith("else", "elif") && other.holds(having(checks|fails)) {
		checksToo := s.holds(func(c *statement) bool { return f.mayCheck(c) || errorExit.In(c.shape) })
		if (!checksToo || !platform.In(s.shape)) && other.unmatched() && other.holds(func(c *statement) bool {
			return c.is(checks|fails) && c.twin != nil && distance(c, c.twin) <= nearby && !c.twin.inLostBranch()
		}) {
			f.report(Move{
				Rule: Loosen, Line: s.line(), Reason: "under this condition the old checks are now passed over.",
				Disputed: s.holds(func(c *statement) bool { return c.is(checks) && c.isExact() }), // it may be a case of its own
			})
		}
		if platform.In(s.shape) || !other.unmatched() {
			return // each platform may have its own exact outcome
		}
	}
	for _, c := range s.children {
		switch old := c.partner; {
		case old == nil, distance(c, old) > reach:
		case old.inBranch() && old.parent.twin == nil:
		case c.is(checks), checkingHelper.In(c.shape):
			f.ban(Loosen, s.line(), "an assertion now runs only under this condition.")
		case c.is(declaresTest) && !f.replacesSkip(s):
			f.ban(Loosen, s.line(), "a test now runs only under this condition.")
		}
	}
}

// checkNarrowerCondition looks at an old "if" around assertions, which now holds less often.
func (f *file) checkNarrowerCondition(s *statement) {
	old := s.partner
	if s.is(guards) || old.is(guards) || s.within(isPoll) != nil || both.Count(s.shape) <= both.Count(old.shape) || either.Count(s.shape) != either.Count(old.shape) {
		return
	}
	if other := s.sibling(); other != nil && other.startsWith("else", "elif") {
		return
	}
	if slices.ContainsFunc(s.children, func(c *statement) bool { return c.is(checks) && c.twin != nil }) {
		f.ban(Loosen, s.line(), "an assertion now runs under fewer conditions.")
	}
}

var (
	// leavesQuietly ends a test, or a round of a loop, and reports nothing.
	leavesQuietly = code.AnyOf(`^(if\b.*\) ?)?(return|continue)$`)
	anyError      = code.AnyOf(`^if ?\(?(.*;)?!?(err|error|e)\b`)
)

// checkWayAround looks for a new branch that leaves just ahead of an old check.
func (f *file) checkWayAround(s *statement) {
	if s.parent != nil && s.parent.unmatched() || s.within(isWait) != nil ||
		!s.isOrHolds(func(c *statement) bool { return leavesQuietly.In(c.shape) }) || s.isOrHolds(func(c *statement) bool { return f.mayCheck(c) && !c.startsWith("select") }) {
		return
	}
	if f.before.editedNear(s, nearby, func(old *statement) bool {
		return (old.partner == nil && old.startsWith("if", "select") || leavesQuietly.In(old.shape))
	}) {
		return // another form of an old branch
	}
	const lookAhead = 3
	for next, n := s.sibling(), 0; next != nil && n < lookAhead; next, n = next.sibling(), n+1 {
		if next.twin != nil && next.is(checks|fails) && (!plumbing.In(next.shape) || s.mentions("err")) {
			f.ban(Loosen, s.line(), "under this condition the check that follows is passed over.")
			return
		}
	}
}

// isWait is isPoll without the loops over data that only have a "continue".
func isWait(s *statement) bool {
	return s.is(polls) || s.is(waitsInLoop) && bounded.In(s.shape) && (s.unmatched() || s.holds(having(sleeps)))
}

// checkErrorBranch looks for a branch on an error that fails nothing, where an
// assertion demanded that there be none.
func (f *file) checkErrorBranch(s *statement) {
	passesOn := func(c *statement) bool {
		return f.mayCheck(c) || !logging.In(c.shape) && c.mentions("err") && !c.mentions("_") || errorExit.In(c.shape) || c.startsWith("panic")
	}
	if s.is(guards) && sparesError.In(s.shape) && s.unmatched() {
		f.reportLostErrorCheck(s, "one more kind of error is accepted.")
	}
	if other := s.sibling(); !anyError.In(s.shape) || len(s.children) == 0 || s.holds(passesOn) || s.within(isWait) != nil || other != nil && other.startsWith("else") {
		return
	}
	f.reportLostErrorCheck(s, "an error here no longer fails the test.")
}

func (f *file) reportLostErrorCheck(s *statement, reason string) {
	if f.before.editedNear(s, 1, func(old *statement) bool {
		return old.is(checks) && plumbing.In(old.shape) && !sparesError.In(old.shape) && (old.partner == nil || old.partner == s)
	}) {
		f.ban(Loosen, s.line(), reason)
	}
}

// checkWiderWayAround looks at an old branch that only leaves, and is now taken more often.
func (f *file) checkWiderWayAround(s *statement) {
	leaves := len(s.children) == 1 && leavesQuietly.In(s.children[0].shape) || len(s.children) == 0 && leavesQuietly.In(s.shape)
	if leaves && s.within(isWait) == nil && either.Count(s.shape) > either.Count(s.partner.shape) && widensCondition(s.partner, s) && f.checksFollow(s) {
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

var sliced = code.AnyOf(`\[[^\[\]]*:[^\[\]]*\][:{]`, `\.(slice|subList|take|limit|drop|skip)\(`)

// checkShorterLoop looks at a loop of assertions that now sees only some of its items.
func (f *file) checkShorterLoop(s *statement) {
	if (s.gained(sliced) || s.gained(excluding)) && !s.is(waitsInLoop) && slices.ContainsFunc(s.children, func(c *statement) bool { return c.is(checks) && c.twin != nil }) {
		f.ban(Loosen, s.line(), "the assertions now see only some of the items.")
	}
}

func (s *statement) inLostBranch() bool {
	return s.parent != nil && s.parent.partner == nil && s.parent.startsWith("if", "else", "elif")
}
