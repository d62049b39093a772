package repair

import (
	"context"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
)

func (s *session) analysisMissing() []string {
	missing := s.analysis.missing(s.brief.deferred)
	if s.waived(NoRootCause) {
		return slices.DeleteFunc(missing, func(line string) bool { return strings.Contains(line, "Root Cause") })
	}
	return missing
}

func (s *session) analyze(ctx context.Context) error {
	if err := s.runProbes(ctx); err != nil || s.shut() {
		return err
	}
	if _, err := s.watch(ctx, func() error { return s.seeBug(ctx) }); err != nil {
		return err
	}
	if s.shut() {
		s.gate.Missing = append(s.gate.Missing, s.analysisMissing()...)
		return nil
	}
	if err := s.checkAnalysis(); s.rec.Implementer == "" || err != nil {
		return err
	}
	for s.shut() && s.rec.Escalation == "" {
		if s.rec.Spent.Attempts >= s.allowed(Attempts, maxAttempts) {
			return s.trip(Attempts, "the implementer did not finish the analysis in %s", english.Plural(s.rec.Spent.Attempts, "attempt"))
		}
		if err := s.implement(ctx, s.analysisCharter()); err != nil {
			return err
		}
		if err := s.checkAnalysis(); err != nil {
			return err
		}
	}
	if !s.shut() {
		s.rec.Spent.Attempts = 0
	}
	return nil
}

// seeBug wants the bug seen, or a good reason why it cannot be.
func (s *session) seeBug(ctx context.Context) error {
	unseen := !s.reproduced() && (s.rec.Repro == nil || !s.brief.deferred || s.rec.Repro.Command != s.brief.repro)
	if unseen || s.leftVariation() {
		if err := s.reproduce(ctx); err != nil {
			return err
		}
		s.noteReproAsRed(ctx)
	}
	test, err := s.tryUnfixed(ctx)
	if err == nil && len(s.rec.Red) == 0 {
		err = s.tryVariations(ctx)
	}
	if err != nil {
		return err
	}
	if s.brief.deferred {
		s.checkDeferral()
		return nil
	}
	unwritten := func(e *evidence) bool { return e != nil && (e.Empty || e.Broken) }
	switch {
	case s.reproduced() || len(s.rec.Red) > 0 || s.waived(NoRepro):
	case s.brief.test != "" && !s.saysNotReproducible() && (s.brief.repro == "" || unwritten(s.rec.Repro) && unwritten(test)):
		s.warn("no command has shown the bug yet, so it is for the regression test to show it")
	default:
		s.miss("the bug was not reproduced: the Repro Command must fail or print a line that Repro Results quotes, or the regression " +
			`test must fail; vary its input, or set Regression Test to "deferred" and take the diagnostic path`)
		if s.rec.Spent.ReproTries++; s.rec.Spent.ReproTries >= s.allowed(NoRepro, s.budget().reproTries) {
			return s.trip(NoRepro, "the bug did not show in %d tries", s.rec.Spent.ReproTries)
		}
	}
	return nil
}

func (s *session) saysNotReproducible() bool {
	return compiled().notYet.MatchString(s.analysis.Field("Repro Confidence")) ||
		compiled().notYet.MatchString(s.brief.Field("Repro Command")) && s.analysis.Field("Repro Confidence") == ""
}

func (s *session) checkDeferral() {
	if s.reproduced() && !s.rec.Repro.intermittent() {
		s.miss("brief.md: the bug shows in every run, so the Regression Test cannot be deferred")
	}
}

func (s *session) checkAnalysis() error {
	s.gate.Missing = append(s.gate.Missing, s.analysisMissing()...)
	ruledOut, allowed := len(s.analysis.named(eliminated)), s.allowed(NoRootCause, s.budget().hypotheses)
	found := s.analysis.rootCause != "" && ruledOut < len(s.analysis.hypotheses)
	// A person who goes on past the budget has answered the question that it exists to raise.
	attended := s.rec.Rigor != Autonomous && s.rec.Implementer == ""
	switch {
	case s.waived(NoRootCause):
	case ruledOut >= allowed && !found:
		return s.trip(NoRootCause, "%d hypotheses are eliminated, and there is no root cause", ruledOut)
	case ruledOut >= allowed && !attended:
		return s.trip(NoRootCause, "%d hypotheses were tested, and the budget is %d", ruledOut+1, allowed)
	case ruledOut >= allowed:
		s.warn("%d hypotheses were tested, and the budget is %d", ruledOut+1, allowed)
	}
	if s.shut() {
		return nil
	}
	if s.causeChanged() {
		if limit := s.budget().branchChanges; limit > 0 && s.rec.Spent.BranchChanges >= s.allowed(NoRootCause, limit) && !s.waived(NoRootCause) {
			return s.trip(NoRootCause, "the root cause has changed %s", english.Plural(s.rec.Spent.BranchChanges+1, "time"))
		}
		s.rec.Spent.BranchChanges++
		s.rec.Fixed, s.rec.Verified, s.rec.Closed = false, nil, false
	}
	for _, p := range s.openProbes() {
		s.warn("analysis.md: %s is empty, and Deep rigor asks for that evidence", p.title)
	}
	s.rec.Analysis = &analyzed{Confirmed: s.analysis.confirmed()}
	return nil
}
