package umbrella

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/codeowners"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/filerole"
)

// overview is what a maintainer needs to assign the issue: how much, how often, and whose.
func (c *class) overview() string {
	paragraphs := []string{c.why(), c.pace(), c.owners()}
	return strings.Join(where(paragraphs, func(s string) bool { return s != "" }), "\n\n") + "\n"
}

func (c *class) why() string {
	share := "may share one root cause"
	switch {
	case c.causes == TwoCauses:
		share = "may come from two entangled causes"
	case c.confirmed():
		share = "share one root cause"
	}
	_, counts := byCount(mapped(c.symptoms, (*symptom).role))
	var members, costs []string
	for _, role := range []string{"report", "fix", "revert", "copy", "change", "proposal"} {
		if counts[role] > 0 {
			members = append(members, strings.Replace(english.Plural(counts[role], role), "copys", "copies", 1))
		}
	}
	why := fmt.Sprintf("**Why this issue exists:** %s since %s %s.", series(members, verbatim), date(c.symptoms[0].at), share)
	for _, cost := range c.costs() {
		if n, _ := cost.count.Value(); n > 0 {
			costs = append(costs, english.Plural(n, cost.noun))
		}
	}
	if len(costs) > 0 {
		why += fmt.Sprintf(" In %s, fixing them individually has produced %s", c.dates(), series(costs, verbatim))
		if n, _ := c.cluster.Signals.RepeatFixes.Value(); n > 0 && n >= len(c.fixes) {
			why += ", counted by commit"
		}
		why += "."
	}
	if n := len(c.sites()); n > 0 {
		why += " The code has " + english.Plural(n, "more place") + " that may need the same edit."
	}
	return why
}

type cost struct {
	count churn.Count
	noun  string
}

func (c *class) costs() []cost {
	s := c.cluster.Signals
	return []cost{{s.Reopens, "reopen"}, {s.Reverts, "revert"}, {s.RepeatFixes, "repeat fix"}}
}

// pace gives the fixes of each month up to today's, so that a class that has gone quiet shows it.
func (c *class) pace() string {
	const month, mostMonths = "Jan 2006", 24
	if len(c.fixes) < 2 || c.fixes[0].at.After(c.window.End.AddDate(0, -1, 0)) {
		return ""
	}
	_, counts := byCount(mapped(c.fixes, func(s *symptom) string { return s.at.UTC().Format(month) }))
	start := c.fixes[0].at.UTC()
	var months []string
	for m := time.Date(start.Year(), start.Month(), 1, 0, 0, 0, 0, time.UTC); m.Before(c.window.End); m = m.AddDate(0, 1, 0) {
		months = append(months, fmt.Sprintf("%s %d", m.Format("Jan"), counts[m.Format(month)]))
	}
	return fmt.Sprintf("**Rate:** %.1f separate fixes a month, the last on %s. By month: %s.",
		c.cluster.FixesPerMonth, date(c.fixes[len(c.fixes)-1].at), strings.Join(last(months, mostMonths), " · "))
}

// owners leaves out the "@", so that filing notifies nobody.
func (c *class) owners() string {
	if len(c.owning) == 0 {
		return ""
	}
	return "**Owners, by CODEOWNERS:** " + series(c.owning, func(owner string) string { return c.code(strings.TrimPrefix(owner, "@")) }) + "."
}

// findOwners returns those of the targets, who owns most of them first.
func (c *class) findOwners() []string {
	rules, err := codeowners.Load(c.opts.Files)
	if err != nil {
		c.doubt("the owners, as CODEOWNERS could not be read")
	}
	var all []string
	for _, path := range first(c.targets(), maxListed) {
		all = append(all, where(rules.Owners(path), c.redactor.Clean)...)
	}
	ranked, _ := byCount(all)
	return ranked
}

// unclearValue returns why the churn alone does not show that the work is worth
// doing, or nothing if it does, or if someone has judged that already.
func (c *class) unclearValue() string {
	reopens, reverts := c.cameBack()
	judged := c.opts.Disposition != "" || c.opts.Assessment != ""
	if judged || len(c.openReports()) > 0 {
		return ""
	}
	// A class is quiet after three of its usual gaps.
	const gaps, leastQuiet = 3, 60 * 24 * time.Hour
	span := c.symptoms[len(c.symptoms)-1].at.Sub(c.symptoms[0].at)
	silence := churn.Window{Start: c.symptoms[len(c.symptoms)-1].at, End: c.window.End}
	targets := c.targets()
	switch {
	case silence.End.Sub(silence.Start) > max(leastQuiet, gaps*span/time.Duration(max(1, len(c.symptoms)-1))):
		return fmt.Sprintf("the class has been quiet for %s, so it may have ended", english.Plural(silence.Days(), "day"))
	case reopens+reverts > 0, c.flaky():
		return ""
	case len(targets) > 0 && !slices.ContainsFunc(targets, isProduct):
		return "the fixes changed only tests or CI, so no user may be affected"
	case c.confirmed():
		return ""
	case c.compared && c.shared == nil && c.focused == nil:
		return "the fixes share no edit and no function, so no one change may end them"
	}
	return ""
}

func isProduct(path string) bool { return !filerole.IsTestFile(path) && !filerole.IsCIFile(path) }
