package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/filelock"
	"github.com/whackamole/whackamole/umbrella/internal/form"
)

// A Kind says where below [Dir] a workflow keeps its work.
type Kind struct {
	Noun   string // names one piece of that work
	Dir    string // holds a folder for each
	Record string // is the file in each folder, and Format its "format" key
	Format string
	// Current names the one in hand: as a link to its folder if Linked, or else as text.
	Current string
	Linked  bool
	// None is the error for a project that has none.
	None Missing
}

// Missing is the error for what was never stored. It matches [fs.ErrNotExist].
type Missing string

func (m Missing) Error() string { return string(m) }

// Is makes the error match [fs.ErrNotExist].
func (Missing) Is(target error) bool { return target == fs.ErrNotExist }

// A Folder holds one diagnosis or repair run.
type Folder struct {
	Project string // where it was started, and where its commands run
	Slug    string
	Root    string // from Project, with slashes
	kind    Kind
}

func (k Kind) folder(project, slug string) Folder {
	return Folder{Project: project, Slug: slug, Root: path.Join(Dir, k.Dir, slug), kind: k}
}

// Create makes a folder that is there whole or not at all, and makes it the current one.
// It takes the first of the slugs, from 1, that is neither empty nor in use.
func (k Kind) Create(ctx context.Context, project string, slug func(n int) string, fill func(Folder) error) (f Folder, err error) {
	if project, err = filepath.Abs(project); err != nil {
		return f, err
	}
	all := k.folder(project, "")
	unlock, err := all.lock(ctx, "start")
	if err != nil {
		return f, err
	}
	defer unlock()
	for n := 1; f.Slug == "" || f.Has(""); n++ {
		f = k.folder(project, slug(n))
	}
	aside := f
	aside.Root = all.Root + "/.new"
	defer os.RemoveAll(aside.Path("")) //nolint:errcheck // gone, unless an error is being reported
	if err := cmp.Or(os.RemoveAll(aside.Path("")), fill(aside), ctx.Err()); err != nil {
		return f, err
	}
	if err := os.Rename(aside.Path(""), f.Path("")); err != nil {
		return f, err
	}
	// The link is made aside too. Windows may allow none.
	if target := k.Dir + "/" + f.Slug; k.Linked && os.Symlink(target, aside.Path("")) == nil {
		return f, os.Rename(aside.Path(""), filepath.Join(project, Dir, k.Current))
	}
	return f, WriteFile(project, Dir+"/"+k.Current, f.Slug+"\n", Shared)
}

// Open names a folder in dir or above it: the current one if slug is empty. [Load] tells whether it is there.
func (k Kind) Open(dir, slug string) (Folder, error) {
	project, found := find(dir, k.Dir)
	if found && slug == "" {
		slug = k.current(project)
	}
	f := k.folder(project, slug)
	switch {
	case !found || slug == "":
		return f, k.None
	case !form.IsSlug(slug):
		return f, fmt.Errorf("%q is not the slug of a %s", slug, k.Noun)
	}
	return f, nil
}

func (k Kind) current(project string) (slug string) {
	pointer := filepath.Join(project, Dir, k.Current)
	target, err := os.Readlink(pointer)
	if err != nil {
		target, _ = ReadFile(pointer, form.MaxSize) // there may be none
	}
	if slug = path.Base(filepath.ToSlash(strings.TrimSpace(target))); form.IsSlug(slug) && k.folder(project, slug).Has("") {
		return slug
	} else if !k.Linked {
		return ""
	}
	// Copies and archives lose links, and then it is the one that was touched last.
	var latest time.Time
	entries, _ := os.ReadDir(k.folder(project, "").Path("")) // with none there is no slug
	slug = ""
	for _, entry := range entries {
		info, err := os.Stat(k.folder(project, entry.Name()).Path(path.Dir(k.Record)))
		if err == nil && form.IsSlug(entry.Name()) && info.ModTime().After(latest) {
			slug, latest = entry.Name(), info.ModTime()
		}
	}
	return slug
}

func (f Folder) checkExists() error {
	if f.Slug == "" {
		return errors.New("a diagnosis or a run must come from Start or Open")
	} else if !f.Has("") {
		return Missing(fmt.Sprintf("there is no %s %q", f.kind.Noun, f.Slug))
	}
	return nil
}

// Path returns where a file of the folder is on disk.
func (f Folder) Path(name string) string { return filepath.Join(f.Project, f.Root, name) }

// Has reports whether the folder holds a file.
func (f Folder) Has(name string) bool { return Exists(f.Path(name)) }

// Lock waits until no other process works in the folder, and removes what killed writes
// have left there. The system releases the lock of a process that is killed.
func (f Folder) Lock(ctx context.Context) (unlock func(), err error) {
	if err := f.checkExists(); err != nil {
		return nil, err
	}
	if unlock, err = f.lock(ctx, "step"); err != nil {
		return nil, err
	}
	_ = filepath.WalkDir(f.Path(""), func(path string, _ fs.DirEntry, _ error) error { // what stays does no harm
		if name := filepath.Base(path); strings.HasPrefix(name, ".tmp-") || strings.HasPrefix(name, "..tmp-") {
			_ = os.Remove(path)
		}
		return nil
	})
	return unlock, nil
}

func (f Folder) lock(ctx context.Context, name string) (unlock func(), err error) {
	if err := makeDir(f.Project, f.Root); err != nil {
		return nil, err
	} else if file := f.Path("." + name + ".lock"); isIrregular(file) {
		return nil, fmt.Errorf("%s must be a plain file", file)
	}
	return filelock.Lock(ctx, f.Path(name))
}

// Write replaces a file of the folder, and moves its secrets to the vault.
func (f Folder) Write(name, content string) error {
	v := f.Vault()
	if content = v.Conceal(content); v.Err != nil {
		return v.Err
	}
	return WriteFile(f.Project, f.Root+"/"+name, content, Shared)
}

// Read undoes [Folder.Write]. A file that is missing is empty.
func (f Folder) Read(name string) (string, error) {
	text, err := ReadFile(f.Path(name), form.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return f.Vault().Reveal(text), err
}

// maxRecord bounds a stored record.
const maxRecord = 256 << 20

// Load reads a folder's record.
func Load[T any](f Folder) (record T, err error) {
	if err := f.checkExists(); err != nil {
		return record, err
	}
	text, err := ReadFile(f.Path(f.kind.Record), maxRecord)
	if err != nil {
		return record, err
	}
	var header struct{ Format string }
	switch err = json.Unmarshal([]byte(text), &header); {
	case err != nil:
	case header.Format == f.kind.Format:
		err = json.Unmarshal([]byte(f.Vault().revealJSON(text)), &record)
	case path.Dir(header.Format) == path.Dir(f.kind.Format):
		err = fmt.Errorf("its format is %q, and this version reads %q: upgrade whackamole", header.Format, f.kind.Format)
	default:
		err = fmt.Errorf("it is not a %q file", f.kind.Format)
	}
	if err != nil {
		err = fmt.Errorf("read %s: %w", f.Path(f.kind.Record), err)
	}
	return record, err
}

// Save replaces a folder's record. Its secrets go to the vault, and since it may
// hold one that no rule knows, only its owner can read it.
func Save[T any](f Folder, record T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		return err
	} else if text.Len() > maxRecord { // it could not be read back
		return fmt.Errorf("write %s: it is larger than the limit of %d MiB", f.Path(f.kind.Record), maxRecord>>20)
	}
	v := f.Vault()
	concealed := mapStrings(text.String(), v.Conceal)
	if v.Err != nil {
		return v.Err
	}
	return WriteFile(f.Project, f.Root+"/"+f.kind.Record, concealed, Private)
}
