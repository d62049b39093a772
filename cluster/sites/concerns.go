package sites

import (
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/lex"
)

// Concerns reports for each class whether the hunks could add a site to it or remove one. The
// activity has the classes' patches. It reads no tree, so it is a cheap test before [Find].
func Concerns(activity *churn.Activity, classes [][]churn.Ref, hunks []churn.Hunk) []bool {
	type edited struct {
		kind                 fileKind
		before, after, added []line
	}
	var all []edited
	names := map[string]bool{}
	for _, h := range hunks {
		if !filerole.IsPlace(h.Path) {
			continue
		}
		above, added, below := parseAll(h.Above), parseAll(h.Added), parseAll(h.Below)
		e := edited{kindOf(h.Path), slices.Concat(above, parseAll(h.Removed), below), slices.Concat(above, added, below), added}
		all = append(all, e)
		for _, l := range slices.Concat(e.before, added) {
			for _, t := range l.terms {
				names[t.word] = t.named
			}
		}
	}
	isMatched := func(r *rule) bool {
		return slices.ContainsFunc(all, func(e edited) bool {
			return slices.Contains(r.kinds, e.kind) && (len(r.sitesIn(e.added)) > 0 || len(r.sitesIn(e.before)) > len(r.sitesIn(e.after)))
		})
	}
	patched, concerns := patchesOf(activity), make([]bool, len(classes))
	history.Parallel(len(classes), func(i int) {
		c := newClass(classes[i], patched)
		if anchors := c.anchorsAmong(names); len(anchors) > 0 {
			c.learn(anchors)
			concerns[i] = slices.ContainsFunc(c.rules, isMatched)
		}
	})
	return concerns
}

// anchorsAmong returns the names at which enough fixes are for a rule. At a name that is no call, they must rewrite its line.
func (c *class) anchorsAmong(names map[string]bool) map[string]bool {
	type use struct {
		name   string
		isCall bool
	}
	fixes := map[use]int{}
	for _, it := range c.fixes {
		own := map[use]bool{}
		for _, h := range exemplary(it.Hunks) {
			for i, text := range slices.Concat(h.Removed, h.Above, h.Below) {
				last := ""
				for _, token := range lex.Tokens(text) {
					if opening[token] && names[last] {
						own[use{last, true}] = true
					}
					if last = token; i < len(h.Removed) && names[token] {
						own[use{token, false}] = true
					}
				}
			}
		}
		for u := range own {
			fixes[u]++
		}
	}
	anchors := map[string]bool{}
	for u, n := range fixes {
		if n >= fixesAnywhere || n >= fixesAtCall && u.isCall {
			anchors[u.name] = true
		}
	}
	return anchors
}
