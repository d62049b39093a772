package signature

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A field is one "key: value" line.
type field struct {
	line       int
	key, value string
}

// A block is a run of fields that may be a signature.
type block []field

// A finder cuts a text into blocks at its fences, its headings and its prose.
type finder struct {
	blocks  []block
	current block
	// headed is the line of a "Cluster signature" heading that still waits for its block.
	headed int
	fence  string // the open fence, if any
}

func findBlocks(text string) ([]block, error) {
	var f finder
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		number, parts := i+1, []string{strings.TrimFunc(lines[i], isBlank)}
		_, value, _ := cutField(parts[0])
		// A list may run over several lines.
		for open := strings.HasPrefix(value, "[") && !strings.HasSuffix(value, "]"); open && i+1 < len(lines); i++ {
			next := strings.TrimFunc(lines[i+1], isBlank)
			if next != "" && !strings.ContainsAny(next[:1], `"],`) {
				break
			}
			parts, open = append(parts, next), !strings.HasSuffix(next, "]")
		}
		if parts[0] != "" {
			f.take(number, strings.Join(parts, ""))
		}
	}
	f.endBlock()
	switch {
	case len(f.blocks) > 0:
		return f.blocks, nil
	case f.headed > 0:
		return nil, fmt.Errorf("%sline %d: the heading has no block under it", errorPrefix, f.headed)
	}
	return nil, ErrNotFound
}

// isBlank takes in the non-breaking and zero-width spaces that browsers paste.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

func (f *finder) take(number int, line string) {
	key, value, isField := cutField(line)
	switch {
	case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
		f.endBlock()
		if f.fence == "" {
			f.fence = line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
		} else if strings.HasPrefix(line, f.fence) {
			f.fence = ""
		}
	case heading.MatchString(line):
		f.endBlock()
		f.headed = number
	case isField:
		// Outside a fence, prose such as "Note: …" may stand above the block.
		if len(f.current) > 0 || f.fence != "" || slices.Contains(keys, key) {
			f.current = append(f.current, field{number, key, value})
		}
	case f.fence != "" && len(f.current) > 0:
		f.current = append(f.current, field{line: number, value: line})
	default:
		f.endBlock()
	}
}

var heading = regexp.MustCompile(`(?i)^(?:[#*_]+\s*cluster\s+signature|cluster\s+signature$)`)

func cutField(line string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(line, ":")
	key = strings.ToLower(strings.TrimFunc(key, isBlank))
	isName := key != "" && unicode.IsLetter(rune(key[0])) && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
	return key, strings.TrimFunc(value, isBlank), ok && isName
}

// endBlock keeps the current run if it is meant as a signature. A workflow file
// that an issue quotes has "run:" and "paths:" too, so two keys do not suffice
// unless they stand under the heading or one of them is the first.
func (f *finder) endBlock() {
	const surelyOurs = 4
	known := f.current.known()
	if known >= surelyOurs || known > 0 && f.headed > 0 || known > 1 && f.current[0].key == keys[0] {
		f.blocks, f.headed = append(f.blocks, f.current.split()...), 0
	}
	f.current = nil
}

// split parts whole blocks that follow each other with nothing between them.
func (b block) split() []block {
	blocks := slices.Collect(slices.Chunk(b, len(keys)))
	if slices.ContainsFunc(blocks, func(part block) bool { return part.known() < len(keys) }) {
		return []block{b}
	}
	return blocks
}

// known returns how many of the nine keys b has.
func (b block) known() int {
	return len(slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		return !slices.ContainsFunc(b, func(f field) bool { return f.key == key })
	}))
}
