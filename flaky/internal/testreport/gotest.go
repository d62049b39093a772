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
	emit     func(Execution)
	notes    notes
	packages map[string]*goPackage
	running  int
	started  time.Time

	events, strayLines, brokenEvents int
	compilerError                    string // the first since a build last failed
	sawAction                        bool
	unbuilt, cached                  map[string]bool
	failedBuild                      string // until a package is said to have failed by it
}

// A goPackage is one run of a package's tests.
type goPackage struct {
	running     map[string]*goTest
	output      goOutput
	started     bool // it has done more than print
	testFailed  bool
	crash, seed string
}

type goTest struct {
	output goOutput
	paused bool
	// result is the action that the test's own "--- PASS" line reports. Its
	// event can get lost.
	result string
}

func readGoTest(in *bufio.Reader, emit func(Execution)) (Summary, error) {
	r := &goReader{emit: emit, packages: map[string]*goPackage{}, unbuilt: map[string]bool{}, cached: map[string]bool{}}
	if err := eachLine(in, r.line); err != nil {
		return Summary{Notes: r.notes}, err
	}
	for _, name := range slices.Sorted(maps.Keys(r.packages)) {
		r.cutOff(name)
	}
	if r.failedBuild != "" {
		r.buildFailed(r.failedBuild)
	}
	switch {
	case r.events == 0 && len(r.notes) == 0 && r.sawAction:
		return Summary{}, errors.New("its JSON is cut off or reformatted: go test -json writes one event on each line")
	case r.events == 0 && len(r.notes) == 0:
		return Summary{}, ErrNotReport
	case r.brokenEvents > 0:
		r.notes.add(Note{Text: fmt.Sprintf("lines of JSON that are cut off or malformed were skipped (%d)", r.brokenEvents), Incomplete: true})
	}
	if r.events > 0 && r.strayLines > 0 {
		r.notes.warn(fmt.Sprintf("lines that are not JSON were skipped (%d)", r.strayLines))
	}
	return Summary{Notes: r.notes, Started: r.started, Cached: r.cached}, nil
}

func (r *goReader) line(line []byte, whole bool) error {
	if bytes.IndexByte(line, escapeByte) >= 0 {
		line = []byte(escape.StripANSI(string(line)))
	}
	start := bytes.IndexByte(line, '{') // a CI log puts a time before it
	hasAction := bytes.Contains(line, []byte(`"Action"`))
	r.sawAction = r.sawAction || hasAction
	if start < 0 || !hasAction && !bytes.HasPrefix(line, []byte(`{"Time"`)) {
		r.plainText(clean(string(line)))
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
	if i := bytes.IndexByte(start[max(0, len(start)-longestEscape):], '\\'); i >= 0 {
		start = bytes.TrimRight(start[:max(0, len(start)-longestEscape)+i], `\`)
	}
	return append(slices.Clone(start), `"}`...)
}

// plainText reads a line that is no event. Before Go 1.24 a build failure was
// told only so.
func (r *goReader) plainText(line string) {
	if line != "" && !r.buildOutput(line) {
		r.strayLines++
	}
}

func (r *goReader) buildOutput(line string) (understood bool) {
	if _, located := cutLocation(line); located {
		r.compilerError = cmp.Or(r.compilerError, oneLine(line))
		return true
	}
	fields := strings.Fields(line)
	if len(fields) > 2 && fields[0] == "FAIL" && (strings.HasSuffix(line, "[build failed]") || strings.HasSuffix(line, "[setup failed]")) {
		r.buildFailed(fields[1])
		return true
	}
	return strings.HasPrefix(line, "# ")
}

func (r *goReader) buildFailed(name string) {
	if r.failedBuild = ""; r.unbuilt[name] {
		return
	}
	text := label(name) + ": the build failed, so its tests did not run"
	if r.compilerError != "" {
		text += ": " + r.compilerError
	}
	r.notes.add(Note{Text: text, Incomplete: true, Suite: name})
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
		r.cutOff(e.Package)
		r.open(e.Package).started = true
	case "run", "pause", "cont", "output", "pass", "fail", "skip", "bench":
		if e.Test == "" {
			r.packageEvent(e)
		} else {
			r.testEvent(e)
		}
	default:
		return
	}
	if r.events++; r.started.IsZero() {
		r.started, _ = time.Parse(time.RFC3339, strings.Trim(string(e.Time), `"`)) // the order of reports can do without
	}
}

func (r *goReader) open(name string) *goPackage {
	if r.packages[name] == nil {
		r.packages[name] = &goPackage{running: map[string]*goTest{}}
	}
	return r.packages[name]
}

func (r *goReader) packageEvent(e goEvent) {
	switch e.Action {
	case "output":
		if strings.HasPrefix(e.Output, "FAIL") {
			r.buildOutput(clean(e.Output))
		}
		if strings.HasPrefix(e.Output, "ok ") && strings.Contains(e.Output, "\t(cached)") && len(r.cached) < maxRunning {
			r.cached[e.Package] = true
		}
		p := r.open(e.Package) // before Go 1.20 nothing else starts a package
		if seed, shuffled := strings.CutPrefix(clean(e.Output), "-test.shuffle"); shuffled {
			p.seed = asSeed(seed)
		} else {
			p.print(&p.output, e.Output)
		}
	case "pass", "skip":
		r.settle(e.Package)
		// A result gets lost when a test prints with no line break. None failed.
		r.close(e.Package, func(*goTest) Outcome { return Passed })
	case "fail":
		r.packageFailed(e)
	}
}

func (p *goPackage) print(to *goOutput, line string) {
	if to.add(line); to.rank == crash && !strings.HasPrefix(to.message, "WARNING") {
		p.crash = to.message
	}
}

// settle ends the tests that printed a result for which no event came.
func (r *goReader) settle(name string) {
	p := r.open(name)
	for _, test := range slices.Sorted(maps.Keys(p.running)) {
		if t := p.running[test]; t.result != "" {
			r.endTest(p, t, goEvent{Action: t.result, Package: name, Test: test})
		}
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

func (r *goReader) packageFailed(e goEvent) {
	r.settle(e.Package)
	p := r.open(e.Package)
	switch {
	case e.FailedBuild != "" || r.unbuilt[e.Package]:
		r.buildFailed(e.Package)
	case len(p.running) > 0 || p.testFailed && p.crash != "":
		why := cmp.Or(p.crash, "the process ended in the middle of a test")
		r.notes.add(Note{Text: label(e.Package) + " stopped early, so later tests did not run: " + why, Incomplete: true})
	case !p.testFailed:
		why := cmp.Or(p.output.message, "it gave no reason")
		r.notes.add(Note{Text: label(e.Package) + " failed outside its tests: " + why, Incomplete: true, Suite: e.Package})
	}
	culpritKnown := p.crash != "" && p.testFailed && !strings.HasPrefix(p.crash, "panic: test timed out")
	byEarlierTest := strings.Contains(p.crash, " in goroutine after ")
	r.close(e.Package, func(t *goTest) Outcome {
		if t.paused || byEarlierTest || culpritKnown && t.output.rank < complaint {
			return Interrupted
		}
		return Failed
	})
}

// cutOff closes a package whose last event is missing.
func (r *goReader) cutOff(name string) {
	p := r.packages[name]
	if p == nil {
		return
	}
	r.settle(name)
	// A test binary that is run through test2json has no name and may have no end.
	if name != "" && p.started || len(p.running) > 0 || p.crash != "" {
		r.notes.add(Note{Text: "the report is cut off (truncated) before " + label(name) + " ends", Incomplete: true})
	}
	p.crash = cmp.Or(p.crash, "the report ends before the test does")
	r.close(name, func(*goTest) Outcome { return Interrupted })
}

// close ends a package, and with it the tests that are still running.
func (r *goReader) close(name string, outcome func(*goTest) Outcome) {
	p := r.open(name)
	for _, test := range slices.Sorted(maps.Keys(p.running)) {
		t := p.running[test]
		r.emit(Execution{
			Test: Test{Suite: name, Name: test}, Outcome: outcome(t),
			Message: cmp.Or(p.crash, t.output.message, "the test never ended"), Place: t.output.place, Seed: p.seed,
		})
	}
	r.running -= len(p.running)
	delete(r.packages, name)
}

func (r *goReader) testEvent(e goEvent) {
	p := r.open(e.Package)
	t := p.running[e.Test]
	if p.started = true; strings.HasPrefix(e.Test, "Benchmark") && e.Action != "fail" {
		return
	}
	switch e.Action {
	case "run":
		switch {
		case t == nil:
		case t.result != "":
			r.endTest(p, t, goEvent{Action: t.result, Package: e.Package, Test: e.Test})
		default:
			r.notes.add(Note{Text: label(e.Package) + ": a test starts again before it has ended, so a result is missing", Incomplete: true})
			r.emit(Execution{Test: Test{Suite: e.Package, Name: e.Test}, Outcome: Interrupted, Message: "the test never ended"})
			r.running--
		}
		p.running[e.Test] = &goTest{}
		r.running++
	case "pause", "cont":
		if t != nil {
			t.paused = e.Action == "pause"
		}
	case "output":
		if t == nil {
			p.print(&p.output, e.Output)
		} else {
			p.print(&t.output, e.Output)
			t.result = cmp.Or(printedResult(e.Output, e.Test), t.result)
		}
	case "pass":
		p.crash = "" // the process lives, so that was only printed
		r.endTest(p, t, e)
	case "fail", "skip":
		r.endTest(p, t, e)
	}
}

// endTest takes a nil t for a result whose "run" event is missing.
func (r *goReader) endTest(p *goPackage, t *goTest, e goEvent) {
	result := Execution{Test: Test{Suite: e.Package, Name: e.Test}, Seed: p.seed}
	result.Seconds, result.Timed = seconds(strings.Trim(string(e.Elapsed), `"`))
	switch e.Action {
	case "fail":
		result.Outcome, p.testFailed = Failed, true
	case "skip":
		result.Outcome = Skipped
	}
	if t != nil {
		result.Message, result.Place = t.output.message, t.output.place
		delete(p.running, e.Test)
		r.running--
	}
	r.emit(result)
}
