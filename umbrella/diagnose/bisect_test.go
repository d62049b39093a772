//go:build unix

package diagnose

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/whackamole/whackamole/internal/gittest"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

// history commits each of these as run.sh.
func history(t *testing.T, scripts ...string) (repo *gittest.Repo, ids []string) {
	t.Helper()
	repo = gittest.New(t)
	for i, script := range scripts {
		ids = append(ids, repo.Commit(time.Time{}, strconv.Itoa(i), gittest.Files{"run.sh": script + "\n"}))
	}
	return repo, ids
}

var runScript = []string{". ./run.sh"}

func TestBisectFindsAFailureThatShowsInOneRunOfFive(t *testing.T) {
	if testing.Short() {
		t.Skip("starts some thousands of processes")
	}
	const commits, trials = 12, 20
	var scripts []string
	for i := range commits {
		scripts = append(scripts, fmt.Sprintf(`read x < "$STATE"; x=$(((x * 1103515245 + 12345) %% 2147483648)); echo $x 1<> "$STATE"
			if [ %d -ge $CULPRIT ] && [ $((x / 65536 %% 5)) -eq 0 ]; then echo "error: lost update $((x %% 99))"; exit 1; fi`, i))
	}
	repo, ids := history(t, scripts...)
	var (
		found atomic.Int32
		group errgroup.Group
	)
	group.SetLimit(4)
	for seed := range uint64(trials) {
		random := rand.New(rand.NewPCG(seed, 0))
		culprit, state := 1+random.IntN(commits-1), filepath.Join(t.TempDir(), "state")
		require.NoError(t, os.WriteFile(state, fmt.Appendln(nil, random.Int32()), 0o600))
		group.Go(func() error {
			b, err := Bisect(t.Context(), runScript, ids[0], "", &Options{Dir: repo.Dir, Env: []string{"STATE=" + state, "CULPRIT=" + strconv.Itoa(culprit)}})
			if err == nil && b.Culprit != nil && b.Culprit.SHA == ids[culprit] {
				found.Add(1)
			}
			return err
		})
	}
	require.NoError(t, group.Wait())
	t.Logf("found the culprit in %d of %d trials", found.Load(), trials)
	assert.GreaterOrEqual(t, int(found.Load()), trials-1)
}

func TestBisectSkipsWhatFailsInAnotherWay(t *testing.T) {
	const bug, other = "echo 'error: wrong total'; exit 1", "echo 'error: no database'; exit 1"
	repo, ids := history(t, "true", other, "exit 125", "true", bug, bug)
	b, err := Bisect(t.Context(), runScript, ids[0], "", &Options{Dir: repo.Dir})
	require.NoError(t, err)
	require.NotNil(t, b.Culprit, b.Text())
	assert.Equal(t, ids[4], b.Culprit.SHA)

	repo, ids = history(t, "true", other, bug)
	b, err = Bisect(t.Context(), runScript, ids[0], "", &Options{Dir: repo.Dir})
	require.NoError(t, err)
	assert.Nil(t, b.Culprit)
	assert.ElementsMatch(t, []Commit{{SHA: ids[1], Title: "1"}, {SHA: ids[2], Title: "2"}}, b.Suspects)
}

func TestBisectLooksInsideAMergeAndLeavesTheRepositoryAlone(t *testing.T) {
	repo, ids := history(t, "true")
	repo.Git("checkout", "-qb", "side")
	culprit := repo.Commit(time.Time{}, "break", gittest.Files{"run.sh": "false\n"})
	repo.Commit(time.Time{}, "more", nil)
	repo.Git("checkout", "-q", "main")
	repo.Commit(time.Time{}, "other", gittest.Files{"other": ""})
	repo.Merge(time.Time{}, "side", "merge")
	repo.Write(gittest.Files{"other": "unsaved work"})
	state := func() string { return repo.Git("reflog") + repo.Git("status", "--short") + repo.Git("for-each-ref") }
	before := state()

	b, err := Bisect(t.Context(), runScript, ids[0], "", &Options{Dir: repo.Dir})
	require.NoError(t, err)
	assert.Contains(t, b.Text(), "First bad commit: "+culprit[:7])
	assert.Equal(t, before, state())
	_, err = Bisect(t.Context(), runScript, "HEAD", ids[0], &Options{Dir: repo.Dir})
	assert.ErrorContains(t, err, "must be an ancestor")
}

func TestBisectByTime(t *testing.T) {
	repo, ids := history(t, "printf 10ms", "printf 12ms", "printf 45ms", "printf 50ms")
	opts := &Options{Dir: repo.Dir, Timing: true, elapsed: func(o trial.Outcome) time.Duration {
		printed, err := time.ParseDuration(o.Output)
		assert.NoError(t, err)
		return printed
	}}
	b, err := Bisect(t.Context(), runScript, ids[0], "", opts)
	require.NoError(t, err)
	assert.Contains(t, b.Text(), "First bad commit: "+ids[2][:7])

	repo, ids = history(t, "printf 100ms", "printf 105ms")
	opts.Dir = repo.Dir
	b, err = Bisect(t.Context(), runScript, ids[0], "", opts)
	require.NoError(t, err)
	assert.Contains(t, b.Reason, "not clearly slower")
}

func TestClearlySlower(t *testing.T) {
	times := func(scale float64, n int) *tally {
		return &tally{seconds: []float64{scale, 1.01 * scale, 1.02 * scale, 1.03 * scale, 1.04 * scale, 1.05 * scale}[:n]}
	}
	assert.True(t, clearlySlower(times(1, 6), times(1.3, 6)))
	assert.False(t, clearlySlower(times(1.3, 6), times(1, 6)))
	assert.False(t, clearlySlower(times(1, 6), times(1.06, 6)), "too small to matter")
	assert.False(t, clearlySlower(times(1, 2), times(9, 2)), "too few runs")
}

func TestCompare(t *testing.T) {
	repo, ids := history(t, "echo took 12ms; echo total 5; echo pid $$", "echo took 14ms; echo total 6; echo pid $$; false")
	c, err := Compare(t.Context(), runScript, ids[0], "", &Options{Dir: repo.Dir, Runs: 6})
	require.NoError(t, err)
	assert.True(t, c.FailsMore)
	assert.Equal(t, "total 5|total 6", strings.Join(append(c.OnlyOld, c.OnlyNew...), "|"))
}

func TestCompareIgnoresWhereEachSideIs(t *testing.T) {
	repo, ids := history(t, `echo ./a.go; echo "$(pwd -P)/b.go"; pwd -P; echo "$DATA"`)
	root := repo.Git("rev-parse", "--show-toplevel")
	t.Chdir(repo.Dir)
	c, err := Compare(t.Context(), runScript, ids[0], "", &Options{Runs: 1, Env: []string{"DATA=" + root + "-data"}})
	require.NoError(t, err)
	assert.Empty(t, append(c.OnlyOld, c.OnlyNew...))
}
