// Package markdown finds the sections and code blocks of a Markdown document.
// Its input has been through decode.Text. What is nested in quotations and lists
// beyond column 64 is read as plain text.
package markdown

import (
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A Section is a heading and all that follows it, up to the next heading of the
// same or a higher level.
type Section struct {
	Level int
	Title string // as written, emphasis included
	Body  string // subsections included
	Line  int    // of the heading, from 1
	// Start is the offset of the heading's line. The body is src[BodyStart:End].
	Start, BodyStart, End int
}

// Sections returns every section of src, in order. A heading inside a code
// block, a quotation or a list starts none.
func Sections(src string) []Section {
	var (
		sections      []Section
		open          []int
		line, counted = 1, 0
	)
	for node := parse(src).FirstChild(); node != nil; node = node.NextSibling() {
		heading, ok := node.(*ast.Heading)
		if !ok || heading.Lines().Len() == 0 {
			continue
		}
		first, last := heading.Lines().At(0), heading.Lines().At(heading.Lines().Len()-1)
		start := strings.LastIndexByte(src[:first.Start], '\n') + 1
		bodyStart := nextLine(src, max(last.Stop-1, first.Start))
		if !strings.Contains(src[start:first.Start], "#") {
			bodyStart = nextLine(src, bodyStart) // past the underline
		}
		for len(open) > 0 && sections[open[len(open)-1]].Level >= heading.Level {
			sections[open[len(open)-1]].End = start
			open = open[:len(open)-1]
		}
		line, counted = line+strings.Count(src[counted:start], "\n"), start
		open = append(open, len(sections))
		sections = append(sections, Section{
			Level: heading.Level, Title: strings.TrimSpace(src[first.Start:last.Stop]), Line: line,
			Start: start, BodyStart: bodyStart, End: len(src),
		})
	}
	for i := range sections {
		s := &sections[i]
		s.BodyStart = min(s.BodyStart, s.End)
		s.Body = src[s.BodyStart:s.End]
	}
	return sections
}

// Find returns the first section with this title, whatever its level, letter
// case, spacing, emphasis or closing colon.
func Find(sections []Section, title string) (Section, bool) {
	want := Fold(title)
	for _, s := range sections {
		if Fold(s.Title) == want {
			return s, true
		}
	}
	return Section{}, false
}

// Fold returns the form of a title in which two spellings of it are equal.
func Fold(title string) string {
	return strings.Trim(strings.Join(strings.Fields(strings.ToLower(title)), " "), "*_`: ")
}

// Unescape undoes backslashes and entities.
func Unescape(s string) string {
	return html.UnescapeString(string(util.UnescapePunctuations([]byte(s))))
}

// A CodeBlock is a fenced block.
type CodeBlock struct {
	Language string // lower-case
	Text     string
	Line     int // of its first line of text, from 1
}

// CodeBlocks returns the fenced blocks of src that hold any text, at any depth.
func CodeBlocks(src string) []CodeBlock {
	var (
		blocks        []CodeBlock
		source        = []byte(src)
		line, counted = 1, 0
	)
	_ = ast.Walk(parse(src), func(node ast.Node, entering bool) (ast.WalkStatus, error) { // never fails
		if fenced, ok := node.(*ast.FencedCodeBlock); ok && entering && fenced.Lines().Len() > 0 {
			start := fenced.Lines().At(0).Start
			line, counted = line+strings.Count(src[counted:start], "\n"), start
			blocks = append(blocks, CodeBlock{
				Language: strings.ToLower(string(fenced.Language(source))),
				Text:     string(fenced.Lines().Value(source)),
				Line:     line,
			})
		}
		return ast.WalkContinue, nil
	})
	return blocks
}

func nextLine(src string, from int) int {
	if i := strings.IndexByte(src[from:], '\n'); i >= 0 {
		return from + i + 1
	}
	return len(src)
}

// parse reads blocks alone: inline parsing is not needed, and can take quadratic time.
func parse(src string) ast.Node {
	return parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(shallow(src)))
}
