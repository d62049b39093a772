package worktree

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestChecksAreToldFromWhatTheyCheck(t *testing.T) {
	files := map[string]string{
		"Makefile": "all: check\ncheck: gen\n\tsh scripts/step.sh\ngen:\n\tpython3 tools/gen.py\n" +
			"ship:\n\t./scripts/ship.sh\n",
		"package.json":    `{"scripts": {"test": "npm run test:unit", "test:unit": "node scripts/unit.js", "start": "node app.js"}}`,
		"scripts/step.sh": "test \"$(sh sum.sh)\" = 5 && sh checkout.sh | grep ok\nsh \"$(dirname \"$0\")/deep.sh\"\n", "scripts/deep.sh": "true",
		"scripts/ship.sh": "make all", "scripts/unit.js": "", "tools/gen.py": "", "run.sh": "go test ./...", "verify.py": "", "cmd/check/main.go": "", "check.sh": "sh sum.sh | diff - want.txt", "want.txt": "",
		"sum.sh": "python3 -c 'print(5)'", "checkout.sh": "echo ok", "app.js": "", "app.py": "", "tests/a.sh": ". ./sum.sh",
	}
	for command, want := range map[string]string{
		"make check": "scripts/deep.sh scripts/step.sh tools/gen.py", "make": "scripts/deep.sh scripts/step.sh tools/gen.py",
		"npm test": "scripts/unit.js", "./run.sh": "run.sh", "python3 verify.py": "verify.py",
		"go run ./cmd/check": "cmd/check/main.go", "sh check.sh": "check.sh want.txt",
		"python3 app.py": "", "sh checkout.sh": "", "sh tests/a.sh": "", "sh -n sum.sh": "",
	} {
		checks := Checks([]string{command}, slices.Collect(maps.Keys(files)), func(name string) string { return files[name] })
		assert.ElementsMatch(t, strings.Fields("Makefile package.json "+want), slices.Collect(maps.Keys(checks)), command)
	}
}

func TestWhatACheckIncludesOrSourcesIsACheck(t *testing.T) {
	files := map[string]string{
		"Makefile": "include vars.inc\n-include $(ROOT)/mk/*.inc\ncheck: more\n\t$(RUN) scripts/check.sh\n",
		"vars.inc": "include vars.inc ./deep.inc\nRUN=sh", "deep.inc": "", "mk/a.inc": "more:\n\tsh scripts/more.sh\n", "scripts/more.sh": "", "other.inc": "",
		"scripts/check.sh": ". \"$(dirname \"$0\")/env.sh\"\nfor t in tests/*; do $SH $t; done", "scripts/env.sh": "SH=sh",
		"tests/a.sh":        ". ./lib.sh; . scripts/sum.sh; source scripts/common.sh; [ $(add 2 2) = 4 ] || fail wrong",
		"scripts/common.sh": "fail(){ exit 1; }", "lib.sh": "die() { exit 1; }\nadd() { :; }", "scripts/sum.sh": "sum() { :; }",
	}
	checks := Checks([]string{"make check"}, slices.Collect(maps.Keys(files)), func(name string) string { return files[name] })
	assert.ElementsMatch(t, strings.Fields("Makefile vars.inc deep.inc mk/a.inc scripts/more.sh scripts/check.sh scripts/env.sh scripts/common.sh"), slices.Collect(maps.Keys(checks)))
}

func TestChecksThatNoCommandNames(t *testing.T) {
	files := map[string]string{
		"Makefile": "steps:\n\tfor f in ci.d/*.sh; do sh $$f; done\nsub:\n\t$(MAKE) -C qa\npy:\n\tpython3 tools/check_ship.py\n" +
			"out:\n\t./sum.sh | diff -u sum.txt -\nsyntax:\n\tfor f in lib/*.sh; do sh -n $$f; done\n",
		"ci.d/10-unit.sh": "go test ./...", "qa/Makefile": "all:\n\tsh unit.sh\n", "qa/unit.sh": "", ".npmrc": "", "lib/add.sh": "add() { :; }",
		"tools/check_ship.py": "import judge, ship\nrun('tools/all.sh')", "tools/judge.py": "", "tools/all.sh": "", "tools/ship.py": "", "sum.sh": "", "sum.txt": "",
	}
	for command, want := range map[string]string{
		"make steps": "", "make sub": "qa/unit.sh", "make py": "tools/check_ship.py tools/judge.py tools/all.sh", "make out": "sum.txt", "make syntax": "",
	} {
		checks := Checks([]string{command}, slices.Sorted(maps.Keys(files)), func(name string) string { return files[name] })
		assert.ElementsMatch(t, strings.Fields("Makefile qa/Makefile .npmrc ci.d/10-unit.sh "+want), slices.Collect(maps.Keys(checks)), command)
	}
}

func TestTestsAreKnownByEachLanguagesNames(t *testing.T) {
	for _, name := range strings.Fields("Shop.Tests/Cart.cs Tests/Cart.swift src/androidTest/A.kt integration_test/a.dart t/01.t cypress/a.js a.cy.ts CartIT.java") {
		assert.True(t, IsTest(name), name)
	}
	for _, name := range strings.Fields("latest/a.go contests/a.py features/cart.ts GIT.java") {
		assert.False(t, IsTest(name), name)
	}
}

func TestAnEditedAssertionIsToldFromAnEditedProduct(t *testing.T) {
	const (
		rust   = "fn add() { a * b }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { assert_eq!(add(), 5); }\n}\n"
		python = "def add():\n    \"\"\"\n    >>> add()\n    5\n    \"\"\"\n    return a * b\n"
		script = "x = a * b\nassert x == 5\n"
	)
	for _, before := range []string{rust, python, script} {
		edit := func(pairs ...string) [2]bool {
			edits, only := EditsAssertions(before, strings.NewReplacer(pairs...).Replace(before))
			return [2]bool{edits, only}
		}
		assert.Equal(t, [][2]bool{{true, true}, {true, false}, {}}, [][2]bool{edit("5", "6"), edit("5", "6", "*", "+"), edit("*", "+")}, before)
	}
}
