// Package htmlpage is the shell and style of the module's HTML reports: one
// file that needs no network and no script, and reads in light and dark, on a
// phone, and without telling red from green. page.css lists the classes.
package htmlpage

import (
	_ "embed" // for the style sheet
	"html"
	"html/template"
	"io"
	"regexp"
	"strings"
	"sync"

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

// Writer returns a function that writes a whole page for data of type T. The
// source defines the templates "title" and "body", and may define "style" with
// more CSS. It is parsed at first use.
//
// Templates have the function "line", which drops secrets, control and direction
// characters from a repository's text, and "link", which gives a web address
// back and anything else as "".
func Writer[T any](source string) func(io.Writer, T) error {
	parse := sync.OnceValues(func() (*template.Template, error) {
		page, err := template.New("page").Funcs(template.FuncMap{"line": escape.Line, "link": link}).
			Parse(strings.Replace(shell, "SHARED_STYLE", style, 1))
		if err != nil {
			return nil, err
		}
		return page.Parse(source)
	})
	return func(w io.Writer, data T) error {
		page, err := parse()
		if err != nil {
			return err
		}
		var out strings.Builder
		if err := page.Execute(&out, data); err != nil {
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
