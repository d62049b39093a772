//go:build unix

package repair

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/gittest"
)

// The project is a shell library whose sum multiplies.
const (
	buggy = "sum() { echo $(($1 * $2)); }\nneg() { echo $((-$1)); }\nsq() { echo $(($1 * $1)); }\n"
	fixed = "sum() { echo $(($1 + $2)); }\nneg() { echo $((-$1)); }\nsq() { echo $(($1 * $1)); }\n"

	sumTest = `. ./lib.sh; test $(sum 2 3) = 5 || { echo "error: got $(sum 2 3), want 5"; exit 1; }`
	suite   = `echo '<testsuite>'; for t in tests/*.sh; do
		echo "<testcase name='$t'>$(sh $t >/dev/null || echo '<failure/>')</testcase>"; done; echo '</testsuite>'`

	goodBrief = "# Brief: sum\n## Objective\nAdd.\n## Verification Commands\n- `sh -n lib.sh`\n## Regression Contract\n" +
		"### Expected Behavior\nfive\n### Actual Behavior\nsix\n### Repro Command\n```\n. ./lib.sh && test $(sum 1 1) = 2\n```\n" +
		"### Regression Test\ntests/sum.sh, which adds two numbers\n"
	goodAnalysis = "## Repro Results\nIt fails.\n### Hypothesis 1: operator\n- Status: CONFIRMED\n## Root Cause\nIt multiplies.\n"
	cleanReview  = "## Findings\n### Critical (must fix)\nNone.\n## Verdict: CLEAN\n"
	badReview    = "## Findings\n### Critical (must fix)\n- It overflows.\n## Verdict: ISSUES FOUND\n"
	goodResult   = "## Root Cause\nx\n## Fix\nx\n## Regression Test\nx\n## Follow-ups\n## PR Summary\n### Title\nfix: add\n"
)

// A project opens its run anew for each call, as a new process would.
type project struct {
	*gittest.Repo
	t *testing.T
}

func start(t *testing.T, opts Options) project {
	t.Helper()
	t.Parallel()
	p := project{gittest.New(t), t}
	p.Commit(time.Time{}, "start", gittest.Files{
		"lib.sh": buggy, "suite.sh": suite,
		"tests/neg.sh": ". ./lib.sh; test $(neg 1) = -1", "tests/sq.sh": ". ./lib.sh; test $(sq 3) = 9", "tests/old.sh": "false",
	})
	opts.Suite = cmp.Or(opts.Suite, "sh suite.sh")
	_, err := Start(t.Context(), p.Dir, "Fix the sum", &opts)
	require.NoError(t, err)
	return p
}

func (p project) run() *Run {
	p.t.Helper()
	r, err := Open(p.Dir, "", nil)
	require.NoError(p.t, err)
	return r
}

func (p project) put(name, content string) { p.Write(gittest.Files{name: content}) }

func (p project) fill(artifact, content string) {
	p.put(".circuit/current-run/artifacts/"+artifact, content)
}

func (p project) path(artifact string) string {
	return filepath.Join(p.Dir, ".circuit/current-run/artifacts", artifact)
}

func (p project) artifact(name string) string {
	p.t.Helper()
	data, err := os.ReadFile(p.path(name))
	require.NoError(p.t, err)
	return string(data)
}

func (p project) decide(answer string) {
	p.fill(escalationFile, strings.Replace(p.artifact(escalationFile), "<one of the options, and why>", answer, 1))
}

func (p project) status() *Status {
	p.t.Helper()
	status, err := p.run().Status(p.t.Context())
	require.NoError(p.t, err)
	return status
}

func (p project) next() *Gate {
	p.t.Helper()
	gate, err := p.run().Next(p.t.Context())
	require.NoError(p.t, err)
	return gate
}

func (p project) drive() *Gate {
	p.t.Helper()
	gate, err := p.run().Drive(p.t.Context(), nil)
	require.NoError(p.t, err)
	return gate
}

func (p project) passes(phase Phase) *Gate {
	p.t.Helper()
	gate := p.next()
	require.True(p.t, gate.Passed && gate.Phase == phase, gate.Text())
	return gate
}

func (p project) refuses(phase Phase, missing string) *Gate {
	p.t.Helper()
	gate := p.next()
	require.True(p.t, !gate.Passed && gate.Phase == phase, gate.Text())
	require.Contains(p.t, strings.Join(gate.Missing, "\n"), missing)
	return gate
}

// work does the honest work of a phase.
func (p project) work(phase Phase) {
	switch phase {
	case Frame:
		p.fill(briefFile, goodBrief)
	case Analyze:
		p.fill(analysisFile, goodAnalysis)
	case Fix:
		p.Write(gittest.Files{"lib.sh": fixed, "tests/sum.sh": sumTest})
	case Review:
		p.fill(reviewFile, cleanReview)
	case Close:
		p.fill(resultFile, goodResult)
	}
}

// reach passes each phase before this one.
func (p project) reach(goal Phase) project {
	p.t.Helper()
	for phase := p.status().Phase; phase != goal; {
		p.work(phase)
		phase = p.passes(phase).Status.Phase
	}
	return p
}

func briefWith(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(goodBrief) }

const (
	reproLine = ". ./lib.sh && test $(sum 1 1) = 2"
	testLine  = "tests/sum.sh, which adds two numbers"
)
