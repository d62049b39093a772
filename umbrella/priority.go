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
	axis   ranking.Axis
	level  ranking.Level // zero if none could be chosen
	reason string        // Markdown
}

// rate fills every axis.
func (c *class) rate() error {
	for _, axis := range c.system.Axes {
		r := rating{axis: axis}
		switch answer, answered := c.answer(axis.Name); {
		case answered:
			value, err := choose(axis.Name, axis.Values, answer)
			if err != nil {
				return err
			}
			r.level, r.reason = ranking.Level{Name: value}, "the filer chose it"
		case len(axis.Levels) == 0:
			r.reason = "nothing shows the order of " + series(axis.Values, c.code)
			c.warnings = append(c.warnings, fmt.Sprintf("%q has no known order, so it is not set: answer it", axis.Name))
		case axis.Kind == ranking.Urgency:
			r.level, r.reason = c.urgency(axis)
		default:
			r.level, r.reason = c.effort(axis)
		}
		c.ratings = append(c.ratings, r)
	}
	return nil
}

// urgency gives the top tier to two reopens or a revert, and else the next one.
func (c *class) urgency(axis ranking.Axis) (level ranking.Level, reason string) {
	reason, tier := c.churnArgument(), 1
	reopens, reverts := c.cameBack()
	switch last := len(axis.Levels) - 1; {
	case c.opts.Disposition == Dismiss:
		tier = max(1, last)
	case c.opts.Disposition == Defer:
		tier = max(1, min(last, last/2+1))
	case reopens >= 2 || reverts >= 1:
		tier = 0
		reason += "; two reopens or one revert justify the top tier"
	default:
		reason += "; the top tier takes two reopens or one revert"
	}
	if tier < len(axis.Levels) {
		level = axis.Levels[tier]
	}
	return level, reason
}

func (c *class) churnArgument() string {
	var parts []string
	for _, cost := range c.costs() {
		if n, measured := cost.count.Value(); measured {
			parts = append(parts, english.Plural(n, cost.noun))
		} else {
			parts = append(parts, strings.TrimPrefix(english.Plural(0, cost.noun), "0 ")+" not measured")
		}
	}
	argument := fmt.Sprintf("%s in %s, for a churn score of %s", strings.Join(parts, " / "), c.dates(), c.score())
	if c.opts.Disposition != "" {
		argument += fmt.Sprintf("; a sanity check says to %s it", c.opts.Disposition)
		if c.opts.Assessment != "" {
			argument += " (" + c.prose(c.opts.Assessment, maxProse) + ")"
		}
		argument += ", so churn alone is no urgency"
	}
	return argument
}

// effort rates the fix by the code that it must cover. Its risk is never below
// the middle of the scale, as changes there have gone wrong before.
func (c *class) effort(axis ranking.Axis) (ranking.Level, string) {
	files := max(1, len(c.targets()))
	patches := len(c.fixes)
	reason := fmt.Sprintf("an estimate, from %s to change and %s to replace", english.Plural(files, "file"), english.Plural(patches, "earlier fix"))
	size := 0.25
	for _, larger := range []bool{files > 1 || patches > 2, files > 3 || patches > 5, files > 8} {
		if larger {
			size += 0.25
		}
	}
	switch axis.Kind {
	case ranking.Size:
		return axis.At(size), reason
	case ranking.Ease:
		return axis.At(1 - size), reason
	}
	risk := max(0.5, size)
	if _, reverts := c.cameBack(); reverts > 0 {
		risk, reason = max(risk, 0.75), reason+", in code where a change had to be reverted"
	}
	if !c.confirmed() {
		reason += ", with the cause unconfirmed"
	}
	return axis.At(risk), reason
}

func (c *class) answer(names ...string) (string, bool) {
	for _, key := range slices.Sorted(maps.Keys(c.opts.Answers)) {
		if slices.ContainsFunc(names, func(name string) bool { return sameName(name, key) }) {
			return c.opts.Answers[key], true
		}
	}
	return "", false
}

func sameName(a, b string) bool {
	return a != "" && (a == b || len(english.Words(a)) > 0 && slices.Equal(english.Words(a), english.Words(b)))
}

func (c *class) checkAnswers() error {
	known := mapped(c.system.Axes, func(a ranking.Axis) string { return a.Name })
	for _, q := range c.questions() {
		known = append(known, q.Label)
	}
	for _, key := range slices.Sorted(maps.Keys(c.opts.Answers)) {
		if !slices.ContainsFunc(known, func(name string) bool { return sameName(name, key) }) {
			return fmt.Errorf("the repository has no scale or required field %q to answer; it has %q", key, slices.Compact(known))
		}
	}
	return nil
}

// choose returns the value that answer names, whole or by some of its words.
func choose(name string, values []string, answer string) (string, error) {
	var partly []string
	for _, value := range values {
		if sameName(value, answer) {
			return value, nil
		}
		if mentions(value, answer) {
			partly = append(partly, value)
		}
	}
	if len(partly) != 1 {
		return "", fmt.Errorf("%q is not a value of %q, which has %q", answer, name, values)
	}
	return partly[0], nil
}

// mentions reports whether s holds the words of phrase.
func mentions(s, phrase string) bool {
	spaced := func(s string) string { return " " + strings.Join(english.Words(s), " ") + " " }
	return len(english.Words(phrase)) > 0 && strings.Contains(spaced(s), spaced(phrase))
}

// labelsAndFields returns only what the repository has, and with no ranking
// system, no labels at all.
func (c *class) labelsAndFields() (labels []string, fields []FieldValue) {
	labels, fields = []string{}, []FieldValue{}
	var wanted []string
	for _, r := range c.ratings {
		switch {
		case r.level.Name == "":
		case r.axis.Carrier == ranking.InLabel:
			wanted = append(wanted, r.level.Name)
		case r.axis.Carrier == ranking.InField:
			fields = append(fields, FieldValue{Project: r.axis.Source, Name: r.axis.Name, Value: r.level.Name})
		}
	}
	if c.opts.Triage == nil || len(c.ratings) == 0 {
		return labels, fields
	}
	if t := c.system.Template; t != nil {
		// A template's default priority gives way to the rating.
		wanted = append(wanted, slices.DeleteFunc(slices.Clone(t.Labels), func(label string) bool {
			return slices.ContainsFunc(c.system.Axes, func(a ranking.Axis) bool {
				return a.Carrier == ranking.InLabel && slices.ContainsFunc(a.Values, func(v string) bool { return strings.EqualFold(v, label) })
			})
		})...)
	}
	for _, name := range append(wanted, "umbrella") {
		at := slices.IndexFunc(c.opts.Triage.Labels, func(l churn.Label) bool { return strings.EqualFold(l.Name, name) })
		if at >= 0 && !slices.Contains(labels, c.opts.Triage.Labels[at].Name) {
			labels = append(labels, c.opts.Triage.Labels[at].Name)
		}
	}
	return labels, fields
}

func (c *class) prioritySummary() string {
	return cmp.Or(strings.Join(mapped(c.ratings, func(r rating) string {
		return r.axis.Name + " → " + cmp.Or(r.level.Name, "not set")
	}), ", "), "no ranking system detected")
}

func (c *class) prioritySection() string {
	if len(c.ratings) == 0 {
		return "## Priority — none detected\n\nNo ranking system was found, so no labels are proposed. The case for doing this first: " + c.churnArgument() + ".\n"
	}
	var sources, lines []string
	for _, r := range c.ratings {
		source := "the repository's labels"
		if r.axis.Carrier == ranking.InField {
			source = "the project board"
		} else if r.axis.Source != "" {
			source = c.code(r.axis.Source)
		}
		if !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
		line := fmt.Sprintf("%s: not set — because: %s.", c.text(r.axis.Name), r.reason)
		if r.level.Name != "" {
			line = fmt.Sprintf("%s: %s — because: %s.", c.text(r.axis.Name), c.code(r.level.Name), r.reason)
		}
		if r.level.Meaning != "" {
			by := "Its description"
			if where := cmp.Or(r.level.Source, r.axis.Source); where != "" && r.axis.Carrier != ranking.InField {
				by = c.code(where)
			}
			line += fmt.Sprintf(" %s says: “%s”", by, c.text(r.level.Meaning))
		}
		lines = append(lines, line)
	}
	return fmt.Sprintf("## Priority — per %s\n\n%s", series(sources, verbatim), bullets(lines, maxListed))
}
