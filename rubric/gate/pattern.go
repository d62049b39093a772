package gate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/rubric"
)

// A pattern is what reversed verdicts have in common.
type pattern struct {
	rule    string
	verdict rubric.Verdict
	class   string // a proxy for the mechanism
	harness bool
}

// minPattern is how many tickets make a reversal systematic.
const minPattern = 2

// propose drafts an amendment for each pattern, and posts it if asked to.
func (w *watch) propose(ctx context.Context, write bool) error {
	w.figures.Patterns = []Amendment{}
	for _, p := range slices.SortedFunc(maps.Keys(w.reversals), func(a, b pattern) int { return strings.Compare(a.id(), b.id()) }) {
		var tickets []string
		for _, c := range w.reversals[p] {
			tickets = append(tickets, c.ticket)
		}
		if tickets = slices.Compact(tickets); len(tickets) < minPattern {
			continue
		}
		proposal := Amendment{ID: w.coordinator.ID, Text: p.amendment(tickets, w.reversals[p])}
		k := w.key("pattern " + p.id())
		if posted, ok := w.coordinator.noteFor(k); ok {
			proposal.URL = posted.URL
		} else if write {
			comment, wrote, err := w.post(ctx, w.coordinator, k, proposal.Text)
			if err != nil {
				return err
			}
			if proposal.URL = comment.URL; wrote {
				w.digest.Amendments = append(w.digest.Amendments, proposal)
			}
		}
		w.figures.Patterns = append(w.figures.Patterns, proposal)
	}
	return nil
}

func (p pattern) id() string {
	return fmt.Sprintf("%s %s %s %t", p.rule, p.verdict, p.class, p.harness)
}

func (p pattern) amendment(tickets []string, rulings []ruling) string {
	var b strings.Builder
	fmt.Fprintf(&b, "AMENDMENT PROPOSAL: people overruled %s in the same way on %s.\n\nThis change would have given their answer:\n\n",
		escape.Markdown(p.rule), escape.Markdown(strings.Join(tickets, ", ")))
	switch {
	case p.verdict == rubric.Approve:
		b.WriteString("- B8: the harness-contract exception is being stretched. Send a chain that ends there to a person.\n")
	case p.harness:
		b.WriteString("- B8: accept the harness contracts that these plans name. This widens an exception, so weigh each case.\n")
	default:
		const maxExamples = 10
		for _, c := range rulings[:min(len(rulings), maxExamples)] {
			if line := c.narrow(p.rule); !strings.Contains(b.String(), line) {
				b.WriteString(line)
			}
		}
	}
	return b.String() + amendmentClose + markerLine(amendmentMarker)
}
