package testreport

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/transform"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/timeparse"
)

const (
	maxLabel         = 200 // characters of a name that a note or a Context repeats
	maxHosts         = 10_000
	maxPlatformWords = 4
)

// A junitReader turns elements into executions.
type junitReader struct {
	emit  func(Execution)
	notes notes

	root            string
	isJUnit         bool
	playwright      bool
	firstHost       map[string]string // by suite name
	suites          []suite
	test            *testCase
	problem         *problem
	reruns          hiddenReruns
	summary         Summary
	passedElsewhere bool // the file repeats, with no failure, what JUnit files beside it say

	cases, failures int // so far, to check what headers claim
}

// A suite is an open testsuites or testsuite element.
type suite struct {
	name, file      string
	path            string // the names of this suite and those around it
	host            string
	hostMatters     bool
	pytest          bool
	seed            string
	claimsNoFailure bool

	claimedCases, claimedFailures int
	casesBefore, failuresBefore   int
}

type testCase struct {
	Execution
	reruns, flakes int
	skipReason     string
	// tolerated says that a failure is expected, and does not fail the run.
	tolerated bool
	// standIn says that the case represents its package or file.
	standIn bool
}

// A problem is an open element that tells of a failure.
type problem struct {
	element, message, kind string
	body                   strings.Builder
	seconds                float64
	timed                  bool
	muted                  bool // inside the attempt's own output
}

func readJUnit(in *bufio.Reader, emit func(Execution)) (Summary, error) {
	r := &junitReader{emit: emit, firstHost: map[string]string{}}
	var filter colourFilter
	plain := bufio.NewReader(transform.NewReader(in, &filter))
	err := (&xmlScanner{in: plain, handler: r, notes: &r.notes}).scan()
	if filter.sawEscape {
		r.notes.warn("malformed XML: raw colour codes (the control character ESC) were dropped")
	}
	r.reruns.flush(emit)
	switch cutOff := errors.Is(err, io.ErrUnexpectedEOF); {
	case err != nil && !cutOff:
		return Summary{Notes: r.notes}, err
	case r.root == "":
		return Summary{}, errors.New("the XML is cut off before its first element")
	case otherRoots[r.root] != "" && !r.passedElsewhere:
		return Summary{}, otherFormat(otherRoots[r.root])
	case !r.isJUnit:
		return Summary{}, fmt.Errorf("%w: <%s> holds no JUnit test suite", ErrOtherDocument, r.root)
	case cutOff:
		r.notes.add(Note{Text: "the XML is cut off (truncated), so only the complete test cases are counted", Incomplete: true})
	}
	r.summary.Notes = r.notes
	return r.summary, nil
}

func (r *junitReader) start(name string, attrs attributes) {
	if r.root == "" {
		r.root, r.passedElsewhere = name, name == "testng-results" && attrs.get("failed") == "0"
	}
	if otherRoots[r.root] != "" { // some have elements of the same names
		return
	}
	switch name {
	case "property":
		r.property(attrs.get("name"), attrs.get("value"))
	case "testsuites", "testsuite":
		r.isJUnit = true
		r.startSuite(name, attrs)
	case "testcase":
		r.isJUnit = true
		r.endCase()
		r.startCase(attrs)
	case "failure", "error", "flakyfailure", "flakyerror", "rerunfailure", "rerunerror":
		if r.problem == nil && (r.test != nil || len(r.suites) > 0) {
			r.problem = &problem{element: name, message: attrs.get("message"), kind: attrs.get("type")}
			r.problem.seconds, r.problem.timed = seconds(attrs.get("time"))
		}
	case "skipped":
		if r.test != nil {
			r.skip(attrs.line("type"), attrs.line("message"))
		}
	case "system-out", "system-err":
		if r.problem != nil {
			r.problem.muted = true
		}
	}
}

func (r *junitReader) property(name, value string) {
	switch name {
	case "os.name", "os.arch", "go.version":
		for _, word := range Platform(value) {
			if !strings.HasPrefix(word, "go") && !slices.Contains(r.summary.Platform, word) && len(r.summary.Platform) < maxPlatformWords {
				r.summary.Platform = append(r.summary.Platform, word)
			}
		}
	case "seed", "random_seed", "randomly_seed", "randomly-seed":
		if len(r.suites) > 0 {
			r.suites[len(r.suites)-1].seed = asSeed(value)
		}
	}
}

// neverRan are the reasons for which CTest calls a test skipped that could not be started.
var neverRan = []string{
	"Unable to find executable", "Required Files Missing", "Fixture dependency failed",
	"Failed to start", "Failed to change working directory", "Process not started",
}

func (r *junitReader) skip(kind, reason string) {
	c := r.test
	c.skipReason = oneLine(kind + " " + reason)
	c.tolerated = kind == "todo" || r.innermost().claimsNoFailure
	if slices.Contains(neverRan, reason) {
		r.notes.add(Note{Text: fmt.Sprintf("the test %q never ran: %s", escape.Shorten(c.Name, maxLabel), reason), Incomplete: true})
	}
	if c.Outcome == Passed {
		c.Outcome = Skipped
	}
}

func (r *junitReader) end(name string) {
	switch {
	case otherRoots[r.root] != "":
	case name == "testsuites", name == "testsuite":
		r.endSuite()
	case name == "testcase":
		r.endCase()
	case r.problem != nil && name == r.problem.element:
		r.endProblem()
	case r.problem != nil && strings.HasPrefix(name, "system-"):
		r.problem.muted = false
	}
}

func (r *junitReader) wantsText() bool {
	return r.problem != nil && !r.problem.muted && r.problem.body.Len() < maxValue
}

func (r *junitReader) characters(text string) { r.problem.body.WriteString(text) }

func (r *junitReader) innermost() suite {
	if len(r.suites) == 0 {
		return suite{}
	}
	return r.suites[len(r.suites)-1]
}

func (r *junitReader) startSuite(element string, attrs attributes) {
	count := func(name string) int {
		n, _ := strconv.Atoi(attrs.get(name)) // what is no number claims nothing
		return n
	}
	s, name := r.innermost(), escape.Shorten(attrs.line("name"), maxLabel)
	s.claimedCases, s.claimedFailures = count("tests"), count("failures")+count("errors")
	s.claimsNoFailure = attrs.get("failures") == "0" && s.claimedFailures == 0
	s.seed = cmp.Or(asSeed(attrs.get("random_seed")), s.seed)
	if r.summary.Started.IsZero() && attrs.get("timestamp") != "" {
		r.summary.Started, _, _ = timeparse.Parse(attrs.get("timestamp")) // the order of reports can do without
	}
	s.casesBefore, s.failuresBefore = r.cases, r.failures
	s.pytest = s.pytest || name == "pytest" || name == "pytest tests"
	if element == "testsuites" {
		r.playwright = slices.ContainsFunc(attrs, func(a attribute) bool { return a.name == "id" })
		r.suites = append(r.suites, s)
		return
	}
	s.name, s.path = cmp.Or(name, s.name), join(s.path, name)
	if in := attrs.line("package"); !strings.Contains(s.path, in) {
		s.path = join(escape.Shorten(in, maxLabel), s.path)
	}
	s.file = cmp.Or(attrs.get("file"), attrs.get("filepath"), s.file)
	// A hostname is most often a machine, which does not make another test.
	// Playwright puts the browser there.
	if s.host = escape.Shorten(attrs.get("hostname"), maxLabel); s.host != "" {
		first, seen := r.firstHost[name]
		if !seen && len(r.firstHost) < maxHosts {
			r.firstHost[name] = s.host
		}
		s.hostMatters = seen && first != s.host || r.playwright && isScript(name)
	}
	r.suites = append(r.suites, s)
}

func (r *junitReader) endSuite() {
	r.reruns.flush(r.emit)
	s := r.innermost()
	r.suites = r.suites[:len(r.suites)-1]
	label := "the header"
	if s.name != "" {
		label = fmt.Sprintf("the header of suite %q", s.name)
	}
	switch {
	case s.claimedCases > 0 && r.cases == s.casesBefore:
		r.notes.add(Note{Text: fmt.Sprintf("%s claims %d tests, but there are no test cases", label, s.claimedCases), Incomplete: true})
	case s.claimedFailures > 0 && r.failures == s.failuresBefore:
		r.notes.add(Note{Text: fmt.Sprintf("%s claims %d failures or errors, but no test case shows one", label, s.claimedFailures), Incomplete: true})
	default:
		return
	}
	r.cases, r.failures = r.cases+1, r.failures+1 // the suites around it need not say it again
}

func (r *junitReader) startCase(attrs attributes) {
	s := r.innermost()
	test := Test{Name: attrs.line("name"), File: cmp.Or(attrs.get("file"), s.file), Context: s.path}
	test.Suite = cmp.Or(attrs.line("classname"), attrs.line("class"))
	// gotestsum and go-junit-report tell so of a package that failed outside its tests.
	standIn := test.Suite == "" && test.Name == "TestMain" || test.Name == "[build failed]" || test.Name == "[setup failed]"
	if test.Name == "" && test.Suite == "" && s.pytest {
		r.notes.add(Note{Text: "pytest was interrupted, so later tests did not run", Incomplete: true})
	}
	if test.Name == "" && test.Suite == "" { // nothing shows two such cases to be one test
		test.Name = fmt.Sprintf("(unnamed case %d)", r.cases+1)
	}
	if test.Name = cmp.Or(test.Name, "(unnamed)"); test.Suite == "" || test.Suite == test.Name {
		test.Suite = s.name
	}
	if test.Context == test.Suite {
		test.Context = ""
	}
	if s.hostMatters {
		test.Context = join(test.Context, s.host)
	}
	r.test = &testCase{Execution: Execution{Test: test, Seed: s.seed}, standIn: standIn}
	r.test.Seconds, r.test.Timed = seconds(attrs.get("time"))
	r.test.Place.Line, _ = strconv.Atoi(attrs.get("line")) // most runners give none
	for _, name := range []string{"status", "result"} {
		switch strings.ToLower(attrs.get(name)) {
		case "disabled", "skipped", "skip", "notrun", "ignored", "pending", "suppressed":
			r.test.Outcome = Skipped
		case "failed", "fail", "failure", "error", "errored", "timeout", "timedout", "crashed":
			r.test.Outcome = Failed
		case "aborted", "interrupted", "cancelled", "canceled":
			r.test.Outcome = Interrupted
		}
	}
}

// seconds reads a time, in which a comma parts thousands only beside a point.
func seconds(s string) (float64, bool) {
	point := "."
	if strings.Contains(s, ".") {
		point = ""
	}
	n, err := strconv.ParseFloat(strings.ReplaceAll(s, ",", point), 64)
	return n, err == nil && n >= 0
}

func (r *junitReader) endProblem() {
	p := r.problem
	r.problem = nil
	r.failures++
	if r.test == nil || r.test.standIn || p.message == "Build error" {
		name := r.innermost().name
		why := cmp.Or(junitMessage(p, ""), oneLine(p.body.String()))
		r.notes.add(Note{Text: fmt.Sprintf("suite %q failed outside its tests: %s", name, why), Incomplete: true, Suite: name})
		r.test, r.cases = nil, r.cases+1 // the case is no test
		return
	}
	attempt := Execution{Test: r.test.Test, Outcome: Failed, Message: junitMessage(p, r.test.Name), Seed: r.test.Seed}
	attempt.Place = cmp.Or(r.test.placeIn(p.body.String()), r.test.placeIn(p.message), r.test.Place)
	if r.test.IsGo() && strings.HasPrefix(attempt.Message, "panic: ") {
		r.notes.add(Note{Text: label(r.test.Suite) + " stopped early, so later tests did not run: " + attempt.Message, Incomplete: true})
	}
	switch {
	case strings.HasPrefix(p.element, "flaky"):
		r.test.flakes++
	case strings.HasPrefix(p.element, "rerun"):
		r.test.reruns++
	default: // however many of these a case has, it is one attempt
		if r.test.Outcome = Failed; r.test.Message == "" {
			r.test.Message, r.test.Place = attempt.Message, attempt.Place
		}
		return
	}
	attempt.Seconds, attempt.Timed = p.seconds, p.timed
	r.emit(attempt)
}

func (r *junitReader) endCase() {
	test := r.test
	if test == nil {
		return
	}
	r.test, r.problem = nil, nil
	r.cases++
	if test.Outcome == Failed || test.Outcome == Interrupted {
		r.failures++
	}
	if test.tolerated && test.Outcome == Failed {
		test.Outcome = Skipped
	}
	if test.Outcome == Passed && test.reruns > 0 && test.flakes == 0 {
		r.notes.warn(fmt.Sprintf("ambiguous: %q has rerun failures but no final failure, so its last attempt is counted as a pass",
			escape.Shorten(test.Name, maxLabel)))
	}
	if warning := r.reruns.add(test, r.innermost().pytest, r.emit); warning != "" {
		r.notes.warn(warning)
	}
}

func join(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + " > " + inner
}
