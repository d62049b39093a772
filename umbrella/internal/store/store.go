// Package store keeps the files of diagnoses and repair runs: whole or not at all,
// one process at a time, never through a link, and with their secrets apart.
package store

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/whackamole/whackamole/internal/atomicfile"
	"github.com/whackamole/whackamole/internal/decode"
)

// Dir is the folder that holds diagnoses and repair runs. It is no part of the code.
const Dir = ".circuit"

// find returns dir, or the nearest folder above it in the same repository, whose [Dir] holds name.
func find(dir, name string) (string, bool) {
	for dir, err := filepath.Abs(dir); err == nil; dir = filepath.Dir(dir) {
		if Exists(dir, Dir, name) {
			return dir, true
		} else if Exists(dir, ".git") || dir == filepath.Dir(dir) {
			break
		}
	}
	return "", false
}

// Exists reports whether there is anything at a path, even a link that leads nowhere.
func Exists(elems ...string) bool {
	_, err := os.Lstat(filepath.Join(elems...))
	return err == nil
}

func isIrregular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.Mode().IsRegular()
}

// makeDir creates a folder below project. It refuses to go through a link, which a
// repository could use to send files elsewhere.
func makeDir(project, name string) error {
	dir := project
	for elem := range strings.SplitSeq(name, "/") {
		dir = filepath.Join(dir, elem)
		mkdirErr := os.Mkdir(dir, 0o777)
		if info, err := os.Lstat(dir); err != nil {
			return mkdirErr
		} else if !info.IsDir() {
			return fmt.Errorf("%s is a link or a file, and must be a folder", dir)
		}
	}
	// Commands and their output may hold secrets that no rule knows, so git is told to ignore them all.
	if ignore := filepath.Join(project, Dir, ".gitignore"); strings.HasPrefix(name, Dir) && !Exists(ignore) {
		return atomicfile.WriteBytes(ignore, Shared, []byte("# To commit the artifacts, empty this file.\n*\n"))
	}
	return nil
}

// The modes of files.
const (
	Shared  fs.FileMode = 0o666
	Private fs.FileMode = 0o600
)

// WriteFile replaces a file below project, and makes its folders. It follows no link.
func WriteFile(project, name, content string, mode fs.FileMode) error {
	file := filepath.Join(project, name)
	if err := makeDir(project, path.Dir(name)); err != nil {
		return err
	} else if isIrregular(file) {
		return fmt.Errorf("%s must be a plain file", file)
	} else if mode == Private {
		_ = os.Chmod(file, mode) // one that exists would keep its own
	}
	return atomicfile.WriteBytes(file, mode, []byte(content))
}

// ReadFile returns the text of a file that a user may have saved.
func ReadFile(path string, limit int64) (string, error) {
	r, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer r.Close() //nolint:errcheck // only read
	text, err := decode.ReadText(r, limit)
	if err != nil {
		return "", fmt.Errorf("read %s: %w", path, err)
	}
	return text, nil
}

// Digest is equal for equal texts.
func Digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }
