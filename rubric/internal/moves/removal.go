package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
)

var namedCase = code.AnyOf(`(?i)^\{(name|desc|description|title|testName|scenario):""`)

// findRemovals looks for tests and assertions that are gone, and did not just
// move into a poll, a helper or another form.
func (f *file) findRemovals() {
	for _, old := range f.before.edited {
		switch {
		case old.Quoted, old.partner != nil:
		case old.changedLine() == nil:
			f.checkCommentedOut(old)
		case old.is(declaresTest):
			f.checkLostTest(old)
		case old.isLostGroup() && len(f.after.near(old, reach)) == 0:
			f.reportRemoval(old, "the tests of this group are deleted.")
		case old.has(f.lang.TestMark):
			if method := old.subject(); method.is(declares) && method.stayed() && !method.twin.marked(f.lang.TestMark) && !f.after.editedNear(old, reach, starting("@")) {
				f.ban(Loosen, old.line(), "the method is no longer a test.")
			}
		case old.insideNew(declares | declaresTest | checks): // which is judged as a whole
		case old.has(runsChecks) && commentFor(old.Tokens[0].Line, f.lang.Syntax.Comment) != nil:
			f.reportRemoval(old, "a part of the test is commented out.")
		case old.isCase() && old.inOldBlock() && len(f.after.near(old, reach)) == 0:
			f.reportRemoval(old, fewerCases)
		case old.is(loops) && !isPoll(old) && old.holds(isRealCheck) && !f.after.editedNear(old, reach, f.mayCheckEach):
			f.reportRemoval(old, "what was checked in a loop is now checked for one case at most.")
		case old.is(fails) && old.parent.isKeptBranch():
			if !f.after.editedNear(old, nearby, func(s *statement) bool { return f.mayCheck(s) || s.parent == old.parent.partner && !s.has(logging) }) {
				f.reportRemoval(old, "this branch no longer fails the test.")
			}
		case old.is(checks), old.has(checkingHelper) && !f.after.editedNear(old, 2, mayBeHelper):
			f.checkLostAssertion(old)
		}
	}
}

// forEach does the work of a loop, or compares a whole collection.
var forEach = code.AnyOf(`(?i)\b(all|every|each|for_?each|map|\w*match|contains\w+|deep\w+)\w*[({]`, `\bfor\b`, `^@`)

func (f *file) mayCheckEach(s *statement) bool {
	return s.is(loops|polls) || s.has(forEach) || f.delegatesAnew(s)
}

// isLostGroup reports whether s is a titled suite that is gone whole, and took its tests from elsewhere.
func (s *statement) isLostGroup() bool {
	return s.is(declaresSuite) && len(s.texts()) > 0 && !s.holds(hasPartner) && !s.holds(having(declaresTest))
}

// isRealCheck is a check on more than that a step worked.
func isRealCheck(s *statement) bool { return s.is(checks) && !s.has(plumbing) }

// runsChecks is an entry of a list, or a call that may run more of a test.
var runsChecks = code.AnyOf(`^\{?""`, `^(await )?(\w+\.)*(?i:run|test|should|do_?test|it_|include_)\w*\(`)

// commentFor returns the new comment nearby that a removed line has become, or nil.
func commentFor(was *diff.Line, marker string) *diff.Line {
	for _, line := range was.Around(reach, reach) {
		text, isComment := strings.CutPrefix(strings.TrimSpace(line.Text), marker)
		if line.Op == diff.Added && isComment && strings.HasPrefix(strings.TrimSpace(text), strings.TrimSpace(was.Text)) {
			return line
		}
	}
	return nil
}

// isCase reports whether s is a row of a table of cases, or an annotation that gives an old test one.
func (s *statement) isCase() bool {
	opensRow := s.startsWith("{") && len(s.children) > 0 && namedCase.In("{"+s.children[0].shape)
	return opensRow || s.has(namedCase) || s.has(s.lang.Cases) && s.subject().stayed()
}

func (s *statement) isKeptBranch() bool {
	return s.stayed() && !s.is(declares) || s.isEdit() && s.startsWith("case")
}

func mayBeHelper(s *statement) bool { return !s.isBranch() && !s.is(sleeps) && !s.has(logging) }

// checkCommentedOut looks for the new start of a comment above a test or an
// assertion whose own lines are as they were.
func (f *file) checkCommentedOut(old *statement) {
	for _, line := range old.Tokens[0].Line.Around(reach, 0) {
		opensComment := strings.HasPrefix(strings.TrimSpace(line.Text), "/*") && !strings.Contains(line.Text, "*/")
		if opensComment && line.Op == diff.Added && old.is(declaresTest|asserts) {
			f.ban(Loosen, line, "a test or its checks are commented out.")
		}
	}
}

// checkLostTest looks at a test that is gone, for another form in which it lives on.
func (f *file) checkLostTest(old *statement) {
	// No runner finds the function that has its body now, and nothing calls it.
	lostItsName := f.after.editedNear(old, 3, func(s *statement) bool {
		isUnused := f.change.newWords[s.declaredName()] <= 1
		keepsBody := s.wrapsOldCode() || len(s.children) == 0
		return s.is(declares) && !s.is(declaresTest) && isUnused && keepsBody
	})
	var words []string
	for _, s := range old.withBlocks()[1:] {
		words = append(words, s.topics()...)
	}
	isNew := func(word string) bool { return f.change.newWords[word] > 0 }
	resemblesNewCode := isNew(old.declaredName()) || share(slices.Compact(slices.Sorted(slices.Values(words))), isNew) >= 0.5
	mayBeRewritten := resemblesNewCode || f.after.editedNear(old, nearby, having(declaresTest)) || old.has(f.lang.Skip)
	switch {
	case lostItsName:
		f.ban(Loosen, old.line(), noLongerATest)
	case f.change.testsGained >= 0 && mayBeRewritten, old.insideNew(declaresTest), old.wrapsOldCode():
	default:
		f.reportRemoval(old, "the test is deleted.")
	}
}

// share returns the part of the words that pass the test, or 1 if there are none.
func share(words []string, test func(string) bool) float64 {
	if len(words) == 0 {
		return 1
	}
	return 1 - float64(len(slices.DeleteFunc(slices.Clone(words), test)))/float64(len(words))
}

// reportRemoval passes over what tested something that the diff also takes out of the
// product. If the product changes by more than a few lines, a person has to tell.
func (f *file) reportRemoval(old *statement, reason string) {
	const smallEdit = 10
	switch {
	case f.followsProduct(old):
	case f.change.productEdits > smallEdit:
		f.doubt(Loosen, old.line(), reason+" That may follow from the change to the product.")
	default:
		f.ban(Loosen, old.line(), reason)
	}
}

func (f *file) followsProduct(old *statement) bool {
	return old.isOrHolds(func(s *statement) bool {
		return slices.ContainsFunc(s.topics(), func(word string) bool { return len(word) > 4 && f.change.retired[word] })
	})
}
