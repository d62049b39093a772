// Package likeness tells which fixes and bug reports are of one class.
//
// Each is described in several ways, listed in signals.go. The descriptions of
// two cases give the likelihood that they are of one class, and groups form by
// average linkage, which does not chain as connected groups do.
package likeness

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
)

// Options say which items of an index are cases.
type Options struct {
	// Named are cases whatever they say, and however old they are.
	Named map[*history.Entry]bool
	// Within is a directory, with its slash, outside which no file counts.
	Within     string
	IssuesOnly bool
	// Verdicts are those that [WantsLines] was given, if any.
	Verdicts *history.Verdicts
}

// A Corpus is the cases of a history. It is safe for concurrent use.
type Corpus struct {
	Index *history.Index
	Cases []*Case // oldest first

	opts       Options
	window     churn.Window
	ties       map[*history.Unit][]Tie
	byUnit     map[*history.Unit]*Case
	pushedWith map[*history.Unit]*history.Unit
	censuses   []*census // one for each signal
	against    []int     // for each signal, the one that it is compared with
	leads      func() *leadIndex
	titled     func() map[string]titleCount
}

// New describes the cases in the window of index.
func New(ctx context.Context, index *history.Index, opts Options) (*Corpus, error) {
	k := &Corpus{Index: index, opts: opts, window: index.Window(), byUnit: map[*history.Unit]*Case{}}
	index.Judge(opts.Verdicts)
	k.ties = k.findTies()
	k.tieUntitledReverts()
	k.findPushes()
	k.findCases()
	texts := make([]string, len(k.Cases))
	history.Parallel(len(k.Cases), func(i int) {
		c := k.Cases[i]
		c.describe(opts.Within)
		k.noteCitations(c)
		texts[i] = c.quotable()
	})
	// Each fills in fields of its own.
	var steps sync.WaitGroup
	steps.Go(func() { k.locate(texts) })
	steps.Go(func() { k.findErrors(texts) })
	steps.Go(func() { k.findSuites(texts) })
	steps.Go(k.blame)
	if steps.Wait(); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	k.weigh()
	k.leads, k.titled = sync.OnceValue(k.indexLeads), sync.OnceValue(k.countTitles)
	return k, ctx.Err()
}

func (k *Corpus) findCases() {
	// What a fix reverts or blames, and does not call itself a fix, brought the bug in.
	isOrigin := map[*history.Unit]bool{}
	for _, ties := range k.ties {
		for _, t := range ties {
			isOrigin[t.Unit] = isOrigin[t.Unit] || t.How == Reverts || t.How == Blames
		}
	}
	entries := k.Index.Entries()
	k.Cases = make([]*Case, len(entries))
	history.Parallel(len(entries), func(i int) {
		if e := entries[i]; e.Unit.Head == e {
			k.Cases[i] = k.admit(e.Unit)
		}
	})
	k.Cases = slices.DeleteFunc(k.Cases, func(c *Case) bool { return c == nil || c.doubt != 0 && isOrigin[c.Unit] })
	slices.SortStableFunc(k.Cases, func(a, b *Case) int { return a.When.Compare(b.When) })
	k.numberCases()
	for _, c := range k.Cases {
		k.byUnit[c.Unit] = c
	}
	for _, c := range k.Cases {
		for _, t := range k.ties[c.Unit] {
			if t.Case = k.byUnit[t.Unit]; t.Case != nil {
				t.Case.tiedFrom = append(t.Case.tiedFrom, c)
			}
			c.Ties = append(c.Ties, t)
		}
	}
}

// weigh gives each case its vectors.
func (k *Corpus) weigh() {
	bags := sync.Pool{New: func() any { return new(bag) }}
	history.Parallel(len(k.Cases), func(i int) {
		c, b := k.Cases[i], bags.Get().(*bag)
		defer bags.Put(b)
		c.notePlaceStems()
		c.testFails, c.vectors = c.isAboutFailingTest(), make([]vector, len(signals))
		for s := range signals {
			signals[s].terms(c, b)
			c.vectors[s] = b.take()
		}
		for _, t := range traits {
			c.handicap, c.blindHandicap = c.handicap+t.weight*t.of(c), c.blindHandicap+t.blind*t.of(c)
		}
	})
	var counted sync.WaitGroup
	for s, sig := range signals {
		census := &census{holders: map[termID]holding{}}
		k.censuses, k.against = append(k.censuses, census), append(k.against, signalNamed(cmp.Or(sig.against, sig.name)))
		counted.Go(func() {
			for _, c := range k.Cases {
				census.add(c.Landing, c.vectors[s])
			}
		})
	}
	counted.Wait()
	history.Parallel(len(k.Cases), func(i int) {
		for s, counts := range k.Cases[i].vectors {
			k.Cases[i].vectors[s] = k.censuses[s].weigh(counts, signals[s].slack, k.censuses[k.against[s]])
		}
	})
}

// CaseOf returns the case that ref is or belongs to, or nil. For a backport it is its original's.
func (k *Corpus) CaseOf(ref churn.Ref) *Case {
	unit := k.Index.UnitOf(ref)
	if unit == nil {
		return nil
	}
	return cmp.Or(k.byUnit[unit], k.byUnit[unit.Head.Root().Unit])
}

// compare returns the strength of signal s between two cases, and whether it is evidence.
func (k *Corpus) compare(s int, a, b *Case) (strength float64, shows bool) {
	if other := k.against[s]; other != s {
		return math.Sqrt((a.vectors[s].cosine(b.vectors[other]) + b.vectors[s].cosine(a.vectors[other])) / 2), false
	}
	cosine := a.vectors[s].cosine(b.vectors[s])
	shows = signals[s].kind != 0 && cosine >= signals[s].least
	if signals[s].broad && a.testFails && b.testFails {
		return 0, false
	}
	if shows && signals[s].kind == Wording && isBlind(a, b) {
		// One word is shared by chance, unless code bears it out.
		telling := 0
		for _, t := range a.vectors[s] {
			if _, shared := b.vectors[s].find(t.hash); shared && telling < 2 && k.censuses[s].rarity(t.hash) >= 1 {
				telling++
			}
		}
		shows = telling > 1
	}
	return math.Sqrt(cosine), shows
}

func isBlind(a, b *Case) bool { return len(a.hunks) == 0 || len(b.hunks) == 0 }

// Likelihood says how likely two cases are to be of one class. It is 0 unless
// they landed apart and show two kinds of evidence.
func (k *Corpus) Likelihood(a, b *Case) float64 {
	if a.Landing == b.Landing {
		return 0
	}
	blind := isBlind(a, b)
	odds := intercept + a.handicap + b.handicap
	if blind {
		odds = blindIntercept + a.blindHandicap + b.blindHandicap
	}
	var kinds uint
	for s := range signals {
		strength, shows := k.compare(s, a, b)
		if blind {
			odds += signals[s].blind * strength
		} else {
			odds += signals[s].weight * strength
		}
		if shows {
			kinds |= 1 << signals[s].kind
		}
	}
	if kinds&(1<<Wording) == 0 {
		kinds &^= 1 << Label // alone, it only names the place again
	}
	if kinds&(kinds-1) == 0 {
		return 0
	}
	return 1 / (1 + math.Exp(-odds))
}

// Reason gives the evidence for a link in words, the best of each kind, and those kinds.
func (k *Corpus) Reason(l Link) (reason string, kinds []Kind) {
	a, b, said := l.From, l.To, map[Kind]string{}
	if stated := l.stated(); stated != "" {
		said[Citation], kinds = stated, append(kinds, Citation)
	}
	for s, sig := range signals {
		if _, shows := k.compare(s, a, b); shows && said[sig.kind] == "" {
			if shared := k.spell(s, a, a.vectors[s].common(b.vectors[s])); len(shared) > 0 {
				said[sig.kind], kinds = sig.says(shared), append(kinds, sig.kind)
			}
		}
	}
	slices.Sort(kinds)
	phrases := make([]string, len(kinds))
	for i, kind := range kinds {
		phrases[i] = said[kind]
	}
	if reason = strings.Join(phrases, "; "); reason != "" && len(a.Parts)+len(b.Parts) > 2 {
		reason = "counting the fixes that landed with them, " + reason
	}
	return reason, kinds
}

// stated returns what one end of l says of the other, or does to its lines.
func (l Link) stated() string {
	for _, c := range []*Case{l.From, l.To} {
		other := l.Other(c)
		tie := slices.IndexFunc(c.Ties, func(t Tie) bool { return t.Case == other })
		rewrite := slices.IndexFunc(c.rewritten, func(t Tie) bool { return t.Case == other })
		switch {
		case tie >= 0:
			return c.Ties[tie].String()
		case rewrite >= 0:
			return c.rewritten[rewrite].String()
		case slices.Contains(c.cited, other.Unit.Head.ID):
			return c.Unit.Head.ID.Short() + " cites " + other.Unit.Head.ID.Short()
		}
	}
	return ""
}

// spell returns terms of signal s as c has them, but for those that are far commoner than the first.
func (k *Corpus) spell(s int, c *Case, terms vector) []spelled {
	const faint = 5
	b := bag{spelling: map[termID]string{}}
	signals[s].terms(c, &b)
	var all []spelled
	for _, t := range terms {
		if word := b.spelling[t.hash&^removedBit]; word != "" && (len(all) == 0 || t.weight*faint >= terms[0].weight) {
			all = append(all, spelled{word, t.hash&removedBit != 0})
		}
	}
	return all
}
