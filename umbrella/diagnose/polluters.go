package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/whackamole/whackamole/internal/stats"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

// findPolluters returns the plan that runs the test with the first polluters that it
// finds, or nil if the other tests make no difference.
func (s *stress) findPolluters() (first *plan) {
	const maxRounds, shuffles = 5, 7 // a polluter hides from that many shuffles once in 128 times
	suspects, source := slices.Clone(s.others), s.plan("order")
	if !s.worseThanAlone(source) {
		source = s.plan("shuffle")
	}
	for round := 0; round < maxRounds && s.worseThanAlone(source) && len(suspects) > 0; round++ {
		found := s.narrowDown(source, suspects)
		if found == nil {
			break
		}
		first = cmp.Or(first, found)
		s.result.Polluters = append(s.result.Polluters, found.beside...)
		suspects = slices.DeleteFunc(suspects, func(name string) bool { return slices.Contains(found.beside, name) })

		// Another test may pollute in the same way.
		source = new(plan)
		for seed, spent := 0, 0.0; seed < shuffles && source.Failures == 0 && spent < s.Time.Seconds(); seed++ {
			source = &plan{whole: true, shuffle: true, serial: true, seed: fmt.Sprint(seed + 1), beside: suspects}
			s.repeat(source, func() bool { return false })
			spent += source.Seconds
		}
	}
	return first
}

func (s *stress) worseThanAlone(p *plan) bool {
	alone := s.plan("alone")
	if alone.artefact != "" {
		alone = s.plan("serial")
	}
	return p.Failures > 0 && (alone.Failures == 0 || p.Rate > alone.Interval.High)
}

// narrowDown looks for the fewest suspects beside which the test fails, in the order
// of source's first failure. A seed orders any subset as it orders the whole.
func (s *stress) narrowDown(source *plan, suspects []string) (found *plan) {
	// A test that also fails alone must fail more than once to blame the others.
	const measured, risk = 20, 0.02
	needed, patience := searchFailures, measured
	fails := func(beside []string) bool {
		found = &plan{name: source.name, whole: true, shuffle: source.shuffle, serial: true, seed: source.seed, beside: append([]string{}, beside...)}
		s.repeat(found, func() bool { return found.Failures < needed && found.processes < patience })
		return found.Failures >= needed
	}
	if !fails(suspects) {
		if source.name != "" {
			s.warn("it fails with the package's other tests, but too seldom in any one order to find a polluter")
		}
		return nil
	}
	if needed = 1; s.plan("alone").Failures+s.plan("serial").Failures > 0 {
		needed = 3
	}
	patience = needed * stats.CleanRuns(found.Failures, found.Runs, risk)
	if found.Rate == 1 {
		patience = needed + 1 // the order alone decides
	}
	polluters := minimize(nil, suspects, fails)
	if needed, patience = searchFailures, 2*measured; fails(nil) || !fails(polluters) {
		return nil
	}
	return found
}

// minimize returns a part of suspects that fails with kept, and from which none can be left out.
func minimize(kept, suspects []string, fails func([]string) bool) []string {
	if len(suspects) == 1 {
		return suspects
	}
	left, right := suspects[:len(suspects)/2], suspects[len(suspects)/2:]
	for _, half := range [][]string{left, right} {
		if fails(slices.Concat(kept, half)) {
			return minimize(kept, half, fails)
		}
	}
	needed := minimize(slices.Concat(kept, right), left, fails)
	return slices.Concat(needed, minimize(slices.Concat(kept, needed), right, fails))
}

// reproduction returns the plainest command that is seen to show what p did.
func (s *stress) reproduction(p *plan) (line string) {
	hangs := hung(p.failure)
	var candidates [][]string
	switch always := p.Rate == 1 && p.count <= 1; {
	case p.load:
	case always && hangs:
		candidates = append(candidates, []string{"-count=1", "-timeout=" + s.timeout(p).String()})
	case always:
		candidates = append(candidates, []string{"-count=1"})
	case !hangs || !trial.CanLoad:
		candidates = append(candidates, []string{fmt.Sprint("-count=", enoughRuns(p.Failures, p.Runs)), "-failfast"})
	}
	if trial.CanLoad {
		candidates = append(candidates, []string{fmt.Sprint("-count=", max(1, p.count)), "-exec", s.execScript(p, hangs)})
	}
	for i, flags := range candidates {
		line = s.line(p, flags)
		// The last sets up just what was measured, so one failure is proof enough.
		runs, failures := 3, 0
		if i == len(candidates)-1 {
			runs = 1
		}
		cmd := &trial.Command{Args: []string{line}, Dir: s.Dir, Timeout: s.Time + s.timeout(p)}
		s.Repeat("checking the command", cmd, runs, func(outcome trial.Outcome) bool {
			shows := !outcome.Passed() && !outcome.Broken() && !outcome.TimedOut && outcome.Shows(s.Symptom)
			if shows {
				failures++
			}
			return shows
		})
		if failures == runs {
			return line
		}
	}
	s.warn("the command did not fail when it was checked, so it may take several tries")
	return line
}

// enoughRuns is how many runs all but surely hold a failure.
func enoughRuns(failures, runs int) int {
	return min(stats.CleanRuns(failures, runs, stats.Risk), 10*runs)
}

// execScript has go test start many processes of its one binary. Status 255 stops xargs.
func (s *stress) execScript(p *plan, hangs bool) string {
	script := fmt.Sprintf(`seq %d | xargs -P %d -I{} sh -c \$@\|\|exit\ 255 - $0 $*`, enoughRuns(p.failedProcesses, p.processes), p.workers)
	if hangs {
		script += " -test.timeout=" + s.timeout(p).String()
	}
	if p.race {
		script = "export GORACE=atexit_sleep_ms=0; " + script
	}
	if p.load {
		script = trial.LoadScript() + " " + script
	}
	return `sh -c "` + script + `"`
}

func (s *stress) line(p *plan, flags []string) string {
	args := []string{"test", "-vet=off"}
	if p.race {
		args = append(args, "-race")
	}
	for _, flag := range s.selection(p) {
		args = append(args, "-"+flag)
	}
	args = s.goCommand(slices.Concat(args, flags, []string{s.result.Package})...)
	if len(s.Env) > 0 {
		args = slices.Concat([]string{"env"}, s.Env, args)
	}
	return form.Line(args)
}
