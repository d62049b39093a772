package likeness

import (
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
)

const (
	// maxFiles is the size above which a change is a sweep, and no fix of one bug.
	maxFiles = 30
	// maxDoubtfulFiles is that size for a change that does not say that it is a fix.
	maxDoubtfulFiles = 8
	// leastPoints are those of a doubtful change. With fewer, its message says that it is something else.
	leastPoints = -4
	// maxDoubtfulSeries is the most commits that such a change has. More are a feature or a refactoring.
	maxDoubtfulSeries = 3
)

// WantsLines picks the commits whose patches can make them cases, with a place under within.
func WantsLines(it churn.Item, within string, verdicts *history.Verdicts) bool {
	if it.Kind != churn.Commit || len(it.Parents) > 1 {
		return false
	}
	places := len(placesOf(it.Files, within))
	if len(it.Files) > 0 && (places == 0 || places > maxFiles) {
		return false
	}
	change, points := verdicts.Of(it.Title, it.Body)
	return mayBeFix(it.Title, change, points, places) && (change != text.Other || it.Series <= maxDoubtfulSeries)
}

func mayBeFix(title string, change text.Change, points, places int) bool {
	switch {
	case change == text.Revert:
		undone := text.Undone(title)
		return undone == title || !text.IsCosmetic(undone)
	case text.IsCosmetic(title):
		return false
	case change == text.Fix:
		return places <= maxFiles
	}
	return change == text.Other && points >= leastPoints && places <= maxDoubtfulFiles
}

// admit returns the case that a unit is, or nil.
func (k *Corpus) admit(unit *history.Unit) *Case {
	head := unit.Head
	named := slices.DeleteFunc(slices.Clone(unit.Entries), func(e *history.Entry) bool { return !k.opts.Named[e] })
	c := &Case{When: head.At}
	if at, landed := head.Landed(k.window.End); landed {
		c.When, c.Landed = at, true
	}
	recent := slices.ContainsFunc(head.Events, func(e churn.Event) bool { return k.window.Contains(e.At) })
	switch {
	case head.Bookkeeping:
	case len(named) > 0:
		c.Parts = withTheirCommits(named)
	case !recent || c.Landed && !k.window.Contains(c.When):
	case head.Kind != churn.Issue && !k.opts.IssuesOnly:
		c.Parts, c.doubt = k.fixingParts(unit, c.Landed)
	case k.isReport(head) && k.isWithin(head):
		c.Parts = unit.Entries
	}
	if len(c.Parts) == 0 {
		return nil
	}
	c.Entry = c.Parts[0]
	return c
}

// isReport leaves out an issue that dozens of items cite: it tracks them, whatever its label says.
func (k *Corpus) isReport(e *history.Entry) bool {
	const dozens = 20
	return e.Kind == churn.Issue && evidence.IsBugReport(e.Title, e.Body, e.Labels) && len(k.Index.Citing(e.ID)) <= dozens
}

// isWithin reports whether a report is about the directory that the corpus is
// limited to: it names a file there, or a change there closes or cites it.
func (k *Corpus) isWithin(report *history.Entry) bool {
	dir := k.opts.Within
	if dir == "" || report.Touches(dir) || text.NamesPath(report.Text, dir) {
		return true
	}
	return slices.ContainsFunc(k.Index.Citing(report.ID), func(e *history.Entry) bool { return e.Touches(dir) })
}

func isWrapper(e *history.Entry) bool { return e.Kind == churn.Pull || e.IsMerge() }

// withTheirCommits adds its commits to a pull request or merge that is named without any.
func withTheirCommits(named []*history.Entry) []*history.Entry {
	if commits := slices.DeleteFunc(slices.Clone(named), isWrapper); len(commits) > 0 {
		return commits
	}
	return append(named[:1:1], slices.DeleteFunc(slices.Clone(named[0].Unit.Entries), isWrapper)...)
}

// fixingParts returns the commits of a unit that are fixes or reverts or, if it
// has none, those that may be. In a series, the others are about other things.
func (k *Corpus) fixingParts(unit *history.Unit, landed bool) (parts []*history.Entry, doubt int) {
	head, closesBug := unit.Head, k.closesBug(unit)
	if head.Original != nil || evidence.LabelledOther(head.Labels) && head.Suspicion() < text.Certain && !closesBug {
		return nil, 0
	}
	var sure, possible []*history.Entry
	commits, best := 0, 0
	for _, e := range unit.Entries {
		if isWrapper(e) {
			continue
		}
		switch commits++; {
		case !k.isEligible(e, closesBug):
		case e.Change() == text.Other:
			possible, best = append(possible, e), max(best, e.Suspicion())
		default:
			sure = append(sure, e)
		}
	}
	// A long description tells of some fault, whatever it proposes.
	saysFix := head.Change() != text.Other && text.Classify(head.Subject, "") == head.Change() && head.Change() != text.Reland
	switch {
	case len(sure) > 0:
		return sure, 0
	case isWrapper(head) && (saysFix || closesBug) && (commits == 0 || len(possible) > 0) && k.isEligible(head, closesBug):
		return append([]*history.Entry{head}, possible...), 0
	case closesBug || evidence.LabelledBug(head.Labels):
		return possible, 0
	case landed && commits <= maxDoubtfulSeries:
		return possible, text.FixPoints - best
	}
	return nil, 0
}

func (k *Corpus) isEligible(e *history.Entry, closesBug bool) bool {
	places, points := len(placesOf(e.Changed, k.opts.Within)), e.Suspicion()
	if closesBug {
		points = max(points, 0)
	}
	unplaced := places == 0 && (len(e.Changed) > 0 || k.opts.Within != "")
	return e.Original == nil && !unplaced && !k.isImported(e) && mayBeFix(e.Subject, e.Change(), points, places)
}

// isImported reports whether an old commit came in with another history, and so mends nothing
// now: it is over a year old, or a backport whose original is older than all that was read.
func (k *Corpus) isImported(e *history.Entry) bool {
	const manyCommits = 100
	if e.Authored.IsZero() || !e.Carried && len(e.Unit.Entries) <= manyCommits {
		return false
	}
	return e.Authored.AddDate(1, 0, 0).Before(e.At) || e.IsPort() && e.Authored.Before(k.window.Start)
}

// closesBug reports whether a unit says that it closes an issue that is a bug for certain.
func (k *Corpus) closesBug(unit *history.Unit) bool {
	return slices.ContainsFunc(k.ties[unit], func(t Tie) bool {
		if t.How != Closes || t.Unit == nil || !k.isReport(t.Unit.Head) {
			return false
		}
		issue := t.Unit.Head
		return evidence.LabelledBug(issue.Labels) || evidence.TellsOfFailure(issue.Title) || ReopenedIn(issue, k.window)
	})
}

// ReopenedIn reports whether e is an issue that was reopened in w.
func ReopenedIn(e *history.Entry, w churn.Window) bool {
	return e.Kind == churn.Issue && slices.ContainsFunc(e.Events, func(event churn.Event) bool { return event.Type == churn.Reopened && w.Contains(event.At) })
}
