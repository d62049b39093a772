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
	c.findings = slices.Concat(c.editFindings(), c.focusFindings(), c.explanations(), c.relapses(), c.originFindings(ctx))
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

func (c *class) focusFindings() []Claim {
	if c.focused == nil || c.shared != nil {
		return nil
	}
	return []Claim{claim(Pattern, c.focused, "%s was changed by %s.", c.place(c.focus), c.names(c.focused))}
}

// relapses are the signs that a fix did not hold.
func (c *class) relapses() (found []Claim) {
	// An edit that is made at many places passes over earlier fixes' lines by the way.
	for _, r := range first(where(c.rewrites, func(r *rewrite) bool { return r.later.revert || r.earlier.fix && c.shared == nil }), 2) {
		verb := "rewrote"
		if r.later.revert {
			verb = "reverted"
		}
		found = append(found, claim(Fact, []*symptom{r.later, r.earlier}, "%s %s %s that %s had added, such as %s.",
			c.nameOf(r.later), verb, english.Plural(len(r.lines), "line"), c.nameOf(r.earlier), c.code(r.lines[0])))
	}
	if reopened := where(c.symptoms, func(s *symptom) bool { return s.reopens > 0 }); len(reopened) > 0 {
		found = append(found, claim(Fact, reopened, "%s came back after being closed.", c.names(reopened)))
	}
	return found
}

// hypothesis says no more than the diffs bear out. The scan parts two causes
// that it can tell apart, so only an analyst finds two in one class.
func (c *class) hypothesis() (Causes, Claim) {
	switch {
	case c.shared != nil:
		return OneCause, claim(Hypothesis, nil, "Nothing stops code from being written in the old form, so that edit is made one failure at a time.")
	case c.focused != nil:
		return OneCause, claim(Hypothesis, nil, "Each fix handles one case of a rule that %s does not keep.", c.code(c.focus.function))
	case len(c.changes()) > 1 && len(c.unread()) == 0 && !c.isTied():
		return NoCommonCause, claim(Hypothesis, nil, "These bugs are unrelated.")
	}
	return OneCause, claim(Hypothesis, nil, "These have one cause, which the diffs do not show.")
}

// isTied reports whether members have more in common than a file, a symptom or a label.
func (c *class) isTied() bool {
	reopens, reverts := c.cameBack()
	// The report gives no links among prior members, which the scan tied all the same.
	return reopens+reverts+len(c.rewrites)+len(c.cluster.Prior) > 0 ||
		slices.ContainsFunc(c.symptoms, func(s *symptom) bool { return len(s.citedBy) > 0 }) ||
		slices.ContainsFunc(c.cluster.Links, func(link cluster.Link) bool { return link.Basis != cluster.Likeness })
}

// unread returns the changes whose lines the source did not give.
func (c *class) unread() []*symptom {
	return where(c.symptoms, func(s *symptom) bool {
		return s.landed && !slices.ContainsFunc(s.entries, func(e *history.Entry) bool { return len(e.Hunks) > 0 })
	})
}
