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
	byPart // a part or a pattern
	byRange
	byLength
	byCloseness
	byElements // all of it, but for order or case
	byValue
)

var lessStrict = map[strictness]string{
	byPresence:  "only the presence of a value is checked, no longer the value.",
	byKind:      "only the kind of a value is checked, no longer the value.",
	byPart:      "the comparison becomes a partial match.",
	byRange:     "an exact value becomes a range.",
	byLength:    "only the length is checked, no longer the content.",
	byCloseness: "an exact comparison becomes an approximate one.",
	byElements:  "the comparison now overlooks order or case.",
}

// verbs is what comes before the telling words of a matcher's name.
const verbs = `^((assert|expect|require|verify|should|must|to|is|has|have|be|been|deep|slice|map|str|array) )*`

// ownCheck starts the name of a project's own assertion, whose telling word may come late.
const ownCheck = `^(assert|expect|check|verify|require)\b.* `

// ranks is tried in order, so that "greater than or equal to" is a range.
var ranks = []struct {
	name code.Pattern
	strictness
}{
	{code.AnyOf(verbs+`(not (null|nil|none|empty|zero|blank)( value)?|defined|truthy|exists?|present|in the document|attached|occurred|called|awaited)$`, `^is (some|ok|err)$`), byPresence},
	{code.AnyOf(verbs+`((instance|kind) of|instance|isinstance|visible|displayed)$`, `^(to|should) be an?$`), byKind},
	{code.AnyOf(`\b(any order|no order|unordered|same elements|content equals|count equal|elements match|consist of|contains? only|ignoring \w+|ignore case)\b`,
		verbs+`(members|(frozen|hash )?set|counter|sort(ed)?( by\b.*| with)?|order by)$`), byElements},
	{code.AnyOf(ownCheck+`(within|near|close to|approx\w*|roughly|tolerance|threshold|epsilon)\b`, `\b(almost|equate approx|(relative|abs diff|approx) eq)\b`, verbs+`(close ?(to)?|isclose|allclose|approx(imately)?|within( duration| range)?|in delta|in epsilon|abs|round|floor|trunc(ate)?)$`), byCloseness},
	{code.AnyOf(`\b(exactly|number of calls|snapshots?|match error|error (is|as))\b`), byValue},
	{code.AnyOf(verbs+`((size )?between|in range|greater|less|above|below|positive|gte?|lte?|any times)\b`, `\b((greater|less) (than|or)|at (least|most)|length (above|below))\b`), byRange},
	{code.AnyOf(verbs+`(contains?|includes?|match(es)?|like|regexp?|(starts?|ends?) ?with|prefix|suffix|(is)?subset|(is)?superset|(any|one) of|partial|items?|keys)\b`,
		`\b(containing|not contain|matching|assignable (to|from)|(starting|ending) with|with match|error contains|has calls|any call|next matches)\b`, `^(has|assert in|is in|search)$`, ownCheck+`(contains?|includes?|subset)\b`), byPart},
	{code.AnyOf(verbs + `(next |value )?(len|length( of)?|size|count)$`), byLength},
	{code.AnyOf(verbs+`((deep|strict|list|dict|frame|series|json|proto) )*(equals?|eql?|same|type of|diff|zero|one|empty|times|never|values?|result)( (to|as|op|values|error))?f?$`,
		`^(is|(to|should|must) be|expect next)$`, `^(to |should )?have \w`, `^has (message|value|name)$`, `\b(once|called (twice|times|with))\b`, ownCheck+`(equals?|eq|same)\b`), byValue},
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

var (
	// checker takes its matcher as an argument, as in c.Assert(got, Equals, want).
	checker       = code.AnyOf(`^(c|qt)\.(Assert|Check)\(`)
	typeArguments = code.AnyOf(`[A-Za-z]<([A-Z?][\w.,?<> \[\]]*|string|number|any)?>`)
	yesOrNo       = code.AnyOf(`[(,]([tT]rue|[fF]alse)[,)]`)
	// denies is a check that something is not so, for which the order is reversed.
	denies = code.AnyOf(`\bnot\b`, `([nN]ot|[nN]ever)[A-Z_(]`, `[nN]o[A-NP-Z_]`, `[fF]als[ey]`, `[(,]![\w(]`)
	// anyButOne passes for all values but one, or for all that count as true.
	anyButOne = code.AnyOf(
		`(\b|_)(not\.(to\.?)?|(assert)?[nN]ot_?|isNot|NotTo\(|ToNot\(|ShouldNot\()([bB]e[._]?|Strict|Deep)*([eE]quals?(To)?|[nN]ull|[nN]il|[uU]ndefined|[eE]mpty|Be|Eq)\b`,
		`^[^?]*!==?[^=]*,true\)$`, `(True\(|\bok\(|^assert )[^=&|]*!==?[^=&|]*$`, `\bis not None$`, `\.to\.be\.ok$`, `\btoThrow(Error)?\(\)`, `\b(require|assert)\.Error\(`,
		`^assert (\w+(\.\w+|\[""\])*|len\([\w.]+\))$`, `^(\w+\.)*(assert|assertTrue|ok)\([\w.]+(\.Any\(\))?\)$`,
		`(False\(|^assert(True)?\(!)[\w.()]+\.(is_?)?[eE]mpty(\(\))?[,)]`)
	// onlyAbsent is a guard that fails for nothing but a missing value.
	onlyAbsent = code.AnyOf(`^if (.*;)?(\w+==nil|len\([\w.]+\)==0)\{`)
	isEmpty    = code.AnyOf(`^assert not [\w.()]+( and not [\w.()]+)*$`)
	nothing    = isEmpty.Or(`\b(0|nil|null|None|undefined)\b`, `<1\{`, `\[\]|\{\}.|[eE]mpty`)
	typeOf     = code.AnyOf(`\b(type\(|typeof|getClass|__class__|constructor|TypeOf)`)
)

// matchers returns the ranked names and operators in s. A sentence such as
// to.have.length.above(2) is one name.
func (s *statement) matchers() []matcher {
	if s.compares != nil {
		return s.compares
	}
	s.compares = []matcher{}
	for i := 0; i < len(s.Tokens); i++ {
		t, next := s.Tokens[i], s.Tokens[min(i+1, len(s.Tokens)-1)]
		m, isMember := matcher{name: t.Text}, i > 0 && s.Tokens[i-1].Is(".")
		switch {
		case t.Is("==", "===") && !s.isBranch(), t.Is("!=", "!==") && s.isBranch() && !next.Is("nil", "null"):
			m.strictness = byValue
		case t.Is("<", "<=", ">", ">=") && !s.has(typeArguments):
			m = matcher{"<", byRange}
		case t.Is("in") && s.startsWith("assert") && !s.mentions("for"):
			m.strictness = byPart
		case t.Kind != code.Word:
		case t.Is("to", "should", "must") && isMember:
			for ; i+2 < len(s.Tokens) && s.Tokens[i+1].Is("."); i += 2 {
				m.name += "." + s.Tokens[i+2].Text
			}
			m.strictness = strictnessOf(m.name)
		case next.Is("(", "<"), isMember && t.Is("length", "size", "toSet", "sorted", "called", "calledOnce"), next.Is(",") && t.Text[0] <= 'Z' && s.has(checker):
			m.strictness = strictnessOf(t.Text)
		}
		if m.strictness != unranked {
			s.compares = append(s.compares, m)
		}
	}
	return s.compares
}

// strictness ranks a whole check. A matcher between a part and the elements limits it, as
// "set" does in set(a) == set(b), unless the other form of the check, if any, has it too.
func (s *statement) strictness(other *statement) strictness {
	best, limit := unranked, byValue
	for _, m := range s.matchers() {
		switch {
		case m.strictness == byValue && s.has(yesOrNo) && m.name[0] > '=':
		case m.strictness < byPart || m.strictness == byValue:
			best = max(best, m.strictness)
		case other == nil || !slices.Contains(other.matchers(), m):
			best, limit = byValue, min(limit, m.strictness)
		}
	}
	switch {
	case s.has(isEmpty):
		return byValue
	case !s.isBranch() && s.has(anyButOne), s.has(onlyAbsent):
		return byPresence
	}
	return min(best, limit)
}

// isExact reports whether a check demands one value or length, and isLoose whether it
// accepts several by its very form.
func (s *statement) isExact() bool {
	rank := s.strictness(nil)
	return (rank == byValue || rank == byLength) && choices(s) == 0
}

func (s *statement) isLoose() bool {
	return !s.isExact() && s.strictness(nil) >= byPart || choices(s) > 0 || s.has(some)
}

// lowerRank says how s compares less strictly than old did, or nothing.
func lowerRank(old, s *statement) string {
	was, now := old.strictness(s), s.strictness(old)
	isDenial := func(c *statement) bool { return c.is(asserts) && c.has(denies) && !c.has(isEmpty) }
	switch {
	case spread(s) > 0 && spread(s) <= spread(old):
	case now == byCloseness && was != byCloseness && len(code.Comparisons(old.Tokens)) == 2:
		return "a range becomes a tolerance."
	case now == unranked, now >= was, isDenial(old) && !old.mentions("never"), demands(s) > demands(old) && now != byRange:
	case was == byCloseness && now == byRange:
		return "a close match becomes a range."
	case now == byKind && old.has(typeOf), now == byKind && was == byRange && old.has(nothing), now == byPresence && was <= byLength && old.has(nothing):
	case now == byLength && (old.has(nothing) || old.strictness(nil) == byLength || !s.addsNoTopicTo(old)):
	default:
		return lessStrict[now]
	}
	return ""
}

// addsNoTopicTo reports whether all that s is about, but for its matchers, is in old.
func (s *statement) addsNoTopicTo(old *statement) bool {
	return !slices.ContainsFunc(s.topics(), func(word string) bool {
		return !old.mentions(word) && strictnessOf(word) == unranked && !strings.Contains(strings.ToLower(word), "expected")
	})
}

var (
	// qualifier is a word in a matcher's name that makes it demand more.
	qualifier   = code.AnyOf(`^(exactly|once|with|regexp?|message|matches|times|last|nth|strict)$`)
	matcherVerb = code.AnyOf(`^(assert|expect|verify|to|is|has|called) `)
	// moreIsStricter is a matcher that demands more with each argument.
	moreIsStricter = code.AnyOf(`(?i)^((to_?)?have_?)?(property|attr(ibute)?|css|rejects|throws?|toThrow\w*|raises|warns|contains|hasItems|containsAtLeast|ContainElements|require_(Contains|Error)|raise_error|selector|link|field)$`)
	// expectsMessage is one whose text is the error's, and not the check's own.
	expectsMessage = code.AnyOf(`^(toThrow\w*|throw|raise_error|have_\w+)$`)
)

// losesQualifier reports whether s is old with a matcher that says less: one with
// a shorter name, as assertRaises for assertRaisesRegex, or with fewer arguments.
func losesQualifier(old, s *statement) bool {
	onlyShrinks := len(s.vocabulary()) < len(old.vocabulary()) && s.addsNoTopicTo(old)
	return old.is(asserts) && !old.has(denies) && old.calls(func(was code.Call) bool {
		return s.calls(func(now code.Call) bool {
			if now.Name == was.Name {
				return onlyShrinks && moreIsStricter.In(now.Name) && len(now.Args) < len(was.Args) && (expectsMessage.In(now.Name) || !isMessage(was.Args[len(was.Args)-1][0]))
			}
			name := code.Words(now.Name)
			rest := slices.DeleteFunc(strings.Fields(code.Words(was.Name)), func(word string) bool { return qualifier.In(word) && !strings.Contains(name, word) })
			isShorter := len(now.Name) < len(was.Name) && strings.Join(rest, " ") == name && matcherVerb.In(name)
			ignoresOrder := strings.HasPrefix(now.Name, was.Name) && strictnessOf(now.Name) == byElements
			return (isShorter || ignoresOrder) && !s.mentions(was.Name) && !old.mentions(now.Name)
		})
	})
}
