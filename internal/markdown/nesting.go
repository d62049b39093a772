package markdown

import (
	"bytes"
	"regexp"
)

// The parser's time and memory grow with the square of the depth of nesting, and
// with the depth times the number of empty lines.
const (
	// maxNesting bounds, in columns, the markers and indentation that start a line.
	maxNesting = 64
	// maxRepeatedEmpty bounds the empty lines that follow an empty line.
	maxRepeatedEmpty = 2000
)

// shallow returns src within those bounds. All offsets stay as they are, so results
// are cut from src itself.
func shallow(src string) []byte {
	var (
		flat     = []byte(src)
		previous []byte // the line before, if it is empty
		repeated int
	)
	for line := range bytes.Lines(flat) {
		flatten(line)
		if len(bytes.TrimLeft(line, "> \t\r\n")) > 0 {
			previous = nil
			continue
		}
		if previous != nil {
			if repeated++; repeated > maxRepeatedEmpty {
				previous[len(previous)-1] = ' ' // joins the two
				copy(line, bytes.ReplaceAll(line, []byte(">"), []byte(" ")))
			}
		}
		previous = line
	}
	return flat
}

// marker matches the blank, quotation mark or list marker that starts a line.
var marker = regexp.MustCompile(`^(?:[ \t>]|(?:[-*+]|\d+[.)])[ \t])`)

// flatten puts a letter in the place of a line's first marker past the limit. A blank line stays blank.
func flatten(line []byte) {
	for column := 0; marker.Match(line) && len(bytes.TrimSpace(line)) > 0; {
		found := marker.Find(line)
		if column += len(found) + len("   ")*bytes.Count(found, []byte("\t")); column > maxNesting {
			line[0] = 'x'
			return
		}
		line = line[len(found):]
	}
}
