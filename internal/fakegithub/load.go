package fakegithub

import (
	"archive/zip"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/gitcmd"
)

// Add loads a history, and replaces items of the same number. A commit that the
// repository lacks becomes the head of the default branch, in order of time, on
// top of the last head unless it names its parents.
//
// A merged pull request's merge commit is the newest of its Commits that is on
// the default branch. Every second comment on a pull request is a review comment.
// Load git first: a pull request without Files then gets those of its commits.
func (r *Repo) Add(items ...churn.Item) {
	r.server.Do(func() {
		commits := slices.DeleteFunc(slices.Clone(items), func(it churn.Item) bool { return it.Kind != churn.Commit })
		slices.SortStableFunc(commits, func(a, b churn.Item) int { return a.Events[0].At.Compare(b.Events[0].At) })
		for _, it := range commits {
			if r.Commits[it.SHA] == nil {
				r.addCommit(it)
			}
		}
		age := map[string]int{}
		for i, sha := range r.log(r.Head, time.Time{}) {
			age[sha] = i + 1
		}
		for _, it := range items {
			issue := &Issue{Number: it.Number, Title: it.Title, Body: it.Body, Author: it.Author, Labels: it.Labels, Events: slices.Clone(it.Events)}
			if it.Kind == churn.Pull {
				r.makePull(issue, it, age)
			}
			if it.Kind != churn.Commit {
				r.addIssue(issue)
			}
		}
	})
}

func (r *Repo) addCommit(it churn.Item) {
	at := it.Events[0].At
	commit := &Commit{
		SHA: it.SHA, Message: strings.TrimSpace(it.Title + "\n\n" + it.Body), Author: it.Author,
		Parents: it.Parents, Authored: cmp.Or(it.Authored, at), Committed: at, Files: filesOf(it),
	}
	if len(commit.Parents) == 0 && r.Head != "" {
		commit.Parents = []string{r.Head}
	}
	r.Commits[it.SHA], r.Head = commit, it.SHA
}

func filesOf(it churn.Item) []File {
	return mapped(it.Files, func(name string) File { return File{Name: name} })
}

// makePull makes issue a pull request. Age counts the default branch's commits from 1, its head.
func (r *Repo) makePull(issue *Issue, it churn.Item, age map[string]int) {
	pull := &Pull{Files: filesOf(it), Commits: slices.Clone(it.Commits)}
	issue.Pull, issue.Events = pull, nil
	comments := 0
	for _, e := range it.Events {
		if e.Type == churn.Commented {
			if comments++; comments%2 == 0 {
				pull.ReviewComments = append(pull.ReviewComments, e)
				continue
			}
		}
		issue.Events = append(issue.Events, e)
	}
	slices.SortStableFunc(pull.Commits, func(a, b string) int { return age[b] - age[a] })
	for _, sha := range pull.Commits {
		if issue.mergedAt() != nil && (age[sha] > 0 || pull.MergeSHA == "") {
			pull.MergeSHA = sha
		}
		if commit := r.Commits[sha]; commit != nil && len(it.Files) == 0 {
			for _, file := range commit.Files {
				if !slices.ContainsFunc(pull.Files, func(f File) bool { return f.Name == file.Name }) {
					pull.Files = append(pull.Files, file)
				}
			}
		}
	}
	merge := r.Commits[pull.MergeSHA]
	switch {
	case merge != nil && len(merge.Parents) > 1:
		pull.Commits = r.between(merge.Parents[0], merge.Parents[1])
	case len(pull.Commits) == 1 && merge != nil:
		pull.HeadSHA = fmt.Sprintf("feed%036d", it.Number) // squashed from a commit that is gone
	}
}

// LoadGit takes the commits and tags of the git repository in dir, and its HEAD
// and that commit's files as the default branch. For a large repository, an argument
// of git log such as "--since=2026-01-01" selects commits, and leaves out the files.
func (r *Repo) LoadGit(dir string, selection ...string) {
	t := r.server.t
	t.Helper()
	git := func(args ...string) string {
		out, err := gitcmd.Git{Dir: dir}.Output(t.Context(), args...)
		require.NoError(t, err)
		return out
	}
	const fields = 7
	log := strings.Split(git("log", cmp.Or(append(selection, "--all")...), "-p", "-M", "--diff-merges=first-parent", "--no-color", "--no-ext-diff",
		"--format=%x00%H%x00%P%x00%an%x00%at%x00%ct%x00%B%x00"), "\x00")

	r.server.Do(func() {
		if r.Head = strings.TrimSpace(git("rev-parse", "HEAD")); selection == nil {
			tree := git("archive", "--format=zip", "HEAD")
			files, err := zip.NewReader(strings.NewReader(tree), int64(len(tree)))
			require.NoError(t, err)
			r.Files = files
		}
		for field := range slices.Chunk(log[1:], fields) {
			changed, _, err := gitdiff.Parse(strings.NewReader(field[6]))
			require.NoError(t, err)
			r.Commits[field[0]] = &Commit{
				SHA: field[0], Parents: strings.Fields(field[1]), Author: field[2], Authored: unix(field[3]), Committed: unix(field[4]),
				Message: strings.TrimRight(field[5], "\n"), Files: mapped(changed, fileOf),
			}
		}
		for line := range strings.Lines(git("for-each-ref", "--format=%(refname:strip=2) %(objectname) %(*objectname)", "refs/tags")) {
			field := strings.Fields(line)
			r.Tags[field[0]] = field[len(field)-1]
		}
	})
}

func unix(seconds string) time.Time {
	n, _ := strconv.ParseInt(seconds, 10, 64)
	return time.Unix(n, 0).UTC()
}

func fileOf(f *gitdiff.File) File {
	patch := strings.Join(mapped(f.TextFragments, (*gitdiff.TextFragment).String), "")
	file := File{Name: cmp.Or(f.NewName, f.OldName), Patch: strings.TrimSuffix(patch, "\n")}
	switch {
	case f.IsNew:
		file.Status = "added"
	case f.IsDelete:
		file.Status = "removed"
	case f.IsRename:
		file.Previous = f.OldName
	}
	return file
}
