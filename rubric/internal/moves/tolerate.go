package moves

import (
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

var (
	// toleratedList names a list of things that do not fail a test.
	toleratedList = code.AnyWord(`ignored?|ignores|allowed|allowlist|whitelist|tolerated|acceptable|accepted|benign|known|skipped|skip|excluded?|excludes|uninteresting|flaky|filterwarnings|expected (errors|errs|failures)|error (messages|strings|msgs)|transient|ignore\w+`)
	listedError   = code.AnyOf(`(\w(Error|Exception)|\bErr[A-Z]\w+|\bE[A-Z]{3,})"?[,\]]`)
	leakFilter    = code.AnyOf(`\bgoleak\.Ignore\w+\(`, `Ignore(Goroutine|Leak|Thread)\w*\(`, `\bstrings\.Contains\(stack,`)
	warningFilter = code.AnyOf(`\b(filterwarnings|simplefilter)\("ignore`, `"ignore:[^" ]*[:.]`)
)

// checkTolerated looks for one more entry in a list of accepted failures.
func (f *file) checkTolerated(s *statement) {
	count := func(p code.Pattern, text func(*statement) string) int {
		if s.partner == nil {
			return p.Count(text(s))
		}
		return p.Count(text(s)) - p.Count(text(s.partner))
	}
	grew := count(leakFilter, func(s *statement) string { return s.shape }) > 0 || count(warningFilter, func(s *statement) string { return s.text }) > 0
	isEntry := s.unmatched() && s.Tokens[0].Kind == code.String && len(s.Tokens) <= 2
	switch name := s.defines(); {
	case isEntry && s.parent != nil:
		name, _ = code.Definition(s.parent.Tokens)
		grew = s.parent.partner != nil && toleratedList.Names(name) && len(s.parent.children) > len(s.parent.partner.children)
	case isEntry:
		grew = (toleratedList.Names(s.Tokens[0].Line.Scope()) || f.joinsErrorTexts(s)) && !f.before.editedNear(s, reach, (*statement).unmatched)
	case s.partner != nil && toleratedList.Names(name):
		grew = grew || gainedEntry(s.partner, s)
	case s.partner != nil && !s.is(declares|checks) && !s.has(importing) && listedError.Count(s.partner.shape) > 1:
		grew = grew || s.hasMore(listedError, s.partner) && gainedEntry(s.partner, s) && !s.startsWith("catch", "except")
	}
	if grew {
		f.ban(Loosen, s.line(), "one more failure is tolerated.")
	}
}

var (
	errorText = code.AnyOf(`(?i)\b(error|fail(ed|ures?)?|unable|refused|reset|broken|timed out|EOF)\b`)
	// searchesText asks whether a message holds an entry of a list.
	searchesText = code.AnyOf(`^(if|return)\b.*\b([cC]ontains|includes|HasPrefix|startsWith)\(`)
)

// joinsErrorTexts reports whether s is one more text of an error in a list that
// messages are then searched for.
func (f *file) joinsErrorTexts(s *statement) bool {
	return errorText.In(s.text) && f.after.anyNear(s, nearby, func(next *statement) bool {
		return next.at > s.at && next.has(searchesText) && !next.is(checks) && !strings.HasPrefix(next.shape, "if!")
	})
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

// A leeway is a form that lets more pass wherever it is, also in a helper, a
// mock or a part of an expected value whose assertion lies outside the hunk.
type leeway struct {
	form code.Pattern
	// standsAlone is set if the form counts on a new line among old ones, and not
	// only in an edited statement.
	standsAlone bool
	reason      string
}

var leeways = []leeway{
	{code.AnyOf(`\bcmpopts\.Sort\w+\(`, `\bprotocmp\.SortRepeated`, `\b(ignoringCollectionOrder|unordered)\(`, `\b(any_order|ignore_order|check_like)=True`), true, orderIgnored},
	{code.AnyOf(`\b(cmpopts|protocmp)\.Ignore(Fields|MapEntries|SliceElements|Types)\(`, `\.ignor(e|ing\w+)\(""`), true, partIgnored},
	{code.AnyOf(`\.(AnyTimes|MinTimes|MaxTimes|Maybe|anyTimes)\(`), false, "an exact number of calls becomes a range."},
	{code.AnyOf(`\bcheck_\w+=False`, `\bexact(:false|=False)`, `\bignore_?[cC]ase[:=][tT]rue`), false, partIgnored},
	{code.AnyOf(`\.ignoreExceptions?\w*\(`, `\breturn_exceptions=True`, `\b(allow_fail|ignore_errors?)=True`, `[(,]check=False`, `\bfailOnStatusCode:false`, `\bsuccessPercentage=`), false, "an error here is now swallowed."},
	{code.AnyOf(`\blenient\(\)`), false, "the stub no longer has to be called."},
	{code.AnyOf(`[(,]ignores?=[\[({]`, `[(,]ignore_(?:fields|keys|warnings|exceptions)=`), false, partIgnored},
}

// anyValue matches any value.
var anyValue = code.AnyOf(`\bexpect\.(any|anything|stringMatching|stringContaining|arrayContaining|objectContaining)\(`, `\bANY\b`, `\bsinon\.match\.`, `\b(gomock\.Any\(|mock\.Anything\b)`, `\bjasmine\.(any\w*|\w+Containing|stringMatching)\(`, `^(\w+\.)?verify\(.*\bany\w*\(`)

func (f *file) checkLeeway(s *statement) {
	if f.inNewTest(s) || s.inNewHelper() {
		return
	}
	old := s.partner
	amongOldLines := old == nil && !s.is(checks) && !s.insideNew(checks)
	for _, way := range leeways {
		edited := old != nil && way.form.Count(s.shape) > way.form.Count(old.shape)
		added := amongOldLines && way.standsAlone && s.has(way.form)
		if (edited || added) && !f.before.editedNear(s, reach, func(o *statement) bool { return o != old && o.has(way.form) }) {
			f.ban(Loosen, s.line(), way.reason)
		}
	}
	if old == nil {
		return
	}
	sameFields := strings.Count(s.shape, ":") == strings.Count(old.shape, ":") && strings.Count(s.shape, ",") == strings.Count(old.shape, ",")
	if sameFields && s.hasMore(anyValue, old) && old.startsWith(s.Tokens[0].Text) {
		f.ban(Loosen, s.line(), "an exact value is now left open.")
	}
	if old.has(ignoresList) && s.has(ignoresList) && gainedEntry(old, s) && strings.Count(s.shape, "=") == strings.Count(old.shape, "=") {
		f.ban(Loosen, s.line(), partIgnored)
	}
}

var ignoresList = code.AnyOf(`\bignores?=[\[({]`, `\b(IgnoreFields|ignoringFields|ignore)\(`)

// inToleratedTable reports whether s is a row of a table such as KNOWN_FAILURES.
func (s *statement) inToleratedTable() bool {
	if s.parent == nil {
		return false
	}
	return toleratedList.Names(s.parent.shape) && failureWord.Names(s.parent.shape) && !s.parent.is(declares|declaresTest|declaresSuite)
}

var failureWord = code.AnyWord(`failures|errors|violations|warnings|leaks`)
