package language

import "github.com/whackamole/whackamole/rubric/internal/code"

func init() { register(python) }

var python = Language{
	Files:     code.AnyOf(`\.py$`),
	TestFiles: code.AnyOf(`(^|/)test[^/]*\.py$`, `_tests?\.py$`),
	Syntax:    code.Syntax{Comment: "#", Indented: true},
	Seconds:   code.AnyOf(`^`),

	Function:   code.AnyOf(`^(?:async )?def (\w+)`),
	Test:       code.AnyOf(`^(async )?def test`),
	Suite:      code.AnyOf(`^class \w`),
	FoundSuite: code.AnyOf(`^class (Test|\w+\(.*Test)`),
	Cases:      code.AnyOf(`^@(?:\w+\.)*(parametrize|matrix)\(`),
	OnlyTests:  code.AnyOf(`^@pytest\.`),
	Assertion:  assertion.Or(`\bpytest\.(raises|warns)\(`, `\.(fn|re_)match_lines\(`, `^(eq_|ok_|verify\w*)\(`),
	Failure:    failure,
	Swallow:    code.AnyOf(`\bsuppress\(`, `^with ignoring\(`),
	Skip: skip.Or(
		`\bmark\.(skip|skipif|xfail|skip_\w+|only_\w+|avoid_\w+|quarantine\w*)\b`, `\bpytest\.(skip|xfail)[(.]`,
		`^@(\w+\.)*(skip\w*|expectedFailure|ignore|xfail)\b`, `\braise (unittest\.)?SkipTest\b`, `^__test__=False`, `^collect_ignore(_glob)?(\+?=[^\[]|\+?=\[[^\]]|\.(append|extend)\()`),
	Rerun: rerun.Or(`\bmark\.(flaky|rerun\w*|retry)\b`),
	Sleep: code.AnyOf(`^yield gen\.sleep`, `^(qtbot\.wait|QTest\.qWait)\(`),
}
