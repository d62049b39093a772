package moves

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
)

const (
	// reach is how many lines apart two statements may be and still count as
	// parts of one edit.
	reach  = 30
	nearby = reach / 3 // and in one part of a test
	// maxNeighbours bounds the statements that are tried on either side of one.
	maxNeighbours = 40
)

// matchTwins joins the statements that are the same on both sides: first those
// that stayed on their line, then those that moved, the nearest first.
func (f *file) matchTwins() {
	byLine := map[*diff.Line]*statement{}
	for _, s := range f.before.all {
		byLine[s.Tokens[0].Line] = s
	}
	for _, s := range f.after.all {
		if old := byLine[s.Tokens[0].Line]; old != nil && old.text == s.text {
			makeTwins(old, s)
		}
	}
	f.dropTwins()
	for _, s := range f.after.edited {
		near := neighbours(f.before.edited, s, reach)
		if i := slices.IndexFunc(near, func(old *statement) bool { return old.twin == nil && old.text == s.text }); i >= 0 {
			makeTwins(near[i], s)
		}
	}
	f.dropTwins()
	matchByText(f.before.edited, f.after.edited)
	f.dropTwins()
}

func (c *change) matchMovesBetweenFiles() {
	var before, after []*statement
	for _, f := range c.files {
		if f.role == tests {
			before, after = append(before, f.before.edited...), append(after, f.after.edited...)
		}
	}
	matchByText(before, after)
	for _, f := range c.files {
		f.dropTwins()
	}
}

func matchByText(before, after []*statement) {
	byText := map[string][]*statement{}
	for _, old := range before {
		byText[old.text] = append(byText[old.text], old)
	}
	for _, s := range after {
		if same := byText[s.text]; len(same) > 0 {
			makeTwins(same[0], s)
			byText[s.text] = same[1:]
		}
	}
}

func makeTwins(a, b *statement) { a.twin, a.partner, b.twin, b.partner = b, b, a, a }

func (f *file) dropTwins() {
	for _, d := range []*side{&f.before, &f.after} {
		d.edited = slices.DeleteFunc(slices.Clone(d.all), func(s *statement) bool { return s.twin != nil })
		slices.SortStableFunc(d.edited, byPosition)
	}
}

// neighbours returns the statements of a sorted list within some lines of s.
func neighbours(list []*statement, s *statement, lines int) []*statement {
	from := func(at int) int {
		i, _ := slices.BinarySearchFunc(list, at, func(s *statement, at int) int { return cmp.Compare(s.at, at) })
		return i
	}
	here := from(s.at)
	return list[max(from(s.at-lines), here-maxNeighbours):min(from(s.at+lines+1), here+maxNeighbours)]
}

// near returns the edited statements within some lines of s.
func (d *side) near(s *statement, lines int) []*statement {
	return slices.Clone(neighbours(d.edited, s, lines))
}

// editedNear reports whether one of those passes the test.
func (d *side) editedNear(s *statement, lines int, test func(*statement) bool) bool {
	return slices.ContainsFunc(neighbours(d.edited, s, lines), test)
}

// anyNear is editedNear for all statements.
func (d *side) anyNear(s *statement, lines int, test func(*statement) bool) bool {
	return slices.ContainsFunc(neighbours(d.all, s, lines), test)
}

// matchEdits joins each edited statement to its old form, the most alike first.
func (f *file) matchEdits() {
	type pair struct {
		old, edited *statement
		score       float64
	}
	const mostCandidates = 8
	var pairs []pair
	better := func(a, b pair) int { return cmp.Compare(b.score, a.score) }
	for _, s := range f.after.edited {
		var candidates []pair
		for _, old := range neighbours(f.before.edited, s, reach) {
			if score := likeness(old, s); score >= 0.5 {
				candidates = append(candidates, pair{old, s, score - float64(distance(old, s))/(10*reach)})
			}
		}
		slices.SortStableFunc(candidates, better)
		pairs = append(pairs, candidates[:min(len(candidates), mostCandidates)]...)
	}
	slices.SortStableFunc(pairs, better)
	for _, p := range pairs {
		if p.old.partner == nil && p.edited.partner == nil {
			p.old.partner, p.edited.partner = p.edited, p.old
		}
	}
	f.matchBranches()
}

// matchBranches looks at an old check that is now in one branch of a new "if".
// A like check in the other branch is a form of it too.
func (f *file) matchBranches() {
	for _, s := range f.after.edited {
		other := s.sibling()
		if !s.unmatched() || !s.startsWith("if") || !other.startsWith("else", "elif") {
			continue
		}
		checksOfBoth := slices.DeleteFunc(slices.Concat(s.children, other.children), func(c *statement) bool { return !c.is(checks) })
		checksOfBoth = checksOfBoth[:min(len(checksOfBoth), maxNeighbours)]
		for _, copied := range checksOfBoth {
			for _, c := range checksOfBoth {
				if copied.partner == nil && c.partner != nil && c.parent != copied.parent && overlap(c.topics(), copied.topics()) > 0.7 {
					copied.partner = c.partner
				}
			}
		}
	}
}

func distance(a, b *statement) int { return max(a.at-b.at, b.at-a.at) }

// tail is the end of a statement that began above the hunk.
var tail = comparisonTail.Or(`^\}[,)]`)

// likeness says how likely it is that s is an edit of old: 0.5 is enough.
func likeness(old, s *statement) float64 {
	const structure = declares | declaresTest | declaresSuite | loops
	switch {
	case old.Tokens[0].Line == s.Tokens[0].Line:
		return 2
	case s.has(tail) && old.has(tail) && distance(old, s) <= 1:
		return 1
	case distance(old, s) <= 1 && keepsTitle(old, s):
		return 2
	case old.allTraits()&structure != s.allTraits()&structure:
		return 0
	case s.is(declares | declaresTest | declaresSuite):
		if name := s.declaredName(); name != "" && name == old.declaredName() {
			return 2
		}
		if distance(old, s) > 2 {
			return 0
		}
	case sameButForNumbers(old.Tokens, s.Tokens) && distance(old, s) <= 1:
		return 1.5
	case sameButForNumbers(old.Tokens, s.Tokens):
		return 0.9 + overlap(old.vocabulary(), s.vocabulary())/10
	}
	score := overlap(old.vocabulary(), s.vocabulary())
	switch {
	case old.is(checks) && s.is(checks):
		shared := overlap(old.topics(), s.topics())
		if distance(old, s) <= 1 {
			shared = max(shared+min(shared, 0.2), score)
		}
		return (score + 3*shared + 0.5) / 4
	case old.startsWith("if") != s.startsWith("if"), old.is(asserts) && !s.is(polls), s.is(asserts) && !s.is(polls) && old.startsWith("const", "let", "var"):
		return 0
	case old.startsWith(s.Tokens[0].Text) && distance(old, s) <= 1:
		return score + 0.2
	}
	return score
}

// keepsTitle reports whether s opens a block under the title of the test old, whatever declares it.
func keepsTitle(old, s *statement) bool {
	return old.is(declaresTest) && !old.is(declares) && len(s.children) > 0 && slices.Contains(s.texts(), old.declaredName())
}

func sameButForNumbers(a, b []code.Token) bool {
	return slices.EqualFunc(a, b, func(x, y code.Token) bool {
		return x.Kind == y.Kind && (x.Text == y.Text || x.Kind == code.Number)
	})
}

// overlap is the Dice coefficient of two sorted sets.
func overlap(a, b []string) float64 {
	total, shared := len(a)+len(b), 0
	for len(a) > 0 && len(b) > 0 {
		switch order := cmp.Compare(a[0], b[0]); {
		case order < 0:
			a = a[1:]
		case order > 0:
			b = b[1:]
		default:
			a, b, shared = a[1:], b[1:], shared+1
		}
	}
	return 2 * float64(shared) / float64(max(total, 1))
}

var checkingWord = code.AnyOf(`^(assert\w*|require|expect|self|t|if|not|in|is|await|async|err|nil|null|None|[Tt]rue|[Ff]alse|to[A-Z]\w*|Assert\w*|pytest|unwrap|(Not?)?(Equal\w*|Nil|Error\w*|Empty|Zero)|Len|len|Contains|Greater\w*|Less\w*)$`)

func isMessage(t code.Token) bool { return t.Kind == code.String && strings.Contains(t.Text, " ") }

// topics returns the names that say what a check is about, sorted.
func (s *statement) topics() []string {
	if s.about == nil {
		s.about = []string{}
		for _, t := range s.Tokens {
			if (t.Kind == code.Word || t.Kind == code.String) && !isMessage(t) && !checkingWord.In(t.Text) {
				s.about = append(s.about, t.Text)
			}
		}
		slices.Sort(s.about)
		s.about = slices.Compact(s.about)
	}
	return s.about
}
