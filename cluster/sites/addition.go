package sites

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
)

// An addition is a mark that most fixes add, each to other code, so that no pattern finds its sites.
type addition struct {
	mark     string // in words, as in "they add a release"
	examples []example
}

// These marks are guards in any project, however they are spelled and however common they are.
const nullTest, release = "a test for null", "a release"

var (
	namePart = regexp.MustCompile(`[A-Z]?[a-z]{3,}`)
	releases = regexp.MustCompile(`(?i)free|release|close|dispose|destroy|unref|decref|dealloc`)
	nulls    = english.NewSet("nil null NULL nullptr None undefined !")
	plain    = english.NewSet("if else elif for while return err true false True False not and or is in len new case var let const auto export int func def fn import self this end set get")
)

// marks returns what a line does: its guards, its keywords and names, and the parts
// of the names that it calls, since one fix calls atomicGet and the next atomicSet.
func (l line) marks() (marks []string) {
	for at, t := range l.terms {
		switch {
		case nulls[t.text]:
			if negatesCall := t.text == "!" && l.isSubject(at+1); l.isCondition() && !negatesCall && !l.has("err") {
				marks = append(marks, nullTest)
			}
		case t.named && l.isSubject(at) && releases.MatchString(t.word):
			marks = append(marks, release)
		case t.named && l.isSubject(at) && !l.declares(at):
			for _, part := range namePart.FindAllString(t.word, -1) {
				if !plain[strings.ToLower(part)] {
					marks = append(marks, "a call with `"+strings.ToLower(part)+"` in its name")
				}
			}
		case t.isWord() && !plain[t.word] && !l.isVariable(at) && !l.passes(at):
			marks = append(marks, "`"+t.word+"`")
		}
	}
	return marks
}

// addition returns the mark that explains most of the fixes, or nil. It must be far
// more common in what they add than in the code around, or it is only their topic.
func (c *class) addition() *addition {
	const leastFixes, leastLift = 3, 6
	var all []*addition
	byMark, around, lines := map[string]*addition{}, map[string]int{}, 0
	for _, ch := range c.changes {
		for _, l := range ch.before {
			lines += min(1, len(l.terms))
			for _, mark := range l.marks() {
				around[mark]++
			}
		}
		for _, e := range ch.written() {
			for _, mark := range e.after[e.guardAt].marks() {
				if e.isRewritten() && slices.Contains(e.before[e.at].marks(), mark) {
					continue
				}
				if byMark[mark] == nil {
					byMark[mark] = &addition{mark: mark}
					all = append(all, byMark[mark])
				}
				byMark[mark].examples = append(byMark[mark].examples, e)
			}
		}
	}
	fixes := float64(len(c.fixes))
	share := func(a *addition) float64 { return support(a.examples) / fixes }
	leastShare := 0.35 + 0.6/math.Sqrt(fixes) // few fixes share more by chance
	all = slices.DeleteFunc(all, func(a *addition) bool {
		isTopic := a.mark != release && a.mark != nullTest && share(a) < leastLift*float64(around[a.mark])/float64(lines)
		return len(fixesOf(a.examples)) < leastFixes || share(a) < leastShare || isTopic
	})
	if len(all) == 0 {
		return nil
	}
	return best(all, 1, share)[0]
}

// widen returns the addition, and makes it the edit if no rule is more than a corner of what the fixes do.
func (c *class) widen() *addition {
	a := c.addition()
	if a != nil && (c.Edit == nil || len(fixesOf(a.examples)) > 3*len(c.Edit.Fixes)) {
		c.Edit, c.Sites = &Edit{Summary: "add " + a.mark, Fixes: c.refsOf(a.examples)}, []Site{}
		c.Edit.Before, c.Edit.After = a.show()
	}
	return a
}

func (a *addition) isIn(l line) bool { return slices.Contains(l.marks(), a.mark) }
