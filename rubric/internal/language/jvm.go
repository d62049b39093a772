package language

import "github.com/whackamole/whackamole/rubric/internal/code"

// operand ends what an infix matcher follows.
const operand = `([\w"] |[)\]])`

func init() { register(jvm) }

// Java, Kotlin, Scala and Groovy.
var jvm = Language{
	Files:       code.AnyOf(`\.(java|scala|kts?|groovy|gradle|sbt)$`),
	TestFiles:   code.AnyOf(`(Tests?|IT|Spec|Suite|TestCase)\.\w+$`, `(^|/)Test[A-Z]\w*\.\w+$`),
	RunnerFiles: code.AnyOf(`\.gradle(\.kts)?$`, `\.sbt$`),
	Syntax: code.Syntax{
		Comment: "//", Lambdas: true,
		Statements: []code.Rewrite{
			code.Replace(`(?:\+-| plusOrMinus )([\w.]+)`, `.within($1)`),
			// ScalaTest and Kotest: x should contain only y, x shouldBe y
			code.Replace(operand+`(should|must) (\w+) (\w+)( |\(.*\)$)`, `$1.$2.$3.$4$5`).Unless(`^"`, `\{\}?$`),
			code.Replace(operand+`(should|must) (\w+)( |\(.*\)$)`, `$1.$2.$3$4`).Unless(`^"`, `\{\}?$`),
			code.Replace(operand+`((?:should|must)(?:[A-Z]\w*)?)\b`, `$1.$2`).Unless(`^"`, `\{\}?$`, `\b(void|def|fun|boolean|val|var) (should|must)`),
			code.Replace(`(\.(?:should|must)[\w.]*) (.*)`, `$1($2)`),
			// Spock: a bare comparison, or a count of calls such as 2 * store.flush()
			code.Replace(`^(?:\w[\w.]*(?:\([^()]*\)[\w.]*|\[[^\[\]]*\][\w.]*)*(?:[!=<>]=|[<>]\d)|(?:\d+|_)\*\w+\.)[^=;]*[^=;{,]$`, `assert $0`).Unless(`^(if|while)\b`, `\{\}$`),
		},
	},
	Seconds:    code.AnyOf(`^Timeout$`),
	BareMillis: true,

	Function: code.AnyOf(
		`^(?:[\w@]+ )*(?:def|fun) (\w+)`, `^(?:fun|def) ""()\(`,
		`^(?:@\w+(?:\([^()]*\))? ?)*(?:(?:public|private|protected|static|void) ?)+[\w<>\[\],.? ]*?\b(\w+)\(.*\{`),
	Test:      code.AnyOf(`^(public )?void (test|should)`, `^(def|fun) (test|should|""\()`, `^(it|test|\w+Test)\(""(,.*=>|(\.\w+)?\)\{)`, `^""(.* )?in\b[\w .]*\{`, `^test\(""\)\.config\(`),
	TestMark:  code.AnyOf(`^@(\w*Test|TestTemplate|ClusterTests|ClusterTemplate)\b`),
	Suite:     code.AnyOf(`^(\w+ )*class \w`),
	Cases:     code.AnyOf(`^@(?:\w+\.)*((?:Method|Value|Csv|Enum)Source)\(`),
	OnlyTests: code.AnyOf(`^@Test\b`),
	Assertion: assertion.Or(`\bshould(Be|Equal|Contain|Have|Throw|Not)\w*\b`, `^(Mockito\.|\w*[oO]rder\.)?verify\w*\(`, `^intercept\[`, `^(EasyMock\.)?expectLastCall\(`, `^(not|no\w+)?[tT]hrown\(`),
	Failure:   failure,
	Swallow:   swallow.Or(`\brunCatching\{`),
	Skip: skip.Or(
		`^(@\w+(\([^()]*\))?)*@(\w+\.)*(Ignore|Disabled\w*|Enabled(On|If|For)\w*|Quarantine\w*|PendingFeature|IgnoreIf|Requires|[sS]kip\w*)\b`, `^@Test\(.*enabled=false`,
		`^(\w+\.)?assume([A-Z]\w*)?\(`, `^(ignore|pending|(Assumptions\.)?abort|cancel|x(it|test|describe|context))\(""\)`, `\bthrow new (Skip|TestAborted|AssumptionViolated)Exception\b`,
		`^pending$`, `^""(.* )?ignore\{`, `^test\(""\)\.config\(.*\benabled(If)?=`),
	Rerun:    rerun.Or(`^@(\w+\.)*RepeatedIf`, `\bnew Retry(Rule|Test\w*)\(`, `\bretryAnalyzer=`, `^@RepeatedTest\(.*\bfailureThreshold=`),
	Excludes: code.AnyOf(`^\s*(test|it|should)\("!`), // Kotest
	Sleep:    code.AnyOf(`\.thenAwait\([^)]`),
	// The real sleep is Thread's, and a pause of seconds in a StepVerifier is never real.
	FakeClock: code.AnyOf(`\brunTest(\([^()]*\))?\{`, `\bwithVirtualTime\b`, `\.thenAwait\((Duration\.)?of(Seconds|Minutes|Hours|Days)`, `[tT]ime(\(\))?\.sleep\(`),
}
