package testreport

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
)

// decoded returns r as UTF-8 in which a carriage return is a line break. Blank
// lines mean nothing in any report.
func decoded(r io.Reader) (*bufio.Reader, error) {
	const longestDeclaration = 256
	in := bufio.NewReader(r)
	head, _ := in.Peek(longestDeclaration) // an error comes again with the next read
	var text io.Reader = in
	// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
	if name := declaredCharset(head); name != "" && !strings.HasPrefix(strings.ToLower(name), "utf") {
		charset, err := htmlindex.Get(name)
		if err != nil {
			return nil, fmt.Errorf("it declares the character set %q, which is unknown: save it as UTF-8", name)
		}
		text = charset.NewDecoder().Reader(in)
	}
	return bufio.NewReaderSize(lineBreaks{decode.Reader(text)}, bufferSize), nil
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
	for rest := p[:n]; ; {
		i := bytes.IndexByte(rest, '\r')
		if i < 0 {
			return n, err
		}
		rest[i], rest = '\n', rest[i+1:]
	}
}

// isXML reports whether text that starts with head is XML, perhaps under a
// title, and not a log or a stream of events that quotes some.
func isXML(head []byte) bool {
	const titleLines = 10
	seen := 0
	for line := range strings.Lines(escape.StripANSI(string(head))) {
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
}

// otherTexts finds the test reports that are not XML, each as a named group.
var otherTexts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?P<TAP>\A\s*(?:TAP version \d|1\.\.\d+\n|(?:not )?ok 1\b))|(?P<Jest>"numFailedTests")` +
		`|(?P<CTRF>"results":\s*\{\s*"tool"|"reportFormat":\s*"CTRF")|(?P<Mocha>"passes":\s*\d+,\s*"pending")` +
		`|(?P<Playwright>"forbidOnly":)|(?P<Cucumber>"keyword":\s*"(?:Feature|Scenario)")|(?P<RSpec>"full_description":)` +
		`|(?P<pytest>"nodeid":)|(?P<Cargo>"type":\s*"test",)|(?P<Allure>"historyId":)|(?P<Dart>"type":\s*"testStart")`)
})

func otherFormat(name string) error {
	return fmt.Errorf("a report of %s, %w: have the runner write JUnit XML", name, ErrOtherFormat)
}

// whatElse says what a file that starts with head is, if it is no report that is read.
func whatElse(head []byte) error {
	for i, group := range otherTexts().FindSubmatch(head) {
		if i > 0 && group != nil {
			return otherFormat(otherTexts().SubexpNames()[i])
		}
	}
	if hasPrefix(clean(string(head[:min(len(head), 100)])), "{", "[") && !hasPrefix(string(head), `{"Time"`) {
		return fmt.Errorf("%w: JSON, but not the output of go test -json", ErrOtherDocument)
	}
	return fmt.Errorf("%w: neither JUnit XML nor the output of go test -json", ErrNotReport)
}
