package sites

import (
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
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
func (s Site) String() string {
	return escape.Line(fmt.Sprintf("%s:%d%s: %s", s.Path, s.Line, s.remark(), s.Text))
}

func (s Site) remark() string {
	if s.Fixes == 0 {
		return ""
	}
	return fmt.Sprintf(" (%d fixes near here)", s.Fixes)
}

// Diff returns Before and After as the lines of a diff. It is not escaped.
func (e *Edit) Diff() string {
	after, diff := strings.Split(e.After, "\n"), ""
	kept := slices.Index(after, e.Before)
	if kept < 0 || len(after) == 1 {
		kept, diff = -1, "- "+strings.ReplaceAll(e.Before, "\n", "\n- ")+"\n"
	}
	for i, text := range after {
		if i == kept {
			diff += "  " + text + "\n"
		} else {
			diff += "+ " + text + "\n"
		}
	}
	return diff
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
		return "- [ ] " + escape.Code(fmt.Sprintf("%s:%d", s.Path, s.Line)) + s.remark() + ": " + escape.Code(s.Text)
	})
}

func (r Result) write(block func(language, code string) string, item func(Site) string) string {
	if r.Read < 2 {
		return fmt.Sprintf("Not measured: a shared edit takes the patches of two fixes, and %d could be read.\n", r.Read)
	}
	var paragraphs []string
	add := func(format string, args ...any) { paragraphs = append(paragraphs, fmt.Sprintf(format, args...)) }
	list := func(sites []Site) string {
		var lines strings.Builder
		for _, s := range sites[:min(len(sites), maxListed)] {
			lines.WriteString(item(s) + "\n")
		}
		if more := len(sites) - maxListed; more > 0 {
			fmt.Fprintf(&lines, "\n%d more are not listed.\n", more)
		}
		return lines.String()
	}
	if r.Edit != nil {
		add("%d of %d fixes %s (%s), such as:\n\n%s", len(r.Edit.Fixes), r.Read, escape.Line(r.Edit.Summary), shortList(r.Edit.Fixes), block("diff", r.Edit.Diff()))
	}
	switch {
	case r.Edit == nil:
		add("The %d fixes share no edit, so there are no sites to look for.\n", r.Read)
	case r.Edit.Search == "":
		add("They do so in unlike code, so the places that lack it cannot be searched for.\n")
	case len(r.Sites) == 0:
		add("No place was found that still lacks it.\n")
	default:
		add("Places that may still lack it (%d), likeliest first:\n\n%s", len(r.Sites), list(r.Sites))
	}
	if r.Edit != nil && r.Edit.Search != "" {
		add("Once none is left, have CI fail when this search finds anything:\n\n%s", block("sh", r.Edit.Search))
	}
	if len(r.Alike) > 0 {
		add("The next fix may land at code that looks like what these changed (%d). It need not be wrong:\n\n%s", len(r.Alike), list(r.Alike))
	}
	return strings.Join(paragraphs, "\n")
}

// shortList names the first few commits.
func shortList(refs []churn.Ref) string {
	const most = 6
	var names []string
	for _, ref := range refs[:min(len(refs), most)] {
		names = append(names, ref.Short())
	}
	if len(refs) > most {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}
