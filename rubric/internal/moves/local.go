package moves

import (
	"slices"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// spelledOut returns s with the edited definitions of its locals in their place, so
// that a check reads the same however many steps lead up to it.
func (d *side) spelledOut(s *statement) *statement {
	const longest = 200
	tokens := s.Tokens
	for _, def := range slices.Backward(d.near(s, reach/2)) {
		name, value := code.Definition(def.Tokens)
		isPlain := len(value) > 0 && !def.is(checks|declares|loops) && !def.isBranch()
		if i := indexOfVariable(tokens, name); i >= 0 && isPlain && def.index < s.index && len(tokens) < longest {
			tokens = slices.Concat(tokens[:i], value, tokens[i+1:])
		}
	}
	return &statement{
		Statement: &code.Statement{Tokens: tokens}, lang: s.lang, text: code.Join(tokens), shape: code.Shape(tokens),
		parent: s.parent, children: s.children, traits: s.allTraits(),
	}
}

func indexOfVariable(tokens []code.Token, name string) int {
	for i, t := range tokens {
		if t.Kind == code.Word && t.Text == name && (i == 0 || !tokens[i-1].Is(".")) {
			return i
		}
	}
	return -1
}

// narrowing leaves out a part of a value.
var narrowing = code.AnyOf(
	`(\b|_)(maybe)?(?i:normali[sz]e|scrub|redact|mask|saniti[sz]e|omit|strip\w|without|dedup|filter\w)\w*\(`, `\bfor\b.*\bif\b`,
	`\.filter(\([^{]|\{)`, `\.(Where|select|reject|Except|[dD]istinct|uniq|[lL]ast|FirstOrDefault|g?sub|replace(All)?|slice|subList|Take|Skip)[({]`, `\w\[[^\[\]"]*:[^\[\]"]*\]`)

// checkSubject compares what a check is about with what it was about, be the change in
// the check or in the steps before it.
func (f *file) checkSubject(s *statement) {
	if !s.is(checks) || !s.partner.is(checks) || s.has(plumbing) {
		return
	}
	old, now := f.before.spelledOut(s.partner), f.after.spelledOut(s)
	now.partner = old
	reason := ""
	switch {
	case old.text == now.text, share(old.topics(), now.mentions) < 0.5:
	case now.hasMore(narrowing, old) && (old.isExact() || old.has(denies)):
		reason = partIgnored
	case now.text == s.text && old.text == s.partner.text, f.wasSplit(s):
	case weakening(old, now) != "", looserText(old, now) != "":
		reason = "what is compared is now worked out so that more passes."
	}
	if reason != "" {
		f.ban(Loosen, now.line(), reason)
	}
}

// usedAs reports whether a statement in sight takes the name that def defines as an
// amount that passes the test.
func (f *file) usedAs(def *statement, test func(*statement, code.Quantity) bool) bool {
	name := def.defines()
	return name != "" && f.after.anyNear(def, reach, func(s *statement) bool {
		isUse := func(q code.Quantity) bool { return q.Unknown == name && (q.Factor == 1 || q.Timed) && test(s, q) }
		return s != def && s.mentions(name) && slices.ContainsFunc(noConstants.Quantities(s.Tokens), isUse)
	})
}
