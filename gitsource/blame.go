package gitsource

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/text"
)

// Blame returns, for each of these lines of a file at a revision, the commit that
// wrote it, with only its SHA, title and time. Lines count from 1. Changes of
// spacing and moves within the file are looked through. A line from the first
// commit, or from beyond the end of a shallow clone, is left out.
func (r *Repo) Blame(ctx context.Context, revision, path string, lines []int) ([]churn.Item, error) {
	sha, err := r.mustResolve(ctx, revision)
	if err != nil || len(lines) == 0 {
		return nil, err
	}
	// The flags that start with "no" overrule the user's configuration.
	args := []string{"blame", "--line-porcelain", "-w", "-M", "--encoding=UTF-8", "--no-root", "--no-textconv", "--no-ignore-revs-file"}
	for _, line := range slices.Compact(slices.Sorted(slices.Values(lines))) {
		args = append(args, fmt.Sprintf("-L%d,%[1]d", line))
	}
	out, err := r.git.Output(ctx, append(args, sha, "--", path)...)
	return parseBlame(out), err
}

// parseBlame reads, for each line, a SHA, some headers, and the line after a tab.
func parseBlame(out string) (commits []churn.Item) {
	var commit churn.Item
	boundary := false
	for line := range strings.SplitSeq(out, "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case strings.HasPrefix(line, "\t"):
			if !boundary {
				commits = append(commits, commit)
			}
		case text.IsSHA(key):
			commit, boundary = churn.Item{Kind: churn.Commit, SHA: key}, false
		case key == "summary":
			commit.Title = value
		case key == "committer-time":
			commit.Events = committedAt(value)
		case key == "boundary":
			boundary = true
		}
	}
	return commits
}
