package flaky

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
)

// A page writes one outline as plain text or as Markdown.
type page struct {
	strings.Builder
	markdown bool
}

func (p *page) escape(s string) string {
	if p.markdown {
		return escape.Markdown(s)
	}
	return escape.Line(s)
}

// gap ends what came before with one blank line.
func (p *page) gap() {
	if p.Len() > 0 && !strings.HasSuffix(p.String(), "\n\n") {
		p.WriteString("\n")
	}
}

func (p *page) heading(level int, title string) {
	p.gap()
	switch {
	case p.markdown:
		fmt.Fprintf(&p.Builder, "%s %s\n\n", strings.Repeat("#", level), p.escape(title))
	case level == 2:
		fmt.Fprintf(&p.Builder, "%s\n%s\n", title, strings.Repeat("-", len(title)))
	default:
		fmt.Fprintf(&p.Builder, "%s\n", p.escape(title))
	}
}

func (p *page) field(label, value string) {
	if p.markdown {
		p.item(label + ": " + value)
		return
	}
	fmt.Fprintf(&p.Builder, "  %-16s %s\n", label+":", p.escape(value))
}

// code is field for text to copy. It writes nothing for none.
func (p *page) code(label, text string) {
	switch {
	case text == "":
	case p.markdown:
		fmt.Fprintf(&p.Builder, "- %s: %s\n", label, escape.Code(text))
	default:
		p.field(label, text)
	}
}

func (p *page) item(s string) { fmt.Fprintf(&p.Builder, "- %s\n", p.escape(s)) }

func (p *page) paragraph(s string) { p.WriteString(s + "\n") }

func (p *page) conclusion(s string) {
	p.gap()
	p.paragraph(s)
}

func (p *page) commands(lines []string) {
	p.gap()
	if p.markdown {
		p.WriteString(escape.Fence("sh", strings.Join(lines, "\n")))
		return
	}
	for _, line := range lines {
		fmt.Fprintf(&p.Builder, "  %s\n", line)
	}
}

// percent writes a fraction with at most one decimal: "16%", "17.5%".
func percent(fraction float64) string {
	return strings.TrimSuffix(strconv.FormatFloat(100*fraction, 'f', 1, 64), ".0") + "%"
}
