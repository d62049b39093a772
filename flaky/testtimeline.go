package flaky

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/stats"
)

// An Onset says where a test began to fail, or to fail more. The change that
// caused it came after Good, and no later than Bad. For a break these are the
// last pass and the first failure. For a flake, which passes most runs even when
// it is there, they are the ends of a 96% interval.
type Onset struct {
	Good string `json:"good"`
	Bad  string `json:"bad"`
	// Commits are those after Good up to Bad, latest first and at most 100. With
	// [TestOptions].Log, those that were never tested are among them.
	Commits []Commit `json:"commits"`
	// Suspects is how many such commits there are.
	Suspects int    `json:"suspects"`
	Evidence string `json:"evidence"`
}

// A Commit is a commit that may have caused an [Onset].
type Commit struct {
	_     [0]func()
	SHA   string `json:"sha"`
	Title string `json:"title"` // empty if unknown
}

// A Fix says whether a flaky test has stopped failing.
type Fix struct {
	_ [0]func()
	// Held says that CleanRuns have reached Needed.
	Held bool `json:"held"`
	// CleanRuns counts the passes on the commits after LastFailure.
	CleanRuns int `json:"clean_runs"`
	// Needed is how many passes in a row the flake would give once in 100 times,
	// at the lowest rate that its failures make likely.
	Needed      int    `json:"needed"`
	LastFailure string `json:"last_failure"` // a commit
}

// The marks of a [Test].Timeline.
const (
	MarkPassed = '.'
	MarkFailed = 'F'
	MarkBoth   = 'x' // failed and passed
	MarkNotRun = '-'
)

// A timeline is the commits of a history, oldest first.
type timeline struct {
	commits []string
	log     []churn.Item   // latest first
	inLog   map[string]int // by SHA

	steps  []stats.Step // scratch space, as is starts
	starts []int
}

func (t *timeline) draw(results []result) string {
	marks := bytes.Repeat([]byte{MarkNotRun}, len(t.commits))
	for _, r := range results {
		mark := &marks[r.commit]
		switch {
		case r.Failed == 0 && (*mark == MarkNotRun || *mark == MarkPassed):
			*mark = MarkPassed
		case r.Passed == 0 && (*mark == MarkNotRun || *mark == MarkFailed):
			*mark = MarkFailed
		default:
			*mark = MarkBoth
		}
	}
	return string(marks)
}

// follow finds where a leg's failures began and whether they have ended. It also
// returns the results after the onset's last good commit.
func (t *timeline) follow(leg legRecord, lastFailure int, threshold float64) (onset *Onset, fix *Fix, since []result) {
	all := leg.results
	failedOn := all[lastIndex(all, result.failed)].commit
	end := 1 + lastIndex(all, func(r result) bool { return r.commit == failedOn })
	isOneSeries := leg.trend.episodes == 1 && !leg.trend.rescued
	if leg.trend.failingRuns >= brokenRuns || isOneSeries && (leg.trend.lastFailed || leg.class == Recovered) {
		return t.breakOnset(all[:end]), nil, nil
	}

	// Any failure looks like a rise in runs that end with it, so it takes several.
	failures, span := count(all, result.failed), end-slices.IndexFunc(all, result.failed)
	if leg.trend.rescued || leg.trend.episodes > 1 && share(failures, span) >= threshold {
		if since = all[:end]; failures >= minBreak {
			onset, since = t.riseOnset(since)
		}
		fix = t.fix(since, all[end:], max(lastFailure, failedOn))
	}
	if fix == nil || !fix.Held { // the passes at the end are then part of the flake
		onset, since = t.riseOnset(all)
	}
	return onset, fix, since
}

// breakOnset takes results that end in a series of failures.
func (t *timeline) breakOnset(results []result) *Onset {
	lastPass := lastIndex(results, func(r result) bool { return r.Passed > 0 || r.Replayed() })
	bad := results[min(lastPass+1, len(results)-1)].commit
	start := slices.IndexFunc(results, func(r result) bool { return r.commit == bad })
	if start == 0 {
		return nil
	}
	return t.onset(results[start-1].commit, bad, results[:start], results[start:])
}

// riseOnset counts each run once, since a retry follows only a failure.
func (t *timeline) riseOnset(results []result) (*Onset, []result) {
	steps, starts := t.steps[:0], t.starts[:0]
	for i, r := range results {
		if i == 0 || r.commit != results[i-1].commit {
			steps, starts = append(steps, stats.Step{}), append(starts, i)
		}
		if step := &steps[len(steps)-1]; !r.Replayed() {
			step.Trials, step.Hits = step.Trials+1, step.Hits+int(min(r.Failed, 1))
		}
	}
	t.steps, t.starts = steps, starts
	first, last, rose := stats.Rise(steps)
	if !rose {
		return nil, results
	}
	before, since := results[:starts[first]], results[starts[last]:]
	return t.onset(before[len(before)-1].commit, since[0].commit, before, since), results[starts[first]:]
}

func (t *timeline) onset(good, bad int, before, since []result) *Onset {
	const listed = 100
	was, _ := sumUp(before)
	is, _ := sumUp(since)
	o := &Onset{Good: t.commits[good], Bad: t.commits[bad], Suspects: bad - good}
	o.Evidence = fmt.Sprintf("failed %d of %d up to %s, and %d of %d from %s on",
		was.failed, was.failed+was.passed, shortSHA(o.Good), is.failed, is.failed+is.passed, shortSHA(o.Bad))
	from, knowsBad := t.inLog[o.Bad]
	if to, knowsGood := t.inLog[o.Good]; knowsBad && knowsGood {
		o.Suspects = to - from
		for _, item := range t.log[from:min(to, from+listed)] {
			o.Commits = append(o.Commits, Commit{SHA: item.SHA, Title: item.Title})
		}
		return o
	}
	for _, sha := range slices.Backward(t.commits[max(good+1, bad+1-listed) : bad+1]) {
		o.Commits = append(o.Commits, Commit{SHA: sha})
	}
	return o
}

// fix returns nil if the test has not passed since it last failed.
func (t *timeline) fix(flaking, after []result, lastFailure int) *Fix {
	fix := &Fix{LastFailure: t.commits[lastFailure]}
	for _, r := range after {
		if r.commit > lastFailure {
			fix.CleanRuns += int(r.Passed)
		}
	}
	was, _ := sumUp(flaking)
	if fix.CleanRuns == 0 || was.failed == 0 {
		return nil
	}
	fix.Needed = stats.CleanRuns(was.failed, was.failed+was.passed, stats.Risk)
	fix.Held = fix.CleanRuns >= fix.Needed
	return fix
}
