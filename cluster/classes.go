package cluster

import (
	"context"
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/signature"
)

// A Class is a group of fixes and bug reports, as a scan forms it, with no signature and no score.
type Class struct {
	Name string
	// Area says that it may be only a busy place, or a feature that is being finished.
	Area bool
	// Items are all of its issues, pull requests and commits.
	Items []churn.Ref
	// Fixes has one member for each separate attempt, oldest first.
	Fixes []signature.Member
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
		attempts := attemptsOf(g.Cases)
		if len(attempts) < max(fixes, 1) {
			continue
		}
		c := &class{Group: g, thread: m.corpus.Thread(g.Cases)}
		classes = append(classes, Class{Name: c.name(), Area: c.isArea(m.corpus), Items: ids(listedOf(g.Cases)), Fixes: attempts})
	}
	return classes, nil
}

// Fixes returns one member for each separate attempt among the items of a class, oldest first.
func (m *Memory) Fixes(class []churn.Ref) []signature.Member { return attemptsOf(m.cases(class)) }

func attemptsOf(cases []*likeness.Case) []signature.Member {
	fixes := []signature.Member{}
	for _, c := range likeness.Attempts(cases) {
		fixes = append(fixes, priorOf(c))
	}
	return fixes
}
