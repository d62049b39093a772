package moves

import (
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

var (
	flakyTag = code.AnyOf(`^@(Tag|Category)\(.*(?i:flak)`, `^@Test\(.*"flaky"`, `^@[\w.]*(?i:flaky)\w*(\(|$)`)
	// rerunFilter limits the failures for which a test is run again.
	rerunFilter = code.AnyOf(`[(,](condition|exceptions|only_rerun|rerun_filter|onExceptions|on|exceptions_to_retry)[=:]`)
	counts      = code.AnyOf(`^\w+\+=`)
	// runnerOptions is a statement in which "retries" counts runs of a test.
	runnerOptions = code.AnyOf(`\.configure\(`, `\bdefineConfig\(`, `^(it|test|describe)\b`, `^\}?,?\{retr`)
	// retryCount names a number of tries, and notACount something else about them.
	retryCount = code.AnyWord(`retry|retries|reruns?|attempts|tries|max runs|run mode`)
	notACount  = code.AnyWord(`delay|backoff|interval|timeout|wait|sleep|ms|millis|seconds|after|period|expected|want|got|actual`)
	// retryOption is an option or a link of a chain that has a call tried again.
	retryOption = code.AnyOf(`^([wW]ith)?(Max|max)?([rR]etries|[aA]ttempts|[rR]etry)$`)
)

func (s *statement) marksRerun() bool {
	return s != nil && (s.has(s.lang.Rerun) || flakyTag.In(s.text) && !s.skips())
}

// gainsRerunMark leaves out a skip that gives flakiness as its reason, and a decorator, which has its own rule.
func (f *file) gainsRerunMark(s *statement) bool {
	return f.gainsMark(s, rerunMark) && !f.gainsMark(s, skipMark) && !s.skips() && !s.has(retryDecorator)
}

func (f *file) checkRerunMarker(s *statement) {
	const defaultRuns = 2
	old := s.partner
	switch {
	case !old.marksRerun(), s.twin != nil && movedToAnotherTest(s):
		f.ban(Retry, s.line(), "the test is now run again when it fails, whatever the cause.")
	case old.hasMore(rerunFilter, s), widensCondition(old, s):
		f.ban(Retry, s.line(), "the test is now run again under more conditions.")
	default:
		changes, _ := f.amounts(s)
		for _, c := range changes {
			leavesDefault := !c.existed && retryCount.Names(c.now.Label) && c.now.Constant > defaultRuns
			if !notACount.Names(c.now.Label) && (c.order() > 0 || leavesDefault) {
				f.ban(Retry, s.line(c.now.Tokens...), "the number of reruns rises to "+show(c.now.Tokens)+".")
			}
		}
	}
}

// checkRetryCounts looks at settings such as "retries: 2".
func (f *file) checkRetryCounts(s *statement) {
	forRunner := f.role == runner || s.has(runnerOptions) || s.parent.has(runnerOptions)
	changes, _ := f.amounts(s)
	for _, c := range changes {
		name := c.name()
		isCount := !c.now.Timed && c.now.Unknown == "" && c.now.Constant > 0
		isNamed := retryCount.Names(name) && !notACount.Names(name)
		isOption := c.now.Label != "" && s.defines() != name || retryOption.In(name)
		switch line := s.line(c.now.Tokens...); {
		case !isCount, !isNamed, s.has(counts), c.existed && c.order() <= 0:
		case forRunner:
			f.ban(Retry, line, "the number of reruns of a failed test rises to "+show(c.now.Tokens)+".")
		case f.inNewTest(s), s.is(checks):
		case c.existed, s.inPoll():
			f.doubt(Retry, line, "the number of attempts rises to "+show(c.now.Tokens)+". That is sound only if they just observe.")
		case isOption && s.partner != nil, s.addsSetting(c.now):
			f.ban(Retry, line, "the call is now tried again when it fails ("+name+").")
		}
	}
}

// addsSetting reports whether s is a new field of an old literal, or a new call
// of a setter among old lines.
func (s *statement) addsSetting(q code.Quantity) bool {
	sets := s.isField(q.Label) || setter.Names(q.Call.Name) || strings.Contains(s.shape, "."+q.Label+"=")
	return sets && q.Label != "" && !s.parent.unmatched()
}
