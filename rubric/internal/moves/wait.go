package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// These match the words of a name.
var (
	timeoutName = code.AnyWord(`\w*timeouts?|time out|deadline|time limit`)
	waitName    = code.AnyWord(`\w*timeouts?|time out|deadline|time limit|wait|waiting|await|sleep|delay|pause|patience|grace|eventually|within|at most|settle`)
	// waitCall takes a time to wait, if what it is given has a unit or is large.
	waitCall = code.AnyWord(`after|timer|poll|get|join|result|acquire|lock|receive|until|retry|close|shutdown|termination|consistently|verify|block`)
	// blockingCall waits for another party.
	blockingCall = code.AnyWord(`connect|recv|receive|acquire|poll|ping`)
	// takesSeconds ends in the word for the time that it takes.
	takesSeconds = code.AnyOf(`\b(wait|waiting|after|later|delay|timer|wait until|eventually)$`)
	// timeName has to do with time, but need not be a wait.
	timeName = code.AnyWord(`duration|time|ms|millis|secs?|seconds`)
	// paceName sets how fast the system under test runs.
	paceName   = code.AnyWord(`ttl|interval|period|expiry|expiration|expires?|lease|retention|backoff|frequency|tick|ticker|heartbeat|age|lifetime|linger`)
	notAWait   = code.AnyWord(`want|wanted|expected|timestamp|ts|unix|date|offset|count|size|bytes|retries|attempts|num|index|id|code|port|group`)
	clockCall  = code.AnyOf(`^(advance|tick|fast forward|run for|step|travel|set system time|set time|move to)\b`)
	clockName  = code.AnyWord(`clock|clk|mock|fake`)
	setter     = code.AnyWord(`put|set`)
	longerName = code.AnyWord(`long|longer|extended|slow|large`)
)

// These match code.
var (
	fakeTimers   = code.AnyOf(`\b(FakeTimers\.install|useFakeTimers|timers\.enable)\(`)
	slowMarker   = code.AnyOf(`^(test|it|testInfo|test\.info\(\))\.slow\(`)
	boundOnly    = code.AnyOf(`^@(\w+\.)*([tT]imeout|Test)\b`, `\bcontext\.With(Timeout|Deadline)\(`)
	timedContext = code.AnyOf(`\bcontext\.With(Timeout|Deadline)\(`)
	callbackTail = code.AnyOf(`\},[\w.*]+\)$`)
	chainedTail  = code.AnyOf(`^\},([\d_]{2,}000)\)\.`)
	clockReading = code.AnyOf(`\b(time|Now|now|monotonic|perf_counter|currentTimeMillis|nanoTime|Since|milliseconds)\(`, `(?i)\b\w*(elapsed|duration|took|latency|deadline|timeout)\w*\b`, `\b(start|stop|end|t0|t1|dt)\b`, `\btime\.(Milli)?[sS]econd\b`)
	scalesTime   = code.AnyOf(`\b([sS]caled?(Duration|Time|Timeout)?|\w*Multiplier)\(`)
	expectation  = code.AnyOf(`^[\w.]*\b([eE]xpected|want)\w*(:?=|:)`)
	countedLoop  = code.AnyOf(`^for[( ].*;.*;`, `\brange\b`)
)

func (f *file) findWaits() {
	for _, s := range f.after.edited {
		if f.onFakeClock(s) {
			continue
		}
		if s.partner != nil {
			f.checkLongerWaits(s)
		}
		if f.role == product && s.is(sleeps) && s.unmatched() && s.standsInOldCode() {
			f.doubt(Wait, s.line(), "a sleep is added to the product, which may only make a race rarer.")
		}
		if f.role == product || f.inNewTest(s) {
			continue
		}
		switch {
		case s.is(sleeps) && (s.partner == nil || !s.partner.is(sleeps)):
			f.checkNewSleep(s)
		case s.Quoted:
		case s.postponesOldCode():
			f.ban(Wait, s.line(), "a step is now put off by a timer, in place of a wait for what it needs.")
		case s.gained(slowMarker), slowMarker.In(s.shape) && !s.is(declaresTest) && widensCondition(s.partner, s):
			f.ban(Wait, s.line(), "marking the test as slow triples its timeout.")
		case s.partner == nil && f.stretchesWait(s):
			f.ban(Wait, s.line(), "the time allowed is now longer under this condition.")
		case s.partner == nil:
			f.checkNewTimeout(s)
		}
	}
	f.checkFreedSleeps()
}

func (f *file) onFakeClock(s *statement) bool {
	for call := range code.Calls(s.Tokens) {
		mocked := clockName.Names(call.Receiver)
		if clockCall.Names(call.Name) || mocked && (sleepName.Names(call.Name) || call.Name == "Add") || call.Receiver == "clock" {
			return true
		}
	}
	if s.runsOnFakeClock() || s.within((*statement).runsOnFakeClock) != nil {
		return true
	}
	// The start of a test's fake time may lie above the hunk.
	return f.fakeTime && s.within(having(declares)) == nil
}

func (s *statement) runsOnFakeClock() bool {
	return s.lang.FakeClock.In(s.shape) || s.marked(s.lang.FakeClock)
}

// checkLongerWaits compares the times in an edited statement with the old ones.
func (f *file) checkLongerWaits(s *statement) {
	changes, dropped := f.compareQuantities(s)
	onlyAmounts := onlyAmountsDiffer(s, changes)
	for _, c := range changes {
		switch {
		case !c.existed && f.role != product && f.limitsTime(c.now) && extendsCall(s.partner, c.now):
			f.ban(Wait, s.line(c.now.Tokens...), "the time allowed rises to "+show(c.now.Tokens)+".")
		case !c.existed && f.role != product && c.now.Timed && c.now.Constant > 0 && putsOff.In(c.now.Call.Name) && !f.hadTime(s):
			f.ban(Wait, s.line(c.now.Tokens...), "a step is now put off by "+showAmount(c.now)+", in place of a wait for what it needs.")
		case !c.existed && f.role != product && c.now.Timed && c.now.Constant > 0 && addsTime.In(c.now.Call.Name) && timeoutName.Names(c.now.Call.Receiver) && s.partner.mentions(c.now.Call.Receiver):
			f.ban(Wait, s.line(c.now.Tokens...), "the time allowed rises by "+showAmount(c.now)+".")
		case !c.existed && f.role != product && c.now.Label == "delay" && c.now.Constant > 0 && !s.partner.mentions("delay") && action.Names(c.now.Call.Name):
			f.ban(Wait, s.line(c.now.Tokens...), "a step is now put off by "+showAmount(c.now)+", in place of a wait for what it needs.")
		case !c.existed:
			f.checkAddedLimit(s, c)
		case f.role != product && timeoutName.Names(c.name()) && f.lang.DefaultTimeouts && f.lang.Timeout.In(s.shape) && c.now.Unknown == "" && c.now.Constant == 0:
			f.doubt(Wait, s.line(c.now.Tokens...), "the timeout is gone, so the test may hang instead of failing.")
		case f.grows(c):
			f.checkLongerTime(s, c, onlyAmounts)
		case f.role != product && f.hidesChange(c) && c.now.Unknown == "" && f.duration(c.now).Constant > 2*generous:
			f.ban(Wait, s.line(c.now.Tokens...), "a timeout of "+show(c.now.Tokens)+" replaces "+show(c.was.Tokens)+".")
		case f.role != product && f.hidesChange(c):
			f.doubt(Wait, s.line(c.now.Tokens...), "the time allowed changes from "+show(c.was.Tokens)+" to "+show(c.now.Tokens)+", and the diff does not show which is longer.")
		}
	}
	f.checkSettingsInStrings(s)
	if limit := chainedTail.Group(s.shape); limit != "" && f.role == tests && f.lang.DefaultTimeouts && strings.HasPrefix(s.partner.shape, "}).") {
		f.ban(Wait, s.line(), "a timeout of "+limit+" replaces the default.")
	}
	if f.role == product {
		return
	}
	if timedContext.In(s.partner.shape) && s.mentions("WithCancel") {
		f.doubt(Wait, s.line(), "the timeout is gone, so the test may hang instead of failing.")
	}
	if s.gained(scalesTime) && (s.is(sleeps|polls) || timeoutName.Names(s.shape)) || f.scalesOldTime(s) {
		f.ban(Wait, s.line(), "the time is now scaled up.")
	}
	f.checkLongerLoop(s)
	for _, q := range dropped {
		if timeoutName.Names(q.Label) && !timeoutName.Names(s.shape) && len(changes) == 0 && len(dropped) == 1 && s.callsSameAs(s.partner) {
			f.doubt(Wait, s.line(), "the timeout of "+show(q.Tokens)+" is gone, and the default may be longer.")
		}
	}
}

var (
	addsTime   = code.AnyOf(`^(Add|add|plus\w*)$`)
	multiplies = code.AnyOf(`^return\b.*[\w)]\*[\w(]`)
)

// scalesOldTime reports whether s now hands a time to a new helper that multiplies.
func (f *file) scalesOldTime(s *statement) bool {
	for call := range code.Calls(s.Tokens) {
		helper := f.change.helpers[call.Name]
		if helper == nil || len(call.Args) != 1 || s.partner.mentions(call.Name) || !strings.Contains(s.partner.text, code.Join(call.Args[0])) {
			continue
		}
		v, _ := f.newValues(s).Evaluate(call.Args[0])
		if (v.Timed || waitName.Names(v.Unknown) || s.is(sleeps)) && helper.holds(func(c *statement) bool { return multiplies.In(c.shape) }) {
			return true
		}
	}
	return false
}

// putsOff is a call that does later what was done at once.
var putsOff = code.AnyOf(`^(pollDelay|schedule|delay(Elements?|Subscription))$`)

func (f *file) hadTime(s *statement) bool {
	return slices.ContainsFunc(f.oldQuantities(s.partner), func(q code.Quantity) bool { return putsOff.In(q.Call.Name) && (q.Timed || timeName.Names(q.Unknown)) })
}

// extendsCall reports whether q multiplies, or adds to, the result of a call
// that old passed on as it was.
func extendsCall(old *statement, q code.Quantity) bool {
	return strings.HasSuffix(q.Unknown, ")") && (q.Factor > 1 || q.Factor == 1 && q.Constant > 0) &&
		(strings.Contains(old.text, q.Unknown+")") || strings.Contains(old.text, q.Unknown+","))
}

// In milliseconds: what exceeds the shortest defaults of test libraries, and
// what few of their defaults exceed.
const longerThanDefaults, generous = 1000, 30_000

// hidesChange reports whether a wait went from a number to a constant whose
// value is out of sight, or from such a constant to a generous number.
func (f *file) hidesChange(c amountChange) bool {
	isConstant := func(q code.Quantity) bool {
		return waitName.Names(q.Unknown) && q.Unknown == strings.ToUpper(q.Unknown) || strings.Contains(strings.ToLower(q.Unknown), "default")
	}
	return f.limitsTime(c.now) && f.limitsTime(c.was) &&
		(isConstant(c.now) && c.was.Unknown == "" || isConstant(c.was) && c.now.Unknown == "" && f.duration(c.now).Constant >= generous)
}

func (f *file) checkLongerTime(s *statement, c amountChange, onlyAmounts bool) {
	name, line := c.name(), s.line(c.now.Tokens...)
	switch {
	case f.role == product:
		if onlyAmounts && (timeoutName.Names(name) || sleepName.Names(name) || (c.now.Timed || strings.Contains(code.Words(name), "grace")) && f.limitsTime(c.now)) {
			f.ban(Wait, line, "the time allowed "+c.rise()+".")
		}
	case s.is(sleeps) && (f.limitsTime(c.now) || f.limitsTime(c.was)):
		if _, longest := f.replacedWait(s, func(old *statement, _ code.Quantity) bool { return old.is(sleeps) }); longest.Tokens != nil && !f.grows(amountChange{was: longest, now: c.now}) {
			return // it may as well be the shorter form of a sleep that is gone
		}
		if !s.pacesPoll() || s.within(func(p *statement) bool { return countedLoop.In(p.shape) }) != nil {
			f.ban(Wait, line, "the sleep "+c.rise()+".")
		}
	case s.partner.is(sleeps) && !s.is(sleeps): // the bound of a wait that replaces a sleep
	case s.is(polls) && (!s.partner.is(polls) || f.isPollInterval(s, c.now)):
	case c.now.Label == "" && toleranceCall.In(c.now.Call.Name) && s.is(checks):
	case f.limitsTime(c.now), f.lang.DefaultTimeouts && c.now.Label == "" && callbackTail.In(s.shape) && (c.now.Constant >= 100 || s.startsWith("}") && c.was.Constant > 0):
		f.ban(Wait, line, "the time allowed "+c.rise()+".")
	case !onlyAmounts && !s.keepsTimedCall(c) || notAWait.Names(name) || s.is(checks) || expectation.In(s.shape):
	case toleranceName.Names(name), f.after.anyNear(s, reach, func(near *statement) bool { return fakeTimers.In(near.shape) }):
	case paceName.Names(name):
		f.doubt(Wait, line, name+" "+c.rise()+", which may only make a race rarer.")
	case c.now.Timed || timeName.Names(name) && c.now.Label != "":
		f.ban(Wait, line, "the time "+c.rise()+".")
	case f.looksLikeMillis(s, c):
		f.ban(Wait, line, "what looks like a time in milliseconds "+c.rise()+".")
	}
}

// keepsTimedCall reports whether s gives a time with a unit to the call that its
// old form gave one, whatever else changed.
func (s *statement) keepsTimedCall(c amountChange) bool {
	return c.now.Timed && c.was.Timed && c.now.Call.Name != "" && c.now.Call.Name == c.was.Call.Name && c.now.Label == c.was.Label && s.callsSameAs(s.partner)
}

// pacesPoll reports whether the sleep s is part of a poll. One just before the way
// out comes after the condition held, and is a sleep like any other.
func (s *statement) pacesPoll() bool {
	next := s.sibling()
	return s.within(isPoll) != nil && (next == nil || next.shape != "return" && next.shape != "break") || next != nil && next.shape == "retry"
}

func isPoll(s *statement) bool { return s.is(polls | waitsInLoop) }

func (s *statement) endsOnCondition() bool {
	return endless.In(s.shape) || twoLimits.In(s.shape) || s.startsWith("do") || deadlineOf.Names(s.shape) ||
		s.holds(func(c *statement) bool { return exit.In(c.shape) || c.startsWith("continue") })
}

// isPollInterval reports whether q is the pace of a poll, and not its bound.
func (f *file) isPollInterval(s *statement, q code.Quantity) bool {
	return q.Label == "" && slices.ContainsFunc(code.Constants(f.newConstant).Quantities(s.Tokens), func(other code.Quantity) bool {
		return other.Call.Name == q.Call.Name && other.Position != q.Position && f.limitsTime(other) &&
			(other.Unknown != "" && other.Position < q.Position || other.Constant > q.Constant)
	})
}

// checkLongerLoop looks for more rounds in a loop that waits.
func (f *file) checkLongerLoop(s *statement) {
	if !s.is(loops) || !s.holds(having(sleeps)) || !sameButForNumbers(s.Tokens, s.partner.Tokens) || clockReading.In(s.shape) || !s.is(waitsInLoop) {
		return
	}
	for i, t := range s.Tokens {
		now, _ := code.Literal(t.Text)
		if was, _ := code.Literal(s.partner.Tokens[i].Text); t.Kind == code.Number && now.Constant > was.Constant {
			f.doubt(Wait, t.Line, "the wait loop gets more attempts: "+t.Text+" instead of "+s.partner.Tokens[i].Text+".")
		}
	}
}

// checkSettingsInStrings compares settings such as "--timeout=5s".
func (f *file) checkSettingsInStrings(s *statement) {
	if s.is(checks | fails) {
		return
	}
	in := func(s *statement) (found []setting) {
		for _, t := range s.Tokens {
			if t.Kind == code.String && (strings.ContainsAny(t.Text, "=:") || strings.Contains(t.Text, "sleep ")) {
				found = append(found, settingsIn(t.Text, t.Line)...)
			}
		}
		return found
	}
	for _, c := range compareSettings(in(s.partner), in(s)) {
		if c.grew() && (timeoutName.Names(c.name) || c.name == "sleep" && f.role != product) {
			f.ban(Wait, s.line(), c.name+" "+c.rise()+".")
		} else if c.grew() && paceName.Names(c.name) && f.role != product {
			f.doubt(Wait, s.line(), c.name+" "+c.rise()+", which may only make a race rarer.")
		}
	}
}
