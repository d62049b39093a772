package diagnose

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

// Advice returns ways to build a loop while there is none, and then ways to make it
// fail more often or run faster, if it needs that. The wording may change.
func (d *Diagnosis) Advice() []string {
	const debuggableRate, slowSeconds = 0.5, 10
	open := d.Loop != nil && d.Spec == "" && !d.probed()
	text := page.Fill(templates, "advice", adviceView{
		project: d.folder.Project, NoLoop: d.Loop == nil, Rare: open && d.Loop.Rate < debuggableRate, Slow: open && d.Loop.MedianSeconds > slowSeconds,
	})
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

type adviceView struct {
	project            string
	NoLoop, Rare, Slow bool
}

// Has reports whether the project has one of these files.
func (v adviceView) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return store.Exists(v.project, name) })
}
