// Package gitsource reads a local repository with the git program.
//
// It only reads. It never fetches, and neither the user's git configuration nor
// the work tree changes what it returns. Bare, shallow, partial and empty
// repositories are all read as far as they go, and what they lack is declared.
// Git holds no issues, so reopens, comments and days open are not measured.
package gitsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/gitcmd"
)

// ErrNotRepository is wrapped by the error of [Open] for a directory that is in
// no repository.
var ErrNotRepository = errors.New("not a git repository")

// Options configure [Open]. Nil means the defaults.
type Options struct {
	_ [0]func()
	// Branch is the branch, or any revision, whose history is read. The default is HEAD.
	Branch string
	// Progress is told what is being read. A total of 0 is unknown.
	Progress func(stage string, done, total int)
}

// A Repo is a local repository. It is a [churn.Source], safe for concurrent use.
type Repo struct {
	git         gitcmd.Git
	branch      string
	pinned      bool // branch is the SHA of a commit that is known to exist
	shallowFile string
	remoteURL   string
	progress    func(stage string, done, total int)
	blobless    bool // a partial clone that lacks the contents of all files
}

// Open opens the repository that holds dir.
func Open(ctx context.Context, dir string, opts *Options) (*Repo, error) {
	opts = cmp.Or(opts, &Options{})
	dir = cmp.Or(dir, ".")
	if info, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("open repository: %w", err)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, %w", dir, ErrNotRepository)
	}
	r, err := locate(ctx, dir)
	if err != nil {
		return nil, err
	}
	if r.branch, r.progress = cmp.Or(opts.Branch, "HEAD"), opts.Progress; r.progress == nil {
		r.progress = func(string, int, int) {}
	}
	switch tip, err := r.resolve(ctx, r.branch); {
	case err != nil:
		return nil, err
	case tip == "" && opts.Branch != "":
		return nil, fmt.Errorf("%s has no branch or revision %q", dir, opts.Branch)
	case tip == "":
		if err := r.checkEmpty(ctx, dir); err != nil {
			return nil, err
		}
	}
	return r, r.readConfig(ctx)
}

// checkEmpty refuses an unborn HEAD beside other branches, which would read as a quiet history.
func (r *Repo) checkEmpty(ctx context.Context, dir string) error {
	branches, err := r.git.Output(ctx, "for-each-ref", "--count=3", "--sort=-committerdate", "--format=%(refname:short)", "refs/heads", "refs/remotes")
	if err != nil || branches == "" {
		return err
	}
	head, _ := r.git.Output(ctx, "symbolic-ref", "--short", "HEAD") // only for the message
	return fmt.Errorf("in %s, HEAD is the unborn branch %q, which has no commits: choose a branch that has, such as %s",
		dir, strings.TrimSpace(head), strings.Join(strings.Fields(branches), " or "))
}

func locate(ctx context.Context, dir string) (*Repo, error) {
	out, err := gitcmd.Git{Dir: dir}.Output(ctx, "rev-parse", "--absolute-git-dir")
	switch {
	case err == nil:
	case strings.Contains(err.Error(), "not a git repository"):
		absolute, _ := filepath.Abs(dir) // only for the message
		return nil, fmt.Errorf("%s is %w", cmp.Or(absolute, dir), ErrNotRepository)
	case strings.Contains(err.Error(), "dubious ownership"):
		return nil, fmt.Errorf("%w: if you trust it, add it to git's safe.directory", err)
	default:
		return nil, err
	}
	gitDir := strings.TrimSuffix(out, "\n")
	common := gitDir
	if linked, err := os.ReadFile(filepath.Join(gitDir, "commondir")); err == nil { // a linked work tree
		if common = strings.TrimSpace(string(linked)); !filepath.IsAbs(common) {
			common = filepath.Join(gitDir, common)
		}
	}
	// With no work tree and no index, no .gitattributes can change a diff.
	env := []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + gitDir, "GIT_INDEX_FILE=" + filepath.Join(gitDir, "no-index")}
	return &Repo{git: gitcmd.Git{Dir: gitDir, Env: env}, shallowFile: filepath.Join(common, "shallow")}, nil
}

func (r *Repo) readConfig(ctx context.Context) error {
	out, err := r.git.Output(ctx, "config", "--local", "-z", "--get-regexp", `^remote\..*\.(url|partialclonefilter)$`)
	if err != nil && gitcmd.Status(err) != 1 { // 1: no key matched
		return err
	}
	var origin, other string
	for entry := range strings.SplitSeq(out, "\x00") {
		switch key, value, _ := strings.Cut(entry, "\n"); {
		case key == "remote.origin.url":
			origin = cmp.Or(origin, value)
		case strings.HasSuffix(key, ".url"):
			other = cmp.Or(other, value)
		case strings.HasSuffix(key, ".partialclonefilter"):
			r.blobless = r.blobless || !strings.HasPrefix(value, "blob:limit=")
		}
	}
	r.remoteURL = withoutCredentials(cmp.Or(origin, other))
	return nil
}

func withoutCredentials(remote string) string {
	scheme, rest, isURL := strings.Cut(remote, "://")
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(authority, "@"); isURL && at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return remote
}

// RemoteURL returns the URL of the remote "origin", or else of the first remote,
// with no credentials. It is empty if there is none.
func (r *Repo) RemoteURL() string { return r.remoteURL }

// TagTime returns the committer time of the commit that a tag, or any other
// revision, names.
func (r *Repo) TagTime(ctx context.Context, tag string) (time.Time, error) {
	sha, err := r.resolve(ctx, tag)
	if err != nil || sha == "" {
		return time.Time{}, cmp.Or(err, fmt.Errorf("unknown tag %q (git fetch --tags brings new ones)", tag))
	}
	commits, err := r.commits(ctx, sha+"\n", "--no-walk")
	if err != nil || len(commits) == 0 {
		return time.Time{}, cmp.Or(err, fmt.Errorf("tag %q names no commit", tag))
	}
	return timeOf(commits[0]), nil
}

// resolve returns the commit that revision names, or "" if there is none.
func (r *Repo) resolve(ctx context.Context, revision string) (string, error) {
	if r.pinned && revision == r.branch {
		return revision, nil
	}
	out, err := r.git.Output(ctx, "rev-parse", "-q", "--verify", "--end-of-options", revision+"^{commit}")
	if gitcmd.Status(err) == 1 || strings.HasPrefix(out, "^") {
		return "", nil
	}
	return strings.TrimSpace(out), err
}

func (r *Repo) mustResolve(ctx context.Context, revision string) (string, error) {
	sha, err := r.resolve(ctx, revision)
	if err == nil && sha == "" {
		err = fmt.Errorf("the repository has no commit %q", revision)
	}
	return sha, err
}

// boundary returns the commits at which a shallow clone is cut off.
func (r *Repo) boundary() (map[string]bool, error) {
	listed, err := os.ReadFile(r.shallowFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	cut := map[string]bool{}
	for sha := range strings.FieldsSeq(string(listed)) {
		cut[sha] = true
	}
	return cut, nil
}

const year10000 = 253402300800 // in seconds

// unixTime reads one of git's times. A damaged one, which old histories have,
// is the start of 1970.
func unixTime(s string) time.Time {
	seconds, _ := strconv.ParseInt(s, 10, 64)
	if seconds < 0 || seconds >= year10000 {
		seconds = 0
	}
	return time.Unix(seconds, 0).UTC()
}
