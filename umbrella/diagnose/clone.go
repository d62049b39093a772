package diagnose

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/gitcmd"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

// A Commit is one revision of the repository.
type Commit struct {
	SHA   string `json:"id"`
	Title string `json:"title"`

	_ [0]func()
}

func (c Commit) label() string { return fmt.Sprintf("%.7s %s", c.SHA, escape.Line(c.Title)) }

func findRepository(ctx context.Context, dir string) (worktree.Tree, error) {
	tree, err := worktree.Find(ctx, dir)
	if err == nil && !tree.InGit {
		err = fmt.Errorf("%s is not in a git work tree", tree.Root)
	}
	return tree, err
}

func findCommit(ctx context.Context, tree worktree.Tree, revision string) (Commit, error) {
	git := gitcmd.Git{Dir: tree.Root}
	id, err := git.Output(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if gitcmd.Status(err) > 0 {
		return Commit{}, fmt.Errorf("%q names no commit of this repository", revision)
	} else if err != nil {
		return Commit{}, err
	}
	id = strings.TrimSpace(id)
	title, err := git.Output(ctx, "log", "-1", "--no-show-signature", "--format=%s", id, "--")
	return Commit{SHA: id, Title: strings.TrimSpace(title)}, err
}

// checkOut returns the command, ready to run at a commit. As under git bisect,
// untracked files stay, so a new test reaches old code. A failed set-up is a [startError].
func (o Options) checkOut(ctx context.Context, source worktree.Tree, box *worktree.Sandbox, id string, command []string) (*trial.Command, error) {
	if err := cloneAt(ctx, source.Root, box.Root, id); err != nil {
		return nil, err
	}
	untracked, err := source.Untracked(ctx)
	if err != nil {
		return nil, err
	}
	if err := box.Fill(ctx, untracked, o.Setup != ""); err != nil {
		return nil, err
	}
	cmd := box.Command(o.command(command, ""))
	if _, err := os.Stat(cmd.Dir); err != nil {
		return nil, startError(fmt.Sprintf("%s does not exist at %.7s", source.Prefix, id))
	}
	if o.Setup == "" {
		return cmd, nil
	}
	outcome, err := box.Command(&trial.Command{Args: []string{o.Setup}, Env: o.Env}).Run(ctx)
	if err == nil && !outcome.Passed() {
		err = startError(fmt.Sprintf("the set-up failed at %.7s (%s)", id, outcome.Summary()))
	}
	return cmd, err
}

// cloneAt makes dir a clean checkout of a commit, with the submodules that source has checked out.
func cloneAt(ctx context.Context, source, dir, id string) error {
	steps := [][]string{{"checkout", "--quiet", "--force", "--detach", id}, {"clean", "-ffdxq"}, {"rev-list", "--quiet", "--objects", "--no-walk", id}}
	if !store.Exists(filepath.Join(dir, ".git")) {
		noPush := "remote.origin.pushurl=" + os.DevNull
		steps = slices.Insert(steps, 0, []string{"clone", "--quiet", "--shared", "--no-checkout", "--template=", "--config", noPush, "--", source, dir})
	}
	git := gitcmd.Git{Dir: dir, Env: []string{"GIT_ALLOW_PROTOCOL=file"}}
	for _, args := range steps {
		if _, err := git.Output(ctx, args...); err != nil {
			return explainPartial(ctx, source, id, err)
		}
	}
	if !store.Exists(filepath.Join(dir, ".gitmodules")) {
		return nil
	}
	listing, err := git.Output(ctx, "ls-tree", "-r", "-d", "-z", id)
	for entry := range strings.SplitSeq(listing, "\x00") {
		link, isSubmodule := strings.CutPrefix(entry, "160000 commit ")
		commit, name, _ := strings.Cut(link, "\t")
		if isSubmodule && err == nil && store.Exists(filepath.Join(source, name, ".git")) {
			if err = cloneAt(ctx, filepath.Join(source, name), filepath.Join(dir, name), commit); err != nil {
				err = fmt.Errorf("check out %.7s of the submodule %s, which may need a git fetch: %w", commit, escape.Line(name), err)
			}
		}
	}
	return err
}

// explainPartial names the cause if a checkout failed for want of objects that were never fetched.
func explainPartial(ctx context.Context, source, id string, err error) error {
	setting, _ := gitcmd.Git{Dir: source}.Output(ctx, "config", "--get-regexp", `^remote\..*\.promisor$`, "true") // fails if there is none
	remote, _, partial := strings.Cut(strings.TrimPrefix(setting, "remote."), ".promisor")
	if !partial || ctx.Err() != nil {
		return err
	}
	return fmt.Errorf("this is a partial (blobless or treeless) clone, which lacks files of %.7s: "+
		`fetch them with "git fetch --refetch --no-filter %s", or use a full clone`, id, escape.Line(remote))
}
