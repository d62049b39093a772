package moves

import "github.com/whackamole/whackamole/rubric/internal/code"

// goWhile is a Go loop with only a condition, which may compare but not assign.
const goWhile = `^for[ !]([^=;]|[!=<>]=)*\{`

// These match the header of a loop.
var (
	endless = code.AnyOf(`^while\b`, `^for\{`, goWhile, `^for\(;;\)`)
	// bounded runs a number of times or for a time, and not over data.
	bounded = endless.Or(
		`^do\{`, `^for[( ;].*;`, `^for (\w+:=)?range [\w.]+\{`, `^for \w+ in (x?range|count|\w*[rR]etry\w*)\(`, `^for\(\w+(<-| in )\d`, `^repeat\(`)
	twoLimits  = code.AnyOf(`^(for|while|do)\b.*(&&|\band\b)`)
	countsRuns = code.AnyOf(`\w<=?\d{1,3}\b`, `\b(range|repeat) ?\(?(\d,)?\d{1,3}\b`, `\b\d\.\.\d`)
	fewRounds  = code.AnyOf(`(<=?|range ?\(?|repeat\()([2-9]|10)\b`)
	whileNot   = code.AnyOf(`^(while(\(!| not )|for!)`, `^while.*\.is_err\(\)\{`)
	tryCounter = code.AnyWord(`retry|retries|attempts?|tries|try`)
	deadlineOf = code.AnyWord(`deadline|timeout|now|since|time|end|elapsed|attempts?|retry|retries|tries|max|until|millis|monotonic`)
)

var (
	exit       = code.AnyOf(`(^|[){:]|\)=>)(break|return)\b`)
	triesAgain = code.AnyOf(`^(catch|except)\b`, `\berr==nil\b`, `<-time\.After\(`, `^if[^!]*\.(is_)?ok\(\)`, `^(if let )?Ok\(.*\)=`)
	takesTime  = code.AnyOf(`<-`, `^select\b`, `(?i)yield|gosched|tick`, `\bwait|Wait|\.await`)
	// runsOnce is a helper that runs its block once, before or after it waits.
	runsOnce    = code.AnyOf(`(?i)until\w*after\(`, `\bwaitFor(Event|Request|Response|Navigation)\(`, `\bwait_for\(`, `\brun_until_complete\(`, `^waitFor[A-Z]\w*\(\w.*,\(\)=>\{\}\)$`)
	hasBlock    = code.AnyOf(`=>`, `->`, `\{`, `\blambda\b`, `::`)
	hasCall     = code.AnyOf(`\w\(`)
	assignsCall = code.AnyOf(`^[\w., <>\[\]]+:?=(?:await )?(?:\w+\.)*(\w+)\(`)
	// consumes is a call that gives something new each time, so that a loop works through it.
	consumes = code.AnyWord(`next|read|recv|receive|poll|take|pop|dequeue|accept|scan|consume|now|time|since|append|make|wait|await`)
)

// repeatsUntilSuccess tells a loop that tries from one that works through data.
func (s *statement) repeatsUntilSuccess() bool {
	// The loop has no count, or a small one, and is around a step that was taken once.
	wrapsStep := (s.has(endless) || s.has(fewRounds)) && s.holds(func(c *statement) bool {
		return c.partner.has(hasCall) && !c.is(checks) && distance(c, c.partner) <= reach && !c.partner.inside(loops|polls)
	})
	leaves := s.holds(func(c *statement) bool { return c.has(exit) && !c.has(errorExit) })
	goesOn := s.isOrHolds(func(c *statement) bool { return c.is(sleeps) || c.startsWith("continue") || c.has(triesAgain) })
	sleepsUntil := s.startsWith("while") && !s.mentions("True") && !s.mentions("true") && s.holds(having(sleeps))
	saysSo := tryCounter.Names(s.shape) || s.has(whileNot) || sleepsUntil
	stopsOrCatches := leaves || s.holds(starting("catch", "except"))
	endsOnSuccess := leaves && goesOn || wrapsStep && stopsOrCatches
	return s.has(bounded) && (saysSo || endsOnSuccess)
}

func (s *statement) repeatsBlock() bool { return s.is(polls) && s.has(hasBlock) && !s.has(runsOnce) }

func (s *statement) pollsForever() bool {
	limits := func(c *statement) bool {
		return c.is(fails|checks) || c.startsWith("select") || !c.is(sleeps) && deadlineOf.Names(c.shape)
	}
	inTimeout := s.within(func(p *statement) bool { return !p.is(declares|declaresTest|declaresSuite) && waitName.Names(p.shape) }) != nil
	return s.has(endless) && s.holds(having(sleeps)) && !s.isOrHolds(limits) && !inTimeout
}

// drawsAgain returns the call that a new loop or "if" makes again, with no pause, since
// it does not like the result that the old code took as it came. A poll lets time pass.
func (f *file) drawsAgain(s *statement) string {
	counted := s.is(loops) && (s.has(countsRuns) || tryCounter.Names(s.shape))
	endsOnResult := s.has(twoLimits) || s.has(endless) || counted && s.holds(matching(exit))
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
			isRepeat := s.is(loops) || testsResult && old.twin != nil && old.twin.next == s
			return isRepeat && assignsCall.Group(old.shape) == call && !old.inside(loops|polls)
		})
		if takenOnce || counted && testsResult && s.has(twoLimits) {
			return call
		}
	}
	return ""
}
