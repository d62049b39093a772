package umbrella

import (
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/umbrella/internal/ranking"
)

func (c *class) questions() []ranking.Question {
	if c.system.Template == nil {
		return nil
	}
	return first(c.system.Template.Questions, maxListed)
}

// fillForm answers the required fields of the repository's issue form under the
// headings that GitHub would give them. Its API cannot apply a form.
func (c *class) fillForm() error {
	var out strings.Builder
	for _, q := range c.questions() {
		answer, err := c.reply(q)
		if err != nil {
			return err
		}
		fmt.Fprintf(&out, "\n### %s\n\n%s\n", c.prose(q.Label, maxQuote), answer)
	}
	if out.Len() > 0 {
		c.form = fmt.Sprintf("## Required by %s\n%s", c.code(c.system.Template.Path), &out)
	}
	return nil
}

func (c *class) reply(q ranking.Question) (string, error) {
	for _, r := range c.ratings {
		if r.axis.Carrier == ranking.InForm && r.axis.Name == q.Label && r.level.Name != "" {
			return c.text(r.level.Name), nil
		}
	}
	answer, answered := c.answer(q.Label)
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

// pick returns the one choice that the members name, or one that claims nothing.
func (c *class) pick(q ranking.Question) string {
	said := strings.Join(mapped(c.symptoms, func(s *symptom) string { return s.title }), "\n")
	if named := slices.DeleteFunc(slices.Clone(q.Choices), func(choice string) bool { return len(choice) < 3 || !mentions(said, choice) }); len(named) == 1 {
		return c.text(named[0])
	}
	if at := slices.IndexFunc(q.Choices, patterns().noChoice.MatchString); at >= 0 {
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
	words := english.Words(q.Label + " " + strings.NewReplacer("_", " ", "-", " ").Replace(q.ID))
	asks := func(prefixes string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool { return strings.HasPrefix(word, prefix) })
		})
	}
	test, tested := c.model()
	switch {
	case asks("expect"):
		return "That one fix would settle it, and the same kind of bug would not come back."
	case asks("repro steps"), mentions(q.Label, "you do"), mentions(q.Label, "I did"):
		return "There is no single reproduction yet. The first task above says where to start."
	case asks("version release commit"):
		return "Not tied to one release. The latest in this class is " + c.nameOf(c.symptoms[len(c.symptoms)-1]) + "."
	case asks("test") && tested != nil:
		return c.place(test)
	case asks("since when"):
		return "At least since " + date(c.symptoms[0].at) + "."
	case asks("happen describ descript summary actual current problem bug issue behavio instead"):
		return fmt.Sprintf("The same kind of bug keeps coming back: see %s, listed above.", c.names(c.symptoms))
	}
	return "Not applicable: this issue is about a class of bugs, and not one report."
}
