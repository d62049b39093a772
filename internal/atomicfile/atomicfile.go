// Package atomicfile replaces files whole or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/whackamole/whackamole/internal/filelock"
)

// WriteBytes is [Write] for data that is at hand.
func WriteBytes(path string, perm fs.FileMode, data []byte) error {
	return Write(path, perm, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Write replaces the file at path with what fill writes. If anything fails, the
// earlier file stays as it was. A symbolic link is followed, and an existing
// file keeps its mode; a new one gets perm, less the umask.
func Write(path string, perm fs.FileMode, fill func(io.Writer) error) error {
	if err := write(path, perm, fill); err != nil {
		if inner := (*fs.PathError)(nil); errors.As(err, &inner) {
			err = inner.Err // its path is the temporary file's
		}
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

func write(path string, perm fs.FileMode, fill func(io.Writer) error) error {
	earlier, statErr := os.Stat(path)
	if statErr == nil && !earlier.Mode().IsRegular() {
		// A device or pipe, such as /dev/stdout, must not be replaced.
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(fillBuffered(f, fill), f.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temp, release := tempFor(path)
	defer release()
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp) }() // unless it was renamed
	if statErr == nil {
		if err := f.Chmod(earlier.Mode().Perm()); err != nil { // before it holds anything
			return errors.Join(err, f.Close())
		}
	}
	if err := cmp.Or(fillBuffered(f, fill), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// tempFor names the temporary file for path. Writers take turns at one name, so
// that each removes what a killed one has left.
func tempFor(path string) (temp string, release func()) {
	dir, name := filepath.Split(path)
	temp = filepath.Join(dir, fmt.Sprintf(".tmp-%.8x", sha256.Sum256([]byte(name))))
	if unlock, err := filelock.Lock(context.Background(), temp); err == nil {
		if err := os.Remove(temp); err == nil || errors.Is(err, fs.ErrNotExist) {
			return temp, unlock
		}
		unlock()
	}
	return temp + rand.Text(), func() {} // there are no locks here, or the name is another user's
}

func fillBuffered(f *os.File, fill func(io.Writer) error) error {
	w := bufio.NewWriter(f)
	return cmp.Or(fill(w), w.Flush())
}
