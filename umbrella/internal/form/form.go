// Package form reads Markdown documents that people fill in from a template.
package form

import (
	"iter"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/markdown"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

// MaxSize bounds a document, in bytes.
const MaxSize = 1 << 20

// reminder matches a note to write something later, and that says nothing else.
const reminder = `(?:todo|tbd|tba|fixme|xxx|wip|fill|to be)(?:[ :-]+(?:fill(?:ed)?|write|written|describe|done|this|me|in|out|here|later))*`

var (
	htmlComment  = lazy.Regexp(`(?s)<!--.*?-->`)
	headingMark  = lazy.Regexp(`^#{1,6}(?: |$)`)
	listMarker   = lazy.Regexp(`^(?:(?:[-*+•]|\d+[.)])(?:\s+|$))*(?:\[[ xX]\](?:\s+|$))?`)
	leadingLabel = lazy.Regexp(`^[*_]*([A-Za-z][A-Za-z /-]{0,40}?)[*_]*:[*_]*(?:\s+|$)`)
	titleAside   = lazy.Regexp(`^\d+[.)] | ?\([^()]*\)$`)
	placeholder  = lazy.Regexp(`^(?:<[^<>=]*>\s*)+$|^\{\{[\w ]*\}\}$|(?i)^(?:\.\.\.|…|\?+|-+|_+)\.?$|^[\[(]?` + reminder + `[\])]?\.?$|` +
		`^\[(?:describe|explain|insert|your) [\w ,]+\]$|^(?:CONFIRMED|CLEAN|PASS|reproducible) \| [\w |]+$|^CLEAN *(?:or|/) *ISSUES FOUND$`)
	saysNone = lazy.Regexp(`(?i)^(?:none|n/?a|nil|nothing|0|no|[-—–])(?: (?:found|identified|noted|seen|remaining|left|critical|at all|so far|yet))*(?:$|[.,;:!]| [-—–(])|` +
		`^(?:no|0|zero|there are no) (?:\w+ ){0,2}(?:critical|criticals|issues?|findings?|problems?|blockers?)(?: \w+){0,2}\.?$`)
	prompt    = lazy.Regexp(`^(?:.*\s)?(<[a-z][a-z,]*(?: [a-z,]+){2,}>)\.?$|^(<[a-z][a-z,]*(?: [a-z,]+){2,}>) `)
	quoteMark = lazy.Regexp(`(?m)^ {0,3}> ?`)
)

// A Form is a parsed document.
type Form struct {
	Text     string
	Sections []markdown.Section
}

// Parse reads a document in any usual encoding. Comments are dropped.
func Parse(text string) Form {
	text = strings.ReplaceAll(escape.StripANSI(decode.Text(text)), "\u00a0", " ") // as pasted from a terminal or a web page
	text = htmlComment().ReplaceAllString(text, "")
	return Form{Text: text, Sections: markdown.Sections(text)}
}

// fold makes "2. **Expected Behaviour** (as designed):" equal to "expected behavior".
func fold(title string) string {
	if title = markdown.Fold(title); strings.ContainsAny(title, ".)") { // spares most titles the search
		title = markdown.Fold(titleAside().ReplaceAllString(title, ""))
	}
	return strings.TrimSuffix(strings.ReplaceAll(title, "behaviour", "behavior"), "s")
}

// Field returns what was filled in under a heading with one of these titles, or
// after a label such as "**Title:**". It is empty if there are only placeholders.
func (f Form) Field(titles ...string) string {
	for _, title := range titles {
		want := fold(title)
		for _, s := range f.Sections {
			if name, value, _ := strings.Cut(s.Title, ":"); fold(name) == want {
				if body := strings.TrimLeft(value, "*_ ") + "\n" + s.Body; Filled(body) {
					return strings.Trim(body, "\n")
				}
			}
		}
	}
	for _, title := range titles {
		if body := f.labelled(fold(title)); Filled(body) {
			return strings.Trim(body, "\n")
		}
	}
	return ""
}

// Without returns the document less the sections with these titles.
func (f Form) Without(titles ...string) Form {
	for _, title := range titles {
		if s, found := markdown.Find(f.Sections, title); found {
			f = Parse(f.Text[:s.Start] + f.Text[s.End:])
		}
	}
	return f
}

// labelled returns what follows a label, up to the next heading or label that is not indented further.
func (f Form) labelled(want string) string {
	var (
		body   strings.Builder
		indent = -1
	)
	for line := range scan(f.Text) {
		label, value := Label(line.text)
		depth := len(line.text) - len(strings.TrimLeft(line.text, " \t"))
		switch {
		case indent < 0:
			if !line.fenced && label != "" && fold(label) == want {
				indent = depth
				body.WriteString(value + "\n")
			}
		case !line.fenced && (label != "" && depth <= indent || headingMark().MatchString(line.text)):
			return body.String()
		default:
			body.WriteString(line.text + "\n")
		}
	}
	return body.String()
}

// Label splits a line such as "- **Status:** done". A line with no label is all value.
func Label(line string) (label, value string) {
	line = unlisted(line)
	if m := leadingLabel().FindStringSubmatch(line); m != nil {
		return m[1], line[len(m[0]):]
	}
	return "", line
}

func unlisted(line string) string {
	line = strings.TrimSpace(line)
	return line[len(listMarker().FindString(line)):]
}

// Filled reports whether text says anything beyond headings and placeholders.
func Filled(text string) bool { return len(Lines(text)) > 0 }

// Lines returns the lines of text that say something, without list markers.
func Lines(text string) []string {
	var lines []string
	for line := range scan(text) {
		_, value := Label(line.text)
		if !line.fence && !isPlaceholder(value) && (line.fenced || !headingMark().MatchString(line.text)) {
			lines = append(lines, unlisted(line.text))
		}
	}
	return lines
}

// Placeholders returns what is left of a template's prompts, such as "<what was changed>".
func Placeholders(text string) (found []string) {
	for line := range scan(text) {
		if m := prompt().FindStringSubmatch(unescaped.Replace(unlisted(line.text))); m != nil && !line.fenced && !quoteMark().MatchString(line.text) {
			found = append(found, m[1]+m[2])
		}
	}
	return found
}

// printedNothing is how programs print a missing value, which only looks like a placeholder.
var printedNothing = []string{"<nil>", "<null>", "<none>", "<empty>", "<undefined>"}

// unescaped undoes what a Markdown editor does to a placeholder when it saves the file.
var unescaped = strings.NewReplacer(`\<`, "<", `\>`, ">", "&lt;", "<", "&gt;", ">")

func isPlaceholder(value string) bool {
	value = strings.Trim(strings.TrimPrefix(unescaped.Replace(value), ">"), "`*_ \t")
	return value == "" || placeholder().MatchString(value) && !slices.Contains(printedNothing, value)
}

// SaysNone reports whether a line is a way to say "none".
func SaysNone(line string) bool {
	return saysNone().MatchString(strings.Trim(line, "*_()` "))
}

type line struct {
	text   string
	fenced bool // in a code block, or one of its fences
	fence  bool
	info   string // the block's language
}

func scan(text string) iter.Seq[line] {
	return func(yield func(line) bool) {
		var opening, info string
		for raw := range strings.SplitSeq(text, "\n") {
			bare := unlisted(raw)
			rest := strings.TrimLeft(bare, "`~")
			marks := bare[:len(bare)-len(rest)]
			l := line{text: raw, fenced: opening != "", info: info}
			switch {
			case opening == "" && len(marks) >= len("```") && !strings.Contains(rest, "`"):
				opening, info = marks, strings.ToLower(strings.TrimSpace(rest))
				l.fenced, l.fence = true, true
			case opening != "" && rest == "" && strings.HasPrefix(marks, opening):
				opening, l.fence = "", true
			}
			if !yield(l) {
				return
			}
		}
	}
}
