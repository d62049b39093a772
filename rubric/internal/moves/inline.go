package moves

import (
	"slices"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
)

// maxInlined is the most tokens of a helper that are put in the place of a call.
const maxInlined = 200

// inlineHelpers puts each new helper that only returns a choice of outcomes in
// the place of its call in a condition or an assertion. What moved into the
// helper is then compared with its old form like any other edit.
func (f *file) inlineHelpers() {
	results := map[string][]code.Token{}
	for _, s := range f.after.all {
		if len(s.children) != 1 || s.Tokens[0].Line.Op != diff.Added {
			continue
		}
		if body := s.children[0]; body.startsWith("return") && len(body.children) == 0 && len(body.Tokens) <= maxInlined &&
			(body.has(either) || body.has(accepts)) && s.is(declares) {
			results[s.declaredName()] = body.Tokens[1:]
		}
	}
	if len(results) == 0 {
		return
	}
	for _, old := range f.before.all {
		for _, word := range old.vocabulary() {
			delete(results, word)
		}
	}
	for _, s := range f.after.all {
		if s.changedLine() != nil && (s.startsWith("if") || s.has(s.lang.Assertion)) {
			s.inlineFirst(results)
		}
	}
}

func (s *statement) inlineFirst(results map[string][]code.Token) {
	for i := 1; i+1 < len(s.Tokens); i++ {
		result := results[s.Tokens[i].Text]
		if len(result) == 0 || s.Tokens[i].Kind != code.Word || !s.Tokens[i+1].Is("(") || s.Tokens[i-1].Is(".", "!", "not") {
			continue
		}
		s.replace(i, min(code.GroupEnd(s.Tokens, i+1)+1, len(s.Tokens)), result)
		return
	}
}

// replace puts tokens in the place of those from start to end, and on their line.
func (s *statement) replace(start, end int, tokens []code.Token) {
	tokens = slices.Clone(tokens)
	for i := range tokens {
		tokens[i].Line = s.Tokens[start].Line
	}
	s.Tokens = slices.Concat(s.Tokens[:start], tokens, s.Tokens[end:])
	s.text, s.shape, s.traits, s.words = code.Join(s.Tokens), code.Shape(s.Tokens), 0, nil
}
