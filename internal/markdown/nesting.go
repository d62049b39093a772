package markdown

import "bytes"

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

// flatten puts a letter in the place of a line's first marker past the limit.
func flatten(line []byte) {
	column := 0
	for size := markerSize(line); size > 0; size = markerSize(line) {
		if column += size; line[0] == '\t' {
			column += len("   ")
		}
		if column > maxNesting {
			if len(bytes.TrimSpace(line)) > 0 { // a blank line stays blank
				line[0] = 'x'
			}
			return
		}
		line = line[size:]
	}
}

// markerSize returns the length of the blank, quotation mark or list marker that starts line, or 0.
func markerSize(line []byte) int {
	digits := len(line) - len(bytes.TrimLeft(line, "0123456789"))
	switch rest := line[digits:]; {
	case len(rest) < 2:
		return 0
	case digits == 0 && (isBlank(rest[0]) || rest[0] == '>'):
		return 1
	case !isBlank(rest[1]):
		return 0
	case digits == 0 && isBullet(rest[0]), digits > 0 && endsNumber(rest[0]):
		return digits + 1
	}
	return 0
}

func isBlank(c byte) bool    { return c == ' ' || c == '\t' }
func isBullet(c byte) bool   { return c == '-' || c == '*' || c == '+' }
func endsNumber(c byte) bool { return c == '.' || c == ')' }
