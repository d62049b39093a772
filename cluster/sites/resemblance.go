package sites

import (
	"math"
	"slices"

	"github.com/whackamole/whackamole/internal/lex"
)

// A run is one, two or three tokens in a row that a fix has.
type run struct {
	// fixes counts those that have it, before or after.
	fixes int
	// share adds up how much of each fix's old code it is.
	share float64
	// uses counts the lines of the revision that have it.
	uses int
}

// A step is the token that makes a run of a shorter one, or of none.
type step struct {
	from  *run
	token string
}

// A resemblance tells how like the code that a class's fixes changed a line is.
type resemblance struct {
	runs  map[step]*run
	start run // of a line
	fixes int
	lines int // that were read
}

func (c *class) resemblance() *resemblance {
	const (
		beside   = 0.25 // what a line counts for if a fix only has it as context
		smallest = 5    // lines, so that no one-line fix outweighs all others
	)
	r := &resemblance{runs: map[step]*run{}, fixes: len(c.fixes)}
	for fix := range c.fixes {
		parts, size := map[*run]float64{}, smallest
		note := func(l line, part float64) {
			size += min(1, len(l.terms))
			for _, found := range r.runsIn(l.text, true) {
				parts[found] = max(parts[found], part)
			}
		}
		for _, ch := range c.changes {
			if ch.fix != fix {
				continue
			}
			for i, l := range ch.before {
				if ch.removed[i] {
					note(l, 1)
				} else {
					note(l, beside)
				}
			}
			for _, e := range ch.written() {
				note(e.after[e.guardAt], 0)
			}
		}
		for found, part := range parts {
			found.fixes++
			found.share += part / float64(size)
		}
	}
	return r
}

// runsIn returns the known runs of a line, each once. It may learn the others.
func (r *resemblance) runsIn(code string, learn bool) (runs []*run) {
	if len(code) > maxLine || lex.IsComment(code) {
		return nil
	}
	last := [3]*run{nil, &r.start} // the runs of no, one and two tokens that end here
	for _, token := range lex.Tokens(code) {
		var next [4]*run
		for n, from := range last {
			if n > 0 && from == nil {
				break
			}
			found := r.runs[step{from, token}]
			if found == nil && learn {
				found = &run{}
				r.runs[step{from, token}] = found
			}
			if next[n+1] = found; found == nil {
				break
			}
			if !slices.Contains(runs, found) {
				runs = append(runs, found)
			}
		}
		last = [3]*run(next[:3])
	}
	return runs
}

// read returns the runs of each line, and counts their uses.
func (r *resemblance) read(code []string) [][]*run {
	r.lines += len(code)
	runs := make([][]*run, len(code))
	for i, text := range code {
		runs[i] = r.runsIn(text, false)
		for _, found := range runs[i] {
			found.uses++
		}
	}
	return runs
}

// of rates a line by its runs, once all code has been read. A run counts for more the
// rarer it is, the more fixes have it, and the smaller these are.
func (r *resemblance) of(code string, runs []*run) (sum float64) {
	const (
		common   = 20 // lines, in which a run that is there once says nothing
		shortest = 4  // tokens
	)
	for _, found := range runs {
		rarity := max(0, math.Log(float64(r.lines)/float64(common*found.uses)))
		sum += rarity * found.share * (float64(found.fixes) - 0.5)
	}
	if sum == 0 {
		return 0
	}
	tokens := shortest
	for range lex.Tokens(code) {
		tokens++
	}
	return sum / float64(r.fixes) / math.Sqrt(float64(tokens))
}
