package sites

import (
	"iter"
	"math"
	"slices"

	"github.com/whackamole/whackamole/internal/lex"
)

const (
	// frame is how many lines on each side of a place are its surroundings.
	frame = 2
	// maxExamples is how many places code is compared with.
	maxExamples = 60
)

// A pair is two tokens that follow each other, or one alone.
type pair [2]string

func eachPair(code string) iter.Seq[pair] {
	return func(yield func(pair) bool) {
		if len(code) > maxLine || lex.IsComment(code) {
			return
		}
		last := ""
		for _, token := range lex.Tokens(code) {
			if !yield(pair{token}) || !yield(pair{last, token}) {
				return
			}
			last = token
		}
	}
}

// A resemblance compares code with the places that fixes changed.
type resemblance struct {
	// features are the pairs around the examples.
	features map[pair]*feature
	// totals has the weight of each example's features.
	totals [maxExamples]float64
	lines  int // that were read
}

type feature struct {
	examples, fixes map[int]bool
	uses            int
	weight          float64
}

func newResemblance(examples []example) *resemblance {
	r, step := &resemblance{features: map[pair]*feature{}}, 1+len(examples)/maxExamples
	for i := 0; i < len(examples); i += step {
		e := examples[i]
		for _, l := range span(e.before, e.at-frame, e.at+frame) {
			for p := range eachPair(l.text) {
				f := r.features[p]
				if f == nil {
					f = &feature{examples: map[int]bool{}, fixes: map[int]bool{}}
					r.features[p] = f
				}
				f.examples[i/step], f.fixes[e.fix] = true, true
			}
		}
	}
	return r
}

// read returns the features of each line, and counts their uses.
func (r *resemblance) read(code []string) [][]*feature {
	r.lines += len(code)
	features := make([][]*feature, len(code))
	for i, text := range code {
		for p := range eachPair(text) {
			if f := r.features[p]; f != nil {
				f.uses++
				features[i] = append(features[i], f)
			}
		}
	}
	return features
}

// weigh makes a feature count for more the rarer it is in what was read, and the more fixes have it.
func (r *resemblance) weigh() {
	const common = 3.5 // the surprise of what is on one line in 30
	for _, f := range r.features {
		// Whole numbers add up alike in any order.
		f.weight = math.Round(max(0, surprise(f.uses, r.lines)-common) * float64(len(f.fixes)))
		for i := range f.examples {
			r.totals[i] += f.weight
		}
	}
}

// at returns how like its nearest example line i is. Its surroundings count half.
func (r *resemblance) at(features [][]*feature, i int) (rank float64) {
	const slight = 30 // keeps an example with few features from matching everywhere
	if !slices.ContainsFunc(features[i], func(f *feature) bool { return f.weight > 0 }) {
		return 0
	}
	var shared [maxExamples]float64
	all := slices.Concat(features[i], slices.Concat(span(features, i-frame, i+frame)...))
	for n, f := range all {
		if f.weight == 0 || slices.Index(all, f) < n {
			continue
		}
		for e := range f.examples {
			if shared[e] += f.weight / 2; n < len(features[i]) {
				shared[e] += f.weight / 2
			}
		}
	}
	for e, total := range r.totals {
		rank = max(rank, shared[e]/math.Sqrt(slight+total))
	}
	return rank
}
