package flaky

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky/internal/testhistory"
	"github.com/whackamole/whackamole/flaky/internal/testreport"
	"github.com/whackamole/whackamole/internal/redact"
)

const defaultKeepCommits = 500

// updateHistory adds the other histories and the reports of t to the history.
func (t *testTally) updateHistory(ctx context.Context, o TestOptions) (*testhistory.History, error) {
	if len(t.runs)+len(o.Merge) == 0 {
		return testhistory.Read(o.History)
	}
	others := make([]*testhistory.History, len(o.Merge))
	for i, path := range o.Merge {
		var err error
		if others[i], err = testhistory.Read(path); err != nil {
			return nil, err
		}
	}
	return testhistory.Update(ctx, o.History, func(h *testhistory.History) {
		for _, other := range others {
			h.Merge(other)
		}
		added := time.Now().UTC()
		if n := len(h.Runs); n > 0 && added.Before(h.Runs[n-1].Added) { // another machine's clock was ahead
			added = h.Runs[n-1].Added
		}
		h.Merge(t.asHistory(h.Reports(), added))
		h.Prune(cmp.Or(o.KeepCommits, defaultKeepCommits))
	})
}

// asHistory makes one run of the reports of each commit and leg, less those that
// are held already. The file leaves the machine, so secrets are removed.
func (t *testTally) asHistory(held map[testhistory.Report]bool, added time.Time) *testhistory.History {
	var (
		h       testhistory.History
		results []map[int]testhistory.Counts // of each of h's runs
		into    = map[*testRun]int{}
		hide    = redact.Secrets
	)
	for _, report := range slices.SortedFunc(slices.Values(t.runs), func(a, b *testRun) int { return cmp.Compare(a.order, b.order) }) {
		if held[testhistory.Report{SHA: report.sha, Digest: report.digest}] {
			continue
		}
		leg := hide(report.leg)
		i := slices.IndexFunc(h.Runs, func(run testhistory.Run) bool { return run.SHA == report.sha && run.Leg == leg })
		if i < 0 {
			i, results = len(h.Runs), append(results, map[int]testhistory.Counts{})
			h.Runs = append(h.Runs, testhistory.Run{SHA: report.sha, Leg: leg, Added: added})
		}
		into[report], h.Runs[i].Reports = i, append(h.Runs[i].Reports, report.digest)
	}
	for place, r := range t.sortedRecords() {
		for _, s := range r.spans {
			for _, report := range t.runs[s.first : s.last+1] {
				if i, isNew := into[report]; isNew {
					sum := results[i][place]
					if replayed := report.cached[r.Suite] && s.Passed > 0 && s.Failed == 0; !replayed {
						sum.Add(s.Counts)
					}
					results[i][place] = sum
				}
			}
		}
		test := testhistory.Test{Key: r.Key, Test: r.Mapped(hide)}
		if f := r.Failure; f != nil {
			test.Failure = &testhistory.Failure{Added: added, Message: hide(f.Message), Place: testreport.Place{File: hide(f.File), Line: f.Line}, Seed: f.Seed}
		}
		h.Tests = append(h.Tests, test)
	}
	for i := range h.Runs {
		h.Runs[i].Results = testhistory.Pack(results[i])
	}
	return &h
}

// tallyOfHistory counts the runs of h, in the order of their commits. latest is
// the tally of the reports that were just added.
func tallyOfHistory(h *testhistory.History, latest *testTally, log []churn.Item) (*testTally, *timeline) {
	line := newTimeline(h.Runs, log)
	place := map[string]int{}
	for i, sha := range line.commits {
		place[sha] = i + 1
	}
	stored := filter(h.Runs, func(run testhistory.Run) bool { return place[run.SHA] > 0 })
	slices.SortStableFunc(stored, func(a, b testhistory.Run) int { return cmp.Compare(place[a.SHA], place[b.SHA]) })
	tested := map[string]bool{}
	for _, run := range latest.runs {
		tested[run.sha] = true
	}

	t, records := newTestTally(len(h.Tests)), make([]testRecord, len(h.Tests))
	for i, run := range stored {
		t.runs = append(t.runs, &testRun{sha: run.SHA, leg: run.Leg, current: tested[run.SHA], order: i, commit: place[run.SHA] - 1})
		_ = run.Results.Each(func(test int, c testhistory.Counts) { // checked when it was read
			records[test].add(int32(i), c)
			t.totals.add(c)
		})
	}
	for i, test := range h.Tests {
		r := &records[i]
		if r.Test = test; len(r.spans) > 0 {
			t.records[r.Key] = r
		}
		if now := latest.records[r.Key]; now != nil {
			r.Test, r.failsNow = now.Test, now.failsNow
			r.Failure = cmp.Or(now.Failure, test.Failure)
		}
	}
	return t, line
}

// newTimeline orders commits as log does. Those that were added before any that
// it knows are from beyond its end, as in a shallow clone, and come first as they
// were added. Those that it lacks after that are of other branches.
func newTimeline(runs []testhistory.Run, log []churn.Item) *timeline {
	line := &timeline{log: log, inLog: make(map[string]int, len(log))}
	for i, item := range log {
		line.inLog[item.SHA] = i
	}
	known, seen := map[string]int{}, map[string]bool{}
	for _, run := range runs {
		if i, inLog := line.inLog[run.SHA]; inLog {
			known[run.SHA] = i
		} else if len(known) == 0 && !seen[run.SHA] {
			line.commits, seen[run.SHA] = append(line.commits, run.SHA), true
		}
	}
	line.commits = append(line.commits, slices.SortedFunc(maps.Keys(known), func(a, b string) int { return cmp.Compare(known[b], known[a]) })...)
	return line
}
