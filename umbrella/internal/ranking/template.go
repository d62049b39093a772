package ranking

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Template is an issue form, or an issue template in Markdown.
type Template struct {
	Name, Path string
	Labels     []string
	// Questions are the required fields, and those that are an axis.
	Questions []Question
}

// A Question is one field of an issue form.
type Question struct {
	ID, Label string
	Choices   []string // of a dropdown
	Default   string   // among Choices
	Pledges   []string // the checkboxes that must be ticked
}

const (
	templateFolder = ".github/ISSUE_TEMPLATE"
	maxTemplates   = 30
)

func (s *System) readTemplate(r *reader, opts Options) error {
	var names []string
	best := 0
	for _, entry := range r.list(templateFolder) {
		name := path.Join(templateFolder, entry.Name())
		if entry.IsDir() || stem(name) == "config" || len(names) == maxTemplates ||
			!slices.Contains([]string{".yml", ".yaml", ".md"}, strings.ToLower(path.Ext(name))) {
			continue
		}
		names = append(names, entry.Name())
		template, err := parseTemplate(name, r.text(name))
		if err != nil {
			if (&Template{Path: name}).fit(opts) > 0 { // no other would have been used
				r.note(name, err)
			}
			continue
		}
		if fit := template.fit(opts); fit > best {
			best, s.Template = fit, *template
		}
	}
	if best == 0 && opts.Template != "" {
		return fmt.Errorf("no issue template %q could be read; %s has: %s", opts.Template, templateFolder, cmp.Or(strings.Join(names, ", "), "none"))
	}
	for _, q := range s.Template.Questions {
		if axis, ok := q.axis(); ok {
			axis.Carrier, axis.Source = InForm, s.Template.Path
			s.Axes = append(s.Axes, axis)
		}
	}
	return nil
}

func (q Question) axis() (Axis, bool) {
	levels := make([]Level, len(q.Choices))
	for i, choice := range q.Choices {
		levels[i].Name = choice
	}
	axis, ok := namedAxis(q.Label+" "+q.ID, levels)
	axis.Name = q.Label
	return axis, ok
}

// fit says how well a template suits an umbrella. At 0 it does not.
func (t *Template) fit(opts Options) int {
	if opts.Template != "" {
		if strings.EqualFold(opts.Template, t.Name) || stem(opts.Template) == stem(t.Path) {
			return 1
		}
		return 0
	}
	mentions := func(prefixes string) bool { return Mentions(stem(t.Path)+" "+t.Name, prefixes) }
	switch {
	case mentions("umbrella"):
		return 5
	case opts.Flaky && mentions("flak"):
		return 4
	case mentions("doc secur website"):
		return 0
	case stem(t.Path) == "bug" || stem(t.Path) == "bug report":
		return 3
	case mentions("bug defect"):
		return 2
	case mentions("regression problem") || stem(t.Path) == "issue":
		return 1
	}
	return 0
}

// Mentions reports whether a word of s begins with one of the prefixes, which spaces part.
func Mentions(s, prefixes string) bool {
	spaced := " " + strings.Join(words(s), " ")
	return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool { return strings.Contains(spaced, " "+prefix) })
}

type form struct {
	Name   string    `yaml:"name"`
	Labels labelList `yaml:"labels"`
	Body   []struct {
		Type       string `yaml:"type"`
		ID         string `yaml:"id"`
		Attributes struct {
			Label   string   `yaml:"label"`
			Options []option `yaml:"options"`
			Default *int     `yaml:"default"`
		} `yaml:"attributes"`
		Validations struct {
			Required bool `yaml:"required"`
		} `yaml:"validations"`
	} `yaml:"body"`
}

// A labelList is a list, or one string with commas.
type labelList []string

func (l *labelList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return node.Decode((*[]string)(l))
	}
	for label := range strings.SplitSeq(node.Value, ",") {
		if label = strings.TrimSpace(label); label != "" {
			*l = append(*l, label)
		}
	}
	return nil
}

type checkbox struct {
	Label    string `yaml:"label"`
	Required bool   `yaml:"required"`
}

// An option is a checkbox, or a dropdown's plain string.
type option checkbox

func (o *option) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		o.Label = node.Value
		return nil
	}
	return node.Decode((*checkbox)(o))
}

func parseTemplate(name, text string) (*Template, error) {
	if strings.EqualFold(path.Ext(name), ".md") {
		front, found := strings.CutPrefix(strings.TrimSpace(text), "---")
		if text, _, _ = strings.Cut(front, "\n---"); !found {
			text = ""
		}
	}
	var f form
	if err := yaml.Unmarshal([]byte(text), &f); err != nil {
		return nil, err
	}
	t := &Template{Name: f.Name, Path: name, Labels: f.Labels}
	for _, field := range f.Body {
		q := Question{ID: field.ID, Label: strings.TrimSpace(field.Attributes.Label)}
		for i, o := range field.Attributes.Options {
			if field.Type == "dropdown" {
				q.Choices = append(q.Choices, o.Label)
			} else if o.Required {
				q.Pledges = append(q.Pledges, o.Label)
			}
			if at := field.Attributes.Default; at != nil && *at == i {
				q.Default = o.Label
			}
		}
		if _, rates := q.axis(); q.Label != "" && (rates || field.Validations.Required || len(q.Pledges) > 0) {
			t.Questions = append(t.Questions, q)
		}
	}
	return t, nil
}
