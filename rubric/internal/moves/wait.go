package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
)

var (
	slowMarker   = code.AnyOf(`^(test|it|testInfo|test\.info\(\))\.slow\(`)
	timedContext = code.AnyOf(`\bcontext\.With(Timeout|Deadline)\(`)
	// firstBound is a limit on what had none.
	firstBound   = timedContext.Or(`^@(\w+\.)*([tT]imeout|Test)\b`)
	unbounded    = code.AnyOf(`\.(get|join|await|result|wait|Wait)\(\)`)
	callbackTail = code.AnyOf(`\},[\w.*]+\)($|\.)`)
	thenMatches  = code.AnyOf(`\)\.Should`) // Gomega's poll
	clockReading = code.AnyOf(`\b(time|Now|now|monotonic|perf_counter|currentTimeMillis|nanoTime|Since|milliseconds)\(`, `(?i)\b\w*(elapsed|duration|took|latency|deadline|timeout)\w*\b`, `\b(start|stop|end|t0|t1|dt)\b`, `\btime\.(Milli)?[sS]econd\b`)
	multiplies   = code.AnyOf(`^\w+\*=`)
	scalesTime   = multiplies.Or(`\b([sS]caled?(Duration|Time|Timeout)?|\w*Multiplier|[dD]ilated?)\(`, `After\((\w+\.)?\w*Timeout\(`, `(?i:deadline|timeout)\.(Add|plus\w*)\(`)
	expectation  = code.AnyOf(`^[\w.]*\b([eE]xpected|want)\w*(:?=|:)`)
	noDeadline   = code.AnyOf(`^@.*\bdeadline=None\b`) // Hypothesis
	setter       = code.AnyWord(`put|set`)
)

// In milliseconds: what exceeds the shortest defaults of test libraries, and
// what few of their defaults exceed.
const longerThanDefaults, generous = 1000, 30_000

const (
	timeoutGone = "the timeout is gone, so the test may hang instead of failing."
	onlyRarer   = ", which may only make a race rarer."
)

func (f *file) findWaits() {
	for _, s := range f.after.all {
		if s.twin != nil && !s.leftItsBranch() || s.has(importing) || f.onFakeClock(s) {
			continue
		}
		if s.is(sleeps) && !s.is(loops) && !s.repeatsBlock() {
			f.checkSleep(s)
		} else {
			f.checkTimes(s)
		}
		f.checkSettingsInStrings(s)
		if f.role != product && !s.Quoted && !f.inNewTest(s) {
			f.checkWaitForms(s)
		}
	}
}

// checkWaitForms looks for more time that no one amount shows.
func (f *file) checkWaitForms(s *statement) {
	old, isTime := s.partner, waitName.Names(s.shape) || s.has(clockReading)
	switch {
	case s.postponesOldCode():
		f.ban(Wait, s.line(), "a step is now put off by a timer, in place of a wait for what it needs.")
	case s.gained(slowMarker), s.has(slowMarker) && !s.is(declaresTest) && widensCondition(old, s):
		f.ban(Wait, s.line(), "marking the test as slow triples its timeout.")
	case s.gained(scalesTime) && isTime && (old != nil || s.has(multiplies)):
		f.ban(Wait, s.line(), "the time is now scaled up.")
	case old.has(timedContext) && s.mentions("WithCancel"), s.gained(noDeadline):
		f.doubt(Wait, s.line(), timeoutGone)
	case old != nil && s.is(waitsInLoop) && s.holds(having(sleeps)) && !s.has(clockReading):
		if c := raisedNumber(old.Tokens, s.Tokens); c.existed {
			f.doubt(Wait, s.line(), "the number of attempts in the wait loop "+c.rise()+".")
		}
	}
}

// checkTimes compares the times in a statement with the old ones.
func (f *file) checkTimes(s *statement) {
	changes, dropped := f.amounts(s)
	for _, c := range changes {
		if s.partner == nil && !f.inNewTest(s) && !s.Quoted {
			c.was, c.existed = f.replacedTime(s, c.now)
		}
		switch line := s.line(c.now.Tokens...); {
		case c.existed && f.grows(c):
			f.checkLongerTime(s, c)
		case f.role == product, s.Quoted && (c.existed || !c.now.Timed):
		case !c.existed:
			f.checkNewTime(s, c.now)
		case s.has(f.lang.Timeout) && timeoutName.Names(c.name()) && c.now.Value == code.Value{}:
			f.doubt(Wait, line, timeoutGone)
		default:
			f.checkUnseenTime(line, c)
		}
	}
	dropsTimeout := len(changes) == 0 && len(dropped) == 1 && timeoutName.Names(dropped[0].Label)
	if dropsTimeout && f.role != product && !timeoutName.Names(s.shape) && s.callsSameAs(s.partner) {
		f.doubt(Wait, s.line(), "the timeout of "+show(dropped[0].Tokens)+" is gone, and the default may be longer.")
	}
}

// replacedTime finds what a time in a new statement was before: the value that its
// name has outside a new branch, or the same argument of a statement that is gone.
func (f *file) replacedTime(s *statement, q code.Quantity) (code.Quantity, bool) {
	if def, ok := f.after.lookUp(s, s.defines()); ok && s.inBranch() && def.twin != nil && def.at < s.at {
		_, tokens := code.Definition(def.Tokens)
		return code.Quantity{Value: def.value, Tokens: tokens, Label: q.Label}, q.Label == s.defines()
	}
	for _, old := range f.before.near(s, nearby) {
		if old.partner != nil || old.is(polls) != s.is(polls) || s.inPoll() || !f.limitsTime(q) {
			continue
		}
		for _, was := range f.oldValues(old).Quantities(old.Tokens) {
			if samePlace(was, q) && was.Call.Name == q.Call.Name {
				return was, true
			}
		}
	}
	return code.Quantity{}, false
}

// checkUnseenTime looks for a wait that went from a number to a constant whose
// value is out of sight, or from such a constant to a generous number.
func (f *file) checkUnseenTime(line *diff.Line, c amountChange) {
	isConstant := func(q code.Quantity) bool {
		return waitName.Names(q.Unknown) && q.Unknown == strings.ToUpper(q.Unknown) || strings.Contains(strings.ToLower(q.Unknown), "default")
	}
	toConstant := isConstant(c.now) && c.was.Unknown == ""
	toGenerous := isConstant(c.was) && c.now.Unknown == "" && f.duration(c.now).Constant >= generous
	switch {
	case !toConstant && !toGenerous, !f.limitsTime(c.now), !f.limitsTime(c.was):
	case toGenerous && f.duration(c.now).Constant > 2*generous:
		f.ban(Wait, line, "a timeout of "+show(c.now.Tokens)+" replaces "+show(c.was.Tokens)+".")
	default:
		f.doubt(Wait, line, "the time allowed changes from "+show(c.was.Tokens)+" to "+show(c.now.Tokens)+", and the diff does not show which is longer.")
	}
}

// checkLongerTime judges an amount that grew, and may be a time.
func (f *file) checkLongerTime(s *statement, c amountChange) {
	name, line, old := c.name(), s.line(c.now.Tokens...), s.partner
	isWaitedFor := func(_ *statement, q code.Quantity) bool { return f.limitsTime(q) }
	isCheckTimeout := c.now.Timed && c.now.Call.Name != "" && s.strictness(nil) == unranked // and not what is compared
	inSamePlace := samePlace(c.was, c.now) || c.now.Call.Name == c.was.Call.Name
	switch {
	case f.role == product:
		isWait := timeoutName.Names(name) || graceName.Names(name) || c.now.Timed && f.limitsTime(c.now)
		if old != nil && inSamePlace && isWait {
			f.ban(Wait, line, "the time allowed "+c.rise()+".")
		}
	case old.is(sleeps) && !s.is(sleeps): // the bound of a wait that replaces a sleep
	case s.is(polls) && (old != nil && !old.is(polls) || f.isPollInterval(s, c.now)):
	case c.now.Label == "" && toleranceCall.In(c.now.Call.Name) && s.is(checks):
	case f.limitsTime(c.now), f.usedAs(s, isWaitedFor), s.endsInTimeout(c.now) && (c.now.Constant >= 100 || s.startsWith("}")):
		f.ban(Wait, line, "the time allowed "+c.rise()+".")
	case !inSamePlace, old != nil && !s.callsSameAs(old) && !c.now.Timed:
	case notAWait.Names(name), toleranceName.Names(name), s.is(checks) && !isCheckTimeout, s.has(expectation), f.after.anyNear(s, reach, matching(fakeTimers)):
	case paceName.Names(name):
		f.doubt(Wait, line, name+" "+c.rise()+onlyRarer)
	case c.now.Timed, timeName.Names(name) && (c.now.Label != "" || isRound(c.now)):
		f.ban(Wait, line, "the time "+c.rise()+".")
	case f.looksLikeMillis(s, c):
		f.ban(Wait, line, "what looks like a time in milliseconds "+c.rise()+".")
	}
}

// endsInTimeout reports whether q may be the timeout that follows a callback.
func (s *statement) endsInTimeout(q code.Quantity) bool {
	return (s.lang.DefaultTimeouts || s.has(thenMatches)) && q.Label == "" && s.has(callbackTail)
}

// isPollInterval reports whether q is the pace of a poll, and not its bound.
func (f *file) isPollInterval(s *statement, q code.Quantity) bool {
	return q.Label == "" && slices.ContainsFunc(f.newValues(s).Quantities(s.Tokens), func(other code.Quantity) bool {
		isBound := waitName.Names(other.Unknown) && other.Position < q.Position || other.Constant > q.Constant
		return other.Call.Name == q.Call.Name && f.limitsTime(other) && isBound
	})
}

// checkNewTime looks at a time that old code did not have. A test or a poll had a
// default, which nobody overrides to make a flaky test faster.
func (f *file) checkNewTime(s *statement, q code.Quantity) {
	length, line := f.duration(q).Constant, s.line(q.Tokens...)
	isOption := putsOff.In(q.Label) && (action.Names(q.Call.Name) || s.addsSetting(q))
	delaysStep := isOption || s.partner != nil && q.Timed && putsOff.In(q.Call.Name)
	wasThere := f.before.editedNear(s, nearby, func(old *statement) bool {
		return old.partner == nil && strings.Contains(old.text, "("+code.Join(q.Tokens)+")")
	})
	switch {
	case f.inNewTest(s), s.insideNew(polls), wasThere:
	case delaysStep && q.Constant > 0:
		f.ban(Wait, line, "a step is now put off by "+showAmount(q)+", in place of a wait for what it needs.")
	case q.Unknown == "" && length <= longerThanDefaults, !f.limitsOldCode(s, q):
	case f.lang.DefaultTimeouts, f.role == runner, s.Quoted, s.is(polls | checks), s.has(f.lang.Timeout), s.gained(waitOption), s.endsInTimeout(q),
		length >= generous/2 && !s.has(firstBound) && !s.partner.has(unbounded):
		f.ban(Wait, line, "a timeout of "+show(q.Tokens)+" replaces the default.")
	}
}

// waitOption is an option that overrides a default.
var waitOption = code.AnyOf(`,(\w+\.)?\w*(Timeout|MaxWait)\(`, `,wait:`)

// limitsOldCode reports whether q is a timeout for a test, a call or a client that was there.
func (f *file) limitsOldCode(s *statement, q code.Quantity) bool {
	old := s.partner
	if old == nil {
		isOption := s.addsSetting(q) || s.Quoted || f.role == runner
		isTimeout := q.Unknown == "" && timeoutName.Names(q.Label)
		return isOption && isTimeout || s.has(f.lang.Timeout) && f.limitsTime(q)
	}
	staysPoll := s.is(polls) && old.is(polls)
	isNamed := timeoutName.Names(q.Label) || timeoutName.Names(q.Unknown) && (!s.is(checks) || staysPoll)
	mayBeTime := q.Unknown == "" || isNamed
	endsTest := s.endsInTimeout(q) && (s.is(declaresTest|declaresSuite) || s.startsWith("}", "before", "beforeEach", "beforeAll"))
	isWait := f.limitsTime(q) && (q.Label == "" || waitName.Names(q.Label))
	isNewLink := staysPoll || s.is(declaresTest) || s.gained(waitOption)
	forOldCall := old.mentions(q.Call.Name) || q.Call.Name == "" && s.defines() == "" || isNewLink
	return mayBeTime && (isWait && forOldCall || endsTest)
}

// checkSettingsInStrings compares settings such as "--timeout=5s".
func (f *file) checkSettingsInStrings(s *statement) {
	in := func(s *statement) (found []setting) {
		for _, t := range s.Tokens {
			explainsCheck := s.is(checks) && isMessage(t)
			if t.Kind == code.String && !explainsCheck && (strings.ContainsAny(t.Text, "=:") || strings.Contains(t.Text, "sleep ")) {
				found = append(found, settingsIn(t.Text, t.Line)...)
			}
		}
		return found
	}
	if s.partner == nil || s.is(fails) {
		return
	}
	for _, c := range compareSettings(in(s.partner), in(s)) {
		switch {
		case !c.grew():
		case timeoutName.Names(c.name), waitName.Names(c.name) && f.role != product:
			f.ban(Wait, s.line(), c.name+" "+c.rise()+".")
		case paceName.Names(c.name) && f.role != product:
			f.doubt(Wait, s.line(), c.name+" "+c.rise()+onlyRarer)
		}
	}
}
