package repair

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

func (s *session) frame() {
	if s.gate.Missing = append(s.gate.Missing, s.brief.missing()...); s.shut() {
		return
	}
	for _, line := range s.brief.notCommands {
		s.warn("this line under Verification Commands is no command, and will not be run: %s", escape.Shorten(line, 100))
	}
	if f := s.rec.Frame; f != nil { // the baseline stays that from before the fix
		f.Dropped, f.Verification = append(f.Dropped, s.dropped()...), s.brief.verification
		return
	}
	s.reproduce()
	baseline := s.runSuite()
	if s.noteWritten(); baseline == nil {
		s.warn("there is no full test suite to compare with; name it in brief.md under Full Test Suite")
	} else {
		s.observe("Full test suite before the fix: %s", baseline)
	}
	s.rec.Frame = &frame{Code: s.archive().Save(s.code), Verification: s.brief.verification, Baseline: baseline}
	s.noteReproAsRed()
}

// reproduce runs the repro command, unless it has shown the bug already.
func (s *session) reproduce() {
	if shown := s.rec.Repro.failed() && !s.rec.Repro.Broken && !s.leftVariation(); s.brief.repro != "" && !shown {
		s.tryRepro(s.budget().patience)
	}
}

func (s *session) tryRepro(patience int) {
	e := s.search("reproducing", s.varied(s.brief.repro), s.brief.repro, patience, s.printsBug)
	s.rec.Repro = e
	switch command := "The repro command " + shown(e.Command); {
	case e.Empty:
		s.observe("%s ran no test.", command)
	case e.Broken:
		s.observe("%s fails before it tests anything (%s).", command, e.Summary)
	case s.printsBug(e):
		s.observe("%s %s.", command, strings.TrimSpace("prints what is described "+e.Variation))
	case e.failed():
		s.observe("%s %s (%s).", command, e, e.Summary)
	default:
		s.observe("%s %s.", command, e)
	}
}

var (
	passingLine   = lazy.Regexp(`(?i)^(?:ok\b|pass\b|[?=]|--- )|\bpassed\b`)
	aboutBuilding = lazy.Regexp(`(?i)\b(?:compil|build|import|not found|no such file)`)
)

// printsBug reports whether a command that passes printed what the artifacts give as the bug.
func (s *session) printsBug(e *evidence) bool {
	if e == nil || e.Failures > 0 || e.Empty {
		return false
	}
	described := escape.Lines(s.brief.Field("Actual Behavior") + "\n" + s.analysis.Field("Repro Results"))
	lines := strings.Split(e.Output, "\n")
	return slices.ContainsFunc(lines, func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && !passingLine().MatchString(line) && strings.Contains(described, line)
	})
}

// reproduced reports whether the repro command showed the bug. A failure to build
// or start counts only if the brief gives that as the bug.
func (s *session) reproduced() bool {
	e := s.rec.Repro
	return e.failed() && (!e.Broken || aboutBuilding().MatchString(s.brief.Field("Actual Behavior"))) || s.printsBug(e)
}
