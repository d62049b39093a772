package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
)

var (
	// plumbing only checks that a step worked, and goes when the step goes.
	plumbing = code.AnyOf(`(\b|_)Nilf?\((.*(?i:err)|\w+,[\w.]+\()`, `(\b|_)(NoError|Ok|NoErr|assertDoesNotThrow|ifError)f?\([^)]`, `\berr!=nil\{`, `^if!ok\{`, `^t\.error\(\w+\)$`, `^assert isinstance\(`)
	// checkName is a helper that may hold assertions.
	checkName = code.AnyOf(`^(assert|check|verify|expect|ensure|validate|must|require|compare|wait|await|test)\b`)
)

// findRemovals looks for tests and assertions that are gone, and did not just
// move into a poll, a helper or another form.
func (f *file) findRemovals() {
	if f.role != tests {
		return
	}
	for _, old := range f.before.edited {
		switch {
		case old.partner == nil && old.changedLine() == nil && old.is(declaresTest|asserts) && !old.Quoted:
			f.checkCommentedOut(old)
		case !old.unmatched() || old.Quoted:
		case old.is(declaresTest) && f.lostItsName(old):
			f.ban(Loosen, old.line(), "the function is no longer a test, so it does not run.")
		case old.is(declaresTest):
			if f.lostTest(old) {
				f.reportRemoval(old, "the test is deleted.")
			}
		case old.has(f.lang.TestMark):
			if f.lostAnnotation(old) {
				f.ban(Loosen, old.line(), "the method is no longer a test.")
			}
		case f.lostCase(old):
			f.reportRemoval(old, "the test now runs for fewer cases.")
		case old.is(fails) && old.parent.isKeptBranch():
			if !f.after.editedNear(old, nearby, func(s *statement) bool { return f.mayFail(s, old) }) {
				f.reportRemoval(old, "this branch no longer fails the test.")
			}
		case f.lostPolledCheck(old):
			f.reportRemoval(old, "the wait is removed with what it checked, and nothing takes its place.")
		case (old.is(checks) || f.lostCheckingHelper(old)) && !old.insideNew(declares|declaresTest|checks):
			f.checkRemovedAssertion(old)
		}
	}
}

// lostTest reports whether a test that is gone lives on in no other form.
func (f *file) lostTest(old *statement) bool {
	mayBeRewritten := f.change.resemblesNewCode(old) || f.after.editedNear(old, nearby, having(declaresTest)) || old.has(f.lang.Skip)
	if f.change.testsGained >= 0 && mayBeRewritten {
		return false
	}
	return !old.insideNew(declaresTest) && !old.wrapsOldCode() && !f.followsProduct(old)
}

func (s *statement) isKeptBranch() bool {
	if s == nil || s.is(declares) {
		return false
	}
	return s.twin != nil || s.partner != nil && s.startsWith("case")
}

// checkCommentedOut looks for the new start of a comment above a test or an
// assertion whose own lines are as they were.
func (f *file) checkCommentedOut(old *statement) {
	var start *diff.Line
	for _, line := range old.Tokens[0].Line.Above(reach) {
		if line.Op == diff.Added && strings.HasPrefix(strings.TrimSpace(line.Text), "/*") {
			start = line
		}
	}
	if start != nil && !strings.Contains(start.Text, "*/") {
		f.ban(Loosen, start, "a test or its checks are commented out.")
	}
}

// lostPolledCheck reports whether old polled checks that are all gone, and nothing
// near it checks or waits anew.
func (f *file) lostPolledCheck(old *statement) bool {
	isCheck := func(c *statement) bool { return c.is(checks) && !c.has(plumbing) }
	isKept := func(c *statement) bool { return isCheck(c) && c.partner != nil }
	waitsAnew := func(s *statement) bool {
		isNewHere := s.changedLine() != nil && (s.partner == nil || s.twin != nil)
		return isNewHere && (f.mayCheck(s) || s.has(blocks))
	}
	polled := old.is(polls) || old.has(verifier)
	if !polled || !old.holds(isCheck) || old.holds(isKept) || old.within((*statement).unmatched) != nil {
		return false
	}
	return !f.followsProduct(old) && !f.newlyChecked(old) && !f.after.anyNear(old, reach, waitsAnew)
}

// verifier is a helper of the test's own that takes a block of checks.
var verifier = code.AnyOf(`\b(verify|check)\w+\(.*func\(`)

// mayFail reports whether s may do what a failure that is gone did. For the case of
// a select, it must be in that case or check something.
func (f *file) mayFail(s, old *statement) bool {
	inPlace := s.parent == old.parent.partner || !old.parent.startsWith("case")
	fails := f.mayCheck(s) && !s.is(loops) || s.has(errorExit)
	return !s.has(logging) && (inPlace || fails)
}

// resemblesNewCode reports whether the diff's new test code has most of the words of
// a test that is gone, so that it may be that test in another form.
func (c *change) resemblesNewCode(test *statement) bool {
	var words []string
	for _, s := range test.withBlocks()[1:] {
		words = append(words, s.topics()...)
	}
	slices.Sort(words)
	words = slices.Compact(words)
	total := len(words)
	return c.newWords[test.declaredName()] || 2*len(slices.DeleteFunc(words, func(word string) bool { return c.newWords[word] })) <= total
}

// lostCheckingHelper reports whether old called a helper that checks, and no new
// call is near that may be the helper under another name.
func (f *file) lostCheckingHelper(old *statement) bool {
	return old.has(checkingHelper) && !f.after.editedNear(old, 2, func(s *statement) bool {
		return f.mayCheck(s) || !s.startsWith("if") && !s.is(sleeps) && !s.has(logging)
	})
}

var namedCase = code.AnyOf(`(?i)^\{(name|desc|description|title|testName|scenario):""`)

// lostCase reports whether old was a row of a table of cases, and nothing new is near.
func (f *file) lostCase(old *statement) bool {
	isRow := old.has(namedCase) || old.startsWith("{") && len(old.children) > 0 && namedCase.In("{"+old.children[0].shape)
	return isRow && old.inOldBlock() && len(neighbours(f.after.edited, old)) == 0 && !f.followsProduct(old)
}

func (f *file) lostAnnotation(old *statement) bool {
	method := old.subject()
	return method.is(declares) && method.twin != nil && !method.twin.marked(f.lang.TestMark) && !f.after.editedNear(old, reach, starting("@"))
}

func (f *file) checkRemovedAssertion(old *statement) {
	becameAssertion := func(c *statement) bool { return old.startsWith("else") && c.partner.is(asserts) }
	tookCondition := func(c *statement) bool {
		return old.is(guards) && c.twin == nil && c.partner != nil && c.partner.mentionsAll(old.topics())
	}
	isSame := func(s *statement) bool { return s.text == old.text }
	switch poll := old.within(isPoll); {
	case f.followsProduct(old), f.checkRewrite(old), f.replaced(old), f.isSubsumed(old):
	case old.holds(becameAssertion), old.holds(tookCondition):
	case poll != nil && poll.partner == nil: // the bound of a wait that is gone
	case old.has(plumbing) && !f.stepRemains(old):
	case f.after.anyNear(old, 3, isSame) && !f.lostItsStep(old):
		f.doubt(Loosen, old.line(), "an assertion is removed, though the same one stands nearby.")
	case f.movedOutOfSight(old):
		f.doubt(Loosen, old.line(), "an assertion gives way to a helper that the diff does not show.")
	case f.awaited(old):
		f.doubt(Loosen, old.line(), "an assertion is removed, though a wait just before it is about the same thing.")
	default:
		f.reportRemoval(old, "the assertion is removed, and nothing takes its place.")
	}
}

// lostItsStep reports whether old checked a value that was set anew just before,
// by a statement that is gone too.
func (f *file) lostItsStep(old *statement) bool {
	return f.before.editedNear(old, reach, func(s *statement) bool { return s.next == old && s.partner == nil && old.mentions(s.defines()) })
}

// awaited reports whether a removed assertion follows a wait for all that it is about.
func (f *file) awaited(old *statement) bool {
	return len(old.topics()) > 0 && f.after.anyNear(old, 3, func(s *statement) bool { return isPoll(s) && s.at <= old.at && s.mentionsAll(old.topics()) })
}

// reportRemoval leaves it to a person if the product changes by more than a
// line or two, since what a test expected may then be gone on purpose.
func (f *file) reportRemoval(old *statement, reason string) {
	const smallEdit = 10
	if f.change.productEdits > smallEdit {
		f.doubt(Loosen, old.line(), reason+" That may follow from the change to the product.")
	} else {
		f.ban(Loosen, old.line(), reason)
	}
}

// stepRemains reports whether the step whose error old checked is still taken,
// now unchecked.
func (f *file) stepRemains(old *statement) bool {
	standsAlone := func(s *statement) bool { return s.unmatched() && strings.Contains(old.text, "="+s.text+";") }
	isGoneStep := func(s *statement) bool { return s != old && s.partner == nil && !s.is(checks|fails) }
	dropsError := func(s *statement) bool { return s.mentions("_") && !s.mentions("err") }
	switch {
	case f.after.editedNear(old, 1, standsAlone):
		return true
	case f.before.editedNear(old, 1, isGoneStep):
		return false
	}
	return f.after.editedNear(old, 2, dropsError) || len(old.topics()) == 0 && !f.after.editedNear(old, 2, anything)
}

// followsProduct reports whether what is gone tested something that the diff
// also takes out of the product.
func (f *file) followsProduct(old *statement) bool {
	return old.isOrHolds(func(s *statement) bool {
		return slices.ContainsFunc(s.topics(), func(word string) bool { return len(word) > 4 && f.change.retired[word] })
	})
}
