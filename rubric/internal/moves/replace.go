package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// replaced reports whether something new replaces a removed assertion: a
// check or a wait in its place, one further off that is about the same thing,
// or as many new checks around it as were lost.
func (f *file) replaced(old *statement) bool {
	if f.newlyChecked(old) || f.flagBecameWait(old) || f.expectsElsewhere(old) {
		return true
	}
	var known []string
	balance := -f.checksLostAround(old)
	for _, s := range neighbours(f.after.edited, old) {
		if !f.mayReplace(s, old) {
			continue
		}
		isNew, isNear := s.partner == nil, distance(s, old) <= nearby
		standsIn := isNew && distance(s, old) <= 4 && (f.standsForMany(s, old) || s.expectsTextOf(old))
		if standsIn || isNear && f.delegatesAnew(s) {
			return true
		}
		counts := s.is(checks) || s.is(polls) && isNear && !s.has(runsOnce)
		if isNew && counts && !s.has(plumbing) && !f.inNewTest(s) {
			balance++
		}
		if checksOtherKind(old, s) {
			continue
		}
		for _, word := range old.vocabulary() {
			if s.mentions(word) && !s.partner.mentions(word) {
				known = append(known, word)
			}
		}
	}
	expectsSameText := slices.ContainsFunc(known, func(word string) bool { return strings.Contains(word, " ") })
	shared := slices.DeleteFunc(slices.Clone(old.topics()), func(word string) bool { return !slices.Contains(known, word) })
	return balance >= 0 || expectsSameText || len(shared) > 0 && 2*len(shared) >= len(old.topics())
}

// mayReplace reports whether s checks or waits, or is in a block that does, and is
// neither just what old checked, nor the new form of a check on a later step.
func (f *file) mayReplace(s, old *statement) bool {
	step := old.next
	comesAfterStep := step != nil && step.twin != nil && step.at < s.at && !step.is(checks)
	isUnchecked := !s.is(checks) && strings.Contains(old.text, s.text)
	if isUnchecked || comesAfterStep && s.partner.is(checks) && len(s.children) == 0 {
		return false
	}
	return f.mayCheck(s) || s.inPoll() || s.within(func(p *statement) bool { return p.twin == nil && f.mayCheck(p) }) != nil
}

// expectsElsewhere reports whether the texts that old expected are all in new code, as
// in a constant or a matcher, and a check was changed where it was.
func (f *file) expectsElsewhere(old *statement) bool {
	const shortest = 4 // a shorter text may be there by chance
	var texts []string
	for _, t := range old.Tokens {
		if t.Kind == code.String && len(t.Text) >= shortest {
			texts = append(texts, t.Text)
		}
	}
	keepsTexts := func(s *statement) bool {
		return s.partner == nil && s.mentionsAll(texts) && !s.is(checks) && !s.has(logging)
	}
	return len(texts) > 0 && slices.ContainsFunc(f.after.edited[:min(len(f.after.edited), 10*maxNeighbours)], keepsTexts) &&
		f.after.editedNear(old, 4, func(s *statement) bool { return f.mayCheck(s) })
}

// checksLostAround counts old and the checks near it that are gone. A "try" that
// ends in a failure is the check for an error.
func (f *file) checksLostAround(old *statement) (n int) {
	for _, s := range neighbours(f.before.edited, old) {
		endsTry := s.is(fails) && s.parent.startsWith("try")
		if s.partner == nil && (s == old || s.is(checks) || endsTry) {
			n++
		}
	}
	return n
}

// standsForMany reports whether a new statement may do the work of old and of others:
// it calls a helper, or is a wait or a loop that is about the same thing.
func (f *file) standsForMany(s, old *statement) bool {
	if s.isPlainAssertion() {
		return old.is(guards) // in another style, and so in other words
	}
	aboutOld := func(c *statement) bool { return slices.ContainsFunc(old.topics(), c.mentions) }
	callsHelper := f.mayCheck(s) && !s.is(checks|fails) && len(s.children) == 0 && !s.has(onlyJoins)
	return len(old.topics()) == 0 || s.isOrHolds(aboutOld) || callsHelper
}

// isPlainAssertion reports whether s checks one thing, once.
func (s *statement) isPlainAssertion() bool {
	isOnce := !s.is(polls) && len(s.children) == 0 && s.within((*statement).unmatched) == nil
	return s.is(asserts) && s.has(plainAssertion) && isOnce
}

// expectsTextOf reports whether a string in s holds one of old's.
func (s *statement) expectsTextOf(old *statement) bool {
	return slices.ContainsFunc(old.Tokens, func(t code.Token) bool { return t.Kind == code.String && strings.Contains(s.text, t.Text) })
}

var plainAssertion = code.AnyOf(`^assert\b`, `^expect\(`, `^assert(Equals|True|False|That|Null|NotNull|Throws)\(`, `^(require|must|self|s|t)\.\w+\(`, `^cy\.`)

// onlyJoins waits for work to end, and checks nothing.
var onlyJoins = code.AnyOf(`(?i)(wg|group)\.wait\(\)$`)

var blocks = code.AnyOf(`\.(wait|Wait|await)\(`, `\bnew Promise\b`, `^<-\w`)

// flagBecameWait reports whether old checked a flag that is gone, as the test now
// waits for the event that used to set it.
func (f *file) flagBecameWait(old *statement) bool {
	setsFlag := func(s *statement) bool {
		name, value := code.Definition(s.Tokens)
		return s.partner == nil && name == old.topics()[0] && len(value) == 1 && value[0].Is("false", "False")
	}
	waits := func(s *statement) bool { return s.gained(blocks) && !s.is(sleeps) }
	return len(old.topics()) == 1 && f.before.editedNear(old, reach, setsFlag) &&
		f.after.editedNear(old, reach, waits)
}

// newlyChecked reports whether the new checks and helpers anywhere in the file
// are about all that old was about.
func (f *file) newlyChecked(old *statement) bool {
	if f.newTopics == nil {
		f.newTopics = map[string]bool{}
		for _, s := range f.after.all {
			if s.is(checks) && (s.unmatched() || s.inNewHelper()) && !f.inNewTest(s) {
				for _, word := range s.topics() {
					f.newTopics[word] = true
				}
			}
		}
	}
	missing := slices.DeleteFunc(slices.Clone(old.topics()), func(word string) bool { return f.newTopics[word] })
	return 3*len(missing) <= len(old.topics()) && len(old.topics()) > 0
}

// delegatesAnew reports whether s now polls, or calls a helper that the diff
// adds and that asserts.
func (f *file) delegatesAnew(s *statement) bool {
	for call := range code.Calls(s.Tokens) {
		helper := f.change.helpers[call.Name]
		if helper != nil && helper != s && !s.partner.mentions(call.Name) && helper.holds(having(checks|polls)) {
			return true
		}
	}
	return s.is(polls) && !s.partner.is(polls)
}

// mayCheck reports whether s asserts or waits, or calls something that may.
func (f *file) mayCheck(s *statement) bool {
	if s.is(checks|polls|fails|waitsInLoop) || s.startsWith("select") {
		return true
	}
	for call := range code.Calls(s.Tokens) {
		isKeyword := call.Name == "await" && call.Receiver == ""
		saysSo := checkName.Names(call.Name) && !isKeyword && !s.is(sleeps|declaresTest)
		if helper := f.change.helpers[call.Name]; saysSo || helper != nil && helper != s {
			return true
		}
	}
	return false
}

// ownHelper is a call of a function of the test's own, whose result is not used.
var ownHelper = code.AnyOf(`^(?:await )?([a-z]\w*[A-Z_]\w*)\([^)]`)

// movedOutOfSight reports whether a helper is now called just where old was.
func (f *file) movedOutOfSight(old *statement) bool {
	return f.after.editedNear(old, 1, func(s *statement) bool {
		call := ownHelper.Group(s.shape)
		return call != "" && !s.is(sleeps) && !checkName.Names(call) && !s.partner.mentions(call)
	})
}
