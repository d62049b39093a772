package sites

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
)

// alike returns the code that has what several of the addition's places have in common, and lacks the addition.
func (a *addition) alike(ctx context.Context, tree Tree) ([]Site, error) {
	const leastRank = 6
	r, least := newResemblance(a.examples), max(2, len(fixesOf(a.examples))/4) // many fixes share more by chance
	maps.DeleteFunc(r.features, func(_ pair, f *feature) bool { return len(f.fixes) < least })
	return r.search(ctx, tree, a.examples, leastRank, func(code []string, i int) bool {
		return !slices.ContainsFunc(parseAll(span(code, i-near, i+near)), a.isIn)
	})
}

// copies returns the near-copies of the lines that several fixes rewrite.
// One fix may change a line for any reason, but several point to a fault in it.
func (c *class) copies(ctx context.Context, tree Tree) ([]Site, error) {
	const smallFix, leastTerms, leastRank, leastAlike, leastCopied = 100, 4, 4, 0.7, 0.95
	var all []example
	for _, ch := range c.changes {
		for i, l := range ch.before {
			isKept := func(other line) bool { return slices.Equal(l.terms, other.terms) }
			if ch.size <= smallFix && len(l.terms) >= leastTerms && ch.removed[i] && !slices.ContainsFunc(span(ch.after, ch.became[i], ch.became[i]), isKept) {
				all = append(all, example{change: ch, at: i})
			}
		}
	}
	like := func(l line, examples []example, least float64) []example {
		return slices.DeleteFunc(slices.Clone(examples), func(e example) bool { return likeness(l, e.before[e.at]) < least })
	}
	shared := slices.DeleteFunc(slices.Clone(all), func(e example) bool {
		return len(fixesOf(like(e.before[e.at], all, leastAlike))) < max(2, (len(c.fixes)+3)/4) // many fixes share a line by chance
	})
	return newResemblance(shared).search(ctx, tree, shared, leastRank, func(code []string, i int) bool { return len(like(parse(code[i]), shared, leastCopied)) > 0 })
}

// search returns the likest lines of the examples' folders that are accepted, and none beside a better one.
func (r *resemblance) search(ctx context.Context, tree Tree, examples []example, leastRank float64, accepts func(code []string, i int) bool) (listed []Site, err error) {
	const maxAlike = 20
	type file struct {
		name     string
		code     []string
		features [][]*feature
	}
	var files []file
	isSibling := func(name string) bool {
		return slices.ContainsFunc(examples, func(e example) bool { return path.Dir(e.path) == path.Dir(name) && kindOf(e.path) == kindOf(name) })
	}
	err = readCode(ctx, tree, isSibling, func(name, content string) {
		code := strings.Split(content, "\n")
		files = append(files, file{name, code, r.read(code)})
	})
	r.weigh()
	var found []candidate
	for _, f := range files {
		for i, text := range f.code {
			if rank := r.at(f.features, i); rank >= leastRank && accepts(f.code, i) {
				found = append(found, candidate{Site: Site{f.name, i + 1, strings.TrimSpace(text)}, rank: rank})
			}
		}
	}
	for _, c := range best(found, len(found), rankOf) {
		isBeside := func(s Site) bool { return s.Path == c.Path && max(c.Line-s.Line, s.Line-c.Line) <= 2*frame }
		if len(listed) < maxAlike && !slices.ContainsFunc(listed, isBeside) {
			listed = append(listed, c.Site)
		}
	}
	return listed, err
}
