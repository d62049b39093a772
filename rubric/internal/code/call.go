package code

import "iter"

// A Call is a call, a decorator with arguments or a composite literal.
type Call struct {
	Receiver string // the word before the last dot, if any
	Name     string
	Args     [][]Token
}

// Calls returns the calls in tokens, outermost first.
func Calls(tokens []Token) iter.Seq[Call] {
	return func(yield func(Call) bool) {
		for i, t := range tokens {
			if t.Is("(") && i > 0 && tokens[i-1].Kind == Word {
				call := callAt(tokens, i)
				call.Args = Split(tokens[i+1:GroupEnd(tokens, i)], ",")
				if !yield(call) {
					return
				}
			}
		}
	}
}

// callAt names the call whose bracket is tokens[i].
func callAt(tokens []Token, i int) (call Call) {
	if i > 0 && tokens[i-1].Kind == Word {
		call.Name = tokens[i-1].Text
	}
	if i > 2 && tokens[i-2].Is(".") {
		j := i - 3
		if j > 1 && tokens[j].Is(")") && tokens[j-1].Is("(") {
			j -= 2
		}
		call.Receiver = tokens[j].Text
	}
	return call
}

// GroupEnd returns the index of the bracket that closes tokens[start], or
// len(tokens).
func GroupEnd(tokens []Token, start int) int {
	depth := 0
	for i := start; i < len(tokens); i++ {
		if tokens[i].opens() {
			depth++
		} else if tokens[i].closes() {
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(tokens)
}

// Split cuts tokens at the separators that are outside brackets, and drops
// empty parts.
func Split(tokens []Token, separators ...string) (parts [][]Token) {
	start := 0
	for i := 0; i < len(tokens); i++ {
		if tokens[i].opens() {
			i = GroupEnd(tokens, i)
		} else if tokens[i].Is(separators...) {
			if i > start {
				parts = append(parts, tokens[start:i])
			}
			start = i + 1
		}
	}
	if start < len(tokens) {
		parts = append(parts, tokens[start:])
	}
	return parts
}

// A Comparison is two operands of "<" or ">", with or without "=". A chain gives one for each operator.
type Comparison struct{ Lesser, Greater []Token }

// Comparisons returns the comparisons by order in tokens.
func Comparisons(tokens []Token) (found []Comparison) {
	for i, t := range tokens {
		if t.Is("<", "<=", ">", ">=") {
			c := Comparison{tokens[operandEnd(tokens, i, -1)+1 : i], tokens[i+1 : operandEnd(tokens, i, +1)]}
			if t.Text[0] == '>' {
				c.Lesser, c.Greater = c.Greater, c.Lesser
			}
			found = append(found, c)
		}
	}
	return found
}

// operandEnd walks from the operator at i to the first index past its operand.
func operandEnd(tokens []Token, i, step int) int {
	depth := 0
	for i += step; i >= 0 && i < len(tokens); i += step {
		switch t := tokens[i]; {
		case depth == 0 && t.Is("<", "<=", ">", ">=", ",", ";", ":", "{", "=", "&&", "||", "and", "or", "not", "if", "for", "while", "assert", "return", "=>", "->"):
			return i
		case t.opens():
			depth += step
		case t.closes():
			depth -= step
		}
		if depth < 0 {
			break
		}
	}
	return i
}
