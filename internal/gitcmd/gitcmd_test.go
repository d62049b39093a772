package gitcmd_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/gitcmd"
)

func TestSettingsFromTheEnvironmentHoldButForTheGuards(t *testing.T) {
	for name, value := range map[string]string{
		"COUNT": "2", "KEY_0": "safe.directory", "VALUE_0": "/srv/shop", "KEY_1": "core.fsmonitor", "VALUE_1": "true",
	} {
		t.Setenv("GIT_CONFIG_"+name, value)
	}
	for key, want := range map[string]string{"safe.directory": "/srv/shop\n", "core.fsmonitor": "false\n"} {
		got, err := gitcmd.Git{Dir: t.TempDir()}.Output(t.Context(), "config", "--get", key)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}
