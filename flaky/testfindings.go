package flaky

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky/internal/testreport"
	"github.com/whackamole/whackamole/internal/english"
)

// finish ends the reading of reports, and gives r what is known of them alone.
func (t *testTally) finish(r *TestReport) error {
	unlisted := 0
	err := t.unlisted.replay(func(key testKey, report int32, outcome testreport.Outcome) {
		if record := t.records[key]; record != nil {
			record.add(report, countsOf(testreport.Execution{Outcome: outcome}))
		} else {
			unlisted++
		}
	})
	if err != nil {
		return err
	}
	if unlisted > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("after the first %d tests only those that fail are listed; the totals include %s of others",
			t.maxTests, english.Plural(unlisted, "execution")))
	}
	if t.failuresDenied > 0 {
		r.Gaps = append(r.Gaps, churn.Gap{
			What:   english.Plural(t.failuresDenied, "failure"),
			Why:    fmt.Sprintf("only in the totals, as the list is at its limit with %d tests", len(t.records)),
			Remedy: "raise the number of tests to list",
		})
	}
	if r.Reports > 0 && t.totals.Executions == 0 && len(r.Gaps) == 0 {
		r.Gaps = append(r.Gaps, churn.Gap{What: "tests", Why: "the reports record no test at all"})
	}

	t.orderRuns()
	records := t.sortedRecords()
	for _, record := range records {
		if len(record.causes) > 0 {
			record.Failure.Message = slices.MaxFunc(record.causes, func(a, b causeCount) int { return cmp.Compare(a.weight(), b.weight()) }).example
		}
	}
	r.Latest, r.Groups = t.totals, groupFailures(records)
	return nil
}

var digits = regexp.MustCompile(`\d+`)

// orderRuns goes by the reports' times if all have one, and else by their names,
// in which 9 comes before 10. The reports of one commit stay together.
func (t *testTally) orderRuns() {
	timed, names := true, map[*testRun]string{}
	for _, run := range t.runs {
		timed = timed && !run.started.IsZero()
		names[run] = digits.ReplaceAllStringFunc(run.name, func(number string) string { return fmt.Sprintf("%020s", number) })
	}
	runs := slices.SortedStableFunc(slices.Values(t.runs), func(a, b *testRun) int {
		if timed && !a.started.Equal(b.started) {
			return a.started.Compare(b.started)
		}
		return cmp.Compare(names[a], names[b])
	})
	commits := map[string]int{}
	for i, run := range runs {
		if _, seen := commits[run.sha]; !seen || run.sha == "" {
			commits[run.sha] = i
		}
		run.commit = commits[run.sha]
	}
	slices.SortStableFunc(runs, func(a, b *testRun) int { return cmp.Compare(a.commit, b.commit) })
	for i, run := range runs {
		run.order = i
	}
}

func (t *testTally) sortedRecords() []*testRecord {
	return slices.SortedFunc(maps.Values(t.records), func(a, b *testRecord) int {
		return cmp.Or(cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Context, b.Context),
			cmp.Compare(a.File, b.File), slices.Compare(a.Key[:], b.Key[:]))
	})
}

// describe gives r its totals and its tests.
func (t *testTally) describe(r *TestReport, j *judge, g guide) {
	records := t.sortedRecords()
	r.Totals, r.Tests = t.totals, make([]Test, len(records))
	for i, id := range testIDs(records) {
		record, test := records[i], &r.Tests[i]
		*test = Test{ID: id, Suite: record.Suite, Name: record.Name, TestCounts: record.counts}
		if test.FailureRate, test.Interval = failureRate(test.Passed, test.Failed); test.Failed > 0 {
			test.SecondsLost = record.secondsLost()
			j.judge(test, record)
			g.fill(test, record)
		} else if test.Passed > 0 {
			test.Class = Clean
		}
		if record.failsNow && !test.KnownFlake {
			r.NewFailures = append(r.NewFailures, id)
		}
	}
	slices.SortFunc(r.Tests, func(a, b Test) int {
		return cmp.Or(cmp.Compare(a.section(), b.section()), cmp.Compare(b.rate(), a.rate()), cmp.Compare(a.ID, b.ID))
	})
}

func (r *testRecord) secondsLost() *float64 {
	var millis float64
	for _, s := range r.spans {
		if s.Untimed > 0 {
			return nil
		}
		millis += float64(s.Millis) * float64(s.last-s.first+1)
	}
	seconds := millis / 1000
	return &seconds
}

// testIDs names records, which are sorted, so that namesakes are neighbours.
func testIDs(records []*testRecord) []string {
	ids, uses := make([]string, len(records)), make(map[string]int, len(records))
	for i, r := range records {
		id := testID(r.Suite, r.Name)
		var details []string // that tell it from a namesake
		for _, other := range records[max(0, i-1):min(len(records), i+2)] {
			if other != r && other.Suite == r.Suite && other.Name == r.Name {
				if details = append(details, r.File); other.Context != r.Context {
					details = slices.Insert(details, 0, strings.TrimPrefix(r.Context, r.Suite+" > "))
				}
			}
		}
		if detail := cmp.Or(details...); detail != "" {
			id += " [" + detail + "]"
		}
		for base := id; ; id = fmt.Sprintf("%s (%d)", base, uses[base]) {
			if uses[id]++; uses[id] == 1 {
				break
			}
		}
		ids[i] = id
	}
	return ids
}

func testID(suite, name string) string { return strings.TrimSpace(suite + " " + name) }

// weight puts any cause with a message above those without.
func (c causeCount) weight() int {
	if c.example == "" {
		return 0
	}
	return c.failures
}

// The parts of a report, in order.
const (
	provenSection = iota
	flakySection
	brokenSection
	fixedSection
	recoveredSection
	otherSection
)

func (t Test) section() int {
	switch {
	case t.Class == Broken:
		return brokenSection
	case t.Class == Recovered:
		return recoveredSection
	case t.Fix != nil && t.Fix.Held:
		return fixedSection
	case t.ProvenFlaky:
		return provenSection
	case t.Class == Flaky:
		return flakySection
	}
	return otherSection
}

// isFinding reports whether a person should look at the test.
func (t Test) isFinding(failsNow bool) bool {
	return failsNow || t.section() != otherSection || t.Onset != nil
}

func (t Test) rate() float64 {
	if t.FailureRate == nil {
		return -1
	}
	return *t.FailureRate
}

// groupFailures takes sorted records. Of a Go test's family one member speaks for
// all, and lends its failure to a silent parent.
func groupFailures(records []*testRecord) []FailureGroup {
	type family struct {
		root, speaker *testRecord
		id            string
	}
	var order []*family
	families := map[testreport.Test]*family{}
	for i, id := range testIDs(records) {
		r, name := records[i], records[i].Test.Test
		switch name.Name = testreport.Root(r.Name); {
		case r.counts.Failed == 0:
		case families[name] == nil: // a parent sorts before its subtests
			if name.Name != r.Name {
				id = testID(r.Suite, name.Name)
			}
			families[name] = &family{r, r, id}
			order = append(order, families[name])
		case speaksBetter(r, families[name].speaker):
			families[name].speaker = r
		}
	}

	groups, places := []FailureGroup{}, map[*failureCause]int{}
	for _, f := range order {
		if f.root.Name == testreport.Root(f.root.Name) && f.root.Failure.Message == "" {
			f.root.Failure = f.speaker.Failure
		}
		for _, c := range f.speaker.causes {
			if places[c.failureCause] == 0 {
				groups = append(groups, FailureGroup{Message: c.masked, Example: c.example})
				places[c.failureCause] = len(groups)
			}
			g := &groups[places[c.failureCause]-1]
			g.Failures, g.Tests = g.Failures+c.failures, append(g.Tests, f.id)
		}
	}
	slices.SortFunc(groups, func(a, b FailureGroup) int {
		return cmp.Or(cmp.Compare(len(b.Tests), len(a.Tests)), cmp.Compare(b.Failures, a.Failures), cmp.Compare(a.Message, b.Message))
	})
	return groups
}

// speaksBetter prefers a test with a message, then a subtest to its parent, and
// then the one that failed more.
func speaksBetter(a, b *testRecord) bool {
	if a.Failure.Message == "" || b.Failure.Message == "" {
		return a.Failure.Message != ""
	}
	return strings.HasPrefix(a.Name, b.Name+"/") || a.counts.Failed > b.counts.Failed
}
