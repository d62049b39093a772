package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/internal/gittest"
)

func TestUmbrella(t *testing.T) {
	history := gittest.New(t)
	history.Commit(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), "Start", gittest.Files{"README.md": "shop\n"})
	for i, subject := range []string{"after reload", "after a second reload", "when a reload fails", "after a slow reload", "after the last reload"} {
		history.Commit(time.Date(2026, 3, 2+i, 0, 0, 0, 0, time.UTC), "fix: stale price "+subject,
			gittest.Files{"cache/price.go": fmt.Sprintf("package cache\n\nfunc Lookup() {\n\texpireAfter(%d)\n}\n", i)})
	}
	runScripts(t, "umbrella", func(env *testscript.Env) error {
		limited := fakegithub.New(t)
		limited.Repo("acme/shop").LoadGit(history.Dir)
		limited.Inject(fakegithub.NotFound, "graphql", fakegithub.Always)
		limited.Inject(fakegithub.NotFound, "git/trees", fakegithub.Always)
		env.Setenv("LIMITED_API", limited.URL)

		server := fakegithub.New(t)
		repo := server.Repo("acme/shop")
		repo.LoadGit(history.Dir)
		repo.AddLabels(fakegithub.Label{Name: "P0"}, fakegithub.Label{Name: "P1"})
		// The fake dates a new issue by the clock, which is after the scripts' window.
		server.InjectFunc(func(fakegithub.Request) fakegithub.Fault {
			if issue := repo.Issues[1]; issue != nil {
				issue.Events[0].At = time.Date(2026, 3, 9, 0, 0, 0, 0, time.UTC)
			}
			return ""
		})
		env.Vars = append(env.Vars, server.Env()...)
		env.Vars = append(env.Vars, "SHOP="+history.Dir, "READ_ONLY="+fakegithub.ReadOnlyToken)
		return nil
	})
}
