package language

import "github.com/whackamole/whackamole/rubric/internal/code"

func init() { register(javaScript) }

// JavaScript and TypeScript.
var javaScript = Language{
	Files:     code.AnyOf(`\.([cm]?[jt]s|[jt]sx)$`),
	TestFiles: code.AnyOf(`[._-](test|spec|cy|e2e)s?\.\w+$`),
	RunnerFiles: code.AnyOf(
		`(playwright|vitest|jest|cypress|karma|wdio|mocha|protractor|detox|ava)[\w.-]*\.(conf|config|setup|workspace)[\w.]*$`, `(^|/)(tests?|e2e)/config/.*\.config\.\w+$`, `\.mocharc\.`),
	Syntax: code.Syntax{
		Comment: "//", Regexps: true, ObjectArguments: true,
		Statements: []code.Rewrite{
			code.Replace(`\brequire\.`, `module.`),                        // which asserts nothing
			code.Replace(`\.(?:should|and)\("([\w.]+)",?`, `.should.$1(`), // Cypress
			code.Replace(`([,(])\{(timeout|skip)\}`, `$1{$2:$2}`).Unless(`\{(timeout|skip)\}\)?=>`),
		},
	},
	BareMillis:      true,
	DefaultTimeouts: true,

	Function: code.AnyOf(
		`^(?:\w+ )*function (\w+)`, `^(?:(?:public|private|protected|static|async) )+(\w+)(?:<.*>)?\(.*\{`,
		`^(?:export )?(?:const |let |var )?(\w+)=(?:async)?\(.*\)(?::.*)?=>\{\}?$`),
	Test:      code.AnyOf(`^(QUnit\.|Deno\.)?[xf]?(it|test|specify|\w+Test|it[A-Z]\w*)(\.\w+)*(\(.*\))?\(""(,.*(=>|function)|\)\{)`),
	NotATest:  code.AnyOf(`^\w+\.(step|describe|before|after|use|extend)`),
	Suite:     code.AnyOf(`^(\w+\.)?[xf]?(describe|context|suite)\b.*(=>|function)`, `^(\w+ )*class \w`),
	OnlyTests: code.AnyOf(`^(await )?expect\(.*\)\.to`),
	Assertion: assertion.Or(
		`^\w+\.(ok|notOk|ifError|doesNot\w+|(deep|strict|not)\w*Equal)\([^)]`, `^(ok|(deep|strict|deepStrict)Equal)\(`, `^verify\w*\(`,
		`^await (\w+\.)?find(All)?By(\w*Text|Role|TestId|Title)\(`,
		`^(t|p|plan)\.(ok|notOk|is|true|false|same|match|throws|rejects|ifError|\w*[eE]qual)\(`,
		`^t\.(has|hasStrict|type|like|not|notMatch|strictSame|notSame|error|truthy|falsy|regex|resolves|doesNotThrow)\(`,
		`\bshould(Be|Equal|Contain|Have|Throw|Not)\w*\b`, `^[})\]].*\.(not\.)?to(Be|Have|Equal|Contain|Match)\w*\(`),
	Failure: failure,
	Swallow: swallow.Or(`\.catch\((async)?\(?\w*\)?=>(\{\}|null|undefined|void 0|false)\)`, `\.catch\((noop|function\(\w*\)\{\})\)`),
	Skip: skip.Or(
		`(^|[){])(it|test|describe|suite|context|this|ctx|testInfo|\w+Test)(\.\w+(\([^()]*\))?)*\.(skip|skipIf|runIf|fixme|fail|fails|failing|todo)\b`,
		`^x(it|test|describe|context)\(`, `^(it|test|describe)(If|Unless|Skip\w*)\(`, `^conditional(Test|Describe|It)\(`, `^pending\(""\)`,
		`\?(it|test|describe)(\.skip:|:(it|test|describe)\.skip)`, `^(it|test|describe)\(.*[{,](skip|todo):`, `^(t|ctx|context)\.(skip|todo)\(`, `^(skip|todo)\("",.*(=>|function)`,
		`^(it|test|describe)(\.describe)?\.only\(`), // which skips all the others
	Rerun: rerun.Or(`\bjest\.retryTimes\([^0]`, `[=,]flaky\(`, `\bthis\.retries\([^0]`, `^(\}|(it|describe)\(.*)\)\.retries\([^0]`, `^(it|test|describe)\b.*\.(flaky|retry)\(`),
	Sleep: code.AnyOf(
		`Promise(<\w+>)?\(\(?\w+(,\w+)?\)?=>\{?(\w+\.)*setTimeout\((\w+|\(\)=>\w+\(\)),`, `^await (\w+\.)?setTimeout\([^,]*\)$`, `^setTimeout\((resolve|res|r|done),`,
		`^(await |cy\.|browser\.)(wait|timeout)\((\d|[A-Z_]+\))`, `^(cy\..*)?\.wait\(\d`,
		`^await (scheduler\.wait|setTimeout\w+|timers?\w*\.setTimeout)\(`, `^await (\w+\.)?wait(For)?\((\d\d|\w*(Ms|[dD]elay|[tT]ime)\))`),
	Timeout: code.AnyOf(
		`^(test|it|jest|testInfo|vi|test\.describe|describe)\.(setTimeout|setConfig|configure)\(`, `^(this|t)\.(timeout|setTimeout)\(`,
		`^(Cypress\.config|configure)\(`, `^\}\)\.timeout\(`, `\.setDefault\w*Timeout\(`, `\bDEFAULT_TIMEOUT_INTERVAL=`),
}
