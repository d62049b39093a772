package likeness

import (
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/text"
)

// FirmPair is the likelihood from which two cases need no third.
const FirmPair = 0.25

// In a long history, many fixes are alike by chance, and many are one sweep. There a
// burst of fixes recurs only if two of its patches are as alike as closePair, and a sitting apart.
const closePair, sitting = 0.5, 8 * time.Hour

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

// IsSlow reports whether a bug was fixed again and again over weeks. Taking a feature back is no fix.
func IsSlow(attempts []*Case) bool {
	const often = 3
	fixes := slices.DeleteFunc(slices.Clone(attempts), (*Case).RevertsFeature)
	return len(fixes) >= often && overWeeks(fixes)
}

func overWeeks(cases []*Case) bool {
	return len(cases) > 0 && cases[len(cases)-1].When.Sub(cases[0].When) >= 14*24*time.Hour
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
// have at least that likelihood.
func (k *Corpus) firmly(a, b *Case, least float64) bool {
	for _, x := range a.withItsReports() {
		for _, y := range b.withItsReports() {
			if x == y || k.pointsTo(x, y) || k.pointsTo(y, x) || k.Likelihood(x, y) >= least {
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

func (k *Corpus) pointsTo(c, other *Case) bool {
	return slices.ContainsFunc(slices.Concat(c.Ties, k.redone(c)), func(t Tie) bool { return t.Case == other })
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
			return fix.IsFix() && fix.When.Before(e.At) && !filedLate && k.firmly(report, fix, FirmPair)
		})
	})
}

// Recurs reports whether cases show a bug coming back in w: by two separate
// fixes, a reverted fix, a reopening or a new report after a fix, or three
// reports. class has them and their earlier members.
func (k *Corpus) Recurs(cases, class []*Case, w churn.Window) bool {
	cases = slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return !w.Contains(c.When) && !ReopenedIn(c.Entry, w) })
	reports := slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return !c.IsReport() })
	return len(reports) >= 3 || k.fixedAgain(cases, w) || slices.ContainsFunc(cases, func(c *Case) bool { return c.RevertsFix() || k.cameBack(c, class, w) })
}

// made returns when c landed on its first branch, as nearly as git knows.
func (c *Case) made() time.Time {
	if head := c.Unit.Head; head.Carried && !head.Authored.IsZero() {
		return head.Authored
	}
	return c.When
}

func (k *Corpus) fixedAgain(cases []*Case, w churn.Window) bool {
	const month = 31 // over longer windows, a group's chance sorts out the areas
	fixes := slices.DeleteFunc(Attempts(cases), (*Case).RevertsFeature)
	isBurst := w.Days() <= month && !overWeeks(fixes)
	if !isBurst || len(k.Cases) < shortHistory || slices.ContainsFunc(fixes, func(c *Case) bool { return len(c.hunks) == 0 }) {
		return len(fixes) >= 3 || len(fixes) == 2 && k.firmly(fixes[0], fixes[1], FirmPair)
	}
	for i, c := range fixes {
		repeats := func(earlier *Case) bool {
			return c.tied(Blames, earlier) || c.made().Sub(earlier.made()).Abs() >= sitting && k.firmly(c, earlier, closePair)
		}
		if slices.ContainsFunc(fixes[max(0, i-maxCompared):i], repeats) {
			return true
		}
	}
	return false
}

// Redoes reports whether c shows that an earlier fix of class did not hold: it
// reverts it, follows up on it or soon does it again, or was reopened after it.
func (k *Corpus) Redoes(c *Case, class []*Case, w churn.Window) bool {
	if c.IsReport() {
		return ReopenedIn(c.Entry, w) && k.cameBack(c, class, w)
	}
	return c.RevertsFix() || c.mends() && slices.ContainsFunc(slices.Concat(c.Ties, k.redone(c)), func(t Tie) bool {
		return (t.How == Blames || t.How == Rewrites) && c.Joins(t) && t.Case.mends() && slices.Contains(class, t.Case)
	})
}

// mends reports whether c is a fix, or takes one back. Taking a feature back mends nothing.
func (c *Case) mends() bool { return c.IsFix() && !c.RevertsFeature() }
