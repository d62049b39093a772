package ghsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// stillPresent is how long ago a window may have ended for the present state of
// checks to apply to it.
const stillPresent = 24 * time.Hour

const pullQueueQuery = `query PullQueue($owner: String!, $name: String!, $states: [PullRequestState!], $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequests(states: $states, first: 25, after: $after, orderBy: {field: UPDATED_AT, direction: DESC}) {
      pageInfo { hasNextPage endCursor }
      nodes {
        number isDraft createdAt updatedAt closedAt merged mergeable reviewDecision
        files(first: 100) { pageInfo { hasNextPage } nodes { path } }
        timelineItems(last: 1, itemTypes: [READY_FOR_REVIEW_EVENT]) { nodes { ... on ReadyForReviewEvent { createdAt } } }
        commits(last: 1) { nodes { commit { statusCheckRollup { state } } } }
      }
    }
  }
}`

type queuedPull struct {
	Number                         int
	IsDraft, Merged                bool
	CreatedAt, UpdatedAt, ClosedAt time.Time
	Mergeable, ReviewDecision      string
	Files                          *ghapi.Connection[struct{ Path string }]
	TimelineItems                  ghapi.Connection[struct{ CreatedAt time.Time }]
	Commits                        ghapi.Connection[struct {
		Commit struct{ StatusCheckRollup struct{ State string } }
	}]
}

func (p queuedPull) waitsOnlyOnChecks() bool {
	if !p.ClosedAt.IsZero() || p.IsDraft || p.Mergeable == "CONFLICTING" || len(p.Commits.Nodes) == 0 {
		return false
	}
	checks := p.Commits.Nodes[0].Commit.StatusCheckRollup.State
	// The decision is empty where no review is required.
	return (checks == "PENDING" || checks == "EXPECTED") && (p.ReviewDecision == "APPROVED" || p.ReviewDecision == "")
}

// PullQueue returns the pull requests that were open at some time in w, for
// [flaky.ChurnSources].Pulls. It needs a token, and makes one request for each
// 25. Which of them wait on checks is measured only if w ended in the last day.
func (s *Source) PullQueue(ctx context.Context, w churn.Window) (*flaky.PullQueue, error) {
	if !s.api.HasToken() {
		return nil, errors.New("GitHub tells the state of pull requests only with a token: set GH_TOKEN")
	}
	var (
		queue    flaky.PullQueue
		seen     = map[int]bool{}
		waiting  int
		withheld error
	)
	for _, states := range [][]string{{"OPEN"}, {"MERGED", "CLOSED"}} {
		pulls, partial, err := s.queuedPulls(ctx, states, w.Start)
		if withheld = cmp.Or(withheld, partial); ghapi.Fatal(err) || err != nil && len(pulls)+len(seen) == 0 {
			return nil, err
		} else if err != nil {
			queue.Gaps = append(queue.Gaps, ghapi.Gap("some pull requests", err))
		}
		for _, p := range pulls {
			if seen[p.Number] || p.CreatedAt.After(w.End) || !p.ClosedAt.IsZero() && p.ClosedAt.Before(w.Start) {
				continue
			}
			if seen[p.Number] = true; p.waitsOnlyOnChecks() {
				waiting++
			}
			pull, err := s.withAllFiles(ctx, p)
			if queue.Pulls = append(queue.Pulls, pull); ghapi.Fatal(err) {
				return nil, err
			} else if err != nil {
				queue.Gaps = append(queue.Gaps, ghapi.Gap(fmt.Sprintf("some files of #%d", p.Number), err))
			}
		}
	}
	if withheld != nil {
		s.api.Warn(ghapi.Gap("the pull requests that wait on checks are not counted", withheld).String())
	} else if time.Since(w.End) < stillPresent {
		queue.WaitingOnChecks = churn.Counted(waiting)
	}
	return &queue, nil
}

// queuedPulls returns, with an error, those that it read before it. Withheld is as in [ghapi.Nodes].
func (s *Source) queuedPulls(ctx context.Context, states []string, closedSince time.Time) (pulls []queuedPull, withheld, err error) {
	null := false // the token may not see that one at all
	withheld, err = ghapi.Nodes(ctx, s.api, pullQueueQuery, s.repo, states, func(page []queuedPull) bool {
		for _, p := range page {
			if null = p.Number == 0; null || !p.ClosedAt.IsZero() && p.UpdatedAt.Before(closedSince) {
				return false
			}
			pulls = append(pulls, p)
		}
		s.api.Progress("reading pull requests", len(pulls), 0)
		return true
	})
	if null {
		err = cmp.Or(withheld, ghapi.ErrShort)
	}
	return pulls, withheld, err
}

// withAllFiles returns, with an error, the pull request with some of its files.
func (s *Source) withAllFiles(ctx context.Context, p queuedPull) (flaky.Pull, error) {
	pull := flaky.Pull{Number: p.Number, Opened: p.CreatedAt, Closed: p.ClosedAt, Merged: p.Merged}
	for _, ready := range p.TimelineItems.Nodes {
		pull.Ready = ready.CreatedAt
	}
	if p.Files != nil { // null for a diff that is too large
		for _, file := range p.Files.Nodes {
			pull.Files = append(pull.Files, file.Path)
		}
		if !p.Files.PageInfo.HasNextPage {
			return pull, nil
		}
	}
	files, err := ghapi.List[struct{ Filename string }](ctx, s.api, s.path("pulls/%d/files", p.Number))
	if err != nil {
		return pull, err
	}
	pull.Files = nil
	for _, file := range files {
		pull.Files = append(pull.Files, file.Filename)
	}
	if counts, _ := ghapi.Get[ghapi.Pull](ctx, s.api, s.path("pulls/%d", p.Number)); len(files) < counts.FileCount { // no count shows nothing
		return pull, ghapi.ErrShort
	}
	return pull, nil
}
