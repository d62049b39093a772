package repair

import (
	"context"
	"slices"

	"github.com/whackamole/whackamole/internal/english"
)

func (s *session) fix(ctx context.Context) error {
	// Work that Verify or Review sent back is done once the code is no longer what they saw.
	if len(s.rec.Feedback) > 0 && s.rec.Implementer != "" && s.code.Digest() == s.rec.Spent.LastAttempt {
		s.gate.Missing = slices.Clone(s.rec.Feedback)
	} else if err := s.checkFix(ctx); err != nil {
		return err
	}
	allowed := s.allowed(Attempts, maxAttempts)
	if s.rec.Implementer == "" {
		return s.countAttempt(ctx, allowed)
	}
	for s.shut() && s.rec.Escalation == "" {
		if s.rec.Spent.Attempts >= allowed {
			return s.trip(Attempts, "the implementer did not pass the gate in %s", english.Plural(s.rec.Spent.Attempts, "attempt"))
		}
		if err := s.attemptFix(ctx); err != nil {
			return err
		}
	}
	if !s.shut() {
		s.rec.Fixed, s.rec.Feedback = true, nil
	}
	return nil
}

func (s *session) attemptFix(ctx context.Context) error {
	charter, err := s.fixCharter()
	if err != nil {
		return err
	}
	if err := s.implement(ctx, charter); err != nil || s.shut() {
		return err
	}
	if m := compiled().gaveUp.FindStringSubmatch(s.lastMessage()); m != nil && !s.waived(Untestable) {
		return s.trip(Untestable, "the implementer cannot write a regression test: %s", m[1])
	}
	if len(s.rec.Feedback) > 0 && s.code.Digest() == s.rec.Spent.LastAttempt {
		s.gate.Missing = append(slices.Clone(s.rec.Feedback), "the implementer changed nothing")
		return nil
	}
	return s.checkFix(ctx)
}

// countAttempt counts each new version of a person's fix that fails.
func (s *session) countAttempt(ctx context.Context, allowed int) error {
	if !s.shut() {
		s.rec.Fixed, s.rec.Feedback = true, nil
		return nil
	}
	if code := s.code.Digest(); len(s.change(ctx).fixed) > 0 && code != s.rec.Spent.LastAttempt {
		s.rec.Spent.Attempts, s.rec.Spent.LastAttempt = s.rec.Spent.Attempts+1, code
	}
	if s.rec.Spent.Attempts > allowed && s.rec.Escalation == "" {
		return s.trip(Attempts, "%d versions of the fix have failed", s.rec.Spent.Attempts)
	}
	return nil
}

func (s *session) checkFix(ctx context.Context) error {
	_, err := s.watch(ctx, func() error {
		if err := s.checkSliceZero(ctx); err != nil || s.shut() {
			return err
		}
		return s.runVerification(ctx)
	})
	if err != nil || s.shut() {
		return err
	}
	return s.checkWeakening(ctx)
}

// checkSliceZero checks the regression test, or what stands in for it.
func (s *session) checkSliceZero(ctx context.Context) error {
	switch {
	case s.brief.test != "" && !s.waived(Untestable):
		return s.checkRegressionTest(ctx)
	case s.brief.deferred:
		s.checkDeferral()
		s.observe("Regression test: deferred")
	case s.waived(Untestable):
		s.observe("Regression test: none, and the risk is accepted")
	case s.brief.untestable:
		return s.trip(Untestable, "brief.md says that no regression test can be written")
	default:
		s.miss("brief.md: Regression Test is empty; give the test's name or its command")
	}
	if !s.shut() && s.code.Digest() == s.rec.Frame.Code {
		s.miss("the fix, or the containment and instrumentation: nothing has changed since Frame")
	}
	return nil
}

// sendBack gives the implementer, if there is one, what a later gate found.
func (s *session) sendBack() {
	if s.rec.Implementer != "" && s.rec.Escalation == "" {
		s.rec.Fixed, s.gate.retry = false, true
		s.rec.Feedback, s.rec.Spent.LastAttempt = slices.Clone(s.gate.Missing), s.code.Digest()
	}
}
