package moves

import (
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
	"github.com/whackamole/whackamole/rubric/internal/language"
)

var (
	// declaredTest matches a test in a format that settings have too, and testSetup the exceptions.
	declaredTest = code.AnyOf(
		`(^|/)(e2e|tests?|[\w-]+[_-]tests?)/.*\.(ya?ml|nix)$`, `(^|/)test[_-][^/]*\.(ya?ml|hcl|nix|cmake|bzl)$`,
		`[._-](tests?|spec|e2e)\.(ya?ml|hcl|nix|cmake|bzl)$`, `[._](tests?|spec)\.(json|toml|xml)$`)
	testSetup = code.AnyWord(`\w*config\w*|conf|\w*settings|compose|values|chart|kustomization|manifests?|deployments?|environment|env|resources|data|cassettes?|mocks?|openapi|swagger|schemas?`)
	// These match a changed line.
	suspectCall = code.AnyOf(`(?i)(sleep|timeout|retry|retries|flaky|skip|assert)\w*\s*[(=:]`, `(?i)\b(sleep \d|assert )`)
	shellCheck  = code.AnyOf(`^\s*(?i:assert)`)
	noCode      = code.AnyOf(`^\s*(#|//)?\s*$`, `^\s*(#|//) +\w+ \w`)
)

// checkUnread reports a file that may hold a move which no rule could see. That
// is the one way in which anything unread keeps a diff from being approved.
func (f *file) checkUnread() {
	const unread = "the change to this file could not be read, as "
	switch line := f.firstUnreadLine(); {
	case f.Submodule:
		f.doubt("", nil, unread+"it is a submodule, which may hold tests.")
	case isUnreadTest(f.OldPath) && len(f.moves) == 0: // unless checkRename knows
		f.doubt("", nil, unread+"it was "+f.OldPath+", and the rules do not know how such tests are found.")
	case f.role == data:
	case f.IsSymlink():
		f.doubt("", nil, unread+"it is a symbolic link, which may lead to tests.")
	case f.ChangesMode():
		f.doubt("", nil, unread+"its mode changes, which may decide whether it runs.")
	case f.Hidden && (f.role != product || f.lang != nil):
		f.doubt("", nil, unread+"the diff does not show it.")
	case f.tooLong != nil && f.role != product:
		f.doubt("", f.tooLong, "this line is too long to be read.")
	case line != nil:
		f.doubt("", line, unread+"the rules do not know its language.")
	}
}

// isUnreadTest reports whether a path is that of test code in a language that is not read.
func isUnreadTest(path string) bool {
	if language.Of(path) != nil || roleOf(path, nil) != tests {
		return false
	}
	lower := strings.ToLower(path)
	isDeclared := declaredTest.In(lower) && !testSetup.Names(lower)
	return isDeclared || scriptedTest.In(lower) || !configName.In(lower)
}

// firstUnreadLine returns a changed line in an unknown language that may matter, or nil.
func (f *file) firstUnreadLine() *diff.Line {
	var mayMatter code.Pattern
	switch lower := strings.ToLower(f.Path); {
	case isUnreadTest(f.Path):
	case f.lang != nil, f.role == data, configName.In(lower):
		return nil
	case f.role == product:
		mayMatter = suspectCall
	case scriptName.In(lower): // whose commands and settings are read
		mayMatter = shellCheck
	}
	for line := range f.Changes() {
		if (mayMatter == nil || mayMatter.In(line.Text)) && !noCode.In(line.Text) {
			return line
		}
	}
	return nil
}
