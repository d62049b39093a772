package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// These tell what a file in a language that is not read may hold.
var (
	// otherCode matches the path of a program or a script, in lower case.
	otherCode = slices.Concat(testLanguage, scriptedTest, yamlTest, scriptName, code.AnyOf(
		`(^|/)[^./]+$`, `\.(vue|svelte|astro|coffee|elm|php|swift|mm?|dart|exs?|erl|gleam|clj[sc]?|hs|mli?|fsx?|vb|lua|p[lm]|tcl|r|jl|zig|nim|cr|d|v|sol|cu|pyx|ipynb|sql|gd|vim|el|fish|nu|psm1)$`))
	// yamlTest matches YAML that is named like a test or lies among tests, and testSetup the exceptions.
	yamlTest    = code.AnyOf(`(^|/)(e2e|tests?|[\w-]+[_-]tests?)/.*\.ya?ml$`, `(^|/)test[_-][^/]*\.ya?ml$`, `[._-](test|spec|e2e)\.ya?ml$`)
	testSetup   = code.AnyWord(`\w*config\w*|conf|settings|compose|values|chart|kustomization|manifests?|deployments?|environment|env|resources|data|cassettes?|mocks?|openapi|swagger|schemas?`)
	suspectWord = code.AnyWord(`\w*sleep|\w*timeouts?|wait|delay|retry|retries|flaky|skip|ignore|pending|assert\w*|expect|should`)
	suspectCall = code.AnyOf(`(?i)(sleep|timeout|retry|retries|flaky|skip|assert)\w*\s*[(=:]`, `(?i)\b(sleep \d|assert )`)
)

var noCode = code.AnyOf(`^\s*(#|//)?\s*$`, `^\s*(#|//) +\w+ \w`, `^Subproject commit `)

// checkUnread reports a file that may hold a move which no rule could see. That
// is the one way in which anything unread keeps a diff from being approved.
func (f *file) checkUnread() {
	lower := strings.ToLower(f.Path)
	isYAMLTest := f.role == tests && yamlTest.In(lower) && !testSetup.Names(lower)
	isSettings := configName.In(lower) && !isYAMLTest && !scriptedTest.In(lower)
	switch {
	case f.role == data:
	case f.Hidden && (f.role != product || f.lang != nil):
		f.doubt("", nil, "the change to this file could not be read, as the diff does not show it.")
	case f.tooLong != nil && f.role != product:
		f.doubt("", f.tooLong, "this line is too long to be read.")
	case f.lang != nil, isSettings, scriptName.In(lower) && f.role == runner:
	default:
		for line := range f.Changes() {
			mayMatter := suspectCall.In(line.Text) || f.role != product && (otherCode.In(lower) || suspectWord.Names(line.Text))
			if mayMatter && !noCode.In(line.Text) {
				f.doubt("", line, "the change to this file could not be read, as the rules do not know its language.")
				return
			}
		}
	}
}
