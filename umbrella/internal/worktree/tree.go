// Package worktree looks at the files of a user's project. It never changes
// them, nor the repository that holds them.
package worktree

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/gitcmd"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

// A Tree is a git work tree, or a plain folder. Paths in it use slashes and are
// relative to Root.
type Tree struct {
	Root string
	// Prefix is where in the tree the user works: "" or a path ending in a slash.
	Prefix string
	InGit  bool
}

// Find returns the tree around dir.
func Find(ctx context.Context, dir string) (Tree, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Tree{}, err
	}
	git := gitcmd.Git{Dir: dir}
	out, err := git.Output(ctx, "rev-parse", "--show-toplevel", "--show-prefix")
	if gitcmd.Status(err) > 0 || errors.Is(err, exec.ErrNotFound) {
		_, err := os.Stat(dir)
		return Tree{Root: dir}, err
	} else if err != nil {
		return Tree{}, err
	}
	root, prefix, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	if prefix != "" {
		// Git sees nothing in a folder that it ignores.
		if seen, err := git.Output(ctx, "ls-files", "-co", "--exclude-standard"); err != nil || seen == "" {
			return Tree{Root: dir}, err
		}
	}
	return Tree{Root: filepath.FromSlash(root), Prefix: prefix, InGit: true}, nil
}

// Path returns where a file of the tree is on disk.
func (t Tree) Path(name string) string { return filepath.Join(t.Root, filepath.FromSlash(name)) }

// Files lists, in order, the files and links that exist and that git does not ignore.
func (t Tree) Files(ctx context.Context) ([]string, error) {
	if !t.InGit {
		return t.walk(ctx)
	}
	listed, err := t.list(ctx, "--cached", "--others")
	if err != nil {
		return nil, err
	}
	var files []string
	for _, name := range listed {
		info, err := os.Lstat(t.Path(name))
		switch {
		case err != nil: // deleted
		case info.IsDir(): // a submodule
			_, err := os.Lstat(t.Path(name + "/.git"))
			inner, err := Tree{Root: t.Path(name), InGit: err == nil}.Files(ctx)
			if err != nil {
				return nil, err
			}
			for _, file := range inner {
				files = append(files, path.Join(name, file))
			}
		case isContent(info.Mode()):
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// Untracked lists the files that git neither tracks nor ignores.
func (t Tree) Untracked(ctx context.Context) ([]string, error) {
	if !t.InGit {
		return nil, nil
	}
	return t.list(ctx, "--others")
}

func (t Tree) list(ctx context.Context, flags ...string) ([]string, error) {
	out, err := gitcmd.Git{Dir: t.Root}.Output(ctx, append([]string{"ls-files", "-z", "--exclude-standard"}, flags...)...)
	return slices.DeleteFunc(strings.Split(out, "\x00"), func(name string) bool {
		return name == "" || strings.Contains("/"+name, "/"+store.Dir+"/")
	}), err
}

// notCode names the folders that are left out where there is no git to ask.
var notCode = []string{store.Dir, ".git", ".hg", ".svn", ".cache", ".venv", ".pytest_cache", "__pycache__", "node_modules"}

func (t Tree) walk(ctx context.Context) ([]string, error) {
	var files []string
	err := fs.WalkDir(os.DirFS(t.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(notCode, entry.Name()):
			return fs.SkipDir
		case isContent(entry.Type()):
			files = append(files, name)
		}
		return ctx.Err()
	})
	slices.Sort(files)
	return files, err
}

func isContent(mode fs.FileMode) bool { return mode.IsRegular() || mode&fs.ModeSymlink != 0 }

// A Snapshot maps each file to git's name for its content. It depends on the
// content alone, so staging or committing leaves it as it is.
type Snapshot map[string]string

// Snapshot reads every file of the tree.
func (t Tree) Snapshot(ctx context.Context) (Snapshot, error) {
	files, err := t.Files(ctx)
	if err != nil {
		return nil, err
	}
	snapshot := make(Snapshot, len(files))
	for _, name := range files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if id, err := blobID(t.Path(name)); err == nil {
			snapshot[name] = id
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return snapshot, nil
}

// open returns a file's content as git stores it: for a link, its target.
func open(path string) (io.ReadCloser, int64, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, 0, err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		return io.NopCloser(strings.NewReader(target)), int64(len(target)), err
	}
	f, err := os.Open(path)
	return f, info.Size(), err
}

func blobID(path string) (string, error) {
	r, size, err := open(path)
	if err != nil {
		return "", err
	}
	defer r.Close()
	hash := sha1.New()
	hash.Write(fmt.Appendf(nil, "blob %d\x00", size))
	_, err = io.Copy(hash, r)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Only returns the part of s whose paths keep accepts.
func (s Snapshot) Only(keep func(name string) bool) Snapshot {
	part := maps.Clone(s)
	maps.DeleteFunc(part, func(name, _ string) bool { return !keep(name) })
	return part
}

// Digest is equal for equal snapshots.
func (s Snapshot) Digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(s)) {
		hash.Write([]byte(name + "\x00" + s[name] + "\x00"))
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// Changed lists, in order, the files that were added, edited or removed between two snapshots.
func Changed(before, after Snapshot) []string {
	var names []string
	for name, id := range after {
		if before[name] != id {
			names = append(names, name)
		}
	}
	for name := range before {
		if after[name] == "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
