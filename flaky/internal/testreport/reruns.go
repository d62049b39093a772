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
	emit    func(Execution)
	held    []*testCase
	earlier map[Test][]*testCase // those that may prove to be failures
}

var (
	jvmClass = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\w+\.)*[A-Z][\w$]*$`) })
	realSkip = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)skip|assum|abort|disabled|ignored|todo`) })
)

// add reports whether c showed earlier cases to be failures.
func (h *hiddenReruns) add(c *testCase, pytest bool) (revealed bool) {
	const maxHeld, teardown = 1024, "failed on teardown"
	isTeardown := func(c *testCase) bool { return strings.HasPrefix(c.Message, teardown) }
	earlier := h.earlier[c.Test]
	switch {
	case len(earlier) == 0, !pytest && c.Outcome == Skipped:
	case earlier[0].Outcome != Failed:
		for _, e := range earlier {
			e.Outcome, e.Message = Failed, e.skipReason
		}
		revealed, earlier = true, nil
	case isTeardown(c) && !isTeardown(earlier[0]):
		return false // the second half of the same attempt
	default:
		earlier = nil
	}
	mayBeRetried := c.Outcome == Skipped && jvmClass().MatchString(c.Suite) && !realSkip().MatchString(c.skipReason)
	if pytest {
		mayBeRetried = c.Outcome != Skipped
	}
	if delete(h.earlier, c.Test); mayBeRetried {
		h.earlier[c.Test] = append(earlier, c)
	}
	if !mayBeRetried && len(h.held) == 0 {
		h.emit(c.Execution)
	} else if h.held = append(h.held, c); len(h.held) > maxHeld {
		h.release(1)
	}
	return revealed
}

// release emits the n oldest cases.
func (h *hiddenReruns) release(n int) {
	for _, c := range h.held[:n] {
		if earlier := h.earlier[c.Test]; len(earlier) > 0 && earlier[0] == c {
			delete(h.earlier, c.Test)
		}
		h.emit(c.Execution)
	}
	h.held = h.held[n:]
}

func (h *hiddenReruns) flush() { h.release(len(h.held)) }
