package worktree

import (
	"bytes"
	"cmp"
	_ "embed" // for redirect.py
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/whackamole/whackamole/internal/process"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

// A Sandbox is a temporary copy of a tree. No link, setting or installed package
// leads from it back to the tree, so what runs there neither changes the user's
// files nor runs the user's code in place of its own.
type Sandbox struct {
	// Root is the copy's folder, which starts empty.
	Root string

	source    Tree
	files     *os.Root        // lets no link lead a write out of the copy
	installed []string        // the source's folders of dependencies
	aside     string          // a folder for what is no part of the copy
	searched  map[string]bool // the folders of search paths, for links into the tree
	naming    func() []string // the tracked files that hold the source's root
	paths     *regexp.Regexp  // finds the source's root in text
}

//go:embed redirect.py
var redirectPython []byte

// InSandbox calls use with an empty sandbox, and then removes that. If there can be none, the Runner fails.
func (t Tree) InSandbox(use func(*Sandbox)) {
	dir, remove, err := process.TempDir()
	if err == nil {
		defer remove()
		t.Root, err = filepath.EvalSymlinks(t.Root)
	}
	if t.Fail(err) {
		return
	}
	s := &Sandbox{
		Root: filepath.Join(dir, "copy", filepath.Base(t.Root)), source: t, installed: t.dependencies(), aside: dir,
		searched: map[string]bool{}, naming: sync.OnceValue(t.namingItself), paths: rootPattern(t.Root),
	}
	hooks := filepath.Join(dir, "python")
	t.Fail(cmp.Or(os.Mkdir(hooks, 0o700), os.WriteFile(filepath.Join(hooks, "sitecustomize.py"), redirectPython, 0o600)))
	s.open(use)
}

// open makes the copy's folder, and keeps it open for use.
func (s *Sandbox) open(use func(*Sandbox)) {
	made := os.MkdirAll(s.Root, 0o700)
	files, err := os.OpenRoot(s.Root)
	if err == nil {
		defer files.Close() //nolint:errcheck // nothing is buffered
	}
	if s.files = files; !s.source.Fail(cmp.Or(made, err)) {
		use(s)
	}
}

// Fill copies the tree's installed dependencies and these files of it, and replaces
// nothing. If the caller will install its own, only an active environment is copied.
func (s *Sandbox) Fill(names []string, installs bool) {
	for _, dir := range s.installed {
		isActive := strings.Contains(s.relocate(os.Getenv("PATH")), filepath.Join(s.Root, dir))
		if (!installs || isActive) && !store.Exists(s.Root, dir) {
			s.copyDependencies(dir)
		}
	}
	for _, name := range names {
		s.copyFile(name, true)
	}
	s.source.Fail(s.relink())
}

// dependencies lists the folders beside the project's files into which a package manager has installed.
func (t Tree) dependencies() (found []string) {
	parents := map[string]bool{".": true}
	for _, name := range t.Files() {
		for dir := path.Dir(name); !parents[dir]; dir = path.Dir(dir) {
			parents[dir] = true
		}
	}
	for parent := range parents {
		entries, _ := os.ReadDir(t.Path(parent)) // it has just been listed
		for _, entry := range entries {
			if name := path.Join(parent, entry.Name()); !entry.Type().IsRegular() && holdsDependencies(t.Path(name)) {
				if tracked, _ := t.TryGit("ls-files", "--", name); tracked == "" {
					found = append(found, name)
				}
			}
		}
	}
	slices.Sort(found)
	return found
}

func holdsDependencies(dir string) bool {
	exists := func(name string) bool { _, err := os.Stat(dir + "/" + name); return err == nil }
	named := slices.Contains([]string{"node_modules", "vendor", ".venv", "venv"}, filepath.Base(dir)) || filepath.Ext(dir) == ".egg-info"
	return named && exists(".") || exists("pyvenv.cfg") || exists("conda-meta")
}

// namesPaths matches the installed files that may name the checkout: launchers, and
// the pointers of an editable install.
var namesPaths = lazy.Regexp(`(?:^|/)(?:(?:\.?bin|Scripts|site-packages)/[^/]+|pyvenv\.cfg)$`)

func (s *Sandbox) copyDependencies(dir string) {
	s.source.Fail(fs.WalkDir(os.DirFS(s.source.Path(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		if name = path.Join(dir, name); err != nil || entry.IsDir() {
			return cmp.Or(err, s.source.Ctx.Err(), s.files.MkdirAll(name, 0o777))
		}
		s.copyFile(name, namesPaths().MatchString(name))
		return nil
	}))
}

// copyEnvironment returns a copy of a virtual environment outside the tree, if the tree is installed
// in it, or else dir. A set-up would change the original, and "python -I" would follow it to the tree.
func (s *Sandbox) copyEnvironment(dir string) string {
	root, files := filepath.Join(s.aside, store.Digest(dir)), os.DirFS(dir)
	if store.Exists(root) {
		return root
	}
	pointers, _ := fs.Glob(files, "lib/*/site-packages/*.p[ty]*") // the patterns are well formed
	origins, _ := fs.Glob(files, "lib/*/site-packages/*/direct_url.json")
	namesTree := func(name string) bool { content, _ := fs.ReadFile(files, name); return s.namesTree(string(content)) }
	if !slices.ContainsFunc(append(origins, pointers...), namesTree) {
		return dir
	}
	(&Sandbox{Root: root, source: Tree{Runner: s.source.Runner, Root: dir}, paths: rootPattern(dir)}).open(func(env *Sandbox) {
		env.copyDependencies(".")
		s.source.Fail(env.relink())
		s.relocateFiles(env.files, pointers)
	})
	return root
}

func (s *Sandbox) copyFile(name string, relocate bool) {
	info, err := os.Lstat(s.source.Path(name))
	if s.source.Fail(err) || !isContent(info.Mode()) || store.Exists(s.Root, name) || s.source.Fail(s.files.MkdirAll(filepath.Dir(name), 0o777)) {
		return
	}
	s.source.read(name, func(r io.Reader, size int64) error {
		if isLink := !info.Mode().IsRegular(); isLink || relocate && size < maxRelocated {
			data, err := io.ReadAll(r)
			if err != nil || isLink {
				return cmp.Or(err, s.files.Symlink(string(data), name))
			} else if s.namesTree(string(data)) {
				return s.files.WriteFile(name, []byte(s.relocate(string(data))), info.Mode().Perm())
			}
			r = bytes.NewReader(data)
		}
		w, err := s.files.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
		if err != nil {
			return err
		}
		_, err = io.Copy(w, r)
		return cmp.Or(err, w.Close(), s.files.Chtimes(name, info.ModTime(), info.ModTime())) // caches go by the time
	})
}

// relink makes each link that leads into the tree lead into the copy. A link to
// somewhere else keeps its target.
func (s *Sandbox) relink() error {
	return filepath.WalkDir(s.Root, func(link string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		written, err := os.Readlink(link)
		if err != nil {
			return err
		}
		target := written
		if !filepath.IsAbs(target) {
			name := filepath.Join(filepath.Dir(strings.TrimPrefix(link, s.Root+string(filepath.Separator))), target)
			if filepath.IsLocal(name) {
				return nil
			}
			target = s.source.Path(name)
		}
		if resolved, err := filepath.EvalSymlinks(target); err == nil && s.paths.MatchString(resolved) && !strings.HasPrefix(target, s.Root) {
			target = resolved
		}
		if target = s.relocate(target); target == written || strings.HasPrefix(written, s.Root) {
			return nil
		}
		return errors.Join(os.Remove(link), os.Symlink(target, link))
	})
}
