package umbrella

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/cluster/sites"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/history"
)

func (c *class) hotFileNote() string {
	why := "Their diffs share no edit, function or line, none cites another, and nothing was reverted or reopened."
	if c.analysis.Causes == NoCommonCause {
		why = "That is the analyst's verdict."
	}
	note := fmt.Sprintf("No umbrella: these look like unrelated bugs. %s\n\n%s", why, c.symptomList(maxListed))
	if ranked, counts := c.changedFiles(); len(ranked) > 0 && counts[ranked[0]] > 1 {
		note += fmt.Sprintf("\nBTW: %s took %s since %s, which makes it a hot file.\n", c.code(ranked[0]), english.Plural(counts[ranked[0]], "change"), date(c.symptoms[0].at))
	}
	return note + c.analysisNote(nil)
}

// analysisNote gives an analyst's answer where there is no issue to hold it, less the tasks that were given.
func (c *class) analysisNote(given []task) string {
	if c.opts.Analyst == nil {
		return ""
	}
	a := c.analysis
	var rest []string
	for _, t := range []task{{"Name", a.Name, false}, {"Experiment", a.Experiment, false}, {"Reproduce", a.Reproduce, false}, {"Guard", a.Guard, false}, {"Fix", a.Fix, false}, {"Sweep", a.Sweep, false}, {"Verify", a.Verify, false}} {
		if t.text != "" && !slices.ContainsFunc(given, func(g task) bool { return g.kind == t.kind }) {
			rest = append(rest, t.kind+": "+t.text)
		}
	}
	rest = slices.Concat(rest, mapped(c.doubts, func(s string) string { return "Not verified: " + s }), c.warnings)
	if len(c.analysed)+len(rest) == 0 {
		return ""
	}
	return "\nFrom the analyst:\n\n" + claimList(c.analysed) + bullets(mapped(rest, func(s string) string { return c.prose(s, maxProse) }), len(rest))
}

func (c *class) noPatternNote(report *cluster.Report) string {
	note := fmt.Sprintf("No umbrella: there is no clear whack-a-mole pattern in %s.\n", c.dates())
	remarks := slices.Concat(mapped(report.Gaps, func(gap churn.Gap) string { return "Not read: " + gap.String() }), report.Notes)
	if len(remarks) > 0 {
		note += "\n" + bullets(mapped(remarks, func(s string) string { return c.prose(s, maxProse) }), maxListed)
	}
	changed := map[*history.Unit][]string{}
	for _, ref := range report.Fixes {
		if entry := c.index.Find(ref); entry != nil {
			changed[entry.Unit] = distinct(append(changed[entry.Unit], entry.Changed...))
		}
	}
	const hot = 3
	paths, fixes := byCount(slices.Concat(slices.Collect(maps.Values(changed))...))
	today := newTree(c.opts.Files)
	for _, path := range paths {
		if fixes[path] >= hot && !filerole.IsTestFile(path) && today.isTarget(path) {
			return note + fmt.Sprintf("\nBTW: %s took %s, which makes it a hot file. Sharing a file does not show a common cause.\n", c.code(path), english.Plural(fixes[path], "fix"))
		}
	}
	return note
}

// comment proposes what the scan can add to an existing umbrella.
func (c *class) comment(existing *churn.Item) string {
	said := []string{existing.Body}
	for _, event := range existing.Events {
		said = append(said, event.Body)
	}
	all := strings.Join(said, "\n")
	named := mapped(refsIn(all), func(ref churn.Ref) churn.Ref { return refKey(ref, c.repo) })
	isNamed := func(ref churn.Ref) bool { return slices.Contains(named, refKey(ref, c.repo)) }
	unlisted := where(c.symptoms, func(s *symptom) bool {
		return !isNamed(s.ref) && !slices.ContainsFunc(s.entries, func(e *history.Entry) bool { return isNamed(e.ID) })
	})
	hasNewSite := slices.ContainsFunc(first(c.sites(), maxSwept), func(s sites.Site) bool { return !strings.Contains(all, c.code(s.Text)) })
	missing := where(c.tasks(onlyFixes(unlisted), maxListed), func(t task) bool {
		if t.kind == "Sweep" {
			return hasNewSite || len(c.sites()) == 0
		}
		return !strings.Contains(strings.ToLower(all), "**"+strings.ToLower(t.kind))
	})
	// The experiment is wanted only by the tasks that wait for it.
	if !slices.ContainsFunc(missing, func(t task) bool { return t.pending }) {
		missing = slices.DeleteFunc(missing, func(t task) bool { return t.kind == "Experiment" })
	}
	var out strings.Builder
	fmt.Fprintf(&out, "A scan of %s finds this class at a churn score of %s (%s).\n", c.dates(), c.score(), c.cluster.Signals)
	if len(unlisted) > 0 {
		fmt.Fprintf(&out, "\nNot listed here yet:\n\n%s", bullets(mapped(unlisted, c.symptomLine), maxListed))
	}
	if len(missing) > 0 {
		fmt.Fprintf(&out, "\nProposed additions to the task list:\n\n%s", bullets(mapped(missing, task.String), maxListed))
	} else {
		out.WriteString("\nThe task list needs no additions.\n")
	}
	return out.String() + c.analysisNote(missing)
}
