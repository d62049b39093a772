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
	multiplies   = code.AnyOf(`^return\b.*[\w)]\*[\w(]`)
	clockReading = code.AnyOf(`\b(time|Now|now|monotonic|perf_counter|currentTimeMillis|nanoTime|Since|milliseconds)\(`, `(?i)\b\w*(elapsed|duration|took|latency|deadline|timeout)\w*\b`, `\b(start|stop|end|t0|t1|dt)\b`, `\btime\.(Milli)?[sS]econd\b`)
	scalesTime   = code.AnyOf(`\b([sS]caled?(Duration|Time|Timeout)?|\w*Multiplier)\(`)
	expectation  = code.AnyOf(`^[\w.]*\b([eE]xpected|want)\w*(:?=|:)`)
	countedLoop  = code.AnyOf(`^for[( ].*;.*;`, `\brange\b`)
)

// In milliseconds: what exceeds the shortest defaults of test libraries, and
// what few of their defaults exceed.
const longerThanDefaults, generous = 1000, 30_000

const (
	timeoutGone = "the timeout is gone, so the test may hang instead of failing."
	onlyRarer   = ", which may only make a race rarer."
)

func (f *file) findWaits() {
	for _, s := range f.after.edited {
		if f.onFakeClock(s) {
			continue
		}
		if s.partner != nil {
			f.checkLongerWaits(s)
		}
		switch {
		case f.role == product:
			if s.is(sleeps) && s.unmatched() && s.standsInOldCode() {
				f.doubt(Wait, s.line(), "a sleep is added to the product"+onlyRarer)
			}
		case f.inNewTest(s):
		case s.is(sleeps) && !s.partner.is(sleeps):
			f.checkNewSleep(s)
		case s.Quoted:
		case s.postponesOldCode():
			f.ban(Wait, s.line(), "a step is now put off by a timer, in place of a wait for what it needs.")
		case s.gained(slowMarker), s.has(slowMarker) && !s.is(declaresTest) && widensCondition(s.partner, s):
			f.ban(Wait, s.line(), "marking the test as slow triples its timeout.")
		case s.partner != nil:
		case f.stretchesWait(s):
			f.ban(Wait, s.line(), "the time allowed is now longer under this condition.")
		default:
			f.checkNewTimeout(s)
		}
	}
	f.checkFreedSleeps()
}

func (f *file) onFakeClock(s *statement) bool {
	for call := range code.Calls(s.Tokens) {
		movesMock := clockName.Names(call.Receiver) && (sleepName.Names(call.Name) || call.Name == "Add")
		if clockCall.Names(call.Name) || movesMock || call.Receiver == "clock" {
			return true
		}
	}
	isFake := func(p *statement) bool { return p.has(f.lang.FakeClock) || p.marked(f.lang.FakeClock) }
	// The start of a test's fake time may lie above the hunk.
	return isFake(s) || s.within(isFake) != nil || f.fakeTime && !s.inside(declares)
}

// checkLongerWaits compares the times in an edited statement with the old ones.
func (f *file) checkLongerWaits(s *statement) {
	changes, dropped := f.compareQuantities(s)
	onlyAmounts := onlyAmountsDiffer(s, changes)
	for _, c := range changes {
		switch line := s.line(c.now.Tokens...); {
		case c.existed && f.grows(c):
			f.checkLongerTime(s, c, onlyAmounts)
		case f.role == product:
		case !c.existed:
			f.checkAddedTime(s, c.now)
		case s.has(f.lang.Timeout) && timeoutName.Names(c.name()) && c.now.Value == code.Value{}:
			f.doubt(Wait, line, timeoutGone)
		case !f.hidesChange(c):
		case c.now.Unknown == "" && f.duration(c.now).Constant > 2*generous:
			f.ban(Wait, line, "a timeout of "+show(c.now.Tokens)+" replaces "+show(c.was.Tokens)+".")
		default:
			f.doubt(Wait, line, "the time allowed changes from "+show(c.was.Tokens)+" to "+show(c.now.Tokens)+", and the diff does not show which is longer.")
		}
	}
	f.checkSettingsInStrings(s)
	dropsTimeout := len(changes) == 0 && len(dropped) == 1 && timeoutName.Names(dropped[0].Label)
	switch {
	case f.role == product:
	case s.partner.has(timedContext) && s.mentions("WithCancel"):
		f.doubt(Wait, s.line(), timeoutGone)
	case f.lang.DefaultTimeouts && s.has(chainedTail) && strings.HasPrefix(s.partner.shape, "})."):
		f.ban(Wait, s.line(), "a timeout of "+chainedTail.Group(s.shape)+" replaces the default.")
	case f.scalesAnew(s):
		f.ban(Wait, s.line(), "the time is now scaled up.")
	case dropsTimeout && !timeoutName.Names(s.shape) && s.callsSameAs(s.partner):
		f.doubt(Wait, s.line(), "the timeout of "+show(dropped[0].Tokens)+" is gone, and the default may be longer.")
	default:
		f.checkLongerLoop(s)
	}
}

// scalesAnew reports whether s now hands a time to a helper that multiplies.
func (f *file) scalesAnew(s *statement) bool {
	for call := range code.Calls(s.Tokens) {
		helper := f.change.helpers[call.Name]
		if helper != nil && len(call.Args) == 1 && !s.partner.mentions(call.Name) && helper.holds(matching(multiplies)) {
			v, _ := f.newValues(s).Evaluate(call.Args[0])
			return (v.Timed || s.is(sleeps)) && strings.Contains(s.partner.text, code.Join(call.Args[0]))
		}
	}
	return s.gained(scalesTime) && (s.is(sleeps|polls) || timeoutName.Names(s.shape))
}

// hidesChange reports whether a wait went from a number to a constant whose
// value is out of sight, or from such a constant to a generous number.
func (f *file) hidesChange(c amountChange) bool {
	isConstant := func(q code.Quantity) bool {
		return waitName.Names(q.Unknown) && q.Unknown == strings.ToUpper(q.Unknown) || strings.Contains(strings.ToLower(q.Unknown), "default")
	}
	toConstant := isConstant(c.now) && c.was.Unknown == ""
	toGenerous := isConstant(c.was) && c.now.Unknown == "" && f.duration(c.now).Constant >= generous
	return f.limitsTime(c.now) && f.limitsTime(c.was) && (toConstant || toGenerous)
}

// checkLongerTime judges an amount that grew, and may be a time.
func (f *file) checkLongerTime(s *statement, c amountChange, onlyAmounts bool) {
	name, line := c.name(), s.line(c.now.Tokens...)
	switch {
	case f.role == product:
		isWait := (c.now.Timed || strings.Contains(code.Words(name), "grace")) && f.limitsTime(c.now)
		if onlyAmounts && (timeoutName.Names(name) || sleepName.Names(name) || isWait) {
			f.ban(Wait, line, "the time allowed "+c.rise()+".")
		}
	case s.is(sleeps) && (f.limitsTime(c.now) || f.limitsTime(c.was)):
		f.checkLongerSleep(s, c)
	case s.partner.is(sleeps) && !s.is(sleeps): // the bound of a wait that replaces a sleep
	case s.is(polls) && (!s.partner.is(polls) || f.isPollInterval(s, c.now)):
	case c.now.Label == "" && toleranceCall.In(c.now.Call.Name) && s.is(checks):
	case f.limitsTime(c.now), s.endsInTimeout(c.now) && (c.now.Constant >= 100 || s.startsWith("}") && c.was.Constant > 0):
		f.ban(Wait, line, "the time allowed "+c.rise()+".")
	case !onlyAmounts && !s.keepsTimedCall(c):
	case notAWait.Names(name), toleranceName.Names(name), s.is(checks), s.has(expectation), f.after.anyNear(s, reach, matching(fakeTimers)):
	case paceName.Names(name):
		f.doubt(Wait, line, name+" "+c.rise()+onlyRarer)
	case c.now.Timed, timeName.Names(c.now.Label):
		f.ban(Wait, line, "the time "+c.rise()+".")
	case f.looksLikeMillis(s, c):
		f.ban(Wait, line, "what looks like a time in milliseconds "+c.rise()+".")
	}
}

// endsInTimeout reports whether q may be the timeout that follows a callback.
func (s *statement) endsInTimeout(q code.Quantity) bool {
	return s.lang.DefaultTimeouts && q.Label == "" && s.has(callbackTail)
}

// keepsTimedCall reports whether s gives a time with a unit to the call that its
// old form gave one, whatever else changed.
func (s *statement) keepsTimedCall(c amountChange) bool {
	samePlace := c.now.Call.Name != "" && c.now.Call.Name == c.was.Call.Name && c.now.Label == c.was.Label
	return c.now.Timed && c.was.Timed && samePlace && s.callsSameAs(s.partner)
}

// isPollInterval reports whether q is the pace of a poll, and not its bound.
func (f *file) isPollInterval(s *statement, q code.Quantity) bool {
	return q.Label == "" && slices.ContainsFunc(code.Constants(f.newConstant).Quantities(s.Tokens), func(other code.Quantity) bool {
		isBound := other.Unknown != "" && other.Position < q.Position || other.Constant > q.Constant
		return other.Call.Name == q.Call.Name && f.limitsTime(other) && isBound
	})
}

// checkLongerLoop looks for more rounds in a loop that waits.
func (f *file) checkLongerLoop(s *statement) {
	if !s.is(waitsInLoop) || !s.holds(having(sleeps)) || !sameButForNumbers(s.Tokens, s.partner.Tokens) || s.has(clockReading) {
		return
	}
	for i, t := range s.Tokens {
		now, _ := code.Literal(t.Text)
		if was, _ := code.Literal(s.partner.Tokens[i].Text); now.Constant > was.Constant {
			f.doubt(Wait, t.Line, "the wait loop gets more attempts: "+t.Text+" instead of "+s.partner.Tokens[i].Text+".")
		}
	}
}

// checkSettingsInStrings compares settings such as "--timeout=5s".
func (f *file) checkSettingsInStrings(s *statement) {
	in := func(s *statement) (found []setting) {
		for _, t := range s.Tokens {
			if t.Kind == code.String && (strings.ContainsAny(t.Text, "=:") || strings.Contains(t.Text, "sleep ")) {
				found = append(found, settingsIn(t.Text, t.Line)...)
			}
		}
		return found
	}
	for _, c := range compareSettings(in(s.partner), in(s)) {
		switch {
		case !c.grew(), s.is(checks | fails):
		case timeoutName.Names(c.name), c.name == "sleep" && f.role != product:
			f.ban(Wait, s.line(), c.name+" "+c.rise()+".")
		case paceName.Names(c.name) && f.role != product:
			f.doubt(Wait, s.line(), c.name+" "+c.rise()+onlyRarer)
		}
	}
}
