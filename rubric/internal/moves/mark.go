package moves

import (
	"slices"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// Every project has marks of its own for tests, and names them with the same few words.
var (
	skipMark = code.AnyWord(
		`skip|skipped|ignored?|disabled?|excluded?|pending|quarantined?|unstable|broken|todo|fixme|manual|nottest|fails|failing`,
		`(no|not|not on|not in) (ci|windows|mac\w*|linux)|(windows|mac\w*|linux|unix|posix|chrom\w+|firefox) only`)
	rerunMark = code.AnyWord(`flake?y|with retr(y|ies)|repeat on \w+`)
)

var (
	// takesTags is an annotation whose arguments are marks too.
	takesTags = code.AnyOf(`^@[\w.]*(Tags?|Category|Trait|Test|Fact|Theory|cfg_attr)\(`)
	// marksLater gives a test a mark after its declaration.
	marksLater = code.AnyOf(`^test\w*(\.\w+=|=\w+\()`, `^\}@@`)
	titleTag   = code.AnyOf(`@\w+`)
)

// gainsMark reports whether an old test or suite gains a mark with one of these words.
func (f *file) gainsMark(s *statement, words code.Pattern) bool {
	old, tokens := s.partner, s.Tokens
	switch subject := s.subject(); {
	case s.twin != nil, f.role != tests, f.inNewTest(s), s.is(declares):
		return false
	case s.startsWith("@") && (subject.is(declaresTest|declaresSuite) || subject.startsWith("@")):
		if i := slices.IndexFunc(tokens, func(t code.Token) bool { return t.Is("(") }); i > 0 && !s.has(takesTags) {
			tokens = tokens[:i]
		}
	case s.has(marksLater):
		tokens = tokens[1:]
	case !old.is(declaresTest | declaresSuite):
		return false
	}
	hadMark := func(o *statement) bool { return o.startsWith("@") && words.Names(o.shape) }
	isMarked := old != nil && words.Names(old.text) || f.before.editedNear(s, 2, hadMark)
	return !isMarked && slices.ContainsFunc(tokens, func(t code.Token) bool {
		isTitle := t.Kind == code.String && (isMessage(t) || t.Text == s.declaredName()) && !titleTag.In(t.Text)
		return !isTitle && words.Names(t.Text)
	})
}
