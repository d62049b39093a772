package cluster

import (
	"context"
	"slices"
	"sync"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/signature"
)

// A Class is a group of fixes and bug reports, as a scan forms it, with no signature and no score.
type Class struct {
	// Items are all of its issues, pull requests and commits.
	Items []churn.Ref
	// Fixes has one member for each separate attempt, oldest first.
	Fixes []signature.Member

	threaded func() *class
}

// Name works out the name that a scan would give the class. It is empty unless a [Memory] formed the class.
func (c Class) Name() string {
	if c.threaded == nil {
		return ""
	}
	return c.threaded().name()
}

// Classes returns the classes that were fixed at least that often. The items in
// without, and all that landed as part of them, are in none.
func (m *Memory) Classes(ctx context.Context, fixes int, without []churn.Ref) ([]Class, error) {
	groups, err := m.corpus.Groups(ctx)
	if err != nil {
		return nil, err
	}
	var classes []Class
	left := m.cases(without)
	for _, g := range groups {
		g.Cases = slices.DeleteFunc(g.Cases, func(c *likeness.Case) bool { return slices.Contains(left, c) })
		if len(likeness.Attempts(g.Cases)) >= max(fixes, 1) {
			classes = append(classes, m.classOf(g))
		}
	}
	return classes, nil
}

// Around forms the class around a fix, of the earlier ones that are like it and like each other.
// The suspect is firm if they are that many, and few commits before it had such a class.
// It reports false if no two are like it.
func (m *Memory) Around(item churn.Ref, fixes int) (Class, Suspect, bool) {
	c := m.corpus.CaseOf(item)
	if c == nil {
		return Class{}, Suspect{}, false
	}
	cases, pull := m.corpus.Gather(c, fixes)
	suspect, isLike := m.belongs(c, cases)
	if len(cases) < 2 || !isLike {
		return Class{}, Suspect{}, false
	}
	suspect.Firm = m.corpus.StandsOut(c, fixes, pull)
	return m.classOf(m.corpus.GroupOf(cases)), suspect, true
}

func (m *Memory) classOf(g *likeness.Group) Class {
	threaded := sync.OnceValue(func() *class { return &class{Group: g, thread: m.corpus.Thread(g.Cases)} })
	c := &class{Group: g}
	if slices.ContainsFunc(g.Cases, func(member *likeness.Case) bool { return len(member.Parts) > 1 }) {
		c = threaded() // the thread tells which of a member's commits are of the class
	}
	return Class{Items: ids(c.listed(g.Cases)), Fixes: c.attempts(), threaded: threaded}
}

// Fixes returns one member for each separate attempt among the items of a class, oldest first.
func (m *Memory) Fixes(items []churn.Ref) []signature.Member {
	c := &class{Group: &likeness.Group{Cases: m.cases(items)}}
	return c.attempts()
}

func (c *class) attempts() []signature.Member {
	fixes := []signature.Member{}
	for _, member := range likeness.Attempts(c.Cases) {
		fixes = append(fixes, priorOf(member, c.lead(member)))
	}
	return fixes
}
