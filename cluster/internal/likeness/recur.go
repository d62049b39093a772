package likeness

import (
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
)

// FirmPair is the likelihood from which two cases need no third.
const FirmPair = 0.25

// maxCompared bounds the earlier fixes among which a rival is looked for.
const maxCompared = 16

// Attempts returns the first fix or revert of each separate attempt among cases.
// What landed together is one, and so are rival or split changes for one bug.
func Attempts(cases []*Case) []*Case {
	var attempts, fixes []*Case
	for _, c := range cases {
		if !c.IsFix() {
			continue
		}
		if !slices.ContainsFunc(fixes[max(0, len(fixes)-maxCompared):], c.isSameAttempt) {
			attempts = append(attempts, c)
		}
		fixes = append(fixes, c)
	}
	return attempts
}

func (c *Case) isSameAttempt(earlier *Case) bool {
	if c.Landing == earlier.Landing {
		return true
	}
	if c.tied(Reverts, earlier) || c.tied(Blames, earlier) || c.Unit.Head.Kind != churn.Pull {
		return false
	}
	sameBug := slices.ContainsFunc(c.Ties, func(t Tie) bool { return t.How == Closes && t.Case != nil && earlier.tied(Closes, t.Case) })
	related := sameBug || c.tied(Rivals, earlier) || earlier.tied(Rivals, c) || slices.Contains(c.cited, earlier.Unit.Head.ID)
	return related && c.Unit.Head.At.Before(earlier.When) // both were open at once
}

func (c *Case) tied(how How, other *Case) bool {
	return slices.ContainsFunc(c.Ties, func(t Tie) bool { return t.How == how && t.Case == other })
}

// RevertsFix reports whether c takes back a fix.
func (c *Case) RevertsFix() bool {
	if !c.Landed || c.Change() != text.Revert {
		return false
	}
	undone := text.Undone(c.Subject)
	return undone != c.Subject && text.Classify(undone, "") == text.Fix ||
		slices.ContainsFunc(c.Ties, func(t Tie) bool { return t.How == Reverts && t.Case != nil && t.Case.IsFix() })
}

// RevertsFeature reports whether c takes back a change that was no fix.
func (c *Case) RevertsFeature() bool { return c.Change() == text.Revert && !c.RevertsFix() }

// firmly reports whether two cases, or the reports that they close, are tied or
// alike enough to need no third.
func (k *Corpus) firmly(a, b *Case) bool {
	for _, x := range a.withItsReports() {
		for _, y := range b.withItsReports() {
			if x == y || x.pointsTo(y) || y.pointsTo(x) || k.Likelihood(x, y) >= FirmPair {
				return true
			}
		}
	}
	return false
}

func (c *Case) withItsReports() []*Case {
	cases := []*Case{c}
	for _, t := range c.Ties {
		if t.How == Closes && t.Case != nil {
			cases = append(cases, t.Case)
		}
	}
	return cases
}

func (c *Case) pointsTo(other *Case) bool {
	return c.rewrites(other) || slices.ContainsFunc(c.Ties, func(t Tie) bool { return t.Case == other })
}

// cameBack reports whether a report was opened or reopened in w, after a fix of
// it or of its like had landed. A report that the fix itself closes was only filed late.
func (k *Corpus) cameBack(report *Case, class []*Case, w churn.Window) bool {
	return report.IsReport() && slices.ContainsFunc(report.Events, func(e churn.Event) bool {
		if e.Type != churn.Opened && e.Type != churn.Reopened || !w.Contains(e.At) {
			return false
		}
		return slices.ContainsFunc(class, func(fix *Case) bool {
			filedLate := e.Type == churn.Opened && fix.tied(Closes, report)
			return fix.IsFix() && fix.When.Before(e.At) && !filedLate && k.firmly(report, fix)
		})
	})
}

// Recurs reports whether cases show a bug coming back in w: by two separate
// fixes, a reverted fix, a reopening or a new report after a fix, or three
// reports. class has them and their earlier members.
func (k *Corpus) Recurs(cases, class []*Case, w churn.Window) bool {
	cases = slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return !w.Contains(c.When) && !ReopenedIn(c.Entry, w) })
	attempts := Attempts(cases)
	reports := slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return !c.IsReport() })
	if len(attempts) >= 3 || len(reports) >= 3 || len(attempts) == 2 && k.firmly(attempts[0], attempts[1]) {
		return true
	}
	return slices.ContainsFunc(cases, func(c *Case) bool { return c.RevertsFix() || k.cameBack(c, class, w) })
}

func (c *Case) rewrites(other *Case) bool {
	return slices.ContainsFunc(c.rewritten, func(e *history.Entry) bool { return e.Unit == other.Unit })
}

// Redoes reports whether c shows that an earlier fix of class did not hold: it
// reverts it, follows up on it or rewrites its lines, or was reopened after it.
func (k *Corpus) Redoes(c *Case, class []*Case, w churn.Window) bool {
	if c.IsReport() {
		return ReopenedIn(c.Entry, w) && k.cameBack(c, class, w)
	}
	return c.RevertsFix() || slices.ContainsFunc(class, func(fix *Case) bool { return fix.IsFix() && (c.tied(Blames, fix) || c.rewrites(fix)) })
}
