package activity

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
	"github.com/whackamole/whackamole/internal/text"
)

// maxPullCommits is GitHub's cap on the list of a pull request's commits.
const maxPullCommits = 250

func (t *thread) mergeSHA() string {
	if t.pull == nil || t.merged.IsZero() || t.Repo != "" || !text.IsSHA(t.pull.MergeSHA) {
		return ""
	}
	return t.pull.MergeSHA
}

// readOldMerges adds the commits of the pull requests that were asked for by
// reference, and that merged into the default branch outside the window.
func (r *read) readOldMerges() {
	each(r, "reading pull requests", r.threadsThat(func(t *thread) bool {
		return t.asked && t.mergeSHA() != "" && t.pull.Base.Ref == r.branch && r.commit(t.mergeSHA()) == nil
	}), func(t *thread) { r.failed(r.readLanded(t.mergeSHA(), churn.Window{}), "commits", t.Ref()) })
}

// A linker tells which commits each pull request landed.
type linker struct {
	*read
	merges map[string]bool // every pull request's merge commit
}

// linkPulls gives the pull requests their commits, and returns the candidates.
// One of those that has no commit at hand gets its own files.
func (r *read) linkPulls(pulls []*thread) (candidates []*thread) {
	l := linker{r, map[string]bool{}}
	for _, t := range pulls {
		l.merges[t.mergeSHA()] = true
	}
	var unlanded []*thread
	for _, t := range pulls {
		if t.Commits = l.landedBy(t.mergeSHA()); !t.asked && !r.isCandidate(t.Item) {
			continue
		}
		if candidates = append(candidates, t); r.commit(t.mergeSHA()) == nil {
			unlanded = append(unlanded, t)
		}
	}
	each(r, "reading pull requests", candidates, func(t *thread) {
		tip := r.commit(t.mergeSHA())
		switch {
		case tip == nil && t.asked && t.Repo == "", l.pushedAsItWas(t, tip):
			l.takeOwnCommits(t)
		case isPlain(tip) && l.unowned(l.parent(r.commit(t.Commits[0]))):
			l.extendRebase(t)
		}
		if tip == nil {
			r.readOwnFiles(t, slices.Contains(sample(unlanded), t))
		}
	})
	return candidates
}

// squashSubject matches the number that GitHub puts after a squashed subject.
var squashSubject = regexp.MustCompile(`\(#\d+\)$`)

// isPlain reports a commit that is neither a merge nor a squash.
func isPlain(c *churn.Item) bool {
	return c != nil && len(c.Parents) <= 1 && !squashSubject.MatchString(c.Title)
}

// unowned reports a commit that shows no sign of ending a pull request.
func (l linker) unowned(c *churn.Item) bool { return isPlain(c) && !l.merges[c.SHA] }

func (l linker) parent(c *churn.Item) *churn.Item { return l.commit(firstParent(c)) }

// landedBy returns the commits that came with a pull request's merge commit, oldest
// first, as far as the graph shows them.
func (l linker) landedBy(merge string) []string {
	if merge == "" {
		return nil
	}
	commits, tip := []string{merge}, l.commit(merge)
	switch {
	case isPlain(tip):
		// GitHub gives all that one rebase landed the time of the merge as their committer time.
		together := func(c *churn.Item) bool { return l.unowned(c) && committed(tip).Sub(committed(c)).Abs() <= clockSlack }
		for c := l.parent(tip); together(c) && len(commits) <= maxPullCommits; c = l.parent(c) {
			commits = slices.Insert(commits, 0, c.SHA)
		}
	case tip != nil && len(tip.Parents) > 1:
		// A release that brings in other pull requests does not own their commits.
		return append(slices.DeleteFunc(slices.Clone(tip.Commits), func(sha string) bool { return l.merges[sha] }), merge)
	}
	return commits
}

// pushedAsItWas reports a pull request whose own head is on the branch, on top of
// a commit that may be its own as well. Only its own list can name its commits.
func (l linker) pushedAsItWas(t *thread, tip *churn.Item) bool {
	return isPlain(tip) && t.pull.Head.SHA == tip.SHA && l.parent(tip) != nil && !l.merges[firstParent(tip)]
}

func (l linker) takeOwnCommits(t *thread) {
	own, ok := l.ownCommits(t)
	if !ok {
		return
	}
	t.Commits = nil
	for _, c := range own {
		if text.IsSHA(c.SHA) && c.SHA != t.mergeSHA() {
			t.Commits = append(t.Commits, c.SHA)
		}
	}
	if t.mergeSHA() != "" {
		t.Commits = append(t.Commits, t.mergeSHA())
	}
}

// extendRebase asks whether the commits below a rebase are its own too. A tool
// that lands commits one by one gives each a time of its own.
func (l linker) extendRebase(t *thread) {
	own, _ := l.ownCommits(t)
	for range len(own) - len(t.Commits) {
		below := l.parent(l.commit(t.Commits[0]))
		// A rebase changes the SHA, and keeps the subject and the author's time.
		isBelow := func(c *churn.Item) bool {
			return c.SHA == below.SHA || c.Title == below.Title && c.Authored.Equal(below.Authored)
		}
		if !l.unowned(below) || !slices.ContainsFunc(own, isBelow) {
			break
		}
		t.Commits = slices.Insert(t.Commits, 0, below.SHA)
	}
}

// ownCommits returns the commits of a pull request's branch, and whether their list was read.
func (r *read) ownCommits(t *thread) (own []*churn.Item, ok bool) {
	listed, err := ghapi.List[github.RepositoryCommit](r.ctx, r.api, t.path("pulls", "/commits"))
	for _, c := range listed {
		own = append(own, commitOf(c))
	}
	if len(listed) >= maxPullCommits {
		r.addGap(churn.Gap{What: "commits", Why: fmt.Sprintf("GitHub lists only %d for a pull request", maxPullCommits), Permanent: true}, t.Ref())
	} else if err == nil && t.worthCounting(len(listed)) && len(listed) < r.countsOf(t).CommitCount {
		r.failed(ghapi.ErrShort, "commits", t.Ref())
	}
	return own, !r.failed(err, "commits", t.Ref())
}

func (r *read) readOwnFiles(t *thread, sampled bool) {
	files, err := ghapi.List[*github.CommitFile](r.ctx, r.api, t.path("pulls", "/files"))
	listed := len(files)
	files = slices.DeleteFunc(files, func(f *github.CommitFile) bool { return f.GetFilename() == "" })
	counted := err == nil && listed < maxFiles && (sampled || t.worthCounting(listed))
	if len(files) < listed || counted && listed < r.countsOf(t).FileCount {
		err = ghapi.ErrShort
	}
	r.setFiles(&t.Item, files)
	r.failed(err, "files", t.Ref())
}

// worthCounting reports whether a list of commits or files is checked against its
// count. One that ends with a page may be empty or have lost its next link.
func (t *thread) worthCounting(listed int) bool {
	return t.asked || t.counts != nil || listed%ghapi.PageSize == 0
}
