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
	toleranceCall = code.AnyOf(`^(InDelta|InEpsilon|WithinDuration|approx|closeTo|isWithin|within|offset|byLessThan|withinPercentage|withPercentage|EquateApprox\w*)f?$`)
	precisionName = code.AnyOf(`^(places|decimal|toBeCloseTo)$`)
	conditional   = code.AnyOf(`\?.*:`, `\bif\b.*\belse\b`)
)

// checkTolerances looks for a tolerance that grew, or is new.
func (f *file) checkTolerances(s *statement) {
	if name, _ := code.Definition(s.Tokens); toleranceName.Names(name) && conditional.In(s.partner.shape) && widensCondition(s.partner, s) {
		f.ban(Loosen, s.line(), "the special tolerance now applies under more conditions.")
	}
	for _, c := range f.changedQuantities(s) {
		q := c.now
		isDelta := q.Label == "" && q.Position == 2 && (q.Call.Name == "assertEquals" || q.Call.Name == "assertArrayEquals") && q.Tokens[0].Kind != code.String
		isDelta = isDelta || q.Label == "" && q.Position >= 2 && strings.HasSuffix(q.Call.Name, "allclose")
		isTolerance := isDelta || toleranceName.Names(q.Label) ||
			toleranceCall.In(q.Call.Name) && (q.Label != "" || q.Position >= 3 || q.Position == 1 || q.Call.Name[0] > 'Z' && q.Call.Name != "approx" && q.Call.Name != "closeTo") ||
			q.Label == "threshold" && s.is(checks) || s.inToleratedTable()
		order, comparable := q.Compare(c.was.Value)
		switch line := s.line(q.Tokens...); {
		case !c.existed && q.Call.Name == "toBeCloseTo" && q.Position == 1 && q.Unknown == "" && q.Constant < 2 && s.partner.calls(q.Call.Name):
			f.ban(Loosen, line, "the precision falls from 2 to "+show(q.Tokens)+" digits.")
		case !c.existed:
			if isTolerance && s.is(checks) && s.partner.calls(q.Call.Name) && q.Unknown == "" && q.Constant > 0 && (!isDelta || q.Constant < 1 || len(s.Tokens) == len(s.partner.Tokens)+2) {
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
	order, comparable := now.Compare(was)
	if name == "" || name != oldName || !okNow || !okWas || !comparable || order == 0 || now.Unknown == "" || timeoutName.Names(name) || now.Timed {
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
