package umbrella_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/umbrella"
)

func withReopens(n int) []churn.Item {
	items := append(stalePrices(), report(7, "Stale price after reload", "It happens in cache/price.go.", n))
	items[0].Body = "Fixes #7"
	return items
}

func TestTiers(t *testing.T) {
	reverted := append(stalePrices(), commit(8, `Revert "fix: stale price when a reload fails"`+"\nThis reverts commit "+sha(6)+".",
		hunk("cache/price.go", lookup, "-if entry.epoch != c.epoch {")))
	scale := labels("P3", "P0", "P1", "P2", "bug")
	for name, c := range map[string]struct {
		items  []churn.Item
		opts   umbrella.Options
		labels []churn.Label
		want   []string
	}{
		"one reopen":      {withReopens(1), umbrella.Options{}, scale, []string{"P1"}},
		"two reopens":     {withReopens(2), umbrella.Options{}, scale, []string{"P0"}},
		"a revert":        {reverted, umbrella.Options{}, scale, []string{"P0"}},
		"deferred":        {reverted, umbrella.Options{Disposition: "Defer"}, scale, []string{"P2"}},
		"dismissed":       {reverted, umbrella.Options{Disposition: umbrella.Dismiss}, scale, []string{"P3"}},
		"harm at hand":    {reverted, umbrella.Options{Disposition: umbrella.Defer, Answers: map[string]string{"priority": "p1"}}, scale, []string{"P1"}},
		"only a top tier": {stalePrices(), umbrella.Options{}, labels("critical"), []string{}},
		"earned top tier": {reverted, umbrella.Options{}, labels("critical", "Umbrella"), []string{"critical", "Umbrella"}},
		"no scale":        {reverted, umbrella.Options{}, labels("bug", "umbrella"), []string{}},
		"honest risk":     {reverted, umbrella.Options{}, labels("risk:low", "risk:medium", "risk:high"), []string{"risk:high"}},
	} {
		c.opts.Triage = &churn.Triage{Labels: c.labels}
		assert.Equal(t, c.want, prepare(t, &c.opts, c.items...).Issue.Labels, name)
	}
}

func TestEveryAxisAndRequiredFieldIsFilled(t *testing.T) {
	opts := &umbrella.Options{
		Disposition: umbrella.Defer, Assessment: "the cache goes away in June",
		Triage: &churn.Triage{
			Labels: labels("P0", "P1", "P2", "bug"),
			Fields: []churn.Field{{Project: "board", Name: "Size", Options: labels("XS", "S", "M", "L", "XL")}},
		},
		Files: fstest.MapFS{
			"PDDA.md": {Data: []byte("- P0: now\n- P1: this week\n- P2: when there is time\n\nrisk: 1-5\n")},
			".github/ISSUE_TEMPLATE/bug.yml": {Data: []byte(`
labels: [bug, P1, no-such-label]
body:
  - {type: textarea, attributes: {label: What happened}, validations: {required: true}}
  - {type: input, attributes: {label: Browser}, validations: {required: true}}
  - {type: dropdown, attributes: {label: Severity, options: [Low, Medium, High]}}
  - {type: dropdown, attributes: {label: Area, options: [Login, Price]}, validations: {required: true}}
  - {type: checkboxes, attributes: {label: Terms, options: [{label: I agree, required: true}]}}
`)},
		},
		Answers: map[string]string{"browser": "Any"},
	}
	draft := prepare(t, opts, stalePrices()...)
	assert.Equal(t, []string{"P2", "bug"}, draft.Issue.Labels)
	assert.Equal(t, []umbrella.FieldValue{{Project: "board", Name: "Size", Value: "M"}}, draft.Issue.Fields)
	for _, want := range []string{
		"(the cache goes away in June)", "`PDDA.md` says: “when there is time”", "- Risk: `3`",
		"### What happened\n\nThe same kind", "### Browser\n\nAny", "### Severity\n\nLow", "### Area\n\nPrice", "### Terms\n\nNot ticked",
	} {
		assert.Contains(t, draft.Markdown(), want)
	}
	assert.Len(t, draft.Warnings, 1)

	opts.Answers["Terms"] = "yes"
	draft = prepare(t, opts, stalePrices()...)
	assert.Contains(t, draft.Markdown(), "Confirmed by the filer: I agree")

	assert.Empty(t, draft.Warnings)
}

func TestWhatCouldNotBeReadIsNotReportedAsNoRanking(t *testing.T) {
	broken := func(name string) fstest.MapFS {
		return fstest.MapFS{".github/ISSUE_TEMPLATE/" + name: {Data: []byte("name: Bug report\nbody: [")}}
	}
	refused := func(what string) *churn.Triage { return &churn.Triage{Gaps: []churn.Gap{{What: what, Why: "refused"}}} }
	for _, c := range []struct {
		files          fstest.MapFS
		triage         *churn.Triage
		verdict, where string
	}{
		{broken("bug.yml"), &churn.Triage{}, "unknown", "leaves out .github/ISSUE\\_TEMPLATE/bug.yml,"},
		{broken("01.yml"), &churn.Triage{}, "unknown", "leaves out .github/ISSUE\\_TEMPLATE/01.yml,"},
		{nil, refused("labels"), "unknown", "leaves out labels,"},
		{nil, refused("project boards"), "none detected", "leaves out project boards,"},
		{nil, nil, "none detected", "leaves out labels and project fields,"},
		{nil, &churn.Triage{}, "none detected", "No ranking system was found, so"},
	} {
		draft := prepare(t, &umbrella.Options{Files: c.files, Triage: c.triage}, stalePrices()...)
		assert.Contains(t, draft.Markdown(), "## Priority — "+c.verdict+"\n")
		assert.Contains(t, draft.Markdown(), c.where)
		assert.Contains(t, draft.Summary(), "Priority:   "+c.verdict+"\n")
	}
}
