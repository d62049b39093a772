package sites

import (
	"context"
	"path"
	"slices"
	"strings"
)

const (
	maxAlike = 20
	// leastAlike is the resemblance that the best look-alike must have.
	leastAlike = 0.6
	// The best must also be twice as alike as the one at this rank. If so many are as good, they are the project's idiom.
	ordinary = 40
	// nearby is how many lines from a fix's code count as its place.
	nearby = 10
)

// alike returns the lines that stand out as like the code that the fixes changed. Code that has its
// fix, or the addition if there is one, is left out, unless the fixes keep coming back to it.
func (c *class) alike(ctx context.Context, tree Tree, added *addition) ([]Site, error) {
	const comesBack = 2 // multiplies the rank
	type file struct {
		name string
		code []string
		runs [][]*run
	}
	var files []file
	like, several := c.resemblance(), max(2, (len(c.fixes)+3)/4) // many fixes meet by chance
	err := readCode(ctx, tree, c.isKin, func(name, content string) {
		code := strings.Split(content, "\n")
		files = append(files, file{name, code, like.read(code)})
	})
	var found []candidate
	for _, f := range files {
		fixes, written := c.traces(f.name, f.code)
		for i, text := range f.code {
			one := candidate{Site: Site{Path: f.name, Line: i + 1, Text: strings.TrimSpace(text)}, rank: like.of(text, f.runs[i])}
			switch {
			case one.rank < leastAlike/8:
			case fixes[i] >= several:
				one.Fixes, one.rank = fixes[i], one.rank*comesBack
				found = append(found, one)
			case !written[one.Text] && (added == nil || !slices.ContainsFunc(parseAll(span(f.code, i-near, i+near)), added.isIn)):
				found = append(found, one)
			}
		}
	}
	return standingOut(found), err
}

// isKin reports whether a file is of a changed one's kind, and has its folder or its name.
func (c *class) isKin(file string) bool {
	dir, name := path.Split(file)
	return slices.ContainsFunc(c.changes, func(ch *change) bool {
		otherDir, otherName := path.Split(ch.path)
		return (dir == otherDir || name == otherName) && kindOf(file) == kindOf(ch.path)
	})
}

// traces returns how many fixes were near each line of a file, and the lines that they wrote in it.
// Lines have moved since, so a fix is found by those of its lines that the file has once.
func (c *class) traces(file string, code []string) (fixes []int, written map[string]bool) {
	const shortest = 13 // bytes; a shorter line may be anyone's
	fixes, written = make([]int, len(code)), map[string]bool{}
	var at map[string][]int
	for _, ch := range c.changes {
		if ch.path != file {
			continue
		}
		if at == nil {
			at = map[string][]int{}
			for i, text := range code {
				at[strings.TrimSpace(text)] = append(at[strings.TrimSpace(text)], i)
			}
		}
		for i, l := range ch.before { // a line that a fix only indents is guarded too
			if j := ch.became[i]; ch.removed[i] && j < len(ch.after) && slices.Equal(l.terms, ch.after[j].terms) {
				written[strings.TrimSpace(l.text)] = true
			}
		}
		isNear := map[int]bool{}
		for j, l := range ch.after {
			text := strings.TrimSpace(l.text)
			if written[text] = written[text] || ch.number[j] > 0; len(text) >= shortest && len(at[text]) == 1 {
				for i := max(0, at[text][0]-nearby); i <= min(at[text][0]+nearby, len(code)-1); i++ {
					isNear[i] = true
				}
			}
		}
		for i := range isNear {
			fixes[i]++
		}
	}
	return fixes, written
}

// standingOut returns the best candidates, none beside a better one, or nothing if none stands out.
func standingOut(found []candidate) []Site {
	var apart []candidate
	for _, c := range best(found, len(found), rankOf) {
		if len(apart) <= ordinary && !slices.ContainsFunc(apart, func(other candidate) bool { return c.isBeside(other.Site) }) {
			apart = append(apart, c)
		}
	}
	bar := leastAlike
	if len(apart) > ordinary {
		bar = max(bar, 2*apart[ordinary].rank)
	}
	if len(apart) == 0 || apart[0].rank < bar {
		return nil
	}
	// The others need less, once the best has shown that the fixes have something in common.
	least := max(bar/2, apart[0].rank/3)
	listed := spread(slices.DeleteFunc(apart, func(c candidate) bool { return c.rank < least }), 0)
	return listed[:min(len(listed), maxAlike)]
}
