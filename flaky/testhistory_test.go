package flaky

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky/internal/testhistory"
	"github.com/whackamole/whackamole/flaky/internal/testreport"
)

func onCommit(sha, report string) TestInput {
	in := testInput("junit.xml", report)
	in.SHA = sha
	return in
}

func commitName(i int) string { return fmt.Sprintf("c%03d", i) }

// storyOf gives a report for each mark of a timeline.
func storyOf(timeline string) (inputs []TestInput) {
	reports := map[rune]string{MarkPassed: passingReport, MarkFailed: failingReport, MarkBoth: junitSuite(`<testcase name="a"><flakyFailure/></testcase>`)}
	for i, mark := range timeline {
		inputs = append(inputs, onCommit(commitName(i), reports[mark]))
	}
	return inputs
}

func newHistoryFile(t testing.TB) string { return filepath.Join(t.TempDir(), "cache", "history.json") }

func addToHistory(t testing.TB, opts TestOptions, inputs ...TestInput) *TestReport {
	t.Helper()
	report, err := TriageTests(t.Context(), inputs, &opts)
	require.NoError(t, err)
	return report
}

func contentOf(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestJudgementOverTime(t *testing.T) {
	t.Parallel()
	clean := func(n int) string { return strings.Repeat(".", n) }
	flaking := strings.Repeat("F...", 8)
	for _, c := range []struct {
		timeline, want string
		passes         bool
	}{
		{clean(7) + "FFF", "CONSISTENTLY-BROKEN c006..c007", false},
		{clean(7) + "FFF..", "RECOVERED c006..c007", true},
		{clean(9) + "F", "FLAKY c008..c009", false},
		{"..F......F", "FLAKY", false},
		{"..FFFF....FFFF......F", "FLAKY", false},
		{flaking + "F", "FLAKY known", true},
		{".x" + clean(30) + "F", "FLAKY known", true},
		{clean(30) + "x", "FLAKY known c010..c030", true},
		{flaking + "FFFFF", "CONSISTENTLY-BROKEN c031..c032", false},
		{clean(100) + flaking + "F", "FLAKY known c084..c100", true},
		{clean(30) + "x" + clean(90), "FLAKY known, 90 of 830 clean runs", true},
		{flaking + clean(5), "FLAKY known, 8 of 29 clean runs", true},
		{flaking + clean(26), "FLAKY, 29 of 29 clean runs held", true},
		{flaking + clean(26) + "F", "FLAKY", false},
		{clean(60) + flaking + clean(60), "FLAKY c044..c060, 63 of 47 clean runs held", true},
	} {
		opts, inputs := TestOptions{History: newHistoryFile(t)}, storyOf(c.timeline)
		addToHistory(t, opts, inputs[:len(inputs)-1]...)
		r := addToHistory(t, opts, inputs[len(inputs)-1])
		test := r.Tests[0]
		got := string(test.Class)
		if test.KnownFlake {
			got += " known"
		}
		if test.Onset != nil {
			got += " " + test.Onset.Good + ".." + test.Onset.Bad
		}
		if test.Fix != nil {
			got += fmt.Sprintf(", %d of %d clean runs", test.Fix.CleanRuns, test.Fix.Needed) + map[bool]string{true: " held"}[test.Fix.Held]
		}
		assert.Equal(t, c.want, got, c.timeline)
		assert.Equal(t, c.passes, r.Passes(), c.timeline)
		assert.Equal(t, c.timeline, test.Timeline)
	}
}

// Each test of the history is one simulation of 200 commits with one run each.
func TestOnsetsInSimulations(t *testing.T) {
	t.Parallel()
	const commits, simulations = 200, 500
	random := rand.New(rand.NewPCG(2026, 9))
	rises, inputs := map[string]int{}, make([]TestInput, commits)
	for i := range simulations {
		rises[fmt.Sprint("rise ", i)] = 20 + random.IntN(161)
	}
	for commit := range inputs {
		var cases strings.Builder
		add := func(name string, rate float64) {
			fmt.Fprintf(&cases, `<testcase name=%q>%s</testcase>`, name, map[bool]string{true: "<failure/>"}[random.Float64() < rate])
		}
		for i := range simulations {
			name := fmt.Sprint("rise ", i)
			add(name, map[bool]float64{true: 0.2}[commit >= rises[name]])
			add(fmt.Sprint("steady ", i), 0.1)
		}
		inputs[commit] = onCommit(commitName(commit), junitSuite(cases.String()))
	}
	held, invented := 0, 0
	var widths []int
	for _, test := range addToHistory(t, TestOptions{History: newHistoryFile(t)}, inputs...).Tests {
		switch at, rose := rises[test.Name]; {
		case test.Onset == nil:
		case !rose:
			invented++
		case test.Onset.Good < commitName(at) && commitName(at) <= test.Onset.Bad:
			held, widths = held+1, append(widths, test.Onset.Suspects)
		}
	}
	slices.Sort(widths)
	t.Logf("of %d each: %d rises placed, in a median of %d commits; %d steady flakes given an onset", simulations, held, widths[len(widths)/2], invented)
	assert.GreaterOrEqual(t, held, simulations*90/100)
	assert.LessOrEqual(t, invented, simulations*5/100)
}

func TestAPassFromGosCacheIsNoCleanRun(t *testing.T) {
	judged := func(timeline string) Test {
		reports := map[rune]string{
			'.': goEvents("pass TestA", "pass -"), 'F': goEvents("fail TestA", "fail -"), 'c': goEvents("pass TestA", "output - ok  \tp\t(cached)", "pass -"),
		}
		var inputs []TestInput
		for i, mark := range timeline {
			inputs = append(inputs, onCommit(commitName(i), reports[mark]))
		}
		return addToHistory(t, TestOptions{History: newHistoryFile(t)}, inputs...).Tests[0]
	}
	assert.Equal(t, &Fix{CleanRuns: 1, Needed: 18, LastFailure: "c004"}, judged("F.F.F."+strings.Repeat("c", 30)).Fix)
	reverted := judged(".ccFFFc")
	assert.Equal(t, "RECOVERED c002", string(reverted.Class)+" "+reverted.Onset.Good)
}

func TestTheLogOrdersCommits(t *testing.T) {
	opts, story := TestOptions{History: newHistoryFile(t)}, storyOf("....FFF")
	for _, in := range []TestInput{story[0], story[5], story[2], onCommit("branch", passingReport), story[6], story[1], story[4]} {
		addToHistory(t, opts, in)
	}
	for i := 6; i > 0; i-- { // a shallow clone, which lacks the first
		opts.Log = append(opts.Log, churn.Item{SHA: commitName(i), Title: fmt.Sprint("change ", i)})
	}
	r := addToHistory(t, opts)
	assert.Equal(t, []string{"c000", "c001", "c002", "c004", "c005", "c006"}, r.Commits)
	assert.Equal(t, &Onset{
		Good: "c002", Bad: "c004", Commits: []Commit{{SHA: "c004", Title: "change 4"}, {SHA: "c003", Title: "change 3"}}, Suspects: 2,
		Evidence: "failed 0 of 3 up to c002, and 3 of 3 from c004 on",
	}, r.Tests[0].Onset)
	assert.Equal(t, []string{"not judged: 1 run of commits that are not on this branch"}, r.Warnings)
}

func TestAddingAReportTwiceChangesNothing(t *testing.T) {
	opts, other := TestOptions{History: newHistoryFile(t)}, onCommit("abc", junitSuite(`<testcase name="b"/>`))
	first := addToHistory(t, opts, onCommit("abc", failingReport))
	saved := contentOf(t, opts.History)
	assert.Equal(t, first, addToHistory(t, opts, onCommit("ABC", failingReport)))
	assert.Equal(t, saved, contentOf(t, opts.History))
	assert.Equal(t, []string{"s a 0/1/0", "s b 1/0/0"}, testSummaries(addToHistory(t, opts, onCommit("abc", failingReport), other)))

	windows := onCommit("abc", passingReport)
	windows.Leg = "windows"
	assert.Equal(t, "s a 1/1/0", testSummaries(addToHistory(t, opts, windows))[0])
	assert.Equal(t, "s a 2/1/0!", testSummaries(addToHistory(t, opts, onCommit("abc", passingReport)))[0])
}

func TestShardsAddAtOnceOrAreMerged(t *testing.T) {
	shared, merged := TestOptions{History: newHistoryFile(t)}, TestOptions{History: newHistoryFile(t)}
	var (
		jobs errgroup.Group
		want []string
	)
	for i := range 8 {
		shard, own := onCommit("abc", junitSuite(fmt.Sprintf(`<testcase name="%d"/>`, i))), TestOptions{History: newHistoryFile(t)}
		addToHistory(t, own, onCommit("aaa", passingReport), shard)
		merged.Merge, want = append(merged.Merge, own.History), append(want, fmt.Sprintf("s %d 1/0/0", i))
		jobs.Go(func() error {
			_, err := TriageTests(t.Context(), []TestInput{shard}, &shared)
			return err
		})
	}
	require.NoError(t, jobs.Wait())
	assert.Equal(t, want, testSummaries(addToHistory(t, shared)))
	for range 2 {
		assert.Equal(t, append(want, "s a 1/0/0"), testSummaries(addToHistory(t, merged)))
	}
}

func TestMergingARunThatHoldsAnotherLosesNothing(t *testing.T) {
	part, whole := TestOptions{History: newHistoryFile(t)}, TestOptions{History: newHistoryFile(t)}
	addToHistory(t, part, onCommit("abc", failingReport))
	addToHistory(t, whole, onCommit("abc", failingReport), onCommit("abc", junitSuite(`<testcase name="b"/>`)))
	part.Merge = []string{whole.History}
	assert.Equal(t, []string{"s a 0/1/0", "s b 1/0/0"}, testSummaries(addToHistory(t, part)))
}

func TestOldCommitsAgeOutWithTheirTests(t *testing.T) {
	opts := TestOptions{History: newHistoryFile(t), KeepCommits: 3}
	addToHistory(t, opts, onCommit("old", junitSuite(`<testcase name="a deleted test"/>`)))
	r := addToHistory(t, opts, storyOf("F..F")...)
	assert.Equal(t, []string{"c001", "c002", "c003"}, r.Commits)
	assert.Equal(t, []string{"s a 2/1/0"}, testSummaries(r))
	assert.NotContains(t, contentOf(t, opts.History), "deleted")
}

func TestAHistoryHoldsNoSecret(t *testing.T) {
	opts := TestOptions{History: newHistoryFile(t)}
	addToHistory(t, opts, onCommit("abc", junitSuite(`<testcase name="a[postgres://app:hunter22@db]"><failure message="dial postgres://app:hunter22@db"/></testcase>`)))
	assert.NotContains(t, contentOf(t, opts.History), "hunter22")
	assert.Contains(t, addToHistory(t, opts).Tests[0].Message, "dial postgres://")
}

const storedHistory = "testdata/v1/history.json"

func TestTheFirstFormatStillOpens(t *testing.T) {
	r := addToHistory(t, TestOptions{History: storedHistory})
	assert.Equal(t, []string{"example.com/shop/cart TestAdd 11/2/0!", "example.com/shop/cart TestTotal 9/3/0", "example.com/shop/cart TestTax 0/0/12"}, testSummaries(r))
	flake, broken := r.Tests[0], r.Tests[1]
	assert.Equal(t, "cart_test.go:12 seed 1005 2.5s got 1 item, want 2", fmt.Sprintf("%s:%d seed %s %gs %s", flake.File, flake.Line, flake.Seed, *flake.SecondsLost, flake.Message))
	assert.Equal(t, "windows ...FFF", broken.Leg+" "+broken.Timeline)
	assert.Equal(t, r.Commits[3], broken.Onset.Bad)
}

func TestADamagedOrNewerHistoryIsRefusedAndLeft(t *testing.T) {
	good := contentOf(t, storedHistory)
	results := strings.Index(good, `"results":"`) + 20
	for content, want := range map[string]string{
		"":                 "is damaged",
		good[:len(good)/2]: "is damaged",
		good[:results] + "AAAA" + good[results+4:]:           "run 1: its results cannot be unpacked",
		strings.Replace(good, `"id":"`, `"id":"x`, 1):        "no ID of its own",
		strings.Replace(good, `"runs"`, `"rums"`, 1):         "lacks its tests or its runs",
		strings.Replace(good, "history/1", "history/2", 1):   `the newer format "whackamole-history/2"`,
		`{"runs": 3, "format": "whackamole-history/2"}`:      "the newer format",
		`{"format": "whackamole-ledger/1", "umbrellas": []}`: "is no history of tests",
	} {
		path := filepath.Join(t.TempDir(), "kept.json")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		for _, opts := range []TestOptions{{History: path}, {History: newHistoryFile(t), Merge: []string{path}}} {
			_, err := TriageTests(t.Context(), storyOf("."), &opts)
			require.ErrorContains(t, err, want)
			require.ErrorContains(t, err, "kept.json")
		}
		assert.Equal(t, content, contentOf(t, path))
	}
}

// BenchmarkHistory adds a run of 10,000 tests to 500 such runs. In each, 1% of the
// tests fail, so that nearly every test has to be judged.
func BenchmarkHistory(b *testing.B) {
	const tests, runs = 10_000, 500
	random := rand.New(rand.NewPCG(1, 2))
	report := func(sha string) TestInput {
		var cases strings.Builder
		for i := range tests {
			failure := map[bool]string{true: `<failure message="dial 10.0.0.7:5432: connection refused">cart_test.go:12: no</failure>`}[random.IntN(100) == 0]
			fmt.Fprintf(&cases, `<testcase classname="example.com/shop/package%d" name="TestSomethingWorks%d" time="%.3f">%s</testcase>`, i/50, i, 5*random.Float64(), failure)
		}
		return onCommit(sha, junitSuite(cases.String()))
	}
	opts := TestOptions{History: newHistoryFile(b)}
	addToHistory(b, opts, report("first"))
	_, err := testhistory.Update(b.Context(), opts.History, func(h *testhistory.History) {
		more := &testhistory.History{Tests: slices.Clone(h.Tests)}
		for i := range more.Tests {
			more.Tests[i].Failure = &testhistory.Failure{Added: time.Now(), Message: "dial 10.0.0.7:5432: connection refused", Place: testreport.Place{File: "cart_test.go", Line: 12}}
		}
		for run := range runs {
			results := map[int]testhistory.Counts{}
			for i := range tests {
				if results[i] = (testhistory.Counts{Passed: 1}); random.IntN(100) == 0 {
					results[i] = testhistory.Counts{Failed: 1, Millis: random.Int32N(5000)}
				}
			}
			more.Runs = append(more.Runs, testhistory.Run{SHA: fmt.Sprintf("%040x", run), Added: time.Now(), Reports: []string{"0"}, Results: testhistory.Pack(results)})
		}
		h.Merge(more)
	})
	require.NoError(b, err)
	in := report("")
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			addToHistory(b, TestOptions{}, in)
		}
	})
	b.Run("add", func(b *testing.B) {
		for b.Loop() {
			in.SHA = fmt.Sprintf("%040x", random.Int64())
			require.Equal(b, runs, addToHistory(b, opts, in).Runs)
		}
		b.ReportMetric(float64(len(contentOf(b, opts.History)))/1e6, "MB")
	})
}
