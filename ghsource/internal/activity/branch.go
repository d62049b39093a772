package activity

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"time"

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

// commitOf returns a commit with its committer time as its event.
func commitOf(c github.RepositoryCommit) *churn.Item {
	title, body := text.SplitMessage(c.GetCommit().GetMessage())
	it := &churn.Item{
		Kind: churn.Commit, SHA: c.GetSHA(), Title: title, Body: body, URL: c.GetHTMLURL(),
		Author: c.GetCommit().GetAuthor().GetName(), Authored: c.GetCommit().GetAuthor().GetDate().UTC(),
		Events: []churn.Event{{Type: churn.Committed, At: c.GetCommit().GetCommitter().GetDate().UTC()}},
	}
	for _, parent := range c.Parents {
		it.Parents = append(it.Parents, parent.GetSHA())
	}
	return it
}

func committed(it *churn.Item) time.Time {
	at, _ := it.First(churn.Committed)
	return at
}

func firstParent(it *churn.Item) string { return cmp.Or(it.Parents...) }

// commit returns a commit that this read or another source holds, or nil.
func (r *read) commit(sha string) *churn.Item { return cmp.Or(r.known[sha], r.commits[sha]) }

func noSuchCommit(err error) bool {
	return ghapi.Missing(err) || ghapi.Status(err) == http.StatusUnprocessableEntity || ghapi.Status(err) == http.StatusConflict
}

// A graph holds commits by their SHAs.
type graph map[string]*churn.Item

// A walk follows a first-parent chain down the list of commits, to find the
// stretch of it that landed in a window.
type walk struct {
	*read
	window churn.Window

	listed       graph
	tip          string
	next         string // on the chain, and not yet listed
	steps, older int    // older counts the commits in a row before the window
	done         bool
	newest, base string // in the window, and the first parent of the oldest in it
}

// readBranch adds the commits that landed on the branch in the window. With a
// checkout that is up to date, its first page shows that none is lacking.
func (r *read) readBranch() {
	if err := r.readLanded(r.branch, r.q.Window); ghapi.Status(err) != http.StatusConflict { // which is an empty repository
		r.failed(err, "commits")
	}
}

// readLanded adds the commits that landed on the way to revision: in a window, or
// with none, together with revision itself.
func (r *read) readLanded(revision string, window churn.Window) error {
	w, list := &walk{read: r, window: window, listed: graph{}, next: cmp.Or(revision, "HEAD")}, "commits"
	if revision != "" {
		list += "?sha=" + url.QueryEscape(revision)
	}
	err := scan(r, list, w.take)
	if err == nil && !w.done { // the list was read to its end
		w.land(w.tip, w.listed)
		return w.checkEnd()
	}
	earlier, _ := w.listed.ancestors(w.base, func(string) bool { return false })
	stretch, whole := w.listed.ancestors(w.newest, func(sha string) bool { return earlier[sha] != nil || sha == w.base || w.inCheckout(sha) })
	if !whole && err == nil {
		stretch, err = w.compare(stretch)
	}
	w.land(w.newest, stretch)
	return err
}

func (w *walk) inCheckout(sha string) bool { return w.knownWhole && w.known[sha] != nil }

func (w *walk) take(page []github.RepositoryCommit) (more bool) {
	for _, listed := range page {
		c := commitOf(listed)
		if !text.IsSHA(c.SHA) || committed(c).IsZero() {
			w.failed(ghapi.ErrShort, "commits")
		} else if w.listed[c.SHA] = c; w.tip == "" {
			w.tip, w.next = c.SHA, c.SHA
			w.window = cmp.Or(w.window, churn.Window{Start: committed(c).Add(-clockSlack), End: committed(c)})
		}
	}
	for c := w.listed[w.next]; c != nil && !w.done; c = w.listed[w.next] {
		if w.done = w.inCheckout(c.SHA); w.done {
			break
		}
		if w.older++; !committed(c).Before(w.window.Start) {
			w.older = 0
		}
		if w.next = firstParent(c); w.window.Contains(committed(c)) {
			w.newest, w.base = cmp.Or(w.newest, c.SHA), w.next
		}
		w.steps++
		w.done = w.older >= skewAllowance || w.steps > len(w.listed) // only a faulty server's parents run in a circle
	}
	return !w.done
}

// checkEnd asks for the commit that should have come next in a list that has
// ended. The list was short if that one exists and may be in the window.
func (w *walk) checkEnd() error {
	if w.next == "" || w.older > 0 {
		return nil
	}
	next, err := confirmed(func() (github.RepositoryCommit, error) {
		return ghapi.Get[github.RepositoryCommit](w.ctx, w.api, w.path("commits/"+ghapi.EscapePath(w.next)+"?per_page=1"))
	})
	mayBeInWindow := w.tip == "" || len(next.Parents) > 1 || !committed(commitOf(next)).Before(w.window.Start)
	switch {
	case noSuchCommit(err):
		return nil
	case err == nil && mayBeInWindow:
		return ghapi.ErrShort
	}
	return err
}

// ancestors returns the commits that one reaches without passing a stop, and
// whether g holds all of them.
func (g graph) ancestors(of string, stop func(sha string) bool) (found graph, whole bool) {
	found, whole = graph{}, true
	for reached := []string{of}; len(reached) > 0; reached = reached[1:] {
		switch sha := reached[0]; {
		case found[sha] != nil || sha == "" || stop(sha):
		case g[sha] == nil:
			whole = false
		default:
			found[sha], reached = g[sha], append(reached, g[sha].Parents...)
		}
	}
	return found, whole
}

// compare asks for the stretch itself, of which part is known. It is needed when a
// merge brought in a branch that reaches back beyond the pages that were read.
func (w *walk) compare(part graph) (graph, error) {
	exact, total := graph{}, 0
	err := ghapi.Pages(w.ctx, w.api, w.path("compare/"+url.PathEscape(w.base)+"..."+w.newest), func(page github.CommitsComparison) bool {
		total = page.GetTotalCommits()
		for _, listed := range page.Commits {
			if text.IsSHA(listed.GetSHA()) {
				exact[listed.GetSHA()] = commitOf(*listed)
			}
		}
		return true
	})
	if exact[w.newest] != nil && len(exact) >= total {
		return exact, err
	}
	maps.Copy(part, exact)
	return part, cmp.Or(err, ghapi.ErrShort)
}

// land adds those of commits that landed in the window, on the way to top.
func (w *walk) land(top string, commits graph) {
	var nodes []landing.Commit
	for sha, c := range commits {
		nodes = append(nodes, landing.Commit{SHA: sha, Parents: c.Parents, Committed: committed(c)})
	}
	landings := landing.Assign(top, nodes)
	w.mu.Lock()
	defer w.mu.Unlock()
	for sha, c := range commits {
		if at := cmp.Or(landings[sha].At, committed(c)); w.window.Contains(at) && w.commit(sha) == nil {
			c.Commits, c.Events[0].At, w.commits[sha] = landings[sha].Brought, at, c
		}
	}
}
