package critic

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/rubric/internal/outline"
)

// Phrases is a list of phrases, any of which may match a sentence.
//
// A phrase is words in order, in any of their forms and with anything between
// them. "a|b" is either, "a-b" is both, and "$name" is a phrase of that list.
// Parts joined by "&" or "~" may come in any order. What would only narrow a
// match is passed over: "(a)", "!a", "<shape>", "^" and dots.
type Phrases []string

// A sentence is a passage that is ready to be matched.
type sentence struct {
	outline.Passage
	book  *Book
	stems []string
	ends  map[listAt]int
}

type listAt struct {
	name string
	from int
}

// Limits that keep hints few and quick.
const (
	maxHints     = 3 // for one rule
	maxSentences = 1000
	maxStems     = 150
)

// Stems returns the stem of each word in s.
func Stems(s string) []string {
	all := english.Words(s)
	for i, word := range all {
		all[i] = english.Stem(word)
	}
	return all
}

func (b *Book) sentence(p outline.Passage) *sentence {
	all := Stems(p.Text)
	return &sentence{Passage: p, book: b, stems: all[:min(len(all), maxStems)], ends: map[listAt]int{}}
}

func (b *Book) sentences(passages []outline.Passage) (all []*sentence) {
	for _, p := range passages {
		if !p.Code && p.Text != "" && len(all) < maxSentences {
			all = append(all, b.sentence(p))
		}
	}
	return all
}

// matching returns the first few sentences that have a wanted phrase, and no other.
func matching(sentences []*sentence, wanted, unwanted Phrases) (found []*sentence) {
	for _, s := range sentences {
		if len(found) < maxHints && s.has(wanted) && !s.has(unwanted) {
			found = append(found, s)
		}
	}
	return found
}

func (s *sentence) has(phrases Phrases) bool { return s.endOfAny(phrases, 0, s.endOfPhrase) >= 0 }

// The endOf methods return where the earliest match at or after from ends, or -1.

func (s *sentence) endOfAny(choices []string, from int, endOf func(string, int) int) int {
	earliest := -1
	for _, choice := range choices {
		if end := endOf(choice, from); end >= 0 && (earliest < 0 || end < earliest) {
			earliest = end
		}
	}
	return earliest
}

func (s *sentence) endOfPhrase(phrase string, from int) int {
	end, at, negated := from, from, false
	for term := range strings.FieldsSeq(phrase) {
		switch negated = negated || term[0] == '!'; {
		case term == "&", term == "~":
			at, negated = from, false
		case !negated && !strings.ContainsAny(term[:1], "(^.") && !strings.Contains(term, "<"):
			if at = s.endOfAny(strings.Split(term, "|"), at, s.endOfChoice); at < 0 {
				return -1
			}
			end = max(end, at)
		}
	}
	if end == from {
		return -1 // it has no word
	}
	return end
}

func (s *sentence) endOfChoice(choice string, from int) int {
	name, isList := strings.CutPrefix(choice, "$")
	if list := s.book.list(name); isList && list != nil {
		key := listAt{name, from}
		if _, known := s.ends[key]; !known {
			s.ends[key] = -1 // a list may contain itself
			s.ends[key] = s.endOfAny(list, from, s.endOfPhrase)
		}
		return s.ends[key]
	}
	want := Stems(name)
	for i := from; len(want) > 0 && i+len(want) <= len(s.stems); i++ {
		if slices.Equal(s.stems[i:i+len(want)], want) {
			return i + len(want)
		}
	}
	return -1
}
