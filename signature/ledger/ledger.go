// Package ledger tells whether the fix for a class of bugs has held.
//
// [Rescore] finds a repository's umbrella issues, scores each one's signature
// over what happened after its fix merged, and carries a streak of quiet
// observations from one run to the next. The streak lives in rows of Markdown:
//
//	earlier, err := ledger.Load("LEDGER.md")
//	report, err := ledger.Rescore(ctx, source, churn.LastDays(now, ledger.DefaultDays), &ledger.Options{Earlier: earlier})
//	err = report.Save("LEDGER.md")
//
// Radar is a separate tool that clusters a repository on a schedule, and keeps
// such rows in its reports and in an open issue labelled "radar". The rows here
// have the same form, so each can carry on the other's streak. Radar is not needed.
//
// The package never edits an issue. The form of a row and the JSON keys stay;
// other wording may change.
package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/signature"
)

// DefaultDays is the usual length of the ledger's window.
const DefaultDays = 21

// Options adjust [Rescore]. The zero value means the defaults.
type Options struct {
	// Earlier are the rows of the last run. If there are none, those in the open
	// issue labelled "radar" are taken.
	Earlier []Row
	// Only limits the result to these umbrellas.
	Only []churn.Ref
}

// A Report is the result of [Rescore].
type Report struct {
	Repo   string       `json:"repo"`
	Window churn.Window `json:"window"`
	// TitleHits counts the issues with the word "umbrella" in their title, and
	// InForm those of them that are umbrellas.
	TitleHits int           `json:"title_hits"`
	InForm    int           `json:"in_form"`
	Umbrellas []Observation `json:"umbrellas"` // by number
	Gaps      []churn.Gap   `json:"gaps"`
	Warnings  []string      `json:"warnings"`
}

// An Observation is an umbrella's new row, with the evidence for it.
type Observation struct {
	Row
	Title  string `json:"title"`
	URL    string `json:"url"`
	Closed bool   `json:"closed"`
	// Error says why the umbrella was not scored. Its Signals are then not
	// measured, and in JSON their score is null too.
	Error   string             `json:"error,omitempty"`
	Signals churn.Signals      `json:"signals"`
	Members []signature.Member `json:"members"`

	// Suspects look like the class, but the signature does not know them. They,
	// and the fields below, never change the score or the state.
	Suspects     []cluster.Suspect `json:"suspects"`
	StaleReports []StaleReport     `json:"stale_reports"`
	// DaysObserved are the window's whole days after the cutoff, if there is one.
	DaysObserved churn.Count `json:"days_observed"`
	// Chance is how likely the present silence would be had the fix changed
	// nothing: (span ÷ (span + quiet))^(n−1), for n members that came over a span
	// before the cutoff. It is nil with no cutoff, fewer than two such members,
	// or a score that is a lower bound.
	Chance   *float64 `json:"chance"`
	Warnings []string `json:"warnings"`
}

// Rescore observes every umbrella over a window, as of the window's end.
//
//  1. The cutoff is the merge time of the pull request that the umbrella's Fix
//     task names or its closing comment cites. One that only mentions the
//     umbrella sets none, and a revert voids it.
//  2. The score is that of [signature.Rescore], always with the default weights.
//  3. An observation is quiet if there is a cutoff, the score is below 5, the
//     signature is not rebuilt, and all input could be read.
//  4. The streak restarts on one that is not, and when the cutoff or the
//     signature changes. A second run on one UTC date does not lengthen it.
//  5. The state is [Survived] for a closed umbrella that scores 5 or more,
//     [Solved] for a streak of two, and otherwise [Holding].
//
// An umbrella is an issue whose title begins "Umbrella:", in any letter case.
// One that has an earlier row is fetched by number if the search leaves it out.
// A signature that does not parse costs only its own row.
func Rescore(ctx context.Context, source churn.Source, window churn.Window, opts *Options) (*Report, error) {
	if err := window.Validate(); err != nil {
		return nil, err
	}
	window = churn.Window{Start: window.Start.UTC(), End: window.End.UTC()}
	listing, err := listUmbrellas(ctx, source, window.End, opts)
	if err != nil {
		return nil, err
	}
	r := &run{source: source, window: window, listing: listing, gaps: listing.gaps}
	report := &Report{
		Repo: listing.repo, Window: window, TitleHits: listing.titleHits, InForm: listing.inForm,
		Umbrellas: []Observation{}, Warnings: append([]string{}, listing.warnings...),
	}
	if len(listing.umbrellas) > 0 {
		if err := r.read(ctx); err != nil {
			return nil, err
		}
	}
	for _, c := range r.classes {
		o, err := r.observe(ctx, c)
		if err != nil {
			return nil, err
		}
		report.Umbrellas = append(report.Umbrellas, o)
	}
	report.Gaps = append([]churn.Gap{}, r.gaps...)
	return report, nil
}

// A run is the state of one call of Rescore.
type run struct {
	memory  *cluster.Memory
	source  churn.Source
	window  churn.Window
	listing *listing
	classes []*class
	gaps    []churn.Gap

	index *history.Index // of the window and the items that umbrellas name
	// older is index with the history before the window in which a revert may lie.
	older           *history.Index
	reverts         []*history.Entry // of older
	olderIncomplete bool
}

// A class is an umbrella with what is known of its fix.
type class struct {
	*umbrella
	earlier Row
	named   namedFixes
	fixes   []fix
}

// read gets the history for all umbrellas at once.
func (r *run) read(ctx context.Context) error {
	q := churn.Query{Window: r.window}
	var candidates []func(churn.Item) bool
	for i := range r.listing.umbrellas {
		u := &r.listing.umbrellas[i]
		c := &class{umbrella: u, earlier: r.listing.earlier[u.Issue.Ref()], named: nameFixes(u.Issue, r.listing.repo, r.window.End)}
		if u.unlisted && !c.earlier.Fix.IsZero() {
			c.named.atClosing = append(c.named.atClosing, []churn.Ref{c.earlier.Fix})
		}
		own := u.Signature.Query(signature.Scope{Window: r.window, Umbrella: u.Issue.Ref()})
		q.Refs, candidates = append(append(q.Refs, own.Refs...), c.named.all()...), append(candidates, own.Candidate)
		r.classes = append(r.classes, c)
	}
	slices.SortFunc(q.Refs, churn.Ref.Compare)
	q.Refs = slices.Compact(q.Refs)
	q.Candidate = func(item churn.Item) bool {
		return slices.ContainsFunc(candidates, func(wants func(churn.Item) bool) bool { return wants == nil || wants(item) })
	}
	q = cluster.WithHistory(q)
	activity, err := read(ctx, r.source, q)
	if err != nil {
		return fmt.Errorf("read the window: %w", err)
	}
	r.gaps = addGaps(r.gaps, activity.Gaps)
	if r.index, err = history.New(activity, r.window); err != nil {
		return err
	}
	if r.memory, err = cluster.Remember(ctx, activity, q); err != nil {
		return err
	}
	for _, c := range r.classes {
		c.fixes = c.umbrella.fixes(c.named, r.index)
	}
	return r.readOlder(ctx)
}

// readOlder gets the history between each fix and the window that no earlier run saw.
func (r *run) readOlder(ctx context.Context) (err error) {
	var spans []churn.Window
	for _, c := range r.classes {
		for _, f := range c.fixes {
			span := churn.Window{Start: f.merged, End: slices.MinFunc([]time.Time{r.window.Start, f.merged.Add(revertDays * day)}, time.Time.Compare)}
			if c.earlier.Fix == f.id && c.earlier.Memo.checked.After(span.Start) {
				span.Start = c.earlier.Memo.checked
			}
			if span.Start.Before(span.End) && !c.knownReverted(f, r.window.End) {
				spans = append(spans, span)
			}
		}
	}
	r.older = r.index
	activity := r.index.Activity()
	for _, span := range joinSpans(spans) {
		more, err := read(ctx, r.source, churn.Query{Window: span, Candidate: noFiles})
		if err != nil {
			return fmt.Errorf("look for reverts before the window: %w", err)
		}
		r.gaps, r.olderIncomplete = addGaps(r.gaps, more.Gaps), r.olderIncomplete || len(more.Gaps) > 0
		activity = activity.With(more)
	}
	if len(spans) > 0 {
		if r.older, err = history.New(activity, r.window); err != nil {
			return err
		}
	}
	r.reverts = landedReverts(r.older)
	return nil
}

func (c *class) knownReverted(f fix, end time.Time) bool {
	return c.earlier.Memo.reverted == f.id && date(c.earlier.Window.End) <= date(end)
}

func joinSpans(spans []churn.Window) (joined []churn.Window) {
	slices.SortFunc(spans, func(a, b churn.Window) int { return cmp.Or(a.Start.Compare(b.Start), a.End.Compare(b.End)) })
	for _, span := range spans {
		switch last := len(joined) - 1; {
		case last < 0 || span.Start.After(joined[last].End):
			joined = append(joined, span)
		case span.End.After(joined[last].End):
			joined[last].End = span.End
		}
	}
	return joined
}
