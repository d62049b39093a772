package language

import "github.com/whackamole/whackamole/rubric/internal/code"

func init() { register(golang) }

var golang = Language{
	Files:     code.AnyOf(`\.go$`),
	TestFiles: code.AnyOf(`(^|/)[^_./][^/]*_test\.go$`),
	PlatformFiles: code.AnyOf(
		`[^/]_(aix|android|darwin|dragonfly|(free|net|open)bsd|hurd|illumos|ios|js|linux|nacl|plan9|solaris|wasip1|windows|zos)_test\.go$`,
		`[^/]_(386|amd64|arm(64)?|loong64|mips(64)?(le)?|ppc64(le)?|riscv64|s390x|sparc64|wasm)_test\.go$`),
	Syntax: code.Syntax{
		Comment: "//",
		Statements: []code.Rewrite{ // Gomega
			code.Replace(`\bBeNumerically\("#\d+",([^,()]+),([^,()]+)\)`, `closeTo($1,$2)`),
			code.Replace(`\bBeNumerically\("([<>]=?)",`, `Satisfy(it$1`),
			code.Replace(`\bBeTemporally\("#\d+",`, `closeTo(`),
		},
	},
	Seconds:      code.AnyOf(`^(Eventually|Consistently)$`),
	ChecksWithIf: true,

	Function:  code.AnyOf(`^func(?:\([^()]*\))? ?(\w+)[(\[]`, `^(?:var )?(\w+):?=func\(.*\{\}?$`),
	Test:      code.AnyOf(`^func(\([^()]*\))? ?(Test|Fuzz)[^a-z]`, `^t\.Run\(""`, `^(ginkgo\.)?[XP]?(It|Specify)\("",.*func\(`),
	OnlyTests: code.AnyOf(`\*testing\.[TB]\b`),
	Assertion: assertion.Or(
		`^testutil\.(Ok|NotOk|Equals|RequireEqual)\(`, `^(s|suite)\.Require\(\)`, `^(must|test|qt)\.[A-Z]\w*\(t,`, `^(Ω|c\.Check)\(`, `^verify\w*\(`, `\b(goleak\.VerifyNone|leaktest\.\w+)\(`,
		// testify's methods, on any suite
		`^(\w+\.)+(Proto)?((Not)?(Equal\w*|Nil|Empty|Zero|Contains)|NoError|Error(Is|As|Contains)|True|False|Len|ElementsMatch|(Greater|Less)(OrEqual)?|InDelta|InEpsilon|WithinDuration)f?\([^)]`),
	Failure: failure.Or(`^\w+\.Fatalf?\(`, `^(t|tb|b|tt|s\.T\(\))\.Errorf?\(`),
	Skip: skip.Or(
		`\b\w+(\(\))?\.Skip(f|Now)\(`, `\b(t|tb|b|tt|c|T\(\)|ginkgo)\.Skip\(`, `^Skip\(`, `^([\w.]+\.)?(skip|\w*Skip)\w*\((t|tb|b|\w+\.T\(\))[,)]`,
		`(^|=)[XP](It|Describe|Entry|Context|When|Specify|DescribeTable)\(`, `^(It|Describe|Context)\("",Pending\b`, `^skip\.\w+\(`, `^(s|suite)\.Skip\(""`,
		`^([\w.]+\.)?(?i:(known)?(flaky|flake|quarantined?)(test|on\w+|if\w*)?)\((t|tb|b|\w+\.T\(\))[,)]`),
	Rerun:     rerun.Or(`\bflak\w*\.Mark\w*\(`, `\bFlakeAttempts\(`),
	Sleep:     code.AnyOf(`^<-time\.(After|Tick|NewTimer)\(`),
	Timeout:   code.AnyOf(`\bSetDefaultEventuallyTimeout\(`),
	FakeClock: code.AnyOf(`\bsynctest\b`),
	Excludes:  code.AnyOf(`^// ?(go:|\+)build `),
}
