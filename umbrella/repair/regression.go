package repair

import (
	"slices"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

// red returns the latest failure of the regression test, with the test files of this digest.
func (s *session) red(tests string, unfixed bool) *evidence {
	for _, e := range slices.Backward(s.rec.Red) {
		if e.Command == s.brief.Test && e.Tests == tests && e.Unfixed == unfixed && e.failed() {
			return &e
		}
	}
	return nil
}

// noteRed keeps e if it shows the bug, as opposed to a test that does not build.
func (s *session) noteRed(e evidence, tests string, unfixed bool) bool {
	if !e.failed() || e.Broken && (!s.reproduced() || !s.rec.Repro.Broken) {
		return false
	}
	e.Tests, e.Unfixed, e.Output = tests, unfixed, ""
	s.rec.Red = append(s.rec.Red, e)
	return true
}

// noteReproAsRed saves running the same command twice. It must follow the run at once.
func (s *session) noteReproAsRed() {
	if e := s.rec.Repro; e != nil && e.Command == s.brief.Test {
		c := s.change()
		s.noteRed(*e, c.tests, len(c.fixed) == 0)
	}
}

// searchTest runs the regression test until it fails, or has passed often enough to say that it does not.
func (s *session) searchTest(cmd *trial.Command) *evidence {
	patience := s.budget().patience
	if s.reproduced() && s.rec.Repro.failed() {
		patience = s.rec.Repro.cleanRuns()
	}
	return s.search("regression test", cmd, s.brief.Test, patience, nil)
}

// tryUnfixed runs the regression test while the fix is not there yet.
func (s *session) tryUnfixed() *evidence {
	c, justRan := s.change(), s.brief.Test == s.brief.repro && !s.reproduced()
	if known := justRan || s.red(c.tests, true) != nil; known || s.brief.Test == "" || len(c.fixed) > 0 {
		return s.rec.Repro
	}
	e := s.searchTest(s.varied(s.brief.Test))
	if s.noteRed(*e, c.tests, true) {
		s.observe("The regression test %s %s before the fix.", shown(e.Command), e)
	}
	return e
}

const ranNoTest = "the regression test %s runs no test: it is missing or skipped"

// checkRegressionTest wants the test, as it is written now, to fail without the fix and pass with it.
func (s *session) checkRegressionTest() {
	c, test := s.change(), escape.Code(s.brief.Test)
	if s.brief.guessedTest {
		s.warn("Regression Test in brief.md gives no command, so the verification commands stand for it")
	}
	red := s.red(c.tests, true)
	if len(c.fixed) == 0 {
		// The bug may be in the test itself, as it often is in a flaky one.
		original := s.red(c.baseTests, true)
		mayBeInTest := original != nil && (original.Intermittent() || s.brief.onlyTests())
		if !mayBeInTest || c.tests == c.baseTests || len(c.checks) > 0 {
			s.checkUnfixed(c, red)
			return
		}
		red = original
	}
	if red == nil {
		if red = s.findRed(c); red == nil {
			return
		}
	}
	runs := red.cleanRuns()
	switch failure, run := s.firstBad("regression test", s.brief.Test, runs, func(o trial.Outcome) bool { return !o.Passed() || o.RanNoTest() }); {
	case failure == nil:
		s.observe("Regression test: PASS (%s %s before the fix, and passed %s in a row with it)", test, red, english.Plural(runs, "time"))
	case failure.RanNoTest():
		s.fail("Regression test", "", ranNoTest, test)
	default:
		s.fail("Regression test", failure.Excerpt(), "the regression test %s still fails, in run %d of %d (%s)", test, run, runs, failure.Summary())
	}
}

// checkUnfixed never opens the gate: it records the failure that a fix must cure.
func (s *session) checkUnfixed(c change, red *evidence) {
	if red == nil {
		if red = s.searchTest(s.varied(s.brief.Test)); !s.noteRed(*red, c.tests, true) {
			s.missRed(red, c)
			return
		}
	}
	s.observe("The regression test %s %s before the fix, as it must (%s).", shown(red.Command), red, red.Summary)
	s.miss("the fix: no code has changed since Frame")
}

// missRed says why a series of runs on the unfixed code does not show the bug.
func (s *session) missRed(e *evidence, c change) {
	switch test := shown(e.Command); {
	case e.Empty:
		s.miss("the regression test %s runs no test on the code before the fix: write it, and pass the gate once before fixing", test)
	case e.Broken:
		s.miss("the regression test %s does not build or start on the code before the fix, which does not show the bug (%s)", test, e.Summary)
	case len(c.checks) > 0:
		s.miss("the regression test %s passes without a fix to the product, after %s", test, c.editedChecks())
	default:
		s.miss("the regression test %s passes before the fix (%s), so it does not show the bug", test, english.Plural(e.Runs, "run"))
	}
}

// findRed is for a test that came together with the fix. It returns nil if the gate must stay shut.
func (s *session) findRed(c change) *evidence {
	test := escape.Code(s.brief.Test)
	if now := s.search("regression test", s.varied(s.brief.Test), s.brief.Test, 1, nil); now.Empty {
		s.miss(ranNoTest, test)
		return nil
	} else if now.failed() {
		s.noteRed(*now, c.tests, false)
		s.fail("Regression test", now.Output, "the regression test %s %s, and must pass (%s)", test, now, now.Summary)
		return nil
	}
	before, obstacle := s.runWithoutFix(c)
	switch seen := s.red(c.tests, false); {
	case before != nil && s.noteRed(*before, c.tests, true):
		return before
	case seen != nil && (before == nil || before.Empty || before.Broken):
		return seen // a test inside a source file goes with the fix, so it is enough to have seen it fail on the way
	case before != nil:
		s.missRed(before, c)
	default:
		s.miss("the regression test was never seen to fail, and %s: take the fix out, try the gate, and put it back", obstacle)
	}
	return nil
}

// runWithoutFix runs today's tests on the code from Frame, in a temporary copy.
func (s *session) runWithoutFix(c change) (e *evidence, obstacle string) {
	if c.base == nil {
		return nil, "the code from before the fix was not kept"
	}
	s.tree.InSandbox(func(box *worktree.Sandbox) {
		box.Fill(s.tree.Files(), false)
		// Unless the test passes here with the fix, its failure without would prove nothing.
		if control := s.Run("regression test in a copy", box.Command(s.command(s.brief.Test))); !control.Passed() {
			obstacle = "it does not pass in a copy of the project (" + control.Summary() + ")"
		} else if err := s.archive().Revert(box, c.base, c.fixed); err != nil {
			obstacle = err.Error()
		} else {
			e = s.searchTest(box.Command(s.varied(s.brief.Test)))
		}
	})
	return e, obstacle
}
