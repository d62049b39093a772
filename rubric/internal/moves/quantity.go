package moves

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// An amountChange is a quantity of a new statement, and what it was before.
type amountChange struct {
	was, now code.Quantity
	existed  bool
}

// name is the label of the quantity, or else the call that takes it.
func (c amountChange) name() string { return cmp.Or(c.now.Label, c.now.Call.Name) }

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

// changedQuantities returns the quantities of s that its old form lacks, each
// with the one that it replaces.
func (f *file) changedQuantities(s *statement) []amountChange {
	changes, _ := f.compareQuantities(s)
	return changes
}

// compareQuantities also returns the old quantities that have no successor.
func (f *file) compareQuantities(s *statement) (changes []amountChange, dropped []code.Quantity) {
	if s.partner != nil {
		dropped = f.oldQuantities(s.partner)
	}
	for _, q := range f.newValues(s).Quantities(s.Tokens) {
		changes = append(changes, amountChange{now: q})
	}
	bothTimed := func(a, b code.Quantity) bool { return a.Timed && b.Timed }
	sameText := func(a, b code.Quantity) bool {
		isNumber := len(a.Tokens) == 1 && a.Tokens[0].Kind == code.Number
		if isNumber && bothTimed(a, b) && a.Constant != b.Constant {
			return false // the unit is another argument
		}
		return slices.EqualFunc(a.Tokens, b.Tokens, func(x, y code.Token) bool { return x.Text == y.Text })
	}
	samePlace := func(a, b code.Quantity) bool {
		return a.Label == b.Label && (a.Label != "" || a.Call.Name == b.Call.Name && a.Position == b.Position)
	}
	for _, corresponds := range []func(a, b code.Quantity) bool{
		func(a, b code.Quantity) bool { return samePlace(a, b) && sameText(a, b) },
		func(a, b code.Quantity) bool { return sameText(a, b) && (a.Label == "" || b.Label == "") },
		samePlace,
		func(a, b code.Quantity) bool { return f.limitsTime(a) && f.limitsTime(b) },
		func(a, b code.Quantity) bool {
			return bothTimed(a, b) && a.Label == b.Label
		},
	} {
		for i := range changes {
			if c := &changes[i]; !c.existed {
				if j := slices.IndexFunc(dropped, func(q code.Quantity) bool { return corresponds(q, c.now) }); j >= 0 {
					c.was, c.existed = dropped[j], true
					dropped = slices.Delete(dropped, j, j+1)
				}
			}
		}
	}
	return slices.DeleteFunc(changes, func(c amountChange) bool { return c.existed && sameText(c.was, c.now) }), dropped
}

func (f *file) oldQuantities(old *statement) []code.Quantity {
	return f.oldValues(old).Quantities(old.Tokens)
}

// onlyAmountsDiffer reports whether s is its old form but for these quantities.
func onlyAmountsDiffer(s *statement, changes []amountChange) bool {
	if s.partner == nil {
		return false
	}
	growth := len(s.Tokens) - len(s.partner.Tokens)
	for _, c := range changes {
		if !c.existed || !c.now.Timed && c.now.Unknown != c.was.Unknown {
			return false
		}
		growth -= len(c.now.Tokens) - len(c.was.Tokens)
	}
	return growth == 0
}

// growsInBranch reports whether a number rose in the lesser branch of a conditional.
func growsInBranch(before, after []code.Token) bool {
	if !conditional.In(code.Shape(after)) || !sameButForNumbers(before, after) {
		return false
	}
	for i, t := range after {
		now, _ := code.Literal(t.Text)
		if was, _ := code.Literal(before[i].Text); now.Constant > was.Constant && (i == 0 || !after[i-1].Is("<", "<=", ">", ">=", "==", "===")) {
			return true
		}
	}
	return false
}
