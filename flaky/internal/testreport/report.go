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

// A Test is what tells one test from another.
type Test struct {
	Suite string // a class, a file or a Go package
	Name  string
	File  string
	// Context is what else the report says: enclosing suites and the browser.
	Context string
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
	in, err := decoded(r)
	if err != nil {
		return Summary{}, err
	}
	return read(in, emit)
}

func read(in *bufio.Reader, emit func(Execution)) (Summary, error) {
	var names stableNames
	named := func(e Execution) {
		e.Name = names.of(e.Test)
		emit(e)
	}
	head, err := in.Peek(bufferSize)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return Summary{}, err
	case err != nil && len(bytes.TrimSpace(head)) == 0:
		return Summary{}, ErrEmpty
	case isXML(head):
		return readJUnit(in, named)
	}
	head = bytes.Clone(head)
	summary, err := readGoTest(in, named)
	if errors.Is(err, ErrNotReport) {
		err = whatElse(head)
	}
	return summary, err
}

// notes collects each distinct Note, up to a limit.
type notes []Note

func (n *notes) add(note Note) {
	if len(*n) >= maxNotes {
		note = Note{Text: "more trouble of these kinds is not listed", Incomplete: note.Incomplete}
	}
	if !slices.Contains(*n, note) {
		*n = append(*n, note)
	}
}

func (n *notes) warn(text string) { n.add(Note{Text: text}) }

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
