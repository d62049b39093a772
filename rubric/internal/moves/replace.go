package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

var (
	// plumbing only checks that a step worked, and goes when the step goes.
	plumbing = code.AnyOf(`(\b|_)Nilf?\((.*(?i:err)|\w+,[\w.]+\()`, `(\b|_)(NoError|Ok|NoErr|assertDoesNotThrow|ifError)f?\([^)]`, `\berr!=nil\{`, `^if!ok\{`, `^t\.error\(\w+\)$`, `^assert isinstance\(`)
	// checkName is a helper that may hold assertions.
	checkName = code.AnyOf(`^(assert|check|verify|expect|ensure|validate|must|require|compare|wait|await|test)\b`)
	// ownHelper is a call of a function of the test's own, whose result is not used.
	ownHelper = code.AnyOf(`^(?:await )?([a-z]\w*[A-Z_]\w*)\([^)]`)
	// suppliesValue is a mock that is setup as much as it is a check.
	suppliesValue = code.AnyOf(`\)\.(returns|and_return|Return|WillOnce)\(`)
	// onlyJoins waits for work to end, and checks nothing.
	onlyJoins    = code.AnyOf(`(?i)(wg|group)\.wait\(\)$`)
	wholeSubject = code.AnyOf(`^(?:expect|assertThat)\((\w+)\)`, `^assert (\w+)==`)
	lowersFlag   = code.AnyOf(`=[fF]alse$`)
	blocks       = code.AnyOf(`\.([wW]ait\w*|await)\(`, `\bnew Promise\b`, `^<-\w`)
)

// checkLostAssertion judges an assertion that has no new form by what is new around it.
func (f *file) checkLostAssertion(old *statement) {
	poll := old.within(isPoll)
	callsHelper := func(s *statement) bool {
		call := ownHelper.Group(s.shape)
		return call != "" && !s.is(sleeps) && !s.partner.mentions(call)
	}
	isCopy := func(s *statement) bool { return s.text == old.text }
	isNewStep := func(s *statement) bool { return s.unmatched() && f.onlyActs(s) }
	waitsAnew := func(s *statement) bool { return f.mayCheck(s) || s.has(blocks) }
	awaits := func(s *statement) bool {
		return isPoll(s) && s.at <= old.at && len(old.topics()) > 0 && s.mentionsAll(old.topics())
	}
	switch heir := f.looserHeir(old); {
	case f.followsProduct(old):
	case heir != nil && old.isExact():
		f.ban(Loosen, heir.line(), "an exact comparison gives way to looser ones.")
	case f.stillChecked(old), f.replaced(old), f.isCovered(old), f.flagBecameWait(old), (old.isBranch() || old.is(polls)) && old.holds(hasPartner):
	case poll.unmatched() && (poll.is(loops) || f.after.editedNear(old, reach, waitsAnew)): // the bound of a wait, or its old form
	case old.has(plumbing) && !f.stepRemains(old):
	case f.after.anyNear(old, 3, isCopy) && len(f.before.near(old, 1)) == 1:
		f.doubt(Loosen, old.line(), "an assertion is removed, though the same one stands nearby.")
	case f.after.editedNear(old, 1, callsHelper):
		f.doubt(Loosen, old.line(), "an assertion gives way to a helper that the diff does not show.")
	case old.has(suppliesValue) && f.after.editedNear(old, 1, isNewStep):
		f.doubt(Loosen, old.line(), "a mock that had to be called gives way to other setup, which may be the real thing.")
	case f.after.anyNear(old, 3, awaits):
		f.doubt(Loosen, old.line(), "an assertion is removed, though a wait just before it is about the same thing.")
	case f.after.editedNear(old, 3, func(s *statement) bool { return f.mayCheck(s) && f.mayReplace(s, old) }):
		textsLiveOn := len(old.texts()) > 0 && share(old.texts(), func(text string) bool { return f.change.newWords[text] > 0 }) == 1
		isExpectedElsewhere := textsLiveOn || f.after.anyNear(old, reach, isCopy)
		if f.losesChecks && !old.startsWith("else") && !isExpectedElsewhere {
			f.reportRemoval(old, "the assertion is removed, and fewer take the place of those that went.")
		} else {
			f.doubt(Loosen, old.line(), "an assertion is removed where others change, which may or may not cover it.")
		}
	default:
		f.reportRemoval(old, "the assertion is removed, and nothing takes its place.")
	}
}

// looserHeir returns a new, loose check on what old was about, unless there is an exact one or a poll too.
func (f *file) looserHeir(old *statement) (heir *statement) {
	for _, s := range f.after.near(old, reach/2) {
		switch {
		case !s.is(checks|polls) || f.inNewTest(s) || overlap(s.topics(), old.topics()) == 0:
		case s.isExact() && s.strictness(nil) >= old.strictness(nil), s.is(polls), old.has(plumbing):
			return nil
		case heir == nil && s.partner == nil && s.isLoose():
			heir = s
		}
	}
	return heir
}

// stillChecked reports whether what old was about is new to the checks and waits near
// it, or to those of the whole file.
func (f *file) stillChecked(old *statement) bool {
	heirs := slices.DeleteFunc(f.after.near(old, reach), func(s *statement) bool { return !f.mayReplace(s, old) })
	isNewNearby := func(word string) bool {
		return slices.ContainsFunc(heirs, func(s *statement) bool { return s.mentions(word) && !s.partner.mentions(word) })
	}
	expectsSameText := slices.ContainsFunc(old.texts(), func(text string) bool { return strings.Contains(text, " ") && isNewNearby(text) })
	inFile := share(old.topics(), func(word string) bool { return f.newlyChecked[word] })
	return expectsSameText || len(old.topics()) > 0 && (share(old.topics(), isNewNearby) >= 0.5 || inFile > 0.66)
}

// isCovered reports whether an exact check in the place of old takes it in: as the other
// branch of an "if" that is gone, or as the whole of what old saw a part of.
func (f *file) isCovered(old *statement) bool {
	return f.after.anyNear(old, 4, func(s *statement) bool {
		wasSpecial := old.parent.unmatched() || old.startsWith("else") || !old.isExact() && s.twin == nil
		holdsText := slices.ContainsFunc(old.texts(), func(text string) bool { return strings.Contains(s.text, text) && !s.partner.mentions(text) })
		isWhole := s.twin == nil && (holdsText || old.mentions(wholeSubject.Group(s.shape)))
		covers := isWhole || wasSpecial && overlap(s.topics(), old.topics()) > 0.5
		return covers && s.changedLine() != nil && s.is(checks) && s.isExact()
	})
}

// flagBecameWait reports whether old checked a flag that is gone, as the test now
// waits for the event that used to set it.
func (f *file) flagBecameWait(old *statement) bool {
	setsFlag := func(s *statement) bool { return s.partner == nil && old.mentions(s.defines()) && s.has(lowersFlag) }
	return f.before.editedNear(old, reach, setsFlag) && f.after.editedNear(old, reach, func(s *statement) bool { return s.gained(blocks) })
}

// replaced reports whether there are as many new checks around old as were lost, or
// in its place a wait or a helper that may do the work of many.
func (f *file) replaced(old *statement) bool {
	balance := 0
	for _, s := range f.before.near(old, reach) {
		if s.partner == nil && (s == old || s.is(checks)) {
			balance--
		}
	}
	for _, s := range f.after.near(old, reach) {
		isNew, isNear := s.partner == nil, distance(s, old) <= nearby
		switch {
		case !f.mayReplace(s, old):
		case isNew && distance(s, old) <= 4 && f.standsForMany(s, old), isNear && f.delegatesAnew(s):
			return true
		case isNew && !f.inNewTest(s) && s.is(checks):
			balance++
		}
	}
	return balance >= 0
}

// mayReplace reports whether s checks or waits, or is in a block that does, and is
// neither just what old checked, nor the new form of a check on a later step.
func (f *file) mayReplace(s, old *statement) bool {
	step := old.next
	comesAfterStep := step.stayed() && step.at < s.at && !step.is(checks)
	isUnchecked := !s.is(checks) && strings.Contains(old.text, s.text)
	if isUnchecked || comesAfterStep && s.partner.is(checks) && len(s.children) == 0 {
		return false
	}
	return f.mayCheck(s) || s.inPoll() || s.within(func(p *statement) bool { return p.twin == nil && f.mayCheck(p) }) != nil
}

// standsForMany reports whether a new statement may do the work of old and of others:
// it calls a helper, or is a wait or a loop that is about the same thing.
func (f *file) standsForMany(s, old *statement) bool {
	if s.is(asserts) && !s.is(polls) && len(s.children) == 0 && !s.parent.unmatched() {
		return old.is(guards) // in another style, and so in other words
	}
	aboutOld := func(c *statement) bool { return slices.ContainsFunc(old.topics(), c.mentions) }
	callsHelper := f.mayCheck(s) && !s.is(checks|fails) && len(s.children) == 0
	return len(old.topics()) == 0 || s.isOrHolds(aboutOld) || callsHelper
}

// delegatesAnew reports whether s now polls, or calls a helper that the diff
// adds and that asserts.
func (f *file) delegatesAnew(s *statement) bool {
	return s.is(polls) && !s.partner.is(polls) || s.calls(func(call code.Call) bool {
		helper := f.change.helpers[call.Name]
		return helper != nil && helper != s && !s.partner.mentions(call.Name) && helper.holds(having(checks|polls))
	})
}

// mayCheck reports whether s asserts or waits, or calls something that may.
func (f *file) mayCheck(s *statement) bool {
	return s.is(checks|polls|fails|waitsInLoop) || s.startsWith("select") || s.calls(func(call code.Call) bool {
		saysSo := checkName.Names(call.Name) && call.Name != "await" && !s.is(sleeps|declaresTest) && !s.has(onlyJoins)
		helper := f.change.helpers[call.Name]
		return saysSo || helper != nil && helper != s
	})
}

// stepRemains reports whether the step whose error old checked is still taken, now unchecked.
func (f *file) stepRemains(old *statement) bool {
	standsAlone := func(s *statement) bool { return s.unmatched() && s.has(hasCall) && strings.Contains(old.text, s.text) }
	isGoneStep := func(s *statement) bool { return s != old && s.partner == nil && !s.is(checks|fails) }
	dropsError := func(s *statement) bool { return s.mentions("_") && !s.mentions("err") }
	isBare := len(old.topics()) == 0 && len(f.after.near(old, 2)) == 0
	return f.after.editedNear(old, 1, standsAlone) || !f.before.editedNear(old, 1, isGoneStep) && (isBare || f.after.editedNear(old, 2, dropsError))
}

// checksFewer reports whether the old tests of a file lose more checks than they gain,
// and gain no wait or helper that could make up for them.
func (f *file) checksFewer() bool {
	balance := 0
	for _, s := range f.before.edited {
		if isRealCheck(s) && !s.inPoll() {
			balance--
		}
	}
	for _, s := range f.after.edited {
		if isPoll(s) && !isPoll(s.partner) || s.is(declares) && s.unmatched() {
			return false
		}
		if isRealCheck(s) && !f.inNewTest(s) {
			balance++
		}
	}
	return balance < 0
}
