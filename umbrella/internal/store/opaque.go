package store

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

var (
	// argument matches an argument or a setting's value, apart from what a shell puts around it.
	argument = lazy.Regexp("[^\\s'\"`=;&|<>(){}]+")
	// notTyped matches a path, a variable or a flag. The file of a regression test may not exist yet.
	notTyped = lazy.Regexp(`^(?:[.~]{0,2}/[^/]|\$[A-Z_a-z]|--|[A-Z]:\\|[\w-]+(?:/[\w.-]+)*\.(?:go|py|rb|rs|sh|php|exs|bats|[cm]?[jt]sx?)(?:$|:))`)
	piece    = lazy.Regexp(`[[:alnum:]+/]{32,}|[\w!@#$+-]+`) // a slash may be part of base64
	unbroken = lazy.Regexp(`[[:alnum:]][[:alnum:]!@#$+]{5,}[[:alnum:]]`)
	// mixed matches letters beside digits, or a case that changes too often for words.
	mixed    = lazy.Regexp(`[[:alpha:]].*\d|\d.*[[:alpha:]]{3}|(?:[a-z]{1,2}[A-Z]+){4}`)
	testName = lazy.Regexp(`^(?:[Tt]est|Benchmark|Example|Fuzz)[A-Z_]|\w(?:Tests?|Spec|_test|_spec)(?:$|#)|^(?i:issue|bug|regression)\d+(?:$|[_$-])`)
)

// opaqueParts returns what in a word is spelled as passwords and keys are, and as words are not.
func opaqueParts(word string) []string {
	if testName().MatchString(word) {
		return nil
	}
	return slices.DeleteFunc(unbroken().FindAllString(word, -1), func(part string) bool { return !mixed().MatchString(part) })
}

// KeepOpaque keeps the secrets of a command line, and the words that nothing marks but that are
// spelled like one and are not public. From then on they are concealed in all that is stored.
func (v *Vault) KeepOpaque(line string, isPublic func(word string) bool) {
	for _, arg := range argument().FindAllString(strings.ReplaceAll(v.Conceal(line), `'\''`, "'"), -1) {
		if notTyped().MatchString(arg) {
			continue
		}
		for _, word := range piece().FindAllString(arg, -1) {
			if len(slices.DeleteFunc(opaqueParts(word), isPublic)) > 0 {
				v.keep(word)
			}
		}
	}
}
