package sites

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/lex"
)

// A survey is one reading of a revision. It tries rules wherever their anchors are, and counts the uses of their words.
type survey struct {
	// rules are by anchor.
	rules map[string][]*rule
	// uses are by kind of file and by word. The word "" counts lines.
	uses map[fileKind]map[string]int
	// files are the paths of the revision, read or not.
	files []string
}

func (s *survey) watch(r *rule) {
	for _, kind := range r.kinds {
		s.uses[kind] = map[string]int{}
	}
	s.rules[r.anchor] = append(s.rules[r.anchor], r)
	s.rules[r.word] = slices.Clip(s.rules[r.word]) // makes it a key, so that it is counted
}

func (s *survey) read(ctx context.Context, tree Tree) error {
	if len(s.uses) == 0 {
		return nil
	}
	return readCode(ctx, tree, func(file string) bool {
		s.files = append(s.files, file)
		return s.uses[kindOf(file)] != nil
	}, s.visit)
}

// visit parses only the lines that are within reach of an anchor, which are few.
func (s *survey) visit(file, content string) {
	kind, texts := kindOf(file), strings.Split(content, "\n")
	var lines []line
	s.uses[kind][""] += len(texts)
	for i, text := range texts {
		if !s.tally(kind, text) {
			continue
		}
		lines = append(lines, make([]line, max(0, i-testReach-len(lines)))...)
		lines = append(lines, parseAll(span(texts, len(lines), i+testReach))...)
		for at, t := range lines[i].terms {
			for _, r := range s.rules[t.word] {
				if slices.Contains(r.kinds, kind) {
					r.try(file, texts, lines, i, at)
				}
			}
		}
	}
}

// tally counts the watched words of a line, and reports whether one is an anchor.
func (s *survey) tally(kind fileKind, text string) (hasAnchor bool) {
	if lex.IsComment(text) {
		return false
	}
	for _, token := range lex.Tokens(text) {
		if rules, isWatched := s.rules[token]; isWatched {
			s.uses[kind][token]++
			hasAnchor = hasAnchor || len(rules) > 0
		}
	}
	return hasAnchor
}

func (s *survey) count(kinds []fileKind, word string) (n int) {
	for _, kind := range kinds {
		n += s.uses[kind][word]
	}
	return n
}

// rarity is how surprising something is on a line of some kinds of file, if it is there so often.
func (s *survey) rarity(kinds []fileKind, uses int) float64 {
	const smallProject = 5000 // lines, in fewer of which everything would seem common
	return min(math.Log(float64(smallProject+s.count(kinds, ""))/float64(1+uses)), fullRarity)
}
