package gitsource

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// maxSourceSize leaves out data: nobody wrote a larger file by hand.
	maxSourceSize = 2 << 20
	// filesAtOnce bounds the memory that ReadFiles takes.
	filesAtOnce = 500
)

// At returns the repository with its branch as it stood at a time. A branch
// that is younger than that is returned as it is.
func (r *Repo) At(ctx context.Context, at time.Time) (*Repo, error) {
	tip, err := r.resolve(ctx, r.branch)
	if err != nil || tip == "" {
		return r, err
	}
	out, err := r.git.Output(ctx, "rev-list", "--first-parent", "-1", fmt.Sprint("--min-age=", max(at.Unix(), 0)), tip, "--")
	if err != nil || out == "" {
		return r, err
	}
	return r.on(strings.TrimSpace(out)), nil
}

func (r *Repo) on(sha string) *Repo {
	other := *r
	other.branch = sha
	return &other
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
	listing, err := r.git.Output(ctx, "ls-tree", "-r", "-z", "--full-tree", tip)
	if err != nil {
		return err
	}
	entries := slices.DeleteFunc(strings.Split(listing, "\x00"), func(entry string) bool { // "mode type sha\tpath"
		_, path, _ := strings.Cut(entry, "\t")
		return !strings.HasPrefix(entry, "100") || !want(path)
	})
	for batch := range slices.Chunk(entries, filesAtOnce) {
		if err := r.readBlobs(ctx, batch, visit); err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) readBlobs(ctx context.Context, entries []string, visit func(path, content string)) error {
	var blobs strings.Builder
	for _, entry := range entries {
		blobs.WriteString(strings.Fields(entry)[2] + "\n")
	}
	out, err := r.git.Pipe(ctx, blobs.String(), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		_, path, _ := strings.Cut(entry, "\t")
		header, rest, _ := strings.Cut(out, "\n")
		if out = rest; strings.HasSuffix(header, " missing") {
			continue // a clone may lack its largest files
		}
		size, err := strconv.Atoi(header)
		if err != nil || size >= len(rest) {
			return fmt.Errorf("git cat-file: unexpected output %.40q for %s", header, path)
		}
		if out = rest[size+1:]; size <= maxSourceSize {
			visit(path, rest[:size])
		}
	}
	return nil
}
