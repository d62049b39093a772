package flaky

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/whackamole/whackamole/internal/stats"
)

// A Class says how a job or test behaves. The empty Class, null in JSON, is for
// one that never passed or failed. Values may be added.
//
// Only what is intermittent is flaky, so the first of these that fits is given:
//
//  1. [Broken], if its last 5 runs failed in every attempt.
//  2. [Recovered], or Broken while it lasts, if its failures are one unbroken
//     series of 3 or more, and no re-run passed on a failing commit.
//  3. Broken, if its failure rate is 0.70 or more and no re-run passed.
//  4. [Flaky], if its failure rate is at or above the threshold.
//  5. [Clean].
type Class string

// The classes.
const (
	Broken    Class = "CONSISTENTLY-BROKEN"
	Recovered Class = "RECOVERED"
	Flaky     Class = "FLAKY"
	Clean     Class = "CLEAN"
)

// MarshalJSON implements [encoding/json.Marshaler].
func (c Class) MarshalJSON() ([]byte, error) {
	if c == "" {
		return []byte("null"), nil
	}
	return strconv.AppendQuote(nil, string(c)), nil
}

const (
	defaultThreshold = 0.10
	brokenRate       = 0.70
	brokenRuns       = 5
	// minBreak is the shortest series of failures that is a break. Two in a row
	// are too often chance.
	minBreak = 3
)

// A trial is what a job or test did in one run, over all its attempts.
type trial struct{ passed, failed int }

// A trend sums up trials, which are added in order.
type trend struct {
	trial
	// rescued says that a failure and a pass were seen on one commit.
	rescued bool
	// episodes counts the series of failures that a pass parts.
	episodes int
	// failingRuns counts the latest runs that failed in every attempt.
	failingRuns int
	lastFailed  bool
}

func (t *trend) add(run trial) {
	if run == (trial{}) {
		return
	}
	t.passed, t.failed = t.passed+run.passed, t.failed+run.failed
	if run.failed > 0 && !t.lastFailed {
		t.episodes++
	}
	if t.lastFailed = run.failed > 0; run.passed > 0 {
		t.failingRuns = 0
	} else {
		t.failingRuns++
	}
}

// isOneBreak reports whether the failures are one series that no re-run cured.
func (t trend) isOneBreak() bool { return t.episodes == 1 && t.failed >= minBreak && !t.rescued }

// class is the one rule for jobs and tests.
func (t trend) class(threshold float64) Class {
	rate := share(t.failed, t.passed+t.failed)
	switch {
	case t.trial == trial{}:
		return ""
	case t.failingRuns >= brokenRuns, t.isOneBreak() && t.lastFailed:
		return Broken
	case t.isOneBreak():
		return Recovered
	case rate >= brokenRate && !t.rescued:
		return Broken
	case rate >= threshold:
		return Flaky
	}
	return Clean
}

// shape says for people why the failures look like a break, if they do.
func (t trend) shape() string {
	switch {
	case t.passed == 0:
		return ""
	case t.failingRuns >= brokenRuns, t.isOneBreak() && t.failingRuns > 1:
		return fmt.Sprintf("its last %d runs all failed: a break that is not fixed yet", t.failingRuns)
	case t.isOneBreak() && t.lastFailed:
		return "its last run failed again and again: a break that is not fixed yet"
	case t.isOneBreak():
		return "one unbroken series of failures that then ended: a break that got fixed"
	}
	return ""
}

func checkThreshold(threshold float64) error {
	if threshold >= 0 && threshold <= 1 {
		return nil
	}
	return fmt.Errorf("the threshold %v is not a fraction from 0 to 1: write 0.10 for 10%%", threshold)
}

// An Interval is the 95% Wilson interval of a rate.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// String returns the interval as percentages, such as "4.6–69.9%".
func (i Interval) String() string {
	return strings.TrimSuffix(percent(i.Low), "%") + "–" + percent(i.High)
}

// failureRate returns nils where nothing passed or failed.
func failureRate(successes, failures int) (*float64, *Interval) {
	trials := successes + failures
	if trials == 0 {
		return nil, nil
	}
	rate := float64(failures) / float64(trials)
	low, high := stats.Wilson(failures, trials)
	return &rate, &Interval{low, high}
}

// percent writes a fraction with at most one decimal: "16%", "17.5%".
func percent(fraction float64) string {
	return strings.TrimSuffix(strconv.FormatFloat(100*fraction, 'f', 1, 64), ".0") + "%"
}
