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
	"github.com/whackamole/whackamole/internal/history"
)

// A Result is what a class's fixes say about one revision.
type Result struct {
	// Edit is nil if the fixes share none.
	Edit *Edit `json:"edit"`
	// Sites match the edit's Before and lack its After. They are likeliest first.
	Sites []Site `json:"sites"`
	// Alike are from [Explore]: weaker candidates, which only look like the code that the fixes changed.
	// In JSON they follow the sites, with "alike": true.
	Alike []Site `json:"-"`
	// Read counts the fixes whose patches were read. With fewer than two,
	// nothing was measured.
	Read int `json:"fixes_read"`
}

// An Edit is a change that several fixes make.
type Edit struct {
	// Summary says what all of the Fixes do, such as "add a release".
	Summary string `json:"summary"`
	// Before and After are a typical case, perhaps of several lines. $x stands for the
	// same operand in both, and … for anything.
	Before string `json:"before"`
	After  string `json:"after"`
	// Fixes are the commits that make it.
	Fixes []churn.Ref `json:"fixes"`
	// Search is a shell command that lists the sites in a checkout. Like grep,
	// it has the status 0 if it finds any. It is empty if the fixes make the edit
	// on unlike code, so that no pattern finds its sites.
	Search string `json:"search"`

	rule *rule
}

// SitesIn returns, with no path, the sites in some lines of code.
func (e *Edit) SitesIn(code []string) []Site {
	if e.rule == nil {
		return nil
	}
	return e.rule.sitesIn(parseAll(code))
}

// A Site is a line that looks like an edit's Before and lacks its After.
type Site struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
	// Fixes is, for a look-alike, how many of the fixes changed code close by. It is 0 unless several did.
	Fixes int `json:"fixes_nearby,omitempty"`
}

func (s Site) isBeside(other Site) bool {
	return s.Path == other.Path && max(s.Line-other.Line, other.Line-s.Line) <= 2*frame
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

// Find returns a result for each class, which is given by its members: a
// signature's commits, or a cluster's members. It asks source once for their
// patches, and reads tree once, however many classes there are.
func Find(ctx context.Context, source churn.Source, tree Tree, classes ...[]churn.Ref) ([]Result, error) {
	learned, err := study(ctx, source, tree, classes)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(learned))
	for i, c := range learned {
		results[i] = c.Result
	}
	return results, nil
}

// Explain is [Find] for one class and for a person to read. It also finds an edit that
// no pattern can search for, such as a free before any return.
func Explain(ctx context.Context, source churn.Source, tree Tree, members []churn.Ref) (Result, error) {
	learned, err := study(ctx, source, tree, [][]churn.Ref{members})
	if err != nil {
		return Result{}, err
	}
	learned[0].widen()
	return learned[0].Result, nil
}

// Explore is [Explain] with the look-alikes, unless a pattern explains most of the fixes.
func Explore(ctx context.Context, source churn.Source, tree Tree, members []churn.Ref) (Result, error) {
	learned, err := study(ctx, source, tree, [][]churn.Ref{members})
	if err != nil {
		return Result{}, err
	}
	c := learned[0]
	if added := c.widen(); c.Read > 1 && (c.Edit == nil || c.Edit.rule == nil || 2*len(c.Edit.Fixes) <= c.Read) {
		c.Alike, err = c.alike(ctx, tree, added)
	}
	c.Alike = slices.DeleteFunc(c.Alike, func(s Site) bool { return slices.ContainsFunc(c.Sites, s.isBeside) })
	return c.Result, err
}

func study(ctx context.Context, source churn.Source, tree Tree, classes [][]churn.Ref) ([]*class, error) {
	commits := slices.DeleteFunc(slices.Concat(classes...), func(ref churn.Ref) bool { return ref.SHA == "" })
	activity, err := source.Activity(ctx, churn.Query{Refs: commits, Context: true, Lines: func(churn.Item) bool { return true }})
	if err != nil {
		return nil, err
	}
	patched := patchesOf(activity)
	learned, s := make([]*class, len(classes)), &survey{rules: map[string][]*rule{}, uses: map[fileKind]map[string]int{}}
	for i, members := range classes {
		learned[i] = newClass(members, patched)
		learned[i].learn(nil)
		for _, r := range learned[i].rules {
			s.watch(r)
		}
	}
	err = s.read(ctx, tree)
	for _, c := range learned {
		c.choose(s)
	}
	return learned, err
}
