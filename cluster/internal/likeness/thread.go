package likeness

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/text"
)

// A Thread is what runs through a group, apart from where its cases are. A class
// has one, and an area that is merely busy has none.
type Thread struct {
	Symptom *evidence.Symptom
	// Phrases are runs of words from the titles, the most telling first.
	Phrases []string
	Error   string
	// Edit is what the patches have in common, such as "add `Unlock`".
	Edit string
	// Strength is the most that one of them says: how rare it is, by the square of the share that has it.
	Strength float64
}

var stockHashes = func() map[uint64]bool {
	hashes := map[uint64]bool{}
	for stem := range evidence.StockStems() {
		hashes[hashOf(stem)] = true
	}
	return hashes
}()

func signalNamed(name string) int {
	return slices.IndexFunc(signals, func(s signal) bool { return s.name == name })
}

// shares returns, for each term of a signal that two cases have, the share of the cases that have it.
func shares(cases []*Case, s int) map[uint64]float64 {
	counts := map[uint64]float64{}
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
	if tokens := spell(best("tokens")); len(tokens) > 0 {
		t.Edit = strings.TrimPrefix(edits(tokens), "both ")
	}
	most := 0
	for _, s := range evidence.AllSymptoms() {
		n := len(slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return !slices.Contains(c.Symptoms, s) }))
		// A later symptom is vaguer, and must be much commoner.
		if n >= 2 && n*2 >= len(cases) && n*2 > most*3 {
			t.Symptom, most = s, n
		}
	}
	t.Phrases = k.phrases(cases, t.Symptom)
	return t
}

// phrases picks the runs of title words that say most of what the titles and bodies share.
func (k *Corpus) phrases(cases []*Case, symptom *evidence.Symptom) []string {
	worth := map[string]float64{}
	said := make([]text.Set, len(cases))
	for i, c := range cases {
		said[i] = text.Set{}
		for stem := range evidence.Words(c.prose) {
			said[i][stem] = false
		}
		for stem := range evidence.Words(c.titles) {
			said[i][stem], worth[stem] = true, 0
		}
	}
	message := k.censuses[signalNamed("words")]
	for stem := range worth {
		var inTitles, inBodies, inPlaces float64
		for i, c := range cases {
			inTitle, anywhere := said[i][stem]
			inTitles, inBodies, inPlaces = inTitles+oneIf(inTitle), inBodies+oneIf(anywhere && !inTitle), inPlaces+oneIf(c.placeStems[stem])
		}
		n := float64(len(cases))
		if share := (inTitles + inBodies/2) / n; inTitles+inBodies >= 2 && share >= 0.35 && !evidence.IsStockStem(stem) {
			// The words of a path may complete a phrase, but the name gives the place anyway.
			worth[stem] = share * min(3, message.rarity(hashOf(stem))) * (1 - 0.6*inPlaces/n)
		}
	}
	if symptom != nil {
		for _, stem := range symptom.Stems {
			delete(worth, stem)
		}
	}
	var phrases []string
	for first := 0.0; len(phrases) < 2; {
		phrase, value := bestPhrase(cases, worth)
		if value == 0 || value < first*0.4 {
			break
		}
		phrases, first = append(phrases, phrase), value
		for stem := range evidence.Words(phrase) {
			delete(worth, stem)
		}
	}
	return phrases
}

// bestPhrase returns the run of a title's words whose stems are worth most.
func bestPhrase(cases []*Case, worth map[string]float64) (best string, value float64) {
	const mostWords, filler = 5, 0.6
	values := map[string]float64{}
	for _, c := range cases {
		for title := range strings.Lines(c.titles) {
			words := strings.Fields(title)
			for start := range words {
				sum, counted := 0.0, text.Set{}
				for end := start; end < min(len(words), start+mostWords); end++ {
					gain, meaningful := 0.0, false
					for stem := range evidence.Words(words[end]) {
						if meaningful = true; !counted[stem] {
							gain, counted[stem] = gain+worth[stem], true
						}
					}
					if gain == 0 && end == start {
						break
					}
					if sum += gain; gain > 0 {
						values[strings.Trim(strings.Join(words[start:end+1], " "), ".,:;\"'`")] = sum
					} else {
						sum -= filler * (0.3 + oneIf(meaningful))
					}
					if strings.ContainsAny(words[end][len(words[end])-1:], ",:;") {
						break
					}
				}
			}
		}
	}
	if len(values) == 0 {
		return "", 0
	}
	best = slices.MinFunc(slices.Collect(maps.Keys(values)), func(a, b string) int {
		return cmp.Or(cmp.Compare(values[b], values[a]), len(a)-len(b), cmp.Compare(b, a))
	})
	return strings.ReplaceAll(best, "`", ""), values[best]
}
