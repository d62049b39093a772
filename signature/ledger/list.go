package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/filed"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
)

// A class is an umbrella while it is observed. Its Signature is rebuilt if the
// Baseline is Legacy.
type class struct {
	filed.Umbrella
	Baseline Baseline
	earlier  Row
	filed    time.Time // zero if unknown
	closed   bool
	named    namedFixes
	// unread says why it cannot be observed.
	unread string

	fix fix
	// first is when the earliest change that was taken for its fix landed.
	first time.Time
	// noFix tells what would give it a cutoff.
	noFix string
}

// list finds the umbrellas, open and closed, as they stood at the window's end.
func (r *run) list(ctx context.Context) error {
	r.report = Report{Window: r.window, Umbrellas: []Observation{}, Gaps: []churn.Gap{}, Warnings: []string{}}
	files, err := filed.ReadFolder(r.opts.Folder)
	if err != nil {
		return err
	}
	found, err := r.ask(ctx, filed.Search())
	if err != nil {
		return fmt.Errorf("list the umbrellas: %w", err)
	}
	if r.report.Repo = found.Repo; !found.Measured(churn.Issues) && r.opts.Folder == nil {
		r.report.Gaps = append(r.report.Gaps, churn.Gap{What: "umbrellas", Why: "the source has no issues", Remedy: "read GitHub too, or give the folder in which they are kept"})
	}
	issues := issuesAt(found, r.window.End)
	rows := r.recall(issues)
	for _, issue := range issues {
		if strings.Contains(strings.ToLower(issue.Title), "umbrella") {
			r.report.TitleHits++
		}
		if text.IsUmbrellaTitle(issue.Title) {
			r.add(filed.Of(issue), rows)
		}
	}
	for _, u := range files {
		r.add(u, rows)
	}
	fetched, err := r.addKnown(ctx, rows, found.Measured(churn.Issues))
	if err != nil {
		return err
	}
	gaps := slices.Concat(found.Gaps, fetched)
	r.report.incomplete = len(gaps) > 0
	r.fail(gaps, func(c *class) bool { return c.File == "" })
	slices.SortFunc(r.classes, func(a, b *class) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Issue.Number-b.Issue.Number) })
	if len(r.opts.Only)+len(r.opts.OnlyFiles) > 0 {
		r.classes = slices.DeleteFunc(r.classes, func(c *class) bool {
			return !slices.Contains(r.opts.OnlyFiles, c.Name()) && !slices.ContainsFunc(r.opts.Only, func(only churn.Ref) bool { return only.In(found.Repo).String() == c.Name() })
		})
	}
	return nil
}

// add makes a class of u, which takes its row out of rows.
func (r *run) add(u filed.Umbrella, rows map[string]Row) *class {
	end, repo := r.window.End, r.report.Repo
	c := &class{Umbrella: u, Baseline: Observed, earlier: rows[u.Name()], named: nameFixes(u.Issue, repo, end)}
	delete(rows, u.Name())
	switch {
	case errors.Is(u.Err, signature.ErrNotFound):
		c.Baseline, c.Signature = Legacy, rebuild(u.Issue, repo)
	case u.Err != nil:
		c.Baseline = Unreadable
	case !u.Signature.Weights.IsDefault():
		c.Baseline = Custom
	}
	if u.File != "" {
		c.filed, c.closed = u.Signature.Window.End, c.named.ticked
	} else if u.Issue.Title != "" {
		r.report.InForm++
		closed, wasClosed := u.Issue.First(churn.Closed)
		c.filed, _ = u.Issue.First(churn.Opened)
		c.closed = wasClosed && !closed.After(end) && !u.Issue.OpenAt(end)
	}
	r.classes = append(r.classes, c)
	return c
}

// issuesAt returns, by number, the repository's own issues that existed at a time.
func issuesAt(a *churn.Activity, at time.Time) []churn.Item {
	issues := map[churn.Ref]churn.Item{}
	for _, item := range a.Items {
		opened, _ := item.First(churn.Opened)
		if id := item.Ref().In(a.Repo); item.Kind == churn.Issue && id.Repo == "" && !opened.After(at) {
			item.Repo = ""
			issues[id] = item
		}
	}
	return slices.SortedFunc(maps.Values(issues), func(a, b churn.Item) int { return a.Number - b.Number })
}

// recall returns the earlier rows by name: the caller's, or else those in radar's issue.
func (r *run) recall(issues []churn.Item) map[string]Row {
	rows := r.opts.Earlier
	for _, issue := range issues {
		if len(r.opts.Earlier) == 0 && filed.IsRadar(issue) && issue.OpenAt(r.window.End) {
			more, err := Parse(issue.Body)
			if err != nil {
				r.warn("the rows in %s were not read: %v", issue.Ref(), err)
			}
			rows = slices.Concat(rows, more)
		}
	}
	if i := slices.IndexFunc(rows, func(row Row) bool { return !row.isOf(r.report.Repo) }); i >= 0 {
		r.warn("the rows of other repositories, such as %s, are left alone", rows[i].Repo)
	}
	return latestRows(rows, r.report.Repo)
}

func (r *run) warn(format string, args ...any) {
	r.report.Warnings = append(r.report.Warnings, fmt.Sprintf(format, args...))
}

// addKnown adds the umbrellas that have a row and were not found. A search can
// come back short with no error, so it asks for the issues by number.
func (r *run) addKnown(ctx context.Context, rows map[string]Row, hasIssues bool) ([]churn.Gap, error) {
	var wanted []churn.Ref
	known := slices.SortedFunc(maps.Values(rows), func(a, b Row) int { return cmp.Compare(a.Name(), b.Name()) })
	known = slices.DeleteFunc(known, func(row Row) bool { return row.ID.Repo != "" })
	for _, row := range known {
		if row.File == "" {
			wanted = append(wanted, row.ID)
		}
	}
	found := &churn.Activity{}
	if len(wanted) > 0 {
		var err error
		if found, err = r.ask(ctx, churn.Query{Refs: wanted}); err != nil {
			return nil, fmt.Errorf("read the umbrellas that have rows: %w", err)
		}
	}
	issues := issuesAt(found, r.window.End)
	for _, row := range known {
		why := "it could not be found; if it was deleted or moved, delete its row"
		switch i := slices.IndexFunc(issues, func(issue churn.Item) bool { return issue.Ref() == row.ID }); {
		case i >= 0 && text.IsUmbrellaTitle(issues[i].Title):
			// Such an answer may lack the comment that named the fix.
			c := r.add(filed.Of(issues[i]), rows)
			c.named.atClosing = append(c.named.atClosing, []churn.Ref{row.Fix})
			r.report.TitleHits++
			r.report.Gaps = append(r.report.Gaps, churn.Gap{What: "umbrellas", Why: fmt.Sprintf("the search left out %s, so it may have missed others", row.ID), Remedy: "run again later"})
			continue
		case i >= 0:
			r.warn(`%s has a row, but its title does not begin "Umbrella:", so it is not re-scored`, row.ID)
			continue
		case row.isLaterThan(r.window): // it may be of a later umbrella
			continue
		case row.File != "" && r.opts.Folder == nil:
			why = "it is a file, and no folder of umbrellas was given"
		case row.File == "" && !hasIssues:
			why = "the source has no issues"
		}
		r.add(filed.Umbrella{Issue: churn.Item{Kind: churn.Issue, Number: row.ID.Number}, File: row.File, Err: errors.New(why)}, rows).unread = why
	}
	return found.Gaps, nil
}
