package flaky

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/stats"
)

// A PullQueue is the pull requests that were open at some time in a window.
type PullQueue struct {
	Pulls []Pull
	// WaitingOnChecks counts those that, at the window's end, were ready and
	// lacked nothing but the result of a check.
	WaitingOnChecks churn.Count
	Gaps            []churn.Gap
}

// A Pull is a pull request on its way to being merged.
type Pull struct {
	Number int
	Opened time.Time
	// Ready is when it last stopped being a draft, and zero if it never did.
	Ready time.Time
	// Closed is when it was closed or merged, and zero while it is open.
	Closed time.Time
	Merged bool
	Files  []string
}

const noPulls = "pull requests were not read"

func (c *churnCheck) readPulls(ctx context.Context) {
	if c.sources.Pulls == nil {
		return
	}
	queue, err := c.sources.Pulls(ctx, churn.Window{Start: c.windowTo(c.earliest()).Start, End: c.window.End})
	if !c.failed("pull requests", err) && queue != nil {
		c.pulls = queue
		c.noteGaps(queue.Gaps...)
	}
}

// slowMerges is E2.
func (c *churnCheck) slowMerges(_ context.Context, end time.Time) reading {
	if c.pulls == nil {
		return unreadable(noPulls)
	}
	var waits []time.Duration
	for _, p := range c.pulls.Pulls {
		if p.Merged && c.windowTo(end).Contains(p.Closed) {
			waits = append(waits, p.Closed.Sub(cmp.Or(p.Ready, p.Opened)))
		}
	}
	value := "none merged"
	median, merged := stats.Median(waits)
	days := median.Hours() / 24
	if merged {
		value = fmt.Sprintf("a median of %.1f days from ready to merged, over %d merged", days, len(waits))
	}
	waiting, measured := c.pulls.WaitingOnChecks.Value()
	if measured = measured && end.Equal(c.window.End); measured {
		value += fmt.Sprintf("; %d waiting only on checks", waiting)
	} else {
		value += "; those waiting on checks could not be counted"
	}
	return judged(days > c.MergeDays || measured && waiting >= c.WaitingPulls, measured && len(c.pulls.Gaps) == 0, value)
}

// sharedFile is E3.
func (c *churnCheck) sharedFile(_ context.Context, end time.Time) reading {
	if c.pulls == nil {
		return unreadable(noPulls)
	}
	open, touching := 0, map[string]int{}
	for _, p := range c.pulls.Pulls {
		if p.Opened.After(end) || !p.Closed.IsZero() && !p.Closed.After(end) {
			continue
		}
		open++
		for _, file := range slices.Compact(slices.Sorted(slices.Values(p.Files))) {
			touching[file]++
		}
	}
	busiest, most := commonest(touching)
	value := fmt.Sprintf("%d open, and no two touch one file", open)
	if most > 1 {
		value = fmt.Sprintf("%d of %d open touch %s", most, open, busiest)
	}
	fired := open >= c.OpenPulls && most > 1 && share(most, open) >= c.SharedFileShare
	return judged(fired, len(c.pulls.Gaps) == 0, value)
}
