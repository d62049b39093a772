package ghsource

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// runListCap is where GitHub silently ends a filtered list of runs.
const runListCap = 1000

// RunHistory implements [flaky.RunSource] with GitHub Actions. It reads every
// attempt that has finished, at about one request for each run whose jobs are
// wanted. Those never change, so with a cache they are fetched once. If the
// quota runs out, the answer holds the latest runs and a gap, and the next call
// goes on from there.
func (s *Source) RunHistory(ctx context.Context, q flaky.RunQuery) (*flaky.RunHistory, error) {
	if err := q.Window.Validate(); err != nil {
		return nil, err
	}
	repo, _, err := s.repository(ctx)
	if err != nil {
		return nil, err
	}
	history := &flaky.RunHistory{Repo: repo.FullName, Branch: cmp.Or(q.Branch, repo.DefaultBranch), Files: s.Files(ctx)}
	list := runList{source: s, branch: history.Branch, query: q, runs: map[int64]listedRun{}}
	if err := list.read(ctx); err != nil {
		if ghapi.Fatal(err) || len(list.runs) == 0 {
			return nil, fmt.Errorf("list the workflow runs of %s: %w", s.repo, err)
		}
		list.gaps = append(list.gaps, ghapi.Gap("some workflow runs", err))
	}
	history.Runs, history.Gaps = list.latestFirst(ctx), list.gaps

	wanted := history.Runs
	if q.WithJobs != nil {
		wanted = q.WithJobs(slices.Clone(history.Runs))
	}
	jobs, gaps, err := s.jobsOfRuns(ctx, wanted)
	if err != nil {
		return nil, err
	}
	for i, run := range history.Runs {
		history.Runs[i].Jobs = jobs[run.ID]
	}
	history.Gaps = append(history.Gaps, gaps...)
	return history, nil
}

// A listedRun is the part of GitHub's run that is used. The client library's
// type lacks the path.
type listedRun struct {
	ID         int64              `json:"id"`
	Name       string             `json:"name"`
	WorkflowID int64              `json:"workflow_id"`
	Path       string             `json:"path"`
	Branch     string             `json:"head_branch"`
	SHA        string             `json:"head_sha"`
	URL        string             `json:"html_url"`
	Event      string             `json:"event"`
	Attempt    int                `json:"run_attempt"`
	Conclusion string             `json:"conclusion"`
	Created    time.Time          `json:"created_at"`
	Updated    time.Time          `json:"updated_at"`
	Base       struct{ ID int64 } `json:"repository"`
	Head       struct{ ID int64 } `json:"head_repository"`
}

type runList struct {
	source *Source
	branch string
	query  flaky.RunQuery
	runs   map[int64]listedRun
	gaps   []churn.Gap
}

// scan keeps the wanted runs of each page, and then hands it to take, with the list's length.
func (l *runList) scan(ctx context.Context, query url.Values, take func(page []listedRun, total int) (more bool)) error {
	query.Set("exclude_pull_requests", "true")
	return ghapi.Pages(ctx, l.source.api, l.source.path("actions/runs?%s", query.Encode()), func(page struct {
		Total int         `json:"total_count"`
		Runs  []listedRun `json:"workflow_runs"`
	}) bool {
		for _, run := range page.Runs {
			if l.wants(run) {
				l.runs[run.ID] = run
			}
		}
		l.source.api.Progress("listing runs", len(l.runs), 0)
		return take(page.Runs, page.Total)
	})
}

func (l *runList) wants(r listedRun) bool {
	queued := l.query.MergeQueue && strings.HasPrefix(r.Branch, "gh-readonly-queue/"+l.branch+"/")
	onBranch := l.branch == "" || r.Branch == l.branch || queued
	// GitHub lists a pull request from a fork's branch under the repository's own branch of that name.
	fromFork := strings.HasPrefix(r.Event, "pull_request") && r.Head != r.Base
	return onBranch && l.query.Window.Contains(r.Created) && !fromFork
}

func (l *runList) read(ctx context.Context) error {
	from, to := l.query.Window.Start.Truncate(time.Second), l.query.Window.End.Truncate(time.Second)
	err := l.readRange(ctx, url.Values{"branch": {l.branch}}, from, to)
	if err == nil && l.query.MergeQueue {
		err = l.readRange(ctx, url.Values{"event": {"merge_group"}}, from, to)
	}
	if err != nil {
		return err
	}
	return l.catchUp(ctx)
}

// catchUp adds the latest runs from the unfiltered list. Filtered lists come from
// a search index, which can be weeks behind, and this one does not.
func (l *runList) catchUp(ctx context.Context) error {
	// With no sign of a stale index in so many runs, the window lies far back.
	const patience = 500
	indexed, looked := maps.Clone(l.runs), 0
	return l.scan(ctx, url.Values{}, func(page []listedRun, _ int) bool {
		caughtUp := slices.ContainsFunc(page, func(run listedRun) bool { return indexed[run.ID].ID != 0 || run.Created.Before(l.query.Window.Start) })
		looked += len(page)
		return !caughtUp && (looked < patience || len(l.runs) > len(indexed))
	})
}

// readRange lists the runs created from one second to another, halving the range
// while it holds more than GitHub will list.
func (l *runList) readRange(ctx context.Context, filter url.Values, from, to time.Time) error {
	// GitHub does not say whether a range includes its ends.
	asked := churn.Window{Start: from.Add(-time.Second).UTC(), End: to.Add(time.Second).UTC()}
	filter.Set("created", asked.Start.Format(time.RFC3339)+".."+asked.End.Format(time.RFC3339))
	seen, total, halve := map[int64]bool{}, 0, false
	err := l.scan(ctx, filter, func(page []listedRun, listed int) bool {
		inRange := len(page) > 0 // halving is no use if the server ignores the range
		for _, run := range page {
			seen[run.ID], inRange = true, inRange && asked.Contains(run.Created)
		}
		total = max(total, listed)
		halve = total >= runListCap && inRange && to.After(from)
		return !halve
	})
	switch middle := from.Add(to.Sub(from) / 2).Truncate(time.Second); {
	case halve:
		if err := l.readRange(ctx, filter, middle.Add(time.Second), to); err != nil {
			return err
		}
		return l.readRange(ctx, filter, from, middle)
	case err == nil && len(seen) < total:
		l.gaps = append(l.gaps, churn.Gap{
			What: "workflow runs of " + asked.String(),
			Why:  fmt.Sprintf("the list is incomplete, as GitHub gave %d of %d", len(seen), total),
		})
	}
	return err
}

func (l *runList) latestFirst(ctx context.Context) []flaky.Run {
	listed := slices.SortedFunc(maps.Values(l.runs), func(a, b listedRun) int {
		return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(b.ID, a.ID))
	})
	names := l.source.workflowNames(ctx, listed)
	runs := make([]flaky.Run, len(listed))
	for i, r := range listed {
		runs[i] = flaky.Run{
			ID: r.ID, Workflow: cmp.Or(names[r.WorkflowID], r.Name), Path: r.Path, Branch: r.Branch, Event: r.Event, SHA: r.SHA, URL: r.URL,
			Attempt: max(r.Attempt, 1), Conclusion: r.Conclusion, Created: r.Created.UTC(), Updated: r.Updated.UTC(),
		}
	}
	return runs
}

// workflowNames gives each workflow one name of its own. Its runs may have many
// (after a rename, or with run-name), and two files may declare the same.
func (s *Source) workflowNames(ctx context.Context, latestFirst []listedRun) map[int64]string {
	names, paths, varies := map[int64]string{}, map[int64]string{}, false
	for _, r := range latestFirst {
		if _, named := names[r.WorkflowID]; !named && r.WorkflowID != 0 {
			names[r.WorkflowID], paths[r.WorkflowID] = cmp.Or(r.Name, r.Path), r.Path
		}
		varies = varies || r.WorkflowID != 0 && names[r.WorkflowID] != cmp.Or(r.Name, r.Path)
	}
	if varies {
		// Where this fails, the latest run's name will do.
		workflows, _ := ghapi.ListCounted[listedRun](ctx, s.api, s.path("actions/workflows"))
		for _, w := range workflows {
			if names[w.ID] != "" {
				names[w.ID] = cmp.Or(w.Name, names[w.ID])
			}
		}
	}
	bearers := map[string]int{}
	for _, name := range names {
		bearers[name]++
	}
	for id, name := range names {
		if bearers[name] > 1 {
			names[id] = fmt.Sprintf("%s (%s)", name, paths[id])
		}
	}
	return names
}
