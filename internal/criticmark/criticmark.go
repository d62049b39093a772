// Package criticmark reads and writes the HTML comment that ends what the critic posts.
package criticmark

import "strings"

// Open starts a marker.
const Open = "<!-- flaky-critic:"

const closing = "-->"

// A Marker is the words of one: perhaps a name, and then pairs such as run=KEY.
type Marker []string

func (m Marker) String() string { return Open + " " + strings.Join(m, " ") + " " + closing }

// Value returns the value of the last pair with this key, in any letter case.
func (m Marker) Value(key string) (value string) {
	for _, word := range m {
		if name, rest, isPair := strings.Cut(word, "="); isPair && strings.EqualFold(name, key) {
			value = rest
		}
	}
	return value
}

// Parse returns the marker that a line starts with, or nil.
func Parse(line string) Marker {
	inner, opened := strings.CutPrefix(strings.TrimSpace(line), Open)
	inner, _, closed := strings.Cut(inner, closing)
	if !opened || !closed || strings.TrimSpace(inner) == "" {
		return nil
	}
	return strings.Fields(strings.ReplaceAll(inner, ", ", ","))
}

// Cut returns the marker that is the last line of text, and what comes before it,
// or else text and nil. Earlier lines never count, for they may quote a plan.
func Cut(text string) (before string, m Marker) {
	trimmed := strings.TrimSpace(text)
	start := strings.LastIndexByte(trimmed, '\n') + 1
	if m = Parse(trimmed[start:]); m == nil || !strings.HasSuffix(trimmed, closing) {
		return text, nil
	}
	return trimmed[:start], m
}

// Ends reports whether a marker is the last line of text.
func Ends(text string) bool {
	_, m := Cut(text)
	return m != nil
}
