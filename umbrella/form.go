package umbrella

import (
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/ranking"
)

// A formField is a required field of the repository's issue form, with its answer in Markdown.
type formField struct{ Label, Answer string }

func (c *class) questions() []ranking.Question { return first(c.System.Template.Questions, maxListed) }

// fillForm answers the form in the body, as GitHub's API cannot apply one.
func (c *class) fillForm() error {
	for _, q := range c.questions() {
		answer, err := c.reply(q)
		if err != nil {
			return err
		}
		c.Form = append(c.Form, formField{q.Label, answer})
	}
	return nil
}

func (c *class) reply(q ranking.Question) (string, error) {
	for _, r := range c.Ratings {
		if r.Carrier == ranking.InForm && r.Name == q.Label && r.Level.Name != "" {
			return c.text(r.Level.Name), nil
		}
	}
	answer, answered := c.answers[q.Label]
	switch {
	case answered && len(q.Choices) > 0:
		choice, err := choose(q.Label, q.Choices, answer)
		return c.text(choice), err
	case len(q.Pledges) > 0 && strings.EqualFold(answer, "yes"):
		return "Confirmed by the filer: " + strings.Join(mapped(q.Pledges, c.text), " · "), nil
	case answered:
		return c.prose(answer, maxProse), nil
	case len(q.Pledges) > 0:
		c.warnings = append(c.warnings, fmt.Sprintf(`the form's %q asks for a person's word: answer it with "yes" to give yours`, q.Label))
		return "Not ticked: these are a person's to confirm, and a program drafted this issue.", nil
	case len(q.Choices) > 0:
		return c.pick(q), nil
	}
	return c.describe(q), nil
}

var noChoice = lazy.Regexp(`(?i)^\W*(?:other|n/?a|not applicable|unknown|not sure|all|any|main|master|latest)\b`)

// pick returns the one choice that the members name, or one that claims nothing.
func (c *class) pick(q ranking.Question) string {
	said := strings.Join(mapped(c.Symptoms, func(s *symptom) string { return s.Title }), "\n")
	if named := slices.DeleteFunc(slices.Clone(q.Choices), func(choice string) bool { return len(choice) < 3 || !mentions(said, choice) }); len(named) == 1 {
		return c.text(named[0])
	}
	if at := slices.IndexFunc(q.Choices, noChoice().MatchString); at >= 0 {
		return c.text(q.Choices[at])
	}
	if q.Default != "" {
		return c.text(q.Default) + " (the form's default)"
	}
	c.warnings = append(c.warnings, fmt.Sprintf("the evidence does not settle the form's %q: answer it with one of %q", q.Label, q.Choices))
	return "The evidence points to none of the choices."
}

// describe answers a free-text field by what its label asks for.
func (c *class) describe(q ranking.Question) string {
	asks := func(prefixes string) bool { return ranking.Mentions(q.Label+" "+q.ID, prefixes) }
	switch {
	case asks("expect"):
		return "That one fix would settle it, and the same kind of bug would not come back."
	case asks("repro steps"), mentions(q.Label, "you do"), mentions(q.Label, "I did"):
		return "There is no single reproduction yet. The first task above says where to start."
	case asks("version release commit"):
		return "Not tied to one release. The latest in this class is " + c.name(newest(c.Symptoms)) + "."
	case asks("test") && c.Tested != nil:
		return c.place(c.Test)
	case asks("since when"):
		return "At least since " + date(c.Symptoms[0].At) + "."
	case asks("happen describ descript summary actual current problem bug issue behavio instead"):
		return fmt.Sprintf("The same kind of bug keeps coming back: see %s, listed above.", c.names(c.Symptoms))
	}
	return "Not applicable: this issue is about a class of bugs, and not one report."
}
