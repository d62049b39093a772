package form

import (
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

var (
	// tools are taken for commands even where they are not installed, so that a
	// missing one fails the gate and is not passed over as prose.
	tools = strings.Fields(`go gofmt gotestsum golangci-lint staticcheck make just bazel cmake ctest cargo npm npx pnpm yarn
		node bun deno jest vitest tsc python python3 pytest tox uv poetry ruff mypy mvn gradle java dotnet ruby bundle rake rspec
		php composer mix swift docker curl git sh bash zsh true false`)
	builtins = strings.Fields(`cd export source . set exit test ! [ [[`)
	// subcommands are the plain words that follow a tool in a command, and in no sentence.
	subcommands = strings.Fields(`test tests check build vet lint fmt format clippy verify clean all ci e2e run exec install
		generate mod tidy compose diff status package spec typecheck`)
	// proseWords show that "make sure" or "go to" is English.
	proseWords = strings.Fields(`a an the to that this these it its sure and or is are was of on in at for with by into through from
		whether if when after before passes fails works must should will suite manually above below`)
	// sourceExtensions end the names of files that are mentioned, not run.
	sourceExtensions = strings.Fields(`.go .rs .java .kt .c .cc .cpp .h .cs .ts .tsx .jsx .md .txt .json .yaml .yml .xml`)
	shellLanguages   = []string{"", "sh", "bash", "zsh", "shell", "console", "shell-session", "terminal", "cmd", "bat", "powershell"}
	// setUpWords start a line that only prepares for the lines after it.
	setUpWords = strings.Fields(`cd export source . set unset`)
)

var (
	codeSpan       = lazy.Regexp("```(.+?)```|``(.+?)``|`([^`]+)`")
	assignments    = lazy.Regexp(`^(?:[A-Za-z_]\w*=(?:"[^"]*"|'[^']*'|\S*)\s+)+`)
	annotation     = lazy.Regexp(`\s+(?:\([^()'"$]*\)\.?|(?:—|–|→|->|=>|- |-- (?:must|should) )[^'"]*|(?:(?:must|should)(?: \w+)+|(?:passes|fails|prints|exits)(?: [^'"]*)?)\.?)$|:\s+(?:PASS|FAIL)$`)
	compoundScript = lazy.Regexp(`(?m)^\s*(?:for|while|until|if|case) |<<|^#!|[{(]\s*$|^\s*[A-Za-z_]\w*=\S*\s*$|^\s*[A-Za-z_]\w*=\$\(`)
	operator       = lazy.Regexp(`\s(?:!?=|-\w+|\||&&)\s`)
	quotedWord     = lazy.Regexp(`\B'[^']*'|"[^"]*"|\$\([^()]*\)|` + "`[^`]*`")
	shellSyntax    = lazy.Regexp(`^(?:--?\w|\.\.?/|[$]|\w+=|&&$|\|\|?$|!?=$)`)
	englishWord    = lazy.Regexp(`^\(?(?:\p{Lu}?[\p{Ll}']+|\p{Lu}+)[.,:;!?)]*$`)
	fileName       = lazy.Regexp(`^/|\.[a-z]{2,}$`)
	version        = lazy.Regexp(`^v?\d[\d.x]*$`)
	goTestName     = lazy.Regexp(`\bTest[A-Z0-9_]\w*`)
)

// MaxCommandText bounds, in bytes, the text in which [Commands] looks. Longer text holds none.
const MaxCommandText = 32 << 10

// Commands returns the shell commands in text, whether bare, in backticks, in a
// list or fenced, and the lines that hold none. Lines such as "cd web" are put
// before each later command. With trusting set, a line that is all code counts
// even if it starts with no program that is known or installed.
func Commands(text string, trusting bool) (commands, prose []string) {
	if len(text) > MaxCommandText {
		return nil, nil
	}
	var block []string
	for line := range scan(text + "\n```") { // closes a block that was left open
		switch {
		case line.fence:
			commands, block = append(commands, blockCommands(block, line.info, trusting)...), nil
		case line.fenced:
			block = append(block, line.text)
		case Filled(line.text):
			found := lineCommands(unlisted(line.text), trusting)
			if commands = append(commands, found...); len(found) == 0 {
				prose = append(prose, unlisted(line.text))
			}
		}
	}
	return withSetUp(commands), prose
}

func blockCommands(lines []string, language string, trusting bool) []string {
	if !slices.Contains(shellLanguages, language) {
		if language != "text" && language != "txt" {
			return nil
		}
		trusting = false
	}
	prompted := slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "$ ") })
	if script := strings.Join(lines, "\n"); !prompted && (trusting || language != "") && compoundScript().MatchString(script) {
		return []string{"set -e\n" + strings.TrimPrefix(strings.TrimSpace(script), "set -e\n")}
	}
	var commands []string
	for i := 0; i < len(lines); i++ {
		command, hasPrompt := strings.CutPrefix(strings.TrimSpace(lines[i]), "$ ")
		parts := []string{command}
		for ; i+1 < len(lines) && continues(parts[len(parts)-1]); i++ {
			parts[len(parts)-1] = strings.TrimRight(parts[len(parts)-1], `\ `)
			parts = append(parts, strings.TrimSpace(lines[i+1]))
		}
		command = strings.Join(parts, " ")
		if hasPrompt == prompted && !isPlaceholder(command) && command[0] != '#' && (trusting || hasPrompt || startsWithProgram(command)) {
			commands = append(commands, command)
		}
	}
	return commands
}

func continues(line string) bool {
	return strings.HasSuffix(line, `\`) || strings.HasSuffix(line, "&&") || strings.HasSuffix(line, "|")
}

func lineCommands(line string, trusting bool) []string {
	line = strings.TrimPrefix(line, "$ ")
	var commands []string
	spans := codeSpan().FindAllStringSubmatch(line, -1)
	if len(spans) > 0 && readsAsCommand(line) && operator().MatchString(codeSpan().ReplaceAllString(line, "")) {
		return []string{line} // the backticks are the shell's
	}
	for _, span := range spans {
		code := strings.TrimPrefix(strings.TrimSpace(span[1]+span[2]+span[3]), "$ ")
		alone := span[0] == strings.TrimRight(line, ".")
		// Inside a sentence, one word such as `true` or `diff` is more often a name.
		named := !strings.ContainsAny(code, " /") && !strings.HasPrefix(line, span[0]) && !slices.Contains([]string{"make", "pytest", "tox"}, code)
		if code != "" && (alone && trusting && !goTestName().MatchString(strings.Fields(code)[0]) || !named && startsWithProgram(code)) {
			commands = append(commands, code)
		}
	}
	if len(commands) > 0 {
		return commands
	}
	_, afterLabel, _ := strings.Cut(line, ": ")
	afterVerb := strings.TrimPrefix(strings.TrimPrefix(line, "Run "), "run ")
	for _, bare := range []string{line, afterVerb, afterLabel} {
		bare = strings.TrimSpace(annotation().ReplaceAllString(bare, ""))
		if len(spans) == 0 && readsAsCommand(bare) {
			return []string{bare}
		}
	}
	return nil
}

// readsAsCommand reports whether a bare line can only be a command. A sentence may
// start with a program's name too, as "test checkout" and "touch base with QA" do.
func readsAsCommand(line string) bool {
	if !startsWithProgram(line) {
		return false
	}
	words := strings.Fields(quotedWord().ReplaceAllString(assignments().ReplaceAllString(line, ""), "$$"))
	program := words[0]
	isTool, isScript := slices.Contains(tools, program), strings.Contains(program, "/")
	var paths, syntax, loose int
	for i, word := range words[1:] {
		previous := words[i]
		isValue := strings.ContainsAny(previous[:1], "-=&|") || slices.Contains([]string{"run", "exec", "npx", "cd"}, previous)
		afterTool := isTool || slices.Contains(tools, previous)
		known := afterTool && slices.Contains(subcommands, word) || slices.Contains(tools, word)
		switch {
		case slices.Contains(proseWords, strings.ToLower(word)) && !strings.HasPrefix(previous, "-"):
			return false
		case shellSyntax().MatchString(word):
			syntax++
		case fileName().MatchString(word):
			paths++
		case i == 0 && isTool && version().MatchString(word), englishWord().MatchString(word) && !isValue && !known:
			loose++
		}
	}
	takesOneWord := isScript || slices.Contains([]string{"sh", "bash"}, program)
	if loose > 1 || loose == 1 && !takesOneWord || strings.TrimRight(program, ",:") != program {
		return false
	}
	return isTool || isScript || program == "cd" || syntax > 0 || paths > 1 && program != "test"
}

// MayBeCommand reports whether a line that [Commands] left as prose could have been meant as one.
func MayBeCommand(line string) bool {
	words := strings.Fields(line)
	return startsWithProgram(line) && !strings.Contains(line, "`") && (len(words) == 1 || !slices.Contains(proseWords, words[1]))
}

func startsWithProgram(command string) bool {
	words := strings.Fields(assignments().ReplaceAllString(strings.TrimLeft(command, "("), ""))
	if len(words) == 0 {
		return false
	}
	program := words[0]
	extension := path.Ext(strings.TrimRight(program, ":,"))
	switch {
	case slices.Contains(tools, program), slices.Contains(builtins, program):
		return true
	case slices.Contains(sourceExtensions, extension), strings.HasSuffix(program, "/..."), strings.HasSuffix(program, "/"):
		return false
	case strings.HasPrefix(program, "./"), strings.HasPrefix(program, "../"), extension == ".sh" && strings.Contains(program, "/"):
		return true
	}
	// A capital starts a sentence, whatever a case-blind file system finds.
	_, err := exec.LookPath(program)
	return err == nil && path.Base(program) == strings.ToLower(path.Base(program))
}

// maxSetUp bounds the lines that are put before a command.
const maxSetUp = 20

func withSetUp(lines []string) []string {
	var setUp, commands []string
	for i, line := range lines {
		first, _, _ := strings.Cut(line, " ")
		prepares := slices.Contains(setUpWords, first) && !strings.ContainsAny(line, "&;\n") || strings.HasSuffix(line, " &")
		if prepares && len(setUp) < maxSetUp && i < len(lines)-1 {
			setUp = append(setUp, line)
		} else {
			commands = append(commands, Chain(append(slices.Clone(setUp), line)))
		}
	}
	return commands
}

// Command returns the [Commands] in text as one, or "".
func Command(text string, trusting bool) string {
	commands, _ := Commands(text, trusting)
	return Chain(commands)
}

// GoTests returns the names of the Go tests that text mentions.
func GoTests(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(goTestName().FindAllString(text, -1))))
}
