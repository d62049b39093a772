package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

// A StressResult tells under which conditions a Go test fails.
type StressResult struct {
	Package string `json:"package"`
	Test    string `json:"test"`
	// Command is a shell line that reproduces the failure, fit to be a diagnosis's
	// loop. It is "" if the test never failed.
	Command string `json:"command"`
	// Condition names the one of Conditions that Command sets up, or is "".
	Condition string `json:"condition"`
	// Sample is the start and end of a failure under that condition.
	Sample string `json:"sample"`
	// Polluters are the tests that make this one fail by running before or beside it.
	Polluters []string `json:"polluters"`
	// Conditions holds those that were tried, the highest rate first.
	Conditions []Condition `json:"conditions"`
	Warnings   []string    `json:"warnings"`
}

// A Condition is one way to run a test, and how that went.
type Condition struct {
	// Name is alone, serial, repeated, one-cpu, many-cpus, load, order, shuffle, race
	// or race-load. Values may be added.
	Name string `json:"name"`
	// Runs counts executions of the test, and Seconds is how long they took together.
	Runs     int     `json:"runs"`
	Failures int     `json:"failures"`
	Seconds  float64 `json:"seconds"`
	// Rate is Failures over Runs. Interval is its 95% Wilson interval.
	Rate     float64        `json:"rate"`
	Interval flaky.Interval `json:"interval"`
	// Symptom is the masked headline of the first failure, or "".
	Symptom string `json:"symptom"`

	_ [0]func()
}

const (
	firstTurn = 500 * time.Millisecond
	promising = 4 // times as long is the turn of a condition that has shown a failure
	// A condition's turn ends at turnFailures, and the search after a round in which one has had searchFailures.
	turnFailures, searchFailures = 20, 5
)

// Stress looks for the conditions under which a Go test fails. The test may be a
// subtest, and pkg any pattern in which one package has it.
//
// It builds the test once, and once more for the race detector. The conditions take
// turns, each twice as long as the last, until one shows the failure or the time is
// up. If the test fails more beside the others than alone, Stress narrows those down
// to the polluters. A test that never fails is a result, not an error.
func Stress(ctx context.Context, pkg, test string, opts *Options) (*StressResult, error) {
	return do(ctx, opts, func(j job) (*StressResult, error) {
		j.Time = cmp.Or(j.Time, time.Minute)
		s := &stress{job: j, copies: cmp.Or(j.Parallel, 2*runtime.GOMAXPROCS(0)), typical: map[bool]time.Duration{}}
		s.result = StressResult{Test: strings.ReplaceAll(strings.TrimSpace(test), " ", "_"), Polluters: []string{}, Conditions: []Condition{}, Warnings: []string{}}
		if !s.Fail(s.choosePlans()) && !s.Fail(s.prepare(cmp.Or(pkg, "."))) {
			s.search()
			s.conclude()
		}
		return &s.result, nil
	})
}

type stress struct {
	job
	goTest
	plans   []*plan
	copies  int
	typical map[bool]time.Duration // of a run of the whole package, or else of the test
	result  StressResult
}

// A plan is how to set up a condition, with what that has shown so far.
type plan struct {
	Condition
	name                string
	race, load, serial  bool
	whole, shuffle      bool // the package's other tests run too
	cpu, count, workers int

	// artefact says why these failures may come from the way of testing alone.
	artefact                   string
	processes, failedProcesses int
	failure                    trial.Outcome // the first
	seed                       string        // of its shuffle
	beside                     []string      // the only other tests to run
}

// conditions are ranked, the simplest first.
var conditions = []plan{
	{name: "alone"}, {name: "serial", serial: true}, {name: "repeated"},
	{name: "one-cpu", cpu: 1}, {name: "many-cpus", cpu: max(16, 4*runtime.GOMAXPROCS(0))}, {name: "load", load: true},
	{name: "order", whole: true}, {name: "shuffle", whole: true, shuffle: true},
	{name: "race", race: true}, {name: "race-load", race: true, load: true},
}

func (s *stress) choosePlans() error {
	var names []string
	for _, p := range conditions {
		chosen := len(s.Only) == 0 || slices.Contains(s.Only, p.name)
		if chosen && (!p.load || trial.CanLoad) {
			s.plans = append(s.plans, &p)
		}
		names = append(names, p.name)
	}
	if i := slices.IndexFunc(s.Only, func(name string) bool { return !slices.Contains(names, name) }); i >= 0 {
		return fmt.Errorf("%q is no condition: there are %s", s.Only[i], strings.Join(names, ", "))
	}
	return nil
}

// plan returns an empty one for a condition that is not tried.
func (s *stress) plan(name string) *plan {
	if i := slices.IndexFunc(s.plans, func(p *plan) bool { return p.name == name }); i >= 0 {
		return s.plans[i]
	}
	return new(plan)
}

func (s *stress) search() {
	left := s.Time
	for turn := firstTurn; left > 0 && !s.Failed(); turn *= 2 {
		before := left
		for i, p := range s.plans {
			if left <= 0 || !s.worthTrying(p) {
				continue
			}
			spent, share := p.Seconds, min(turn, max(left/time.Duration(len(s.plans)-i), firstTurn/5))
			if p.Failures > 0 {
				share = min(promising*share, left)
			}
			s.try(p, share)
			left -= time.Duration((p.Seconds - spent) * float64(time.Second))
			s.markArtefacts()
		}
		if best := s.best(); left == before || best != nil && best.artefact == "" && best.Failures >= searchFailures {
			return
		}
	}
}

func (s *stress) worthTrying(p *plan) bool {
	alone := s.plan("alone")
	switch {
	case p.artefact != "" || p.race && s.noRace:
		return false
	case p.race && s.polluted(): // it would cost a build, and the cause is known
		return false
	case p.serial: // it only tells a flake from copies that get in each other's way
		return alone.Runs == 0 || alone.Failures > 0 && alone.workers > 1
	case p.whole:
		return len(s.others) > 0 && (p.processes == 0 || !s.packageTooSlow())
	}
	return p == alone || !s.broken()
}

func (s *stress) packageTooSlow() bool {
	_, timed := s.typical[true]
	return !timed && s.plan("order").processes+s.plan("shuffle").processes > 0
}

func (s *stress) polluted() bool {
	return slices.ContainsFunc(s.plans, func(p *plan) bool { return p.whole && p.Failures >= searchFailures && s.worseThanAlone(p) })
}

// broken reports whether the test fails every time that it runs by itself.
func (s *stress) broken() bool {
	alone, serial := s.plan("alone"), s.plan("serial")
	return alone.Failures >= turnFailures && alone.Rate == 1 && serial.Failures == serial.Runs
}

var collision = lazy.Regexp(`(?i)already in use|(?:file|already) exists|is locked`)

func (s *stress) markArtefacts() {
	alone, serial, repeated := s.plan("alone"), s.plan("serial"), s.plan("repeated")
	for _, p := range s.plans {
		onlyTogether := p == alone && serial.Runs > 0 && alone.Interval.Low > serial.Interval.High
		if collides := p.workers > 1 && collision().MatchString(p.Symptom); serial.Failures == 0 && (onlyTogether || collides) {
			p.artefact, s.copies = "it fails beside copies of itself, as when they share a port or a file", 1
		}
	}
	const everySecond = 0.4
	if alone.Runs > 0 && repeated.Interval.Low > everySecond && alone.Interval.High < everySecond/2 {
		repeated.artefact = "it fails when it is repeated in one process, so it leaves state behind"
	}
}

// best prefers the simpler of two conditions, unless the other is clearly worse for the test.
func (s *stress) best() (best *plan) {
	for _, p := range s.plans {
		if p.Failures > 0 && (best == nil || p.beats(best)) {
			best = p
		}
	}
	return best
}

func (p *plan) beats(simpler *plan) bool {
	switch {
	case p.artefact != "" || simpler.artefact != "":
		return p.artefact == ""
	case min(p.Failures, simpler.Failures) < searchFailures: // among so many conditions, a rate from a few failures may be luck
		return cmp.Or(cmp.Compare(p.Failures, simpler.Failures), cmp.Compare(p.Rate, simpler.Rate)) > 0
	case p.count > 1: // the runs in one process are not independent
		return p.Interval.Low > simpler.Interval.High
	}
	return p.Interval.Low > simpler.Rate
}

func (s *stress) conclude() {
	r := &s.result
	var untried []string
	for _, p := range s.plans {
		if p.Runs > 0 {
			r.Conditions = append(r.Conditions, p.Condition)
		} else if s.worthTrying(p) {
			untried = append(untried, p.name)
		}
		if p.artefact != "" && !slices.Contains(r.Warnings, p.artefact) {
			s.warn(p.artefact)
		}
	}
	slices.SortStableFunc(r.Conditions, func(a, b Condition) int { return cmp.Compare(b.Rate, a.Rate) })
	if len(untried) > 0 {
		s.warn("the time was up, or another test ended the package, before the test ran under: " + strings.Join(untried, ", "))
	}
	if s.packageTooSlow() {
		s.warn("the whole package did not end within " + s.timeout(&plan{whole: true}).String() + ", so it takes more time to look for polluters")
	}
	if order := s.plan("order"); s.broken() && order.Runs > order.Failures {
		s.warn("it always fails alone and passes with its package, so it relies on a test before it")
	} else if s.broken() {
		s.warn("it fails every time, so it is broken and not flaky")
	}
	if best := s.best(); best != nil {
		best = cmp.Or(s.findPolluters(), best)
		r.Condition, r.Sample, r.Command = best.name, best.failure.Excerpt(), s.reproduction(best)
	}
}

func (s *stress) warn(message string) { s.result.Warnings = append(s.result.Warnings, message) }
