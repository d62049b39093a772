package likeness

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/redact"
)

// A termID is the hash of a term. A long history has millions, so it is short.
type termID uint32

// removedBit marks a term that a patch removes on balance.
const removedBit = 1

func hashOf(parts ...string) termID { return termID(longHash(parts...)>>32) << 1 }

func longHash(parts ...string) uint64 {
	const offset, prime = 14695981039346656037, 1099511628211 // FNV-1a
	hash := uint64(offset)
	for _, part := range parts {
		for i := range len(part) {
			hash = (hash ^ uint64(part[i])) * prime
		}
		hash *= prime
	}
	return hash
}

// A vector holds the terms of a case, by hash. Its weights are TF-IDF, scaled
// so that the product of two vectors is their cosine.
type vector []term

type term struct {
	hash   termID
	weight float32
}

// A bag collects the terms of one case for one signal.
type bag struct {
	// added holds each term's hash above the bits of its count: numbers sort far quicker than structs.
	added  []uint64
	counts vector // only its room is kept
	// spelling is kept only to explain a likeness.
	spelling map[termID]string
}

// add counts the term that parts make.
func (b *bag) add(times float32, parts ...string) { b.addSpelled(times, "", parts...) }

// addSpelled is add for a term that reads better in another spelling, as a stem does.
func (b *bag) addSpelled(times float32, spelling string, parts ...string) {
	hash := hashOf(parts...)
	b.added = append(b.added, uint64(hash)<<32|uint64(math.Float32bits(times)))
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

// take empties the bag, and returns each term once, with its count for a weight.
// A term that was added with opposite signs counts by its balance.
func (b *bag) take() vector {
	slices.Sort(b.added)
	counts, times := b.counts[:0], float32(0)
	for i, added := range b.added {
		hash := termID(added >> 32)
		if times += math.Float32frombits(uint32(added)); i+1 < len(b.added) && termID(b.added[i+1]>>32) == hash {
			continue
		}
		if times > 0 {
			counts = append(counts, term{hash, times})
		} else if times < 0 {
			counts = append(counts, term{hash | removedBit, -times})
		}
		times = 0
	}
	b.added, b.counts = b.added[:0], counts
	return slices.Clone(counts)
}

// A census says how many landings have each term of a signal.
type census struct {
	holders  map[termID]holding
	landings int
}

type holding struct{ landings, last int32 }

// add must be called landing by landing.
func (c *census) add(landing int, counts vector) {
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
func (c *census) rarity(hash termID) float64 {
	return math.Log(float64(c.landings+unseen) / float64(max(1, c.holders[hash].landings)))
}

// weigh turns counts into weights, in place, and keeps only the terms that shared
// has twice. slack is added to the squared length, so that two cases with little
// to say are not alike for the one term that they have.
func (c *census) weigh(counts vector, slack float64, shared *census) vector {
	v := counts[:0]
	const usualRarity = 6.5 // of a term that one of 700 cases has
	squares := slack * math.Pow(min(1, c.rarity(0)/usualRarity), 2)
	for _, t := range counts {
		weight := c.rarity(t.hash) * math.Sqrt(float64(t.weight))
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

func (v vector) find(hash termID) (weight float32, ok bool) {
	i, ok := slices.BinarySearchFunc(v, hash, func(t term, hash termID) int { return cmp.Compare(t.hash, hash) })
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
	best := make(vector, 0, min(n, len(v)))
	for _, t := range v {
		best = best.keep(t)
	}
	return best
}

// keep adds t to v, which is heaviest first. If v has no room left, its lightest goes.
func (v vector) keep(t term) vector {
	i := len(v)
	for i > 0 && (t.weight > v[i-1].weight || t.weight == v[i-1].weight && t.hash < v[i-1].hash) {
		i--
	}
	if i < cap(v) {
		v = slices.Insert(v[:min(len(v), cap(v)-1)], i, t)
	}
	return v
}
