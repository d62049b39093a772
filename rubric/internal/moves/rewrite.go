package moves

import (
	"slices"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// successors returns the new checks near a lost assertion that are about the same thing.
func (f *file) successors(old *statement) (found []*statement) {
	for _, s := range neighbours(f.after.edited, old) {
		if s.is(checks|polls) && distance(s, old) <= reach/2 && !f.inNewTest(s) && overlap(s.topics(), old.topics()) > 0 {
			found = append(found, s)
		}
	}
	return found
}

// isLoose reports whether a check accepts several values by its very form.
func (s *statement) isLoose() bool {
	return choices(s) > 0 || s.ranksLoose() || slices.ContainsFunc([]code.Pattern{partial, ranged, approximate, unordered, listsOutcomes, some}, func(p code.Pattern) bool { return s.has(p) })
}

func (s *statement) ranksLoose() bool {
	most := s.strictest(nil)
	return (most == byPart || most == byLikeness) && !s.has(denies)
}

func (s *statement) isExact() bool {
	return (slackening{}).startsFrom(s) && !s.isLoose()
}

var isEmpty = code.AnyOf(`^assert not [\w.]+$`)

var some = code.AnyOf(`\b(any|some|anyMatch|exists|anySatisfy|ContainsFunc)\(`)

// checkRewrite looks at an assertion that was not edited but written anew, and
// reports whether all that replaces it is looser.
func (f *file) checkRewrite(old *statement) bool {
	heirs := f.successors(old)
	if len(heirs) == 0 || old.has(plumbing) || slices.ContainsFunc(heirs, func(s *statement) bool { return s.isExact() || s.is(polls) }) {
		return false
	}
	i := slices.IndexFunc(heirs, func(s *statement) bool { return s.partner == nil && s.isLoose() })
	if i < 0 || !old.isExact() && (!old.has(closeTo) || heirs[i].has(approximate)) {
		return false
	}
	if !old.isExact() && heirs[i].has(ranged) {
		f.doubt(Loosen, heirs[i].line(), closeToRange)
	} else {
		f.ban(Loosen, heirs[i].line(), "an exact comparison gives way to looser ones.")
	}
	return true
}

// leftItsLoop reports whether old was asserted for each item, and s is for any.
func leftItsLoop(old, s *statement) bool {
	wasForEach := old.parent.is(loops) && !old.parent.is(waitsInLoop) && old.parent.partner == nil
	return wasForEach && s.gained(some) && !s.has(forbidsText)
}

// isSubsumed reports whether an exact check near a lost assertion covers it: one
// on the whole of what it saw a part of, or the other branch of an "if" that is gone.
func (f *file) isSubsumed(old *statement) bool {
	return f.after.anyNear(old, reach, func(s *statement) bool {
		if s.changedLine() == nil || distance(s, old) > 4 || !s.is(checks) {
			return false
		}
		if !s.isExact() { // but a close match has both ends of a range
			return old.has(ranged) && s.has(approximate) && overlap(s.topics(), old.topics()) > 0.3
		}
		switch shared := overlap(s.topics(), old.topics()); {
		case old.inLostBranch() && slices.Equal(s.topics(), old.topics()):
			return true
		case s.twin != nil:
			return old.inLostBranch() && s.twin.inLostBranch() && shared > 0.5
		case old.has(ranged) && shared > 0.5, old.startsWith("else", "elif") && shared > 0:
			return true
		}
		whole := wholeSubject.Group(s.shape)
		return whole != "" && old.mentions(whole)
	})
}

var wholeSubject = code.AnyOf(`^(?:expect|assertThat)\((\w+)\)`, `^assert (\w+)==`)

// matchesSubset passes whatever else the value holds.
var matchesSubset = code.AnyOf(`\b(toMatchObject|objectContaining|arrayContaining|assertObjectContains|assert_has_calls)\(`)

// losesAPart reports whether s is old without a field of a partial match.
func losesAPart(old, s *statement) bool {
	return old.has(matchesSubset) && s.has(matchesSubset) && gainedEntry(s, old) && len(s.children) <= len(old.children)
}
