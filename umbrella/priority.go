package umbrella

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/umbrella/internal/ranking"
)

// A rating is the value chosen on one axis.
type rating struct {
	ranking.Axis
	Level    ranking.Level // zero if none could be chosen
	Answered bool          // by the filer
}

func (r rating) IsUrgency() bool { return r.Kind == ranking.Urgency }
func (r rating) IsRisk() bool    { return r.Kind == ranking.Risk }
func (r rating) OnBoard() bool   { return r.Carrier == ranking.InField }

// Document returns the file that gave the level's meaning, if one did.
func (r rating) Document() string {
	if r.OnBoard() {
		return r.Level.Source
	}
	return cmp.Or(r.Level.Source, r.Source)
}

// readSystem learns how the repository ranks its work, and takes the filer's answers to it.
func (c *class) readSystem() (err error) {
	if c.System, err = ranking.Detect(c.Options.Files, c.Options.Triage, ranking.Options{Template: c.Options.Template, Flaky: c.Flaky()}); err != nil {
		return err
	}
	var names []string
	c.answers = map[string]string{}
	for _, axis := range c.System.Axes {
		names = append(names, axis.Name)
	}
	names = distinct(append(names, mapped(c.questions(), func(q ranking.Question) string { return q.Label })...))
	for _, key := range slices.Sorted(maps.Keys(c.Options.Answers)) {
		meant := where(names, func(name string) bool { return sameName(name, key) })
		if len(meant) == 0 {
			return fmt.Errorf("the repository has no scale or required field %q to answer; it has %q", key, names)
		}
		for _, name := range meant {
			c.answers[name] = c.Options.Answers[key]
		}
	}
	return nil
}

// rate fills every axis.
func (c *class) rate() (err error) {
	for _, axis := range c.System.Axes {
		r := rating{Axis: axis}
		switch answer, answered := c.answers[axis.Name]; {
		case answered:
			if r.Level.Name, err = choose(axis.Name, axis.Values, answer); err != nil {
				return err
			}
			r.Answered = true
		case len(axis.Levels) == 0:
			c.warnings = append(c.warnings, fmt.Sprintf("%q has no known order, so it is not set: answer it", axis.Name))
		case !r.IsUrgency():
			r.Level = axis.At(c.effort(axis.Kind))
		case c.tier(axis) < len(axis.Levels):
			r.Level = axis.Levels[c.tier(axis)]
		}
		c.Ratings = append(c.Ratings, r)
	}
	return nil
}

func (c *class) EarnsTopTier() bool { return c.reopens >= 2 || c.Reverts >= 1 }

// tier counts from the top of a scale of urgency, which may have only that one.
func (c *class) tier(axis ranking.Axis) int {
	switch last := len(axis.Levels) - 1; {
	case c.Options.Disposition == Dismiss:
		return max(1, last)
	case c.Options.Disposition == Defer:
		return max(1, min(last, last/2+1))
	case c.EarnsTopTier():
		return 0
	}
	return 1
}

// effort rates the fix, from 0 to 1, by the code that it must cover. Its risk is
// never below the middle of the scale, as changes there have gone wrong before.
func (c *class) effort(kind ranking.Kind) float64 {
	files, patches, size := len(c.Targets), len(c.Fixes), 0.25
	for _, larger := range []bool{files > 1 || patches > 2, files > 3 || patches > 5, files > 8} {
		if larger {
			size += 0.25
		}
	}
	switch {
	case kind == ranking.Size:
		return size
	case kind == ranking.Ease:
		return 1 - size
	case c.Reverts > 0:
		return max(0.75, size)
	}
	return max(0.5, size)
}

func sameName(a, b string) bool { return a == b || mentions(a, b) && mentions(b, a) }

// mentions reports whether s holds the words of phrase.
func mentions(s, phrase string) bool {
	spaced := func(s string) string { return " " + strings.Join(english.Words(s), " ") + " " }
	return len(english.Words(phrase)) > 0 && strings.Contains(spaced(s), spaced(phrase))
}

// choose returns the value that answer names, whole or by some of its words.
func choose(name string, values []string, answer string) (string, error) {
	if at := slices.IndexFunc(values, func(value string) bool { return sameName(value, answer) }); at >= 0 {
		return values[at], nil
	}
	if partly := where(values, func(value string) bool { return mentions(value, answer) }); len(partly) == 1 {
		return partly[0], nil
	}
	return "", fmt.Errorf("%q is not a value of %q, which has %q", answer, name, values)
}

// labelsAndFields returns only what the repository has, and with no ranking
// system, no labels at all.
func (c *class) labelsAndFields() (labels []string, fields []FieldValue) {
	labels, fields = []string{}, []FieldValue{}
	if c.Options.Triage == nil || len(c.Ratings) == 0 {
		return labels, fields
	}
	var wanted, scales []string
	for _, r := range c.Ratings {
		if r.Carrier == ranking.InLabel {
			wanted, scales = append(wanted, r.Level.Name), append(scales, mapped(r.Values, strings.ToLower)...)
		} else if r.OnBoard() && r.Level.Name != "" {
			fields = append(fields, FieldValue{Project: r.Source, Name: r.Name, Value: r.Level.Name})
		}
	}
	// A template's default priority gives way to the rating.
	defaults := where(c.System.Template.Labels, func(label string) bool { return !slices.Contains(scales, strings.ToLower(label)) })
	for _, name := range slices.Concat(wanted, defaults, []string{"umbrella"}) {
		if at := slices.IndexFunc(c.Options.Triage.Labels, func(l churn.Label) bool { return strings.EqualFold(l.Name, name) }); at >= 0 {
			labels = append(labels, c.Options.Triage.Labels[at].Name)
		}
	}
	return distinct(labels), fields
}

func (c *class) prioritySummary() string {
	ratings := mapped(c.Ratings, func(r rating) string { return r.Name + " → " + cmp.Or(r.Level.Name, "not set") })
	return cmp.Or(strings.Join(ratings, ", "), render(c.pages, "unranked", c))
}

func (c *class) scaleGaps() []churn.Gap {
	return slices.Concat(c.System.Gaps, cmp.Or(c.Options.Triage, &churn.Triage{}).Gaps)
}

func (c *class) scalesNotGiven() (sources []string) {
	if c.Options.Files == nil {
		sources = append(sources, "governance documents and issue templates")
	}
	if c.Options.Triage == nil {
		sources = append(sources, "labels and project fields")
	}
	return sources
}

// UnreadScales names, as plain text, the places that may hold a scale and were not read.
func (c *class) UnreadScales() []string {
	return distinct(append(mapped(c.scaleGaps(), func(gap churn.Gap) string { return c.forReaders(gap).What }), c.scalesNotGiven()...))
}

// IsRankingUnknown reports that a file or the labels could not be read. Boards do not count, as few tokens may read them.
func (c *class) IsRankingUnknown() bool {
	return len(c.System.Gaps) > 0 || slices.Contains(c.UnreadScales(), "labels")
}
