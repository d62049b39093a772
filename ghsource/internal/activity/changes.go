package activity

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
	"github.com/whackamole/whackamole/internal/patch"
	"github.com/whackamole/whackamole/internal/text"
)

// readChanges finds the commits and files of pull requests, and the files and
// lines of commits. Only a candidate gets a request of its own.
func (r *read) readChanges() {
	r.readOldMerges()
	wanted := r.readReferencedCommits()
	pulls := r.threadsThat(func(t *thread) bool { return t.Kind == churn.Pull })
	for _, t := range r.linkPulls(pulls) {
		wanted = append(wanted, t.Commits...)
	}
	r.readCommitFiles(wanted)
	for _, t := range pulls {
		if len(t.Files) == 0 {
			t.Files, t.Renames = r.changesOf(t.Commits)
		}
	}
}

// readReferencedCommits adds the commits that the query names, and returns the
// whole SHAs of those that were at hand already.
func (r *read) readReferencedCommits() (held []string) {
	all := slices.AppendSeq(slices.Collect(maps.Keys(r.known)), maps.Keys(r.commits))
	slices.Sort(all)
	unread := map[string]bool{}
	for _, ref := range r.q.Refs {
		sha := strings.ToLower(ref.SHA)
		switch at, _ := slices.BinarySearch(all, sha); {
		case !text.IsSHA(sha):
		case at < len(all) && strings.HasPrefix(all[at], sha):
			held = append(append(held, all[at]), cmp.Or(r.commits[all[at]], &churn.Item{}).Commits...)
		default:
			unread[sha] = true
		}
	}
	each(r, "reading commits", slices.Sorted(maps.Keys(unread)), func(sha string) { r.failed(r.readCommit(sha), "the text", churn.Ref{SHA: sha}) })
	return held
}

func (r *read) readCommit(sha string) error {
	detail, err := confirmed(func() (github.RepositoryCommit, error) { return r.commitDetail(sha) })
	if err != nil && !noSuchCommit(err) {
		return err
	}
	c := commitOf(detail)
	if !strings.HasPrefix(c.SHA, sha) || !text.IsSHA(c.SHA) { // none, or a branch or tag whose name looks like a SHA
		return nil
	}
	if counts, err := r.mayCount(c); err != nil || !counts {
		return err
	}
	r.setChanges(c, detail.Files)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.commits[c.SHA] = c
	return nil
}

// mayCount reports whether a commit that the window's walk did not meet may be
// given with its committer time. GitHub also serves commits that never landed,
// and such a one must not pass for a fix in the window.
func (r *read) mayCount(c *churn.Item) (bool, error) {
	if !r.q.Window.IsZero() {
		return !r.q.Window.Contains(committed(c)), nil
	}
	comparison, err := ghapi.Get[github.CommitsComparison](r.ctx, r.api, r.path("compare/"+ghapi.EscapePath(cmp.Or(r.branch, "HEAD"))+"..."+c.SHA+"?per_page=1"))
	if !ghapi.Missing(err) {
		return err == nil && comparison.GetTotalCommits() == 0, err
	}
	// That is also the answer for two commits with no common ancestor.
	query := url.Values{"since": {committed(c).Add(-time.Second).Format(time.RFC3339)}, "until": {committed(c).Add(time.Second).Format(time.RFC3339)}}
	if r.branch != "" {
		query.Set("sha", r.branch)
	}
	listed, err := ghapi.List[struct{ SHA string }](r.ctx, r.api, r.path("commits?"+query.Encode()))
	return slices.Contains(listed, struct{ SHA string }{c.SHA}), err
}

// readCommitFiles reads the files of the candidates and of wanted. As in a
// checkout, a merge has the files of the commits that it brought in, unless its
// own lines are wanted.
func (r *read) readCommitFiles(wanted []string) {
	wantsLines := func(it *churn.Item) bool { return r.q.Lines != nil && r.q.Lines(*it) }
	for _, sha := range slices.Sorted(maps.Keys(r.commits)) {
		if it := r.commits[sha]; r.isCandidate(*it) || wantsLines(it) {
			wanted = append(append(wanted, sha), it.Commits...)
		}
	}
	slices.Sort(wanted)
	each(r, "reading commits", slices.DeleteFunc(slices.Compact(wanted), func(sha string) bool {
		it := r.commits[sha]
		return it == nil || len(it.Files) > 0 || len(it.Parents) > 1 && !wantsLines(it)
	}), func(sha string) {
		if detail, err := r.commitDetail(sha); !r.failed(err, "files", churn.Ref{SHA: sha}) {
			r.setChanges(r.commits[sha], detail.Files)
		}
	})
	inherited := map[*churn.Item][]string{} // set apart, so that one merge never inherits through another
	for _, it := range r.commits {
		if len(it.Files) == 0 {
			inherited[it], _ = r.changesOf(it.Commits)
		}
	}
	for it, files := range inherited {
		it.Files = files
	}
}

// changesOf returns the files and renames of some commits, each once.
func (r *read) changesOf(commits []string) (files []string, renames []churn.Rename) {
	seen := map[churn.Rename]bool{}
	for _, sha := range commits {
		c := cmp.Or(r.commit(sha), &churn.Item{})
		files = append(files, c.Files...)
		for _, moved := range c.Renames {
			if !seen[moved] {
				seen[moved], renames = true, append(renames, moved)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files), renames
}

// commitDetail returns a commit with all its files. It is asked for only once,
// if there is a cache and sha is whole.
func (r *read) commitDetail(sha string) (github.RepositoryCommit, error) {
	key := "commit/1 " + r.repo + " "
	if held, ok := ghapi.Recall[github.RepositoryCommit](r.api, key+sha); ok {
		return held, nil
	}
	var detail github.RepositoryCommit
	err := ghapi.Pages(r.ctx, r.api, r.path("commits/"+sha), func(page github.RepositoryCommit) bool {
		if detail.Files = append(detail.Files, page.Files...); detail.SHA == nil {
			detail = page
		}
		return true
	})
	if err != nil {
		return github.RepositoryCommit{}, err
	}
	ghapi.Remember(r.api, key+detail.GetSHA(), detail)
	return detail, nil
}

// maxFiles is GitHub's cap on one pull request or commit.
const maxFiles = 3000

func (r *read) setFiles(it *churn.Item, files []*github.CommitFile) {
	for _, f := range files {
		it.Files = append(it.Files, f.GetFilename())
		if f.GetStatus() == "renamed" && f.GetPreviousFilename() != "" {
			it.Renames = append(it.Renames, churn.Rename{From: f.GetPreviousFilename(), To: f.GetFilename()})
		}
	}
	if len(files) >= maxFiles {
		r.addGap(churn.Gap{What: "files", Why: fmt.Sprintf("GitHub lists only the first %d", maxFiles), Permanent: true}, it.Ref())
	}
}

// setChanges keeps the lines even if they are not asked for: asking later would cost another request.
func (r *read) setChanges(it *churn.Item, files []*github.CommitFile) {
	r.setFiles(it, files)
	for _, f := range files {
		// A patch that GitHub has cut short is, like one that it leaves out, too large to be evidence.
		if hunks, err := patch.FileHunks(f.GetFilename(), f.GetPatch()); err == nil {
			it.Hunks = append(it.Hunks, hunks...)
		}
	}
	if !r.q.Context {
		it.Hunks = patch.WithoutContext(it.Hunks)
	}
}
