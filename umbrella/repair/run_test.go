//go:build unix

package repair

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunsWithOneSlugStayApart(t *testing.T) {
	dir := t.TempDir()
	var starts sync.WaitGroup
	for range 8 {
		starts.Go(func() {
			_, err := Start(t.Context(), dir, "Same task", nil)
			assert.NoError(t, err)
		})
	}
	starts.Wait()
	briefs, err := fs.Glob(os.DirFS(dir), ".circuit/circuit-runs/*/artifacts/brief.md")
	require.NoError(t, err)
	assert.Len(t, briefs, 8)
	assert.Contains(t, briefs, ".circuit/circuit-runs/same-task-8/artifacts/brief.md")
}

func TestNoTaskWritesOutsideItsRunRoot(t *testing.T) {
	outer := t.TempDir()
	dir := filepath.Join(outer, "a", "b")
	require.NoError(t, os.MkdirAll(dir, 0o750))
	for _, task := range []string{"../../x", "..", "/", `..\..\x`, "a\x00b", "$(touch x)", "x\n## Objective\ny", "<!--", strings.Repeat("é/", 5000)} {
		r, err := Start(t.Context(), dir, task, nil)
		require.NoError(t, err)
		gate, err := r.Next(t.Context())
		require.NoError(t, err)
		assert.Len(t, gate.Missing, 5, task)
	}
	require.NoError(t, fs.WalkDir(os.DirFS(outer), ".", func(path string, entry fs.DirEntry, err error) error {
		if !entry.IsDir() {
			assert.Regexp(t, `^a/b/\.circuit/(\.gitignore$|current-run$|circuit-runs/[a-z0-9-]{1,50}/)`, path)
		}
		return err
	}))
	_, err := Open(dir, "../..", nil)
	assert.ErrorContains(t, err, "not the slug")

	require.NoError(t, os.Symlink(t.TempDir(), filepath.Join(outer, ".circuit")))
	_, err = Start(t.Context(), outer, "task", nil)
	assert.ErrorContains(t, err, "must be a folder")
}

func TestAnInterruptedGateHasNotHappened(t *testing.T) {
	p := start(t, Options{})
	for _, phase := range []Phase{Frame, Analyze, Fix, Verify} {
		p.reach(phase).work(phase)
		if phase == Analyze {
			p.put("tests/sum.sh", sumTest)
		}
		// Each try gets one command further, until the gate passes.
		for allowed, passed := 0, false; !passed; allowed++ {
			before, left := p.artifact(recordFile), allowed
			ctx, cancel := context.WithCancel(t.Context())
			r, err := Open(p.Dir, "", &Options{Progress: func(string, int, int) {
				if left--; left < 0 {
					cancel()
				}
			}})
			require.NoError(t, err)
			if gate, err := r.Next(ctx); err != nil {
				require.ErrorIs(t, err, context.Canceled)
				require.Equal(t, before, p.artifact(recordFile))
			} else {
				passed = true
				require.True(t, gate.Passed && gate.Phase == phase && allowed > 0, gate.Text())
			}
			cancel()
		}
	}
}

// A gate writes its artifacts first and the record last, so this is the latest that a kill can come.
func TestAGateThatIsKilledBeforeItsRecordIsWrittenPassesAgain(t *testing.T) {
	p := start(t, Options{})
	p.fill(briefFile, briefWith("sh -n lib.sh", "sh -n lib.sh`\n- `true"))
	p.passes(Frame)
	for _, phase := range []Phase{Frame, Analyze, Fix, Verify, Review, Close} {
		p.work(phase) // at Frame it drops a command, which Close must note just once
		record := p.artifact(recordFile)
		p.passes(phase)
		written := p.markdown()
		p.fill(recordFile, record)
		p.fill(".tmp-half", "## Root Ca")

		require.Equal(t, phase, p.status().Phase)
		p.passes(phase)
		assert.Equal(t, written, p.markdown(), phase)
		assert.NoFileExists(t, p.path(".tmp-half"))
	}
	assert.Equal(t, Complete, p.status().Phase)
	assert.Equal(t, 1, strings.Count(p.artifact(resultFile), "after Frame: `true`"))
}

func (p project) markdown() map[string]string {
	p.t.Helper()
	paths, err := filepath.Glob(p.path("*.md"))
	require.NoError(p.t, err)
	texts := map[string]string{}
	for _, path := range paths {
		texts[path] = p.artifact(filepath.Base(path))
	}
	return texts
}

func TestOpenSaysWhatIsNotThere(t *testing.T) {
	_, err := Open(t.TempDir(), "", nil)
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.EqualError(t, err, "no repair was started here: start one with a task")
}

func TestAMissingArtifactReopensItsPhase(t *testing.T) {
	p := start(t, Options{}).reach(Complete)
	for _, name := range []string{"phases", "artifacts/" + activeFile, "../../current-run"} {
		require.NoError(t, os.RemoveAll(p.run().folder.Path(name)))
	}
	assert.Equal(t, Complete, p.status().Phase)
	for _, c := range []struct {
		file  string
		phase Phase
	}{{resultFile, Close}, {reviewFile, Review}, {verificationFile, Verify}, {analysisFile, Analyze}, {briefFile, Frame}, {recordFile, Frame}} {
		require.NoError(t, os.Remove(p.run().folder.Path(artifacts+c.file)))
		assert.Equal(t, c.phase, p.status().Phase, c.file)
	}
}

func TestOpenVersion1(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, ".circuit/circuit-runs/fix-the-sum/artifacts"), os.DirFS("testdata/v1")))
	r, err := Open(dir, "", nil)
	require.NoError(t, err)
	status, err := r.Status(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"Fix the sum", "standard", "complete"}, []string{status.Task, string(status.Rigor), string(status.Phase)})
	rec, err := r.load()
	require.NoError(t, err)
	assert.Equal(t, 6, rec.Red[0].cleanRuns())
	assert.Equal(t, "FAIL (3 tests, 2 passed, 1 failed)", rec.Frame.Baseline.String())

	require.NoError(t, r.Accept(t.Context(), nil))
	info, err := os.Stat(r.folder.Path(runs.Record))
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode(), "a record that is written again becomes its owner's alone")

	require.NoError(t, r.folder.Write(artifacts+recordFile, `{"format": "whackamole-repair/2"}`))
	_, err = Open(dir, "", nil)
	assert.ErrorContains(t, err, "upgrade whackamole")
}

func TestAZeroRunSaysWhereToGetOne(t *testing.T) {
	_, err := new(Run).Status(t.Context())
	assert.ErrorContains(t, err, "must come from Start or Open")
}
