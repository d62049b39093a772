package umbrella

import (
	"cmp"
	"embed"
	"fmt"
	"reflect"
	"strings"
	"text/template"
	"time"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/redact"
)

//go:embed templates
var templates embed.FS

// pages word a draft. They are the one way by which outside text enters it:
// redacted, shortened, and unable to act as Markdown.
type pages struct {
	redactor redact.Redactor
	all      *template.Template
	err      error // the first of render
}

// The longest quotations, and the longest paragraph by a person or an analyst.
const (
	maxBriefQuote = 60
	maxQuote      = 200
	maxProse      = 2000
)

func newPages(redactor redact.Redactor) *pages {
	p := &pages{redactor: redactor}
	proseOf := func(limit int) func(string) string { return func(s string) string { return p.prose(s, limit) } }
	p.all = template.Must(template.New("").Funcs(template.FuncMap{
		"text": p.text, "code": p.code, "fence": p.fence, "place": p.place, "name": p.name, "names": p.names, "fullName": p.fullName,
		"brief": proseOf(maxQuote / 2), "heading": proseOf(maxQuote), "remark": proseOf(2 * maxQuote), "prose": proseOf(maxProse),
		"each": p.each, "series": series, "bullets": bullets, "nested": nested, "claims": listed, "join": strings.Join, "distinct": distinct[string],
		"date": date, "plural": english.Plural, "gitShow": gitShow, "latest": last[*symptom], "newest": newest,

		"plain": func(s string) string { return p.plain(s, 2*maxQuote) },
		"codes": func(all []string) string { return series(mapped(all, p.code)) },
		"min":   func(a, b int) int { return min(a, b) },
	}).ParseFS(templates, "templates/*"))
	return p
}

func render[T any](p *pages, name string, data T) string {
	var out strings.Builder
	err := p.all.ExecuteTemplate(&out, name, data)
	p.err = cmp.Or(p.err, err)
	return out.String()
}

// each renders a template for each element of a slice.
func (p *pages) each(name string, list reflect.Value) (all []string) {
	for _, element := range list.Seq2() {
		all = append(all, render(p, name, element))
	}
	return all
}

func (p *pages) plain(s string, limit int) string {
	// Redacting comes before shortening, which could leave half a secret.
	return escape.Shorten(p.redactor.Text(escape.Line(english.Head(s, 8*maxProse))), limit)
}

func (p *pages) text(s string) string { return escape.Markdown(p.plain(s, maxQuote)) }
func (p *pages) code(s string) string { return escape.Code(p.plain(s, maxQuote)) }

func (p *pages) fence(language, code string) string {
	return strings.TrimSuffix(escape.Fence(language, cut(p.redactor.Text(code), 2*maxProse)), "\n")
}

// prose is text for a paragraph or a title, whose code spans are kept.
func (p *pages) prose(s string, limit int) string {
	parts := strings.Split(p.plain(s, limit), "`")
	if len(parts)%2 == 0 {
		return escape.Markdown(strings.Join(parts, "`"))
	}
	for i, part := range parts {
		switch words := strings.TrimSpace(part); {
		case words == "":
		case i%2 == 1:
			parts[i] = escape.Code(words)
		default:
			parts[i] = strings.Replace(part, words, escape.Markdown(words), 1)
		}
	}
	return strings.Join(parts, "")
}

// sentence is prose that ends in a stop.
func (p *pages) sentence(s string, limit int) string {
	if s = p.prose(s, limit); s == "" || strings.ContainsAny(s[len(s)-1:], ".!?") {
		return s
	}
	return s + "."
}

func (p *pages) place(at place) string {
	if at.Function == "" {
		return p.code(at.path)
	}
	return p.code(at.Function) + " in " + p.code(at.path)
}

// name quotes a reference, which may hold another repository's name.
func (p *pages) name(s *symptom) string { return p.text(s.ref.Short()) }

func (p *pages) names(all []*symptom) string { return series(mapped(all, p.name)) }

// fullName returns a pull request's number together with its commits.
func (p *pages) fullName(s *symptom) string {
	if shas := s.shas(3); s.ref.SHA == "" && len(shas) > 0 {
		return fmt.Sprintf("%s (%s)", p.name(s), strings.Join(shas, ", "))
	}
	return p.name(s)
}

func (s *symptom) shas(limit int) []string {
	return mapped(first(s.commits(), limit), func(e *history.Entry) string { return e.ID.Short() })
}

// gitShow returns, in brackets, the command that prints the changes.
func gitShow(changes []*symptom) string {
	shas := flatMapped(changes, func(s *symptom) []string { return s.shas(2) })
	if len(shas) == 0 {
		return ""
	}
	return " (`git show " + strings.Join(shas, " ") + "`)"
}

// maxInline is how many things a sentence names, and maxBrief how many a lesser list has.
const (
	maxInline = 5
	maxBrief  = 8
)

// series returns "a, b and c", with a count in place of a long tail.
func series(words []string) string {
	switch n := len(words); {
	case n > maxInline+1:
		return fmt.Sprintf("%s and %d more", strings.Join(words[:maxInline], ", "), n-maxInline)
	case n > 1:
		return strings.Join(words[:n-1], ", ") + " and " + words[n-1]
	}
	return strings.Join(words, "")
}

// bullets returns a list of at most limit items.
func bullets(indent string, limit int, items []string) string {
	if len(items) > limit {
		items = append(items[:limit], fmt.Sprintf("and %d more", len(items)-limit))
	}
	return strings.Join(mapped(items, func(item string) string { return indent + "- " + item + "\n" }), "")
}

// nested puts the lines after the first under a list's item.
func nested(s string) string { return strings.ReplaceAll(s, "\n", "\n  ") }

func date(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// cut ends a text of many lines after limit bytes.
func cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(english.Head(s, limit), "") + "\n[cut]"
}
