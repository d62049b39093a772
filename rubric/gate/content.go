package gate

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/criticmark"
	"github.com/whackamole/whackamole/rubric"
)

// planField finds a heading, or a short label before a colon, as in "**Fix:** …".
var planField = regexp.MustCompile(`(?m)^[ \t]*(?:#+ +\S|[-*+_ ]*\pL[\pL\d/*_-]*(?: [\pL\d/*_-]+){0,5}:[*_]*(?:\s|$))`)

// minRemarkWords tells a remark that may affect the plan from "thanks, on it".
const minRemarkWords = 4

// content is what a ticket says, as far as a verdict depends on it.
type content struct {
	revision []string  // the description, and the comments that state a field of the plan
	all      []string  // those and other people's remarks, in order
	lastSaid time.Time // of the last comment among them
}

// contentUntil leaves out the comments after a time, unless it is zero.
func (v *view) contentUntil(until time.Time) content {
	c := content{revision: []string{v.Description}, all: []string{v.Description}}
	for _, comment := range v.Comments {
		// A marker by someone else is not heeded, and no reason to judge again.
		said, marker := criticmark.Cut(comment.Body)
		_, keyed := keyIn(comment.ID)
		own := comment.Author == v.user && (marker != nil || keyed)
		if own || comment.Bot || !until.IsZero() && comment.At.After(until) {
			continue
		}
		switch {
		case verdictLine.MatchString(said):
			continue
		case planField.MatchString(said):
			c.revision = append(c.revision, said)
		case len(strings.Fields(said)) < minRemarkWords:
			continue
		}
		c.all, c.lastSaid = append(c.all, said), comment.At
	}
	return c
}

// verdictLine opens a verdict comment, such as another team's gate leaves.
var verdictLine = regexp.MustCompile(`^\s*(?:\\?\[shadow\\?\]\s*)?VERDICT:`)

func (v *view) content() content { return v.contentUntil(time.Time{}) }

// text returns the plan that is judged.
func (c content) text() string { return strings.Join(c.all, "\n\n## Comment\n\n") }

// verdictKey returns the key of the one verdict that c gets in a mode.
func (v *view) verdictKey(c content, mode rubric.Mode) key {
	digest := func(texts []string) key {
		parts := []string{"verdict", v.user, v.identity(), string(mode)}
		for _, text := range texts {
			// A tracker may respace text that nobody has changed.
			parts = append(parts, oneLine(text))
		}
		return keyOf(parts...)
	}
	k, revision := digest(c.all), digest(c.revision)
	copy(k[:revisionBytes], revision[:])
	return k
}

// current returns the verdict that the ticket's content already has in a mode.
func (v *view) current(mode rubric.Mode) (verdict, bool) {
	c := v.content()
	k := v.verdictKey(c, mode)
	changed := c.lastSaid
	for _, e := range v.History {
		if e.Edited && e.At.After(changed) {
			changed = e.At
		}
	}
	for _, prior := range slices.Backward(v.verdicts) {
		if prior.Mode == mode && (k.names(prior.ID) || !prior.keyed && prior.At.After(changed)) {
			return prior, true
		}
	}
	return verdict{}, false
}
