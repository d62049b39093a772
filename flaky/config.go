package flaky

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/markdown"
)

// A Config is what a repo-health-config.md says. A key that it lacks is zero
// here, which means the default.
type Config struct {
	Jobs  JobOptions   // from repo_health.flaky_test_triage
	Churn ChurnOptions // from repo_health.ci_churn
	// Warnings name the keys that were not understood.
	Warnings []string
}

const (
	maxConfig     = 1 << 20
	maxConfigKeys = 1000 // in our sections, and so the items of a list
	configRoot    = "repo_health"
	jobSection    = "flaky_test_triage"
	churnSection  = "ci_churn"
)

// ParseConfig reads a configuration of up to 1 MiB: YAML, plain or fenced in
// Markdown. The sections of other tools are ignored. It reports every bad value
// at once, each with its line.
func ParseConfig(src string) (*Config, error) {
	if len(src) > maxConfig {
		return nil, fmt.Errorf("larger than the limit of %d MiB", maxConfig>>20)
	}
	src, err := decode.Exact(src)
	if err != nil {
		return nil, err
	}
	r := configReader{setOn: map[string]configValue{}}
	for _, block := range yamlBlocks(escape.StripANSI(src)) {
		if folded := foldKey(block.Text); !strings.Contains(folded, jobSection) && !strings.Contains(folded, churnSection) {
			continue // another tool's, and its mistakes are not ours to report
		}
		roots, err := yamlRoots(plainSpaces(block.Text))
		if err != nil {
			r.problems = append(r.problems, fmt.Errorf("in the YAML that starts on line %d: %w", block.Line, err))
		}
		for _, root := range roots {
			r.read("", root, block.Line)
		}
	}
	switch {
	case r.keys > maxConfigKeys:
		return nil, fmt.Errorf("more keys or list items than the limit of %d", maxConfigKeys)
	case len(r.problems) > 0:
		return nil, errors.Join(r.problems...)
	case !r.found:
		r.Warnings = append(r.Warnings, fmt.Sprintf("it has no %s.%s or %s section, so the defaults apply", configRoot, jobSection, churnSection))
	}
	return &r.Config, nil
}

// plainSpaces replaces the spaces that a paste from a web page leaves, and the tabs
// of an indent, which YAML allows nowhere.
func plainSpaces(src string) string {
	return tabIndent.ReplaceAllStringFunc(strings.ReplaceAll(src, "\u00a0", " "), func(tabs string) string { return strings.Repeat("    ", len(tabs)) })
}

var tabIndent = regexp.MustCompile(`(?m)^\t+`)

// yamlBlocks returns the fenced YAML of src, or else src from its first key on.
func yamlBlocks(src string) []markdown.CodeBlock {
	if fenced := markdown.CodeBlocks(src); len(fenced) > 0 {
		return filter(fenced, func(b markdown.CodeBlock) bool { return slices.Contains([]string{"", "yaml", "yml"}, b.Language) })
	}
	start := 0
	if _, err := yamlRoots(src); err != nil { // if what is above is YAML too, it may hold anchors
		if at := firstKey.FindStringIndex(src); at != nil {
			start = at[0]
		}
	}
	return []markdown.CodeBlock{{Text: src[start:], Line: 1 + strings.Count(src[:start], "\n")}}
}

var firstKey = regexp.MustCompile(`(?im)^["' ]*(repo[_-]health|flaky[_-]test[_-]triage|ci[_-]churn)["' ]*:`)

func foldKey(s string) string { return strings.ReplaceAll(strings.ToLower(s), "-", "_") }

type configReader struct {
	Config
	keys     int // read so far, as an alias can repeat them without end
	found    bool
	setOn    map[string]configValue
	problems []error
}

type configValue struct {
	line int
	text string
}

// read takes the keys of a section, of configRoot, or with no parent of a whole
// document. Walking nodes keeps their lines, and expands no alias more than once.
func (r *configReader) read(parent string, mapping *yaml.Node, firstLine int) {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content) && r.keys <= maxConfigKeys; i += 2 {
		key, value := mapping.Content[i], unalias(mapping.Content[i+1])
		name, line := strings.TrimPrefix(foldKey(key.Value), configRoot+"."), firstLine+key.Line-1
		if parent != "" {
			r.keys++
		}
		switch inSection := parent == jobSection || parent == churnSection; {
		case inSection && r.settings(parent)[name] == nil:
			r.Warnings = append(r.Warnings, fmt.Sprintf("line %d: %s has no key %q", line, parent, escape.Shorten(key.Value, 60)))
		case inSection:
			r.set(name, line, value, r.settings(parent)[name])
		case name == configRoot && parent == "":
			r.read(name, value, firstLine)
		case name == jobSection, name == churnSection:
			if r.found = true; value.Kind != yaml.MappingNode && !isNull(value) {
				r.problems = append(r.problems, fmt.Errorf("line %d: %s must hold keys and values", line, name))
			}
			r.read(name, value, firstLine)
		case r.settings(jobSection)[name] != nil:
			r.Warnings = append(r.Warnings, fmt.Sprintf("line %d: %s is ignored: indent it under %s", line, name, jobSection))
		}
	}
}

func (r *configReader) set(name string, line int, value *yaml.Node, set setting) {
	if len(value.Content) > maxConfigKeys {
		r.keys += len(value.Content)
		return
	} else if isNull(value) {
		return
	}
	now := configValue{line, value.Value}
	for _, item := range value.Content {
		now.text += "\n" + item.Value
	}
	if before, isSet := r.setOn[name]; isSet && before.text != now.text {
		r.problems = append(r.problems, fmt.Errorf("line %d: %s is ambiguous: line %d gives it another value", line, name, before.line))
	} else if err := set(value); err != nil {
		r.problems = append(r.problems, fmt.Errorf("line %d: %s: %w", line, name, err))
	}
	r.setOn[name] = now
}

// yamlRoots returns the root of each document in src. Front matter is one.
func yamlRoots(src string) (roots []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(src)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case err == nil:
			roots = append(roots, document.Content...)
		case errors.Is(err, io.EOF):
			return roots, nil
		case strings.Contains(err.Error(), "alphabetic or numeric"), strings.Contains(err.Error(), "unknown anchor"):
			return nil, fmt.Errorf("%w (a glob that starts with * needs quotes)", err)
		default:
			return nil, err
		}
	}
}

func unalias(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }
