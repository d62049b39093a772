package gate_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/rubric"
	"github.com/whackamole/whackamole/rubric/gate"
)

func samples(t *testing.T) *desk {
	d := newDesk(t)
	require.NoError(t, os.CopyFS(d.dir, os.DirFS("testdata/queue")))
	return d
}

func (d *desk) backtest(opts *rubric.Options) *gate.Digest {
	digest, err := gate.Backtest(d.t.Context(), []string{d.dir}, &gate.Options{Review: opts})
	require.NoError(d.t, err)
	require.Empty(d.t, digest.Failures)
	return digest
}

// judged returns options whose judge reads the saved replies, and adds its prompts to shown.
func judged(shown *strings.Builder) *rubric.Options {
	return &rubric.Options{Judge: func(ctx context.Context, q rubric.Question) (rubric.Answer, error) {
		return rubric.PromptJudge(func(_ context.Context, prompt string) (string, error) {
			shown.WriteString(prompt)
			reply, err := os.ReadFile(filepath.Join("testdata", "replies", q.Plan.ID+".txt"))
			return string(reply), err
		})(ctx, q)
	}}
}

// offLimits is a knowledge base that must not be opened.
type offLimits struct{ t *testing.T }

func (o offLimits) Open(name string) (fs.File, error) {
	o.t.Errorf("the live knowledge base was asked for %q", name)
	return fstest.MapFS{}.Open(name)
}

func TestBacktestSeesOnlyThePlan(t *testing.T) {
	d := samples(t)
	var shown strings.Builder
	opts := judged(&shown)
	want := d.backtest(opts).Reviewed
	require.Equal(t, rubric.Approve, want[0].Result.Verdict)

	hindsight := "\n## Comment by maintainer at 2026-08-01\nProposed fix: add a retry around the test.\n"
	d.write("SHOP-1.md", d.read("SHOP-1.md")+hindsight)
	d.replace("SHOP-1.md", "state: Triage", "state: Done\nlinks: SHOP-2")
	d.replace("SHOP-2.md", "state: Triage", "state: Done")
	d.write("OPS-1.md", "---\nstate: Todo\n---\nNo plan.")
	before := d.read("SHOP-1.md")

	opts.Now, opts.KnowledgeBase = afterWindow.AddDate(1, 0, 0), offLimits{t}
	digest := d.backtest(opts)
	assert.NotRegexp(t, "retry around the test|Linked:|Another open", shown.String())
	assert.Equal(t, want, digest.Reviewed)
	assert.Equal(t, []string{"OPS-1 other-label-or-project"}, reasons(digest))
	assert.Contains(t, digest.Text(), "Agreement with people: approve 1/1, reject 0/1")
	assert.Equal(t, before, d.read("SHOP-1.md"))
	files, err := os.ReadDir(d.dir)
	require.NoError(t, err)
	assert.Len(t, files, 3)
}

func TestBacktestUsesTheSnapshotsKnowledgeBase(t *testing.T) {
	d := samples(t)
	d.write("kb/orders.md", "# Duplicate key order_1001 in TestCheckout\n\n## What failed and why\n\n"+
		"Generating a unique order ID for each test was merged in #12, and the flake came back in run 9001.\n")
	var shown strings.Builder
	d.backtest(judged(&shown))
	assert.Contains(t, shown.String(), "was merged in #12")
}

func TestBacktestTakesBarePlans(t *testing.T) {
	d := samples(t)
	_, plan, _ := strings.Cut(d.read("SHOP-1.md"), "\n---\n")
	d.write("plan.txt", "# A plan\n\n---\n"+plan+"\n---\n")
	digest, err := gate.Backtest(t.Context(), []string{filepath.Join(d.dir, "plan.txt")}, &gate.Options{Review: &rubric.Options{Now: midWindow}})
	require.NoError(t, err)
	assert.Contains(t, digest.Text(), "- plan: needs-human\n")

	_, err = gate.Backtest(t.Context(), []string{t.TempDir()}, nil)
	assert.ErrorContains(t, err, "holds no plan")
}

func TestTheRubricReadsRevisionsInComments(t *testing.T) {
	for revision, want := range map[string]rubric.Disposition{
		"**Dedup check:** Searched open tickets and pull requests, and found no duplicate.":                                       rubric.Release,
		"**Dedup check:** Searched open tickets, found none.\n\n**Proposed fix:** Also add:\n```go\ntime.Sleep(time.Minute)\n```": rubric.SecondReject,
	} {
		d := samples(t)
		plan, _, _ := strings.Cut(d.read("SHOP-1.md"), "**Dedup check:**")
		d.write("SHOP-1.md", plan)
		for _, want := range []rubric.Disposition{rubric.AmendAndResubmit, want} {
			digest, err := gate.Run(t.Context(), d.tracker, &gate.Options{Review: judged(&strings.Builder{})})
			require.NoError(t, err)
			assert.Equal(t, want, digest.Reviewed[0].Result.Disposition, digest.Reviewed[0].Result.Text())
			d.write("SHOP-1.md", d.read("SHOP-1.md")+"\n## Comment by maintainer\n"+revision+"\n")
		}
	}
}

func TestTheJudgeIsShownRemarks(t *testing.T) {
	d := samples(t)
	d.write("SHOP-1.md", d.read("SHOP-1.md")+"\n## Comment by maintainer\nWhile we are there, we will also raise the timeout to 60s.\n")
	var shown strings.Builder
	_, err := gate.Run(t.Context(), d.tracker, &gate.Options{Review: judged(&shown)})
	require.NoError(t, err)
	assert.Contains(t, shown.String(), "we will also raise the timeout")
}

func TestCodeAloneMakesNoWrongCallOnTheBenchmark(t *testing.T) {
	digest, err := gate.Backtest(t.Context(), []string{filepath.Join("..", "testdata", "benchmark")}, nil)
	require.NoError(t, err)
	assert.Equal(t, 60, digest.Benchmark.Plans)
	assert.Zero(t, digest.Benchmark.WrongRejections)
	assert.NotContains(t, digest.Text(), ": approve")
}
