package umbrella

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/cluster/sites"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
	"github.com/whackamole/whackamole/umbrella/internal/ranking"
)

// A class is one cluster, with its prior members, while it is being drafted. Its
// fields are filled in the order in which they stand. Templates read the exported ones.
type class struct {
	*pages
	Options Options
	Report  *cluster.Report
	window  churn.Window
	index   *history.Index
	today   *tree
	Limit   int // of a list's length

	Cluster          cluster.Cluster
	reopens, Reverts int
	byUnit           map[*history.Unit]*symptom
	Symptoms         []*symptom // oldest first
	Fixes            []*symptom // those that are distinct fixes
	Focus            place      // the function that most fixes changed, if there is one
	Focused          []*symptom // those fixes
	Name             string
	Published        signature.Signature // the cluster's, redacted
	System           *ranking.System
	answers          map[string]string // by the name that the System has

	Trial    trial
	Compared bool        // the patches of two fixes, and all the code, were read
	Shared   *sharedEdit // nil if the fixes have none
	Sites    []sites.Site
	Search   string // the command that finds them
	Targets  []string
	Owners   []string
	Test     place
	Tested   *symptom // the fix that came with it

	origins  []*symptom
	Findings []Claim
	Cause    Claim
	Causes   Causes
	Analysis Analysis
	Analysed []Claim  // the analyst's, as graded
	doubts   []string // for the issue's readers, as plain text
	warnings []string // for its approver

	Neighbours []churn.Item // umbrellas of other classes in the same files
	NearMisses []signature.Member
	HasStrays  bool // adjacent bugs besides those
	Ratings    []rating
	Form       []formField
	Unlisted   []*symptom // by the umbrella that it has
	Hot        hotFile
	Patches    []*symptom
	Said       map[string]string // by the analyst, for each kind of task
	Tasks      []task
}

// A symptom is a report, or a change with its commits.
type symptom struct {
	ref     churn.Ref
	Title   string
	At      time.Time
	entries []*history.Entry
	// Grouped says that the scan put it in the class. Any other only matches the signature.
	Grouped                             bool
	landed, Open, fix, revert, reverted bool
	Reopens                             int
	CitedBy                             []*symptom
	// CopyOf is the earlier change with the very same lines, as of a backport.
	CopyOf    *symptom
	MakesEdit bool
	diff
}

// gather collects the class's members, and reads their diffs.
func (c *class) gather(found cluster.Cluster) error {
	c.Cluster, c.byUnit = found, map[*history.Unit]*symptom{}
	c.reopens, _ = found.Signals.Reopens.Value()
	c.Reverts, _ = found.Signals.Reverts.Value()
	var entries []*history.Entry
	listed := map[*history.Entry]bool{}
	for i, m := range slices.Concat(found.Members, found.Prior) {
		entry := c.index.Find(m.ID)
		if entry == nil {
			return fmt.Errorf("the report's activity lacks the member %s", m.ID)
		}
		entries, listed[entry] = append(entries, entry), m.Listed || i >= len(found.Members)
		if i >= len(found.Members) {
			entries = append(entries, where(entry.Unit.Entries, func(part *history.Entry) bool { return part.Kind == churn.Pull || entry == entry.Unit.Head })...)
		}
	}
	for _, entry := range entries {
		// A pull request may hold other work too. If some of its commits are listed, only those speak for it.
		own := where(entry.Unit.Entries, func(part *history.Entry) bool { return listed[part] })
		if listed[entry] || entry.Kind == churn.Pull || !slices.ContainsFunc(own, isWork) {
			c.admit(entry, len(own) > 0)
		}
	}
	if len(c.Symptoms) == 0 {
		return fmt.Errorf("the cluster %q has no members", found.Slug)
	}
	slices.SortStableFunc(c.Symptoms, func(a, b *symptom) int { return a.At.Compare(b.At) })
	c.readDiffs()
	for i, s := range c.Symptoms {
		for _, cited := range where(distinct(mapped(s.cites(), c.symptomOf)), func(cited *symptom) bool { return cited != nil && cited != s }) {
			cited.CitedBy = append(cited.CitedBy, s)
		}
		for _, earlier := range c.Symptoms[:i] {
			earlier.reverted = earlier.reverted || s.revert && (slices.Contains(earlier.CitedBy, s) || text.ParseSubject(text.Undone(s.Title)).Rest == text.ParseSubject(earlier.Title).Rest)
		}
	}
	c.findFocus()
	c.Name = c.cleanWords(c.withoutGenerated(found.Name), " ")
	c.Published = c.publish(found.Signature)
	return nil
}

func (c *class) admit(entry *history.Entry, grouped bool) {
	unit := entry.Root().Unit // a cherry-pick is the same fix again
	s := c.byUnit[unit]
	if s == nil {
		s = &symptom{}
		c.Symptoms = append(c.Symptoms, s)
	}
	c.byUnit[unit], c.byUnit[entry.Unit], s.Grouped = s, s, s.Grouped || grouped
	if len(s.entries) == 0 || entry.Original == nil && !slices.Contains(s.entries, entry) {
		s.add(entry, c.window.End)
	}
}

func (s *symptom) add(entry *history.Entry, end time.Time) {
	s.entries = append(s.entries, entry)
	lead := slices.Concat(where(s.voices(), func(e *history.Entry) bool { return e.Kind == churn.Pull }), s.commits(), s.entries)[0]
	if s.ref, s.Title = lead.ID, lead.Subject; !s.landed {
		s.At = lead.At
	}
	if pr := lead.Unit.PR; pr > 0 {
		s.ref, s.Title = churn.Ref{Number: pr}, strings.TrimSuffix(s.Title, fmt.Sprintf(" (#%d)", pr))
	}
	if at, landed := entry.Landed(end); landed {
		s.At, s.landed = at, true
		s.revert = s.revert || entry.Change() == text.Revert
		s.fix = !s.revert && (s.fix || entry.Change() == text.Fix)
	}
	s.Open = s.Open || entry.Kind != churn.Commit && entry.OpenAt(end)
	for _, event := range entry.Events {
		if entry.Kind == churn.Issue && event.Type == churn.Reopened && !event.At.After(end) {
			s.Reopens++
		}
	}
}

// voices returns the entries whose words are about the class. A pull request's are not, if most of its commits are not.
func (s *symptom) voices() []*history.Entry {
	if own := s.commits(); len(own) > 0 && 2*len(own) < len(where(own[0].Unit.Entries, isWork)) {
		return own
	}
	return s.entries
}

func (s *symptom) cites() []churn.Ref {
	cites := flatMapped(s.entries, func(e *history.Entry) []history.Citation { return e.Cites })
	return mapped(cites, func(cite history.Citation) churn.Ref { return cite.Ref })
}

// withoutGenerated drops the place from a name if it is a generated file, which the scan cannot see.
func (c *class) withoutGenerated(name string) string {
	at := strings.LastIndex(name, " in ")
	for path, file := range c.today.read {
		if at > 0 && file.generated && strings.HasSuffix("/"+path, "/"+name[at+len(" in "):]) {
			return name[:at]
		}
	}
	return name
}

func (s *symptom) Role() string {
	switch {
	case s.revert:
		return "revert"
	case s.CopyOf != nil:
		return "copy"
	case s.fix:
		return "fix"
	case s.landed:
		return "change"
	case s.entries[0].Kind == churn.Issue:
		return "report"
	}
	return "proposal"
}

func isWork(e *history.Entry) bool { return e.Kind == churn.Commit && !e.IsMerge() }

// commits puts first those that fix or revert.
func (s *symptom) commits() []*history.Entry {
	all := where(s.entries, isWork)
	return distinct(append(where(all, func(e *history.Entry) bool { return e.Change() != text.Other }), all...))
}

func newest(all []*symptom) *symptom { return all[len(all)-1] }

func onlyFixes(all []*symptom) []*symptom { return where(all, func(s *symptom) bool { return s.fix }) }

// changes returns what landed of the class proper, less copies.
func (c *class) changes() []*symptom {
	return where(c.Symptoms, func(s *symptom) bool { return s.landed && s.Grouped && s.CopyOf == nil })
}

// symptomOf returns the member that ref is or belongs to, or nil.
func (c *class) symptomOf(ref churn.Ref) *symptom { return c.byUnit[c.index.UnitOf(ref)] }

// exhibitOf is symptomOf, but knows the origins too.
func (c *class) exhibitOf(ref churn.Ref) *symptom {
	for _, origin := range c.origins {
		if refKey(origin.ref, c.Report.Repo) == refKey(ref, c.Report.Repo) {
			return origin
		}
	}
	return c.symptomOf(ref)
}

func (c *class) Confirmed() bool { return c.Cause.Grade == Fact || c.Cause.Grade == Pattern }

func (c *class) Flaky() bool { return c.Cluster.Kind == cluster.FlakyTest }

func (c *class) ReadIssues() bool { return c.Report.Activity.Measured(churn.Issues) }

func (c *class) IsLowerBound() bool {
	return !c.Cluster.Signals.Complete() || len(c.Report.Activity.Gaps) > 0
}

func (c *class) Dates() string {
	return "the " + english.Plural(c.window.Days(), "day") + " to " + date(c.window.End)
}

func (c *class) OpenReports() []*symptom {
	return where(c.Symptoms, func(s *symptom) bool { return s.Open && s.Role() == "report" })
}

func (c *class) Undoings() []*symptom {
	return where(c.Symptoms, func(s *symptom) bool { return s.revert })
}

// doubt notes something that the issue's readers must not take as verified.
func (c *class) doubt(format string, args ...any) {
	c.doubts = append(c.doubts, fmt.Sprintf(format, args...))
}
