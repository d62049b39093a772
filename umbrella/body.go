package umbrella

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
)

// maxListed is the length of a list, unless the body must be shorter.
const maxListed = 40

func (c *class) title() string { return "Umbrella: " + c.plain(c.name, maxQuote) }

// issue writes the umbrella, shortening its lists until it fits, and reads its
// own signature back.
func (c *class) issue() (*Issue, error) {
	if err := c.rate(); err != nil {
		return nil, err
	}
	if err := c.fillForm(); err != nil {
		return nil, err
	}
	if why := c.unclearValue(); why != "" {
		c.warnings = append(c.warnings, "a sanity check is advised, as "+why)
	}
	issue := &Issue{Repo: c.repo, Title: c.title()}
	issue.Labels, issue.Fields = c.labelsAndFields()
	for limit := maxListed; ; limit /= 2 {
		// Bytes are counted, to be safe however GitHub counts characters.
		if issue.Body = c.body(limit); len(issue.Body) <= maxBody {
			break
		}
		if limit == 1 {
			return nil, fmt.Errorf("a cluster of %d items does not fit in one issue: scan a shorter window", len(c.symptoms))
		}
	}
	sig, err := issue.check()
	if err == nil && sig.String() != c.published.String() {
		err = errors.New("its signature reads back differently")
	}
	if err != nil {
		return nil, fmt.Errorf("check the draft: %w", err)
	}
	return issue, nil
}

func (c *class) body(limit int) string {
	sections := []string{
		"# Umbrella: " + c.prose(c.name, maxQuote) + "\n",
		c.overview(),
		"## Root cause\n\n" + claimList(c.claims()),
		"## Symptoms this explains\n\n" + c.symptomList(limit),
		"## Remediation — fix the invariant, not the call sites\n\n" + bullets(mapped(c.tasks(c.fixes, limit), task.String), maxListed),
		c.prioritySection() + c.sanityCheck(),
		"## Not in scope\n\n" + c.outOfScope(limit),
		c.form,
		"## Evidence and confidence\n\n" + c.confidence(limit),
		"## CI churn — SOP status\n\n" + c.ciSection(),
		"### Cluster signature — re-scored by radar on every run\n\n" + c.published.String(),
	}
	return strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n")
}

// claims are in the order of reading, with the cause first.
func (c *class) claims() []Claim { return append([]Claim{c.cause}, c.findings...) }

func claimList(claims []Claim) string {
	return bullets(mapped(claims, func(k Claim) string {
		return fmt.Sprintf("**%s:** %s", k.Grade, strings.ReplaceAll(k.Text, "\n", "\n  "))
	}), len(claims))
}

// symptomList gives the newest members, oldest first.
func (c *class) symptomList(limit int) string {
	earlier := max(0, len(c.symptoms)-limit)
	lines := mapped(c.symptoms[earlier:], c.symptomLine)
	if earlier > 0 {
		lines = append(lines, fmt.Sprintf("and %d earlier", earlier))
	}
	return bullets(lines, len(lines))
}

func (c *class) symptomLine(s *symptom) string {
	notes := []string{s.role() + " of " + date(s.at)}
	if len(s.files) > 0 {
		notes[0] += " in " + c.code(s.files[0])
	}
	if len(s.files) > 1 {
		notes[0] += fmt.Sprintf(" and %d more", len(s.files)-1)
	}
	if s.copyOf != nil {
		notes = append(notes, "the same lines as "+c.nameOf(s.copyOf))
	}
	if c.shared != nil && slices.Contains(c.shared.fixes, s) {
		notes = append(notes, "makes the shared edit")
	}
	if len(s.citedBy) > 0 {
		notes = append(notes, "cited by "+c.names(s.citedBy))
	}
	if s.reopens > 0 {
		notes = append(notes, "reopened "+english.Plural(s.reopens, "time"))
	}
	if s.open {
		notes = append(notes, "still open")
	}
	if !s.grouped {
		notes = append(notes, "only matches the signature")
	}
	return fmt.Sprintf("%s %s — %s", c.fullName(s), c.heading(s), strings.Join(notes, "; "))
}

func (c *class) outOfScope(limit int) string {
	var lines []string
	for _, item := range c.neighbours {
		lines = append(lines, fmt.Sprintf("%s %s — another class, which shares a file with this one", item.Ref(), c.text(item.Title)))
	}
	listed := map[*history.Unit]bool{}
	for _, m := range c.cluster.Adjacent {
		entry := c.index.Find(m.ID)
		isBug := m.Kind == churn.Issue || entry.Change() != text.Other
		change := entry.Root().Unit // a backport is one with its original
		if !isBug || listed[change] || c.exhibitOf(m.ID) != nil {
			continue
		}
		listed[change] = true
		why := series(m.Matches, func(match signature.Match) string { return c.code(match.Value) })
		lines = append(lines, fmt.Sprintf("%s %s — shares only %s", c.text(m.ID.Short()), c.prose(m.Title, maxQuote), why))
	}
	if len(lines) == 0 {
		return "No other fix or report in the window shares a signal with this class.\n"
	}
	return bullets(lines, min(limit, maxBrief))
}

func (c *class) sanityCheck() string {
	why := c.unclearValue()
	if why == "" {
		return ""
	}
	return "\n**Sanity-check this before scheduling it:** " + why + ". Churn shows what it has cost, and not that the repair is needed.\n"
}

func (c *class) confidence(limit int) string {
	lines := []string{fmt.Sprintf("Churn score %s (%s)", c.score(), c.cluster.Signals), c.trial}
	if c.compared && c.shared == nil {
		lines = append(lines, "No shared edit runs through the fixes, so there are no sites to list.")
	}
	if c.cluster.Radar != "" {
		lines = append(lines, "class "+c.text(c.cluster.Radar))
	}
	unverified := "nothing"
	if doubts := c.uncertainties(forReaders); len(doubts) > 0 {
		unverified = "\n  " + strings.ReplaceAll(strings.TrimSpace(bullets(mapped(doubts, func(s string) string { return c.prose(s, 2*maxQuote) }), limit)), "\n", "\n  ")
	}
	lines = append(lines, strings.Replace("What I could not verify: "+unverified, ": \n", ":\n", 1), "Generated by whack-a-mole "+c.cluster.Signature.Run)
	return bullets(lines, len(lines))
}

// uncertainties are plain text.
func (c *class) uncertainties(describe func(churn.Gap) string) (all []string) {
	if !c.confirmed() {
		all = append(all, "the root cause: no code was run, and no symptom was traced from its trigger")
	}
	all = append(all, c.doubts...)
	if unread := c.unread(); len(unread) > 0 {
		all = append(all, "the changed lines of "+series(unread, shortName)+", which the scan did not read")
	}
	if !c.index.Activity().Measured(churn.Issues) {
		all = append(all, "issues, reopens and comments, as only commits were read")
	}
	switch {
	case c.opts.Files == nil && c.opts.Triage == nil:
		all = append(all, "the ranking system, as neither the repository's files nor its labels were read")
	case c.opts.Files == nil:
		all = append(all, "governance documents and issue templates, which were not read")
	case c.opts.Triage == nil:
		all = append(all, "labels and project fields, which were not read")
	}
	for _, gap := range c.gaps() {
		all = append(all, describe(gap))
	}
	return all
}

// refused reports a gap whose reason is a server's raw answer. That helps who
// runs the scan, and tells the issue's readers nothing.
func refused(gap churn.Gap) bool { return strings.Contains(gap.Why, "GitHub answered ") }

// forReaders words a gap for the issue's body.
func forReaders(gap churn.Gap) string {
	if !refused(gap) {
		return gap.What + ": " + gap.Why
	}
	if gap.What == "." {
		gap.What = "the repository's files"
	}
	return gap.What + ", which could not be read"
}

func (c *class) gaps() []churn.Gap {
	gaps := slices.Concat(c.index.Activity().Gaps, c.system.Gaps)
	if c.opts.Triage != nil {
		gaps = append(gaps, c.opts.Triage.Gaps...)
	}
	return gaps
}

func (c *class) ciSection() string {
	if c.opts.CI == nil {
		return "- SOP: unavailable\n- Triggers E1–E8: unavailable, as CI was not read\n"
	}
	ci := *c.opts.CI
	gaps := first(ci.Gaps, maxInline)
	ci.Triggers, ci.Gaps = slices.Clone(ci.Triggers), slices.DeleteFunc(slices.Clone(gaps), refused)
	quoted := []*string{&ci.Lane, &ci.Playbook.Where}
	for i := range ci.Triggers {
		quoted = append(quoted, &ci.Triggers[i].Value)
	}
	for i := range ci.Gaps {
		quoted = append(quoted, &ci.Gaps[i].What, &ci.Gaps[i].Why)
	}
	for _, s := range quoted {
		*s = c.plain(*s, 2*maxQuote)
	}
	list, table, _ := strings.Cut(ci.Markdown(), "\n\n")
	for _, gap := range gaps {
		if refused(gap) {
			list += "\n- Could not be read: " + c.prose(gap.What, 2*maxQuote)
		}
	}
	return list + "\n\n" + table
}
