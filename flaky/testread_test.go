package flaky

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	passingReport = junitSuite(`<testcase name="a"/>`)
	failingReport = junitSuite(`<testcase name="a"><failure/></testcase>`)
)

func folderOf(t *testing.T, namesAndContents ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(namesAndContents); i += 2 {
		name := filepath.Join(dir, namesAndContents[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(namesAndContents[i+1]), 0o600))
	}
	return dir
}

func gzipped(t *testing.T, content string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, content)
	require.NoError(t, errors.Join(err, w.Close()))
	return packed.String()
}

func TestEveryReportOfAFolderCountsOnce(t *testing.T) {
	var tarred bytes.Buffer
	archive := tar.NewWriter(&tarred)
	require.NoError(t, errors.Join(archive.AddFS(fstest.MapFS{"out/b.xml": {Data: []byte(failingReport)}}), archive.Close()))
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"gzip":                          {[]string{"b.xml.gz", gzipped(t, failingReport)}, "s a 1/1/0"},
		"tar":                           {[]string{"b.tar.gz", gzipped(t, tarred.String())}, "s a 1/1/0"},
		"gzip beside its file":          {[]string{"a.xml.gz", gzipped(t, passingReport)}, "s a 1/0/0"},
		"a zip beside its files":        {[]string{"0.zip", zipOfReports(t, "out/a.xml", passingReport)}, "s a 1/0/0"},
		"a zip of another run":          {[]string{"0.zip", zipOfReports(t, "a.xml", failingReport)}, "s a 1/1/0"},
		"two runs with the same report": {[]string{"again/a.xml", passingReport}, "s a 2/0/0"},
	} {
		r := triageReports(t, TestInput{Path: folderOf(t, append(c.files, "a.xml", passingReport)...)})
		assert.Equal(t, []string{c.want}, testSummaries(r), name)
		assert.Empty(t, r.Gaps, name)
	}

	dir := folderOf(t, "a.xml", passingReport)
	if os.Symlink(folderOf(t, "b.xml", failingReport), filepath.Join(dir, "linked")) != nil {
		t.Skip("this system allows no links")
	}
	require.NoError(t, os.Symlink(dir, filepath.Join(dir, "loop")))
	assert.Equal(t, []string{"s a 1/1/0"}, testSummaries(triageReports(t, TestInput{Path: dir})))
}

func TestAReportThatIsNotReadIsAGap(t *testing.T) {
	for name, content := range map[string]string{
		"b.trx":              `<?xml version="1.0"?><TestRun><Results><UnitTestResult outcome="Failed"/></Results></TestRun>`,
		"nunit.xml":          `<test-run failed="1"/>`,
		"boost.xml":          `<TestLog><TestSuite><TestCase name="b"/></TestSuite></TestLog>`,
		"testng-results.xml": `<testng-results failed="1"/>`,
		"jest.json":          `{"numFailedTests": 1}`,
		"qt.xml":             `<TestCase name="b"><TestFunction name="c"><Incident type="fail"/></TestFunction></TestCase>`,
		"gtest.json":         `{"tests": 1, "failures": 1, "disabled": 0, "errors": 0}`,
		"counts.json":        `{"stats": {"tests": 2, "passes": 1, "failures": 1}}`,
		"cases.json":         `{"tests": [{"name": "b", "state": "FAILED"}]}`,
		"b.xunit":            `<assemblies/>`,
		"b.trx.1":            `<TestRun/>`,
		"b.txt":              "TAP version 13\nnot ok 1 - b\n",
		"b.xml.zst":          "\x28\xb5\x2f\xfd",
		"b.xml.gz":           gzipped(t, failingReport)[:30],
	} {
		r := triageReports(t, TestInput{Path: folderOf(t, "a.xml", passingReport, name, content)})
		require.Len(t, r.Gaps, 1, name)
		assert.Equal(t, name, filepath.Base(r.Gaps[0].What))
		assert.False(t, r.Passes())
	}
	large := `{"files": [` + strings.Repeat(`"a.js",`, 20_000) + `0]}`
	assert.Empty(t, triageReports(t, TestInput{Path: folderOf(t, "a.xml", passingReport, "coverage.json", large, "testng-results.xml", `<testng-results failed="0"/>`)}).Gaps)
}

func TestObjectHashesMakeNoNewTests(t *testing.T) {
	for _, name := range []string{"a[Cart@%s]", "a[[Ljava.lang.String;@%s]", "a[&lt;Cart object at 0x7f%s&gt;]", "a #&lt;Cart:0x0000%s&gt;", "TestA/0xc0%s", "a[Cart$$Lambda/0x00007f@%s]"} {
		report := func(hash string) TestInput {
			return testInput(hash, junitSuite(fmt.Sprintf(`<testcase name="`+name+`"/>`, hash)))
		}
		assert.Len(t, triageReports(t, report("1b6d3586"), report("4554617c")).Tests, 1, name)
	}
}

func TestAFailureOnOnePlatformProvesNoFlake(t *testing.T) {
	for names, proven := range map[[2]string]bool{
		{"junit-windows.xml", "junit-ubuntu.xml"}:                        false,
		{"junit_py3.12.xml", "junit_py3.13.xml"}:                         false,
		{"results-redis/junit.xml", "results-etcd/junit.xml"}:            false,
		{"job-101/junit.xml", "job-102/junit.xml"}:                       false,
		{"results-9876543210/junit.xml", "results-9876543299/junit.xml"}: true,
		{"fail.xml", "pass.xml"}:                                         true,
		{"attempt-1/junit.xml", "attempt-2/junit.xml"}:                   true,
		{"linux/1/junit.xml", "linux/retry/junit.xml"}:                   true,
		{"linux-1.xml", "linux-2.xml"}:                                   true,
	} {
		r := triageReports(t, TestInput{Path: folderOf(t, names[0], failingReport, names[1], passingReport), SHA: "abc"})
		assert.Equal(t, proven, r.Tests[0].ProvenFlaky, names)
		assert.Equal(t, map[bool]Class{true: Flaky, false: Broken}[proven], r.Tests[0].Class, names)
		assert.Equal(t, proven, r.Passes(), names)
	}

	on := func(system, report string) TestInput {
		in := testInput("junit.xml", strings.Replace(report, "<testcase", `<property name="os.name" value="`+system+`"/><testcase`, 1))
		in.SHA = "abc"
		return in
	}
	test := triageReports(t, on("Mac OS X", failingReport), on("Linux", passingReport)).Tests[0]
	assert.Equal(t, Broken, test.Class)
	assert.Equal(t, "mac", test.Leg)
}

func TestATestThatBrokeInTheEighthOfTenReports(t *testing.T) {
	var byName, byTime []string
	for i := 1; i <= 10; i++ {
		report := map[bool]string{true: failingReport, false: passingReport}[i >= 8]
		byName = append(byName, fmt.Sprintf("run-%d.xml", i), report)
		byTime = append(byTime, fmt.Sprintf("%d.xml", i*7%10), strings.Replace(report, ">", fmt.Sprintf(` timestamp="2026-09-%02dT10:00:00">`, i), 1))
	}
	for _, files := range [][]string{byName, byTime} {
		assert.Equal(t, Broken, triageReports(t, TestInput{Path: folderOf(t, files...)}).Tests[0].Class)
	}
}

func TestWhatItTakesToAct(t *testing.T) {
	opts := &TestOptions{
		Paths: []string{"pom.xml", "cart/cart_test.go", "mail/cart_test.go", "api/tests/test_cart.py", "core/src/test/java/acme/CartTest.java", "spec/cart_spec.rb"},
		Files: fstest.MapFS{"CODEOWNERS": {Data: []byte("* @acme/all\n/cart/ @acme/cart\n")}},
	}
	inCart := func(events ...string) string {
		return strings.NewReplacer(`"p"`, `"example.com/shop/cart"`, `"fail",`, `"fail","Elapsed":1.25,`).Replace(goEvents(events...))
	}
	for report, want := range map[string]string{
		inCart("run TestA/it's", "output TestA/it's     cart_test.go:12: got 1", "output TestA/it's     cart_test.go:3: done", "fail TestA/it's", "fail -"):                                            `cart/cart_test.go:12 [@acme/cart] 1.25s  | go test -count=1 -run '^TestA$/^it'\''s$' example.com/shop/cart | whackamole diagnose stress -test TestA example.com/shop/cart`,
		inCart("output - -test.shuffle 42", "run TestA", "output TestA panic: nil map", "output TestA \t/w/cart/cart.go:5 +0x1", "output TestA \t/w/cart/cart_test.go:9 +0x2", "fail TestA", "fail -"): `cart/cart_test.go:9 [@acme/cart] 1.25s 42 | go test -count=1 -shuffle=42 example.com/shop/cart | whackamole diagnose stress`,
		junitSuite(`<testcase classname="tests.test_cart.TestSum" name="test_a[1]" time="0,5"><failure>lib/sum.py:3: in sum&#10;tests/test_cart.py:21: KeyError</failure></testcase>`):                 `api/tests/test_cart.py:21 [@acme/all] 0.5s  | pytest 'api/tests/test_cart.py::TestSum::test_a[1]' | whackamole diagnose loop -- pytest`,
		junitSuite(`<testcase classname="acme.CartTest" name="adds()" time="1,200.5"><failure>at a.Assert.fail(Assert.java:8)&#10;at acme.CartTest.adds(CartTest.java:31)</failure></testcase>`):       `core/src/test/java/acme/CartTest.java:31 [@acme/all] 1200.5s  | mvn test -Dsurefire.failIfNoSpecifiedTests=false '-Dtest=acme.CartTest#adds'`,
		junitSuite(`<property name="seed" value="7"/><testcase name="adds" file="./spec/cart_spec.rb" time="2"><failure>./spec/cart_spec.rb:4:in block</failure></testcase>`):                          `spec/cart_spec.rb:4 [@acme/all] 2s 7 | bundle exec rspec spec/cart_spec.rb --seed=7`,
		junitSuite(`<testcase name="a" file="-p evil.py" line="2" time="1"><failure/></testcase>`):                                                                                                     "-p evil.py:2 [] 1s  |  | ",
	} {
		r, err := TriageTests(t.Context(), []TestInput{testInput("report", report)}, opts)
		require.NoError(t, err)
		test := r.Tests[0]
		assert.Contains(t, fmt.Sprintf("%s:%d %v %gs %s | %s | %s", test.File, test.Line, test.Owners, *test.SecondsLost, test.Seed, test.Rerun, test.Diagnose), want)
	}
	assert.Nil(t, triageReports(t, testInput("report", failingReport)).Tests[0].SecondsLost, "a failure with no time")
}

func TestJSONIsTheSameWhenItIsStreamed(t *testing.T) {
	var cases strings.Builder
	for i := range 300 {
		fmt.Fprintf(&cases, `<testcase name="t%d"><failure message="dial postgres://app:hunter22@db"/></testcase>`, i)
	}
	for _, report := range []string{junitSuite(cases.String()), junitSuite("")} {
		r := triageReports(t, testInput("report", report))
		whole, err := r.MarshalJSON()
		var streamed strings.Builder
		require.NoError(t, errors.Join(err, r.WriteJSON(&streamed)))
		assert.JSONEq(t, string(whole), streamed.String())
		assert.NotContains(t, streamed.String(), "hunter22")
	}
}
