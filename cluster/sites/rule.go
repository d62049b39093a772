package sites

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/lex"
)

const (
	// maxReach is how many terms a pattern extends on each side of its anchor.
	maxReach = 4
	// guardReach and testReach are how many lines from a site its guard is looked for.
	guardReach = 6
	testReach  = 40
	// agreement is the share of the examples that must have a part of the pattern.
	agreement = 0.8
)

// A guard is what a fix does at a place.
type guard struct {
	kind guardKind
	word string
	slot int
}

type guardKind int

const (
	adds         guardKind = iota // the line, or one close by, gains the word
	testsOperand                  // the operand that is slot terms from the anchor is tested
	usesResult                    // the call's result is no longer thrown away
	replaces                      // another call takes the place of the word
)

// A ruleKey says that code which uses the anchor, a name, needs the guard.
type ruleKey struct {
	anchor string
	guard
}

// A rule is a pattern that needs a guard, with the evidence for it.
type rule struct {
	ruleKey
	examples []example
	// left and right are the terms that the examples have on each side of the
	// anchor, nearest first. "" is any operand or literal.
	left, right []string
	// needs are what else the examples' lines have. A site has one word of each.
	needs [][]string
	// kinds are those of the examples' files.
	kinds []fileKind
	// inPlace says that most examples have the guard on the line itself.
	inPlace bool

	// These come from the revision.
	guarded int
	sites   []candidate
}

func (r *rule) sitesIn(lines []line) (found []Site) {
	for i, l := range lines {
		for at, t := range l.terms {
			if r.anchor == t.word && r.matches(l, at) && r.fits(l) && !r.isGuarded(lines, i, at) {
				found = append(found, Site{Line: i + 1, Text: strings.TrimSpace(l.text)})
				break
			}
		}
	}
	return found
}

// A fileKind tells files apart by language, and tests from the rest.
type fileKind struct {
	ext  string
	test bool
}

func kindOf(file string) fileKind { return fileKind{path.Ext(file), filerole.IsTestFile(file)} }

// learn returns the rules that two fixes or more are examples of.
func learn(changes []*change, anchors map[string]bool) (rules []*rule) {
	byKey := map[ruleKey]*rule{}
	for _, c := range changes {
		c.examples(anchors, func(key ruleKey, e example) {
			if byKey[key] == nil {
				byKey[key] = &rule{ruleKey: key}
				rules = append(rules, byKey[key])
			}
			byKey[key].examples = append(byKey[key].examples, e)
		})
	}
	return slices.DeleteFunc(rules, func(r *rule) bool { return len(fixesOf(r.examples)) < fixesAtCall || !r.findShape() })
}

// best returns the n items that score highest. Equals keep their order.
func best[T any](items []T, n int, score func(T) float64) []T {
	scores, order := make([]float64, len(items)), make([]int, len(items))
	for i, item := range items {
		scores[i], order[i] = score(item), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	var top []T
	for _, i := range order[:min(n, len(order))] {
		top = append(top, items[i])
	}
	return top
}

func fixesOf(examples []example) []int {
	fixes := make([]int, len(examples))
	for i, e := range examples {
		fixes[i] = e.fix
	}
	slices.Sort(fixes)
	return slices.Compact(fixes)
}

// support counts the fixes behind some examples, each by how much of it they explain.
func support(examples []example) float64 {
	const linesPerGuard = 3
	seen, shares := map[example]bool{}, map[int]float64{}
	for _, e := range examples {
		if place := (example{change: e.change, guardAt: e.guardAt}); !seen[place] {
			seen[place] = true
			shares[e.fix] += linesPerGuard / float64(max(e.size, 1))
		}
	}
	total := 0.0
	for _, fix := range fixesOf(examples) {
		total += math.Sqrt(min(shares[fix], 1))
	}
	return total
}

// findShape sets the rule's pattern, and reports whether that reaches the operand that it tests.
func (r *rule) findShape() bool {
	inPlace := 0
	for _, e := range r.examples {
		if kind := kindOf(e.path); !slices.Contains(r.kinds, kind) {
			r.kinds = append(r.kinds, kind)
		}
		if e.isInPlace() {
			inPlace++
		}
	}
	r.inPlace = 2*inPlace > len(r.examples)
	r.findNeeds()
	r.left, r.right = r.extend(-1, max(1, -r.slot)), r.extend(+1, maxReach)
	if isKeyword := len(r.left) > 0 && r.left[0] != "" && (term{text: r.left[0]}).isWord(); r.slot >= 0 && (!isKeyword || conditions[r.left[0]]) {
		r.left = nil
	}
	return -len(r.left) <= r.slot && r.slot <= len(r.right)
}

// findNeeds takes the other calls and keys that the fixes' lines share. Where they
// append a method to a few kinds of value, as in [].freeze, it takes how those end.
func (r *rule) findNeeds() {
	having, ends := map[string][]example{}, []string{}
	for _, e := range r.examples {
		for at, t := range e.before[e.at].terms {
			if t.named && t.word != r.anchor && e.before[e.at].isSubject(at) {
				having[t.word] = append(having[t.word], e)
			}
		}
		head, _, appends := strings.Cut(e.after[e.guardAt].text, "."+r.word)
		if value := parse(head).terms; r.kind == adds && appends && e.isInPlace() && len(value) > 0 {
			ends = append(ends, value[len(value)-1].word)
		}
	}
	for _, word := range slices.Sorted(maps.Keys(having)) {
		if float64(len(fixesOf(having[word]))) >= agreement*float64(len(fixesOf(r.examples))) {
			r.needs = append(r.needs, []string{word})
		}
	}
	if few := slices.Compact(slices.Sorted(slices.Values(ends))); 2*len(ends) > len(r.examples) && 2*len(few) < len(ends) {
		r.needs = append(r.needs, few)
	}
}

func (r *rule) fits(l line) bool {
	return !slices.ContainsFunc(r.needs, func(words []string) bool { return !slices.ContainsFunc(words, l.has) })
}

// extend returns the terms that nearly all examples have in one direction from
// the anchor, as far as the first operand or the one that is tested.
func (r *rule) extend(step, reach int) []string {
	var shape []string
	for n := 1; n <= reach; n++ {
		votes := map[string]int{}
		for _, e := range r.examples {
			if terms, at := e.before[e.at].terms, e.term+n*step; 0 <= at && at < len(terms) {
				votes[shapeOf(terms[at])]++
			}
		}
		for form, count := range votes {
			if float64(count) >= agreement*float64(len(r.examples)) {
				shape = append(shape, form)
			}
		}
		if len(shape) < n || n >= r.slot*step && slices.Contains([]string{"", ",", ";", ")", ":", "{"}, shape[n-1]) {
			break
		}
	}
	return shape
}

func shapeOf(t term) string {
	if t.open {
		return ""
	}
	return t.text
}

// matches reports whether the terms around an anchor have the rule's shape.
func (r *rule) matches(l line, at int) bool {
	terms := l.terms
	if at < len(r.left) || at+len(r.right) >= len(terms) || !terms[at+r.slot].named {
		return false
	}
	for i, form := range r.left {
		if shapeOf(terms[at-1-i]) != form {
			return false
		}
	}
	for i, form := range r.right {
		if shapeOf(terms[at+1+i]) != form {
			return false
		}
	}
	return !l.declares(at)
}

// reach returns how many lines above and below a site its guard may be.
func (r *rule) reach() (up, down int) {
	switch {
	case r.slot > 0: // an argument is tested before its use
		return testReach, 0
	case r.slot < 0: // and a result after it
		return 0, testReach
	case r.kind != adds || r.inPlace:
		return 0, 0
	case !lex.IsName(r.word): // a keyword, such as try, may head a long block
		return testReach / 2, guardReach
	}
	return guardReach, guardReach
}

// isGuarded reports whether the match at a term of line i has the guard.
func (r *rule) isGuarded(lines []line, i, at int) bool {
	up, down := r.reach()
	return slices.ContainsFunc(span(lines, i-up, i+down), func(l line) bool {
		switch r.kind {
		case testsOperand:
			operand := lines[i].terms[at+r.slot].text
			isCallers := r.slot < 0 && strings.Trim(l.text, " \t;") == "return "+operand
			first := lines[i].terms[0] // in a = *b = f(), either will do
			return isCallers || l.tests(operand, r.slot < 0) || lines[i].isChained(at) && l.tests(first.text, true)
		case usesResult:
			return !l.discards(at) || i > 0 && lines[i-1].goesOn()
		case adds:
			return l.has(r.word)
		default:
			return false
		}
	})
}
