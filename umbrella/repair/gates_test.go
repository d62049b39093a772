//go:build unix

package repair

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/gittest"
)

func TestNoTemplatePassesItsGate(t *testing.T) {
	p := start(t, Options{})
	assert.Len(t, p.refuses(Frame, "brief.md: Repro Command is empty").Missing, 5)
	p.reach(Analyze).refuses(Analyze, "analysis.md: Root Cause is empty")
	p.reach(Fix).refuses(Fix, "does not build or start")
	p.reach(Review).refuses(Review, "the Verdict must be")
	p.fill(reviewFile, strings.Replace(p.artifact(reviewFile), "<CLEAN or ISSUES FOUND>", "CLEAN", 1))
	p.refuses(Review, "review.md: <whether the fix removes the confirmed cause> is not filled in")
	p.fill(reviewFile, "## Root Cause Verification\nTODO\n## Critical\nNone.\n## Verdict: CLEAN")
	p.refuses(Review, "review.md: Root Cause Verification is empty")
	p.fill(reviewFile, "**Verdict:** CLEAN")
	p.refuses(Review, "holds only a verdict")
	p.reach(Close).refuses(Close, "result.md: Fix is empty\nresult.md: PR Summary has no Title")
	draft := strings.NewReplacer("<what was changed>", "It adds.", "<a few words>", "add").Replace(p.artifact(resultFile))
	p.fill(resultFile, draft)
	p.refuses(Close, "result.md: <the bug, its cause and the fix> is not filled in")
	p.fill(resultFile, strings.Replace(draft, "<the bug, its cause and the fix>", "", 1))
	p.refuses(Close, "result.md: Summary is empty")
	p.fill(resultFile, "## Root Cause\nx\n## Fix\n## PR Summary\nfix: add\n- Regression test: PASS\n")
	p.refuses(Close, "result.md: Fix is empty\nresult.md: Regression Test is empty")
	p.reach(Complete).put("lib.sh", "later work")
	assert.Equal(t, Complete, p.status().Phase)
}

func TestATestThatPassesBeforeTheFixIsRefused(t *testing.T) {
	p := start(t, Options{}).reach(Fix)
	p.put("tests/sum.sh", ". ./lib.sh; test $(sum 2 2) = 4")
	p.refuses(Fix, "passes before the fix")
	p.put("lib.sh", fixed)
	p.refuses(Fix, "passes before the fix")
}

func TestATestThatWasWeakenedAfterItFailedIsRefused(t *testing.T) {
	p := start(t, Options{}).reach(Fix)
	p.put("tests/sum.sh", sumTest)
	p.refuses(Fix, "no code has changed")
	p.put("tests/sum.sh", "true")
	p.refuses(Fix, "passes before the fix")
	p.put("lib.sh", buggy+": fixed\n")
	p.refuses(Fix, "passes before the fix")
}

func TestAFailureThatWasStagedDoesNotCount(t *testing.T) {
	p := start(t, Options{}).reach(Fix)
	p.Write(gittest.Files{"tests/sum.sh": ". ./lib.sh", "lib.sh": "false"})
	p.refuses(Fix, "must pass")
	p.put("lib.sh", fixed)
	p.refuses(Fix, "passes before the fix")
}

func TestATypedPassChangesNothing(t *testing.T) {
	p := start(t, Options{}).reach(Verify)
	p.put("lib.sh", buggy+": fixed\n")
	p.fill(verificationFile, "## Verification Results\n- Regression test: PASS\n- Full test suite: PASS\n")
	p.fill(activeFile, "## Current Phase\nclose\n")
	p.fill(reviewFile, cleanReview)
	p.fill(resultFile, goodResult)
	p.refuses(Verify, "still fails")
	assert.Contains(t, p.artifact(verificationFile), "- Regression test: FAIL")
	assert.Contains(t, p.artifact(activeFile), "## Current Phase\nverify")
}

func TestVerifyComparesTheSuiteByName(t *testing.T) {
	p := start(t, Options{}).reach(Verify)
	p.put("lib.sh", fixed+"neg() { echo 0; }\n")
	gate := p.refuses(Verify, "did not before the fix: tests/neg.sh")
	assert.Contains(t, gate.Text(), "fail as they did before the fix: tests/old.sh")
	assert.Empty(t, gate.Status.Escalation)

	require.NoError(t, os.Remove(filepath.Join(p.Dir, "tests/neg.sh")))
	p.refuses(Verify, "no longer run")
	p.fill(briefFile, goodBrief+"## Full Test Suite\n`true`\n")
	p.refuses(Verify, "gives none now")
	p.fill(briefFile, goodBrief+"## Out of Scope\n> `tests/neg.sh` is only quoted.\n")
	p.refuses(Verify, "no longer run")
	p.fill(briefFile, goodBrief+"## Out of Scope\n`tests/neg.sh` goes.\n")
	p.passes(Verify)
}

func TestVerifyReadsReportsAsRunnersWriteThem(t *testing.T) {
	report := filepath.Join(t.TempDir(), "report.xml")
	p := start(t, Options{Rigor: Lite, Suite: "cat " + report})
	write := func(cases string) {
		require.NoError(t, os.WriteFile(report, []byte(`<testsuite failures="0">`+cases+"</testsuite>"), 0o600))
	}
	const unbuilt = `<testcase name="%s"><skipped message="Unable to find executable"/></testcase>`
	modules := func(cart, mail string) string {
		const test = `<testcase name="index loads" file="/ci/shop/packages/%s/test/index.js">%s</testcase>`
		return fmt.Sprintf(test+test+unbuilt, "cart", cart, "mail", mail, "never built")
	}
	write(modules("<failure/>", ""))
	p.reach(Verify)
	write(modules("", "<failure/>"))
	p.refuses(Verify, "these tests fail, and did not before the fix: index loads")
	write(modules("", "") + fmt.Sprintf(unbuilt, "no longer built"))
	assert.NotContains(t, p.refuses(Verify, `"no longer built" never ran`).Text(), "never built")
	write(modules("", "") + `<testcase name="tolerated"><skipped/><failure/></testcase>`)
	p.passes(Verify)
}

func TestAReportFileIsReadAndIsNoCode(t *testing.T) {
	p := start(t, Options{Suite: "sh suite.sh > report.xml; echo $$ > run.log", Report: "report.xml"}).reach(Review)
	assert.Contains(t, p.artifact(verificationFile), "(4 tests, 3 passed, 1 failed)")
	p.put("report.xml", "")
	assert.Equal(t, Review, p.status().Phase)
}

func TestALeftoverTagIsRefused(t *testing.T) {
	p := start(t, Options{}).reach(Verify)
	p.put("lib.sh", fixed+": '[DEBUG-a4f2]'\n")
	p.refuses(Verify, "a debug tag is left at lib.sh:4")
}

func TestOutOfScopeExcusesNoTagInAFileOfTheFix(t *testing.T) {
	p := start(t, Options{})
	p.put("logger.sh", ": '[DEBUG-always]'\n")
	p.reach(Verify).fill(briefFile, goodBrief+"## Out of Scope\nAnything outside lib.sh, such as logger.sh.\n")
	p.put("lib.sh", fixed+": '[DEBUG-a4f2]'\n")
	assert.Len(t, p.refuses(Verify, "a debug tag is left at lib.sh:4").Missing, 1)
}

func TestEveryTestOfABigSuiteIsCompared(t *testing.T) {
	p := start(t, Options{Suite: "cat big.xml"})
	report := func(tests int) string {
		var cases strings.Builder
		for i := range tests {
			fmt.Fprintf(&cases, "<testcase name='t%d'/>\n", i)
		}
		return "<testsuite>" + cases.String() + "</testsuite>"
	}
	p.put("big.xml", report(10_002))
	p.reach(Verify).put("big.xml", report(10_001))
	assert.Contains(t, p.refuses(Verify, "Out of Scope: t10001").Text(), "10001 passed")
}

func TestAReplacedSuiteIsOnRecord(t *testing.T) {
	p := start(t, Options{Suite: "sh tests/neg.sh"}).reach(Verify)
	p.fill(briefFile, goodBrief+"## Full Test Suite\n`true`\n")
	assert.Contains(t, p.passes(Verify).Text(), "it was `sh tests/neg.sh`")
	assert.Contains(t, p.reach(Complete).artifact(resultFile), "the Full Test Suite changed after Frame; it was `sh tests/neg.sh`")
}

func TestAChangeVoidsVerifyAndReviewButACommitDoesNot(t *testing.T) {
	p := start(t, Options{}).reach(Close)
	p.Commit(time.Time{}, "fix", nil)
	assert.Equal(t, Close, p.status().Phase)
	p.put("lib.sh", fixed+": more\n")
	assert.Contains(t, p.status().Text(), "verify, because the code changed after Verify")
	p.passes(Verify)
	p.refuses(Review, "has changed since")
	p.fill(reviewFile, cleanReview+"Looked again.\n")
	p.passes(Review)
}

func TestADroppedCommandReopensFrameAndIsOnRecord(t *testing.T) {
	p := start(t, Options{}).reach(Verify)
	p.fill(briefFile, briefWith("sh -n lib.sh", "true"))
	p.passes(Frame)
	assert.Contains(t, p.reach(Complete).artifact(resultFile), "after Frame: `sh -n lib.sh`")
}

func TestAFlakyTestNeedsEnoughCleanRuns(t *testing.T) {
	p := start(t, Options{})
	flaky := func(n int) string { // fails in every n-th run
		return fmt.Sprintf("echo >> %[1]s/count; test $(($(wc -l < %[1]s/count) %% %[2]d)) != 0", t.TempDir(), n)
	}
	p.put("tests/sum.sh", flaky(4))
	p.fill(briefFile, briefWith(reproLine, "sh tests/sum.sh"))
	p.passes(Frame)
	assert.Contains(t, p.artifact(analysisFile), "intermittent")
	p.reach(Fix).put("tests/sum.sh", flaky(15))
	p.refuses(Fix, "still fails, in run 15 of 39")
	p.put("tests/sum.sh", "true")
	p.passes(Fix)
}

func TestAReproMayShowTheBugInItsOutput(t *testing.T) {
	p := start(t, Options{Rigor: Lite})
	p.fill(briefFile, briefWith(reproLine, ". ./lib.sh && sum 2 3", "six", "It prints 6."))
	p.passes(Frame)
	assert.NoFileExists(t, p.reach(Complete).path(reviewFile))
}

func TestTheDiagnosticPath(t *testing.T) {
	p := start(t, Options{Rigor: Lite})
	p.fill(briefFile, briefWith(reproLine, "not yet reproducible", testLine, "deferred -- see Diagnostic Path below"))
	p.passes(Frame)
	p.fill(analysisFile, goodAnalysis)
	p.refuses(Analyze, "needs Containment or Instrumentation\nanalysis.md: the diagnostic path needs a Deferred Test")
	p.fill(analysisFile, goodAnalysis+"## Diagnostic Path\n1. Contain: guard the input.\n2. Defer regression test: replay it once the log has the input.\n")
	p.passes(Analyze)
	p.refuses(Fix, "nothing has changed")
	p.reach(Review).reach(Complete)
	assert.Contains(t, p.artifact(resultFile), "## Follow-ups\n- Write the deferred regression test: replay it once the log has the input.\n")
}

func TestABugThatAlwaysShowsCannotBeDeferred(t *testing.T) {
	p := start(t, Options{})
	p.fill(briefFile, briefWith(testLine, "Deferred."))
	p.passes(Frame)
	p.refuses(Analyze, "cannot be deferred")
}

func TestImportedCommandsWaitForAcceptance(t *testing.T) {
	p := start(t, Options{From: "# Umbrella: sums\n## Root cause\nThe operator.\n## Symptoms this explains\n- #4 Wrong sum\n" +
		"  ## Verification Commands\n## Remediation\n- [ ] **Reproduce:** run `touch ran && false`\n- [ ] **Fix:** add\n- [ ] **Verify:** run `whackamole ledger`\n"})
	assert.Equal(t, []string{"touch ran && false"}, p.refuses(Frame, "not accepted").Status.Unaccepted)
	p.fill(briefFile, strings.NewReplacer("&& false", "&& exit 1", "<what should happen>", "It adds.").Replace(p.artifact(briefFile)))
	unaccepted := p.refuses(Frame, "not accepted").Status.Unaccepted
	assert.NoFileExists(t, filepath.Join(p.Dir, "ran"))
	require.NoError(t, p.run().Accept(t.Context(), unaccepted))
	p.passes(Frame)
	assert.FileExists(t, filepath.Join(p.Dir, "ran"))
}

func TestRegressionTestAsPeopleNameIt(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), nil, 0o600))
	const byName = `go test -count=1 -v -race -run "^TestSum$" ./...`
	for text, want := range map[string]string{
		"TestSum": byName, "`TestSum`": byName, "- `TestSum` in `./sum_test.go` (fails now)": byName, "sum_test.go: TestSum": byName,
		"```go\nfunc TestSum(t *testing.T) {}\n```":     byName,
		"TestSum, which checks that deferred calls run": byName,
		"TestSum: `go test -run TestSum .`":             "go test -run TestSum .",
		"go test -run 'TestSum' ./... (fails now)":      "go test -run 'TestSum' ./...",
		"a test that adds two numbers":                  "sh -n lib.sh",
		"**Deferred** until there is a log":             "",
	} {
		assert.Equal(t, want, parseBrief(briefWith(testLine, text, reproLine, "go test -race ."), "", dir).Test, text)
	}
}

func TestReviewAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string]review{
		"## Verdict\n\n**Clean.**":                                      {hasVerdict: true},
		"### Critical\n- none\n### High\n- x\n\nVerdict: ISSUES FOUND":  {hasVerdict: true},
		"### Critical (must fix)\n- No lock is held\n## Verdict: CLEAN": {hasVerdict: true, critical: []string{"No lock is held"}},
		"## Verdict: CLEAN | ISSUES FOUND":                              {},
		"### Critical\nNone\n\n**Verdict:** CLEAN":                      {hasVerdict: true},
		"## Verdict: CLEAN or ISSUES FOUND":                             {},
		"1. [Critical] It leaks\n2. [Low] A typo":                       {critical: []string{"[Critical] It leaks"}},
		"| Critical | It leaks |":                                       {critical: []string{"| Critical | It leaks |"}},
		"| Critical | High |\n| 0 | 1 |\n\n| Critical | 0 |":            {},
		"## Verdict: not clean":                                         {},
	} {
		assert.Equal(t, want, parseReview(text), text)
	}
}

func FuzzArtifacts(f *testing.F) {
	for _, seed := range []string{goodBrief, goodAnalysis, badReview, goodResult} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		assert.NotContains(t, parseBrief(text, "", ".").commands(), "")
		parseAnalysis(text).missing(true)
		parseReview(text)
		resultMissing(text)
		assert.Contains(t, addMissing(text, "Follow-ups", []string{"a follow-up"}), "follow-up")
	})
}

func TestProseIsNeverRun(t *testing.T) {
	p := start(t, Options{})
	p.fill(briefFile, briefWith("- `sh -n lib.sh`", "- `sh -n lib.sh`\n- test checkout\n- touch base with QA"))
	assert.Len(t, p.refuses(Frame, `"touch base with QA" under Verification Commands could be a command or prose`).Missing, 2)
	p.fill(briefFile, briefWith("- `sh -n lib.sh`", "- `sh -n lib.sh`\n- Touch base with QA"))
	p.passes(Frame)
	p.reach(Review)
	assert.NoFileExists(t, filepath.Join(p.Dir, "QA"))
}

func TestAVariationShowsTheBugAndJudgesTheFix(t *testing.T) {
	p := start(t, Options{Rigor: Lite})
	p.put("tests/sum.sh", `test "$TZ" = Pacific/Kiritimati || exit 0; `+sumTest)
	p.fill(briefFile, briefWith(reproLine, "sh tests/sum.sh"))
	p.passes(Frame)
	p.work(Analyze)
	assert.Contains(t, p.passes(Analyze).Text(), "failed in 5 of 5 runs with TZ=Pacific/Kiritimati")
	p.put("lib.sh", buggy+": fixed\n")
	p.refuses(Fix, "still fails")
	p.put("lib.sh", fixed)
	p.passes(Fix)
}

func TestEachRigorTriesItsVariationsOnce(t *testing.T) {
	for rigor, want := range map[Rigor]int{Lite: 3, Standard: 5} {
		t.Run(string(rigor), func(t *testing.T) {
			p := start(t, Options{Rigor: rigor})
			p.fill(briefFile, briefWith(reproLine, "true"))
			p.passes(Frame)
			assert.Len(t, p.refuses(Analyze, "not reproduced").Observed, 1+want)
			assert.Len(t, p.refuses(Analyze, "not reproduced").Observed, 2)
		})
	}
}

func TestAFixMayTurnAFileIntoAFolderAndBack(t *testing.T) {
	p := start(t, Options{})
	p.Commit(time.Time{}, "more", gittest.Files{"settings": "a\n", "names/first": "b\n"})
	p.reach(Fix)
	require.NoError(t, os.Remove(filepath.Join(p.Dir, "settings")))
	require.NoError(t, os.RemoveAll(filepath.Join(p.Dir, "names")))
	p.Write(gittest.Files{"settings/default": "a\n", "names": "b\n"})
	p.work(Fix)
	p.passes(Fix)
}

func TestAGateQuotesTheBriefWithoutItsSecrets(t *testing.T) {
	p := start(t, Options{})
	p.fill(briefFile, briefWith("- `sh -n lib.sh`", "- `sh -n lib.sh`\n- test login with DB_PASS=hunter2x"))
	assert.NotContains(t, p.refuses(Frame, "could be a command or prose").Missing[0], "hunter2x")
}

func TestTheContractIsNoPartOfTheSectionAboveIt(t *testing.T) {
	b := parseBrief(briefWith("## Regression Contract\n", ""), "", t.TempDir())
	assert.Equal(t, []string{"sh -n lib.sh"}, b.verification)
	b = parseBrief(briefWith("## Regression Contract\n", "## Out of Scope\nSpeed.\n"), "", t.TempDir())
	assert.False(t, b.outOfScope.name("tests/sum.sh"))
	assert.Equal(t, reproLine, b.repro)
}
