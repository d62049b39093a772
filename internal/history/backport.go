package history

import (
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/text"
)

var (
	// portNotice ends where a message names what it is a copy of.
	portNotice = regexp.MustCompile(`(?i)(cherry[- ]?pick(ed)?|back-?port(ed|s)?)( of| from)?( commit| pr| pull request)?:? \[?$`)
	// releaseTag is how a title names the branch that a copy goes to.
	releaseTag = regexp.MustCompile(`(?i)back-?port|cherry[- ]?pick|^(release|stable|branch)?[-/ ]?v?\d+\.(\d+|x)`)
)

// markCopies finds the backports and cherry-picks, and gives each its original.
func (x *Index) markCopies() {
	byTitle := map[string][]*Entry{}
	for _, e := range x.entries {
		if e.Kind == churn.Issue || text.IsMergeSubject(e.Subject) {
			continue
		}
		title, marked := unported(e)
		original := x.namedOriginal(e)
		for _, earlier := range byTitle[title] {
			if original == nil && earlier.Unit != e.Unit && (marked || isPickedFrom(e, earlier)) {
				original = earlier
			}
		}
		if original != nil {
			e.Original = original.Root()
		}
		// A title such as "fix tests" comes again and again, and a copy follows its original closely.
		const remembered = 8
		same := append(byTitle[title], e)
		byTitle[title] = same[max(0, len(same)-remembered):]
	}
}

// Root returns the change of which e is a copy, or else e.
func (e *Entry) Root() *Entry {
	if e.Original != nil {
		return e.Original
	}
	return e
}

// namedOriginal returns the one earlier change that e says it is a copy of.
func (x *Index) namedOriginal(e *Entry) *Entry {
	const longestNotice = len("cherry-picked from pull request: [")
	var named *Entry
	for _, c := range e.Cites {
		before := e.Text[max(0, c.Start-longestNotice):c.Start]
		mayBe := strings.Contains(before, "port") || strings.Contains(before, "pick")
		if c.Start > len(e.Title)+len(e.Body) || !mayBe || !portNotice.MatchString(before) {
			continue
		}
		found := x.Find(c.Ref)
		if unit := x.UnitOf(c.Ref); found == nil && unit != nil {
			found = unit.Head
		}
		switch {
		case found == nil || found.Kind == churn.Issue || found.Unit == e.Unit || found.Order > e.Order:
		case named != nil && named.Root().Unit != found.Root().Unit:
			return nil // a batch of backports is a copy of no one change
		default:
			named = found
		}
	}
	return named
}

// unported returns e's title without what a backport adds to it, and whether e says that it is one.
func unported(e *Entry) (title string, marked bool) {
	subject := text.ParseSubject(e.Subject)
	for inner := text.ParseSubject(subject.Rest); inner.PR > 0; inner = text.ParseSubject(inner.Rest) {
		subject.Rest, marked = inner.Rest, true
	}
	areas := slices.DeleteFunc(slices.Clone(subject.Areas), releaseTag.MatchString)
	marked = marked || len(areas) < len(subject.Areas) || slices.ContainsFunc(subject.Tags, releaseTag.MatchString) ||
		strings.Contains(e.Body, "cherry picked from commit") || strings.Contains(e.Body, "ackport of")
	return strings.Join(append(areas, subject.Rest), ": "), marked
}

// isPickedFrom reports whether a commit repeats an earlier one without saying
// so: it names the same pull request, or kept that commit's author time and files.
func isPickedFrom(e, earlier *Entry) bool {
	if e.Kind != churn.Commit || earlier.Kind != churn.Commit || e.IsMerge() {
		return false
	}
	keptTime := !e.Authored.IsZero() && e.Authored.Equal(earlier.Authored) && !e.At.Equal(e.Authored)
	return keptTime && slices.Equal(earlier.Changed, e.Changed) || e.namedPR > 0 && e.namedPR == earlier.namedPR
}

// WithoutCopies drops from entries, which are oldest first, each copy of a change
// that an earlier one of them stands for in the window. A pull request or merge
// goes with its commits.
func WithoutCopies(entries []*Entry) []*Entry {
	standing := map[*Unit]*Unit{} // by the original's unit
	dropped, kept := map[*Entry]bool{}, map[*Unit]bool{}
	for _, e := range entries {
		root := e.Root().Unit
		switch first := standing[root]; {
		case first == nil && e.Active:
			standing[root] = e.Unit
		case first != nil && first != e.Unit && e.Original != nil:
			dropped[e] = true
		}
		kept[e.Unit] = kept[e.Unit] || !dropped[e] && !e.isWrapper()
	}
	return slices.DeleteFunc(entries, func(e *Entry) bool {
		return dropped[e] || !kept[e.Unit] && slices.ContainsFunc(e.Unit.Entries, func(part *Entry) bool { return dropped[part] })
	})
}

func (e *Entry) isWrapper() bool { return e.Kind == churn.Pull || e.IsMerge() }
