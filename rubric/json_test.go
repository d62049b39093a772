package rubric_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/rubric"
)

func TestALibraryCallerSeesNoSecretInAnyForm(t *testing.T) {
	result := reviewText(t, "Main: postgres://app:zebra42@db failed on 2026-01-05.")
	stored, err := json.Marshal(result)
	require.NoError(t, err)
	for _, form := range []string{string(stored), result.Text(), result.Comment(rubric.Enforce)} {
		assert.Contains(t, form, "postgres://REDACTED")
		assert.NotContains(t, form, "zebra")
	}
}

func TestARubricIsReadWithItsCodeFence(t *testing.T) {
	r, err := rubric.Read(strings.NewReader("```yaml\nformat: whackamole-rubric/1\nmain_check_days: 31\n```\n"))
	require.NoError(t, err)
	assert.Contains(t, r.String(), "main_check_days: 31")
}
