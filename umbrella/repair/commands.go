package repair

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/store"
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

// A variation is another environment or timing in which to run a reproduction.
type variation struct {
	name    string // is stored, and ends a sentence about the runs
	env     []string
	goFlags string // makes it one for Go modules only
	load    bool
}

func withEnv(settings ...string) variation {
	return variation{name: "with " + strings.Join(settings, " "), env: settings}
}

// variations are ranked. A rigor tries as many as it has tries at reproducing.
var variations = []variation{
	{name: "with -race and -shuffle=on", goFlags: "-race -shuffle=on"},
	{name: "with every CPU busy", load: true},
	withEnv("TZ=Pacific/Kiritimati", "LC_ALL=C"),
	withEnv("GOMAXPROCS=1", "UV_THREADPOOL_SIZE=1", "RAYON_NUM_THREADS=1"),
	withEnv("TZ=America/St_Johns", "CI=true"),
	withEnv("LC_ALL=tr_TR.UTF-8"),
	{name: "with GOMAXPROCS=16 and every CPU busy", env: []string{"GOMAXPROCS=16"}, load: true},
	{name: "with -race and every CPU busy", goFlags: "-race", load: true},
	withEnv("GOGC=1", "MALLOC_PERTURB_=165", "PYTHONDEVMODE=1"),
	withEnv("TZ=UTC", "LC_ALL=de_DE.UTF-8"),
}

// tryVariations runs a repro command that only passes under each variation, until one shows the bug.
func (s *session) tryVariations() {
	plain := s.rec.Repro
	if onlyPasses := plain != nil && !plain.Empty && !plain.Broken && !s.reproduced(); s.brief.repro == "" || !onlyPasses {
		return
	}
	inModule := store.Exists(s.folder.Project, "go.mod")
	usable := slices.DeleteFunc(slices.Clone(variations), func(v variation) bool {
		return v.goFlags != "" && !inModule || v.load && !trial.CanLoad
	})
	usable = usable[:min(len(usable), s.budget().reproTries)]
	if s.rec.Varied == s.brief.repro {
		s.observe("Its %d variations were tried before, and did not show the bug.", len(usable))
		return
	}
	s.rec.Varied = s.brief.repro
	for _, v := range usable {
		patience := s.budget().patience
		if !v.load {
			patience /= 3 // a setting mostly decides at once
		}
		s.rec.Repro = &evidence{Command: s.brief.repro, Variation: v.name}
		if s.tryRepro(patience); s.reproduced() && !s.rec.Repro.Broken {
			s.warn("the bug shows only %s, so the gates run the repro and the regression test that way; if this is another failure, change the Repro Command", v.name)
			s.noteReproAsRed()
			return
		}
	}
	s.rec.Repro = plain
}

// variationOf returns the name of the variation that line needs to show the bug, or "".
func (s *session) variationOf(line string) string {
	if e := s.rec.Repro; e != nil && e.Command == s.brief.repro && (line == s.brief.repro || line == s.brief.Test) {
		return e.Variation
	}
	return ""
}

// leftVariation reports whether the user has replaced a command that only failed under a variation.
func (s *session) leftVariation() bool {
	e := s.rec.Repro
	return e != nil && e.Variation != "" && e.Command != s.brief.repro
}

func (s *session) varied(line string) *trial.Command {
	cmd := s.command(line)
	if i := slices.IndexFunc(variations, func(v variation) bool { return v.name == s.variationOf(line) }); i >= 0 {
		v := variations[i]
		if cmd.Env, cmd.Load = v.env, v.load; v.goFlags != "" {
			cmd.Env = []string{trial.GoFlags(s.Ctx, nil, v.goFlags)}
		}
	}
	return cmd
}
