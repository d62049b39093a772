package filelock_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/whackamole/whackamole/internal/filelock"
)

func TestNoUpdateIsLostAndNoFileIsLeft(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "count")
	var writers errgroup.Group
	for range 40 {
		writers.Go(func() error {
			unlock, err := filelock.Lock(t.Context(), path)
			if err != nil {
				return err
			}
			defer unlock()
			before, _ := os.ReadFile(path)
			return os.WriteFile(path, append(before, 'x'), 0o600)
		})
	}
	require.NoError(t, writers.Wait())
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("x", 40), string(after))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestAWaitEndsWithItsContext(t *testing.T) {
	path := filepath.Join(t.TempDir(), "held")
	unlock, err := filelock.Lock(t.Context(), path)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = filelock.Lock(ctx, path)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	unlock()
	unlock, err = filelock.Lock(t.Context(), path)
	require.NoError(t, err, "the wait that was given up does not keep the lock")
	unlock()
}
