package testreport

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"strings"
)

// Limits on XML. Of a longer text or value the rest is passed over.
const (
	maxDepth      = 256
	maxAttributes = 256
	maxName       = 256
	maxValue      = 16 << 10
)

// An xmlScanner reads XML as test runners write it. encoding/xml will not do:
// it holds each text whole, however large, and gives up at a colour code.
type xmlScanner struct {
	in      *bufio.Reader
	handler xmlHandler
	notes   *notes
	open    []string
	text    []byte // scratch space
	attrs   attributes
}

type xmlHandler interface {
	// start's attributes last until it returns.
	start(name string, attrs attributes)
	end(name string)
	wantsText() bool
	characters(text string)
}

type attribute struct{ name, raw string }

type attributes []attribute

func (attrs attributes) get(name string) string {
	for _, a := range attrs {
		if a.name == name {
			return clean(unescape(a.raw))
		}
	}
	return ""
}

// line is get for a name, in which a line break and the space around it are one space.
func (attrs attributes) line(name string) string {
	value := attrs.get(name)
	if !strings.ContainsAny(value, "\r\n") {
		return value
	}
	return strings.Join(strings.Fields(value), " ")
}

// unescape resolves character references. Nothing that a document declares is
// ever expanded.
func unescape(s string) string { return html.UnescapeString(s) }

// scan reads to the end, and returns io.ErrUnexpectedEOF if that comes early.
func (s *xmlScanner) scan() error {
	for {
		text, err := s.until("<")
		if s.handler.wantsText() {
			s.handler.characters(unescape(string(text)))
		}
		if errors.Is(err, io.EOF) && len(s.open) == 0 {
			return nil
		}
		if err == nil {
			err = s.markup()
		}
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		}
	}
}

// until consumes all up to and including end, and returns the first maxValue
// bytes before it. They last until the next call.
func (s *xmlScanner) until(end string) ([]byte, error) {
	s.text = s.text[:0]
	for {
		window, err := s.in.Peek(max(len(end), s.in.Buffered()))
		length := bytes.Index(window, []byte(end))
		found := length >= 0
		if !found {
			length = max(0, len(window)-len(end)+1) // end may straddle two reads
		}
		s.text = append(s.text, window[:min(length, maxValue-len(s.text))]...)
		if found {
			_, err = s.in.Discard(length + len(end))
			return s.text, err
		}
		if err != nil {
			return s.text, err
		}
		_, _ = s.in.Discard(length) // cannot fail: the bytes were peeked
	}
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

// markup reads what follows a "<".
func (s *xmlScanner) markup() error {
	next, err := s.in.Peek(1)
	if err != nil {
		return err
	}
	switch first := next[0]; {
	case first == '_' || isLetter(first):
		err = s.startTag()
	case s.accept("/"):
		err = s.endTag()
	case s.accept("!--"):
		_, err = s.until("-->")
	case s.accept("![CDATA["):
		var text []byte
		if text, err = s.until("]]>"); s.handler.wantsText() {
			s.handler.characters(string(text))
		}
	case first == '!' || first == '?':
		var text []byte
		if text, err = s.until(">"); bytes.Contains(text, []byte("!ENTITY")) {
			return errors.New("it declares XML entities, which test reports never need (the limit is 0)")
		}
	default:
		s.notes.warn(`malformed XML: a raw "<" was read as text`)
		if s.handler.wantsText() {
			s.handler.characters("<")
		}
	}
	return err
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// name reads the name of an element or attribute, in lower case and without a
// namespace prefix.
func (s *xmlScanner) name() (string, error) {
	s.text = s.text[:0]
	for {
		c, err := s.in.ReadByte()
		switch {
		case err != nil:
			return "", err
		case isSpace(c), c == '>', c == '/', c == '=', c == '<':
			return strings.ToLower(string(s.text)), s.in.UnreadByte()
		case c == ':':
			s.text = s.text[:0]
		case len(s.text) < maxName:
			s.text = append(s.text, c)
		}
	}
}

func (s *xmlScanner) startTag() error {
	name, err := s.name()
	if err != nil {
		return err
	}
	empty, err := s.attributes()
	if err != nil {
		return err
	}
	if len(s.open) == maxDepth {
		return fmt.Errorf("its elements are nested deeper than the limit of %d", maxDepth)
	}
	s.handler.start(name, s.attrs)
	if empty {
		s.handler.end(name)
	} else {
		s.open = append(s.open, name)
	}
	return nil
}

// attributes reads the rest of a start tag, and reports whether it ends in "/>".
func (s *xmlScanner) attributes() (empty bool, err error) {
	s.attrs = s.attrs[:0]
	name := ""
	for err == nil {
		var c byte
		switch c, err = s.in.ReadByte(); {
		case err != nil, isSpace(c):
		case c == '>':
			return false, nil
		case c == '<': // what looked like a tag was text
			s.notes.warn(`malformed XML: a raw "<" was read as text`)
			return true, s.in.UnreadByte()
		case c == '/':
			if s.accept(">") {
				return true, nil
			}
		case c == '=':
			var value string
			if value, err = s.value(); len(s.attrs) < maxAttributes {
				s.attrs = append(s.attrs, attribute{name, value})
			}
		default:
			_ = s.in.UnreadByte() // cannot fail after ReadByte
			name, err = s.name()
		}
	}
	return false, err
}

func (s *xmlScanner) value() (string, error) {
	quote, err := s.in.ReadByte()
	for err == nil && isSpace(quote) {
		quote, err = s.in.ReadByte()
	}
	if err != nil {
		return "", err
	}
	if quote != '"' && quote != '\'' {
		s.notes.warn("malformed XML: an attribute's value has no quotation marks")
		_ = s.in.UnreadByte() // cannot fail after ReadByte
		_, err := s.name()
		return string(s.text), err
	}
	var value []byte
	for {
		part, err := s.until(string(quote))
		if err != nil {
			return "", err
		}
		if bytes.IndexByte(part, '<') >= 0 {
			s.notes.warn(`malformed XML: a raw "<" inside an attribute was read as text`)
		}
		if next, err := s.in.Peek(1); err != nil || isSpace(next[0]) || next[0] == '/' || next[0] == '>' {
			return string(value) + string(part), err
		}
		s.notes.warn("malformed XML: a raw quotation mark inside an attribute was read as text")
		if len(value) < maxValue {
			value = append(append(value, part...), quote)
		}
	}
}

func (s *xmlScanner) endTag() error {
	name, err := s.name()
	if err != nil {
		return err
	}
	if _, err := s.until(">"); err != nil {
		return err
	}
	at := len(s.open) - 1
	for at >= 0 && s.open[at] != name {
		at--
	}
	if at < 0 || at < len(s.open)-1 {
		s.notes.warn("malformed XML: start and end tags do not match")
	}
	for at >= 0 && len(s.open) > at {
		last := len(s.open) - 1
		s.handler.end(s.open[last])
		s.open = s.open[:last]
	}
	return nil
}
