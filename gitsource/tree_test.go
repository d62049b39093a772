package gitsource_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/gitsource"
	"github.com/whackamole/whackamole/internal/gittest"
)

func TestPathsAt(t *testing.T) {
	march := func(day int) time.Time { return time.Date(2026, 3, day, 12, 0, 0, 0, time.UTC) }
	git := gittest.New(t)
	git.Commit(march(2), "start", gittest.Files{"a.go": "a"})
	git.Git("checkout", "-b", "topic")
	git.Commit(march(3), "add a test", gittest.Files{"pkg/b c_test.go": "b"})
	git.Git("checkout", "main")
	git.Merge(march(9), "topic", "merge")

	repo, err := gitsource.Open(t.Context(), git.Dir, nil)
	require.NoError(t, err)
	for day, want := range map[int][]string{1: nil, 2: {"a.go"}, 8: {"a.go"}, 9: {"a.go", "pkg/b c_test.go"}} {
		paths, err := repo.PathsAt(t.Context(), march(day))
		require.NoError(t, err)
		assert.Equal(t, want, paths, "on day %d", day)
	}

	shallow, err := gitsource.Open(t.Context(), git.Clone("--depth", "1").Dir, nil)
	require.NoError(t, err)
	_, err = shallow.PathsAt(t.Context(), march(8))
	assert.ErrorContains(t, err, "git fetch --unshallow")
}
