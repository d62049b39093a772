// Package check tells whether a change patches a known class of bugs again, or
// adds a site to one. It needs no earlier run.
package check

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/cluster/sites"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/signature"
)

const (
	// recentDays is how far back issues and pull requests are read.
	recentDays = 14
	// minFixes is how often a class with no umbrella must have been fixed before.
	minFixes = 3
)

// Options configure [Run]. Nil means the defaults.
type Options struct {
	_ [0]func()
	// Tree is the repository's files, from just before or just after the change.
	// Without it no sites are looked for.
	Tree sites.Tree
	// Folder holds the umbrellas that are Markdown files.
	Folder fs.FS
}

// A Result is what [Run] found.
type Result struct {
	Matches []Match `json:"matches"`
	// Warnings say what could not be read, so that a match may be missing.
	Warnings []string `json:"warnings"`
}

// Kind says what a change does to a class. Values may be added.
type Kind string

// The kinds of match.
const (
	PatchesAgain Kind = "patches-again"
	AddsSite     Kind = "adds-site"
)

// A Match is one thing that the change does to one class.
type Match struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	// Reason is why a patch is of the class.
	Reason string `json:"reason,omitempty"`
	// Members are the class's earlier fixes and reverts, oldest first.
	Members  []signature.Member `json:"members"`
	Umbrella *Umbrella          `json:"umbrella"`
	// Edit is nil if the fixes share none, or if there was no tree.
	Edit *sites.Edit `json:"edit"`
	// Sites are those that the change adds or, for a patch, those that it leaves.
	Sites []sites.Site `json:"sites"`
	// Path and Line are where the change first touches code.
	Path string `json:"path"`
	Line int    `json:"line"`

	reverts bool // the change is no fix, but takes something back
}

// Run compares a change with the year of history up to a time, which is when the
// change would land. The change is never its own evidence.
func Run(ctx context.Context, source churn.Source, change Change, at time.Time, opts *Options) (*Result, error) {
	r := &run{change: change, opts: cmp.Or(opts, &Options{}), result: Result{Matches: []Match{}, Warnings: []string{}}}
	r.window = churn.LastDays(at, recentDays)
	if err := r.window.Validate(); err != nil {
		return nil, err
	}
	if err := r.listUmbrellas(ctx, source); err != nil {
		return nil, err
	}
	if len(change.Commits) == 0 || len(r.classes) == 0 && !slices.ContainsFunc(change.Commits, mayHaveCode) {
		return &r.result, nil
	}
	if err := r.remember(ctx, source); err != nil {
		return nil, err
	}
	if err := r.findClasses(ctx); err != nil {
		return nil, err
	}
	if err := r.findSites(ctx); err != nil {
		return nil, err
	}
	r.match()
	return &r.result, nil
}

// A run's fields are filled in the order in which they are declared.
type run struct {
	change Change
	opts   *Options
	window churn.Window
	result Result

	classes  []*class // in the order in which they are preferred
	own      []churn.Ref
	activity *churn.Activity
	memory   *cluster.Memory
	tree     patched
}

type class struct {
	cluster.Class
	umbrella *Umbrella
	// reason says why the change may patch it again, and firm that this is enough to report.
	reason string
	firm   bool
	found  sites.Result
}

// remember reads the history, and puts the change at its end.
func (r *run) remember(ctx context.Context, source churn.Source) error {
	q := churn.Query{Window: r.window, Context: r.opts.Tree != nil, Candidate: func(churn.Item) bool { return false }}
	for _, c := range r.classes {
		q.Refs = append(q.Refs, c.Items...)
	}
	var recall cluster.Recall
	q = recall.WithHistory(q)
	read, err := source.Activity(ctx, q)
	if err != nil {
		return err
	}
	activity := *read
	activity.Items = slices.DeleteFunc(slices.Clone(read.Items), r.change.holds())
	for _, commit := range r.change.Commits {
		commit.Events = []churn.Event{{Type: churn.Committed, At: r.window.End}}
		activity.Items, r.own = append(activity.Items, commit), append(r.own, commit.Ref())
		if commit.Title == "" { // nothing says that it is a fix, so its code must
			q.Refs = append(q.Refs, commit.Ref())
		}
	}
	if r.memory, err = recall.Remember(ctx, &activity, q); err != nil {
		return err
	}
	r.activity = &activity
	r.noteGaps(read.Gaps)
	if !read.Measured(churn.Lines) {
		r.warn("the patches could not be read, as in a partial clone, so no sites were looked for")
	}
	if has := r.memory.History(); has.Start.After(q.Since) {
		r.warn("the history is only " + english.Plural(has.Days(), "day") + ", so slow classes are missed: a full clone gives a year")
	}
	return nil
}

func (r *run) warn(warning string) {
	if !slices.Contains(r.result.Warnings, warning) {
		r.result.Warnings = append(r.result.Warnings, warning)
	}
}

func (r *run) noteGaps(gaps []churn.Gap) {
	for _, gap := range gaps {
		r.warn("not read: " + gap.String())
	}
}

// findClasses lists the classes around the change's commits, those of umbrellas, and those that a scan forms.
func (r *run) findClasses(ctx context.Context) error {
	filed := r.classes
	for _, c := range filed {
		c.Items = slices.DeleteFunc(c.Items, r.isOwn)
		c.Fixes = r.memory.Fixes(c.Items)
		if err := r.compare(c); err != nil {
			return err
		}
	}
	var around []*class
	for _, ref := range r.own {
		if c, suspect, ok := r.memory.Around(ref, minFixes); ok {
			around = append(around, &class{Class: c, umbrella: umbrellaOf(c, filed), reason: reasonOf(suspect), firm: suspect.Firm})
		}
	}
	r.classes = slices.Concat(around, filed)
	if r.opts.Tree == nil {
		return nil
	}
	formed, err := r.memory.Classes(ctx, minFixes, r.own)
	for _, c := range formed {
		r.classes = append(r.classes, &class{Class: c, umbrella: umbrellaOf(c, filed)})
	}
	return err
}

func reasonOf(s cluster.Suspect) string { return "like " + s.Member.Short() + ": " + s.Reason }

func (r *run) isOwn(ref churn.Ref) bool {
	return ref.SHA != "" && slices.ContainsFunc(r.own, func(own churn.Ref) bool { return strings.HasPrefix(own.SHA, ref.SHA) })
}

func (r *run) findSites(ctx context.Context) error {
	if r.opts.Tree == nil {
		r.warn("no sites were looked for, as that takes a checkout")
		return nil
	}
	members := make([][]churn.Ref, len(r.classes))
	for i, c := range r.classes {
		members[i] = c.Items
	}
	// Most changes concern no class, and then the tree need not be read.
	for i, concerned := range sites.Concerns(r.activity, members, r.change.Hunks) {
		if !concerned && !r.classes[i].firm {
			members[i] = nil
		}
	}
	r.tree = newPatched(r.opts.Tree, r.change.Hunks)
	found, err := sites.Find(ctx, r.activity, r.tree, members...)
	for i := range found {
		r.classes[i].found = found[i]
	}
	return err
}

func (r *run) match() {
	for _, c := range r.classes {
		m := Match{Members: c.Fixes, Umbrella: c.umbrella, Edit: c.found.Edit, Sites: append([]sites.Site{}, c.found.Sites...)}
		if m.Reason = r.whyOf(c); m.Reason != "" {
			m.Kind, m.reverts = PatchesAgain, !slices.ContainsFunc(r.change.Commits, func(it churn.Item) bool { return !isRevert(it.Title) })
			if first := r.change.Hunks[max(0, slices.IndexFunc(r.change.Hunks, isCode)):]; len(first) > 0 {
				m.Path, m.Line = first[0].Path, first[0].Line
			}
			r.add(c, m)
		}
		if m.Sites = r.tree.added(c.found); len(m.Sites) > 0 {
			m.Kind, m.Reason, m.Path, m.Line = AddsSite, "", m.Sites[0].Path, m.Sites[0].Line
			r.add(c, m)
		}
	}
	slices.SortStableFunc(r.result.Matches, func(a, b Match) int { return cmp.Or(cmp.Compare(b.Kind, a.Kind), len(b.Members)-len(a.Members)) })
}

// add reports a class once, though it may have been found in several ways.
func (r *run) add(c *class, m Match) {
	isRepeat := func(other Match) bool {
		if m.Umbrella != nil && other.Umbrella != nil {
			return other.Kind == m.Kind && other.Umbrella == m.Umbrella
		}
		return other.Kind == m.Kind && overlap(m.Members, other.Members) > 0
	}
	if slices.ContainsFunc(r.result.Matches, isRepeat) {
		return
	}
	if c.umbrella != nil {
		m.Name = c.umbrella.Title
	} else {
		m.Name = c.Name()
	}
	r.result.Matches = append(r.result.Matches, m)
}

// whyOf says why the change patches a class again, or is empty if it does not.
func (r *run) whyOf(c *class) string {
	isEstablished := c.umbrella != nil || len(c.Fixes) >= minFixes
	switch {
	case c.umbrella.isClosedBy(r.change):
	case c.firm:
		return c.reason
	case !isEstablished || c.found.Edit == nil || !r.change.makes(c.found.Edit):
	case c.reason != "":
		return c.reason + "; and it makes the class's edit"
	case slices.ContainsFunc(r.change.Commits, isFix):
		return "a fix that makes the class's edit"
	}
	return ""
}
