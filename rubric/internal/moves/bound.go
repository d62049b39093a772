package moves

import (
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// A bound is one side of a comparison, and whether a greater value there lets
// more pass.
type bound struct {
	tokens       []code.Token
	higherIsLax  bool
	counterparty string
}

var (
	atMost  = code.AnyOf(`(?i)less|atmost|below`, `^(most|lte?)$`)
	atLeast = code.AnyOf(`(?i)greater|atleast|above`, `^(least|gte?)$`)
	between = code.AnyOf(`^((is|hasSize)Between|within)$`)
	negated = code.AnyOf(`^(if|else|elif|while)\b`, `\b(assertFalse|False)\(`, `^assert not\b`)
)

func bounds(s *statement) (found []bound) {
	whole := s.has(negated) && !strings.HasPrefix(s.shape, "if!(")
	flip := whole || strings.Contains(s.shape, ".not.")
	add := func(small, large []code.Token) {
		found = append(found, bound{small, flip, code.Join(large)}, bound{large, !flip, code.Join(small)})
	}
	for _, c := range code.Comparisons(s.Tokens) {
		if c.Operator[0] == '<' {
			add(c.Left, c.Right)
		} else {
			add(c.Right, c.Left)
		}
	}
	for call := range code.Calls(s.Tokens) {
		args := call.Args
		ahead, _, _ := strings.Cut(s.shape, call.Name+"(")
		flip = whole || strings.Contains(ahead[strings.LastIndexByte(ahead, ')')+1:], ".not.") // in this link of a chain
		if len(args) > 2 && code.Join(args[0]) == "t" {
			args = args[1:]
			if call.Receiver == "must" || call.Receiver == "test" { // these take the bound first
				args = [][]code.Token{args[1], args[0]}
			}
		}
		found = append(found, matcherBounds(call)...)
		if len(args) == 1 {
			args = [][]code.Token{nil, args[0]}
		}
		if len(args) > 1 && atMost.In(call.Name) {
			add(args[0], args[1])
		} else if len(args) > 1 && atLeast.In(call.Name) {
			add(args[1], args[0])
		}
	}
	return found
}

// matcherBounds returns the bounds of a matcher that takes a range or an operator.
func matcherBounds(call code.Call) []bound {
	switch args := call.Args; {
	case len(args) == 2 && between.In(call.Name):
		return []bound{{args[0], false, ""}, {args[1], true, ""}}
	case call.Name != "BeNumerically" || len(args) < 2:
	case len(args) == 3, strings.HasPrefix(args[0][0].Text, "<"):
		return []bound{{args[len(args)-1], true, ""}}
	case strings.HasPrefix(args[0][0].Text, ">"):
		return []bound{{args[1], false, ""}}
	}
	return nil
}

// checkBounds looks for a bound that moved in the direction that lets more pass.
// Bounds are matched by what they limit, so the check around one may be rewritten,
// or stay as it was while its constant changes.
func (f *file) checkBounds(s *statement) {
	after := bounds(s)
	if len(after) == 0 {
		return
	}
	olds := []*statement{s.partner}
	if s.partner == nil {
		olds = slices.DeleteFunc(slices.Clone(neighbours(f.before.edited, s)), func(old *statement) bool {
			return old.partner != nil || !old.is(checks|polls|waitsInLoop) || distance(old, s) > reach/2
		})
	}
	for _, old := range olds {
		before := bounds(old)
		for i, now := range after {
			limitsSame := func(b bound) bool { return b.higherIsLax == now.higherIsLax && b.counterparty == now.counterparty }
			if len(before) == len(after) && s.partner != nil && limitsSame(before[i]) {
				f.compareBounds(old, s, before[i], now)
			} else if j := slices.IndexFunc(before, limitsSame); j >= 0 && now.counterparty != "" {
				f.compareBounds(old, s, before[j], now)
			}
		}
	}
}

// checkBoundConstants looks at the unchanged checks, if a constant changed.
func (f *file) checkBoundConstants() {
	if !maps.Equal(f.before.constants, f.after.constants) {
		for _, s := range f.after.all {
			if s.twin != nil && !s.Quoted && s.is(checks) {
				f.checkBounds(s)
			}
		}
	}
}

func (f *file) compareBounds(old, s *statement, was, now bound) {
	now.tokens, was.tokens = definitionIn(s, now.tokens), definitionIn(old, was.tokens)
	v, okNow := f.newValues(s).Evaluate(now.tokens)
	w, okWas := f.oldValues(old).Evaluate(was.tokens)
	from, to, line := show(was.tokens), show(now.tokens), s.line(now.tokens...)
	order, comparable := v.Compare(w)
	if order == 0 && growsInBranch(was.tokens, now.tokens) {
		order = +1
	}
	switch {
	case !okNow, !okWas:
		return
	case !comparable && now.higherIsLax && f.losesCeiling(s, was, now):
		f.doubt(Loosen, line, "the bound "+from+" gives way to "+to+", and the diff does not show which is wider.")
		return
	case order == 0, (order > 0) != now.higherIsLax:
		return
	case from == to:
		definition := f.editedDefinition(s, now.tokens)
		if definition == nil || strings.Contains(now.counterparty, definition.Tokens[0].Text) {
			return
		}
		_, oldValue := code.Definition(definition.partner.Tokens)
		name, value := code.Definition(definition.Tokens)
		if waitName.Names(name) || timeName.Names(name) || v.Timed {
			return // judged as a time where it is defined
		}
		from, to, line = show(oldValue), show(value), definition.line()
	}
	if order > 0 && s.setsDeadline(now, v) {
		f.ban(Wait, line, "the time allowed rises from "+from+" to "+to+".")
	} else {
		f.ban(Loosen, line, "the bound is widened from "+from+" to "+to+".")
	}
}

// setsDeadline reports whether a bound of this value is how long s waits, and not
// a check on how long something took.
func (s *statement) setsDeadline(b bound, v code.Value) bool {
	subject := s.shape
	if s.is(polls) {
		subject = b.counterparty // the rest has the poll's own timeout
	}
	waits := !s.is(checks) || s.is(polls) || s.inside(loops|polls) || clockReading.In(v.Unknown)
	return waits && (v.Timed || clockReading.In(subject))
}

// losesCeiling reports whether an upper bound that followed from the test becomes
// a round number, or a fixed one now grows with something that the test measures.
func (f *file) losesCeiling(s *statement, was, now bound) bool {
	isLiteral := func(b bound) bool { return len(b.tokens) == 1 && b.tokens[0].Kind == code.Number }
	if isLiteral(now) {
		return !isLiteral(was) && len(was.tokens) == 1 && strings.HasSuffix(now.tokens[0].Text, "0") && now.tokens[0].Text != "0"
	}
	expression := now.tokens
	for _, near := range neighbours(f.after.edited, s) {
		if name, value := code.Definition(near.Tokens); name == code.Join(now.tokens) {
			expression = value
		}
	}
	v, ok := code.Constants(f.newConstant).Evaluate(expression)
	return isLiteral(was) && ok && v.Factor > 0 && v.Constant > 0
}

// editedDefinition finds the statement near s that gives a name in tokens a new value.
func (f *file) editedDefinition(s *statement, tokens []code.Token) *statement {
	for _, near := range neighbours(f.after.edited, s) {
		name := near.defines()
		if name != "" && near.partner != nil && slices.ContainsFunc(tokens, func(t code.Token) bool { return t.Is(name) }) {
			return near
		}
	}
	return nil
}

// definitionIn resolves the name in "if want := 0.9 * ideal; got < want".
func definitionIn(s *statement, tokens []code.Token) []code.Token {
	if parts := code.Split(s.Tokens[1:], ";"); len(parts) == 2 && len(tokens) == 1 {
		if name, value := code.Definition(parts[0]); name == tokens[0].Text {
			return value
		}
	}
	return tokens
}
