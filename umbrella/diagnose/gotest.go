package diagnose

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/stats"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

// A goTest is one test of a Go package, built.
type goTest struct {
	name, importPath, packageDir string
	others                       []string // the package's other tests
	temp                         string   // holds the binaries
	noRace                       bool     // the race detector cannot be built here
	// events finds what go test -v says of the test: RUN, PAUSE, CONT, PASS, FAIL or SKIP.
	events *regexp.Regexp
}

func (s *stress) goCommand(args ...string) []string {
	if s.Tags != "" {
		args = slices.Insert(args, 1, "-tags="+s.Tags)
	}
	return append([]string{"go"}, args...)
}

func (s *stress) prepare(ctx context.Context, pkg, test string) error {
	s.name = strings.ReplaceAll(strings.TrimSpace(test), " ", "_")
	s.events = eventsOf(s.name)
	top, _, _ := strings.Cut(s.name, "/")
	if err := s.findPackage(ctx, cmp.Or(pkg, "."), top); err != nil {
		return err
	}
	if err := s.build(ctx, false); err != nil {
		return err
	}
	var listing strings.Builder
	list := &trial.Command{Args: []string{s.binary(false), "-test.list=^Test"}, Dir: s.packageDir, Env: s.Env, Stdout: &listing}
	if _, err := list.Run(ctx); err != nil {
		return err
	}
	for line := range strings.Lines(listing.String()) { // TestMain may print too
		if words := strings.Fields(line); len(words) == 1 && strings.HasPrefix(words[0], "Test") && words[0] != top {
			s.others = append(s.others, words[0])
		}
	}
	first, err := s.command(&plan{}, "-test.v").Run(ctx)
	switch events := s.eventsIn(first); {
	case err != nil:
		return err
	case len(events) == 0 && !first.Passed():
		return fmt.Errorf("%s fails before %s runs (%s)", s.importPath, s.name, first.Summary())
	case len(events) == 0:
		return fmt.Errorf("%s has no test %s", s.importPath, s.name)
	case slices.Contains(events, "SKIP"):
		return fmt.Errorf("%s is skipped here, so it cannot fail: %s", s.name, first.Failure().Headline)
	}
	s.noteTime(false, first)
	return nil
}

func (s *stress) findPackage(ctx context.Context, pattern, test string) error {
	var listing strings.Builder
	list := &trial.Command{
		Args: s.goCommand("list", "-e", "-json=ImportPath,Dir,TestGoFiles,XTestGoFiles,Error", "--", pattern), Dir: s.Dir, Env: s.Env, Stdout: &listing,
	}
	if outcome, err := list.Run(ctx); err != nil {
		return err
	} else if !outcome.Passed() {
		return fmt.Errorf("list %s: %s", pattern, outcome.Summary())
	}
	declares := regexp.MustCompile(`(?m)^func ` + regexp.QuoteMeta(test) + `\(`)
	var found []string
	for decoder := json.NewDecoder(strings.NewReader(listing.String())); decoder.More(); {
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
			found, s.importPath, s.packageDir = append(found, p.ImportPath), p.ImportPath, p.Dir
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
	path := filepath.Join(s.temp, "race-"+strconv.FormatBool(race), filepath.Base(s.importPath)+".test")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	return path
}

func (s *stress) build(ctx context.Context, race bool) error {
	if _, err := os.Stat(s.binary(race)); err == nil {
		return nil
	}
	s.Progress("building", 0, 0)
	args := s.goCommand("test", "-c", "-vet=off", "-race="+strconv.FormatBool(race), "-o", s.binary(race), s.importPath)
	switch outcome, err := (&trial.Command{Args: args, Dir: s.Dir, Env: s.Env}).Run(ctx); {
	case err != nil || outcome.Passed():
		return err
	case race:
		s.noRace = true
		s.warn("the race detector was not tried (" + outcome.Summary() + ")")
		return nil
	default:
		return fmt.Errorf("%s does not build (%s)", s.importPath, outcome.Summary())
	}
}

// selection returns the flags that choose the tests and their conditions, without a prefix.
func (s *stress) selection(p *plan) (flags []string) {
	if !p.whole || p.beside != nil {
		var patterns []string
		for _, name := range append(slices.Clip(p.beside), s.name) {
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

func (s *stress) command(p *plan, more ...string) *trial.Command {
	// The test's own timeout comes first, and prints where it hangs.
	args := append([]string{s.binary(p.race), "-test.paniconexit0", "-test.timeout=" + s.timeout(p).String()}, more...)
	for _, flag := range s.selection(p) {
		args = append(args, "-test."+flag)
	}
	if p.whole || p.count > 1 {
		args = append(args, "-test.v", fmt.Sprint("-test.count=", max(1, p.count)))
	}
	env := append([]string{"GORACE=atexit_sleep_ms=0 " + os.Getenv("GORACE")}, s.Env...)
	return &trial.Command{Args: args, Dir: s.packageDir, Env: env, Timeout: s.timeout(p) + 10*time.Second, Load: p.load}
}

// try gives a condition one turn.
func (s *stress) try(ctx context.Context, p *plan, turn time.Duration) error {
	if err := s.build(ctx, p.race); err != nil || p.race && s.noRace {
		return err
	}
	if p.processes == 0 {
		p.count = s.repeats(p)
	}
	started, failures := time.Now(), p.Failures
	return s.repeat(ctx, p, func() bool { return time.Since(started) < turn && p.Failures < failures+turnFailures })
}

// repeat runs the test under a condition at least once, and then while more says so.
func (s *stress) repeat(ctx context.Context, p *plan, more func() bool) error {
	started := time.Now()
	p.workers = s.parallel(p)
	err := s.command(p).Repeat(ctx, math.MaxInt32, p.workers, func(outcome trial.Outcome) bool {
		s.count(p, outcome)
		s.Progress(p.Name, p.Runs, 0)
		return more()
	})
	p.Seconds += time.Since(started).Seconds()
	return err
}

func eventsOf(test string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:=== |--- )(RUN|PAUSE|CONT|PASS|FAIL|SKIP):? +` + regexp.QuoteMeta(test) + `(?: \(.*)?$`)
}

func (s *stress) eventsIn(outcome trial.Outcome) (events []string) {
	for _, m := range s.events.FindAllStringSubmatch(outcome.Output, -1) {
		events = append(events, m[1])
	}
	return events
}

var shuffleSeed = regexp.MustCompile(`(?m)^-test\.shuffle (-?\d+)`)

func (s *stress) count(p *plan, outcome trial.Outcome) {
	seed := shuffleSeed.FindStringSubmatch(outcome.Output)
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
		if p.failure, p.Symptom = outcome, outcome.Failure().Headline; seed != nil {
			p.seed = seed[1]
		}
	}
	p.add(runs, failures)
}

// add counts one process.
func (p *plan) add(runs, failures int) {
	p.Runs, p.Failures = p.Runs+runs, p.Failures+failures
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
