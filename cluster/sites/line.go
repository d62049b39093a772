package sites

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/lex"
)

// maxLine leaves out minified code and data.
const maxLine = 400

// A term is a token, a whole string literal, or a whole operand such as "a.b->c".
type term struct {
	text string
	// word is what the term is known by: an operand's last name, or else its text.
	word string
	// open says that it varies from place to place: an operand or a literal.
	open, named bool
}

// A line is a line of code. A comment has no terms.
type line struct {
	text  string
	terms []term
	// initials has a bit for the first name of each operand.
	initials uint64
}

func parse(source string) line {
	l := line{text: strings.TrimRight(source, " \t\r\n")}
	if l.text == "" || len(source) > maxLine || lex.IsComment(source) {
		return l
	}
	l.terms = make([]term, 0, 2+len(l.text)/6)
	skip, operand := 0, 0 // operand is where the last one starts
	for at, token := range lex.Tokens(source) {
		switch n := len(l.terms); {
		case at < skip:
		case n > 0 && opensComment(source, at):
			return l
		case literalLength(source[at:]) > 0:
			skip = at + literalLength(source[at:])
			l.terms = append(l.terms, term{text: source[at:skip], word: source[at:skip], open: true})
		case !lex.IsName(token):
			l.terms = append(l.terms, term{text: token, word: token, open: '0' <= token[0] && token[0] <= '9'})
		case n > 1 && selectors[l.terms[n-1].text] && l.terms[n-2].named:
			l.terms = append(l.terms[:n-2], term{source[operand : at+len(token)], token, true, true})
		default:
			operand = at
			l.initials |= 1 << ((len(token)*7 + int(token[0]) + 3*int(token[len(token)-1])) % 64)
			l.terms = append(l.terms, term{token, token, true, true})
		}
	}
	return l
}

func parseAll(code []string) []line {
	lines := make([]line, len(code))
	for i, source := range code {
		lines[i] = parse(source)
	}
	return lines
}

var selectors = english.NewSet(". -> :: ?.")

func opensComment(source string, at int) bool {
	rest := source[at-1:]
	return strings.HasPrefix(rest, " //") || strings.HasPrefix(rest, " /*") || strings.HasPrefix(rest, " # ")
}

// literalLength returns the length of the string literal that opens s, or 0.
func literalLength(s string) int {
	if s[0] != '"' && s[0] != '\'' && s[0] != '`' {
		return 0
	}
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case s[0]:
			return i + 1
		case '\\':
			i++
		}
	}
	return 0
}

// isWord reports whether t is a name or a keyword.
func (t term) isWord() bool { return t.named || 'a' <= t.text[0]|0x20 && t.text[0]|0x20 <= 'z' }

var opening = english.NewSet("( { :")

// isSubject reports whether the name at an index is what the line calls, builds
// or sets by key. Any other may be a variable, which means nothing elsewhere.
func (l line) isSubject(at int) bool {
	if at+1 >= len(l.terms) {
		return false
	}
	opensBlock := at+2 == len(l.terms) && l.terms[at+1].text == ":" && at > 0 && l.terms[0].isWord() // as in Python
	return opening[l.terms[at+1].text] && !opensBlock
}

var declaring = english.NewSet("func def fn fun function class struct type")

// declares reports whether the name at an index is being defined, and not used.
func (l line) declares(at int) bool {
	switch {
	case declaring[l.terms[0].text]:
		return true
	case !l.isSubject(at):
		return false
	case at == 0: // in C, the type of the result may have a line of its own
		return indentOf(l) == 0 && len(l.terms) > 4 && l.terms[2].named && (l.terms[3].named || l.terms[3].text == "*")
	}
	before := l.terms[at-1]
	returnsPointer := before.text == "*" && l.terms[0].named && indentOf(l) == 0
	return declaring[before.text] || returnsPointer || before.named && before.text != "yield" && before.text != "assert"
}

var discarding = english.NewSet("( void ) _ = go defer await")

// discards reports whether the call at an index is a statement, whose result nothing takes.
func (l line) discards(at int) bool {
	isUsed := slices.ContainsFunc(l.terms[:at], func(t term) bool { return !discarding[t.text] })
	isPart := strings.Count(l.text, ")") > strings.Count(l.text, "(") || strings.Count(l.text, ")") == strings.Count(l.text, "(") && l.goesOn()
	return !isUsed && !isPart && l.isSubject(at) && l.terms[at+1].text == "("
}

var joining = english.NewSet("&& || ( , = ? +")

// goesOn reports whether the expression goes on in the next line.
func (l line) goesOn() bool { return len(l.terms) > 0 && joining[l.terms[len(l.terms)-1].text] }

// isArgumentName reports whether the name at an index is that of a keyword argument.
func (l line) isArgumentName(at int) bool {
	return at > 0 && (l.terms[at-1].text == "," || l.terms[at-1].text == "(") && strings.Contains(l.text, l.terms[at].text+"=")
}

// isVariable reports whether the name at an index is assigned or indexed, so that it is local.
func (l line) isVariable(at int) bool {
	return l.terms[at].named && at+1 < len(l.terms) && assigning[l.terms[at+1].text] && !l.isArgumentName(at)
}

var edges = english.NewSet("( ) , &")

// passes reports whether the name at an index is an argument, and no constant or type.
func (l line) passes(at int) bool {
	isEdge := func(i int) bool { return 0 <= i && i < len(l.terms) && edges[l.terms[i].text] }
	return l.terms[at].named && l.terms[at].word[0] >= 'a' && !strings.HasSuffix(l.terms[at].word, "_t") && isEdge(at-1) && isEdge(at+1)
}

// isChained reports whether the term at an index is assigned to two operands.
func (l line) isChained(at int) bool {
	return at > 3 && l.terms[1].text == "=" && l.terms[at-1].text == "="
}

var assigning = english.NewSet("= := [")

// wordsBeyond returns the names and keywords of l, other than variables, that none of the others has.
func (l line) wordsBeyond(others ...line) (words []string) {
	for at, t := range l.terms {
		if t.isWord() && !l.isVariable(at) && !slices.ContainsFunc(others, func(other line) bool { return other.has(t.word) }) {
			words = append(words, t.word)
		}
	}
	return words
}

func (l line) sharesOperand(other line) bool {
	return slices.ContainsFunc(l.terms, func(t term) bool { return t.named && slices.ContainsFunc(other.terms, t.isLike) })
}

func (l line) has(word string) bool {
	return slices.ContainsFunc(l.terms, func(t term) bool { return t.word == word })
}

var conditions = english.NewSet("if elif elsif unless while case switch assert && || ? ?? and or == != === !==")

func (l line) isCondition() bool {
	return slices.ContainsFunc(l.terms, func(t term) bool { return conditions[t.text] })
}

// tests reports whether l is a condition on the operand itself or, if that is enough, on what it points to.
func (l line) tests(operand string, orTarget bool) bool {
	if !strings.Contains(l.text, operand) || !l.isCondition() {
		return false
	}
	for i, t := range l.terms {
		isTarget := i > 0 && l.terms[i-1].text == "*" || i+1 < len(l.terms) && l.terms[i+1].text == "["
		if t.text == operand && (orTarget || !isTarget) {
			return true
		}
	}
	return false
}

// isLike reports whether two terms are the same, or one is a field of the other.
func (t term) isLike(other term) bool {
	if t.text[0] != other.text[0] {
		return false
	}
	if len(t.text) > len(other.text) {
		t, other = other, t
	}
	rest, opens := strings.CutPrefix(other.text, t.text)
	return opens && (rest == "" || t.named && rest[0] == '.')
}

// likeness is the share of their terms that two lines have in common. Names and literals count most.
func likeness(a, b line) float64 {
	if 3*bits.OnesCount64(a.initials&b.initials) < bits.OnesCount64(a.initials) { // most lines, told apart cheaply
		return 0
	}
	shared, all := 0, 0
	for _, pair := range [][2]line{{a, b}, {b, a}} {
		for _, t := range pair[0].terms {
			weight := 1
			if t.open {
				weight = 2
			}
			if all += weight; slices.ContainsFunc(pair[1].terms, t.isLike) {
				shared += weight
			}
		}
	}
	return float64(shared) / float64(max(1, all))
}

// span returns the lines from one index to another, as far as there are any.
func span[T any](lines []T, from, to int) []T {
	from = min(max(from, 0), len(lines))
	return lines[from:max(from, min(to+1, len(lines)))]
}
