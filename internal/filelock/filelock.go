// Package filelock lets processes on one machine take turns at a file.
package filelock

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Lock waits until no other process or goroutine holds path, which need not
// exist and may be replaced while it is held. Its folder must exist. The lock is
// a hidden file beside it, which unlock removes. A process that dies lets go.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	type attempt struct {
		file *lockedfile.File
		err  error
	}
	done := make(chan attempt)
	go func() { // the system call cannot be interrupted
		file, err := acquire(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock"))
		select {
		case done <- attempt{file, err}:
		case <-ctx.Done():
			if err == nil {
				release(file)
			}
		}
	}()
	select {
	case got := <-done:
		if got.err != nil {
			return nil, fmt.Errorf("lock %s: %w", path, got.err)
		}
		return func() { release(got.file) }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// acquire starts again if the last holder removed the file that it waited for.
func acquire(name string) (*lockedfile.File, error) {
	for {
		file, err := lockedfile.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return nil, err
		}
		held, err := file.Stat()
		if current, gone := os.Stat(name); err == nil && gone == nil && os.SameFile(held, current) {
			return file, nil
		}
		_ = file.Close() // nothing was written
		if err != nil {
			return nil, err
		}
	}
}

// release ignores errors, as a lock file that stays does no harm.
func release(file *lockedfile.File) {
	if runtime.GOOS == "windows" { // which removes only a file that nobody has open
		_ = file.Close()
		_ = os.Remove(file.Name())
		return
	}
	_ = os.Remove(file.Name())
	_ = file.Close()
}
