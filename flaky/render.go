package flaky

import (
	"embed"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
)

// The templates hold the reports' wording. They write Markdown, from which the form
// for a terminal is made. Outside text must pass through text, code or commands.
//
//go:embed templates
var templates embed.FS

type form struct {
	text, code func(string) string
	commands   func([]string) string
	layout     func(page string) string
}

var (
	markdownForm = form{
		// Such text never starts a line, so it needs none of the escapes for that.
		text:     func(s string) string { return strings.TrimSpace(escape.Markdown(": " + s)[1:]) },
		code:     escape.Code,
		commands: func(lines []string) string { return escape.Fence("sh", strings.Join(lines, "\n")) },
		layout:   func(page string) string { return page },
	}
	plainForm = form{
		text:     escape.Line,
		code:     escape.Line,
		commands: func(lines []string) string { return "  " + strings.Join(lines, "\n  ") },
		layout:   plainLayout,
	}

	heading    = regexp.MustCompile(`(?m)^#+ .*\n+`)
	fieldLabel = regexp.MustCompile(`(?m)^- [A-Z][\w -]*:`)
	blankLines = regexp.MustCompile(`\n{3,}`)
)

func plainLayout(page string) string {
	page = fieldLabel.ReplaceAllStringFunc(page, func(label string) string { return fmt.Sprintf("  %-16s", label[len("- "):]) })
	return heading.ReplaceAllStringFunc(page, func(line string) string {
		level, title, _ := strings.Cut(strings.TrimSpace(line), " ")
		if level == "##" {
			title += "\n" + strings.Repeat("-", len(title))
		}
		return "\n" + title + "\n"
	})
}

// render executes the template with this name. Blank lines in a row count as one.
func render[View any](f form, name string, view View) string {
	var page strings.Builder
	err := template.Must(template.New("").Funcs(template.FuncMap{
		"text": f.text, "code": f.code, "commands": f.commands,
		"plural": english.Plural, "percent": percent, "minutes": runnerMinutes, "short": shortSHA, "few": firstFew, "join": strings.Join,
		"add": func(a, b int) int { return a + b }, "over": func(limit, n int) int { return max(0, n-limit) },
	}).ParseFS(templates, "templates/*")).ExecuteTemplate(&page, name, view)
	if err != nil { // only a report that was put together by hand
		fmt.Fprintf(&page, "\n\nThe rest could not be written: %s", f.text(err.Error()))
	}
	return strings.TrimSpace(blankLines.ReplaceAllString(f.layout(page.String()), "\n\n")) + "\n"
}
