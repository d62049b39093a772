package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/internal/stats"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

// A Result is what a series of runs showed.
type Result struct {
	Command []string `json:"command"`
	Runs    int      `json:"runs"`
	// Failures counts the failed runs of every kind.
	Failures int `json:"failures"`
	// Symptom is the text by which the bug was told from other failures.
	Symptom string `json:"symptom"`
	// Reproduced counts the failures that show the symptom.
	Reproduced int `json:"reproduced"`
	// Rate is Reproduced over Runs. Interval is its 95% Wilson interval.
	Rate     float64        `json:"rate"`
	Interval flaky.Interval `json:"interval"`
	// CleanRuns is how many passes in a row would show that the bug is gone: at the
	// rate Interval.Low, it hides that long once in 100 times. It is nil if the bug never showed.
	CleanRuns     *int    `json:"clean_runs"`
	MedianSeconds float64 `json:"median_seconds"`
	// Groups holds the kinds of failure, the commonest first.
	Groups   []Group  `json:"groups"`
	Warnings []string `json:"warnings"`

	env []string // whose secrets may stand in Command
}

// A Group is the failures whose output is the same once numbers, times, addresses,
// IDs, temporary paths, stack frames and the order of lines are left aside.
type Group struct {
	// Headline is the masked line that best names the failure.
	Headline string `json:"headline"`
	Count    int    `json:"count"`
	// Bug says that these failures show the symptom.
	Bug bool `json:"bug"`
	// Sample is the start and end of the first such output.
	Sample string `json:"sample"`

	_ [0]func()
}

// Loop runs a command again and again, and reports how often and how it fails. A
// command that cannot be started is an error, not a reproduction.
func Loop(ctx context.Context, command []string, opts *Options) (*Result, error) {
	return do(ctx, opts, func(j job) (*Result, error) {
		return j.measure("running", command, cmp.Or(j.Runs, defaultRuns), nil).result(), nil
	})
}

// measure is [job.sample] for a command that must start, in the user's own folder.
func (j job) measure(stage string, command []string, runs int, enough func(*tally) bool) *tally {
	t := j.sample(stage, j.command(command...), runs, enough)
	j.Fail(t.startError())
	return t
}

// sample runs cmd so many times, or until enough says so.
func (j job) sample(stage string, cmd *trial.Command, runs int, enough func(*tally) bool) *tally {
	t := newTally(cmd, j.Symptom)
	j.Repeat(stage, cmd, runs, func(outcome trial.Outcome) bool {
		if j.elapsed != nil {
			outcome.Elapsed = j.elapsed(outcome)
		}
		t.add(outcome)
		return t.startError() == nil && (enough == nil || !enough(t))
	})
	return t
}

// A tally adds up outcomes.
type tally struct {
	command         *trial.Command
	symptom         string
	first, firstHit trial.Outcome
	seconds         []float64
	failures, hits  int // hits are counted only if there is a symptom
	groups          map[groupKey]*Group
}

// maxGroups bounds the kinds of failure that are told apart by their whole output. Later ones go by their headline.
const maxGroups = 200

type groupKey struct {
	output string
	bug    bool
}

func newTally(command *trial.Command, symptom string) *tally {
	return &tally{command: command, symptom: symptom, groups: map[groupKey]*Group{}}
}

func (t *tally) runs() int   { return len(t.seconds) }
func (t *tally) passes() int { return t.runs() - t.failures }

func (t *tally) startError() error {
	if t.first.NotFound && t.hits == 0 {
		return fmt.Errorf("the command could not be started (%s); if that is the bug, name it as the symptom", t.first.Summary())
	}
	return nil
}

func (t *tally) median() float64 {
	median, _ := stats.Median(t.seconds) // there is always a run
	return median
}

func (t *tally) add(outcome trial.Outcome) {
	if t.seconds = append(t.seconds, outcome.Elapsed.Seconds()); t.runs() == 1 {
		t.first = outcome
	}
	if outcome.Passed() {
		return
	}
	t.failures++
	failure := outcome.Failure()
	key := groupKey{failure.Key, t.symptom != "" && outcome.Shows(t.symptom)}
	if key.bug {
		if t.hits++; t.hits == 1 {
			t.firstHit = outcome
		}
	}
	if t.groups[key] == nil && len(t.groups) >= maxGroups {
		if key.output = failure.Headline; t.groups[key] == nil && len(t.groups) >= 2*maxGroups {
			key.output, failure.Headline = "", "failures of still other kinds"
		}
	}
	if t.groups[key] == nil {
		t.groups[key] = &Group{Headline: failure.Headline, Bug: key.bug, Sample: outcome.Excerpt()}
	}
	t.groups[key].Count++
}

// commonestHeadline leaves out the group that collects what found no room.
func (t *tally) commonestHeadline() string {
	counts, best := map[string]int{}, ""
	for key, group := range t.groups {
		if key.output != "" {
			counts[group.Headline] += group.Count
		}
	}
	for headline, count := range counts {
		if count > counts[best] || count == counts[best] && headline < best {
			best = headline
		}
	}
	return best
}

func (t *tally) result() *Result {
	r := &Result{
		Command: slices.Clone(t.command.Args), env: t.command.Env, Runs: t.runs(), Failures: t.failures, MedianSeconds: t.median(),
		Symptom: cmp.Or(t.symptom, t.commonestHeadline()), Groups: []Group{}, Warnings: []string{},
	}
	for key, group := range t.groups {
		g := *group
		if g.Bug = g.Bug || t.symptom == "" && strings.Contains(key.output, r.Symptom); g.Bug {
			r.Reproduced += g.Count
		}
		r.Groups = append(r.Groups, g)
	}
	slices.SortFunc(r.Groups, func(a, b Group) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Headline, b.Headline), cmp.Compare(a.Sample, b.Sample))
	})
	r.Rate = float64(r.Reproduced) / float64(r.Runs)
	r.Interval.Low, r.Interval.High = stats.Wilson(r.Reproduced, r.Runs)
	if r.Reproduced > 0 {
		clean := stats.CleanRuns(r.Reproduced, r.Runs, stats.Risk)
		r.CleanRuns = &clean
	}
	const workableRate = 0.1
	warn := func(when bool, message string) {
		if when {
			r.Warnings = append(r.Warnings, message)
		}
	}
	warn(t.first.RanNoTest(), "the command ran no test")
	warn(t.symptom == "" && t.first.Broken(), "the command fails before it tests anything; if that is the bug, name it as the symptom")
	warn(t.symptom == "" && r.Reproduced < r.Failures, "the failures differ, and the commonest was taken for the bug; name the symptom if it is another")
	warn(r.Reproduced > 0 && r.Rate < workableRate, "the rate is too low to debug against: raise it with parallel runs, load or narrower timing")
	return r
}
