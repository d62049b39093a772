package umbrella

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/lex"
	"github.com/whackamole/whackamole/internal/redact"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

// Each file may cost a request.
const (
	maxFiles     = 60
	maxFileBytes = 4 << 20
)

// A tree is today's code.
type tree struct {
	files fs.FS
	read  map[string]sourceFile
}

// A sourceFile has no lines if it was not read.
type sourceFile struct {
	lines           []string
	numbers         map[string]int // of each trimmed line, or 0 if it stands twice
	generated, gone bool
}

// file reads a file while the limit allows.
func (t *tree) file(path string) sourceFile {
	if len(t.read) >= maxFiles {
		return t.read[path]
	}
	return t.open(path)
}

func (t *tree) open(path string) (src sourceFile) {
	if known, tried := t.read[path]; tried || t.files == nil {
		return known
	}
	defer func() { t.read[path] = src }()
	content, err := decode.ReadFile(t.files, path, maxFileBytes)
	if err != nil {
		return sourceFile{gone: errors.Is(err, fs.ErrNotExist)}
	}
	src = sourceFile{lines: strings.Split(content, "\n"), numbers: map[string]int{}, generated: filerole.IsGenerated(content)}
	for i, line := range src.lines {
		line = strings.TrimSpace(line)
		if _, twice := src.numbers[line]; twice {
			src.numbers[line] = 0
		} else {
			src.numbers[line] = i + 1
		}
	}
	return src
}

// isTarget reports whether a task may name the file: it is written by hand.
func (t *tree) isTarget(path string) bool { return filerole.IsPlace(path) && !t.file(path).generated }

// locate returns the function that a hunk is in, and where one of its added lines stands today.
func (t *tree) locate(h churn.Hunk, added []string) (at place, line int) {
	src := t.file(h.Path)
	for _, code := range added {
		if line = src.numbers[code]; line > 0 {
			return place{h.Path, enclosingFunction(src.lines[:line])}, line
		}
	}
	// Git heads a hunk with the line above it, so the hunk's own first line may overrule that.
	return place{h.Path, enclosingFunction(append([]string{h.Function}, first(where(slices.Concat(h.Removed, h.Added), isStatement), 1)...))}, 0
}

// visibility matches Rust's pub(crate), which looks like a function's name.
var visibility = lazy.Regexp(`^pub\(\w+\)`)

// enclosingFunction returns the outermost function around the last line, going by indentation.
func enclosingFunction(lines []string) (function string) {
	depth := maxFileBytes
	for i := len(lines) - 1; i >= 0 && depth > 0; i-- {
		code := strings.TrimLeft(lines[i], " \t")
		if indent := len(lines[i]) - len(code); indent < depth && isStatement(code) {
			// An indented last line is a call, and no declaration.
			declares := (i < len(lines)-1 || indent == 0) && !strings.HasPrefix(code, "class ")
			if name := lex.FunctionName(visibility().ReplaceAllString(code, "")); name != "" && declares {
				function = name
			}
			depth = indent
		}
	}
	return function
}

// isStatement reports a line whose indentation tells its depth.
func isStatement(line string) bool {
	line = strings.TrimSpace(line)
	label := strings.HasSuffix(line, ":") && !strings.ContainsAny(line, " (")
	return line != "" && !label && !strings.ContainsRune("#{})]@/*", rune(line[0]))
}

// has reports whether a place may still be there.
func (t *tree) has(at place) bool {
	src := t.file(at.path)
	return !src.gone && (src.lines == nil || slices.ContainsFunc(src.lines, func(line string) bool { return strings.Contains(line, at.Function) }))
}

// excerpt returns the code around these lines, in order, each run under a heading.
func (t *tree) excerpt(path string, numbers []int, redactor redact.Redactor) string {
	const reach = 15
	lines, end := t.open(path).lines, 0
	// A run may start inside a secret of many lines, which only the whole file shows.
	clean := map[string]bool{}
	for line := range strings.SplitSeq(redactor.Text(strings.Join(lines, "\n")), "\n") {
		clean[line] = true
	}
	var out strings.Builder
	for _, number := range slices.Sorted(slices.Values(numbers)) {
		start := max(end, number-1-reach)
		if start >= len(lines) {
			break
		}
		if start > end || end == 0 {
			fmt.Fprintf(&out, "@@ %s:%d\n", path, start+1)
		}
		end = min(len(lines), number+reach)
		for _, line := range lines[start:end] {
			if line = redactor.Text(line); !clean[line] {
				line = redact.Mark
			}
			out.WriteString(line + "\n")
		}
	}
	return out.String()
}
