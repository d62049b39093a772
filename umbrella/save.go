package umbrella

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/whackamole/whackamole/internal/atomicfile"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/filed"
	"github.com/whackamole/whackamole/internal/filelock"
)

// Save keeps the draft's issue as a Markdown file in dir, for a team with no
// tracker, and returns its path. It creates dir if need be, and never replaces a
// file. If one there is the class's umbrella, the error wraps [ErrExists].
func Save(ctx context.Context, dir string, draft *Draft) (string, error) {
	if err := draft.hasIssue(); err != nil {
		return "", err
	}
	sig, err := draft.Issue.check()
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrDraftOnly, err)
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", err
	}
	unlock, err := filelock.Lock(ctx, filepath.Join(dir, "umbrellas"))
	if err != nil {
		return "", err
	}
	defer unlock()
	saved, err := filed.ReadFolder(os.DirFS(dir))
	if err != nil {
		return "", err
	}
	for _, u := range saved {
		if covers(u, draft.Issue.Repo, draft.Issue.Title, sig) {
			return "", fmt.Errorf("%w: %s", ErrExists, u.File)
		}
	}
	const longestName = 100
	path := filepath.Join(dir, english.Head(cmp.Or(sig.Cluster, "umbrella"), longestName)+".md")
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return "", cmp.Or(err, fmt.Errorf("%s exists, and is not this class's umbrella: rename it", path))
	}
	return path, atomicfile.WriteBytes(path, 0o666, []byte(draft.Issue.Body))
}
