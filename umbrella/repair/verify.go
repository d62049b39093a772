package repair

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

func (s *session) verify(ctx context.Context) error {
	var broken, solved []string
	s.rec.Verified, s.rec.Closed = nil, false
	rewritten, err := s.watch(ctx, func() (err error) {
		for _, check := range []func(context.Context) error{s.checkSliceZero, s.checkReproIsGone, s.runVerification} {
			if err := check(ctx); err != nil {
				return err
			}
		}
		broken, solved, err = s.checkSuite(ctx)
		return err
	})
	if err != nil {
		return err
	}
	if len(rewritten) > 0 {
		s.miss("these files changed while the commands ran, so verify again: %s", page.Listed(rewritten))
	}
	for _, command := range s.rec.Frame.Dropped {
		if !slices.Contains(s.brief.verification, command) {
			s.doubt("this verification command was taken out after Frame: %s", escape.Code(command))
		}
	}
	if err := cmp.Or(s.checkTags(ctx), s.checkWeakening(ctx)); err != nil {
		return err
	}

	d := newDocument("Verification", s.rec.Task)
	d.WriteString("\n<!-- The Verify gate writes this page from what it ran, and never reads it. -->\n")
	d.add("## Verification Results", bullets(s.gate.Observed))
	d.add("## Regression Check", bullets(slices.Concat(s.gate.Missing, s.gate.Warnings)), "No new failures.")
	if err := s.write(verificationFile, d.String()); err != nil {
		return err
	}
	// The bug itself counts as solved, even where no test of the suite showed it.
	if solves := max(1, len(solved)); len(broken) > solves {
		return s.trip(Regressions, "the fix breaks %s and mends %d", english.Plural(len(broken), "test"), solves)
	}
	if s.shut() {
		s.sendBack()
		return nil
	}
	s.rec.Verified = &verified{Code: s.code.Digest(), Contract: s.brief.contract(), Results: slices.Clone(s.gate.Observed), Doubts: s.doubts}
	return nil
}

// checkReproIsGone looks for the symptom, not for status 0: a crash may rightly have become an error.
func (s *session) checkReproIsGone(ctx context.Context) error {
	e := s.rec.Repro
	if !e.failed() || !s.reproduced() || e.Command == s.brief.test || s.brief.deferred {
		return nil
	}
	if e.Command != s.brief.repro {
		s.doubt("the Repro Command changed after it showed the bug, and was not run again; it was %s", escape.Code(e.Command))
		return nil
	}
	runs := 1
	if e.intermittent() {
		runs = e.cleanRuns()
	}
	again, run, err := s.firstBad(ctx, "repro command", e.Command, runs, func(o trial.Outcome) bool { return o.Shows(e.Symptom) })
	if again == nil {
		s.observe("Repro command: PASS (the bug did not show in %s)", english.Plural(runs, "run"))
		return err
	}
	s.observe("Repro command: FAIL")
	s.miss("the repro command %s still shows the bug, in run %d of %d (%s)", escape.Code(e.Command), run, runs, again.Summary())
	s.show(again.Excerpt())
	return err
}

func (s *session) checkTags(ctx context.Context) error {
	const shown = 20
	lines, err := s.tree.TaggedLines(ctx)
	found, changed := 0, s.changed()
	for _, line := range lines {
		// "Anything outside price.go" names a file too, so no file of the fix is excused.
		if path.Ext(line.Path) == ".md" || s.brief.excuses(line.Path) && !slices.Contains(changed, line.Path) {
			continue
		}
		if found++; found <= shown {
			s.miss("a debug tag is left at %s:%d: %s", line.Path, line.Line, line.Text)
		}
	}
	if found > shown {
		s.miss("%d more debug tags are left", found-shown)
	}
	return err
}
