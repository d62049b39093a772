package process

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const tempPrefix, tempInner = "whackamole-temp-", "work"

// TempDir makes an empty temporary folder. It also removes those that killed
// processes have left. The path that it returns has no links in it.
func TempDir() (dir string, remove func(), err error) {
	base, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return "", nil, err
	}
	entries, _ := os.ReadDir(base) // it may be writable and not readable
	for _, entry := range entries {
		if outer := filepath.Join(base, entry.Name()); entry.IsDir() && strings.HasPrefix(entry.Name(), tempPrefix) {
			// The inner folder is made last, so a folder that has it was held at some time.
			if _, err := os.Lstat(filepath.Join(outer, tempInner)); err == nil && abandoned(outer) {
				removeAll(outer)
			}
		}
	}
	outer, err := os.MkdirTemp(base, tempPrefix)
	if err != nil {
		return "", nil, err
	}
	release, err := hold(outer)
	if err != nil {
		removeAll(outer)
		return "", nil, err
	}
	dir = filepath.Join(outer, tempInner)
	remove = func() { removeAll(dir); release(); removeAll(outer) }
	if err := os.Mkdir(dir, 0o700); err != nil {
		remove()
		return "", nil, err
	}
	return dir, remove, nil
}

// removeAll removes what it can of a temporary folder, read-only folders too.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
