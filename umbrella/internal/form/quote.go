package form

import (
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
)

// Quote returns text as a block quotation, in which it can start no section and set
// no label, or "" if it is not [Filled].
func Quote(text string) string {
	if !Filled(text) {
		return ""
	}
	lines := strings.Split(escape.Lines(strings.ReplaceAll(strings.TrimSpace(text), "<!--", "<! --")), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight("> "+line, " ")
	}
	return strings.Join(lines, "\n")
}

// Unquote undoes [Quote].
func Unquote(text string) string { return quoteMark().ReplaceAllString(text, "") }

// Paragraph returns text as one line that keeps its own Markdown, but starts no
// section, code block or comment.
func Paragraph(text string) string {
	text = strings.ReplaceAll(escape.Line(text), "<!--", "<! --")
	for _, opening := range []string{"#", "```", "~~~", "<"} {
		if strings.HasPrefix(text, opening) {
			return `\` + text
		}
	}
	return text
}
