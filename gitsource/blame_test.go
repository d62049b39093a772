package gitsource_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/gittest"
)

func TestBlame(t *testing.T) {
	const path = "-a b.go"
	repo := gittest.New(t)
	repo.Commit(day(1), "start", gittest.Files{path: "one\n"})
	feature := repo.Commit(day(2), "add a feature", gittest.Files{path: "one\ntwo\nboundary\n"})
	repo.Commit(day(3), "indent", gittest.Files{path: "one\n\ttwo\nboundary\n"})
	repo.Git("config", "blame.ignoreRevsFile", "missing")
	repo.Git("config", "blame.showRoot", "true")

	commits, err := open(t, repo.Dir).Blame(t.Context(), "HEAD", path, []int{3, 2, 1, 2})
	require.NoError(t, err)
	require.Len(t, commits, 2)
	for _, commit := range commits {
		assert.Equal(t, []string{feature, "add a feature"}, []string{commit.SHA, commit.Title})
		assert.True(t, day(2).Equal(commit.Events[0].At))
	}

	commits, err = open(t, repo.Clone("--depth=1", "--no-local").Dir).Blame(t.Context(), "HEAD", path, []int{2})
	require.NoError(t, err)
	assert.Empty(t, commits, "the end of a shallow clone only seems to have written it")

	_, err = open(t, repo.Dir).Blame(t.Context(), "--contents=x", path, []int{1})
	require.ErrorContains(t, err, "no commit")
}
