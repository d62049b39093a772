package sites

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
)

// maxSites is the most that a rule may have. Code that is written so often is the project's idiom.
const maxSites = 500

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
	lines, uses := 1, 1
	for kind := range r.kinds {
		lines, uses = lines+c[kind][""], uses+c[kind][word]
	}
	return math.Log(float64(lines) / float64(uses))
}

// survey tries every rule on the tree.
func survey(ctx context.Context, tree Tree, classes []*class) (census, error) {
	counts, byAnchor := census{}, map[string][]*rule{}
	for _, c := range classes {
		for _, r := range slices.Concat(c.families...) {
			byAnchor[r.anchor] = append(byAnchor[r.anchor], r)
			for kind := range r.kinds {
				counts[kind] = map[string]int{}
			}
		}
	}
	if len(counts) == 0 {
		return counts, nil
	}
	return counts, readCode(ctx, tree, func(file string) bool { return counts[kindOf(file)] != nil }, func(file, content string) {
		var lines []line
		for source := range strings.Lines(content) {
			lines = append(lines, parse(source))
		}
		kind := kindOf(file)
		uses := counts[kind]
		uses[""] += len(lines)
		for i, l := range lines {
			for at, t := range l.terms {
				uses[t.word]++
				for _, r := range byAnchor[t.word] {
					if r.unguarded <= maxSites && r.kinds[kind] && r.matches(l, at) {
						r.note(file, lines, i, at)
					}
				}
			}
		}
	})
}

func (r *rule) note(file string, lines []line, i, at int) {
	if r.isGuarded(lines, i, at) {
		r.guarded++
	} else if r.unguarded++; r.unguarded <= maxSites {
		r.sites = append(r.sites, Site{Path: file, Line: i + 1, Text: strings.Clone(strings.TrimSpace(lines[i].text)), rank: r.resemblance(file, lines[i])})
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

// holdsAlone reports whether a rule that only one fix shows can be believed.
func (r *rule) holdsAlone() bool {
	if r.kind == addsNearby {
		return r.guarded >= 3 && r.trust() >= 0.3
	}
	return r.trust() >= 0.2
}

// sift drops the rules that the revision does not bear out, and ranks the rest.
func (f family) sift(counts census) family {
	f = slices.DeleteFunc(f, func(r *rule) bool {
		isAlone := len(fixesOf(r.examples)) == 1
		return r.unguarded > maxSites || counts.rarity(r, r.anchor) < 4 || isAlone && !r.holdsAlone()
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
	return support(r.examples) * min(counts.rarity(r, r.anchor), 7) * math.Pow(r.trust(), 0.25)
}

func (f family) score(counts census) float64 {
	if len(fixesOf(f.examples())) < 2 {
		return 0
	}
	lead, guard := f[0], 6.0
	if lead.kind == addsToLine || lead.kind == addsNearby {
		guard = min(counts.rarity(lead, lead.word), 7)
	}
	together := (support(f.examples()) + support(lead.examples)) / 2
	if lead.kind == addsNearby {
		guard *= 0.7
	}
	return together * lead.score(counts) / support(lead.examples) * guard
}

func (c *class) result(counts census) Result {
	result := Result{Sites: []Site{}, Read: len(c.fixes)}
	for i, f := range c.families {
		c.families[i] = f.sift(counts)
	}
	c.families = best(c.families, len(c.families), func(f family) float64 { return f.score(counts) })
	if len(c.families) == 0 || c.families[0].score(counts)/math.Sqrt(float64(len(c.fixes))) < 15 {
		return result
	}
	f := c.families[0]
	result.Edit = &Edit{rules: f, Search: f.search()}
	result.Edit.Before, result.Edit.After = f.show()
	for _, i := range fixesOf(f.examples()) {
		result.Edit.Fixes = append(result.Edit.Fixes, c.fixes[i].Ref())
	}
	for _, r := range f {
		for _, s := range r.sites {
			s.rank *= r.score(counts)
			result.Sites = append(result.Sites, s)
		}
	}
	result.Sites = distinct(best(result.Sites, len(result.Sites), func(s Site) float64 { return s.rank }))
	return result
}

// distinct keeps the first site of each line.
func distinct(sites []Site) []Site {
	seen := map[Site]bool{}
	return slices.DeleteFunc(append([]Site{}, sites...), func(s Site) bool {
		place := Site{Path: s.Path, Line: s.Line}
		isRepeat := seen[place]
		seen[place] = true
		return isRepeat
	})
}
