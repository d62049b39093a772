package rubric_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/rubric"
)

func sarifOf(t *testing.T, diff string) string {
	t.Helper()
	result, err := rubric.ReviewDiff(t.Context(), diff, nil)
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, result.WriteSARIF(&out))
	return strings.Join(strings.Fields(out.String()), " ")
}

func TestSARIFPutsARemovalOnAnAddedLine(t *testing.T) {
	const removal = "--- a/a_test.go\n+++ b/a_test.go\n@@ -11,3 +11,2 @@\n \tcart.Add(item)\n-\trequire.Equal(t, 1, cart.Len())\n }\n"
	const note = "@@ -40,0 +40 @@\n+// a note\n"
	out := sarifOf(t, removal+note)
	assert.Contains(t, out, `"uri": "a_test.go" }, "region": { "startLine": 40, "startColumn": 1, "endLine": 40, "endColumn": 10 }`)
	assert.Contains(t, out, `"text": "a_test.go:12: require.Equal(t, 1, cart.Len()) the assertion is removed`)
	assert.Contains(t, out, `"help": { "text": "Keep the check`)
	assert.Contains(t, sarifOf(t, removal+"--- a/NEWS.md\n+++ b/NEWS.md\n"+note), `"uri": "NEWS.md" }, "region": { "startLine": 40,`)
	assert.Contains(t, sarifOf(t, removal), `"uri": "a_test.go" }, "region": { "startLine": 12,`)
}

func TestSARIFFollowsAnAlertThatMoves(t *testing.T) {
	fingerprint := regexp.MustCompile(`"primaryLocationLineHash": "\w+:1"`).FindString(sarifOf(t, longerSleep))
	require.NotEmpty(t, fingerprint)
	assert.Contains(t, sarifOf(t, strings.ReplaceAll(longerSleep, "11,3", "50,3")), fingerprint)
	assert.NotContains(t, sarifOf(t, strings.ReplaceAll(longerSleep, "cart_test", "mail_test")), fingerprint)
}
