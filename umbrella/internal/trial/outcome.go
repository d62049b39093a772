package trial

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/mask"
	"github.com/whackamole/whackamole/internal/redact"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

// An Outcome is what one run did.
type Outcome struct {
	Status   int // -1 if a signal ended it
	TimedOut bool
	Output   string // both streams; the middle of a long one is cut
	Elapsed  time.Duration
	// NotFound says that the program could not be found or started.
	NotFound bool

	secrets func() store.Secrets // that the command was given
}

// Passed reports whether the run ended in time with status 0.
func (o Outcome) Passed() bool { return o.Status == 0 && !o.TimedOut }

// Ending says in a few words how the run ended.
func (o Outcome) Ending() string {
	switch {
	case o.TimedOut:
		return "timed out"
	case o.Status < 0:
		return "killed by a signal"
	}
	return fmt.Sprintf("exit status %d", o.Status)
}

var (
	noise = lazy.Regexp(`\[DEBUG-\w+\]|^(?:=== |--- (?:PASS|SKIP)|ok\s|\?\s|PASS$|FAIL(?:\s+\S+\s+[\d.]+s)?$|goroutine \d+ |created by |` +
		`at \S.*:\d+(?::\d+)?\)?$|\S+\.(?:go|s):\d+(?: \+0x\w+.*)?$|[\w./-]+\.[\w.()*\[\]]+\([^"]*\)$)`)
	broken = lazy.Regexp(`(?m)\[(?:build|setup) failed\]|^error: could not compile|\bCOMPILATION ERROR\b|` +
		`errors? during collection|^(?:ModuleNotFound|Import|Indentation)Error\b|Cannot find module|Test suite failed to run|` +
		`^go: (?:-race requires cgo|cannot find main module|go\.mod file not found)|^no Go files in |can't open file|^\S*sh: .*(?:cannot|Can't) open|` +
		`^bash: [^:]+: No such file|No rule to make target|file or directory not found|^ERROR: not found: `)
	ranNothing   = lazy.Regexp(`(?m)no tests to run|\[no test files\]|no tests ran|^Ran 0 tests|^running 0 tests|No tests found`)
	ranSomething = lazy.Regexp(`(?m)^ok +\t\S+\t[^\[\n]*$|^\s*--- (?:PASS|FAIL)|^FAIL|^running [1-9]`)
	skipped      = lazy.Regexp(`(?m)^--- SKIP|^=+ \d+ skipped(?:, \d+ deselected)? in `)
	// telling finds the line that names a failure, best kind first.
	telling = []func() *regexp.Regexp{
		lazy.Regexp(`^(?:panic: |fatal error: |WARNING: DATA RACE)`),
		lazy.Regexp(`^(?:E +)?[\w.]*(?:Error|Exception)(?::|$)`),
		lazy.Regexp(`^\S+_test\.go:<n>: .*\b(?i:want|expected|got)\b`),
		lazy.Regexp(`^\S+\.go:<n>:(?:<n>:)? \S`),
		lazy.Regexp(`(?i)\b(?:error|fatal|assert\w*|panicked|expected|want|refused|timeout)\b`),
		lazy.Regexp(`(?i)\bfail(?:ed|ure|s)?\b|^not ok`),
	}
)

// maxLines is how many lines of each end of an output are masked.
const maxLines = 200

// A Failure is a failed run with all that varies between runs taken out.
type Failure struct {
	// Headline is the masked line that best names it.
	Headline string
	// Key is equal for failures that print the same masked lines, in any order.
	Key string
}

// Failure describes a run that did not pass. Stack frames, tagged lines and
// the lines of passing tests are no part of it.
func (o Outcome) Failure() Failure {
	if o.TimedOut {
		return Failure{Headline: o.Ending(), Key: o.Ending()} // where it was cut off is chance
	}
	lines := strings.Split(o.Redacted(), "\n")
	if len(lines) > 2*maxLines {
		lines = slices.Delete(lines, maxLines, len(lines)-maxLines)
	}
	var masked []string
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" && !noise().MatchString(line) {
			masked = append(masked, mask.Message(line))
		}
	}
	if len(masked) == 0 {
		silent := o.Ending() + " with no message"
		return Failure{Headline: silent, Key: silent}
	}
	headline := masked[len(masked)-1]
	for _, pattern := range telling {
		if i := slices.IndexFunc(masked, pattern().MatchString); i >= 0 {
			headline = masked[i]
			break
		}
	}
	slices.Sort(masked)
	return Failure{Headline: headline, Key: strings.Join(slices.Compact(masked), "\n")}
}

// Shows reports whether the run failed with the symptom in its output, as
// printed or as masked.
func (o Outcome) Shows(symptom string) bool {
	if o.Passed() {
		return false
	}
	stored := redact.Secrets(symptom) // which a symptom has been through if it was stored
	if strings.Contains(o.Output, symptom) || strings.Contains(o.Redacted(), stored) || strings.Contains(o.Failure().Key, stored) {
		return true
	}
	// The symptom may be from a time when a value was not known to be secret.
	plain := Outcome{Status: o.Status, TimedOut: o.TimedOut, Output: o.Output}
	return plain.Redacted() != o.Redacted() && strings.Contains(plain.Failure().Key, stored)
}

// Redacted returns the output without secrets.
func (o Outcome) Redacted() string { return o.Redact(o.Output) }

// Redact removes secrets from anything that the run wrote.
func (o Outcome) Redact(text string) string {
	if o.secrets == nil || text == "" {
		return redact.Secrets(text)
	}
	return o.secrets().Redact(text)
}

// Broken reports whether the run failed before it could test anything, as when
// the code does not compile or the test's file is missing.
func (o Outcome) Broken() bool {
	return o.NotFound || !o.Passed() && broken().MatchString(o.Output)
}

// RanNoTest reports whether a test runner found nothing to run, or skipped it.
func (o Outcome) RanNoTest() bool {
	allSkipped := o.Passed() && skipped().MatchString(o.Output) && !strings.Contains(o.Output, "--- PASS")
	return allSkipped || ranNothing().MatchString(o.Output) && !ranSomething().MatchString(o.Output)
}

// Excerpt returns the start and the end of the output, safe to print.
func (o Outcome) Excerpt() string {
	const eachEnd, width = 12, 300
	lines := strings.Split(strings.Trim(o.Redacted(), "\n"), "\n")
	if len(lines) > 2*eachEnd+1 {
		lines = slices.Replace(lines, eachEnd, len(lines)-eachEnd, "[…]")
	}
	for i, line := range lines {
		lines[i] = escape.Shorten(line, width)
	}
	return escape.Lines(strings.Join(lines, "\n"))
}

// Summary says on one line how a failed run ended and what it complained of.
func (o Outcome) Summary() string {
	headline := o.Failure().Headline
	if strings.HasPrefix(headline, o.Ending()) {
		return headline
	}
	for line := range strings.Lines(o.Excerpt()) {
		if mask.Message(line) == headline {
			headline = strings.TrimSpace(line)
			break
		}
	}
	return o.Ending() + ": " + escape.Shorten(headline, 200)
}
