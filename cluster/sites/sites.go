// Package sites learns the edit that the fixes of a class share, and finds the
// places that still lack it.
//
// It works on tokens, so it knows no language and no types. A site is a
// candidate for a person to read. Which edit is learned may improve from one
// version to the next.
package sites

import (
	"context"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/history"
)

// A Result is what a class's fixes say about one revision.
type Result struct {
	// Edit is nil if the fixes share none.
	Edit *Edit `json:"edit"`
	// Sites are likeliest first. With no edit they are near-copies of lines that
	// several fixes rewrote, and mostly there are none.
	Sites []Site `json:"sites"`
	// Read counts the fixes whose patches were read. With fewer than two,
	// nothing was measured.
	Read int `json:"fixes_read"`
}

// An Edit is a change that several fixes make.
type Edit struct {
	// Before and After are code, perhaps of several lines. $x stands for the
	// same operand in both, and … for anything.
	Before string `json:"before"`
	After  string `json:"after"`
	// Fixes are the commits that make it.
	Fixes []churn.Ref `json:"fixes"`
	// Search is a shell command that lists the sites in a checkout. Like grep,
	// it has the status 0 if it finds any. It is empty if no pattern tells them
	// from the code that does well without the edit.
	Search string `json:"search"`

	rules family
}

// SitesIn returns, with no path, the sites in some lines of code. It leaves out
// the patterns that only one fix changed.
func (e *Edit) SitesIn(code []string) []Site { return e.rules.shared().sitesIn(parseAll(code)) }

// A Site is a line that looks like an edit's Before and lacks its After.
type Site struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Concerns reports for each class whether the hunks could add a site to it or remove one. The
// activity has the classes' patches. It reads no tree, so it is a cheap test before [Find].
func Concerns(activity *churn.Activity, classes [][]churn.Ref, hunks []churn.Hunk) []bool {
	added := map[fileKind][]line{}
	for _, h := range hunks {
		if kind := kindOf(h.Path); filerole.IsPlace(h.Path) {
			added[kind] = append(append(added[kind], make([]line, testReach)...), parseAll(slices.Concat(h.Added, make([]string, testReach), h.Above, h.Removed, h.Below))...)
		}
	}
	isMatched := func(r *rule) bool {
		return r.isBelievable() && slices.ContainsFunc(r.kinds, func(kind fileKind) bool { return len(family{r}.sitesIn(added[kind])) > 0 })
	}
	patched, concerns := patchesOf(activity), make([]bool, len(classes))
	history.Parallel(len(classes), func(i int) {
		c := newClass(classes[i], patched)
		concerns[i] = slices.ContainsFunc(c.families, func(f family) bool {
			return f.recurs() && c.suffices(f.support()*fullRarity*fullRarity) && slices.ContainsFunc(f.shared(), isMatched)
		})
	})
	return concerns
}

func patchesOf(activity *churn.Activity) map[string]*churn.Item {
	patched := map[string]*churn.Item{}
	for i, it := range activity.Items {
		// A merge repeats its commits, and a revert shows the edit backwards.
		if len(it.Hunks) > 0 && len(it.Parents) < 2 && !strings.HasPrefix(it.Title, "Revert") {
			patched[history.Prefix(it.SHA)] = &activity.Items[i]
		}
	}
	return patched
}

// WithPatches widens a query to the patches that [Find] needs of the commits in q.Refs.
func WithPatches(q churn.Query) churn.Query {
	listed, lines := map[string]bool{}, q.Lines
	for _, ref := range q.Refs {
		listed[history.Prefix(strings.ToLower(ref.SHA))] = true
	}
	q.Context = true
	q.Lines = func(it churn.Item) bool { return listed[history.Prefix(it.SHA)] || lines != nil && lines(it) }
	return q
}

// Find returns a result for each class, which is given by its members: a
// signature's commits, or a cluster's members. It asks source once for their
// patches, and reads tree once, however many classes there are. An activity
// that answers a query from [WithPatches] is a source too.
func Find(ctx context.Context, source churn.Source, tree Tree, classes ...[]churn.Ref) ([]Result, error) {
	commits := slices.DeleteFunc(slices.Concat(classes...), func(ref churn.Ref) bool { return ref.SHA == "" })
	activity, err := source.Activity(ctx, WithPatches(churn.Query{Refs: commits}))
	if err != nil {
		return nil, err
	}
	patched := patchesOf(activity)
	learned, first, second := make([]*class, len(classes)), newSurvey(), newSurvey()
	for i, members := range classes {
		learned[i] = newClass(members, patched)
		learned[i].ask(first)
	}
	if err := first.read(ctx, tree); err != nil {
		return nil, err
	}
	for _, c := range learned {
		c.choose(first, second)
	}
	if err := second.read(ctx, tree); err != nil {
		return nil, err
	}
	results := make([]Result, len(classes))
	for i, c := range learned {
		results[i] = c.result(first, second)
	}
	return results, nil
}
