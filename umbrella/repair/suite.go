package repair

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

// maxSuiteTests bounds the tests whose names are kept in the record.
const maxSuiteTests = 500_000

// usualSuite returns the command with which a project of this kind runs its tests, or "".
func usualSuite(dir string) string {
	for _, kind := range []struct{ file, holds, suite string }{
		{"go.mod", "module", "go test -json ./..."},
		{"Cargo.toml", "[", "cargo test"},
		{"package.json", `"test":`, "npm test"},
		{"pytest.ini", "[pytest]", "pytest"},
		{"pyproject.toml", "[tool.pytest", "pytest"},
	} {
		text, err := store.ReadFile(filepath.Join(dir, kind.file), form.MaxSize)
		if err == nil && strings.Contains(text, kind.holds) && !strings.Contains(text, "no test specified") {
			return kind.suite
		}
	}
	return ""
}

// A suiteRun is one run of the full suite.
type suiteRun struct {
	Command string `json:"command"`
	OK      bool   `json:"ok"`
	// ByName says that there was a report, from which the lists come.
	ByName bool       `json:"by_name"`
	Passed []testName `json:"passed,omitempty"`
	Failed []testName `json:"failed,omitempty"`
	// Trouble holds the packages and suites that failed outside their tests, and what a report leaves unknown.
	Trouble []string `json:"trouble,omitempty"`

	outcome  trial.Outcome
	messages map[testName]string
	cutShort bool // the report does not list every test that passed
}

type testName struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

func (r *suiteRun) String() string {
	verdict := "FAIL"
	if r.OK {
		verdict = "PASS"
	}
	if !r.ByName {
		return verdict + " (no report to count tests from)"
	}
	return fmt.Sprintf("%s (%s, %d passed, %d failed)", verdict, english.Plural(len(r.Passed)+len(r.Failed), "test"), len(r.Passed), len(r.Failed))
}

// runSuite returns nil if the brief has no suite.
func (s *session) runSuite() *suiteRun {
	if s.brief.suite == "" {
		return nil
	}
	temp, err := s.TempDir()
	if s.Fail(err) {
		return nil
	}
	stdout, err := os.Create(filepath.Join(temp, "output"))
	s.Fail(err)
	report := cmp.Or(s.rec.Report, temp)
	if !filepath.IsAbs(report) {
		report = filepath.Join(s.folder.Project, report)
	}
	earlier := reportFiles(report)
	outcome := s.Run("full test suite", s.longCommand(s.brief.suite, stdout))
	s.Fail(stdout.Close())

	var inputs []flaky.TestInput
	now := reportFiles(report)
	for _, path := range slices.Sorted(maps.Keys(now)) {
		if report == temp || !now[path].Equal(earlier[path]) { // an old report says nothing about this run
			inputs = append(inputs, flaky.TestInput{Path: path})
		}
	}
	run := &suiteRun{Command: s.brief.suite, OK: outcome.Passed(), outcome: outcome, messages: map[testName]string{}}
	if tests, err := flaky.TriageTests(s.Ctx, inputs, &flaky.TestOptions{MaxTests: maxSuiteTests}); err == nil {
		if run.read(tests); run.cutShort {
			s.doubt("the suite has more than %d tests, so not all are counted, and one that no longer runs goes unseen", maxSuiteTests)
		}
	} else if report != temp {
		s.warn("the suite wrote no report that can be read at %s", s.rec.Report)
	}
	return run
}

func reportFiles(root string) map[string]time.Time {
	files := map[string]time.Time{}
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error { // what is not there is not listed
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files[path] = info.ModTime()
		}
		return nil
	})
	return files
}

func (r *suiteRun) read(report *flaky.TestReport) {
	r.ByName = true
	listed := 0
	for _, test := range report.Tests {
		listed += test.Executions
		if name := (testName{test.ID, test.Name}); test.Failed > 0 {
			r.Failed, r.messages[name] = append(r.Failed, name), test.Message
		} else if test.Passed > 0 {
			r.Passed = append(r.Passed, name)
		}
	}
	for _, gap := range report.Gaps {
		if filepath.IsAbs(gap.What) { // a report's path may be new in each run, and tells no gap in it from another
			gap.What = filepath.Base(gap.What) + ": " + strings.ReplaceAll(gap.Why, filepath.Dir(gap.What), "")
		}
		r.Trouble = append(r.Trouble, gap.What)
	}
	r.OK, r.cutShort = r.OK && len(r.Failed) == 0, listed < report.Totals.Executions
}

// checkSuite compares the suite with its baseline, and counts the tests that the fix broke and solved.
func (s *session) checkSuite() (broken, solved int) {
	before, now := s.rec.Frame.Baseline, s.runSuite()
	switch {
	case now == nil && before != nil:
		s.miss("brief.md: the Full Test Suite was taken out after Frame; it was %s", shown(before.Command))
		return 0, 0
	case now == nil:
		s.observe("Full test suite: not run, as brief.md names none")
		return 0, 0
	}
	s.observe("Full test suite: %s", now)
	if before != nil && before.Command != now.Command {
		s.doubt("the Full Test Suite changed after Frame; it was %s", shown(before.Command))
	}
	switch {
	case before != nil && before.ByName && now.ByName:
		return s.compareByName(before, now)
	case before != nil && before.ByName:
		s.miss("the full suite gave a report before the fix, and gives none now (%s)", now.outcome.Ending())
		s.show(now.outcome.Excerpt())
	case now.OK:
	case now.outcome.NotFound && before != nil && !before.OK:
		s.doubt("the full suite cannot be started here, so nothing is known about other tests (%s)", now.outcome.Summary())
	case before != nil && !before.OK && !s.reproduced():
		s.doubt("the full suite fails as it did before the fix, and without a report new failures cannot be told from old ones")
	default:
		// The bug may be why the suite failed before, so that failure excuses nothing.
		s.miss("the full suite must pass, or write a report by which old failures can be told from new ones (%s)", now.outcome.Summary())
		s.show(now.outcome.Excerpt())
	}
	return 0, 0
}

func (s *session) compareByName(before, now *suiteRun) (int, int) {
	broken, solved := map[string]bool{}, map[string]bool{}
	failedBefore, passesNow, failsNow := set(before.Failed), set(now.Passed), set(now.Failed)
	var newFailures, stillFailing, gone []string
	for _, test := range now.Failed {
		if failedBefore[test] {
			stillFailing = append(stillFailing, test.Name)
			continue
		}
		newFailures, broken[topLevel(test)] = append(newFailures, test.Name), true
		s.show(now.outcome.Redact(now.messages[test]))
	}
	for _, test := range before.Failed {
		if passesNow[test] {
			solved[topLevel(test)] = true
		}
	}
	for _, test := range before.Passed {
		isGone := !passesNow[test] && !failsNow[test] && !now.cutShort
		if isGone && topLevel(test) == test.ID && !s.brief.outOfScope.name(test.Name) { // the names of subtests are often made from their data
			gone = append(gone, test.Name)
		}
	}
	trouble := slices.DeleteFunc(slices.Clone(now.Trouble), func(what string) bool { return slices.Contains(before.Trouble, what) })

	if len(newFailures) > 0 {
		s.miss("these tests fail, and did not before the fix: %s", page.Listed(newFailures))
	}
	if len(trouble) > 0 || !now.OK && len(now.Failed)+len(now.Trouble) == 0 || now.outcome.TimedOut {
		s.miss("the full suite fails outside its tests: %s", cmp.Or(page.Listed(trouble), now.outcome.Ending()))
	} else if len(gone) > 0 {
		s.miss("these tests passed before the fix and no longer run; restore them, or name them in brief.md under Out of Scope: %s", page.Listed(gone))
	}
	if len(stillFailing) > 0 {
		s.warn("these tests fail as they did before the fix: %s", page.Listed(stillFailing))
	}
	return len(broken), len(solved)
}

// topLevel returns the ID of a Go subtest's outermost parent, and any other test's own.
func topLevel(test testName) string {
	if slash := strings.IndexByte(test.Name, '/'); slash >= 0 && strings.HasPrefix(test.Name, "Test") {
		return strings.TrimSuffix(test.ID, test.Name[slash:])
	}
	return test.ID
}

func set(tests []testName) map[testName]bool {
	members := make(map[testName]bool, len(tests))
	for _, test := range tests {
		members[test] = true
	}
	return members
}
