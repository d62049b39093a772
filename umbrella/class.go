package umbrella

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
	"github.com/whackamole/whackamole/umbrella/internal/ranking"
)

// A class is one cluster, with its prior members, while it is being drafted. Its
// fields are filled in the order in which they stand.
type class struct {
	quoter
	opts   Options
	repo   string
	window churn.Window
	index  *history.Index

	cluster  cluster.Cluster
	name     string
	symptoms []*symptom // oldest first
	fixes    []*symptom // those that are distinct fixes
	origins  []*symptom
	byUnit   map[*history.Unit]*symptom
	today    *tree
	// published is the cluster's signature, redacted.
	published signature.Signature

	compared bool        // the patches of two fixes, and all the code, were read
	shared   *sharedEdit // nil if the fixes have none
	focus    place       // the function that most fixes changed, if there is one
	focused  []*symptom  // those fixes
	rewrites []*rewrite
	trial    string // how the signature does on the history, as Markdown
	owning   []string

	findings []Claim
	cause    Claim
	causes   Causes
	analysis Analysis
	analysed []Claim  // the analyst's, as graded
	doubts   []string // for the issue's readers, as plain text
	warnings []string // for its approver

	neighbours []churn.Item // umbrellas of other classes in the same files
	system     *ranking.System
	ratings    []rating
	form       string
}

// A symptom is a report, or a change with its commits.
type symptom struct {
	ref     churn.Ref
	title   string
	at      time.Time
	entries []*history.Entry
	// grouped says that the scan put it in the class. Any other only matches the signature.
	grouped                   bool
	landed, open, fix, revert bool
	reopens                   int
	citedBy                   []*symptom
	// copyOf is the earlier change with the very same lines, as of a backport.
	copyOf *symptom
	diff
}

// gather collects the class's members, and reads their diffs.
func (c *class) gather(found cluster.Cluster) error {
	c.cluster, c.byUnit, c.today = found, map[*history.Unit]*symptom{}, newTree(c.opts.Files)
	for i, m := range slices.Concat(found.Members, found.Prior) {
		entry := c.index.Find(m.ID)
		if entry == nil {
			return fmt.Errorf("the report's activity lacks the member %s", m.ID)
		}
		if i < len(found.Members) {
			c.admit(entry, m.Listed)
			continue
		}
		for _, part := range entry.Unit.Entries {
			// A prior member's pull request may hold other work too.
			if part == entry || part.Kind == churn.Pull || entry == entry.Unit.Head {
				c.admit(part, true)
			}
		}
	}
	if len(c.symptoms) == 0 {
		return fmt.Errorf("the cluster %q has no members", found.Slug)
	}
	slices.SortStableFunc(c.symptoms, func(a, b *symptom) int { return a.at.Compare(b.at) })
	c.readDiffs()
	for _, s := range c.symptoms {
		c.noteCitations(s)
	}
	c.name = c.cleanWords(c.withoutGenerated(found.Name), " ")
	c.published = c.publish(found.Signature)
	return nil
}

func (c *class) admit(entry *history.Entry, grouped bool) {
	unit := entry.Root().Unit // a cherry-pick is the same fix again
	s := c.byUnit[unit]
	if s == nil {
		s = &symptom{}
		c.symptoms = append(c.symptoms, s)
	}
	c.byUnit[unit], c.byUnit[entry.Unit], s.grouped = s, s, s.grouped || grouped
	if len(s.entries) == 0 || entry.Original == nil && !slices.Contains(s.entries, entry) {
		s.add(entry, c.window.End)
	}
}

func (s *symptom) add(entry *history.Entry, end time.Time) {
	unnamed := s.ref.SHA != "" && !s.fix && !s.revert
	if len(s.entries) == 0 || entry.Kind == churn.Pull || unnamed && !entry.IsMerge() {
		s.ref, s.title, s.at = entry.ID, entry.Subject, entry.At
	}
	if entry.Unit.PR > 0 {
		s.ref = churn.Ref{Number: entry.Unit.PR}
		s.title = strings.TrimSuffix(s.title, fmt.Sprintf(" (#%d)", entry.Unit.PR))
	}
	s.entries = append(s.entries, entry)
	if at, landed := entry.Landed(end); landed {
		s.at, s.landed = at, true
		s.revert = s.revert || entry.Change() == text.Revert
		s.fix = !s.revert && (s.fix || entry.Change() == text.Fix)
	}
	s.open = s.open || entry.Kind != churn.Commit && entry.OpenAt(end)
	for _, event := range entry.Events {
		if entry.Kind == churn.Issue && event.Type == churn.Reopened && !event.At.After(end) {
			s.reopens++
		}
	}
}

func (c *class) noteCitations(s *symptom) {
	for _, entry := range s.entries {
		for _, cite := range entry.Cites {
			if cited := c.symptomOf(cite.Ref); cited != nil && cited != s && !slices.Contains(cited.citedBy, s) {
				cited.citedBy = append(cited.citedBy, s)
			}
		}
	}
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

func (s *symptom) role() string {
	switch {
	case s.revert:
		return "revert"
	case s.copyOf != nil:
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

// commits returns those that are no merge.
func (s *symptom) commits() []*history.Entry {
	return where(s.entries, func(e *history.Entry) bool { return e.Kind == churn.Commit && !e.IsMerge() })
}

func onlyFixes(all []*symptom) []*symptom { return where(all, func(s *symptom) bool { return s.fix }) }

// changes returns what landed of the class proper, less copies.
func (c *class) changes() []*symptom {
	return where(c.symptoms, func(s *symptom) bool { return s.landed && s.grouped && s.copyOf == nil })
}

// symptomOf returns the member that ref is or belongs to, or nil.
func (c *class) symptomOf(ref churn.Ref) *symptom { return c.byUnit[c.index.UnitOf(ref)] }

// exhibitOf is symptomOf, but knows the origins too.
func (c *class) exhibitOf(ref churn.Ref) *symptom {
	for _, origin := range c.origins {
		if refKey(origin.ref, c.repo) == refKey(ref, c.repo) {
			return origin
		}
	}
	return c.symptomOf(ref)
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
	return "the " + english.Plural(c.window.Days(), "day") + " to " + date(c.window.End)
}

// doubt notes something that the issue's readers must not take as verified.
func (c *class) doubt(format string, args ...any) {
	c.doubts = append(c.doubts, fmt.Sprintf(format, args...))
}

func (c *class) openReports() []*symptom {
	return where(c.symptoms, func(s *symptom) bool { return s.open && s.role() == "report" })
}
