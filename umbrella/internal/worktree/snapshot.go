package worktree

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/atomicfile"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/gitcmd"
	"github.com/whackamole/whackamole/internal/process"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

// A Snapshot maps each file to git's name for its content. It depends on the
// content alone, so staging or committing leaves it as it is.
type Snapshot map[string]string

// Snapshot reads every file of the tree.
func (t Tree) Snapshot() Snapshot {
	snapshot := Snapshot{}
	for _, name := range t.Files() {
		if id := t.blobID(name); id != "" {
			snapshot[name] = id
		}
	}
	return snapshot
}

func (t Tree) blobID(name string) (id string) {
	t.read(name, func(r io.Reader, size int64) error {
		hash := sha1.New()
		_, err := io.Copy(hash, io.MultiReader(strings.NewReader(fmt.Sprintf("blob %d\x00", size)), r))
		id = hex.EncodeToString(hash.Sum(nil))
		return err
	})
	return id
}

// Only returns the part of s whose paths keep accepts.
func (s Snapshot) Only(keep func(name string) bool) Snapshot {
	part := maps.Clone(s)
	maps.DeleteFunc(part, func(name, _ string) bool { return !keep(name) })
	return part
}

// Digest is equal for equal snapshots.
func (s Snapshot) Digest() string {
	var listing strings.Builder
	for _, name := range Names(s) {
		listing.WriteString(name + "\x00" + s[name] + "\x00")
	}
	return store.Digest(listing.String())
}

// Names lists, in order, the files that are in any of the snapshots.
func Names(snapshots ...Snapshot) (names []string) {
	for _, s := range snapshots {
		names = slices.AppendSeq(names, maps.Keys(s))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Changed lists, in order, the files that were added, edited or removed between two snapshots.
func Changed(before, after Snapshot) []string {
	return slices.DeleteFunc(Names(before, after), func(name string) bool { return before[name] == after[name] })
}

// Limits on the copies that an archive holds of files that git does not.
const maxArchivedFile, maxArchive = 8 << 20, 256 << 20

// An Archive remembers earlier states of a tree, in Dir below a stored folder. It
// copies only the files that differ from the last commit.
type Archive struct {
	Tree   Tree
	Folder store.Folder
	Dir    string
}

func (a Archive) path(name string) string { return a.Folder.Path(a.Dir + "/" + name) }

// Save remembers s, which is the tree's present state, and returns its digest.
func (a Archive) Save(s Snapshot) string {
	// Untracked files may hold secrets, and their copies must not get committed.
	if a.Tree.Failed() || a.Tree.Fail(a.Folder.Write(a.Dir+"/.gitignore", "*\n")) {
		return ""
	}
	listing, _ := a.Tree.TryGit("ls-tree", "-r", "HEAD") // there may be no commit yet
	committed := english.NewSet(listing)
	room := int64(maxArchive)
	for _, name := range Names(s.Only(func(name string) bool { return !committed[s[name]] && !store.Exists(a.path(s[name])) })) {
		a.Tree.read(name, func(r io.Reader, size int64) error {
			if size > min(room, maxArchivedFile) {
				return nil
			}
			room -= size
			return atomicfile.Write(a.path(s[name]), store.Private, func(w io.Writer) error {
				_, err := io.Copy(w, r)
				return err
			})
		})
	}
	manifest, _ := json.Marshal(s) // strings always encode
	a.Tree.Fail(atomicfile.WriteBytes(a.path(s.Digest()+".json"), store.Shared, manifest))
	return s.Digest()
}

// Load returns the snapshot that was saved with this digest.
func (a Archive) Load(digest string) (s Snapshot, err error) {
	path := a.path(filepath.Base(digest) + ".json")
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	sound := json.Unmarshal(data, &s) == nil
	for name, id := range s {
		sound = sound && filepath.IsLocal(name) && id != "" && strings.Trim(id, "0123456789abcdef") == ""
	}
	if !sound {
		return nil, fmt.Errorf("%s is damaged", path)
	}
	return s, nil
}

// Content returns what a file holds in a saved or the present snapshot.
func (a Archive) Content(s Snapshot, name string) (content string, err error) {
	if s[name] == "" {
		return "", nil
	} else if data, err := os.ReadFile(a.path(s[name])); err == nil {
		return string(data), nil
	}
	if a.Tree.blobID(name) == s[name] {
		a.Tree.read(name, func(r io.Reader, _ int64) error {
			data, err := io.ReadAll(r)
			content = string(data)
			return err
		})
	} else if content, err = a.Tree.TryGit("cat-file", "blob", s[name]); err != nil {
		return "", fmt.Errorf("the earlier content of %s was not kept: %w", name, err)
	}
	return content, nil
}

// Revert gives these files, in a sandbox, the content of a saved snapshot.
func (a Archive) Revert(box *Sandbox, s Snapshot, names []string) error {
	for _, name := range names {
		mode := fs.FileMode(0o777)
		content, err := a.Content(s, name)
		if info, statErr := box.files.Lstat(name); statErr == nil { // it may have gone with its folder
			mode, err = info.Mode().Perm(), cmp.Or(err, box.files.RemoveAll(name))
		}
		if err == nil && s[name] != "" {
			err = cmp.Or(box.files.MkdirAll(filepath.Dir(name), 0o777), box.files.WriteFile(name, []byte(content), mode))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Diff returns the unified diff between two sets of files, each a map from path
// to content, with so many lines of context.
func (t Tree) Diff(before, after map[string]string, context int) (string, error) {
	dir, remove, err := process.TempDir()
	if err != nil {
		return "", err
	}
	defer remove()
	for side, files := range map[string]map[string]string{"a": before, "b": after} {
		err = cmp.Or(err, os.Mkdir(filepath.Join(dir, side), 0o700))
		for name, content := range files {
			path := filepath.Join(dir, side, name)
			err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
		}
	}
	patch, gitErr := gitcmd.Git{Dir: dir}.Command(t.Ctx, "diff", "--no-index", "--no-ext-diff", "--no-color", "--no-renames", "--no-prefix", "--text",
		fmt.Sprint("--unified=", context), "--inter-hunk-context=0", "a", "b").Output()
	if gitErr != nil && len(patch) == 0 { // status 1 says that they differ
		err = cmp.Or(err, fmt.Errorf("git diff: %w", gitErr))
	}
	return string(patch), err
}
