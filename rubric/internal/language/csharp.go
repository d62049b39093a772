package language

import "github.com/whackamole/whackamole/rubric/internal/code"

func init() { register(cSharp) }

var cSharp = Language{
	Files: code.AnyOf(`\.cs$`),
	Syntax: code.Syntax{
		Comment: "//", Chars: true,
		Lines: append([]code.Rewrite{
			code.Replace(`^\[([A-Z].*)\]$`, `@$1`),
			code.Replace(`^foreach\b`, `for`),
			code.Replace(`@?\$@? ?"|@"`, `"`),
			code.Replace(`\.ConfigureAwait\(\w+\)`, ``),
		}, preprocessor...),
		Statements: []code.Rewrite{
			code.Replace(`(\w)<([\w.,]+)>\(`, `$1($2,`).Unless(`^(public|private|protected|internal|static)\b`),
			code.Replace(`^const `, ``),
			code.Replace(`(\w)Async\(`, `$1(`),
			code.Replace(`\.Should\(\)\.|\.Should([A-Z])`, `.should.$1`),
			code.Replace(`\.should\.BeEquivalentTo\(`, `.should.have.members(`),
			code.Replace(`\.should\.Be\(`, `.should.equal(`),
			code.Replace(`^Assert\.(Ignore|Inconclusive|Skip\w*)\(`, `Skip.$1(`),
			code.Replace(`^(?:Classic)?Assert\.AreEqual\(`, `assertEquals(`), // whose third argument is a tolerance
			code.Replace(`^(?:await )?(?:Classic|Collection|String)?Assert\.(?:Are|Is)?([A-Z])`, `assert$1`),
			code.Replace(`\.should\.Be(?:Approximately|CloseTo)\(`, `.should.be.closeTo(`),
			code.Replace(`\bnew TimeSpan\((\w+),(\w+),(\w+)\)`, `TimeSpan.FromSeconds($1*3600+$2*60+$3)`),
			code.Replace(`(\d\.[A-Z]\w+s)\(\)`, `$1`),
			code.Replace(`\bTimes\.(?:Once(?:\(\))?|Exactly\((\w+)\))`, `times($1)`),
			code.Replace(`\bTimes\.At(Least|Most)\w*(?:\((\w*)\))?`, `at$1($2)`),
			code.Replace(`\.Within\(`, `.within(`),
			code.Replace(`\.Or\.`, `.or.`),
			code.Replace(`\bIs\.Not\.`, `not.`),
			code.Replace(`\.WhenAny\(`, `.race(`),
			code.Replace(`\bIs\.EqualTo\(`, `equalTo(`),
			code.Replace(`^assertEquivalent\(|\bIs\.EquivalentTo\(`, `assertElementsMatch(`),
			code.Replace(`^assertInRange\((.*?),`, `assertThat($1).isBetween(`),
			code.Replace(`^(?:.*=)?(?:Assert\.|assert)Single\((.*)\)`, `assertEquals(1,$1.Count)`),
			code.Replace(`^assertEmpty\((.*)\)`, `assertEquals(0,$1.Count)`),
		},
	},
	BareMillis: true,

	Function:  code.AnyOf(`^(?:(?:public|private|protected|internal|static|async|override|void) ?)+[\w<>\[\],.? ]*?\b(\w+)(?:<[\w,]+>)?\(.*(?:\{|=>|\)$)`),
	TestMark:  code.AnyOf(`^@(\w*(Fact|Theory)\w*|Test|TestCase|(Data)?TestMethod)\b`),
	Suite:     code.AnyOf(`^(\w+ )*class \w`),
	Cases:     code.AnyOf(`^@(InlineData|TestCase|DataRow|Values)\(`),
	OnlyTests: code.AnyOf(`^@(Fact|Theory|Test|TestMethod)\b`),
	Assertion: assertion.Or(`\.(Verify|Received|DidNotReceive)\(`),
	Failure:   failure.Or(`^assertFail\(`, `^throw new \w*(Xunit|Assert)\w*Exception\b`),
	Swallow:   swallow,
	Skip: skip.Or(
		`^@.*[(,]Skip=`, `[@,](Ignore|Explicit|Skip[A-Z]\w*|ActiveIssue|Quarantine\w*|OSSkipCondition|Platform|PlatformSpecific|(Conditional|\w+Only)(Fact|Theory))\b`, `^Skip\.\w+\(`,
		`^Assume\.That\(`, `^throw new Skip\w*Exception\b`),
	Rerun:    rerun,
	Excludes: code.AnyOf(`(?i)^\s*\[.*(Trait|Category)\(.*"(flaky|quarantine|unstable)`),
	Timeout:  code.AnyOf(`^@(Timeout|CancelAfter)\(`),
}
