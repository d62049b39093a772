package moves

import (
	"cmp"
	"slices"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// A home is a declaration and its file.
type home struct {
	*statement
	file *file
}

// followMoves puts the old form of each function that moved, in its file or to
// another, beside the new one. What changed on the way is then an edit like any other.
func (c *change) followMoves() {
	_, gone := c.wholeDeclarations(func(f *file) side { return f.before })
	names, added := c.wholeDeclarations(func(f *file) side { return f.after })
	arrived := map[*file][]*statement{}
	for _, name := range names {
		if len(gone[name]) != 1 || len(added[name]) != 1 {
			continue
		}
		if from, to := gone[name][0], added[name][0]; !from.moved && (from.file != to.file || distance(from.statement, to.statement) > nearby) {
			arrived[to.file] = append(arrived[to.file], c.follow(from, to)...)
		}
	}
	for _, f := range c.files {
		f.before.all = append(slices.DeleteFunc(f.before.all, func(s *statement) bool { return s.moved }), arrived[f]...)
		slices.SortStableFunc(f.before.all, byPosition)
	}
}

func byPosition(a, b *statement) int { return cmp.Compare(a.at, b.at) }

// wholeDeclarations returns the functions and tests of which the diff adds or removes every line.
func (c *change) wholeDeclarations(of func(*file) side) (names []string, homes map[string][]home) {
	homes = map[string][]home{}
	isKept := func(s *statement) bool { return s.changedLine() == nil }
	for _, f := range c.files {
		for _, s := range of(f).all {
			isWhole := len(s.children) > 0 && !s.isOrHolds(isKept) && s.is(declares|declaresTest)
			if isWhole && f.role == tests {
				name := s.declaredName()
				names, homes[name] = append(names, name), append(homes[name], home{s, f})
			}
		}
	}
	return names, homes
}

// follow numbers the statements of from by the lines of to and returns them, unless
// the two have less than half in common.
func (c *change) follow(from, to home) []*statement {
	before := from.withBlocks()
	ats, shared := make([]int, len(before)), 0
	at, rest := to.at, to.withBlocks()
	for i, old := range before {
		ats[i] = at
		if j := slices.IndexFunc(rest[:min(len(rest), maxNeighbours)], func(s *statement) bool { return s.text == old.text }); j >= 0 {
			ats[i], at, rest, shared = rest[j].at, rest[j].at+1, rest[j+1:], shared+1
		}
	}
	if 2*shared < len(before) {
		return nil
	}
	for i, old := range before {
		old.at, old.moved, to.moved = ats[i], true, true
		for _, t := range old.Tokens {
			c.origins[t.Line] = from.file.File
		}
	}
	return before
}

// inlineHelpers puts each new helper that only returns a choice of outcomes in the place
// of its call in a condition or an assertion. What moved into the helper is then an edit too.
func (f *file) inlineHelpers() {
	results := map[string][]code.Token{}
	for _, s := range f.after.all {
		isChoice := s.startsWith("return") && (s.has(either) || s.has(listsOutcomes))
		if isChoice && s.parent.unmatched() && len(s.parent.children) == 1 {
			results[s.parent.declaredName()] = s.Tokens[1:]
		}
	}
	for _, s := range f.after.all {
		i := slices.IndexFunc(s.Tokens, func(t code.Token) bool { return t.Kind == code.Word && results[t.Text] != nil })
		isCall := i > 0 && !s.Tokens[i-1].Is(".", "!", "not") && s.changedLine() != nil
		if isCall && (s.startsWith("if") || s.has(s.lang.Assertion)) {
			result := slices.Clone(results[s.Tokens[i].Text])
			for j := range result {
				result[j].Line = s.Tokens[i].Line
			}
			s.Tokens = slices.Concat(s.Tokens[:i], result, s.Tokens[min(code.GroupEnd(s.Tokens, i+1)+1, len(s.Tokens)):])
			s.text, s.shape, s.traits = code.Join(s.Tokens), code.Shape(s.Tokens), 0
		}
	}
}
