package text

import (
	"slices"
	"strings"
	"sync"

	"github.com/whackamole/whackamole/internal/english"
)

// A cue is a family of phrases that speaks for a fix, or against.
type cue struct {
	name   string
	points int // for each different phrase that is found
	most   int // how many phrases count
	// phrases are parted by commas. "a|b" is either word, "crash~" is any inflection, "#" is a number,
	// and "*error" is a name such as KeyError. In "add … check", the last word comes anywhere later.
	phrases string
}

type phrase struct {
	slots [][]string // the words that may come at each place
	later []string   // if there are any, one of them must follow
	cue   *cue
}

// A cueIndex has phrases by their first word, so that one pass finds them all.
type cueIndex map[string][]*phrase

// lazyIndex spares a program that classifies nothing the time to build an index.
func lazyIndex(inflectFirst bool, cues ...cue) func() cueIndex {
	return sync.OnceValue(func() cueIndex { return newCueIndex(inflectFirst, cues) })
}

func newCueIndex(inflectFirst bool, cues []cue) cueIndex {
	index := cueIndex{}
	for i := range cues {
		for written := range strings.SplitSeq(cues[i].phrases, ",") {
			written, later, _ := strings.Cut(written, " … ")
			p := &phrase{cue: &cues[i], later: slotWords(later, false)}
			for slot := range strings.FieldsSeq(written) {
				p.slots = append(p.slots, slotWords(slot, inflectFirst && p.slots == nil))
			}
			for _, first := range p.slots[0] {
				index[first] = append(index[first], p)
			}
		}
	}
	return index
}

// slotWords inflects by every regular rule, since a form that is no word matches nothing.
func slotWords(slot string, inflectAll bool) (words []string) {
	for word := range strings.FieldsFuncSeq(slot, func(r rune) bool { return r == '|' }) {
		word, inflect := strings.CutSuffix(word, "~")
		if words = append(words, word); inflect || inflectAll {
			root, doubled := strings.TrimSuffix(word, "e"), word+word[len(word)-1:]
			words = append(words, word+"s", word+"es", root+"ed", root+"ing", doubled+"ed", doubled+"ing")
			if root, ok := strings.CutSuffix(word, "y"); ok {
				words = append(words, root+"ies", root+"ied")
			}
		}
	}
	return words
}

// cueWords returns the words of s, with "#" for each number and "*error" for each error's name.
func cueWords(s string) []string {
	words := english.Words(s)
	for i, word := range words {
		if word[0] <= '9' && strings.TrimLeft(word, "0123456789") == "" {
			words[i] = "#"
		} else if strings.HasSuffix(word[1:], "error") || strings.HasSuffix(word[1:], "exception") {
			words[i] = "*error"
		}
	}
	return words
}

// match returns the longest phrase that words start with, or nil.
func (x cueIndex) match(words []string) (longest *phrase) {
	for _, p := range x[words[0]] {
		if (longest == nil || p.length() > longest.length()) && p.starts(words) {
			longest = p
		}
	}
	return longest
}

// length counts a later word as half of one.
func (p *phrase) length() int { return 2*len(p.slots) + min(len(p.later), 1) }

func (p *phrase) starts(words []string) bool {
	n := min(len(words), len(p.slots))
	return slices.EqualFunc(p.slots, words[:n], slices.Contains) &&
		(p.later == nil || slices.ContainsFunc(words[n:], func(word string) bool { return slices.Contains(p.later, word) }))
}

// points adds up the phrases in words. No word counts in two.
func (x cueIndex) points(words []string) (points int) {
	seen, counts := map[*phrase]bool{}, map[*cue]int{}
	for i := 0; i < len(words); i++ {
		if p := x.match(words[i:]); p != nil {
			if !seen[p] && counts[p.cue] < p.cue.most {
				seen[p], counts[p.cue], points = true, counts[p.cue]+1, points+p.cue.points
			}
			i += len(p.slots) - 1
		}
	}
	return points
}
