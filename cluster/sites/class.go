package sites

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/lex"
)

const (
	// maxSites is the most that a rule may have. Code that is written so often is the project's idiom.
	maxSites = 1000
	// maxSitesOfOne is that for a rule that only one fix shows.
	maxSitesOfOne = 30
	// sweep is how many places one fix must rewrite alike to count as two fixes.
	sweep = 10
	// An anchor must be rarer than leastRarity, about one line in 50. Beyond fullRarity, one in 1,000, all are alike.
	leastRarity, fullRarity = 4, 7
	// leastScore is what a shared edit needs, times the root of the number of fixes: more fixes share more by chance.
	leastScore = 15
)

// A class is some fixes, and the rules that they may share.
type class struct {
	fixes    []*churn.Item
	changes  []*change
	families []family
	// companies are those of the names that the families add.
	companies map[guard]*company
	originals []*original
	// edit is the family that is the shared edit, if any.
	edit family
}

func newClass(members []churn.Ref, patched map[string]*churn.Item) *class {
	c := &class{companies: map[guard]*company{}}
	for _, ref := range members {
		if it := patched[history.Prefix(strings.ToLower(ref.SHA))]; it != nil {
			c.fixes = append(c.fixes, it)
		}
	}
	slices.SortFunc(c.fixes, func(a, b *churn.Item) int { return cmp.Or(a.Authored.Compare(b.Authored), cmp.Compare(a.SHA, b.SHA)) })
	c.fixes = slices.Compact(c.fixes)
	for i, it := range c.fixes {
		c.changes = append(c.changes, changesOf(i, it.Hunks)...)
	}
	c.families = learn(c.changes)
	return c
}

// ask has a survey look for all that the class needs to know.
func (c *class) ask(s *survey) {
	c.originals = originalsOf(c.changes)
	for _, o := range c.originals {
		s.watch(o.name, []fileKind{kindOf(o.path)}, o.try)
	}
	for _, f := range c.families {
		for _, r := range f {
			s.watch(r.anchor, r.kinds, r.try)
		}
		if lead := f[0]; lead.kind == adds {
			c.companies[lead.guard] = &company{name: lead.word, kinds: lead.kinds, beside: map[string]int{}}
			s.watch(lead.word, lead.kinds, c.companies[lead.guard].meet)
		}
	}
}

func (r *rule) try(file string, lines []line, i, at int) {
	switch {
	case r.unguarded > maxSites || !r.matches(lines[i], at):
	case r.isGuarded(lines, i, at):
		r.guarded++
	case r.kind == replaces && slices.ContainsFunc(r.examples, func(e example) bool { return e.adds(file, lines[i]) }):
		// It is inside the helper that replaces it.
	default:
		r.unguarded++
		r.sites = append(r.sites, newCandidate(file, lines, i))
	}
}

// trust is the share of a pattern's uses that have the guard, or got it from a fix.
func (r *rule) trust() float64 {
	kept := float64(max(r.guarded, len(r.examples)))
	return kept / (kept + float64(r.unguarded) + 1)
}

// isIdiom reports whether fixes keep adding a call beside code that mostly does well without it.
// The edit is then real, but only the call's company tells where it is needed.
func (r *rule) isIdiom() bool {
	return r.addsName() && len(fixesOf(r.examples)) >= 3 && r.trust() < 0.05 && family{r}.isTelling()
}

// isLoose reports whether the rule's pattern alone is too little to call a line a site.
func (r *rule) isLoose() bool {
	return r.isIdiom() || r.addsName() && len(fixesOf(r.examples)) < 2 && r.trust() < 0.5
}

func (r *rule) addsName() bool { return r.kind == adds && !r.inPlace && lex.IsName(r.word) }

// isBelievable asks for more evidence the more easily a rule comes about by chance.
func (r *rule) isBelievable() bool {
	e := r.examples[0]
	switch fixes := len(fixesOf(r.examples)); {
	case !e.before[e.at].isSubject(e.term):
		return fixes >= 3
	case fixes >= 2 || len(r.examples) >= sweep && r.inPlace:
		return fixes >= 3 || r.trust() >= 0.05
	case r.unguarded > maxSitesOfOne:
		return false
	case r.kind == adds && !r.inPlace:
		return r.guarded >= 3 && r.trust() >= 0.3
	}
	return r.trust() >= 0.2
}

// sift drops the rules that the revision does not bear out, and ranks the rest.
func (f family) sift(s *survey) family {
	f = slices.DeleteFunc(f, func(r *rule) bool {
		return !r.isIdiom() && (r.unguarded > maxSites || r.rarity(s) < leastRarity || !r.isBelievable())
	})
	f = best(f, len(f), func(r *rule) float64 { return r.score(s) })
	// A place is an example of one rule: the other names on its line are bystanders.
	inPlace := len(f) > 0 && f[0].inPlace
	taken := map[example]bool{}
	return slices.DeleteFunc(f, func(r *rule) bool {
		fresh := 0
		for _, e := range r.examples {
			if !taken[example{change: e.change, guardAt: e.guardAt}] {
				fresh++
			}
		}
		if 2*fresh <= len(r.examples) || r.inPlace != inPlace {
			return true
		}
		for _, e := range r.examples {
			taken[example{change: e.change, guardAt: e.guardAt}] = true
		}
		return false
	})
}

func (r *rule) rarity(s *survey) float64 {
	if len(r.left) > 0 && r.slot == 0 { // a keyword before the anchor makes it rarer
		return s.rarity(r.kinds, r.guarded+r.unguarded)
	}
	return s.rarity(r.kinds, s.count(r.kinds, r.anchor))
}

func (r *rule) score(s *survey) float64 {
	trust := r.trust()
	if r.isIdiom() {
		trust = 0.15 // that three fixes add one call is evidence too
	}
	score := support(r.examples) * r.rarity(s) * math.Pow(trust, 0.25)
	if r.kind == adds && !r.inPlace { // what is merely close by is often a bystander
		return 0.7 * score
	}
	return score
}

// recurs reports whether several fixes make the edit, and at several places: a
// backport repeats a fix at one.
func (f family) recurs() bool {
	examples := f.examples()
	fixes := len(fixesOf(examples))
	if fixes < 2 {
		return false
	}
	first := examples[0]
	isElsewhere := func(e example) bool {
		return !slices.ContainsFunc(examples, func(other example) bool {
			return other.fix == first.fix && other.path == e.path && other.before[other.at].text == e.before[e.at].text
		})
	}
	return fixes >= 3 || f.isTelling() && slices.ContainsFunc(examples, isElsewhere)
}

var protecting = english.NewSet("try catch except rescue finally defer go async await with")

// isTelling reports whether two fixes are unlikely to share the guard by chance,
// as they may share a variable, a loop, or a test of unlike things.
func (f family) isTelling() bool {
	if f[0].word == "" || f[0].kind == replaces {
		return len(f.shared()) > 0
	}
	e := f[0].examples[0]
	added := e.after[e.guardAt]
	at := slices.IndexFunc(added.terms, func(t term) bool { return t.word == f[0].word })
	return protecting[f[0].word] || added.terms[at].named && (added.isSubject(at) || added.isArgumentName(at))
}

func (f family) score(s *survey) float64 {
	if !f.recurs() {
		return 0
	}
	lead, guard := f[0], float64(fullRarity)
	if wrapsLine := protecting[lead.word] && lead.inPlace; lead.kind == adds && !wrapsLine {
		guard = s.rarity(lead.kinds, s.count(lead.kinds, lead.word))
	}
	return f.support() * lead.score(s) / support(lead.examples) * guard
}

func (c *class) suffices(score float64) bool {
	return score >= leastScore*math.Sqrt(float64(len(c.fixes)))
}

// choose settles the shared edit. Where that adds a rare name, the code beside the
// name's other uses may need it too, so choose asks a second survey about that code.
func (c *class) choose(s, second *survey) {
	for i, f := range c.families {
		c.families[i] = f.sift(s)
	}
	top := best(c.families, 1, func(f family) float64 { return f.score(s) })
	if len(top) == 0 || !c.suffices(top[0].score(s)) {
		return
	}
	c.edit = top[0]
	if lead := c.edit[0]; lead.addsName() {
		c.companies[lead.guard].ask(second, lead)
	}
}

func (c *class) result(s, second *survey) Result {
	f := c.edit
	if f == nil {
		return Result{Sites: likeliestFirst(copiesOf(c.originals)), Read: len(c.fixes)}
	}
	edit, patterns := &Edit{rules: f}, slices.DeleteFunc(slices.Clone(f), (*rule).isLoose)
	if len(patterns) > 0 {
		edit.Search = patterns.search()
	}
	edit.Before, edit.After = f.show()
	for _, i := range fixesOf(f.examples()) {
		edit.Fixes = append(edit.Fixes, c.fixes[i].Ref())
	}
	var found []candidate
	for _, r := range patterns {
		found = append(found, r.ranked(r.score(s)/f[0].score(s))...)
	}
	if company := c.companies[f[0].guard]; company != nil {
		found = append(found, company.sites(second, found)...)
	}
	return Result{Edit: edit, Sites: likeliestFirst(found), Read: len(c.fixes)}
}
