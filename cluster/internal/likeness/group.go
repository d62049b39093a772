package likeness

import (
	"cmp"
	"container/heap"
	"context"
	"math"
	"slices"
	"time"

	"github.com/whackamole/whackamole/internal/history"
)

const (
	// cut is the affinity from which two groups are one.
	cut = 0.13
	// growth favours the groups that have many pairs: the members of a large class differ more.
	growth = 0.15
	// sampled is how many cases of a group stand for it.
	sampled = 10
)

// A Group is the cases of one class, oldest first, and the links that joined them.
type Group struct {
	Cases []*Case
	Links []Link
}

// A Link joins two cases by a tie, or else by their likelihood.
type Link struct {
	From, To   *Case
	How        How
	Likelihood float64
}

// affinity says how well two sets of cases go together, by the mean likelihood between them.
func affinity(a, b []*Case, likelihood func(a, b *Case) float64) float64 {
	var sum, pairs float64
	// Against a lone case, a larger sample costs no more.
	sampleA, sampleB := sample(a, sampled*sampled/min(sampled, max(1, len(b)))), sample(b, sampled*sampled/min(sampled, max(1, len(a))))
	for _, x := range sampleA {
		for _, y := range sampleB {
			if x.Landing != y.Landing {
				sum, pairs = sum+likelihood(x, y), pairs+1
			}
		}
	}
	if pairs == 0 {
		return 0
	}
	return sum / pairs * math.Pow(pairs, growth)
}

// sample returns up to n cases, evenly spread.
func sample(cases []*Case, n int) []*Case {
	if len(cases) <= n {
		return cases
	}
	picked := make([]*Case, n)
	for i := range picked {
		picked[i] = cases[i*len(cases)/n]
	}
	return picked
}

// A merger is a proposal to join the groups of a link's ends, made when they had size cases together.
type merger struct {
	Link
	affinity float64
	size     int
}

type mergers []merger

func (m mergers) Len() int      { return len(m) }
func (m mergers) Swap(i, j int) { m[i], m[j] = m[j], m[i] }
func (m mergers) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(m[j].affinity, m[i].affinity), m[i].From.Number-m[j].From.Number, m[i].To.Number-m[j].To.Number) < 0
}
func (m *mergers) Push(x any) { *m = append(*m, x.(merger)) }
func (m *mergers) Pop() any {
	last := (*m)[len(*m)-1]
	*m = (*m)[:len(*m)-1]
	return last
}

// A partition knows the group of each case, by its number.
type partition []*Group

func (p partition) join(l Link) {
	a, b := p[l.From.Number], p[l.To.Number]
	if len(a.Cases) < len(b.Cases) {
		a, b = b, a
	}
	a.Cases, a.Links = append(a.Cases, b.Cases...), append(append(a.Links, b.Links...), l)
	for _, c := range b.Cases {
		p[c.Number] = a
	}
}

// Groups puts every case in one group, which may hold it alone.
func (k *Corpus) Groups(ctx context.Context) ([]*Group, error) {
	p := make(partition, len(k.Cases))
	for i, c := range k.Cases {
		p[i] = &Group{Cases: []*Case{c}}
	}
	if err := k.joinAlike(ctx, p); err != nil {
		return nil, err
	}
	k.joinTied(p)
	var groups []*Group
	for i, g := range p {
		if g.Cases[0].Number == i {
			groups = append(groups, g)
		}
	}
	for _, g := range groups {
		slices.SortFunc(g.Cases, byNumber)
	}
	slices.SortFunc(groups, func(a, b *Group) int { return byNumber(a.Cases[0], b.Cases[0]) })
	return groups, nil
}

func byNumber(a, b *Case) int { return a.Number - b.Number }

// joinAlike is average linkage. A proposal is worked out again only when its
// turn comes and one of its groups has grown.
func (k *Corpus) joinAlike(ctx context.Context, p partition) error {
	known, queue := map[[2]int32]float64{}, k.nearPairs(ctx)
	likelihood := func(a, b *Case) float64 {
		pair := [2]int32{int32(min(a.Number, b.Number)), int32(max(a.Number, b.Number))}
		likelihood, ok := known[pair]
		if !ok {
			likelihood = k.Likelihood(a, b)
			known[pair] = likelihood
		}
		return likelihood
	}
	type proposal struct {
		a, b *Group
		size int
	}
	tried := map[proposal]bool{}
	for heap.Init(&queue); len(queue) > 0 && ctx.Err() == nil; {
		m := heap.Pop(&queue).(merger)
		a, b := p[m.From.Number], p[m.To.Number]
		switch size := len(a.Cases) + len(b.Cases); {
		case a == b:
		case size == m.size && m.affinity >= cut:
			p.join(m.Link)
		case size != m.size && !tried[proposal{a, b, size}] && !tried[proposal{b, a, size}]:
			tried[proposal{a, b, size}] = true
			if m.affinity, m.size = affinity(a.Cases, b.Cases, likelihood), size; m.affinity >= cut {
				heap.Push(&queue, m)
			}
		}
	}
	return ctx.Err()
}

// nearPairs proposes each case to those of its neighbours that are at all like it. From is the later of a pair.
func (k *Corpus) nearPairs(ctx context.Context) mergers {
	near := make([][]*Case, len(k.Cases))
	history.Parallel(len(k.Cases), func(i int) {
		if ctx.Err() == nil {
			near[i] = k.neighbours(k.Cases[i], maxNeighbours)
		}
	})
	proposed := make([]mergers, len(k.Cases))
	history.Parallel(len(k.Cases), func(i int) {
		c := k.Cases[i]
		for _, other := range near[i] {
			if other.Number > i && slices.Contains(near[other.Number], c) {
				continue // the other proposes it
			}
			if likelihood := k.Likelihood(c, other); likelihood >= cut/2 {
				link := Link{From: k.Cases[max(i, other.Number)], To: k.Cases[min(i, other.Number)], Likelihood: likelihood}
				proposed[i] = append(proposed[i], merger{link, likelihood, 2})
			}
		}
	})
	return slices.Concat(proposed...)
}

// joinTied adds to each group the cases that are tied to it. One tie does not
// make two classes one.
func (k *Corpus) joinTied(p partition) {
	const class = 3
	fixes := func(g *Group) (n int) {
		for _, c := range g.Cases {
			if n += int(oneIf(c.IsFix())); n == class {
				break
			}
		}
		return n
	}
	for _, c := range k.Cases {
		for _, t := range slices.Concat(c.Ties, k.redone(c)) {
			if !c.Joins(t) {
				continue
			}
			a, b := p[c.Number], p[t.Case.Number]
			// A follow-up may be about anything that the earlier change did.
			room := fixes(a) < class || fixes(b) < class
			if t.How == Blames || t.How == Rewrites {
				room = fixes(a) < class && fixes(b) < class
			}
			if a != b && room {
				p.join(Link{From: c, To: t.Case, How: t.How})
			}
		}
	}
}

// redone ties a fix to the recent ones whose lines it rewrites, if they say some of the same.
func (k *Corpus) redone(c *Case) []Tie {
	const recent = 45 * 24 * time.Hour
	return slices.DeleteFunc(slices.Clone(c.rewritten), func(t Tie) bool {
		_, alike := k.compare(signalNamed("message"), c, t.Case)
		return !alike || !c.IsFix() || !t.Case.IsFix() || c.When.Sub(t.Case.When) >= recent
	})
}

// Joins reports whether one of c's ties is enough to put its ends in one group.
func (c *Case) Joins(t Tie) bool {
	if t.Case == nil || t.Case.Landing == c.Landing {
		return false
	}
	return t.How != Blames || c.IsReport() || slices.ContainsFunc(c.Places, t.Case.Touches)
}
