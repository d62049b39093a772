package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/redact"
)

// A Grouper forms the groups of a scan: see [Options.Group].
type Grouper = func(context.Context, Candidates) ([]Group, error)

// Candidates are what [Options.Group] is given.
type Candidates struct {
	_ [0]func()
	// Items are the history's fixes, reverts and bug reports, and the small
	// changes that may be fixes, oldest first. A fix of several commits is its first.
	Items []churn.Item
	// Groups are the scan's own, to keep, change or ignore.
	Groups []Group

	scan *scan
}

// A Group is some items that are of one class.
type Group struct {
	// Name is optional. By default it is made from what the members share.
	Name string
	// Members may be any items of the history, each in one group.
	Members []churn.Ref

	// own is the scan's class, if the group is one or what is left of one.
	own *class
}

// A class is a group while it is reported.
type class struct {
	*likeness.Group
	thread likeness.Thread
	chance float64
	// given is the caller's group, if it is not the scan's own.
	given *Group
}

// regroup ranks again, with the caller's groups.
func (s *scan) regroup(ctx context.Context) error {
	if s.opts.Group == nil {
		return nil
	}
	candidates := Candidates{scan: s}
	for _, c := range s.corpus.Cases {
		candidates.Items = append(candidates.Items, *c.Item)
	}
	var lone []churn.Ref
	for _, c := range s.classes {
		if len(c.Cases) > 1 {
			candidates.Groups = append(candidates.Groups, c.public())
		} else {
			lone = append(lone, c.Cases[0].ID)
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
		if len(cases) > 0 {
			s.classes = append(s.classes, s.classOf(g, cases))
		}
	}
	// A revert or a regression is news even alone.
	for _, ref := range lone {
		if c := s.corpus.CaseOf(ref); taken[c] == 0 {
			s.classes = append(s.classes, &class{Group: &likeness.Group{Cases: []*likeness.Case{c}}})
		}
	}
	slices.SortStableFunc(s.classes, func(a, b *class) int { return a.Cases[0].Number - b.Cases[0].Number })
	return s.write(ctx)
}

// classOf makes the class of a group. One of the scan's own that gained no member
// and no name is still the scan's, and must earn its place by the usual evidence.
func (s *scan) classOf(g Group, cases []*likeness.Case) *class {
	// A slug splits the name into words, in which a secret would not be recognised.
	name := redact.Secrets(escape.StripANSI(norm.NFC.String(strings.TrimSpace(g.Name))))
	made := &class{Group: s.corpus.GroupOf(cases), given: &Group{Name: name, Members: g.Members}}
	if g.own == nil {
		return made
	}
	was := g.own.public()
	if g.Name != was.Name || slices.ContainsFunc(g.Members, func(ref churn.Ref) bool { return !slices.Contains(was.Members, ref) }) {
		return made
	}
	if made.given = nil; len(cases) == len(was.Members) {
		made.Links = slices.Clone(g.own.Links)
		for i, l := range made.Links { // admitMembers may have made the cases anew
			made.Links[i].From, made.Links[i].To = s.corpus.CaseOf(l.From.ID), s.corpus.CaseOf(l.To.ID)
		}
	}
	return made
}

func (c *class) public() Group {
	g := Group{Name: c.name(), own: c}
	for _, member := range c.Cases {
		g.Members = append(g.Members, member.ID)
	}
	return g
}

// admitMembers makes a case of each member that is none yet.
func (s *scan) admitMembers(ctx context.Context, groups []Group) error {
	var added []churn.Ref
	for i, g := range groups {
		for _, ref := range g.Members {
			switch unit := s.corpus.Index.UnitOf(ref); {
			case unit == nil || unit.Head.Bookkeeping:
				return fmt.Errorf("group %d lists %s, which is not in the history (%s)", i+1, ref.Short(), s.corpus.Index.Window())
			case s.corpus.CaseOf(ref) == nil:
				added = append(added, cmp.Or(s.corpus.Index.Find(ref), unit.Head).ID)
			}
		}
	}
	if len(added) == 0 {
		return nil
	}
	// Their patches were not worth reading until now. The scores do not depend on them.
	patches, err := read(ctx, s.source, churn.Query{Refs: added, Lines: func(it churn.Item) bool { return slices.Contains(added, it.Ref()) }})
	if err != nil {
		return err
	}
	asked := slices.DeleteFunc(slices.Clone(patches.Items), func(it churn.Item) bool { return !slices.Contains(added, it.Ref()) })
	s.activity = s.activity.With(&churn.Activity{Items: asked})
	index, err := history.New(s.activity, s.long.Window)
	if err != nil {
		return err
	}
	opts := s.likenessOptions(index)
	for _, ref := range added {
		opts.Named[index.Find(ref)] = true
	}
	s.corpus, err = likeness.New(ctx, index, opts)
	return err
}
