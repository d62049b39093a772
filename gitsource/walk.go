package gitsource

import (
	"bufio"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/gitcmd"
	"github.com/whackamole/whackamole/internal/landing"
	"github.com/whackamole/whackamole/internal/text"
)

// skewAllowance is how many first-parent commits in a row must predate a window
// before the walk ends. Git's own --since ends at the first, and so loses all
// that lies behind one wrong clock.
const skewAllowance = 1000

// A commit is one as git stores it.
type commit struct {
	landing.Commit
	author   string
	authored time.Time
	message  string
}

// A span is the stretch of the first-parent chain that holds a window.
type span struct {
	newest string // empty if nothing landed in the window
	base   string // the first parent of the oldest commit, if it has one
	// root is the chain's last commit, if the chain ends before it has left the window.
	root string
}

func (r *Repo) findSpan(ctx context.Context, tip string, w churn.Window) (span, error) {
	walk, stop := context.WithCancel(ctx)
	defer stop()
	var stderr strings.Builder
	cmd := r.git.Command(walk, "rev-list", "--first-parent", "--timestamp", "--parents", tip, "--")
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return span{}, gitcmd.Explain(ctx, "rev-list", err, "")
	}
	lines := bufio.NewScanner(stdout)
	s, ended := scanChain(lines, w)
	if !ended || lines.Err() != nil {
		stop()
		_ = cmd.Wait() // it was stopped on purpose
		return s, errors.Join(lines.Err(), ctx.Err())
	}
	if err := cmd.Wait(); err != nil {
		return span{}, gitcmd.Explain(ctx, "rev-list", err, stderr.String())
	}
	return s, nil
}

// scanChain reads lines of "time sha parent...", and says whether it read them all.
func scanChain(lines *bufio.Scanner, w churn.Window) (s span, ended bool) {
	for older := 0; older < skewAllowance; {
		if !lines.Scan() {
			return s, true
		}
		fields := append(strings.Fields(lines.Text()), "", "", "")
		at, sha, parent := unixTime(fields[0]), fields[1], fields[2]
		if at.Before(w.Start) {
			older++
			continue
		}
		if older = 0; parent == "" {
			s.root = sha
		}
		if w.Contains(at) {
			if s.base = parent; s.newest == "" {
				s.newest = sha
			}
		}
	}
	return s, false
}

// landed returns the commits that landed in s, as items with no files yet.
func (r *Repo) landed(ctx context.Context, s span, w churn.Window) ([]churn.Item, error) {
	if s.newest == "" {
		return nil, nil
	}
	revisions := s.newest + "\n"
	if s.base != "" {
		revisions += "^" + s.base + "\n"
	}
	commits, err := r.commits(ctx, revisions)
	if err != nil {
		return nil, err
	}
	graph := make([]landing.Commit, len(commits))
	for i, c := range commits {
		graph[i] = c.Commit
	}
	landings := landing.Assign(s.newest, graph)
	items := make([]churn.Item, 0, len(commits))
	for _, c := range commits {
		if l, ok := landings[c.SHA]; ok && w.Contains(l.At) {
			items = append(items, c.item(l))
		}
	}
	return items, nil
}

// commits reads the commits that revisions, one to a line, select.
func (r *Repo) commits(ctx context.Context, revisions string, flags ...string) ([]commit, error) {
	args := append([]string{"rev-list", "--encoding=UTF-8", "--format=%x00%H%x00%P%x00%ct%x00%at%x00%an%x00%B%x00"}, flags...)
	out, err := r.git.Pipe(ctx, revisions, append(args, "--stdin")...)
	if err != nil {
		return nil, err
	}
	return parseCommits(out)
}

func parseCommits(out string) ([]commit, error) {
	const perCommit = 7 // rev-list's own heading, then the six of the format
	fields := strings.Split(out, "\x00")
	if len(fields)%perCommit != 1 {
		return nil, errors.New("git rev-list: its output is cut short")
	}
	commits := make([]commit, 0, len(fields)/perCommit)
	for f := fields; len(f) > perCommit; f = f[perCommit:] {
		if !text.IsSHA(f[1]) {
			return nil, errors.New("git rev-list: a commit in its output has no SHA")
		}
		commits = append(commits, commit{
			Commit: landing.Commit{SHA: f[1], Parents: strings.Fields(f[2]), Committed: unixTime(f[3])},
			author: validText(f[5]), authored: unixTime(f[4]), message: validText(f[6]),
		})
	}
	return commits, nil
}

func validText(s string) string { return strings.ToValidUTF8(s, string(utf8.RuneError)) }

func (c commit) item(l landing.Landing) churn.Item {
	title, body := text.SplitMessage(c.message)
	it := churn.Item{
		Kind: churn.Commit, SHA: c.SHA, Title: title, Body: body, Author: c.author, Authored: c.authored,
		Commits: l.Brought, Events: []churn.Event{{Type: churn.Committed, At: l.At}},
	}
	if len(c.Parents) > 0 {
		it.Parents = c.Parents
	}
	return it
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
