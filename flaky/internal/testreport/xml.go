package testreport

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"iter"
	"slices"
	"strings"
)

// Limits on XML. Of a longer text or value the rest is passed over.
const (
	maxDepth      = 256
	maxAttributes = 256
	maxName       = 256
	maxValue      = 16 << 10
)

const rawBracket = `malformed XML: a raw "<" was read as text`

// An xmlScanner reads XML as test runners write it. encoding/xml will not do:
// it holds each text whole, however large, and gives up at a colour code.
type xmlScanner struct {
	*Summary
	in      *bufio.Reader
	open    []string
	scratch []byte
	// err is the first error. It is io.EOF at the end, which is only in its
	// place if no element is open and inTag is false.
	err   error
	inTag bool
}

// An element is a start tag. The zero element is the document.
type element struct {
	name  string // in lower case and without a namespace prefix, as attributes' are
	attrs []attribute
	depth int
}

type attribute struct{ name, raw string }

// get resolves character references. Nothing that a document declares is ever expanded.
func (e element) get(name string) string {
	for _, a := range e.attrs {
		if a.name == name {
			return clean(html.UnescapeString(a.raw))
		}
	}
	return ""
}

// line is get for a name, in which a line break and the space around it are one space.
func (e element) line(name string) string {
	value := e.get(name)
	if !strings.ContainsAny(value, "\r\n") {
		return value
	}
	return strings.Join(strings.Fields(value), " ")
}

// inside yields the elements in parent, at any depth, less those that the loop's
// body reads itself. The start of the text among them goes to text, unless that is nil.
func (s *xmlScanner) inside(parent element, text *strings.Builder) iter.Seq[element] {
	return func(yield func(element) bool) {
		for s.err == nil && !s.hasEnded(parent) {
			wanted := text != nil && text.Len() < maxValue
			if raw := s.until("<"); wanted {
				text.WriteString(html.UnescapeString(string(raw)))
			}
			if s.inTag = s.err == nil; !s.inTag {
				return
			}
			e, literal := s.markup()
			if wanted {
				text.Write(literal)
			}
			if s.err == nil && e.depth > 0 && !yield(e) {
				return
			}
		}
	}
}

func (s *xmlScanner) hasEnded(e element) bool { return len(s.open) < e.depth }

// markup reads what follows a "<", which may be a start tag or literal text.
func (s *xmlScanner) markup() (e element, literal []byte) {
	switch next := s.peek(); {
	case s.err != nil:
	case next == '_' || 'a' <= next|0x20 && next|0x20 <= 'z':
		e = s.startTag()
	case s.accept("/"):
		s.endTag()
	case s.accept("!--"):
		s.until("-->")
	case s.accept("![CDATA["):
		literal = s.until("]]>")
	case next != '!' && next != '?':
		s.warn(rawBracket)
		literal = []byte("<")
	case bytes.Contains(s.until(">"), []byte("!ENTITY")):
		s.err = errors.New("it declares XML entities, which test reports never need (the limit is 0)")
	}
	return e, literal
}

func (s *xmlScanner) startTag() element {
	const usualAttributes = 4
	e, name := element{name: s.name(), attrs: make([]attribute, 0, usualAttributes), depth: len(s.open) + 1}, ""
	if e.depth > maxDepth {
		s.err = fmt.Errorf("its elements are nested deeper than the limit of %d", maxDepth)
	}
	for s.err == nil {
		switch next := s.skipSpace(); {
		case next == '>' && s.accept(">"):
			s.open = append(s.open, e.name)
			return e
		case next == '/' && s.accept("/"):
			if s.accept(">") {
				return e
			}
		case next == '=' && s.accept("="):
			if value := s.value(); len(e.attrs) < maxAttributes {
				e.attrs = append(e.attrs, attribute{name, value})
			}
		case next == '<': // what looked like a tag was text
			s.warn(rawBracket)
			return e
		default:
			name = s.name()
		}
	}
	return e
}

func (s *xmlScanner) value() (value string) {
	quote := string(s.skipSpace())
	if s.err == nil && !s.accept(`"`) && !s.accept("'") {
		s.warn("malformed XML: an attribute's value has no quotation marks")
		return s.word()
	}
	for {
		part := s.until(quote)
		if s.err == nil && bytes.IndexByte(part, '<') >= 0 {
			s.warn(`malformed XML: a raw "<" inside an attribute was read as text`)
		}
		if next := s.peek(); isSpace(next) || next == '/' || next == '>' {
			return value + string(part)
		}
		if s.warn("malformed XML: a raw quotation mark inside an attribute was read as text"); len(value) < maxValue {
			value += string(part) + quote
		}
	}
}

func (s *xmlScanner) endTag() {
	name := s.name()
	if s.until(">"); s.err != nil {
		return
	}
	if n := len(s.open); n == 0 || s.open[n-1] != name {
		s.warn("malformed XML: start and end tags do not match")
	}
	for i, open := range slices.Backward(s.open) {
		if open == name {
			s.open = s.open[:i]
			break
		}
	}
}

func (s *xmlScanner) name() string {
	word := s.word()
	return strings.ToLower(word[strings.LastIndexByte(word, ':')+1:])
}

func (s *xmlScanner) word() string {
	word, _ := s.in.Peek(maxName) // an error comes again with the next read
	if end := bytes.IndexAny(word, " \n\t<>/="); end >= 0 {
		word = word[:end]
	}
	_, _ = s.in.Discard(len(word))
	return string(word)
}

// until consumes all up to and including end, and returns the first maxValue
// bytes before it. They last until the next call.
func (s *xmlScanner) until(end string) []byte {
	for s.scratch = s.scratch[:0]; s.err == nil; {
		window, err := s.in.Peek(max(len(end), s.in.Buffered()))
		before, _, found := bytes.Cut(window, []byte(end))
		if !found {
			before = window[:max(0, len(window)-len(end)+1)] // end may straddle two reads
		}
		s.scratch = append(s.scratch, before[:min(len(before), maxValue-len(s.scratch))]...)
		if _, _ = s.in.Discard(len(before)); found && s.accept(end) {
			break
		}
		s.err = err
	}
	return s.scratch
}

// peek returns ">" after an error, which ends every tag.
func (s *xmlScanner) peek() byte {
	next, err := s.in.Peek(1)
	if err != nil || s.err != nil {
		s.err = cmp.Or(s.err, err)
		return '>'
	}
	return next[0]
}

// accept consumes prefix if it comes next.
func (s *xmlScanner) accept(prefix string) bool {
	next, _ := s.in.Peek(len(prefix)) // an error comes again with the next read
	if string(next) != prefix {
		return false
	}
	_, _ = s.in.Discard(len(prefix))
	return true
}

// skipSpace returns what peek then does.
func (s *xmlScanner) skipSpace() byte {
	next := s.peek()
	for ; isSpace(next); next = s.peek() {
		_, _ = s.in.ReadByte()
	}
	return next
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }
