package moves

import (
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// replacedWait finds the longest wait of some kind among the statements that
// were removed near s.
func (f *file) replacedWait(s *statement, ofKind func(*statement, code.Quantity) bool) (longest code.Quantity, found bool) {
	for _, old := range neighbours(f.before.edited, s) {
		isGone := old.partner == nil || old.is(sleeps) && !old.partner.is(sleeps|polls)
		if !isGone || distance(old, s) > nearby {
			continue
		}
		for _, q := range f.oldQuantities(old) {
			if f.limitsTime(q) && ofKind(old, q) && (!found || f.duration(q).Constant > f.duration(longest).Constant) {
				longest, found = q, true
			}
		}
	}
	return longest, found
}

func anySleep(old *statement, _ code.Quantity) bool { return old.is(sleeps) }

func (f *file) checkLongerSleep(s *statement, c amountChange) {
	if longest, found := f.replacedWait(s, anySleep); found && !f.grows(amountChange{was: longest, now: c.now}) {
		return // it may as well be the shorter form of a sleep that is gone
	}
	if !s.pacesPoll() || s.within(matching(countedLoop)) != nil {
		f.ban(Wait, s.line(c.now.Tokens...), "the sleep "+c.rise()+".")
	}
}

func (f *file) checkNewSleep(s *statement) {
	races := func(p *statement) bool { return p.mentions("race") }
	boundsWait := s.is(loops|polls) || s.pacesPoll() || races(s) || s.within(races) != nil
	if boundsWait || f.servesNewTests(s) {
		return
	}
	var c amountChange
	for _, q := range code.Constants(f.newConstant).Quantities(s.Tokens) {
		if f.limitsTime(q) {
			c.now = q
		}
	}
	hasTime := c.now.Tokens != nil
	switch c.was, c.existed = f.replacedWait(s, anySleep); {
	case c.existed:
		if hasTime && f.grows(c) {
			f.ban(Wait, s.line(), "the sleep "+c.rise()+".")
		}
	case hasTime && c.now.Unknown == "" && c.now.Constant == 0:
		f.doubt(Wait, s.line(), "a sleep of zero only yields once, which may or may not be enough.")
	case hasTime, !s.inNewHelper() && strings.Contains(strings.ToLower(s.shape), "sleep"):
		f.ban(Wait, s.line(), "a sleep is added, in place of a wait for what the test needs.")
	}
}

// pacesPoll reports whether the sleep s is part of a poll. One just before the way
// out comes after the condition held, and is a sleep like any other.
func (s *statement) pacesPoll() bool {
	next := s.sibling()
	return next.startsWith("retry") || s.inPoll() && !next.has(bareExit)
}

var (
	bareExit       = code.AnyOf(`^(return|break)$`)
	timerWithDelay = code.AnyOf(`^(window\.)?setTimeout\(.*\{\},[\d_]{2,}\)$`)
)

// postponesOldCode reports whether s is a new timer around a step that ran at once.
func (s *statement) postponesOldCode() bool {
	return s.unmatched() && s.has(timerWithDelay) && s.holds(func(c *statement) bool {
		return c.twin != nil && distance(c, c.twin) <= reach && c.twin.within(func(p *statement) bool { return p.mentions("setTimeout") }) == nil
	})
}

// checkFreedSleeps looks for an old sleep whose condition is gone.
func (f *file) checkFreedSleeps() {
	for _, old := range f.before.edited {
		if f.role != tests || !old.unmatched() || !old.startsWith("if") || len(old.children) != 1 {
			continue
		}
		s := old.children[0].twin
		isFreed := s.is(sleeps) && distance(s, old) <= nearby && s.inOldBlock()
		if isFreed && !s.inPoll() && !f.onFakeClock(s) {
			f.ban(Wait, s.line(), "a sleep that was taken under a condition is now always taken.")
		}
	}
}
