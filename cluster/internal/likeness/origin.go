package likeness

import (
	"maps"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
)

// LikelyOrigin looks among the last changes to the files of a fix, other than
// fixes, for one whose title says what the fix's does.
func (k *Corpus) LikelyOrigin(c *Case) (origin *history.Entry, reason string) {
	const (
		changes = 12
		recent  = 60 * 24 * time.Hour
		enough  = 8 // two words that few fixes use
	)
	if !c.IsFix() {
		return nil, ""
	}
	own, rarity := maps.Collect(evidence.Words(c.titles)), k.censuses[signalNamed("title")].rarity
	best := float64(enough)
	for _, file := range c.Places {
		if filerole.IsTestFile(file) {
			continue
		}
		touching := k.Index.Touching(file)[0]
		at, _ := slices.BinarySearchFunc(touching, c.Entry, history.ByOrder)
		for _, e := range touching[max(0, at-changes):at] {
			isFeature := e.Kind == churn.Commit && !e.IsMerge() && e.Change() == text.Other
			if !isFeature || e.Unit == c.Unit || c.When.Sub(e.At) > recent {
				continue
			}
			var shared []spelled
			worth := 0.0
			for stem := range evidence.Words(text.ParseSubject(e.Subject).Rest) {
				if word := (spelled{text: own[stem]}); word.text != "" && !c.placeStems[stem] && !evidence.IsStockStem(stem) && !slices.Contains(shared, word) {
					shared, worth = append(shared, word), worth+rarity(hashOf(stem))
				}
			}
			if worth >= best {
				origin, best, reason = e, worth, "both in "+file+"; "+listing(3, "both say ", quote)(shared)
			}
		}
	}
	return origin, reason
}
