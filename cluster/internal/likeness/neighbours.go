package likeness

import (
	"cmp"
	"slices"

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
	holders map[lead][]holder // oldest first
	leads   [][]weighedLead   // by case
}

type lead struct {
	signal int
	hash   uint64
}

type weighedLead struct {
	lead
	weight float32
}

type holder struct {
	number int32
	weight float32
}

func (k *Corpus) indexLeads() *leadIndex {
	x := &leadIndex{holders: map[lead][]holder{}, leads: make([][]weighedLead, len(k.Cases))}
	history.Parallel(len(k.Cases), func(i int) {
		for s := range signals {
			if n := signals[s].leads; n > 0 {
				for _, t := range k.Cases[i].vectors[s].heaviest(n) {
					x.leads[i] = append(x.leads[i], weighedLead{lead{s, t.hash}, t.weight})
				}
			}
		}
	})
	for i, leads := range x.leads {
		for _, l := range leads {
			x.holders[l.lead] = append(x.holders[l.lead], holder{int32(i), l.weight})
		}
	}
	return x
}

// neighbours returns the cases that c is likeliest to be like, from other landings.
func (k *Corpus) neighbours(c *Case, most int) []*Case {
	x := k.leads()
	sums := make(map[int32]float32, 4*reach)
	for _, l := range x.leads[c.Number] {
		holders := x.holders[l.lead]
		at, _ := slices.BinarySearchFunc(holders, int32(c.Number), func(h holder, n int32) int { return cmp.Compare(h.number, n) })
		for _, h := range holders[max(0, at-reach):min(len(holders), at+reach)] {
			sums[h.number] += float32(h.weight * l.weight)
		}
	}
	near := make([]holder, 0, len(sums))
	for number, sum := range sums {
		if k.Cases[number].Landing != c.Landing {
			near = append(near, holder{number, sum})
		}
	}
	slices.SortFunc(near, func(a, b holder) int { return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.number, b.number)) })
	neighbours := make([]*Case, min(len(near), most))
	for i := range neighbours {
		neighbours[i] = k.Cases[near[i].number]
	}
	return neighbours
}
