package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/whackamole/whackamole/internal/gitcmd"
	"github.com/whackamole/whackamole/internal/process"
)

// Diff returns the unified diff between two sets of files, each a map from path
// to content, with so many lines of context.
func Diff(ctx context.Context, before, after map[string]string, context int) (string, error) {
	dir, remove, err := process.TempDir()
	if err != nil {
		return "", err
	}
	defer remove()
	for side, files := range map[string]map[string]string{"a": before, "b": after} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, side), 0o700))
		for name, content := range files {
			path := filepath.Join(dir, side, name)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
		}
	}
	if err != nil {
		return "", err
	}
	var patch, stderr strings.Builder
	cmd := gitcmd.Git{Dir: dir}.Command(ctx, "diff", "--no-index", "--no-ext-diff", "--no-color", "--no-renames", "--no-prefix", "--text",
		fmt.Sprint("--unified=", context), "--inter-hunk-context=0", "a", "b")
	cmd.Stdout, cmd.Stderr = &patch, &stderr
	if err := cmd.Run(); err != nil && patch.Len() == 0 { // status 1 says that they differ
		return "", gitcmd.Explain(ctx, "diff", err, stderr.String())
	}
	return patch.String(), ctx.Err()
}
