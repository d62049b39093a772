package ledger

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/filed"
)

// A StaleReport is an issue that, after the cutoff, names a commit which does not
// have the fix. It may be about old code. It counts all the same, since a score
// compares only times.
type StaleReport struct {
	_      [0]func()
	ID     churn.Ref `json:"id"`
	Commit churn.Ref `json:"commit"`
}

const (
	// mergeLag is how far a pull request's merge time may be from its commit's.
	mergeLag = time.Minute
	// maxFetched bounds the commits that are asked for, for one umbrella.
	maxFetched = 40
)

// staleReports traces the commits that member issues name back to the cutoff.
func (r *run) staleReports(ctx context.Context, o *Observation, f fix) ([]StaleReport, error) {
	stale := []StaleReport{}
	t := &ancestry{run: r, fix: f, lacking: map[string]bool{}}
	for _, m := range o.Members {
		if m.Kind != churn.Issue || len(m.Earned) == 0 {
			continue
		}
		for _, ref := range filed.Refs(writtenSince(r.index.Find(m.ID).Item, f.landed, r.window.End), r.report.Repo) {
			if ref.SHA != "" && t.lacksFix(ctx, ref.SHA) {
				stale = append(stale, StaleReport{ID: m.ID, Commit: ref})
			}
		}
	}
	return stale, t.err
}

func writtenSince(issue *churn.Item, cutoff, end time.Time) string {
	var parts []string
	for _, e := range issue.Events {
		switch {
		case !e.At.After(cutoff) || e.At.After(end):
		case e.Type == churn.Opened:
			parts = append(parts, issue.Title, issue.Body)
		case e.Type == churn.Commented:
			parts = append(parts, e.Body)
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, "\n")
}

// An ancestry tells which commits are known to lack a fix.
type ancestry struct {
	*run
	fix     fix
	lacking map[string]bool
	fetched int
	err     error
}

// commit returns nil for one that cannot be found.
func (t *ancestry) commit(ctx context.Context, sha string) *churn.Item {
	if e := t.index.Find(churn.Ref{SHA: sha}); e != nil {
		return e.Item
	}
	if t.fetched++; t.fetched > maxFetched || t.err != nil {
		return nil
	}
	more, err := t.ask(ctx, churn.Query{Refs: []churn.Ref{{SHA: sha}}})
	if err != nil {
		t.err = fmt.Errorf("read the commits that reports name: %w", err)
	} else if i := slices.IndexFunc(more.Items, func(it churn.Item) bool { return strings.HasPrefix(it.SHA, sha) }); i >= 0 {
		return &more.Items[i]
	}
	return nil
}

// lacksFix reports whether every line of a commit's history passes the fix by.
func (t *ancestry) lacksFix(ctx context.Context, sha string) bool {
	if lacks, seen := t.lacking[sha]; seen {
		return lacks
	}
	t.lacking[sha] = false
	c := t.commit(ctx, sha)
	if c == nil || t.index.UnitOf(c.Ref()) == t.fix.unit {
		return false
	}
	switch at, _ := c.First(churn.Committed); {
	case at.Before(t.fix.landed.Add(-mergeLag)):
		t.lacking[sha] = true
	case at.After(t.fix.landed.Add(mergeLag)):
		t.lacking[sha] = len(c.Parents) > 0 && !slices.ContainsFunc(c.Parents, func(parent string) bool { return !t.lacksFix(ctx, parent) })
	}
	return t.lacking[sha]
}
