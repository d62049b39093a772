package repair

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

const maxCommands = 100

var (
	saysDeferred    = lazy.Regexp(`(?i)^\W*(?:\w+ ){0,3}deferred(?:$|[^\w ]| (?:[^\w]|until|see|because|as|per|pending|to|for)\b| [-—–(])`)
	saysUntestable  = lazy.Regexp(`(?i)\b(?:(?:cannot|can't|can not) be (?:written|tested)|not testable|untestable)\b`)
	notReproducible = lazy.Regexp(`(?i)^\W*not (?:yet )?reproducible`)
	shellScript     = lazy.Regexp(`[\w./-]+\.sh\b`)
)

// A brief is what brief.md says.
type brief struct {
	form.Form
	top               form.Form // without the regression contract
	repro             string    // "" if the brief gives steps and no command
	Test              string    // the command that runs the regression test
	TestText          string
	guessedTest       bool // the brief's words name nothing to run
	Deferred          bool
	untestable        bool
	verification      []string
	notCommands       []string // the other lines under Verification Commands
	suite             string
	scope, outOfScope words
}

func parseBrief(text, suite, dir string) brief {
	b := brief{Form: form.Parse(text), suite: suite}
	// Without its own heading, the contract would count as part of the section above it.
	b.top = b.Without("Expected Behavior", "Actual Behavior", "Repro Command", "Regression Test")
	b.verification, b.notCommands = form.Commands(b.top.Field("Verification Commands"), true)
	b.verification = b.verification[:min(len(b.verification), maxCommands+1)] // enough to refuse
	if repro := b.Field("Repro Command"); !notReproducible().MatchString(repro) {
		b.repro = form.Command(repro, true)
	}
	if suite := b.top.Field("Full Test Suite"); form.SaysNone(strings.TrimSpace(suite)) {
		b.suite = ""
	} else {
		b.suite = cmp.Or(form.Command(suite, true), b.suite)
	}
	b.scope, b.outOfScope = ownWords(b.top.Field("Scope")), ownWords(b.top.Field("Out of Scope"))
	b.TestText = strings.Join(form.Lines(b.Field("Regression Test")), "\n")
	b.Deferred = saysDeferred().MatchString(b.TestText)
	if b.untestable = !b.Deferred && saysUntestable().MatchString(b.TestText); b.TestText != "" && !b.Deferred && !b.untestable {
		b.Test, b.guessedTest = b.testCommand(dir)
	}
	return b
}

// testCommand finds how to run a test that the brief may only name.
func (b brief) testCommand(dir string) (command string, guessed bool) {
	script := shellScript().FindString(b.TestText)
	if command := form.Command(b.Field("Regression Test"), false); command != "" && command != script {
		return command, false
	}
	others, names := append([]string{b.repro}, b.verification...), form.GoTests(b.TestText)
	for _, other := range others {
		if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(form.GoTests(other), name) }) {
			return other, false
		}
	}
	if len(names) > 0 && store.Exists(dir, "go.mod") {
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
	for _, command := range slices.Concat([]string{b.repro, b.Test}, b.verification, []string{b.suite}) {
		if command != "" && !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return commands
}

func (b brief) contract() string {
	return store.Digest(strings.Join(b.commands(), "\x00") + b.TestText)
}

func (b brief) missing() []string {
	missing := emptySections(briefFile, b.Form, "Objective", "Verification Commands", "Expected Behavior", "Actual Behavior", "Repro Command")
	if len(b.verification) == 0 && len(b.notCommands) > 0 {
		missing = append(missing, briefFile+": Verification Commands holds no command; put each in backticks, on a line of its own")
	}
	for _, title := range []string{"Verification Commands", "Full Test Suite", "Repro Command", "Regression Test"} {
		_, prose := form.Commands(cmp.Or(b.top.Field(title), b.Field(title)), true)
		for _, line := range prose {
			if form.MayBeCommand(line) && (title != "Regression Test" || b.guessedTest) {
				missing = append(missing, fmt.Sprintf("%s: %q under %s could be a command or prose; put a command in backticks, and start prose with a capital",
					briefFile, escape.Shorten(store.Redact(line), 100), title))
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

// words holds a section's words, with a space on each side of each. It leaves out
// quotations, which came with an umbrella or a spec and are not the user's.
type words string

func ownWords(text string) words {
	lines := slices.DeleteFunc(form.Lines(text), func(line string) bool { return strings.HasPrefix(line, ">") })
	return words(strings.NewReplacer("`", " ", ", ", " ", ". ", " ", ": ", " ").Replace(" " + strings.Join(lines, " \n ") + " "))
}

// name reports whether the words name a test or a file.
func (w words) name(name string) bool { return strings.Contains(string(w), " "+name+" ") }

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

func emptySections(file string, f form.Form, titles ...string) (missing []string) {
	if strings.TrimSpace(f.Text) == "" {
		return []string{file + " is missing or empty; it needs " + strings.Join(titles, ", ")}
	}
	for _, title := range titles {
		if f.Field(title) == "" {
			missing = append(missing, file+": "+title+" is empty")
		}
	}
	return missing
}
