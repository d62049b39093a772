package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/atomicfile"
	"github.com/whackamole/whackamole/internal/gitcmd"
)

// Limits on the copies that an archive holds of files that git does not.
const (
	maxArchivedFile = 8 << 20
	maxArchive      = 256 << 20
)

// An Archive remembers earlier states of a tree, in a folder of its own. It
// copies only the files that differ from the last commit.
type Archive struct {
	Tree Tree
	Dir  string
}

// Save remembers s, which is the tree's present state, under its digest.
func (a Archive) Save(ctx context.Context, s Snapshot) error {
	if err := os.MkdirAll(a.Dir, 0o777); err != nil {
		return err
	}
	// Untracked files may hold secrets, and their copies must not get committed.
	if err := atomicfile.WriteBytes(filepath.Join(a.Dir, ".gitignore"), 0o666, []byte("*\n")); err != nil {
		return err
	}
	committed := map[string]bool{}
	if a.Tree.InGit {
		listing, _ := gitcmd.Git{Dir: a.Tree.Root}.Output(ctx, "ls-tree", "-r", "HEAD") // there may be no commit yet
		for line := range strings.Lines(listing) {
			if fields := strings.Fields(line); len(fields) > 2 {
				committed[fields[2]] = true
			}
		}
	}
	room := int64(maxArchive)
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if committed[s[name]] {
			continue
		}
		size, err := a.keep(name, s[name], min(room, maxArchivedFile))
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		room -= size
	}
	manifest, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(a.Dir, s.Digest()+".json"), 0o666, manifest)
}

func (a Archive) keep(name, id string, limit int64) (int64, error) {
	r, size, err := open(a.Tree.Path(name))
	if err != nil {
		return 0, err
	}
	defer r.Close()
	if _, err := os.Stat(filepath.Join(a.Dir, id)); err == nil || size > limit {
		return 0, nil
	}
	return size, atomicfile.Write(filepath.Join(a.Dir, id), 0o600, func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	})
}

// Load returns the snapshot that was saved with this digest.
func (a Archive) Load(digest string) (Snapshot, error) {
	path := filepath.Join(a.Dir, filepath.Base(digest)+".json")
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var s Snapshot
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	for name, id := range s {
		if !filepath.IsLocal(name) || id == "" || strings.Trim(id, "0123456789abcdef") != "" {
			return nil, fmt.Errorf("read %s: the entry for %q is damaged", path, name)
		}
	}
	return s, nil
}

// Content returns what a file holds in a saved or the present snapshot.
func (a Archive) Content(ctx context.Context, s Snapshot, name string) (string, error) {
	if s[name] == "" {
		return "", nil
	}
	if data, err := os.ReadFile(filepath.Join(a.Dir, s[name])); err == nil {
		return string(data), nil
	}
	if id, _ := blobID(a.Tree.Path(name)); id == s[name] {
		r, _, err := open(a.Tree.Path(name))
		if err != nil {
			return "", err
		}
		defer r.Close()
		data, err := io.ReadAll(r)
		return string(data), err
	}
	content, err := gitcmd.Git{Dir: a.Tree.Root}.Output(ctx, "cat-file", "blob", s[name])
	if err != nil {
		return "", fmt.Errorf("the earlier content of %s was not kept: %w", name, err)
	}
	return content, nil
}

// Revert gives these files, in a copy of the tree, the content of a saved snapshot.
func (a Archive) Revert(ctx context.Context, copyDir string, s Snapshot, names []string) error {
	root, err := os.OpenRoot(copyDir) // a link must not lead a write out of the copy
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // nothing is buffered
	for _, name := range names {
		mode := fs.FileMode(0o777)
		if info, err := root.Lstat(name); err == nil {
			mode = info.Mode().Perm()
		}
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		if s[name] == "" {
			continue
		}
		content, err := a.Content(ctx, s, name)
		if err != nil {
			return err
		}
		if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o777), root.WriteFile(name, []byte(content), mode)); err != nil {
			return err
		}
	}
	return nil
}
