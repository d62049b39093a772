// Package activity answers a [churn.Query] from GitHub's REST API.
//
// It reads the repository-wide lists first, and asks about one item only for
// what no list and no other source has told.
package activity

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/go-github/v62/github"
	"golang.org/x/sync/errgroup"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// A read is the answering of one query.
type read struct {
	api    *ghapi.Client
	repo   string // its present name
	alias  string // the name that the caller used
	branch string
	open   int // issues and pull requests, as GitHub counts them
	q      churn.Query
	gaps   gapList
	pages  atomic.Int64

	// known are the commits that another source has read. If that source missed
	// nothing, one of them marks where reading the branch may stop.
	known      map[string]*churn.Item
	knownWhole bool

	mu          sync.Mutex
	threads     map[churn.Ref]*thread
	commits     map[string]*churn.Item // those read here
	notMeasured []churn.Measure
}

// Read answers q for repo, which the caller knows as alias. It leaves out the
// commits in known, which may be nil.
func Read(ctx context.Context, api *ghapi.Client, repo *github.Repository, alias string, q churn.Query, known *churn.Activity) (*churn.Activity, error) {
	r := &read{
		api: api, repo: alias, alias: alias, branch: repo.GetDefaultBranch(), open: repo.GetOpenIssuesCount(), q: q,
		known: map[string]*churn.Item{}, threads: map[churn.Ref]*thread{}, commits: map[string]*churn.Item{},
	}
	if ghapi.CheckRepo(repo.GetFullName()) == nil {
		r.repo = repo.GetFullName()
	}
	if known != nil {
		r.learn(known)
	}
	if repo.HasIssues != nil && !*repo.HasIssues {
		r.open = 0 // the count may hold issues that can no longer be seen
		r.cannotMeasure(churn.Reopens)
		r.gaps.add(churn.Gap{What: "issues", Why: "they are turned off in " + r.repo})
	}
	for _, step := range []func(context.Context) error{r.readWindow, r.readAsked, r.completeThreads, r.readChanges} {
		if err := step(ctx); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	return r.answer(), nil
}

func (r *read) learn(known *churn.Activity) {
	for i := range known.Items {
		if it := &known.Items[i]; it.Kind == churn.Commit {
			r.known[it.SHA] = it
		}
	}
	r.knownWhole = len(known.Gaps) == 0
	if len(r.known) > 0 && !known.Measured(churn.Lines) {
		r.cannotMeasure(churn.Lines) // those commits are not read again
	}
}

func (r *read) readWindow(ctx context.Context) error {
	if r.q.Window.IsZero() {
		return nil
	}
	var l lists
	if err := together(ctx, append(l.readers(r), r.readBranch)...); err != nil {
		return err
	}
	return l.assemble(ctx, r)
}

func together(ctx context.Context, steps ...func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, step := range steps {
		group.Go(func() error { return step(ctx) })
	}
	return group.Wait()
}

func each[T any](ctx context.Context, r *read, stage string, items []T, do func(context.Context, T) error) error {
	return r.api.Each(ctx, stage, len(items), func(ctx context.Context, i int) error { return do(ctx, items[i]) })
}

// scan hands each page at path to take, until that returns false. Holes in the list are a gap.
func scan[P any](ctx context.Context, r *read, path string, take func(P) (more bool)) error {
	holes, err := ghapi.Scan(ctx, r.api, path, func(page P) bool {
		r.api.Progress("reading GitHub's lists", int(r.pages.Add(1)), 0)
		return take(page)
	})
	if holes {
		list, _, _ := strings.Cut(strings.TrimPrefix(path, r.path("")), "?")
		r.gaps.add(shortList(list))
	}
	return err
}

func (r *read) path(rest string) string { return "repos/" + r.repo + "/" + rest }

func (r *read) cannotMeasure(m churn.Measure) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notMeasured = append(r.notMeasured, m)
}

func (r *read) isCandidate(it churn.Item) bool { return r.q.Candidate == nil || r.q.Candidate(it) }

// sortedThreads returns the threads that keep picks, in order.
func (r *read) sortedThreads(keep func(*thread) bool) []*thread {
	all := slices.DeleteFunc(slices.Collect(maps.Values(r.threads)), func(t *thread) bool { return !keep(t) })
	slices.SortFunc(all, func(a, b *thread) int { return a.Ref().Compare(b.Ref()) })
	return all
}

func (r *read) answer() *churn.Activity {
	slices.Sort(r.notMeasured)
	a := &churn.Activity{Repo: r.repo, Window: r.q.Window, Gaps: r.gaps.sorted(), NotMeasured: slices.Compact(r.notMeasured)}
	for _, t := range r.sortedThreads(func(*thread) bool { return true }) {
		a.Items = append(a.Items, t.Item)
	}
	for _, sha := range slices.Sorted(maps.Keys(r.commits)) {
		a.Items = append(a.Items, *r.commits[sha])
	}
	return a
}
