package sites

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/history"
)

const (
	// maxSites is the most that a rule may have. Code that is written so often is the project's idiom.
	maxSites = 500
	// maxSitesOfOne is that for a rule that only one fix shows.
	maxSitesOfOne = 30
	// An anchor must be rarer than leastRarity, about one line in 50. Beyond fullRarity, one in 1,000, all are alike.
	leastRarity, fullRarity = 4, 7
	// leastScore is what a shared edit needs, times the root of the number of fixes: more fixes share more by chance.
	leastScore = 15
)

// A class is some fixes, and the rules that they may share.
type class struct {
	fixes    []*churn.Item
	families []family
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
	var changes []*change
	for i, it := range c.fixes {
		changes = append(changes, changesOf(i, it.Hunks)...)
	}
	c.families = learn(changes)
	return c
}

// A census counts the lines of a revision, and the uses of each word, for each kind of file.
type census map[fileKind]map[string]int

// rarity is how surprising a word is on a line of the rule's kinds of file.
func (c census) rarity(r *rule, word string) float64 {
	lines, uses := 5000, 1 // in a small project every word would seem common
	for kind := range r.kinds {
		lines, uses = lines+c[kind][""], uses+c[kind][word]
	}
	return min(math.Log(float64(lines)/float64(uses)), fullRarity)
}

// survey tries every rule on the tree.
func survey(ctx context.Context, tree Tree, classes []*class) (census, error) {
	counts, byAnchor := census{}, map[string][]*rule{}
	for _, c := range classes {
		for _, r := range slices.Concat(c.families...) {
			byAnchor[r.anchor] = append(byAnchor[r.anchor], r)
			for kind := range r.kinds {
				if counts[kind] == nil {
					counts[kind] = map[string]int{}
				}
				counts[kind][r.anchor], counts[kind][r.word] = 0, 0
			}
		}
	}
	if len(counts) == 0 {
		return counts, nil
	}
	return counts, readCode(ctx, tree, func(file string) bool { return counts[kindOf(file)] != nil }, func(file, content string) {
		counts.read(file, parseAll(strings.Split(content, "\n")), byAnchor)
	})
}

func (c census) read(file string, lines []line, byAnchor map[string][]*rule) {
	kind := kindOf(file)
	uses := c[kind]
	uses[""] += len(lines)
	for i, l := range lines {
		for at, t := range l.terms {
			if _, wanted := uses[t.word]; !wanted {
				continue
			}
			uses[t.word]++
			for _, r := range byAnchor[t.word] {
				if r.unguarded <= maxSites && r.kinds[kind] && r.matches(l, at) {
					r.note(file, lines, i, at)
				}
			}
		}
	}
}

func (r *rule) note(file string, lines []line, i, at int) {
	if r.isGuarded(lines, i, at) {
		r.guarded++
	} else if r.unguarded++; r.unguarded <= maxSites {
		r.sites = append(r.sites, Site{Path: file, Line: i + 1, Text: strings.Clone(strings.TrimSpace(lines[i].text))})
	}
}

// resemblance says how like the most similar example a line is, by its terms and its folder.
func (r *rule) resemblance(file string, l line) float64 {
	best := 0.0
	for _, e := range r.examples {
		fit := likeness(l, e.before[e.at])
		if path.Dir(file) == path.Dir(e.path) {
			fit += 0.5
		}
		best = max(best, fit)
	}
	return best
}

// trust is the share of a pattern's uses that have the guard, or got it from a fix.
func (r *rule) trust() float64 {
	kept := float64(max(r.guarded, len(r.examples)))
	return kept / (kept + float64(r.unguarded) + 1)
}

// isBelievable asks for more evidence the more easily a rule comes about by chance.
func (r *rule) isBelievable() bool {
	e := r.examples[0]
	switch fixes := len(fixesOf(r.examples)); {
	case !e.before[e.at].isSubject(e.term):
		return fixes >= 3
	case fixes >= 2:
		return fixes >= 3 || r.trust() >= 0.05
	case r.unguarded > maxSitesOfOne:
		return false
	case r.kind == addsNearby:
		return r.guarded >= 3 && r.trust() >= 0.3
	}
	return r.trust() >= 0.2
}

// sift drops the rules that the revision does not bear out, and ranks the rest.
func (f family) sift(counts census) family {
	f = slices.DeleteFunc(f, func(r *rule) bool {
		return r.unguarded > maxSites || counts.rarity(r, r.anchor) < leastRarity || !r.isBelievable()
	})
	f = best(f, len(f), func(r *rule) float64 { return r.score(counts) })
	// A place is an example of one rule: the other names on its line are bystanders.
	taken := map[example]bool{}
	return slices.DeleteFunc(f, func(r *rule) bool {
		fresh := 0
		for _, e := range r.examples {
			if !taken[example{change: e.change, guardAt: e.guardAt}] {
				fresh++
			}
		}
		if 2*fresh <= len(r.examples) {
			return true
		}
		for _, e := range r.examples {
			taken[example{change: e.change, guardAt: e.guardAt}] = true
		}
		return false
	})
}

func (r *rule) score(counts census) float64 {
	return support(r.examples) * counts.rarity(r, r.anchor) * math.Pow(r.trust(), 0.25)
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

func (f family) score(counts census) float64 {
	if !f.recurs() {
		return 0
	}
	lead, guard := f[0], float64(fullRarity)
	if lead.kind == addsToLine || lead.kind == addsNearby {
		guard = counts.rarity(lead, lead.word)
	}
	if lead.kind == addsNearby {
		guard *= 0.7
	}
	return f.support() * lead.score(counts) / support(lead.examples) * guard
}

func (c *class) suffices(score float64) bool {
	return score >= leastScore*math.Sqrt(float64(len(c.fixes)))
}

func (c *class) result(counts census) Result {
	result := Result{Sites: []Site{}, Read: len(c.fixes)}
	for i, f := range c.families {
		c.families[i] = f.sift(counts)
	}
	c.families = best(c.families, len(c.families), func(f family) float64 { return f.score(counts) })
	if len(c.families) == 0 || !c.suffices(c.families[0].score(counts)) {
		return result
	}
	f := c.families[0]
	result.Edit = &Edit{rules: f, Search: f.search()}
	result.Edit.Before, result.Edit.After = f.show()
	for _, i := range fixesOf(f.examples()) {
		result.Edit.Fixes = append(result.Edit.Fixes, c.fixes[i].Ref())
	}
	result.Sites = f.sites(counts)
	return result
}

// sites returns the family's sites, likeliest first.
func (f family) sites(counts census) []Site {
	// Copies of a line in one folder are right or wrong together, so each tells less than the last.
	const repeat = 0.7
	all, rank := []Site{}, map[Site]float64{}
	for _, r := range f {
		score := r.score(counts)
		for _, s := range r.sites {
			if _, seen := rank[s]; !seen {
				all, rank[s] = append(all, s), score*r.resemblance(s.Path, parse(s.Text))
			}
		}
	}
	byRank, earlier := func(a, b Site) int { return cmp.Compare(rank[b], rank[a]) }, map[string]float64{}
	slices.SortStableFunc(all, byRank)
	for _, s := range all {
		rank[s] *= math.Pow(repeat, earlier[path.Dir(s.Path)+s.Text])
		earlier[path.Dir(s.Path)+s.Text]++
	}
	slices.SortStableFunc(all, byRank)
	return all
}
