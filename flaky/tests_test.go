package flaky

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func testInput(name, content string) TestInput {
	return TestInput{Path: name, Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(content)), nil
	}}
}

func triageReports(t *testing.T, inputs ...TestInput) *TestReport {
	t.Helper()
	report, err := TriageTests(t.Context(), inputs, nil)
	require.NoError(t, err)
	return report
}

func junitSuite(cases string) string { return `<testsuite name="s">` + cases + `</testsuite>` }

// goEvents writes a line of go test -json for each "action test output". A test
// of "-" is the package.
func goEvents(events ...string) string {
	var out strings.Builder
	for _, event := range events {
		action, rest, _ := strings.Cut(event, " ")
		test, output, _ := strings.Cut(rest, " ")
		line, _ := json.Marshal(struct{ Action, Package, Test, Output string }{action, "p", strings.TrimPrefix(test, "-"), output + "\n"})
		out.Write(append(line, '\n'))
	}
	return out.String()
}

// testSummaries gives "ID passed/failed/skipped" for each test, with a "!" if it is proven flaky.
func testSummaries(r *TestReport) (lines []string) {
	for _, t := range r.Tests {
		line := fmt.Sprintf("%s %d/%d/%d", t.ID, t.Passed, t.Failed, t.Skipped)
		if t.ProvenFlaky {
			line += "!"
		}
		lines = append(lines, line)
	}
	return lines
}

func zipOfReports(t *testing.T, namesAndContents ...string) string {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for i := 0; i < len(namesAndContents); i += 2 {
		w, err := archive.Create(namesAndContents[i])
		require.NoError(t, err)
		_, err = io.WriteString(w, namesAndContents[i+1])
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return data.String()
}

var reportCases = map[string]struct {
	report       string
	want         []string
	message      string // of the first test
	gap, warning string
}{
	"retry elements": {
		report: junitSuite(`<testcase name="a"><flakyError message="eof"/></testcase><testcase name="b"><flakyFailure/><flakyFailure/></testcase>`),
		want:   []string{"s b 1/2/0!", "s a 1/1/0!"},
	},
	"retries that never pass": {
		report: junitSuite(`<testcase name="a"><error message="boom"/><rerunError/><flakyFailure/></testcase>`),
		want:   []string{"s a 0/3/0"}, message: "boom",
	},
	"rerun elements with no final failure": {
		report: junitSuite(`<testcase name="a"><rerunFailure><system-out>noise</system-out><stackTrace>boom</stackTrace></rerunFailure></testcase>`),
		want:   []string{"s a 1/1/0!"}, message: "boom", warning: "ambiguous",
	},
	"attempts as repeated cases": {
		report: junitSuite(`<testcase classname="p" name="T"><failure/></testcase><testcase classname="q" name="T"/><testcase classname="p" name="T"/>`),
		want:   []string{"p T 1/1/0!", "q T 1/0/0"},
	},
	"nested suites": {
		report: `<testsuite><testsuite><testcase name="x"><failure/></testcase></testsuite><testcase name="y"/></testsuite>`,
		want:   []string{"x 0/1/0", "y 1/0/0"},
	},
	"one attempt with several results": {
		report: junitSuite(`<testcase name="a"><skipped/><failure message="first"/><error message="second"/></testcase>`),
		want:   []string{"s a 0/1/0"}, message: "first",
	},
	"status attributes": {
		report: junitSuite(`<testcase name='a' status='disabled'/><testcase name='b' status='fail'/><testcase name='c' status='run' result='skipped'/>`),
		want:   []string{"s b 0/1/0", "s a 0/0/1", "s c 0/0/1"},
	},
	"namesakes in two files": {
		report: `<testsuites><testsuite name="a.test.js"><testcase classname="C" name="x"><failure/></testcase></testsuite>` +
			`<testsuite name="b.test.js"><testcase classname="C" name="x"/></testsuite></testsuites>`,
		want: []string{"C x [a.test.js] 0/1/0", "C x [b.test.js] 1/0/0"},
	},
	"browsers": {
		report: `<testsuites id=""><testsuite name="a.spec.ts" hostname="webkit"><testcase classname="a.spec.ts" name="x">` +
			`<failure message="a.spec.ts:3:5 x">[webkit] x` + "\n" + `Error: no title` + "\n" + ` at a.spec.ts:4</failure></testcase></testsuite>` +
			`<testsuite name="a.spec.ts" hostname="firefox"><testcase classname="a.spec.ts" name="x"/></testsuite></testsuites>`,
		want: []string{"a.spec.ts x [webkit] 0/1/0", "a.spec.ts x [firefox] 1/0/0"}, message: "Error: no title",
	},
	"pytest reruns from two workers": {
		report: `<testsuite name="pytest"><testcase classname="m" name="a"/><testcase classname="m" name="b"/><testcase classname="m" name="a"/>` +
			`<testcase classname="m" name="b"><failure message="no"/></testcase></testsuite>`,
		want: []string{"m a 1/1/0!", "m b 0/2/0"}, warning: "reruns",
	},
	"pytest failure and teardown error": {
		report: `<testsuite name="pytest"><testcase classname="m" name="a"><failure message="no"/></testcase>` +
			`<testcase classname="m" name="a"><error message="failed on teardown with x"/></testcase>` +
			strings.Repeat(`<testcase classname="m" name="b"><error message="failed on teardown with x"/></testcase>`, 2) + `</testsuite>`,
		want: []string{"m a 0/1/0", "m b 0/2/0"}, message: "no",
	},
	"pytest traceback as the message": {
		report: junitSuite(`<testcase name="a"><failure message="self = x&#10;&gt; f()&#10;E   KeyError: k"/></testcase>`),
		want:   []string{"s a 0/1/0"}, message: "KeyError: k",
	},
	"colour as a reference": {
		report: junitSuite(`<testcase name="a"><failure>&#27;[31mboom</failure></testcase>`),
		want:   []string{"s a 0/1/0"}, message: "boom",
	},
	"colour as a raw byte": {
		report: junitSuite("<testcase name=\"a\"><failure>\x1b[31mboom</failure></testcase>"),
		want:   []string{"s a 0/1/0"}, message: "boom", warning: "colour codes",
	},
	"colour inside tags": {
		report: junitSuite("<\x1b[1;34mtestcase\x1b[m name=\"a\"\x1b[0m/\x1b[0m><testcase name=\"b\"><failure>\x1b[3</failure></testcase>"),
		want:   []string{"s b 0/1/0", "s a 1/0/0"}, warning: "colour codes",
	},
	"markup that is only quoted": {
		report: junitSuite(`<!-- <testcase name="x"/> --><testcase name="a&amp;b"><system-out><![CDATA[<failure/>]]]]></system-out></testcase>`),
		want:   []string{"s a&b 1/0/0"},
	},
	"unescaped characters": {
		report: junitSuite(`<testcase name="a" time="<1"><failure message="want "x"!">1 < 2 at Foo.<init>()</failure></testcase><testcase name="b"/>`),
		want:   []string{"s a 0/1/0", "s b 1/0/0"}, message: `want "x"!`, warning: "malformed XML",
	},
	"end tags that are missing": {
		report: junitSuite(`<testcase name="a"><failure message="boom"></testcase><testcase name="b"><testcase name="c"/>`),
		want:   []string{"s a 0/1/0", "s b 1/0/0", "s c 1/0/0"}, message: "boom", warning: "do not match",
	},
	"cut-off XML": {
		report: `<testsuite name="s"><testcase name="a"/><testcase name="b"><skipped mess`,
		want:   []string{"s a 1/0/0"}, gap: "cut off",
	},
	"a header with no cases":   {report: `<testsuite tests="6"></testsuite>`, gap: "claims 6 tests"},
	"a header with no failure": {report: `<testsuite name="s" errors="1"><testcase name="a"/></testsuite>`, want: []string{"s a 1/0/0"}, gap: "claims 1"},
	"a suite's own error":      {report: junitSuite(`<error message="no database"/>`), gap: "failed outside its tests: no database"},
	"no tests":                 {report: `<testsuites/>`, gap: "no test at all"},
	"cases with no names": {
		report: junitSuite(`<testcase><failure/></testcase><testcase/>`),
		want:   []string{"s (unnamed case 1) 0/1/0", "s (unnamed case 2) 1/0/0"},
	},
	"a name on two lines": {
		report: junitSuite("<testcase name=\"a\r\n\r\n b\"><failure/></testcase><testcase name=\"a\nb\"/>"),
		want:   []string{"s a b 1/1/0!"},
	},

	"one name in two modules": {
		report: junitSuite(`<testcase name="loads" file="/ci/shop/packages/cart/test/index.js"><failure/></testcase><testcase name="loads" file="/ci/shop/packages/mail/test/index.js"/>`),
		want:   []string{"s loads [/ci/shop/packages/cart/test/index.js] 0/1/0", "s loads [/ci/shop/packages/mail/test/index.js] 1/0/0"},
	},
	"one name on two lines": {
		report: junitSuite(`<testcase name="loads" line="3"><failure/></testcase><testcase name="loads" line="30"/><testcase name="loads" line="30"/>`),
		want:   []string{"s loads 0/1/0", "s loads #2 2/0/0"},
	},
	"one file on two machines": {
		report: junitSuite(`<testcase name="a" file="/home/runner/work/shop/shop/t/a.js"><failure/></testcase><testcase name="a" file="D:\a\shop\shop\t\a.js"/>`),
		want:   []string{"s a 1/1/0!"},
	},
	"a tolerated failure": {
		report: `<testsuite name="s" failures="0"><testcase name="a"><failure/><skipped/></testcase></testsuite>`, want: []string{"s a 0/0/1"},
	},
	"a failure that is to do": {report: junitSuite(`<testcase name="a"><skipped type="todo"/><failure/></testcase>`), want: []string{"s a 0/0/1"}},
	"a test that never ran": {
		report: junitSuite(`<testcase name="a" status="notrun"><skipped message="Unable to find executable"/></testcase><testcase name="b" status="notrun"><skipped message="SKIP_RETURN_CODE=77"/></testcase>`),
		want:   []string{"s a 0/0/1", "s b 0/0/1"}, gap: `the test "a" never ran`,
	},
	"an aborted test": {report: junitSuite(`<testcase name="a" status="aborted"/>`), want: []string{"s a 0/1/0"}},
	"gotestsum's build failure": {
		report: `<testsuite name="shop/cart" tests="0"><testcase classname="" name="TestMain"><failure message="Failed">FAIL&#x9;shop/cart [build failed]&#xA;</failure></testcase></testsuite>`,
		gap:    `"shop/cart" failed outside its tests: FAIL shop/cart [build failed]`,
	},
	"gotestsum's panic": {
		report: junitSuite(`<testcase classname="shop/cart" name="TestA"><failure message="Failed">=== RUN TestA&#xA;panic: test timed out after 1s</failure></testcase>`),
		want:   []string{"shop/cart TestA 0/1/0"}, gap: "stopped early",
	},
	"TestNG's retries": {
		report: junitSuite(strings.Repeat(`<testcase classname="a.CartTest" name="adds"><skipped message="expected [2]"/></testcase>`, 2) +
			`<testcase classname="a.CartTest" name="rows"><skipped type="org.testng.SkipException"/></testcase><testcase classname="a.CartTest" name="rows"/>` +
			`<testcase classname="a.CartTest" name="adds"/>`),
		want: []string{"a.CartTest adds 1/2/0!", "a.CartTest rows 1/0/1"}, message: "expected [2]", warning: "TestNG",
	},
	"rows that differ only in an object's hash": {
		report: junitSuite(`<testcase name="a[Cart@1b6d3586]"><failure/></testcase><testcase name="a[Cart@4554617c]"/><testcase name="b[jo@decade.org]"/>`),
		want:   []string{"s a[Cart@*] 0/1/0", "s a[Cart@*] #2 1/0/0", "s b[jo@decade.org] 1/0/0"},
	},
	"a declared character set": {
		report: "<?xml version='1.0' encoding='Shift_JIS'?>" + junitSuite("<testcase name=\"\x83e\x83X\x83g\"/>"), want: []string{"s テスト 1/0/0"},
	},

	"Go result events that got lost": {
		report: goEvents("run TestA", "output TestA no break--- PASS: TestA (0.00s)", "run TestA", "output TestA --- SKIP: TestA (0.00s)",
			"run TestB", "output TestB --- FAIL: TestB (0.00s)", "fail -"),
		want: []string{"p TestB 0/1/0", "p TestA 1/0/1"},
	},
	"Go panic before any test": {report: goEvents("output - panic: no config", "fail -"), gap: "outside its tests: panic: no config"},
	"Go panic and no end":      {report: goEvents("run TestA", "pass TestA", "pass -", "output - panic: no config"), want: []string{"p TestA 1/0/0"}, gap: "cut off"},
	"Go build failure at the end": {
		report: goEvents("run TestA", "pass TestA", "pass -") + `{"ImportPath":"q [q.test]","Action":"build-fail"}`,
		want:   []string{"p TestA 1/0/0"}, gap: "package q: the build failed",
	},
	"Go count": {
		report: goEvents("run TestA", "output TestA     a_test.go:3: starting", "output TestA     a_test.go:9: got 1, want 2",
			"output TestA     a_test.go:4: cleaning up", "fail TestA", "run TestA", "pass TestA", "run TestB", "skip TestB", "fail -"),
		want: []string{"p TestA 1/1/0!", "p TestB 0/0/1"}, message: "got 1, want 2",
	},
	"Go testify": {
		report: goEvents("run TestA", "output TestA     a_test.go:9: ", "output TestA \tError Trace:\t/a_test.go:9", "output TestA \tError:      \tNot equal: ",
			"output TestA \t\texpected: 1", "output TestA \t\tactual  : 2", "output TestA \tTest:\tTestA", "fail TestA", "fail -"),
		want: []string{"p TestA 0/1/0"}, message: "Not equal: expected: 1 actual : 2",
	},
	"Go timeout": {
		report: goEvents("run TestA", "pass TestA", "run TestB", "pass TestB", "run TestB", "pause TestB", "run TestA",
			"output TestA panic: test timed out after 1s", "fail -"),
		want: []string{"p TestA 1/1/0!", "p TestB 1/1/0"}, message: "panic: test timed out after 1s", gap: "timed out",
	},
	"Go panic": {
		report: goEvents("run TestB", "pass TestB", "run TestB", "run TestA", "output TestA panic: nil map [recovered]", "fail TestA", "fail -"),
		want:   []string{"p TestA 0/1/0", "p TestB 1/1/0"}, gap: "stopped early",
	},
	"Go panic of a test that has ended": {
		report: goEvents("run TestB", "pass TestB", "run TestB", "output TestB panic: Fail in goroutine after TestA has completed", "fail -"),
		want:   []string{"p TestB 1/1/0"}, gap: "stopped early",
	},
	"Go cut off in a test": {
		report: goEvents("run TestA", "pass TestA", "run TestA") + `{"Time":"2026-`,
		want:   []string{"p TestA 1/1/0"}, gap: "cut off",
	},
	"Go cut off between tests": {report: goEvents("run TestA", "pass TestA"), want: []string{"p TestA 1/0/0"}, gap: "cut off"},
	"Go package failure": {
		report: goEvents("run TestA", "pass TestA", "output - found unexpected goroutines", "output - FAIL\tp\t0.1s", "fail -"),
		want:   []string{"p TestA 1/0/0"}, gap: "package p failed outside its tests: found unexpected goroutines",
	},
	"Go build failure as text": {report: "# p\n./a.go:4:6: undefined: x\nFAIL\tp [build failed]\n", gap: "did not run: ./a.go:4:6: undefined: x"},
	"Go build failure as events": {
		report: goEvents("build-output - ./a.go:4:6: undefined: x", "build-fail -", "start -", "output - FAIL\tp [build failed]", "fail -"),
		gap:    "the build failed",
	},
	"Go benchmarks and stray lines": {
		report: "go: downloading x\n" + goEvents("run TestA", "pass TestA", "run BenchmarkA", "output BenchmarkA 1 ns/op", "pass -"),
		want:   []string{"p TestA 1/0/0"}, warning: "not JSON",
	},
	"Go very long line": {
		report: goEvents("run TestA", "output TestA a.go:1: error "+strings.Repeat(`\"<`, 50_000), "fail TestA", "fail -"),
		want:   []string{"p TestA 0/1/0"}, message: "error " + strings.Repeat(`\"<`, 97) + `\…`,
	},
}

func TestReportDialects(t *testing.T) {
	for name, c := range reportCases {
		t.Run(name, func(t *testing.T) {
			r := triageReports(t, testInput("report", c.report))
			require.Equal(t, c.want, testSummaries(r))
			if c.message != "" {
				assert.Equal(t, c.message, r.Tests[0].Message)
			}
			assert.Equal(t, c.gap == "", len(r.Gaps) == 0, r.Gaps)
			assert.Contains(t, fmt.Sprint(r.Gaps), c.gap)
			assert.Equal(t, c.warning == "", len(r.Warnings) == 0, r.Warnings)
			assert.Contains(t, fmt.Sprint(r.Warnings), c.warning)
			assert.Equal(t, c.gap == "" && r.Totals.Failed == 0 && r.Totals.Passed > 0, strings.Contains(r.Text(), "No test failed"))
		})
	}
}

func TestReportEncodings(t *testing.T) {
	must := func(s string, err error) string {
		require.NoError(t, err)
		return s
	}
	for _, report := range []string{
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + junitSuite("\n<testcase\nname=\"größe\">\n<flakyFailure>café\nclosed</flakyFailure></testcase>\n"),
		goEvents("run TestGröße", "output TestGröße a.go:1: café closed", "fail TestGröße", "run TestGröße", "pass TestGröße", "fail -"),
	} {
		want := triageReports(t, testInput("report", report))
		require.Equal(t, "café closed", want.Tests[0].Message)
		for name, variant := range map[string]string{
			"BOM":            "\ufeff" + report,
			"UTF-16LE":       must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(report)),
			"UTF-16BE":       must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(report)),
			"CRLF":           strings.ReplaceAll(report, "\n", "\r\n"),
			"CR":             strings.ReplaceAll(report, "\n", "\r"),
			"blank lines":    "\n\n" + strings.ReplaceAll(report, "\n", "\n \n"),
			"colour":         "\x1b[0m" + strings.ReplaceAll(report, "café", "\x1b[1;31mcafé\x1b[0m"),
			"coloured lines": "\x1b[32m" + strings.ReplaceAll(report, "\n", strings.Repeat("\x1b[0;1m", 1000)+"\n\x1b[32m"),
			"title":          "Nightly results\n" + report,
		} {
			got := triageReports(t, testInput("report", variant))
			got.Warnings = want.Warnings
			assert.Equal(t, want, got, name)
		}
	}
}

func TestProofNeedsOneReportOrOneCommit(t *testing.T) {
	on := func(sha, name, result string) TestInput {
		in := testInput(name, `<testsuite name="s" hostname="`+name+`"><testcase name="a">`+result+`</testcase></testsuite>`)
		in.SHA = sha
		return in
	}
	const failure = "<failure/>"
	for _, sha := range []string{"", "bbb"} {
		test := triageReports(t, on("", "1", failure), on(sha, "2", ""), on("", "3", failure), on("aaa", "4", failure)).Tests[0]
		assert.False(t, test.ProvenFlaky)
		assert.Equal(t, Broken, test.Class)
		assert.InDelta(t, 0.75, *test.FailureRate, 0)
	}
	test := triageReports(t, on("aaa", "1", ""), on("bbb", "2", failure), on("AAA", "3", failure), on("ccc", "4", failure)).Tests[0]
	assert.True(t, test.ProvenFlaky)
	assert.Equal(t, Flaky, test.Class)
	assert.Equal(t, "on commit aaa, failed in 3 and passed in 1", test.Evidence)
}

func TestFailureGroups(t *testing.T) {
	var cases string
	for i, message := range []string{"GET 10.0.0.1:4411 status 401", "GET 10.0.0.2:5120 status 401", "GET 10.0.0.1:4411 status 503"} {
		cases += fmt.Sprintf("<testcase name=\"t%d\"><failure>%s\n\tat Client.get(Client.java:7)</failure></testcase>", i, message)
	}
	assert.Equal(t, []FailureGroup{
		{"GET <addr> status 401", "GET 10.0.0.1:4411 status 401", 2, []string{"s t0", "s t1"}},
		{"GET <addr> status 503", "GET 10.0.0.1:4411 status 503", 1, []string{"s t2"}},
	}, triageReports(t, testInput("report", junitSuite(cases))).Groups)
}

func TestMessagesAreNeitherStackNorHeading(t *testing.T) {
	const frames = "Traceback (most recent call last):\n  File \"a.py\", line 3\n    run()\n"
	for text, want := range map[string]string{
		frames + "KeyError: 1\n\nDuring handling\n\n" + frames + "OSError: no room\nfor it\n": "OSError: no room for it",
		"Shop\\CartTest::adds\nno room\n\n/src/CartTest.php:23":                               "no room",
		"Failure:\nCartTest#adds [test/cart_test.rb:9]:\nno room\n":                           "no room",
		"thread 'adds' panicked at src/cart.rs:15:5:\nno room":                                "no room",
		"CartTest::adds (false)\nno room":                                                     "no room",
		"cannot reach\nhttp://db.local:5432":                                                  "cannot reach http://db.local:5432",
		"src/cart.cpp:21\nno room":                                                            "no room",
		"src/cart.cpp:21":                                                                     "src/cart.cpp:21",
		"cannot reach\ndb.local:5432":                                                         "cannot reach db.local:5432",
	} {
		text = html.EscapeString(text)
		for _, failure := range []string{"<failure>" + text + "</failure>", `<failure message="` + text + `"/>`} {
			r := triageReports(t, testInput("report", junitSuite(`<testcase name="adds">`+failure+`</testcase>`)))
			assert.Equal(t, want, r.Tests[0].Message, failure)
		}
	}
}

func TestStacksAreNotKeptInMemory(t *testing.T) {
	const tests = 500
	stack := strings.Repeat("\n at a.b(C.java:1)", 800)
	var cases strings.Builder
	for i := range tests {
		word := strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, strconv.Itoa(i))
		fmt.Fprintf(&cases, `<testcase name="t%d"><failure>%s%s</failure></testcase>`, i, word, stack)
	}
	in := testInput("report", junitSuite(cases.String()))
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	r := triageReports(t, in)
	runtime.GC()
	runtime.ReadMemStats(&after)
	assert.Len(t, r.Groups, tests)
	assert.Less(t, after.HeapAlloc, before.HeapAlloc+uint64(tests*len(stack)/2))
	runtime.KeepAlive(in)
}

func TestSubtestsAreOneFinding(t *testing.T) {
	r := triageReports(t, testInput("report", goEvents("run TestA", "run TestA/x", "output TestA/x a.go:1: no x", "fail TestA/x",
		"run TestA/y", "output TestA/y a.go:1: no y", "fail TestA/y", "fail TestA", "fail -")))
	assert.Equal(t, TestCounts{Executions: 3, Failed: 3}, r.Totals)
	assert.Equal(t, []FailureGroup{{"no x", "no x", 1, []string{"p TestA"}}}, r.Groups)
	assert.Empty(t, r.Gaps)
	assert.Equal(t, 1, strings.Count(r.Text(), "Test: "))
	assert.Contains(t, r.Text(), "x (1 of 1), y (1 of 1)")
}

func TestFoldersAndZipsOfReports(t *testing.T) {
	dir, good := t.TempDir(), junitSuite(`<testcase name="a"/>`)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "sub"), 0o700))
	for name, content := range map[string]string{
		"sub/a.XML": good, "bad.xml": "\x00\x01 garbage", "empty.xml": "", "coverage.xml": "<coverage/>", "notes.txt": "hello", "shot.png": good,
		"all.zip":     zipOfReports(t, "../b.xml", good, "__MACOSX/._a.xml", "\x00", "inner.zip", zipOfReports(t, "b.log", goEvents("pass TestB", "pass -"))),
		"damaged.zip": zipOfReports(t, "a.xml", good)[:40],
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	r := triageReports(t, TestInput{Path: dir}, TestInput{Path: filepath.Join(dir, "sub", "a.XML")}, TestInput{Path: filepath.Join(dir, "missing")})
	assert.Equal(t, []string{"p TestB 1/0/0", "s a 2/0/0"}, testSummaries(r))
	var skipped []string
	for _, gap := range r.Gaps {
		skipped = append(skipped, filepath.Base(gap.What))
	}
	assert.Equal(t, []string{"bad.xml", "empty.xml", "missing", "damaged.zip"}, skipped)
	require.Len(t, r.Warnings, 1)
	assert.Contains(t, r.Warnings[0], "coverage.xml")
}

func TestRefusedReports(t *testing.T) {
	declaring := func(packed, unpacked uint64) string {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		_, err := archive.CreateRaw(&zip.FileHeader{Name: "a.xml", Method: zip.Deflate, CompressedSize64: packed, UncompressedSize64: unpacked})
		require.NoError(t, errors.Join(err, archive.Close()))
		return data.String()
	}
	nested := junitSuite("")
	for range 4 {
		nested = zipOfReports(t, "a.zip", nested)
	}
	for want, content := range map[string]string{
		"nested deeper than the limit of 256": strings.Repeat("<testsuite>", 257),
		"declares XML entities":               `<!DOCTYPE a [<!ENTITY x "y"><!ENTITY z "&x;&x;">]>` + junitSuite(`<testcase name="&z;"/>`),
		"more than the limit of 1 GiB":        declaring(1<<29, 1<<30+1),
		"the limit is 500 to 1":               declaring(100_000, 100<<20),
		"nested deeper than the limit of 3":   nested,
		"neither JUnit XML nor":               "--- PASS: TestA\nok\n",
		"one event on each line":              "[\n {\n  \"Action\": \"pass\"\n }\n]\n",
		`character set "EBCDIC-X"`:            `<?xml version="1.0" encoding="EBCDIC-X"?><testsuite/>`,
		"it is empty":                         " \n",
	} {
		_, err := TriageTests(t.Context(), []TestInput{testInput("report", content)}, nil)
		assert.ErrorContains(t, err, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := TriageTests(ctx, []TestInput{testInput("report", junitSuite(""))}, nil)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestFlakeBeyondTheListedTests(t *testing.T) {
	const cases = `<testcase name="a"/><testcase name="b"/><testcase name="c"/><testcase name="d"/>` +
		`<testcase name="b"><failure/></testcase>`
	inputs := []TestInput{testInput("1", junitSuite(cases)), testInput("2", junitSuite(`<testcase name="c"><failure/></testcase>`))}
	r, err := TriageTests(t.Context(), inputs, &TestOptions{MaxTests: 1})
	require.NoError(t, err)
	assert.Equal(t, []string{"s b 1/1/0!", "s c 1/1/0", "s a 1/0/0"}, testSummaries(r))
	assert.Equal(t, TestCounts{Executions: 6, Passed: 4, Failed: 2}, r.Totals)
	assert.Contains(t, r.Warnings[0], "1 execution of others")
}

func TestLongFailuresFillTheListSooner(t *testing.T) {
	t.Parallel()
	const tests = 6000
	long := strings.Repeat("x", 290)
	var cases strings.Builder
	for i := range tests {
		fmt.Fprintf(&cases, `<testcase classname="%s" name="%s%d"><failure message="%s"/></testcase>`, long, long, i, long)
	}
	r, err := TriageTests(t.Context(), []TestInput{testInput("report", junitSuite(cases.String()))}, &TestOptions{MaxTests: 1})
	require.NoError(t, err)
	assert.Equal(t, tests, r.Totals.Failed)
	assert.InDelta(t, 4600, len(r.Tests), 100)
	assert.Contains(t, fmt.Sprint(r.Gaps), "only in the totals")
}

func TestTestNamesStayText(t *testing.T) {
	r := triageReports(t, testInput("report", junitSuite(`<testcase name="&lt;b&gt;@all&#10;::error::x&#7;"><failure message="[a](b)"/></testcase>`)))
	for _, live := range []string{"<b>", "@all", "\n::", "\a", "[a](b)"} {
		assert.NotContains(t, r.Markdown(), live)
	}
	assert.NotContains(t, r.Text(), "\n::")
}

func TestAReportOfTestsHoldsNoSecret(t *testing.T) {
	r := triageReports(t, testInput("report", junitSuite(`<testcase name="a[redis://:hunter22@db]"><failure message="dial postgres://app:hunter22@db"/></testcase>`)))
	for _, form := range []string{r.Text(), r.Markdown()} {
		assert.Contains(t, form, "dial postgres://REDACTED@")
		assert.NotContains(t, form, "hunter22")
	}
}

func TestALongReportSaysWhatItLeavesOut(t *testing.T) {
	var cases strings.Builder
	for i := range 27 {
		fmt.Fprintf(&cases, `<testcase name="t%d"><failure message="status %d"/></testcase>`, i, 400+i)
	}
	text := triageReports(t, testInput("report", junitSuite(cases.String()))).Text()
	assert.Equal(t, []int{25, 25, 2}, []int{strings.Count(text, "\nTest: "), strings.Count(text, "1 failure in 1 test"), strings.Count(text, "The JSON lists 2 more.")})
	assert.True(t, strings.HasSuffix(text, "Failed, and no known flake: s t0, s t1, s t10 and 24 more.\n"))
}

func TestFailedSuites(t *testing.T) {
	in := testInput("artifact", zipOfReports(t,
		"a.xml", junitSuite(`<testcase classname="com.acme.CartTest$Inner" name="adds"><flakyFailure/></testcase><testcase classname="Fine" name="a"/>`+
			`<testcase classname="tests.test_db.TestPool" name="test_x"><error/></testcase>`),
		"b.json", goEvents("fail TestA/x", "fail TestA", "pass TestB", "fail -"),
		"coverage.xml", "<coverage/>",
		"deep.xml", strings.Repeat("<testsuite>", 300),
		"job.txt", "2026-09-04T01:23:00.1234567Z FAILED tests/test_db.py::TestPool::test_x - boom\r\n"))
	suites, err := FailedSuites(t.Context(), []TestInput{in, testInput("log", "--- FAIL: TestB (0.1s)\n--- FAIL: TestA (0.1s)\n")})
	assert.ErrorContains(t, err, "artifact/deep.xml")
	assert.Equal(t, []string{"CartTest", "TestA", "TestB", "tests/test_db.py"}, suites)
}

// TestPublicReports checks the reports that INDEX.tsv lists, in the folder
// "reports" under $WHACKAMOLE_DATA.
func TestPublicReports(t *testing.T) {
	if os.Getenv("WHACKAMOLE_DATA") == "" {
		t.Skip("WHACKAMOLE_DATA is not set")
	}
	dir := filepath.Join(os.Getenv("WHACKAMOLE_DATA"), "reports")
	index, err := os.ReadFile(filepath.Join(dir, "INDEX.tsv"))
	require.NoError(t, err)
	for _, row := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		fields := strings.Split(row, "\t")
		t.Run(fields[0], func(t *testing.T) {
			r := triageReports(t, TestInput{Path: filepath.Join(dir, fields[0])})
			var got []string
			proven := strings.Count(strings.Join(testSummaries(r), "\n")+"\n", "!\n")
			for _, n := range []int{r.Totals.Executions, r.Totals.Passed, r.Totals.Failed, r.Totals.Skipped, proven} {
				got = append(got, strconv.Itoa(n))
			}
			assert.Equal(t, fields[5:10], got)
			if strings.Contains(row, "MALFORMED") || strings.Contains(row, "AMBIGUOUS") {
				assert.NotZero(t, len(r.Gaps)+len(r.Warnings))
			}
		})
	}
}

func FuzzTriageTests(f *testing.F) {
	for _, c := range reportCases {
		if len(c.report) < 1000 {
			f.Add(c.report)
		}
	}
	f.Fuzz(func(t *testing.T, content string) {
		r, err := TriageTests(t.Context(), []TestInput{testInput("report", content)}, nil)
		if err != nil {
			return
		}
		executions, ids := 0, map[string]bool{}
		for _, test := range r.Tests {
			executions, ids[test.ID] = executions+test.Passed+test.Failed+test.Skipped, true
		}
		assert.Equal(t, r.Totals.Executions, executions)
		assert.Len(t, ids, len(r.Tests))
		assert.NotContains(t, r.Text()+r.Markdown(), "\x1b")
	})
}

func BenchmarkTriageTests(b *testing.B) {
	for name, report := range map[string]string{
		"junit": junitSuite(strings.Repeat(`<testcase classname="p" name="a" time="0.1"><system-out>`+strings.Repeat("output ", 30)+`</system-out></testcase>`, 20_000)),
		"go":    strings.Repeat(goEvents("run TestA", "output TestA === RUN TestA", "output TestA --- PASS: TestA", "pass TestA"), 20_000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(report)))
			for b.Loop() {
				_, err := TriageTests(b.Context(), []TestInput{testInput("report", report)}, nil)
				require.NoError(b, err)
			}
		})
	}
}
