package flaky

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky/internal/testhistory"
)

// A result is what a test did in one run.
type result struct {
	*testRun
	testhistory.Counts
}

func (r result) failed() bool { return r.Failed > 0 }

// A judge classes the tests of a tally whose runs are in order.
type judge struct {
	runs      []*testRun // by their index in spans
	threshold float64
	timeline  *timeline // nil without a history
	results   []result  // scratch space
}

// A legRecord is what a test did in one leg of the matrix.
type legRecord struct {
	results []result // in order
	trend   trend
	class   Class
	// proof is a failure and a pass on one commit, if there are such.
	proof [2]*testRun
	onset *Onset
	fix   *Fix
}

// judge fills in the class of a test that has failed, and what shows it.
func (j *judge) judge(test *Test, r *testRecord) {
	results := j.expand(r)
	lastFailure := 0
	if i := lastIndex(results, result.failed); i >= 0 {
		lastFailure = results[i].commit
	}
	if slices.ContainsFunc(results, func(r result) bool { return r.leg != results[0].leg }) {
		slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(a.leg, b.leg) })
	}

	var worst legRecord
	legs, wasFlaky, brokenNow := 0, false, false
	for ofLeg := range chunks(results, func(r result) string { return r.leg }) {
		leg := j.judgeLeg(ofLeg, lastFailure)
		legs++
		if leg.isWorseThan(worst) {
			worst = leg
		}
		test.ProvenFlaky = test.ProvenFlaky || leg.trend.rescued
		failsNow := slices.ContainsFunc(leg.results, func(r result) bool { return r.current && r.Failed > 0 })
		brokenNow = brokenNow || failsNow && leg.class == Broken
		wasFlaky = wasFlaky || j.wasFlaky(leg, failsNow)
	}
	test.Class, test.Onset, test.Fix, test.KnownFlake = worst.class, worst.onset, worst.fix, wasFlaky && !brokenNow
	if legs > 1 && worst.trend.failed > 0 {
		test.Leg = worst.results[0].leg
	}
	if test.Evidence = j.evidence(worst, legs); j.timeline != nil && test.isFinding(r.failsNow) {
		test.Timeline = j.timeline.draw(worst.results)
	}
}

// expand returns a test's results in order, one for each run, less the failures
// that were only interruptions. They last until the next call.
func (j *judge) expand(r *testRecord) []result {
	results := j.results[:0]
	for _, s := range r.spans {
		isNoResult := s.Passed == 0 && s.Failed == s.Interrupted && !s.Replayed()
		s.Failed -= s.Interrupted
		for i := s.first; i <= s.last && !isNoResult; i++ {
			results = append(results, result{j.runs[i], s.Counts})
		}
	}
	slices.SortFunc(results, func(a, b result) int { return cmp.Compare(a.order, b.order) })
	j.results = results
	merged := results[:0]
	for _, r := range results {
		if n := len(merged); n > 0 && merged[n-1].testRun == r.testRun {
			merged[n-1].Add(r.Counts)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

// sumUp takes the results of one leg.
func sumUp(results []result) (t trend, proof [2]*testRun) {
	var failed, passed *testRun // the latest
	for _, r := range results {
		if t.add(trial{int(r.Passed), int(r.Failed)}); r.Replayed() {
			t.failingRuns, t.lastFailed = 0, false
		}
		if r.Failed > 0 {
			failed = r.testRun
		}
		if r.Passed > 0 {
			passed = r.testRun
		}
		onThisCommit := func(run *testRun) bool { return run != nil && run.commit == r.commit }
		if onThisCommit(failed) && onThisCommit(passed) && (proof[0] == nil || proof[0].commit != r.commit) {
			proof, t.rescued = [2]*testRun{failed, passed}, true
		}
	}
	return t, proof
}

// judgeLeg takes the last commit on which the test failed in any leg.
func (j *judge) judgeLeg(results []result, lastFailure int) legRecord {
	leg := legRecord{results: results}
	leg.trend, leg.proof = sumUp(results)
	leg.class = leg.trend.class(j.threshold)
	if leg.trend.rescued && leg.class == Clean {
		leg.class = Flaky
	}
	if j.timeline == nil || leg.trend.failed == 0 {
		return leg
	}
	var since []result
	leg.onset, leg.fix, since = j.timeline.follow(leg, lastFailure, j.threshold)
	// The clean runs before a flake began must not hide it.
	if leg.class == Clean && leg.onset != nil {
		if after, _ := sumUp(since); after.episodes > 1 && after.class(j.threshold) == Flaky {
			leg.class = Flaky
		}
	}
	return leg
}

// wasFlaky reports whether a failure of the test is no news. It takes a proof, or
// failures that came and went before, and that no fix has ended. A failure cannot
// vouch for itself, so one that is happening now is left out.
func (j *judge) wasFlaky(leg legRecord, failsNow bool) bool {
	if leg.trend.rescued && leg.proof[0].current {
		return true
	}
	if failsNow {
		leg = j.judgeLeg(filter(leg.results, func(r result) bool { return !r.current }), 0)
	}
	if leg.class != Flaky || leg.fix != nil && leg.fix.Held {
		return false
	}
	comesAndGoes := leg.trend.episodes > 1 && count(leg.results, result.failed) < minBreak*leg.trend.episodes
	return leg.trend.rescued || comesAndGoes
}

func (l legRecord) isWorseThan(other legRecord) bool {
	rank := func(l legRecord) int { return slices.Index([]Class{Clean, Recovered, Flaky, Broken}, l.class) }
	return cmp.Or(cmp.Compare(rank(l), rank(other)), cmp.Compare(l.trend.failed, other.trend.failed)) > 0
}

func (j *judge) evidence(leg legRecord, legs int) string {
	where := func(run *testRun) string {
		if run.name == "" {
			return "on commit " + shortSHA(run.sha)
		}
		return "in " + run.name
	}
	last := lastIndex(leg.results, result.failed)
	var evidence string
	switch failed, passed := leg.proof[0], leg.proof[1]; {
	case last < 0:
		return "never ended, through no known fault of its own"
	case failed == nil || leg.class == Broken:
		evidence = "last failed " + where(leg.results[last].testRun)
		if shape := leg.trend.shape(); shape != "" {
			evidence += "; " + shape
		}
	case where(failed) == where(passed):
		evidence = "failed and passed " + where(failed)
	default:
		evidence = fmt.Sprintf("on commit %s, failed %s and passed %s", shortSHA(failed.sha), where(failed), where(passed))
	}
	if legs > 1 {
		evidence += fmt.Sprintf("; failed %d of %d in the leg %q, one of %d", leg.trend.failed, leg.trend.failed+leg.trend.passed, leg.results[0].leg, legs)
	}
	if latest := leg.results[len(leg.results)-1]; j.timeline != nil && latest.commit < len(j.timeline.commits)-1 {
		evidence += "; it last ran on commit " + shortSHA(latest.sha)
	}
	return evidence
}

func shortSHA(sha string) string { return churn.Ref{SHA: sha}.Short() }
