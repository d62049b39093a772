// Package gittest builds real git repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Files maps paths to their contents.
type Files map[string]string

// A Repo is a repository in a temporary directory, on the branch main.
type Repo struct {
	Dir string
	t   testing.TB
}

// New returns an empty repository.
func New(t testing.TB) *Repo {
	t.Helper()
	r := &Repo{Dir: t.TempDir(), t: t}
	r.Git("init", "-q", "-b", "main")
	return r
}

// Clone returns a clone of r, made with these flags.
func (r *Repo) Clone(flags ...string) *Repo {
	r.t.Helper()
	clone := &Repo{Dir: r.t.TempDir(), t: r.t}
	r.Git("config", "uploadpack.allowFilter", "true")
	r.Git(slices.Concat([]string{"clone", "-q"}, flags, []string{"file://" + filepath.ToSlash(r.Dir), clone.Dir})...)
	return clone
}

// Git runs git, apart from the user's settings, and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.GitAt(time.Time{}, args...)
}

// GitAt is Git with the author's and committer's clocks set to at.
func (r *Repo) GitAt(at time.Time, args ...string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") }),
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=author", "GIT_AUTHOR_EMAIL=author@example.com",
		"GIT_COMMITTER_NAME=committer", "GIT_COMMITTER_EMAIL=committer@example.com")
	if !at.IsZero() {
		cmd.Env = append(cmd.Env, "GIT_AUTHOR_DATE="+at.Format(time.RFC3339), "GIT_COMMITTER_DATE="+at.Format(time.RFC3339))
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(r.t, err, "git %q: %s", args, &stderr)
	return strings.TrimSpace(string(out))
}

// Write puts files in the work tree.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	for name, content := range files {
		path := filepath.Join(r.Dir, name)
		require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o750))
		require.NoError(r.t, os.WriteFile(path, []byte(content), 0o600))
	}
}

// Commit writes files, commits the whole work tree and returns the new SHA.
func (r *Repo) Commit(at time.Time, message string, files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "-A")
	r.GitAt(at, "commit", "-q", "--allow-empty", "--cleanup=verbatim", "-m", message)
	return r.Git("rev-parse", "HEAD")
}

// Merge makes a true merge of branch and returns its SHA.
func (r *Repo) Merge(at time.Time, branch, message string) string {
	r.t.Helper()
	r.GitAt(at, "merge", "-q", "--no-ff", "-m", message, branch)
	return r.Git("rev-parse", "HEAD")
}

// PublicClone returns the path of a clone of "owner/name" in the folder that
// WHACKAMOLE_CLONES names, and skips the test if that variable is not set.
func PublicClone(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("WHACKAMOLE_CLONES")
	if root == "" {
		t.Skip("WHACKAMOLE_CLONES names no folder of clones")
	}
	_, err := os.Stat(filepath.Join(root, name)) // require.DirExists would refuse a link
	require.NoError(t, err, "%s has no clone of %s", root, name)
	return filepath.Join(root, name)
}
