package moves

import (
	"cmp"
	"math"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// These match the words of a name.
var (
	timeoutName = code.AnyWord(`\w*timeouts?|time out|deadline|time limit`)
	waitName    = code.AnyWord(`\w*timeouts?|time out|deadline|time limit|wait|waiting|await|sleep|delay|pause|patience|grace|eventually|within|at most|settle`)
	// waitCall takes a time to wait, if what it is given has a unit or is large.
	waitCall = code.AnyWord(`after|timer|poll|join|result|acquire|lock|receive|recv|connect|ping|until|retry|close|shutdown|termination|consistently|verify|block|expect (no )?(msg|message|event)`)
	// alwaysWaits ends in the word for the time that it takes, however small that is.
	alwaysWaits = code.AnyOf(`\b(wait|wait time|waiting|later|delay|timer|eventually|consistently)$`, `^(wait (for|until)|join|result|(fail|move on) after)$`)
	// timeName has to do with time, but need not be a wait.
	timeName = code.AnyWord(`duration|time|ms|millis|secs?|seconds`)
	// paceName sets how fast the system under test runs.
	paceName    = code.AnyWord(`ttl|interval|period|expiry|expiration|expires?|lease|retention|backoff|frequency|tick|ticker|heartbeat|age|lifetime|linger`)
	notAWait    = code.AnyWord(`want|wanted|expected|timestamp|ts|unix|date|offset|count|size|bytes|retries|attempts|num|index|id|code|port|percent\w*`)
	graceName   = code.AnyWord(`grace`)
	longerName  = code.AnyWord(`long|longer|extended|slow|large|super|extra`)
	shorterName = code.AnyWord(`short|tiny|small|fast|quick`)
	// amountOf is a call that takes a number of things.
	amountOf = code.AnyWord(`range|repeat|times|take|limit|skip|fill|allocate|array|buffer|list|map|set|queue|capacity|records?|messages?|items|rows|random|rand|next|int|long|bytes?|string|generate|produce|send|write|add|put|of|request|scroll|move|wheel|click|viewport|resize|status|head|listen|start|serve|seek|commit|append|create|insert|equals?`)
)

// limitsTime reports whether q is, by its name and form, a time to wait.
func (f *file) limitsTime(q code.Quantity) bool {
	name := cmp.Or(q.Label, q.Call.Name)
	waits := waitName.Names(name) || waitCall.Names(name) || pollName.Names(name)
	switch {
	case notAWait.Names(name) && !timeoutName.Names(name), isPace(name):
		return false
	case q.Unknown != "" && !q.Timed:
		isNamed := waitName.Names(q.Unknown) || waitName.Names(code.Join(q.Tokens)) || waitName.Names(q.Label)
		isScaled := waits && q.Factor != 1 && q.Label == ""
		return isNamed || sleepName.Names(name) || isScaled
	case q.Label != "":
		isLength := timeName.Names(name) || name == "max"
		return waitName.Names(name) || timeoutName.Names(q.Call.Name) || isLength && waitName.Names(q.Call.Name)
	case sleepName.Names(name), timeoutName.Names(name), alwaysWaits.Names(name):
		return true
	case q.Timed, f.lang.Seconds.In(name) && strings.Contains(q.Tokens[0].Text, "."): // what is counted has no decimal point
		return waits || name == "get" && q.Timed
	}
	return waits && isRound(q) // a small number may be what is waited for, as in waitForNodes(3)
}

func isRound(q code.Quantity) bool {
	return q.Unknown == "" && q.Constant >= 100 && math.Mod(q.Constant, 10) == 0
}

func isPace(name string) bool {
	return paceName.Names(name) && !timeoutName.Names(name) && !graceName.Names(name)
}

// duration gives a bare number the unit that its name or language implies.
func (f *file) duration(q code.Quantity) code.Value {
	for word := range strings.FieldsSeq(code.Words(q.Label)) {
		if unit, ok := code.Unit(word); ok {
			return q.In(unit)
		}
	}
	if f.lang.Seconds.In(q.Call.Name) {
		return q.In(1000)
	}
	return q.In(1)
}

// grows reports whether a time got longer, if only by the name of its constant.
func (f *file) grows(c amountChange) bool {
	now, was := c.now.Value, c.was.Value
	if now.Timed != was.Timed || c.now.Label != c.was.Label {
		now, was = f.duration(c.now), f.duration(c.was)
	}
	if order, ok := now.Compare(was); ok {
		return order > 0 || order == 0 && growsInBranch(c.was.Tokens, c.now.Tokens)
	}
	return now.Unknown != "" && sizeOf(now.Unknown) > sizeOf(was.Unknown) && (was.Unknown != "" || sizeOf(now.Unknown) > 0)
}

// sizeOf ranks a time by its name, as in waitShort, waitLong and waitSuperLong.
func sizeOf(name string) int {
	return longerName.Count(code.Words(name)) - shorterName.Count(code.Words(name))
}

// looksLikeMillis reports whether a bare argument is a round number of
// milliseconds before and after, whatever takes it, unless that counts things.
func (f *file) looksLikeMillis(s *statement, c amountChange) bool {
	takesTime := !amountOf.Names(c.now.Call.Name)
	if c.now.Call.Name == "" { // one that began above the hunk
		takesTime = s.parent == nil && !s.startsWith("[")
	}
	isBare := f.lang.BareMillis && c.now.Label == "" && isRound(c.was) && isRound(c.now)
	return isBare && takesTime
}

var (
	clockCall  = code.AnyOf(`^(advance|tick|fast forward|run for|step|travel|set system time|set time|move to)\b`)
	clockName  = code.AnyWord(`clock|clk|mock|fake`)
	fakeTimers = code.AnyOf(`\b(FakeTimers\.install|useFakeTimers|timers\.enable)\(`)
)

func (f *file) onFakeClock(s *statement) bool {
	movesClock := s.calls(func(call code.Call) bool {
		movesMock := clockName.Names(call.Receiver) && call.Receiver != "SystemClock" && (sleepName.Names(call.Name) || call.Name == "Add")
		return clockCall.Names(call.Name) || movesMock || call.Receiver == "clock"
	})
	isFake := func(p *statement) bool { return p.has(f.lang.FakeClock) || p.marked(f.lang.FakeClock) }
	beganAbove := f.fakeTime && !s.inside(declares)
	return movesClock || isFake(s) || s.within(isFake) != nil || beganAbove
}
