package gitsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/landing"
	"github.com/whackamole/whackamole/internal/text"
)

// skewAllowance is how many first-parent commits in a row must predate a window
// before the walk ends. Git's own --since ends at the first, and so loses all
// that lies behind one wrong clock.
const skewAllowance = 1000

// A span is the stretch of the first-parent chain that holds a window.
type span struct {
	newest string // empty if nothing landed in the window
	base   string // the first parent of the oldest commit, if it has one
	// root is the chain's last commit, if the chain ends before it has left the window.
	root string
}

func (r *Repo) findSpan(ctx context.Context, tip string, w churn.Window) (s span, err error) {
	for next, older := tip, 0; next != "" && older < skewAllowance; {
		page, err := r.git.Output(ctx, "rev-list", "--first-parent", "--timestamp", "--parents", fmt.Sprint("--max-count=", skewAllowance-older), next, "--")
		if err != nil || page == "" {
			return s, err
		}
		for line := range strings.Lines(page) {
			fields := append(strings.Fields(line), "", "", "") // time, SHA and parents
			at, sha := unixTime(fields[0]), fields[1]
			if next = fields[2]; at.Before(w.Start) {
				older++
				continue
			}
			if older = 0; next == "" {
				s.root = sha
			}
			if w.Contains(at) {
				s.newest, s.base = cmp.Or(s.newest, sha), next
			}
		}
	}
	return s, nil
}

// landed returns the commits that landed in w, with no files yet, and the root of its [span].
func (r *Repo) landed(ctx context.Context, tip string, w churn.Window) (commits []churn.Item, root string, err error) {
	s, err := r.findSpan(ctx, tip, w)
	if err != nil || s.newest == "" {
		return nil, s.root, err
	}
	revisions := s.newest + "\n"
	if s.base != "" {
		revisions += "^" + s.base + "\n"
	}
	commits, err = r.commits(ctx, revisions)
	graph := make([]landing.Commit, len(commits))
	for i, c := range commits {
		graph[i] = landing.Commit{SHA: c.SHA, Parents: c.Parents, Committed: timeOf(c)}
	}
	landings := landing.Assign(s.newest, graph)
	for i, c := range commits {
		commits[i].Commits, c.Events[0].At = landings[c.SHA].Brought, landings[c.SHA].At
	}
	return slices.DeleteFunc(commits, func(c churn.Item) bool { return !w.Contains(timeOf(c)) }), s.root, err
}

func timeOf(commit churn.Item) time.Time { return commit.Events[0].At }

// commits reads the commits that revisions, one to a line, select, each at its committer time.
func (r *Repo) commits(ctx context.Context, revisions string, flags ...string) ([]churn.Item, error) {
	args := append([]string{"rev-list", "--encoding=UTF-8", "--format=%x00%H%x00%P%x00%ct%x00%at%x00%an%x00%B%x00"}, flags...)
	out, err := r.git.Pipe(ctx, revisions, append(args, "--stdin")...)
	if err != nil {
		return nil, err
	}
	return parseCommits(out)
}

func parseCommits(out string) ([]churn.Item, error) {
	const perCommit = 7 // rev-list's own heading, then the six of the format
	fields := strings.Split(strings.ToValidUTF8(out, string(utf8.RuneError)), "\x00")
	if len(fields)%perCommit != 1 {
		return nil, errors.New("git rev-list: its output is cut short")
	}
	commits := make([]churn.Item, 0, len(fields)/perCommit)
	for f := fields; len(f) > perCommit; f = f[perCommit:] {
		if !text.IsSHA(f[1]) {
			return nil, errors.New("git rev-list: a commit in its output has no SHA")
		}
		c := churn.Item{Kind: churn.Commit, SHA: f[1], Author: f[5], Authored: unixTime(f[4]), Events: committedAt(f[3])}
		if c.Title, c.Body = text.SplitMessage(f[6]); f[2] != "" {
			c.Parents = strings.Fields(f[2])
		}
		commits = append(commits, c)
	}
	return commits, nil
}

func committedAt(seconds string) []churn.Event {
	return []churn.Event{{Type: churn.Committed, At: unixTime(seconds)}}
}

// Log returns up to limit commits that the revisions reach, each before its
// parents, with only their SHAs and titles.
func (r *Repo) Log(ctx context.Context, limit int, revisions ...string) (log []churn.Item, err error) {
	args := []string{"rev-list", "--topo-order", "--encoding=UTF-8", "--pretty=oneline", "--max-count=" + strconv.Itoa(limit)}
	for _, revision := range revisions {
		sha, err := r.mustResolve(ctx, revision)
		if err != nil {
			return nil, err
		}
		args = append(args, sha)
	}
	out, err := r.git.Output(ctx, append(args, "--")...)
	for line := range strings.Lines(out) {
		sha, title, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		log = append(log, churn.Item{Kind: churn.Commit, SHA: sha, Title: title})
	}
	return log, err
}
