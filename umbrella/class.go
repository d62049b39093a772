package umbrella

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
	"github.com/whackamole/whackamole/umbrella/internal/fixes"
	"github.com/whackamole/whackamole/umbrella/internal/ranking"
)

// A class is one cluster while it is being drafted. Its fields are filled in the
// order in which they stand.
type class struct {
	quoter
	opts   Options
	repo   string
	window churn.Window
	index  *history.Index

	cluster  cluster.Cluster
	name     string
	symptoms []*symptom // oldest first
	origins  []*symptom // one for each of cluster.Origins
	byUnit   map[*history.Unit]*symptom
	study    *fixes.Study
	// published is the cluster's signature, redacted.
	published signature.Signature

	findings []Claim
	cause    Claim
	causes   Causes
	groups   [][]*fixes.Change // the changes behind each cause
	strays   []*fixes.Change   // those that belong to no group
	analysis Analysis
	doubts   []string // plain text

	neighbours []churn.Item // umbrellas of other classes in the same files
	system     *ranking.System
	ratings    []rating
	form       string
	warnings   []string
}

// A symptom is a report, or a change with its commits.
type symptom struct {
	*fixes.Change
	entries      []*history.Entry
	landed, open bool
	reopens      int
	citedBy      []*fixes.Change
}

// gather collects the cluster's members, and studies their diffs.
func (c *class) gather(found cluster.Cluster) error {
	c.cluster, c.byUnit = found, map[*history.Unit]*symptom{}
	for _, m := range found.Members {
		entry := c.index.Find(m.ID)
		if entry == nil {
			return fmt.Errorf("the report's activity lacks the member %s", m.ID)
		}
		// A cherry-pick is the same fix again.
		unit := cmp.Or(entry.Original, entry).Unit
		s := c.byUnit[unit]
		if s == nil {
			s = &symptom{Change: &fixes.Change{}}
			c.symptoms = append(c.symptoms, s)
		}
		c.byUnit[unit], c.byUnit[entry.Unit] = s, s
		if entry.Original == nil || len(s.entries) == 0 {
			s.add(entry, c.window)
		}
	}
	if len(c.symptoms) == 0 {
		return fmt.Errorf("the cluster %q has no members", found.Slug)
	}
	slices.SortStableFunc(c.symptoms, func(a, b *symptom) int { return a.At.Compare(b.At) })
	for _, o := range found.Origins {
		origin := &symptom{Change: &fixes.Change{}}
		if entry := c.index.Find(o.ID); entry != nil {
			origin.entries, origin.Items = []*history.Entry{entry}, []churn.Item{*entry.Item}
		}
		origin.Ref, origin.Title = o.ID, o.Title
		c.origins = append(c.origins, origin)
	}
	var landed []*fixes.Change
	for _, s := range c.symptoms {
		if s.landed {
			landed = append(landed, s.Change)
		}
		c.noteCitations(s)
	}
	c.study = fixes.Read(landed, c.opts.Files)
	c.name = c.cleanWords(c.unshortened(found.Name), " ")
	c.published = c.publish(found.Signature)
	return nil
}

// unshortened completes a name that the scan cut from a member's title to fit a line.
func (c *class) unshortened(name string) string {
	if start, cut := strings.CutSuffix(name, "…"); cut {
		for _, s := range c.symptoms {
			if _, rest, found := strings.Cut(s.subject(), start); found {
				return start + rest
			}
		}
	}
	return name
}

// subject returns the title, less the number that a draft gives anyway.
func (s *symptom) subject() string {
	return strings.TrimSuffix(s.Title, fmt.Sprintf(" (#%d)", s.Ref.Number))
}

func (s *symptom) add(entry *history.Entry, window churn.Window) {
	if len(s.entries) == 0 || entry.Kind == churn.Pull || s.Ref.SHA != "" && !s.Fix && !s.Revert && !entry.IsMerge() {
		s.Ref, s.Title, s.At = entry.ID, entry.Subject, entry.At
	}
	if entry.Unit.PR > 0 {
		s.Ref = churn.Ref{Number: entry.Unit.PR}
	}
	s.entries, s.Items = append(s.entries, entry), append(s.Items, *entry.Item)
	if at, landed := entry.Landed(window.End); landed {
		s.At, s.landed = at, true
		s.Revert = s.Revert || entry.Change() == text.Revert
		s.Fix = !s.Revert && (s.Fix || entry.Change() == text.Fix)
	}
	s.open = s.open || entry.Kind != churn.Commit && entry.OpenAt(window.End)
	for _, event := range entry.Events {
		if entry.Kind == churn.Issue && event.Type == churn.Reopened && window.Contains(event.At) {
			s.reopens++
		}
	}
}

func (c *class) noteCitations(s *symptom) {
	for _, entry := range s.entries {
		for _, cite := range entry.Cites {
			if cited := c.symptomOf(cite.Ref); cited != nil && cited != s && !slices.Contains(cited.citedBy, s.Change) {
				cited.citedBy = append(cited.citedBy, s.Change)
			}
		}
	}
}

func (s *symptom) role() string {
	switch {
	case s.Revert:
		return "revert"
	case s.CopyOf != nil:
		return "copy"
	case s.Fix:
		return "fix"
	case s.landed:
		return "change"
	case s.At.IsZero():
		return "origin"
	case s.entries[0].Kind == churn.Issue:
		return "report"
	}
	return "proposal"
}

func (s *symptom) refs() []churn.Ref {
	refs := []churn.Ref{s.Ref}
	for _, entry := range s.entries {
		refs = append(refs, entry.ID)
	}
	return refs
}

func (s *symptom) says(message string) bool {
	return slices.ContainsFunc(s.entries, func(e *history.Entry) bool { return strings.Contains(e.Text, message) })
}

// symptomOf returns the member that ref is or belongs to, or nil.
func (c *class) symptomOf(ref churn.Ref) *symptom { return c.byUnit[c.index.UnitOf(ref)] }

// exhibitOf is symptomOf, but knows the origins too.
func (c *class) exhibitOf(ref churn.Ref) *symptom {
	for _, origin := range c.origins {
		if refKey(origin.Ref, c.repo) == refKey(ref, c.repo) {
			return origin
		}
	}
	return c.symptomOf(ref)
}

func (c *class) everything() (all []*fixes.Change) {
	for _, s := range c.symptoms {
		all = append(all, s.Change)
	}
	return all
}

func (c *class) confirmed() bool { return c.cause.Grade == Fact || c.cause.Grade == Pattern }

func (c *class) flaky() bool { return c.cluster.Kind == cluster.FlakyTest }

func (c *class) cameBack() (reopens, reverts int) {
	reopens, _ = c.cluster.Signals.Reopens.Value()
	reverts, _ = c.cluster.Signals.Reverts.Value()
	return reopens, reverts
}

func (c *class) score() string {
	if !c.cluster.Signals.Complete() || len(c.index.Activity().Gaps) > 0 {
		return fmt.Sprintf("at least %d", c.cluster.Signals.Score)
	}
	return fmt.Sprint(c.cluster.Signals.Score)
}

func (c *class) dates() string {
	return "the " + text.Plural(c.window.Days(), "day") + " to " + c.window.End.Format(time.DateOnly)
}
