package umbrella

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/sites"
	"github.com/whackamole/whackamole/internal/history"
)

// A sharedEdit is the change that several fixes make.
type sharedEdit struct {
	*sites.Edit
	Makers []*symptom
}

// learnEdit looks for the shared edit. A draft is of use without one, so a failure is only noted.
func (c *class) learnEdit(ctx context.Context) {
	code := c.Options.Code
	switch {
	case len(c.changes()) < 2:
		return
	case code == nil && c.Options.Files == nil:
		c.doubt("whether the fixes share an edit, as the code was not read")
		return
	case code == nil:
		code = c.today
		c.doubt("the shared edit and its sites, as only the files that the fixes changed were searched")
	}
	result, err := sites.Explain(ctx, c.source(), code, mapped(flatMapped(c.changes(), (*symptom).commits), func(e *history.Entry) churn.Ref { return e.ID }))
	if err != nil {
		c.doubt("whether the fixes share an edit: %v", err)
		return
	}
	if c.Compared = result.Read > 1 && c.Options.Code != nil; result.Edit == nil {
		return
	}
	makers := mapped(result.Edit.Fixes, c.symptomOf)
	// Two commits of one pull request are one fix.
	fixes := where(c.Symptoms, func(s *symptom) bool { return slices.Contains(makers, s) })
	// An edit that few of them make, and no place lacks, says nothing of the class.
	if len(fixes) < 2 || len(result.Sites) == 0 && c.areFew(fixes) {
		return
	}
	c.Shared, c.Sites = &sharedEdit{result.Edit, fixes}, result.Sites
	for _, s := range fixes {
		s.MakesEdit = true
	}
	if c.redactor.Clean(c.Shared.Search) { // one that was redacted would find something else
		c.Search = c.Shared.Search
	}
}

func (c *class) areFew(makers []*symptom) bool { return 3*len(makers) < len(c.changes()) }

// source returns the caller's source, or else what the scan read.
func (c *class) source() churn.Source {
	if c.Options.Source != nil {
		return c.Options.Source
	}
	return c.Report.Activity
}

// ReadFiles makes a [sites.Tree] of the files that were read already.
func (t *tree) ReadFiles(_ context.Context, want func(path string) bool, visit func(path, content string)) error {
	for _, path := range where(slices.Sorted(maps.Keys(t.read)), want) {
		visit(path, strings.Join(t.read[path].lines, "\n"))
	}
	return nil
}
