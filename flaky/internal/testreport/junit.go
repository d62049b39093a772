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
	*Summary
	xml    xmlScanner
	reruns hiddenReruns

	isJUnit, playwright bool
	firstHost           map[string]string // by suite name
	lines               map[Test][]int    // on which the latest cases were declared
	remembered          int               // cases in lines
	test                *testCase         // that is open
	cases, failures     int               // so far, to check what headers claim
}

// A suite is what a testsuites or testsuite element gives the cases in it.
type suite struct {
	name, file, seed string
	path             string // the names of this suite and those around it
	host             string // if that tells tests apart
	isOpen, pytest   bool
	claimsNoFailure  bool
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

func readJUnit(in *bufio.Reader, summary *Summary, emit func(Execution)) error {
	plain := &colourFilter{in: in}
	r := &junitReader{Summary: summary, reruns: hiddenReruns{emit: emit, earlier: map[Test][]*testCase{}}, firstHost: map[string]string{}, lines: map[Test][]int{}}
	r.xml = xmlScanner{Summary: summary, in: bufio.NewReader(plain)}
	root, outside := "", &suite{}
	for e := range r.xml.inside(element{}, nil) {
		if root == "" && otherRoots[e.name] != "" { // some have elements of the same names
			if e.name == "testng-results" && e.get("failed") == "0" { // it only repeats the JUnit files beside it
				return fmt.Errorf("%w: <%s> holds no JUnit test suite", ErrOtherDocument, e.name)
			}
			return otherFormat(otherRoots[e.name])
		}
		root = cmp.Or(root, e.name)
		r.read(e, outside)
	}
	if plain.sawEscape {
		r.warn("malformed XML: raw colour codes (the control character ESC) were dropped")
	}
	r.reruns.flush()
	switch {
	case !errors.Is(r.xml.err, io.EOF):
		return r.xml.err
	case root == "":
		*summary = Summary{}
		return errors.New("the XML is cut off before its first element")
	case !r.isJUnit:
		*summary = Summary{}
		return fmt.Errorf("%w: <%s> holds no JUnit test suite", ErrOtherDocument, root)
	case r.xml.inTag || len(r.xml.open) > 0:
		r.gap("", "the XML is cut off (truncated), so only the complete test cases are counted")
	}
	return nil
}

func (r *junitReader) read(e element, s *suite) {
	switch e.name {
	case "property":
		r.property(e.get("name"), e.get("value"), s)
	case "testsuites", "testsuite":
		r.readSuite(e, r.newSuite(e, *s))
	case "testcase":
		r.endCase(s) // one whose end tag is missing
		if r.test = r.newCase(e, s); r.readAll(e, s) {
			r.endCase(s)
		}
	case "failure", "error", "flakyfailure", "flakyerror", "rerunfailure", "rerunerror":
		if r.test != nil || s.isOpen {
			r.readFailure(e, s)
		}
	case "testfunction": // Qt Test calls a whole program a test case
		r.gap("", otherFormat("Qt Test").Error())
		r.test = nil
	case "skipped":
		if r.test != nil {
			r.skip(e.line("type"), e.line("message"), s)
		}
	}
}

// readAll reads what is in a suite or a case, and reports whether that is whole.
func (r *junitReader) readAll(parent element, s *suite) bool {
	r.isJUnit = true
	for e := range r.xml.inside(parent, nil) {
		r.read(e, s)
	}
	return r.xml.hasEnded(parent)
}

func (r *junitReader) property(name, value string, s *suite) {
	switch name {
	case "os.name", "os.arch", "go.version":
		for _, word := range Platform(value) {
			if !strings.HasPrefix(word, "go") && !slices.Contains(r.Platform, word) && len(r.Platform) < maxPlatformWords {
				r.Platform = append(r.Platform, word)
			}
		}
	case "seed", "random_seed", "randomly_seed", "randomly-seed":
		s.seed = asSeed(value)
	}
}

// newSuite takes the suite around e.
func (r *junitReader) newSuite(e element, s suite) *suite {
	name := escape.Shorten(e.line("name"), maxLabel)
	s.seed = cmp.Or(asSeed(e.get("random_seed")), s.seed)
	s.isOpen, s.pytest = true, s.pytest || name == "pytest" || name == "pytest tests"
	if e.name == "testsuites" {
		r.playwright = slices.ContainsFunc(e.attrs, func(a attribute) bool { return a.name == "id" })
		return &s
	}
	s.name, s.path = cmp.Or(name, s.name), join(s.path, name)
	if in := e.line("package"); !strings.Contains(s.path, in) {
		s.path = join(escape.Shorten(in, maxLabel), s.path)
	}
	s.file = cmp.Or(e.get("file"), e.get("filepath"), s.file)
	// A hostname is most often a machine, which does not make another test.
	// Playwright puts the browser there.
	s.host = escape.Shorten(e.get("hostname"), maxLabel)
	first := cmp.Or(r.firstHost[name], s.host)
	if first != "" && len(r.firstHost) < maxHosts {
		r.firstHost[name] = first
	}
	if isBrowser := r.playwright && isScript(name); s.host == first && !isBrowser {
		s.host = ""
	}
	return &s
}

func (r *junitReader) readSuite(e element, s *suite) {
	claimed := func(name string) int {
		n, _ := strconv.Atoi(e.get(name)) // what is no number claims nothing
		return n
	}
	cases, failures := claimed("tests"), claimed("failures")+claimed("errors")
	s.claimsNoFailure = e.get("failures") == "0" && failures == 0
	if r.Started.IsZero() && e.get("timestamp") != "" {
		r.Started, _, _ = timeparse.Parse(e.get("timestamp")) // the order of reports can do without
	}
	casesBefore, failuresBefore, header := r.cases, r.failures, "the header"
	if s.name != "" {
		header = fmt.Sprintf("the header of suite %q", s.name)
	}
	whole := r.readAll(e, s)
	r.reruns.flush()
	switch {
	case whole && cases > 0 && r.cases == casesBefore:
		r.gap("", fmt.Sprintf("%s claims %d tests, but there are no test cases", header, cases))
	case whole && failures > 0 && r.failures == failuresBefore:
		r.gap("", fmt.Sprintf("%s claims %d failures or errors, but no test case shows one", header, failures))
	default:
		return
	}
	r.cases, r.failures = r.cases+1, r.failures+1 // the suites around it need not say it again
}

func (r *junitReader) newCase(e element, s *suite) *testCase {
	c := &testCase{Execution: Execution{Seed: s.seed}}
	c.Test = Test{Suite: cmp.Or(e.line("classname"), e.line("class")), Name: e.line("name"), File: cmp.Or(e.get("file"), s.file), Context: s.path}
	// gotestsum and go-junit-report tell so of a package that failed outside its tests.
	c.standIn = c.Suite == "" && c.Name == "TestMain" || c.Name == "[build failed]" || c.Name == "[setup failed]"
	if c.Name == "" && c.Suite == "" { // nothing shows two such cases to be one test
		if c.Name = fmt.Sprintf("(unnamed case %d)", r.cases+1); s.pytest {
			r.gap("", "pytest was interrupted, so later tests did not run")
		}
	}
	if c.Name = cmp.Or(c.Name, "(unnamed)"); c.Suite == "" || c.Suite == c.Name {
		c.Suite = s.name
	}
	if c.Context == c.Suite {
		c.Context = ""
	}
	c.Context = join(c.Context, s.host)
	c.Seconds, c.Timed = seconds(e.get("time"))
	if c.Place.Line, _ = strconv.Atoi(e.get("line")); c.Place.Line > 0 { // most runners give none
		r.numberNamesake(c)
	}
	for _, name := range []string{"status", "result"} {
		switch strings.ToLower(e.get(name)) {
		case "disabled", "skipped", "skip", "notrun", "ignored", "pending", "suppressed":
			c.Outcome = Skipped
		case "failed", "fail", "failure", "error", "errored", "timeout", "timedout", "crashed":
			c.Outcome = Failed
		case "aborted", "interrupted", "cancelled", "canceled":
			c.Outcome = Interrupted
		}
	}
	return c
}

// numberNamesake tells apart the tests of one name that a report puts on different lines.
func (r *junitReader) numberNamesake(c *testCase) {
	const maxRemembered = 10_000
	if r.remembered++; r.remembered > maxRemembered {
		r.lines, r.remembered = map[Test][]int{}, 0
	}
	if !slices.Contains(r.lines[c.Test], c.Place.Line) {
		r.lines[c.Test] = append(r.lines[c.Test], c.Place.Line)
	}
	if i := slices.Index(r.lines[c.Test], c.Place.Line); i > 0 {
		c.Name += " #" + strconv.Itoa(i+1)
	}
}

// neverRan are the reasons for which CTest calls a test skipped that could not be started.
var neverRan = []string{
	"Unable to find executable", "Required Files Missing", "Fixture dependency failed",
	"Failed to start", "Failed to change working directory", "Process not started",
}

func (r *junitReader) skip(kind, reason string, s *suite) {
	c := r.test
	c.skipReason, c.tolerated = oneLine(kind+" "+reason), kind == "todo" || s.claimsNoFailure
	if slices.Contains(neverRan, reason) {
		r.gap("", fmt.Sprintf("the test %q never ran: %s", escape.Shorten(c.Name, maxLabel), reason))
	}
	if c.Outcome == Passed {
		c.Outcome = Skipped
	}
}

func (r *junitReader) readFailure(e element, s *suite) {
	var text strings.Builder
	for inner := range r.xml.inside(e, &text) {
		if inner.name == "testcase" { // end tags are missing
			r.read(inner, s)
		} else if strings.HasPrefix(inner.name, "system-") { // the attempt's own output
			r.readAll(inner, s)
		}
	}
	if !r.xml.hasEnded(e) {
		return
	}
	r.failures++
	c, body, message := r.test, text.String(), e.get("message")
	if c == nil || c.standIn || message == "Build error" {
		r.gap(s.name, fmt.Sprintf("suite %q failed outside its tests: %s", s.name, cmp.Or(junitMessage(e, body, ""), oneLine(body))))
		r.test, r.cases = nil, r.cases+1 // the case is no test
		return
	}
	attempt := Execution{Test: c.Test, Outcome: Failed, Message: junitMessage(e, body, c.Name), Seed: c.Seed}
	attempt.Place = cmp.Or(c.placeIn(body), c.placeIn(message), c.Place)
	attempt.Seconds, attempt.Timed = seconds(e.get("time"))
	if c.IsGo() && strings.HasPrefix(attempt.Message, "panic: ") {
		r.gap("", label(c.Suite)+" stopped early, so later tests did not run: "+attempt.Message)
	}
	switch {
	case strings.HasPrefix(e.name, "flaky"):
		c.flakes++
	case strings.HasPrefix(e.name, "rerun"):
		c.reruns++
	default: // however many of these a case has, it is one attempt
		if c.Outcome = Failed; c.Message == "" {
			c.Message, c.Place = attempt.Message, attempt.Place
		}
		return
	}
	r.reruns.emit(attempt)
}

func (r *junitReader) endCase(s *suite) {
	c := r.test
	if c == nil {
		return
	}
	r.test, r.cases = nil, r.cases+1
	if c.Outcome == Failed || c.Outcome == Interrupted {
		r.failures++
	}
	if c.tolerated && c.Outcome == Failed {
		c.Outcome = Skipped
	}
	if c.Outcome == Passed && c.reruns > 0 && c.flakes == 0 {
		r.warn(fmt.Sprintf("ambiguous: %q has rerun failures but no final failure, so its last attempt is counted as a pass", escape.Shorten(c.Name, maxLabel)))
	}
	if r.reruns.add(c, s.pytest) {
		r.warn("a test is listed more than once: its earlier empty (pytest) or skipped (TestNG) cases " +
			"are counted as failed attempts, which is how those runners record reruns")
	}
}

func join(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + " > " + inner
}
