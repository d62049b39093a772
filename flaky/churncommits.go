package flaky

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/text"
)

// trendDays is the span of E4 and E5.
const trendDays = 14

// clusterChurn is E5.
func (c *churnCheck) clusterChurn(ctx context.Context, end time.Time) reading {
	if c.sources.Clusters == nil {
		return unreadable("no scan was made")
	}
	clusters, gaps, err := c.sources.Clusters(ctx, churn.LastDays(end, trendDays))
	if c.failed("clusters", err) {
		return unreadable("the scan failed")
	}
	c.noteGaps(gaps...)
	top, whole := churn.Signals{}, len(gaps) == 0
	for _, s := range clusters {
		if whole = whole && s.Complete(); s.Score > top.Score {
			top = s
		}
	}
	if top.Score == 0 {
		return judged(false, whole, "no cluster is CI-shaped")
	}
	repeats, _ := top.RepeatFixes.Value()
	score := fmt.Sprint(top.Score)
	if !whole {
		score = "at least " + score
	}
	return judged(repeats >= c.RepeatFixes || top.Score >= c.ClusterScore, whole,
		fmt.Sprintf("the top CI-shaped cluster scores %s (repeat fixes: %s)", score, top.RepeatFixes))
}

func (c *churnCheck) readCommits(ctx context.Context) {
	if c.sources.Commits == nil {
		return
	}
	activity, err := c.sources.Commits.Activity(ctx, churn.Query{
		Window:    churn.Window{Start: c.windowTo(c.windowTo(c.earliest()).Start).Start, End: c.window.End},
		Candidate: func(churn.Item) bool { return false },
	})
	if !c.failed("commits", err) && activity != nil {
		c.commits, c.repo = activity, cmp.Or(c.repo, activity.Repo)
		c.noteGaps(activity.Gaps...)
	}
}

// upkeep is E8.
func (c *churnCheck) upkeep(_ context.Context, end time.Time) reading {
	if c.commits == nil {
		return unreadable("commits were not read")
	}
	now := c.windowTo(end)
	before := c.windowTo(now.Start)
	var commits, upkeep [2]int // in this window, and in the one before
	for _, item := range c.commits.Items {
		at, committed := item.First(churn.Committed)
		i := slices.IndexFunc([]churn.Window{now, before}, func(w churn.Window) bool { return w.Contains(at) })
		if !committed || i < 0 || len(item.Parents) > 1 || len(item.Parents) == 0 && text.IsMergeSubject(item.Title) { // a merge repeats the commits behind it
			continue
		}
		if commits[i]++; isUpkeep(item.Title) {
			upkeep[i]++
		}
	}
	if commits[0] == 0 || commits[1] == 0 {
		return unreadable(fmt.Sprintf("%s in this window and %d in the one before", english.Plural(commits[0], "commit"), commits[1]))
	}
	present, past := share(upkeep[0], commits[0]), share(upkeep[1], commits[1])
	return judged(min(present, past) >= c.UpkeepShare, len(c.commits.Gaps) == 0,
		fmt.Sprintf("%s of %s, and %s of %d before", percent(present), english.Plural(commits[0], "commit"), percent(past), commits[1]))
}

var upkeepTypes = []string{"fix", "hotfix", "chore", "docs", "refactor", "test", "ci", "cleanup"}

// isUpkeep reads a conventional subject, such as "fix(api)!: close the body".
func isUpkeep(subject string) bool {
	areas := text.ParseSubject(subject).Areas
	return len(areas) > 0 && slices.Contains(upkeepTypes, areas[0])
}
