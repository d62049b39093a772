package rubric_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/rubric"
)

func TestAmendments(t *testing.T) {
	loaded, err := rubric.Load(filepath.Join("testdata", "v1", "rubric.yaml"))
	require.NoError(t, err)
	reprinted, err := rubric.Read(strings.NewReader(loaded.String()))
	require.NoError(t, err)
	assert.Equal(t, loaded.String(), reprinted.String())

	const fix, siblings, cause = "Proposed fix", "Sibling-repo check", "Root cause"
	const gate = " for the ready flag, which the page itself reads, for at most 5s; then fail with the last state."
	const shared = "The shared fixture library has one address."
	for _, c := range []struct {
		changes       fields
		before, after string
	}{
		{fields{"Current main status": "Checked 2026-08-25."}, "substantive-reject B7", "release A2"},
		{fields{"Dedup check": ""}, "amend-and-resubmit B5-dedup", "release A2"},
		{fields{fix: soundFix + " Add a snooze."}, "needs-human", "substantive-reject B2"},
		{fields{fix: soundFix + " Run them serially."}, "needs-human", "substantive-reject B9"},
		{fields{fix: "Seed the generator, and print the seed."}, "needs-human", "release A8"},
		{fields{fix: "Wait" + gate}, "release A1", "needs-human"},
		{fields{fix: "Use waitForReady to wait" + gate}, "release A1", "release A1"},
		{fields{cause: shared}, "release A2", "amend-and-resubmit C6"},
		{fields{cause: shared, siblings: "Searched admin and mobile for the address; no matches."}, "release A2", "release A2"},
		{fields{cause: shared, siblings: "Found the same in admin (ENG-5) and mobile."}, "release A2", "amend-and-resubmit C6"},
		{fields{cause: shared, siblings: "Found the same in admin (ENG-5); nothing in mobile."}, "release A2", "release A2"},
	} {
		plan := rubric.Plan{Text: planWith(c.changes)}
		assert.Equal(t, c.before, outcome(reviewWith(t, plan, rubric.Options{})), c.changes)
		assert.Equal(t, c.after, outcome(reviewWith(t, plan, rubric.Options{Rubric: reprinted})), c.changes)
	}
}

func TestPrintedDefaultLoads(t *testing.T) {
	loaded, err := rubric.Read(strings.NewReader("\ufeff" + strings.ReplaceAll(rubric.Default().String(), "\n", "\r\n")))
	require.NoError(t, err)
	assert.Equal(t, "release A2", outcome(reviewWith(t, rubric.Plan{Text: planWith(nil)}, rubric.Options{Rubric: loaded})))
}

const formatLine = "format: whackamole-rubric/1\n"

var badRubrics = map[string]string{
	"":                                    `needs the line "format: whackamole-rubric/1"`,
	"# Rules\n\nBe kind.":                 "not a rubric",
	"format: whackamole-rubric/2\nnew: 1": "upgrade whackamole",
	formatLine + "main_days: 3":           `line 2: unknown key "main_days"`,
	formatLine + "main_check_days: -1":    "must be 1 or more",
	formatLine + "---\nrules: []":         "one YAML document",
	formatLine + "attempt_to_fix_key: (":  "attempt_to_fix_key: error parsing regexp",
	formatLine + "add_words: {slep: [x]}": "there is no list $slep",
	formatLine + "words: {add: [$add]}":   "the list $add contains itself",

	formatLine + "rules: [{id: B2, says: [<colour>]}]": "rule B2: \"<colour>\": there is no shape <colour>",
	formatLine + "rules: [{id: B22, enabled: false}]":  "B22 is not in the default rubric",
	formatLine + "rules: [{id: 'B 9', title: x}]":      "an id is letters, digits and hyphens",
	formatLine + "rules: [{id: B2}, {id: b2}]":         "stands twice",
	formatLine + "rules: [{id: A1, evidence: []}]":     "a class needs evidence",
	formatLine + "fields: [{name: mood}]":              `there is no field "mood"`,
}

func TestBadRubrics(t *testing.T) {
	for text, want := range badRubrics {
		_, err := rubric.Read(strings.NewReader(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(formatLine + "rules: [{id: B2, says: ['(a) ^ $sleep ... b|=c & !<code>']}]\nwords: {negator: [x]}")
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := rubric.Read(strings.NewReader(text)); err == nil {
			assert.NotEmpty(t, reviewWith(t, rubric.Plan{Text: planWith(nil)}, rubric.Options{Rubric: r}).Verdict)
		}
	})
}

func TestCommentsUseAmendedTitles(t *testing.T) {
	amended, err := rubric.Read(strings.NewReader(formatLine + "rules: [{id: A2, title: private fixtures}]"))
	require.NoError(t, err)
	result := reviewWith(t, rubric.Plan{Text: planWith(nil)}, rubric.Options{Rubric: amended})
	assert.Contains(t, result.Comment(rubric.Enforce), "A2 (private fixtures)")
	result, err = rubric.ReviewPull(t.Context(), rubric.Pull{Body: planWith(nil), Diff: longerSleep}, &rubric.Options{Rubric: amended, Now: reviewDay})
	require.NoError(t, err)
	assert.Contains(t, result.Text(), "A2 (private fixtures)")
}
