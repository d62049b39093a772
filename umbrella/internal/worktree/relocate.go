package worktree

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

// maxRelocated is the size of the largest file in which paths are replaced.
const maxRelocated = 1 << 20

// homeFolder matches the ways in which a shell spells it.
const homeFolder = `(?:~|\$HOME|\$\{HOME\})`

// rootPattern finds a folder in text, however a shell may spell it.
func rootPattern(root string) *regexp.Regexp {
	paths := []string{root}
	for up, _ := filepath.Abs("."); up != filepath.Dir(up); up = filepath.Dir(up) {
		if resolved, _ := filepath.EvalSymlinks(up); resolved == root {
			paths = append(paths, up)
		}
	}
	var spellings []string
	home, _ := os.UserHomeDir() // there may be none
	for _, path := range paths {
		spellings = append(spellings, regexp.QuoteMeta(path))
		if rest, inHome := strings.CutPrefix(path, home+"/"); inHome && home != "" {
			spellings = append(spellings, homeFolder+`/`+regexp.QuoteMeta(rest))
		}
	}
	return regexp.MustCompile(`(^|[^\w./-]|//|-[A-Z])(?:` + strings.Join(spellings, "|") + `)($|[/\\\s'":;,)])`)
}

// relocate makes the paths in text that lead into the tree lead into the copy.
func (s *Sandbox) relocate(text string) string {
	// Twice, since one separator may end a path and start the next.
	for range 2 {
		text = s.paths.ReplaceAllString(text, "${1}\x00${2}")
	}
	return strings.ReplaceAll(text, "\x00", s.Root)
}

// namesTree reports whether a file's content is text with a path into the tree.
func (s *Sandbox) namesTree(content string) bool {
	mayName := strings.Contains(content, string(filepath.Separator)+filepath.Base(s.source.Root)) // spares most files the search
	return mayName && !strings.Contains(content, "\x00") && s.paths.MatchString(content)
}

// gitPaths are set by git for a hook, and may lead to the repository from outside the tree.
var gitPaths = map[string]string{"GIT_DIR": ".git", "GIT_COMMON_DIR": ".git", "GIT_INDEX_FILE": ".git/index"}

const listSeparator = string(os.PathListSeparator)

// Command returns cmd as it must run in the copy.
func (s *Sandbox) Command(cmd *trial.Command) *trial.Command {
	moved := &trial.Command{Dir: filepath.Join(s.Root, s.source.Prefix), Timeout: cmd.Timeout, Parallel: cmd.Parallel, Load: cmd.Load}
	hooked := "PYTHONPATH=" + filepath.Join(s.aside, "python")
	for _, arg := range cmd.Args {
		arg = strings.ReplaceAll(s.relocate(arg), "PYTHONPATH=", hooked+listSeparator)
		moved.Args = append(moved.Args, outsidePath().ReplaceAllStringFunc(arg, s.relocateOutside))
	}
	pythonPath := hooked
	for _, setting := range slices.Concat(os.Environ(), cmd.Env) {
		name, value, _ := strings.Cut(s.relocate(setting), "=")
		if filepath.IsAbs(value) || name == "PATH" {
			value = outsidePath().ReplaceAllStringFunc(value, s.relocateOutside)
		}
		switch {
		case name == "PWD":
		case name == "PYTHONPATH" && value != "":
			pythonPath = hooked + listSeparator + value
		case name == "PATH" || name == "NODE_PATH":
			moved.Env = append(moved.Env, name+"="+s.shadowLinks(name, value))
		case gitPaths[name] != "":
			moved.Env = append(moved.Env, name+"="+filepath.Join(s.Root, gitPaths[name]))
		default:
			moved.Env = append(moved.Env, name+"="+value)
		}
	}
	moved.Env = append(moved.Env, pythonPath, "WHACKAMOLE_CHECKOUT="+s.source.Root, "WHACKAMOLE_COPY="+s.Root)
	return moved
}

var (
	outsidePath = lazy.Regexp(`(?:` + homeFolder + `|\B(?:\.\.)?)/[\pL\w./@+-]+`)
	inHome      = lazy.Regexp(`^` + homeFolder)
)

// relocateOutside returns how the copy reaches a script, a Go workspace or a virtual environment outside
// the tree: by its whole path or, if it names the tree, as a copy. Any other path stays as it is.
func (s *Sandbox) relocateOutside(written string) string {
	home, _ := os.UserHomeDir() // there may be none
	path := inHome().ReplaceAllLiteralString(written, home)
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.source.Root, s.source.Prefix, path)
	}
	dir, _, _ := strings.Cut(path+"/bin/", "/bin/")
	isApart := !strings.HasPrefix(dir, s.aside) && !s.paths.MatchString(dir) && !strings.HasPrefix(s.source.Root, dir+"/")
	if isApart && store.Exists(dir, "pyvenv.cfg") {
		return s.copyEnvironment(filepath.Clean(dir)) + path[len(dir):]
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxRelocated || s.paths.MatchString(path) {
		return written
	}
	content, _ := os.ReadFile(path) // what cannot be read cannot run
	text := string(content)
	if ext := filepath.Ext(path); ext == ".work" {
		text = withWholePaths(path, content)
	} else if isScript := strings.HasPrefix(text, "#!") || ext != "" && script().MatchString(path); !isScript {
		return written
	}
	if !s.namesTree(text) {
		if inHome().MatchString(written) {
			return written // the home folder's name may need quotes
		}
		return path
	}
	copied := filepath.Join(s.aside, store.Digest(path)+"-"+filepath.Base(path))
	s.source.Fail(os.WriteFile(copied, []byte(s.relocate(text)), info.Mode().Perm()|0o600))
	return copied
}

// withWholePaths returns a Go workspace as it reads from any folder. One that does not parse is left for Go to refuse.
func withWholePaths(path string, content []byte) string {
	work, err := modfile.ParseWork(path, content, nil)
	if err != nil {
		return string(content)
	}
	anchor := func(line *modfile.Line, dir string) {
		if !filepath.IsAbs(dir) {
			line.Token[len(line.Token)-1] = strconv.Quote(filepath.Join(filepath.Dir(path), dir))
		}
	}
	for _, use := range work.Use {
		anchor(use.Syntax, use.Path)
	}
	for _, replace := range work.Replace {
		if replace.New.Version == "" {
			anchor(replace.Syntax, replace.New.Path)
		}
	}
	return string(modfile.Format(work.Syntax))
}

// namingItself lists the tracked files that hold the tree's own path.
func (t Tree) namingItself() []string {
	names, _ := t.TryGit("grep", "-zlIF", "-e", t.Root) // it fails if there are none
	return strings.Split(names, "\x00")
}

// relocateFiles is for files that are in a copy already.
func (s *Sandbox) relocateFiles(files *os.Root, names []string) {
	for _, name := range names {
		if content, err := files.ReadFile(name); err == nil && len(content) < maxRelocated && s.namesTree(string(content)) {
			s.source.Fail(files.WriteFile(name, []byte(s.relocate(string(content))), 0o600))
		}
	}
}

// shadowLinks returns a search path in which the links into the tree, such as those
// of "npm link", are preceded by links into the copy.
func (s *Sandbox) shadowLinks(name, dirs string) string {
	shadow := filepath.Join(s.aside, name)
	for _, dir := range filepath.SplitList(dirs) {
		if s.searched[name+dir] {
			continue
		}
		s.searched[name+dir] = true
		entries, _ := os.ReadDir(dir) // a search path may name what is not there
		for _, entry := range entries {
			if entry.Type() != fs.ModeSymlink || !filepath.IsAbs(dir) {
				continue
			}
			target, _ := filepath.EvalSymlinks(filepath.Join(dir, entry.Name()))
			if s.paths.MatchString(target) && !store.Exists(shadow, entry.Name()) && !s.source.Fail(os.MkdirAll(shadow, 0o700)) {
				s.source.Fail(os.Symlink(s.relocate(target), filepath.Join(shadow, entry.Name())))
			}
		}
	}
	if store.Exists(shadow) {
		return shadow + listSeparator + dirs
	}
	return dirs
}
