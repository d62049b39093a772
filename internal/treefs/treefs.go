// Package treefs makes an [fs.FS] of a tree that is read on demand.
package treefs

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"sync"
	"time"
)

// An Entry is a file or a directory.
type Entry struct {
	Name string
	Dir  bool
	Size int64
}

// Unknown is the Size of a file that is read to learn it, if anyone asks.
const Unknown = -1

// New returns a read-only file system. list is called once for each directory
// that is looked into, with "." for the root, and read for each file that is opened.
func New(list func(dir string) ([]Entry, error), read func(file string) ([]byte, error)) fs.FS {
	return &tree{list: list, read: read, listed: map[string][]Entry{}}
}

type tree struct {
	list   func(string) ([]Entry, error)
	read   func(string) ([]byte, error)
	mu     sync.Mutex
	listed map[string][]Entry
}

func (t *tree) Open(name string) (fs.File, error) {
	entry, err := t.find(name)
	f := &file{info: info{entry, t, name}}
	switch {
	case err != nil:
	case entry.Dir:
		f.unread, err = t.entries(name)
	default:
		var content []byte
		content, err = t.read(name)
		f.content.Reset(content)
		f.info.entry.Size = int64(len(content))
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return f, nil
}

// Stat implements [fs.StatFS], so that a look at a file does not read it.
func (t *tree) Stat(name string) (fs.FileInfo, error) {
	entry, err := t.find(name)
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return info{entry, t, name}, nil
}

func (t *tree) find(name string) (Entry, error) {
	if !fs.ValidPath(name) {
		return Entry{}, fs.ErrInvalid
	}
	if name == "." {
		return Entry{Name: ".", Dir: true}, nil
	}
	if parent, err := t.find(path.Dir(name)); err != nil || !parent.Dir {
		return Entry{}, cmp.Or(err, fs.ErrNotExist)
	}
	siblings, err := t.entries(path.Dir(name))
	i, found := slices.BinarySearchFunc(siblings, Entry{Name: path.Base(name)}, byName)
	if !found {
		return Entry{}, cmp.Or(err, fs.ErrNotExist)
	}
	return siblings[i], nil
}

func (t *tree) entries(dir string) ([]Entry, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if entries, ok := t.listed[dir]; ok {
		return entries, nil
	}
	entries, err := t.list(dir)
	if err != nil {
		return nil, err
	}
	t.listed[dir] = slices.SortedFunc(slices.Values(entries), byName)
	return t.listed[dir], nil
}

func byName(a, b Entry) int { return cmp.Compare(a.Name, b.Name) }

type file struct {
	info    info
	content bytes.Reader
	unread  []Entry
}

func (f *file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *file) Close() error               { return nil }

func (f *file) Read(p []byte) (int, error) {
	if f.info.IsDir() {
		return 0, &fs.PathError{Op: "read", Path: f.info.Name(), Err: errors.New("is a directory")}
	}
	return f.content.Read(p)
}

func (f *file) ReadDir(n int) ([]fs.DirEntry, error) {
	switch {
	case !f.info.IsDir():
		return nil, &fs.PathError{Op: "readdir", Path: f.info.Name(), Err: errors.New("not a directory")}
	case n > 0 && len(f.unread) == 0:
		return nil, io.EOF
	case n <= 0 || n > len(f.unread):
		n = len(f.unread)
	}
	entries := make([]fs.DirEntry, n)
	for i := range entries {
		entries[i] = fs.FileInfoToDirEntry(info{f.unread[i], f.info.tree, path.Join(f.info.path, f.unread[i].Name)})
	}
	f.unread = f.unread[n:]
	return entries, nil
}

type info struct {
	entry Entry
	tree  *tree
	path  string
}

func (i info) Name() string       { return i.entry.Name }
func (i info) IsDir() bool        { return i.entry.Dir }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) Sys() any           { return nil }

func (i info) Size() int64 {
	if i.entry.Size != Unknown || i.entry.Dir {
		return max(0, i.entry.Size)
	}
	content, _ := i.tree.read(i.path) // Open gives the error
	return int64(len(content))
}

func (i info) Mode() fs.FileMode {
	if i.entry.Dir {
		return fs.ModeDir | 0o555
	}
	return 0o444
}
