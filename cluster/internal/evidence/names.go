package evidence

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
)

var (
	// stockNames are those of error types that any program throws, and of no one test.
	stockNames = english.NewSet("TypeError ValueError KeyError AssertionError RuntimeError SyntaxError ReferenceError AttributeError IndexError " +
		"AddressSanitizer ThreadSanitizer RangeError OSError ImportError RuntimeException IOException IllegalStateException IllegalArgumentException TestMain TestCase TestPlan")
	testTrouble   = english.NewSet("fail fails failed failing failure failures timeout timed times broke broken red pass passes")
	testKit       = english.NewSet("Util Utils Helper Helpers Base Info Runner Suite Context Data Result Results Framework Node Logger Server Client Manager Harness Env")
	shellHelpers  = []string{"test_expect_", "test_must_", "test_might_", "test_when_", "test_path_", "test_line_", "test_cmp"}
	runtimeFrames = []string{"runtime", "testing.", "panic", "main.main", "reflect.", "net/http.", "sync.", "java.", "jdk.", "sun.", "org.junit", "Object.", "Module.", "process"}
)

func isErrorName(token string) bool {
	const shortest = 8
	switch {
	case len(token) < shortest || !isUpper(token[0]) || stockNames[token]:
		return false
	case strings.HasPrefix(token, "Err"):
		return isUpper(token[3])
	case token == strings.ToUpper(token):
		return strings.HasPrefix(token, "ERR_") || strings.HasPrefix(token, "E_") || strings.HasSuffix(token, "_ERROR") || strings.HasPrefix(token, "ECONN")
	}
	return len(token) > len("Exception") && (strings.HasSuffix(token, "Error") || strings.HasSuffix(token, "Exception"))
}

// isTestName reports whether the token at an offset names a test. One that could
// as well be a type or a helper, as TestInfo or test_grep, must be seen to fail.
func isTestName(line string, at int, token string) bool {
	const prefix = len("test")
	prefixed := len(token) > prefix+2 && (token[:prefix] == "Test" || token[:prefix] == "test")
	if !prefixed || !isUpper(token[prefix]) && token[prefix] != '_' {
		return false
	}
	after := line[at+len(token):]
	hasExtension := len(after) > 1 && after[0] == '.' && isLower(after[1])
	isFile := len(after) > 1 && after[0] == '/' || hasExtension && token[prefix] == '_'
	named := parts(token)
	if isFile || stockNames[token] || testKit[named[len(named)-1]] || slices.ContainsFunc(shellHelpers, func(p string) bool { return strings.HasPrefix(token, p) }) {
		return false
	}
	troubled := len(Symptoms(line)) > 0 || testTrouble.Any(english.Words(line))
	if long := len(named) > 2; token[prefix] != '_' {
		return long || troubled
	} else if long && troubled {
		return true
	}
	next := english.Words(after)
	return strings.HasSuffix(line[:at], "::") || testTrouble.Any(next[:min(len(next), 2)]) || slices.Contains(Symptoms(line), Flake)
}

// frame returns the function in a line of a Go, JavaScript or JVM stack trace,
// unless it is the runtime's.
func frame(line string) string {
	name, isAt := strings.CutPrefix(line, "at ")
	open := strings.LastIndexByte(name, '(')
	hasGoArguments := open > 0 && (strings.Contains(name[open:], "0x") || name[open:] == "(...)")
	if open <= 0 || !strings.HasSuffix(name, ")") || !isAt && !hasGoArguments {
		return ""
	}
	name = strings.TrimSpace(strings.TrimPrefix(name[:open], "async "))
	if strings.Contains(name, " ") || slices.ContainsFunc(runtimeFrames, func(p string) bool { return strings.HasPrefix(name, p) }) {
		return ""
	}
	return name[strings.LastIndexByte(name, '/')+1:]
}

var (
	jobWords = english.NewSet("job suite workflow lane")
	// jobWordEnds pass over most lines without taking them apart.
	jobWordEnds = []string{"ob", "uite", "orkflow", "ane"}
)

// FailedJobs returns the CI jobs and suites that s says have failed, as in
// "job `integration-postgres` failed", and the run that it links to, if any.
func FailedJobs(s string) (jobs []string, run string) {
	if _, after, found := strings.Cut(s, "/actions/runs/"); found {
		run = after[:len(after)-len(strings.TrimLeft(after, "0123456789"))]
	}
	for line := range strings.Lines(s) {
		if !slices.ContainsFunc(jobWordEnds, func(end string) bool { return strings.Contains(line, end) }) {
			continue
		}
		fields := strings.Fields(english.Head(line, maxLine))
		for i, field := range fields {
			if !jobWords[strings.ToLower(strings.TrimRight(field, ":"))] || !testTrouble.Any(english.Words(english.Head(line, maxLine))) {
				continue
			}
			for _, beside := range fields[max(0, i-1):min(len(fields), i+2)] {
				name := strings.Trim(beside, "`\"'.,:()")
				if name != "" && (strings.ContainsAny(beside[:1], "`\"") || strings.ContainsAny(name, "-_")) && len(jobs) < maxMessages {
					jobs = append(jobs, name)
				}
			}
		}
	}
	return jobs, run
}
