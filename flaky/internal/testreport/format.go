package testreport

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
)

// decoded returns r as UTF-8 in which a carriage return is a line break, and
// its start. Blank lines mean nothing in any report.
func decoded(r io.Reader) (*bufio.Reader, string, error) {
	const longestDeclaration = 256
	in := bufio.NewReader(r)
	head, _ := in.Peek(longestDeclaration) // an error comes again with the next read
	var text io.Reader = in
	// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
	if name := declaredCharset(head); name != "" && !strings.HasPrefix(strings.ToLower(name), "utf") {
		charset, err := htmlindex.Get(name)
		if err != nil {
			return nil, "", fmt.Errorf("it declares the character set %q, which is unknown: save it as UTF-8", name)
		}
		text = charset.NewDecoder().Reader(in)
	}
	in = bufio.NewReaderSize(lineBreaks{decode.Reader(text)}, bufferSize)
	head, err := in.Peek(bufferSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return in, string(head), err
}

func declaredCharset(head []byte) (name string) {
	declaration := xml.NewDecoder(bytes.NewReader(bytes.TrimSpace(head)))
	declaration.CharsetReader = func(charset string, r io.Reader) (io.Reader, error) {
		name = charset
		return r, nil
	}
	_, _ = declaration.RawToken() // what is no XML declares nothing
	return name
}

type lineBreaks struct{ io.Reader }

func (l lineBreaks) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if bytes.IndexByte(p[:n], '\r') >= 0 {
		copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	}
	return n, err
}

const escapeByte = 0x1b

var colourCode = regexp.MustCompile(`^\x1b\[[0-9:;]*[A-Za-z]`)

// A colourFilter drops the colour codes from a stream, in which they may appear
// even inside a tag. A code that is cut short stays, so that no markup is lost.
type colourFilter struct {
	in        *bufio.Reader
	sawEscape bool
}

func (f *colourFilter) Read(p []byte) (int, error) {
	const longestCode = 64
	for {
		ahead, _ := f.in.Peek(min(len(p), bufferSize-longestCode) + longestCode) // an error comes again with the next read
		at := bytes.IndexByte(ahead, escapeByte)
		if at < 0 {
			return f.in.Read(p)
		}
		f.sawEscape = true
		code := colourCode.Find(ahead[:min(len(ahead), longestCode)])
		if code == nil {
			return f.in.Read(p[:min(len(p), max(at, 1))])
		}
		_, _ = f.in.Discard(len(code))
	}
}

// isXML reports whether text that starts with head is XML, perhaps under a
// title, and not a log or a stream of events that quotes some.
func isXML(head string) bool {
	const titleLines = 10
	seen := 0
	for line := range strings.Lines(escape.StripANSI(head)) {
		switch line = clean(line); {
		case line == "":
		case strings.HasPrefix(line, "<?xml"), strings.HasPrefix(line, "<testsuite"), seen == 0 && line[0] == '<':
			return true
		case line[0] == '{', seen == titleLines:
			return false
		default:
			seen++
		}
	}
	return false
}

// otherRoots names the test reports that are XML but not JUnit's, by their root.
var otherRoots = map[string]string{
	"testrun": "Visual Studio (TRX)", "test-run": "NUnit", "test-results": "NUnit", "assemblies": "xUnit.net",
	"testng-results": "TestNG", "robot": "Robot Framework", "catch": "Catch2", "catch2testrun": "Catch2", "doctest": "doctest",
	"site": "CTest", "testlog": "Boost.Test", "testresult": "Boost.Test", "testexecutions": "SonarQube", "events": "Open Test Reporting",
	"cunit_test_run_report": "CUnit", "unittest-results": "UnitTest++", "testresults": "another test runner",
}

// otherTexts finds the test reports that are not XML, each as a named group.
var otherTexts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?P<TAP>\A\s*(?:TAP version \d|1\.\.\d+\n|(?:not )?ok 1\b))|(?P<Jest>"numFailedTests")` +
		`|(?P<CTRF>"results":\s*\{\s*"tool"|"reportFormat":\s*"CTRF")|(?P<Mocha>"passes":\s*\d+,\s*"pending")` +
		`|(?P<Playwright>"forbidOnly":)|(?P<Cucumber>"keyword":\s*"(?:Feature|Scenario)")|(?P<RSpec>"full_description":)` +
		`|(?P<pytest>"nodeid":)|(?P<Cargo>"type":\s*"test",)|(?P<Allure>"historyId":)|(?P<Dart>"type":\s*"testStart")|(?P<GoogleTest>"disabled":\s*\d+,\s*"errors")` +
		`|(?P<other>"(?:tests|suites|testsuites|specs|examples)":\s*\[[^\]]*"(?:status|state|result|outcome)":\s*"(?i:fail)|` +
		`"(?:tests|example_count|expected)":\s*\d[^{}]*"(?:fail(?:ed|ures|ure_count)|unexpected)":\s*[1-9])`)
})

func otherFormat(name string) error {
	return fmt.Errorf("a report of %s, %w: have the runner write JUnit XML", name, ErrOtherFormat)
}

// whatElse says what a file that starts with head is, if it is no report that is read.
func whatElse(head string) error {
	for i, group := range otherTexts().FindStringSubmatch(head) {
		if i > 0 && group != "" {
			return otherFormat(strings.Replace(otherTexts().SubexpNames()[i], "other", "another test runner", 1))
		}
	}
	if hasPrefix(clean(head), "{", "[") && !hasPrefix(head, `{"Time"`) {
		return fmt.Errorf("%w: JSON, but not the output of go test -json", ErrOtherDocument)
	}
	return fmt.Errorf("%w: neither JUnit XML nor the output of go test -json", ErrNotReport)
}
