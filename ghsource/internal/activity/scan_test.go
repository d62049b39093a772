package activity_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/churn/fixture"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/signature"
)

func scan(t *testing.T, source churn.Source) *cluster.Report {
	t.Helper()
	report, err := cluster.Scan(hurried(t), source, window, &cluster.Options{All: true, HistoryDays: 14})
	require.NoError(t, err)
	return report
}

// findings writes out what a report found, without the links and names of people
// that only some sources know.
func findings(r *cluster.Report) string {
	var out strings.Builder
	fmt.Fprintln(&out, r.Scanned.Issues, r.Scanned.Pulls, r.Scanned.Commits, "fixes", r.Fixes, "reverts", r.Reverts)
	for _, c := range r.Clusters {
		fmt.Fprintln(&out, c.Name, c.Signals, c.Signals.Score, c.Signature)
		for _, members := range [][]signature.Member{c.Members, c.Adjacent} {
			for _, m := range members {
				fmt.Fprintln(&out, m.ID, m.PartOf, m.Matches, m.Earned)
			}
			fmt.Fprintln(&out)
		}
	}
	return out.String()
}

// asFile returns the shop as an activity file that GitHub had no part in.
func (s shop) asFile(t *testing.T) *churn.Activity {
	t.Helper()
	local, err := checkout(t, s.git).Activity(t.Context(), churn.Query{
		Window: churn.Window{Start: day(-100), End: day(100)}, Lines: func(churn.Item) bool { return true },
	})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "shop.json")
	require.NoError(t, fixture.Save(path, &churn.Activity{Repo: "acme/shop", Items: slices.Concat(s.tracker, local.Items)}))
	file, err := fixture.Load(path)
	require.NoError(t, err)
	return file
}

func TestOneHistoryScoresAlikeFromEverySource(t *testing.T) {
	s := newShop(t)
	want := scan(t, s.asFile(t))
	require.Len(t, want.Clusters, 2, want.Text())
	for _, c := range want.Clusters {
		require.True(t, c.Ranked && c.Signals.Complete(), want.Text())
	}
	for name, source := range map[string]churn.Source{
		"GitHub": s.source(t), "GitHub and git": churn.Merge(s.source(t), checkout(t, s.git)),
	} {
		t.Run(name, func(t *testing.T) {
			recorder := fixture.Record(source)
			got := scan(t, recorder)
			assert.Equal(t, findings(want), findings(got))
			assert.Empty(t, got.Gaps)
			all := ids(got.Activity)
			slices.Sort(all)
			assert.Len(t, slices.Compact(all), len(got.Activity.Items), "an item stands twice")

			for _, c := range got.Clusters {
				scope := signature.Scope{Window: window}
				activity, err := source.Activity(t.Context(), c.Signature.Query(scope))
				require.NoError(t, err)
				again, err := signature.Rescore(c.Signature, activity, scope)
				require.NoError(t, err)
				assert.Equal(t, c.Signals, again.Signals)
			}

			path := filepath.Join(t.TempDir(), "recorded.json")
			require.NoError(t, recorder.Save(path))
			recording, err := fixture.Load(path)
			require.NoError(t, err)
			assert.JSONEq(t, asJSON(t, got), asJSON(t, scan(t, recording)))
			saved, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.NotContains(t, string(saved), fakegithub.ReadOnlyToken)
		})
	}
}

func asJSON(t *testing.T, r *cluster.Report) string {
	t.Helper()
	data, err := json.Marshal(r)
	require.NoError(t, err)
	return string(data)
}

// busyFortnight returns 500 issues, 400 pull requests of which 40 are not merged,
// 5,000 comments and 4,000 events, and the commits that a checkout would hold.
func busyFortnight() (tracker, commits []churn.Item) {
	for i := range 900 {
		number, at, file := i+1, float64(i)*13/900, fmt.Sprintf("part%d/file%d.go", i%30, i%90)
		it := issue(number, fmt.Sprintf("Crash %d in part%d", i, i%30), "It fails in "+file, on(at, churn.Opened))
		switch {
		case i%9 < 5 && i%10 == 0:
			it.Events = append(it.Events, on(at+0.2, churn.Closed), on(at+0.3, churn.Reopened))
		case i%9 < 5:
			it.Events = append(it.Events, on(at+0.2, churn.Closed))
		default:
			it = pull(number, fmt.Sprintf("fix: crash %d", i), fmt.Sprintf("Fixes #%d", number-4), nil, on(at, churn.Opened))
			if it.Files = []string{file}; i%10 != 0 {
				it.Commits, it.Events = []string{numbered(i)}, append(it.Events, on(at+0.2, churn.Merged))
				commit := churn.Item{
					Kind: churn.Commit, SHA: numbered(i), Title: fmt.Sprintf("%s (#%d)", it.Title, number),
					Files: it.Files, Events: []churn.Event{on(at+0.2, churn.Committed)},
				}
				commits = append(commits, commit)
			}
		}
		tracker = append(tracker, it)
	}
	add := func(n int, event churn.Event) {
		for i := range n {
			it := &tracker[i%len(tracker)]
			event.At = it.Events[0].At.Add(time.Duration(i) * time.Second)
			it.Events = append(it.Events, event)
		}
	}
	add(5000, churn.Event{Type: churn.Commented, Body: "Seen here too"})
	add(4000-500-50-2*len(commits), churn.Event{Type: "labeled"})
	return tracker, commits
}

func TestABusyFortnightIsCheap(t *testing.T) {
	tracker, commits := busyFortnight()
	const unmerged = 40
	require.Len(t, commits, 400-unmerged)
	h, cache := newHub(t, slices.Concat(tracker, commits)...), t.TempDir()
	run := func() (*cluster.Report, []fakegithub.Request) {
		h.Reset()
		source := h.source(t, func(o *ghsource.Options) { o.CacheDir = cache })
		report, err := cluster.Scan(t.Context(), churn.Merge(source, &churn.Activity{Items: commits}), window, nil)
		require.NoError(t, err)
		return report, h.Requests()
	}

	first, requests := run()
	comments := 0
	for _, it := range first.Activity.Items {
		comments += strings.Count(story(it), "comment")
	}
	assert.Equal(t, "500 400 5000", fmt.Sprint(first.Scanned.Issues, first.Scanned.Pulls, comments))
	assert.Empty(t, first.Gaps)
	assert.Len(t, h.Requests("/files"), unmerged)
	assert.LessOrEqual(t, len(requests), 150+unmerged)

	second, repeated := run()
	unchanged := len(slices.DeleteFunc(slices.Clone(repeated), func(r fakegithub.Request) bool { return r.Status != http.StatusNotModified }))
	assert.GreaterOrEqual(t, unchanged*100, len(repeated)*95)
	assert.Equal(t, findings(first), findings(second))
	t.Logf("%d requests, %d of them for unmerged pull requests; repeated, %d of %d answered 304", len(requests), unmerged, unchanged, len(repeated))
}

// spoil gives each try of one request, or of all if it is empty, the next of these
// faults. After the last, a lasting fault starts again.
func (h hub) spoil(request string, lasting bool, faults ...fakegithub.Fault) {
	h.Reset()
	h.SetQuota(5000)
	tries := map[string]int{}
	h.InjectFunc(func(r fakegithub.Request) fakegithub.Fault {
		try := tries[r.String()]
		if tries[r.String()]++; cmp.Or(request, r.String()) != r.String() || try >= len(faults) && !lasting {
			return ""
		}
		return faults[try%len(faults)]
	})
}

// distinctRequests returns each request that a scan makes, once.
func (h hub) distinctRequests() []string {
	var all []string
	for _, r := range h.Requests() {
		all = append(all, r.String())
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func TestNoFaultPassesForAQuietRepository(t *testing.T) {
	s := newShop(t)
	s.Do(func() { s.repo.LargestPage = 8 })
	local, err := checkout(t, s.git).Activity(t.Context(), everything(window))
	require.NoError(t, err)
	broken := []fakegithub.Fault{fakegithub.Drop, fakegithub.CutOff}
	throttled := []fakegithub.Fault{fakegithub.Throttle403, fakegithub.Throttle429}
	outcomes := map[string]int{}

	// outcome fails the test unless the result is identical, has a gap or is a clear error.
	outcome := func(source churn.Source, want, label string) string {
		report, err := cluster.Scan(hurried(t), source, window, &cluster.Options{All: true, HistoryDays: 14})
		switch {
		case err != nil:
			require.Regexp(t, `^read .*acme/shop: GET /\S+: [^\n]+$`, err.Error(), label)
			return "error"
		case len(report.Gaps) > 0:
			require.Contains(t, report.Text(), report.Gaps[0].What, label)
			return "gap"
		}
		require.Equal(t, want, findings(report), label)
		return "identical"
	}
	tried := map[string]bool{}
	for _, source := range []func() churn.Source{
		func() churn.Source { return churn.Merge(s.source(t), local) },
		func() churn.Source { return s.source(t) },
	} {
		s.spoil("", false)
		want := findings(scan(t, source()))
		requests := slices.DeleteFunc(s.distinctRequests(), func(r string) bool { return tried[r] && !strings.Contains(r, "/commits") })
		for _, passing := range slices.Concat(broken, throttled, []fakegithub.Fault{fakegithub.BadGateway}) {
			s.spoil("", false, passing)
			require.Equal(t, "identical", outcome(source(), want, string(passing)), "%s, once at every request", passing)
		}
		for _, request := range requests {
			tried[request] = true
			for _, c := range []struct {
				lasting bool
				faults  []fakegithub.Fault
			}{
				{true, broken}, {true, throttled}, {true, []fakegithub.Fault{fakegithub.BadGateway}}, {true, []fakegithub.Fault{fakegithub.NotFound}},
				{false, []fakegithub.Fault{fakegithub.NotFound}}, {false, []fakegithub.Fault{fakegithub.Unauthorized}},
			} {
				s.spoil(request, c.lasting, c.faults...)
				outcomes[outcome(source(), want, fmt.Sprint(c, " at ", request))]++
			}
		}
	}
	assert.Len(t, outcomes, 3)
	t.Logf("%d requests: %v", len(tried), outcomes)
}

// ourGoroutines returns the stacks of those that run this module's code, apart
// from the tests' own and the fake server's.
func ourGoroutines() []string {
	stacks := make([]byte, 1<<20)
	return slices.DeleteFunc(strings.Split(string(stacks[:runtime.Stack(stacks, true)]), "\n\n"), func(stack string) bool {
		ours := strings.Contains(stack, "whackamole/") || strings.Contains(stack, "errgroup") || strings.Contains(stack, "persistConn")
		return !ours || strings.Contains(stack, "testing.") || strings.Contains(stack, "fakegithub")
	})
}

func TestCancellingReturnsAndLeaksNothing(t *testing.T) {
	s := newShop(t)
	scan(t, s.source(t))
	http.DefaultClient.CloseIdleConnections()
	var slowest time.Duration
	for _, request := range s.distinctRequests() {
		// A scan that outlived its context would wait here for a minute or an hour.
		for _, fault := range []fakegithub.Fault{fakegithub.Hang, fakegithub.QuotaSpent} {
			ctx, cancel := context.WithCancel(t.Context())
			cancelled := make(chan time.Time, 1)
			stop := sync.OnceFunc(func() {
				cancelled <- time.Now()
				cancel()
			})
			s.Reset()
			s.InjectFunc(func(r fakegithub.Request) fakegithub.Fault {
				if r.String() != request {
					return ""
				}
				if fault == fakegithub.Hang {
					stop()
				}
				return fault
			})
			transport := &http.Transport{}
			source := s.source(t, func(o *ghsource.Options) {
				o.HTTPClient, o.MaxWait, o.Warn = &http.Client{Transport: transport}, 2*time.Hour, func(string) { stop() }
			})
			_, err := cluster.Scan(ctx, source, window, nil)
			require.ErrorIs(t, err, context.Canceled, "%s at %s", fault, request)
			slowest = max(slowest, time.Since(<-cancelled))
			transport.CloseIdleConnections()
		}
	}
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.Empty(t, slices.DeleteFunc(ourGoroutines(), func(stack string) bool { return strings.Contains(stack, "ourGoroutines") }))
	}, 30*time.Second, 10*time.Millisecond)
	assert.Less(t, slowest, 30*time.Second)
	t.Logf("the slowest return took %v", slowest)
}
