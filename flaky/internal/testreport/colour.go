package testreport

import (
	"bytes"

	"golang.org/x/text/transform"
)

const escapeByte = 0x1b

// A colourFilter drops the colour codes from a stream, in which they may appear
// even inside a tag. A code that is cut short stays, so that no markup is lost.
type colourFilter struct {
	transform.NopResetter
	sawEscape bool
}

func (f *colourFilter) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		rest := src[read:]
		plain := bytes.IndexByte(rest, escapeByte)
		if plain < 0 {
			plain = len(rest)
		} else if plain == 0 {
			f.sawEscape = true
			length, undecided := colourCode(rest)
			if undecided && !atEOF {
				return written, read, transform.ErrShortSrc
			}
			if read += length; length > 0 {
				continue
			}
			plain = 1
		}
		n := copy(dst[written:], rest[:plain])
		if written, read = written+n, read+n; n < plain {
			return written, read, transform.ErrShortDst
		}
	}
	return written, read, nil
}

// colourCode returns the length of the code that text starts with, or 0.
// undecided says that text ends too early to tell.
func colourCode(text []byte) (length int, undecided bool) {
	const longest = 64
	if len(text) > 1 && text[1] != '[' {
		return 0, false
	}
	for i := 2; i < min(len(text), longest); i++ {
		switch c := text[i]; {
		case isLetter(c):
			return i + 1, false
		case c < '0' || c > ';':
			return 0, false
		}
	}
	return 0, len(text) < longest
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
