package gitsource

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/whackamole/whackamole/internal/treefs"
)

const (
	// maxSourceSize leaves out data: nobody wrote a larger file by hand.
	maxSourceSize = 2 << 20
	// filesAtOnce bounds the memory that ReadFiles takes.
	filesAtOnce = 500
)

// At returns the repository with its branch as it was at a time. A branch
// that is younger than that is returned as it is.
func (r *Repo) At(ctx context.Context, at time.Time) (*Repo, error) {
	then, err := r.tipAt(ctx, at)
	if then == "" {
		return r, err
	}
	return r.on(then), nil
}

// tipAt returns the commit that the branch was on at a time, or "" if it is younger.
func (r *Repo) tipAt(ctx context.Context, at time.Time) (string, error) {
	tip, err := r.resolve(ctx, r.branch)
	if err != nil || tip == "" {
		return "", err
	}
	out, err := r.git.Output(ctx, "rev-list", "--first-parent", "-1", fmt.Sprint("--min-age=", max(at.Unix(), 0)), tip, "--")
	return strings.TrimSpace(out), err
}

func (r *Repo) on(sha string) *Repo {
	other := *r
	other.branch, other.pinned = sha, true
	return &other
}

// A treeEntry is a file, a directory, a link or a submodule.
type treeEntry struct{ path, mode, object string }

func (e treeEntry) isFile() bool { return strings.HasPrefix(e.mode, "100") }

func (r *Repo) listTree(ctx context.Context, args ...string) (entries []treeEntry, err error) {
	out, err := r.git.Output(ctx, append([]string{"ls-tree", "-z", "--full-tree"}, args...)...)
	for line := range strings.SplitSeq(out, "\x00") {
		about, path, _ := strings.Cut(line, "\t")
		if f := strings.Fields(about); len(f) == 3 { // mode, type and object
			entries = append(entries, treeEntry{path, f[0], f[2]})
		}
	}
	return entries, err
}

// PathsAt returns the path of every file on the branch as it was at a time,
// and none if the branch is younger. It is an error if a shallow clone does not
// reach back that far.
func (r *Repo) PathsAt(ctx context.Context, at time.Time) (paths []string, err error) {
	then, err := r.tipAt(ctx, at)
	if err != nil {
		return nil, err
	}
	if then == "" {
		boundary, err := r.boundary()
		if len(boundary) > 0 {
			err = errors.New("this shallow clone does not reach back that far: run git fetch --unshallow")
		}
		return nil, err
	}
	entries, err := r.listTree(ctx, "-r", then)
	for _, e := range entries {
		paths = append(paths, e.path)
	}
	return paths, err
}

// Files returns the files at the tip of the branch, read on demand under ctx.
// The work tree plays no part. Links and submodules are left out.
func (r *Repo) Files(ctx context.Context) fs.FS {
	tip := sync.OnceValues(func() (string, error) { return r.resolve(ctx, r.branch) })
	list := func(dir string) (listed []treefs.Entry, err error) {
		sha, err := tip()
		if err != nil || sha == "" {
			return nil, err
		}
		if dir == "." {
			dir = ""
		}
		entries, err := r.listTree(ctx, sha+":"+dir)
		for _, e := range entries {
			if isDir := e.mode == "040000"; isDir || e.isFile() {
				listed = append(listed, treefs.Entry{Name: e.path, Dir: isDir, Size: treefs.Unknown})
			}
		}
		return listed, err
	}
	read := func(file string) ([]byte, error) {
		sha, _ := tip() // known, since the file was listed
		content, err := r.git.Output(ctx, "cat-file", "blob", sha+":"+file)
		return []byte(content), err
	}
	return treefs.New(list, read)
}

var errBlobless = errors.New("this partial clone lacks the contents of its files: clone again with no filter")

// ReadFiles calls visit with each file at the tip of the branch whose path want
// accepts. For many files it is far quicker than [Repo.Files]. Links, submodules
// and files of more than 2 MiB are left out.
func (r *Repo) ReadFiles(ctx context.Context, want func(path string) bool, visit func(path, content string)) error {
	if r.blobless {
		return errBlobless
	}
	tip, err := r.resolve(ctx, r.branch)
	if err != nil || tip == "" {
		return err
	}
	entries, err := r.listTree(ctx, "-r", tip)
	entries = slices.DeleteFunc(entries, func(e treeEntry) bool { return !e.isFile() || !want(e.path) })
	for batch := range slices.Chunk(entries, filesAtOnce) {
		if err := r.readBlobs(ctx, batch, visit); err != nil {
			return err
		}
	}
	return err
}

func (r *Repo) readBlobs(ctx context.Context, entries []treeEntry, visit func(path, content string)) error {
	var blobs strings.Builder
	for _, e := range entries {
		blobs.WriteString(e.object + "\n")
	}
	out, err := r.git.Pipe(ctx, blobs.String(), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return err
	}
	for _, e := range entries {
		header, rest, _ := strings.Cut(out, "\n")
		if out = rest; strings.HasSuffix(header, " missing") {
			continue // a clone may lack its largest files
		}
		size, err := strconv.Atoi(header)
		if err != nil || size >= len(rest) {
			return fmt.Errorf("git cat-file: unexpected output %.40q for %s", header, e.path)
		}
		if out = rest[size+1:]; size <= maxSourceSize {
			visit(e.path, rest[:size])
		}
	}
	return nil
}
