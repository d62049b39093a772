package worktree

import (
	"context"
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

	"github.com/whackamole/whackamole/internal/gitcmd"
	"github.com/whackamole/whackamole/internal/process"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

// A Sandbox is a temporary copy of a tree. No link, setting or installed package
// leads from it back to the tree, so what runs there neither changes the user's
// files nor runs the user's code in place of its own.
type Sandbox struct {
	// Root is the copy's folder, which starts empty.
	Root string
	// Remove deletes the copy.
	Remove func()

	source    Tree
	installed []string       // the source's folders of dependencies
	hooks     string         // the folder that Python loads redirect.py from
	paths     *regexp.Regexp // finds the source's root in text
}

//go:embed redirect.py
var redirectPython []byte

// NewSandbox returns an empty sandbox for the tree.
func (t Tree) NewSandbox(ctx context.Context) (*Sandbox, error) {
	installed, err := t.dependencies(ctx)
	if err != nil {
		return nil, err
	}
	root, err := filepath.EvalSymlinks(t.Root)
	if err != nil {
		return nil, err
	}
	dir, remove, err := process.TempDir()
	if err != nil {
		return nil, err
	}
	// The shell may know the root by a path with a link in it.
	spellings := []string{regexp.QuoteMeta(root)}
	for up, _ := filepath.Abs("."); up != filepath.Dir(up); up = filepath.Dir(up) {
		if resolved, _ := filepath.EvalSymlinks(up); resolved == root {
			spellings = append(spellings, regexp.QuoteMeta(up))
		}
	}
	t.Root = root
	s := &Sandbox{
		Root: filepath.Join(dir, "copy", filepath.Base(root)), Remove: remove, source: t, installed: installed, hooks: filepath.Join(dir, "python"),
		paths: regexp.MustCompile(`(^|[^\w./-]|//|-[A-Z])(?:` + strings.Join(spellings, "|") + `)($|[/\\\s'":;,)])`),
	}
	err = errors.Join(os.MkdirAll(s.Root, 0o700), os.Mkdir(s.hooks, 0o700), os.WriteFile(filepath.Join(s.hooks, "sitecustomize.py"), redirectPython, 0o600))
	if err != nil {
		remove()
		return nil, err
	}
	return s, nil
}

// relocate makes the paths in text that lead into the tree lead into the copy.
func (s *Sandbox) relocate(text string) string {
	// Twice, since one separator may end a path and start the next.
	for range 2 {
		text = s.paths.ReplaceAllString(text, "${1}\x00${2}")
	}
	return strings.ReplaceAll(text, "\x00", s.Root)
}

// Command returns cmd as it must run in the copy.
func (s *Sandbox) Command(cmd *trial.Command) *trial.Command {
	moved := &trial.Command{Dir: filepath.Join(s.Root, s.source.Prefix), Timeout: cmd.Timeout, Load: cmd.Load}
	for _, arg := range cmd.Args {
		moved.Args = append(moved.Args, s.relocate(arg))
	}
	pythonPath := s.hooks
	for _, setting := range slices.Concat(os.Environ(), cmd.Env) {
		if setting = s.relocate(setting); !strings.HasPrefix(setting, "PWD=") {
			moved.Env = append(moved.Env, setting)
		}
		if entries, found := strings.CutPrefix(setting, "PYTHONPATH="); found && entries != "" {
			pythonPath = s.hooks + string(os.PathListSeparator) + entries
		}
	}
	moved.Env = append(moved.Env, "PYTHONPATH="+pythonPath, "WHACKAMOLE_CHECKOUT="+s.source.Root, "WHACKAMOLE_COPY="+s.Root)
	return moved
}

// Fill copies the tree's installed dependencies and these files of it, and replaces
// nothing. If the caller will install its own, only an active environment is copied.
func (s *Sandbox) Fill(ctx context.Context, names []string, installs bool) error {
	root, err := os.OpenRoot(s.Root) // a link must not lead a write out of the copy
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // nothing is buffered
	for _, dir := range s.installed {
		if !installs || strings.Contains(s.relocate(os.Getenv("PATH")), filepath.Join(s.Root, dir)) {
			if err := s.copyDependencies(ctx, root, dir); err != nil {
				return err
			}
		}
	}
	for _, name := range names {
		if err := errors.Join(ctx.Err(), s.copyFile(root, name, false)); err != nil {
			return err
		}
	}
	return s.relink()
}

// dependencies lists the folders beside the project's files into which a package manager has installed.
func (t Tree) dependencies(ctx context.Context) ([]string, error) {
	files, err := t.Files(ctx)
	if err != nil {
		return nil, err
	}
	parents := map[string]bool{".": true}
	for _, name := range files {
		for dir := path.Dir(name); !parents[dir]; dir = path.Dir(dir) {
			parents[dir] = true
		}
	}
	var found []string
	for parent := range parents {
		entries, _ := os.ReadDir(t.Path(parent)) // it has just been listed
		for _, entry := range entries {
			if name := path.Join(parent, entry.Name()); !entry.Type().IsRegular() && holdsDependencies(t.Path(name)) {
				if tracked, _ := (gitcmd.Git{Dir: t.Root}).Output(ctx, "ls-files", "--", name); tracked == "" {
					found = append(found, name)
				}
			}
		}
	}
	slices.Sort(found)
	return found, ctx.Err()
}

func holdsDependencies(dir string) bool {
	exists := func(name string) bool { _, err := os.Stat(dir + "/" + name); return err == nil }
	named := slices.Contains([]string{"node_modules", "vendor", ".venv", "venv"}, filepath.Base(dir)) || filepath.Ext(dir) == ".egg-info"
	return named && exists(".") || exists("pyvenv.cfg") || exists("conda-meta")
}

// namesPaths matches the installed files that may name the checkout: launchers, and
// the pointers of an editable install.
var namesPaths = regexp.MustCompile(`/(?:\.?bin|Scripts|site-packages)/[^/]+$|/pyvenv\.cfg$`)

func (s *Sandbox) copyDependencies(ctx context.Context, root *os.Root, dir string) error {
	if _, err := root.Lstat(dir); err == nil {
		return nil
	}
	return fs.WalkDir(os.DirFS(s.source.Path(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		switch name = path.Join(dir, name); {
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case entry.IsDir():
			return root.MkdirAll(name, 0o777)
		}
		return s.copyFile(root, name, namesPaths.MatchString(name))
	})
}

func (s *Sandbox) copyFile(root *os.Root, name string, relocate bool) error {
	const maxLauncher = 1 << 20
	from := s.source.Path(name)
	info, err := os.Lstat(from)
	if _, taken := root.Lstat(name); err != nil || taken == nil || !isContent(info.Mode()) {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return root.Symlink(target, name)
	}
	if relocate && info.Size() < maxLauncher {
		if data, err := os.ReadFile(from); err == nil && !slices.Contains(data, 0) && s.paths.Match(data) {
			return root.WriteFile(name, []byte(s.relocate(string(data))), info.Mode().Perm())
		}
	}
	r, _, err := open(from)
	if err != nil {
		return err
	}
	defer r.Close()
	w, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(w, r)
	return errors.Join(err, w.Close(), root.Chtimes(name, info.ModTime(), info.ModTime())) // caches go by the time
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
