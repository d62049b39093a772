// Package worktree looks at the files of a user's project, and makes copies of
// them. It never changes them, nor the repository that holds them.
package worktree

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/gitcmd"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

// A Tree is a git work tree, or a plain folder. Paths in it use slashes and are
// relative to Root. What cannot be read fails its Runner.
type Tree struct {
	*trial.Runner
	Root string
	// Prefix is where in the tree the user works: "" or a path ending in a slash.
	Prefix string
	InGit  bool
}

// Find returns the tree around dir.
func Find(r *trial.Runner, dir string) Tree {
	dir, absErr := filepath.Abs(dir)
	_, statErr := os.Stat(dir)
	plain := Tree{Runner: r, Root: dir}
	out, err := plain.TryGit("rev-parse", "--show-toplevel", "--show-prefix")
	if r.Fail(cmp.Or(absErr, statErr)) || gitcmd.Status(err) > 0 || errors.Is(err, exec.ErrNotFound) || r.Fail(err) {
		return plain
	}
	root, prefix, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	if prefix != "" && plain.Git("ls-files", "-co", "--exclude-standard") == "" { // git sees nothing in a folder that it ignores
		return plain
	}
	return Tree{Runner: r, Root: filepath.FromSlash(root), Prefix: prefix, InGit: true}
}

// TryGit runs a git command that may rightly fail.
func (t Tree) TryGit(args ...string) (string, error) {
	return gitcmd.Git{Dir: t.Root}.Output(t.Ctx, args...)
}

// Git returns what a git command prints.
func (t Tree) Git(args ...string) string {
	out, err := t.TryGit(args...)
	t.Fail(err)
	return out
}

// Path returns where a file of the tree is on disk.
func (t Tree) Path(name string) string { return filepath.Join(t.Root, filepath.FromSlash(name)) }

// Files lists, in order, the files and links that exist and that git does not ignore.
func (t Tree) Files() (files []string) {
	if !t.InGit {
		return t.walk()
	}
	for _, name := range t.list("--cached", "--others") {
		switch info, err := os.Lstat(t.Path(name)); {
		case err != nil: // deleted
		case info.IsDir(): // a submodule
			for _, file := range (Tree{Runner: t.Runner, Root: t.Path(name), InGit: store.Exists(t.Root, name, ".git")}).Files() {
				files = append(files, path.Join(name, file))
			}
		case isContent(info.Mode()):
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Untracked lists the files that git neither tracks nor ignores.
func (t Tree) Untracked() []string {
	if !t.InGit {
		return nil
	}
	return t.list("--others")
}

func (t Tree) list(flags ...string) []string {
	names := strings.Split(t.Git(append([]string{"ls-files", "-z", "--exclude-standard"}, flags...)...), "\x00")
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || strings.Contains("/"+name, "/"+store.Dir+"/") })
}

// notCode names the folders that are left out where there is no git to ask.
var notCode = []string{store.Dir, ".git", ".hg", ".svn", ".cache", ".venv", ".pytest_cache", "__pycache__", "node_modules"}

func (t Tree) walk() (files []string) {
	t.Fail(fs.WalkDir(os.DirFS(t.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(notCode, entry.Name()):
			return fs.SkipDir
		case isContent(entry.Type()):
			files = append(files, name)
		}
		return t.Ctx.Err()
	}))
	slices.Sort(files)
	return files
}

func isContent(mode fs.FileMode) bool { return mode.IsRegular() || mode&fs.ModeSymlink != 0 }

// read hands over a file's content as git stores it: for a link, its target. It passes over
// what [Tree.Files] would not list, such as a file that has gone or become a folder.
func (t Tree) read(name string, use func(r io.Reader, size int64) error) {
	info, err := os.Lstat(t.Path(name))
	if err != nil || !isContent(info.Mode()) || t.Failed() {
		return
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(t.Path(name))
		t.Fail(cmp.Or(err, use(strings.NewReader(target), int64(len(target)))))
	} else if f, err := os.Open(t.Path(name)); !errors.Is(err, fs.ErrNotExist) && !t.Fail(err) {
		t.Fail(errors.Join(use(f, info.Size()), f.Close()))
	}
}

var (
	debugTag  = lazy.Regexp(`\[DEBUG-[0-9A-Za-z][\w.-]*\]`)
	diagnosis = lazy.Regexp(`(?:^|/)spec/[^/]+\.md$`)
)

// IsSpec reports whether a path is that of a diagnosis spec.
func IsSpec(name string) bool { return diagnosis().MatchString(name) }

// HasTag reports whether a line holds a debug tag such as [DEBUG-a4f2].
func HasTag(line string) bool { return debugTag().MatchString(line) }

// EachTag searches the tree's text files for lines with a debug tag. Diagnosis
// specs are left out, since they quote what those lines printed.
func (t Tree) EachTag(found func(name string, line int, text string)) {
	const sniffed, context, width = 4000, 80, 200
	for _, name := range slices.DeleteFunc(t.Files(), IsSpec) {
		t.read(name, func(file io.Reader, _ int64) error {
			r := bufio.NewReader(decode.Reader(file))
			if head, _ := r.Peek(sniffed); bytes.IndexByte(head, 0) >= 0 { // a read error comes again below
				return nil
			}
			lines := bufio.NewScanner(r)
			lines.Buffer(nil, math.MaxInt)
			for number := 1; lines.Scan(); number++ {
				if at := debugTag().FindIndex(lines.Bytes()); at != nil {
					found(name, number, escape.Line(escape.Shorten(strings.ToValidUTF8(lines.Text()[max(0, at[0]-context):], ""), width)))
				}
			}
			return lines.Err()
		})
	}
}

// IsPublic reports whether committing a word would tell nothing new: it names a program,
// a file or a commit, or the last commit holds it.
func (t Tree) IsPublic(word string) bool {
	succeeds := func(args ...string) bool { _, err := t.TryGit(args...); return err == nil }
	if _, err := exec.LookPath(word); err == nil {
		return true
	}
	return slices.ContainsFunc(t.Files(), func(name string) bool { return strings.Contains(name, word) }) ||
		succeeds("grep", "--quiet", "--fixed-strings", "-e", word, "HEAD") || succeeds("cat-file", "-e", word+"^{commit}")
}
