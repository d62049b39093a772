// Package moves finds the banned moves in a diff: a retry, a longer wait, a
// looser check. A keyword alone proves little, so it first works out which old
// statement each new one was, and then asks what changed between the two.
package moves

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
)

// The rules.
const (
	Retry  = "B1"
	Wait   = "B2"
	Loosen = "B3"
)

// A Move is a change that a rule bans, or may ban.
type Move struct {
	Rule string // empty for a part of the diff that could not be read
	// Disputed is set for a form that is sound as often as not.
	Disputed bool
	Reason   string
	File     *diff.File
	Line     *diff.Line // added or removed, or nil if the move is the whole file's
}

// Find returns the moves in files, by file and line.
func Find(ctx context.Context, files []*diff.File) ([]Move, error) {
	whole := read(ctx, files)
	whole.each(ctx, (*file).check)
	var found []Move
	for _, f := range whole.files {
		found = slices.AppendSeq(found, maps.Values(f.moves))
	}
	slices.SortFunc(found, func(a, b Move) int {
		x, y := cmp.Or(a.Line, &diff.Line{}), cmp.Or(b.Line, &diff.Line{})
		return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), cmp.Compare(x.New, y.New), cmp.Compare(x.Old, y.Old), cmp.Compare(a.Rule, b.Rule), cmp.Compare(x.Op, y.Op))
	})
	return found, ctx.Err()
}

func (f *file) check() {
	f.checkRename()
	f.checkUnread()
	if f.lang == nil {
		f.findInConfig()
		return
	}
	f.findRetries()
	f.findWaits()
	if f.role == runner && !f.Created {
		f.checkWhatCounts(f.configLines(diff.Removed), f.configLines(diff.Added), false)
	}
	if f.role == tests {
		f.findSkips()
		f.findMuting()
		f.findWeakening()
		f.findRemovals()
	}
}

// ban reports a move on a line, unless its rule is already reported there.
func (f *file) ban(rule string, line *diff.Line, reason string) {
	f.report(Move{Rule: rule, Line: line, Reason: reason})
}

// doubt reports a disputed move.
func (f *file) doubt(rule string, line *diff.Line, reason string) {
	f.report(Move{Rule: rule, Line: line, Reason: reason, Disputed: true})
}

func (f *file) report(m Move) {
	m.File = cmp.Or(f.change.origins[m.Line], f.File)
	if earlier, ok := f.moves[place{m.Rule, m.Line}]; !ok || earlier.Disputed && !m.Disputed {
		f.moves[place{m.Rule, m.Line}] = m
	}
}

type place struct {
	rule string
	line *diff.Line
}

// show writes an expression for a reason.
func show(tokens []code.Token) string { return escape.Shorten(code.Join(tokens), 60) }
