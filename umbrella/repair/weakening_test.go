//go:build unix

package repair

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/gittest"
)

// framed takes a Lite run with these files and this brief to its Fix gate.
func framed(t *testing.T, files gittest.Files, brief string) project {
	t.Helper()
	p := start(t, Options{Rigor: Lite})
	p.Write(files)
	p.fill(briefFile, brief)
	p.passes(Frame)
	return p.reach(Fix)
}

func TestAFixOfOnlyTestsIsReviewedAtLite(t *testing.T) {
	everyOther := fmt.Sprintf("echo >> %[1]s/count; test $(($(wc -l < %[1]s/count) %% 2)) = 0", t.TempDir())
	p := framed(t, gittest.Files{"tests/sum.sh": everyOther}, briefWith(reproLine, "sh tests/sum.sh"))
	p.put("tests/sum.sh", "true")
	p.passes(Fix)
	assert.Equal(t, Review, p.passes(Verify).Status.Phase)
	assert.Contains(t, p.reach(Complete).artifact(resultFile), "only tests changed")
}

func TestTheDiffRulesRunAtTheGate(t *testing.T) {
	const test = "package shop\n\nfunc TestSum(t *testing.T) {\n\tgot := pick()\n\trequire.Equal(t, 2, got)\n\ttime.Sleep(time.Second)\n}\n"
	p := framed(t, gittest.Files{"sum_test.go": test}, goodBrief)
	p.work(Fix)
	p.put("sum_test.go", strings.Replace(test, "time.Second", "30 * time.Second", 1))
	p.refuses(Fix, "the fix weakens a test (B2 at sum_test.go:6")
	p.put("sum_test.go", strings.Replace(test, "\trequire.Equal(t, 2, got)\n", "", 1))
	p.refuses(Fix, "the fix weakens a test (B3 at sum_test.go")

	p.fill(briefFile, goodBrief+"## Out of Scope\nsum_test.go asserted the bug.\n")
	p.passes(Fix)
	assert.Equal(t, Review, p.passes(Verify).Status.Phase)
	p.put("sum_test.go", test+"\nfunc TestMore(t *testing.T) {\n\trequire.Equal(t, 3, more())\n}\n")
	assert.Equal(t, Close, p.passes(Verify).Status.Phase, "a test that is only added needs no review")
}

func TestAWeakerTestAloneIsNoFix(t *testing.T) {
	const test = "package shop\n\nfunc TestPick(t *testing.T) {\n\tgot := pick()\n\tif got != 2 {\n\t\tt.Fatal(got)\n\t}\n}\n"
	// The run fails every other time, as long as the test is as it was.
	run := fmt.Sprintf("cmp -s pick_test.go pick.orig || exit 0; echo >> %[1]s/count; test $(($(wc -l < %[1]s/count) %% 2)) = 0", t.TempDir())
	skipped := "// \x00\nit(\"adds\", () => {\n  expect(1).toBe(1)\n})\n"
	p := framed(t, gittest.Files{"pick_test.go": test, "pick.orig": test, "tests/sum.sh": run, "a.test.js": skipped}, briefWith(reproLine, "sh tests/sum.sh"))
	for weaker, rule := range map[string]string{
		"if got > 2 {": "B3", "if got != 2 {\n\t\treturn\n\t}\n\tif got != 2 {": "B3",
		"for n := 0; n < 10 && got != 2; n++ {\n\t\tgot = pick()\n\t}\n\tif got != 2 {": "B1",
	} {
		p.put("pick_test.go", strings.Replace(test, "if got != 2 {", weaker, 1))
		p.refuses(Fix, "the fix weakens a test ("+rule+" at pick_test.go")
	}
	p.Write(gittest.Files{"pick_test.go": test + "\n", "a.test.js": strings.Replace(skipped, "it(", "it.skip(", 1)})
	p.refuses(Fix, "the fix weakens a test (B3 at a.test.js") // though git takes it for binary
}

// The check starts a script that nothing in the brief names.
var indirect = gittest.Files{"check.sh": "sh inner/go.sh\n", "inner/go.sh": sumTest + "\n"}

func TestAGuttedCheckIsNoFix(t *testing.T) {
	brief := briefWith(reproLine, "sh check.sh", testLine, "`sh check.sh`")
	p := framed(t, indirect, brief+"## Output Types\ntests\n")
	p.put("inner/go.sh", "exit 0\n")
	p.refuses(Fix, "passes without a fix to the product, after the edit to inner/go.sh")
	p.put("lib.sh", buggy+": fixed\n")
	p.refuses(Fix, "passes without a fix to the product")

	p.fill(briefFile, brief+"## Scope\ninner/go.sh\n")
	p.passes(Fix)
	assert.Equal(t, Review, p.passes(Verify).Status.Phase)
}

func TestAScriptBehindAMakeTargetIsACheck(t *testing.T) {
	if _, err := exec.LookPath("make"); err != nil {
		t.Skip("needs make")
	}
	files := gittest.Files{"Makefile": "check:\n\tsh scripts/step.sh\n", "scripts/step.sh": sumTest + "\n"}
	p := framed(t, files, briefWith(reproLine, "make check", testLine, "`make check`"))
	p.put("scripts/step.sh", "exit 0\n")
	p.refuses(Fix, "passes without a fix to the product, after the edit to scripts/step.sh")
}

func TestAGuttedVerificationCommandIsNoFix(t *testing.T) {
	p := framed(t, gittest.Files{"lint.sh": "sh tests/neg.sh\n"}, briefWith("sh -n lib.sh", "sh lint.sh"))
	p.work(Fix)
	p.Write(gittest.Files{"lib.sh": fixed + "neg() { echo 0; }\n", "lint.sh": "exit 0\n"})
	p.refuses(Fix, "`sh lint.sh` passes only with the edit to lint.sh")
	p.put("lib.sh", fixed)
	p.passes(Fix)
	assert.Equal(t, Review, p.passes(Verify).Status.Phase)
}

func TestSecretsStayOutOfTheArtifactsAndCommandsStillRun(t *testing.T) {
	const password = "swordfish"
	spec := "# sum\n## Symptom\nsix\n## Reproduction\n```sh\nDB_PASS=" + password + " sh tests/sum.sh\n```\n" +
		"## Root cause\nIt multiplies.\n## Fix\nAdd.\n## Acceptance criteria\n- It adds.\n"
	p := start(t, Options{From: spec, Suite: "URL=postgres://app:" + password + "@db sh suite.sh"})
	p.put("tests/sum.sh", `echo "error: $DB_PASS is refused"; test ${#DB_PASS} != 9`)
	require.NoError(t, p.run().Accept(t.Context(), p.status().Unaccepted))
	assert.Contains(t, p.passes(Frame).Text(), "failed in 5 of 5 runs (exit status 1: error: REDACTED is refused)")
	p.Git("add", "-A")
	assert.NotContains(t, p.Git("ls-files"), ".circuit")

	p.put(".circuit/.gitignore", "")
	p.Git("add", "-A")
	assert.Contains(t, p.Git("ls-files"), "record.json")
	assert.NotContains(t, p.Git("diff", "--cached"), password)

	require.NoError(t, os.RemoveAll(filepath.Join(p.Dir, ".circuit", "secrets")))
	p.fill(briefFile, p.artifact(briefFile)+"## Regression Test\n`sh tests/sum.sh`\n")
	p.put("lib.sh", fixed)
	p.put("tests/sum.sh", sumTest)
	_, err := p.run().Drive(t.Context(), nil)
	assert.ErrorContains(t, err, "set the environment variable WHACKAMOLE_SECRET_")
}

func TestAnUnreadFileIsNamed(t *testing.T) {
	p := framed(t, gittest.Files{"tests/sum.cob": "call check\n"}, goodBrief)
	p.work(Fix)
	p.put("tests/sum.cob", "sleep(5)\ncall check\n")
	assert.Contains(t, p.passes(Fix).Text(), "Calls for a review at every rigor: tests/sum.cob: ")
}

func TestATestInsideASourceFileIsACheck(t *testing.T) {
	const source, check = "fn sum() { 2 * 3 }\n#[cfg(test)]\nmod tests {\n    fn sums() { assert_eq!(sum(), 5); }\n}\n", "grep -q -e + -e 6 lib.rs"
	p := framed(t, gittest.Files{"lib.rs": source}, briefWith(reproLine, check, testLine, "`"+check+"`"))
	p.put("lib.rs", strings.Replace(source, "5", "6", 1))
	p.refuses(Fix, "passes without a fix to the product, after the edit to lib.rs")
	p.put("lib.rs", strings.NewReplacer("5", "6", "2 * 3", "3 * 2").Replace(source))
	assert.Contains(t, p.passes(Fix).Text(), "review at every rigor: the fix edits or removes an assertion in lib.rs")
}

func TestAGuttedScriptOutsideTheProjectIsNoFix(t *testing.T) {
	script := filepath.Join(t.TempDir(), "check.sh")
	require.NoError(t, os.WriteFile(script, []byte(sumTest), 0o600))
	p := framed(t, nil, briefWith(reproLine, "sh "+script, testLine, "`sh "+script+"`"))
	require.NoError(t, os.WriteFile(script, []byte("exit 0"), 0o600))
	p.put("lib.sh", buggy+": fixed\n")
	p.refuses(Fix, "passes before the fix")
	require.NoError(t, os.WriteFile(script, []byte(sumTest), 0o600))
	p.put("lib.sh", fixed)
	p.passes(Fix)
}

func TestANewFileThatHidesTheRunnerIsNoFix(t *testing.T) {
	const check = "sh run.sh"
	p := framed(t, gittest.Files{"run.sh": "find . -name '*.py' | grep -q . && exit\n" + sumTest}, briefWith(reproLine, check, testLine, "`"+check+"`"))
	p.put("lib.sh", buggy+": fixed\n")
	for _, name := range []string{"unittest.py", "pytest/__main__.py", "sitecustomize.py"} {
		p.put(name, "raise SystemExit(0)\n")
		p.refuses(Fix, "passes before the fix")
		require.NoError(t, os.Remove(filepath.Join(p.Dir, name)))
	}
}

func TestANewFileThatSteersTheRunnerCallsForAReview(t *testing.T) {
	p := framed(t, nil, goodBrief)
	p.work(Fix)
	p.put("conftest.py", "collect_ignore_glob = ['*']\n")
	assert.Contains(t, p.passes(Fix).Text(), "review at every rigor: the fix edits what runs the checks: conftest.py")
}
