package likeness

import (
	"maps"
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
)

// A Thread is what runs through a group, apart from where its cases are. A class
// has one, and an area that is merely busy has none.
type Thread struct {
	Symptom *evidence.Symptom
	// Phrases are runs of words from the titles, the most telling first.
	Phrases []string
	Error   string
	// Names are those in the lines that the patches change.
	Names []string
	// Strength is the most that one of them says: how rare it is, by the square of the share that has it.
	Strength float64
}

var stockHashes = func() map[termID]bool {
	hashes := map[termID]bool{}
	for stem := range evidence.StockStems() {
		hashes[hashOf(stem)] = true
	}
	return hashes
}()

func signalNamed(name string) int {
	return slices.IndexFunc(signals, func(s signal) bool { return s.name == name })
}

// shares returns, for each term of a signal that two cases have, the share of the cases that have it.
func shares(cases []*Case, s int) map[termID]float64 {
	counts := map[termID]float64{}
	for _, c := range cases {
		for _, t := range c.vectors[s] {
			counts[t.hash]++
		}
	}
	for hash, n := range counts {
		if counts[hash] = n / float64(len(cases)); n < 2 {
			delete(counts, hash)
		}
	}
	return counts
}

// Thread returns what at least half of cases have in common.
func (k *Corpus) Thread(cases []*Case) Thread {
	const half, mostCases = 0.5, 60
	cases = sample(cases, mostCases)
	var t Thread
	// best returns the terms of a signal that half have, the most telling first.
	best := func(name string) (s int, terms vector) {
		s = signalNamed(name)
		for hash, share := range shares(cases, s) {
			if share >= half && !stockHashes[hash] {
				terms = append(terms, term{hash, float32(share * share * k.censuses[s].rarity(hash))})
			}
		}
		return s, terms.heaviest(3)
	}
	spell := func(s int, terms vector) []spelled {
		if len(terms) == 0 {
			return nil
		}
		holder := slices.IndexFunc(cases, func(c *Case) bool { _, has := c.vectors[s].find(terms[0].hash); return has })
		return k.spell(s, cases[holder], terms)
	}
	for _, name := range []string{"symptom", "error", "suite", "title", "message", "tokens"} {
		if _, terms := best(name); len(terms) > 0 {
			t.Strength = max(t.Strength, float64(terms[0].weight))
		}
	}
	if quoted := spell(best("error")); len(quoted) > 0 {
		t.Error = quoted[0].text
	}
	most := 0
	for _, s := range evidence.AllSymptoms() {
		n := len(slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return !slices.Contains(c.Symptoms, s) }))
		// A later symptom is vaguer, and must be much commoner.
		if n >= 2 && n*2 >= len(cases) && n*2 > most*3 {
			t.Symptom, most = s, n
		}
	}
	const telling = 1.5
	s, names := best("names")
	for _, name := range spell(s, slices.DeleteFunc(names, func(t term) bool { return t.weight < telling })) {
		t.Names = append(t.Names, name.text)
	}
	t.Phrases = k.phrases(cases)
	return t
}

// IsLocal reports whether cases are much closer in place than they are alike.
// Such a group is more often a busy corner than one mistake.
func (k *Corpus) IsLocal(cases []*Case) bool {
	const mostCases = 12
	cases, directory := sample(cases, mostCases), signalNamed("directory")
	var alike, near float64
	for i, a := range cases {
		for _, b := range cases[:i] {
			strength, _ := k.compare(directory, a, b)
			alike, near = alike+k.Likelihood(a, b), near+strength
		}
	}
	return near > 2*alike
}

// IsFeature reports whether a phrase names something that is being built: most
// changes with it in their titles are no fixes. Its fixes are an area's.
func (k *Corpus) IsFeature(phrase string) bool {
	const busy = 8
	stems := slices.Sorted(maps.Keys(maps.Collect(evidence.Words(phrase))))
	matches := map[*history.Entry]int{}
	for _, stem := range stems {
		for _, e := range k.titled()[stem] {
			matches[e]++
		}
	}
	fixes, others := 0, 0
	for e, n := range matches {
		switch {
		case n < min(2, len(stems)):
		case e.Change() == text.Other:
			others++
		default:
			fixes++
		}
	}
	return others >= busy && others > 2*fixes
}

// indexTitles lists the commits by the stems of their titles.
func (k *Corpus) indexTitles() map[string][]*history.Entry {
	titled := map[string][]*history.Entry{}
	for _, e := range k.Index.Entries() {
		if e.Kind != churn.Commit || e.IsMerge() || e.Original != nil {
			continue
		}
		for stem := range evidence.Words(e.Subject) {
			if list := titled[stem]; len(list) == 0 || list[len(list)-1] != e {
				titled[stem] = append(list, e)
			}
		}
	}
	return titled
}
