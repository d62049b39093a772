package form

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

var (
	plainWord   = lazy.Regexp(`^[\w@%+=:,./-]+$`)
	settingName = lazy.Regexp(`^[\w.-]+=`)
	buildFlag   = lazy.Regexp(` (?:-race(?:=\w+)?\b|-tags[= ]\S+)`)
)

// Line returns a program and its arguments as one would type them into a shell. A
// single word is a line already.
func Line(args []string) string {
	if len(args) == 1 {
		return args[0]
	}
	words := slices.Clone(args)
	for i, word := range words {
		name := ""
		if i > 0 { // before the program, a shell would take it for a setting
			name = settingName().FindString(word)
		}
		if !plainWord().MatchString(word) {
			words[i] = name + "'" + strings.ReplaceAll(word[len(name):], "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Chain joins commands into one that stops at the first failure.
func Chain(commands []string) string {
	needsOwnLine := func(command string) bool {
		return strings.ContainsAny(command, "#\n") || strings.HasSuffix(command, "&")
	}
	if len(commands) > 1 && slices.ContainsFunc(commands, needsOwnLine) {
		return "set -e\n" + strings.Join(commands, "\n")
	}
	return strings.Join(commands, " && ")
}

// GoTestCommand returns the command that runs these Go tests and no others. It
// keeps the flags of the command like that decide what a test can see.
func GoTestCommand(names []string, like string) string {
	pattern := strings.Join(names, "|")
	if len(names) > 1 {
		pattern = "(" + pattern + ")"
	}
	flags := strings.Join(buildFlag().FindAllString(strings.Join(strings.Fields(like), " "), -1), "")
	return "go test -count=1 -v" + flags + ` -run "^` + pattern + `$" ./...`
}
