package activity_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/gitsource"
	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/internal/fakegithub/contract"
	"github.com/whackamole/whackamole/internal/gittest"
	"github.com/whackamole/whackamole/internal/httpretry"
)

var window = churn.Window{Start: day(0), End: day(14)}

// day counts from the window's start.
func day(n float64) time.Time {
	return time.Date(2026, 9, 1, 6, 0, 0, 0, time.UTC).Add(time.Duration(n * float64(24*time.Hour))).Round(time.Second)
}

func on(n float64, what churn.EventType) churn.Event { return churn.Event{Type: what, At: day(n)} }

func said(n float64, body string) churn.Event {
	return churn.Event{Type: churn.Commented, At: day(n), Body: body, Author: "reporter"}
}

func issue(number int, title, body string, events ...churn.Event) churn.Item {
	return churn.Item{Kind: churn.Issue, Number: number, Title: title, Body: body, Labels: []string{"bug"}, Events: events}
}

func pull(number int, title, body string, commits []string, events ...churn.Event) churn.Item {
	return churn.Item{Kind: churn.Pull, Number: number, Title: title, Body: body, Commits: commits, Events: events}
}

// hurried returns a context under which no retry or rate limit takes time.
func hurried(t *testing.T) context.Context { return httpretry.SkipWaits(t.Context(), nil) }

// A hub is a fake GitHub with the repository acme/shop.
type hub struct {
	*fakegithub.Server
	repo *fakegithub.Repo
}

func newHub(t *testing.T, items ...churn.Item) hub {
	t.Helper()
	server := fakegithub.New(t, contract.Check)
	h := hub{server, server.Repo("acme/shop")}
	h.repo.Add(items...)
	return h
}

func (h hub) source(t *testing.T, adjust ...func(*ghsource.Options)) *ghsource.Source {
	t.Helper()
	opts := &ghsource.Options{BaseURL: h.URL, Token: fakegithub.ReadOnlyToken}
	for _, change := range adjust {
		change(opts)
	}
	source, err := ghsource.New("acme/shop", opts)
	require.NoError(t, err)
	return source
}

func (h hub) read(t *testing.T, q churn.Query) *churn.Activity {
	t.Helper()
	a, err := h.source(t).Activity(hurried(t), q)
	require.NoError(t, err)
	return a
}

func checkout(t *testing.T, git *gittest.Repo) *gitsource.Repo {
	t.Helper()
	repo, err := gitsource.Open(t.Context(), git.Dir, nil)
	require.NoError(t, err)
	return repo
}

func find(t *testing.T, a *churn.Activity, id string) churn.Item {
	t.Helper()
	i := slices.IndexFunc(a.Items, func(it churn.Item) bool { return it.Ref().String() == id })
	require.GreaterOrEqual(t, i, 0, "%s is not among %v", id, ids(a))
	return a.Items[i]
}

func ids(a *churn.Activity) []string {
	var all []string
	for _, it := range a.Items {
		all = append(all, it.Ref().String())
	}
	return all
}

// story writes an item's events as "opened@1 comment@2.5".
func story(it churn.Item) string {
	var parts []string
	for _, e := range it.Events {
		parts = append(parts, fmt.Sprintf("%s@%.3g", e.Type, e.At.Sub(day(0)).Hours()/24))
	}
	return strings.Join(parts, " ")
}

func gaps(a *churn.Activity) string { return fmt.Sprint(a.Gaps) }

// A shop is one history, in git and on GitHub, with two classes of bugs and every
// way to land a pull request.
type shop struct {
	hub
	git     *gittest.Repo
	tracker []churn.Item
	sha     map[string]string
}

func newShop(t *testing.T) shop {
	t.Helper()
	git, sha := gittest.New(t), map[string]string{}
	price := func(line string) gittest.Files {
		return gittest.Files{"cache/price.go": "package cache\n\nfunc Price() int {\n\tload()\n\t" + line + "\n\treturn price\n}\n"}
	}
	lock := func(name, line string) gittest.Files {
		return gittest.Files{name: "package cart\n\n// One\n// Two\n// Three\n// Four\n\nfunc Lock() {\n\t" + line + "\n}\n"}
	}
	git.Write(lock("cart/mutex.go", "wait()"))
	git.Commit(day(-60), "Start the shop", price("keep()"))
	sha["old"] = git.Commit(day(-30), "fix: refresh the price (#2)", price("refresh()"))
	git.Git("checkout", "-qb", "slow")
	sha["early"] = git.Commit(day(-20), "fix: cart lock timeout on checkout", lock("cart/mutex.go", "waitFor(5)"))
	git.Git("checkout", "-q", "main")
	sha["squash"] = git.Commit(day(2), "fix: drop the price cache on reload (#11)\n\nFixes #10", price("drop()"))
	git.Git("checkout", "-q", "slow")
	sha["late"] = git.Commit(day(3), "Tidy the comment", gittest.Files{"cart/doc.go": "package cart\n"})
	git.Git("checkout", "-q", "main")
	sha["merge"] = git.Merge(day(4), "slow", "Merge pull request #21 from acme/slow\n\nfix: cart lock timeout")
	sha["docs"] = git.Commit(day(5), "docs: describe the shop", gittest.Files{"README.md": "A shop\n"})
	sha["rebased1"] = git.Commit(day(6), "fix: drop the price cache twice, see #10", price("drop(); drop()"))
	sha["rebased2"] = git.Commit(day(6), "Cover the reload", gittest.Files{"cache/price_test.go": "package cache\n"})
	sha["revert"] = git.Commit(day(7), "Revert \"fix: drop the price cache twice, see #10\"\n\nThis reverts commit "+sha["rebased1"]+".", price("drop()"))
	git.Git("rm", "-q", "cart/mutex.go")
	sha["moved"] = git.Commit(day(9), "fix: cart lock timeout again (#23)\n\nFixes #22", lock("cart/lock.go", "waitFor(50)"))
	sha["after"] = git.Commit(day(16), "fix: the price after the window, see #10", price("later()"))

	const stale, locked = "It fails in cache/price.go with `error: price is stale after reload`", "cart/lock.go: `error: cart lock timed out`"
	robot := churn.Event{Type: churn.Commented, At: day(3.5), Author: "helper[bot]", Bot: true, Body: "Linked to #20"}
	open := pull(14, "fix: never cache the price", "For #12", nil, on(11, churn.Opened), said(12, "Why?"), said(12.5, "See #10"))
	open.Files = []string{"cache/price.go"}
	s := shop{hub: newHub(t), git: git, sha: sha, tracker: []churn.Item{
		issue(1, "Price is sometimes stale", stale+", like #10", on(-40, churn.Opened)),
		pull(2, "fix: refresh the price", "", []string{sha["old"]}, on(-31, churn.Opened), on(-30, churn.Merged)),
		issue(3, "Cart hangs", locked+", see #20", on(-50, churn.Opened), on(-45, churn.Closed), on(8, churn.Reopened), on(9, churn.Closed)),
		issue(4, "Stale price in search", stale, on(-50, churn.Opened), on(-45, churn.Closed), on(15, churn.Reopened)),
		issue(10, "Stale price after reload", stale, on(1, churn.Opened), said(1.5, "Me too"), on(2, churn.Closed), on(3, churn.Reopened),
			robot, said(4, "Still"), said(5, "Still"), said(5, "Still"), on(15, churn.Closed), said(15, "Too late")),
		pull(11, "fix: drop the price cache on reload", "Fixes #10", []string{sha["squash"]}, on(1.6, churn.Opened), said(1.7, "Good"), said(1.8, "Nit"), on(2, churn.Merged)),
		issue(12, "Price is stale again", stale+"\n\nSame as #10", on(5, churn.Opened)),
		pull(13, "fix: drop the price cache twice", "Fixes #12", []string{sha["rebased1"], sha["rebased2"]}, on(5.5, churn.Opened), on(6, churn.Merged)),
		open,
		issue(20, "Checkout times out", locked, on(0, churn.Opened), on(4, churn.Closed)),
		pull(21, "fix: cart lock timeout", "Fixes #20", []string{sha["early"], sha["late"], sha["merge"]}, on(3, churn.Opened), on(4, churn.Merged)),
		issue(22, "Checkout times out again", locked+"\n\nLike #20", on(8, churn.Opened), said(8.5, "Seen"), on(9, churn.Closed)),
		pull(23, "fix: cart lock timeout again", "Fixes #22", []string{sha["moved"]}, on(8.5, churn.Opened), on(9, churn.Merged)),
		{Kind: churn.Issue, Number: 30, Title: "Add a dark theme", Events: []churn.Event{on(14, churn.Opened)}},
	}}
	s.repo.LoadGit(git.Dir)
	s.repo.Add(s.tracker...)
	return s
}

func everything(w churn.Window) churn.Query {
	return churn.Query{Window: w, Lines: func(it churn.Item) bool { return len(it.Parents) < 2 || strings.HasPrefix(it.Title, "fix") }}
}

// commitsOf returns a's commits in an order and form that compare equal across sources.
func commitsOf(a *churn.Activity) []churn.Item {
	var commits []churn.Item
	for _, it := range a.Items {
		if it.URL = ""; it.Kind == churn.Commit {
			commits = append(commits, it)
		}
	}
	slices.SortFunc(commits, func(a, b churn.Item) int { return cmp.Compare(a.SHA, b.SHA) })
	return commits
}
