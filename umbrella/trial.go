package umbrella

import (
	"fmt"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/signature"
)

// trySignature says whether the signature could know the next bug, which its
// lists will not name: it empties them, and re-scores the history.
func (c *class) trySignature(over churn.Window) (string, error) {
	if over.IsZero() {
		over = c.window
	}
	blind := c.published
	blind.Issues, blind.Commits = nil, nil
	result, err := signature.Rescore(blind, c.index.Activity(), signature.Scope{Window: over, MaxAdjacent: -1})
	if err != nil {
		return "", fmt.Errorf("try the signature: %w", err)
	}
	var (
		recognised int
		strangers  []signature.Member
	)
	seen := map[*history.Unit]bool{}
	for _, m := range result.Members {
		entry := c.index.Find(m.ID)
		if seen[entry.Root().Unit] {
			continue
		}
		if s := c.symptomOf(m.ID); s != nil && s.grouped {
			recognised++
		} else {
			strangers = append(strangers, m)
		}
		seen[entry.Root().Unit] = true
	}
	members := where(c.symptoms, func(s *symptom) bool { return s.grouped })
	figures := fmt.Sprintf("With its lists emptied, the signature recognises %d of the %s over %s, and admits %s",
		recognised, english.Plural(len(members), "member"), english.Plural(over.Days(), "day"), english.Plural(len(strangers), "stranger"))
	if len(strangers) > 0 {
		figures += ": " + series(strangers, func(m signature.Member) string {
			return fmt.Sprintf("%s (%s)", c.text(m.ID.Short()), c.prose(m.Title, maxQuote/2))
		})
	}
	if recognised == 0 {
		return figures + ". So a re-score will count only a recurrence that cites this issue or a member: read the ledger's suspects.", nil
	}
	return figures + ". Its paths and strings were chosen on this history, so it may know fewer later bugs.", nil
}
