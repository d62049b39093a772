package repair

import (
	"context"
	"slices"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

// red returns the latest failure of the regression test, with the test files of this digest.
func (s *session) red(tests string, unfixed bool) *evidence {
	for _, e := range slices.Backward(s.rec.Red) {
		if e.Command == s.brief.test && e.Tests == tests && e.Unfixed == unfixed && e.failed() {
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
func (s *session) noteReproAsRed(ctx context.Context) {
	if e := s.rec.Repro; e != nil && e.Command == s.brief.test {
		c := s.change(ctx)
		s.noteRed(*e, c.tests, len(c.fixed) == 0)
	}
}

// patience is how many passes it takes to say that a test does not fail.
func (s *session) patience() int {
	if e := s.rec.Repro; s.reproduced() && e.failed() {
		return e.cleanRuns()
	}
	return s.budget().patience
}

// tryUnfixed runs the regression test while the fix is not there yet.
func (s *session) tryUnfixed(ctx context.Context) (*evidence, error) {
	c := s.change(ctx)
	switch {
	case s.brief.test == "" || len(c.fixed) > 0 || s.red(c.tests, true) != nil:
		return s.rec.Repro, nil
	case s.brief.test == s.brief.repro && !s.reproduced():
		return s.rec.Repro, nil // it has just run
	}
	e, err := s.search(ctx, "regression test", s.brief.test, nil, s.patience())
	if err == nil && s.noteRed(*e, c.tests, true) {
		s.observe("The regression test %s %s before the fix.", escape.Code(e.Command), e.tally())
	}
	return e, err
}

// checkRegressionTest wants the test, as it is written now, to fail without the fix and pass with it.
func (s *session) checkRegressionTest(ctx context.Context) error {
	c, test := s.change(ctx), escape.Code(s.brief.test)
	if s.brief.guessedTest {
		s.warn("Regression Test in brief.md gives no command, so the verification commands stand for it")
	}
	red := s.red(c.tests, true)
	if len(c.fixed) == 0 {
		// The bug may be in the test itself, as it often is in a flaky one.
		original := s.red(c.baseTests, true)
		mayBeInTest := original != nil && (original.intermittent() || s.brief.onlyTests())
		if !mayBeInTest || c.tests == c.baseTests || len(c.checks) > 0 {
			return s.checkUnfixed(ctx, c)
		}
		red = original
	}
	if red == nil {
		var err error
		if red, err = s.findRed(ctx, c); red == nil || err != nil {
			return err
		}
	}
	runs := red.cleanRuns()
	failure, run, err := s.firstBad(ctx, "regression test", s.brief.test, runs, func(o trial.Outcome) bool { return !o.Passed() || o.RanNoTest() })
	switch {
	case err != nil:
		return err
	case failure == nil:
		s.observe("Regression test: PASS (%s %s before the fix, and passed %s in a row with it)", test, red.tally(), english.Plural(runs, "time"))
	case failure.RanNoTest():
		s.observe("Regression test: FAIL")
		s.miss("the regression test %s runs no test: it is missing or skipped", test)
	default:
		s.observe("Regression test: FAIL")
		s.miss("the regression test %s still fails, in run %d of %d (%s)", test, run, runs, failure.Summary())
		s.show(failure.Excerpt())
	}
	return nil
}

// checkUnfixed never opens the gate: it records the failure that a fix must cure.
func (s *session) checkUnfixed(ctx context.Context, c change) error {
	e := s.red(c.tests, true)
	if e == nil {
		var err error
		if e, err = s.search(ctx, "regression test", s.brief.test, nil, s.patience()); err != nil {
			return err
		}
		if !s.noteRed(*e, c.tests, true) {
			s.missRed(e, c)
			return nil
		}
	}
	s.observe("The regression test %s %s before the fix, as it must (%s).", escape.Code(e.Command), e.tally(), e.Summary)
	s.miss("the fix: no code has changed since Frame")
	return nil
}

// missRed says why a series of runs on the unfixed code does not show the bug.
func (s *session) missRed(e *evidence, c change) {
	switch test := escape.Code(e.Command); {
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
func (s *session) findRed(ctx context.Context, c change) (*evidence, error) {
	now, err := s.search(ctx, "regression test", s.brief.test, nil, 1)
	switch {
	case err != nil:
		return nil, err
	case now.Empty:
		s.miss("the regression test %s runs no test: it is missing or skipped", escape.Code(now.Command))
		return nil, nil
	case now.failed():
		s.noteRed(*now, c.tests, false)
		s.observe("Regression test: FAIL")
		s.miss("the regression test %s %s, and must pass (%s)", escape.Code(now.Command), now.tally(), now.Summary)
		s.show(now.Output)
		return nil, nil
	}
	before, obstacle, err := s.runWithoutFix(ctx, c)
	if err != nil {
		return nil, err
	}
	if before != nil && s.noteRed(*before, c.tests, true) {
		return before, nil
	}
	// A test inside a source file goes when the fix is taken out. Then it is enough
	// to have seen it fail on the way.
	if seen := s.red(c.tests, false); seen != nil && (before == nil || before.Empty || before.Broken) {
		return seen, nil
	}
	if before != nil {
		s.missRed(before, c)
	} else {
		s.miss("the regression test was never seen to fail, and %s: take the fix out, try the gate, and put it back", obstacle)
	}
	return nil, nil
}

// runWithoutFix runs today's tests on the code from Frame, in a temporary copy.
func (s *session) runWithoutFix(ctx context.Context, c change) (e *evidence, obstacle string, err error) {
	if c.base == nil {
		return nil, "the code from before the fix was not kept", nil
	}
	box, err := s.sandbox(ctx)
	if err != nil {
		return nil, "", err
	}
	defer box.Remove()
	// Unless the test passes here with the fix, its failure without would prove nothing.
	if control, err := box.Command(s.command(s.brief.test)).Run(ctx); err != nil || !control.Passed() {
		return nil, "it does not pass in a copy of the project (" + control.Summary() + ")", err
	}
	if err := s.archive().Revert(ctx, box.Root, c.base, c.fixed); err != nil {
		return nil, err.Error(), ctx.Err()
	}
	e, err = s.search(ctx, "regression test without the fix", s.brief.test, box, s.patience())
	return e, "", err
}
