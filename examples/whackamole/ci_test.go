package main

import (
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/internal/gittest"
)

func TestCI(t *testing.T) {
	september := func(day int) time.Time { return time.Date(2026, 9, day, 12, 0, 0, 0, time.UTC) }
	git := gittest.New(t)
	git.Commit(september(10), "ci: start", gittest.Files{
		".github/workflows/ci.yml": "jobs:\n  unit:\n    timeout-minutes: 10\n", "cart_test.go": "package shop\n",
	})
	git.Commit(september(28), "test: cover prices", gittest.Files{"price_test.go": "package shop\n"})

	server := fakegithub.New(t)
	repo := server.Repo("acme/shop")
	repo.LoadGit(git.Dir)
	repo.AddIssue(fakegithub.Issue{Title: "SOP for CI churn"})
	for i, conclusion := range []string{"failure", "success", "failure", "success", "failure", "success"} {
		repo.AddRun(fakegithub.Run{Attempts: []fakegithub.Attempt{
			{At: september(24 + i), Jobs: []fakegithub.Job{{Name: "unit", Conclusion: conclusion, Took: 9 * time.Minute}}},
		}})
	}
	runScripts(t, "ci", func(env *testscript.Env) error {
		env.Vars = append(append(env.Vars, server.Env()...), "REPO="+git.Dir)
		return nil
	})
}
