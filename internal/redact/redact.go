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
	if !secretHints.in(strings.ToLower(s)) {
		return s
	}
	return strings.Join(split(s, secretRules), Mark)
}

// A hintIndex holds hints by their first byte, so that one pass rules out all rules.
type hintIndex [256][]string

var secretHints = indexHints(secretRules)

func indexHints(rules []rule) *hintIndex {
	var index hintIndex
	for _, rule := range rules {
		for _, hint := range rule.hints {
			if !slices.Contains(index[hint[0]], hint) {
				index[hint[0]] = append(index[hint[0]], hint)
			}
		}
	}
	return &index
}

func (index *hintIndex) in(lower string) bool {
	for i := range len(lower) {
		for _, hint := range index[lower[i]] {
			if strings.HasPrefix(lower[i:], hint) {
				return true
			}
		}
	}
	return false
}

// A Redactor removes what must not be published. The zero Redactor knows secrets
// and e-mail addresses.
type Redactor struct{ listed []rule }

// New returns a Redactor that also removes identifiers, in any letter case and
// however their words are joined: "Acme Corp" covers acme-corp and AcmeCorp.
func New(identifiers []string) Redactor {
	var r Redactor
	for _, identifier := range identifiers {
		words := strings.FieldsFunc(strings.ToValidUTF8(identifier, " "), func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
		})
		if len(words) > 0 {
			r.listed = append(r.listed, newRule("", `(?i)`+strings.Join(words, `[^\pL\pN\n]{0,3}`), nil))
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
	return split(s, slices.Concat(secretRules, []rule{addressRule}, r.listed))
}

func split(s string, rules []rule) []string {
	var spans [][2]int
	lower := strings.ToLower(s)
	for _, rule := range rules {
		if len(rule.hints) > 0 && !slices.ContainsFunc(rule.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		for _, match := range rule.pattern().FindAllStringSubmatchIndex(s, -1) {
			span := [2]int(match[len(match)-2:])
			found := s[span[0]:span[1]]
			if !placeholder.MatchString(found) && (rule.spare == nil || !rule.spare(found, s[span[1]:])) {
				spans = append(spans, span)
			}
		}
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
