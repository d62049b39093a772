package code

import (
	"cmp"
	"slices"
)

// A Quantity is an amount that a statement assigns or passes.
type Quantity struct {
	Value
	Tokens []Token
	// Label is the variable, field, keyword argument or key that it is given to.
	Label string
	// Call is the innermost call around it, without its Args, and Position the
	// argument that holds it.
	Call     Call
	Position int
}

// maxQuantities bounds the work on a table of numbers.
const maxQuantities = 64

// Quantities returns the first amounts in a statement, in order.
func (c Constants) Quantities(tokens []Token) []Quantity {
	return c.gather(nil, tokens, Quantity{}, 0)
}

func (c Constants) gather(found []Quantity, tokens []Token, around Quantity, depth int) []Quantity {
	parts := Split(tokens, ",", ";", ")", "]", "}") // a bracket that was opened above the hunk
	for i, part := range parts {
		if depth > maxDepth || len(found) >= maxQuantities {
			break
		}
		q := around
		q.Position = i
		label, amount := cutLabel(part)
		if len(amount) > 1 && amount[0].Is("return") {
			amount = amount[1:]
		}
		q.Label, q.Tokens = cmp.Or(label, keyBefore(parts, i, q.Call), around.Label), amount
		var ok bool
		if q.Value, ok = c.Evaluate(amount); ok {
			if unit, isUnit := unitAfter(parts, i, q.Call); isUnit {
				q.Value = q.In(unit)
			}
			hasCall := slices.ContainsFunc(amount, Token.opens)
			if q.Unknown == "" || !hasCall {
				found = append(found, q)
				continue
			}
			if q.Constant != 0 || q.Factor != 1 {
				found = append(found, q)
			}
		}
		for j := 0; j < len(amount); j++ {
			if amount[j].opens() {
				end := GroupEnd(amount, j)
				found = c.gather(found, amount[j+1:end], inside(q, amount, j), depth+1)
				j = end
			}
		}
	}
	return found
}

// inside returns what surrounds the contents of the bracket at tokens[i].
func inside(outer Quantity, tokens []Token, i int) Quantity {
	if tokens[i].Is("(") {
		return Quantity{Call: callAt(tokens, i)}
	}
	return Quantity{Call: outer.Call}
}

// cutLabel splits "name = value" and "name: value".
func cutLabel(tokens []Token) (label string, value []Token) {
	colon := -1
	for i := 0; i < len(tokens) && !tokens[i].Is("?"); i++ {
		switch t := tokens[i]; {
		case t.opens():
			i = GroupEnd(tokens, i)
		case t.Is(":") && i > 0 && colon < 0:
			colon = i
		case t.Is("=", ":=") && colon > 0:
			return tokens[colon-1].Text, tokens[i+1:]
		case t.Is("=", ":=", "+=") && i > 0:
			return assignedName(tokens[:i]), tokens[i+1:]
		}
	}
	if colon == 1 {
		return tokens[0].Text, tokens[2:]
	}
	return "", tokens
}

func assignedName(target []Token) string {
	if len(target) > 2 && target[0].Is("var", "const") && target[1].Kind == Word {
		return target[1].Text // Go puts the type last
	}
	if n := len(target); n > 1 && target[n-1].Is("]") {
		return target[n-2].Text
	}
	return target[len(target)-1].Text
}

// takesPair is a call that is given a key and its value, or a bracket that is no call.
var takesPair = AnyOf(`(?i)^$|put|set|add|with|prop|env|conf|entry|override|option|^of$|pair|param`)

// keyBefore returns the key in a pair such as put("timeout.ms", 100).
func keyBefore(parts [][]Token, i int, call Call) (key string) {
	if i == 1 && len(parts) == 2 && takesPair.In(call.Name) {
		for _, t := range parts[0] {
			if t.Kind == String || call.Name != "" && t.Kind == Word && t.Text[0] <= 'Z' {
				key = t.Text
			}
		}
	}
	return key
}

// unitAfter finds the unit in get(5, TimeUnit.SECONDS) and SECONDS.sleep(5).
func unitAfter(parts [][]Token, i int, call Call) (float64, bool) {
	if i+1 < len(parts) {
		if last := parts[i+1][len(parts[i+1])-1]; last.Kind == Word && last.Text[len(last.Text)-1] == 'S' {
			return Unit(last.Text)
		}
	}
	return Unit(call.Receiver)
}

// Definition returns the name and the expression of "name = expression".
func Definition(tokens []Token) (name string, value []Token) {
	if parts := Split(tokens, ";"); len(parts) == 1 && slices.ContainsFunc(parts[0], func(t Token) bool { return t.Is("=", ":=") }) {
		return cutLabel(parts[0])
	}
	return "", nil
}
