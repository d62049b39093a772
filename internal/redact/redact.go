// Package redact removes secrets from text, and from text that is about to be
// published also e-mail addresses and listed identifiers.
package redact

import (
	"slices"
	"strings"
	"unicode"
)

// Mark replaces what was removed.
const Mark = "REDACTED"

// Secrets returns s with a [Mark] for each password, token and key.
func Secrets(s string) string {
	return strings.Join(secretIndex.split(s, nil), Mark)
}

// A hintIndex holds hints by their first byte, so that one pass finds the rules that may match.
type hintIndex [256][]hint

type hint struct {
	text  string
	rules []*rule
}

var secretIndex, publicIndex = indexHints(secretRules), indexHints(append(slices.Clip(secretRules), addressRule))

func indexHints(rules []rule) *hintIndex {
	var index hintIndex
	for r := range rules {
		for _, text := range rules[r].hints {
			hints := &index[text[0]]
			i := slices.IndexFunc(*hints, func(h hint) bool { return h.text == text })
			if i < 0 {
				i, *hints = len(*hints), append(*hints, hint{text: text})
			}
			(*hints)[i].rules = append((*hints)[i].rules, &rules[r])
		}
	}
	return &index
}

// hinted returns the rules that have a hint in s.
func (index *hintIndex) hinted(s string) (rules []*rule) {
	lower := strings.ToLower(s)
	for i := range len(lower) {
		for _, h := range index[lower[i]] {
			// The last byte rules most out without a call.
			if end := i + len(h.text); end > len(lower) || lower[end-1] != h.text[len(h.text)-1] || lower[i:end] != h.text {
				continue
			}
			for _, r := range h.rules {
				if !slices.Contains(rules, r) {
					rules = append(rules, r)
				}
			}
		}
	}
	return rules
}

// A Redactor removes what must not be published. The zero Redactor knows secrets
// and e-mail addresses.
type Redactor struct{ listed []*rule }

// New returns a Redactor that also removes identifiers, in any letter case and
// however their words are joined: "Acme Corp" covers acme-corp and AcmeCorp.
func New(identifiers []string) Redactor {
	var r Redactor
	for _, identifier := range identifiers {
		words := strings.FieldsFunc(strings.ToValidUTF8(identifier, " "), func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
		})
		if len(words) > 0 {
			listed := newRule("", `(?i)`+strings.Join(words, `[^\pL\pN\n]{0,3}`), nil)
			r.listed = append(r.listed, &listed)
		}
	}
	return r
}

// Text returns s with a [Mark] for each thing that must not be published.
func (r Redactor) Text(s string) string { return strings.Join(r.Split(s), Mark) }

// Clean reports whether s holds nothing to remove.
func (r Redactor) Clean(s string) bool { return len(r.Split(s)) == 1 }

// Split returns the parts of s around the things that must not be published.
func (r Redactor) Split(s string) []string {
	return publicIndex.split(s, r.listed)
}

// split searches line by line, so that one hint does not cost a search of a whole
// report. Only a private key, a continued command and a variable in YAML span lines.
func (index *hintIndex) split(s string, more []*rule) []string {
	pieces := strings.Lines(s)
	if slices.ContainsFunc([]string{"-----BEGIN", "\\\n", "\\\r\n", "  value: "}, func(mark string) bool { return strings.Contains(s, mark) }) {
		pieces = slices.Values([]string{s})
	}
	var spans [][2]int
	offset := 0
	for piece := range pieces {
		for _, rule := range append(index.hinted(piece), more...) {
			for _, match := range rule.pattern().FindAllStringSubmatchIndex(piece, -1) {
				from, to := offset+match[len(match)-2], offset+match[len(match)-1]
				if !placeholder.MatchString(s[from:to]) && (rule.spare == nil || !rule.spare(s[from:to], s[to:])) {
					spans = append(spans, [2]int{from, to})
				}
			}
		}
		offset += len(piece)
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	var parts []string
	end := 0
	for i, span := range spans {
		if i == 0 || span[0] > end {
			parts = append(parts, s[end:span[0]])
		}
		end = max(end, span[1])
	}
	return append(parts, s[end:])
}
