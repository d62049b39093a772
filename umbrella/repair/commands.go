package repair

import (
	"cmp"
	"io"
	"time"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

func (s *session) command(line string) *trial.Command {
	return &trial.Command{Args: []string{line}, Dir: s.folder.Project, Timeout: time.Duration(s.rec.TimeoutMS) * time.Millisecond}
}

// longCommand is for the suite and the workers.
func (s *session) longCommand(line string, stdout io.Writer) *trial.Command {
	cmd := s.command(line)
	cmd.Stdout, cmd.Timeout = stdout, cmp.Or(cmd.Timeout, time.Hour)
	return cmd
}

// search runs cmd, which stands for line, until it knows how often that fails, or it has
// passed patience times. It ends at once if the first run is one that settles.
func (s *session) search(stage string, cmd *trial.Command, line string, patience int, settles func(*evidence) bool) *evidence {
	const enoughFailures, maxRuns = 5, 200 // that many failures bound the rate
	e := &evidence{Command: line, Variation: s.variationOf(line)}
	s.Repeat(stage, cmd, 0, func(outcome trial.Outcome) bool {
		if e.Runs++; e.Runs == 1 {
			e.Output, e.Broken, e.Empty = outcome.Excerpt(), outcome.Broken(), outcome.RanNoTest()
		}
		if !outcome.Passed() && !e.Empty {
			if e.Failures++; e.Failures == 1 {
				e.Symptom, e.Summary, e.Output = outcome.Failure().Headline, outcome.Summary(), outcome.Excerpt()
			}
		}
		hangs := outcome.TimedOut && e.Runs == 2 && e.Failures == 2 // waiting for the timeout again would add little
		settled := e.Broken || e.Empty || e.Runs == 1 && settles != nil && settles(e)
		return !hangs && !settled && e.Failures < enoughFailures && (e.Runs < patience || e.failed() && e.Runs < maxRuns)
	})
	return e
}

// firstBad runs a command so many times, and returns the first outcome that is bad, with its number.
func (s *session) firstBad(stage, line string, runs int, bad func(trial.Outcome) bool) (found *trial.Outcome, run int) {
	s.Repeat(stage, s.varied(line), runs, func(outcome trial.Outcome) bool {
		if run++; bad(outcome) {
			found = &outcome
		}
		return found == nil
	})
	return found, run
}

func (s *session) runVerification() {
	for _, line := range s.brief.verification {
		if outcome := s.Run("verification command", s.varied(line)); outcome.Passed() {
			s.observe("%s: PASS", escape.Code(line))
		} else {
			s.fail(escape.Code(line), outcome.Excerpt(), "%s must pass (%s)", escape.Code(line), outcome.Summary())
		}
	}
}

// fail shuts the gate for a check that printed output.
func (s *session) fail(check, output, message string, args ...any) {
	s.observe("%s: FAIL", check)
	s.miss(message, args...)
	s.show(output)
}
