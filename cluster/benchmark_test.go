package cluster_test

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/gitsource"
	"github.com/whackamole/whackamole/internal/churntest"
	"github.com/whackamole/whackamole/internal/gittest"
)

// BenchmarkYear times a default scan of git's own history, and git's printing of
// that year's patches, in turns, so that both meet the same load.
func BenchmarkYear(b *testing.B) {
	dir := gittest.PublicClone(b, "git/git")
	window := churn.LastDays(time.Date(2026, 8, 15, 0, 0, 0, 0, time.UTC), 365)
	var log, scan time.Duration
	for b.Loop() {
		start := time.Now()
		_, err := exec.CommandContext(b.Context(), "git", "-C", dir, "log", "-p", "-U0",
			"--since="+window.Start.Format(time.RFC3339), "--until="+window.End.Format(time.RFC3339)).Output()
		require.NoError(b, err)
		log, start = log+time.Since(start), time.Now()
		repo, err := gitsource.Open(b.Context(), dir, nil)
		require.NoError(b, err)
		_, err = cluster.Scan(b.Context(), repo, churn.LastDays(window.End, 14), nil)
		require.NoError(b, err)
		scan += time.Since(start)
	}
	b.ReportMetric(log.Seconds()/float64(b.N), "log-s")
	b.ReportMetric(scan.Seconds()/float64(b.N), "scan-s")
}

// BenchmarkScan scans items that share a file and an error, with a class for every hundred.
func BenchmarkScan(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			items := churntest.Noise(n)
			for i := range n / 100 * 3 {
				items = append(items, commit(2+i%3, fmt.Sprintf("fix: case %d", i), fmt.Sprintf("error: shard x%d has no leader", i/3), "server/server.go"))
			}
			for b.Loop() {
				require.Len(b, scan(b, nil, items).Clusters, 3)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys>>20), "MiB") // all that was ever taken from the system
		})
	}
}

// BenchmarkHuge scans single items at sizes that would show anything quadratic.
func BenchmarkHuge(b *testing.B) {
	var files, cites []string
	for i := range 50_000 {
		files, cites = append(files, fmt.Sprintf("d%d/f%d.go", i%100, i)), append(cites, fmt.Sprintf("#%d", i+1))
	}
	const title = "fix: websocket handshake again"
	cited := churntest.SHA(planted()[1][0].Title)
	for name, it := range map[string]churn.Item{
		"message-10MB":     commit(9, title, strings.Repeat("error: websocket 7 in server/server.go, see "+cited+"\n", 120_000), "server/server.go"),
		"line-10MB":        commit(9, title, strings.Repeat("Revert \"server.go #1 "+cited+" ", 160_000), "server/server.go"),
		"files-50000":      commit(9, title, cited, append(files, "server/server.go")...),
		"references-10000": issue(99, 9, title, "server/server.go "+strings.Join(cites[:10_000], " ")),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.NotEmpty(b, scan(b, all, planted()[1], []churn.Item{it}).Text())
			}
		})
	}
}
