// Package decode turns saved bytes into text: UTF-8, or what a byte order mark
// says. It guesses no other encoding.
package decode

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Reader streams r as UTF-8 with no byte order mark. Line endings, and bytes
// that are not UTF-8, stay as they are.
func Reader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

func decoded(data string) string {
	s, _, _ := transform.String(decoder(), data) // no input makes it fail
	return s
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text returns data as UTF-8, with every line ending in "\n". What is not UTF-8
// becomes U+FFFD, so use [Exact] where each character counts.
func Text[T string | []byte](data T) string {
	return lineEndings.Replace(strings.TrimLeft(strings.ToValidUTF8(decoded(string(data)), "\ufffd"), "\ufeff"))
}

// Exact is [Text], but refuses what it would misread.
func Exact(data string) (string, error) {
	s := lineEndings.Replace(strings.TrimLeft(decoded(data), "\ufeff"))
	if utf8.ValidString(s) && !strings.Contains(s, "\x00") {
		return s, nil
	}
	bad := 1
	for line := range strings.Lines(s) {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			break
		}
		bad++
	}
	return "", fmt.Errorf("line %d is not UTF-8 text: save the file in that encoding", bad)
}

// Editable returns data's text with its line endings and any bytes that are not
// UTF-8, and a function that stores an edited text as data was stored.
func Editable(data string) (text string, encode func(edited string) string) {
	order, wide := map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian}[data[:min(2, len(data))]]
	text = decoded(data)
	return text, func(edited string) string {
		if !wide {
			return data[:len(data)-len(text)] + edited
		}
		stored, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(edited) // UTF-16 holds every character
		return stored
	}
}

// ReadText reads all of r as [Text], and refuses more than limit bytes.
func ReadText(r io.Reader, limit int64) (string, error) {
	data, err := ReadAll(r, limit)
	return Text(data), err
}

// ReadFile is [ReadText] for a file.
func ReadFile(files fs.FS, name string, limit int64) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return ReadText(file, limit)
}

// ReadExact reads all of r as [Exact], and refuses more than limit bytes.
func ReadExact(r io.Reader, limit int64) (string, error) {
	data, err := ReadAll(r, limit)
	if err != nil {
		return "", err
	}
	return Exact(data)
}

// ReadAll reads all of r, undecoded. More than limit bytes are refused: unread
// in a file, and from a stream at the cost of no more memory than that.
func ReadAll(r io.Reader, limit int64) (string, error) {
	if err := CheckSize(r, limit); err != nil {
		return "", err
	}
	var (
		chunks []string
		chunk  bytes.Buffer
	)
	for left := limit; left >= 0; chunk.Reset() {
		n, err := chunk.ReadFrom(io.LimitReader(r, min(left+1, 4<<20)))
		if err != nil {
			return "", err
		}
		if n == 0 {
			return strings.Join(chunks, ""), nil
		}
		chunks, left = append(chunks, chunk.String()), left-n
	}
	return "", tooLarge(limit)
}

// CheckSize refuses a file of more than limit bytes, without reading it.
func CheckSize(r io.Reader, limit int64) error {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > limit {
			return tooLarge(limit)
		}
	}
	return nil
}

func tooLarge(limit int64) error {
	if limit%(1<<20) == 0 {
		return fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	}
	return fmt.Errorf("larger than the limit of %d bytes", limit)
}
