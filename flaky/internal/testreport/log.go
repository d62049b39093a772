package testreport

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// ReadFailed calls found with the common name of each suite that fails in a
// report or in a CI job's log, perhaps more than once.
func ReadFailed(r io.Reader, found func(suite string)) error {
	in, head, err := decoded(r)
	if err != nil {
		return err
	}
	if isEvents := strings.HasPrefix(clean(head), "{") && strings.Contains(head, `"Action"`); !isEvents && !isXML(head) {
		return readLog(in, found)
	}
	summary, err := read(in, head, func(e Execution) {
		if e.Outcome == Failed {
			found(e.commonName())
		}
	})
	for _, note := range summary.Notes {
		if note.Suite != "" {
			found(note.Suite)
		}
	}
	return err
}

// A logRule finds a failing suite, as its first group, in a line of a log.
type logRule struct {
	pattern *regexp.Regexp
	name    func(group string) string
}

var logRules = sync.OnceValue(func() []logRule {
	const (
		goTest = `((?:Test|Fuzz|Example|Benchmark)[\pL\pN_]*)`
		script = `([\w@~./\\\[\]-]+\.(?:[cm]?[jt]sx?|py|rb|sh|bash|bats|t))`
		class  = `((?:[a-z]\w*\.)*[A-Z][\w$]*)`
	)
	rule := func(pattern string, name func(string) string) logRule {
		return logRule{regexp.MustCompile(pattern), name}
	}
	module := func(name string) string { return Test{Suite: name}.commonName() }
	return []logRule{
		rule(`--- FAIL: `+goTest, slashed),
		rule(`^=== FAIL: (?:\S+ )?`+goTest, slashed), // gotestsum
		rule(`"Action": ?"fail".*"Test": ?"`+goTest, slashed),
		rule(`^FAIL\s+(\S+) \[(?:build|setup) failed\]`, slashed),
		rule(`^(?:\[gw\d+\] (?:\[ *\d+%\] )?)?(?:FAILED|ERROR|RERUN) (\S+\.py)(?:::| - |$)`, slashed), // pytest
		rule(`^(\S+\.py)::.* (?:FAILED|ERROR|RERUN)(?: |$)`, slashed),
		rule(`^(?:FAIL|ERROR): test\w* \(([\w.]+)\)`, module), // unittest
		// Jest and Vitest, under a monorepo's prefix too, and shell suites.
		rule(`(?:^|: +)(?:\[?FAIL(?:ED)?\]?:?|✗|✘|❌|not ok(?: \d+)?(?: -)?) +(?:\S+ +)?`+script+`(?:$|[ :])`, slashed),
		rule(`^`+script+`[ .:]+\[?FAIL(?:ED)?\]?(?:$|[ :])`, slashed),
		rule(`^(?:✘ +\d+|\d+\)) (?:\[[^\]]+\] › )?`+script+`:\d+:\d+ › `, slashed), // Playwright
		rule(`^rspec '?(\S+\.rb)[:\[]`, slashed),
		rule(`in test file (\S+\.bats), line`, slashed),
		rule(`^(\S+) +\(Wstat: .* Failed: [1-9]`, slashed),                 // prove
		rule(`<<< (?:FAILURE|ERROR)! -+ in `+class, simpleClass),           // Maven
		rule(`^`+class+` > .+ FAILED$`, simpleClass),                       // Gradle
		rule(`^test (\S+) \.\.\. FAILED$`, slashed),                        // Cargo
		rule(`^\d+ - (\S+) \((?:Failed|Timeout|SEGFAULT)\)`, slashed),      // CTest
		rule(`^FAIL(?:ED)?: +(\pL\w*[-_][\w-]+)(?: \([^)]*\))?$`, slashed), // Automake and its like
	}
})

var (
	// failureMarks spare most lines the rules.
	failureMarks = []string{"FAIL", "ERROR", "RERUN", "Failed", `"fail"`, "not ok", "✗", "✘", "❌", " › ", "rspec ", "test file", "(Timeout)", "SEGFAULT"}

	// logPrefix is the time that Actions puts before a line, with the job and
	// step that the gh program puts before that.
	logPrefix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[^\t]*\t[^\t]*\t)?\d{4}-\d\d-\d\dT[\d:.]+Z ?`)
	})
)

func readLog(in *bufio.Reader, found func(string)) error {
	const longestLine = 2048
	var (
		inScript  bool // Actions first shows the script of a step
		inTimeout bool // Go lists the tests that were running when time ran out
	)
	return eachLine(in, func(raw []byte, _ bool) error {
		line := string(raw[:min(len(raw), longestLine)])
		marked := slices.ContainsFunc(failureMarks, func(mark string) bool { return strings.Contains(line, mark) })
		if !marked && !inTimeout && !strings.Contains(line, "group]") && !strings.Contains(line, "running tests:") {
			return nil
		}
		line = clean(strings.TrimPrefix(logPrefix().ReplaceAllString(clean(line), ""), "##[error]"))
		name, _, timed := strings.Cut(line, " (")
		if inTimeout && timed && isGoTest(Root(name)) {
			found(Root(name))
			return nil
		}
		inTimeout = line == "running tests:"
		if hasPrefix(line, "##[group]", "##[endgroup]") {
			inScript = strings.HasPrefix(line, "##[group]Run ")
		}
		// A step's own group may be called "Run tests", but only a script has this colour.
		if inScript && bytes.Contains(raw, []byte("[36;1m")) || strings.HasPrefix(line, "##[group]Run ") {
			return nil
		}
		if suite := failedSuite(strings.TrimPrefix(line, "##[group]")); suite != "" {
			found(suite)
		}
		return nil
	})
}

func failedSuite(line string) string {
	if strings.Contains(strings.ToLower(line), " # todo") { // TAP's expected failure
		return ""
	}
	for _, rule := range logRules() {
		if match := rule.pattern.FindStringSubmatch(line); match != nil {
			return rule.name(match[1])
		}
	}
	return ""
}
