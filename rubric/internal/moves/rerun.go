package moves

import (
	"fmt"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// defaultRuns is how often a rerun marker runs a test unless it is told.
const defaultRuns = 2

func (s *statement) marksRerun() bool { return s.has(s.lang.Rerun) || flakyTag.In(s.text) }

func (f *file) checkRerunMarker(s *statement) {
	old := s.partner
	switch {
	case old == nil || !old.marksRerun():
		f.ban(Retry, s.line(), "the test is now run again when it fails, whatever the cause.")
	case old.mentions("condition") && !s.mentions("condition"), widensCondition(old, s):
		f.ban(Retry, s.line(), "the test is now run again under more conditions.")
	default:
		for _, c := range f.changedQuantities(s) {
			switch order, _ := c.now.Compare(c.was.Value); {
			case notACount.Names(c.now.Label):
			case c.existed && order > 0:
				f.ban(Retry, s.line(c.now.Tokens...), "the number of reruns "+c.rise()+".")
			case len(old.numbers()) == 0 && retryCount.Names(c.now.Label) && c.now.Constant > defaultRuns:
				f.ban(Retry, s.line(c.now.Tokens...), "the number of reruns rises from the default to "+show(c.now.Tokens)+".")
			}
		}
	}
}

// checkRetryCounts looks at settings such as "retries: 2".
func (f *file) checkRetryCounts(s *statement) {
	isOption := s.startsWith("retry", "retries") && s.parent.has(runnerOptions) || s.parent == nil && s.isField("retry")
	forRunner := f.role == runner || s.has(runnerOptions) || isOption
	for _, c := range f.changedQuantities(s) {
		name := c.name()
		if f.role == runner && s.parent.startsWith("retries") {
			name = "retries"
		}
		isNumber := !c.now.Timed && c.now.Unknown == "" && c.now.Constant > 0
		if !isNumber || !retryCount.Names(name) || notACount.Names(name) {
			continue
		}
		line := s.line(c.now.Tokens...)
		order, comparable := c.now.Compare(c.was.Value)
		switch {
		case c.existed && (order <= 0 || !comparable):
		case forRunner && c.existed:
			f.ban(Retry, line, "the number of reruns "+c.rise()+".")
		case forRunner:
			f.ban(Retry, line, "failed tests are now run again, whatever the cause.")
		case f.inNewTest(s) || s.is(checks):
		case !c.existed && s.inPoll():
			f.doubt(Retry, line, "the wait gets its own number of attempts. That is sound only if they just observe.")
		case c.existed:
			f.doubt(Retry, line, "the number of attempts "+c.rise()+". That is sound only if they just observe.")
		case s.partner != nil && c.now.Label == "" && retryOption.In(name) && !s.partner.mentions(name):
			f.ban(Retry, line, fmt.Sprintf("the call is now tried again when it fails (%s).", name))
		case s.partner != nil && c.now.Label != "", c.now.Label != "" && s.addsSetting(c.now):
			f.ban(Retry, line, fmt.Sprintf("the call is now tried again when it fails (%s).", c.now.Label))
		}
	}
}

// retryOption is an option or a link of a chain that has a call tried again.
var retryOption = code.AnyOf(`^([wW]ith)?(Max|max)?([rR]etries|[aA]ttempts|[rR]etry)$`)

// addsSetting reports whether s is a new field of an old literal, or a new call
// of a setter among old lines.
func (s *statement) addsSetting(q code.Quantity) bool {
	return (s.isField(q.Label) || setter.Names(q.Call.Name)) && s.within((*statement).unmatched) == nil
}
