package main

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/internal/gittest"
)

// TestGitHub gives each script a checkout in $CHECKOUT, whose remote is acme/shop
// on a fake GitHub. On acme/slow the first request is throttled, and on
// acme/partial the comments are forbidden.
func TestGitHub(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 9, n, 0, 0, 0, 0, time.UTC) }
	git := gittest.New(t)
	git.Commit(day(-30), "Start the shop", gittest.Files{"README.md": "A shop\n"})
	git.Commit(day(1), "Release", nil)
	git.Git("tag", "v2.4")
	git.Git("remote", "add", "origin", "git@github.com:acme/shop.git")
	var items []churn.Item
	for n := 1; n <= 3; n++ {
		git.Commit(day(3*n+1), fmt.Sprintf("fix: drop the price cache, try %d\n\nFixes #%d", n, n), gittest.Files{"cache/price.go": fmt.Sprintln(n)})
		items = append(items, churn.Item{
			Kind: churn.Issue, Number: n, Title: "Stale price after reload", Labels: []string{"bug"},
			Body: "cache/price.go says `error: price is stale after reload`",
			Events: []churn.Event{
				{Type: churn.Opened, At: day(3 * n)}, {Type: churn.Commented, At: day(3 * n), Body: "Me too"},
				{Type: churn.Closed, At: day(3*n + 1)}, {Type: churn.Reopened, At: day(3*n + 2)},
			},
		})
	}
	server := fakegithub.New(t)
	for _, name := range []string{"acme/shop", "acme/slow", "acme/partial"} {
		server.Repo(name).LoadGit(git.Dir)
		server.Repo(name).Add(items...)
	}
	git.Git("checkout", "-qb", "topic") // which has not landed, and must not count
	git.Commit(day(12), "fix: drop the price cache again\n\nFixes #3", gittest.Files{"cache/price.go": "4\n"})
	server.Inject(fakegithub.Throttle429, "/acme/slow", 2)
	server.Inject(fakegithub.Forbidden, "/acme/partial/issues/comments", fakegithub.Always)

	runScripts(t, "github", func(env *testscript.Env) error {
		env.Vars = append(append(env.Vars, server.Env()...), "CHECKOUT="+git.Dir, "XDG_CACHE_HOME="+filepath.Join(env.WorkDir, "cache"),
			"GH_CONFIG_DIR="+filepath.Join(env.WorkDir, "gh"))
		return nil
	})
}
