package sites

import (
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
)

// summary says what all of the rule's examples do, of which show gives one.
func (r *rule) summary() string {
	does := map[guardKind]string{adds: "add `" + r.word + "` at", testsOperand: "test an operand of", usesResult: "use the result of", replaces: "replace"}[r.kind]
	if r.slot < 0 {
		does = "test the result of"
	}
	return does + " `" + r.anchor + "`"
}

// show returns the rule as code: its smallest example, with what the others do not share left open.
func (r *rule) show() (before, after string) {
	size := func(e example) (terms int) {
		const unclear = 100 // for each line between the site and its guard, and for a statement that is cut short
		for _, l := range r.fixed(e) {
			terms += len(l.terms)
		}
		if r.inPlace && e.after[e.guardAt].goesOn() {
			terms += unclear
		}
		return terms + unclear*max(0, e.guardAt-e.became[e.at]-1, e.became[e.at]-e.guardAt-1)
	}
	e := slices.MinFunc(r.examples, func(a, b example) int { return size(a) - size(b) })
	operand := ""
	if r.slot != 0 {
		operand = e.before[e.at].terms[e.term+r.slot].text
	}
	// A new call or a directive may differ from fix to fix, and still tells what the edit is.
	isNew := func(l line, at int) bool { return r.kind == replaces && l.isSubject(at) || l.terms[0].text == "#" }
	render := func(lines []line) string {
		var out []string
		lines = slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return len(l.terms) == 0 })
		indent := maxLine
		for _, l := range lines {
			indent = min(indent, indentOf(l))
		}
		for _, l := range lines {
			out = append(out, strings.ReplaceAll(generalize(l, r.examples, operand, isNew)[indent:], "\t", "    "))
		}
		return strings.Join(out, "\n")
	}
	return render(e.before[e.at : e.at+1]), render(r.fixed(e))
}

// fixed returns what an example became: its line, its guard and all between, and the end of a block that these open.
func (r *rule) fixed(e example) []line {
	from, to := min(e.became[e.at], e.guardAt), max(e.became[e.at], e.guardAt)
	for 0 < from && e.became[e.at] < e.guardAt && e.number[from-1] > 0 && to-from < 2*near {
		from-- // the guard may only close what these lines open
	}
	if !e.removed[e.at] || e.after[e.became[e.at]].has(r.anchor) {
		return withBlock(e, from, to)
	}
	return withBlock(e, e.guardAt, e.guardAt)
}

// withBlock returns some lines of after, with the rest of a short block that the fix opens in them.
func withBlock(e example, from, to int) []line {
	depth := min(indentOf(e.after[from]), indentOf(e.after[e.guardAt]))
	for end := to + 1; end < len(e.after) && end-from <= 2*near; end++ {
		next := e.after[end]
		switch code := strings.TrimSpace(next.text); {
		case indentOf(next) == depth && strings.HasPrefix(code, "}") && strings.HasSuffix(e.after[e.guardAt].text, "{"),
			e.number[end] > 0 && (code == "end" || strings.HasPrefix(code, "#endif")):
			return span(e.after, from, end)
		case indentOf(next) <= depth || e.number[end] == 0:
			return span(e.after, from, to)
		case from < to:
			to = end
		}
	}
	return span(e.after, from, to)
}

func indentOf(l line) int { return len(l.text) - len(strings.TrimLeft(l.text, " \t")) }

var binding = english.NewSet("const let var")

// generalize writes a line with the operand as $x, and as … each name that is not telling and that few of the examples have.
func generalize(l line, examples []example, operand string, isTelling func(l line, at int) bool) string {
	out, rest := l.text[:indentOf(l)], l.text[indentOf(l):]
	for at, t := range l.terms {
		gap, after, _ := strings.Cut(rest, t.text)
		if rest = after; gap != "" {
			out += " "
		}
		switch {
		case t.text == operand:
			out += "$x"
		case !t.open || binding[t.text] || shares(examples, func(other term) bool { return other.text == t.text }):
			out += t.text
		case !isTelling(l, at) && !shares(examples, func(other term) bool { return other.word == t.word }):
			out += "…"
		case t.text == t.word:
			out += t.word
		default: // an operand, but for its last name
			out += "…" + t.text[len(strings.TrimRight(strings.TrimSuffix(t.text, t.word), "-.>:? ")):]
		}
	}
	return out
}

// show returns the form that most fixes write the addition in. What it calls is never left open.
func (a *addition) show() (before, after string) {
	isMark := func(l line, at int) bool {
		return strings.Contains(l.text, l.terms[at].text+"(") || a.isIn(line{terms: span(l.terms, at, at+1)})
	}
	render := func(l line) string { return strings.TrimSpace(generalize(l, a.examples, "", isMark)) }
	forms := map[string][]example{}
	for _, e := range a.examples {
		form := render(e.after[e.guardAt])
		forms[form] = append(forms[form], e)
	}
	after = best(slices.Sorted(maps.Keys(forms)), 1, func(form string) float64 { return support(forms[form]) - float64(len(form))/maxLine })[0]
	if e := forms[after][0]; e.isRewritten() && e.before[e.at].sharesOperand(e.after[e.guardAt]) {
		return render(e.before[e.at]), after
	}
	return "…", after + "\n…"
}

// shares reports whether most examples have such a term close by.
func shares(examples []example, like func(term) bool) bool {
	count := 0
	for _, e := range examples {
		at := e.became[e.at]
		if slices.ContainsFunc(slices.Concat(e.before[e.at:e.at+1], span(e.after, at-near, at+near)), func(l line) bool { return slices.ContainsFunc(l.terms, like) }) {
			count++
		}
	}
	return 4*count > 3*len(examples)
}
