package ghsource

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/internal/ghapi"
	"github.com/whackamole/whackamole/internal/treefs"
)

// maxFolderEntries is where GitHub cuts a folder's listing, without saying so.
const maxFolderEntries = 1000

var errLargeFolder = errors.New("GitHub lists only 1000 entries of a folder: read this one from a checkout")

// Files returns the files at the tip of the branch, read on demand under ctx at one
// request for each folder and file. Links and submodules are left out. Only a
// file that is shown to be absent is [fs.ErrNotExist]: a failed request is
// another error, and so is listing a folder of 1,000 entries or more.
func (s *Source) Files(ctx context.Context) fs.FS {
	list := func(dir string) ([]treefs.Entry, error) { return s.listFolder(ctx, dir) }
	read := func(file string) ([]byte, error) { return s.readContent(ctx, file) }
	mayRead := sync.OnceValue(func() error {
		_, err := ghapi.Get[[]struct{}](ctx, s.api, s.commitsPath("per_page=1"))
		return err
	})
	return files{tree: treefs.New(list, read), alone: func(name string) (fs.FS, error) {
		entry, err := s.lookUp(ctx, name)
		// A token that may not read files may get a 404 too, but then also for commits.
		if ghapi.Missing(err) && mayRead() == nil {
			err = fs.ErrNotExist
		}
		entry.Name = path.Base(name)
		return treefs.New(func(dir string) ([]treefs.Entry, error) {
			if dir == "." {
				return []treefs.Entry{entry}, nil
			}
			return list(name)
		}, func(string) ([]byte, error) { return read(name) }), err
	}}
}

// files finds a name in its folders' listings, which tell of many names at once.
type files struct {
	tree fs.FS
	// alone returns name's folder with only name in it, for when a folder above cannot be listed.
	alone func(name string) (fs.FS, error)
}

func (f files) Open(name string) (fs.File, error) { return find(f, "open", name, fs.FS.Open) }

// Stat implements [fs.StatFS], so that a look at a file does not read it.
func (f files) Stat(name string) (fs.FileInfo, error) { return find(f, "stat", name, fs.Stat) }

func find[T any](f files, op, name string, get func(fs.FS, string) (T, error)) (T, error) {
	found, err := get(f.tree, name)
	if name == "." || !ghapi.Missing(err) && !errors.Is(err, errLargeFolder) {
		return found, err
	}
	folder, err := f.alone(name)
	if err != nil {
		return found, &fs.PathError{Op: op, Path: name, Err: err}
	}
	return get(folder, path.Base(name))
}

// lookUp tells whether name is a folder, and a file's size.
func (s *Source) lookUp(ctx context.Context, name string) (treefs.Entry, error) {
	reply, err := ghapi.Get[json.RawMessage](ctx, s.api, s.contentsPath(name))
	if err != nil || reply[0] == '[' {
		return treefs.Entry{Dir: true}, err
	}
	var file github.RepositoryContent
	if json.Unmarshal(reply, &file) != nil || file.GetType() != "file" {
		return treefs.Entry{}, fs.ErrNotExist
	}
	return treefs.Entry{Size: int64(file.GetSize())}, nil
}

func (s *Source) contentsPath(name string) string {
	if name == "." {
		name = ""
	}
	return strings.TrimSuffix(s.path("contents/%s?ref=%s", ghapi.EscapePath(name), url.QueryEscape(s.branch)), "?ref=")
}

func (s *Source) listFolder(ctx context.Context, dir string) ([]treefs.Entry, error) {
	listed, err := ghapi.Get[[]*github.RepositoryContent](ctx, s.api, s.contentsPath(dir))
	switch {
	case ghapi.Missing(err) && strings.Contains(err.Error(), "repository is empty"):
		return nil, nil
	case err != nil:
		return nil, err
	case len(listed) >= maxFolderEntries:
		return nil, errLargeFolder
	}
	var entries []treefs.Entry
	for _, e := range listed {
		// A submodule is listed as a file whose git_url names a tree.
		submodule := e.GetType() == "file" && strings.Contains(e.GetGitURL(), "/git/trees/")
		if e.GetType() == "dir" || e.GetType() == "file" && !submodule {
			entries = append(entries, treefs.Entry{Name: e.GetName(), Dir: e.GetType() == "dir", Size: int64(e.GetSize())})
		}
	}
	return entries, nil
}

func (s *Source) readContent(ctx context.Context, name string) ([]byte, error) {
	file, err := ghapi.Get[*github.RepositoryContent](ctx, s.api, s.contentsPath(name))
	if err != nil {
		return nil, err
	}
	if file.GetEncoding() == "none" { // above 1 MB
		return s.api.Raw(ctx, s.contentsPath(name), "application/vnd.github.raw")
	}
	content, err := file.GetContent()
	return []byte(content), err
}

// PathsAt returns the path of every file on the branch as it was at a
// time, and none if the branch is younger. It goes by commits' own dates, where
// a local checkout knows when each one landed.
func (s *Source) PathsAt(ctx context.Context, at time.Time) ([]string, error) {
	commits, err := ghapi.Get[[]struct{ SHA string }](ctx, s.api, s.commitsPath("per_page=1&until="+at.UTC().Format(time.RFC3339)))
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	tree, err := ghapi.Get[struct {
		Tree      []struct{ Path, Type string }
		Truncated bool
	}](ctx, s.api, s.path("git/trees/%s?recursive=1", url.PathEscape(commits[0].SHA)))
	if err != nil {
		return nil, err
	}
	if tree.Truncated {
		return nil, errors.New("the repository has more files than GitHub lists: read a local checkout")
	}
	var paths []string
	for _, entry := range tree.Tree {
		if entry.Type == "blob" {
			paths = append(paths, entry.Path)
		}
	}
	return paths, nil
}
