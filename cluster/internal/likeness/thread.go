package likeness

import (
	"maps"
	"slices"

	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
)

// A Thread is what runs through a group, apart from where its cases are.
type Thread struct {
	Symptom *evidence.Symptom
	// Failure is the symptom in the members' words.
	Failure string
	// About is what most of them speak of or, failing that, a name in the lines that they change.
	About string
	Error string
	// Chance is how likely it is that three cases or more are one class, and no area.
	Chance float64

	// stems are the two that say most of it.
	stems []string
}

// PartsOf returns those commits of a member that speak of t, or all of them if none does.
// One pull request often fixes several bugs, of which only some are of the class.
func (t Thread) PartsOf(c *Case) []*history.Entry {
	if len(c.Parts) == 1 {
		return c.Parts
	}
	speaking := slices.DeleteFunc(slices.Clone(c.Parts), func(e *history.Entry) bool {
		message := e.Subject + "\n" + english.Head(e.Body, maxProse)
		if t.Symptom != nil && !t.Symptom.Vague {
			return !slices.Contains(evidence.Symptoms(message), t.Symptom)
		}
		return !overlaps(slices.Collect(maps.Keys(maps.Collect(evidence.Words(message)))), t.stems)
	})
	if speaking = slices.DeleteFunc(speaking, isWrapper); len(speaking) == 0 {
		return c.Parts
	}
	return slices.DeleteFunc(slices.Clone(c.Parts), func(e *history.Entry) bool {
		return !isWrapper(e) && e.Change() != text.Revert && !slices.Contains(speaking, e)
	})
}

func signalNamed(name string) int {
	return slices.IndexFunc(signals, func(s signal) bool { return s.name == name })
}

// Thread returns what about half of cases, or more, have in common.
func (k *Corpus) Thread(cases []*Case) (t Thread) {
	const mostCases = 60
	if cases = sample(cases, mostCases); len(cases) < 2 {
		return t
	}
	most := 0
	for _, s := range evidence.AllSymptoms() {
		n := len(slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return !slices.Contains(c.Symptoms, s) }))
		// A later symptom is vaguer, and must be much commoner.
		if n >= 2 && n*2 >= len(cases) && n*2 > most*3 {
			t.Symptom, most = s, n
		}
	}
	t.Error = k.sharedTerm(cases, "error")
	w := k.wordingOf(cases)
	if t.Symptom != nil {
		t.Failure, t.About = w.failure(t.Symptom)
	} else if t.About = w.subject(faultOf(cases)); t.About == "" {
		if name := k.sharedTerm(cases, "names"); evidence.IsCodeName(name) {
			t.About = name
		}
	}
	if len(cases) > 2 {
		t.Chance, t.stems = survey{k, cases, w}.chance(), w.bestStems()
	}
	return t
}

// sharedTerm returns the most telling term of a signal that half of the cases have, or "".
func (k *Corpus) sharedTerm(cases []*Case, signal string) string {
	s, holders := signalNamed(signal), map[termID][]*Case{}
	for _, c := range cases {
		for _, t := range c.vectors[s] {
			holders[t.hash] = append(holders[t.hash], c)
		}
	}
	var shared vector
	for hash, have := range holders {
		if n := len(have); n >= 2 && n*2 >= len(cases) {
			shared = append(shared, term{hash, float32(float64(n*n) * k.censuses[s].rarity(hash))})
		}
	}
	for _, t := range shared.heaviest(1) {
		for _, word := range k.spell(s, holders[t.hash][0], vector{t}) {
			return word.text
		}
	}
	return ""
}
