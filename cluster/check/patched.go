package check

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/sites"
)

// patched is a tree with a change in it, whether or not the tree had it already.
type patched struct {
	tree  sites.Tree
	hunks map[string][]churn.Hunk
}

func newPatched(tree sites.Tree, hunks []churn.Hunk) patched {
	p := patched{tree, map[string][]churn.Hunk{}}
	for _, h := range hunks {
		p.hunks[h.Path] = append(p.hunks[h.Path], h)
	}
	return p
}

func (p patched) ReadFiles(ctx context.Context, want func(string) bool, visit func(path, content string)) error {
	created := maps.Clone(p.hunks)
	err := p.tree.ReadFiles(ctx, want, func(path, content string) {
		delete(created, path)
		visit(path, apply(content, p.hunks[path]))
	})
	for _, path := range slices.Sorted(maps.Keys(created)) {
		if want(path) {
			visit(path, apply("", created[path]))
		}
	}
	return err
}

// apply returns a file with the hunks in it. If they fit it neither way, it is
// what the hunks themselves show.
func apply(content string, hunks []churn.Hunk) string {
	if len(hunks) == 0 {
		return content
	}
	lines := strings.Split(content, "\n")
	has := func(h churn.Hunk, middle []string) bool {
		want, start := slices.Concat(h.Above, middle), h.Line-1-len(h.Above)
		return start >= 0 && start+len(want) <= len(lines) && slices.EqualFunc(lines[start:start+len(want)], want, sameText)
	}
	if !slices.ContainsFunc(hunks, func(h churn.Hunk) bool { return !has(h, slices.Concat(h.Added, h.Below)) }) {
		return content
	}
	for _, h := range hunks {
		if !has(h, h.Removed) {
			return shownBy(hunks)
		}
		lines = slices.Replace(lines, h.Line-1, h.Line-1+len(h.Removed), h.Added...)
	}
	return strings.Join(lines, "\n")
}

func sameText(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }

func shownBy(hunks []churn.Hunk) string {
	const longest = 1 << 20 // a diff may claim any line number
	var lines []string
	for _, h := range hunks {
		if start := h.Line - 1 - len(h.Above); 0 <= start && start < longest {
			lines = append(lines, make([]string, max(0, start-len(lines)))...)
			lines = append(lines[:start], slices.Concat(h.Above, h.Added, h.Below)...)
		}
	}
	return strings.Join(lines, "\n")
}

// added returns the sites that the change writes. One that it only moves, indents or rewords is not new.
func (p patched) added(found sites.Result) []sites.Site {
	written := slices.DeleteFunc(slices.Clone(found.Sites), func(s sites.Site) bool {
		return !slices.ContainsFunc(p.hunks[s.Path], func(h churn.Hunk) bool { return h.Line <= s.Line && s.Line < h.Line+len(h.Added) })
	})
	if len(written) == 0 {
		return nil
	}
	var old []sites.Site
	for _, h := range slices.Concat(slices.Collect(maps.Values(p.hunks))...) {
		old = append(old, found.Edit.SitesIn(h.Removed)...)
	}
	if len(written) <= len(old) {
		return nil
	}
	return slices.DeleteFunc(written, func(s sites.Site) bool {
		return slices.ContainsFunc(old, func(o sites.Site) bool { return o.Text == s.Text })
	})
}
