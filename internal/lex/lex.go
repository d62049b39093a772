// Package lex cuts a line of source code into tokens, the same way for every
// language, and without knowing which one it is.
package lex

import (
	"iter"
	"regexp"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
)

// Tokens yields the offset and text of each name, number, operator and bracket in line.
func Tokens(line string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start, end := next(line, 0); start < end && yield(start, line[start:end]); {
			start, end = next(line, end)
		}
	}
}

// next finds the first token from start, which is empty if there is none.
func next(line string, start int) (int, int) {
	for start < len(line) && line[start] <= ' ' {
		start++
	}
	end := min(start+1, len(line))
	switch {
	case end == len(line):
	case inName(line[start]):
		for end < len(line) && inName(line[end]) {
			end++
		}
	case isOperator(line[start], line[end]):
		if end++; strings.HasPrefix(line[end-1:], "==") {
			end++
		}
	}
	return start, end
}

func inName(c byte) bool {
	isLetter := 'a' <= c|0x20 && c|0x20 <= 'z' || c >= 0x80
	return isLetter || '0' <= c && c <= '9' || c == '_'
}

// isOperator knows those of two characters.
func isOperator(first, second byte) bool {
	switch second {
	case '=':
		return strings.IndexByte("=!<>+-*/|&:", first) >= 0
	case '>':
		return first == '-' || first == '='
	case '.':
		return first == '?'
	}
	return first == second && strings.IndexByte("&|+-:?<", first) >= 0
}

// keywords give code its form in the common languages.
var keywords = english.NewSet("if else elif unless for while return nil null NULL nullptr None undefined true false True False defer go goto " +
	"try catch except rescue finally await async not and or is in len err break continue throw raise with new case switch select")

// IsName reports whether token is a name that a programmer chose.
func IsName(token string) bool {
	return inName(token[0]) && (token[0] < '0' || token[0] > '9') && !keywords[token]
}

// IsComment reports whether line holds only a comment. A directive such as
// "//go:build" or "#include" is code.
func IsComment(line string) bool {
	line = strings.TrimSpace(line)
	for _, opening := range []string{"//", "/*", "*/", "* ", "# ", "-- ", "<!--"} {
		if strings.HasPrefix(line, opening) {
			return !strings.HasPrefix(line, "//go:")
		}
	}
	return line == "*" || line == "#"
}

const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

// FunctionName returns the function that a hunk's heading declares, or "" if
// the heading is no function's first line.
func FunctionName(heading string) string {
	if rest, isMethod := strings.CutPrefix(heading, "func ("); isMethod {
		_, heading, _ = strings.Cut(rest, ") ")
	}
	const longest = 300 // each level of brackets costs a pass
	heading = english.Head(heading, longest)
	for last := ""; heading != last && strings.ContainsAny(heading, "<["); { // the innermost go first
		last, heading = heading, typeArguments.ReplaceAllString(heading, "")
	}
	before, _, found := strings.Cut(heading, "(")
	before, _, _ = strings.Cut(before, "=") // const parse = (input) => {
	before = strings.TrimSpace(before)
	start := len(strings.TrimRight(before, nameBytes))
	if name := before[start:]; found && !strings.Contains(before, "<") && !notFunctions[name] {
		return name
	}
	return ""
}

var typeArguments = regexp.MustCompile(`<(?:[-=]>|[^<>])*>|\[[^\[\]]*\]`)

var notFunctions = english.NewSet("import var const type if for while switch describe test it function func endif else elseif set")
