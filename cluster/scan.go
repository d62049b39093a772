package cluster

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/text"
)

const (
	floor       = 5 // a ranked cluster scores above it
	thinBelow   = 5
	defaultTop  = 3
	minClasses  = 5
	maxWatch    = 8
	maxAdjacent = 100
	// historyDays is how far back classes are formed.
	historyDays = 365
)

// Options configure [Scan]. Nil means the defaults.
type Options struct {
	_ [0]func()
	// Top is how many clusters are reported. The default is 3. As many
	// long-running classes are, and at least 5.
	Top int
	// All reports every cluster: also those at or below the floor, lone reverts
	// and regressions, and those of a thin window.
	All bool
	// HistoryDays is how far back from the window's end classes are formed. It is
	// never less than the window. The default is 365 from a checkout, and the
	// window from a source to which each commit costs a request.
	HistoryDays int
	// Path limits the scan to a directory of the repository.
	Path string
	// Weights replace the default ones.
	Weights churn.Weights
	// IssuesOnly forms clusters from bug reports alone.
	IssuesOnly bool
	// Files are the repository's, in which the newest radar report is looked for.
	Files fs.FS
	// RadarReport is the path of a radar report to use instead.
	RadarReport string
	// Group replaces the scan's own grouping. Its groups are signed, scored, named
	// and reported as any others are.
	Group func(context.Context, Candidates) ([]Group, error)
	// Progress is told when the grouping begins. A total of 0 is unknown.
	Progress func(stage string, done, total int)
}

// Scan reads the window and its history from source, and ranks the classes of
// bugs in them. A thin window, one with no pattern and one that could be read
// only in part are all results. The same history gives the same report, in
// whatever order it comes.
func Scan(ctx context.Context, source churn.Source, window churn.Window, opts *Options) (*Report, error) {
	s, err := newScan(source, window, cmp.Or(opts, &Options{}))
	if err != nil {
		return nil, err
	}
	if err := s.read(ctx); err != nil {
		return nil, err
	}
	if s.opts.Progress != nil {
		s.opts.Progress("grouping fixes", 0, 0)
	}
	if err := s.rank(ctx); err != nil {
		return nil, err
	}
	if err := s.readWhatMembersNeed(ctx); err != nil {
		return nil, err
	}
	if err := s.regroup(ctx); err != nil {
		return nil, err
	}
	if err := s.describeOrigins(ctx); err != nil {
		return nil, err
	}
	return s.report, nil
}

func newScan(source churn.Source, window churn.Window, opts *Options) (*scan, error) {
	if err := cmp.Or(window.Validate(), opts.Weights.Validate()); err != nil {
		return nil, err
	}
	within := strings.TrimPrefix(path.Clean(strings.ReplaceAll(opts.Path, `\`, "/"))+"/", "./")
	switch {
	case opts.Top < 0:
		return nil, fmt.Errorf("cannot report the top %d clusters", opts.Top)
	case opts.HistoryDays < 0:
		return nil, fmt.Errorf("cannot read a history of %d days", opts.HistoryDays)
	case !text.InRepository(within):
		return nil, fmt.Errorf("the path %q is not in the repository: give a directory relative to its root", opts.Path)
	}
	return &scan{source: source, opts: opts, within: within, window: churn.Window{Start: window.Start.UTC(), End: window.End.UTC()}}, nil
}

// Change says what a commit or pull request does. Values may be added.
type Change string

// The kinds of change.
const (
	Fix     Change = "fix"
	Revert  Change = "revert"
	Neither Change = "neither"
)

// Classify judges a commit or pull request by its title and body, as every score
// does. A tool that counts with it gets the same numbers.
func Classify(title, body string) Change {
	switch text.Classify(title, body) {
	case text.Fix:
		return Fix
	case text.Revert:
		return Revert
	default:
		return Neither
	}
}
