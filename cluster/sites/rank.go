package sites

import (
	"math"
	"path"
	"slices"
)

// A candidate is a site with its evidence.
type candidate struct {
	Site
	rank float64
	// lines are the site and its surroundings.
	lines []string
}

func rankOf(c candidate) float64 { return c.rank }

// ranked lists the rule's sites: first those that are like an example, or in its folder.
func (r *rule) ranked() []Site {
	const sameFolder, repeat = 1.3, 0.85
	like, features := newResemblance(r.examples), make([][][]*feature, len(r.sites))
	for i, c := range r.sites {
		features[i] = like.read(c.lines)
	}
	like.weigh()
	for i := range r.sites {
		c := &r.sites[i]
		c.rank = 1 + like.at(features[i], min(c.Line-1, frame))
		if slices.ContainsFunc(r.examples, func(e example) bool { return path.Dir(e.path) == path.Dir(c.Path) }) {
			c.rank *= sameFolder
		}
	}
	// The sites of one file, and the copies of a line in one folder, are mostly right or wrong together, so each tells less than the last.
	spread, earlier := best(r.sites, len(r.sites), rankOf), map[string]float64{}
	for i, c := range spread {
		copies := path.Dir(c.Path) + "\n" + c.Text
		spread[i].rank *= math.Pow(repeat, earlier[c.Path]+earlier[copies]/2)
		earlier[c.Path]++
		earlier[copies]++
	}
	sites := make([]Site, len(spread))
	for i, c := range best(spread, len(spread), rankOf) {
		sites[i] = c.Site
	}
	return sites
}
