package atomicfile_test

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/atomicfile"
)

func TestTheNextWriteRemovesWhatAKilledOneLeft(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "ledger.md")
	var left []string
	require.NoError(t, atomicfile.Write(path, 0o600, func(io.Writer) (err error) {
		left, err = filepath.Glob(filepath.Join(dir, ".*"))
		return err
	}))
	require.NotEmpty(t, left)
	for _, name := range left {
		require.NoError(t, os.WriteFile(name, []byte("half"), 0o600))
	}
	require.NoError(t, atomicfile.WriteBytes(path, 0o600, []byte("whole")))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestAFullDiskLeavesTheEarlierFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "ledger.md")
	require.NoError(t, atomicfile.WriteBytes(path, 0o600, []byte("earlier")))
	err := atomicfile.Write(path, 0o600, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<16))
		return syscall.ENOSPC
	})
	require.ErrorIs(t, err, syscall.ENOSPC)
	assert.ErrorContains(t, err, path)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "earlier", string(data))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}
