package repair

import (
	"path"
	"slices"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

func (s *session) verify() {
	s.rec.Verified, s.rec.Closed = nil, false
	s.checkSliceZero()
	s.checkReproIsGone()
	s.runVerification()
	broken, solved := s.checkSuite()
	if rewritten := s.noteWritten(); len(rewritten) > 0 {
		s.miss("these files changed while the commands ran, so verify again: %s", page.Listed(rewritten))
	}
	for _, command := range s.rec.Frame.Dropped {
		if !slices.Contains(s.brief.verification, command) {
			s.doubt("this verification command was taken out after Frame: %s", shown(command))
		}
	}
	s.checkTags()
	s.checkWeakening()
	s.draft(verificationFile)
	// The bug itself counts as solved, even where no test of the suite showed it.
	switch solved = max(1, solved); {
	case broken > solved:
		s.trip(Regressions, "the fix breaks %s and fixes %d", english.Plural(broken, "test"), solved)
	case s.shut():
		s.sendBack()
	default:
		s.rec.Verified = &verified{Code: s.code.Digest(), Contract: s.brief.contract(), Results: slices.Clone(s.gate.Observed), Doubts: s.doubts}
	}
}

// checkReproIsGone looks for the symptom, not for status 0: a crash may rightly have become an error.
func (s *session) checkReproIsGone() {
	e := s.rec.Repro
	if shown := e.failed() && s.reproduced(); !shown || e.Command == s.brief.Test || s.brief.Deferred {
		return
	}
	if e.Command != s.brief.repro {
		s.doubt("the Repro Command changed after it showed the bug, and was not run again; it was %s", shown(e.Command))
		return
	}
	runs := 1
	if e.Intermittent() {
		runs = e.cleanRuns()
	}
	if again, run := s.firstBad("repro command", e.Command, runs, func(o trial.Outcome) bool { return o.Shows(e.Symptom) }); again == nil {
		s.observe("Repro command: PASS (the bug did not show in %s)", english.Plural(runs, "run"))
	} else {
		s.fail("Repro command", again.Excerpt(), "the repro command %s still shows the bug, in run %d of %d (%s)", shown(e.Command), run, runs, again.Summary())
	}
}

func (s *session) checkTags() {
	const shown = 20
	found, changed := 0, s.change().all
	s.tree.EachTag(func(name string, line int, text string) {
		// "Anything outside price.go" names a file too, so no file of the fix is excused.
		if path.Ext(name) == ".md" || s.brief.outOfScope.name(name) && !slices.Contains(changed, name) {
			return
		}
		if found++; found <= shown {
			s.miss("a debug tag is left at %s:%d: %s", name, line, text)
		}
	})
	if found > shown {
		s.miss("%d more debug tags are left", found-shown)
	}
}
