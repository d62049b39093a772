// Package exactjson writes strings to JSON so that every byte survives.
package exactjson

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// String is a string that survives JSON byte for byte. A byte that is not UTF-8,
// as in a Latin-1 file name, is written as the lone surrogate \udc80 to \udcff,
// as Python's surrogateescape does.
type String string

const byteSurrogate = 0xdc00

// MarshalJSON implements [json.Marshaler].
func (s String) MarshalJSON() ([]byte, error) { return []byte(Quote(string(s))), nil }

// Quote returns s as the JSON of an [String]. Backticks and all that cannot be
// seen are escaped too, so that it is safe on one line of a Markdown code block.
func Quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for i := 0; i < len(s); {
		r, width := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == utf8.RuneError && width == 1:
			fmt.Fprintf(&b, `\u%04x`, byteSurrogate+int(s[i]))
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\t':
			b.WriteString(`\t`)
		case r == '`' || !unicode.IsPrint(r):
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		default:
			b.WriteRune(r)
		}
		i += width
	}
	b.WriteByte('"')
	return b.String()
}

// jsonEscape matches a surrogate pair, or any other escape.
var jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u[0-9a-f]{4}|\\.`)

// UnmarshalJSON implements [json.Unmarshaler].
func (s *String) UnmarshalJSON(data []byte) error {
	var plain string // which also checks every escape
	if data[0] != '"' || json.Unmarshal(data, &plain) != nil {
		return fmt.Errorf("want a string, not %.20s", data)
	}
	*s = String(jsonEscape.ReplaceAllStringFunc(string(data[1:len(data)-1]), func(escaped string) string {
		if unit, err := strconv.ParseUint(escaped[2:], 16, 16); err == nil && unit&^0x7f == byteSurrogate+0x80 {
			return string([]byte{byte(unit)})
		}
		_ = json.Unmarshal([]byte(`"`+escaped+`"`), &plain) // checked above
		return plain
	}))
	return nil
}

// Convert returns list as another kind of string, and nil for an empty list.
func Convert[To, From ~string](list []From) []To {
	var converted []To
	for _, s := range list {
		converted = append(converted, To(s))
	}
	return converted
}
