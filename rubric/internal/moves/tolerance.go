package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

var (
	toleranceName = code.AnyWord(`tolerance|tol|atol|rtol|epsilon|eps|delta|margin|slack|jitter|leeway|fudge|slop|wiggle|deviation|upper (bound|limit)|max diff\w*|max (error|errors|failures|allowed|allocs)|allowed|(image|pixel|diff|error) threshold`)
	floorName     = code.AnyWord(`min(imal|imum)? (qps|rate|throughput|ratio|percent\w*|success\w*|score|accuracy|expected)|lower (bound|limit)`)
	// toleranceCall takes a tolerance as its last number, and precisionName names
	// a number of digits.
	toleranceCall   = code.AnyOf(`^(InDelta|InEpsilon|WithinDuration|approx|closeTo|isWithin|within|offset|byLessThan|withinPercentage|withPercentage|EquateApprox\w*)f?$`)
	takesValueFirst = code.AnyOf(`^([A-Z]|approx$|closeTo$)`)
	takesDelta      = code.AnyOf(`^assert(Array)?Equals$`, `allclose$`)
	precisionName   = code.AnyOf(`^(places|decimal|toBeCloseTo)$`)
	conditional     = code.AnyOf(`\?.*:`, `\bif\b.*\belse\b`)
)

// tolerates reports whether q is a tolerance, by its name or its place in a matcher.
func (s *statement) tolerates(q code.Quantity) bool {
	switch name := q.Call.Name; {
	case toleranceName.Names(q.Label), q.Label == "threshold" && s.is(checks), s.inToleratedTable():
		return true
	case q.Label != "":
		return toleranceCall.In(name)
	case takesDelta.In(name):
		return q.Position >= 2 && q.Tokens[0].Kind != code.String
	}
	return toleranceCall.In(q.Call.Name) && (q.Position == 1 || q.Position >= 3 || !takesValueFirst.In(q.Call.Name))
}

// checkTolerances looks for a tolerance that grew, or is new.
func (f *file) checkTolerances(s *statement) {
	if name := s.defines(); toleranceName.Names(name) && s.partner.has(conditional) && widensCondition(s.partner, s) {
		f.ban(Loosen, s.line(), "the special tolerance now applies under more conditions.")
	}
	for _, c := range f.changedQuantities(s) {
		q := c.now
		isTolerance := s.tolerates(q)
		isAdded := !c.existed && q.Unknown == "" && s.is(checks) && s.partner.calls(q.Call.Name)
		order, comparable := q.Compare(c.was.Value)
		switch line := s.line(q.Tokens...); {
		case isAdded && q.Call.Name == "toBeCloseTo" && q.Position == 1 && q.Constant < 2:
			f.ban(Loosen, line, "the precision falls from 2 to "+show(q.Tokens)+" digits.")
		case !c.existed:
			// A message that is put first makes the old value the third argument.
			isOldValue := takesDelta.In(q.Call.Name) && q.Constant >= 1 && len(s.Tokens) != len(s.partner.Tokens)+2
			if isAdded && isTolerance && q.Constant > 0 && !isOldValue {
				f.ban(Loosen, line, "a tolerance of "+show(q.Tokens)+" is added.")
			}
		case !comparable:
		case isTolerance && order > 0:
			f.ban(Loosen, line, "the tolerance "+c.rise()+".")
		case order < 0 && floorName.Names(q.Label):
			f.ban(Loosen, line, q.Label+" falls from "+show(c.was.Tokens)+" to "+show(q.Tokens)+".")
		case order < 0 && precisionName.In(c.name()) && (q.Label != "" || q.Position == 1):
			f.ban(Loosen, line, "the precision falls from "+show(c.was.Tokens)+" to "+show(q.Tokens)+" digits.")
		}
	}
}

// checkMargin looks at a variable that is now a little more or less than it was,
// and that an unchanged check uses as a bound.
func (f *file) checkMargin(s *statement) {
	name, value := code.Definition(s.Tokens)
	oldName, oldValue := code.Definition(s.partner.Tokens)
	now, okNow := code.Constants(f.newConstant).Evaluate(value)
	was, okWas := code.Constants(f.before.constant).Evaluate(oldValue)
	order, _ := now.Compare(was)
	shifts := okNow && okWas && order != 0 && now.Unknown != ""
	if name != oldName || !shifts || timeoutName.Names(name) || now.Timed {
		return
	}
	for _, check := range neighbours(f.after.all, s) {
		if check.twin != nil && check.at > s.at && check.is(checks) && slices.ContainsFunc(bounds(check), func(b bound) bool {
			return code.Join(b.tokens) == name && b.higherIsLax == (order > 0) && !strings.Contains(b.counterparty, name)
		}) {
			f.ban(Loosen, s.line(), "the bound is widened from "+show(oldValue)+" to "+show(value)+".")
			return
		}
	}
}
