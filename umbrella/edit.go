package umbrella

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/sites"
	"github.com/whackamole/whackamole/internal/escape"
)

// A sharedEdit is the change that several fixes make, and where it is still lacking.
type sharedEdit struct {
	*sites.Edit
	fixes []*symptom
	sites []sites.Site
}

func (c *class) sites() []sites.Site {
	if c.shared == nil {
		return nil
	}
	return c.shared.sites
}

// learnEdit looks for the shared edit. A draft is of use without one, so a failure is only noted.
func (c *class) learnEdit(ctx context.Context) {
	var members []churn.Ref
	for _, s := range c.changes() {
		for _, entry := range s.entries {
			members = append(members, entry.ID)
		}
	}
	code := c.opts.Code
	switch {
	case len(c.changes()) < 2:
		return
	case code == nil && c.opts.Files == nil:
		c.doubt("whether the fixes share an edit, as the code was not read")
		return
	case code == nil:
		code = c.today
		c.doubt("the shared edit and its sites, as only the files that the fixes changed were searched")
	}
	results, err := sites.Find(ctx, c.source(), code, members)
	if err != nil {
		c.doubt("whether the fixes share an edit: %v", err)
		return
	}
	result := results[0]
	if c.compared = result.Read > 1 && c.opts.Code != nil; result.Edit == nil {
		return
	}
	makers := mapped(result.Edit.Fixes, c.symptomOf)
	// Two commits of one pull request are one fix.
	fixes := where(c.symptoms, func(s *symptom) bool { return slices.Contains(makers, s) })
	// An edit that few of them make, and no place lacks, says nothing of the class.
	if len(fixes) > 1 && (len(result.Sites) > 0 || 3*len(fixes) >= len(c.changes())) {
		c.shared = &sharedEdit{result.Edit, fixes, result.Sites}
	}
}

// source returns the caller's source, or else what the scan read.
func (c *class) source() churn.Source {
	if c.opts.Source != nil {
		return c.opts.Source
	}
	return c.index.Activity()
}

// ReadFiles makes a [sites.Tree] of the files that were read already.
func (t *tree) ReadFiles(_ context.Context, want func(path string) bool, visit func(path, content string)) error {
	for _, path := range where(slices.Sorted(maps.Keys(t.read)), want) {
		visit(path, strings.Join(t.read[path].lines, "\n"))
	}
	return nil
}

func (c *class) editFindings() []Claim {
	if c.shared == nil {
		return nil
	}
	found := claim(Pattern, c.shared.fixes, "%d of the %d changes make the same edit (%s):\n%s",
		len(c.shared.fixes), len(c.changes()), c.names(c.shared.fixes), c.block("diff", c.shared.Diff()))
	if c.opts.Code != nil && len(c.sites()) == 0 {
		found.Text += "\nNo place was found that still lacks it."
	}
	return []Claim{found}
}

// guard gives the search only whole, as one that was redacted would find something else.
func (c *class) guard() string {
	if c.shared == nil || c.shared.Search == "" || !c.redactor.Clean(c.shared.Search) {
		return ""
	}
	return "Have CI fail when this search finds a line that the Sweep has not dismissed:\n" + c.block("sh", c.shared.Search)
}

func (q quoter) block(language, code string) string {
	return strings.TrimSuffix(escape.Fence(language, cut(q.redactor.Text(code), 2*maxProse)), "\n")
}
