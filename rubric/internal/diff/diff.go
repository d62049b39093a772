// Package diff reads unified diffs into files, hunks and numbered lines.
package diff

import (
	"fmt"
	"io/fs"
	"iter"
	"strings"
	"unicode/utf16"

	"github.com/whackamole/whackamole/internal/escape"
)

// A File is the change to one file.
type File struct {
	Path             string // after the change, unless the file was deleted
	OldPath          string // before it, if the file was renamed
	Created, Deleted bool
	// Hidden is set if the content changed and the diff does not show how, as for
	// a file that git takes for binary.
	Hidden bool
	// Submodule is set for another repository, of which the diff names only the commit.
	Submodule bool
	Hunks     []*Hunk

	oldMode, newMode fs.FileMode // as git numbers them, or 0 if the diff does not say
}

// IsSymlink reports whether f is or was a symbolic link.
func (f *File) IsSymlink() bool {
	const symlink = 0o120000
	return f.oldMode == symlink || f.newMode == symlink
}

// ChangesMode reports whether f gains or loses its execute bit.
func (f *File) ChangesMode() bool { return f.oldMode != 0 && f.newMode != 0 && f.oldMode != f.newMode }

// A Hunk is a run of changed lines with their context.
type Hunk struct {
	// Scope is the declaration that git names in the hunk's header, if any.
	Scope string
	Lines []*Line
}

// An Op is what happened to a line. Its value is the line's mark in a diff.
type Op byte

// The things that can happen to a line.
const (
	Kept    Op = ' '
	Added   Op = '+'
	Removed Op = '-'
)

// A Line is one line of a hunk.
type Line struct {
	Op   Op
	Text string // without its mark and line ending
	// Old and New number the line before and after the change. On the side
	// where it does not exist, they number the line that follows.
	Old, New int

	hunk            *Hunk
	index           int
	shift, inserted int // see Position and InsertedWith
}

// Changes returns the lines that were added or removed.
func (f *File) Changes() iter.Seq[*Line] {
	return func(yield func(*Line) bool) {
		for _, hunk := range f.Hunks {
			for _, line := range hunk.Lines {
				if line.Op != Kept && !yield(line) {
					return
				}
			}
		}
	}
}

// A Place is a line that a diff adds.
type Place struct {
	Path        string
	Line, Width int // the width counts UTF-16 code units
}

// NearestAdded returns the added line that is nearest to a line of the new file,
// or nothing if the diff adds none to it.
func (f *File) NearestAdded(number int) (nearest Place) {
	for line := range f.Changes() {
		if line.Op == Added && (nearest.Line == 0 || line.New-number <= number-nearest.Line) {
			nearest = Place{f.Path, line.New, len(utf16.Encode([]rune(line.Text)))}
		}
	}
	return nearest
}

// Append makes l the hunk's last line. A line that is added in another way does not know its place.
func (h *Hunk) Append(l *Line) {
	l.hunk, l.index = h, len(h.Lines)
	h.Lines = append(h.Lines, l)
}

// Position returns where the line is in the new file. The lines of a long
// removal are spread over those that replace them, so that each is near its own.
func (l *Line) Position() int { return l.New + l.shift }

func (h *Hunk) measureRuns() {
	const long = 25
	for rest := h.Lines; len(rest) > 0; {
		removed := leading(rest, Removed)
		added := leading(rest[removed:], Added)
		for i := 0; i < removed && min(removed, added) > long; i++ {
			rest[i].shift = i * added / removed
		}
		for i := 0; i < added && removed == 0; i++ {
			rest[i].inserted = added
		}
		rest = rest[max(1, removed+added):]
	}
}

func leading(lines []*Line, op Op) (n int) {
	for n < len(lines) && lines[n].Op == op {
		n++
	}
	return n
}

// Scope returns the declaration named in the header of the line's hunk.
func (l *Line) Scope() string { return l.hunk.Scope }

// Around returns l with up to so many lines of its hunk above and below it, on either side.
func (l *Line) Around(above, below int) []*Line {
	return l.hunk.Lines[max(0, l.index-above):min(len(l.hunk.Lines), l.index+below+1)]
}

// InsertedWith returns how many lines are added in a row with l, or 0 if they replace others.
func (l *Line) InsertedWith() int { return l.inserted }

// Quote returns the line without its indentation, as [Line.Excerpt] has it.
func (l *Line) Quote() string { return strings.TrimSpace(l.shortened()) }

func (l *Line) shortened() string {
	const width = 300
	return escape.Shorten(l.Text, width)
}

// Excerpt returns the part of l's hunk within a few lines of l, as a hunk with
// a header of its own.
func (l *Line) Excerpt() string {
	lines := l.Around(5, 5)
	var body strings.Builder
	var before, after int
	for _, line := range lines {
		if line.Op != Added {
			before++
		}
		if line.Op != Removed {
			after++
		}
		fmt.Fprintf(&body, "\n%c%s", line.Op, line.shortened())
	}
	return fmt.Sprintf("@@ -%s +%s @@%s", span(lines[0].Old, before), span(lines[0].New, after), body.String())
}

func span(start, count int) string {
	if count == 0 {
		start--
	}
	return fmt.Sprintf("%d,%d", start, count)
}
