// Package htmlpage is the shell and style of the module's HTML reports: one
// file that needs no network and no script, and reads in light and dark, on a
// phone, and without telling red from green. page.css lists the classes.
package htmlpage

import (
	_ "embed" // for the style sheet
	"errors"
	"html"
	"html/template"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/whackamole/whackamole/internal/atomicfile"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/redact"
)

//go:embed page.css
var style string

// The policy lets nothing load or run, should any markup ever slip through.
const shell = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<title>{{template "title" .}}</title>
<style>
SHARED_STYLE{{block "style" .}}{{end}}</style>
</head>
<body>
<main>
{{template "body" .}}
</main>
</body>
</html>
`

// A Page is a function that writes a whole page for a report.
type Page[Report any] func(io.Writer, *Report) error

// WriteFile replaces the file at path with the page, or leaves it as it was.
func (p Page[Report]) WriteFile(path string, report *Report) error {
	return atomicfile.Write(path, 0o666, func(w io.Writer) error { return p(w, report) })
}

// New returns the page that shows what view makes of a report. The source defines
// the templates "title" and "body", and may define "style" with more CSS. It is
// parsed at first use.
//
// Templates have the function "line", which drops secrets, control and direction
// characters from a repository's text, and "link", which gives a web address
// back and anything else as "".
func New[Report, View any](source string, view func(*Report) View) Page[Report] {
	parse := sync.OnceValues(func() (*template.Template, error) {
		page, err := template.New("page").Funcs(template.FuncMap{"line": escape.Line, "link": link}).
			Parse(strings.Replace(shell, "SHARED_STYLE", style, 1))
		if err != nil {
			return nil, err
		}
		return page.Parse(source)
	})
	return func(w io.Writer, report *Report) error {
		if report == nil {
			return errors.New("there is no report to draw")
		}
		page, err := parse()
		if err != nil {
			return err
		}
		var out strings.Builder
		if err := page.Execute(&out, view(report)); err != nil {
			return err
		}
		_, err = io.WriteString(w, textNode.ReplaceAllStringFunc(out.String(), redactNode))
		return err
	}
}

var textNode = regexp.MustCompile(`>[^<>]+`)

// redactNode catches what a template wrote without "line".
func redactNode(node string) string {
	text := html.UnescapeString(node[1:])
	if clean := redact.Secrets(text); clean != text {
		return ">" + html.EscapeString(clean)
	}
	return node
}

func link(address string) string {
	if strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://") {
		return redact.Secrets(address)
	}
	return ""
}
