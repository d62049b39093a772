// Package language holds one table for each language whose tests are read.
//
// The rules know one spelling: blocks in braces, calls with brackets, "@" before
// an annotation, and the matchers' names that most libraries share. A table says
// how to read its language, respells the idioms that differ, and lists the forms
// of its test libraries. A new language is one file that calls register.
package language

import (
	"slices"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// A Language is the table of a language. Any field but Files may be left out.
type Language struct {
	// These match a path.
	Files         code.Pattern
	TestFiles     code.Pattern // the names by which a runner finds tests
	RunnerFiles   code.Pattern // the configuration of a test runner or a build
	PlatformFiles code.Pattern // are built for one system or processor only

	Syntax code.Syntax

	// Seconds matches the calls whose bare numbers are seconds, and not milliseconds.
	Seconds code.Pattern
	// BareMillis is set if a time is often passed as a number with no name or unit.
	BareMillis bool
	// DefaultTimeouts is set if tests and waits have a timeout unless they are given
	// one, which may follow their callback.
	DefaultTimeouts bool
	// ChecksWithIf is set if tests often compare in an "if" whose block fails.
	ChecksWithIf bool

	// These match a respelled statement, as [code.Shape] writes it.
	Function   code.Pattern // its first group is the name
	Test       code.Pattern // a function or a call that declares one
	NotATest   code.Pattern // the exceptions to Test
	TestMark   code.Pattern // an annotation that makes a test of a function
	Suite      code.Pattern
	FoundSuite code.Pattern // a suite that runners find by its name
	Cases      code.Pattern // an annotation that gives a test its cases
	OnlyTests  code.Pattern // is found only in tests, whatever their path
	Assertion  code.Pattern
	Failure    code.Pattern // fails the test there and then
	Swallow    code.Pattern // discards an error
	Skip       code.Pattern // keeps a test from running or from counting
	Rerun      code.Pattern // has a failed test run again
	Sleep      code.Pattern // a sleep that the name of its call does not give away
	Timeout    code.Pattern // sets the time that a whole test may take
	FakeClock  code.Pattern // time is not real in its block

	// Excludes matches a line, as written, that keeps code from being built.
	Excludes code.Pattern
}

// The forms that the libraries of many languages share.
var (
	assertion = code.AnyOf(
		`^assert\b`, `\b(assert|require)\w*(\.\w+)*\(.*\)`, `\b[eE]xpect(\.(soft|poll)|Async|Thrown)?\(`, `\.(should|Should|Assert|assert_\w+)\b`,
		`^(await )?(\w+\.)?expect[A-Z]\w*\(`, `^(\w+\.)*Assert[A-Z]\w*\(`, `\.(match|percy|compare)\w*(Snapshot|Screenshot)\w*\(`, `\.(must\.|(must|should)[A-Z]\w*\()`, `(^|\))\.(expect|verify)([A-Z]\w*)?\(`,
		`^\.((has|is|contains|doesNot)[A-Z]|(not\.)?to(Be|Have|Equal|Contain|Match|Strict))\w*\(`)
	failure = code.AnyOf(`^(\w+\.)?[fF]ail(f|Now)?\(`, `^(raise|throw new) AssertionError`)
	// swallow is a whole "try" on one line, whose handler at most logs.
	swallow = code.AnyOf(`^try\{.+\}catch(\([^()]*\))?\{((\w+\.)*(?i:log|print\w*|warn\w*|debug|writeline)\([^{}]*\))?\}$`)
	// skip is an annotation or a helper of the project's own.
	skip = code.AnyOf(
		`^@[\w.]*(?i:skip([^p]|$)|xfail|quarantin|known_?(fail|issue|bug)|expected_?fail|only_?(on|if|run)|run_?only|disabled|unstable|broken|awaits_?fix)`, `^@(\w+\.)*(requires|needs)_\w`, `^@.*[(,]Exclude\w*=`,
		`^[sS]kip[:=](true|True|""|.*(GOOS|platform|process\.))`,
		`^(await )?([\w.()]+\.)?([mM]aybe_?)?[sS]kip_?(?i:because|if|on|unless|when|in|test|slow|flaky|under|for|without)\w*\(`)
	rerun = code.AnyOf(`^(@\w+)*@(\w+\.)*([fF]laky\w*|Retry\w*|Rerun\w*)\b`, `\b[mM]ark(As)?Flaky\(`, `^(@|await )?(\w+\.)*[rR]etry_?(?i:test|flaky)\w*\(`)
)

// preprocessor makes branches of #if and #else, and drops the other directives.
var preprocessor = []code.Rewrite{
	code.Replace(`^#if\w*(.*)`, `if($1){`),
	code.Replace(`^#elif(.*)`, `}else if($1){`),
	code.Replace(`^#else$`, `}else{`),
	code.Replace(`^#endif$`, `}`),
	code.Replace(`^#.*`, ``),
}

var all []*Language

func register(l Language) { all = append(all, &l) }

// Of returns the language of the file at path, or nil.
func Of(path string) *Language {
	if i := slices.IndexFunc(all, func(l *Language) bool { return l.Files.In(path) }); i >= 0 {
		return all[i]
	}
	return nil
}
