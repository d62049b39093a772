// Package english cuts prose into words, and matches, stems and inflects them.
package english

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Set is a set of words.
type Set map[string]bool

// NewSet returns the set of the space-separated words in list.
func NewSet(list string) Set {
	set := Set{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// Any reports whether the set holds one of words.
func (s Set) Any(words []string) bool {
	for _, word := range words {
		if s[word] {
			return true
		}
	}
	return false
}

// firstRune returns the size of the first rune of s, and whether words are made of its like.
func firstRune(s string) (size int, inWord bool) {
	r, size := utf8.DecodeRuneInString(s)
	return size, unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '_'
}

var asciiInWord = func() (table [utf8.RuneSelf]bool) {
	for c := range table {
		_, table[c] = firstRune(string(rune(c)))
	}
	return table
}()

// skip returns the end of the run from i of runes that are in words, or are not.
func skip(s string, i int, inWord bool) int {
	for i < len(s) {
		if c := s[i]; c < utf8.RuneSelf {
			if asciiInWord[c] != inWord {
				break
			}
			i++
		} else if size, is := firstRune(s[i:]); is == inWord {
			i += size
		} else {
			break
		}
	}
	return i
}

// Tokens yields the offset and text of each run of letters, digits and
// underscores in s.
func Tokens(s string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := skip(s, 0, false); start < len(s); {
			end := skip(s, start, true)
			if !yield(start, s[start:end]) {
				return
			}
			start = skip(s, end, false)
		}
	}
}

// Words returns the lower-cased tokens of s, with "don't" as "dont".
func Words(s string) []string {
	s = Uncontracted(strings.ToLower(s))
	words := make([]string, 0, len(s)/5)
	for _, word := range Tokens(s) {
		words = append(words, word)
	}
	return words
}

// Uncontracted returns s with "don't" as "dont", so that it is one token.
func Uncontracted(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "n't", "nt"), "n’t", "nt")
}

// Phrases is a set of phrases.
type Phrases struct {
	byFirstWord map[string][][]string
	// lengths has, for each first letter, a bit for each length of a first word.
	// It spares most words the map.
	lengths [32]uint32
}

// NewPhrases returns the set of the comma-separated phrases in list.
func NewPhrases(list string) *Phrases {
	set := &Phrases{byFirstWord: map[string][][]string{}}
	for phrase := range strings.SplitSeq(list, ",") {
		words := Words(phrase)
		set.byFirstWord[words[0]] = append(set.byFirstWord[words[0]], words)
		set.lengths[words[0][0]%32] |= 1 << (len(words[0]) % 32)
	}
	return set
}

// Starts returns the length of a phrase that words start with, or 0.
func (p *Phrases) Starts(words []string) int {
	if len(words) == 0 || p.lengths[words[0][0]%32]&(1<<(len(words[0])%32)) == 0 {
		return 0
	}
next:
	for _, phrase := range p.byFirstWord[words[0]] {
		if len(phrase) > len(words) {
			continue
		}
		for i, word := range phrase {
			if words[i] != word {
				continue next
			}
		}
		return len(phrase)
	}
	return 0
}

// In reports whether a phrase stands anywhere in words.
func (p *Phrases) In(words []string) bool {
	for i := range words {
		if p.Starts(words[i:]) > 0 {
			return true
		}
	}
	return false
}

// Head returns the first limit bytes of s.
func Head(s string, limit int) string { return s[:min(len(s), limit)] }

// Plural returns n and a noun, such as "1 line", "2 lines" or "2 fixes".
func Plural(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "x") || strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
