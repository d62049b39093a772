package sites

import (
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
)

// maxListed is how many sites a report for people lists.
const maxListed = 50

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (r Result) MarshalJSON() ([]byte, error) {
	type fields Result
	type site struct {
		Site
		Alike bool `json:"alike,omitempty"`
	}
	all := []site{}
	for i, s := range slices.Concat(r.Sites, r.Alike) {
		all = append(all, site{s, i >= len(r.Sites)})
	}
	return escape.Marshal(struct {
		fields
		Sites []site `json:"sites"`
	}{fields(r), all})
}

// String returns the site as one line, safe on a terminal.
func (s Site) String() string { return escape.Line(fmt.Sprintf("%s:%d: %s", s.Path, s.Line, s.Text)) }

// Diff returns Before and After as the lines of a diff. It is not escaped.
func (e *Edit) Diff() string {
	return "- " + strings.ReplaceAll(e.Before, "\n", "\n- ") + "\n+ " + strings.ReplaceAll(e.After, "\n", "\n+ ") + "\n"
}

// Text returns the result for a terminal.
func (r Result) Text() string {
	return r.write(func(_, code string) string {
		return escape.Lines("  " + strings.ReplaceAll(strings.TrimSuffix(code, "\n"), "\n", "\n  ") + "\n")
	},
		func(s Site) string { return "  " + s.String() })
}

// Markdown returns the result with its sites as a checklist.
func (r Result) Markdown() string {
	return r.write(escape.Fence, func(s Site) string {
		return "- [ ] " + escape.Code(fmt.Sprintf("%s:%d", s.Path, s.Line)) + ": " + escape.Code(s.Text)
	})
}

func (r Result) write(block func(language, code string) string, item func(Site) string) string {
	var list strings.Builder
	for _, s := range slices.Concat(r.Sites[:min(len(r.Sites), maxListed)], r.Alike) {
		list.WriteString(item(s) + "\n")
	}
	if more := len(r.Sites) - maxListed; more > 0 {
		fmt.Fprintf(&list, "\n%d more are not listed.\n", more)
	}
	switch {
	case r.Read < 2:
		return fmt.Sprintf("Not measured: a shared edit takes the patches of two fixes, and %d could be read.\n", r.Read)
	case r.Edit == nil && len(r.Alike) == 0:
		return fmt.Sprintf("The %d fixes share no edit, so there are no sites to look for.\n", r.Read)
	case r.Edit == nil:
		return fmt.Sprintf("The %d fixes share no edit. But several rewrite like lines, and these are near-copies of them (%d):\n\n%s", r.Read, len(r.Alike), &list)
	}
	var fixes []string
	for _, fix := range r.Edit.Fixes {
		fixes = append(fixes, fix.Short())
	}
	places := "No place was found that still lacks it.\n"
	switch {
	case len(r.Alike) > 0:
		places = fmt.Sprintf("No pattern finds its sites. These places only look like the fixed ones, and lack it (%d):\n\n%s", len(r.Alike), &list)
	case r.Edit.Search == "":
		places = "They make it on unlike code, so the places that lack it cannot be searched for.\n"
	case len(r.Sites) > 0:
		places = fmt.Sprintf("Places that may still lack it (%d), likeliest first:\n\n%s", len(r.Sites), &list)
	}
	if r.Edit.Search != "" {
		places += "\nAs a guard in CI, fail when this search finds anything:\n\n" + block("sh", r.Edit.Search)
	}
	return fmt.Sprintf("%d of %d fixes make this edit (%s):\n\n%s\n%s", len(fixes), r.Read, strings.Join(fixes, ", "), block("diff", r.Edit.Diff()), places)
}
