package repair

import (
	"context"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/stats"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

const (
	// A search for failures ends once it has this many, which is enough to bound the rate.
	enoughFailures = 5
	// maxSearch bounds a search that has found a failure.
	maxSearch = 200
)

func (s *session) command(line string) *trial.Command {
	return &trial.Command{Args: []string{line}, Dir: s.dir, Timeout: s.rec.timeout()}
}

// search runs a command until it knows how often it fails, or has passed patience
// times. With no box it runs in the project.
func (s *session) search(ctx context.Context, stage, line string, box *worktree.Sandbox, patience int) (*evidence, error) {
	cmd := s.varied(ctx, line)
	if box != nil {
		cmd = box.Command(cmd)
	}
	e := &evidence{Command: line, Variation: s.variationOf(line)}
	err := cmd.Repeat(ctx, max(maxSearch, patience), 1, func(outcome trial.Outcome) bool {
		e.Runs++
		s.opts.Progress(stage, e.Runs, 0)
		if e.Runs == 1 {
			e.Output, e.Broken, e.Empty = outcome.Excerpt(), outcome.Broken(), outcome.RanNoTest()
		}
		if !outcome.Passed() && !e.Empty {
			if e.Failures++; e.Failures == 1 {
				e.Symptom, e.Summary, e.Output = outcome.Failure().Headline, outcome.Summary(), outcome.Excerpt()
			}
		}
		// Waiting for the timeout again would add little.
		hangs := outcome.TimedOut && e.Runs == 2 && e.Failures == 2
		return !e.Broken && !e.Empty && !hangs && e.Failures < enoughFailures && (e.Failures > 0 || e.Runs < patience)
	})
	return e, err
}

// firstBad runs a command so many times, and returns the first outcome that is bad, with its number.
func (s *session) firstBad(ctx context.Context, stage, line string, runs int, bad func(trial.Outcome) bool) (found *trial.Outcome, run int, err error) {
	s.opts.Progress(stage, 0, runs)
	err = s.varied(ctx, line).Repeat(ctx, runs, 1, func(outcome trial.Outcome) bool {
		run++
		s.opts.Progress(stage, run, runs)
		if bad(outcome) {
			found = &outcome
		}
		return found == nil
	})
	return found, run, err
}

func (e *evidence) cleanRuns() int { return stats.CleanRuns(e.Failures, e.Runs, stats.Risk) }

func (s *session) runVerification(ctx context.Context) error {
	for _, line := range s.brief.verification {
		failure, _, err := s.firstBad(ctx, "verification command", line, 1, func(o trial.Outcome) bool { return !o.Passed() })
		if err != nil {
			return err
		}
		if failure == nil {
			s.observe("%s: PASS", escape.Code(line))
			continue
		}
		s.observe("%s: FAIL", escape.Code(line))
		s.miss("%s must pass (%s)", escape.Code(line), failure.Summary())
		s.show(failure.Excerpt())
	}
	return nil
}
