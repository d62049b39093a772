// Package patch reduces unified diffs to runs of changed lines, so that git's
// patches and GitHub's give the same evidence.
package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/whackamole/whackamole/churn"
)

const (
	// maxFileLines leaves out a file that was rewritten wholesale: its lines are no evidence.
	maxFileLines = 2000
	// maxFunction is where git cuts a hunk's heading.
	maxFunction = 80
	// Context is how many unchanged lines a hunk keeps on each side.
	Context = 2
)

// Hunks reads a whole patch as git prints it.
func Hunks(diff string) ([]churn.Hunk, error) {
	files, _, err := gitdiff.Parse(strings.NewReader(diff))
	if err != nil {
		return nil, fmt.Errorf("read patch: %w", err)
	}
	var hunks []churn.Hunk
	for _, f := range files {
		hunks = append(hunks, fileHunks(cmp.Or(f.NewName, f.OldName), f.TextFragments)...)
	}
	return slices.Clone(hunks), nil // with no room to spare, as a history holds many
}

// FileHunks reads one file's patch with no header, as GitHub gives it.
func FileHunks(path, diff string) ([]churn.Hunk, error) {
	if diff == "" {
		return nil, nil
	}
	hunks, err := Hunks("diff --git a/f b/f\n--- a/f\n+++ b/f\n" + strings.TrimSuffix(diff, "\n") + "\n")
	for i := range hunks {
		hunks[i].Path = path
	}
	return hunks, err
}

func fileHunks(path string, fragments []*gitdiff.TextFragment) []churn.Hunk {
	var (
		hunks   []churn.Hunk
		changed int64
	)
	for _, f := range fragments {
		if changed += f.LinesAdded + f.LinesDeleted; changed > maxFileLines {
			return nil
		}
		hunks = append(hunks, split(path, f)...)
	}
	return hunks
}

// split cuts a fragment at its context lines.
func split(path string, f *gitdiff.TextFragment) []churn.Hunk {
	var (
		hunks    []churn.Hunk
		inHunk   bool
		above    []string
		function = heading(f.Comment)
		line     = int(f.NewPosition)
	)
	if f.NewLines == 0 {
		line++ // git names the line before a pure removal
	}
	for _, l := range f.Lines {
		content := strings.ToValidUTF8(strings.TrimRight(l.Line, "\r\n"), string(utf8.RuneError))
		if l.Op != gitdiff.OpContext && !inHunk {
			hunks = append(hunks, churn.Hunk{Path: path, Line: line, Function: function, Above: above[max(0, len(above)-Context):]})
			above = nil
		}
		inHunk = l.Op != gitdiff.OpContext
		switch last := len(hunks) - 1; l.Op {
		case gitdiff.OpAdd:
			hunks[last].Added = append(hunks[last].Added, content)
		case gitdiff.OpDelete:
			hunks[last].Removed = append(hunks[last].Removed, content)
		default:
			if above = append(above, content); last >= 0 && len(above) <= Context {
				hunks[last].Below = slices.Clip(above)
			}
		}
		if l.New() {
			line++
		}
		if l.Old() && startsFunction(content) {
			function = heading(content)
		}
	}
	return hunks
}

// startsFunction is git's rule for a file with no diff driver.
func startsFunction(line string) bool {
	return line != "" && strings.IndexByte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$", line[0]) >= 0
}

func heading(line string) string {
	return strings.TrimSpace(strings.ToValidUTF8(line[:min(len(line), maxFunction)], ""))
}

// WithoutContext drops the unchanged lines of hunks, in place.
func WithoutContext(hunks []churn.Hunk) []churn.Hunk {
	for i := range hunks {
		hunks[i].Above, hunks[i].Below = nil, nil
	}
	return hunks
}
