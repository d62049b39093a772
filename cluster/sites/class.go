package sites

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/history"
)

const (
	// maxSites is the most that a rule may have. Code that is written so often is the project's idiom.
	maxSites = 1000
	// maxNamed is that limit at a name that is no call, which may be any variable.
	maxNamed = 150
	// A rule needs this many fixes at a call, and that many at any other name.
	fixesAtCall, fixesAnywhere = 2, 3
	// An anchor must be rarer than leastRarity, about one line in 50. Beyond fullRarity, one in 1,000, all are alike.
	leastRarity, fullRarity = 4, 7
	// leastTrust is the share of a pattern's uses that must have the guard. With less, most do well without it.
	leastTrust = 0.05
	// leastScore is what a shared edit needs, times the root of the number of fixes: more fixes share more by chance.
	leastScore = 15
)

// A class is some fixes, and the rules that they may share.
type class struct {
	fixes   []*churn.Item
	changes []*change
	rules   []*rule
	Result
}

func newClass(members []churn.Ref, patched map[string]*churn.Item) *class {
	c := &class{}
	for _, ref := range members {
		if it := patched[history.Prefix(strings.ToLower(ref.SHA))]; it != nil {
			c.fixes = append(c.fixes, it)
		}
	}
	slices.SortFunc(c.fixes, func(a, b *churn.Item) int { return cmp.Or(a.Authored.Compare(b.Authored), cmp.Compare(a.SHA, b.SHA)) })
	c.fixes = slices.Compact(c.fixes)
	return c
}

// learn finds the rules at some anchors, or with nil at all.
func (c *class) learn(anchors map[string]bool) {
	for i, it := range c.fixes {
		c.changes = append(c.changes, changesOf(i, exemplary(it.Hunks), anchors)...)
	}
	c.rules = slices.DeleteFunc(learn(c.changes, anchors), func(r *rule) bool {
		return !r.recurs() || !c.suffices(support(r.examples)*fullRarity*fullRarity) // whatever the revision says
	})
}

func (r *rule) try(file string, texts []string, lines []line, i, at int) {
	site := Site{Path: file, Line: i + 1, Text: strings.TrimSpace(texts[i])}
	switch isListed := len(r.sites) > 0 && r.sites[len(r.sites)-1].Site == site; {
	case isListed || len(r.sites) > maxSites || !r.matches(lines[i], at):
	case r.isGuarded(lines, i, at):
		r.guarded++
	case r.kind == replaces && slices.ContainsFunc(r.examples, func(e example) bool { return e.adds(file, lines[i]) }):
		// It is inside the helper that replaces it.
	default:
		r.sites = append(r.sites, candidate{Site: site, lines: slices.Clone(span(texts, i-frame, i+frame))})
	}
}

// trust is the share of a pattern's uses that have the guard, or got it from a fix.
func (r *rule) trust() float64 {
	kept := float64(max(r.guarded, len(r.examples)))
	return kept / (kept + float64(len(r.sites)) + 1)
}

// recurs reports whether enough fixes apply the rule. Two suffice only at a call, with a telling
// guard, and at different places: a backport repeats a fix at one.
func (r *rule) recurs() bool {
	first := r.examples[0]
	isElsewhere := func(e example) bool {
		return !slices.ContainsFunc(r.examples, func(other example) bool {
			return other.fix == first.fix && other.path == e.path && other.before[other.at].text == e.before[e.at].text
		})
	}
	return len(fixesOf(r.examples)) >= fixesAnywhere || r.isAtCall() && r.isTelling() && slices.ContainsFunc(r.examples, isElsewhere)
}

func (r *rule) isAtCall() bool {
	first := r.examples[0]
	return first.before[first.at].isSubject(first.term)
}

var protecting = english.NewSet("try catch except rescue finally defer go async await with")

// isTelling reports whether two fixes are unlikely to share the guard by chance, as they may share a variable or a loop.
func (r *rule) isTelling() bool {
	if r.kind != adds || protecting[r.word] {
		return true
	}
	added := r.examples[0].after[r.examples[0].guardAt]
	at := slices.IndexFunc(added.terms, func(t term) bool { return t.word == r.word })
	return added.terms[at].named && (added.isSubject(at) || added.isArgumentName(at))
}

// score is 0 if the revision does not bear the rule out.
func (r *rule) score(s *survey) float64 {
	anchor, guard := s.rarity(r.kinds, s.count(r.kinds, r.anchor)), float64(fullRarity)
	if len(r.left) > 0 && r.slot == 0 { // a keyword before the anchor makes it rarer
		anchor = s.rarity(r.kinds, r.guarded+len(r.sites))
	}
	isIdiom := len(r.sites) > maxSites || len(r.sites) > maxNamed && !r.isAtCall()
	if isIdiom || anchor < leastRarity || r.trust() < leastTrust {
		return 0
	}
	if wrapsLine := protecting[r.word] && r.inPlace; r.kind == adds && !wrapsLine {
		guard = s.rarity(r.kinds, s.count(r.kinds, r.word))
	}
	if r.kind == adds && !r.inPlace { // what is merely close by is often a bystander
		guard *= 0.7
	}
	return support(r.examples) * anchor * guard * math.Pow(r.trust(), 0.25)
}

func (c *class) suffices(score float64) bool {
	return score >= leastScore*math.Sqrt(float64(len(c.fixes)))
}

// choose settles the shared edit.
func (c *class) choose(s *survey) {
	c.Result = Result{Sites: []Site{}, Read: len(c.fixes)}
	if top := best(c.rules, 1, func(r *rule) float64 { return r.score(s) }); len(top) > 0 && c.suffices(top[0].score(s)) {
		r := top[0]
		r.sites = slices.DeleteFunc(r.sites, func(s candidate) bool { return !r.fits(parse(s.Text)) })
		c.Edit, c.Sites = &Edit{Summary: r.summary(), Fixes: c.refsOf(r.examples), Search: r.search(s.files), rule: r}, c.ranked(r)
		c.Edit.Before, c.Edit.After = r.show()
	}
}

func (c *class) refsOf(examples []example) (refs []churn.Ref) {
	for _, i := range fixesOf(examples) {
		refs = append(refs, c.fixes[i].Ref())
	}
	return refs
}
