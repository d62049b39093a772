package moves

import (
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// repeatsUntilSuccess tells a loop that tries from one that works through data.
func (s *statement) repeatsUntilSuccess() bool {
	if !s.has(bounded) && !strings.HasPrefix(s.shape, "for;") {
		return false
	}
	if tryCounter.Names(s.shape) || s.runsUntilFlag() {
		return true
	}
	leaves := s.holds(func(c *statement) bool { return c.has(exit) && !c.has(errorExit) })
	tolerates := s.holds(func(c *statement) bool {
		return c.is(sleeps) || c.startsWith("catch", "except", "continue") || c.has(triesAgain)
	})
	tolerates = tolerates || strings.Contains(s.shape, "<-time.After(") || s.isAroundOldStep()
	catchesOldStep := s.holds(starting("catch", "except")) && s.isAroundOldStep()
	sleepsUntil := s.startsWith("while") && !s.mentions("True") && !s.mentions("true") && s.holds(having(sleeps))
	return leaves && tolerates || catchesOldStep || sleepsUntil
}

var fewRounds = code.AnyOf(`(<=?|range ?\(?|repeat\()([2-9]|10)\b`)

// isAroundOldStep reports whether s is a loop with no count, or a small one, around
// a step that was taken once.
func (s *statement) isAroundOldStep() bool {
	return (s.has(endless) || s.has(fewRounds)) && s.holds(func(c *statement) bool {
		old := c.partner
		return old.has(hasCall) && !c.is(checks) && distance(c, old) <= reach && !old.inside(loops|polls)
	})
}

var hasCall = code.AnyOf(`\w\(`)

// loopsOnOldCheck reports whether a loop runs until what a removed assertion demanded.
func (f *file) loopsOnOldCheck(loop *statement) bool {
	return loop.has(endless) && f.before.editedNear(loop, reach, func(old *statement) bool {
		return old.unmatched() && old.is(checks) && overlap(old.topics(), loop.topics()) > 0.7
	})
}

var whileNot = code.AnyOf(`^(?:while\(!|while not |for!)(\w+)[){:]`)

// runsUntilFlag reports whether s is "while not done", with a block that sets done.
func (s *statement) runsUntilFlag() bool {
	flag := whileNot.Group(s.shape)
	return flag != "" && s.holds(func(c *statement) bool { return c.defines() == flag })
}

var (
	triesAgain = code.AnyOf(`\berr==nil\b`, `^case<-time\.After\(`, `^if[^!]*\.(is_)?ok\(\)`, `^(if let )?Ok\(.*\)=`)
	// runsOnce is a helper that runs its block once and then waits.
	runsOnce = code.AnyOf(`(?i)until\w*after\(`, `\bwaitFor(Event|Request|Response|Navigation)\(`, `\bwait_for\(`, `\brun_until_complete\(`)
	// continuation is a wait that nobody awaits, so its block is what comes after it.
	continuation = code.AnyOf(`^waitFor[A-Z]\w*\(\w.*,\(\)=>\{\}\)$`)
	hasBlock     = code.AnyOf(`=>`, `->`, `\{`, `\blambda\b`, `::`)
)

func (s *statement) repeatsBlock() bool {
	return s.is(polls) && s.has(hasBlock) && !s.has(runsOnce) && !s.has(continuation)
}

func (s *statement) pollsForever() bool {
	limits := func(c *statement) bool {
		return c.is(fails|asserts|guards) || !c.is(sleeps) && deadlineOf.Names(c.shape)
	}
	if s.within(func(p *statement) bool { return !p.is(declares|declaresTest|declaresSuite) && waitName.Names(p.shape) }) != nil {
		return false
	}
	return s.has(endless) && s.holds(having(sleeps)) && !s.isOrHolds(limits) && !s.holds(starting("select"))
}

var endless = code.AnyOf(`^while\b`, `^for\{`, goWhile, `^for\(;;\)`)
