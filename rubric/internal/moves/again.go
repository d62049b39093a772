package moves

import (
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

var (
	assignsCall = code.AnyOf(`^[\w., <>\[\]]+:?=(?:await )?(?:\w+\.)*(\w+)\(`)
	// consumes is a call that gives something new each time, so that a loop works through it.
	consumes   = code.AnyWord(`next|read|recv|receive|poll|take|pop|dequeue|accept|scan|consume|now|time|since|append|make|wait|await`)
	takesTime  = code.AnyOf(`<-`, `^select\b`, `(?i)yield|gosched|tick`, `\bwait|Wait|\.await`)
	twoLimits  = code.AnyOf(`^(for|while|do)\b.*(&&|\band\b)`)
	countsRuns = code.AnyOf(`\w<=?\d{1,3}\b`, `\b(range|repeat) ?\(?(\d,)?\d{1,3}\b`, `\b\d\.\.\d`)
)

// drawsAgain returns the call that a new loop or "if" makes again, with no pause, since
// it does not like the result that the old code took as it came. A poll lets time pass.
func (f *file) drawsAgain(s *statement) string {
	counted := s.is(loops) && (s.has(countsRuns) || tryCounter.Names(s.shape))
	leaves := counted && s.holds(matching(exit))
	endsOnResult := s.has(twoLimits) || s.has(endless) || leaves
	if !endsOnResult && !s.startsWith("if") || s.isOrHolds(func(c *statement) bool { return c.is(sleeps|polls) || c.has(takesTime) }) {
		return ""
	}
	for _, c := range s.children {
		call := assignsCall.Group(c.shape)
		if call == "" || consumes.Names(call) || !counted && observer.Names(call) {
			continue
		}
		testsResult := s.mentions(c.Tokens[0].Text)
		takenOnce := f.before.anyNear(s, 3, func(old *statement) bool {
			_, was := code.Definition(old.Tokens)
			isSecondTry := old.partner != nil && old.partner.next == s && strings.HasSuffix(c.text, code.Join(was))
			isRepeat := s.is(loops) || testsResult && isSecondTry
			return isRepeat && assignsCall.Group(old.shape) == call && !old.inside(loops|polls)
		})
		if takenOnce || counted && testsResult && s.has(twoLimits) {
			return call
		}
	}
	return ""
}

// checkJumpBack looks for a new goto to an earlier label, unless it makes a poll that only observes.
func (f *file) checkJumpBack(jump *statement) {
	var jumpsBack, pauses, acts bool
	for _, s := range neighbours(f.after.all, jump) {
		isLabel := len(s.Tokens) > 1 && s.Tokens[1].Is(":") && jump.mentions(s.Tokens[0].Text)
		if s.at < jump.at && (jumpsBack || isLabel) {
			jumpsBack, pauses, acts = true, pauses || s.is(sleeps), acts || !isLabel && f.repeated(s, action) != ""
		}
	}
	if jumpsBack && (acts || !pauses) && !jump.partner.startsWith("goto") && !f.inNewTest(jump) {
		f.ban(Retry, jump.line(), "the test now jumps back and tries again, which hides why it failed.")
	}
}

// onError is Go's form of a handler.
var onError = code.AnyOf(`^if (err!=nil|errors\.Is\(err,)`)

// checkSecondTry looks for a handler that does again what failed before it.
func (f *file) checkSecondTry(handler *statement) {
	again := f.repeated(handler, action)
	for _, s := range neighbours(f.after.all, handler) {
		mayFail := s.startsWith("try") || !s.is(loops) && handler.has(onError)
		precedes := s.sibling() == handler && mayFail
		switch {
		case precedes && again != "" && f.repeated(s, action) == again:
			f.ban(Retry, handler.line(), again+" is now tried a second time when it fails.")
		case precedes && s.startsWith("try"):
			f.checkResend(handler)
		}
	}
}

var timeoutError = code.AnyOf(`\bTimeout(Exception|Error)\b`)

// checkResend looks for a new handler of timeouts that new code follows by acting again.
func (f *file) checkResend(handler *statement) {
	if handler.inNewHelper() || !handler.isOrHolds(matching(timeoutError)) || handler.holds(having(asserts|fails)) {
		return
	}
	for s, n := handler.next, 0; s.unmatched() && n < nearby; s, n = s.next, n+1 {
		if name := f.repeated(s, action); name != "" && !cleansUp(s) {
			f.ban(Retry, handler.line(), "a timeout is now caught, and the step is taken again.")
			return
		}
	}
}
