package likeness

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/english"
)

// A wording says which share of a group uses each run of stems, and what each stem is worth in a name.
type wording struct {
	worth, share map[string]float64
	// spellings has the ways in which each run was written, with their counts.
	spellings map[string]map[string]float64
}

// A word is common in a group from this share of its members, and usual from that.
const common, usual = 0.42, 0.58

func keysByValue(values map[string]float64) []string {
	return slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		return cmp.Or(cmp.Compare(values[b], values[a]), len(a)-len(b), cmp.Compare(b, a))
	})
}

func (w wording) bestStems() []string { return keysByValue(w.worth)[:min(len(w.worth), 2)] }

func (k *Corpus) wordingOf(cases []*Case) wording {
	const mostProse, inProse = 1000, 0.6
	w := wording{map[string]float64{}, map[string]float64{}, map[string]map[string]float64{}}
	used := make([]map[string]float64, len(cases))
	for i, c := range cases {
		used[i] = map[string]float64{}
		eachRun(c.titles, func(run string, words []string) bool {
			if used[i][run] = 1; w.spellings[run] == nil {
				w.spellings[run] = map[string]float64{}
			}
			spelling := strings.Trim(strings.ReplaceAll(strings.Join(words, " "), "`", ""), `.,:;"'`)
			isBalanced := strings.Count(spelling, "(") == strings.Count(spelling, ")") && !strings.Contains(spelling, `"`)
			if spelling != "" && isBalanced && !finders[strings.ToLower(spelling)] {
				w.spellings[run][spelling]++
			}
			return true
		})
	}
	users, inPlaces := map[string]float64{}, map[string]float64{}
	for i, c := range cases {
		// A body can only bear out what some title says.
		eachRun(english.Head(c.prose, mostProse), func(run string, _ []string) bool {
			if w.spellings[run] != nil {
				used[i][run] = max(used[i][run], inProse)
			}
			return w.spellings[run] != nil
		})
		for run, weight := range used[i] {
			users[run], inPlaces[run] = users[run]+1, inPlaces[run]+oneIf(c.placeStems[run])
			w.share[run] += weight / float64(len(cases))
		}
	}
	maps.DeleteFunc(w.share, func(run string, _ float64) bool { return users[run] < 2 })
	maps.DeleteFunc(w.spellings, func(_ string, ways map[string]float64) bool { return len(ways) == 0 })
	for stem, share := range w.share {
		if !strings.Contains(stem, " ") && !finders[stem] {
			// The name gives the place anyway, and a stock word can only complete a phrase.
			discount := (1 - 0.4*inPlaces[stem]/users[stem]) * (1 - 0.6*oneIf(evidence.IsStockStem(stem)))
			w.worth[stem] = share * min(3, k.censuses[signalNamed("words")].rarity(hashOf(stem))) * discount
		}
	}
	return w
}

// finders are the stems and words that tell who found a bug or where it was reported, and not what it is.
var finders = english.NewSet("coverit cid valgrind asan ubsan msan tsan codeql oss ghsa cve github gitlab")

var clauseEnds = strings.NewReplacer(". ", "\n", ", ", "\n", ": ", "\n", "; ", "\n")

// eachRun calls do with the stems and the words of each short run in s, and makes it longer while do returns
// true. A run has no words if they would not read as a phrase, or if it begins or ends within a code
// name, as "reset hint" does in ResetHintWarning.
func eachRun(s string, do func(run string, words []string) bool) {
	const mostStems, mostWords = 5, 6
	for clause := range strings.Lines(clauseEnds.Replace(s)) {
		words := strings.Fields(clause)
		var stems []string
		var in []int // the word of each stem
		for i, word := range words {
			for stem := range evidence.Words(word) {
				stems, in = append(stems, stem), append(in, i)
			}
		}
		opensWord := func(i int) bool { return i == 0 || i == len(in) || in[i] != in[i-1] }
		for from := range stems {
			for to := from; to < min(len(stems), from+mostStems) && in[to]-in[from] < mostWords; to++ {
				var whole []string
				if opensWord(from) && opensWord(to+1) && isPhrase(words, in[from], in[to]+1) {
					whole = words[in[from] : in[to]+1]
				}
				if !do(strings.Join(stems[from:to+1], " "), whole) {
					break
				}
			}
		}
	}
}

// links are the words that open a clause or take an object.
var links = english.NewSet("after as at before by during for from if in into of on that to unless until when where while with without")

// isPhrase reports whether words[from:to] can stand alone. It may not stop short of
// what a link opened, as "dispatch for decimals with different" does.
func isPhrase(words []string, from, to int) bool {
	isWhole := to == len(words) || links[words[to]] || strings.HasPrefix(words[to], "(")
	return isWhole || !links.Any(words[from:to])
}

// best returns the phrase that says most, of those that have a word which a share
// of the group uses, and whose stems fit.
func (w wording) best(least float64, fits func(stems []string) bool) (phrase string, stems []string) {
	values := map[string]float64{}
	for run := range w.spellings {
		stems := strings.Fields(run)
		tells := slices.ContainsFunc(stems, func(stem string) bool {
			return w.worth[stem] > 0 && w.share[stem] >= least && !evidence.IsStockStem(stem)
		})
		// What only one member wrote must be made of words that are common.
		isOwn := w.share[run] == 0 && slices.ContainsFunc(stems, func(stem string) bool { return w.share[stem] < common || w.worth[stem] == 0 })
		isRepetitive := len(slices.Compact(slices.Sorted(slices.Values(stems)))) < len(stems)
		if !tells || isOwn || isRepetitive || !fits(stems) {
			continue
		}
		const perWord, perPair = 0.65, 0.8
		for i, stem := range stems {
			if values[run] += w.worth[stem] - perWord; i > 0 {
				values[run] += perPair * w.share[stems[i-1]+" "+stem]
			}
		}
	}
	if len(values) == 0 {
		return "", nil
	}
	run := keysByValue(values)[0]
	return keysByValue(w.spellings[run])[0], strings.Fields(run)
}

// failure returns the symptom in the members' own words, as "data race" is of races, and the phrase that nearly all use beside it.
func (w wording) failure(symptom *evidence.Symptom) (failure, about string) {
	failure, stems := w.best(common, func(stems []string) bool {
		run := strings.Join(stems, " ")
		if len(stems) < 2 || len(stems) > 3 || w.share[run] < common {
			return false
		}
		spelling := keysByValue(w.spellings[run])[0]
		return w.spellings[run][spelling] > 1 && slices.Contains(evidence.Symptoms(spelling), symptom)
	})
	about, _ = w.best(usual, func(other []string) bool {
		// One more word is mostly the place again, or the tool that found them.
		return len(other) > 1 && !overlaps(other, slices.Concat(stems, symptom.Stems)) && w.share[strings.Join(other, " ")] >= usual
	})
	return cmp.Or(failure, symptom.Plural), about
}

// subject returns what a group with no symptom is about, after the fault that its titles tell of.
func (w wording) subject(fault *evidence.Fault) string {
	phrase, said := w.best(common, func([]string) bool { return true })
	words := len(said)
	// In "counter reset hint", nothing was reset.
	if isIdiom := words > 1 && w.share[strings.Join(said, " ")] >= common; fault != nil && (!isIdiom || !overlaps(said, fault.Stems)) {
		if about, stems := w.best(common, func(stems []string) bool { return !overlaps(stems, fault.Stems) }); about != "" {
			phrase, said, words = fault.Name+" "+about, slices.Concat(stems, fault.Stems), len(stems)+1
		}
	}
	if words != 1 {
		return phrase
	}
	if more, _ := w.best(usual, func(stems []string) bool { return !overlaps(stems, said) }); more != "" {
		return phrase + " and " + more
	}
	return phrase
}

// faultOf returns the first fault that half of the titles tell of.
func faultOf(cases []*Case) *evidence.Fault {
	for _, f := range evidence.Faults {
		if n := len(slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return !f.In(c.titles) })); n >= 2 && n*2 >= len(cases) {
			return f
		}
	}
	return nil
}

func overlaps(a, b []string) bool {
	return slices.ContainsFunc(a, func(stem string) bool { return slices.Contains(b, stem) })
}
