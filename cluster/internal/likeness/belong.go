package likeness

import (
	"cmp"
	"maps"
	"slices"

	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/history"
)

// A Fit says how surely a case belongs to a class.
type Fit int

// The fits, weakest first.
const (
	Apart Fit = iota
	Loose
	Firm
)

// loose is the affinity from which a case is worth reading. From the cut it is firm.
const loose = 0.048

// Belongs says whether c is of a class, by the affinity and the ties that form
// groups, and links it to the member that it is most like.
func (k *Corpus) Belongs(c *Case, class []*Case) (Link, Fit) {
	if l, tied := tieInto(c, class); tied {
		return l, Firm
	}
	best := Link{From: c}
	affinity := affinity([]*Case{c}, class, func(_, member *Case) float64 {
		likelihood := k.Likelihood(c, member)
		if likelihood > best.Likelihood {
			best.To, best.Likelihood = member, likelihood
		}
		return likelihood
	})
	switch {
	case affinity >= cut && c.doubt == 0:
		return best, Firm
	case affinity >= loose:
		return best, Loose
	}
	return best, Apart
}

func tieInto(c *Case, class []*Case) (Link, bool) {
	for _, t := range c.Ties {
		if c.Joins(t) && slices.Contains(class, t.Case) {
			return Link{From: c, To: t.Case, How: t.How}, true
		}
	}
	return Link{}, false
}

// Other returns the end of l that is not c.
func (l Link) Other(c *Case) *Case {
	if l.From == c {
		return l.To
	}
	return l.From
}

// Nearest returns the commit of c that shares most with another case, in its title and its files.
func (c *Case) Nearest(other *Case) *history.Entry {
	if len(c.Parts) == 1 || isWrapper(c.Entry) {
		return c.Entry
	}
	stems := maps.Collect(evidence.Words(other.titles))
	shared := func(e *history.Entry) (n float64) {
		for stem := range evidence.Words(e.Subject) {
			n += oneIf(stems[stem] != "")
		}
		return n + oneIf(slices.ContainsFunc(other.Places, e.Touches))
	}
	return slices.MaxFunc(c.Parts, func(a, b *history.Entry) int { return cmp.Compare(shared(a), shared(b)) })
}

// Around returns, oldest first, the other cases that may belong to a class.
func (k *Corpus) Around(class []*Case) []*Case {
	var around []*Case
	for _, member := range sample(class, sampled*sampled) {
		around = append(append(around, k.neighbours(member, 2*maxNeighbours)...), member.tiedFrom...)
	}
	slices.SortFunc(around, byNumber)
	return slices.DeleteFunc(slices.Compact(around), func(c *Case) bool { return slices.Contains(class, c) })
}

// GroupOf links cases that somebody else has grouped, each to the earlier one that it is most like.
func (k *Corpus) GroupOf(cases []*Case) *Group {
	g := &Group{Cases: slices.SortedFunc(slices.Values(cases), byNumber)}
	for i, c := range g.Cases {
		if l, _ := k.Belongs(c, g.Cases[:i]); l.To != nil {
			g.Links = append(g.Links, l)
		}
	}
	return g
}
