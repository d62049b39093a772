package sites

import (
	"math"
	"path"
	"slices"
	"strings"
)

// frame is how many lines on each side of a place are its surroundings.
const frame = 2

// A candidate is a site with its evidence.
type candidate struct {
	Site
	rank float64
	// lines are the site and its surroundings.
	lines []string
}

func rankOf(c candidate) float64 { return c.rank }

// ranked lists the edit's sites: first those that are like the fixed code, copy it, or are in its folder.
func (c *class) ranked(r *rule) []Site {
	const sameFolder, sameLine, typical = 1.3, 2, 5000
	found, like := r.sites, c.resemblance()
	like.lines = typical // the sites are a sample of a project's code
	runs := make([][][]*run, len(found))
	for i, s := range found {
		runs[i] = like.read(s.lines)
	}
	for i := range found {
		s := &found[i]
		s.rank = 1 + like.of(s.Text, runs[i][min(s.Line-1, frame)])
		for j, text := range s.lines {
			s.rank += like.of(text, runs[i][j])
		}
		if slices.ContainsFunc(r.examples, func(e example) bool { return path.Dir(e.path) == path.Dir(s.Path) }) {
			s.rank *= sameFolder
		}
		if slices.ContainsFunc(r.examples, func(e example) bool { return strings.TrimSpace(e.before[e.at].text) == s.Text }) {
			s.rank *= sameLine
		}
	}
	return spread(best(found, len(found), rankOf), 1)
}

// spread orders candidates anew. The copies of a line, and to some degree the sites of
// one file, are right or wrong together, so each tells less than the one before it.
func spread(ranked []candidate, perFile float64) []Site {
	const repeat = 0.85
	earlier := map[string]float64{}
	for i, c := range ranked {
		copies := path.Dir(c.Path) + "\n" + c.Text
		ranked[i].rank *= math.Pow(repeat, earlier[c.Path]+earlier[copies])
		earlier[c.Path] += perFile
		earlier[copies] += 0.5
	}
	sites := make([]Site, len(ranked))
	for i, c := range best(ranked, len(ranked), rankOf) {
		sites[i] = c.Site
	}
	return sites
}
