package moves

import (
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

var (
	// toleratedList names a list of things that do not fail a test.
	toleratedList = code.AnyWord(`ignored?|ignores|allowed|allowlist|whitelist|tolerated|acceptable|accepted|benign|known|skipped|skip|excluded?|excludes|uninteresting|flaky|filterwarnings|expected (errors|errs|failures)|error (messages|strings|msgs)|transient|ignore\w+`)
	listedError   = code.AnyOf(`(\w(Error|Exception)|\bErr[A-Z]\w+|\bE[A-Z]{3,})"?[,\]]`)
	// noiseFilter lets one kind of leak or warning pass.
	noiseFilter = code.AnyOf(`\bgoleak\.Ignore\w+\(`, `Ignore(Goroutine|Leak|Thread)\w*\(`, `\bstrings\.Contains\(stack,`, `\b(filterwarnings|simplefilter)\("ignore`, `"ignore:[^" ]*[:.]`)
	errorText   = code.AnyOf(`(?i)\b(error|fail(ed|ures?)?|unable|refused|reset|broken|timed out|EOF)\b`)
	// excusing is a name that lets failures pass, or an option that turns a check off.
	excusing = code.AnyOf(
		`(?i)(^|[^@a-z])(set_?|add_?|dangerously)?(allow(ed)?|ignored?|tolerated?|suppress(ed)?|silence|swallow|acceptable|known)_?([a-z]+_?)?(errors?|errs|exceptions?|fail(ures?)?|warnings?|leaks?|filters?)\w*(\.(add|append|extend|push)\w*\(|\(|[:=][^f])`,
		`(?i)expected_?(errors|exceptions|failures|warnings)\w*(\.(add|append|extend|push)\w*)?\(`,
		`[(,{](assert|check|verify|strict|exact|(fail|raise|throw)_?[oO]n)([A-Z_]\w*)?[:=][fF]alse`)
	textEntry = code.AnyOf(`^([rf]+ )?"".?$`)
	// logPattern matches the lines of a log that speak of a failure.
	logPattern = code.AnyOf(`"\.\*.*(?i:error|fail|warn)`)
	// searchesText asks whether a message holds an entry of a list.
	searchesText = code.AnyOf(`^(if[^!]|return\b).*\b([cC]ontains|includes|HasPrefix|startsWith)\(`)
)

// toleratesMore reports whether s is one more entry in a list of accepted failures, or has one.
func (f *file) toleratesMore(s *statement) bool {
	old, list := s.partner, s.parent
	isEntry := s.unmatched() && s.has(textEntry)
	switch {
	case s.hasMore(excusing, old) && !s.is(declares|declaresTest) && !s.has(importing):
		return !f.before.editedNear(s, reach, func(o *statement) bool { return o != old && o.has(excusing) })
	case isEntry && list != nil:
		return list.partner != nil && toleratedList.Names(list.defines()) && len(list.children) > len(list.partner.children)
	case isEntry: // of a list that began above the hunk
		isSearched := errorText.In(s.text) && f.after.anyNear(s, nearby, func(next *statement) bool { return next.at > s.at && next.has(searchesText) && !next.is(checks) })
		return (toleratedList.Names(s.Tokens[0].Line.Scope()) || isSearched || logPattern.In(s.text)) && !f.before.editedNear(s, reach, (*statement).unmatched)
	case old == nil:
		return noiseFilter.In(s.text)
	}
	listsErrors := !s.is(declares|checks) && !s.has(importing) && !s.has(errorBranch) && listedError.Count(old.shape) > 1
	return noiseFilter.Count(s.text) > noiseFilter.Count(old.text) || (toleratedList.Names(s.defines()) || listsErrors) && gainedEntry(old, s)
}

// separator sets entries apart, also the types of Java's catch.
var separator = code.AnyOf(`,`, `\w\|\w`)

// gainedEntry reports whether s is old with more entries in a list.
func gainedEntry(old, s *statement) bool {
	for _, word := range old.vocabulary() {
		isMessage := old.is(checks) && strings.Count(word, " ") > 2 // which may name the entries
		if !s.mentions(word) && !isMessage {
			return false
		}
	}
	return len(s.vocabulary()) > len(old.vocabulary()) && s.hasMore(separator, old)
}
