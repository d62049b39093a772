package worktree

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"regexp"
	"strings"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
)

var (
	debugTag  = regexp.MustCompile(`\[DEBUG-[0-9A-Za-z][\w.-]*\]`)
	diagnosis = regexp.MustCompile(`(?:^|/)spec/[^/]+\.md$`)
)

// A TaggedLine is a line with a debug tag such as [DEBUG-a4f2].
type TaggedLine struct {
	Path string
	Line int
	Text string
}

// TaggedLines searches the tree's text files. Diagnosis specs are left out,
// since they quote what the tagged lines printed.
func (t Tree) TaggedLines(ctx context.Context) ([]TaggedLine, error) {
	files, err := t.Files(ctx)
	if err != nil {
		return nil, err
	}
	var found []TaggedLine
	for _, name := range files {
		if IsSpec(name) {
			continue
		}
		r, _, err := open(t.Path(name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		lines, err := taggedLines(name, r)
		if err = errors.Join(err, r.Close(), ctx.Err()); err != nil {
			return nil, err
		}
		found = append(found, lines...)
	}
	return found, nil
}

func taggedLines(name string, file io.Reader) ([]TaggedLine, error) {
	const sniffed, context, width = 4000, 80, 200
	r := bufio.NewReader(decode.Reader(file))
	if head, _ := r.Peek(sniffed); bytes.IndexByte(head, 0) >= 0 { // a read error comes again below
		return nil, nil
	}
	var found []TaggedLine
	for number := 1; ; number++ {
		line, err := r.ReadString('\n')
		if strings.Contains(line, "[DEBUG-") {
			if at := debugTag.FindStringIndex(line); at != nil {
				text := strings.ToValidUTF8(line[max(0, at[0]-context):], "")
				found = append(found, TaggedLine{name, number, escape.Line(escape.Shorten(text, width))})
			}
		}
		if errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return nil, err
		}
	}
}

// IsSpec reports whether a path is that of a diagnosis spec.
func IsSpec(name string) bool { return diagnosis.MatchString(name) }

// HasTag reports whether a line holds a debug tag.
func HasTag(line string) bool { return debugTag.MatchString(line) }
