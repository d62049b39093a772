package moves

import (
	"slices"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// A local is a value that a changed line gives to a name.
type local struct {
	at    int
	value code.Value
}

// defineLocals notes the amounts that the changed lines name, where the name is no
// constant: it has another value elsewhere, or its value has an unknown part.
func (d *side) defineLocals() {
	d.locals = map[string][]local{}
	for _, s := range d.edited {
		for name, expression := range s.definitions() {
			v, ok := code.Constants(d.constant).Evaluate(expression)
			isAmount := ok && (v.Unknown == "" || v.Constant != 0)
			if _, isConstant := d.constants[name]; isAmount && !isConstant && !s.inBranch() {
				d.locals[name] = append(d.locals[name], local{s.at, v})
			}
		}
	}
}

func (s *statement) inBranch() bool {
	return s.parent.startsWith("if", "else", "elif", "case")
}

// definitions returns what s gives to each name, also in "a, b := x, y".
func (s *statement) definitions() map[string][]code.Token {
	if sides := code.Split(s.Tokens, ":="); len(sides) == 2 {
		if names, values := code.Split(sides[0], ","), code.Split(sides[1], ","); len(names) > 1 && len(names) == len(values) {
			all := map[string][]code.Token{}
			for i, name := range names {
				all[code.Join(name)] = values[i]
			}
			return all
		}
	}
	if name, value := code.Definition(s.Tokens); name != "" && !slices.ContainsFunc(s.Tokens, func(t code.Token) bool { return t.Is("+=") }) {
		return map[string][]code.Token{name: value}
	}
	return nil
}

// seenFrom returns the values of names in scope at s: the constants, and the last
// local above s of each name that its other form does not use.
func (d *side) seenFrom(s *statement, constants code.Constants) code.Constants {
	return func(name string) (code.Value, bool) {
		all := d.locals[name]
		i, _ := slices.BinarySearchFunc(all, s.at, func(l local, at int) int { return l.at - at })
		if i > 0 && s.at-all[i-1].at <= reach && !s.partner.mentions(name) {
			return all[i-1].value, true
		}
		return constants(name)
	}
}

func (f *file) newValues(s *statement) code.Constants { return f.after.seenFrom(s, f.newConstant) }

func (f *file) oldValues(old *statement) code.Constants {
	return f.before.seenFrom(old, f.before.constant)
}
