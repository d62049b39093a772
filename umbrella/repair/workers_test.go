//go:build unix

package repair

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// worker writes these artifacts and files, each a shell line.
func worker(lines ...string) string { return "cat >/dev/null; " + strings.Join(lines, "; ") }

func printf(text string) string { return "printf %s '" + text + "'" }

var fixIt = printf(fixed) + " > lib.sh; echo \": $$\" >> lib.sh; " + printf(sumTest) + " > tests/sum.sh; echo It adds now."

func TestWorkersTakeARunToItsEnd(t *testing.T) {
	p := start(t, Options{
		Rigor: Autonomous,
		// The first fix breaks another test, and the charter says so.
		Implementer: `charter=$(cat); if [ $WHACKAMOLE_PHASE = analyze ]; then ` + printf(goodAnalysis) + ` > "$WHACKAMOLE_RUN_ROOT/artifacts/analysis.md"; exit; fi; ` +
			fixIt + `; case $charter in *tests/neg.sh*) ;; *) echo 'neg() { :; }' >> lib.sh;; esac`,
		Reviewer: `grep -q 'It multiplies' && ` + printf(cleanReview),
	})
	p.refuses(Frame, "Objective")
	assert.Contains(t, p.artifact(escalationFile), "Objective is empty")
	p.fill(briefFile, goodBrief)
	gate := p.drive()
	require.Equal(t, Complete, gate.Status.Phase, gate.Text())
	assert.Contains(t, p.artifact(resultFile), "It adds now.")
	assert.Contains(t, p.artifact(activeFile), "COMPLETE AND HARDENED")
	assert.Contains(t, p.artifact(recordFile), `"dispatches": 4`)
}

func TestWorkersStopAtTheirLimits(t *testing.T) {
	for name, c := range map[string]struct {
		implementer, reviewer, missing string
		breaker                        Breaker
		dispatches                     int
	}{
		"idle implementer":  {worker("true"), "", "in 3 attempts", Attempts, 3},
		"edited brief":      {worker(fixIt, `echo >> "$WHACKAMOLE_RUN_ROOT/artifacts/brief.md"`), "", "changed brief.md", Attempts, 3},
		"no test":           {worker("echo UNTESTABLE: no printer"), "", "no printer", Untestable, 1},
		"lasting findings":  {worker(fixIt), worker(printf(badReview)), "after 2 fix loops", CriticalFindings, 6},
		"meddling reviewer": {worker(fixIt), worker("echo : >> lib.sh", printf(cleanReview)), "the reviewer changed the source", "", 2},
		"echoing reviewer":  {worker(fixIt), "cat", "the Verdict must be", "", 2},
	} {
		t.Run(name, func(t *testing.T) {
			p := start(t, Options{Implementer: c.implementer, Reviewer: c.reviewer}).reach(Fix)
			gate := p.drive()
			assert.Contains(t, strings.Join(gate.Missing, "\n"), c.missing)
			assert.Equal(t, c.breaker, gate.Status.Escalation)
			if c.breaker == Attempts || c.breaker == CriticalFindings {
				p.next() // asking again buys no further attempt
			}
			assert.Contains(t, p.artifact(recordFile), fmt.Sprintf(`"dispatches": %d`, c.dispatches))
			assert.Equal(t, goodBrief, p.artifact(briefFile))
		})
	}
}

func TestAnInterruptLosesNoEditOfTheBrief(t *testing.T) {
	p := start(t, Options{Implementer: worker(`echo An edit. >> "$WHACKAMOLE_RUN_ROOT/artifacts/brief.md"`)}).reach(Fix)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	run, err := Open(p.Dir, "", &Options{Progress: func(stage string, done, _ int) {
		if stage == "implementer" && done == 1 {
			interrupt()
		}
	}})
	require.NoError(t, err)
	_, err = run.Next(ctx)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, goodBrief, p.artifact(briefFile))
	assert.Equal(t, goodBrief+"An edit.\n", p.artifact("../phases/implement/archive/01-brief.md"))
}

func TestAWorkerThatQuotesACachedTestRunsOnce(t *testing.T) {
	calls := filepath.Join(t.TempDir(), "calls")
	p := start(t, Options{Implementer: worker(fixIt, "echo call >> "+calls, `printf 'ok  \tshop\t(cached)\n'`)}).reach(Fix)
	p.passes(Fix)
	logged, err := os.ReadFile(calls)
	require.NoError(t, err)
	assert.Equal(t, "call\n", string(logged))
}

func TestDeepProbesRunSideBySideAndOnce(t *testing.T) {
	// Each probe ends only once it has met the other.
	met := filepath.Join(t.TempDir(), "met")
	p := start(t, Options{Rigor: Deep, Timeout: time.Minute, Implementer: `charter=$(cat); case $WHACKAMOLE_ROLE in
		*-probe) echo >> ` + met + `; until [ $(wc -l < ` + met + `) -ge 2 ]; do sleep 0.01; done; echo "Found by the $WHACKAMOLE_ROLE.";;
		*) case $charter in *"Found by the external-probe"*"Found by the internal-probe"*) ` +
		printf(goodAnalysis) + ` > "$WHACKAMOLE_RUN_ROOT/artifacts/analysis.md";; esac;; esac`}).reach(Analyze)
	assert.Empty(t, p.passes(Analyze).Warnings)
	assert.Equal(t, "Found by the internal-probe.\n", p.artifact("internal-probe.md"))

	p.fill(analysisFile, "")
	p.passes(Analyze)
	assert.Contains(t, p.artifact(recordFile), `"dispatches": 3`)
}

func TestDeepProbesHelpWithABugThatDoesNotShow(t *testing.T) {
	p := start(t, Options{Rigor: Deep, Implementer: worker("test $WHACKAMOLE_ROLE = external-probe && echo Known upstream.")})
	p.fill(briefFile, briefWith(reproLine, "not yet reproducible"))
	p.passes(Frame)
	assert.Contains(t, p.refuses(Analyze, "not reproduced").Warnings, "the internal-probe gave no report (exit status 1)")
	assert.Equal(t, "Known upstream.\n", p.artifact("external-probe.md"))
}

func TestADeepProbeMayNotChangeTheSource(t *testing.T) {
	p := start(t, Options{Rigor: Deep, Implementer: worker("echo : >> lib.sh", "echo Found it.")}).reach(Analyze)
	p.refuses(Analyze, "an evidence probe changed the source")
	assert.NoFileExists(t, p.path("external-probe.md"))
}

func TestAPersonIsAskedForTheDeepProbes(t *testing.T) {
	p := start(t, Options{Rigor: Deep}).reach(Analyze)
	assert.Regexp(t, `(?s)## External Patterns\n<.*## Internal Trace\n<`, p.artifact(analysisFile))
	p.fill(analysisFile, goodAnalysis+"## Internal Trace\nsum is called once.\n")
	assert.Equal(t, []string{"analysis.md: External Patterns is empty, and Deep rigor asks for that evidence"}, p.passes(Analyze).Warnings)
}
