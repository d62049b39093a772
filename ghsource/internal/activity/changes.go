package activity

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
	"github.com/whackamole/whackamole/internal/patch"
)

// readChanges finds the commits and files of pull requests, and the files and
// lines of commits. Only a candidate gets a request of its own.
func (r *read) readChanges(ctx context.Context) error {
	if err := r.readOldMerges(ctx); err != nil {
		return err
	}
	wanted, err := r.readAskedCommits(ctx)
	if err != nil {
		return err
	}
	pulls := r.sortedThreads(func(t *thread) bool { return t.Kind == churn.Pull })
	merges := map[string]bool{}
	for _, t := range pulls {
		merges[t.mergeSHA()] = true
	}
	r.linkCommits(pulls, merges)
	candidates := slices.DeleteFunc(slices.Clone(pulls), func(t *thread) bool { return !t.asked && !r.isCandidate(t.Item) })
	err = each(ctx, r, "reading pull requests", candidates, func(ctx context.Context, t *thread) error {
		if r.needsOwnCommits(t, merges) {
			if err := r.readOwnCommits(ctx, t); err != nil {
				return err
			}
		}
		if r.commit(t.mergeSHA()) == nil {
			return r.readOwnFiles(ctx, t)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := r.settleNeighbours(ctx, candidates, merges); err != nil {
		return err
	}
	for _, t := range candidates {
		wanted = append(wanted, t.Commits...)
	}
	if err := r.readCommitFiles(ctx, wanted); err != nil {
		return err
	}
	for _, t := range pulls {
		if len(t.Files) == 0 {
			r.inheritFiles(&t.Item)
		}
	}
	return nil
}

func (r *read) wantsLines(it *churn.Item) bool { return r.q.Lines != nil && r.q.Lines(*it) }

// readCommitFiles reads the files of the candidates and of wanted. As in a
// checkout, a merge has the files of the commits that it brought in, unless its
// own lines are wanted.
func (r *read) readCommitFiles(ctx context.Context, wanted []string) error {
	for _, sha := range slices.Sorted(maps.Keys(r.commits)) {
		if it := r.commits[sha]; r.isCandidate(*it) || r.wantsLines(it) {
			wanted = append(append(wanted, sha), it.Commits...)
		}
	}
	slices.Sort(wanted)
	wanted = slices.DeleteFunc(slices.Compact(wanted), func(sha string) bool {
		it := r.commits[sha]
		return it == nil || len(it.Files) > 0 || len(it.Parents) > 1 && !r.wantsLines(it)
	})
	err := each(ctx, r, "reading commits", wanted, func(ctx context.Context, sha string) error {
		detail, err := r.commitDetail(ctx, sha)
		if err == nil {
			r.setChanges(r.commits[sha], detail.Files)
		}
		return r.gaps.absorb(err, "files", churn.Ref{SHA: sha})
	})
	var merges []churn.Item // set apart, so that one merge never inherits through another
	for _, it := range r.commits {
		if merge := *it; len(merge.Files) == 0 {
			r.inheritFiles(&merge)
			merges = append(merges, merge)
		}
	}
	for _, merge := range merges {
		*r.commits[merge.SHA] = merge
	}
	return err
}

// commitDetail returns a commit with all its files. It is asked for only once,
// if there is a cache and sha is whole.
func (r *read) commitDetail(ctx context.Context, sha string) (*github.RepositoryCommit, error) {
	key := "commit/1 " + r.repo + " "
	if held, ok := ghapi.Recall[*github.RepositoryCommit](r.api, key+sha); ok && held != nil {
		return held, nil
	}
	var detail *github.RepositoryCommit
	for page, err := range ghapi.Pages[*github.RepositoryCommit](ctx, r.api, r.path("commits/"+sha)) {
		switch {
		case err != nil:
			return nil, err
		case detail == nil:
			detail = page
		default:
			detail.Files = append(detail.Files, page.Files...)
		}
	}
	ghapi.Remember(r.api, key+detail.GetSHA(), detail)
	return detail, nil
}

func (r *read) setFiles(it *churn.Item, files []*github.CommitFile) {
	for _, f := range files {
		it.Files = append(it.Files, f.GetFilename())
		if f.GetStatus() == "renamed" && f.GetPreviousFilename() != "" {
			it.Renames = append(it.Renames, churn.Rename{From: f.GetPreviousFilename(), To: f.GetFilename()})
		}
	}
	if len(files) >= maxFiles {
		r.gaps.add(churn.Gap{What: "files", Why: fmt.Sprintf("GitHub lists only the first %d", maxFiles), Permanent: true}, it.Ref())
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
