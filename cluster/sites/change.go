package sites

import (
	"slices"
	"strings"
	"unicode"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/lex"
)

const (
	// near is how many lines from a place a fix's new code counts as its guard.
	near = 3
	// largestFix is the most lines that a fix may add. A larger one is a rewrite, slow to read and no example of one edit.
	largestFix = 400
	// leastLikeness is what a rewritten line keeps of the old one.
	leastLikeness = 0.4
)

// A change is what one commit shows of one file, before and after. Blank lines
// stand for what it does not show.
type change struct {
	fix           int // the commit's index in its class
	path          string
	before, after []line
	removed       []bool // for each line of before
	// became is, for each line of before, its index in after.
	became []int
	// number is, for each line of after that was added, its line number. Otherwise it is 0.
	number []int
	// size is how many lines of code the whole fix adds.
	size int
}

// exemplary returns a fix's hunks of code. Those of tests count only if it has no others.
func exemplary(hunks []churn.Hunk) []churn.Hunk {
	hunks = slices.DeleteFunc(slices.Clone(hunks), func(h churn.Hunk) bool { return !filerole.IsPlace(h.Path) })
	if code := slices.DeleteFunc(slices.Clone(hunks), func(h churn.Hunk) bool { return filerole.IsTestFile(h.Path) }); len(code) > 0 {
		hunks = code
	}
	if sizeOf(hunks) > largestFix {
		return nil
	}
	return hunks
}

func sizeOf(hunks []churn.Hunk) (size int) {
	for _, h := range hunks {
		for _, text := range h.Added {
			if !lex.IsComment(text) && strings.ContainsFunc(text, unicode.IsLetter) {
				size++
			}
		}
	}
	return size
}

// changesOf returns a change for each file that has one of the anchors, or with nil for all.
func changesOf(fix int, hunks []churn.Hunk, anchors map[string]bool) (changes []*change) {
	hasAnchor := func(h churn.Hunk) bool {
		for _, token := range lex.Tokens(strings.Join(slices.Concat(h.Above, h.Removed, h.Below), "\n")) {
			if anchors == nil || anchors[token] {
				return true
			}
		}
		return false
	}
	size := sizeOf(hunks)
	for len(hunks) > 0 {
		n := 1
		for n < len(hunks) && hunks[n].Path == hunks[0].Path {
			n++
		}
		if slices.ContainsFunc(hunks[:n], hasAnchor) {
			changes = append(changes, newChange(fix, size, hunks[:n]))
		}
		hunks = hunks[n:]
	}
	return changes
}

func newChange(fix, size int, hunks []churn.Hunk) *change {
	c := &change{fix: fix, size: size, path: hunks[0].Path}
	var removed []int
	next := 0 // the number of the next line of after
	keep := func(lines []string, first int) {
		for i, source := range lines {
			if l := parse(source); first+i >= next {
				c.became = append(c.became, len(c.after))
				c.before, c.after, c.number = append(c.before, l), append(c.after, l), append(c.number, 0)
			}
		}
		next = max(next, first+len(lines))
	}
	for _, h := range hunks {
		start := h.Line - len(h.Above)
		keep(make([]string, max(0, min(start-next, 2*near))), next)
		keep(h.Above, start)
		for _, source := range h.Removed {
			removed = append(removed, len(c.before))
			c.before, c.became = append(c.before, parse(source)), append(c.became, len(c.after))
		}
		for i, source := range h.Added {
			c.after, c.number = append(c.after, parse(source)), append(c.number, h.Line+i)
		}
		next = h.Line + len(h.Added)
		keep(h.Below, next)
	}
	c.removed = make([]bool, len(c.before))
	for _, i := range removed {
		c.removed[i] = true
		c.follow(i)
	}
	for _, i := range removed { // a line that was only moved or indented is not new
		if j := c.became[i]; j < len(c.after) && slices.Equal(c.before[i].terms, c.after[j].terms) {
			c.number[j] = 0
		}
	}
	return c
}

// follow finds the added line that a removed one became: the most like it, and then the nearest.
func (c *change) follow(i int) {
	const farthest, perLine = 40, 0.002
	best, start := leastLikeness, c.became[i]
	for away := 0; away < farthest && best < 1-perLine*float64(away); away++ {
		for _, j := range []int{start - away, start + away} {
			if j < 0 || j >= len(c.after) || c.number[j] == 0 {
				continue
			}
			if fit := likeness(c.before[i], c.after[j]) - perLine*float64(away); fit > best {
				best, c.became[i] = fit, j
			}
		}
	}
}

// adds reports whether the change wrote a line of a file.
func (c *change) adds(file string, l line) bool {
	for j, written := range c.after {
		if file == c.path && c.number[j] > 0 && written.text == l.text {
			return true
		}
	}
	return false
}

// An example is a place where a fix applied a rule.
type example struct {
	*change
	at, term int // the line of before, and the anchor in it
	guardAt  int // the line of after that has the guard
}

// isInPlace reports whether the guard is on the line that the example became or, if that was split, on the part with the anchor.
func (e example) isInPlace() bool {
	anchor, became := e.before[e.at].terms[e.term].word, e.became[e.at]
	isPart := e.after[e.guardAt].has(anchor) && became < len(e.after) && !e.after[became].has(anchor)
	return e.removed[e.at] && (e.guardAt == became || isPart)
}

// isRewritten reports whether the example's line became the one that has the guard.
func (e example) isRewritten() bool { return e.removed[e.at] && e.became[e.at] == e.guardAt }

// written returns each added line, as an example at the line that it rewrites or else at the next one.
func (c *change) written() (all []example) {
	for j := range c.after {
		if c.number[j] > 0 && len(c.before) > 0 {
			at := slices.Index(c.became, j)
			if at < 0 {
				at = slices.IndexFunc(c.became, func(k int) bool { return k > j })
			}
			all = append(all, example{change: c, at: max(0, at), guardAt: j})
		}
	}
	return all
}

// examples calls visit with each rule that the change could be an example of.
func (c *change) examples(anchors map[string]bool, visit func(ruleKey, example)) {
	for i, l := range c.before {
		for at, t := range l.terms {
			if !t.named || anchors != nil && !anchors[t.word] || l.declares(at) {
				continue
			}
			for k := max(0, c.became[i]-near); k <= min(c.became[i]+near, len(c.after)-1); k++ {
				if e := (example{c, i, at, k}); c.number[k] > 0 {
					for _, g := range e.guards() {
						visit(ruleKey{t.word, g}, e)
					}
				}
			}
		}
	}
}

// guards returns those that e's added line gives its anchor.
func (e example) guards() (guards []guard) {
	site, added := e.before[e.at], e.after[e.guardAt]
	anchor, isCall := site.terms[e.term].word, site.isSubject(e.term)
	hasAnchor := func(l line) bool { return l.has(anchor) }
	inPlace := e.isInPlace()
	kept := slices.IndexFunc(added.terms, func(t term) bool { return t.word == anchor })
	switch {
	case inPlace && kept >= 0:
		if isCall && site.discards(e.term) && !added.discards(kept) {
			guards = append(guards, guard{kind: usesResult})
		}
		for _, word := range added.wordsBeyond(site) {
			guards = append(guards, guard{kind: adds, word: word})
		}
		return guards
	case !isCall:
		return nil
	case inPlace && !slices.ContainsFunc(span(e.after, e.guardAt-near, e.guardAt+near), hasAnchor):
		for at, t := range added.terms {
			if isNewCall := t.named && added.isSubject(at) && !site.has(t.word); isNewCall && site.sharesOperand(added) {
				return []guard{{kind: replaces, word: anchor}, {kind: adds, word: t.word}}
			}
		}
		return nil
	}
	around := span(e.before, e.at-near, e.at+near)
	for slot := max(0, e.term-maxReach); slot <= min(e.term+maxReach, len(site.terms)-1); slot++ {
		tests := func(l line) bool { return l.tests(site.terms[slot].text, slot < e.term) }
		inOrder := slot > e.term && e.guardAt < e.became[e.at] || slot < e.term && e.guardAt > e.became[e.at]
		if inOrder && site.terms[slot].named && tests(added) && !slices.ContainsFunc(around, tests) {
			guards = append(guards, guard{kind: testsOperand, slot: slot - e.term})
		}
	}
	// Most neighbours of new code are bystanders.
	between := span(e.after, min(e.guardAt, e.became[e.at])+1, max(e.guardAt, e.became[e.at])-1)
	isAdjacent := e.guardAt != e.became[e.at] && !slices.ContainsFunc(between, func(l line) bool { return len(l.terms) > 0 })
	if isAdjacent || site.sharesOperand(added) {
		for _, word := range added.wordsBeyond(around...) {
			guards = append(guards, guard{kind: adds, word: word})
		}
	}
	return guards
}
