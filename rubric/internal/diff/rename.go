package diff

import (
	"bytes"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	linediff "github.com/rogpeppe/go-internal/diff"
)

// joinRenames makes one file of each created file and the deleted one with which
// it shares most, if that is half of their lines, as git does unless told not to.
func joinRenames(files []*File) []*File {
	const maxOwners = 16 // a line that more files have says nothing
	owners, size := map[string][]*File{}, map[*File]int{}
	for _, f := range files {
		if f.Deleted {
			lines := f.distinctLines()
			size[f] = len(lines)
			for _, text := range lines {
				owners[text] = append(owners[text], f)
			}
		}
	}
	joined := map[*File]bool{}
	for _, f := range files {
		if !f.Created || len(owners) == 0 {
			continue
		}
		var best *File
		lines, shared := f.distinctLines(), map[*File]int{}
		for _, text := range lines {
			for _, old := range owners[text][:min(len(owners[text]), maxOwners)] {
				if shared[old]++; !joined[old] && shared[old] > shared[best] {
					best = old
				}
			}
		}
		if best != nil && 2*shared[best] >= max(size[best], len(lines)) {
			joined[best] = f.renameFrom(best)
		}
	}
	return slices.DeleteFunc(files, func(f *File) bool { return joined[f] })
}

func (f *File) content() (text []byte) {
	for line := range f.Changes() {
		text = append(append(text, line.Text...), '\n')
	}
	return text
}

func (f *File) distinctLines() []string {
	return slices.Compact(slices.Sorted(strings.Lines(string(f.content()))))
}

// renameFrom makes the created file f an edit of a deleted one, and reports whether it could.
func (f *File) renameFrom(old *File) bool {
	edits, _, err := gitdiff.Parse(bytes.NewReader(linediff.Diff("old", old.content(), "new", f.content())))
	if err != nil {
		return false
	}
	f.OldPath, f.oldMode, f.Created, f.Hunks = old.Path, old.oldMode, false, nil
	for _, edit := range edits {
		f.Hunks = newFile(edit, false).Hunks
	}
	return true
}
