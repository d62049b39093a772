package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// A trait is something that a statement does. Traits combine as bits.
type trait uint

const (
	declares trait = 1 << iota // a named function
	declaresTest
	declaresSuite
	loops
	waitsInLoop // a loop that ends on a condition
	polls       // calls a helper that waits for a condition or repeats a block
	fails       // fails the test there and then
	guards      // an "if" whose block fails
	asserts
	sleeps
	workedOut

	checks = asserts | guards
)

// These match a statement's shape.
var (
	errorExit = code.AnyOf(`^return .*(fmt\.Errorf|errors\.New)\(`, `^(raise|throw)\b`, `^(return )?(done|reject)\(\w`)
	importing = code.AnyOf(`^(import|from|use|using)\b[^(]*$`, `^import\b`, `^from .*\bimport\b`, `(^|=)require(_relative)?\(""\)`)
)

// These match the words of a call's name.
var (
	pollName = code.AnyOf(
		`\b(eventually|until|poll for|retry|retrying|retries|retried|attempts?|repeatedly|backoff)\b`, `^(async )?poll$`,
		`\b(wait|await) (for|on|cond|condition|assert)\b`, `^(to pass|check for|assert busy)$`, `\bpoll (immediate|with)\b`)
	sleepName = code.AnyOf(`^((async|do|safe|real|thread|task|test|uv|sys|random|short|long) ?|(\w+ )?[mu] ?|nano)?sleep( (uninterruptibly|quietly|ms|millis|for|for \w+|seconds|a \w+|briefly|random\w*))?$`, `^(wait for timeout|delay|pause|park nanos)$`, `^(wait|delay|pause) (ms|millis|seconds|a (bit|moment|while)|briefly)$`, `^delay for$`)
)

// is reports whether s has any of these traits.
func (s *statement) is(traits trait) bool { return s != nil && s.allTraits()&traits != 0 }

func having(traits trait) func(*statement) bool {
	return func(s *statement) bool { return s.is(traits) }
}

func (s *statement) allTraits() trait {
	if s.traits == 0 {
		s.traits = workedOut | s.structure()
		if s.traits == workedOut || s.traits&loops != 0 {
			s.traits |= s.behaviour()
		}
	}
	return s.traits
}

func (s *statement) structure() trait {
	switch {
	case s.startsWith("for", "while", "do"), s.startsWith("repeat") && len(s.children) > 0:
		if s.endsOnCondition() {
			return loops | waitsInLoop
		}
		return loops
	case s.has(s.lang.Function):
		if s.marked(s.lang.TestMark) || s.has(s.lang.TestMark) || s.has(s.lang.Test) {
			return declares | declaresTest
		}
		return declares
	case s.has(s.lang.Suite):
		return declaresSuite
	case s.has(s.lang.Test) && !s.has(s.lang.NotATest):
		return declaresTest
	}
	return 0
}

func isPoll(s *statement) bool { return s.is(polls | waitsInLoop) }

func (s *statement) endsOnCondition() bool {
	leaves := func(c *statement) bool { return c.has(exit) || c.startsWith("continue") }
	sleepsIf := func(c *statement) bool {
		return c.startsWith("if") && len(c.children) == 1 && len(s.children) == 1 && c.holds(having(sleeps))
	}
	hasCondition := s.has(endless) || s.has(twoLimits) || s.startsWith("do")
	return hasCondition || deadlineOf.Names(s.shape) || s.holds(leaves) || s.holds(sleepsIf)
}

func callsPoll(call code.Call) bool {
	return pollName.Names(call.Name) && !strings.HasPrefix(call.Name, "WithWait") || strings.EqualFold(call.Receiver, "retry")
}

func (s *statement) behaviour() (traits trait) {
	switch {
	case s.has(importing):
		return 0
	case s.has(s.lang.Failure):
		return fails
	case s.isBranch() && slices.ContainsFunc(s.children, func(c *statement) bool {
		return c.has(s.lang.Failure) || c.has(errorExit)
	}):
		traits = guards
	case s.has(s.lang.Assertion), s.has(comparisonTail):
		traits = asserts
	}
	for call := range code.Calls(s.Tokens) {
		if sleepName.Names(call.Name) {
			traits |= sleeps
		} else if callsPoll(call) {
			traits |= polls
		}
	}
	if s.startsWith("eventually", "retry") {
		traits |= polls
	}
	if s.has(s.lang.Sleep) {
		traits |= sleeps
	}
	return traits
}

// comparisonTail is the last line of a wrapped assertion that began above the
// hunk, as in "< 2.5".
var comparisonTail = code.AnyOf(`^\)*[<>]=?[\w.]+\)?$`)

// declaredName returns the name of the function or test that s declares.
func (s *statement) declaredName() string {
	if s.is(declares) {
		if name := s.lang.Function.Group(s.shape); name != "" {
			return name
		}
	}
	if s.is(declaresTest | declaresSuite) {
		// A string in a condition, as in skipIf(os === "win32")("title"), is no title.
		for i, t := range s.Tokens {
			if t.Kind == code.String && (i == 0 || !s.Tokens[i-1].Is("==", "===", "!=", "!==")) {
				return t.Text
			}
		}
	}
	return ""
}
