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
	// These are slow, and so remember their answers.
	mask, stablePath func(string) string

	maxTests       int // beyond which only a test that fails gets a record
	unlisted       unlistedTests
	failuresDenied int // of tests that there was no room for
	failingText    int // bytes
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
	testhistory.Test
	counts TestCounts
	// spans add up to what it did in each run. Most tests need only one.
	spans    []span
	causes   []causeCount
	failsNow bool
}

// A span is a row of runs in each of which a test had the same counts.
type span struct {
	first, last int32
	testhistory.Counts
}

func (r *testRecord) add(run int32, c testhistory.Counts) {
	r.counts.add(c)
	switch n := len(r.spans) - 1; {
	case n >= 0 && r.spans[n].last+1 == run && r.spans[n].Counts == c:
		r.spans[n].last = run
	case n >= 0 && r.spans[n].first == run && r.spans[n].last == run:
		r.spans[n].Add(c)
	default:
		r.spans = append(r.spans, span{run, run, c})
	}
}

type failureCause struct{ masked, example string }

type causeCount struct {
	*failureCause
	failures int
}

func newTestTally(maxTests int) *testTally {
	return &testTally{
		maxTests: maxTests, records: map[testKey]*testRecord{}, causes: map[string]*failureCause{},
		mask: remember(mask.Message), stablePath: remember(testreport.StablePath),
	}
}

func (c *TestCounts) add(more testhistory.Counts) {
	c.Passed, c.Failed, c.Skipped = c.Passed+int(more.Passed), c.Failed+int(more.Failed), c.Skipped+int(more.Skipped)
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
	t.totals.add(counts)
	digest := sha256.Sum256([]byte(e.Suite + "\x00" + e.Name + "\x00" + t.stablePath(e.File) + "\x00" + e.Context + "\x00"))
	key, report, failed := testKey(digest[:]), int32(len(t.runs)-1), counts.Failed > 0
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
		record = &testRecord{Test: testhistory.Test{Key: key, Test: e.Mapped(shortName)}}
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
	if record.Failure == nil || e.Place != (testreport.Place{}) {
		e.Place.File = shortName(e.Place.File)
		record.Failure, record.failsNow = &testhistory.Failure{Place: e.Place, Seed: e.Seed}, true
	}
}

func shortName(name string) string { return strings.Clone(escape.Shorten(name, maxTestName)) }

// isFull reports whether not even a test that fails gets a record.
func (t *testTally) isFull() bool {
	extra := len(t.records) - t.maxTests
	return extra >= extraFailingTests || extra >= 0 && t.failingText/failingTextPerTest >= max(t.maxTests, defaultMaxTests)
}

// The messages of the groups that hold what has no group of its own.
const (
	noMessage     = "(no message)"
	otherMessages = "(other messages)"
)

func (t *testTally) cause(e testreport.Execution) *failureCause {
	const distinctiveName = 5
	message := e.Message
	if len(e.Name) >= distinctiveName && !strings.Contains(e.Name, " ") && strings.Contains(strings.ToLower(e.Name), "test") {
		message = strings.ReplaceAll(message, e.Name, "<test>")
	}
	masked := cmp.Or(t.mask(message), noMessage)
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
