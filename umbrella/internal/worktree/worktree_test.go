package worktree

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/gittest"
)

func TestArchiveBringsBackCommittedAndUncommittedContent(t *testing.T) {
	ctx, repo := t.Context(), gittest.New(t)
	repo.Commit(time.Time{}, "start", gittest.Files{"kept": "1", "sub/dirty": "1", ".gitignore": "built\n"})
	repo.Write(gittest.Files{"sub/dirty": "2", "built": "x", ".circuit/state": "x"})
	tree, err := Find(ctx, filepath.Join(repo.Dir, "sub"))
	require.NoError(t, err)
	before, err := tree.Snapshot(ctx)
	require.NoError(t, err)
	assert.Equal(t, []string{".gitignore", "kept", "sub/dirty"}, Changed(nil, before))
	archive := Archive{Tree: tree, Dir: t.TempDir()}
	require.NoError(t, archive.Save(ctx, before))

	repo.Write(gittest.Files{"kept": "3", "sub/dirty": "3", "new": "3"})
	after, err := tree.Snapshot(ctx)
	require.NoError(t, err)
	saved, err := archive.Load(before.Digest())
	require.NoError(t, err)
	box, err := tree.NewSandbox(ctx)
	require.NoError(t, err)
	defer box.Remove()
	copied := Tree{Root: box.Root}
	require.NoError(t, box.Fill(ctx, Changed(nil, after), false))
	require.NoError(t, archive.Revert(ctx, copied.Root, saved, Changed(saved, after)))
	reverted, err := copied.Snapshot(ctx)
	require.NoError(t, err)
	assert.Equal(t, before, reverted)
}

func TestTaggedLines(t *testing.T) {
	tree := Tree{Root: t.TempDir()}
	utf16 := "\xff\xfe"
	for _, c := range "\n[DEBUG-b2]" {
		utf16 += string(c) + "\x00"
	}
	for name, content := range map[string]string{"a": "x\r\n\tlog(\"[DEBUG-a1]\x1b[31m\")\r\n", "b": utf16, "binary": "ELF\x01\x00[DEBUG-a1]"} {
		require.NoError(t, os.WriteFile(tree.Path(name), []byte(content), 0o600))
	}
	lines, err := tree.TaggedLines(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []TaggedLine{{"a", 2, `log("[DEBUG-a1]")`}, {"b", 2, "[DEBUG-b2]"}}, lines)
}
