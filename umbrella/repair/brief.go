package repair

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

const maxCommands = 100

// A brief is what brief.md says.
type brief struct {
	form.Form
	repro             string // "" if the brief gives steps and no command
	test              string // the command that runs the regression test
	testText          string
	guessedTest       bool // the brief's words name nothing to run
	deferred          bool
	untestable        bool
	verification      []string
	notCommands       []string // the other lines under Verification Commands
	suite             string
	scope, outOfScope []string
}

func parseBrief(text string, rec *record, dir string) brief {
	b := brief{Form: form.Parse(text), suite: rec.Suite}
	b.verification, b.notCommands = form.Commands(b.Field("Verification Commands"), true)
	b.verification = b.verification[:min(len(b.verification), maxCommands+1)] // enough to refuse
	if repro := b.Field("Repro Command"); !compiled().notYet.MatchString(repro) {
		commands, _ := form.Commands(repro, true)
		b.repro = form.Chain(commands)
	}
	if suite := b.Field("Full Test Suite"); form.SaysNone(strings.TrimSpace(suite)) {
		b.suite = ""
	} else if commands, _ := form.Commands(suite, true); len(commands) > 0 {
		b.suite = form.Chain(commands)
	}
	b.scope, b.outOfScope = ownWords(b.Field("Scope")), ownWords(b.Field("Out of Scope"))
	b.testText = strings.Join(form.Lines(b.Field("Regression Test")), "\n")
	b.untestable = compiled().untestable.MatchString(b.testText) && !compiled().deferred.MatchString(b.testText)
	if b.deferred = compiled().deferred.MatchString(b.testText); b.testText != "" && !b.deferred && !b.untestable {
		b.test, b.guessedTest = b.testCommand(dir)
	}
	return b
}

// testCommand finds how to run a test that the brief may only name.
func (b brief) testCommand(dir string) (command string, guessed bool) {
	commands, _ := form.Commands(b.Field("Regression Test"), false)
	script := compiled().script.FindString(b.testText)
	if len(commands) > 0 && form.Chain(commands) != script {
		return form.Chain(commands), false
	}
	others := slices.DeleteFunc(append([]string{b.repro}, b.verification...), func(c string) bool { return c == "" })
	names := form.GoTests(b.testText)
	for _, other := range others {
		if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(form.GoTests(other), name) }) {
			return other, false
		}
	}
	if len(names) > 0 && store.Exists(filepath.Join(dir, "go.mod")) {
		return form.GoTestCommand(names, b.repro), false
	}
	if script != "" {
		if i := slices.IndexFunc(others, func(other string) bool { return strings.Contains(other, script) }); i >= 0 {
			return others[i], false
		}
		if info, err := os.Stat(filepath.Join(dir, script)); err == nil && info.Mode()&0o100 != 0 {
			return "./" + strings.TrimPrefix(script, "./"), false
		}
		return "sh " + script, false
	}
	// A repro that shows the bug only in its output cannot stand for a test, and these can.
	return form.Chain(b.verification), true
}

// commands lists all that the gates would run.
func (b brief) commands() []string {
	var commands []string
	for _, command := range slices.Concat([]string{b.repro, b.test}, b.verification, []string{b.suite}) {
		if command != "" && !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return commands
}

func (b brief) contract() string {
	return store.Digest(strings.Join(b.commands(), "\x00") + b.testText)
}

func (b brief) missing() []string {
	missing := emptySections(briefFile, b.Form, "Objective", "Verification Commands", "Expected Behavior", "Actual Behavior", "Repro Command")
	if len(b.verification) == 0 && len(b.notCommands) > 0 {
		missing = append(missing, briefFile+": Verification Commands holds no command; put each in backticks, on a line of its own")
	}
	for _, title := range []string{"Verification Commands", "Full Test Suite", "Repro Command", "Regression Test"} {
		_, prose := form.Commands(b.Field(title), true)
		for _, line := range prose {
			if form.MayBeCommand(line) && (title != "Regression Test" || b.guessedTest) {
				missing = append(missing, fmt.Sprintf("%s: %q under %s could be a command or prose; put a command in backticks, and start prose with a capital",
					briefFile, escape.Shorten(line, 100), title))
			}
		}
		if len(b.Field(title)) > form.MaxCommandText {
			missing = append(missing, fmt.Sprintf("%s: %s is longer than the limit of %d KiB", briefFile, title, form.MaxCommandText>>10))
		}
	}
	if len(b.verification) > maxCommands {
		missing = append(missing, fmt.Sprintf("%s: Verification Commands holds more than the limit of %d; put them in a script", briefFile, maxCommands))
	}
	return missing
}

// excuses reports whether the brief puts a test or a file out of scope by name. A
// quotation does not: it came with an umbrella or a spec, and is not the user's word.
func (b brief) excuses(name string) bool {
	return slices.ContainsFunc(b.outOfScope, func(line string) bool { return strings.Contains(line, " "+name+" ") })
}

// scopes is [brief.excuses] for what the brief says that the fix may touch.
func (b brief) scopes(name string) bool {
	return slices.ContainsFunc(b.scope, func(line string) bool { return strings.Contains(line, " "+name+" ") })
}

// ownWords returns the lines of text that are no quotation, with a space on each side of each word.
func ownWords(text string) (lines []string) {
	punctuation := strings.NewReplacer("`", " ", ", ", " ", ". ", " ", ": ", " ")
	for _, line := range form.Lines(text) {
		if !strings.HasPrefix(line, ">") {
			lines = append(lines, punctuation.Replace(" "+line+" "))
		}
	}
	return lines
}

// onlyTests reports whether the brief expects the fix to be in the tests themselves.
func (b brief) onlyTests() bool {
	types := ""
	for line := range strings.Lines(strings.ToLower(b.Field("Output Types"))) {
		if !strings.Contains(line, "[ ]") {
			types += line
		}
	}
	return strings.Contains(types, "test") && !strings.Contains(types, "code")
}
