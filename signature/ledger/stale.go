package ledger

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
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
	// These bound the commits that are asked for, and how often their parents are.
	maxTraced, maxTraceRounds = 100, 8
)

// staleReports traces the commits that member issues name back to the cutoff.
func (r *run) staleReports(ctx context.Context, o *Observation, f fix) ([]StaleReport, error) {
	var named []StaleReport
	for _, m := range o.Members {
		if m.Kind != churn.Issue || len(m.Earned) == 0 {
			continue
		}
		for _, ref := range refsIn(writtenSince(r.index.Find(m.ID).Item, f.landed, r.window.End), r.report.Repo) {
			if ref.SHA != "" && len(named) < maxTraced {
				named = append(named, StaleReport{ID: m.ID, Commit: ref})
			}
		}
	}
	t := &ancestry{index: r.index, fix: f, asked: map[string]bool{}}
	for round := 0; ; round++ {
		t.lacking, t.missing = map[string]bool{}, nil
		stale := slices.DeleteFunc(append([]StaleReport{}, named...), func(s StaleReport) bool { return !t.lacksFix(s.Commit.SHA) })
		if len(t.missing) == 0 || round == maxTraceRounds {
			return stale, nil
		}
		more, err := r.ask(ctx, churn.Query{Refs: t.missing})
		if err != nil {
			return stale, fmt.Errorf("read the commits that reports name: %w", err)
		}
		for _, item := range more.Items {
			if item.Kind == churn.Commit && r.index.Find(item.Ref()) == nil {
				t.fetched = append(t.fetched, item)
			}
		}
	}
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
	index   *history.Index
	fix     fix
	fetched []churn.Item
	asked   map[string]bool
	lacking map[string]bool
	missing []churn.Ref
}

func (t *ancestry) commit(sha string) *churn.Item {
	if e := t.index.Find(churn.Ref{SHA: sha}); e != nil {
		return e.Item
	}
	if i := slices.IndexFunc(t.fetched, func(c churn.Item) bool { return strings.HasPrefix(c.SHA, sha) }); i >= 0 {
		return &t.fetched[i]
	}
	if !t.asked[sha] {
		t.asked[sha], t.missing = true, append(t.missing, churn.Ref{SHA: sha})
	}
	return nil
}

// lacksFix reports whether every line of a commit's history passes the fix by.
func (t *ancestry) lacksFix(sha string) bool {
	if lacks, seen := t.lacking[sha]; seen {
		return lacks
	}
	t.lacking[sha] = false
	c := t.commit(sha)
	if c == nil || t.index.UnitOf(c.Ref()) == t.fix.unit {
		return false
	}
	switch at, _ := c.First(churn.Committed); {
	case at.Before(t.fix.landed.Add(-mergeLag)):
		t.lacking[sha] = true
	case at.After(t.fix.landed.Add(mergeLag)):
		t.lacking[sha] = len(c.Parents) > 0 && !slices.ContainsFunc(c.Parents, func(parent string) bool { return !t.lacksFix(parent) })
	}
	return t.lacking[sha]
}
