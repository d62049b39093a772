package code

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/whackamole/whackamole/rubric/internal/diff"
)

// A Rewrite respells an idiom in the form that the rules know, as "refute x" in
// "assertFalse(x)". It sees code as [Join] writes it, but for strings that are
// more than a name or an operator, which are written as "#1" and so on.
type Rewrite struct {
	from, unless Pattern
	to           string
}

// Replace makes a Rewrite of every match, as [regexp.Regexp.ReplaceAllString] does.
func Replace(from, to string) Rewrite { return Rewrite{from: AnyOf(from), to: to} }

// Unless returns a Rewrite that leaves alone the code in which one of these matches.
func (r Rewrite) Unless(expressions ...string) Rewrite {
	r.unless = AnyOf(expressions...)
	return r
}

func rewrite(tokens []Token, rewrites []Rewrite) []Token {
	if len(rewrites) == 0 || len(tokens) == 0 {
		return tokens
	}
	original := spell(tokens)
	text := original
	for _, r := range rewrites {
		if found := r.from.matching(text); found != nil && !r.unless.In(text) {
			text = found.ReplaceAllString(text, r.to)
		}
	}
	if text == original {
		return tokens
	}
	x := lexer{Syntax: &Syntax{}}
	respelled := x.row(&diff.Line{Text: text}).tokens
	for i, t := range respelled {
		if n, err := strconv.ParseUint(strings.TrimPrefix(t.Text, "#"), 10, 16); err == nil && t.Kind == String && int(n) < len(tokens) {
			respelled[i].Text = tokens[n].Text
		}
	}
	keepLines(respelled, tokens)
	return respelled
}

func spell(tokens []Token) string {
	var b strings.Builder
	for i, t := range tokens {
		if i > 0 && runTogether(tokens[i-1], t) {
			b.WriteByte(' ')
		}
		switch {
		case t.Kind != String:
			b.WriteString(t.Text)
		case strings.ContainsFunc(t.Text, func(r rune) bool { return !strings.ContainsRune("._<=>", r) && !unicode.IsLetter(r) }):
			b.WriteString(`"#` + strconv.Itoa(i) + `"`)
		default:
			b.WriteString(`"` + t.Text + `"`)
		}
	}
	return b.String()
}

// runTogether reports whether two tokens need a space to be read as two.
func runTogether(a, b Token) bool {
	if a.Kind == Symbol && b.Kind == Symbol {
		return slices.Contains(operators, a.Text+b.Text[:1])
	}
	return a.Kind != Symbol && b.Kind != Symbol
}

// keepLines puts each respelled token on the line where it was, and a new one
// on that of the token before it.
func keepLines(respelled, original []Token) {
	const longestDrop = 16
	line := original[0].Line
	for i, t := range respelled {
		ahead := longestDrop
		if t.Kind == Symbol {
			ahead = 1
		}
		if j := slices.IndexFunc(original[:min(ahead, len(original))], t.cameFrom); j >= 0 {
			line, original = original[j].Line, original[j+1:]
		}
		respelled[i].Line = line
	}
}

// cameFrom reports whether t is an original token, or the last name in a string that was respelled as code.
func (t Token) cameFrom(original Token) bool {
	return original.Text == t.Text || original.Kind == String && t.Kind == Word && strings.HasSuffix(original.Text, "."+t.Text)
}
