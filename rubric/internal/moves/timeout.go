package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

var (
	// putsOff is a call that does later what was done at once.
	putsOff     = code.AnyOf(`^(pollDelay|schedule|delay(Elements?|Subscription))$`)
	addsTime    = code.AnyOf(`^(Add|add|plus\w*)$`)
	limitLink   = code.AnyOf(`\b(timeout|atMost|[wW]ithTimeout)\b`)
	optionsTail = code.AnyOf(`^\},\{\w*[tT]imeout\w*:[^{}]*\}\)`)
)

// checkAddedTime looks at a time that an edited statement did not have.
func (f *file) checkAddedTime(s *statement, q code.Quantity) {
	old, line, call := s.partner, s.line(q.Tokens...), q.Call
	wasPutOff := slices.ContainsFunc(f.oldQuantities(old), func(was code.Quantity) bool {
		return putsOff.In(was.Call.Name) && (was.Timed || timeName.Names(was.Unknown))
	})
	delaysAction := q.Label == "delay" && !old.mentions("delay") && action.Names(call.Name)
	schedules := q.Timed && putsOff.In(call.Name) && !wasPutOff
	switch {
	case q.Constant > 0 && (delaysAction || schedules):
		f.ban(Wait, line, "a step is now put off by "+showAmount(q)+", in place of a wait for what it needs.")
	case q.Timed && addsTime.In(call.Name) && timeoutName.Names(call.Receiver) && old.mentions(call.Receiver):
		f.ban(Wait, line, "the time allowed rises by "+showAmount(q)+".")
	case !s.Quoted && s.givesOldCall(q):
		f.checkAddedLimit(s, q)
	}
}

// givesOldCall reports whether q goes to a call that s made before, or to a new
// link or option of one.
func (s *statement) givesOldCall(q code.Quantity) bool {
	mayBeTime := q.Unknown == "" || timeoutName.Names(q.Label) || timeoutName.Names(q.Call.Name)
	if !mayBeTime || q.Call.Name == "" && s.defines() != "" {
		return false
	}
	limitsOldPoll := s.is(polls) && s.partner.is(polls) && limitLink.In(q.Call.Name) && !s.partner.has(limitLink)
	return s.partner.calls(q.Call.Name) || limitsOldPoll || s.addsWaitOption(q)
}

// checkAddedLimit looks at a limit that an old call did not have. A test or a
// poll had a default, which nobody overrides to make a flaky test faster.
func (f *file) checkAddedLimit(s *statement, q code.Quantity) {
	length, line := f.duration(q).Constant, s.line(q.Tokens...)
	endsTest := s.is(declaresTest|declaresSuite) || s.startsWith("}") || strings.Contains(s.shape, "before")
	isWait := f.limitsTime(q) && (q.Label == "" || waitName.Names(q.Label))
	isLimit := isWait || endsTest && s.endsInTimeout(q)
	switch {
	case !isLimit, q.Unknown == "" && length <= longerThanDefaults:
	case s.insideNew(polls): // the bound of one round
	case s.addsWaitOption(q), f.lang.DefaultTimeouts, s.is(polls), length >= generous && !s.has(boundOnly):
		f.ban(Wait, line, replacesDefault(q))
	case timeoutName.Names(q.Label) && s.startsWith("@") && !s.has(boundOnly):
		f.doubt(Wait, line, replacesUnseenDefault(q))
	}
}

func replacesDefault(q code.Quantity) string {
	return "a timeout of " + show(q.Tokens) + " replaces the default."
}

func replacesUnseenDefault(q code.Quantity) string {
	return "a timeout of " + show(q.Tokens) + " replaces a default that the diff does not show."
}

// addsWaitOption reports whether q is in a new link or option of an old call that
// has a default, as in it(...).timeout(9000) and Publish(msg, MaxWait(d)).
func (s *statement) addsWaitOption(q code.Quantity) bool {
	name := q.Call.Name
	if s.partner.mentions(name) {
		return q.Label == "wait" || timeoutName.Names(name) && strings.Contains(s.partner.shape, name+"()")
	}
	return name == "MaxWait" || name == "timeout" && s.is(declaresTest)
}

// checkNewTimeout looks at a new statement that sets a timeout for old code.
func (f *file) checkNewTimeout(s *statement) {
	for _, c := range f.changedQuantities(s) {
		q := c.now
		if f.extendsOldCallback(s) && (q.Constant > longerThanDefaults || timeoutName.Names(q.Unknown)) {
			f.ban(Wait, s.line(), replacesDefault(q))
		}
		if !f.limitsTime(q) || q.Unknown != "" && !s.has(f.lang.Timeout) {
			continue
		}
		c.was, c.existed = f.replacedWait(s, func(old *statement, was code.Quantity) bool {
			return was.Label == q.Label && was.Call.Name == q.Call.Name && old.is(polls) == s.is(polls)
		})
		if !c.existed {
			f.checkNewSetting(s, q)
		} else if f.grows(c) && !s.inPoll() && !f.isPollInterval(s, q) {
			f.ban(Wait, s.line(q.Tokens...), "the time allowed "+c.rise()+".")
		}
	}
}

// stretchesWait reports whether s is in a new "if", and raises a time to wait
// that was set just before.
func (f *file) stretchesWait(s *statement) bool {
	if !s.parent.unmatched() || !s.parent.startsWith("if") || len(s.Tokens) < 3 {
		return false
	}
	name, operator := s.Tokens[0].Text, s.Tokens[1]
	now, ok := code.Constants(f.newConstant).Evaluate(s.Tokens[2:])
	isWait := waitName.Names(name) || now.Timed && !isPace(name)
	return ok && now.Unknown == "" && isWait && f.after.anyNear(s, reach, func(first *statement) bool {
		defined, value := code.Definition(first.Tokens)
		was, known := code.Constants(f.newConstant).Evaluate(value)
		order, _ := now.Compare(was)
		switch {
		case defined != name, first.at > s.at:
			return false
		case operator.Is("*="):
			return now.Constant > 1
		}
		return first.partner != nil && (operator.Is("+=") || known && order > 0)
	})
}

// extendsOldCallback reports whether s is "}, 60000)" in the place of "})": the
// end of a test that began above the hunk.
func (f *file) extendsOldCallback(s *statement) bool {
	hasTimeout := s.startsWith("}") && (s.has(callbackTail) || s.has(optionsTail))
	return f.lang.DefaultTimeouts && hasTimeout && f.before.editedNear(s, 1, func(old *statement) bool { return old.shape == "})" })
}

func (f *file) checkNewSetting(s *statement, q code.Quantity) {
	length, line := f.duration(q).Constant, s.line(q.Tokens...)
	isTimeout := timeoutName.Names(q.Label) && length > longerThanDefaults
	inOldCall := s.parent == nil || s.parent.partner != nil || s.parent.has(f.lang.Timeout)
	isOption := isTimeout && s.isField(q.Label) && inOldCall
	isSetting := isTimeout && setter.Names(q.Call.Name) && !s.inNewHelper()
	limitsTest := s.has(f.lang.Timeout) && (q.Unknown != "" || length > longerThanDefaults)
	switch {
	case limitsTest, isTimeout && f.role == runner, isSetting && length >= generous/2,
		isOption && (f.lang.DefaultTimeouts || length >= generous):
		f.ban(Wait, line, replacesDefault(q))
	case q.Call.Name == "timeout" && s.startsWith("@") && length >= generous:
		f.doubt(Wait, line, replacesUnseenDefault(q))
	}
}
