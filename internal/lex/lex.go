// Package lex cuts a line of source code into tokens, the same way for every
// language, and without knowing which one it is.
package lex

import (
	"iter"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
)

// Tokens yields the offset and text of each name, number, operator and bracket in line.
func Tokens(line string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := 0; start < len(line); {
			end := start + 1
			switch c := line[start]; {
			case c <= ' ':
				start++
				continue
			case inName(c):
				for end < len(line) && inName(line[end]) {
					end++
				}
			case end < len(line) && isOperator(c, line[end]):
				if end++; end < len(line) && line[end-1] == '=' && line[end] == '=' {
					end++
				}
			}
			if !yield(start, line[start:end]) {
				return
			}
			start = end
		}
	}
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
