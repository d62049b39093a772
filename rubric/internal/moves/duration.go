package moves

import (
	"cmp"
	"math"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// limitsTime reports whether q is, by its name and form, a time to wait.
func (f *file) limitsTime(q code.Quantity) bool {
	name := cmp.Or(q.Label, q.Call.Name)
	waits := waitName.Names(name) || waitCall.Names(name) && name != "get"
	switch {
	case strings.Contains(name, "Percent"):
		return false
	case q.Timed && strings.Contains(code.Words(name), "wait group"):
		return true
	case notAWait.Names(name) && !timeoutName.Names(name), isPace(name):
		return false
	case q.Unknown != "" && !q.Timed:
		isNamed := waitName.Names(q.Unknown) || waitName.Names(q.Label) || sleepName.Names(name)
		return isNamed || waits && q.Factor != 1
	case q.Label != "":
		return waitName.Names(name) || timeoutName.Names(q.Call.Name) || timeName.Names(name) && waitName.Names(q.Call.Name)
	case sleepName.Names(name), timeoutName.Names(name), alwaysWaits.In(name):
		return true
	case f.lang.Seconds.In(name) && takesSeconds.Names(name):
		return true
	case f.lang.Seconds.In(name) && strings.Contains(q.Tokens[0].Text, "."): // what is counted has no decimal point
		return waitName.Names(name) || blockingCall.Names(name)
	case q.Timed:
		return waits || name == "get"
	}
	// A small bare number may be what is waited for, as in waitForNodes(3).
	const shortestBareWait = 100
	return waits && q.Constant >= shortestBareWait && (waitName.Names(name) || math.Mod(q.Constant, 10) == 0)
}

// alwaysWaits is a call whose number is a time, however small.
var alwaysWaits = code.AnyOf(`^(_*[wW]ait_*|WebDriverWait|wait_for|join|Eventually|Consistently)$`)

func isPace(name string) bool {
	return paceName.Names(name) && !timeoutName.Names(name) && !strings.Contains(code.Words(name), "grace")
}

// duration gives a bare number the unit that its name or language implies.
func (f *file) duration(q code.Quantity) code.Value {
	for _, word := range strings.Fields(code.Words(q.Label)) {
		if unit, ok := code.Unit(word); ok {
			return q.In(unit)
		}
	}
	if f.lang.Seconds.In(q.Call.Name) {
		return q.In(1000)
	}
	return q.In(1)
}

// grows reports whether a time got longer.
func (f *file) grows(c amountChange) bool {
	now, was := c.now.Value, c.was.Value
	if now.Timed != was.Timed || c.now.Label != c.was.Label {
		now, was = f.duration(c.now), f.duration(c.was)
	}
	if order, ok := now.Compare(was); ok {
		return order > 0 || order == 0 && growsInBranch(c.was.Tokens, c.now.Tokens)
	}
	dropsShort := now.Unknown != "" && strings.Replace(code.Words(was.Unknown), "short ", "", 1) == code.Words(now.Unknown) && now.Unknown != was.Unknown
	return dropsShort || longerName.Names(now.Unknown) && !longerName.Names(was.Unknown)
}

// amountOf is a call that takes a number of things.
var amountOf = code.AnyWord(`range|repeat|times|take|limit|skip|fill|allocate|array|buffer|list|map|set|queue|capacity|records?|messages?|items|rows|random|rand|next|int|long|bytes?|string|generate|produce|send|write|add|put|of|request|scroll|move|wheel|click|viewport|resize|status|head|listen|start|serve|seek|commit|append|create|insert|equals?`)

// looksLikeMillis reports whether a bare argument is a round number of
// milliseconds before and after, whatever takes it, unless that counts things.
func (f *file) looksLikeMillis(s *statement, c amountChange) bool {
	isRound := func(q code.Quantity) bool {
		return q.Unknown == "" && q.Constant >= 100 && math.Mod(q.Constant, 50) == 0
	}
	takesTime := !amountOf.Names(c.now.Call.Name)
	if c.now.Call.Name == "" { // one that began above the hunk
		takesTime = s.parent == nil && !s.startsWith("[")
	}
	isBare := f.lang.BareMillis && c.now.Label == "" && isRound(c.was) && isRound(c.now)
	return isBare && (takesTime || waitName.Names(s.shape))
}
