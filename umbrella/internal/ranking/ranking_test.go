package ranking_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/umbrella/internal/ranking"
)

func detect(t *testing.T, files map[string]string, triage *churn.Triage, opts ranking.Options) *ranking.System {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	system, err := ranking.Detect(tree, triage, opts)
	require.NoError(t, err)
	return system
}

// scales writes each axis as "Name: top > next".
func scales(s *ranking.System) string {
	var axes []string
	for _, axis := range s.Axes {
		var names []string
		for _, level := range axis.Levels {
			names = append(names, level.Name)
		}
		axes = append(axes, axis.Name+": "+strings.Join(names, " > "))
	}
	return strings.Join(axes, "; ")
}

func labels(list string) (all []churn.Label) {
	for label := range strings.SplitSeq(list, ",") {
		name, description, _ := strings.Cut(label, "=")
		all = append(all, churn.Label{Name: name, Description: description})
	}
	return all
}

func TestLabelScales(t *testing.T) {
	for list, want := range map[string]string{
		"bug,P2,P0,P1":                      "Priority: P0 > P1 > P2",
		"sev3,sev1,sev2,risk:low,risk:high": "Severity: sev1 > sev2 > sev3; Risk: risk:high > risk:low",
		"p1-chore,p3-minor-bug,p5-urgent":   "Priority: p5-urgent > p3-minor-bug > p1-chore",
		"P1=Low priority,P2,P3=Critical":    "Priority: P3 > P2 > P1",
		"P-low,P-critical,P-high,S-waiting": "Priority: P-critical > P-high > P-low",
		"low priority,🔥 high priority":      "Priority: 🔥 high priority > low priority",
		"critical,blocker,bug":              "Priority: blocker",
		"size/S,size/XL,size/M":             "Size: size/XL > size/M > size/S",
		"ease:hard,ease:easy,ease:medium":   "Ease: ease:easy > ease:medium > ease:hard",
		"priority/backlog,priority/important-longterm,priority/awaiting-more-evidence,priority/important-soon,priority/critical-urgent": "Priority: priority/critical-urgent > priority/important-soon > priority/important-longterm > priority/backlog",
		"size/S=A PR of 10 lines,size/L=A PR of 100 lines": "",
		"bug,s3,p2p,needs-priority,priority-queue,python3": "",
	} {
		assert.Equal(t, want, scales(detect(t, nil, &churn.Triage{Labels: labels(list)}, ranking.Options{})), list)
	}
}

func TestDocumentScales(t *testing.T) {
	for text, want := range map[string]string{
		"- **P0**: drop everything\n- **P1**: this week\n":                           "Priority: P0 > P1",
		"## Severity\n\n- Low: a nuisance\n-\u00a0Critical:\u00a0data is lost\n":     "Severity: Critical > Low",
		"| Severity | Means |\n|---|---|\n| Major | a |\n| Blocker | b |\n":          "Severity: Blocker > Major",
		"| `risk` | integer `1`–`3` | `1` contained, `3` cannot be undone |\n":       "Risk: 3 > 2 > 1",
		"Priority: 1-3 (1 = low, 3 = urgent)\nEase: easy / medium / hard\n":          "Priority: 3 > 2 > 1; Ease: easy > medium > hard",
		"Assign a priority from P0 (critical) to\n  P2 (low).\n":                     "Priority: P0 > P1 > P2",
		"Use `priority/low` unless it is `priority/high`.\n":                         "Priority: priority/high > priority/low",
		"- `priority: low` - some day\n- `priority: high` - soon\n":                  "Priority: priority: high > priority: low",
		"\ufeff# Rules\r\n\r\n### SEV-2\r\nsoon\r\n### SEV-1\r\nnow\r\n":             "Severity: SEV-1 > SEV-2",
		"Reviews are a high priority. Low risk changes need one.\n- Small commits\n": "",
		"## Severity of vulnerabilities\n- Low: a\n- High: b\n":                      "",
	} {
		assert.Equal(t, want, scales(detect(t, map[string]string{"docs/dev/triage.md": text}, nil, ranking.Options{})), text)
	}
}

func TestDocumentsLendTheirWordingToLabels(t *testing.T) {
	s := detect(t, map[string]string{
		"CONTRIBUTING.md": "- P0: drop everything\n- P1: this week\n- P2: no such label\n",
		"AGENTS.md":       "3. **No new tests.** Extend a suite.\n",
		"docs/RUNBOOK.md": "",
	}, &churn.Triage{Labels: labels("priority/p1,priority/p0")}, ranking.Options{})
	assert.Equal(t, "Priority: priority/p0 > priority/p1", scales(s))
	assert.Equal(t, ranking.Level{Name: "priority/p0", Meaning: "drop everything", Source: "CONTRIBUTING.md"}, s.Axes[0].At(1))
	assert.Equal(t, "AGENTS.md", s.NoNewTests)
	assert.Equal(t, "docs/RUNBOOK.md", s.Runbook)
}

func TestProjectFields(t *testing.T) {
	s := detect(t, nil, &churn.Triage{Fields: []churn.Field{
		{Name: "Status", Options: labels("Todo,Done")},
		{Name: "Size", Options: labels("🦔 Tiny,🐋 X-Large,🦑 Large")},
		{Name: "Priority", Options: labels("Gold,Silver")},
	}}, ranking.Options{})
	assert.Equal(t, "Priority: ; Size: 🐋 X-Large > 🦑 Large > 🦔 Tiny", scales(s), "an order is never guessed")
	assert.Equal(t, []string{"Gold", "Silver"}, s.Axes[0].Values)
}

const bugForm = `name: Bug report
labels: bug, triage
body:
  - {type: markdown, attributes: {value: Thanks}}
  - {type: textarea, id: what, attributes: {label: "What happened?"}, validations: {required: true}}
  - {type: textarea, attributes: {label: Anything else}}
  - {type: dropdown, id: severity, attributes: {label: How bad, options: [Low (not critical), Critical (down)]}}
  - {type: checkboxes, attributes: {label: Checks, options: [{label: I searched, required: true}, {label: I can help}]}}
`

func TestTemplates(t *testing.T) {
	files := map[string]string{
		".github/ISSUE_TEMPLATE/bug.yml":        bugForm,
		".github/ISSUE_TEMPLATE/a-docs.yml":     "name: Bug in the docs",
		".github/ISSUE_TEMPLATE/broken-bug.yml": "name: [",
		".github/ISSUE_TEMPLATE/test.md":        "---\nname: Flaking test\nlabels: [flake]\n---\nWhich: one: ?\n",
	}
	s := detect(t, files, nil, ranking.Options{})
	assert.Equal(t, ranking.Template{
		Name: "Bug report", Path: ".github/ISSUE_TEMPLATE/bug.yml", Labels: []string{"bug", "triage"},
		Questions: []ranking.Question{
			{ID: "what", Label: "What happened?", Required: true},
			{ID: "severity", Label: "How bad", Choices: []string{"Low (not critical)", "Critical (down)"}},
			{Label: "Checks", Required: true, Pledges: []string{"I searched"}},
		},
	}, s.Template)
	assert.Equal(t, "How bad: Critical (down) > Low (not critical)", scales(s))
	require.Len(t, s.Gaps, 1)
	assert.Equal(t, ".github/ISSUE_TEMPLATE/broken-bug.yml", s.Gaps[0].What)

	assert.Equal(t, []string{"flake"}, detect(t, files, nil, ranking.Options{Flaky: true}).Template.Labels)
	assert.Equal(t, "Bug in the docs", detect(t, files, nil, ranking.Options{Template: "a-docs"}).Template.Name)
	_, err := ranking.Detect(nil, nil, ranking.Options{Template: "epic"})
	assert.ErrorContains(t, err, `no issue template "epic"`)
}

func FuzzDetect(f *testing.F) {
	f.Add("- P0: now\n- P1: soon\nrisk: 1-5", bugForm, "P0,sev1,critical")
	f.Fuzz(func(t *testing.T, document, form, list string) {
		s := detect(t, map[string]string{"PDDA.md": document, ".github/ISSUE_TEMPLATE/bug.yml": form},
			&churn.Triage{Labels: labels(list)}, ranking.Options{})
		for _, axis := range s.Axes {
			for _, level := range axis.Levels {
				assert.Contains(t, axis.Values, level.Name)
				if axis.Carrier == ranking.InLabel {
					assert.Contains(t, list, level.Name, "no label is invented")
				}
			}
		}
	})
}
