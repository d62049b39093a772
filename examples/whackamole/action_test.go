package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// An expression in a script would let a branch's name run as code.
func TestTheActionExpandsNothingIntoAScript(t *testing.T) {
	source, err := os.ReadFile("../../.github/actions/whackamole/action.yml")
	require.NoError(t, err)
	var action struct {
		Runs struct{ Steps []struct{ Run string } }
	}
	require.NoError(t, yaml.Unmarshal(source, &action))
	var scripts string
	for _, step := range action.Runs.Steps {
		scripts += step.Run
	}
	require.Contains(t, scripts, "run.sh")
	assert.NotContains(t, scripts, "${{")
}
