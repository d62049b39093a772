package likeness

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/english"
)

// A wording says what each stem is worth in a name, and which stems follow each other in several titles.
type wording struct {
	worth, share map[string]float64
	together     map[[2]string]int
}

// phrases picks one or two runs of title words that say most of what the cases share.
func (k *Corpus) phrases(cases []*Case) []string {
	const (
		enoughWords = 3
		secondShare = 0.3 // of the first phrase's value
	)
	w := k.wordingOf(cases)
	first, value := w.bestPhrase(cases)
	if value <= 0 {
		return nil
	}
	words := 0
	for stem := range evidence.Words(first) {
		delete(w.worth, stem)
		words++
	}
	maps.DeleteFunc(w.worth, func(stem string, _ float64) bool { return w.share[stem] < 0.55 }) // a second phrase must hold for most
	if second, more := w.bestPhrase(cases); more > value*secondShare && (words < enoughWords || more > 2*value*secondShare) {
		return []string{first, second}
	}
	return []string{first}
}

func (k *Corpus) wordingOf(cases []*Case) wording {
	w := wording{map[string]float64{}, map[string]float64{}, map[[2]string]int{}}
	inTitles, inBodies, inPlaces := map[string]float64{}, map[string]float64{}, map[string]float64{}
	for _, c := range cases {
		titled, previous := english.Set{}, ""
		for stem := range evidence.Words(c.titles) {
			if !titled[stem] {
				inTitles[stem], inPlaces[stem] = inTitles[stem]+1, inPlaces[stem]+oneIf(c.placeStems[stem])
				w.together[[2]string{previous, stem}]++
			}
			titled[stem], previous = true, stem
		}
		for stem := range maps.Collect(evidence.Words(c.prose)) {
			inBodies[stem] += oneIf(!titled[stem])
		}
	}
	census := k.censuses[signalNamed("words")]
	for stem, titles := range inTitles {
		// A word of one title must be in nearly every body.
		share := (titles + inBodies[stem]/2) / float64(len(cases))
		if share < 0.42 || titles < 2 && share < 0.6 || titles*4 < float64(len(cases)) || len(cases) == 1 {
			continue
		}
		w.share[stem] = share
		// The name gives the place anyway, and a stock word can only complete a phrase.
		w.worth[stem] = share * min(3, census.rarity(hashOf(stem))) * (1 - 0.4*inPlaces[stem]/titles) * (1 - 0.6*oneIf(evidence.IsStockStem(stem)))
	}
	return w
}

// bestPhrase returns the run of a title's words that is worth most.
func (w wording) bestPhrase(cases []*Case) (best string, value float64) {
	values := map[string]float64{}
	for _, c := range cases {
		for title := range strings.Lines(c.titles) {
			words := strings.Fields(title)
			for start := range words {
				w.valuePhrases(words[start:], values)
			}
		}
	}
	if len(values) == 0 {
		return "", 0
	}
	best = slices.MinFunc(slices.Collect(maps.Keys(values)), func(a, b string) int {
		return cmp.Or(cmp.Compare(values[b], values[a]), len(a)-len(b), cmp.Compare(b, a))
	})
	return best, values[best]
}

// valuePhrases notes the value of each run that opens words, and begins and ends with a shared word.
func (w wording) valuePhrases(words []string, values map[string]float64) {
	const (
		mostWords = 6
		// A word that few members share makes the phrase one member's own.
		stopWord, ownWord, anyWord = 0.1, 0.9, 0.25
		idiom                      = 0.35
	)
	sum, counted, previous, tells := 0.0, english.Set{}, "", false
	afterStopWord := false
	for i, word := range words[:min(len(words), mostWords)] {
		shared, cost := false, stopWord
		for stem := range evidence.Words(word) {
			switch worth := w.worth[stem]; {
			case worth == 0 || counted[stem]:
				sum -= ownWord
			default:
				sum += worth - anyWord + idiom*oneIf(previous != "" && w.together[[2]string{previous, stem}] > 1)
				shared, tells = true, tells || !evidence.IsStockStem(stem)
			}
			counted[stem], previous, cost = true, stem, 0
		}
		if i == 0 && !shared {
			return
		}
		// "… in tests" and "… to handle" say nothing more.
		dangles := afterStopWord && evidence.IsStockStem(previous)
		if sum, afterStopWord = sum-cost, cost > 0; shared && tells && !dangles {
			phrase := strings.Trim(strings.ReplaceAll(strings.Join(words[:i+1], " "), "`", ""), `.,:;"'`)
			if strings.Count(phrase, "(") == strings.Count(phrase, ")") && strings.Count(phrase, `"`)%2 == 0 {
				values[phrase] = sum
			}
		}
		if strings.ContainsAny(word[len(word)-1:], ",:;") {
			return
		}
	}
}
