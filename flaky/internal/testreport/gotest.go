package testreport

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/escape"
)

// maxRunning bounds the Go tests and packages that have started and not ended.
const maxRunning = 100_000

// A goEvent is one line of go test -json.
type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
	// These are raw, so that an odd one does not cost the event its result.
	Time, Elapsed json.RawMessage
}

type goReader struct {
	*Summary
	emit     func(Execution)
	packages map[string]*goPackage
	running  int

	events, strayLines, brokenEvents int
	sawAction                        bool
	compilerError                    string // the first since a build last failed
	failedBuild                      string // until a package is said to have failed by it
	unbuilt                          map[string]bool
}

// A goPackage is one run of a package's tests.
type goPackage struct {
	name, crash, seed string
	running           map[string]*goTest
	output            goOutput
	started           bool // it has done more than print
	testFailed        bool
}

type goTest struct {
	goOutput
	paused bool
	// result is the action that the test's own "--- PASS" line reports. Its
	// event can get lost.
	result string
}

func readGoTest(in *bufio.Reader, summary *Summary, emit func(Execution)) error {
	r := &goReader{Summary: summary, emit: emit, packages: map[string]*goPackage{}, unbuilt: map[string]bool{}}
	r.Cached = map[string]bool{}
	if err := eachLine(in, r.line); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(r.packages)) {
		r.cutOff(r.packages[name])
	}
	if r.failedBuild != "" {
		r.buildFailed(r.failedBuild)
	}
	switch isNoReport := r.events == 0 && len(r.Notes) == 0; {
	case isNoReport && r.sawAction:
		return errors.New("its JSON is cut off or reformatted: go test -json writes one event on each line")
	case isNoReport:
		return ErrNotReport
	case r.brokenEvents > 0:
		r.gap("", fmt.Sprintf("lines of JSON that are cut off or malformed were skipped (%d)", r.brokenEvents))
	}
	if r.events > 0 && r.strayLines > 0 {
		r.warn(fmt.Sprintf("lines that are not JSON were skipped (%d)", r.strayLines))
	}
	return nil
}

func (r *goReader) line(line []byte, whole bool) error {
	if bytes.IndexByte(line, escapeByte) >= 0 {
		line = []byte(escape.StripANSI(string(line)))
	}
	start := bytes.IndexByte(line, '{') // a CI log puts a time before it
	hasAction := bytes.Contains(line, []byte(`"Action"`))
	r.sawAction = r.sawAction || hasAction
	if start < 0 || !hasAction && !bytes.HasPrefix(line, []byte(`{"Time"`)) {
		// Before Go 1.24 a build failure was told only in plain text.
		if text := clean(string(line)); text != "" && !r.buildOutput(text) {
			r.strayLines++
		}
		return nil
	}
	if line = bytes.TrimRight(line[start:], ", "); !whole {
		line = closeOutput(line)
	}
	var event goEvent
	if json.Unmarshal(line, &event) == nil {
		r.event(event)
	} else if whole {
		r.brokenEvents++
	}
	if r.running+len(r.packages) > maxRunning {
		return fmt.Errorf("more tests run at once than the limit of %d", maxRunning)
	}
	return nil
}

// closeOutput ends the start of an event whose last field, Output, is too long.
func closeOutput(start []byte) []byte {
	const longestEscape = len(`\u0000`)
	tail := max(0, len(start)-longestEscape)
	if i := bytes.IndexByte(start[tail:], '\\'); i >= 0 {
		start = bytes.TrimRight(start[:tail+i], `\`)
	}
	return append(slices.Clone(start), `"}`...)
}

func (r *goReader) buildOutput(line string) (understood bool) {
	_, _, located := cutLocation(line)
	switch fields := strings.Fields(line); {
	case located:
		r.compilerError = cmp.Or(r.compilerError, oneLine(line))
	case len(fields) > 2 && fields[0] == "FAIL" && (strings.HasSuffix(line, "[build failed]") || strings.HasSuffix(line, "[setup failed]")):
		r.buildFailed(fields[1])
	default:
		return strings.HasPrefix(line, "# ")
	}
	return true
}

func (r *goReader) buildFailed(name string) {
	if r.failedBuild = ""; r.unbuilt[name] {
		return
	}
	r.gap(name, strings.TrimSuffix(label(name)+": the build failed, so its tests did not run: "+r.compilerError, ": "))
	if r.compilerError = ""; len(r.unbuilt) < maxNotes {
		r.unbuilt[name] = true
	}
}

func label(packageName string) string {
	return strings.TrimSpace("package " + escape.Shorten(packageName, maxLabel))
}

func (r *goReader) event(e goEvent) {
	switch e.Action {
	case "build-output":
		r.buildOutput(clean(e.Output))
	case "build-fail": // the package's own "fail" follows, unless the report is cut off
		name, _, _ := strings.Cut(e.ImportPath, " [")
		r.failedBuild = cmp.Or(name, e.Package, "(unnamed)")
	case "start":
		r.cutOff(r.open(e.Package))
		r.open(e.Package).started = true
	case "run", "pause", "cont", "output", "pass", "fail", "skip", "bench":
		if e.Test == "" {
			r.packageEvent(r.open(e.Package), e)
		} else {
			r.testEvent(r.open(e.Package), e)
		}
	default:
		return
	}
	if r.events++; r.Started.IsZero() {
		r.Started, _ = time.Parse(time.RFC3339, strings.Trim(string(e.Time), `"`)) // the order of reports can do without
	}
}

// open does not wait for a "start" event, which Go before 1.20 lacks.
func (r *goReader) open(name string) *goPackage {
	if r.packages[name] == nil {
		r.packages[name] = &goPackage{name: name, running: map[string]*goTest{}}
	}
	return r.packages[name]
}

func (r *goReader) packageEvent(p *goPackage, e goEvent) {
	switch e.Action {
	case "output":
		if strings.HasPrefix(e.Output, "FAIL") {
			r.buildOutput(clean(e.Output))
		}
		if strings.HasPrefix(e.Output, "ok ") && strings.Contains(e.Output, "\t(cached)") && len(r.Cached) < maxRunning {
			r.Cached[p.name] = true
		}
		if seed, shuffled := strings.CutPrefix(clean(e.Output), "-test.shuffle"); shuffled {
			p.seed = asSeed(seed)
		} else {
			p.print(&p.output, e.Output)
		}
	case "pass", "skip":
		r.settle(p)
		// A result gets lost when a test prints with no line break. None failed.
		r.close(p, func(*goTest) Outcome { return Passed })
	case "fail":
		r.packageFailed(p, e.FailedBuild != "" || r.unbuilt[p.name])
	}
}

func (p *goPackage) print(to *goOutput, line string) {
	if to.add(line); to.rank == crash && !strings.HasPrefix(to.message, "WARNING") {
		p.crash = to.message
	}
}

func (r *goReader) packageFailed(p *goPackage, unbuilt bool) {
	switch r.settle(p); {
	case unbuilt:
		r.buildFailed(p.name)
	case len(p.running) > 0 || p.testFailed && p.crash != "":
		r.gap("", label(p.name)+" stopped early, so later tests did not run: "+cmp.Or(p.crash, "the process ended in the middle of a test"))
	case !p.testFailed:
		r.gap(p.name, label(p.name)+" failed outside its tests: "+cmp.Or(p.output.message, "it gave no reason"))
	}
	culpritKnown := p.crash != "" && p.testFailed && !strings.HasPrefix(p.crash, "panic: test timed out")
	byEarlierTest := strings.Contains(p.crash, " in goroutine after ")
	r.close(p, func(t *goTest) Outcome {
		if t.paused || byEarlierTest || culpritKnown && t.rank < complaint {
			return Interrupted
		}
		return Failed
	})
}

// cutOff closes a package whose last event is missing.
func (r *goReader) cutOff(p *goPackage) {
	// A test binary that is run through test2json has no name and may have no end.
	if r.settle(p); p.name != "" && p.started || len(p.running) > 0 || p.crash != "" {
		r.gap("", "the report is cut off (truncated) before "+label(p.name)+" ends")
	}
	p.crash = cmp.Or(p.crash, "the report ends before the test does")
	r.close(p, func(*goTest) Outcome { return Interrupted })
}

// settle ends the tests that printed a result for which no event came.
func (r *goReader) settle(p *goPackage) {
	for _, name := range slices.Sorted(maps.Keys(p.running)) {
		if result := p.running[name].result; result != "" {
			r.endTest(p, name, outcomes[result], nil)
		}
	}
}

// close ends a package, and with it the tests that are still running.
func (r *goReader) close(p *goPackage, outcome func(*goTest) Outcome) {
	for _, name := range slices.Sorted(maps.Keys(p.running)) {
		t := p.running[name]
		t.message = cmp.Or(p.crash, t.message, "the test never ended")
		r.endTest(p, name, outcome(t), nil)
	}
	delete(r.packages, p.name)
}

var outcomes = map[string]Outcome{"pass": Passed, "fail": Failed, "skip": Skipped}

func (r *goReader) testEvent(p *goPackage, e goEvent) {
	if p.started = true; strings.HasPrefix(e.Test, "Benchmark") && e.Action != "fail" {
		return
	}
	t := p.running[e.Test] // nil if its "run" event is missing
	switch outcome, ends := outcomes[e.Action]; {
	case ends:
		if r.endTest(p, e.Test, outcome, e.Elapsed); outcome == Passed {
			p.crash = "" // the process lives, so that was only printed
		}
	case e.Action == "run":
		if t != nil && t.result != "" {
			r.endTest(p, e.Test, outcomes[t.result], nil)
		} else if t != nil {
			r.gap("", label(p.name)+": a test starts again before it has ended, so a result is missing")
			t.goOutput = goOutput{message: "the test never ended"}
			r.endTest(p, e.Test, Interrupted, nil)
		}
		p.running[e.Test], r.running = &goTest{}, r.running+1
	case e.Action == "output" && t == nil:
		p.print(&p.output, e.Output)
	case e.Action == "output":
		p.print(&t.goOutput, e.Output)
		t.result = cmp.Or(printedResult(e.Output, e.Test), t.result)
	case t != nil:
		t.paused = e.Action == "pause"
	}
}

// printedResult returns "pass" for "--- PASS: TestA (0.01s)", and so on, also
// behind output that has no line break. It returns "" for any other line.
func printedResult(line, test string) string {
	_, rest, _ := strings.Cut(line, "--- ")
	result, rest, _ := strings.Cut(rest, ": ")
	if !slices.Contains([]string{"PASS", "FAIL", "SKIP"}, result) || !strings.HasPrefix(rest, test+" (") {
		return ""
	}
	return strings.ToLower(result)
}

func (r *goReader) endTest(p *goPackage, name string, outcome Outcome, elapsed json.RawMessage) {
	result := Execution{Test: Test{Suite: p.name, Name: name}, Outcome: outcome, Seed: p.seed}
	result.Seconds, result.Timed = seconds(strings.Trim(string(elapsed), `"`))
	if t := p.running[name]; t != nil {
		result.Message, result.Place = t.message, t.place
		delete(p.running, name)
		r.running--
	}
	p.testFailed = p.testFailed || outcome == Failed
	r.emit(result)
}
