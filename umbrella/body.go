package umbrella

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/internal/english"
)

// This file has the figures that templates/issue.tmpl asks of a class.

// maxListed is the length of a list, unless the body must be shorter.
const maxListed = 40

func (c *class) title() string { return "Umbrella: " + c.plain(c.Name, maxQuote) }

// issue writes the umbrella, shortening its lists until it fits, and reads its
// own signature back.
func (c *class) issue() (*Issue, error) {
	if err := cmp.Or(c.rate(), c.fillForm()); err != nil {
		return nil, err
	}
	c.findNearMisses()
	if why := c.UnclearValue(); why != "" {
		c.warnings = append(c.warnings, "a sanity check is advised, as "+why)
	}
	issue := &Issue{Repo: c.Report.Repo, Title: c.title()}
	issue.Labels, issue.Fields = c.labelsAndFields()
	// Bytes are counted, to be safe however GitHub counts characters.
	for ; issue.Body == "" || len(issue.Body) > maxBody; c.Limit /= 2 {
		if c.Limit == 0 {
			return nil, fmt.Errorf("a cluster of %d items does not fit in one issue: scan a shorter window", len(c.Symptoms))
		}
		c.plan(c.Fixes)
		issue.Body = render(c.pages, "issue", c)
	}
	sig, err := issue.check()
	if err == nil && sig.String() != c.Published.String() {
		err = errors.New("its signature reads back differently")
	}
	if err = cmp.Or(c.err, err); err != nil {
		return nil, fmt.Errorf("check the draft: %w", err)
	}
	return issue, nil
}

// Census counts the members by their roles.
func (c *class) Census() []string {
	_, counts := byCount(mapped(c.Symptoms, (*symptom).Role))
	roles := where([]string{"report", "fix", "revert", "copy", "change", "proposal"}, func(role string) bool { return counts[role] > 0 })
	return mapped(roles, func(role string) string {
		return strings.Replace(english.Plural(counts[role], role), "copys", "copies", 1)
	})
}

// Costs are the three counts that tell of fixes that did not hold.
func (c *class) Costs() []string {
	cost := func(count churn.Count, noun string) string {
		if n, measured := count.Value(); measured {
			return english.Plural(n, noun)
		}
		return strings.TrimPrefix(english.Plural(0, noun), "0 ") + " not measured"
	}
	s := c.Cluster.Signals
	return []string{cost(s.Reopens, "reopen"), cost(s.Reverts, "revert"), cost(s.RepeatFixes, "repeat fix")}
}

// Incurred are the Costs above 0.
func (c *class) Incurred() []string {
	return where(c.Costs(), func(cost string) bool { return '1' <= cost[0] && cost[0] <= '9' })
}

// CountedByCommit reports more repeat fixes than the pull requests would make.
func (c *class) CountedByCommit() bool {
	n, _ := c.Cluster.Signals.RepeatFixes.Value()
	return n >= max(1, len(c.Fixes))
}

// Months gives the fixes of each month up to today's, so that a class that has gone quiet shows it.
func (c *class) Months() (months []string) {
	const month = "Jan 2006"
	if len(c.Fixes) < 2 || c.Fixes[0].At.After(c.window.End.AddDate(0, -1, 0)) {
		return nil
	}
	_, counts := byCount(mapped(c.Fixes, func(s *symptom) string { return s.At.UTC().Format(month) }))
	start := c.Fixes[0].At.UTC()
	for m := time.Date(start.Year(), start.Month(), 1, 0, 0, 0, 0, time.UTC); m.Before(c.window.End); m = m.AddDate(0, 1, 0) {
		months = append(months, fmt.Sprintf("%s %d", m.Format("Jan"), counts[m.Format(month)]))
	}
	return months
}

// Earlier counts the members that the list has no room for.
func (c *class) Earlier() int { return max(0, len(c.Symptoms)-c.Limit) }

// UnclearValue returns why the churn alone does not show that the work is worth
// doing, or nothing if it does, or if someone has judged that already.
func (c *class) UnclearValue() string {
	// A class is quiet after three of its usual gaps.
	const gaps, leastQuiet = 3, 60 * 24 * time.Hour
	silence := churn.Window{Start: newest(c.Symptoms).At, End: c.window.End}
	usualGap := silence.Start.Sub(c.Symptoms[0].At) / time.Duration(max(1, len(c.Symptoms)-1))
	switch {
	case c.Options.Disposition != "", c.Options.Assessment != "", len(c.OpenReports()) > 0:
	case silence.End.Sub(silence.Start) > max(leastQuiet, gaps*usualGap):
		return fmt.Sprintf("the class has been quiet for %s, so it may have ended", english.Plural(silence.Days(), "day"))
	case c.reopens+c.Reverts > 0, c.Flaky():
	case len(c.Targets) > 0 && !slices.ContainsFunc(c.Targets, isProduct):
		return "the fixes changed only tests or CI, so no user may be affected"
	case c.Confirmed():
	case c.Compared && c.Shared == nil && c.Focused == nil:
		return "the fixes share no edit and no function, so no one change may end them"
	}
	return ""
}

// Unverified is plain text.
func (c *class) Unverified() (all []string) {
	if !c.Confirmed() {
		all = append(all, "the root cause: no code was run, and no symptom was traced from its trigger")
	}
	all = append(all, c.doubts...)
	if unread := c.unread(); len(unread) > 0 {
		all = append(all, "the changed lines of "+series(mapped(unread, func(s *symptom) string { return s.ref.Short() }))+", which the scan did not read")
	}
	if !c.ReadIssues() {
		all = append(all, "issues, reopens and comments, as only commits were read")
	}
	all = append(all, mapped(c.scalesNotGiven(), func(what string) string { return what + ", which were not read" })...)
	return append(all, mapped(c.gaps(), func(gap churn.Gap) string { return c.forReaders(gap).String() })...)
}

// forReaders drops a remedy, and a server's raw answer. Those help who runs the
// scan, and tell the issue's readers nothing.
func (c *class) forReaders(gap churn.Gap) churn.Gap {
	if strings.Contains(gap.Why, "GitHub answered ") {
		gap.Why = "GitHub refused the request"
	}
	if gap.What == "." {
		gap.What = "the repository's files"
	}
	return churn.Gap{What: c.plain(gap.What, 2*maxQuote), Why: c.plain(gap.Why, 2*maxQuote)}
}

func (c *class) gaps() []churn.Gap {
	return slices.Concat(c.Report.Activity.Gaps, c.scaleGaps())
}

// CI returns the report on CI churn, redacted and with one row for all that was not measured, or nil.
func (c *class) CI() *flaky.ChurnReport {
	if c.Options.CI == nil {
		return nil
	}
	ci := *c.Options.CI
	ci.Lane, ci.Playbook.Where = c.plain(ci.Lane, 2*maxQuote), c.plain(ci.Playbook.Where, 2*maxQuote)
	ci.Triggers, ci.Gaps = slices.Clone(ci.Triggers), mapped(first(ci.Gaps, maxInline), c.forReaders)
	isUnread := func(t flaky.Trigger) bool { return t.Fired == flaky.Unavailable }
	if unread := where(ci.Triggers, isUnread); len(unread) > 1 {
		ids, why := mapped(unread, func(t flaky.Trigger) string { return t.ID }), mapped(unread, func(t flaky.Trigger) string { return t.Value })
		ci.Triggers = append(slices.DeleteFunc(ci.Triggers, isUnread), flaky.Trigger{ID: strings.Join(ids, ", "), Fired: flaky.Unavailable, Value: strings.Join(distinct(why), "; ")})
	}
	for i, trigger := range ci.Triggers {
		ci.Triggers[i].Value = c.plain(trigger.Value, 2*maxQuote)
	}
	return &ci
}
