package umbrella

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
)

// A trial says whether a signature could know the next bug, which its lists will not name.
type trial struct {
	Recognised, Members, Days int
	Strangers                 []signature.Member
}

// trySignature empties its lists, and re-scores the history.
func (c *class) trySignature() error {
	over, blind := cmp.Or(c.Report.History, c.window), c.Published
	blind.Issues, blind.Commits = nil, nil
	result, err := signature.Rescore(blind, c.Report.Activity, signature.Scope{Window: over, MaxAdjacent: -1})
	if err != nil {
		return fmt.Errorf("try the signature: %w", err)
	}
	found := c.onePerChange(result.Members)
	strangers := where(found, func(m signature.Member) bool { return c.symptomOf(m.ID) == nil || !c.symptomOf(m.ID).Grouped })
	c.Trial = trial{len(found) - len(strangers), len(where(c.Symptoms, func(s *symptom) bool { return s.Grouped })), over.Days(), strangers}
	return nil
}

// onePerChange keeps the first item of a pull request, its commits and their backports.
func (c *class) onePerChange(items []signature.Member) []signature.Member {
	seen := map[*history.Unit]int{}
	return where(items, func(m signature.Member) bool {
		unit := c.index.Find(m.ID).Root().Unit
		seen[unit]++
		return seen[unit] == 1
	})
}

// findNearMisses picks the adjacent bugs that a reader could take for members: those
// that cite one, and those in the class's files whose titles have a word that a third
// of its own have. The rest share only a busy directory or a common word, unless they are very few.
func (c *class) findNearMisses() {
	bugs := c.onePerChange(where(c.Cluster.Adjacent, func(m signature.Member) bool {
		return (m.Kind == churn.Issue || c.index.Find(m.ID).Change() != text.Other) && c.exhibitOf(m.ID) == nil
	}))
	_, changes := c.changedFiles()
	topical, nearness := c.typicality(), map[churn.Ref]int{}
	for _, m := range bugs {
		if slices.ContainsFunc(m.Matches, func(match signature.Match) bool { return match.Signal == signature.Link }) {
			nearness[m.ID] = math.MaxInt
		} else if slices.ContainsFunc(c.index.Find(m.ID).Changed, func(path string) bool { return changes[path] > 0 }) {
			nearness[m.ID] = topical(m.Title) + len(where(c.Published.Errors, func(message string) bool { return strings.Contains(m.Title, message) }))
		}
	}
	near := where(bugs, func(m signature.Member) bool { return nearness[m.ID] > 0 || len(bugs) <= maxOfAKind })
	slices.SortStableFunc(near, func(a, b signature.Member) int { return nearness[b.ID] - nearness[a.ID] })
	c.NearMisses = first(near, maxInline)
	c.HasStrays = len(bugs) > len(c.NearMisses)
}
