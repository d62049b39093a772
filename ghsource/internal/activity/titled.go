package activity

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// maxListed is how many issues and pull requests are read in place of a search.
const maxListed = 10_000

// readTitled searches, and reads the newest issues from their list, as the search
// index lags. Where the search fails, that list is read to its end.
func (r *read) readTitled(ctx context.Context) error {
	if len(r.q.Titled) == 0 {
		return nil
	}
	titled := func(t *thread) bool {
		return t.Kind == churn.Issue && slices.ContainsFunc(r.q.Titled, func(word string) bool {
			return strings.Contains(strings.ToLower(t.Title), strings.ToLower(word))
		})
	}
	var failed []churn.Gap
	limit := ghapi.PageSize
	for _, word := range r.q.Titled {
		what := fmt.Sprintf("issues titled %q", word)
		if err := r.searchTitles(ctx, word, what, titled); ghapi.Fatal(err) {
			return err
		} else if err != nil {
			failed, limit = append(failed, ghapi.Gap(what, err)), maxListed
		}
	}
	listed, blank := 0, false
	err := scan(ctx, r, r.path("issues?state=all&sort=created&direction=desc"), func(page []ghapi.Issue) bool {
		r.adopt(page, titled)
		listed, blank = listed+len(page), len(page) == 0
		return listed < limit
	})
	r.wantWhole(titled)
	endedEarly := blank && (listed > 0 || r.open > 0)
	if err != nil || endedEarly || listed >= limit {
		for _, gap := range failed {
			r.gaps.add(gap)
		}
	}
	return r.gaps.absorb(err, "the newest issues")
}

type searchPage struct {
	Total    int  `json:"total_count"`
	TimedOut bool `json:"incomplete_results"`
	Items    []ghapi.Issue
}

func (r *read) searchTitles(ctx context.Context, word, what string, titled func(*thread) bool) error {
	// Inside quotes a word is no qualifier or operator, and nothing in it may end them.
	phrase := strings.Join(strings.Fields(strings.NewReplacer(`"`, " ", `\`, " ").Replace(word)), " ")
	query := url.Values{"q": {`repo:` + r.repo + ` is:issue in:title "` + phrase + `"`}, "sort": {"created"}, "order": {"asc"}}
	var (
		found    = map[int]bool{}
		total    int
		timedOut bool
	)
	err := scan(ctx, r, "search/issues?"+query.Encode(), func(page searchPage) bool {
		r.adopt(page.Items, titled)
		for _, item := range page.Items {
			found[item.GetNumber()] = true
		}
		total, timedOut = page.Total, timedOut || page.TimedOut
		return true
	})
	switch {
	case err != nil:
	case timedOut:
		r.gaps.add(churn.Gap{What: what, Why: "GitHub's search timed out before it had found them all", Remedy: "try again"})
	case len(found) < total:
		r.gaps.add(churn.Gap{What: what, Why: fmt.Sprintf("GitHub's search gave only %d of %d", len(found), total)})
	}
	return err
}
