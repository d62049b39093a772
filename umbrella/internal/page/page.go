// Package page fills in the templates of reports and of Markdown documents.
//
// A report is written once, for a terminal: as sentences, lists and output that is
// indented by four spaces. Its Markdown is made from that text.
package page

import (
	"embed"
	"strings"
	"sync"
	"text/template"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

// Templates are parsed at their first use.
type Templates func() *template.Template

// standalone matches a line that only steers a template, or writes whole lines. It adds no line break of its own.
var standalone = lazy.Regexp(`(?m)^\t*(\{\{(?:if|else|end|range|with|define|template|list|output|bullets|fence|/\*|\$\w+ :=)[^{}]*\}\})\n`)

var helpers = template.FuncMap{
	"line": escape.Line, "code": escape.Code, "fence": escape.Fence, "shorten": escape.Shorten, "paragraph": form.Paragraph,
	"plural": english.Plural, "join": strings.Join, "listed": Listed, "add": func(a, b int) int { return a + b },
	"bullets": Bullets, "list": list, "output": output,
}

// Parse reads templates/NAME.tmpl from embedded files, each as the template NAME.
func Parse(files embed.FS, funcs template.FuncMap) Templates {
	return sync.OnceValue(func() *template.Template {
		set := template.New("").Funcs(helpers).Funcs(funcs)
		entries, _ := files.ReadDir("templates") // what is embedded can be read
		for _, entry := range entries {
			source, _ := files.ReadFile("templates/" + entry.Name())
			template.Must(set.New(strings.TrimSuffix(entry.Name(), ".tmpl")).Parse(standalone().ReplaceAllString(decode.Text(source), "$1")))
		}
		return set
	})
}

// Fill returns a document. Data that lacks a part ends it early, with the reason.
func Fill[T any](templates Templates, name string, data T) string {
	var text strings.Builder
	if err := templates().ExecuteTemplate(&text, name, data); err != nil {
		text.WriteString(err.Error() + "\n")
	}
	return text.String()
}

// Text returns a report that is safe on a terminal, whatever its data holds.
func Text[T any](templates Templates, name string, data T) string {
	return escape.Lines(store.Redact(strings.TrimLeft(Fill(templates, name, data), "\n")))
}

const itemMark, outputMark = "  - ", "    "

var block = lazy.Regexp(`(?m)^` + outputMark + `.*\n(?:\n*` + outputMark + `.*\n)*|(?:^` + itemMark + `.*\n)+|^.+\n`)

// Markdown returns a report's [Text] as Markdown, in which all of it is still text.
func Markdown(text string) string {
	blocks := block().FindAllString(text, -1)
	for i, lines := range blocks {
		if output, isOutput := strings.CutPrefix(lines, outputMark); isOutput {
			blocks[i] = escape.Fence("", strings.ReplaceAll(output, "\n"+outputMark, "\n"))
		} else if items, isList := strings.CutPrefix(lines, itemMark); isList {
			blocks[i] = eachLine("- ", strings.Split(items, "\n"+itemMark), escape.Markdown)
		} else {
			blocks[i] = escape.Markdown(lines) + "\n"
		}
	}
	return strings.Join(blocks, "\n")
}

func eachLine(prefix string, lines []string, escaped func(string) string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(strings.TrimRight(prefix+escaped(line), " \t") + "\n")
	}
	return text.String()
}

// list returns a report's items under a title, if there are any.
func list(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "\n" + title + "\n" + eachLine(itemMark, items, escape.Line)
}

// output returns a command or what it printed, line for line.
func output(text string) string {
	if text == "" {
		return ""
	}
	return eachLine(outputMark, strings.Split(text, "\n"), func(line string) string { return line })
}

// Bullets returns a document's list, whose items keep their own Markdown.
func Bullets(items []string) string { return eachLine("- ", items, escape.Line) }

// Listed joins items with commas, and cuts a long list short.
func Listed(items []string) string {
	const shown = 8
	if len(items) > shown {
		return strings.Join(items[:shown], ", ") + " and " + english.Plural(len(items)-shown, "other")
	}
	return strings.Join(items, ", ")
}
