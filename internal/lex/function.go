package lex

import (
	"strings"

	"github.com/whackamole/whackamole/internal/english"
)

const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

// FunctionName returns the function that a hunk's heading declares, or "" if
// the heading is no function's first line.
func FunctionName(heading string) string {
	if rest, isMethod := strings.CutPrefix(heading, "func ("); isMethod {
		_, heading, _ = strings.Cut(rest, ") ")
	}
	before, _, found := strings.Cut(heading, "(")
	if name, _, isArrow := strings.Cut(before, "="); isArrow {
		before = name // const parse = (input) => {
	}
	before, _, _ = strings.Cut(before, "[") // type parameters
	before, _, _ = strings.Cut(before, "<")
	before = strings.TrimSpace(before)
	start := len(strings.TrimRight(before, nameBytes))
	if name := before[start:]; found && !notFunctions[name] {
		return name
	}
	return ""
}

var notFunctions = english.NewSet("import var const type if for while switch describe test it function func endif else elseif set")
