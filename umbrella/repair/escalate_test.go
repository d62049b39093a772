//go:build unix

package repair

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (p project) escalates(phase Phase, breaker Breaker) {
	p.t.Helper()
	require.Equal(p.t, breaker, p.refuses(phase, "").Status.Escalation)
	require.Regexp(p.t, `(?s)## Hypotheses.*## Evidence.*widen.*different approach.*accept risk`, p.artifact(escalationFile))
}

func TestNoReproBreaker(t *testing.T) {
	for rigor, tries := range map[Rigor]int{Lite: 3, Standard: 5, Autonomous: 5, Deep: 10} {
		t.Run(string(rigor), func(t *testing.T) {
			p := start(t, Options{Rigor: rigor})
			p.fill(briefFile, briefWith(reproLine, "not yet reproducible"))
			p.passes(Frame)
			p.fill(analysisFile, goodAnalysis+"## Repro Confidence\nnot reproducible\n")
			for range tries - 1 {
				require.Empty(t, p.refuses(Analyze, "not reproduced").Status.Escalation)
			}
			p.escalates(Analyze, NoRepro)
		})
	}
}

func TestATypedReproductionIsRefused(t *testing.T) {
	p := start(t, Options{})
	p.fill(briefFile, briefWith(reproLine, "true"))
	p.passes(Frame)
	p.fill(analysisFile, goodAnalysis+"## Repro Confidence\nreproducible\n")
	p.refuses(Analyze, "not reproduced")
}

const threeEliminated = "## Repro Results\nx\n### Hypothesis 1: a\n- Evidence against: the log\n- Status: ELIMINATED\n" +
	"### Hypothesis 2: b\nStatus: eliminated\n### Hypothesis 3: c\n- **Status:** ELIMINATED\n"

func TestAnAutonomousRunWaitsForADecision(t *testing.T) {
	p := start(t, Options{Rigor: Autonomous}).reach(Analyze)
	p.fill(analysisFile, threeEliminated)
	p.escalates(Analyze, NoRootCause)
	assert.Contains(t, p.artifact(escalationFile), "1. a (eliminated). For: nothing. Against: the log.")
	p.fill(analysisFile, threeEliminated+goodAnalysis)
	p.refuses(Analyze, "Decision must start with")
	p.decide("Widen: one more idea.")
	p.passes(Analyze)
	assert.NoFileExists(t, p.path(escalationFile))
}

func TestDeepAllowsMoreHypotheses(t *testing.T) {
	p := start(t, Options{Rigor: Deep}).reach(Analyze)
	p.fill(analysisFile, threeEliminated)
	assert.Empty(t, p.refuses(Analyze, "Root Cause is empty").Status.Escalation)
}

func TestStandardAllowsOneChangeOfCause(t *testing.T) {
	p := start(t, Options{}).reach(Fix)
	p.fill(analysisFile, strings.Replace(goodAnalysis, "operator", "operand", 1))
	p.passes(Analyze)
	p.fill(analysisFile, strings.Replace(goodAnalysis, "operator", "shell", 1))
	p.escalates(Analyze, NoRootCause)
}

func TestAPersonMayTakeOverAfterTheAttemptsBreaker(t *testing.T) {
	p := start(t, Options{}).reach(Fix)
	p.put("tests/sum.sh", sumTest)
	for i := range 3 {
		p.put("lib.sh", fmt.Sprintf("%s: %d\n", buggy, i))
		require.Empty(t, p.refuses(Fix, "").Status.Escalation)
	}
	p.put("lib.sh", buggy+": last\n")
	p.escalates(Fix, Attempts)
	assert.Empty(t, p.reach(Verify).status().Escalation)
}

func TestUntestableBreaker(t *testing.T) {
	p := start(t, Options{}).reach(Fix)
	p.fill(briefFile, briefWith(testLine, "It cannot be written: it needs the printer."))
	p.escalates(Fix, Untestable)
	p.decide("accept risk, as printers are rare")
	assert.Contains(t, p.reach(Complete).artifact(resultFile), "Accepted (untestable): accept risk, as printers are rare")
}

func TestRegressionsBreakerCannotBeWaived(t *testing.T) {
	p := start(t, Options{}).reach(Verify)
	p.put("lib.sh", "sum() { echo $(($1 + $2)); }\n")
	p.escalates(Verify, Regressions)
	p.decide("accept risk")
	p.refuses(Verify, "no decision makes a failing command pass")
}
