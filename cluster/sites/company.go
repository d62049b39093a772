package sites

import (
	"maps"
	"slices"
)

const (
	// maxPrecedents is the most uses of a name that tell where it belongs.
	maxPrecedents = 100
	// A site has leastCompanions. It is as likely as a copy of an example if the
	// shares of their uses that are beside the name add up to fullCompany.
	leastCompanions, fullCompany = 3, 0.3
)

// A company is the calls and keys that stand beside a name in a revision. Where
// fixes add the name, code that has the company without it may need it too.
type company struct {
	name  string
	kinds []fileKind
	// beside counts, for each companion, the uses of the name that have it close by.
	beside map[string]int
	uses   int
	places []candidate
}

func subjectsOf(lines []line) (names []string) {
	for _, l := range lines {
		for at, t := range l.terms {
			if t.named && l.isSubject(at) && !l.declares(at) {
				names = append(names, t.word)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *company) meet(_ string, lines []line, i, _ int) {
	if c.uses++; c.uses > maxPrecedents {
		c.beside = nil
		return
	}
	for _, name := range subjectsOf(span(lines, i-guardReach, i+guardReach)) {
		c.beside[name]++
	}
}

// ask has a second survey look for the company, now that the first has met it.
// If the lead rule is an idiom, only its matches count.
func (c *company) ask(second *survey, lead *rule) {
	isIdiom := lead.isIdiom()
	maps.DeleteFunc(c.beside, func(name string, n int) bool { return n < 2 || name == c.name })
	for name := range c.beside {
		second.watch(name, c.kinds, func(file string, lines []line, i, at int) {
			isPlace := lines[i].isSubject(at) && (!isIdiom || name == lead.anchor)
			if isPlace && !slices.ContainsFunc(span(lines, i-testReach/2, i+testReach/2), func(l line) bool { return l.has(c.name) }) {
				c.places = append(c.places, newCandidate(file, lines, i))
			}
		})
	}
}

// sites returns the places that keep the company, but for those beside a known site.
func (c *company) sites(second *survey, known []candidate) (found []candidate) {
	top := 0.0
	for _, p := range c.places {
		companions := slices.DeleteFunc(subjectsOf(p.lines), func(name string) bool { return c.beside[name] == 0 })
		for _, name := range slices.Concat(companions, subjectsOf(span(p.lines, p.at-frame, p.at+frame))) { // the nearest count twice
			p.rank += min(1, float64(c.beside[name])/float64(max(1, second.count(c.kinds, name))))
		}
		if len(companions) >= leastCompanions && !slices.ContainsFunc(known, p.isBeside) {
			p.rank /= fullCompany
			found, top = append(found, p), max(top, p.rank)
		}
	}
	return apart(slices.DeleteFunc(found, func(p candidate) bool { return p.rank < top/2 }))
}
