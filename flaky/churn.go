package flaky

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
)

// ChurnSources are what [CheckChurn] reads. Any may be nil, which makes the
// triggers that need it unavailable.
type ChurnSources struct {
	// Runs gives E1, E6 and E7.
	Runs RunSource
	// Pulls gives E2 and E3: the pull requests that were open at some time in a window.
	Pulls func(ctx context.Context, w churn.Window) (*PullQueue, error)
	// Paths gives E4: every file's path, as the branch was at a time.
	Paths func(ctx context.Context, at time.Time) ([]string, error)
	// Clusters gives E5: the signals of a window's CI-shaped clusters,
	// and the gaps of the scan that found them. Zero signals stand for clusters that it could not see.
	Clusters func(ctx context.Context, w churn.Window) ([]churn.Signals, []churn.Gap, error)
	// Commits gives E8, and Issues a draft playbook.
	Commits, Issues churn.Source
	// Files gives E7's timeouts and a landed playbook.
	Files fs.FS
}

// ChurnOptions adjust [CheckChurn]. A zero field means its default.
type ChurnOptions struct {
	_ [0]func()
	// Lane is the name or file of the workflow that gates the default branch. The
	// default is the one that pushes and merge queues ran most.
	Lane string
	// FrozenSince declares a freeze on new test suites from this time on.
	FrozenSince time.Time

	FailureRate     float64 // E1: 0.30 of the lane's last 20 runs
	FailureStreak   int     // E1: or 5 of them in a row
	MergeDays       float64 // E2: a median of over 2 days from ready to merged
	WaitingPulls    int     // E2: or 5 that wait only on checks
	SharedFileShare float64 // E3: 0.50 of the open pull requests touch one file
	OpenPulls       int     // E3: and at least 4 are open
	SuitesPerDay    float64 // E4: more than 1 new suite a day, over 14 days
	RepeatFixes     int     // E5: 5 repeat fixes in 14 days
	ClusterScore    int     // E5: or a score of 40
	RedRuns         int     // E6: 2 red runs of the lane in 7 days
	RescuedRuns     int     // E6: or 2 of the lane's last 5 rescued by re-runs
	TimeoutMargin   float64 // E7: a timeout under 1.25 times the longest run
	UpkeepShare     float64 // E8: 0.80 of the commits, in two windows running
}

func (o ChurnOptions) withDefaults() (ChurnOptions, error) {
	counts := []int{o.FailureStreak, o.WaitingPulls, o.OpenPulls, o.RepeatFixes, o.ClusterScore, o.RedRuns, o.RescuedRuns}
	numbers := []float64{o.MergeDays, o.SuitesPerDay, o.TimeoutMargin}
	if slices.Min(counts) < 0 || !(slices.Min(numbers) >= 0) || math.IsInf(slices.Max(numbers), 0) {
		return o, errors.New("the thresholds of CI churn must be finite and not negative")
	}
	err := errors.Join(checkThreshold(o.FailureRate), checkThreshold(o.SharedFileShare), checkThreshold(o.UpkeepShare))
	o.FailureRate, o.FailureStreak = cmp.Or(o.FailureRate, 0.30), cmp.Or(o.FailureStreak, 5)
	o.MergeDays, o.WaitingPulls = cmp.Or(o.MergeDays, 2), cmp.Or(o.WaitingPulls, 5)
	o.SharedFileShare, o.OpenPulls = cmp.Or(o.SharedFileShare, 0.50), cmp.Or(o.OpenPulls, 4)
	o.SuitesPerDay = cmp.Or(o.SuitesPerDay, 1)
	o.RepeatFixes, o.ClusterScore = cmp.Or(o.RepeatFixes, 5), cmp.Or(o.ClusterScore, 40)
	o.RedRuns, o.RescuedRuns = cmp.Or(o.RedRuns, 2), cmp.Or(o.RescuedRuns, 2)
	o.TimeoutMargin = cmp.Or(o.TimeoutMargin, 1.25)
	o.UpkeepShare = cmp.Or(o.UpkeepShare, 0.80)
	return o, err
}

// CheckChurn reads the eight triggers of CI churn as they were at the end of w,
// and looks for the repository's playbook. E2 and E8 measure over w; the others
// have spans of their own. A trigger that could declare CI churn alone is read
// again as of each of the six days before, to see whether it has held.
//
// A source that fails leaves a gap and makes its triggers unavailable. That is
// an error only if no trigger could be read.
func CheckChurn(ctx context.Context, sources ChurnSources, w churn.Window, opts *ChurnOptions) (*ChurnReport, error) {
	o, err := cmp.Or(opts, &ChurnOptions{}).withDefaults()
	if err := errors.Join(err, w.Validate()); err != nil {
		return nil, err
	}
	c := &churnCheck{ChurnOptions: o, sources: sources, window: w, gaps: []churn.Gap{}}
	if err := c.readRuns(ctx); err != nil {
		return nil, err
	}
	c.readPulls(ctx)
	c.readCommits(ctx)

	report := &ChurnReport{Window: w, Lane: c.lane}
	var fired []int
	rules := c.rules()
	for i, rule := range rules {
		now := rule.read(ctx, w.End)
		trigger := rule.Trigger
		trigger.Fired, trigger.Value = now.answer, now.value
		if report.Triggers = append(report.Triggers, trigger); now.answer == Yes {
			fired = append(fired, i)
		}
	}
	hurts := slices.ContainsFunc(fired, func(i int) bool { return rules[i].hurts })
	report.Declared = hurts && len(fired) >= 2
	if hurts && len(fired) == 1 {
		held := 1
		for ; held < heldDays; held++ {
			if day := w.End.AddDate(0, 0, -held); day.Before(rules[fired[0]].hurtsSince) || rules[fired[0]].read(ctx, day).answer != Yes {
				break
			}
		}
		report.Triggers[fired[0]].HeldDays, report.Declared = churn.Counted(held), held == heldDays
	}
	if len(report.answered(Unavailable)) == len(rules) && c.firstError != nil {
		return nil, cmp.Or(ctx.Err(), c.firstError)
	}
	report.Playbook = c.findPlaybook(ctx)
	report.Repo, report.Gaps = c.repo, c.gaps
	return report, ctx.Err()
}

// A churnCheck holds what was read once, for triggers to judge as of any day.
type churnCheck struct {
	ChurnOptions
	sources ChurnSources
	window  churn.Window

	repo, lane string
	runs       *RunHistory // the lane's that passed or failed, latest first
	pulls      *PullQueue
	commits    *churn.Activity

	gaps       []churn.Gap
	firstError error
}

type churnRule struct {
	Trigger
	// hurts says that the trigger shows CI itself hurting, from hurtsSince on.
	hurts      bool
	hurtsSince time.Time
	read       func(ctx context.Context, end time.Time) reading
}

func (c *churnCheck) rules() []churnRule {
	freeze := ""
	if !c.FrozenSince.IsZero() {
		freeze = ", or any since the freeze of " + c.FrozenSince.UTC().Format(time.DateOnly)
	}
	return []churnRule{
		{read: c.failingLane, hurts: true, Trigger: Trigger{ID: "E1", Name: "Failing lane", Source: "CI runs",
			Threshold: fmt.Sprintf("%s of the last %d runs, or %d in a row", percent(c.FailureRate), laneRuns, c.FailureStreak)}},
		{read: c.slowMerges, hurts: true, Trigger: Trigger{ID: "E2", Name: "Slow merges", Source: "pull requests",
			Threshold: fmt.Sprintf("a median over %g days, or %d waiting only on checks", c.MergeDays, c.WaitingPulls)}},
		{read: c.sharedFile, Trigger: Trigger{ID: "E3", Name: "Contended file", Source: "pull requests",
			Threshold: fmt.Sprintf("%s of %d or more open pull requests", percent(c.SharedFileShare), c.OpenPulls)}},
		{read: c.suiteGrowth, hurts: c.isFrozen(c.window.End), hurtsSince: c.FrozenSince, Trigger: Trigger{ID: "E4", Name: "Suite growth", Source: "test files",
			Threshold: fmt.Sprintf("over %g a day for %d days%s", c.SuitesPerDay, trendDays, freeze)}},
		{read: c.clusterChurn, hurts: true, Trigger: Trigger{ID: "E5", Name: "Recurring CI fixes", Source: "clusters",
			Threshold: fmt.Sprintf("%d repeat fixes in %d days, or a score of %d", c.RepeatFixes, trendDays, c.ClusterScore)}},
		{read: c.redBranch, hurts: true, Trigger: Trigger{ID: "E6", Name: "Red default branch", Source: "CI runs",
			Threshold: fmt.Sprintf("%d red runs of the lane in %d days, or %d of its last %d rescued", c.RedRuns, redDays, c.RescuedRuns, recentRuns)}},
		{read: c.tightTimeout, Trigger: Trigger{ID: "E7", Name: "Tight timeout", Source: "workflow file, CI runs",
			Threshold: fmt.Sprintf("under %g times the longest of a job's last %d runs", c.TimeoutMargin, laneRuns)}},
		{read: c.upkeep, Trigger: Trigger{ID: "E8", Name: "Upkeep", Source: "commits",
			Threshold: percent(c.UpkeepShare) + " of commits in this window and the one before"}},
	}
}

// A reading is a trigger's state on one day.
type reading struct {
	answer Answer
	value  string
}

func unreadable(why string) reading { return reading{Unavailable, why} }

// judged is No only if everything that could have made it Yes was seen.
func judged(fired, whole bool, value string) reading {
	switch {
	case fired:
		return reading{Yes, value}
	case whole:
		return reading{No, value}
	}
	return reading{Unavailable, value + " (only partly read)"}
}

// earliest is the first day as of which a trigger may be read.
func (c *churnCheck) earliest() time.Time { return c.window.End.AddDate(0, 0, 1-heldDays) }

// windowTo is the check's window, moved to end at end.
func (c *churnCheck) windowTo(end time.Time) churn.Window {
	return churn.Window{Start: end.Add(-c.window.End.Sub(c.window.Start)), End: end}
}

func (c *churnCheck) noteGaps(gaps ...churn.Gap) {
	for _, gap := range gaps {
		if !slices.ContainsFunc(c.gaps, func(g churn.Gap) bool { return g.String() == gap.String() }) {
			c.gaps = append(c.gaps, gap)
		}
	}
}

// failed notes err, if there is one, as a gap.
func (c *churnCheck) failed(what string, err error) bool {
	if err != nil {
		c.firstError = cmp.Or(c.firstError, err)
		c.noteGaps(churn.Gap{What: what, Why: err.Error()})
	}
	return err != nil
}
