package language

import "github.com/whackamole/whackamole/rubric/internal/code"

func init() { register(rust) }

var rust = Language{
	Files: code.AnyOf(`\.rs$`),
	Syntax: code.Syntax{
		Comment: "//", Chars: true, NameMarks: true,
		Lines: []code.Rewrite{
			code.Replace(`\.collect::<(?:Hash|BTree)Set\b[^()]*\(`, `.toSet(`),
			code.Replace(`::<[^()]*>\(`, `(`),
			code.Replace(`::`, `.`),
			code.Replace(`^#!?\[(.*)\]$`, `@$1`),
			code.Replace(`^#!?\[(.*\()$`, `@$1`),
			code.Replace(`\.await\b|\.clone\(\)`, ``),
			code.Replace(`\?;?$`, `.unwrap()`),
			code.Replace(`(?:^let [^=]*=|\b)loop\{`, `while(true){`),
			code.Replace(`^'\w+:`, ``),
			code.Replace(`^for (\w+) in \w+\.\.=?(.*)\{$`, `for($1=0;$1<$2;$1++){`),
			code.Replace(`^for\b(.*)\bin\b(.*)\{$`, `for($1 of $2){`),
			code.Replace(`\bselect\{`, `race{`),
		},
		Statements: []code.Rewrite{
			code.Replace(`^(?:debug_)?assert_eq\(`, `assertEquals(`),
			code.Replace(`^(?:debug_)?assert_ne\(`, `assertNotEquals(`),
			code.Replace(`^assert\(matches\((.*)\)\)`, `assertEquals($1)`).Unless(`\b_\b|\.\.|\||\bif\b`), // a pattern of one value
			code.Replace(`\(([\w.]*\w)\.\.=?([\w.]+)\)\.contains\(&`, `isBetween($1,$2).contains(`),
			code.Replace(`([\w)])\|([A-Z])`, `$1||$2`), // a pattern's alternatives
			code.Replace(`\bDuration\.new\((\w+),0\)`, `Duration.from_secs($1)`),
			// What these say of a result is an error's text, and no check of the test's.
			code.Replace(`\.(?:unwrap\(\)|expect\("[^"]*",?\))`, `.unwrap()`),
		},
	},
	ChecksWithIf: true,

	Function:  code.AnyOf(`^(?:pub(?:\(\w+\))? ?)?(?:\w+ )*fn (\w+)`),
	TestMark:  code.AnyOf(`^@(\w+\.)*(\w*test|test_case)\b`),
	Suite:     code.AnyOf(`^(pub )?mod \w+\{`),
	Cases:     code.AnyOf(`^@(test_case|case|values)\(`),
	OnlyTests: code.AnyOf(`^@(\w+\.)*test\b`, `^(pub(\(\w+\))? ?)?mod \w*tests?\w*\{`, `^(async )?fn test_`, `^@ignore\b`, `^assert(Not)?Equals\(`),
	Assertion: code.AnyOf(`^(\w+\.)*(prop_)?assert\w*[(.{]`, `\.assert(_\w+)?\(`),
	Failure:   code.AnyOf(`^(panic|unreachable|bail)\(`),
	Swallow:   code.AnyOf(`\)\.ok\(\)$`, `^let _=[^=]*\)$`),
	Skip:      skip.Or(`^@ignore\b`, `^@cfg_attr\(.*,ignore\b`, `^@should_panic$`),
	Rerun:     rerun.Or(`^@(\w+\.)*retry\b`),
	Sleep:     code.AnyOf(`^(\w+\.)*(Delay\.new|Timer\.after)\(`),
	Timeout:   code.AnyOf(`^@(\w+\.)*timeout\(`),
	FakeClock: code.AnyOf(`\bstart_paused=true\b`, `\btime\.pause\(\)`),
	Excludes:  code.AnyOf(`^\s*#!?\[cfg\(((all\(.*)?not\(.*(windows|unix|target_|miri|coverage|\bci\b)|feature|target_os|unix|any\(\)|FALSE)`),
}
