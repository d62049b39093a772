// Package ranking learns how a repository ranks its work, from its governance
// documents, issue templates, labels and project fields. Every value that it
// returns is one that the repository wrote.
package ranking

import (
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/english"
)

// A System is what was found.
type System struct {
	Axes []Axis
	// Template is the one that an umbrella should follow. It is zero if none suits.
	Template Template
	// NoNewTests is the document that forbids new tests, if one does.
	NoNewTests string
	// Runbook is a runbook or standard procedure, if there is one.
	Runbook string
	Gaps    []churn.Gap

	files fs.FS
}

// A Kind says what an axis rates.
type Kind int

// Urgency rates the problem. The others rate its fix.
const (
	Urgency Kind = iota
	Size
	Ease
	Risk
)

// A Carrier says where a value is recorded.
type Carrier int

// A value that only a document defines is recorded in the text alone.
const (
	InDocument Carrier = iota
	InForm
	InLabel
	InField
)

// An Axis is one scale.
type Axis struct {
	Name    string
	Kind    Kind
	Carrier Carrier
	Source  string // a file's path, or a board's URL; empty for labels
	// Levels run from the most urgent, largest, easiest or riskiest down. It is
	// empty if nothing shows their order.
	Levels []Level
	// Values are all that may be chosen, those outside the order too.
	Values []string
}

// A Level is one value of a scale.
type Level struct {
	Name    string
	Meaning string // in the repository's words; may be empty
	Source  string // the document that gave the meaning, if one did
}

// At returns the level at a height from 0, the bottom, to 1, the top.
func (a Axis) At(height float64) Level {
	last := len(a.Levels) - 1
	return a.Levels[last-int(math.Round(height*float64(last)))]
}

// Options say which template is wanted.
type Options struct {
	Template string // its name or file name; empty to choose one
	Flaky    bool   // the class is a flaky test
}

// Detect reads the system. Either of files and triage may be nil. The only error
// is a template that was asked for and does not exist.
func Detect(files fs.FS, triage *churn.Triage, opts Options) (*System, error) {
	s := &System{files: files}
	if files == nil {
		s.files = embed.FS{} // which is empty
	}
	triage = cmp.Or(triage, &churn.Triage{})
	s.readLabels(triage.Labels)
	for _, field := range triage.Fields {
		s.add(field.Name, field.Name, InField, field.Project, levelsOf(field.Options))
	}
	if err := s.readTemplate(opts); err != nil {
		return nil, err
	}
	s.readDocuments()
	slices.SortStableFunc(s.Axes, func(a, b Axis) int { return int(a.Kind - b.Kind) })
	return s, nil
}

// add adds a field with these values, if what is said about it names an axis.
func (s *System) add(name, about string, carrier Carrier, source string, levels []Level) bool {
	kind, isAxis := axisKinds[axisWord(about)]
	if !isAxis || len(levels) == 0 {
		return false
	}
	axis := Axis{Name: name, Kind: kind, Carrier: carrier, Source: source, Levels: order(kind, levels)}
	for _, level := range levels {
		axis.Values = append(axis.Values, level.Name)
	}
	s.Axes = append(s.Axes, axis)
	return true
}

// adopt adds a scale from a document, unless it is already known. Then the
// document only lends its wording.
func (s *System) adopt(f family, document string) {
	known := false
	for _, axis := range s.Axes {
		if axisWord(axis.Name) != f.name {
			continue
		}
		known = true
		for i, level := range axis.Levels {
			if at := f.find(level); at >= 0 && level.Source == "" && f.levels[at].Meaning != "" {
				axis.Levels[i].Meaning, axis.Levels[i].Source = f.levels[at].Meaning, document
			}
		}
	}
	if !known {
		s.add(f.title(), f.name, InDocument, document, f.levels)
	}
}

func levelsOf(labels []churn.Label) []Level {
	levels := make([]Level, len(labels))
	for i, label := range labels {
		levels[i] = Level{Name: label.Name, Meaning: label.Description}
	}
	return levels
}

// readLabels groups labels into families such as priority/*, P0 to P3 or sev*.
func (s *System) readLabels(labels []churn.Label) {
	var found families
	var lone []Level
	for _, level := range levelsOf(labels) {
		if name := familyOf(level.Name); name != "" {
			found.add(name, level)
		} else if slices.Contains(loneUrgencies, strings.Join(words(level.Name), " ")) {
			lone = append(lone, level)
		}
	}
	for _, f := range found.scales(1) {
		s.add(f.title(), f.name, InLabel, "", f.levels)
	}
	// Lone labels all mean the top tier, so only the strongest is a level.
	if !slices.ContainsFunc(s.Axes, func(a Axis) bool { return a.Kind == Urgency }) && s.add("Priority", "priority", InLabel, "", lone) {
		axis := &s.Axes[len(s.Axes)-1]
		axis.Levels = axis.Levels[:1]
	}
}

var loneUrgencies = []string{"blocker", "release blocker", "showstopper", "critical", "urgent"}

// A family is the levels that were found for the axis of one word.
type family struct {
	name   string
	levels []Level
}

func (f family) title() string { return strings.ToUpper(f.name[:1]) + f.name[1:] }

func (f family) find(level Level) int {
	return slices.IndexFunc(f.levels, func(l Level) bool { return sameLevel(l.Name, level.Name) })
}

// families are in the order of their first mention.
type families []family

func (all *families) add(name string, level Level) {
	const maxLevels = 50
	i := slices.IndexFunc(*all, func(f family) bool { return f.name == name })
	if i < 0 {
		*all = append(*all, family{name, []Level{level}})
	} else if f, at := &(*all)[i], (*all)[i].find(level); at >= 0 {
		f.levels[at].Meaning = cmp.Or(f.levels[at].Meaning, level.Meaning)
	} else if len(f.levels) < maxLevels {
		f.levels = append(f.levels, level)
	}
}

// scales keeps those with so many levels in order, less the size/* labels that a bot puts on pull requests.
func (all families) scales(least int) families {
	sizesPulls := func(l Level) bool { return english.NewSet("pr prs pull lines").Any(words(l.Meaning)) }
	return slices.DeleteFunc(all, func(f family) bool {
		kind, isAxis := axisKinds[f.name]
		return !isAxis || len(order(kind, f.levels)) < least || kind == Size && slices.ContainsFunc(f.levels, sizesPulls)
	})
}

// text reads one of the repository's files.
func (s *System) text(path string) string {
	const limit = 1 << 20
	text, err := decode.ReadFile(s.files, path, limit)
	s.note(path, err)
	return text
}

func (s *System) note(path string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.Gaps = append(s.Gaps, churn.Gap{What: path, Why: err.Error()})
	}
}
