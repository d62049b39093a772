package critic

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

const format = "whackamole-rubric/1"

// A Book is a whole rubric.
type Book struct {
	Format        string             `yaml:"format"`
	MainCheckDays int                `yaml:"main_check_days"`
	SharedHelpers []string           `yaml:"shared_helpers"`
	Siblings      []string           `yaml:"sibling_repositories"`
	AttemptKey    string             `yaml:"attempt_to_fix_key"`
	Rules         []*Rule            `yaml:"rules"`
	Fields        []Field            `yaml:"fields,omitempty"`
	Words         map[string]Phrases `yaml:"words"`
	AddWords      map[string]Phrases `yaml:"add_words,omitempty"`

	KeyPattern *regexp.Regexp `yaml:"-"` // AttemptKey compiled, or nil
}

// Default returns the rubric that ships with the library. It must not be changed.
var Default = sync.OnceValue(func() *Book {
	b := &Book{Format: format}
	b.fillIn()
	return b
})

// fillIn gives b the default of all that it leaves out, and the default's rules.
func (b *Book) fillIn() {
	b.Format, b.MainCheckDays, b.Rules = format, cmp.Or(b.MainCheckDays, 14), nil
	for _, r := range slices.Concat(bans, classes) {
		b.Rules = append(b.Rules, &r)
	}
	replaced := b.Words
	b.Words = maps.Clone(words)
	maps.Copy(b.Words, replaced)
}

// Parse returns the default rubric with the amendments in text. It reports every
// mistake at once.
func Parse(text string) (*Book, error) {
	b, err := decode(strings.ReplaceAll(text, "\u00a0", " ")) // as pasted from a web page
	if err != nil {
		return nil, err
	}
	var errs []error
	if b.MainCheckDays < 0 {
		errs = append(errs, fmt.Errorf("main_check_days is %d, and must be 1 or more", b.MainCheckDays))
	}
	if b.AttemptKey != "" {
		if b.KeyPattern, err = regexp.Compile(b.AttemptKey); err != nil {
			errs = append(errs, fmt.Errorf("attempt_to_fix_key: %w", err))
		}
	}
	for _, f := range b.Fields {
		if fieldNamed(f.Name) == nil {
			errs = append(errs, fmt.Errorf("there is no field %q", f.Name))
		}
	}
	amendments, seen := slices.DeleteFunc(b.Rules, func(r *Rule) bool { return r == nil }), map[string]bool{}
	b.fillIn()
	for _, r := range amendments {
		if id := strings.ToLower(r.ID); seen[id] {
			errs = append(errs, fmt.Errorf("rule %s stands twice", r.ID))
		} else {
			seen[id], errs = true, append(errs, b.amend(r))
		}
	}
	return b, errors.Join(errs...)
}

var unknownKey = regexp.MustCompile(`field (\S+) not found in type \S+`)

func decode(text string) (*Book, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	var (
		b         Book
		wrongType *yaml.TypeError
	)
	err := decoder.Decode(&b)
	// The format comes before the keys, because a newer one may have others.
	switch name := strings.ToLower(strings.TrimSpace(b.Format)); {
	case err != nil && !errors.As(err, &wrongType) && !errors.Is(err, io.EOF):
		return nil, err
	case name != format && strings.HasPrefix(name, "whackamole-rubric/"):
		return nil, fmt.Errorf("the format is %q and this version reads %q: upgrade whackamole", b.Format, format)
	case name != format:
		return nil, fmt.Errorf("not a rubric: it needs the line \"format: %s\"", format)
	case wrongType != nil:
		return nil, errors.New(unknownKey.ReplaceAllString(strings.Join(wrongType.Errors, "; "), `unknown key "$1"`))
	case !errors.Is(decoder.Decode(&yaml.Node{}), io.EOF):
		return nil, errors.New(`a rubric is one YAML document: remove the second "---"`)
	}
	return &b, nil
}

// ruleID keeps an ID fit for a marker.
var ruleID = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*(?:-[A-Za-z0-9]+)*$`)

// amend adds a rule, or replaces each key that a gives.
func (b *Book) amend(a *Rule) error {
	r := b.Rule(a.ID)
	switch {
	case !ruleID.MatchString(a.ID) || a.ID == "none":
		return fmt.Errorf("rule %q: an id is letters, digits and hyphens, such as B9", a.ID)
	case slices.ContainsFunc(a.Evidence, func(e Requirement) bool { return e.Name == "" || e.Text == "" }):
		return fmt.Errorf("rule %s: each piece of evidence needs a name and a text", a.ID)
	case r == nil && a.Title == "":
		return fmt.Errorf("rule %s is not in the default rubric, so it needs a title", a.ID)
	case r == nil:
		a.from = Description
		b.Rules = append(b.Rules, a)
		return nil
	case a.Evidence != nil && r.IsClass() != a.IsClass():
		return fmt.Errorf("rule %s: a class needs evidence, and a ban takes none", a.ID)
	}
	r.Title, r.Text, r.Enabled = cmp.Or(a.Title, r.Title), cmp.Or(a.Text, r.Text), a.Enabled
	r.NoCode, r.Permits = r.NoCode || a.NoCode, cmp.Or(a.Permits, r.Permits)
	r.Says, r.Hints, r.Unless = ifGiven(a.Says, r.Says), ifGiven(a.Hints, r.Hints), ifGiven(a.Unless, r.Unless)
	r.Except, r.Excuse, r.Evidence = ifGiven(a.Except, r.Except), ifGiven(a.Excuse, r.Excuse), ifGiven(a.Evidence, r.Evidence)
	return nil
}

func ifGiven[S ~[]E, E any](given, usual S) S {
	if given == nil {
		return usual
	}
	return given
}

const header = `# The rubric for fixes of flaky tests.
#
# To amend it, save the keys that you change under the "format" line. Rules are
# matched by id, and "enabled: false" switches one off.
#
# A judge reads each rule's "text" and "evidence". Phrases only point it to
# sentences. A phrase is words in order, in any of their forms: "a|b" is either,
# and "$name" is a list of "words", which "add_words" extends.
`

// String returns the rubric as YAML that [Parse] reads.
func (b *Book) String() string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	_ = errors.Join(encoder.Encode(b), encoder.Close()) // it holds only strings, numbers and lists
	return header + out.String()
}

// Rule returns the rule with this ID in any letter case, or nil.
func (b *Book) Rule(id string) *Rule {
	for _, r := range b.Rules {
		if strings.EqualFold(r.ID, id) {
			return r
		}
	}
	return nil
}

func (b *Book) list(name string) Phrases { return slices.Concat(b.Words[name], b.AddWords[name]) }

// OwnWords returns the lists that a team has added to or replaced, a line each.
func (b *Book) OwnWords() (lines []string) {
	for _, lists := range []map[string]Phrases{b.AddWords, b.Words} {
		for _, name := range slices.Sorted(maps.Keys(lists)) {
			if !slices.Equal(lists[name], words[name]) {
				lines = append(lines, name+": "+strings.Join(lists[name], ", "))
			}
		}
	}
	return lines
}
