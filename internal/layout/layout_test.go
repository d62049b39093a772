// Package layout_test keeps the arrows between the packages pointing one way.
package layout_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/whackamole/whackamole"

// mayReach lists, for each public package, the public packages that it may
// depend on, directly or not.
var mayReach = map[string]string{
	"":                            "",
	"churn":                       "",
	"churn/fixture":               "churn",
	"signature":                   "churn",
	"signature/ledger":            "churn signature cluster cluster/sites",
	"signature/ledger/ledgerhtml": "churn signature cluster cluster/sites signature/ledger",
	"cluster":                     "churn signature",
	"cluster/clusterexec":         "churn signature cluster",
	"cluster/clusterhtml":         "churn signature cluster",
	"cluster/check":               "churn signature cluster cluster/sites",
	"cluster/sites":               "churn",
	"flaky":                       "churn",
	"flaky/flakyhtml":             "churn flaky",
	"umbrella":                    "churn signature cluster cluster/sites flaky",
	"umbrella/diagnose":           "churn flaky",
	"umbrella/repair":             "churn flaky rubric",
	"secrets":                     "",
	"rubric":                      "",
	"rubric/gate":                 "rubric",
	"rubric/linear":               "rubric rubric/gate",
	"gitsource":                   "churn",
	"ghsource":                    "churn flaky",
	"ghsource/publish":            "churn signature cluster cluster/sites flaky ghsource umbrella rubric",
}

// list returns a field of go list for every package, by its path in the module.
func list(t *testing.T, field string) map[string][]string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, module+"/...").Output()
	require.NoError(t, err)
	packages := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		packages[strings.TrimPrefix(strings.TrimPrefix(paths[0], module), "/")] = paths[1:]
	}
	return packages
}

func isInternal(path string) bool { return strings.Contains("/"+path, "/internal/") }

func TestImportTable(t *testing.T) {
	for name, deps := range list(t, "Deps") {
		if isInternal(name) || name == "examples/whackamole" {
			continue
		}
		allowed, listed := mayReach[name]
		require.True(t, listed, "%s is not in the table", name)
		for _, dep := range deps {
			if public, ours := strings.CutPrefix(dep, module+"/"); ours && !isInternal(public) {
				assert.Contains(t, strings.Fields(allowed), public, "%s depends on it", name)
			}
		}
	}
}

func TestScoringLinksOnlyWhatItNeeds(t *testing.T) {
	deps := list(t, "Deps")
	for _, name := range []string{"signature", "cluster", "signature/ledger"} {
		require.NotEmpty(t, deps[name])
		assert.NotRegexp(t, `go-github|retryablehttp|net/http|html/template|os/exec|testify`, strings.Join(deps[name], " "), name)
	}
}

func TestTheExampleUsesOnlyPublicPackages(t *testing.T) {
	imports := list(t, "Imports")["examples/whackamole"]
	require.NotEmpty(t, imports)
	assert.NotContains(t, strings.Join(imports, " "), "/internal/")
}
