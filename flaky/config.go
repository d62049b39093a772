package flaky

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/whackamole/whackamole/churn"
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
	reader := configReader{setOn: map[string]configValue{}}
	for _, block := range yamlBlocks(escape.StripANSI(src)) {
		if !namesSection(block.Text) {
			continue // another tool's, and its mistakes are not ours to report
		}
		roots, err := yamlRoots(plainSpaces(block.Text))
		if err != nil {
			if readAsAlias(err) {
				err = fmt.Errorf("%w (a glob that starts with * needs quotes)", err)
			}
			reader.problems = append(reader.problems, fmt.Errorf("in the YAML that starts on line %d: %w", block.Line, err))
			continue
		}
		reader.firstLine = block.Line
		for _, root := range roots {
			reader.readSections(root, true)
		}
	}
	if reader.tooLarge {
		return nil, fmt.Errorf("more keys or list items than the limit of %d", maxConfigKeys)
	}
	if len(reader.problems) > 0 {
		return nil, errors.Join(reader.problems...)
	}
	if !reader.found {
		reader.Warnings = append(reader.Warnings, fmt.Sprintf("it has no %s.%s or %s section, so the defaults apply", configRoot, jobSection, churnSection))
	}
	return &reader.Config, nil
}

// plainSpaces replaces the spaces that a paste from a web page leaves, and the tabs
// of an indent, which YAML allows nowhere.
func plainSpaces(src string) string {
	return tabIndent.ReplaceAllStringFunc(strings.ReplaceAll(src, "\u00a0", " "), func(tabs string) string { return strings.Repeat("    ", len(tabs)) })
}

var tabIndent = regexp.MustCompile(`(?m)^\t+`)

// readAsAlias reports whether err is about a value that starts with *.
func readAsAlias(err error) bool {
	return strings.Contains(err.Error(), "alphabetic or numeric") || strings.Contains(err.Error(), "unknown anchor")
}

func namesSection(src string) bool {
	src = foldKey(src)
	return strings.Contains(src, jobSection) || strings.Contains(src, churnSection)
}

// yamlBlocks returns the fenced YAML of src, or else src from its first key on.
func yamlBlocks(src string) []markdown.CodeBlock {
	fenced := markdown.CodeBlocks(src)
	if len(fenced) > 0 {
		return slices.DeleteFunc(fenced, func(b markdown.CodeBlock) bool { return !slices.Contains([]string{"", "yaml", "yml"}, b.Language) })
	}
	offset, number := 0, 1
	for line := range strings.Lines(src) {
		key, _, isKey := strings.Cut(foldKey(line), ":")
		if key = strings.Trim(key, `"' `); isKey && (key == configRoot || key == jobSection || key == churnSection) {
			if _, err := yamlRoots(src); err == nil {
				break // what is above is YAML too, and may hold anchors
			}
			return []markdown.CodeBlock{{Text: src[offset:], Line: number}}
		}
		offset, number = offset+len(line), number+1
	}
	return []markdown.CodeBlock{{Text: src, Line: 1}}
}

func foldKey(s string) string { return strings.ReplaceAll(strings.ToLower(s), "-", "_") }

type configReader struct {
	Config
	firstLine       int // of the block being read
	keys            int // read so far
	found, tooLarge bool
	setOn           map[string]configValue
	problems        []error
}

type configValue struct {
	line int
	text string
}

func (r *configReader) settings(section string) map[string]setting {
	if section == jobSection {
		return map[string]setting{
			"window_days":            wholeSetting(&r.Jobs.WindowDays, maxWindowDays),
			"failure_rate_threshold": fractionSetting(&r.Jobs.Threshold),
			"branch":                 textSetting(&r.Jobs.Branch),
			"include_patterns":       listSetting(&r.Jobs.Include),
			"exclude_patterns":       listSetting(&r.Jobs.Exclude),
		}
	}
	c := &r.Churn
	return map[string]setting{
		"lane": textSetting(&c.Lane),
		"frozen_since": func(n *yaml.Node) (err error) {
			c.FrozenSince, err = churn.ParseStart(n.Value)
			return err
		},
		"failure_rate":      fractionSetting(&c.FailureRate),
		"failure_streak":    wholeSetting(&c.FailureStreak, laneRuns),
		"merge_days":        numberSetting(&c.MergeDays),
		"waiting_pulls":     wholeSetting(&c.WaitingPulls, math.MaxInt32),
		"shared_file_share": fractionSetting(&c.SharedFileShare),
		"open_pulls":        wholeSetting(&c.OpenPulls, math.MaxInt32),
		"suites_per_day":    numberSetting(&c.SuitesPerDay),
		"repeat_fixes":      wholeSetting(&c.RepeatFixes, math.MaxInt32),
		"cluster_score":     wholeSetting(&c.ClusterScore, math.MaxInt32),
		"red_runs":          wholeSetting(&c.RedRuns, math.MaxInt32),
		"rescued_runs":      wholeSetting(&c.RescuedRuns, recentRuns),
		"timeout_margin":    numberSetting(&c.TimeoutMargin),
		"upkeep_share":      fractionSetting(&c.UpkeepShare),
	}
}

func (r *configReader) readSections(node *yaml.Node, top bool) {
	for key, value := range yamlPairs(node) {
		switch name := strings.TrimPrefix(foldKey(key.Value), configRoot+"."); {
		case r.tooLarge:
			return
		case name == configRoot && top:
			r.keys += len(value.Content) / 2 // an alias can repeat them without end
			r.tooLarge = r.keys > maxConfigKeys
			r.readSections(value, false)
		case name == jobSection, name == churnSection:
			r.found = true
			if value.Kind != yaml.MappingNode && !isNull(value) {
				r.problems = append(r.problems, fmt.Errorf("line %d: %s must hold keys and values", r.line(key), name))
			}
			r.readSection(name, value)
		case r.settings(jobSection)[name] != nil:
			r.Warnings = append(r.Warnings, fmt.Sprintf("line %d: %s is ignored: indent it under %s", r.line(key), name, jobSection))
		}
	}
}

func (r *configReader) readSection(section string, node *yaml.Node) {
	settings := r.settings(section)
	for key, value := range yamlPairs(node) {
		name, line := foldKey(key.Value), r.line(key)
		if r.keys++; r.keys > maxConfigKeys || len(value.Content) > maxConfigKeys {
			r.tooLarge = true
			return
		}
		if settings[name] == nil {
			r.Warnings = append(r.Warnings, fmt.Sprintf("line %d: %s has no key %q", line, section, escape.Shorten(key.Value, 60)))
			continue
		}
		if isNull(value) {
			continue
		}
		now := configValue{line, value.Value}
		for _, item := range value.Content {
			now.text += "\n" + item.Value
		}
		if before, set := r.setOn[name]; set && before.text != now.text {
			r.problems = append(r.problems, fmt.Errorf("line %d: %s is ambiguous: line %d gives it another value", line, name, before.line))
		} else if err := settings[name](value); err != nil {
			r.problems = append(r.problems, fmt.Errorf("line %d: %s: %w", line, name, err))
		}
		r.setOn[name] = now
	}
}

func (r *configReader) line(n *yaml.Node) int { return r.firstLine + n.Line - 1 }

// yamlRoots returns the root of each document in src. Front matter is one.
func yamlRoots(src string) (roots []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(src)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, document.Content...)
	}
}

// yamlPairs yields the keys and values of a mapping, and nothing for any other
// node. Walking nodes keeps their lines, and expands no alias more than once.
func yamlPairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i], unalias(mapping.Content[i+1])) {
				return
			}
		}
	}
}

func unalias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode && n.Alias != nil {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }
