package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/internal/history"
)

// Candidates are what [Options.Group] is given.
type Candidates struct {
	_ [0]func()
	// Items are the history's fixes, reverts and bug reports, and the small
	// changes that may be fixes, oldest first. A fix of several commits is its first.
	Items []churn.Item
	// Groups are the scan's own, to keep, change or ignore.
	Groups []Group
}

// A Group is some items that are of one class.
type Group struct {
	// Name is optional. By default it is made from what the members share.
	Name string
	// Members may be any items of the history, each in one group.
	Members []churn.Ref
}

// A class is a group while it is reported.
type class struct {
	*likeness.Group
	thread likeness.Thread
	// given is the caller's group, if it is not the scan's own.
	given *Group
}

// regroup ranks again, with the caller's groups.
func (s *scan) regroup(ctx context.Context) error {
	if s.opts.Group == nil {
		return nil
	}
	var candidates Candidates
	for _, c := range s.corpus.Cases {
		candidates.Items = append(candidates.Items, *c.Item)
	}
	own := map[churn.Ref]*class{} // by their first members
	for _, c := range s.classes {
		if g := c.public(); len(g.Members) > 1 {
			candidates.Groups, own[g.Members[0]] = append(candidates.Groups, g), c
		}
	}
	groups, err := s.opts.Group(ctx, candidates)
	if err != nil {
		return fmt.Errorf("group the fixes: %w", err)
	}
	if err := s.admitMembers(ctx, groups); err != nil {
		return err
	}
	s.classes = nil
	taken := map[*likeness.Case]int{}
	for i, g := range groups {
		var cases []*likeness.Case
		for _, ref := range g.Members {
			c := s.corpus.CaseOf(ref)
			if other := taken[c]; other != 0 && other != i+1 {
				return fmt.Errorf("%s is in group %d and in group %d: it can be in only one", ref.Short(), other, i+1)
			} else if other == 0 {
				cases, taken[c] = append(cases, c), i+1
			}
		}
		if len(cases) == 0 {
			continue
		}
		made := &class{Group: s.corpus.GroupOf(cases), given: &groups[i]}
		if same := own[g.Members[0]]; same != nil && same.public().equal(g) {
			made.given = nil
		}
		s.classes = append(s.classes, made)
	}
	return s.write(ctx)
}

func (c *class) public() Group {
	g := Group{Name: c.name()}
	for _, member := range c.Cases {
		g.Members = append(g.Members, member.ID)
	}
	return g
}

func (g Group) equal(other Group) bool {
	return g.Name == other.Name && slices.Equal(g.Members, other.Members)
}

// admitMembers makes a case of each member that is none yet.
func (s *scan) admitMembers(ctx context.Context, groups []Group) (err error) {
	added := map[*history.Entry]bool{}
	for i, g := range groups {
		for _, ref := range g.Members {
			unit := s.corpus.Index.UnitOf(ref)
			switch {
			case unit == nil || unit.Head.Bookkeeping:
				return fmt.Errorf("group %d lists %s, which is not in the history (%s)", i+1, ref.Short(), s.corpus.Index.Window())
			case s.corpus.CaseOf(ref) != nil:
			case s.corpus.Index.Find(ref) != nil:
				added[s.corpus.Index.Find(ref)] = true
			default:
				added[unit.Head] = true
			}
		}
	}
	if len(added) > 0 {
		opts := s.likenessOptions(s.corpus.Index)
		maps.Copy(opts.Named, added)
		s.corpus, err = likeness.New(ctx, s.corpus.Index, opts)
	}
	return err
}
