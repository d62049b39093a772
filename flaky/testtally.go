package flaky

import (
	"cmp"
	"crypto/sha256"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/flaky/internal/testhistory"
	"github.com/whackamole/whackamole/flaky/internal/testreport"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/mask"
)

// These keep the memory that a report takes apart from its size.
const (
	defaultMaxTests   = 10_000
	maxTestsOfHistory = 250_000
	extraFailingTests = 15_000
	// failingTextPerTest, times the tests to list, bounds the names and messages
	// of failing tests, beyond which there are no extra ones.
	failingTextPerTest = 400 // bytes
	maxFailureGroups   = 10_000
	maxTestCauses      = 20
	maxTestName        = 300 // characters
)

type testKey = testhistory.Key

// A testTally counts executions, by test and run.
type testTally struct {
	totals  TestCounts
	runs    []*testRun
	records map[testKey]*testRecord
	causes  map[string]*failureCause
	masked  map[string]string // the latest messages, since masking is slow

	maxTests       int // beyond which only a test that fails gets a record
	unlisted       unlistedTests
	failuresDenied int // of tests that there was no room for
	failingText    int // bytes
	scratch        []byte
	file           [2]string // the latest, as given and stable
}

// A testRun is one report, or one run of a history.
type testRun struct {
	name, digest string // of a report
	sha, leg     string
	started      time.Time
	cached       map[string]bool // the Go packages whose passes it only replays
	// current says that it is of a commit whose reports were just read.
	current bool
	// order is its place among the runs, and commit that of its commit among the
	// commits. A report with no SHA has a commit of its own.
	order, commit int
}

type testRecord struct {
	testreport.Test
	key    testKey
	counts TestCounts
	// spans add up to what it did in each run. Most tests need only one.
	spans    []span
	causes   []causeCount
	failure  *testhistory.Failure // the latest
	failsNow bool
}

// A span is a row of runs in each of which a test had the same counts.
type span struct {
	first, last int32
	testhistory.Counts
}

func (r *testRecord) add(run int32, c testhistory.Counts) {
	r.counts.add(c, 1)
	if n := len(r.spans); n > 0 && r.spans[n-1].first == run && r.spans[n-1].last == run {
		r.spans[n-1].Add(c)
	} else if n == 0 || !r.spans[n-1].extend(run, c) {
		r.spans = append(r.spans, span{run, run, c})
	}
}

// extend takes in the next run, if the test did the same there.
func (s *span) extend(run int32, c testhistory.Counts) bool {
	if s.last+1 != run || s.Counts != c {
		return false
	}
	s.last = run
	return true
}

type failureCause struct{ masked, example string }

type causeCount struct {
	*failureCause
	failures int
}

func newTestTally(maxTests int) *testTally {
	return &testTally{maxTests: maxTests, records: map[testKey]*testRecord{}, causes: map[string]*failureCause{}, masked: map[string]string{}}
}

func (c *TestCounts) add(more testhistory.Counts, times int) {
	c.Passed, c.Failed, c.Skipped = c.Passed+times*int(more.Passed), c.Failed+times*int(more.Failed), c.Skipped+times*int(more.Skipped)
	c.Executions = c.Passed + c.Failed + c.Skipped
}

func countsOf(e testreport.Execution) testhistory.Counts {
	c := testhistory.Counts{Failed: 1, Millis: int32(min(math.Round(1000*e.Seconds), math.MaxInt32))}
	switch e.Outcome {
	case testreport.Passed:
		return testhistory.Counts{Passed: 1}
	case testreport.Skipped:
		return testhistory.Counts{Skipped: 1}
	case testreport.Interrupted:
		c.Interrupted = 1
	case testreport.Failed:
	}
	if !e.Timed || e.Seconds < 0 {
		c.Untimed, c.Millis = 1, 0
	}
	return c
}

func (t *testTally) add(e testreport.Execution) {
	counts := countsOf(e)
	t.totals.add(counts, 1)
	key, report := t.key(e.Test), int32(len(t.runs)-1)
	failed := counts.Failed > 0
	record := t.records[key]
	switch {
	case record != nil:
	case !failed && len(t.records) >= t.maxTests:
		t.unlisted.add(key, report, e.Outcome)
		return
	case t.isFull():
		t.failuresDenied++
		return
	default:
		short := func(s string) string { return strings.Clone(escape.Shorten(s, maxTestName)) }
		record = &testRecord{key: key}
		record.Test = testreport.Test{Suite: short(e.Suite), Name: short(e.Name), File: short(e.File), Context: short(e.Context)}
		t.records[key] = record
	}
	record.add(report, counts)
	if !failed {
		return
	}
	if record.counts.Failed == 1 {
		t.failingText += len(record.Suite) + len(record.Name) + len(e.Message)
	}
	record.blame(t.cause(e))
	if record.failure == nil || e.Place != (testreport.Place{}) {
		record.failure, record.failsNow = &testhistory.Failure{File: escape.Shorten(e.Place.File, maxTestName), Line: e.Place.Line, Seed: e.Seed}, true
	}
}

// isFull reports whether not even a test that fails gets a record.
func (t *testTally) isFull() bool {
	extra := len(t.records) - t.maxTests
	return extra >= extraFailingTests || extra >= 0 && t.failingText/failingTextPerTest >= max(t.maxTests, defaultMaxTests)
}

func (t *testTally) key(test testreport.Test) testKey {
	if test.File != t.file[0] {
		t.file = [2]string{test.File, testreport.StablePath(test.File)}
	}
	t.scratch = t.scratch[:0]
	for _, part := range []string{test.Suite, test.Name, t.file[1], test.Context} {
		t.scratch = append(append(t.scratch, part...), 0)
	}
	sum := sha256.Sum256(t.scratch)
	return testKey(sum[:len(testKey{})])
}

// The messages of the groups that hold what has no group of its own.
const (
	noMessage     = "(no message)"
	otherMessages = "(other messages)"
)

func (t *testTally) cause(e testreport.Execution) *failureCause {
	const remembered, distinctiveName = 1000, 5
	message := e.Message
	if len(e.Name) >= distinctiveName && !strings.Contains(e.Name, " ") && strings.Contains(strings.ToLower(e.Name), "test") {
		message = strings.ReplaceAll(message, e.Name, "<test>")
	}
	masked, known := t.masked[message]
	if !known {
		if len(t.masked) == remembered {
			clear(t.masked)
		}
		masked = cmp.Or(mask.Message(message), noMessage)
		t.masked[message] = masked
	}
	key := mask.Key(masked)
	if t.causes[key] == nil {
		if len(t.causes) >= maxFailureGroups {
			return tooManyCauses
		}
		t.causes[key] = &failureCause{masked, e.Message}
	}
	return t.causes[key]
}

// tooManyCauses represents every cause beyond a limit. It is never changed.
var tooManyCauses = &failureCause{masked: otherMessages}

func (r *testRecord) blame(cause *failureCause) {
	i := slices.IndexFunc(r.causes, func(c causeCount) bool { return c.failureCause == cause })
	switch {
	case i >= 0:
		r.causes[i].failures++
	case len(r.causes) < maxTestCauses || cause == tooManyCauses:
		r.causes = append(r.causes, causeCount{cause, 1})
	default:
		r.blame(tooManyCauses)
	}
}
