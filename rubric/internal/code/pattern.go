package code

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// A Pattern matches what any of its regular expressions matches. They are
// compiled on first use. The nil Pattern matches nothing.
type Pattern []alternative

// An alternative matches only text that holds one of its clues, if it has any.
// Most text has none, which a search for plain words shows far sooner.
type alternative struct {
	clues    func() []string
	compiled func() *regexp.Regexp
}

// AnyOf makes a Pattern of regular expressions.
func AnyOf(expressions ...string) (p Pattern) {
	for _, text := range expressions {
		p = append(p, alternative{
			compiled: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) }),
			clues: sync.OnceValue(func() []string {
				if tree, err := syntax.Parse(text, syntax.Perl); err == nil {
					return cluesOf(tree)
				}
				return nil
			}),
		})
	}
	return p
}

// AnyWord matches one of these, which are set apart by "|", among [Words].
func AnyWord(words ...string) Pattern { return AnyOf(`\b(` + strings.Join(words, "|") + `)\b`) }

// Or returns p with more expressions.
func (p Pattern) Or(expressions ...string) Pattern { return slices.Concat(p, AnyOf(expressions...)) }

// matching returns the first expression that matches s, or nil.
func (p Pattern) matching(s string) *regexp.Regexp {
	for _, a := range p {
		clues := a.clues()
		hinted := clues == nil || slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(s, clue) })
		if hinted && a.compiled().MatchString(s) {
			return a.compiled()
		}
	}
	return nil
}

// In reports whether p matches a part of s.
func (p Pattern) In(s string) bool { return p.matching(s) != nil }

// Names reports whether p matches the [Words] of a name.
func (p Pattern) Names(name string) bool { return name != "" && p.In(Words(name)) }

// Count returns the number of matches in s.
func (p Pattern) Count(s string) (n int) {
	for i := range p {
		if found := p[i : i+1].matching(s); found != nil {
			n += len(found.FindAllStringIndex(s, -1))
		}
	}
	return n
}

// Group returns what the first group of p matches in s, or nothing.
func (p Pattern) Group(s string) string {
	if found := p.matching(s); found != nil {
		return found.FindStringSubmatch(s)[1]
	}
	return ""
}

// cluesOf returns texts of which every match holds one, or nil.
func cluesOf(tree *syntax.Regexp) (clues []string) {
	switch op := tree.Op; {
	case op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0:
		return []string{string(tree.Rune)}
	case op == syntax.OpCapture, op == syntax.OpPlus:
		return cluesOf(tree.Sub[0])
	case op == syntax.OpConcat:
		for _, part := range tree.Sub {
			if found := cluesOf(part); shortest(found) > shortest(clues) {
				clues = found
			}
		}
	case op == syntax.OpAlternate:
		for _, part := range tree.Sub {
			found := cluesOf(part)
			if found == nil {
				return nil
			}
			clues = append(clues, found...)
		}
	}
	return clues
}

func shortest(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}
