package code

import (
	"slices"

	"github.com/whackamole/whackamole/rubric/internal/diff"
)

// These bound the work on generated code. A longer statement is read in
// pieces, and a deeper block as part of its parent.
const (
	maxTokens = 600
	maxDepth  = 40
)

// A Statement is one statement or field, however many lines it takes. The
// statements in its blocks are its children, and not among its tokens, so
// "poll(func() { ... }, time.Second)" reads "poll(func(){},time.Second)".
type Statement struct {
	Tokens []Token
	// Quoted is set inside a string of several lines.
	Quoted bool
	// Parent is the statement that holds this one, or nil.
	Parent *Statement

	indent   int
	depth    int // of blocks
	open     int // brackets
	hasBlock bool
}

// Statements reads one side of a hunk: the lines that were kept, and those to
// which side happened. It also returns a changed line that is too long to read, or nil.
func Statements(lines []*diff.Line, side diff.Op, syntax *Syntax) (statements []*Statement, tooLong *diff.Line) {
	x := lexer{Syntax: syntax}
	var rows []row
	for _, line := range lines {
		if line.Op != diff.Kept && line.Op != side {
			continue
		}
		next := x.row(line)
		if next.cut && line.Op == side {
			tooLong = line
		}
		switch next.tokens = rewrite(next.tokens, syntax.Lines); {
		case len(next.tokens) == 0:
		case len(rows) > 0 && !syntax.Indented && next.isBraceOf(rows[len(rows)-1]):
			rows[len(rows)-1].tokens = append(rows[len(rows)-1].tokens, next.tokens...)
		default:
			rows = append(rows, next)
		}
	}
	r := reader{Syntax: syntax}
	for _, next := range rows {
		r.add(next)
	}
	for _, s := range r.statements {
		s.Tokens = rewrite(s.Tokens, syntax.Statements)
		if len(s.Tokens) > 0 {
			statements = append(statements, s.unfolded()...)
		}
	}
	return statements, tooLong
}

// isBraceOf reports whether r only opens the block of the row above it.
func (r row) isBraceOf(above row) bool {
	last := above.tokens[len(above.tokens)-1]
	return len(r.tokens) == 1 && r.tokens[0].Is("{") && (last.Kind == Word || last.Is(")", "=>", ">", "]"))
}

// unfolded makes two statements of "if (a) b", "if a: b" and "if a { b }", as if they took
// several lines.
func (s *Statement) unfolded() []*Statement {
	head, body := splitBranch(s.Tokens)
	if len(body) == 0 || s.hasBlock || s.Quoted {
		return []*Statement{s}
	}
	s.Tokens = slices.Concat(head, []Token{{Text: "{", Line: body[0].Line}, {Text: "}", Line: body[0].Line}})
	return []*Statement{s, {Tokens: body, Parent: s}}
}

func splitBranch(tokens []Token) (head, body []Token) {
	if len(tokens) < 3 || !tokens[0].Is("if", "while", "for") || len(Split(tokens, "else")) > 1 {
		return nil, nil
	}
	if end := GroupEnd(tokens, 1) + 1; tokens[1].Is("(") && end < len(tokens) && tokens[end].Kind == Word && !tokens[end].Is("and", "or", "not", "in", "is", "as") {
		return tokens[:end], tokens[end:]
	}
	for i := 1; i < len(tokens); i++ {
		if tokens[i].Is(":") && !tokens[len(tokens)-1].Is(":", "}") {
			return tokens[:i], tokens[i+1:]
		}
		if !tokens[i].opens() {
			continue
		}
		end := GroupEnd(tokens, i)
		if tokens[i].Is("{") && end == len(tokens)-1 {
			return tokens[:i], tokens[i+1 : end]
		}
		i = end
	}
	return nil, nil
}

// A reader gathers rows into statements.
type reader struct {
	*Syntax
	statements []*Statement
	current    *Statement // which the next row may continue, or nil
	blocks     []block    // innermost last

	// While quoted, quoter is the statement that holds the string, and
	// quoterBlocks how many blocks were open around it.
	quoted       bool
	quoter       *Statement
	quoterBlocks int
	settled      int // statements before this index are known to be quoted or not
}

// A block is the body of a statement. One without braces ends by indentation.
type block struct {
	owner  *Statement
	braces bool
}

func (r *reader) add(row row) {
	switch {
	case r.quoted && row.fence:
		r.current, r.blocks = r.quoter, r.blocks[:min(len(r.blocks), r.quoterBlocks)]
	case row.tokens[0].Is("}") && !r.Indented && !r.insideLiteral():
		row.tokens = r.closeBlock(row.tokens)
	case !r.continues(row):
		r.current = nil
	}
	if r.current == nil {
		r.start(row.indent)
	}
	s := r.current
	s.Tokens = append(s.Tokens, row.tokens...)
	for _, t := range row.tokens {
		if t.opens() {
			s.open++
		} else if t.closes() {
			s.open = max(0, s.open-1)
		}
	}
	if len(s.Tokens) == 2 && s.Tokens[0].Is("const", "var") && s.Tokens[1].Is("(") {
		s.open = 0 // each line of a group is a statement
	}
	if braces := r.opensBraces(row.tokens); braces || opensIndented(s) {
		r.blocks = append(r.blocks, block{s, braces})
		s.hasBlock, r.current = true, nil
	}
	if row.fence {
		r.crossFence(row.fenceCloses)
	}
}

// insideLiteral reports whether the current statement has a brace of its own
// to close.
func (r *reader) insideLiteral() bool {
	if r.current == nil || r.current.open == 0 {
		return false
	}
	braces := 0
	for _, t := range r.current.Tokens {
		if t.Is("{") {
			braces++
		} else if t.Is("}") {
			braces = max(0, braces-1)
		}
	}
	return braces > 0
}

// closeBlock resumes the statement whose block a row closes, and returns what
// is left of the row. "} else {" starts a statement of its own.
func (r *reader) closeBlock(tokens []Token) []Token {
	r.current = nil
	for len(r.blocks) > 0 && r.current == nil {
		last := r.blocks[len(r.blocks)-1]
		if r.blocks = r.blocks[:len(r.blocks)-1]; last.braces {
			r.current = last.owner
		}
	}
	if len(tokens) > 1 && tokens[1].Is("else", "catch", "finally") {
		r.current = nil
		return tokens[1:]
	}
	if r.current != nil && len(r.current.Tokens) > maxTokens {
		r.current = nil
	}
	return tokens
}

func (r *reader) continues(row row) bool {
	if r.current == nil || r.quoted {
		return false
	}
	s := r.current
	if len(s.Tokens) > maxTokens {
		return false
	}
	last := s.Tokens[len(s.Tokens)-1]
	switch {
	case s.open > 0, last.Is("=", ":=", "&&", "||", "+", ".", "?", "<<"), last.Is(",") && r.BareCalls:
		return true
	case last.Is("=>", "->"):
		return !s.Tokens[0].Is("case")
	}
	return row.tokens[0].Is(".", "&&", "||", "?", ":", "+", "<<", "=", "=>", "throws", "{") && row.indent > s.indent
}

func (r *reader) start(indent int) {
	for len(r.blocks) > 0 {
		last := r.blocks[len(r.blocks)-1]
		if last.braces || r.quoted || indent > last.owner.indent {
			break
		}
		r.blocks = r.blocks[:len(r.blocks)-1]
	}
	s := &Statement{Quoted: r.quoted, indent: indent}
	if len(r.blocks) > 0 {
		s.Parent = r.blocks[len(r.blocks)-1].owner
		if s.Parent.depth == maxDepth {
			s.Parent = s.Parent.Parent
		}
		s.depth = s.Parent.depth + 1
	}
	r.current = s
	r.statements = append(r.statements, s)
}

// opensBraces reports whether a row ends in "{", or in "{ x ->".
func (r *reader) opensBraces(tokens []Token) bool {
	last := tokens[len(tokens)-1]
	if r.Lambdas && last.Is("=>", "->") {
		return slices.ContainsFunc(tokens, func(t Token) bool { return t.Is("{") })
	}
	if n := len(tokens); r.ObjectArguments && n > 1 && tokens[n-2].Is("(", ",") {
		return false // an object as an argument, which reads the same however it is wrapped
	}
	return !r.Indented && last.Is("{")
}

// opensIndented reports whether s ends in a colon, or is the head of a block with no braces.
func opensIndented(s *Statement) bool {
	last := len(s.Tokens) - 1
	switch {
	case s.open > 0 || s.Quoted:
		return false
	case s.Tokens[last].Is(")") && s.Tokens[0].Is("if", "else", "for", "while"):
		return GroupEnd(s.Tokens, max(0, slices.IndexFunc(s.Tokens, Token.opens))) == last
	}
	return s.Tokens[last].Is(":", "else")
}

// crossFence enters or leaves a string of several lines. An end with no start
// shows that the hunk began inside the string.
func (r *reader) crossFence(closes bool) {
	last := len(r.statements) - 1
	switch {
	case r.quoted:
		r.quoted = false
	case closes:
		for _, s := range r.statements[min(r.settled, last):last] {
			s.Quoted = true
		}
		r.statements[last].open, r.blocks = 0, nil
	default:
		r.quoted, r.quoter, r.quoterBlocks, r.current = true, r.current, len(r.blocks), nil
	}
	r.settled = len(r.statements)
}
