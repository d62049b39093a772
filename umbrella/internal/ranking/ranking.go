// Package ranking learns how a repository ranks its work, from its governance
// documents, issue templates, labels and project fields. Every value that it
// returns is one that the repository wrote.
package ranking

import (
	"errors"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/decode"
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
	s := &System{}
	if triage != nil {
		s.Axes = labelAxes(triage.Labels)
		for _, field := range triage.Fields {
			if axis, ok := namedAxis(field.Name, levelsOf(field.Options)); ok {
				axis.Carrier, axis.Source = InField, field.Project
				s.Axes = append(s.Axes, axis)
			}
		}
	}
	r := &reader{files: files}
	if err := s.readTemplate(r, opts); err != nil {
		return nil, err
	}
	s.readDocuments(r)
	s.Gaps = r.gaps
	slices.SortStableFunc(s.Axes, func(a, b Axis) int { return int(a.Kind - b.Kind) })
	return s, nil
}

// adopt adds a scale from a document, unless it is already known. Then the
// document only lends its wording.
func (s *System) adopt(documented Axis) {
	known := false
	for _, axis := range s.Axes {
		known = known || axisWord(axis.Name) == axisWord(documented.Name)
		for i, level := range axis.Levels {
			at := slices.IndexFunc(documented.Levels, func(l Level) bool { return sameLevel(l.Name, level.Name) })
			if at >= 0 && axisWord(axis.Name) == axisWord(documented.Name) && level.Source == "" && documented.Levels[at].Meaning != "" {
				axis.Levels[i].Meaning, axis.Levels[i].Source = documented.Levels[at].Meaning, documented.Source
			}
		}
	}
	if !known {
		s.Axes = append(s.Axes, documented)
	}
}

func levelsOf(labels []churn.Label) []Level {
	levels := make([]Level, len(labels))
	for i, label := range labels {
		levels[i] = Level{Name: label.Name, Meaning: label.Description}
	}
	return levels
}

// labelAxes groups labels into families such as priority/*, P0 to P3 or sev*.
func labelAxes(labels []churn.Label) []Axis {
	var found families
	var lone []Level
	for _, level := range levelsOf(labels) {
		if family := familyOf(level.Name); family != "" {
			found.add(family, level)
		} else if slices.Contains(loneUrgencies, strings.Join(words(level.Name), " ")) {
			lone = append(lone, level)
		}
	}
	axes := found.axes()
	if len(lone) > 0 && !slices.ContainsFunc(axes, func(a Axis) bool { return a.Kind == Urgency }) {
		// Such labels all mean the top tier, so only the strongest is a level.
		axis, _ := namedAxis("Priority", lone)
		axis.Levels = axis.Levels[:1]
		axes = append(axes, axis)
	}
	for i := range axes {
		axes[i].Carrier = InLabel
	}
	return slices.DeleteFunc(axes, sizesPullRequests)
}

var loneUrgencies = []string{"blocker", "release blocker", "showstopper", "critical", "urgent"}

// sizesPullRequests knows the size/* labels that a bot puts on pull requests.
func sizesPullRequests(a Axis) bool {
	return a.Kind == Size && slices.ContainsFunc(a.Levels, func(l Level) bool {
		return slices.ContainsFunc(words(l.Meaning), func(w string) bool { return slices.Contains([]string{"pr", "prs", "pull", "lines"}, w) })
	})
}

// families collects levels by axis, in the order of their first mention.
type families struct {
	names  []string
	levels map[string][]Level
}

const maxLevels = 50

func (f *families) add(family string, level Level) {
	if f.levels == nil {
		f.levels = map[string][]Level{}
	}
	levels := f.levels[family]
	if levels == nil {
		f.names = append(f.names, family)
	}
	if at := slices.IndexFunc(levels, func(l Level) bool { return sameLevel(l.Name, level.Name) }); at >= 0 {
		if levels[at].Meaning == "" {
			levels[at].Meaning = level.Meaning
		}
	} else if len(levels) < maxLevels {
		f.levels[family] = append(levels, level)
	}
}

func (f *families) axes() (axes []Axis) {
	for _, name := range f.names {
		if axis, ok := namedAxis(strings.ToUpper(name[:1])+name[1:], f.levels[name]); ok && len(axis.Levels) > 0 {
			axes = append(axes, axis)
		}
	}
	return axes
}

// A reader reads a repository's files, and notes those that it could not.
type reader struct {
	files fs.FS
	gaps  []churn.Gap
}

const maxFileBytes = 1 << 20

func (r *reader) text(path string) string {
	text, err := decode.ReadFile(r.files, path, maxFileBytes)
	r.note(path, err)
	return text
}

func (r *reader) list(dir string) []fs.DirEntry {
	if r.files == nil {
		return nil
	}
	entries, err := fs.ReadDir(r.files, dir)
	r.note(dir, err)
	return entries
}

func (r *reader) note(path string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.gaps = append(r.gaps, churn.Gap{What: path, Why: err.Error()})
	}
}
