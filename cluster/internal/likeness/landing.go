package likeness

import (
	"cmp"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
)

// A push is a run of lone commits that were rebased or applied together.
type push struct {
	last   *history.Entry
	closes churn.Ref
}

// findPushes notes the first commit of each push, for the later ones.
func (k *Corpus) findPushes() {
	k.pushedWith = map[*history.Unit]*history.Unit{}
	var p push
	for _, e := range k.Index.Entries() {
		if e.Kind != churn.Commit {
			continue
		}
		var closes churn.Ref
		for _, cite := range e.Cites {
			if cite.Closes {
				closes = cite.Ref
			}
		}
		if p.takes(e, closes) {
			k.pushedWith[e.Unit], closes = k.LandingOf(p.last), cmp.Or(closes, p.closes)
		}
		p = push{e, closes}
	}
}

// takes reports whether the next commit, which closes that item or none, is of p.
func (p push) takes(e *history.Entry, closes churn.Ref) bool {
	// A rebase that signs each commit, or runs a hook, takes some seconds for each.
	const atOnce, signing, byHand = 2 * time.Second, 30 * time.Second, 10 * time.Minute
	isRebased := func(e *history.Entry) bool {
		return !e.Carried && len(e.Unit.Entries) == 1 && e.Unit.PR == 0 && !e.Authored.IsZero() && e.At.Sub(e.Authored) > atOnce
	}
	if p.last == nil || !isRebased(p.last) || !isRebased(e) {
		return false
	}
	gap := e.At.Sub(p.last.At)
	if !closes.IsZero() && !p.closes.IsZero() {
		return closes == p.closes && gap <= byHand
	}
	return gap <= atOnce || gap <= signing && e.Author == p.last.Author
}

// LandingOf returns one unit for all that reached the branch at once.
func (k *Corpus) LandingOf(e *history.Entry) *history.Unit {
	return cmp.Or(k.pushedWith[e.Unit], e.Unit)
}

func (k *Corpus) numberCases() {
	landing := 0
	for i, c := range k.Cases {
		if i == 0 || k.LandingOf(k.Cases[i-1].Entry) != k.LandingOf(c.Entry) {
			landing++
		}
		c.Number, c.Landing = i, landing
	}
}
