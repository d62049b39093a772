package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// A tidying takes a difference out of a value before it is compared, so that an
// unchanged comparison accepts more.
type tidying struct {
	form   code.Pattern
	reason string
}

const (
	orderIgnored = "the order is no longer checked."
	partIgnored  = "a part of the value is no longer compared."
)

var (
	sorting   = code.AnyOf(`\b([sS]ort(ed)?(_?[bB]y\w*|With|Func|StableFunc|Slices|_unstable\w*)?|toSorted|OrderBy)[({]`, `\bsort\.(Strings|Ints|Slice|SliceStable|Stable)\(`, `\.sorted\b`)
	tidyings  = []tidying{{sorting, orderIgnored}, {blanking, partIgnored}}
	blanking  = code.AnyOf(`^\w+(\.\w+|\[[^\[\]]+\])+=(0|nil|null|None|undefined|[\w.]+\{\})$`, `^(delete|del) \w+[.\[]`, `^delete\(\w`, `^\w+\.pop\(""`, `^\w+=\w+\.filter\(`)
	scrubName = code.AnyOf(`^(maybe )?(normali[sz]e|filter|scrub|redact|mask|saniti[sz]e|omit|strip \w+|without|ignore|dedup)`)
)

// checkTidying looks at a new statement that sorts or blanks a value which the
// next check compares whole.
func (f *file) checkTidying(s *statement) {
	f.checkNewFilter(s)
	f.checkCountsFewer(s)
	i := slices.IndexFunc(tidyings, func(way tidying) bool { return s.has(way.form) })
	if s.copiesField() {
		i = len(tidyings) - 1
	}
	if i < 0 || s.is(checks) || f.inNewTest(s) || s.inNewHelper() {
		return
	}
	way := tidyings[i]
	if s.partner.has(way.form) || f.before.editedNear(s, 3, matching(way.form)) {
		return
	}
	const lookAhead = 4
	next := s.successor()
	for n := 0; n < lookAhead && next != nil; n, next = n+1, next.successor() {
		compares := next.is(checks) && (next.has(equality) || next.has(inequality)) || next.has(comparingHelper)
		// A new check loosens nothing, unless it replaces an old one.
		wasThere := next.partner != nil || s.parent.unmatched() && s.parent.startsWith("else", "elif")
		usesIt := next.takesWholeOf(s)
		if way.reason == orderIgnored {
			wasThere = wasThere || f.before.editedNear(next, nearby, having(checks))
			sortsInPlace := next.mentions(s.Tokens[0].Text) && s.Tokens[1].Is(".")
			usesIt = usesIt || sortsInPlace || next.twin == nil && next.mentions(s.defines())
		}
		if compares && wasThere && usesIt {
			f.ban(Loosen, s.line(), way.reason)
			return
		}
	}
}

// comparingHelper is a test's own check that is given two values.
var comparingHelper = code.AnyOf(`^(\w+\.)?(check|compare|verify|assert|require)[A-Z_]\w*\((t,)?\w+,\w+\)$`)

// copiesField reports whether s is "a.field = b.field", which makes the two agree on it.
func (s *statement) copiesField() bool {
	sides := code.Split(s.Tokens, "=")
	if len(sides) != 2 || len(sides[0]) < 3 || len(sides[1]) < 3 {
		return false
	}
	field := code.Join(sides[0][len(sides[0])-2:])
	return field[0] == '.' && field == code.Join(sides[1][len(sides[1])-2:])
}

// takesWholeOf reports whether s uses a variable or a field of other as it is,
// and not just a part of it.
func (s *statement) takesWholeOf(other *statement) bool {
	isVariable := func(tokens []code.Token, i int) bool {
		return tokens[i].Kind == code.Word && (i == 0 || !tokens[i-1].Is(".")) && !checkingWord.In(tokens[i].Text)
	}
	for call := range code.Calls(s.Tokens) {
		if slices.ContainsFunc(call.Args, func(arg []code.Token) bool {
			return len(arg) > 1 && arg[1].Is(".") && strings.Contains(other.text, code.Join(arg))
		}) {
			return true
		}
	}
	var variables []string
	for i, t := range other.Tokens {
		if isVariable(other.Tokens, i) {
			variables = append(variables, t.Text)
		}
	}
	for i, t := range s.Tokens {
		if isVariable(s.Tokens, i) && slices.Contains(variables, t.Text) && (i+1 == len(s.Tokens) || !s.Tokens[i+1].Is(".", "[", "(")) {
			return true
		}
	}
	return false
}

// tidiedInPlace says how the comparison s sorts or scrubs what old compared as it
// was, or nothing.
func tidiedInPlace(old, s *statement) string {
	if !s.has(equality) && !s.has(inequality) {
		return ""
	}
	if s.has(sorting) && !old.has(sorting) {
		return orderIgnored
	}
	if slices.ContainsFunc(old.topics(), func(word string) bool { return !s.mentions(word) }) {
		return ""
	}
	for call := range code.Calls(s.Tokens) {
		// A locator's filter picks an element, and drops nothing from a value.
		picksElement := call.Name == "filter" && len(call.Args) == 1 && call.Args[0][0].Is("{")
		if scrubName.Names(call.Name) && !old.mentions(call.Name) && !picksElement {
			return partIgnored
		}
	}
	return ""
}

// excluding is a filter that names what it leaves out.
var excluding = code.AnyOf(`\bfor\b.*\bin\b.*\bif\b.*(!=|\bnot\b)`, `\.filter[({].*(!=|=>!|->!)`, `\b(filterNot|DeleteFunc|removeIf)[({]`)

var (
	filtering = code.AnyOf(`\bfor\b.*\bin\b.*\bif\b`, `\.filter[({]`)
	// expectsNone is a check that a narrower filter can only make easier.
	expectsNone = code.AnyOf(`==(0|\[\])`, `^assert not \w+`, `\b(toHaveLength|toBe|toEqual)\((0|\[\])\)`, `Empty\(`)
)

// checkNewFilter looks at a variable that now leaves some of its items out, ahead
// of an old check on it.
func (f *file) checkNewFilter(s *statement) {
	name := s.defines()
	narrower := s.partner.has(filtering) && s.has(filtering) && s.hasMore(both, s.partner)
	if name == "" || !narrower && !s.has(excluding) || f.inNewTest(s) {
		return
	}
	wasWhole := f.before.editedNear(s, reach, func(old *statement) bool {
		oldName, _ := code.Definition(old.Tokens)
		return oldName == name && distance(old, s) <= nearby && !old.has(excluding)
	})
	if (wasWhole || narrower) && f.after.anyNear(s, reach, func(check *statement) bool {
		isOldCheck := check.at > s.at && check.partner != nil && check.is(checks)
		return isOldCheck && check.mentions(name) && (!narrower || check.has(expectsNone))
	}) {
		f.ban(Loosen, s.line(), partIgnored)
	}
}

var gathers = code.AnyOf(`^(\w+)(?:\.(?:append|push|add)\(|=append\()`)

// checkCountsFewer looks at an old check on the number of items, which now counts
// only those that a new filter lets through.
func (f *file) checkCountsFewer(s *statement) {
	old := s.partner
	countsItems := s.is(asserts) && s.has(length) && old.has(length)
	if !countsItems || !old.isExact() || !slices.Equal(old.numbers(), s.numbers()) {
		return
	}
	lost := func(word string) bool { return old.mentions(word) && !s.mentions(word) }
	for _, near := range neighbours(f.after.edited, s) {
		name := near.defines()
		source := near
		if added := gathers.Group(near.shape); added != "" && near.inBranch() && near.parent.parent != nil {
			name, source = added, near.parent.parent
		} else if !near.has(filtering) {
			continue
		}
		if near.unmatched() && s.mentions(name) && !old.mentions(name) && slices.ContainsFunc(source.topics(), lost) {
			f.ban(Loosen, s.line(), "only the items that pass a new filter are now counted.")
		}
	}
}
