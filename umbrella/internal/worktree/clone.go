package worktree

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/gitcmd"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

// CheckOut makes the sandbox a clone at a commit, with the submodules that the tree has
// checked out. As under git bisect, untracked files stay, so a new test reaches old code.
func (s *Sandbox) CheckOut(id string, installs bool) {
	if !s.source.Fail(s.source.cloneAt(s.Root, id)) {
		s.relocateFiles(s.files, s.naming())
		s.Fill(s.source.Untracked(), installs)
	}
}

func (t Tree) cloneAt(dir, id string) error {
	steps := [][]string{{"checkout", "--quiet", "--force", "--detach", id}, {"clean", "-ffdxq"}, {"rev-list", "--quiet", "--objects", "--no-walk", id}}
	if !store.Exists(dir, ".git") {
		noPush := "remote.origin.pushurl=" + os.DevNull
		steps = slices.Insert(steps, 0, []string{"clone", "--quiet", "--shared", "--no-checkout", "--template=", "--config", noPush, "--", t.Root, dir})
	}
	git := gitcmd.Git{Dir: dir, Env: []string{"GIT_ALLOW_PROTOCOL=file"}}
	for _, args := range steps {
		if _, err := git.Output(t.Ctx, args...); err != nil {
			return cmp.Or(t.explainPartial(id), err)
		}
	}
	if !store.Exists(dir, ".gitmodules") {
		return nil
	}
	for entry := range strings.SplitSeq(t.Git("ls-tree", "-r", "-d", "-z", id), "\x00") {
		link, isSubmodule := strings.CutPrefix(entry, "160000 commit ")
		if commit, name, _ := strings.Cut(link, "\t"); isSubmodule && store.Exists(t.Root, name, ".git") {
			if err := (Tree{Runner: t.Runner, Root: t.Path(name)}).cloneAt(filepath.Join(dir, name), commit); err != nil {
				return fmt.Errorf("check out %.7s of the submodule %s, which may need a git fetch: %w", commit, escape.Line(name), err)
			}
		}
	}
	return nil
}

// explainPartial names the cause if a checkout failed for want of objects that were never fetched.
func (t Tree) explainPartial(id string) error {
	setting, _ := t.TryGit("config", "--get-regexp", `^remote\..*\.promisor$`, "true") // fails if there is none
	if remote, _, partial := strings.Cut(strings.TrimPrefix(setting, "remote."), ".promisor"); partial {
		return fmt.Errorf("this is a partial (blobless or treeless) clone, which lacks files of %.7s: "+
			`fetch them with "git fetch --refetch --no-filter %s", or use a full clone`, id, escape.Line(remote))
	}
	return nil
}
