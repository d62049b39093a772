package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/gittest"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

func inTree(t *testing.T, dir string, use func(Tree)) {
	t.Helper()
	_, err := trial.Do(t.Context(), nil, func(r *trial.Runner) (bool, error) { use(Find(r, dir)); return true, nil })
	require.NoError(t, err)
}

func TestArchiveBringsBackCommittedAndUncommittedContent(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(time.Time{}, "start", gittest.Files{"kept": "1", "sub/dirty": "1", ".gitignore": "built\n"})
	repo.Write(gittest.Files{"sub/dirty": "2", "built": "x", ".circuit/state": "x"})
	inTree(t, filepath.Join(repo.Dir, "sub"), func(tree Tree) {
		before := tree.Snapshot()
		assert.Equal(t, []string{".gitignore", "kept", "sub/dirty"}, Names(before))
		archive := Archive{Tree: tree, Folder: store.Folder{Project: t.TempDir(), Root: "run"}, Dir: "code"}
		saved, err := archive.Load(archive.Save(before))
		require.NoError(t, err)

		repo.Write(gittest.Files{"kept": "3", "sub/dirty": "3", "new": "3"})
		tree.InSandbox(func(box *Sandbox) {
			box.Fill(tree.Files(), false)
			require.NoError(t, archive.Revert(box, saved, Changed(saved, tree.Snapshot())))
			assert.Equal(t, before, Tree{Runner: tree.Runner, Root: box.Root}.Snapshot())
		})
	})
}

func TestEachTag(t *testing.T) {
	dir := t.TempDir()
	utf16 := "\xff\xfe"
	for _, c := range "\n[DEBUG-b2]" {
		utf16 += string(c) + "\x00"
	}
	for name, content := range map[string]string{"a": "x\r\n\tlog(\"[DEBUG-a1]\x1b[31m\")\r\n", "b": utf16, "binary": "ELF\x01\x00[DEBUG-a1]"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	var found []string
	inTree(t, dir, func(tree Tree) {
		tree.EachTag(func(name string, line int, text string) {
			found = append(found, fmt.Sprint(name, ":", line, ":", text))
		})
	})
	assert.Equal(t, []string{`a:2:log("[DEBUG-a1]")`, "b:2:[DEBUG-b2]"}, found)
}
