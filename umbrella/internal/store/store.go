// Package store keeps the files of diagnoses and repair runs: whole or not at all,
// one process at a time, and never through a link.
package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/whackamole/whackamole/internal/atomicfile"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/filelock"
)

// Dir is the folder that holds diagnoses and repair runs. It is no part of the code.
const Dir = ".circuit"

// Find returns dir, or the nearest folder above it in the same repository,
// whose [Dir] holds name.
func Find(dir, name string) (string, bool) {
	dir, err := filepath.Abs(dir)
	for err == nil {
		if _, err := os.Stat(filepath.Join(dir, Dir, name)); err == nil {
			return dir, true
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return "", false
}

// Missing is the error for what was never stored. It matches [fs.ErrNotExist].
type Missing string

func (m Missing) Error() string { return string(m) }

// Is makes the error match [fs.ErrNotExist].
func (Missing) Is(target error) bool { return target == fs.ErrNotExist }

// Exists reports whether there is anything at path, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// MakeDir creates the folder dir/elems. It refuses to go through a link, which a
// repository could use to send files elsewhere.
func MakeDir(dir string, elems ...string) (string, error) {
	for _, elem := range elems {
		dir = filepath.Join(dir, elem)
		mkdirErr := os.Mkdir(dir, 0o777)
		if info, err := os.Lstat(dir); err != nil {
			return "", mkdirErr
		} else if !info.IsDir() {
			return "", fmt.Errorf("%s is a link or a file, and must be a folder", dir)
		}
	}
	return dir, nil
}

// Make creates a folder below the [Dir] of a project. Commands and their output
// may hold secrets that no rule knows, so git is told to ignore all of it.
func Make(project string, elems ...string) (string, error) {
	dir, err := MakeDir(project, append([]string{Dir}, elems...)...)
	if ignore := filepath.Join(project, Dir, ".gitignore"); err == nil && !Exists(ignore) {
		err = WriteFile(ignore, "# To commit the artifacts, empty this file.\n*\n")
	}
	return dir, err
}

// WriteFile replaces a file whole or not at all. It refuses to follow a link.
func WriteFile(path, content string) error {
	if isIrregular(path) {
		return fmt.Errorf("%s must be a plain file", path)
	}
	return atomicfile.WriteBytes(path, 0o666, []byte(content))
}

func isIrregular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.Mode().IsRegular()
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

// maxRecord bounds a stored record.
const maxRecord = 256 << 20

// ReadRecord reads a JSON file whose "format" key must be format, such as "whackamole-repair/1".
func ReadRecord[T any](vault Vault, path, format string) (record T, err error) {
	text, err := ReadFile(path, maxRecord)
	if err != nil {
		return record, err
	}
	var header struct {
		Format string `json:"format"`
	}
	family, _, _ := strings.Cut(format, "/")
	switch err = json.Unmarshal([]byte(text), &header); {
	case err != nil:
	case header.Format == format:
		err = json.Unmarshal([]byte(vault.revealJSON(text)), &record)
	case strings.HasPrefix(header.Format, family+"/"):
		err = fmt.Errorf("its format is %q, and this version reads %q: upgrade whackamole", header.Format, format)
	default:
		err = fmt.Errorf("it is not a %q file", format)
	}
	if err != nil {
		return record, fmt.Errorf("read %s: %w", path, err)
	}
	return record, nil
}

// WriteRecord stores record as JSON, and its secrets in the vault.
func WriteRecord[T any](vault Vault, path string, record T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		return err
	}
	if text.Len() > maxRecord { // it could not be read back
		return fmt.Errorf("write %s: it is larger than the limit of %d MiB", path, maxRecord>>20)
	}
	concealed, err := vault.concealJSON(text.String())
	if err != nil {
		return err
	}
	return WriteFile(path, concealed)
}

// Lock waits until no other process works in dir, and removes what killed writes
// have left there. The system releases the lock of a process that is killed.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	if lock := filepath.Join(dir, ".step.lock"); isIrregular(lock) {
		return nil, fmt.Errorf("%s must be a plain file", lock)
	}
	if unlock, err = filelock.Lock(ctx, filepath.Join(dir, "step")); err != nil {
		return nil, err
	}
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { // what stays does no harm
		if name := filepath.Base(path); strings.HasPrefix(name, ".tmp-") || strings.HasPrefix(name, "..tmp-") {
			_ = os.Remove(path)
		}
		return nil
	})
	return unlock, nil
}

// Digest is equal for equal texts.
func Digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }
