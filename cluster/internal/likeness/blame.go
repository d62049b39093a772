package likeness

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/history"
)

// blame notes, for each case, the changes of the history that added the lines
// that it removed. That is git's blame, without a process for each file.
func (k *Corpus) blame() {
	const shortest = 18 // "if err != nil {" is nobody's own
	wrote := map[uint64]*history.Entry{}
	for _, c := range k.Cases {
		for _, e := range c.Parts {
			for _, h := range e.Hunks {
				if filerole.IsTestFile(h.Path) || !filerole.IsPlace(h.Path) {
					continue
				}
				for _, line := range h.Removed {
					w := wrote[longHash(h.Path, strings.TrimSpace(line))]
					if w != nil && w.Unit != c.Unit && !slices.ContainsFunc(c.rewritten, func(t Tie) bool { return t.Ref == w.ID }) {
						c.rewritten = append(c.rewritten, Tie{By: e.ID, How: Rewrites, Ref: w.ID, Unit: w.Unit, Case: k.byUnit[w.Unit]})
					}
				}
				for _, line := range h.Added {
					if line = strings.TrimSpace(line); len(line) >= shortest {
						wrote[longHash(h.Path, line)] = e
					}
				}
			}
		}
	}
}
