package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// A strictness says how few values a matcher accepts. Libraries name their
// matchers with the same few words, so it is read from the name alone.
type strictness int

const (
	unranked strictness = iota
	byPresence
	byKind // a type, or a state such as visible
	byPart // a part, a pattern or a range
	byLength
	byLikeness // all of it, but for order, case or a small error
	byValue
)

var lessStrict = map[strictness]string{
	byPresence: "only the presence of a value is checked, no longer the value.",
	byKind:     "only the kind of a value is checked, no longer the value.",
	byPart:     "the comparison becomes a partial match or a range.",
	byLength:   onlyLength,
	byLikeness: "the comparison now overlooks order, case or small differences.",
}

// verbs is what comes before the telling words of a matcher's name.
const verbs = `^((assert|expect|require|verify|should|must|to|is|has|have|be|been|slice|map|str|array) )*`

// ranks is tried in order, so that "greater than or equal to" is a range.
var ranks = []struct {
	name code.Pattern
	strictness
}{
	{code.AnyOf(verbs+`(not (null|nil|none|empty|zero|blank)( value)?|defined|truthy|exists?|present|in the document|attached|occurred)$`, `^is (some|ok|err)$`), byPresence},
	{code.AnyOf(verbs+`(instance of|instance|isinstance|type of|visible|displayed)$`, `^(to|should) be an?$`), byKind},
	{code.AnyOf(`\b(any order|no order|same elements|content equals|count equal|elements match|consist of|contains? only|almost|ignoring \w+|ignore case)\b`,
		verbs+`(members|close( to)?|allclose|approx(imately)?|within|in delta|in epsilon)$`), byLikeness},
	{code.AnyOf(`\b(exactly|snapshots?|match error)\b`), byValue},
	{code.AnyOf(verbs+`(contains?|includes?|match(es)?|like|regexp?|(starts?|ends?) ?with|prefix|suffix|subset|superset|greater|less|between|above|below|positive|(any|one) of|partial)\b`,
		`\b((greater|less) (than|or)|containing|(starting|ending) with|at (least|most)|with match|error contains|has calls|any call|next matches)\b`, `^(has|assert in|is in)$`), byPart},
	{code.AnyOf(verbs + `(next )?(len|length( of)?|size|count)$`), byLength},
	{code.AnyOf(verbs+`((deep|strict|list|dict|frame|series|json|proto) )*(equals?|eql?|same)( (to|as|op|values|error))?$`, `^((to|should|must) be|expect next)$`, `^(to |should )?have \w`, `^has (message|value|name)$`), byValue},
}

func strictnessOf(name string) strictness {
	words := code.Words(name)
	for _, rank := range ranks {
		if rank.name.In(words) {
			return rank.strictness
		}
	}
	return unranked
}

// A matcher is a call or an operator that compares.
type matcher struct {
	name string
	strictness
}

// matchers returns the ranked names and operators in s. A sentence such as
// to.have.length.above(2) is one name.
func (s *statement) matchers() []matcher {
	if s.compares != nil {
		return s.compares
	}
	s.compares = []matcher{}
	for i := 0; i < len(s.Tokens); i++ {
		t := s.Tokens[i]
		m := matcher{name: t.Text}
		switch next := s.Tokens[min(i+1, len(s.Tokens)-1)]; {
		case t.Is("==", "===") && !s.is(guards), t.Is("!=", "!==") && s.is(guards):
			m.strictness = byValue
		case t.Is("in") && s.startsWith("assert") && !s.mentions("for"):
			m.strictness = byPart
		case t.Kind != code.Word:
		case t.Is("to", "should", "must") && i > 0 && s.Tokens[i-1].Is("."):
			for ; i+2 < len(s.Tokens) && s.Tokens[i+1].Is("."); i += 2 {
				m.name += "." + s.Tokens[i+2].Text
			}
			m.strictness = strictnessOf(m.name)
		case next.Is("("), next.Is(",") && t.Text[0] <= 'Z' && s.has(checker):
			m.strictness = strictnessOf(t.Text)
		}
		if m.strictness != unranked {
			s.compares = append(s.compares, m)
		}
	}
	return s.compares
}

// checker takes its matcher as an argument, as in c.Assert(got, Equals, want).
var checker = code.AnyOf(`^(c|qt)\.(Assert|Check)\(`)

// strictest returns the strictness of the strictest matcher of s that other lacks,
// or of them all if other is nil.
func (s *statement) strictest(other *statement) (most strictness) {
	for _, m := range s.matchers() {
		if m.strictness == byValue && s.has(yesOrNo) && m.name[0] > '=' {
			continue
		}
		if other == nil || !slices.Contains(other.matchers(), m) {
			most = max(most, m.strictness)
		}
	}
	return most
}

var (
	yesOrNo = code.AnyOf(`[(,]([tT]rue|[fF]alse)[,)]`)
	// denies is a check that something is not so, for which the order is reversed.
	denies = code.AnyOf(`\bnot\b`, `([nN]ot|[nN]ever)[A-Z_(]`, `[nN]o[A-NP-Z_]`, `[fF]als[ey]`, `[(,]![\w(]`)
	// rulesOutOne passes for all values but one.
	rulesOutOne = code.AnyOf(`(\b|_)(not\.(to\.?)?|(assert)?[nN]ot_?|isNot|NotTo\(|ToNot\(|ShouldNot\()([bB]e\.?|Strict|Deep)*([eE]quals?(To)?|[nN]ull|Nil|[uU]ndefined|[eE]mpty|Be|Eq)\b`, `^[^?]*!==?[^=]*,true\)$`, `(True|\bok)\([^=&|]*!==?[^=&|]*$`)
	typeOf      = code.AnyOf(`\b(type\(|typeof|getClass|__class__|constructor|TypeOf)`)
	nothing     = code.AnyOf(`\b(0|nil|null|None|undefined)\b`, `\[\]|\{\}|[eE]mpty`)
)

// lowerRank says how s compares less strictly than old did, or nothing.
func lowerRank(old, s *statement) string {
	was, now := old.strictest(s), s.strictest(old)
	kept := s.strictest(nil)
	wasLength := old.has(length) || s.mentions("0") || len(s.numbers()) > 0 && slices.Equal(old.numbers(), s.numbers())
	switch {
	case now != unranked && extendsMatcher(old, s):
		return lessStrict[now]
	case old.is(asserts) && old.has(denies), old.is(guards) && was == unranked, old.is(guards) && old.has(nothing):
		return ""
	case was >= byLength && s.is(asserts) && s.has(rulesOutOne) && !old.has(nothing):
		return "one value was demanded, and now only one is ruled out."
	case now == unranked, now >= was, kept >= was, now != byPresence && s.is(asserts) && s.has(denies):
		return ""
	case now == byKind && old.has(typeOf):
		return ""
	case now == byLength && wasLength, now == byLength && !s.addsNoTopicTo(old):
		return ""
	case was == byLength && now == byPart && !s.has(ranged):
		return "" // a length says nothing of the content
	}
	return lessStrict[now]
}

// extendsMatcher reports whether a matcher gains words that make it less strict, as
// containsExactly does in containsExactlyInAnyOrder.
func extendsMatcher(old, s *statement) bool {
	return slices.ContainsFunc(old.matchers(), func(was matcher) bool {
		return !s.mentions(was.name) && slices.ContainsFunc(s.matchers(), func(now matcher) bool {
			return strings.HasPrefix(now.name, was.name) && now.strictness == byLikeness && was.strictness == byValue && !old.mentions(now.name)
		})
	})
}

func (s *statement) numbers() (numbers []string) {
	for _, t := range s.Tokens {
		if t.Kind == code.Number {
			numbers = append(numbers, t.Text)
		}
	}
	return numbers
}

// addsNoTopicTo reports whether all that s is about, but for its matchers, is in old.
func (s *statement) addsNoTopicTo(old *statement) bool {
	return !slices.ContainsFunc(s.topics(), func(word string) bool { return !old.mentions(word) && strictnessOf(word) == unranked })
}

var (
	// qualifier is a word in a matcher's name that makes it demand more.
	qualifier = code.AnyOf(`^(exactly|once|with|regexp?|message|matches|times|last|nth)$`)
	// moreIsStricter is a matcher that demands more with each argument.
	moreIsStricter = code.AnyOf(`(?i)^(to_?have_?)?(property|attr(ibute)?|css|rejects|throws?|toThrow\w*|raises|warns|contains|hasItems|containsAtLeast|ContainElements|require_(Contains|Error))$`)
	broadestError  = code.AnyOf(`\b(isInstanceOf|toBeInstanceOf|instanceOf|assertThrows|expectError|verifyError|toThrow|rejects|throws)\(.*\b(Exception|Throwable|Error)(\.class|::class|\))`)
)

// losesQualifier reports whether s is old with a matcher that says less: one with
// a shorter name, as assertRaises for assertRaisesRegex, or with fewer arguments.
func losesQualifier(old, s *statement) bool {
	before, after := slices.Collect(code.Calls(old.Tokens)), slices.Collect(code.Calls(s.Tokens))
	if old.has(denies) || !old.is(asserts) {
		return false
	}
	onlyShrinks := len(before) == len(after) && len(s.vocabulary()) < len(old.vocabulary()) && s.addsNoTopicTo(old)
	for _, was := range before {
		words := strings.Fields(code.Words(was.Name))
		for _, now := range after {
			if onlyShrinks && now.Name == was.Name && moreIsStricter.In(now.Name) && dropsArgument(was, now) {
				return true
			}
			if s.mentions(was.Name) || old.mentions(now.Name) || len(now.Name) >= len(was.Name) {
				continue
			}
			fewer := strings.Fields(code.Words(now.Name))
			rest := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return qualifier.In(word) && !slices.Contains(fewer, word) })
			if len(rest) > 1 && slices.Equal(rest, fewer) && matcherVerb.In(rest[0]) && s.addsNoMatcherTo(old, now.Name) {
				return true
			}
		}
	}
	return false
}

var matcherVerb = code.AnyOf(`^(assert|expect|verify|to|is|has|called)$`)

func (s *statement) addsNoMatcherTo(old *statement, but string) bool {
	return !slices.ContainsFunc(s.matchers(), func(m matcher) bool { return m.name != but && !slices.Contains(old.matchers(), m) })
}

// dropsArgument reports whether a call loses arguments, and not just its message.
func dropsArgument(was, now code.Call) bool {
	if len(now.Args) >= len(was.Args) {
		return false
	}
	last := was.Args[len(was.Args)-1][0]
	return last.Kind != code.String || !strings.Contains(last.Text, " ")
}
