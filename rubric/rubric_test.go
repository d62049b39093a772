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

	opts := rubric.Options{Rubric: reprinted}
	plan := rubric.Plan{Text: planWith(fields{
		fix: "Add a snooze. Run them all serially. Seed the generator, and print the seed.", mainStatus: "Checked 2026-08-25.", dedup: "",
	})}
	assert.Equal(t, "substantive-reject B5-dedup,B7", outcome(reviewWith(t, plan, rubric.Options{})))
	assert.Equal(t, "needs-human", outcome(reviewWith(t, plan, opts)))
	prompt := promptFor(t, plan, opts)
	for _, want := range []string{
		"fresh for 30 days", "helper: the wait goes through waitForReady", "C6 (", "acme/admin, acme/mobile", "running tests one at a time",
		`B2: "Add a snooze."`, `B9: "Run them all serially."`, `A8: "Seed the generator`, "whether the seed is printed", "sleep: snooze",
	} {
		assert.Contains(t, prompt, want)
	}
	assert.NotContains(t, prompt, "B5-dedup")

	opts.Judge = answering(approve(evidence("A8", "printed", "print the seed"))).Judge
	assert.Contains(t, reviewWith(t, plan, opts).Text(), "VERDICT: approve — A8\nFix class claimed: A8 (seeded randomness)")
}

func TestEveryKeyOfTheFormatLoads(t *testing.T) {
	loaded, err := rubric.Read(strings.NewReader(formatLine + `
words: {loop: [$loop, whirl], amounts-to-b1: ["spin ... <number>"]}
add_words: {crutch: [scaffold]}
fields: [{name: dedup, labels: [lookalike], says: [asked around]}, {name: cause, labels: [culprit]}]
rules:
  - {id: B1, says: ["^ (just) =keep|go $loop ~ job & !dry-run"], hints: [$amounts-to-b1], except: [never], excuse: [fine], unless: [x]}
  - {id: A9, title: own, no_code: true, permits: B1, evidence: [{name: a, text: b, in: [fix], says: [c], hints: [d], unless: [e]}]}
`))
	require.NoError(t, err)
	opts := rubric.Options{Rubric: loaded}
	prompt := promptFor(t, rubric.Plan{Text: planWith(fields{fix: "The job keeps whirling. Spin it 3 times. Never spin it 4 times."})}, opts)
	assert.Equal(t, 2, strings.Count(prompt, "\nB1: "), prompt)
	assert.Contains(t, prompt, "crutch: scaffold")
	for _, changes := range []fields{{dedup: "", "Lookalikes": "None."}, {dedup: "", "Note": "I asked around."}} {
		assert.Equal(t, "amend-and-resubmit B5-dedup", outcome(reviewText(t, planWith(changes))))
		assert.Equal(t, "needs-human", outcome(reviewWith(t, rubric.Plan{Text: planWith(changes)}, opts)))
	}
}

func TestPrintedDefaultLoads(t *testing.T) {
	loaded, err := rubric.Read(strings.NewReader("\ufeff" + strings.ReplaceAll(rubric.Default().String(), "\n", "\r\n")))
	require.NoError(t, err)
	assert.Equal(t, rubric.Default().String(), loaded.String())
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

	formatLine + "rules: [{id: B22, enabled: false}]": "B22 is not in the default rubric",
	formatLine + "rules: [{id: 'B 9', title: x}]":     "an id is letters, digits and hyphens",
	formatLine + "rules: [{id: B2}, {id: b2}]":        "stands twice",
	formatLine + "rules: [{id: A1, evidence: []}]":    "a class needs evidence",
	formatLine + "fields: [{name: mood}]":             `there is no field "mood"`,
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
