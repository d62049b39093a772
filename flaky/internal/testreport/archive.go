package testreport

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Limits on an archive, together with the archives inside it.
const (
	maxUnpacked     = 1 << 30
	maxEntries      = 100_000
	maxArchiveDepth = 3
	// A file that is both this large and packed this tightly is no report.
	suspectSize, maxRatio = 64 << 20, 500
)

var (
	errArchiveSize    = fmt.Errorf("the archive unpacks to more than the limit of %d GiB; unpack it and name the folder", maxUnpacked>>30)
	errArchiveEntries = fmt.Errorf("the archive holds more files than the limit of %d", maxEntries)
)

const gzipMagic = "\x1f\x8b"

// Gunzip returns the content of r, unpacked if it is gzipped.
func Gunzip(r io.Reader) (io.Reader, error) {
	in := bufio.NewReader(r)
	if magic, _ := in.Peek(len(gzipMagic)); string(magic) != gzipMagic { // an error comes again with the next read
		return in, nil
	}
	return gzip.NewReader(in)
}

// An unpacker visits one file, or the members of one archive.
type unpacker struct {
	*walker
	visit          func(File)
	unpacked       uint64
	entries, depth int
}

func (u *unpacker) stream(ctx context.Context, f File) {
	const tarMagicAt = 257
	in := bufio.NewReader(checkedReader{f.Content, func(int) error { return ctx.Err() }})
	head, err := in.Peek(tarMagicAt + len("ustar"))
	unpack := u.untar
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		u.visit(unreadable(f.Name, err))
		return
	case hasPrefix(string(head), "PK\x03\x04", "PK\x05\x06"):
		unpack = u.unzip
	case hasPrefix(string(head), gzipMagic):
		unpack = u.gunzip
	case err != nil || !bytes.HasSuffix(head, []byte("ustar")):
		u.plain(f, in)
		return
	}
	err = fmt.Errorf("archives are nested deeper than the limit of %d", maxArchiveDepth)
	if u.depth++; u.depth <= maxArchiveDepth {
		err = unpack(ctx, f, in)
	}
	if u.depth--; err != nil {
		u.visit(unreadable(f.Name, err))
	}
}

func (u *unpacker) plain(f File, in io.Reader) {
	hash := sha256.New()
	f.Content = io.TeeReader(in, hash)
	f.Digest = func() Digest {
		_, _ = io.Copy(hash, in) // the reader of the report has met any error
		digest := Digest(hash.Sum(nil))
		if name := baseName(f.Name); u.depth == 0 {
			u.extracted[name] = append(u.extracted[name], digest)
		}
		return digest
	}
	u.visit(f)
}

func baseName(name string) string { return path.Base(filepath.ToSlash(unpackedName(name))) }

// member visits an archive's member, unless it was read where it was extracted.
func (u *unpacker) member(ctx context.Context, f File) error {
	if name := baseName(f.Name); len(u.extracted[name]) > 0 {
		hash := sha256.New()
		spool, err := NewScratch(io.TeeReader(f.Content, hash))
		defer spool.Discard()
		if err != nil {
			return err
		}
		if i := slices.Index(u.extracted[name], Digest(hash.Sum(nil))); i >= 0 {
			u.extracted[name] = slices.Delete(u.extracted[name], i, i+1)
			return nil
		}
		f.Content = spool.File
	}
	u.stream(ctx, f)
	return ctx.Err()
}

func (u *unpacker) gunzip(ctx context.Context, f File, in io.Reader) error {
	content, err := gzip.NewReader(in)
	if err != nil {
		return err
	}
	f.Content = checkedReader{content, func(n int) error { return u.spend(uint64(n)) }}
	return u.member(ctx, f)
}

func (u *unpacker) spend(size uint64) error {
	if u.unpacked += min(size, maxUnpacked+1); u.unpacked > maxUnpacked {
		return errArchiveSize
	}
	return nil
}

func (u *unpacker) untar(ctx context.Context, f File, in io.Reader) error {
	for archive := tar.NewReader(in); ; {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // names are never used as paths
			return err
		}
		if u.entries++; u.entries > maxEntries {
			return errArchiveEntries
		}
		if name := f.Name + "/" + strings.TrimPrefix(entry.Name, "./"); entry.Typeflag == tar.TypeReg && mayBeReport(name) {
			if entry.Size > maxUnpacked { // a sparse file takes no room
				return errArchiveSize
			}
			if err := u.member(ctx, File{Name: name, Expected: namedLikeReport(name), Content: archive}); err != nil {
				return err
			}
		}
	}
}

func (u *unpacker) unzip(ctx context.Context, f File, in io.Reader) error {
	file, isFile := f.Content.(*os.File)
	if !isFile || regularSize(file) == 0 { // a zip's table of contents is at its end
		spool, err := NewScratch(io.LimitReader(in, maxUnpacked+1))
		defer spool.Discard()
		if file = spool.File; err != nil {
			return err
		}
	}
	size := regularSize(file)
	if size > maxUnpacked {
		return errArchiveSize
	}
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("the zip is cut off or damaged: %w", err)
	}
	entries, err := u.admit(archive.File)
	for _, entry := range entries {
		name := f.Name + "/" + entry.Name
		content, err := entry.Open()
		if err == nil {
			err = u.member(ctx, File{Name: name, Expected: namedLikeReport(name), Content: content})
			_ = content.Close()
		}
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			u.visit(unreadable(name, err))
		}
	}
	return err
}

// admit returns the entries worth reading, if they are within the limits.
// archive/zip holds each to the size that it declares.
func (u *unpacker) admit(entries []*zip.File) ([]*zip.File, error) {
	if u.entries += len(entries); u.entries > maxEntries {
		return nil, errArchiveEntries
	}
	entries = slices.DeleteFunc(entries, func(e *zip.File) bool { return e.FileInfo().IsDir() || !mayBeReport(e.Name) })
	for _, e := range entries {
		if err := u.spend(e.UncompressedSize64); err != nil {
			return nil, err
		}
		if e.UncompressedSize64 > suspectSize && e.UncompressedSize64/maxRatio > e.CompressedSize64 {
			return nil, fmt.Errorf("%s is too large for its packed size: the limit is %d to 1; unpack it and name the folder", e.Name, maxRatio)
		}
	}
	slices.SortStableFunc(entries, func(a, b *zip.File) int { return cmp.Compare(a.Name, b.Name) })
	return entries, nil
}

// regularSize is 0 for a pipe and its like.
func regularSize(file *os.File) int64 {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

// A checkedReader fails once check does, which is told the size of each read.
type checkedReader struct {
	r     io.Reader
	check func(n int) error
}

func (c checkedReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	return n, cmp.Or(c.check(n), err)
}
