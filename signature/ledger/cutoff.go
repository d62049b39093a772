package ledger

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
)

// A fix is a change that has landed: a pull request, a merge or a lone commit.
type fix struct {
	id     churn.Ref
	landed time.Time
	unit   *history.Unit
}

// changes is a history, ready to be searched for fixes and what became of them.
type changes struct {
	*history.Index
	reverts []*history.Entry
}

func newChanges(index *history.Index) changes {
	entries := index.Entries()
	history.Parallel(len(entries), func(i int) { entries[i].Change() })
	return changes{index, slices.DeleteFunc(slices.Clone(entries), func(e *history.Entry) bool { return e.Change() != text.Revert })}
}

// landing returns the change that ref is or belongs to, if it has landed.
func (x changes) landing(ref churn.Ref) (f fix, landed bool) {
	if f.unit = x.UnitOf(ref); f.unit == nil {
		return f, false
	}
	f.id = f.unit.Head.ID
	if pull := (churn.Ref{Number: f.unit.PR}); x.UnitOf(pull) == f.unit {
		f.id = pull
	}
	f.landed, landed = f.unit.Head.Landed(x.Window().End)
	return f, landed
}

// findFix sets the class's fix: of those that it names, the first that still stands.
func (c *class) findFix(x changes) {
	c.fix, c.first, c.noFix = fix{}, time.Time{}, "no fix has landed"
	if c.closed {
		c.noFix = "it is closed, but names no change that landed after its listed fixes: name the pull request or commit in the Fix task"
	}
	var candidates []fix
	for _, refs := range slices.Concat([][]churn.Ref{c.named.inTask}, c.named.atClosing, [][]churn.Ref{c.closers(x)}) {
		if f, ok := c.lastOf(refs, x); ok {
			candidates = append(candidates, f)
		}
	}
	var voided time.Time
	for i, f := range candidates {
		if f.landed.Before(voided) || slices.ContainsFunc(candidates[i+1:], func(next fix) bool { return c.reopenedBetween(f, next) }) {
			continue
		}
		c.first = earliest(cmp.Or(c.first, f.landed), f.landed)
		var revert *history.Entry
		if c.fix, revert = x.standing(f); revert == nil {
			return
		}
		voided, c.noFix = f.landed, "the fix "+f.id.Short()+" was reverted by "+revert.ID.Short()+": land it again, or name the next fix in the Fix task"
	}
}

// reopenedBetween reports whether next is a second attempt.
func (c *class) reopenedBetween(f, next fix) bool {
	return slices.ContainsFunc(c.Issue.Events, func(e churn.Event) bool {
		return e.Type == churn.Reopened && e.At.After(f.landed) && e.At.Before(next.landed)
	})
}

// closers returns the changes that say they close the umbrella.
func (c *class) closers(x changes) (refs []churn.Ref) {
	for _, e := range x.Citing(c.Issue.Ref()) {
		closes := slices.ContainsFunc(e.Cites, func(cite history.Citation) bool { return cite.Closes && cite.Ref == c.Issue.Ref() })
		if closes && e.Change() != text.Revert && e.Original == nil {
			refs = append(refs, e.ID)
		}
	}
	return refs
}

// lastOf returns the last of refs to land. A task may also cite the patches that
// did not hold and the change that began it all, so of what landed before the
// filing it takes only what followed the patches.
func (c *class) lastOf(refs []churn.Ref, x changes) (last fix, found bool) {
	var began, patched time.Time
	wasKnown := func(at time.Time) bool { return c.filed.IsZero() || !at.After(c.filed) }
	for _, ref := range c.Listed() {
		// An amended signature also lists what came after the filing.
		if patch, ok := x.landing(ref); ok && wasKnown(patch.landed) {
			patched = latest(patched, patch.landed)
		} else if patch.unit != nil && wasKnown(patch.unit.Head.At) {
			began = earliest(cmp.Or(began, patch.unit.Head.At), patch.unit.Head.At)
		}
	}
	for _, ref := range refs {
		f, ok := x.landing(ref)
		follows := f.landed.After(latest(began, patched)) || !wasKnown(f.landed)
		if ok && follows && cmp.Or(f.landed.Compare(last.landed), f.id.Compare(last.id)) > 0 {
			last, found = f, true
		}
	}
	return last, found
}

// standing follows f through its reverts and re-lands. It returns the landing that
// stands, or else the last revert.
func (x changes) standing(f fix) (fix, *history.Entry) {
	for {
		i := slices.IndexFunc(x.reverts, func(e *history.Entry) bool { return x.undoes(e, f) })
		if i < 0 {
			return f, nil
		}
		revert, _ := x.landing(x.reverts[i].ID)
		again := slices.IndexFunc(x.Entries(), func(e *history.Entry) bool { return x.relands(e, f, revert) })
		if again < 0 {
			return fix{}, x.reverts[i]
		}
		f, _ = x.landing(x.Entries()[again].ID)
	}
}

func (x changes) landedAfter(e *history.Entry, f fix) bool {
	at, landed := e.Unit.Head.Landed(x.Window().End)
	return landed && at.After(f.landed) && e.Unit != f.unit
}

// undoes reports whether e says that it takes f back, and does not merely mention it.
func (x changes) undoes(e *history.Entry, f fix) bool {
	if !x.landedAfter(e, f) {
		return false
	}
	saysWhat, titled := false, false
	for _, c := range e.Cites {
		unit := x.UnitOf(c.Ref)
		explicit := c.End <= len(e.Title)+1+len(e.Body) && follows(fixWords().reverts, e.Text, c.Start)
		if explicit && unit == f.unit {
			return true
		}
		saysWhat = saysWhat || explicit && unit != nil
		titled = titled || unit == f.unit && c.End <= len(e.Title)
	}
	return !saysWhat && (titled && e.Change() == text.Revert || strings.Contains(e.Subject, `"`+f.unit.Head.Subject+`"`))
}

// relands reports whether e brings f back: it undoes the revert, has f's title, or
// says that it re-lands one of the two.
func (x changes) relands(e *history.Entry, f, revert fix) bool {
	if !x.landedAfter(e, revert) {
		return false
	}
	title := text.ParseSubject(f.unit.Head.Subject).Rest
	if fixWords().relands.MatchString(e.Subject) {
		cites := slices.ContainsFunc(e.Cites, func(c history.Citation) bool { return x.UnitOf(c.Ref) == f.unit || x.UnitOf(c.Ref) == revert.unit })
		return cites || title != "" && strings.Contains(e.Subject, title)
	}
	return x.undoes(e, revert) || e.Change() != text.Revert && title != "" && text.ParseSubject(e.Subject).Rest == title
}
