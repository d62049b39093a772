package sarif_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/sarif"
)

func TestWrite(t *testing.T) {
	rule := sarif.Rule{ID: "R", Summary: "Short"}
	var out strings.Builder
	require.NoError(t, sarif.Write(&out, []sarif.Alert{
		{Rule: rule, Error: true, Message: "see [here](1) {0}\x1b[31m", File: "a b/c#d.py", Line: 12, Width: 7, Snippet: "nap(😴)"},
		{Rule: rule, Message: "again", File: "e"},
	}))
	assert.JSONEq(t, `{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [{
		"tool": {"driver": {"name": "whackamole", "rules": [
			{"id": "R", "shortDescription": {"text": "Short"}, "fullDescription": {"text": "Short"}, "help": {"text": "Short"}}]}},
		"results": [
			{"ruleId": "R", "ruleIndex": 0, "level": "error", "message": {"text": "see \\[here\\](1) {{0}}"},
				"partialFingerprints": {"primaryLocationLineHash": "HASH:1"},
				"locations": [{"physicalLocation": {"artifactLocation": {"uri": "a%20b/c%23d.py"},
					"region": {"startLine": 12, "startColumn": 1, "endLine": 12, "endColumn": 8, "snippet": {"text": "nap(😴)"}}}}]},
			{"ruleId": "R", "ruleIndex": 0, "level": "warning", "message": {"text": "again"},
				"partialFingerprints": {"primaryLocationLineHash": "HASH:2"},
				"locations": [{"physicalLocation": {"artifactLocation": {"uri": "e"},
					"region": {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1}}}]}]}]}`,
		regexp.MustCompile(`[0-9a-f]{16}`).ReplaceAllString(out.String(), "HASH"))
}
