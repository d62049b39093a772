//go:build unix

package diagnose

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/gittest"
)

func TestLoopTellsTheBugFromANearbyFailure(t *testing.T) {
	command := []string{`echo >> count; n=$(($(wc -l < count))); case $((n % 5)) in
		0) echo "error: dial 10.0.0.$n:80: connection refused"; exit 1;;
		1|2) echo "error: got $n in /tmp/run$n, want 0"; exit 1;; esac`}
	r, err := Loop(t.Context(), command, &Options{Dir: t.TempDir()})
	require.NoError(t, err)
	assert.Equal(t, []int{20, 12, 8, 2}, []int{r.Runs, r.Failures, r.Reproduced, len(r.Groups)})
	assert.InDelta(t, 0.2188, r.Interval.Low, 0.0001)
	assert.InDelta(t, 0.6134, r.Interval.High, 0.0001)
	assert.Contains(t, r.Text(), "4× another failure: error: dial <addr>: connection refused")

	r, err = Loop(t.Context(), command, &Options{Dir: t.TempDir(), Symptom: "refused"})
	require.NoError(t, err)
	assert.Equal(t, 4, r.Reproduced)
}

func TestLoopRunsInParallel(t *testing.T) {
	// Each run ends only once it has met the other two.
	meet := []string{`echo >> here; until [ $(wc -l < here) -ge 3 ]; do sleep 0.01; done`}
	r, err := Loop(t.Context(), meet, &Options{Dir: t.TempDir(), Runs: 3, Parallel: 3, Timeout: time.Minute})
	require.NoError(t, err)
	assert.Zero(t, r.Failures)
	assert.Nil(t, r.CleanRuns)
}

func TestLoopRefusesWhatCannotStart(t *testing.T) {
	_, err := Loop(t.Context(), []string{"no-such-program --flag"}, nil)
	assert.ErrorContains(t, err, "could not be started")
}

const buggy = "base=2\n: unrelated\nsum=$((base * 3))\n: more\ntest $sum -eq ${WANT:-5}\n"

func ready(t *testing.T) (*Diagnosis, *gittest.Repo) {
	t.Helper()
	repo, _ := history(t, buggy)
	d, err := Start(t.Context(), repo.Dir, "", Interview{Actual: "The sum is wrong"})
	require.NoError(t, err)
	require.ErrorIs(t, d.Hypothesize(t.Context(), "a guess", "a prediction"), ErrRefused)
	_, err = d.Reproduce(t.Context(), []string{"sh", "run.sh"}, &Options{Runs: 5})
	require.NoError(t, err)
	require.ErrorIs(t, d.Hypothesize(t.Context(), "a vibe", ""), ErrRefused)
	for _, cause := range []string{"the operator", "the base", "the goal"} {
		_, err = d.Probe(t.Context(), 1, Probe{}, &Options{Env: []string{"WANT=6"}})
		require.ErrorIs(t, err, ErrRefused)
		require.NoError(t, d.Hypothesize(t.Context(), "If "+cause+" is the cause, then changing it helps", ""))
	}
	return d, repo
}

func TestProbeCountsItsVariables(t *testing.T) {
	d, repo := ready(t)
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(buggy) }
	for _, c := range []struct {
		name, script string
		probe        Probe
		env          []string
		want         string // a status, or a part of the refusal
	}{
		{name: "nothing", script: buggy, want: "nothing differs"},
		{name: "two places", script: edit("*", "+", "base=2", "base=1"), want: "has 2: run.sh:1, run.sh:3"},
		{name: "two settings", script: buggy, env: []string{"WANT=6", "TZ=UTC"}, want: "has 2"},
		{name: "a place and a setting", script: edit("*", "+"), env: []string{"TZ=UTC"}, want: "has 2"},
		{name: "a place and the command", script: edit("*", "+"), probe: Probe{Command: []string{"sh", "-e", "run.sh"}}, want: `the command at "-e"`},
		{name: "worse than always", script: edit("*", "+"), probe: Probe{Worse: true}, want: "cannot get worse"},
		{name: "a place and a tagged line", script: edit("*", "+", "base=2", "base=2\necho "+d.Tag), want: "confirmed"},
		{name: "a new name in two places", script: edit("base=2", "base=2; extra=3", "base * 3", "base + extra"), want: "confirmed"},
		{name: "the wrong place", script: edit("base=2", "base=3"), want: "eliminated"},
		{name: "another failure", script: edit(": more", "echo oops; exit 9"), want: "inconclusive"},
	} {
		repo.Write(gittest.Files{"run.sh": c.script})
		if finding, err := d.Probe(t.Context(), 1, c.probe, &Options{Env: c.env}); err != nil {
			assert.ErrorIs(t, err, ErrRefused, c.name)
			assert.ErrorContains(t, err, c.want, c.name)
		} else {
			assert.Equal(t, c.want, string(finding.Status), c.name)
		}
	}
}

func TestALookWithATaggedLineIsNoVariable(t *testing.T) {
	d, repo := ready(t)
	repo.Write(gittest.Files{"run.sh": strings.Replace(buggy, ": more", ": more\necho \""+d.Tag+" sum=$sum\"", 1)})
	for prints, want := range map[string]Status{"sum=6": Confirmed, "sum=7": Eliminated} {
		finding, err := d.Probe(t.Context(), 1, Probe{Prints: prints}, nil)
		require.NoError(t, err)
		assert.Equal(t, want, finding.Status)
	}
}

func TestAStepThatFailsGivesNoResult(t *testing.T) {
	d, _ := ready(t)
	result, err := d.Reproduce(t.Context(), []string{"no-such-program", "--flag"}, nil)
	require.ErrorContains(t, err, "could not be started")
	assert.Nil(t, result)

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	finding, err := d.Probe(ctx, 1, Probe{}, &Options{Env: []string{"WANT=6"}, Progress: func(string, int, int) { interrupt() }})
	require.ErrorIs(t, err, context.Canceled)
	assert.Nil(t, finding, "one pass of six confirms nothing")
	d, err = Open(d.folder.Project, "")
	require.NoError(t, err)
	assert.Equal(t, Untested, d.Hypotheses[0].Status)
}

func TestFinish(t *testing.T) {
	d, repo := ready(t)
	ctx, remedy := t.Context(), Remedy{Fix: "Add.", RegressionTest: "sh run.sh"}
	require.ErrorIs(t, d.WriteSpec(ctx, remedy), ErrRefused)
	require.NoError(t, d.Promote(ctx, 3))
	_, err := d.Probe(ctx, 1, Probe{}, &Options{Env: []string{"WANT=6"}})
	require.NoError(t, err)
	require.NoError(t, d.WriteSpec(ctx, remedy))
	spec, err := os.ReadFile(filepath.Join(repo.Dir, "spec", "sum-wrong.md"))
	require.NoError(t, err)
	assert.Regexp(t, `(?s)^# sum-wrong\n.*## Symptom\n.*## Reproduction\n.*sh run.sh.*## Root cause\n\nthe goal.*## Fix\n.*## Acceptance criteria\n.*## Related risks\n`, string(spec))

	repo.Write(gittest.Files{"try.sh": "echo " + d.Tag})
	c, err := d.Finish(ctx, nil)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)try.sh:1: echo \[DEBUG-.*the loop still fails.*the regression test still fails.*prototypes.*try.sh`, c.Text())
	assert.False(t, d.Done)

	require.NoError(t, os.Remove(filepath.Join(repo.Dir, "try.sh")))
	repo.Write(gittest.Files{"run.sh": strings.Replace(buggy, "*", "+", 1)})
	c, err = d.Finish(ctx, nil)
	require.NoError(t, err)
	assert.True(t, d.Done, c.Text())

	second, err := Start(ctx, repo.Dir, "../sum wrong", Interview{Actual: "again"})
	require.NoError(t, err)
	assert.Equal(t, "sum-wrong-2", second.Slug)
}

func TestNoSpecIsOverwritten(t *testing.T) {
	d, repo := ready(t)
	_, err := d.Probe(t.Context(), 1, Probe{}, &Options{Env: []string{"WANT=6"}})
	require.NoError(t, err)
	write := func() string {
		require.NoError(t, d.WriteSpec(t.Context(), Remedy{Fix: "Add.", RegressionTest: "sh run.sh"}))
		return d.Spec
	}
	repo.Write(gittest.Files{"spec/sum-wrong.md": "someone else's"})
	assert.Equal(t, "spec/sum-wrong-2.md", write())
	assert.Equal(t, "spec/sum-wrong-2.md", write(), "an untouched spec is written anew")
	repo.Write(gittest.Files{d.Spec: "edited"})
	assert.Equal(t, "spec/sum-wrong-3.md", write())
	repo.Git("add", "spec")
	assert.Equal(t, "someone else's edited", repo.Git("show", ":spec/sum-wrong.md")+" "+repo.Git("show", ":spec/sum-wrong-2.md"))
}

func TestInterview(t *testing.T) {
	vague := ParseInterview("checkout is broken")
	asked := 0
	for ; vague.Question() != ""; asked++ {
		vague.Answer("")
	}
	assert.Equal(t, 6, asked)

	umbrella := ParseInterview("# Umbrella: stale cache\n## Symptoms this explains\n- #4 Old price\n## Remediation\n" +
		"- [ ] **Reproduce:** `go test ./cache`\n- [ ] **Verify:** reopens stop\n")
	assert.Equal(t, Interview{Title: "stale cache", Actual: "- #4 Old price", Trigger: "`go test ./cache`"}, umbrella)
	assert.Equal(t, "What should have happened?", umbrella.Question())
}

func stored(t *testing.T, record []byte) (*Diagnosis, error) {
	t.Helper()
	dir := t.TempDir()
	folder := filepath.Join(dir, ".circuit", "diagnoses", "sum-wrong")
	require.NoError(t, os.MkdirAll(folder, 0o750))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "diagnosis.json"), record, 0o600))
	return Open(dir, "sum-wrong")
}

func TestOpenVersion1(t *testing.T) {
	record, err := os.ReadFile("testdata/v1/diagnosis.json")
	require.NoError(t, err)
	d, err := stored(t, record)
	require.NoError(t, err)
	assert.Contains(t, d.Text(), "Loop: sh run.sh (the bug showed in 5 of 5 runs)")
	assert.Contains(t, d.Text(), "1 (confirmed): if the operator")
	assert.Equal(t, "sh run.sh", d.state.RegressionTest)
	assert.Equal(t, "57% to 100%", percent(d.Loop.Interval.Low)+" to "+percent(d.Loop.Interval.High))

	_, err = stored(t, []byte(strings.Replace(string(record), "diagnosis/1", "diagnosis/2", 1)))
	assert.ErrorContains(t, err, "upgrade whackamole")
}

func TestAnOldLoopThatPrintedItsSecretStillShowsTheBug(t *testing.T) {
	record, err := os.ReadFile("testdata/v1/diagnosis.json")
	require.NoError(t, err)
	for secret, masked := range map[string]string{"swordfish": "swordfish", "hunter22": "hunter<n>"} {
		d, err := stored(t, []byte(strings.NewReplacer(
			`"env": null`, `"env": ["DB_PASS=`+secret+`"]`, "exit status 1 with no message", "error: bad "+masked, `"sample": ""`, `"sample": "error: bad `+secret+`"`,
		).Replace(string(record))))
		require.NoError(t, err)
		require.NoError(t, d.WriteSpec(t.Context(), Remedy{Fix: "Add.", RegressionTest: "sh run.sh"}))
		for _, path := range []string{filepath.Join(d.folder.Project, d.Spec), d.folder.Path("diagnosis.json")} {
			written, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.NotContains(t, string(written), secret)
		}
		require.NoError(t, os.WriteFile(filepath.Join(d.folder.Project, "run.sh"), []byte(`echo "error: bad $DB_PASS"; false`), 0o600))
		result, err := d.Reproduce(t.Context(), nil, &Options{Runs: 2})
		require.NoError(t, err)
		assert.Equal(t, 2, result.Reproduced, secret)
	}
}

func FuzzDiagnosis(f *testing.F) {
	record, err := os.ReadFile("testdata/v1/diagnosis.json")
	require.NoError(f, err)
	f.Add(record)
	f.Add([]byte("Expected: 5\nTestSum fails when `go test` runs"))
	f.Fuzz(func(t *testing.T, data []byte) {
		d := &Diagnosis{Interview: ParseInterview(string(data))}
		if opened, err := stored(t, data); err == nil {
			d = opened
		}
		assert.NotContains(t, d.Text(), "\x1b")
	})
}
