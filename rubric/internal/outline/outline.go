// Package outline splits a plan into sentences and blocks of code, and tells
// which field each is under. It reads line by line, because plans are often
// not valid Markdown.
package outline

import (
	"regexp"
	"slices"
	"strings"
)

// A Passage is a sentence, a table row or a block of code.
type Passage struct {
	Text string // word for word, without the label before it
	Line int    // from 1
	// Label is the label that starts the passage, if any.
	Label string
	// Fields are those that it is under, the innermost last.
	Fields []string
	// Code is set for a fenced block, and Language is what its fence names.
	Code     bool
	Language string
}

// Field returns the innermost field, or "".
func (p Passage) Field() string {
	if len(p.Fields) == 0 {
		return ""
	}
	return p.Fields[len(p.Fields)-1]
}

// Under reports whether p is under the field, at any depth.
func (p Passage) Under(field string) bool { return slices.Contains(p.Fields, field) }

var (
	comment   = regexp.MustCompile(`(?s)<!--.*?-->`)
	heading   = regexp.MustCompile(`^(?:(#{1,6})\s|h([1-6])\.\s|(?:<details>\s*)?<summary>)\s*`)
	underline = regexp.MustCompile(`^[-=_*|: ]{3,}$`)
	bullet    = regexp.MustCompile(`^(?:(?:[-*+•–]|\d{1,2}[.)])\s+(?:\[[ xX]\]\s+)?|\|\s*)`)
	fence     = regexp.MustCompile("^(```+|~~~+)\\s*([^`\\s]*)[^`]*$")
	// label is a few words in bold, or before a colon, a bar or a dash.
	label = regexp.MustCompile(`^(?:\*\*|__)([^*_:\n]{2,60})(?::?(?:\*\*|__) ?[:|—–]?|:)|` +
		`^[*_` + "`" + `]?(\pL[\pL\d/()'-]*(?: [\pL\d/()'-]+){0,6})[*_` + "`" + `]?(?:[:?][*_]?(?:\s|$)| *\|| [-—–] )`)
	sentenceEnd = regexp.MustCompile(`[.!?][)"”*_]*\s+()[\p{Lu}*_]`)
)

// The depth of a label in a paragraph. Headings are above it, and list items below.
const paragraphDepth = 7

type scope struct {
	field  string // empty under a label that names none
	depth  int
	filled bool
}

type parser struct {
	fieldOf  func(label string) string
	scopes   []scope
	passages []Passage
}

// Parse reads decoded text. fieldOf returns the field that a heading or a label
// names, or "". HTML comments are left out, as they are when a plan is rendered.
func Parse(text string, fieldOf func(label string) string) []Passage {
	text = comment.ReplaceAllStringFunc(text, func(c string) string { return strings.Repeat("\n", strings.Count(c, "\n")) })
	p, lines := parser{fieldOf: fieldOf}, strings.Split(text, "\n")
	for i := 0; i < len(lines); {
		i += p.block(lines[i:], i+1)
	}
	return p.passages
}

func trim(line string) string { return strings.TrimSpace(strings.TrimLeft(line, " \t>")) }

// block reads the block that starts lines, and returns how many it took.
func (p *parser) block(lines []string, number int) int {
	first := trim(lines[0])
	if first == "" || underline.MatchString(first) {
		return 1
	}
	if m := fence.FindStringSubmatch(first); m != nil {
		n := slices.IndexFunc(lines[1:], func(line string) bool { return strings.HasPrefix(trim(line), m[1]) })
		if n < 0 {
			n = len(lines) - 1
		}
		p.add(Passage{Text: strings.Join(lines[1:1+n], "\n"), Line: number + 1, Code: true, Language: strings.ToLower(m[2])})
		return n + 2
	}
	if m := heading.FindStringSubmatch(first); m != nil {
		level := max(1, len(m[1]))
		if m[2] != "" {
			level = int(m[2][0] - '0')
		}
		p.heading(first[len(m[0]):], level, number)
		return 1
	}
	marker := bullet.FindString(first)
	if marker == "" && len(lines) > 1 && underline.MatchString(trim(lines[1])) && !strings.Contains(first, ": ") {
		p.heading(first, 2, number)
		return 2
	}
	depth := paragraphDepth
	if marker != "" {
		depth += 1 + strings.Index(lines[0], first)
	}
	paragraph := []string{first[len(marker):]}
	for _, line := range lines[1:] {
		if line = trim(line); p.startsBlock(line) {
			break
		}
		paragraph = append(paragraph, line)
	}
	p.prose(strings.Join(paragraph, "\n"), depth, number)
	return len(paragraph)
}

func (p *parser) startsBlock(line string) bool {
	matches := func(re *regexp.Regexp) bool { return re.MatchString(line) }
	if name, _ := cutLabel(line); name != "" && line[:1] == strings.ToUpper(line[:1]) || p.fieldOf(name) != "" {
		return true
	}
	return line == "" || slices.ContainsFunc([]*regexp.Regexp{heading, underline, bullet, fence}, matches)
}

func (p *parser) heading(text string, level, number int) {
	name, rest, _ := strings.Cut(text, ":")
	field := p.fieldOf(name)
	if isTitle := len(p.passages) == 0 && (level == 1 || rest != "") && strings.Count(text, " ") > 2; isTitle {
		field = ""
	}
	p.open(field, level)
	p.add(Passage{Label: name, Text: strings.TrimSpace(rest), Line: number})
}

func (p *parser) prose(text string, depth, number int) {
	for first := true; text != ""; first = false {
		name, rest := cutLabel(text)
		field := p.fieldOf(name)
		awaitsValue := len(p.scopes) > 0 && !p.scopes[len(p.scopes)-1].filled
		if field != "" || name != "" && first && !awaitsValue {
			p.open(field, depth)
		}
		if field == "" {
			name, rest = "", text
		}
		number += strings.Count(text[:len(text)-len(rest)], "\n")
		end := len(rest)
		if m := sentenceEnd.FindStringSubmatchIndex(rest); m != nil {
			end = m[2]
		}
		p.add(Passage{Label: name, Text: strings.Trim(rest[:end], " \n|"), Line: number})
		number, text = number+strings.Count(rest[:end], "\n"), rest[end:]
	}
}

func cutLabel(text string) (name, rest string) {
	const longestLabel = 160
	m := label.FindStringSubmatch(text[:min(len(text), longestLabel)])
	if m == nil {
		return "", text
	}
	return m[1] + m[2], strings.TrimLeft(text[len(m[0]):], " \n")
}

func (p *parser) open(field string, depth int) {
	p.scopes = append(slices.DeleteFunc(p.scopes, func(s scope) bool { return s.depth >= depth }), scope{field: field, depth: depth})
}

func (p *parser) add(passage Passage) {
	for i, s := range p.scopes {
		if p.scopes[i].filled = s.filled || passage.Text != ""; s.field != "" {
			passage.Fields = append(passage.Fields, s.field)
		}
	}
	p.passages = append(p.passages, passage)
}
