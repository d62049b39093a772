package reader

import (
	"regexp"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
)

// A Source is a text that a reader was shown, prepared for checking quotes.
type Source struct{ written, rendered string }

// NewSource prepares a text. Its secrets are removed, as they are from a prompt.
func NewSource(text string) Source {
	text = escape.Lines(text)
	return Source{written: flatten(text), rendered: flatten(markup.ReplaceAllString(text, ""))}
}

// Has reports whether the quote stands in the text word for word. Spacing,
// letter case, the shape of quotation marks and dashes, Markdown's marks, those
// of a diff and a closing full stop make no difference. An empty quote, or one
// that starts or ends inside a word, is not there.
func (s Source) Has(quote string) bool {
	q := NewSource(quote)
	return containsWords(s.written, q.written) || containsWords(s.rendered, q.rendered)
}

var (
	// markup is what starts a list item, a quotation, a heading or a changed
	// line, and all of a link but its label.
	markup = regexp.MustCompile(`(?m)^[ \t>]*(?:[-+]|\d+[.)] |#+ )?|\]\([^()\s]*\)|[\[\]]`)
	plain  = strings.NewReplacer(
		"*", "", "_", "", "`", "", `\`, "",
		"‘", "'", "’", "'", "“", "'", "”", "'", `"`, "'",
		"–", "-", "—", "-", "‑", "-", "…", "...",
	)
)

func flatten(s string) string {
	return strings.Join(strings.Fields(plain.Replace(strings.ToLower(s))), " ")
}

// containsWords does not find "safe" in "unsafe".
func containsWords(text, quote string) bool {
	quote = strings.Trim(quote, " .,;:")
	for from := 0; quote != ""; {
		i := strings.Index(text[from:], quote)
		if i < 0 {
			break
		}
		if i += from; !insideWord(text, i) && !insideWord(text, i+len(quote)) {
			return true
		}
		from = i + 1
	}
	return false
}

func insideWord(s string, at int) bool {
	inWord := func(c byte) bool { return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' }
	return at > 0 && at < len(s) && inWord(s[at-1]) && inWord(s[at])
}
