// Package activity answers a [churn.Query] from GitHub's REST API.
//
// It reads the repository-wide lists first, and asks about one item only for
// what no list and no other source has told.
package activity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// A read is the answering of one query. Its steps return no error: a failure is
// a gap or else ends ctx, after which the remaining steps send nothing.
type read struct {
	ctx  context.Context
	stop context.CancelCauseFunc

	api    *ghapi.Client
	repo   string // its present name
	alias  string // the name that the caller used
	branch string
	open   int // issues and pull requests, as GitHub counts them
	q      churn.Query
	pages  atomic.Int64

	// known are the commits that another source has read. If that source missed
	// nothing, one of them marks where reading the branch may stop.
	known      map[string]*churn.Item
	knownWhole bool

	mu          sync.Mutex
	threads     map[churn.Ref]*thread
	commits     map[string]*churn.Item // those read here
	gaps        map[string]gap
	notMeasured []churn.Measure
}

// Read answers q for repo, which the caller knows as alias. It leaves out the
// commits in known, which may be nil.
func Read(ctx context.Context, api *ghapi.Client, repo ghapi.Repo, alias string, q churn.Query, known *churn.Activity) (*churn.Activity, error) {
	r := &read{
		api: api, repo: repo.FullName, alias: alias, branch: repo.DefaultBranch, open: repo.Open, q: q,
		known: map[string]*churn.Item{}, threads: map[churn.Ref]*thread{}, commits: map[string]*churn.Item{}, gaps: map[string]gap{},
	}
	r.ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	if known != nil {
		r.learn(known)
	}
	if repo.IssuesOff() {
		r.open = 0 // the count may hold issues that can no longer be seen
		r.cannotMeasure(churn.Reopens)
		r.addGap(churn.Gap{What: "issues", Why: "they are turned off in " + r.repo})
	}
	if !q.Window.IsZero() {
		r.readWindow()
	}
	r.readTitled()
	r.readLabelled()
	r.readReferenced()
	r.completeThreads()
	r.readChanges()
	if r.ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), context.Cause(r.ctx))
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

func (r *read) answer() *churn.Activity {
	a := &churn.Activity{Repo: r.repo, Window: r.q.Window, NotMeasured: slices.Compact(slices.Sorted(slices.Values(r.notMeasured)))}
	for _, key := range slices.Sorted(maps.Keys(r.gaps)) {
		a.Gaps = append(a.Gaps, r.gaps[key].named())
	}
	for _, t := range r.threadsThat(func(*thread) bool { return true }) {
		a.Items = append(a.Items, t.Item)
	}
	for _, sha := range slices.Sorted(maps.Keys(r.commits)) {
		a.Items = append(a.Items, *r.commits[sha])
	}
	return a
}

// A gap gathers the items that lack one thing for one cause, so that a quota that
// runs out gives one line and not a thousand.
type gap struct {
	churn.Gap
	of []churn.Ref
}

func (g gap) named() churn.Gap {
	const most = 5
	refs, lead := slices.Compact(slices.SortedFunc(slices.Values(g.of), churn.Ref.Compare)), " of "
	for _, ref := range refs[:min(len(refs), most)] {
		g.What, lead = g.What+lead+ref.Short(), ", "
	}
	if len(refs) > most {
		g.What += fmt.Sprintf(" and %d more", len(refs)-most)
	}
	return g.Gap
}

// addGap records g, which may concern some items only.
func (r *read) addGap(g churn.Gap, of ...churn.Ref) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.gaps[g.String()] = gap{g, append(r.gaps[g.String()].of, of...)}
}

// failed reports whether there is an error. It ends the read with one that is
// fatal, and makes a gap of any other.
func (r *read) failed(err error, what string, of ...churn.Ref) bool {
	if !r.fatal(err) && err != nil {
		r.addGap(ghapi.Gap(what, err), of...)
	}
	return err != nil
}

// fatal ends the read if err is such an error.
func (r *read) fatal(err error) bool {
	if ghapi.Fatal(err) {
		r.stop(err)
	}
	return ghapi.Fatal(err)
}

func (r *read) cannotMeasure(m churn.Measure) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notMeasured = append(r.notMeasured, m)
}

func each[T any](r *read, stage string, items []T, do func(T)) {
	r.fatal(ghapi.Each(r.ctx, r.api, stage, items, func(_ context.Context, item T) error {
		do(item)
		return nil
	}))
}

// scan hands each page of one of the repository's lists to take, until that
// returns false. Holes in the list are a gap.
func scan[T any](r *read, list string, take func([]T) (more bool)) error {
	err := ghapi.Scan(r.ctx, r.api, r.path(list), func(page []T) bool {
		r.api.Progress("reading GitHub's lists", int(r.pages.Add(1)), 0)
		return take(page)
	})
	if name, _, _ := strings.Cut(list, "?"); errors.Is(err, ghapi.ErrShort) {
		r.failed(err, name)
		return nil
	}
	return err
}

// confirmed asks again after a 404. That answer leaves an item out with no gap,
// so one stray 404 must not be enough.
func confirmed[T any](get func() (T, error)) (T, error) {
	value, err := get()
	if ghapi.Missing(err) {
		return get()
	}
	return value, err
}

func (r *read) path(rest string) string { return "repos/" + r.repo + "/" + rest }

func (r *read) isCandidate(it churn.Item) bool { return r.q.Candidate == nil || r.q.Candidate(it) }

// threadsThat returns the threads that keep picks, in order.
func (r *read) threadsThat(keep func(*thread) bool) []*thread {
	all := slices.DeleteFunc(slices.Collect(maps.Values(r.threads)), func(t *thread) bool { return !keep(t) })
	slices.SortFunc(all, func(a, b *thread) int { return a.Ref().Compare(b.Ref()) })
	return all
}

// sample returns the newest few, which are tested for the rest where a test costs a request.
func sample(threads []*thread) []*thread { return threads[max(0, len(threads)-5):] }
