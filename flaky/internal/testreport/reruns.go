package testreport

import (
	"regexp"
	"strings"
	"sync"
)

// hiddenReruns holds back the latest cases of a suite, for the runners that do
// not write a failed attempt as one. pytest writes it as an empty case, like a
// pass, and TestNG as skipped. Only a later case of the same name shows what it
// was, and parallel workers put others between them.
type hiddenReruns struct {
	held    []*testCase
	earlier map[Test][]*testCase // those that may prove to be failures
}

var (
	jvmClass = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\w+\.)*[A-Z][\w$]*$`) })
	realSkip = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)skip|assum|abort|disabled|ignored|todo`) })
)

// add returns a warning if c showed earlier cases to be failures.
func (h *hiddenReruns) add(c *testCase, pytest bool, emit func(Execution)) (warning string) {
	const maxHeld, teardown = 1024, "failed on teardown"
	isTeardown := func(c *testCase) bool { return strings.HasPrefix(c.Message, teardown) }
	earlier := h.earlier[c.Test]
	switch {
	case len(earlier) == 0, !pytest && c.Outcome == Skipped:
	case earlier[0].Outcome != Failed:
		for _, e := range earlier {
			e.Outcome, e.Message = Failed, e.skipReason
		}
		warning, earlier = "a test is listed more than once: its earlier empty (pytest) or skipped (TestNG) cases "+
			"are counted as failed attempts, which is how those runners record reruns", nil
	case isTeardown(c) && !isTeardown(earlier[0]):
		return "" // the second half of the same attempt
	default:
		earlier = nil
	}
	mayBeRetried := c.Outcome == Skipped && jvmClass().MatchString(c.Suite) && !realSkip().MatchString(c.skipReason)
	if pytest {
		mayBeRetried = c.Outcome != Skipped
	}
	if !mayBeRetried && len(h.held) == 0 {
		emit(c.Execution)
		return warning
	}
	if h.earlier == nil {
		h.earlier = map[Test][]*testCase{}
	}
	if delete(h.earlier, c.Test); mayBeRetried {
		h.earlier[c.Test] = append(earlier, c)
	}
	if h.held = append(h.held, c); len(h.held) > maxHeld {
		h.release(emit)
	}
	return warning
}

func (h *hiddenReruns) release(emit func(Execution)) {
	oldest := h.held[0]
	h.held = h.held[1:]
	if earlier := h.earlier[oldest.Test]; len(earlier) > 0 && earlier[0] == oldest {
		delete(h.earlier, oldest.Test)
	}
	emit(oldest.Execution)
}

func (h *hiddenReruns) flush(emit func(Execution)) {
	for len(h.held) > 0 {
		h.release(emit)
	}
}
