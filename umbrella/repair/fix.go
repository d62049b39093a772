package repair

import (
	"slices"

	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

func (s *session) fix() {
	if s.rec.Implementer == "" {
		s.checkFix()
		s.countAttempt()
	} else {
		if s.unchanged() {
			s.gate.Missing = slices.Clone(s.rec.Feedback)
		} else {
			s.checkFix()
		}
		s.delegate("fix", "pass the gate", s.checkAttempt)
	}
	if !s.shut() {
		s.rec.Fixed, s.rec.Feedback = true, nil
	}
}

// unchanged reports whether the code is still what Verify or Review sent back.
func (s *session) unchanged() bool {
	return len(s.rec.Feedback) > 0 && s.code.Digest() == s.rec.Spent.LastAttempt
}

var gaveUp = lazy.Regexp(`(?m)^UNTESTABLE: *(\S.*)`)

func (s *session) checkAttempt(message string) {
	switch m := gaveUp().FindStringSubmatch(message); {
	case s.shut():
	case m != nil && !s.waived(Untestable):
		s.trip(Untestable, "the implementer cannot write a regression test: %s", m[1])
	case s.unchanged():
		s.gate.Missing = append(slices.Clone(s.rec.Feedback), "the implementer changed nothing")
	default:
		s.checkFix()
	}
}

// countAttempt counts each new version of a person's fix that fails.
func (s *session) countAttempt() {
	spent := &s.rec.Spent
	if code := s.code.Digest(); s.shut() && code != spent.LastAttempt && len(s.change().fixed) > 0 {
		spent.Attempts, spent.LastAttempt = spent.Attempts+1, code
	}
	if s.shut() && spent.Attempts > s.allowed(Attempts, maxAttempts) && s.rec.Escalation == "" {
		s.trip(Attempts, "%d versions of the fix have failed", spent.Attempts)
	}
}

func (s *session) checkFix() {
	if s.checkSliceZero(); !s.shut() {
		s.runVerification()
	}
	if s.noteWritten(); !s.shut() {
		s.checkWeakening()
	}
}

// checkSliceZero checks the regression test, or what stands in for it.
func (s *session) checkSliceZero() {
	switch {
	case s.brief.Test != "" && !s.waived(Untestable):
		s.checkRegressionTest()
		return
	case s.brief.Deferred:
		s.checkDeferral()
		s.observe("Regression test: deferred")
	case s.waived(Untestable):
		s.observe("Regression test: none, and the risk is accepted")
	case s.brief.untestable:
		s.trip(Untestable, "brief.md says that no regression test can be written")
	default:
		s.miss("brief.md: Regression Test is empty; give the test's name or its command")
	}
	if !s.shut() && s.code.Digest() == s.rec.Frame.Code {
		s.miss("the fix, or the containment and instrumentation: nothing has changed since Frame")
	}
}

// sendBack gives the implementer, if there is one, what a later gate found.
func (s *session) sendBack() {
	if s.rec.Implementer != "" && s.rec.Escalation == "" {
		s.rec.Fixed, s.gate.retry = false, true
		s.rec.Feedback, s.rec.Spent.LastAttempt = slices.Clone(s.gate.Missing), s.code.Digest()
	}
}
