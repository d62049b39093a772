package rubric_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/rubric"
)

func TestCommentRoundTrip(t *testing.T) {
	const raise = "Raise `page_timeout` <b>a lot</b>."
	result := reviewWith(t, rubric.Plan{Text: planWith(fields{fix: "Wait for the ready event. " + raise, confidence: "3/5"})}, answering(rubric.Answer{
		Verdict: rubric.Reject, Classes: []string{"A1"}, HarnessContract: rubric.ContractRejected, Findings: []rubric.Finding{{Rule: "B2", Quote: raise}},
	}))
	comment := result.Comment(rubric.Shadow)
	assert.Regexp(t, `^\[shadow\] VERDICT: reject — B2, B6\n- B6: "3/5" .*\n- B2: "Raise `, comment)
	assert.Contains(t, comment, "\nFix class claimed: A1 (readiness gate).\n")
	assert.Contains(t, comment, "\n<!-- flaky-critic: verdict=reject mode=shadow disposition=substantive-reject statement-missing=B6 substantive=B2 -->\n")

	parsed, ok := rubric.ParseComment(comment)
	require.True(t, ok)
	assert.Equal(t, result.Marker(rubric.Shadow), parsed.Marker(rubric.Shadow))
	assert.Equal(t, "A1", parsed.Class)
	assert.Equal(t, rubric.ContractRejected, parsed.HarnessContract)
	require.Len(t, parsed.Findings, 2)
	for i, f := range parsed.Findings {
		f.Line = result.Findings[i].Line
		assert.Equal(t, result.Findings[i], f)
	}
}

const approval = "<!-- flaky-critic: verdict=approve mode=enforce disposition=release statement-missing=none substantive=none -->"

func TestParseMarker(t *testing.T) {
	marker, ok := rubric.ParseMarker(approval + "\r\n  <!-- flaky-critic: substantive=B2,B5-dedup  disposition=substantive-reject new=1 verdict=reject -->\r\n")
	require.True(t, ok)
	assert.Equal(t, "<!-- flaky-critic: verdict=reject mode=enforce disposition=substantive-reject statement-missing=none substantive=B2,B5-dedup -->", marker.String())
	for _, text := range []string{
		"", "> " + approval, "it said " + approval, "```\n" + approval + "\n```", "<!-- flaky-critic: amendment-proposal -->",
		"<!-- flaky-critic: verdict=approve disposition=second-reject -->", "<!-- flaky-critic: verdict=approve disposition=release",
	} {
		_, ok := rubric.ParseMarker(text)
		assert.False(t, ok, text)
	}
}

func FuzzParseComment(f *testing.F) {
	f.Add("VERDICT: approve — A1\n- B2: \"x\" — y\nFix class claimed: A1 (gate), A2.\n" + approval)
	f.Fuzz(func(t *testing.T, text string) {
		marker, found := rubric.ParseMarker(text)
		result, parsed := rubric.ParseComment(text)
		require.Equal(t, found, parsed)
		if found {
			assert.Equal(t, marker.Verdict, result.Verdict)
			again, _ := rubric.ParseMarker(marker.String())
			assert.Equal(t, marker.Disposition, again.Disposition)
		}
	})
}
