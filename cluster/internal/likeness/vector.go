package likeness

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/redact"
)

// A bag collects the terms of one case for one signal.
type bag struct {
	counts []count
	// spelling is kept only to explain a likeness.
	spelling map[uint64]string
}

type count struct {
	hash  uint64
	times float32
}

// removedBit marks the hash of a term that a patch removes on balance.
const removedBit = 1

func hashOf(parts ...string) uint64 {
	const offset, prime = 14695981039346656037, 1099511628211 // FNV-1a
	hash := uint64(offset)
	for _, part := range parts {
		for i := range len(part) {
			hash = (hash ^ uint64(part[i])) * prime
		}
		hash *= prime
	}
	return hash << 1
}

// add counts the term that parts make.
func (b *bag) add(times float32, parts ...string) { b.addSpelled(times, "", parts...) }

// addSpelled is add for a term that reads better in another spelling, as a stem does.
func (b *bag) addSpelled(times float32, spelling string, parts ...string) {
	hash := hashOf(parts...)
	b.counts = append(b.counts, count{hash, times})
	if b.spelling != nil && b.spelling[hash] == "" {
		b.spelling[hash] = cmp.Or(spelling, strings.Join(parts, " "))
	}
}

// readable returns the text to take terms from. A secret or an address must be removed before
// it is cut into words that a report may show, and only then is that worth its cost.
func (b *bag) readable(s string, redacted func(string) string) string {
	if b.spelling != nil {
		return strings.ReplaceAll(redacted(s), redact.Mark, " ")
	}
	return s
}

// take empties the bag, and returns each term once, by hash. A term that was
// added with opposite signs counts by its balance.
func (b *bag) take() []count {
	slices.SortFunc(b.counts, func(x, y count) int { return cmp.Compare(x.hash, y.hash) })
	merged := b.counts[:0]
	for _, c := range b.counts {
		if n := len(merged); n > 0 && merged[n-1].hash == c.hash {
			merged[n-1].times += c.times
		} else {
			merged = append(merged, c)
		}
	}
	taken := make([]count, 0, len(merged))
	for _, c := range merged {
		if c.times > 0 {
			taken = append(taken, c)
		} else if c.times < 0 {
			taken = append(taken, count{c.hash | removedBit, -c.times})
		}
	}
	b.counts = b.counts[:0]
	return taken
}

// A census says how many landings have each term of a signal.
type census struct {
	holders  map[uint64]holding
	landings int
}

type holding struct{ landings, last int32 }

// add must be called landing by landing.
func (c *census) add(landing int, counts []count) {
	c.landings = max(c.landings, landing)
	for _, t := range counts {
		if h := c.holders[t.hash]; int(h.last) != landing {
			c.holders[t.hash] = holding{h.landings + 1, int32(landing)}
		}
	}
}

// unseen stands for the fixes that a short history has yet to see. Without them,
// a word that three of five fixes share would look like one that everybody uses.
const unseen = 30

// rarity is a term's inverse document frequency.
func (c *census) rarity(hash uint64) float64 {
	return math.Log(float64(c.landings+unseen) / float64(max(1, c.holders[hash].landings)))
}

// A vector holds the terms of a case, by hash. Its weights are TF-IDF, scaled
// so that the product of two vectors is their cosine.
type vector []term

type term struct {
	hash   uint64
	weight float32
}

// vector weighs counts, and keeps only the terms that shared has twice. slack is
// added to the squared length, so that two cases with little to say are not
// alike for the one term that they have.
func (c *census) vector(counts []count, slack float64, shared *census) vector {
	var v vector
	const usualRarity = 6.5 // of a term that one of 700 cases has
	squares := slack * math.Pow(min(1, c.rarity(0)/usualRarity), 2)
	for _, t := range counts {
		weight := c.rarity(t.hash) * math.Sqrt(float64(t.times))
		if squares += weight * weight; shared.holders[t.hash].landings > 1 {
			v = append(v, term{t.hash, float32(weight)})
		}
	}
	for i := range v {
		v[i].weight /= float32(math.Sqrt(squares))
	}
	return v
}

func (v vector) cosine(w vector) float64 {
	var sum float32
	for i, j := 0, 0; i < len(v) && j < len(w); {
		switch a, b := v[i].hash, w[j].hash; {
		case a < b:
			i++
		case a > b:
			j++
		default:
			sum += float32(v[i].weight * w[j].weight) // unfused, so that every processor adds alike
			i, j = i+1, j+1
		}
	}
	return float64(sum)
}

func (v vector) find(hash uint64) (weight float32, ok bool) {
	i, ok := slices.BinarySearchFunc(v, hash, func(t term, hash uint64) int { return cmp.Compare(t.hash, hash) })
	if !ok {
		return 0, false
	}
	return v[i].weight, true
}

// common returns the terms that both have, the weightiest first.
func (v vector) common(w vector) vector {
	var both vector
	for _, t := range v {
		if weight, ok := w.find(t.hash); ok {
			both = append(both, term{t.hash, t.weight * weight})
		}
	}
	return both.heaviest(len(both))
}

func (v vector) heaviest(n int) vector {
	sorted := slices.Clone(v)
	slices.SortFunc(sorted, func(a, b term) int { return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.hash, b.hash)) })
	return sorted[:min(n, len(sorted))]
}
