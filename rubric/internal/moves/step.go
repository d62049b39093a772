package moves

import (
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
)

// buildTool runs tests with its command "test".
const buildTool = `(go|cargo|dotnet|npm( run)?|pnpm( run)?|yarn|make|mvnw?|gradlew?|bazel|rake|playwright)`

// runsSuite is a command that runs tests.
const runsSuite = `((\b` + buildTool + `|\$[({]\w+[)}]) test|\b(pytest|rspec|ctest|jest|vitest|mocha|gotestsum|tox))\b`

var (
	// rerunTool is a step or flag whose one purpose is to run things again.
	rerunTool = code.AnyOf(
		`uses:\s*\S*retry\S*`, `--rerun-fails\b`, `\bpytest-(rerunfailures|retry)\b.*--`, `\bflaky\s*=\s*True`, `--force-flaky\b`, `-flake-?[aA]ttempts\b`,
		`^\s*(-\s*)?(run:\s*)?(travis_)?retry\s+[a-z./]`, `^\s*automatic:\s*true`, `(?i)\bfor\s+(attempt|try|retry)\w*\s+in\b`, `\bfor\s.*&&\s*break\b`, `^\s*until\s.*\btest\b`,
		runsSuite+`.*\|\|[^"']*`+runsSuite, `--repeat[ =]until-pass\b`, `--(only-failures|rerun-failed|last-failed)\b`, `(?i)^\s*-? ?name:\s*["']?((retry|re-?run)\b.*(test|fail)|.*\(retry\))`)
	tolerance = code.AnyOf(`\b(continue-on-error|continueOnError|allow_failures?|soft_fail|ignoreFailures|testFailureIgnore)["']?\s*[:=>]\s*(true|\$\{\{)`, `\b(py)?test\b.*\|\|\s*(true|:|exit 0)`,
		`^\t[@+]*-[@+]*(\w+=\S* |cd \S+ && |python3? -m |npx |bundle exec |\./)*`+runsSuite, `^\.IGNORE:`, `\bxfail\b`)
	exclusion = code.AnyOf(`--deselect\b`, `(\bpytest\b.*|^\s*)--ignore[ =]`, `\s-[km]\s*["'][^"']*\bnot `, `\bgo test\b.*\s--?skip\b`, `-(ginkgo|test)\.skip\b`, `\bginkgo\b.*-skip\b`, `--(grep-invert|testPathIgnorePatterns)\b`, `-DskipTests\b`, `\s-x\s+(\S*:)?\w*[tT]est\b`,
		`\bctest\b.*\s(-E|--exclude-regex)\s`, `--gtest_filter=\S*-`, `\bcargo\b.*\s--skip\b`, `--filter\b.*!(=|~)`, `--exclude-pattern\b`, `^\s*tags = .*"manual"`, `--tag[ =]~`, `\bDISABLED\s+(TRUE|ON|1)\b`, `^\s*if:\s*(\$\{\{\s*)?false\b`,
		`^\s*(<exclude>|(exclude(TestsMatching|SpecPattern)?|testIgnore|testPathIgnorePatterns)\b).*\w(Tests?\b|IT\b|\.(test|spec|cy)\.)`)
	noTests = code.AnyOf(`^\s*"test[\w:-]*":\s*"(echo [^&;|]*|true|exit 0)"`)
	// testCommand runs a suite.
	testCommand = code.AnyOf(`\b`+buildTool+` test\b`, `(^|run:|-m|exec|npx)\s*(pytest|rspec|ctest|jest|vitest|mocha)( |$)`)
	// ignoredWarning is an entry of pytest's filterwarnings.
	ignoredWarning = code.AnyOf(`^\s*["']?ignore:\S`)
	// fetching is setup that depends on the network.
	fetching    = code.AnyOf(`(?i)\b(curl|wget|apt(-get)?|pip|conda|download\w*|install|fetch\w*|docker pull|acquire)\b`)
	healthCheck = code.AnyOf(`\bhealth-?(check|cmd|retries)\b`, `^\s*interval:`)
	aboutTest   = code.AnyOf(`(?i)test|spec|e2e|\bcheck\b|flak`)
)

// checkSteps looks at the commands and jobs that run tests.
func (f *file) checkSteps(removed, added []configLine) {
	reruns := gainedLines(removed, added, rerunTool)
	for _, l := range reruns {
		f.reportRerun(l, "a failed step is now run again, whatever the cause.")
	}
	f.checkWhatCounts(removed, added, len(reruns) > 0)
	for _, l := range removed {
		isStep := strings.HasPrefix(strings.TrimSpace(l.text), "- ") || testCommand.In(l.text)
		if line := commentFor(l.Line, "#"); line != nil && isStep && l.near(aboutTest) {
			f.ban(Loosen, line, "a step or a job of the tests is commented out.")
		}
	}
	if i := slices.IndexFunc(removed, func(l configLine) bool { return testCommand.In(l.text) }); i >= 0 && f.role == runner && !f.change.addsTestCommand {
		f.doubt(Loosen, removed[i].Line, "a command that ran tests is gone, and the diff shows no other in its place.")
	}
}

// checkWhatCounts looks for tests that a runner now leaves out or lets fail. A step may
// have to fail quietly in order to be run again.
func (f *file) checkWhatCounts(removed, added []configLine, reruns bool) {
	for _, way := range []struct {
		form    code.Pattern
		applies func(configLine) bool
		reason  string
	}{
		{tolerance, func(l configLine) bool { return l.near(aboutTest) && !reruns }, "a failure here no longer fails the build."},
		{onDemand, inTestJob, "the job's tests no longer run unless someone starts them."},
		{noTests, nil, "the script no longer runs its tests."},
		{exclusion, nil, "tests are left out of the run."},
		{ignoredWarning, nil, "one more warning is tolerated."},
	} {
		for _, l := range gainedLines(removed, added, way.form) {
			if !l.inNewBlock && (way.applies == nil || way.applies(l)) {
				f.ban(Loosen, l.Line, way.reason)
			}
		}
	}
}

var (
	onDemand = code.AnyOf(`^[\s-]*when:\s*["']?manual\b`)
	jobStart = regexp.MustCompile(`(?m)^[\w."'].*:`)
	testJob  = code.AnyOf(runsSuite, `^(\S*[_:-])?(tests?|e2e|r?spec)([_ -].*)?:`, `(?m)^\s*stage:\s*["']?(test|e2e)`)
	shipping = code.AnyOf(`(?m)^(\S*|\s*stage:.*)(deploy|release|publish)`)
)

// inTestJob reports whether a line is in an old GitLab job that runs tests.
func inTestJob(l configLine) bool {
	job, isOld := l.Scope(), true
	for _, line := range l.Around(reach, reach) {
		if jobStart.MatchString(line.Text) {
			if line.New > l.New {
				break
			}
			job, isOld = "", line.Op != diff.Added
		}
		job += line.Text + "\n"
	}
	return isOld && testJob.In(job) && !shipping.In(job)
}

func (f *file) reportRerun(l configLine, reason string) {
	switch {
	case l.near(healthCheck):
		f.doubt(Retry, l.Line, "a health check gets more attempts. That is sound if it only observes.")
	case fetching.In(l.text) && !aboutTest.In(l.text), l.near(fetching) && !l.near(aboutTest):
		f.doubt(Retry, l.Line, "a download or an installation is now retried. That is sound if it is safe to repeat.")
	default:
		f.ban(Retry, l.Line, reason)
	}
}
