package cluster_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/gitsource"
	"github.com/whackamole/whackamole/internal/churntest"
	"github.com/whackamole/whackamole/internal/gittest"
)

// scored is a part whose report has a cluster and a class for each score.
func scored(name, repo string, change func(*cluster.Report), scores ...int) cluster.Part {
	return cluster.Part{Name: name, Report: func(context.Context) (*cluster.Report, error) {
		r := &cluster.Report{Repo: repo, Window: churntest.Window(), History: churntest.Window(), Activity: &churn.Activity{}, Fixes: []churn.Ref{{Number: 7}}}
		for _, score := range scores {
			r.Clusters = append(r.Clusters, cluster.Cluster{Name: "stale price", Ranked: score > 5, Signals: churn.Signals{Score: score}})
		}
		if r.Classes = slices.Clone(r.Clusters); change != nil {
			change(r)
		}
		return r, nil
	}}
}

func places(clusters []cluster.Cluster) (all []string) {
	for _, c := range clusters {
		all = append(all, fmt.Sprint(c.Repo, " ", c.Signals.Score))
	}
	return all
}

func TestFleetRanksTogetherInAnyOrder(t *testing.T) {
	parts := []cluster.Part{
		scored("a.json", "acme/shop", nil, 20, 8, 3), scored("b.json", "acme/shop", nil, 9), scored("cart", "", nil, 20, 6),
		{Name: "gone", Report: func(context.Context) (*cluster.Report, error) { return nil, errors.New("no such folder") }},
	}
	fleet, err := cluster.Fleet(t.Context(), parts, &cluster.FleetOptions{Top: 3})
	require.NoError(t, err)
	best := []string{"acme/shop (a.json) 20", "cart 20", "acme/shop (b.json) 9"}
	assert.Equal(t, best, places(fleet.Clusters))
	assert.Equal(t, best, places(fleet.Classes))
	assert.Equal(t, []string{"acme/shop (a.json) 3"}, places(fleet.Watch))
	assert.Equal(t, []churn.Gap{{What: "all of gone", Why: "no such folder"}}, fleet.Gaps)
	assert.Contains(t, fleet.Notes, "Above 5 but not shown: at least 2 more clusters.")
	assert.Equal(t, "acme/shop#7", fleet.Fixes[0].String())
	assert.Nil(t, fleet.Activity)

	slices.Reverse(parts)
	reversed, err := cluster.Fleet(t.Context(), parts, &cluster.FleetOptions{Top: 3})
	require.NoError(t, err)
	assert.Equal(t, fleet, reversed)
}

func TestFleetRefusesScoresThatAreNotAlike(t *testing.T) {
	weights, err := churn.ParseWeights("revert=9")
	require.NoError(t, err)
	later := func(by time.Duration) func(*cluster.Report) {
		return func(r *cluster.Report) { r.Window.Start, r.Window.End = r.Window.Start.Add(by), r.Window.End.Add(by) }
	}
	rank := func(change func(*cluster.Report)) error {
		_, err := cluster.Fleet(t.Context(), []cluster.Part{scored("a", "", nil, 9), scored("b", "", change, 9)}, nil)
		return err
	}
	require.ErrorContains(t, rank(func(r *cluster.Report) { r.Weights = weights }), "weights differ")
	require.ErrorContains(t, rank(func(r *cluster.Report) { r.Window.Start = r.Window.Start.AddDate(0, 0, -7) }), "windows differ")
	require.ErrorContains(t, rank(later(7*24*time.Hour)), "windows differ")
	require.NoError(t, rank(later(time.Hour)))
}

func TestFleetBoundsItsWorkAndStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		var started atomic.Int32
		part := cluster.Part{Report: func(ctx context.Context) (*cluster.Report, error) {
			started.Add(1)
			<-ctx.Done()
			return nil, ctx.Err()
		}}
		time.AfterFunc(time.Minute, cancel)
		_, err := cluster.Fleet(ctx, slices.Repeat([]cluster.Part{part}, 9), &cluster.FleetOptions{Parallel: 3})
		require.ErrorIs(t, err, context.Canceled)
		assert.EqualValues(t, 3, started.Load())
	})
}

func TestFleetReadsAReportOfTheFirstRelease(t *testing.T) {
	saved, err := os.ReadFile("testdata/v1/report.json")
	require.NoError(t, err)
	fleet, err := cluster.Fleet(t.Context(), []cluster.Part{{Report: func(context.Context) (*cluster.Report, error) {
		return cluster.ReadReport(strings.NewReader("\ufeff" + string(saved)))
	}}}, nil)
	require.NoError(t, err)
	assert.Contains(t, fleet.Text(), "no history, so no long-running classes")

	var before, after struct{ Clusters []map[string]any }
	again, err := json.Marshal(fleet)
	require.NoError(t, err)
	require.NoError(t, errors.Join(json.Unmarshal(saved, &before), json.Unmarshal(again, &after)))
	require.Len(t, after.Clusters, 1)
	for key, value := range before.Clusters[0] {
		assert.Equal(t, value, after.Clusters[0][key], key)
	}
	assert.Equal(t, []any{}, after.Clusters[0]["prior"])

	_, err = cluster.ReadReport(strings.NewReader(`{"format": "whackamole-activity/1", "items": []}`))
	require.ErrorContains(t, err, "not a scan's report")
}

func TestReadList(t *testing.T) {
	names, err := cluster.ReadList(strings.NewReader("\ufeff# Ours\r\n\r\n acme/shop \r\n- \"acme/cart\", # new\r\nacme/c#\tpublic\r\n2. my clones/a"))
	require.NoError(t, err)
	assert.Equal(t, []string{"acme/shop", "acme/cart", "acme/c#", "my clones/a"}, names)
	_, err = cluster.ReadList(strings.NewReader("# none yet\n"))
	require.ErrorContains(t, err, "lists no repository")
}

// BenchmarkFleet times ten repositories one after another and side by side, in
// turns, so that both meet the same load.
func BenchmarkFleet(b *testing.B) {
	window := churn.LastDays(time.Date(2026, 8, 15, 0, 0, 0, 0, time.UTC), 14)
	var parts []cluster.Part
	for name := range strings.FieldsSeq(`caddyserver/caddy curl/curl etcd-io/etcd git/git grpc/grpc-go
		prometheus/prometheus pytest-dev/pytest tailscale/tailscale tokio-rs/tokio vitejs/vite`) {
		dir := gittest.PublicClone(b, name)
		parts = append(parts, cluster.Part{Name: name, Report: func(ctx context.Context) (*cluster.Report, error) {
			repo, err := gitsource.Open(ctx, dir, nil)
			if err != nil {
				return nil, err
			}
			return cluster.Scan(ctx, repo, window, nil)
		}})
	}
	var apart, together time.Duration
	for b.Loop() {
		start := time.Now()
		for _, part := range parts {
			_, err := part.Report(b.Context())
			require.NoError(b, err)
		}
		apart, start = apart+time.Since(start), time.Now()
		fleet, err := cluster.Fleet(b.Context(), parts, nil)
		require.NoError(b, err)
		require.Empty(b, fleet.Gaps)
		together += time.Since(start)
	}
	b.ReportMetric(apart.Seconds()/float64(b.N), "sum-s")
	b.ReportMetric(together.Seconds()/apart.Seconds(), "fleet/sum")
}
