package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
	"github.com/whackamole/whackamole/rubric/internal/language"
)

// A statement is a statement on one side of a change.
type statement struct {
	*code.Statement
	lang        *language.Language
	text, shape string // code.Join and code.Shape of the tokens
	at          int    // the line of the new file where it is or was
	index       int    // in its side
	parent      *statement
	children    []*statement
	next        *statement // in the same hunk
	marks       []string   // the shapes of the annotations that come before it
	hunkInTest  bool       // the header of its hunk names a test
	moved       bool       // see followMoves

	// On the other side, twin is the same statement, perhaps moved, and partner
	// is the twin or an edited form. Both are nil for what is new or gone.
	twin, partner *statement

	// Worked out on first use by vocabulary, topics, matchers and is.
	words, about []string
	compares     []matcher
	traits       trait
}

// vocabulary returns the names and literals of s, sorted, each once.
func (s *statement) vocabulary() []string {
	if s.words == nil {
		for _, t := range s.Tokens {
			if t.Kind != code.Symbol {
				s.words = append(s.words, t.Text)
			}
		}
		slices.Sort(s.words)
		s.words = slices.Compact(s.words)
	}
	return s.words
}

// mentions, has, is, startsWith and unmatched are false for a nil statement, such as
// a missing parent or partner.
func (s *statement) mentions(word string) bool {
	if s == nil {
		return false
	}
	_, found := slices.BinarySearch(s.vocabulary(), word)
	return found
}

func (s *statement) mentionsAll(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !s.mentions(word) })
}

func (s *statement) startsWith(words ...string) bool { return s != nil && s.Tokens[0].Is(words...) }

// has reports whether p matches the shape of s.
func (s *statement) has(p code.Pattern) bool { return s != nil && p.In(s.shape) }

func matching(p code.Pattern) func(*statement) bool {
	return func(s *statement) bool { return s.has(p) }
}

func starting(words ...string) func(*statement) bool {
	return func(s *statement) bool { return s.startsWith(words...) }
}

// hasMore reports whether p matches s more often than other, which may be nil.
func (s *statement) hasMore(p code.Pattern, other *statement) bool {
	return s.has(p) && (other == nil || p.Count(s.shape) > p.Count(other.shape))
}

// defines returns the name to which s gives a value, or nothing.
func (s *statement) defines() string {
	name, _ := code.Definition(s.Tokens)
	return name
}

// isField reports whether s gives a field of a literal its value.
func (s *statement) isField(name string) bool {
	return s.startsWith(name) && (len(s.Tokens) > 1 && s.Tokens[1].Is(":") || s.Tokens[len(s.Tokens)-1].Is(",", ")"))
}

// calls reports whether a call in s passes the test.
func (s *statement) calls(test func(code.Call) bool) bool {
	for call := range code.Calls(s.Tokens) {
		if test(call) {
			return true
		}
	}
	return false
}

func (s *statement) callsSameAs(other *statement) bool {
	return !s.calls(func(call code.Call) bool { return !other.mentions(call.Name) })
}

func (s *statement) texts() (texts []string) {
	for _, t := range s.Tokens {
		if t.Kind == code.String {
			texts = append(texts, t.Text)
		}
	}
	return texts
}

// changedLine returns the first line of s that the diff touches, or nil.
func (s *statement) changedLine() *diff.Line { return changedLine(s.Tokens) }

func changedLine(tokens []code.Token) *diff.Line {
	for _, t := range tokens {
		if t.Line.Op != diff.Kept {
			return t.Line
		}
	}
	return nil
}

// line returns where to report a move of s: preferably a changed line among
// tokens, then one of s, then one of its old form.
func (s *statement) line(tokens ...code.Token) *diff.Line {
	candidates := [][]code.Token{tokens, s.Tokens}
	if s.partner != nil {
		candidates = append(candidates, s.partner.Tokens)
	}
	for _, candidate := range candidates {
		if line := changedLine(candidate); line != nil {
			return line
		}
	}
	return s.Tokens[0].Line
}

// unmatched reports whether s is wholly new, or on the old side wholly gone.
func (s *statement) unmatched() bool { return s != nil && s.partner == nil && s.changedLine() != nil }

// isEdit reports whether s has another form on the other side, and stayed whether
// it is there as it is, and did not move far.
func (s *statement) isEdit() bool { return s != nil && s.partner != nil && s.twin == nil }
func (s *statement) stayed() bool { return s != nil && s.twin != nil && distance(s, s.twin) <= reach }

// leftItsBranch reports whether s was under a condition that is gone.
func (s *statement) leftItsBranch() bool {
	lostBranch := s.partner != nil && s.partner.parent.unmatched() && s.partner.parent.startsWith("if")
	return lostBranch && s.inOldBlock() && !s.inBranch() && distance(s, s.partner) <= nearby
}

func hasPartner(s *statement) bool { return s.partner != nil }

func (s *statement) isBranch() bool { return s.startsWith("if", "else", "elif") }
func (s *statement) inBranch() bool { return s.parent.isBranch() || s.parent.startsWith("case") }

// gained reports whether p matches the shape of s, and not that of its old form.
func (s *statement) gained(p code.Pattern) bool {
	return s.has(p) && !s.partner.has(p)
}

// within returns the nearest statement around s that passes the test, or nil.
func (s *statement) within(test func(*statement) bool) *statement {
	for p := s.parent; p != nil; p = p.parent {
		if test(p) {
			return p
		}
	}
	return nil
}

func (s *statement) inside(traits trait) bool { return s.within(having(traits)) != nil }
func (s *statement) inPoll() bool             { return s.inside(polls | waitsInLoop) }

// insideNew reports whether a new statement around s has any of these traits.
func (s *statement) insideNew(traits trait) bool {
	return s.within(func(p *statement) bool { return p.unmatched() && p.is(traits) }) != nil
}

// inOldBlock reports whether what holds s, if the hunk shows it, is unchanged.
func (s *statement) inOldBlock() bool { return s.parent == nil || s.parent.twin != nil }

// holds reports whether a statement in the blocks of s passes the test.
func (s *statement) holds(test func(*statement) bool) bool {
	return slices.ContainsFunc(s.children, func(c *statement) bool { return test(c) || c.holds(test) })
}

// isOrHolds is holds, for s too.
func (s *statement) isOrHolds(test func(*statement) bool) bool { return test(s) || s.holds(test) }

// sibling returns the statement that follows s and its blocks, or nil.
func (s *statement) sibling() *statement {
	last := s
	for len(last.children) > 0 {
		last = last.children[len(last.children)-1]
	}
	if last.next != nil && last.next.parent == s.parent {
		return last.next
	}
	return nil
}

// withBlocks returns s and all the statements in its blocks, in order.
func (s *statement) withBlocks() (all []*statement) {
	s.isOrHolds(func(c *statement) bool {
		all = append(all, c)
		return false
	})
	return all
}

// marked reports whether p matches an annotation that comes before s.
func (s *statement) marked(p code.Pattern) bool { return slices.ContainsFunc(s.marks, p.In) }

// subject returns what an annotation is attached to, and otherwise s.
func (s *statement) subject() *statement {
	for range maxAnnotations {
		if s.next == nil || !strings.HasPrefix(s.shape, "@") || s.is(declares) {
			break
		}
		s = s.next
	}
	return s
}

const maxAnnotations = 20

// inNewTest reports whether s is part of a test that the change adds, where
// there is no old form that it could have made worse.
func (f *file) inNewTest(s *statement) bool {
	isNew := func(p *statement) bool {
		return p.unmatched() && p.is(declaresTest|declaresSuite) && !p.wrapsOldCode() && !p.overrides()
	}
	if s.subject().moved || s.within(func(p *statement) bool { return p.moved }) != nil {
		return false
	}
	return f.Created || isNew(s.subject()) || s.within(isNew) != nil
}

// wrapsOldCode reports whether a new declaration's body was mostly there
// before, as that of a renamed test.
func (s *statement) wrapsOldCode() bool {
	old := 0
	sample := s.children[:min(len(s.children), maxNeighbours)]
	for _, c := range sample {
		if !c.unmatched() {
			old++
		}
	}
	return 3*old > 2*len(sample)
}

var override = code.AnyOf(`^@Override\b`, `\boverride\b`, `^(await )?(super|base)(\(\))?\.`)

// overrides reports whether a declaration takes the place of an inherited one.
func (s *statement) overrides() bool {
	return s.is(declares) && (s.marked(override) || s.isOrHolds(matching(override)))
}

// inNewHelper reports whether s is in a function that the change adds.
func (s *statement) inNewHelper() bool { return s.insideNew(declares) }

// servesNewTests reports whether s is in a new helper, where the change adds tests too.
func (f *file) servesNewTests(s *statement) bool { return s.inNewHelper() && f.change.testsGained > 0 }
