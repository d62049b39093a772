package activity

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
	"github.com/whackamole/whackamole/internal/landing"
	"github.com/whackamole/whackamole/internal/text"
)

// GitHub's caps on one pull request or commit.
const (
	maxFiles       = 3000
	maxPullCommits = 250
)

// squashSubject matches the number that GitHub puts after a squashed subject.
var squashSubject = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\(#\d+\)$`) })

func (t *thread) mergeSHA() string {
	if t.pull == nil || t.Repo != "" || !text.IsSHA(t.pull.mergeSHA) {
		return ""
	}
	return t.pull.mergeSHA
}

// readOldMerges adds the commits of the pull requests that were asked for by
// reference, and that merged into the default branch outside the window.
func (r *read) readOldMerges(ctx context.Context) error {
	old := r.sortedThreads(func(t *thread) bool {
		return t.asked && t.mergeSHA() != "" && t.pull.base == r.branch && r.commit(t.mergeSHA()) == nil
	})
	return each(ctx, r, "reading pull requests", old, func(ctx context.Context, t *thread) error {
		err := r.readLanded(ctx, t.mergeSHA(), "commits", func(tip landing.Commit) churn.Window {
			return churn.Window{Start: tip.Committed.Add(-clockSlack), End: tip.Committed}
		})
		return r.gaps.absorb(err, "commits", t.Ref())
	})
}

// linkCommits gives each merged pull request the commits that it landed, as far
// as the commit graph shows them. Merges holds every pull request's merge commit.
func (r *read) linkCommits(pulls []*thread, merges map[string]bool) {
	for _, t := range pulls {
		sha := t.mergeSHA()
		if sha == "" {
			continue
		}
		t.Commits = []string{sha}
		switch tip := r.commit(sha); {
		case tip == nil:
		case len(tip.Parents) > 1:
			// A release that brings in other pull requests does not own their commits.
			t.Commits = append(slices.DeleteFunc(slices.Clone(tip.Commits), func(sha string) bool { return merges[sha] }), sha)
		case !squashSubject().MatchString(tip.Title):
			t.Commits = append(r.rebasedWith(tip, merges), sha)
		}
	}
}

// rebasedWith returns the commits below tip that the same rebase landed, oldest
// first. GitHub gives them all the time of the merge as their committer time.
func (r *read) rebasedWith(tip *churn.Item, merges map[string]bool) []string {
	var below []string
	merged, _ := tip.First(churn.Committed)
	for c := r.commit(firstParent(tip)); c != nil && len(below) < maxPullCommits; c = r.commit(firstParent(c)) {
		at, _ := c.First(churn.Committed)
		if !unowned(c, merges) || merged.Sub(at).Abs() > clockSlack {
			break
		}
		below = append(below, c.SHA)
	}
	slices.Reverse(below)
	return below
}

// unowned reports a commit that shows no sign of ending a pull request.
func unowned(c *churn.Item, merges map[string]bool) bool {
	return c != nil && !merges[c.SHA] && len(c.Parents) <= 1 && !squashSubject().MatchString(c.Title)
}

// settleNeighbours asks about the rebased pull requests that are based on a commit of
// no other. A tool that lands commits one by one gives each a time of its own.
func (r *read) settleNeighbours(ctx context.Context, pulls []*thread, merges map[string]bool) error {
	doubtful := slices.DeleteFunc(slices.Clone(pulls), func(t *thread) bool {
		tip := r.commit(t.mergeSHA())
		if tip == nil || len(tip.Parents) > 1 || squashSubject().MatchString(tip.Title) || r.needsOwnCommits(t, merges) {
			return true
		}
		return !unowned(r.commit(firstParent(r.commit(t.Commits[0]))), merges)
	})
	return each(ctx, r, "reading pull requests", doubtful, func(ctx context.Context, t *thread) error {
		listed, err := ghapi.List[*github.RepositoryCommit](ctx, r.api, t.path("pulls", "/commits"))
		for range len(listed) - len(t.Commits) {
			below := r.commit(firstParent(r.commit(t.Commits[0])))
			// A rebase changes the SHA, and keeps the subject and the author's time.
			isOwn := func(own *github.RepositoryCommit) bool {
				c := commitOf(own)
				return c.SHA == below.SHA || c.Title == below.Title && c.Authored.Equal(below.Authored)
			}
			if !unowned(below, merges) || !slices.ContainsFunc(listed, isOwn) {
				break
			}
			t.Commits = slices.Insert(t.Commits, 0, below.SHA)
		}
		return r.gaps.absorb(err, "commits", t.Ref())
	})
}

// needsOwnCommits reports whether only the pull request's own list can name its
// commits: it is asked for and has not landed, or it was pushed to the branch as
// it was, on top of a commit that may be its own as well.
func (r *read) needsOwnCommits(t *thread, merges map[string]bool) bool {
	tip := r.commit(t.mergeSHA())
	if tip == nil {
		return t.asked && t.Repo == ""
	}
	if t.pull.headSHA != tip.SHA || len(tip.Parents) > 1 || squashSubject().MatchString(tip.Title) {
		return false
	}
	parent := r.commit(firstParent(tip))
	return parent != nil && !merges[parent.SHA]
}

func (r *read) readOwnCommits(ctx context.Context, t *thread) error {
	listed, err := ghapi.List[*github.RepositoryCommit](ctx, r.api, t.path("pulls", "/commits"))
	if len(listed) >= maxPullCommits {
		r.gaps.add(churn.Gap{What: "commits", Why: fmt.Sprintf("GitHub lists only %d for a pull request", maxPullCommits), Permanent: true}, t.Ref())
	}
	if err == nil && len(listed) == 0 {
		err = r.doubtEmpty(ctx, t, "commits", (*github.PullRequest).GetCommits)
	}
	if err != nil {
		return r.gaps.absorb(err, "commits", t.Ref())
	}
	merge := t.mergeSHA()
	t.Commits = nil
	for _, c := range listed {
		if sha := c.GetSHA(); text.IsSHA(sha) && sha != merge {
			t.Commits = append(t.Commits, sha)
		}
	}
	if merge != "" {
		t.Commits = append(t.Commits, merge)
	}
	return nil
}

func (r *read) readOwnFiles(ctx context.Context, t *thread) error {
	files, err := ghapi.List[*github.CommitFile](ctx, r.api, t.path("pulls", "/files"))
	if err == nil && len(files) == 0 {
		err = r.doubtEmpty(ctx, t, "files", (*github.PullRequest).GetChangedFiles)
	}
	r.setFiles(&t.Item, slices.DeleteFunc(files, func(f *github.CommitFile) bool { return f.GetFilename() == "" }))
	return r.gaps.absorb(err, "files", t.Ref())
}

// doubtEmpty makes a gap of an empty list of which the pull request counts some.
func (r *read) doubtEmpty(ctx context.Context, t *thread, what string, count func(*github.PullRequest) int) error {
	p, err := ghapi.Get[*github.PullRequest](ctx, r.api, t.path("pulls", ""))
	if err == nil && count(p) > 0 {
		r.gaps.add(shortList(what), t.Ref())
	}
	return err
}

// inheritFiles gives it the files of its commits.
func (r *read) inheritFiles(it *churn.Item) {
	for _, sha := range it.Commits {
		if c := r.commit(sha); c != nil {
			it.Files = append(it.Files, c.Files...)
			if it.Kind == churn.Pull {
				it.Renames = append(it.Renames, c.Renames...)
			}
		}
	}
	slices.Sort(it.Files)
	it.Files = slices.Compact(it.Files)
	seen := map[churn.Rename]bool{}
	it.Renames = slices.DeleteFunc(it.Renames, func(moved churn.Rename) bool {
		repeated := seen[moved]
		seen[moved] = true
		return repeated
	})
}
