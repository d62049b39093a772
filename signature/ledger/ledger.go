// Package ledger tells whether the fix for a class of bugs has held.
//
// [Rescore] finds a repository's umbrellas, issues or files, and weighs what
// happened after each one's fix landed. What it must remember from one run to the
// next lives in rows of Markdown, which [Update] reads and writes:
//
//	report, err := ledger.Update(ctx, "LEDGER.md", source, churn.LastDays(now, ledger.DefaultDays), nil)
//
// Radar is a separate tool that clusters a repository on a schedule, and keeps
// such rows in its reports and in an open issue labelled "radar". The rows here
// have the same form, so each can carry on the other's streak. Radar is not needed.
//
// The package never edits an umbrella. The form of a row and the JSON keys stay;
// other wording may change.
package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/cluster/sites"
	"github.com/whackamole/whackamole/signature"
)

// DefaultDays is the usual length of the ledger's window.
const DefaultDays = 21

// Options adjust [Rescore]. The zero value means the defaults.
type Options struct {
	// Earlier are the rows of the last run. If there are none, those in the open
	// issue labelled "radar" are taken.
	Earlier []Row
	// Folder holds the umbrellas that are Markdown files.
	Folder fs.FS
	// Code is the repository at the window's end, in which sites are counted.
	Code sites.Tree
	// Only and OnlyFiles limit the result to these umbrellas.
	Only      []churn.Ref
	OnlyFiles []string
	// Judgements are added to those that the rows remember.
	Judgements []Judgement
}

// A Judgement is a person's word on whether an item is a recurrence.
type Judgement struct {
	_    [0]func()
	Item churn.Ref
	// Confirmed makes it a firm recurrence. Otherwise it is dismissed.
	Confirmed bool
	// Umbrella is "#12" or a file's name. Without it the judgement is for every
	// umbrella that has the item as a suspect or a recurrence.
	Umbrella string
}

// A Report is the result of [Rescore].
type Report struct {
	Repo   string       `json:"repo"`
	Window churn.Window `json:"window"`
	// TitleHits counts the issues with the word "umbrella" in their title, and
	// InForm those of them that are umbrellas.
	TitleHits int           `json:"title_hits"`
	InForm    int           `json:"in_form"`
	Umbrellas []Observation `json:"umbrellas"` // issues by number, then files by name
	Gaps      []churn.Gap   `json:"gaps"`
	Warnings  []string      `json:"warnings"`

	incomplete bool // the search for umbrellas had gaps
}

// Err says what the run could not observe, or is nil. Those rows are as they were.
func (r *Report) Err() error {
	var errs []error
	for _, o := range r.Umbrellas {
		if o.Unread {
			errs = append(errs, fmt.Errorf("%s was not observed, and its row stays as it was: %s", o.Name(), o.Error))
		}
	}
	if len(errs) == 0 && r.incomplete {
		return fmt.Errorf("the list of umbrellas is incomplete: %s", r.Gaps[0])
	}
	return errors.Join(errs...)
}

// An Observation is an umbrella's new row, with the evidence for it. In JSON its
// "id" is its [Row.Name].
type Observation struct {
	Row
	Title  string `json:"title"`
	URL    string `json:"url"`
	Closed bool   `json:"closed"`
	// Error says why the umbrella was not scored. Its Signals are then not
	// measured, and in JSON their score is null too.
	Error string `json:"error,omitempty"`
	// Unread says that the run could not observe it, so Row is the earlier one.
	Unread  bool               `json:"unread"`
	Signals churn.Signals      `json:"signals"`
	Members []signature.Member `json:"members"`

	// Reason says why it has its state.
	Reason string `json:"reason"`
	// SolvedOn is the date on which a holding umbrella is solved if nothing recurs.
	// It is empty while something else is lacking, such as a fix.
	SolvedOn string `json:"solved_on,omitempty"`
	// ScoreWithRecurrences counts the firm suspects as members, from the cutoff to
	// the window's end.
	ScoreWithRecurrences churn.Count `json:"score_with_recurrences"`
	// Sites counts the places that still lack the edit that the class's fixes share.
	// It is not measured without [Options.Code], or if they share none.
	Sites churn.Count `json:"sites"`
	// Before is the class in the year up to the cutoff, and Recurrences its firm
	// returns since, both oldest first.
	Before      []Occurrence `json:"before"`
	Recurrences []Occurrence `json:"recurrences"`
	// Suspects look like the class, but the signature does not know them. Those
	// that a person dismissed are left out, and those confirmed are firm.
	Suspects []cluster.Suspect `json:"suspects"`
	// Amended is a signature that also knows the firm suspects, if there are any.
	Amended      *signature.Signature `json:"amended_signature,omitempty"`
	StaleReports []StaleReport        `json:"stale_reports"`

	// DaysObserved are the whole days since the cutoff, and DaysSilent those since
	// the cutoff or the last recurrence.
	DaysObserved churn.Count `json:"days_observed"`
	DaysSilent   churn.Count `json:"days_silent"`
	// Chance is how likely that silence would be had the fix changed nothing:
	// (span ÷ (span + quiet))^(n−1), for the n items in Before and Recurrences. It is
	// nil with no cutoff, or if they give no rate.
	Chance   *float64 `json:"chance"`
	Warnings []string `json:"warnings"`
}

// An Occurrence is one time that a class of bugs showed itself.
type Occurrence struct {
	_     [0]func()
	ID    churn.Ref `json:"id"`
	Title string    `json:"title"`
	URL   string    `json:"url,omitempty"`
	At    time.Time `json:"at"` // when it landed, or was opened or reopened
	Why   string    `json:"why"`
}

// Rescore observes every umbrella over a window, as of the window's end, which
// must not be after today.
//
//  1. The cutoff is when the fix landed: the change that the Fix task names or the
//     closing comment cites, or else one that says it closes the umbrella. A revert
//     voids it, and a re-land sets it again.
//  2. The score is that of [signature.Rescore], always with the default weights.
//  3. An observation is quiet if there is a cutoff, the score is below 5, the
//     signature is not rebuilt, and every count was measured. For a file, what git
//     measures is enough.
//  4. The streak restarts on one that is not, and when the cutoff or the
//     signature changes. A second run on one UTC date does not lengthen it.
//  5. The state is [Solved] for a streak of two and a silence that is evidence: of
//     180 days, or of 14 days with a chance of at most 10% and no longer lull in the
//     class's history. Otherwise it is [Survived] for a closed umbrella that scores 5
//     or more, with or without its recurrences, and [Holding] for any other.
//
// An umbrella is an issue whose title begins "Umbrella:", in any letter case, or a
// file in [Options.Folder]. One whose history could not be read keeps its earlier
// row, and [Report.Err] says so.
func Rescore(ctx context.Context, source churn.Source, window churn.Window, opts *Options) (*Report, error) {
	if err := window.Validate(); err != nil {
		return nil, err
	}
	if isFuture(window.End) {
		return nil, fmt.Errorf("the window ends on %s, which is after today (%s in UTC)", date(window.End), date(time.Now()))
	}
	r := &run{source: source, opts: *cmp.Or(opts, &Options{}), window: churn.Window{Start: window.Start.UTC(), End: window.End.UTC()}}
	for _, step := range []func(context.Context) error{r.list, r.read, r.observeAll, r.countSites} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return &r.report, nil
}

func isFuture(t time.Time) bool { return date(t) > date(time.Now()) }
