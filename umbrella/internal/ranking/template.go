package ranking

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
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
	Required  bool
	Choices   []string // of a dropdown
	Default   string   // among Choices
	Pledges   []string // the checkboxes that must be ticked
}

func (s *System) readTemplate(opts Options) error {
	const folder, maxTemplates = ".github/ISSUE_TEMPLATE", 30
	entries, err := fs.ReadDir(s.files, folder)
	s.note(folder, err)
	var names []string
	broken := map[string]error{}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		isTemplate := !entry.IsDir() && stem(name) != "config" && slices.Contains([]string{".yml", ".yaml", ".md"}, strings.ToLower(path.Ext(name)))
		if !isTemplate || len(names) == maxTemplates {
			continue
		}
		names = append(names, entry.Name())
		if template, err := parseTemplate(name, s.text(name)); err != nil {
			broken[name] = err
		} else if template.fit(opts) > s.Template.fit(opts) {
			s.Template = template
		}
	}
	for _, name := range slices.Sorted(maps.Keys(broken)) {
		// With none for bugs it may be that one, whatever its file is called.
		if s.Template.Path == "" || (Template{Path: name}).fit(opts) > 0 {
			s.note(name, broken[name])
		}
	}
	if s.Template.Path == "" && opts.Template != "" {
		return fmt.Errorf("no issue template %q could be read; %s has: %s", opts.Template, folder, cmp.Or(strings.Join(names, ", "), "none"))
	}
	var asked []Question
	for _, q := range s.Template.Questions {
		var levels []Level
		for _, choice := range q.Choices {
			levels = append(levels, Level{Name: choice})
		}
		if isAxis := s.add(q.Label, q.Label+" "+q.ID, InForm, s.Template.Path, levels); isAxis || q.Required {
			asked = append(asked, q)
		}
	}
	s.Template.Questions = asked
	return nil
}

// fit says how well a template suits an umbrella. At 0 it does not.
func (t Template) fit(opts Options) int {
	mentions := func(prefixes string) bool { return Mentions(stem(t.Path)+" "+t.Name, prefixes) }
	switch {
	case opts.Template != "" && (strings.EqualFold(opts.Template, t.Name) || stem(opts.Template) == stem(t.Path)):
		return 1
	case opts.Template != "":
	case mentions("umbrella"):
		return 5
	case opts.Flaky && mentions("flak"):
		return 4
	case mentions("doc secur website"):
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

// A form has the keys of GitHub's syntax.
type form struct {
	Name   string
	Labels yaml.Node // a list, or one string with commas
	Body   []struct {
		Type, ID   string
		Attributes struct {
			Label   string
			Options []yaml.Node // a dropdown's strings, or checkboxes
			Default *int
		}
		Validations struct{ Required bool }
	}
}

func parseTemplate(name, text string) (Template, error) {
	if strings.EqualFold(path.Ext(name), ".md") {
		front, found := strings.CutPrefix(strings.TrimSpace(text), "---")
		if text, _, _ = strings.Cut(front, "\n---"); !found {
			text = ""
		}
	}
	var f form
	if err := yaml.Unmarshal([]byte(text), &f); err != nil {
		return Template{}, err
	}
	t := Template{Name: f.Name, Path: name}
	if f.Labels.Decode(&t.Labels) != nil {
		for label := range strings.SplitSeq(f.Labels.Value, ",") {
			t.Labels = append(t.Labels, strings.TrimSpace(label))
		}
	}
	for _, field := range f.Body {
		q := Question{ID: field.ID, Label: strings.TrimSpace(field.Attributes.Label), Required: field.Validations.Required}
		for i, option := range field.Attributes.Options {
			var checkbox struct {
				Label    string
				Required bool
			}
			if field.Type == "dropdown" && option.Value != "" {
				q.Choices = append(q.Choices, option.Value)
			} else if option.Decode(&checkbox) == nil && checkbox.Required {
				q.Pledges, q.Required = append(q.Pledges, checkbox.Label), true
			}
			if at := field.Attributes.Default; at != nil && *at == i {
				q.Default = option.Value
			}
		}
		if q.Label != "" {
			t.Questions = append(t.Questions, q)
		}
	}
	return t, nil
}
