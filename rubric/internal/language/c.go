package language

import "github.com/whackamole/whackamole/rubric/internal/code"

// check starts the name of an assertion macro, and its arguments follow.
const check = `^(?:\w+_)?(?:ASSERT|EXPECT|CHECK|REQUIRE)_(?:STR|FLOAT_|DOUBLE_|U?INT\d*_|PTR_)?`

func init() { register(cAndCPP) }

// C and C++.
var cAndCPP = Language{
	Files: code.AnyOf(`\.(c|cc|cpp|cxx|c\+\+|h|hh|hpp|hxx)$`),
	Syntax: code.Syntax{
		Comment: "//", Chars: true,
		Lines: append([]code.Rewrite{
			code.Replace(`^#define (\w+) ?\(?(\d[\w.*]*)\)?$`, `$1=$2;`),
			code.Replace(`^#define MAYBE_\w+ DISABLED_(\w+)$`, `SKIP($1);`),
			code.Replace(`::|->`, `.`),
		}, preprocessor...),
		Statements: []code.Rewrite{
			code.Replace(`^\w*TEST\w*\((\w+),(?:DISABLED_|MAYBE_)(\w+)\)\{`, `test.skip("$1.$2"){`),
			code.Replace(`^\w*TEST\w*\((?:DISABLED_|MAYBE_)(\w+),(\w+)\)\{`, `test.skip("$1.$2"){`),
			code.Replace(`^\w*TEST\w*\((\w+),(\w+)\)\{`, `test("$1.$2"){`),
			code.Replace(`^(?:\w*TEST\w*|SCENARIO)\("?([#\w.]+)"?(,.*)?\)\{`, `test("$1"$2){`),
			code.Replace(`,([<>=!]=|[<>]),`, `$1`), // an operator as an argument
			code.Replace(`^const `, ``),
			code.Replace(`(\w)<[\w.,* ]+>([({])`, `$1$2`),
			code.Replace(`^(.*\))<<.*`, `$1`).Unless(`^(std\.)?c(out|err)\b`), // a check's message
			code.Replace(`^QCOMPARE\(`, `assertEquals(`),
			code.Replace(`^QVERIFY2?\(`, `assertTrue(`),
			code.Replace(check+`(?:ANY_THROW|THROWS)\(`, `assertThrowsAny(`),
			code.Replace(check+`THROW(?:S_AS)?\(`, `assertThrowsExactly(`),
			code.Replace(`\.(?:IgnoreError|PermitUncheckedError)\(\)`, ``),
			code.Replace(check+`(?:EQ|EQUALS?)\(`, `assertEquals(`),
			code.Replace(check+`NE\(`, `assertNotEquals(`),
			code.Replace(check+`LT\(`, `assertLess(`),
			code.Replace(check+`LE\(`, `assertLessOrEqual(`),
			code.Replace(check+`GT\(`, `assertGreater(`),
			code.Replace(check+`GE\(`, `assertGreaterOrEqual(`),
			code.Replace(check+`(?:NEAR|CLOSE)\(`, `assert.InDelta(t,`),
			code.Replace(check+`FALSE\(`, `assertFalse(`),
			code.Replace(check+`(?:OK|NO_THROW)\(`, `assert.NoError(`),
			code.Replace(`^(?:\w+_)?(?:ASSERT|EXPECT|CHECK|REQUIRE)(?:_TRUE)?\(`, `assertTrue(`),
			code.Replace(`\bUnorderedElementsAre\w*\(`, `containsInAnyOrder(`),
			code.Replace(`\bElementsAre\w*\(`, `containsExactly(`),
			code.Replace(`\.Times\((?:\w+\.)*(?:At(?:Least|Most)|Between|AnyNumber)\((.*?)\)\)`, `.atLeast($1)`),
			code.Replace(`\.Times\(`, `.times(`),
			code.Replace(`\.WillRepeatedly\(`, `.anyTimes(`),
			code.Replace(`\bHasSubstr\(`, `contains(`),
			code.Replace(`\bL[te]\(`, `less(`),
			code.Replace(`\bG[te]\(`, `greater(`),
			code.Replace(`\b(?:Within(?:Abs|Rel)|(?:Double|Float)Near)\(`, `closeTo(`),
			code.Replace(`\busleep\(([^()]*)\)`, `sleep(micros($1))`),
			code.Replace(`\b(\d+)min\b`, `${1}m`),
		},
	},
	Seconds:      code.AnyOf(`^(sleep|alarm)$`),
	BareMillis:   true,
	ChecksWithIf: true,

	Function:  code.AnyOf(`^(?:(?:static|inline|virtual|const|unsigned|struct) )*(?:void|int|bool|auto|char|long|\w+_t|[A-Z]\w*|std\.\w+)(?:<.*>|[ *&])+(?:\w+\.)*(\w+)\(.*\{`),
	Test:      code.AnyOf(`^test(\.skip)?\(""`, `^(static )?(void|int) test_?\w*\(.*\{`),
	Suite:     code.AnyOf(`^(class|namespace)\b.*\{`),
	OnlyTests: code.AnyOf(`^test\(""\)\{`),
	Assertion: code.AnyOf(`^(\w+_)?(?i:assert)\w*[(.]`, `^(\w+_)?(EXPECT|CHECK|REQUIRE)\w*\(`, `^(\w+\.)*InSequence \w+$`, `^(fail_(if|unless)|NO_FATALS|(tt|cl)_\w+)\(`),
	Failure:   failure.Or(`^(FAIL|ADD_FAILURE|FATAL|abort|\w+_FAIL)\(`),
	Swallow:   swallow.Or(`^\w+_NOFAIL\(`),
	Skip:      skip.Or(`^test\.skip\(`, `^INSTANTIATE_\w+\(DISABLED_`, `^(\w+_|Q)?SKIP\w*\(`, `^(\w+_skip|TEST_IGNORE\w*)\(`, `^return \w*SKIP\w*$`, `^test\(.*doctest\.(skip|may_fail)`),
	Excludes:  code.AnyOf(`(TEST_CASE|SCENARIO)\w*\(.*\[(\.|!(mayfail|shouldfail|hide))`), // Catch2's tags
	Rerun:     rerun.Or(`[|,]\w*(RETRIABLE|FLAKY)\b`),
	Sleep:     code.AnyOf(`^(\w+\.)*\w+_[mu]?sleep(_ms|_for)?\(`, `^QTest\.q(Wait|Sleep)\(`),
}
