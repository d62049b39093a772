package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"

	"github.com/whackamole/whackamole/internal/fakegithub"
)

func TestReviewDiff(t *testing.T) { runScripts(t, "review_diff", nil) }

func TestReviewPulls(t *testing.T) {
	server := fakegithub.New(t)
	repo := server.Repo("acme/shop")
	for number, patch := range map[int]string{
		1: "@@ -5 +5 @@\n-\ttime.Sleep(time.Second)\n+\ttime.Sleep(time.Minute)",
		2: "@@ -5,9 +5,9 @@\n-cut short",
		3: "@@ -4,0 +5 @@\n+\tt.Skip()",
	} {
		repo.AddIssue(fakegithub.Issue{Number: number, Labels: []string{"flaky-fix"}, Pull: &fakegithub.Pull{
			Files: []fakegithub.File{{Name: "cart_test.go", Patch: patch}},
		}})
	}
	t.Cleanup(func() {
		assert.Len(t, server.Writes(), 2, "one review for each pull request that could be read")
		assert.Len(t, append(repo.Reviews(1), repo.Reviews(3)...), 2)
	})
	runScripts(t, "review_pulls", func(env *testscript.Env) error {
		env.Vars = append(env.Vars, server.Env()...)
		return nil
	})
}
