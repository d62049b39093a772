package repair

import (
	"context"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
)

func (s *session) frame(ctx context.Context) error {
	if s.gate.Missing = append(s.gate.Missing, s.brief.missing()...); s.shut() {
		return nil
	}
	for _, line := range s.brief.notCommands {
		s.warn("this line under Verification Commands is no command, and will not be run: %s", escape.Shorten(line, 100))
	}
	if f := s.rec.Frame; f != nil { // the baseline stays that from before the fix
		f.Dropped, f.Verification = append(f.Dropped, s.dropped()...), s.brief.verification
		return nil
	}
	f := &frame{Verification: s.brief.verification}
	_, err := s.watch(ctx, func() (err error) {
		if err := s.reproduce(ctx); err != nil {
			return err
		}
		f.Baseline, err = s.runSuite(ctx)
		return err
	})
	if err != nil {
		return err
	}
	if f.Baseline == nil {
		s.warn("there is no full test suite to compare with; name it in brief.md under Full Test Suite")
	} else {
		s.observe("Full test suite before the fix: %s", f.Baseline.summary())
	}
	if _, err := s.folder("phases", "frame"); err != nil {
		return err
	}
	f.Code, s.rec.Frame = s.code.Digest(), f
	if err := s.archive().Save(ctx, s.code); err != nil {
		return err
	}
	s.noteReproAsRed(ctx)
	return nil
}

// reproduce runs the repro command, unless it has shown the bug already.
func (s *session) reproduce(ctx context.Context) error {
	if s.brief.repro == "" || s.rec.Repro.failed() && !s.rec.Repro.Broken && !s.leftVariation() {
		return nil
	}
	return s.tryRepro(ctx, s.budget().patience)
}

func (s *session) tryRepro(ctx context.Context, patience int) error {
	// One run tells a command that prints the bug, and exits with 0, from one that fails rarely.
	e, err := s.search(ctx, "reproducing", s.brief.repro, nil, 1)
	if err == nil && e.Failures == 0 && !e.Empty && !s.printsBug(e) {
		if e, err = s.search(ctx, "reproducing", s.brief.repro, nil, patience-1); err == nil {
			e.Runs++
		}
	}
	if err != nil {
		return err
	}
	switch s.rec.Repro = e; {
	case e.Empty:
		s.observe("The repro command %s ran no test.", escape.Code(e.Command))
	case e.Broken:
		s.observe("The repro command %s fails before it tests anything (%s).", escape.Code(e.Command), e.Summary)
	case s.printsBug(e):
		s.observe("The repro command %s prints what is described%s.", escape.Code(e.Command), e.under())
	case e.failed():
		s.observe("The repro command %s %s (%s).", escape.Code(e.Command), e.tally(), e.Summary)
	default:
		s.observe("The repro command %s %s.", escape.Code(e.Command), e.tally())
	}
	return nil
}

// printsBug reports whether a command that passes printed what the artifacts give as the bug.
func (s *session) printsBug(e *evidence) bool {
	if e == nil || e.Failures > 0 || e.Empty {
		return false
	}
	described := escape.Lines(s.brief.Field("Actual Behavior") + "\n" + s.analysis.Field("Repro Results"))
	lines := strings.Split(e.Output, "\n")
	return slices.ContainsFunc(lines, func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && !compiled().passing.MatchString(line) && strings.Contains(described, line)
	})
}

// reproduced reports whether the repro command showed the bug. A failure to build
// or start counts only if the brief gives that as the bug.
func (s *session) reproduced() bool {
	e := s.rec.Repro
	return e.failed() && (!e.Broken || compiled().aboutBuilding.MatchString(s.brief.Field("Actual Behavior"))) || s.printsBug(e)
}
