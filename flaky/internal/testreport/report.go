// Package testreport streams the executions in JUnit XML and in the output of
// go test -json, wherever they are kept.
package testreport

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/escape"
)

// An Outcome is how one attempt ended.
type Outcome int

// The outcomes.
const (
	Passed Outcome = iota
	Failed
	Skipped
	// Interrupted is a failure that says nothing about the test itself: the
	// report ended, or the process died while the test waited for its turn.
	Interrupted
)

// A Test is what tells one test from another. A history stores it.
type Test struct {
	Suite string `json:"suite"` // a class, a file or a Go package
	Name  string `json:"name"`
	File  string `json:"file,omitempty"`
	// Context is what else the report says: enclosing suites and the browser.
	Context string `json:"context,omitempty"`
}

// Mapped returns t with each of its names changed.
func (t Test) Mapped(change func(string) string) Test {
	return Test{change(t.Suite), change(t.Name), change(t.File), change(t.Context)}
}

// An Execution is one attempt of one test.
type Execution struct {
	Test
	Outcome Outcome
	Message string // why it failed, in one line
	Place   Place  // where it failed
	Seed    string // of the order of tests, if that was random
	Seconds float64
	Timed   bool // Seconds is known
}

// A Summary is what a report says beside its executions.
type Summary struct {
	Notes    []Note
	Started  time.Time // zero if unknown
	Platform []string  // such as "linux", if it says
	// Cached holds the Go packages whose passes were only replayed from go test's cache.
	Cached map[string]bool
}

// A Note is trouble met in a report.
type Note struct {
	Text string
	// Incomplete means that results are missing, or that something other than
	// a test failed.
	Incomplete bool
	// Suite names the suite that failed outside its tests, if one did.
	Suite string
}

// Errors that [Read] wraps.
var (
	ErrEmpty     = errors.New("it is empty")
	ErrNotReport = errors.New("not a test report")
	// ErrOtherDocument is for XML or JSON of another kind, such as coverage.
	ErrOtherDocument = fmt.Errorf("%w", ErrNotReport)
	// ErrOtherFormat is for a test report whose results stay unknown.
	ErrOtherFormat = errors.New("which is not read")
)

const (
	bufferSize = 64 << 10
	maxNotes   = 100
)

// Read calls emit for each execution in one report, each test's in order. An
// error may come after some executions.
func Read(r io.Reader, emit func(Execution)) (Summary, error) {
	in, head, err := decoded(r)
	if err != nil {
		return Summary{}, err
	}
	return read(in, head, emit)
}

func read(in *bufio.Reader, head string, emit func(Execution)) (summary Summary, err error) {
	names := stableNames{given: map[Test]string{}, uses: map[Test]int{}}
	named := func(e Execution) {
		e.Name = names.of(e.Test)
		emit(e)
	}
	if len(head) < bufferSize && strings.TrimSpace(head) == "" {
		err = ErrEmpty
	} else if isXML(head) {
		err = readJUnit(in, &summary, named)
	} else if err = readGoTest(in, &summary, named); errors.Is(err, ErrNotReport) {
		err = whatElse(head)
	}
	return summary, err
}

// note keeps each distinct Note, up to a limit.
func (s *Summary) note(note Note) {
	if len(s.Notes) >= maxNotes {
		note = Note{Text: "more trouble of these kinds is not listed", Incomplete: note.Incomplete}
	}
	if !slices.Contains(s.Notes, note) {
		s.Notes = append(s.Notes, note)
	}
}

func (s *Summary) warn(text string) { s.note(Note{Text: text}) }

func (s *Summary) gap(suite, text string) { s.note(Note{Text: text, Incomplete: true, Suite: suite}) }

// clean drops colour codes, byte order marks and surrounding space.
func clean(s string) string {
	return strings.TrimSpace(strings.ReplaceAll(escape.StripANSI(s), "\ufeff", ""))
}

// eachLine calls visit with each line that is not empty, or with its start if it
// is longer than in's buffer. The bytes last until visit returns.
func eachLine(in *bufio.Reader, visit func(line []byte, whole bool) error) error {
	for atStart := true; ; {
		line, err := in.ReadSlice('\n')
		whole := !errors.Is(err, bufio.ErrBufferFull)
		if line = bytes.TrimSuffix(line, []byte("\n")); atStart && len(line) > 0 {
			if err := visit(line, whole); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && whole {
			return err
		}
		atStart = whole
	}
}

// Root returns the top-level test of a Go subtest, and any other name as it is.
func Root(name string) string {
	root, _, _ := strings.Cut(name, "/")
	if isGoTest(root) {
		return root
	}
	return name
}

func isGoTest(name string) bool {
	return !strings.ContainsAny(name, " [(.:") &&
		(strings.HasPrefix(name, "Test") || strings.HasPrefix(name, "Fuzz") || strings.HasPrefix(name, "Benchmark"))
}

// asSeed returns s if it is a whole number, and "" otherwise.
func asSeed(s string) string {
	s = strings.TrimSpace(s)
	if len(s) > len("-18446744073709551615") || strings.Trim(strings.TrimPrefix(s, "-"), "0123456789") != "" {
		return ""
	}
	return s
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
