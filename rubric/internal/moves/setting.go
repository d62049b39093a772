package moves

import (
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

var settingForm = regexp.MustCompile(`([A-Za-z][\w.-]*)["']?(?:\s*[:?]?=\s*(?:\{[^}]*?\b(?:count|period)\s*=\s*)?|\s*:[\s-]*|>|\s+|\()["']?(\d[\d_.]*(?:(?:ms|s|m|h)[\d.]*)*)\b`)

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
			f.doubt(Wait, c.line, c.name+" "+c.rise()+onlyRarer)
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
