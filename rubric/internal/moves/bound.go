package moves

import (
	"math"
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
	between = code.AnyOf(`(?i)^\w*(between|inrange)$`, `^within$`)
	negated = code.AnyOf(`^(if|else|elif|while)\b([^!]|![^(])`, `\b(assertFalse|False)\(`, `^assert not\b`, `^[^()]*\([^()]*\)\.not\.`)
)

func bounds(s *statement) (found []bound) {
	flip := s.has(negated)
	add := func(small, large []code.Token) {
		found = append(found, bound{small, flip, code.Join(large)}, bound{large, !flip, code.Join(small)})
	}
	for _, c := range code.Comparisons(s.Tokens) {
		add(c.Lesser, c.Greater)
	}
	for call := range code.Calls(s.Tokens) {
		args := call.Args
		if len(args) > 2 && code.Join(args[0]) == "t" {
			args = args[1:]
		}
		if len(args) == 1 {
			args = [][]code.Token{nil, args[0]}
		}
		boundFirst := call.Receiver == "must" || call.Receiver == "test"
		switch {
		case len(args) < 2:
		case between.In(call.Name) && len(call.Args) == 2:
			found = append(found, bound{args[0], false, ""}, bound{args[1], true, ""})
		case !atMost.In(call.Name) && !atLeast.In(call.Name):
		case atMost.In(call.Name) != boundFirst:
			add(args[0], args[1])
		default:
			add(args[1], args[0])
		}
	}
	return found
}

// checkBounds looks for a bound that moved in the direction that lets more pass.
// Bounds are matched by what they limit, so the check around one may be rewritten,
// or stay as it was while the definition of its bound changes.
func (f *file) checkBounds(s *statement) {
	after, olds := bounds(s), []*statement{s.partner}
	if len(after) == 0 {
		return
	}
	if s.partner == nil {
		olds = slices.DeleteFunc(f.before.near(s, reach/2), func(old *statement) bool { return old.partner != nil || !old.is(checks|polls|waitsInLoop) })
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
	case !comparable && now.higherIsLax && from != to && losesCeiling(w, v):
		f.doubt(Loosen, line, "the bound "+from+" gives way to "+to+", and the diff does not show which is wider.")
		return
	case order == 0, (order > 0) != now.higherIsLax:
		return
	case from == to:
		def := f.editedDefinition(s, now)
		if def == nil || v.Timed || waitName.Names(def.defines()) || timeName.Names(def.defines()) {
			return // a time is judged where it is defined
		}
		from, to, line = show(def.partner.Tokens), show(def.Tokens), def.line()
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
	readsClock := clockReading.In(v.Unknown) && strings.Contains(b.counterparty, "(") // as in time() < start + 5
	waits := !s.is(checks) || s.is(polls) || s.inside(loops|polls) || readsClock
	return waits && (v.Timed || clockReading.In(subject))
}

var plainName = code.AnyOf(`^\w+$`)

// losesCeiling reports whether a named upper bound becomes a round number, or a
// fixed one now grows with something that the test measures.
func losesCeiling(was, now code.Value) bool {
	if now.Unknown == "" {
		return plainName.In(was.Unknown) && now.Constant > 0 && int(now.Constant)%10 == 0
	}
	return was.Unknown == "" && now.Factor > 0 && now.Constant > 0
}

// editedDefinition finds the statement that gives a name in a bound a new value,
// unless the name is on the other side too.
func (f *file) editedDefinition(s *statement, b bound) *statement {
	for _, t := range b.tokens {
		if def, ok := f.after.lookUp(s, t.Text); ok && def.isEdit() && !strings.Contains(b.counterparty, t.Text) {
			return def.statement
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

var (
	toleranceName = code.AnyWord(`tolerance|tol|atol|rtol|epsilon|eps|delta|margin|slack|jitter|leeway|fudge|slop|wiggle|deviation|upper (bound|limit)|max diff\w*|max (error|errors|failures|allowed|allocs)|allowed|threshold`)
	// floorName is an amount that lets more pass as it falls, such as a number of digits.
	floorName = code.AnyWord(`min(imal|imum)? (qps|rate|throughput|ratio|percent\w*|success\w*|score|accuracy|expected)|lower (bound|limit)|places|decimal|precision`)
	// toleranceCall takes a tolerance as its last number.
	toleranceCall   = code.AnyOf(`^(InDelta|InEpsilon|WithinDuration|approx|isApprox|closeTo|isWithin|(be_)?within|offset|byLessThan|withinPercentage|withPercentage|EquateApprox\w*|epsilon|margin)f?$`)
	takesValueFirst = code.AnyOf(`^([A-Z]|approx$|isApprox$|closeTo$)`)
	takesDelta      = code.AnyOf(`^assert(Array)?Equals$`, `allclose$`)
	// takesDigits is given a number of digits after the two values.
	takesDigits = code.AnyOf(`^assert(Almost)?Equal$`, `^assert_\w*almost_equal$`)
)

// tolerates reports whether q is a tolerance, by its name or its place in a matcher.
func (s *statement) tolerates(q code.Quantity) bool {
	switch name := q.Call.Name; {
	case toleranceName.Names(q.Label):
		return true
	case q.Label != "":
		return toleranceCall.In(name)
	case takesDelta.In(name), name == "assertEqual" && (q.Timed || q.Constant < 1):
		return q.Position >= 2 && q.Tokens[0].Kind != code.String
	}
	return toleranceCall.In(q.Call.Name) && (q.Position == 1 || q.Position >= 3 || !takesValueFirst.In(q.Call.Name))
}

// checkTolerances looks for a tolerance that grew, or is new.
func (f *file) checkTolerances(s *statement) {
	const defaultDigits = 2
	changes, _ := f.amounts(s)
	for _, c := range changes {
		q := c.now
		isAdded := !c.existed && q.Unknown == "" && s.is(checks) && s.partner.mentions(q.Call.Name)
		isDigits := q.Call.Name == "toBeCloseTo" && q.Position == 1 || takesDigits.In(q.Call.Name) && q.Position == 2 && !s.tolerates(q)
		// A message that is put first makes the old value the third argument.
		isOldValue := takesDelta.In(q.Call.Name) && q.Constant >= 1 && len(s.Tokens) != len(s.partner.Tokens)+2
		switch line := s.line(q.Tokens...); {
		case isAdded && s.tolerates(q) && q.Constant > 0 && !isOldValue:
			f.ban(Loosen, line, "a tolerance of "+show(q.Tokens)+" is added.")
		case c.order() > 0 && (s.tolerates(q) || f.usedAs(s, (*statement).tolerates)):
			f.ban(Loosen, line, "the tolerance "+c.rise()+".")
		case c.order() < 0 && (floorName.Names(q.Label) || isDigits),
			isAdded && (isDigits && q.Constant < defaultDigits || floorName.Names(q.Label)):
			f.ban(Loosen, line, "what "+c.name()+" demands falls to "+show(q.Tokens)+".")
		}
	}
}

// spread returns the width of the range or the tolerance that a check allows, or 0 if
// the check does not show it. That makes the two forms comparable.
func spread(s *statement) float64 {
	for _, q := range noConstants.Quantities(s.Tokens) {
		if s.tolerates(q) && q.Unknown == "" {
			return 2 * q.Constant
		}
	}
	ends := map[bool]code.Value{}
	for _, b := range bounds(s) {
		if v, ok := noConstants.Evaluate(b.tokens); ok && v.Constant != 0 {
			ends[b.higherIsLax] = v
		}
	}
	if len(ends) < 2 || ends[true].Unknown != ends[false].Unknown {
		return 0
	}
	const rounding = 1e9
	return math.Round((ends[true].Constant-ends[false].Constant)*rounding) / rounding
}
