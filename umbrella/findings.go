package umbrella

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/text"
)

func claim(grade Grade, sources []*symptom, format string, args ...any) Claim {
	c := Claim{Grade: grade, Text: fmt.Sprintf(format, args...), Citations: []Citation{}}
	for _, source := range sources {
		c.Citations = append(c.Citations, Citation{ID: source.ref.String()})
	}
	return c
}

// maxOfAKind keeps the root cause short enough to read.
const maxOfAKind = 3

// understand states what the evidence shows and how many causes it suggests, and
// then hears the analyst and the caller.
func (c *class) understand(ctx context.Context, report *cluster.Report) (err error) {
	if c.trial, err = c.trySignature(report.History); err != nil {
		return err
	}
	c.learnEdit(ctx)
	c.owning = c.findOwners()
	c.findings = slices.Concat(c.editFindings(), c.placeFindings(), c.explanations(), c.relapses(), c.originFindings(ctx))
	c.causes, c.cause = c.hypothesis()
	if c.opts.Analyst != nil {
		if err := c.consult(ctx); err != nil {
			return err
		}
	}
	if strings.TrimSpace(c.opts.RootCause) != "" {
		c.state(c.opts.RootCause)
	}
	return nil
}

// focus returns the function that half or more of the fixes changed, if it is still there.
func (c *class) focus() (spot, bool) {
	for _, f := range c.functions {
		if 2*len(f.fixes) >= len(c.fixes) && c.today.has(f.place) {
			return f, true
		}
	}
	return spot{}, false
}

func (c *class) placeFindings() []Claim {
	if f, found := c.focus(); found && c.shared == nil {
		return []Claim{claim(Pattern, f.fixes, "%s was changed by %s.", c.place(f.place), c.names(f.fixes))}
	}
	return nil
}

// relapses are the signs that a fix did not hold.
func (c *class) relapses() (found []Claim) {
	// An edit that is made at many places passes over earlier fixes' lines by the way.
	undone := where(c.rewrites, func(r rewrite) bool { return r.later.revert || r.earlier.fix && c.shared == nil })
	slices.SortStableFunc(undone, func(a, b rewrite) int { return len(b.lines) - len(a.lines) })
	for _, r := range first(undone, 2) {
		verb := "rewrote"
		if r.later.revert {
			verb = "reverted"
		}
		const readable = 100
		longest := slices.MaxFunc(r.lines, func(a, b string) int { return min(len(a), readable) - min(len(b), readable) })
		found = append(found, claim(Fact, []*symptom{r.later, r.earlier}, "%s %s %s that %s had added to %s, such as %s.",
			c.nameOf(r.later), verb, text.Plural(len(r.lines), "line"), c.nameOf(r.earlier), c.code(r.path), c.code(longest)))
	}
	if reopened := where(c.symptoms, func(s *symptom) bool { return s.reopens > 0 }); len(reopened) > 0 {
		found = append(found, claim(Fact, reopened, "%s came back after being closed.", c.names(reopened)))
	}
	return found
}

// hypothesis says no more than the diffs bear out.
func (c *class) hypothesis() (Causes, Claim) {
	groups := c.groups()
	reopens, reverts := c.cameBack()
	apart := len(groups) > 1 && len(c.unread()) == 0
	f, focused := c.focus()
	// A few strays beside a large group are no cause of their own.
	large := where(groups, func(g []*symptom) bool { return len(g) > 1 && 3*len(g) >= len(groups[0]) })
	switch {
	case apart && len(large) > 1:
		return TwoCauses, claim(Hypothesis, nil, "There is more than one cause, as no code, citation or wording ties these groups to each other: %s.",
			strings.Join(mapped(first(large, maxOfAKind), c.names), "; "))
	case apart && len(groups[0]) == 1 && reopens+reverts == 0:
		return NoCommonCause, claim(Hypothesis, nil, "These bugs are unrelated.")
	case c.shared != nil:
		return OneCause, claim(Hypothesis, nil, "Nothing stops code from being written in the old form, so that edit is made one failure at a time.")
	case focused:
		return OneCause, claim(Hypothesis, nil, "Each fix handles one case of a rule that %s does not keep.", c.code(f.function))
	}
	return OneCause, claim(Hypothesis, nil, "These have one cause, which the diffs do not show.")
}

// groups parts the changes by what ties them, the largest group first. A shared
// file, symptom or label ties nothing.
func (c *class) groups() [][]*symptom {
	group := map[*symptom]*[]*symptom{}
	for _, s := range c.symptoms {
		group[s] = &[]*symptom{s}
	}
	tie := func(members ...*symptom) {
		members = where(members, func(s *symptom) bool { return s != nil })
		for _, s := range members {
			if into, from := group[members[0]], group[s]; into != from {
				for _, moved := range *from {
					group[moved], *into = into, append(*into, moved)
				}
			}
		}
	}
	for _, s := range c.symptoms {
		tie(append([]*symptom{s.copyOf, s}, s.citedBy...)...)
	}
	for _, f := range c.functions {
		tie(f.fixes...)
	}
	for _, r := range c.rewrites {
		tie(r.earlier, r.later)
	}
	if c.shared != nil {
		tie(c.shared.fixes...)
	}
	for _, link := range c.cluster.Links {
		if link.Basis != cluster.Likeness {
			tie(c.symptomOf(link.Earlier), c.symptomOf(link.Later))
		}
	}
	// The report gives no links among prior members, which the scan tied all the same.
	tie(where(c.symptoms, func(s *symptom) bool { return s.at.Before(c.window.Start) })...)
	var groups [][]*symptom
	for _, members := range distinct(mapped(c.symptoms, func(s *symptom) *[]*symptom { return group[s] })) {
		if changes := where(*members, func(s *symptom) bool { return s.landed && s.grouped }); len(changes) > 0 {
			groups = append(groups, changes)
		}
	}
	slices.SortStableFunc(groups, func(a, b []*symptom) int { return len(b) - len(a) })
	return groups
}

// unread returns the changes whose lines the source did not give.
func (c *class) unread() []*symptom {
	return where(c.symptoms, func(s *symptom) bool {
		for _, entry := range s.entries {
			if len(entry.Hunks) > 0 {
				return false
			}
		}
		return s.landed
	})
}
