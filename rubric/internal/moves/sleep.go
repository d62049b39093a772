package moves

import (
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

var (
	bareExit    = code.AnyOf(`^(return|break)$`)
	countedLoop = code.AnyOf(`^for[( ].*;.*;`, `\brange\b`)
	// timer runs its block later, and putsOff is a call or an option that does so for a step.
	timer   = code.AnyOf(`^(window\.)?setTimeout\(.*,[\d_]{2,}\)$`, `^(\w+\.)*(setTimer|AfterFunc|schedule|postDelayed|call_?[lL]ater)\(.*\b[\d.]{2,}`)
	putsOff = code.AnyOf(`^(pollDelay|schedule|[dD]elay(Elements?|Subscription)?)$`)
)

// checkSleep compares a sleep with the longest that it may replace.
func (f *file) checkSleep(s *statement) {
	c := amountChange{now: f.timeSlept(s, f.newValues(s))}
	for _, old := range f.before.near(s, reach) {
		isGone := !old.partner.is(sleeps|polls) && distance(old, s) <= nearby
		if old.is(sleeps) && (old == s.partner || isGone) {
			if was := f.timeSlept(old, f.oldValues(old)); !c.existed || f.duration(was).Constant > f.duration(c.was).Constant {
				c.was, c.existed = was, true
			}
		}
	}
	hasTime := c.now.Tokens != nil
	switch {
	case s.twin != nil:
		if f.role == tests && !s.pacesPoll() {
			f.ban(Wait, s.line(), "a sleep that was taken under a condition is now always taken.")
		}
	case c.existed:
		// A counted loop takes longer with its sleep, and a pause that grows tenfold is no longer short.
		isLong := f.duration(c.now).Constant >= max(10*f.duration(c.was).Constant, 100)
		isPace := s.pacesPoll() && s.within(matching(countedLoop)) == nil && !isLong
		switch line := s.line(c.now.Tokens...); {
		case !hasTime, c.was.Tokens == nil, isPace:
		case f.grows(c):
			f.ban(Wait, line, "the sleep "+c.rise()+".")
		case f.role != product:
			f.checkUnseenTime(line, c)
		}
	case f.role == product:
		if s.unmatched() && s.inOldBlock() && !s.inside(loops) && s.next.stayed() {
			f.doubt(Wait, s.line(), "a sleep is added to the product"+onlyRarer)
		}
	case s.pacesPoll(), f.servesAsTimeout(s), f.inNewTest(s), f.servesNewTests(s):
	case hasTime && c.now.Unknown == "" && c.now.Constant == 0:
		f.doubt(Wait, s.line(), "a sleep of zero only yields once, which may or may not be enough.")
	case hasTime, strings.Contains(strings.ToLower(s.shape), "sleep") && !s.inNewHelper():
		f.ban(Wait, s.line(), "a sleep is added, in place of a wait for what the test needs.")
	}
}

// timeSlept returns the last time in a sleep, or nothing.
func (f *file) timeSlept(s *statement, values code.Constants) (slept code.Quantity) {
	for _, q := range values.Quantities(s.Tokens) {
		if q.Timed || f.limitsTime(q) {
			slept = q
		}
	}
	return slept
}

// pacesPoll reports whether the sleep s is part of a poll, or bounds a wait. One just
// before the way out comes after the condition held, and is a sleep like any other.
func (s *statement) pacesPoll() bool {
	races := func(p *statement) bool { return p.mentions("race") }
	next, bounds := s.sibling(), races(s) || s.within(races) != nil
	return bounds || next.startsWith("retry") || s.inPoll() && !next.has(bareExit)
}

// servesAsTimeout reports whether the sleep s ends in a signal on which a select fails the test.
func (f *file) servesAsTimeout(s *statement) bool {
	signal := s.sibling()
	return signal.has(sendsOnChannel) && f.after.anyNear(s, reach, func(arm *statement) bool {
		return arm.startsWith("case") && arm.mentions(signal.Tokens[0].Text) && arm.next.is(fails)
	})
}

// postponesOldCode reports whether s is a new timer around a step that ran at once.
func (s *statement) postponesOldCode() bool {
	wrapsInPlace := s.has(timer) && s.partner != nil && !s.partner.mentions("setTimeout") && s.mentionsAll(s.partner.vocabulary())
	return wrapsInPlace || s.unmatched() && s.has(timer) && s.holds(func(c *statement) bool {
		return c.stayed() && c.twin.within(func(p *statement) bool { return p.mentions("setTimeout") || p.has(timer) }) == nil
	})
}
