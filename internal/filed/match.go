package filed

import (
	"context"
	"fmt"
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/signature"
)

// A Matcher finds a class's umbrella by what the class is, since its slug and the
// members in its signature change as it grows.
type Matcher struct {
	umbrellas []Umbrella
	index     *history.Index
	memory    *cluster.Memory
	// counted has, for each umbrella, the members by its signature.
	counted []map[*history.Unit]bool
}

// NewMatcher compares the umbrellas, best first, with the classes of a report. It
// reads from source the items that they list and the scan did not read.
func NewMatcher(ctx context.Context, source churn.Source, report *cluster.Report, umbrellas []Umbrella) (*Matcher, error) {
	m := &Matcher{umbrellas: slices.DeleteFunc(slices.Clone(umbrellas), func(u Umbrella) bool { return u.Err != nil })}
	if len(m.umbrellas) == 0 {
		return m, nil
	}
	q := churn.Query{Window: report.Window}
	for _, u := range m.umbrellas {
		q.Refs = append(q.Refs, u.Listed()...)
	}
	q = cluster.WithHistory(q)
	listed, err := source.Activity(ctx, churn.Query{Refs: q.Refs, Lines: q.Lines})
	if err != nil {
		return nil, fmt.Errorf("read what the umbrellas list: %w", err)
	}
	activity := report.Activity.With(listed)
	q.Since = report.History.Start
	if m.memory, err = cluster.Remember(ctx, activity, q); err != nil {
		return nil, err
	}
	if m.index, err = history.New(activity, report.History); err != nil {
		return nil, err
	}
	scorer := history.Give(&signature.Scorer{}, m.index)
	for _, u := range m.umbrellas {
		result, err := scorer.Rescore(u.Signature, signature.Scope{Umbrella: u.Issue.Ref(), MaxAdjacent: -1})
		if err != nil {
			return nil, err
		}
		m.counted = append(m.counted, m.units(result.Members))
	}
	return m, nil
}

func (m *Matcher) units(members []signature.Member) map[*history.Unit]bool {
	units := map[*history.Unit]bool{}
	for _, member := range members {
		if e := m.index.Find(member.ID); e != nil {
			units[e.Root().Unit] = true
		}
	}
	return units
}

// Find returns the umbrella that knows most of a class, or nil. One is the class's
// if it has its slug, if its signature counts a present member or a third of the
// smaller of the two, or if half of the class would be its firm suspects.
func (m *Matcher) Find(c cluster.Cluster) *Umbrella {
	if len(m.umbrellas) == 0 {
		return nil
	}
	var best *Umbrella
	most := -1
	present, whole := m.units(c.Members), m.units(slices.Concat(c.Prior, c.Members))
	for i, u := range m.umbrellas {
		nowCounted, nowKnown := m.overlap(i, present)
		counted, known := m.overlap(i, whole)
		shares := nowCounted > 0 || counted > 0 && 3*counted >= min(len(whole), len(m.counted[i]))
		alike := 2*known >= max(2, len(whole)) || 2*nowKnown >= max(3, len(present))
		if (u.Signature.Cluster == c.Slug || shares || alike) && known > most {
			best, most = &m.umbrellas[i], known
		}
	}
	return best
}

// overlap says how many units the signature of umbrella i counts, and how many it knows with its firm suspects.
func (m *Matcher) overlap(i int, units map[*history.Unit]bool) (counted, known int) {
	listed := m.umbrellas[i].Listed()
	for unit := range units {
		if m.counted[i][unit] {
			counted++
		} else if s, _ := m.memory.Belongs(unit.Head.ID, listed); s.Firm {
			known++
		}
	}
	return counted, counted + known
}
