package likeness

import (
	"sync"

	"github.com/whackamole/whackamole/internal/history"
)

const (
	// maxNeighbours is how many others each case is compared with.
	maxNeighbours = 24
	// reach is how many holders of a common term are considered, on each side in time.
	reach = 48
)

// A leadIndex finds the cases that share a case's weightiest terms, so that no
// step compares all pairs.
type leadIndex struct {
	// holders has, for each term that leads, its weight in each case, oldest first.
	// The hashes of these vectors are the numbers of the cases.
	holders []vector
	leads   [][]lead // by case
	sums    sync.Pool
}

// A lead is a case's place among the holders of a term.
type lead struct{ term, at int32 }

func (k *Corpus) indexLeads() *leadIndex {
	x := &leadIndex{leads: make([][]lead, len(k.Cases))}
	x.sums.New = func() any { return &sums{of: make([]float32, len(k.Cases))} }
	heaviest := make([]vector, len(k.Cases))
	for s, sig := range signals {
		history.Parallel(len(k.Cases), func(i int) { heaviest[i] = k.Cases[i].vectors[s].heaviest(sig.leads) })
		numbers := map[termID]int{}
		for i, terms := range heaviest {
			for _, t := range terms {
				n, known := numbers[t.hash]
				if !known {
					n, numbers[t.hash], x.holders = len(x.holders), len(x.holders), append(x.holders, nil)
				}
				x.leads[i] = append(x.leads[i], lead{int32(n), int32(len(x.holders[n]))})
				x.holders[n] = append(x.holders[n], term{termID(i), t.weight})
			}
		}
	}
	return x
}

// sums are how much each case shares with one. They are 0 but for those met.
type sums struct {
	of  []float32
	met []termID
}

// neighbours returns the cases that c is likeliest to be like, from other landings.
func (k *Corpus) neighbours(c *Case, most int) []*Case {
	x := k.leads()
	sums := x.sums.Get().(*sums)
	defer x.sums.Put(sums)
	for _, l := range x.leads[c.Number] {
		holders := x.holders[l.term]
		for _, h := range holders[max(0, l.at-reach):min(len(holders), int(l.at+reach))] {
			if sums.of[h.hash] == 0 {
				sums.met = append(sums.met, h.hash)
			}
			sums.of[h.hash] += float32(h.weight * holders[l.at].weight)
		}
	}
	near := make(vector, 0, most)
	for _, number := range sums.met {
		mayFit := len(near) < most || sums.of[number] >= near[most-1].weight
		if mayFit && k.Cases[number].Landing != c.Landing {
			near = near.keep(term{number, sums.of[number]})
		}
		sums.of[number] = 0
	}
	sums.met = sums.met[:0]
	neighbours := make([]*Case, len(near))
	for i, t := range near {
		neighbours[i] = k.Cases[t.hash]
	}
	return neighbours
}
