package sites

import (
	"maps"
	"slices"

	"github.com/whackamole/whackamole/internal/lex"
)

const (
	// frame is how many lines on each side of a place are its surroundings.
	frame = 2
	// A copy of a line has leastCopied of its pairs of tokens, and leastPairs with those of its surroundings.
	leastCopied, leastPairs = 0.9, 20
	// leastAlike is the share of their pairs that makes two rewritten lines alike.
	leastAlike = 0.6
	// maxCopies is how many of its closest copies speak for a line. More are an idiom.
	maxCopies = 3
	// maxOriginals is how many lines a fix may rewrite for each of them to be a part of the bug.
	maxOriginals = 100
)

// pairs is a set of tokens that follow each other. Strings and patterns are cut into tokens too.
type pairs map[[2]string]bool

func pairsOf(lines ...line) pairs {
	all := pairs{}
	for _, l := range lines {
		last := ""
		for _, token := range lex.Tokens(l.code()) {
			all[[2]string{last, token}], last = true, token
		}
		if last != "" {
			all[[2]string{last, ""}] = true
		}
	}
	return all
}

func (p pairs) without(other pairs) pairs {
	rest := maps.Clone(p)
	maps.DeleteFunc(rest, func(pair [2]string, _ bool) bool { return other[pair] })
	return rest
}

// shareIn returns the share of p that other has, which is 0 if p is empty.
func (p pairs) shareIn(other pairs) float64 {
	shared := 0
	for pair := range p {
		if other[pair] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(p)))
}

// A place is a line in its surroundings, in the form in which places are compared.
type place struct{ own, around pairs }

func placeAt(lines []line, i int) place {
	return place{pairsOf(lines[i]), pairsOf(slices.Concat(span(lines, i-frame, i-1), span(lines, i+1, i+frame))...)}
}

// An original is a line that a fix rewrote or removed. Its near-copies may have the bug.
type original struct {
	*change
	place
	name string // that copies are looked up by
	// lost and gained are what the fix took from the line, and gave to it and its surroundings.
	lost, gained pairs
	copies       []candidate
}

// originalsOf returns the lines that one fix rewrites, and another fix the like of.
// One fix may change a line for any reason, but two point to a fault in it.
func originalsOf(changes []*change) []*original {
	var all []*original
	for _, c := range changes {
		for i, l := range c.before {
			if !c.removed[i] || c.size > maxOriginals || len(l.names()) < 2 {
				continue
			}
			p, after := placeAt(c.before, i), pairsOf(span(c.after, c.became[i]-frame, c.became[i]+frame)...)
			if lost := p.own.without(after); len(lost) > 0 {
				all = append(all, &original{change: c, place: p, name: l.names()[0], lost: lost, gained: after.without(p.own).without(p.around)})
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(o *original) bool {
		return !slices.ContainsFunc(all, func(other *original) bool {
			return other.fix != o.fix && o.own.shareIn(other.own) >= leastAlike && other.own.shareIn(o.own) >= leastAlike
		})
	})
}

// try notes a line if it is a copy of the original, and more like that than like what it became.
func (o *original) try(file string, lines []line, i, _ int) {
	if o.own.shareIn(pairsOf(lines[i])) < leastCopied {
		return
	}
	c, p := newCandidate(file, lines, i), placeAt(lines, i)
	around := o.around.shareIn(p.around)
	c.rank = o.own.shareIn(p.own)*float64(len(o.own)) + around*around*float64(len(o.around))
	if c.rank >= leastPairs && o.lost.shareIn(p.own) > max(0.5, o.gained.shareIn(p.own)+o.gained.shareIn(p.around)) {
		o.copies = append(o.copies, c)
	}
}

// copiesOf returns the closest copies of each original.
func copiesOf(originals []*original) (all []candidate) {
	for _, o := range originals {
		all = append(all, best(o.copies, maxCopies, rankOf)...)
	}
	return apart(all)
}
