package moves

import (
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// checkAddedLimit looks at a time that an old call did not have. A test or a
// poll had a default, which nobody overrides to make a flaky test faster.
func (f *file) checkAddedLimit(s *statement, c amountChange) {
	q := c.now
	if f.role == product || s.Quoted || q.Unknown != "" && !timeoutName.Names(q.Label) && !timeoutName.Names(q.Call.Name) || !s.partner.calls(q.Call.Name) && !s.addsTimeoutToPoll(q) && !s.addsWaitOption(q) {
		return
	}
	if s.within(func(p *statement) bool { return p.is(polls) && p.unmatched() }) != nil {
		return // the bound of one round of a new poll
	}
	if name, _ := code.Definition(s.Tokens); name != "" && q.Call.Name == "" {
		return
	}
	long := q.Unknown != "" || f.duration(q).Constant > longerThanDefaults
	trailing := f.lang.DefaultTimeouts && q.Label == "" && callbackTail.In(s.shape) && (s.is(declaresTest|declaresSuite) || s.startsWith("}") || strings.Contains(s.shape, "before"))
	line := s.line(q.Tokens...)
	switch {
	case !long, !trailing && !f.limitsTime(q), !trailing && q.Label != "" && !waitName.Names(q.Label):
	case s.addsWaitOption(q), trailing, f.lang.DefaultTimeouts, s.is(polls), f.duration(q).Constant >= generous && !boundOnly.In(s.shape):
		f.ban(Wait, line, "a timeout of "+show(q.Tokens)+" replaces the default.")
	case timeoutName.Names(q.Label) && s.startsWith("@") && !boundOnly.In(s.shape):
		f.doubt(Wait, line, "a timeout of "+show(q.Tokens)+" replaces a default that the diff does not show.")
	}
}

// addsTimeoutToPoll reports whether q is in a new link of an old poll's chain, as
// in await().atMost(30, SECONDS).
func (s *statement) addsTimeoutToPoll(q code.Quantity) bool {
	return s.is(polls) && s.partner.is(polls) && s.startsWith(s.partner.Tokens[0].Text) && limitLink.In(q.Call.Name) && !limitLink.In(s.partner.shape)
}

// addsWaitOption reports whether q is in a new link or option of an old call that
// has a default, as in it(...).timeout(9000) and Publish(msg, MaxWait(d)).
func (s *statement) addsWaitOption(q code.Quantity) bool {
	if q.Label == "wait" || strings.Contains(s.partner.shape, q.Call.Name+"()") && timeoutName.Names(q.Call.Name) {
		return true
	}
	return !s.partner.mentions(q.Call.Name) && (q.Call.Name == "MaxWait" || q.Call.Name == "timeout" && s.is(declaresTest))
}

var limitLink = code.AnyOf(`\b(timeout|atMost|[wW]ithTimeout)\b`)

// calls reports whether s calls name. The empty name stands for the call that
// began above the hunk.
func (s *statement) calls(name string) bool { return name == "" || s.mentions(name) }

func (s *statement) callsSameAs(other *statement) bool {
	for call := range code.Calls(s.Tokens) {
		if !other.calls(call.Name) {
			return false
		}
	}
	return true
}

// checkNewTimeout looks at a new statement that sets a timeout for old code.
func (f *file) checkNewTimeout(s *statement) {
	for _, c := range f.changedQuantities(s) {
		if f.extendsOldCallback(s) && (c.now.Constant > longerThanDefaults || timeoutName.Names(c.now.Unknown)) {
			f.ban(Wait, s.line(), "a timeout of "+show(c.now.Tokens)+" replaces the default.")
		}
		if !f.limitsTime(c.now) || c.now.Unknown != "" && !f.lang.Timeout.In(s.shape) {
			continue
		}
		if old, was := f.replacedWait(s, func(old *statement, q code.Quantity) bool {
			return q.Label == c.now.Label && q.Call.Name == c.now.Call.Name && old.is(polls) == s.is(polls)
		}); old != nil {
			if c.was = was; f.grows(c) && s.within(isPoll) == nil && !f.isPollInterval(s, c.now) {
				f.ban(Wait, s.line(c.now.Tokens...), "the time allowed "+c.rise()+".")
			}
			continue
		}
		f.checkNewSetting(s, c.now)
	}
}

// stretchesWait reports whether s is in a new "if", and raises a time to wait
// that the old code set just before.
func (f *file) stretchesWait(s *statement) bool {
	if s.parent == nil || !s.parent.unmatched() || !s.parent.startsWith("if") || len(s.Tokens) < 3 {
		return false
	}
	now, ok := code.Constants(f.newConstant).Evaluate(s.Tokens[2:])
	if name := s.Tokens[0].Text; !ok || now.Unknown != "" || !waitName.Names(name) && (!now.Timed || isPace(name)) {
		return false
	}
	return f.after.anyNear(s, reach, func(first *statement) bool {
		name, value := code.Definition(first.Tokens)
		if name != s.Tokens[0].Text || first.partner == nil && !s.Tokens[1].Is("*=") || first.at > s.at {
			return false
		}
		was, known := code.Constants(f.newConstant).Evaluate(value)
		order, comparable := now.Compare(was)
		return s.Tokens[1].Is("+=") || s.Tokens[1].Is("*=") && now.Constant > 1 || s.Tokens[1].Is("=") && known && comparable && order > 0
	})
}

var optionsTail = code.AnyOf(`^\},\{\w*[tT]imeout\w*:[^{}]*\}\)`)

// extendsOldCallback reports whether s is "}, 60000)" in the place of "})": the
// end of a test that began above the hunk.
func (f *file) extendsOldCallback(s *statement) bool {
	return f.lang.DefaultTimeouts && s.startsWith("}") && (callbackTail.In(s.shape) || optionsTail.In(s.shape)) &&
		f.before.editedNear(s, reach, func(old *statement) bool { return old.shape == "})" && distance(old, s) <= 1 })
}

func (f *file) checkNewSetting(s *statement, q code.Quantity) {
	length, line := f.duration(q).Constant, s.line(q.Tokens...)
	isTimeout := timeoutName.Names(q.Label) && length > longerThanDefaults
	isOption := isTimeout && s.startsWith(q.Label) && (s.Tokens[1].Is(":") || s.Tokens[len(s.Tokens)-1].Is(",")) &&
		(s.parent == nil || s.parent.partner != nil || f.lang.Timeout.In(s.parent.shape))
	isSetting := isTimeout && setter.Names(q.Call.Name) && !s.inNewHelper()
	switch {
	case f.lang.Timeout.In(s.shape), isTimeout && f.role == runner, isOption && (f.lang.DefaultTimeouts || length >= generous), isSetting && length >= generous/2:
		f.ban(Wait, line, "a timeout of "+show(q.Tokens)+" replaces the default.")
	case q.Call.Name == "timeout" && s.startsWith("@") && length >= generous:
		f.doubt(Wait, line, "a timeout of "+show(q.Tokens)+" replaces a default that the diff does not show.")
	}
}

// replacedWait finds the longest wait of some kind among the statements that
// were removed near s.
func (f *file) replacedWait(s *statement, ofKind func(*statement, code.Quantity) bool) (owner *statement, longest code.Quantity) {
	for _, old := range neighbours(f.before.edited, s) {
		if old.partner != nil && (!old.is(sleeps) || old.partner.is(sleeps|polls)) || distance(old, s) > nearby {
			continue
		}
		for _, q := range f.oldQuantities(old) {
			if f.limitsTime(q) && ofKind(old, q) && (owner == nil || f.duration(q).Constant > f.duration(longest).Constant) {
				owner, longest = old, q
			}
		}
	}
	return owner, longest
}

func (f *file) checkNewSleep(s *statement) {
	if s.is(loops|polls) || s.pacesPoll() || races(s) || s.within(races) != nil ||
		s.inNewHelper() && f.change.testsGained > 0 {
		return
	}
	var c amountChange
	for _, q := range code.Constants(f.newConstant).Quantities(s.Tokens) {
		if f.limitsTime(q) {
			c.now, c.existed = q, true
		}
	}
	old, was := f.replacedWait(s, func(old *statement, _ code.Quantity) bool { return old.is(sleeps) })
	switch c.was = was; {
	case old != nil:
		if c.existed && f.grows(c) {
			f.ban(Wait, s.line(), "the sleep "+c.rise()+".")
		}
	case c.existed && c.now.Unknown == "" && c.now.Constant == 0:
		f.doubt(Wait, s.line(), "a sleep of zero only yields once, which may or may not be enough.")
	case c.existed || !s.inNewHelper() && strings.Contains(strings.ToLower(s.shape), "sleep"):
		f.ban(Wait, s.line(), "a sleep is added, in place of a wait for what the test needs.")
	}
}

func races(s *statement) bool { return s.mentions("race") }

var timerWithDelay = code.AnyOf(`^(window\.)?setTimeout\(.*\{\},[\d_]{2,}\)$`)

// postponesOldCode reports whether s is a new timer around a step that ran at once.
func (s *statement) postponesOldCode() bool {
	return s.unmatched() && timerWithDelay.In(s.shape) && s.holds(func(c *statement) bool {
		return c.twin != nil && distance(c, c.twin) <= reach && c.twin.within(func(p *statement) bool { return p.mentions("setTimeout") }) == nil
	})
}

// checkFreedSleeps looks for an old sleep whose condition is gone.
func (f *file) checkFreedSleeps() {
	for _, old := range f.before.edited {
		if f.role != tests || !old.unmatched() || !old.startsWith("if") || len(old.children) != 1 {
			continue
		}
		if s := old.children[0].twin; s != nil && s.is(sleeps) && distance(s, old) <= nearby && (s.parent == nil || s.parent.twin != nil) && s.within(isPoll) == nil && !f.onFakeClock(s) {
			f.ban(Wait, s.line(), "a sleep that was taken under a condition is now always taken.")
		}
	}
}
