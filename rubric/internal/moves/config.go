package moves

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
)

// A setting is a name with an amount, as in "timeout: 30", "--retry=2",
// "sleep 5" or "<rerunFailingTestsCount>2".
type setting struct {
	name, text string
	value      code.Value
	line       *diff.Line
}

// runsSuite is a command that runs tests.
const runsSuite = `((\b(go|cargo|dotnet|npm( run)?|pnpm( run)?|yarn|make|mvnw?|gradlew?|bazel|rake|playwright)|\$[({]\w+[)}]) test|\b(pytest|rspec|ctest|jest|vitest|mocha|gotestsum|tox))\b`

var (
	settingForm = regexp.MustCompile(`([A-Za-z][\w.-]*)["']?(?:\s*[:?]?=\s*(?:\{[^}]*?\b(?:count|period)\s*=\s*)?|\s*:[\s-]*|>|\s+|\()["']?(\d[\d_.]*(?:(?:ms|s|m|h)[\d.]*)*)\b`)
	comment     = regexp.MustCompile(`(^|\s)(#|//|<!--).*`)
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
	// testCommand runs a suite.
	testCommand = code.AnyOf(`\b(go|cargo|dotnet|npm( run)?|pnpm( run)?|yarn|make|mvnw?|gradlew?|bazel|rake|playwright) test\b`, `(^|run:|-m|exec|npx)\s*(pytest|rspec|ctest|jest|vitest|mocha)( |$)`)
	// ignoredWarning is an entry of pytest's filterwarnings.
	ignoredWarning = code.AnyOf(`^\s*["']?ignore:\S`)
	// fetching is setup that depends on the network.
	fetching    = code.AnyOf(`(?i)\b(curl|wget|apt(-get)?|pip|conda|download\w*|install|fetch\w*|docker pull|acquire)\b`)
	healthCheck = code.AnyOf(`\bhealth-?(check|cmd|retries)\b`, `^\s*interval:`)
	aboutTest   = code.AnyOf(`(?i)test|spec|e2e|\bcheck\b|flak`)
)

func settingsIn(text string, line *diff.Line) (found []setting) {
	for _, groups := range settingForm.FindAllStringSubmatch(text, -1) {
		if value, ok := code.Literal(groups[2]); ok {
			found = append(found, setting{groups[1], groups[2], value, line})
		}
	}
	return found
}

// A settingChange is a new setting, and the one that it replaces, if any.
type settingChange struct {
	setting
	was *setting
}

func (c settingChange) grew() bool {
	if c.was == nil {
		return false
	}
	now, was := c.value, c.was.value
	if now.Timed != was.Timed {
		now, was = now.In(1000), was.In(1000)
	}
	return now.Constant > was.Constant
}

func (c settingChange) rise() string { return "rises from " + c.was.text + " to " + c.text }

// compareSettings drops the settings that are on both sides, and pairs the
// rest by name, in order.
func compareSettings(before, after []setting) (changes []settingChange) {
	type key struct{ name, text string }
	surplus := map[key]int{}
	for _, s := range before {
		surplus[key{s.name, s.text}]++
	}
	after = slices.DeleteFunc(after, func(s setting) bool {
		surplus[key{s.name, s.text}]--
		return surplus[key{s.name, s.text}] >= 0
	})
	byName := map[string][]*setting{}
	for _, s := range before {
		if surplus[key{s.name, s.text}]--; surplus[key{s.name, s.text}] >= 0 {
			byName[s.name] = append(byName[s.name], &s)
		}
	}
	for _, s := range after {
		c := settingChange{setting: s}
		if old := byName[s.name]; len(old) > 0 {
			c.was, byName[s.name] = old[0], old[1:]
		}
		changes = append(changes, c)
	}
	return changes
}

// A configLine is a changed line without its comment.
type configLine struct {
	*diff.Line
	text string
	// inNewBlock is set if many lines around it are added too, as those of a new job.
	inNewBlock bool
}

// near reports whether p matches a line close by.
func (l configLine) near(p code.Pattern) bool {
	return slices.ContainsFunc(l.Around(4, 4), func(other *diff.Line) bool { return p.In(other.Text) })
}

func (f *file) configLines(op diff.Op) (lines []configLine) {
	const newBlock = 8
	for line := range f.Changes() {
		if line.Op == op {
			lines = append(lines, configLine{line, comment.ReplaceAllString(line.Text, ""), line.InsertedWith() >= newBlock})
		}
	}
	return lines
}

func (f *file) findInConfig() {
	lower := strings.ToLower(f.Path)
	isList := listName.In(f.Path) && !strings.Contains(f.Path, "workflows/") && knownFailures.Names(path.Base(f.Path))
	isRead := (configName.In(lower) || scriptName.In(lower)) && (f.role == tests || f.role == runner)
	if f.Created || !isList && !isRead {
		return
	}
	removed, added := f.configLines(diff.Removed), f.configLines(diff.Added)
	if gained := gainedLines(removed, added, listEntry); isList && len(gained) > 0 {
		f.ban(Loosen, gained[0].Line, "one more test is listed as not counting.")
	}
	if isRead {
		f.checkSettings(removed, added)
		if gained := gainedLines(excused(removed), excused(added), listEntry); len(gained) > 0 {
			f.ban(Loosen, gained[0].Line, "one more test or job is listed as not counting.")
		}
	}
	if isRead && (f.role == runner || scriptName.In(lower)) {
		f.checkSteps(removed, added)
	}
}

// checkSteps looks at the commands and jobs that run tests.
func (f *file) checkSteps(removed, added []configLine) {
	reruns := gainedLines(removed, added, rerunTool)
	for _, l := range reruns {
		f.reportRerun(l, "a failed step is now run again, whatever the cause.")
	}
	f.checkWhatCounts(removed, added, len(reruns) > 0)
	for _, l := range added {
		if l.commentsOutStep() && l.near(aboutTest) {
			f.ban(Loosen, l.Line, "a step or a job of the tests is commented out.")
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

// knownFailures matches the words in the name of a list of tests that do not count.
var knownFailures = code.AnyWord(`(known|expected|allowed) (fail\w*|flak\w*|broken)|(skip|exclude|ignore|deny) ?list|(skipped|disabled|excluded|ignored|failing|flaky) tests|quarantined?|xfails?`)

var (
	listName  = code.AnyOf(`(\.(txt|json|ya?ml|toml|csv|list|lst)|(^|/)[^./]+)$`)
	listEntry = code.AnyOf(`^\W*\w`)
)

// gainedLines returns the added lines that match, beyond the number removed.
func gainedLines(removed, added []configLine, p code.Pattern) (gained []configLine) {
	balance := 0
	for _, l := range removed {
		balance -= p.Count(l.text)
	}
	for _, l := range added {
		if n := p.Count(l.text); n > 0 {
			if balance += n; balance > 0 {
				gained = append(gained, l)
			}
		}
	}
	return gained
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

var rerunSetting = code.AnyWord(`retry|retries|reruns?|attempts|flake attempts|run mode`)

func (f *file) checkSettings(removed, added []configLine) {
	var before, after []setting
	byLine := map[*diff.Line]configLine{}
	for _, l := range removed {
		before = append(before, settingsIn(l.text, l.Line)...)
	}
	for _, l := range added {
		after = append(after, settingsIn(l.text, l.Line)...)
		byLine[l.Line] = l
	}
	for _, c := range compareSettings(before, after) {
		l := byLine[c.line]
		counts := rerunSetting.Names(c.name) && !notACount.Names(c.name) || c.name == "max" && l.near(rerunSetting)
		isVersion := strings.Contains(c.text, ".")
		switch {
		case counts && !isVersion && c.grew():
			f.reportRerun(l, c.name+" "+c.rise()+".")
		case counts && !isVersion && c.was == nil && c.value.Constant > 0:
			f.reportRerun(l, "what fails is now run again, whatever the cause ("+c.name+").")
		case waitName.Names(c.name) && c.grew():
			f.ban(Wait, c.line, c.name+" "+c.rise()+".")
		case paceName.Names(c.name) && c.grew() && f.role == tests:
			f.doubt(Wait, c.line, c.name+" "+c.rise()+", which may only make a race rarer.")
		case timeName.Names(c.name) && !notAWait.Names(c.name) && c.grew() && f.role == tests:
			f.ban(Wait, c.line, c.name+" "+c.rise()+".")
		case c.was != nil || l.inNewBlock:
		case c.name == "sleep" && !l.near(shellLoop):
			f.ban(Wait, c.line, "a sleep is added, in place of a wait for what the step needs.")
		case runnerTimeout.In(c.name) || c.name == "timeout" && goTest.In(l.text):
			f.doubt(Wait, c.line, c.name+" "+c.text+" replaces a default that the diff does not show.")
		}
	}
}

var (
	shellLoop     = code.AnyOf(`\b(while|until|for)\b.*\bdo\b`, `^\s*done\b`)
	runnerTimeout = code.AnyOf(`(?i)^(test|hook|defaultCommand)[._-]?timeout$`)
	goTest        = code.AnyOf(`\b(go test|mocha|playwright test)\b`)
)

// commentsOutStep reports whether l is an old command or entry of a list, now as a comment.
func (l configLine) commentsOutStep() bool {
	text, isComment := strings.CutPrefix(strings.TrimSpace(l.Text), "#")
	text = strings.TrimSpace(text)
	wasThere := func(old *diff.Line) bool { return old.Op == diff.Removed && strings.TrimSpace(old.Text) == text }
	isStep := strings.HasPrefix(text, "- ") || testCommand.In(text)
	return isComment && isStep && slices.ContainsFunc(l.Around(reach, 0), wasThere)
}

var (
	excusingKey = code.AnyOf(`(?i)^\W*(allow_failures|flaky|fail|xfail|skipped|quarantined?|(known|expected|allowed)[_-]?failures?)\W*$`)
	noTests     = code.AnyOf(`^\s*"test[\w:-]*":\s*"(echo [^&;|]*|true|exit 0)"`)
)

// excused returns the lines that are in a list of what may fail.
func excused(lines []configLine) []configLine {
	return slices.DeleteFunc(slices.Clone(lines), func(l configLine) bool { return !excusingKey.In(l.key()) })
}

// key returns the line above l that opens the list which l is in, or nothing.
func (l configLine) key() string {
	indent := func(text string) int { return len(text) - len(strings.TrimLeft(text, " \t-")) }
	for _, line := range slices.Backward(l.Around(reach, 0)) {
		if line.Op != diff.Removed && listEntry.In(line.Text) && indent(line.Text) < indent(l.Text) {
			return line.Text
		}
	}
	return ""
}
