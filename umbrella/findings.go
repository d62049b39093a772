package umbrella

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/history"
)

func claim(grade Grade, sources []*symptom, format string, args ...any) Claim {
	return Claim{grade, fmt.Sprintf(format, args...), mapped(sources, func(s *symptom) Citation { return Citation{ID: s.ref.String()} })}
}

// maxOfAKind keeps the root cause short enough to read.
const maxOfAKind = 3

// understand states what the evidence shows and how many causes it suggests, and
// then hears the analyst and the caller.
func (c *class) understand(ctx context.Context) error {
	c.learnEdit(ctx)
	c.findTargets()
	c.findOwners()
	c.findTest()
	rewritten := rewrites(c.Symptoms)
	c.Findings = slices.Concat(c.pattern(), c.explanations(), c.relapses(rewritten), c.originFindings(ctx))
	c.Causes, c.Cause = c.hypothesis(len(rewritten) > 0)
	if c.Options.Analyst != nil {
		if err := c.consult(ctx); err != nil {
			return err
		}
	}
	if strings.TrimSpace(c.Options.RootCause) != "" {
		c.state(c.Options.RootCause)
	}
	return nil
}

// pattern is the shared edit, or else the function that most fixes changed.
func (c *class) pattern() []Claim {
	switch {
	case c.Shared != nil:
		found := claim(Pattern, c.Shared.Makers, "%d of the %d changes %s (%s), such as:\n%s",
			len(c.Shared.Makers), len(c.changes()), c.prose(c.Shared.Summary, maxQuote), c.names(c.Shared.Makers), c.fence("diff", c.Shared.Diff()))
		if c.Options.Code != nil && c.Shared.Search != "" && len(c.Sites) == 0 {
			found.Text += "\nNo place was found that still lacks it."
		}
		return []Claim{found}
	case c.Focused != nil:
		return []Claim{claim(Pattern, c.Focused, "%s was changed by %s.", c.place(c.Focus), c.names(c.Focused))}
	}
	return nil
}

// relapses are the signs that a fix did not hold.
func (c *class) relapses(rewritten []*rewrite) (found []Claim) {
	// An edit that is made at many places passes over earlier fixes' lines by the way.
	tells := func(r *rewrite) bool { return r.example != "" && (r.later.revert || r.earlier.fix && c.Shared == nil) }
	for _, r := range first(where(rewritten, tells), 2) {
		verb := "rewrote"
		if r.later.revert {
			verb = "reverted"
		}
		found = append(found, claim(Fact, []*symptom{r.later, r.earlier}, "%s %s %s that %s had added, such as %s.",
			c.name(r.later), verb, english.Plural(r.lines, "line"), c.name(r.earlier), c.code(r.example)))
	}
	if reopened := where(c.Symptoms, func(s *symptom) bool { return s.Reopens > 0 }); len(reopened) > 0 {
		found = append(found, claim(Fact, reopened, "%s came back after being closed.", c.names(reopened)))
	}
	return found
}

// hypothesis says no more than the diffs bear out. The scan parts two causes
// that it can tell apart, so only an analyst finds two in one class.
func (c *class) hypothesis(rewritten bool) (Causes, Claim) {
	switch {
	case c.Shared != nil && c.areFew(c.Shared.Makers):
		return OneCause, claim(Hypothesis, nil, "Nothing stops code from being written without that edit. That explains only part of the class, as the other %d changes do not make that edit.",
			len(c.changes())-len(c.Shared.Makers))
	case c.Shared != nil:
		return OneCause, claim(Hypothesis, nil, "Nothing stops code from being written without that edit, so it is made one failure at a time.")
	case c.Focused != nil:
		return OneCause, claim(Hypothesis, nil, "Each fix handles one case of a rule that %s does not keep.", c.code(c.Focus.Function))
	case rewritten, c.isTied():
	case len(c.changes()) > 1 && len(c.unread()) == 0:
		return NoCommonCause, claim(Hypothesis, nil, "These bugs are unrelated.")
	}
	return OneCause, claim(Hypothesis, nil, "These may share a cause, but none was found.")
}

// isTied reports whether members have more in common than a file, a symptom or a label.
func (c *class) isTied() bool {
	// The report gives no links among prior members, which the scan tied all the same.
	return c.reopens+c.Reverts+len(c.Cluster.Prior) > 0 ||
		slices.ContainsFunc(c.Symptoms, func(s *symptom) bool { return len(s.CitedBy) > 0 }) ||
		slices.ContainsFunc(c.Cluster.Links, func(link cluster.Link) bool { return link.Basis != cluster.Likeness })
}

// unread returns the changes whose lines the source did not give.
func (c *class) unread() []*symptom {
	return where(c.Symptoms, func(s *symptom) bool {
		return s.landed && !slices.ContainsFunc(s.entries, func(e *history.Entry) bool { return len(e.Hunks) > 0 })
	})
}
