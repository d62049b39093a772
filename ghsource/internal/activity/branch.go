package activity

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
	"github.com/whackamole/whackamole/internal/landing"
	"github.com/whackamole/whackamole/internal/text"
)

// skewAllowance is how many first-parent commits in a row must predate a window
// before the walk ends. GitHub's own "since" is git's, which ends at the first,
// and so loses all that lies behind one wrong clock.
const skewAllowance = 10

// A commit is one as GitHub lists it, with its committer time as its event.
type commit struct{ churn.Item }

func commitOf(c *github.RepositoryCommit) commit {
	title, body := text.SplitMessage(c.GetCommit().GetMessage())
	it := churn.Item{
		Kind: churn.Commit, SHA: c.GetSHA(), Title: title, Body: body, URL: c.GetHTMLURL(),
		Author: c.GetCommit().GetAuthor().GetName(), Authored: c.GetCommit().GetAuthor().GetDate().UTC(),
		Events: []churn.Event{{Type: churn.Committed, At: c.GetCommit().GetCommitter().GetDate().UTC()}},
	}
	if c != nil {
		for _, parent := range c.Parents {
			it.Parents = append(it.Parents, parent.GetSHA())
		}
	}
	return commit{it}
}

func (c commit) node() landing.Commit {
	return landing.Commit{SHA: c.SHA, Parents: c.Parents, Committed: c.Events[0].At}
}

func firstParent(it *churn.Item) string {
	if len(it.Parents) == 0 {
		return ""
	}
	return it.Parents[0]
}

// A walk follows a first-parent chain down the list of commits, to find the
// stretch of it that landed in a window.
type walk struct {
	*read
	// window is told the tip's commit, and says what is wanted.
	window func(tip landing.Commit) churn.Window

	listed map[string]commit
	tip    string
	next   string // on the chain, and not yet listed
	older  int    // commits in a row before the window
	steps  int
	done   bool
	newest string // in the window
	base   string // the first parent of the oldest in the window
}

// readBranch adds the commits that landed on the default branch in the window.
// With a checkout that is up to date, its first page shows that none is lacking.
func (r *read) readBranch(ctx context.Context) error {
	err := r.readLanded(ctx, r.branch, "commits", func(landing.Commit) churn.Window { return r.q.Window })
	if ghapi.Status(err) == http.StatusConflict { // an empty repository
		return nil
	}
	return r.gaps.absorb(err, "commits")
}

// readLanded adds the commits that landed, in a window, on the way to revision.
func (r *read) readLanded(ctx context.Context, revision, what string, window func(landing.Commit) churn.Window) error {
	w := &walk{read: r, window: window, listed: map[string]commit{}}
	list := "commits"
	if revision != "" {
		list += "?sha=" + url.QueryEscape(revision)
	}
	listErr := scan(ctx, r, r.path(list), w.take)
	if ghapi.Fatal(listErr) {
		return listErr
	}
	if listErr == nil && !w.done {
		w.land(w.listed) // the list was read to its end
		return w.checkEnd(ctx, revision, what)
	}
	if w.tip == "" || w.newest == "" && w.next != "" {
		return listErr
	}
	landed, whole := w.stretch()
	if !whole && listErr == nil {
		listErr = w.compare(ctx, what, &landed)
	}
	w.land(landed)
	return listErr
}

// checkEnd asks for the commit that should have come next in a list that has
// ended. The list was short if that one exists and may be in the window.
func (w *walk) checkEnd(ctx context.Context, revision, what string) error {
	if w.tip == "" {
		w.next = cmp.Or(revision, "HEAD")
	}
	if w.next == "" || w.older > 0 {
		return nil
	}
	next, err := confirmed(func() (*github.RepositoryCommit, error) {
		return ghapi.Get[*github.RepositoryCommit](ctx, w.api, w.path("commits/"+ghapi.EscapePath(w.next)+"?per_page=1"))
	})
	if noSuchCommit(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if c := commitOf(next); w.tip == "" || len(c.Parents) > 1 || !c.node().Committed.Before(w.window(w.listed[w.tip].node()).Start) {
		w.gaps.add(shortList(what))
	}
	return nil
}

func noSuchCommit(err error) bool {
	status := ghapi.Status(err)
	return ghapi.Missing(err) || status == http.StatusUnprocessableEntity || status == http.StatusConflict
}

func (w *walk) take(page []*github.RepositoryCommit) (more bool) {
	for _, listed := range page {
		c := commitOf(listed)
		if !text.IsSHA(c.SHA) || c.node().Committed.IsZero() {
			w.gaps.add(shortList("commits"))
			continue
		}
		if w.listed[c.SHA] = c; w.tip == "" {
			w.tip, w.next = c.SHA, c.SHA
		}
	}
	for c, ok := w.listed[w.next]; ok && !w.done; c, ok = w.listed[w.next] {
		w.step(c)
	}
	return !w.done
}

func (w *walk) step(c commit) {
	if w.knownWhole && w.known[c.SHA] != nil {
		w.done = true
		return
	}
	window, at := w.window(w.listed[w.tip].node()), c.node().Committed
	if w.older++; !at.Before(window.Start) {
		w.older = 0
	}
	if w.next = firstParent(&c.Item); window.Contains(at) {
		if w.base = w.next; w.newest == "" {
			w.newest = c.SHA
		}
	}
	w.steps++
	w.done = w.older >= skewAllowance || w.steps > len(w.listed) // only a faulty server's parents run in a circle
}

// stretch returns the listed commits that newest reaches and base does not, and
// whether that is certainly all of them.
func (w *walk) stretch() (commits map[string]commit, whole bool) {
	if w.base == "" && w.next == "" && w.older == 0 { // the window holds the root, and the whole list was read
		return w.listed, true
	}
	earlier, _ := w.ancestors(w.base, func(string) bool { return false })
	return w.ancestors(w.newest, func(sha string) bool {
		_, old := earlier[sha]
		return old || sha == w.base || w.knownWhole && w.known[sha] != nil
	})
}

func (w *walk) ancestors(of string, stop func(sha string) bool) (found map[string]commit, whole bool) {
	found, whole = map[string]commit{}, true
	for pending := []string{of}; len(pending) > 0; {
		sha := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if _, seen := found[sha]; seen || sha == "" || stop(sha) {
			continue
		}
		if c, listed := w.listed[sha]; listed {
			found[sha], pending = c, append(pending, c.Parents...)
		} else {
			whole = false
		}
	}
	return found, whole
}

// compare asks for the stretch itself. It is needed when a merge brought in a
// branch that reaches back beyond the pages that were read.
func (w *walk) compare(ctx context.Context, what string, commits *map[string]commit) error {
	exact, total := map[string]commit{}, 0
	err := scan(ctx, w.read, w.path("compare/"+url.PathEscape(w.base)+"..."+w.newest), func(page github.CommitsComparison) bool {
		total = page.GetTotalCommits()
		for _, listed := range page.Commits {
			if c := commitOf(listed); text.IsSHA(c.SHA) {
				exact[c.SHA] = c
			}
		}
		return true
	})
	if _, ok := exact[w.newest]; ok && len(exact) >= total {
		*commits = exact
		return err
	}
	if maps.Copy(*commits, exact); err == nil {
		w.gaps.add(shortList(what))
	}
	return err
}

// land adds those of commits that landed in the window.
func (w *walk) land(commits map[string]commit) {
	if len(commits) == 0 {
		return
	}
	graph := make([]landing.Commit, 0, len(commits))
	for c := range maps.Values(commits) {
		graph = append(graph, c.node())
	}
	top := w.newest
	if _, all := commits[w.tip]; all {
		top = w.tip
	}
	landings, window := landing.Assign(top, graph), w.window(w.listed[w.tip].node())
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, node := range graph {
		landed, reached := landings[node.SHA]
		if !reached {
			landed.At = node.Committed
		}
		if it := commits[node.SHA].Item; window.Contains(landed.At) && w.commit(it.SHA) == nil {
			it.Commits, it.Events = landed.Brought, []churn.Event{{Type: churn.Committed, At: landed.At}}
			w.commits[it.SHA] = &it
		}
	}
}

// commit returns a commit that this read or another source holds, or nil.
func (r *read) commit(sha string) *churn.Item {
	if it := r.known[sha]; it != nil {
		return it
	}
	return r.commits[sha]
}
