package activity_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/gitsource"
)

// Real histories, served by the fake, give the findings that git gives.
func TestRealHistoriesScoreAsFromGit(t *testing.T) {
	clones := os.Getenv("WHACKAMOLE_CLONES")
	if clones == "" {
		t.Skip("WHACKAMOLE_CLONES is not set")
	}
	for _, name := range [][2]string{{"git", "git"}, {"etcd-io", "etcd"}, {"prometheus", "prometheus"}, {"vitejs", "vite"}} {
		t.Run(name[1], func(t *testing.T) {
			dir := filepath.Join(clones, name[0]+"+"+name[1], "repo")
			if _, err := os.Stat(dir); err != nil {
				dir = filepath.Join(clones, name[0], name[1])
			}
			local, err := gitsource.Open(t.Context(), dir, nil)
			if err != nil {
				t.Skip(err)
			}
			newest, err := local.TagTime(t.Context(), "HEAD")
			require.NoError(t, err)
			w := churn.LastDays(newest.Add(-7*24*time.Hour), 45)
			h := newHub(t)
			h.repo.LoadGit(dir, "--since="+w.Start.AddDate(0, -6, 0).Format(time.RFC3339))

			want, err := cluster.Scan(t.Context(), local, w, &cluster.Options{All: true, HistoryDays: w.Days()})
			require.NoError(t, err)
			got, err := cluster.Scan(t.Context(), h.source(t), w, &cluster.Options{All: true})
			require.NoError(t, err)
			// Git cannot tell that there are no issues.
			got.Scanned.Issues, got.Scanned.Pulls = churn.Count{}, churn.Count{}
			for i := range got.Clusters {
				for _, s := range []*churn.Signals{&got.Clusters[i].Signals, &got.Clusters[i].Signature.Signals} {
					s.Reopens, s.Comments, s.OpenDays = churn.Count{}, churn.Count{}, churn.Count{}
				}
			}
			assert.Equal(t, findings(want), findings(got))
			assert.Empty(t, got.Gaps)
			t.Logf("%d commits, %d clusters, %d requests", got.Scanned.Commits, len(got.Clusters), len(h.Requests()))
		})
	}
}
