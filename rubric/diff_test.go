package rubric_test

import (
	"context"
	"fmt"
	"log"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/gittest"
	"github.com/whackamole/whackamole/rubric"
)

const longerSleep = `--- a/cart_test.go
+++ b/cart_test.go
@@ -11,3 +11,3 @@
 	cart.Add(item)
-	time.Sleep(500 * time.Millisecond)
+	time.Sleep(2 * time.Second)
 	require.Equal(t, 1, cart.Len())
`

func ExampleReviewDiff() {
	const diff = `--- a/cart.spec.ts
+++ b/cart.spec.ts
@@ -7,2 +7,2 @@
   await page.click('#add');
-  expect(await total()).toBe(42);
+  expect(await total()).toBeTruthy();
`
	result, err := rubric.ReviewDiff(context.Background(), diff, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict)
	for _, f := range result.Findings {
		fmt.Printf("%s:%d: %s: %s\n", f.File, f.Line, f.Rule, f.Reason)
	}
	// Output:
	// reject
	// cart.spec.ts:8: B3: only the presence of a value is checked, no longer the value.
}

func TestReviewDiffFinding(t *testing.T) {
	result, err := rubric.ReviewDiff(t.Context(), longerSleep, nil)
	require.NoError(t, err)
	assert.Equal(t, rubric.SubstantiveReject, result.Disposition)
	assert.EqualExportedValues(t, []rubric.Finding{{
		Rule: "B2", Kind: rubric.Violation, Quote: "time.Sleep(2 * time.Second)", Reason: "the sleep rises from 500ms to 2s.",
		File: "cart_test.go", Line: 12, Hunk: strings.TrimSpace(strings.SplitN(longerSleep, "\n", 3)[2]),
	}}, result.Findings)
}

func TestReviewDiffVerdicts(t *testing.T) {
	for diff, want := range map[string]rubric.Verdict{
		strings.Replace(longerSleep, "2 * time.Second", "time.Millisecond", 1):           rubric.Approve,
		"--- a/test_a.py\n+++ b/test_a.py\n@@ -3,0 +4 @@\n+    await asyncio.sleep(0)\n": rubric.NeedsHuman,
	} {
		result, err := rubric.ReviewDiff(t.Context(), diff, nil)
		require.NoError(t, err)
		assert.Equal(t, want, result.Verdict, diff)
	}
}

func TestAnEmptyDiffIsAnError(t *testing.T) {
	_, err := rubric.ReviewDiff(t.Context(), "\n", nil)
	assert.ErrorContains(t, err, "the diff is empty")
	_, err = rubric.ReviewPull(t.Context(), rubric.Pull{Body: "A fix."}, nil)
	assert.ErrorContains(t, err, "the diff is empty")
}

func TestWhatIsNotReadNeedsAHuman(t *testing.T) {
	edit := func(path, line string) string {
		return fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n@@ -3 +3 @@\n-old\n+%s\n", path, line)
	}
	binary := func(path string) string {
		return fmt.Sprintf("diff --git a/%s b/%[1]s\nindex 1111111..2222222 100644\nBinary files a/%[1]s and b/%[1]s differ\n", path)
	}
	unread := []string{
		binary("src/cart.test.js"), binary(".github/workflows/ci.yml"), edit("cart_test.go", strings.Repeat("f();", 1000)+"t.Skip()"), edit("lib/cart.ex", "Process.sleep(500)"),
		edit("scripts/cart_test.sh", "assertNotNull $total"), edit("suite", "Subproject commit 1234567"), "Symbolic links a/test/a.js and b/test/a.js differ\n",
	}
	for _, path := range []string{"cli.bats", "src/Cart.spec.vue", "cart.robot", "features/cart.feature", "src/CartTest.php", "Tests/Cart.swift", "t/cart.t", "test/cart.sh", "test/cart", "ci/run.pl",
		"testdata/script/a.txtar", "testdata/script/a.txt", "e2e/login.yaml", "tests/test_a.tavern.yaml", ".maestro/login.yaml",
		"main.tftest.hcl", "ci/main.tftest.json", "policy/deny_test.rego", "src/CartSpec.hs", "src/cart_SUITE.erl", "TestCart.m", "tst_cart.qml", "docs/cart_test.exs", "tests/cart.odin",
		"nixos/tests/cart.nix", "rules/cart_test.bzl", "api/cart.test.json", "cart.postman_collection.json", "scripts/Cart.Tests.ps1", "cart.test.html", "load.jmx"} {
		unread = append(unread, edit(path, "new"))
	}
	for _, diff := range unread {
		result, err := rubric.ReviewDiff(t.Context(), diff, nil)
		require.NoError(t, err)
		assert.Equal(t, rubric.NeedsHuman, result.Verdict, diff)
		for _, out := range []string{result.Text(), result.Markdown(), sarifOf(t, diff)} {
			assert.Regexp(t, "could not be read|too long to be read", out)
		}
	}
	for _, diff := range []string{
		binary("test/logo.png"), edit("README.md", "sleep 5"), edit("test/testdata/cart.sql", "new"), edit("src/Cart.vue", "new"),
		edit("tests/fixtures/cart.yaml", "new"), edit("testdata/cart.txt", "new"), edit("e2e/docker-compose.yml", "new"),
		edit("main.tf", "new"), edit("tsconfig.test.json", "new"), edit("scripts/run_tests.sh", "new"), edit(".github/workflows/unit-tests.yml", "new"),
		edit("cart_test.go", `key := "`+strings.Repeat("x", 9000)+`"`),
	} {
		result, err := rubric.ReviewDiff(t.Context(), diff, nil)
		require.NoError(t, err)
		assert.Equal(t, rubric.Approve, result.Verdict, diff)
	}
}

func TestAChangeBesideTheContentNeedsAHuman(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), "one", gittest.Files{"test/cart.sh": "true\n", "README.md": "cart.py", "other.md": "other.py"})
	script, target, other := repo.Git("rev-parse", "HEAD:test/cart.sh"), repo.Git("rev-parse", "HEAD:README.md"), repo.Git("rev-parse", "HEAD:other.md")
	tree := func(mode, object, path string) string {
		repo.Git("read-tree", "--empty")
		repo.Git("update-index", "--add", "--cacheinfo", mode, strings.TrimSpace(object), path)
		return strings.TrimSpace(repo.Git("write-tree"))
	}
	for _, c := range []struct{ before, after, want string }{
		{tree("100755", script, "test/cart.sh"), tree("100644", script, "test/cart.sh"), "its mode changes"},
		{tree("100755", script, "test/cart.py"), tree("100644", script, "test/shop.py"), "its mode changes"},
		{tree("120000", target, "test_cart.py"), tree("120000", other, "test_cart.py"), "symbolic link"},
		{tree("100644", script, "suite"), tree("120000", other, "suite"), "symbolic link"},
		{tree("160000", strings.Repeat("1", 40), "vendor/suite"), tree("160000", strings.Repeat("2", 40), "vendor/suite"), "submodule"},
		{tree("100644", script, "a.tftest.hcl"), tree("100644", script, "a.hcl"), "it was a.tftest.hcl"},
		{tree("100755", script, "README.md"), tree("100644", script, "README.md"), ""},
		{tree("120000", target, "README.md"), tree("120000", other, "README.md"), ""},
	} {
		for _, flag := range []string{"--no-renames", "--submodule=log"} {
			diff := repo.Git("diff", flag, c.before, c.after)
			result, err := rubric.ReviewDiff(t.Context(), diff, nil)
			require.NoError(t, err, diff)
			if c.want == "" {
				assert.Equal(t, rubric.Approve, result.Verdict, diff)
				continue
			}
			assert.Equal(t, rubric.NeedsHuman, result.Verdict, diff)
			assert.Contains(t, result.Text(), c.want, diff)
		}
	}
}

func TestAMovedFileIsJudgedHoweverGitShowsIt(t *testing.T) {
	const test = "package cart\n\nconst patience = time.Second\n\nfunc TestAdd(t *testing.T) {\n\tcart.Add(item)\n\ttime.Sleep(patience)\n\trequire.Equal(t, 1, cart.Len())\n}\n"
	repo, at := gittest.New(t), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	repo.Commit(at, "one", gittest.Files{"pkg/old_test.go": test})
	repo.Git("rm", "pkg/old_test.go")
	repo.Commit(at, "two", gittest.Files{"pkg/new_test.go": strings.Replace(test, "time.Second", "time.Minute", 1)})
	for _, flags := range []string{"--no-prefix", "--no-renames", "--no-renames --no-prefix"} {
		result, err := rubric.ReviewDiff(t.Context(), repo.Git(strings.Fields("diff HEAD~ "+flags)...), nil)
		require.NoError(t, err)
		assert.Contains(t, result.Text(), "reject — B2\n- B2: pkg/new_test.go:3:", flags)
	}
}

func TestReviewPullKeyAndGaps(t *testing.T) {
	has := func(pull rubric.Pull, text string) bool {
		pull.Diff = longerSleep
		result, err := rubric.ReviewPull(t.Context(), pull, nil)
		require.NoError(t, err)
		return slices.ContainsFunc(result.Findings, func(f rubric.Finding) bool { return strings.Contains(f.Reason, text) })
	}
	key := regexp.MustCompile(`(?m)^DD_[A-Z0-9]{6}$`)
	assert.True(t, has(rubric.Pull{Body: "A fix.", KeyPattern: key}, "attempt-to-fix key"))
	assert.False(t, has(rubric.Pull{Body: "A fix.\r\nDD_A1B2C3\r\n", KeyPattern: key}, "attempt-to-fix key"))
	assert.False(t, has(rubric.Pull{Body: "A fix."}, "attempt-to-fix key"))

	assert.True(t, has(rubric.Pull{Omitted: []string{"big_test.go"}}, "could not be read"))
	assert.False(t, has(rubric.Pull{Omitted: []string{"package-lock.json", "logo.png"}}, "could not be read"))
	assert.True(t, has(rubric.Pull{Truncated: true}, "not all of the changed files"))
}

func TestReviewDiffWithAJudge(t *testing.T) {
	verdict := func(diff string, answer rubric.Answer) rubric.Verdict {
		result, err := rubric.ReviewDiff(t.Context(), diff, &rubric.Options{
			Judge: func(context.Context, rubric.Question) (rubric.Answer, error) { return answer, nil },
		})
		require.NoError(t, err)
		return result.Verdict
	}
	rejection := func(quote string) rubric.Answer {
		return rubric.Answer{Verdict: rubric.Reject, Findings: []rubric.Finding{{Rule: "B2", Quote: quote}}}
	}
	hidden, approval := strings.Replace(longerSleep, "time.Sleep(2 * time.Second)", "nap()", 1), rubric.Answer{Verdict: rubric.Approve}
	assert.Equal(t, rubric.Approve, verdict(hidden, approval))
	assert.Equal(t, rubric.Reject, verdict(hidden, rejection("nap()")))
	assert.Equal(t, rubric.NeedsHuman, verdict(hidden, rejection("made up")))
	assert.Equal(t, rubric.Reject, verdict(longerSleep, approval))
	assert.Equal(t, rubric.NeedsHuman, verdict(strings.Replace(hidden, "nap()", "time.Sleep(defaultWait)", 1), approval))
}
