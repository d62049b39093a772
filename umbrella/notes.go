package umbrella

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/sites"
	"github.com/whackamole/whackamole/internal/filed"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/history"
)

// This file has what templates/notes.tmpl asks of a class.

type hotFile struct {
	Path    string
	Changes int
}

func (c *class) hotFileNote() string {
	if ranked, counts := c.changedFiles(); len(ranked) > 0 {
		c.Hot = hotFile{ranked[0], counts[ranked[0]]}
	}
	return render(c.pages, "hot-file", c)
}

func (c *class) noPatternNote() string {
	changed := map[*history.Unit][]string{}
	for _, ref := range c.Report.Fixes {
		if entry := c.index.Find(ref); entry != nil {
			changed[entry.Unit] = distinct(append(changed[entry.Unit], entry.Changed...))
		}
	}
	paths, fixes := byCount(slices.Concat(slices.Collect(maps.Values(changed))...))
	if at := slices.IndexFunc(paths, func(path string) bool { return fixes[path] > 1 && !filerole.IsTestFile(path) && c.today.isTarget(path) }); at >= 0 {
		c.Hot = hotFile{paths[at], fixes[paths[at]]}
	}
	return render(c.pages, "no-pattern", c)
}

// comment proposes what the scan can add to an existing umbrella.
func (c *class) comment(existing churn.Item) string {
	const maxSwept = 25
	said := existing.Body + "\n" + strings.Join(mapped(existing.Events, func(e churn.Event) string { return e.Body }), "\n")
	named := refKeys(filed.Refs(said, c.Report.Repo), c.Report.Repo)
	isNamed := func(ref churn.Ref) bool { return slices.Contains(named, refKey(ref, c.Report.Repo)) }
	c.Unlisted = where(c.Symptoms, func(s *symptom) bool {
		return !isNamed(s.ref) && !slices.ContainsFunc(s.entries, func(e *history.Entry) bool { return isNamed(e.ID) })
	})
	c.plan(onlyFixes(c.Unlisted))
	c.Tasks = where(c.Tasks, func(t task) bool {
		if t.Kind == "Sweep" {
			return len(c.Sites) == 0 || slices.ContainsFunc(first(c.Sites, maxSwept), func(s sites.Site) bool { return !strings.Contains(said, c.code(s.Text)) })
		}
		return !strings.Contains(strings.ToLower(said), "**"+strings.ToLower(t.Kind))
	})
	// The experiment is wanted only by the tasks that wait for it.
	if !slices.ContainsFunc(c.Tasks, func(t task) bool { return t.Pending }) {
		c.Tasks = where(c.Tasks, func(t task) bool { return t.Kind != "Experiment" })
	}
	return render(c.pages, "comment", c)
}

// Unused returns, as plain text, what no task has of an analyst's answer.
func (c *class) Unused() []string {
	unused := where(append([]task{{Kind: "Name", Text: c.Analysis.Name}}, c.Analysis.tasks()...), func(t task) bool {
		return t.Text != "" && !slices.ContainsFunc(c.Tasks, func(given task) bool { return given.Kind == t.Kind })
	})
	return slices.Concat(mapped(unused, func(t task) string { return t.Kind + ": " + t.Text }),
		mapped(c.doubts, func(s string) string { return "Not verified: " + s }), c.warnings)
}

// Unfiled names the best of the other clusters or classes.
func (c *class) Unfiled() (others []string) {
	kind, chosen, among := c.Options.choice(c.Report)
	for i, other := range first(among, maxOfAKind) {
		if i+1 != chosen {
			others = append(others, fmt.Sprintf("%s %d, %s (score %d)", kind, i+1, c.plain(other.Name, maxQuote), other.Signals.Score))
		}
	}
	return others
}
