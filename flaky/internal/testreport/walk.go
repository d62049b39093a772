package testreport

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A File is something that may be a report.
type File struct {
	Name string
	// Expected says that it was asked for by name, or is named like a report.
	Expected bool
	Content  io.Reader
	// Digest reads what is left of Content, and returns the hash of all of it.
	Digest func() Digest
	Err    error // why it has no Content
	// Unopened says that Err came before any of it was read.
	Unopened bool
}

// A Digest is the hash of a file's content.
type Digest [sha256.Size]byte

// An Input is a file or a folder at Path, or else what Open gives.
type Input struct {
	Path  string
	Open  func(context.Context) (io.ReadCloser, error)
	Visit func(File)
}

// Walk visits the inputs, and all that may be reports in their folders and archives,
// following links. It visits no file twice, and takes an archive's member and the
// file that was extracted from it for one.
func Walk(ctx context.Context, inputs []Input) {
	w := &walker{seen: map[string]bool{}, extracted: map[string][]Digest{}}
	for _, in := range inputs {
		if in.Open == nil {
			w.entry(ctx, in.Path, true, in.Visit)
		} else {
			w.open(ctx, File{Name: cmp.Or(in.Path, "the input"), Expected: true}, in)
		}
	}
	for _, unpack := range w.archives {
		unpack()
	}
}

type walker struct {
	seen      map[string]bool     // real paths
	extracted map[string][]Digest // of the plain files, by base name
	archives  []func()            // which wait until all plain files are known
}

func (w *walker) open(ctx context.Context, f File, in Input) {
	if ctx.Err() != nil {
		return
	}
	content, err := in.Open(ctx)
	if err != nil {
		f = unreadable(f.Name, err)
		f.Unopened = true
		in.Visit(f)
		return
	}
	defer content.Close()
	f.Content = content
	(&unpacker{walker: w, visit: in.Visit}).stream(ctx, f)
}

func (w *walker) entry(ctx context.Context, name string, named bool, visit func(File)) {
	info, err := os.Stat(name)
	isFolder := err == nil && info.IsDir()
	switch {
	case named:
	case isFolder && slices.Contains([]string{".git", "node_modules"}, info.Name()):
		return
	case isFolder:
	case !mayBeReport(filepath.ToSlash(name)), err == nil && !info.Mode().IsRegular():
		return
	}
	if ctx.Err() != nil || w.sawBefore(name) {
		return
	}
	read := func() {
		open := func(context.Context) (io.ReadCloser, error) { return os.Open(name) }
		w.open(ctx, File{Name: name, Expected: named || namedLikeReport(name)}, Input{Open: open, Visit: visit})
	}
	switch {
	case isFolder:
		entries, err := os.ReadDir(name)
		if err != nil {
			visit(unreadable(name, err))
		}
		for _, entry := range entries {
			w.entry(ctx, filepath.Join(name, entry.Name()), false, visit)
		}
	case hasExtension(name, archiveExtensions):
		w.archives = append(w.archives, read)
	default:
		read()
	}
}

func (w *walker) sawBefore(name string) bool {
	target, err := filepath.EvalSymlinks(name)
	if err == nil {
		target, err = filepath.Abs(target)
	}
	if err != nil { // opening it will tell why
		return false
	}
	defer func() { w.seen[target] = true }()
	return w.seen[target]
}

func unreadable(name string, err error) File {
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		err = pathError.Err
	}
	return File{Name: name, Expected: true, Err: err}
}

var (
	reportExtensions  = []string{".xml", ".junit", ".xunit", ".nunit", ".json", ".jsonl", ".ndjson", ".trx", ".tap"}
	archiveExtensions = []string{".zip", ".tar", ".tgz", ".gz"}
	// A report under one of these is not read, and so is a gap.
	otherPackings = []string{".bz2", ".xz", ".zst", ".lz4", ".br"}
)

func hasExtension(name string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(filepath.ToSlash(name))))
}

// unpackedName drops an ending such as ".gz", or the ".1" of a second copy.
func unpackedName(name string) string {
	isCopy := strings.Trim(path.Ext(name), ".0123456789") == "" && hasExtension(strings.TrimSuffix(name, path.Ext(name)), reportExtensions)
	if isCopy || hasExtension(name, []string{".gz"}) || hasExtension(name, otherPackings) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

func namedLikeReport(name string) bool {
	return hasExtension(unpackedName(name), reportExtensions) || hasExtension(unpackedName(name), archiveExtensions)
}

func mayBeReport(name string) bool {
	if strings.HasPrefix(path.Base(name), "._") { // macOS keeps a file's attributes there
		return false
	}
	return namedLikeReport(name) || hasExtension(unpackedName(name), []string{"", ".txt", ".log", ".out"})
}
