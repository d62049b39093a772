package flaky

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky/internal/workflow"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
)

const (
	laneRuns   = 20 // that E1 and E7 look at
	recentRuns = 5  // that E6 looks at, and the fewest that give E1 a rate
	laneDays   = 30 // in which those runs are looked for
	redDays    = 7

	mergeQueuePrefix = "gh-readonly-queue/" // of the branches that a queue tests

	noRuns = "CI runs were not read"
)

func isRed(conclusion string) bool {
	return conclusion == concludedFailure || conclusion == concludedTimedOut || conclusion == concludedStartupFailure
}

func (r Run) isRed() bool { return isRed(r.Conclusion) }

// lacksVerdict reports whether the run neither passed nor failed.
func lacksVerdict(r Run) bool { return r.Conclusion != concludedSuccess && !isRed(r.Conclusion) }

// readRuns returns an error only for a lane that does not exist.
func (c *churnCheck) readRuns(ctx context.Context) error {
	if c.sources.Runs == nil {
		return nil
	}
	history, err := readRuns(ctx, c.sources.Runs, RunQuery{
		Window:   churn.Window{Start: c.earliest().AddDate(0, 0, -laneDays), End: c.window.End},
		WithJobs: c.worthJobs, MergeQueue: true,
	}, c.sources.Files)
	if c.failed("CI runs", err) {
		return nil
	}
	c.noteGaps(history.Gaps...)
	all := runsByWorkflow(history.Runs)
	c.repo, c.runs = history.Repo, history
	c.lane, c.runs.Runs = c.laneOf(history.Runs)
	c.runs.Runs = slices.DeleteFunc(c.runs.Runs, lacksVerdict)
	if missing := c.lane == "" && c.Lane != ""; missing && len(all) > 0 && len(history.Gaps) == 0 {
		return fmt.Errorf("the lane %q has not run on the default branch lately: those that have are %s",
			c.Lane, escape.Shorten(escape.Line(strings.Join(slices.Sorted(maps.Keys(all)), ", ")), 300))
	}
	return nil
}

// worthJobs picks the lane's last runs for E7, its re-runs for E6, and its
// cancelled runs, which may have timed out.
func (c *churnCheck) worthJobs(runs []Run) (picked []Run) {
	_, runs = c.laneOf(runs)
	seen, older := 0, 0 // runs with a verdict, and those of them before the earliest day
	for _, r := range runs {
		counts := older < laneRuns || r.Created.After(c.earliest().AddDate(0, 0, -redDays))
		if r.Conclusion == concludedCancelled && counts {
			picked = append(picked, r)
		}
		if lacksVerdict(r) {
			continue
		}
		if seen < laneRuns || r.Attempt > 1 && older < recentRuns {
			picked = append(picked, r)
		}
		if seen++; !r.Created.After(c.earliest()) {
			older++
		}
	}
	return picked
}

func runsByWorkflow(runs []Run) map[string]int {
	counts := map[string]int{}
	for _, r := range runs {
		counts[r.Workflow]++
	}
	return counts
}

// laneOf returns the lane's name and its runs.
func (c *churnCheck) laneOf(runs []Run) (lane string, itsRuns []Run) {
	runs = filter(runs, func(r Run) bool { return !r.Created.After(c.window.End) && r.Conclusion != concludedSkipped })
	lane, most := commonest(runsByWorkflow(filter(runs, func(r Run) bool {
		if c.Lane == "" {
			return r.gates()
		}
		return strings.EqualFold(r.Workflow, c.Lane) || r.Path == c.Lane || path.Base(r.Path) == c.Lane
	})))
	return lane, filter(runs, func(r Run) bool { return most > 0 && r.Workflow == lane })
}

// laneSince returns the lane's runs of so many days up to end, latest first.
func (c *churnCheck) laneSince(days int, end time.Time) []Run {
	span := churn.LastDays(end, days)
	return filter(c.runs.Runs, func(r Run) bool { return span.Contains(r.Created) })
}

// failingLane is E1.
func (c *churnCheck) failingLane(_ context.Context, end time.Time) reading {
	if c.runs == nil {
		return unreadable(noRuns)
	}
	last := first(laneRuns, c.laneSince(laneDays, end))
	failed, longest := count(last, Run.isRed), 0
	for series := range chunks(last, Run.isRed) {
		longest = max(longest, count(series, Run.isRed))
	}
	if len(last) < recentRuns && longest < c.FailureStreak {
		return unreadable(fmt.Sprintf("%s of the lane in %d days, too few for a rate", english.Plural(len(last), "run"), laneDays))
	}
	rate := share(failed, len(last))
	return judged(rate >= c.FailureRate || longest >= c.FailureStreak, len(c.runs.Gaps) == 0,
		fmt.Sprintf("%d of the last %d failed (%s), at most %d in a row", failed, len(last), percent(rate), longest))
}

// redBranch is E6.
func (c *churnCheck) redBranch(_ context.Context, end time.Time) reading {
	if c.runs == nil {
		return unreadable(noRuns)
	}
	week := filter(c.laneSince(redDays, end), func(r Run) bool { return !strings.HasPrefix(r.Branch, mergeQueuePrefix) })
	last, red, rescued := first(recentRuns, c.laneSince(laneDays, end)), count(week, Run.isRed), 0
	if len(last) == 0 {
		return unreadable(fmt.Sprintf("no run of a lane passed or failed in %d days", laneDays))
	}
	for i, r := range last {
		passedLater := slices.ContainsFunc(last[:i], func(later Run) bool {
			return later.SHA == r.SHA && r.SHA != "" && later.Conclusion == concludedSuccess
		})
		failedBefore := slices.ContainsFunc(r.Jobs, func(j JobRun) bool { return j.Attempt < r.Attempt && isRed(j.Conclusion) })
		if isRed(r.Conclusion) && passedLater || r.Conclusion == concludedSuccess && failedBefore {
			rescued++
		}
	}
	return judged(red >= c.RedRuns || rescued >= c.RescuedRuns, len(c.runs.Gaps) == 0,
		fmt.Sprintf("%d of the lane's %s red in %d days; re-runs rescued %d of its last %d", red, english.Plural(len(week), "run"), redDays, rescued, len(last)))
}

// tightTimeout is E7.
func (c *churnCheck) tightTimeout(_ context.Context, end time.Time) reading {
	switch {
	case c.runs == nil:
		return unreadable(noRuns)
	case c.runs.Files == nil:
		return unreadable("the workflow's file was not read")
	}
	last := first(laneRuns, c.laneSince(laneDays, end))
	longest := map[string]time.Duration{}
	for _, r := range last {
		for _, j := range r.Jobs {
			if j.duration() > longest[j.Name] && j.Conclusion != concludedSkipped {
				longest[j.Name] = j.duration()
			}
		}
	}
	if len(longest) == 0 {
		return unreadable("the lane has no timed job")
	}
	timeouts, err := workflow.Read(c.runs.Files, last[0].Path)
	if c.failed("the lane's workflow file", err) {
		return unreadable("the workflow's file could not be read")
	}
	known := map[string]time.Duration{}
	for job := range longest {
		if timeout := timeouts.Of(job); timeout > 0 {
			known[job] = timeout
		}
	}
	if len(known) == 0 {
		return unreadable("no job's timeout is a plain number in the workflow's file")
	}
	margin := func(job string) float64 { return known[job].Seconds() / longest[job].Seconds() }
	tightest := slices.MinFunc(slices.Sorted(maps.Keys(known)), func(a, b string) int { return cmp.Compare(margin(a), margin(b)) })
	value := fmt.Sprintf("the tightest is %q: a timeout of %g min, %.2f times its longest run of %.1f min",
		tightest, known[tightest].Minutes(), margin(tightest), longest[tightest].Minutes())
	unknown := len(longest) - len(known)
	if unknown > 0 {
		value += "; " + english.Plural(unknown, "timeout") + " unknown"
	}
	return judged(margin(tightest) < c.TimeoutMargin, unknown == 0 && len(c.runs.Gaps) == 0, value)
}
