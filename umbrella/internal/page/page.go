// Package page builds a short report once, for a terminal and for Markdown. All
// that goes into it is text, whatever characters it holds.
package page

import (
	"strings"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
)

// A Page is a report under construction. Its zero value is empty.
type Page struct{ text, markdown strings.Builder }

// Line adds a sentence or two.
func (p *Page) Line(s string) {
	p.text.WriteString(escape.Line(s) + "\n")
	p.markdown.WriteString(escape.Markdown(s) + "\n\n")
}

// Gap sets what follows apart on a terminal.
func (p *Page) Gap() {
	if p.text.Len() > 0 {
		p.text.WriteString("\n")
	}
}

// List adds items under a title, if there are any.
func (p *Page) List(title string, items []string) {
	if len(items) == 0 {
		return
	}
	p.Gap()
	p.Line(title)
	for _, item := range items {
		p.text.WriteString("  - " + escape.Line(item) + "\n")
		p.markdown.WriteString("- " + escape.Markdown(item) + "\n")
	}
	p.markdown.WriteString("\n")
}

// Output adds a command or what it printed, line for line.
func (p *Page) Output(s string) {
	if s == "" {
		return
	}
	for line := range strings.SplitSeq(escape.Lines(s), "\n") {
		p.text.WriteString(strings.TrimRight("    "+line, " \t") + "\n")
	}
	p.markdown.WriteString(escape.Fence("", s) + "\n")
}

// Text returns the page for a terminal.
func (p *Page) Text() string { return p.text.String() }

// Markdown returns the page as Markdown.
func (p *Page) Markdown() string { return strings.TrimRight(p.markdown.String(), "\n") + "\n" }

// Listed joins items with commas, and cuts a long list short.
func Listed(items []string) string {
	const shown = 8
	if len(items) > shown {
		return strings.Join(items[:shown], ", ") + " and " + english.Plural(len(items)-shown, "other")
	}
	return strings.Join(items, ", ")
}
