package ghsource

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/whackamole/whackamole/internal/ghapi"
)

// PathsAt returns the path of every file on the branch as it was at a
// time, and none if the branch is younger. It goes by commits' own dates, where
// a local checkout knows when each one landed.
func (s *Source) PathsAt(ctx context.Context, at time.Time) ([]string, error) {
	commits, err := ghapi.Get[[]struct{ SHA string }](ctx, s.api, s.commitsPath("per_page=1&until="+at.UTC().Format(time.RFC3339)))
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	tree, err := ghapi.Get[struct {
		Tree      []struct{ Path, Type string }
		Truncated bool
	}](ctx, s.api, s.path("git/trees/%s?recursive=1", url.PathEscape(commits[0].SHA)))
	if err != nil {
		return nil, err
	}
	if tree.Truncated {
		return nil, errors.New("the repository has more files than GitHub lists: read a local checkout")
	}
	var paths []string
	for _, entry := range tree.Tree {
		if entry.Type == "blob" {
			paths = append(paths, entry.Path)
		}
	}
	return paths, nil
}
