package form

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCommandsAsPeopleWriteThem(t *testing.T) {
	both := []string{"go vet ./...", "go test ./..."}
	for text, want := range map[string][]string{
		"go vet ./...\ngo test ./...":                                     both,
		"- `go vet ./...`\n* [ ] `go test ./...`: PASS":                   both,
		"1. go vet ./... (must be quiet)\n2) go test ./... should pass":   both,
		"```sh\n# check\ngo vet ./...\n\ngo test \\\n  ./...\n```":        both,
		"- Lint:\n  ```\n  go vet ./...\n  ```\n- Tests: go test ./...":   both,
		"~~~console\n$ go vet ./...\n$ go test ./...\nok  shop 0.1s\n~~~": both,
		"    $ go vet ./...\n    $ go test ./...":                         both,
		"Run `go vet ./...` on `price.go`, then `go test ./...`.":         both,
		"```\ncd web\nnpm test\n```":                                      {"cd web && npm test"},
		"TZ=UTC ./check.sh 'a b'":                                         {"TZ=UTC ./check.sh 'a b'"},
		"`not-installed --check`":                                         {"not-installed --check"},
		"test `sh sum.sh` = 5":                                            {"test `sh sum.sh` = 5"},
		"```\nfor i in 1 2; do\n  make\ndone\n```":                        {"set -e\nfor i in 1 2; do\n  make\ndone"},
		"```\nmake": {"make"},
		"make sure that it works\ngo to the login page\nOpen the app\nreboot\nwhich adds two numbers": nil,
		"<exact commands to prove it>\n```\n<a command>\n```\nPASS":                                   nil,
		"```go\ngo func() {}()\n```": nil,
	} {
		got, _ := Commands(text, true)
		assert.Equal(t, want, got, text)
	}
}

func TestOnlyWhatCannotBeProseIsABareCommand(t *testing.T) {
	for _, line := range []string{
		"make check", "npm run coverage", "bundle exec rspec", "pytest", "go test -run TestA ./...", "./check.sh fast", "sh test.sh TestA",
		"test -f out.txt", "diff a.txt b.txt", "grep -q 'no error' log.txt", "cd web && npm test", `test "$(sh sum.sh)" = 5`, "python3 -m pytest tests/",
		"make test-unit", "git diff --exit-code", "pytest -k login",
	} {
		got, _ := Commands(line, true)
		assert.Equal(t, []string{line}, got)
	}
	for _, line := range []string{
		"test checkout", "touch base with QA", "touch base w/ QA", "test login.html", "test checkout/login flow", "make coffee", "sort results",
		"find out why v1.2 breaks", "echo results > QA", "npm test and read the output", "test sign-in, sign-up", "test build", "go through it -- twice",
		"git history looks clean", "test user's cart & admin's cart", "touch base re: $5 fee",
		"touch v1.2 v1.3", "diff old/new before/after", "test p95 > 200ms", "node 18.x 20.x",
	} {
		got, prose := Commands(line, true)
		assert.Empty(t, got, line)
		assert.Equal(t, line != "go through it -- twice", MayBeCommand(prose[0]), line)
	}
}

func TestField(t *testing.T) {
	for _, text := range []string{
		"### Expected Behavior\n5\n## Other\n6",
		"\ufeffTitle\r\n\r\n## 2. **EXPECTED BEHAVIOUR** (by design):\r\n\r\n5\r\n",
		"## Expected Behavior: 5",
		"##\u00a0Expected\u00a0Behavior\n\x1b[32m5\x1b[0m",
		"## Contract\n- **Expected behavior:** 5\n- **Actual behavior:** 6",
	} {
		assert.Equal(t, "5", strings.TrimSpace(Parse(text).Field("Expected Behavior")), text)
	}
}

func TestPlaceholdersAreEmpty(t *testing.T) {
	for _, text := range []string{
		"<what should happen>", "- <one>\n- `<two>`", "TODO", "### Title\nfix: <short description>", "<!-- later -->", "```\n```",
		`<OR: "deferred -- see below">`, "- Status: CONFIRMED | ELIMINATED | UNTESTED", "- [ ]",
		`\<what should happen\>`, "&lt;what should happen&gt;", "TODO: fill in", "[TBD]", "[describe the fix]", "(to be written)", "{{fix}}",
	} {
		assert.Empty(t, Parse("## Field\n"+text).Field("Field"), text)
	}
	for _, text := range []string{"<nil>", `<a href="x">`, "a < b", "It returns <b>bold</b>.", "TODO: it overflows", "TODO list is lost", "[1, 2]"} {
		assert.NotEmpty(t, Parse("## Field\n"+text).Field("Field"), text)
	}
}

func TestSaysNone(t *testing.T) {
	for _, line := range []string{"None", "none.", "(none)", "_None found._", "N/A", "No critical findings.", "None - the fix is small"} {
		assert.True(t, SaysNone(line), line)
	}
	for _, line := range []string{"No test covers the overflow", "None of the callers check the error", "Nil map is written", "no locking"} {
		assert.False(t, SaysNone(line), line)
	}
}

func TestSlug(t *testing.T) {
	assert.Equal(t, "fix-login-email-validation", Slug("Fix Login Email Validation", "x", 1))
	assert.Equal(t, "etc-cafe-2", Slug("../../etc/Café", "x", 2))
	assert.Equal(t, "x", Slug("修正", "x", 1))
	assert.Equal(t, strings.Repeat("a", 47)+"-12", Slug(strings.Repeat("a", 80), "x", 12))
}

func FuzzForm(f *testing.F) {
	f.Add("# Umbrella: x\n## Root cause\ny\n- [ ] **Reproduce:** `go test`\n```sh\ncd a \\\nmake\n```")
	f.Add("<!--\n## Fix\n1. ~~~\n$ \n~~~")
	f.Fuzz(func(t *testing.T, text string) {
		commands, _ := Commands(ParseSource(text).Reproduction+text, true)
		assert.NotContains(t, commands, "")
		assert.Regexp(t, `^[a-z0-9]+(-[a-z0-9]+)*$`, Slug(text, "x", 1))
		assert.Len(t, Parse("## A\n"+Paragraph(text)+"\n\n## B\n<!-- c -->").Sections, 2)
		// Quoted text can fill no other field.
		assert.Empty(t, Parse("## A\n"+Quote(text)+"\n").Field("Fix"))
	})
}

func TestGoTestCommandKeepsTheBuildFlags(t *testing.T) {
	for _, flags := range []string{"-race -tags db", "-race=false -tags=db"} {
		assert.Equal(t, "go test -count=1 -v "+flags+` -run "^TestA$" ./...`, GoTestCommand([]string{"TestA"}, "go test -short "+flags+" ./cart"))
	}
}
