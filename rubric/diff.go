package rubric

import (
	"context"
	"errors"

	"github.com/whackamole/whackamole/rubric/internal/critic"
	"github.com/whackamole/whackamole/rubric/internal/diff"
	"github.com/whackamole/whackamole/rubric/internal/moves"
)

// ReviewDiff judges a unified diff on B1 to B3 alone: a new retry, a longer
// wait, a looser check. It reads Go, JavaScript, TypeScript, Python, the JVM's
// languages, Ruby, Rust, C#, C, C++ and CI configuration.
//
// A banned move is a [Violation]. A form that is sound as often as not is
// [Unsure], and so is test or CI code that could not be read, which has no rule.
// A finding's Line counts in the file after the change, so for a removal it is
// the line that follows; in a deleted file it is the old line. Unless the rules
// reject it, the diff is also shown to any [Judge], as a plan. Text that is empty
// or no diff, a damaged diff and one over 32 MiB are errors.
func ReviewDiff(ctx context.Context, diff string, opts *Options) (*Result, error) {
	return Pull{Diff: diff}.review(ctx, critic.Diff, opts.withDefaults())
}

// checkDiff returns the banned moves in a diff, and what could not be read.
func checkDiff(ctx context.Context, pull Pull, opts Options) ([]Finding, error) {
	files, err := diff.Parse(pull.Diff)
	if err != nil && (len(pull.Omitted) == 0 || !errors.Is(err, diff.ErrEmpty)) {
		return nil, err
	}
	for _, path := range pull.Omitted {
		files = append(files, &diff.File{Path: path, Hidden: true})
	}
	found, err := moves.Find(ctx, files)
	if err != nil {
		return nil, err
	}
	var findings []Finding
	for _, move := range found {
		if move.Rule == "" || opts.Rubric.enforces(move.Rule) {
			findings = append(findings, findingOf(move, files))
		}
	}
	return findings, nil
}

func findingOf(move moves.Move, files []*diff.File) Finding {
	f := Finding{Rule: move.Rule, Kind: Violation, Reason: move.Reason, File: move.File.Path, Line: 1}
	if move.Disputed {
		f.Kind = Unsure
	}
	if line := move.Line; line != nil {
		f.Quote, f.Line, f.Hunk = line.Quote(), line.New, line.Excerpt()
		if move.File.Deleted {
			f.Line = line.Old
		}
	}
	f.shownAt = move.File.NearestAdded(f.Line)
	for _, other := range files {
		if f.shownAt.Line == 0 {
			f.shownAt = other.NearestAdded(1)
		}
	}
	return f
}
