package diagnose

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/stats"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

// A goTest is one test of a Go package, built.
type goTest struct {
	packageDir string
	others     []string // the package's other tests
	temp       string   // holds the binaries
	noRace     bool     // the race detector cannot be built here
	// events finds what go test -v says of the test: RUN, PAUSE, CONT, PASS, FAIL or SKIP.
	events *regexp.Regexp
}

func (s *stress) goCommand(args ...string) []string {
	if s.Tags != "" {
		args = slices.Insert(args, 1, "-tags="+s.Tags)
	}
	return append([]string{"go"}, args...)
}

// printed returns the standard output of a command.
func (s *stress) printed(dir string, args ...string) (string, trial.Outcome) {
	var stdout strings.Builder
	outcome := s.Run("building", &trial.Command{Args: args, Dir: dir, Env: s.Env, Stdout: &stdout})
	return stdout.String(), outcome
}

func (s *stress) prepare(pattern string) (err error) {
	test := s.result.Test
	top, _, _ := strings.Cut(test, "/")
	if s.temp, err = s.TempDir(); s.Fail(err) || s.Fail(s.findPackage(pattern, top)) {
		return nil
	}
	s.events = eventsOf(test)
	s.build(false)
	listing, _ := s.printed(s.packageDir, s.binary(false), "-test.list=^Test")
	for line := range strings.Lines(listing) { // TestMain may print too
		if words := strings.Fields(line); len(words) == 1 && strings.HasPrefix(words[0], "Test") && words[0] != top {
			s.others = append(s.others, words[0])
		}
	}
	first := s.Run("first run", s.testCommand(&plan{}, "-test.v"))
	switch events := s.events.FindAllStringSubmatch(first.Output, -1); {
	case len(events) == 0 && !first.Passed():
		return fmt.Errorf("%s fails before %s runs (%s)", s.result.Package, test, first.Summary())
	case len(events) == 0:
		return fmt.Errorf("%s has no test %s", s.result.Package, test)
	case events[len(events)-1][1] == "SKIP":
		return fmt.Errorf("%s is skipped here, so it cannot fail: %s", test, first.Failure().Headline)
	}
	s.noteTime(false, first)
	return nil
}

func (s *stress) findPackage(pattern, test string) error {
	listing, outcome := s.printed(s.Dir, s.goCommand("list", "-e", "-json=ImportPath,Dir,TestGoFiles,XTestGoFiles,Error", "--", pattern)...)
	if !outcome.Passed() {
		return fmt.Errorf("list %s: %s", pattern, outcome.Summary())
	}
	declares := regexp.MustCompile(`(?m)^func ` + regexp.QuoteMeta(test) + `\(`)
	var found []string
	for decoder := json.NewDecoder(strings.NewReader(listing)); decoder.More(); {
		var p struct {
			ImportPath, Dir           string
			TestGoFiles, XTestGoFiles []string
			Error                     *struct{ Err string }
		}
		if err := decoder.Decode(&p); err != nil {
			return fmt.Errorf("list %s: %w", pattern, err)
		} else if p.Dir == "" && p.Error != nil {
			return fmt.Errorf("list %s: %s", pattern, p.Error.Err)
		}
		if slices.ContainsFunc(slices.Concat(p.TestGoFiles, p.XTestGoFiles), func(name string) bool {
			source, _ := os.ReadFile(filepath.Join(p.Dir, name)) // the go command has just read it
			return declares.Match(source)
		}) {
			found, s.result.Package, s.packageDir = append(found, p.ImportPath), p.ImportPath, p.Dir
		}
	}
	switch len(found) {
	case 0:
		return fmt.Errorf("%s has no test %s: give its exact name, and any build tags that it needs", pattern, test)
	case 1:
		return nil
	}
	return fmt.Errorf("several packages have a test %s, so name one: %s", test, page.Listed(found))
}

func (s *stress) binary(race bool) string {
	// Some programs tell a test by its name.
	path := filepath.Join(s.temp, "race-"+strconv.FormatBool(race), filepath.Base(s.result.Package)+".test")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	return path
}

func (s *stress) build(race bool) {
	if store.Exists(s.binary(race)) {
		return
	}
	_, outcome := s.printed(s.Dir, s.goCommand("test", "-c", "-vet=off", "-race="+strconv.FormatBool(race), "-o", s.binary(race), s.result.Package)...)
	if s.noRace = race && !outcome.Passed(); s.noRace {
		s.warn("the race detector was not tried (" + outcome.Summary() + ")")
	} else if !outcome.Passed() {
		s.Fail(fmt.Errorf("%s does not build (%s)", s.result.Package, outcome.Summary()))
	}
}

// selection returns the flags that choose the tests and their conditions, without a prefix.
func (s *stress) selection(p *plan) (flags []string) {
	if !p.whole || p.beside != nil {
		var patterns []string
		for _, name := range append(slices.Clip(p.beside), s.result.Test) {
			patterns = append(patterns, "^"+strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^")+"$")
		}
		flags = append(flags, "run="+strings.Join(patterns, "|"))
	}
	if p.cpu > 0 {
		flags = append(flags, fmt.Sprint("cpu=", p.cpu))
	}
	if p.shuffle && p.beside != nil {
		flags = append(flags, "shuffle="+p.seed)
	} else if p.shuffle {
		flags = append(flags, "shuffle=on")
	}
	return flags
}

func (s *stress) timeout(p *plan) time.Duration {
	const unknown, shortest, slack = 2 * time.Minute, 20 * time.Second, 50
	if typical, known := s.typical[p.whole]; known {
		return cmp.Or(s.Timeout, max(shortest, slack*typical.Round(100*time.Millisecond)))
	} else if p.whole {
		return cmp.Or(s.Timeout, max(shortest, s.Time/3))
	}
	return cmp.Or(s.Timeout, unknown)
}

func (s *stress) noteTime(whole bool, outcome trial.Outcome) {
	if _, known := s.typical[whole]; !known && !hung(outcome) {
		s.typical[whole] = outcome.Elapsed
	}
}

func hung(outcome trial.Outcome) bool {
	return outcome.TimedOut || strings.Contains(outcome.Output, "panic: test timed out")
}

// repeats returns how often a process is to run the test: for up to a fifth of a
// second. Where that is seen to be harmless, it also gives load more to interrupt.
func (s *stress) repeats(p *plan) int {
	fit, repeated := int(200*time.Millisecond/cmp.Or(s.typical[false], time.Second)), s.plan("repeated")
	switch {
	case p == repeated:
		return min(max(2, fit), 100)
	case (p.load || p.cpu > 1) && repeated.Runs > 0 && repeated.Failures == 0:
		return min(fit, 20)
	}
	return 1
}

func (s *stress) parallel(p *plan) int {
	switch {
	case p.serial:
		return 1
	case p.load && s.Parallel == 0 && s.copies > 1:
		return 2 * s.copies
	}
	return s.copies
}

func (s *stress) testCommand(p *plan, more ...string) *trial.Command {
	// The test's own timeout comes first, and prints where it hangs.
	args := append([]string{s.binary(p.race), "-test.paniconexit0", "-test.timeout=" + s.timeout(p).String()}, more...)
	for _, flag := range s.selection(p) {
		args = append(args, "-test."+flag)
	}
	if p.whole || p.count > 1 {
		args = append(args, "-test.v", fmt.Sprint("-test.count=", max(1, p.count)))
	}
	env := append([]string{"GORACE=atexit_sleep_ms=0 " + os.Getenv("GORACE")}, s.Env...)
	return &trial.Command{Args: args, Dir: s.packageDir, Env: env, Timeout: s.timeout(p) + 10*time.Second, Parallel: p.workers, Load: p.load}
}

// try gives a condition one turn.
func (s *stress) try(p *plan, turn time.Duration) {
	if s.build(p.race); p.race && s.noRace {
		return
	} else if p.processes == 0 {
		p.count = s.repeats(p)
	}
	started, failures := time.Now(), p.Failures
	s.repeat(p, func() bool { return time.Since(started) < turn && p.Failures < failures+turnFailures })
}

// repeat runs the test under a condition at least once, and then while more says so.
func (s *stress) repeat(p *plan, more func() bool) {
	started := time.Now()
	p.workers = s.parallel(p)
	s.Repeat(p.name, s.testCommand(p), 0, func(outcome trial.Outcome) bool {
		s.count(p, outcome)
		return more()
	})
	p.Seconds += time.Since(started).Seconds()
}

func eventsOf(test string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:=== |--- )(RUN|PAUSE|CONT|PASS|FAIL|SKIP):? +` + regexp.QuoteMeta(test) + `(?: \(.*)?$`)
}

var shuffleSeed = lazy.Regexp(`(?m)^-test\.shuffle (-?\d+)`)

func (s *stress) count(p *plan, outcome trial.Outcome) {
	printed := outcome.Output
	if p.beside == nil {
		s.noteTime(p.whole, outcome)
	}
	if _, timed := s.typical[true]; p.whole && !timed && s.Timeout == 0 {
		p.add(0, 0) // the package may only be slow, whichever test it was at
		return
	}
	runs, failures := 1, 1
	if p.whole || p.count > 1 {
		runs, failures, outcome.Output = s.executions(outcome, p.whole)
	}
	if outcome.Passed() || s.Symptom != "" && !outcome.Shows(s.Symptom) {
		failures = 0
	}
	if failures > 0 && p.Failures == 0 {
		p.failure, p.Symptom = outcome, outcome.Failure().Headline
		if seed := shuffleSeed().FindStringSubmatch(printed); seed != nil {
			p.seed = seed[1]
		}
	}
	p.add(runs, failures)
}

// add counts one process.
func (p *plan) add(runs, failures int) {
	p.Name, p.Runs, p.Failures = p.name, p.Runs+runs, p.Failures+failures
	p.processes, p.failedProcesses = p.processes+1, p.failedProcesses+min(failures, 1)
	p.Rate = float64(p.Failures) / float64(max(1, p.Runs))
	p.Interval.Low, p.Interval.High = stats.Wilson(p.Failures, p.Runs)
}

// executions counts the test's own runs and failures in verbose output, and returns
// what the first failure printed.
func (s *stress) executions(outcome trial.Outcome, withOthers bool) (runs, failures int, printed string) {
	var last string
	start := 0
	for _, at := range s.events.FindAllStringSubmatchIndex(outcome.Output, -1) {
		switch last = outcome.Output[at[2]:at[3]]; last {
		case "RUN", "CONT":
			start = at[0]
		case "PASS":
			runs++
		case "FAIL":
			end := at[1]
			if strings.HasPrefix(strings.TrimSpace(outcome.Output[end:]), "panic: ") {
				end = len(outcome.Output)
			}
			runs, failures, printed = runs+1, failures+1, cmp.Or(printed, outcome.Output[start:end])
		}
	}
	// A crash or a hang leaves the test without an end, and a check in TestMain comes after it.
	if crashed := last == "RUN" || last == "CONT"; !outcome.Passed() && (crashed || !withOthers && failures == 0) {
		failures, printed = failures+1, cmp.Or(printed, outcome.Output[start:])
		if crashed || runs == 0 {
			runs++
		}
	}
	return runs, failures, printed
}
