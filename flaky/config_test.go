package flaky_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/flaky"
)

const healthYAML = `repo_health:
  dependency_audit:
    managers: [go]
  flaky_test_triage:
    window_days: 14 # a fortnight
    failure_rate_threshold: 0.07
    include_patterns: ["größe*", "test *"]
    exclude_patterns:
      - "*windows*"
  ci_churn:
    lane: CI
    red_runs: 3
    frozen_since: 2026-09-01
`

func TestEveryFormOfAConfigReadsAlike(t *testing.T) {
	want := &flaky.Config{
		Jobs:  flaky.JobOptions{WindowDays: 14, Threshold: 0.07, Include: []string{"größe*", "test *"}, Exclude: []string{"*windows*"}},
		Churn: flaky.ChurnOptions{Lane: "CI", RedRuns: 3, FrozenSince: time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)},
	}
	for shape, src := range map[string]string{
		"plain":      healthYAML,
		"document":   "---\n# settings\n" + healthYAML,
		"fenced":     "# Health\n\nSet `flaky_test_triage` here.\n\n```yaml\nother: [\n```\n\n```sh\ngrep ci_churn\n```\n\n```YAML\n" + healthYAML + "```\n",
		"two fences": "```\n" + strings.Replace(healthYAML, "  ci_churn:", "```\n\n```yml\nrepo_health:\n  ci_churn:", 1) + "```\n",
		"no root":    strings.TrimPrefix(healthYAML, "repo_health:\n"),
		"spellings":  strings.NewReplacer("window_days", "Window-Days", "0.07", "7%", "2026-09-01", "1 Sep 2026").Replace(healthYAML),
	} {
		for form, saved := range asSaved(t, src) {
			got, err := flaky.ParseConfig(saved)
			require.NoError(t, err, "%s, %s", shape, form)
			assert.Equal(t, want, got, "%s, %s", shape, form)
		}
	}
}

func TestConfigWarnings(t *testing.T) {
	for src, want := range map[string]string{
		"# Nothing here\n":                         "defaults apply",
		"flaky_test_triage:\n  window: 3\n":        `line 2: flaky_test_triage has no key "window"`,
		"flaky_test_triage:\nwindow_days: 3\n":     "line 2: window_days is ignored",
		"other:\n  flaky_test_triage:\n    a: 1\n": "defaults apply",
	} {
		config, err := flaky.ParseConfig(src)
		require.NoError(t, err)
		require.Len(t, config.Warnings, 1, src)
		assert.Contains(t, config.Warnings[0], want)
		assert.Zero(t, config.Jobs)
	}
}

func TestEveryBadConfigValueIsReportedWithItsLine(t *testing.T) {
	_, err := flaky.ParseConfig("# Health\n\n```yaml\nflaky_test_triage:\n  window_days: 0\n  failure_rate_threshold: 10\n" +
		"  include_patterns: [[a]]\n  window_days: 7\nci_churn: 5\n```\n")
	for _, want := range []string{
		"line 5: window_days", "line 6: failure_rate_threshold", "line 7: include_patterns", "line 8: window_days is ambiguous", "line 9: ci_churn",
	} {
		assert.ErrorContains(t, err, want)
	}
	_, err = flaky.ParseConfig("flaky_test_triage:\n  exclude_patterns: [*windows*]\n")
	assert.ErrorContains(t, err, "quotes")
	_, err = flaky.ParseConfig("a: &a [" + strings.Repeat("x,", 5000) + "]\nflaky_test_triage:\n" + strings.Repeat("  include_patterns: *a\n", 5000))
	assert.ErrorContains(t, err, "limit of 1000")
	_, err = flaky.ParseConfig(strings.Repeat("#", 2<<20))
	assert.ErrorContains(t, err, "limit of 1 MiB")
}

func FuzzParseConfig(f *testing.F) {
	f.Add(healthYAML)
	f.Add("Title\n```yaml\nflaky_test_triage: &a\n  include_patterns: [*a]\n```\n")
	f.Fuzz(func(t *testing.T, src string) {
		if config, err := flaky.ParseConfig(src); err == nil {
			triageRuns(t, &config.Jobs, runsOf("unit", "F."))
			checkChurn(t, flaky.ChurnSources{}, &config.Churn)
		}
	})
}

func TestConfigWithDottedSection(t *testing.T) {
	config, err := flaky.ParseConfig("repo_health.flaky_test_triage:\n  window_days: 7\n")
	require.NoError(t, err)
	assert.Equal(t, &flaky.Config{Jobs: flaky.JobOptions{WindowDays: 7}}, config)
}

func TestConfigBlamesOnlyAGlobThatIsAtFault(t *testing.T) {
	for list, atFault := range map[string]bool{"[*lint]": true, "[*(beta)]": true, `["*lint"`: false} {
		_, err := flaky.ParseConfig("flaky_test_triage:\n  exclude_patterns: " + list)
		require.Error(t, err)
		assert.Equal(t, atFault, strings.Contains(err.Error(), "needs quotes"), list)
	}
}

func TestAConfigWithTabsAndPastedSpaces(t *testing.T) {
	config, err := flaky.ParseConfig("repo_health:\n\tflaky_test_triage:\n\t\twindow_days:\u00a020\n\t\tbranch: next\n")
	require.NoError(t, err)
	assert.Equal(t, flaky.JobOptions{WindowDays: 20, Branch: "next"}, config.Jobs)
}
