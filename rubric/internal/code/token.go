// Package code reads the fragments of source code that a diff shows, as
// statements, calls and quantities. A hunk may start and end anywhere, so
// nothing here needs valid syntax, and nothing fails.
package code

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/whackamole/whackamole/rubric/internal/diff"
)

// A Syntax says how a language is written. With the zero value, blocks have braces.
type Syntax struct {
	// Comment starts a comment that ends with its line. With "//" go /* such */ too.
	Comment string
	// Indented is set if blocks end by indentation, and braces hold only data.
	Indented bool
	Regexps  bool // a slash may start a regular expression
	Chars    bool // single quotes hold one character, and are otherwise symbols
	// NameMarks is set if a name may end in "!" or "?", which is then dropped.
	NameMarks bool
	// Lambdas is set if a line that ends in "{ x ->" opens a block.
	Lambdas bool
	// ObjectArguments is set if a brace that starts an argument opens no block.
	ObjectArguments bool
	// BareCalls is set if arguments need no brackets, so that a comma continues a line.
	BareCalls bool
	// Lines and then Statements are applied in order, to each line and each statement.
	Lines, Statements []Rewrite
}

// A Kind is a kind of token.
type Kind int

// The kinds of token. A regular expression literal is a String.
const (
	Symbol Kind = iota
	Word
	Number
	String
)

// A Token is a word, a literal or a symbol. The Text of a String has no quotes.
type Token struct {
	Kind Kind
	Text string
	Line *diff.Line
}

// Is reports whether t is one of these words or symbols.
func (t Token) Is(texts ...string) bool {
	return t.Kind != String && slices.Contains(texts, t.Text)
}

func (t Token) opens() bool  { return t.isSymbol("([{") }
func (t Token) closes() bool { return t.isSymbol(")]}") }

func (t Token) isSymbol(among string) bool {
	return t.Kind == Symbol && strings.IndexByte(among, t.Text[0]) >= 0
}

// maxLine is how many tokens of a line are read. Longer lines are generated.
const maxLine = 2000

var operators = []string{"===", "!==", "==", "!=", "<=", ">=", "&&", "||", ":=", "=>", "->", "<-", "++", "--", "+=", "-=", "*=", "::", "??", "**", "<<"}

// A lexer splits the lines of one side of a hunk into tokens.
type lexer struct {
	*Syntax
	inComment bool
	last      Token // of the rows so far
}

// A row is the tokens of one line.
type row struct {
	tokens []Token
	indent int
	cut    bool // at maxLine
	// fence is set if a string of several lines starts or ends here, and
	// fenceCloses if what is around the quote shows that it ends.
	fence, fenceCloses bool
}

func (x *lexer) row(line *diff.Line) row {
	rest := strings.TrimLeft(line.Text, " \t\ufeff")
	r := row{indent: len(line.Text) - len(rest)}
	if x.Comment == "//" && (rest == "*" || strings.HasPrefix(rest, "* ") || strings.HasPrefix(rest, "*/")) {
		_, rest, _ = strings.Cut(rest, "*/") // the comment may have begun above the hunk
		x.inComment = false
	}
	for {
		if rest = x.skipBlank(rest); rest == "" || len(r.tokens) == maxLine {
			if r.cut = rest != ""; len(r.tokens) > 0 {
				x.last = r.tokens[len(r.tokens)-1]
			}
			return r
		}
		if quote := fenceAt(rest); quote != "" && !strings.Contains(rest[len(quote):], quote) {
			rest = rest[len(quote):]
			r.fence, r.fenceCloses = true, strings.IndexAny(rest, ",);.") == 0 || rest == "" && !x.awaitsString(r.tokens)
			r.tokens = append(r.tokens, Token{String, "", line})
			continue
		}
		var token Token
		token, rest = x.next(rest, r.tokens)
		token.Line = line
		r.tokens = append(r.tokens, token)
	}
}

// awaitsString reports whether a string could start after these tokens of a row.
func (x *lexer) awaitsString(tokens []Token) bool {
	if n := len(tokens); n > 1 && tokens[n-1].Kind == Word {
		tokens = tokens[:n-1] // a prefix or a tag, as in f""" and html`
	}
	previous := x.last
	if len(tokens) > 0 {
		previous = tokens[len(tokens)-1]
	}
	return previous.Is("=", ":=", "(", ",", ":", "[", "+", "return", "=>")
}

// skipBlank drops leading space and comments.
func (x *lexer) skipBlank(s string) string {
	for {
		if x.inComment {
			var closed bool
			_, s, closed = strings.Cut(s, "*/")
			x.inComment = !closed
		}
		s = strings.TrimLeft(s, " \t\\")
		switch {
		case x.Comment != "" && strings.HasPrefix(s, x.Comment):
			return ""
		case x.Comment == "//" && strings.HasPrefix(s, "/*"):
			x.inComment, s = true, s[2:]
		default:
			return s
		}
	}
}

// fenceAt returns the quote at the start of s, if such a string may span lines.
func fenceAt(s string) string {
	for _, quote := range []string{`"""`, `'''`, "`"} {
		if strings.HasPrefix(s, quote) {
			return quote
		}
	}
	return ""
}

var (
	quoted = regexp.MustCompile(`^(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|/(?:\\.|[^/\\])*/)`)
	number = regexp.MustCompile(`^(?:[eE]-\d|\w|[.']\d)+`)
)

func (x *lexer) next(s string, before []Token) (token Token, rest string) {
	if quote := fenceAt(s); quote != "" {
		text, rest, _ := strings.Cut(s[len(quote):], quote)
		return Token{Kind: String, Text: text}, rest
	}
	if x.startsString(s, before) {
		if text := quoted.FindString(s); text != "" {
			return Token{Kind: String, Text: text[1 : len(text)-1]}, s[len(text):]
		}
	}
	if isDigit(s[0]) {
		text := number.FindString(s)
		return Token{Kind: Number, Text: text}, s[len(text):]
	}
	if rest = strings.TrimLeftFunc(s, inName); rest != s {
		text := s[:len(s)-len(rest)]
		if x.NameMarks && strings.IndexAny(rest, "!?") == 0 && !strings.HasPrefix(rest, "!=") {
			rest = rest[1:]
		}
		return Token{Kind: Word, Text: text}, rest
	}
	for _, operator := range operators {
		if strings.HasPrefix(s, operator) {
			return Token{Text: operator}, s[len(operator):]
		}
	}
	return Token{Text: s[:1]}, s[1:]
}

func inName(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Digit) || r == '_' || r == '$' || r > unicode.MaxASCII
}

func (x *lexer) startsString(s string, before []Token) bool {
	switch s[0] {
	case '\'':
		return !x.Chars || strings.HasPrefix(s, `'\`) || strings.IndexByte(s[1:], '\'') == 1
	case '/':
		return x.Regexps && (len(before) == 0 || before[len(before)-1].Is("(", ",", "=", ":", "[", "!", "~", "&&", "||", "return", "match", "assert_match"))
	}
	return s[0] == '"'
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// Join writes tokens in one canonical form: whatever the layout, the kind of
// quotes, and any closing comma or semicolon.
func Join(tokens []Token) string { return join(tokens, true) }

// Shape is Join with every string emptied, so that a pattern sees only code.
func Shape(tokens []Token) string { return join(tokens, false) }

func join(tokens []Token, withStrings bool) string {
	var b strings.Builder
	for i, t := range tokens {
		if t.Is(",", ";") && (i+1 == len(tokens) || tokens[i+1].closes()) {
			continue
		}
		if i > 0 && t.Kind != Symbol && tokens[i-1].Kind != Symbol {
			b.WriteByte(' ')
		}
		switch {
		case t.Kind != String:
			b.WriteString(t.Text)
		case withStrings:
			b.WriteString(`"` + t.Text + `"`)
		default:
			b.WriteString(`""`)
		}
	}
	return b.String()
}

// Words splits a name in any convention into lower-case words with a space
// between them: "maxWaitMS" and "MAX_WAIT_MS" both give "max wait ms".
func Words(name string) string {
	var b strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		if !unicode.IsLetter(r) {
			b.WriteByte(' ')
			continue
		}
		lowerFollows := i+1 < len(runes) && unicode.IsLower(runes[i+1])
		if i > 0 && unicode.IsUpper(r) && (unicode.IsLower(runes[i-1]) || lowerFollows) {
			b.WriteByte(' ')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return strings.Join(strings.Fields(b.String()), " ")
}
