package likeness

import (
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
)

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

// CameBack reports whether a report was opened or reopened in w, after a fix of
// class had landed. A report that the fix itself closes was only filed late.
func (c *Case) CameBack(class []*Case, w churn.Window) bool {
	if !c.IsReport() {
		return false
	}
	return slices.ContainsFunc(c.Events, func(e churn.Event) bool {
		if e.Type != churn.Opened && e.Type != churn.Reopened || !w.Contains(e.At) {
			return false
		}
		return slices.ContainsFunc(class, func(fix *Case) bool {
			return fix.IsFix() && fix.When.Before(e.At) && (e.Type == churn.Reopened || !fix.tied(Closes, c))
		})
	})
}

// Recurs reports whether cases show a bug coming back in w: by two separate
// fixes, a reverted fix, a reopening or a new report after a fix, or three
// reports. class has them and their earlier members.
func Recurs(cases, class []*Case, w churn.Window) bool {
	reports := 0
	for _, c := range cases {
		if c.RevertsFix() || c.CameBack(class, w) {
			return true
		}
		if c.IsReport() && w.Contains(c.When) {
			reports++
		}
	}
	landed := slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return !w.Contains(c.When) })
	return reports >= 3 || len(Attempts(landed)) >= 2
}

func (c *Case) rewrites(other *Case) bool {
	return slices.ContainsFunc(c.rewritten, func(e *history.Entry) bool { return e.Unit == other.Unit })
}

// Redoes reports whether c shows that an earlier fix of class did not hold: it
// reverts it, follows up on it or rewrites its lines, or was reopened after it.
func (c *Case) Redoes(class []*Case, w churn.Window) bool {
	if c.IsReport() {
		return ReopenedIn(c.Entry, w) && c.CameBack(class, w)
	}
	return c.RevertsFix() || slices.ContainsFunc(class, func(fix *Case) bool { return fix.IsFix() && (c.tied(Blames, fix) || c.rewrites(fix)) })
}
