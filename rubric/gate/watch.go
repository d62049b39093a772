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

// A watch is one run's work for a Monitor.
type watch struct {
	*run
	figures   *Monitoring
	closed    bool // the window had ended before the tickets were read
	reversals map[pattern][]ruling

	coordinator *view
	state       *coordination // as coordinator shows it
	claim       string        // the ID of this run's claim, once it has made one
}

// startWatch returns nil if there is nothing to report, yet or any more.
func (r *run) startWatch(ctx context.Context) *watch {
	if r.Monitor == nil || r.now().Before(r.Monitor.Start) {
		return nil
	}
	w := &watch{run: r, reversals: map[pattern][]ruling{}}
	if err := w.refresh(ctx); err != nil || w.state.finalized {
		r.digest.fail(r.Monitor.Ticket, err)
		return nil
	}
	w.closed = !w.coordinator.now.Before(r.Monitor.End)
	w.figures = &Monitoring{
		Start: r.Monitor.Start.UTC(), End: r.Monitor.End.UTC(), Threshold: Provisional, Patterns: []Amendment{},
		ContractAccepted: []string{}, ContractRejected: []string{}, ContractReversed: []string{},
	}
	for _, rule := range r.Monitor.Rules {
		w.figures.Rules = append(w.figures.Rules, RuleCount{Rule: rule})
	}
	return w
}

func (w *watch) count(rulings []ruling) {
	f := w.figures
	for _, c := range rulings {
		if c.Mode != rubric.Enforce || c.At.Before(f.Start) || !c.At.Before(f.End) {
			continue
		}
		f.Gated++
		w.countRules(c)
		switch c.contract {
		case rubric.ContractAccepted:
			f.ContractAccepted = append(f.ContractAccepted, c.ticket)
		case rubric.ContractRejected:
			f.ContractRejected = append(f.ContractRejected, c.ticket)
		default:
			continue
		}
		if !c.overruled() {
			continue
		}
		f.ContractReversed = append(f.ContractReversed, c.ticket)
		// A plan that was rejected on other grounds says nothing of the exception.
		if (c.contract == rubric.ContractAccepted) == (c.Verdict == rubric.Approve) {
			p := pattern{rule: "B8", verdict: c.Verdict, harness: true}
			w.reversals[p] = append(w.reversals[p], c)
		}
	}
}

func (w *watch) countRules(c ruling) {
	bounced := false
	for i := range w.figures.Rules {
		count := &w.figures.Rules[i]
		watched := func(id string) bool { return strings.EqualFold(id, count.Rule) }
		switch {
		case c.Disposition == rubric.AmendAndResubmit && slices.ContainsFunc(c.StatementMissing, watched):
			count.StatementMissing++
			bounced = true
		case c.Disposition == rubric.SubstantiveReject && slices.ContainsFunc(c.Substantive, watched):
			count.Substantive++
			if c.overruled() && (c.contract != rubric.ContractRejected || !watched("B8")) {
				p := pattern{rule: count.Rule, verdict: c.Verdict, class: c.class}
				w.reversals[p] = append(w.reversals[p], c)
			}
		}
	}
	if bounced {
		w.figures.Bounced++
	}
}

// conclude settles the figures, and writes what is due.
func (w *watch) conclude(ctx context.Context, unread int) error {
	f := w.figures
	w.digest.Monitoring, f.Unread = f, unread
	if f.Gated > 0 {
		rate := float64(f.Bounced) / float64(f.Gated)
		f.Rate = &rate
	}
	final := w.closed && unread == 0
	if final {
		f.Threshold = Pass
		if f.Rate != nil && *f.Rate > w.Monitor.Threshold {
			f.Threshold = Breached
		}
	}
	// After the window, only the run that wins the claim writes.
	if err := w.propose(ctx, w.Mode == rubric.Enforce && !w.closed); err != nil || !final || w.Mode != rubric.Enforce {
		return err
	}
	return w.finalize(ctx)
}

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
	return b.String() + amendmentClose
}
