package sites

import (
	"context"
	"math"
	"slices"
	"strings"
)

// A survey is one reading of a revision. It calls back for each use of the words
// that are watched, and counts those uses.
type survey struct {
	watchers map[string][]watcher
	// uses are by kind of file and by word. The word "" counts lines.
	uses map[fileKind]map[string]int
}

// A watcher sees where a word is a term of line i, in some kinds of file.
type watcher struct {
	kinds []fileKind
	see   func(file string, lines []line, i, term int)
}

func newSurvey() *survey { return &survey{map[string][]watcher{}, map[fileKind]map[string]int{}} }

func (s *survey) watch(word string, kinds []fileKind, see func(file string, lines []line, i, term int)) {
	for _, kind := range kinds {
		s.uses[kind] = map[string]int{}
	}
	s.watchers[word] = append(s.watchers[word], watcher{kinds, see})
}

func (s *survey) read(ctx context.Context, tree Tree) error {
	if len(s.uses) == 0 {
		return nil
	}
	return readCode(ctx, tree, func(file string) bool { return s.uses[kindOf(file)] != nil }, func(file, content string) {
		kind, lines := kindOf(file), parseAll(strings.Split(content, "\n"))
		s.uses[kind][""] += len(lines)
		for i, l := range lines {
			for at, t := range l.terms {
				watchers := s.watchers[t.word]
				if len(watchers) > 0 {
					s.uses[kind][t.word]++
				}
				for _, w := range watchers {
					if slices.Contains(w.kinds, kind) {
						w.see(file, lines, i, at)
					}
				}
			}
		}
	})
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
