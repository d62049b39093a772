package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/rubric"
)

// Text returns the digest for a terminal. Its wording may change.
func (d *Digest) Text() string { return d.render(escape.Line) }

// Markdown returns the digest for a chat or a CI summary. Its wording may change.
func (d *Digest) Markdown() string { return d.render(escape.Markdown) }

// render writes outside text through inert.
func (d *Digest) render(inert func(string) string) string {
	var parts []string
	section := func(heading string, items []string) {
		list := lines(items, func(item string) string { return "- " + inert(item) + "\n" })
		parts = append(parts, heading+"\n"+strings.Join(list, ""))
	}
	ifAny := func(heading string, items []string) {
		if len(items) > 0 {
			section(fmt.Sprintf("%s: %d", heading, len(items)), items)
		}
	}
	section(d.headline(), lines(d.Reviewed, Review.line))
	ifAny("Rules cited", lines(d.Rules, func(c RuleCount) string {
		return fmt.Sprintf("%s: %d substantive, %d statement-missing", c.Rule, c.Substantive, c.StatementMissing)
	}))
	ifAny("Released", d.Released)
	ifAny("Skipped", lines(d.Skipped, Outcome.line))
	overruled := slices.DeleteFunc(slices.Clone(d.Agreement.Decisions), func(d Decision) bool { return d.Agreed })
	section(d.Agreement.headline(), lines(overruled, func(d Decision) string {
		return fmt.Sprintf("%s: the verdict was %s, and a person chose %s", d.ID, d.Verdict, d.State)
	}))
	if b := d.Benchmark; b != nil {
		section(fmt.Sprintf("Benchmark: %d of %d verdicts right (wrong approvals %d, wrong rejections %d)", b.Right, b.Plans, b.WrongApprovals, b.WrongRejections),
			lines(b.Misses, Outcome.line))
	}
	ifAny("Amendment proposals drafted", lines(d.Amendments, Amendment.address))
	if d.Monitoring != nil {
		parts = append(parts, d.Monitoring.render(inert))
	}
	ifAny("Failed", lines(d.Failures, Outcome.line))
	ifAny("Warnings", d.Warnings)
	return strings.Join(parts, "\n")
}

func lines[T any](items []T, line func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = line(item)
	}
	return all
}

func (d *Digest) headline() string {
	verdicts := map[rubric.Verdict]int{}
	for _, r := range d.Reviewed {
		verdicts[r.Result.Verdict]++
	}
	return fmt.Sprintf("Reviewed in %s mode: %d (approve %d, reject %d, needs-human %d)",
		d.Mode, len(d.Reviewed), verdicts[rubric.Approve], verdicts[rubric.Reject], verdicts[rubric.NeedsHuman])
}

func (r Review) line() string {
	line := fmt.Sprintf("%s: %s", r.ID, r.Result.Verdict)
	cited := r.Result.Classes
	if r.Result.Verdict != rubric.Approve {
		cited = lines(r.Result.Findings, func(f rubric.Finding) string { return f.Rule })
		cited = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(cited))), func(id string) bool { return id == "" })
	}
	if r.Result.Disposition == rubric.SecondReject {
		line += " after a second reject"
	}
	if len(cited) > 0 {
		line += " (" + strings.Join(cited, ", ") + ")"
	}
	if r.Title != "" {
		const maxTitle = 80
		line += " — " + escape.Shorten(r.Title, maxTitle)
	}
	return strings.Join(append([]string{line}, r.PullRequests...), " ")
}

func (o Outcome) line() string { return o.ID + ": " + o.Reason }

func (a Amendment) address() string { return cmp.Or(a.URL, a.ID) }

func (a Agreement) headline() string {
	if len(a.Decisions) == 0 {
		return "Agreement with people: nothing to compare"
	}
	share := func(upheld, total int) string {
		if total == 0 {
			return "nothing to compare"
		}
		return fmt.Sprintf("%d/%d", upheld, total)
	}
	return fmt.Sprintf("Agreement with people: approve %s, reject %s", share(a.ApprovalsUpheld, a.Approvals), share(a.RejectsUpheld, a.Rejects))
}

func percent(share float64) string {
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*share), ".0") + "%"
}

func (m *Monitoring) render(inert func(string) string) string {
	perRule := func(count func(RuleCount) int) string {
		return strings.Join(lines(m.Rules, func(c RuleCount) string { return fmt.Sprintf("%s: %d", inert(c.Rule), count(c)) }), ", ")
	}
	rate := "not evaluable"
	if m.Rate != nil {
		rate = percent(*m.Rate)
	}
	action := "none"
	if m.Action != "" {
		action = inert(m.Action)
	} else if m.Threshold == Breached {
		action = "not yet taken"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "New-rule monitoring (%s..<%s):\n", stamp(m.Start), stamp(m.End))
	fmt.Fprintf(&b, "- gated plans: %d\n", m.Gated)
	fmt.Fprintf(&b, "- statement-missing amend-and-resubmit: %d — rate: %s — %s\n",
		m.Bounced, rate, perRule(func(c RuleCount) int { return c.StatementMissing }))
	fmt.Fprintf(&b, "- substantive rejects — %s\n", perRule(func(c RuleCount) int { return c.Substantive }))
	fmt.Fprintf(&b, "- harness-contract terminus watch: %d invoked — accepted: %d, laundering rejects: %d, human reversals: %d\n",
		len(m.ContractAccepted)+len(m.ContractRejected), len(m.ContractAccepted), len(m.ContractRejected), len(m.ContractReversed))
	fmt.Fprintf(&b, "- threshold: %s — %s\n", m.Threshold, action)
	fmt.Fprintf(&b, "- substantive false-reject patterns: %s\n", cmp.Or(inert(strings.Join(lines(m.Patterns, Amendment.address), ", ")), "none observed"))
	if m.Unread > 0 {
		fmt.Fprintf(&b, "- not counted, as they could not be read: %d tickets\n", m.Unread)
	}
	return b.String()
}
