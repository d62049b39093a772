package signature

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
)

// ErrNotFound is the error of [Parse] for a text that holds no block at all, as
// opposed to a damaged one.
var ErrNotFound = errors.New(`no cluster signature found: want the nine lines from "cluster:" to "signals:"`)

const (
	errorPrefix = "damaged signature: "
	maxText     = 16 << 20
	// maxProblems keeps the error for a badly damaged block to one readable line.
	maxProblems = 20
)

// Parse reads a signature, bare or anywhere in an issue's body.
//
// It accepts what editing in a browser does to one: any line endings, encoding,
// spacing, indentation, letter case and fence, and "->" for "→". An unknown or
// misplaced key, or a score that does not follow from its counts, goes into
// Warnings. It refuses anything that would have to be guessed, and its error
// names every bad line with its key.
func Parse(text string) (Signature, error) {
	if len(text) > maxText {
		return Signature{}, fmt.Errorf("the text is larger than the limit of %d MiB for a signature", maxText>>20)
	}
	_, misread := decode.Exact(text) // which matters only within the block
	// A terminal adds colours and a web page no-break spaces. String escapes those that are meant.
	blocks, err := findBlocks(strings.ReplaceAll(escape.StripANSI(decode.Text(text)), "\u00a0", " "))
	if err != nil {
		return Signature{}, cmp.Or(misread, err)
	}
	var (
		first    Signature
		problems []string
	)
	for i, b := range blocks {
		s, found := b.read()
		switch {
		case len(found) > 0:
			problems = append(problems, found...)
		case i == 0:
			first = s
		case len(problems) == 0:
			problems = disagreements(first, s, blocks[0][0].line, b[0].line)
		}
	}
	if len(problems) > maxProblems {
		problems = append(problems[:maxProblems], fmt.Sprintf("and %d more", len(problems)-maxProblems))
	}
	if len(problems) > 0 {
		return Signature{}, errors.New(errorPrefix + strings.Join(problems, "; "))
	}
	if misread != nil && strings.Contains(first.String(), "\ufffd") {
		return Signature{}, misread
	}
	return first, nil
}

func disagreements(a, b Signature, lineA, lineB int) []string {
	a.startAsWritten, a.endAsWritten, b.startAsWritten, b.endAsWritten = "", "", "", ""
	linesA, linesB := strings.Split(a.String(), "\n")[1:], strings.Split(b.String(), "\n")[1:]
	var differing []string
	for i, key := range keys {
		if linesA[i] != linesB[i] {
			differing = append(differing, key)
		}
	}
	if len(differing) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the two blocks at lines %d and %d disagree on %s", lineA, lineB, strings.Join(differing, ", "))}
}

// read returns the block's signature, or all that is wrong with it.
func (b block) read() (s Signature, problems []string) {
	seen := map[string]int{}
	furthest := 0
	for _, f := range b {
		position := slices.Index(keys, f.key)
		switch {
		case position < 0:
			s.Warnings = append(s.Warnings, f.say("unknown key"))
			continue
		case seen[f.key] > 0:
			problems = append(problems, f.say(fmt.Sprintf("repeated key, first on line %d", seen[f.key])))
			continue
		case position < furthest:
			s.Warnings = append(s.Warnings, f.say(fmt.Sprintf("misplaced key, which belongs before %q", keys[furthest])))
		}
		seen[f.key], furthest = f.line, max(furthest, position)
		if err := s.set(f); err != nil {
			problems = append(problems, f.say(err.Error()))
		}
	}
	for _, key := range keys {
		if seen[key] == 0 {
			problems = append(problems, fmt.Sprintf("%s: missing key in the block at line %d", key, b[0].line))
		}
	}
	if due := s.Weights.Score(s.Signals); s.Signals.Score == unscored {
		s.Signals.Score = due
	} else if due != s.Signals.Score {
		s.Warnings = append(s.Warnings, field{line: seen["signals"], key: "signals"}.say(
			fmt.Sprintf("score=%d does not follow from the counts and weights, which give %d", s.Signals.Score, due)))
	}
	return s, problems
}

func (f field) say(problem string) string {
	const longestKey = 40
	return fmt.Sprintf("line %d: %s: %s", f.line, cmp.Or(f.key[:min(len(f.key), longestKey)], "?"), problem)
}
