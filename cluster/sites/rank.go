package sites

import (
	"math"
	"path"
	"slices"
	"strings"
)

// A candidate is a site with its evidence.
type candidate struct {
	Site
	rank float64
	// lines are the site and its surroundings, and at is the site's index in them.
	lines []line
	at    int
}

func newCandidate(file string, lines []line, i int) candidate {
	site := Site{Path: file, Line: i + 1, Text: strings.Clone(strings.TrimSpace(lines[i].text))}
	return candidate{Site: site, lines: slices.Clone(span(lines, i-guardReach, i+guardReach)), at: min(i, guardReach)}
}

func rankOf(c candidate) float64 { return c.rank }

func (c candidate) isBeside(other candidate) bool {
	return c.Path == other.Path && max(c.Line-other.Line, other.Line-c.Line) <= guardReach
}

// apart keeps the best of the candidates that lie side by side.
func apart(all []candidate) (kept []candidate) {
	for _, c := range best(all, len(all), rankOf) {
		if !slices.ContainsFunc(kept, c.isBeside) {
			kept = append(kept, c)
		}
	}
	return kept
}

// ranked returns the rule's sites, each ranked by how like its nearest example it is, and by the rule's score.
func (r *rule) ranked(score float64) []candidate {
	const mostExamples, sameFolder = 40, 0.3
	var examples []place
	folders := map[string]bool{}
	for i, e := range r.examples {
		if folders[path.Dir(e.path)] = true; i%(1+len(r.examples)/mostExamples) == 0 {
			examples = append(examples, placeAt(e.before, e.at))
		}
	}
	for i, c := range r.sites {
		p, fit := placeAt(c.lines, c.at), 0.0
		for _, e := range examples {
			fit = max(fit, e.own.shareIn(p.own)+e.around.shareIn(p.around)/2)
		}
		if folders[path.Dir(c.Path)] {
			fit += sameFolder
		}
		r.sites[i].rank = score * fit
	}
	return r.sites
}

// likeliestFirst lists each site once. Those of one file, and the copies of a line in one folder,
// are mostly right or wrong together, so each tells less than the last.
func likeliestFirst(all []candidate) []Site {
	const repeat = 0.85
	var distinct []candidate
	seen, earlier := map[Site]bool{}, map[string]float64{}
	for _, c := range best(all, len(all), rankOf) {
		if copies := path.Dir(c.Path) + "\n" + c.Text; !seen[c.Site] {
			c.rank *= math.Pow(repeat, earlier[c.Path]+earlier[copies]/2)
			distinct, seen[c.Site] = append(distinct, c), true
			earlier[c.Path]++
			earlier[copies]++
		}
	}
	sites := make([]Site, len(distinct))
	for i, c := range best(distinct, len(distinct), rankOf) {
		sites[i] = c.Site
	}
	return sites
}
