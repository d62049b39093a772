package ghsource

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/ghsource/internal/activity"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// Activity implements [churn.Source]. It reads the tracker, and the commits that
// landed on the branch. Each candidate commit costs a request, which a
// [churn.Merge] with a checkout saves.
//
// A repository that cannot be found and a token that is refused are errors. Any
// other failure is a gap in the answer.
//
// A pull request's comments are those of its conversation and its review
// threads, without the summaries of reviews. A merged one's Commits are those
// that it landed. Of the time before q.Window, an item may have only its opening
// and its last closing. With no window it has its whole history, unless it is a
// merged pull request.
func (s *Source) Activity(ctx context.Context, q churn.Query) (*churn.Activity, error) {
	return s.Complete(ctx, q, nil)
}

// Complete implements [churn.Completer]. It takes the commits and files of
// merged pull requests from known, and adds only the commits that known lacks,
// as it does when a checkout is behind.
func (s *Source) Complete(ctx context.Context, q churn.Query, known *churn.Activity) (*churn.Activity, error) {
	if err := q.Window.Validate(); err != nil && !q.Window.IsZero() {
		return nil, err
	}
	repo, gaps, err := s.repository(ctx)
	if err != nil {
		return nil, err
	}
	repo.DefaultBranch = cmp.Or(s.branch, repo.DefaultBranch)
	a, err := activity.Read(ctx, s.api, repo, s.repo, q, known)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", s.repo, err)
	}
	a.Gaps = append(a.Gaps, gaps...)
	return a, nil
}

// TagTime returns the committer time of the commit that a tag, a branch or a SHA names.
func (s *Source) TagTime(ctx context.Context, tag string) (time.Time, error) {
	unknown := fmt.Errorf("%s has no tag %q", s.repo, tag)
	if slices.ContainsFunc(strings.Split(tag, "/"), func(part string) bool { return strings.Trim(part, ".") == "" }) {
		return time.Time{}, unknown
	}
	commit, err := ghapi.Get[*github.RepositoryCommit](ctx, s.api, s.path("commits/%s?per_page=1", ghapi.EscapePath(tag)))
	if ghapi.Status(err) == http.StatusUnprocessableEntity {
		return time.Time{}, unknown
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("read the tag %q: %w", tag, err)
	}
	return commit.GetCommit().GetCommitter().GetDate().UTC(), nil
}
