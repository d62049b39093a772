package testreport

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/whackamole/whackamole/internal/escape"
)

const (
	maxMessage      = 300 // characters
	maxMessageLines = 3
)

// junitMessage returns the words of a failure, without its stack.
func junitMessage(failure element, text, testName string) string {
	message, body := failure.get("message"), clean(text)
	if _, raised, found := strings.Cut(message, "\nE   "); found { // a whole pytest traceback
		raised, _, _ = strings.Cut(raised, "\n")
		return oneLine(raised)
	}
	switch strings.ToLower(message) {
	case "", "failed", "failure", "error", "test failed", "test failure":
	default:
		// Playwright's message only repeats the test's place and title.
		if testName == "" || !strings.HasSuffix(message, " "+testName) || !strings.Contains(body, "Error:") {
			return opening(message, testName)
		}
		_, rest, _ := strings.Cut(body, "Error:")
		return opening("Error:"+rest, testName)
	}
	if strings.HasPrefix(body, "=== ") || strings.Contains(body, "_test.go:") {
		var output goOutput
		for line := range strings.Lines(body) {
			output.add(line)
		}
		return output.message
	}
	return opening(cmp.Or(body, failure.get("type")), testName)
}

// opening joins the first lines of text that say what went wrong, up to where a
// stack or a diff starts.
func opening(text, testName string) string {
	var kept []string
	heading := ""
	for line := range strings.Lines(afterTraceback(text)) {
		line = strings.TrimSpace(line)
		if len(kept) == maxMessageLines || len(kept) > 0 && startsStack(line) {
			break
		}
		switch {
		case line == "":
		case len(kept) == 0 && isHeading(line, testName):
			heading = line
		default:
			kept = append(kept, line)
		}
	}
	return oneLine(cmp.Or(strings.Join(kept, " "), heading))
}

// afterTraceback returns what Python's last traceback in text ends with, or all
// of text if it starts with none.
func afterTraceback(text string) string {
	const traceback = "Traceback (most recent call last):"
	if !strings.HasPrefix(text, traceback) {
		return text
	}
	rest := text[strings.LastIndex(text, traceback)+len(traceback):]
	for line := range strings.Lines(rest) {
		if rest = rest[len(line):]; strings.TrimSpace(line) != "" && !isSpace(line[0]) && !strings.HasPrefix(line, `File "`) {
			return line + rest
		}
	}
	text = strings.TrimSpace(text) // all is indented, or nothing is
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// place matches a line that is only a path and a line number.
var place = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w:)?[^:]*[/\\][^:]+\.\w+(:\d+)+$`) })

func isPlace(line string) bool {
	return !strings.Contains(line, " ") && place().MatchString(line)
}

func startsStack(line string) bool {
	return hasPrefix(line, "at ", "+ ", "File \"", "Stacktrace:", "Call log:", "# ./", "❯ ", "Traceback (") || isPlace(line)
}

// isHeading reports whether a line says only which test failed, or where. Tests
// that fail for one reason differ in it.
func isHeading(line, testName string) bool {
	names := func(separator string) bool {
		class, rest, found := strings.Cut(line, separator+testName)
		return found && !strings.Contains(class, " ") && (rest == "" || rest == ":" || hasPrefix(rest, " [", " ("))
	}
	return line == "Failure:" || line == "Error:" || isPlace(line) ||
		names("::") || names("#") || // PHPUnit, Minitest
		strings.HasPrefix(line, "thread '") && strings.Contains(line, " panicked at ") && strings.HasSuffix(line, ":") // Rust
}

// oneLine returns a copy, which does not keep a whole stack in memory.
func oneLine(s string) string {
	return strings.Clone(strings.Join(strings.Fields(escape.Shorten(s, maxMessage)), " "))
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// How likely a line of a Go test's output is to be the reason for its failure.
// The output does not tell t.Log from t.Error.
const (
	printed = iota + 1
	logged
	complaint
	assertion
	crash
)

// goOutput picks the reason for a failure from a Go test's output.
type goOutput struct {
	message          string
	rank             int
	place, lastPlace Place // of the message, and of the latest line that had one
	follow           int   // how many more lines belong to the message
}

func (o *goOutput) add(line string) {
	line = clean(line)
	at, text, located := cutLocation(line)
	if located {
		o.lastPlace = at
	} else if o.rank == crash && o.place.File == "" && strings.Contains(line, "_test.go:") {
		o.place = findPlace(line, isGoTestFile) // a frame of the stack
	}
	switch {
	case line == "", hasPrefix(line, "=== ", "--- ", "FAIL\t", "exit status ", "coverage: ", "ok  \t"), line == "FAIL", line == "PASS":
		o.follow = 0
	case hasPrefix(line, "panic: ", "fatal error: ", "WARNING: DATA RACE"):
		line, _, _ = strings.Cut(line, " [recovered")
		o.offer(crash, line)
	case strings.HasPrefix(line, "Error:  "): // testify
		o.offer(assertion, strings.TrimPrefix(line, "Error:"))
	case located && soundsWrong(text):
		o.offer(complaint, text)
	case located:
		o.offer(logged, text)
	case o.follow > 0 && !hasPrefix(line, "Test:", "Diff:", "Messages:", "Error Trace:"):
		o.message, o.follow = oneLine(o.message+" "+line), o.follow-1
	default:
		o.offer(printed, line)
	}
}

// offer keeps the first crash or assertion, and else the last line of the best
// rank, since a test most often stops at its failure.
func (o *goOutput) offer(rank int, text string) {
	o.follow = 0
	if rank < o.rank || rank == o.rank && (rank >= assertion || rank == printed) {
		return
	}
	if o.message, o.rank, o.place = oneLine(text), rank, o.lastPlace; rank == crash {
		o.place = Place{}
	}
	if o.message == "" || strings.HasSuffix(o.message, ":") {
		o.follow = maxMessageLines - 1
	}
}

// cutLocation takes a leading "name.go:12:" off a line.
func cutLocation(line string) (at Place, text string, found bool) {
	file, rest, _ := strings.Cut(line, ".go:")
	number, text, found := strings.Cut(rest, ":")
	if !found || strings.ContainsAny(file, " \t") {
		return Place{}, line, false
	}
	n, err := strconv.ParseUint(number, 10, 31)
	return Place{file + ".go", int(n)}, text, err == nil
}

func soundsWrong(text string) bool {
	text = strings.ToLower(text[:min(len(text), maxMessage)])
	words := []string{"err", "fail", "want", "expect", "got", "timeout", "timed out", "mismatch", "refused", "cannot", "not "}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
