package moves

import (
	"cmp"
	"slices"
)

// A home is a declaration and its file.
type home struct {
	*statement
	file *file
}

// followMoves puts the old form of each function that moved, in its file or to
// another, beside the new one. What changed on the way is then an edit like any other.
func (c *change) followMoves() {
	gone, added := map[string][]home{}, map[string][]home{}
	var names []string
	for _, f := range c.files {
		for _, s := range f.before.all {
			if name := s.wholeDeclaration(); name != "" && f.role == tests {
				gone[name], names = append(gone[name], home{s, f}), append(names, name)
			}
		}
		for _, s := range f.after.all {
			if name := s.wholeDeclaration(); name != "" && f.role == tests {
				added[name] = append(added[name], home{s, f})
			}
		}
	}
	for _, name := range names {
		if len(gone[name]) != 1 || len(added[name]) != 1 {
			continue
		}
		from, to := gone[name][0], added[name][0]
		if !from.moved && (from.file != to.file || distance(from.statement, to.statement) > nearby) && c.follow(from, to) {
			to.moved = true
		}
	}
	for _, f := range c.files {
		f.before.all = slices.DeleteFunc(f.before.all, func(s *statement) bool { return s.moved })
		f.before.all = append(f.before.all, f.arrived...)
		slices.SortStableFunc(f.before.all, func(a, b *statement) int { return cmp.Compare(a.at, b.at) })
	}
}

// wholeDeclaration returns the name that s declares, if the diff adds or removes
// all of it.
func (s *statement) wholeDeclaration() string {
	isKept := func(c *statement) bool { return c.changedLine() == nil }
	if len(s.children) == 0 || isKept(s) || !s.is(declares|declaresTest) || s.holds(isKept) {
		return ""
	}
	return s.declaredName()
}

// follow numbers the statements of from by the lines of to, unless the two have
// less than half in common.
func (c *change) follow(from, to home) bool {
	before, after := from.withBlocks(), to.withBlocks()
	ats, shared := make([]int, len(before)), 0
	at, rest := to.at, after
	for i, old := range before {
		ats[i] = at
		if j := slices.IndexFunc(rest[:min(len(rest), maxNeighbours)], func(s *statement) bool { return s.text == old.text }); j >= 0 {
			ats[i], at, rest, shared = rest[j].at, rest[j].at+1, rest[j+1:], shared+1
		}
	}
	if 2*shared < len(before) {
		return false
	}
	for i, old := range before {
		old.at, old.moved = ats[i], true
		for _, t := range old.Tokens {
			c.origins[t.Line] = from.file.File
		}
	}
	to.file.arrived = append(to.file.arrived, before...)
	return true
}

// withBlocks returns s and all the statements in its blocks, in order.
func (s *statement) withBlocks() (all []*statement) {
	s.isOrHolds(func(c *statement) bool {
		all = append(all, c)
		return false
	})
	return all
}
