package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/signature"
)

func TestLedger(t *testing.T) {
	on := func(kind churn.EventType, day int, body string) churn.Event {
		return churn.Event{Type: kind, At: time.Date(2026, 9, day, 10, 0, 0, 0, time.UTC), Body: body, Author: "maintainer"}
	}
	sig := signature.Signature{Cluster: "stale-price", Issues: []churn.Ref{{Number: 1}}}
	server := fakegithub.New(t)
	// The search of acme/blind comes back empty, with no error.
	for name, unlisted := range map[string]bool{"acme/shop": false, "acme/blind": true} {
		repo := server.Repo(name)
		repo.Add(
			churn.Item{Kind: churn.Issue, Number: 1, Title: "Stale price", Events: []churn.Event{
				on(churn.Opened, 1, ""), on(churn.Closed, 2, ""), on(churn.Reopened, 40, ""),
			}},
			churn.Item{Kind: churn.Issue, Number: 2, Title: "Umbrella: stale price", Body: sig.String(), Events: []churn.Event{
				on(churn.Opened, 13, ""), on(churn.Commented, 16, "Fixed by #3."), on(churn.Closed, 16, ""),
			}},
			churn.Item{Kind: churn.Pull, Number: 3, Title: "fix: drop the cache", Events: []churn.Event{on(churn.Opened, 14, ""), on(churn.Merged, 15, "")}},
		)
		repo.Edit(2, func(issue *fakegithub.Issue) { issue.Unlisted = unlisted })
	}
	steps := documentedSteps(t)
	runScripts(t, "ledger", func(env *testscript.Env) error {
		env.Vars = append(env.Vars, server.Env()...)
		for name, script := range steps {
			env.Setenv(name, script)
		}
		return os.WriteFile(filepath.Join(env.WorkDir, "sample.json"), []byte(sample), 0o600)
	})
}

// documentedSteps returns the scripts of the weekly workflow by the first word of their names, such as STEP_Keep.
func documentedSteps(t *testing.T) map[string]string {
	t.Helper()
	doc, err := os.ReadFile("../../docs/ledger.md")
	require.NoError(t, err)
	_, source, _ := strings.Cut(strings.ReplaceAll(string(doc), "\r", ""), "```yaml\n")
	source, _, _ = strings.Cut(source, "```")
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	require.NoError(t, yaml.Unmarshal([]byte(source), &workflow))
	scripts := map[string]string{}
	for _, step := range workflow.Jobs["report"].Steps {
		name, _, _ := strings.Cut(step.Name, " ")
		scripts["STEP_"+name] = step.Run
	}
	return scripts
}
