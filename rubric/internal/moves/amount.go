package moves

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// A definition is a statement that gives a name a value.
type definition struct {
	*statement
	value code.Value
}

// define notes the values that names are given. A name that is added to has none, and
// a branch leaves a name the value that it had.
func (d *side) define() {
	const longestUnknown = 200 // they double with each "x = x * x"
	d.names = map[string][]definition{}
	varies := map[string]bool{}
	for i, s := range d.all {
		s.index = i
		if len(s.Tokens) > 1 && s.Tokens[1].Is("+=", "-=", "++", "--") {
			varies[s.Tokens[0].Text] = true
			delete(d.names, s.Tokens[0].Text)
		}
		for name, expression := range s.definitions() {
			v, ok := d.valuesAt(s, nil).Evaluate(expression)
			isException := s.inBranch() && len(d.names[name]) > 0
			if ok && !varies[name] && !isException && len(v.Unknown) < longestUnknown {
				d.names[name] = append(d.names[name], definition{s, v})
			}
		}
	}
}

// definitions returns what s gives to each name, also in "a, b := x, y".
func (s *statement) definitions() map[string][]code.Token {
	name, expression := code.Definition(s.Tokens)
	all, values := map[string][]code.Token{name: expression}, code.Split(expression, ",")
	if names := code.Split(s.Tokens, ",", ":="); len(values) > 1 && len(names) == 2*len(values) {
		for i, value := range values {
			all[code.Join(names[i])] = value
		}
	}
	return all
}

// lookUp finds the definition of a name that holds at s: the last in reach above
// it, or else the only one, if that is a constant.
func (d *side) lookUp(s *statement, name string) (definition, bool) {
	all := d.names[name]
	i, _ := slices.BinarySearchFunc(all, s.index, func(def definition, index int) int { return def.index - index })
	switch {
	case i > 0 && distance(all[i-1].statement, s) <= reach:
		return all[i-1], true
	case len(all) == 1 && all[0].value.Unknown == "":
		return all[0], true
	}
	return definition{}, false
}

func (d *side) valuesAt(s *statement, elsewhere map[string]code.Value) code.Constants {
	return func(name string) (code.Value, bool) {
		if def, ok := d.lookUp(s, name); ok {
			return def.value, true
		}
		v, ok := elsewhere[name]
		return v, ok
	}
}

func (f *file) newValues(s *statement) code.Constants   { return f.after.valuesAt(s, f.change.constants) }
func (f *file) oldValues(old *statement) code.Constants { return f.before.valuesAt(old, nil) }

// noConstants leaves every name unknown.
var noConstants code.Constants = func(string) (code.Value, bool) { return code.Value{}, false }

// An amountChange is a quantity of a new statement, and what it was before.
type amountChange struct {
	was, now code.Quantity
	existed  bool
}

// name is the label of the quantity, or else the call that takes it.
func (c amountChange) name() string { return cmp.Or(c.now.Label, c.now.Call.Name) }

// order is positive if the amount grew, negative if it fell, and otherwise zero.
func (c amountChange) order() int {
	if order, ok := c.now.Compare(c.was.Value); ok && c.existed {
		return order
	}
	return 0
}

func (c amountChange) rise() string {
	return "rises from " + showAmount(c.was) + " to " + showAmount(c.now)
}

// showAmount writes a time with its unit, and anything else as the source has it.
func showAmount(q code.Quantity) string {
	if q.Timed && q.Unknown == "" && math.Abs(q.Constant) < math.MaxInt64/float64(time.Millisecond) {
		return time.Duration(math.Round(q.Constant * float64(time.Millisecond))).String()
	}
	return show(q.Tokens)
}

// amounts returns the quantities of s that its old form lacks, each with the one that
// it replaces, and the old ones that have no successor.
func (f *file) amounts(s *statement) (changes []amountChange, dropped []code.Quantity) {
	if s.partner != nil {
		dropped = f.oldValues(s.partner).Quantities(s.partner.Tokens)
	}
	for _, q := range f.newValues(s).Quantities(s.Tokens) {
		changes = append(changes, amountChange{now: q})
	}
	for _, corresponds := range []func(a, b code.Quantity) bool{
		func(a, b code.Quantity) bool { return samePlace(a, b) && sameText(a, b) },
		func(a, b code.Quantity) bool { return sameText(a, b) && (a.Label == "" || b.Label == "") },
		samePlace,
		func(a, b code.Quantity) bool { return f.limitsTime(a) && f.limitsTime(b) },
		func(a, b code.Quantity) bool { return a.Timed && b.Timed && a.Label == b.Label },
	} {
		for i, c := range changes {
			if j := slices.IndexFunc(dropped, func(q code.Quantity) bool { return !c.existed && corresponds(q, c.now) }); j >= 0 {
				changes[i] = amountChange{dropped[j], c.now, true}
				dropped = slices.Delete(dropped, j, j+1)
			}
		}
	}
	return slices.DeleteFunc(changes, func(c amountChange) bool { return c.existed && sameText(c.was, c.now) }), dropped
}

func samePlace(a, b code.Quantity) bool {
	return a.Label == b.Label && (a.Label != "" || a.Call.Name == b.Call.Name && a.Position == b.Position)
}

func sameText(a, b code.Quantity) bool {
	unitDiffers := a.Tokens[0].Kind == code.Number && a.Timed && b.Timed && a.Constant != b.Constant // it is another argument
	return !unitDiffers && code.Join(a.Tokens) == code.Join(b.Tokens)
}

// raisedNumber returns the first number that is greater than it was, if nothing but numbers changed.
func raisedNumber(before, after []code.Token) (c amountChange) {
	if !sameButForNumbers(before, after) {
		return c
	}
	for i, t := range after {
		now, _ := code.Literal(t.Text)
		if was, _ := code.Literal(before[i].Text); now.Constant > was.Constant {
			return amountChange{code.Quantity{Tokens: before[i : i+1]}, code.Quantity{Tokens: after[i : i+1]}, true}
		}
	}
	return c
}

var conditional = code.AnyOf(`\?.*:`, `\bif\b.*\belse\b`)

// growsInBranch reports whether a number rose in the lesser branch of a conditional.
func growsInBranch(before, after []code.Token) bool {
	return conditional.In(code.Shape(after)) && raisedNumber(before, after).existed
}
