package activity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// A gapList gathers gaps. Those of one kind and cause become one, so that a
// quota that runs out gives one line and not a thousand.
type gapList struct {
	mu    sync.Mutex
	items map[gapKind][]churn.Ref
}

type gapKind struct {
	what, why, remedy string
	permanent         bool
}

// add records g, which may concern some items only.
func (l *gapList) add(g churn.Gap, of ...churn.Ref) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.items == nil {
		l.items = map[gapKind][]churn.Ref{}
	}
	kind := gapKind{g.What, g.Why, g.Remedy, g.Permanent}
	l.items[kind] = append(l.items[kind], of...)
}

// absorb makes a gap of err, unless it is nil or should end the whole read.
func (l *gapList) absorb(err error, what string, of ...churn.Ref) error {
	if err == nil || ghapi.Fatal(err) {
		return err
	}
	l.add(ghapi.Gap(what, err), of...)
	return nil
}

func (l *gapList) sorted() []churn.Gap {
	var gaps []churn.Gap
	for kind, refs := range l.items {
		gaps = append(gaps, churn.Gap{What: kind.what + nameSome(refs), Why: kind.why, Remedy: kind.remedy, Permanent: kind.permanent})
	}
	slices.SortFunc(gaps, func(a, b churn.Gap) int { return cmp.Compare(a.String(), b.String()) })
	return gaps
}

func nameSome(refs []churn.Ref) string {
	const named = 5
	if len(refs) == 0 {
		return ""
	}
	slices.SortFunc(refs, churn.Ref.Compare)
	refs = slices.Compact(refs)
	var names []string
	for _, ref := range refs[:min(len(refs), named)] {
		names = append(names, ref.Short())
	}
	if len(refs) > named {
		return fmt.Sprintf(" of %s and %d more", strings.Join(names, ", "), len(refs)-named)
	}
	return " of " + strings.Join(names, ", ")
}
