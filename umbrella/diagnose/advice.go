package diagnose

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/umbrella/internal/store"
)

var waysToLoop = []string{
	"Write a failing test, at whatever level reaches the bug.",
	"Send the request to a development server with curl --fail.",
	"Run the program on a saved input, and diff its output with a good one.",
	"Drive the page with a headless browser, and assert on what it shows.",
	"Replay a captured request, payload or event log through the code.",
	"Call the code from a throwaway harness, with nothing else running.",
	"Feed it many random inputs, as a property test or a fuzzer does.",
	"If it once worked, script a check that a bisection can run.",
	"Run the same input through the old and the new version, and compare.",
	"As a last resort, have a script prompt a person and record the answer.",
}

var waysToRaiseRate = []string{
	"Raise the rate: run the trigger 100 times in each run, and several runs at once.",
	"Keep every CPU busy, or put a sleep where you suspect a race, to widen its window.",
	"Make it certain: pin the clock and random seeds, and isolate files and the network.",
}

// repeatAdvice tells how each ecosystem repeats and reorders tests, by a file that marks its projects.
var repeatAdvice = []struct{ files, advice string }{
	{"go.mod", "For a flaky Go test, the stress step finds the conditions and the polluters, and gives the loop."},
	{"pyproject.toml pytest.ini setup.py setup.cfg requirements.txt", "With pytest, pytest-repeat (--count), pytest-xdist (-n) and pytest-randomly repeat, crowd and reorder tests."},
	{"package.json", "In JavaScript, jest --randomize and vitest --sequence.shuffle reorder tests, and playwright test --repeat-each repeats them."},
	{"Gemfile", "With RSpec, --order rand reorders examples, and --seed N --bisect finds the one that pollutes."},
	{"Cargo.toml", "In Rust, build once with cargo test --no-run, loop over that binary, and vary --test-threads."},
	{"pom.xml build.gradle build.gradle.kts", "With JUnit, @RepeatedTest repeats a test, and MethodOrderer.Random reorders a class."},
	{"CMakeLists.txt", "With CTest, --repeat until-fail:N and --schedule-random repeat and reorder tests; -fsanitize=thread finds races."},
}

// Advice returns ways to build a loop while there is none, and then ways to make it
// fail more often or run faster, if it needs that. The wording may change.
func (d *Diagnosis) Advice() []string {
	const debuggableRate, slowSeconds = 0.5, 10
	var raise, advice []string
	for _, kind := range repeatAdvice {
		if slices.ContainsFunc(strings.Fields(kind.files), func(name string) bool { return store.Exists(filepath.Join(d.dir, name)) }) {
			raise = append(raise, kind.advice)
		}
	}
	raise = append(raise, waysToRaiseRate...)
	switch {
	case d.Loop == nil:
		return slices.Concat(waysToLoop, raise)
	case d.Spec != "" || d.probed():
		return nil
	case d.Loop.Rate < debuggableRate:
		advice = raise
	}
	if d.Loop.MedianSeconds > slowSeconds {
		advice = append(advice, "Make it faster: build and set up once, and run only the test that fails.")
	}
	return advice
}
