package gitsource

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/whackamole/whackamole/churn"
)

// Log returns up to limit commits that the revisions reach, each before its
// parents, with only their SHAs and titles.
func (r *Repo) Log(ctx context.Context, limit int, revisions ...string) (log []churn.Item, err error) {
	args := []string{"rev-list", "--topo-order", "--encoding=UTF-8", "--pretty=oneline", "--max-count=" + strconv.Itoa(limit)}
	for _, revision := range revisions {
		sha, err := r.resolve(ctx, revision)
		if err != nil || sha == "" {
			return nil, cmp.Or(err, fmt.Errorf("the repository has no commit %q", revision))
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
