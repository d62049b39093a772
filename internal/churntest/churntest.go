// Package churntest makes up histories for tests and benchmarks.
package churntest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
)

// Day returns noon on a day of September 2026. Days below 1 are in August.
func Day(day int) time.Time { return time.Date(2026, 9, day, 12, 0, 0, 0, time.UTC) }

// Window runs from day 1 to day 15.
func Window() churn.Window { return churn.Window{Start: Day(1), End: Day(15)} }

// SHA returns a made-up SHA for a name.
func SHA(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:20])
}

// Commit returns a commit whose SHA is SHA(title).
func Commit(day int, title, body string, files ...string) churn.Item {
	return churn.Item{
		Kind: churn.Commit, SHA: SHA(title), Title: title, Body: body, Files: files,
		Events: []churn.Event{{Type: churn.Committed, At: Day(day)}},
	}
}

// Issue returns an issue that is opened on a day, and closed an hour later.
func Issue(number, day int, title, body string, labels ...string) churn.Item {
	return churn.Item{
		Kind: churn.Issue, Number: number, Title: title, Body: body, Labels: labels,
		Events: []churn.Event{{Type: churn.Opened, At: Day(day)}, {Type: churn.Closed, At: Day(day).Add(time.Hour)}},
	}
}

// Noise returns n unrelated fixes and bug reports in the Window, and the issue
// that tracks them. They share a busy file, a changelog, a stock error and a
// label, and their titles draw on one vocabulary.
func Noise(n int) []churn.Item {
	const tracker, stock = 1, "Part of #1.\n\nerror: context deadline exceeded\n"
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		letters := []byte(SHA(fmt.Sprint(random.IntN(max(n/2, 1000))))[:7])
		for i := range letters {
			letters[i] = 'g' + letters[i]%19
		}
		return string(letters)
	}
	items := []churn.Item{Issue(tracker, 1, "Known problems", "All of them are in server/server.go.", "bug")}
	items[0].Events = append(items[0].Events, churn.Event{Type: churn.Reopened, At: Day(2)})
	for i := range n {
		title := fmt.Sprintf("%s %s %d", word(), word(), i)
		if day := 2 + i%12; i%3 == 0 {
			items = append(items, Issue(1000+i, day, title, stock+"in server/server.go", "bug"))
		} else {
			items = append(items, Commit(day, "fix: "+title, stock, "server/server.go", "CHANGELOG.md", fmt.Sprintf("pkg%d/file%d.go", i%50, i)))
		}
	}
	return items
}

// Random returns a small history in which every kind of signal and event is
// likely, some of them before and after the Window.
func Random(random *rand.Rand) *churn.Activity {
	const items = 24
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	at := func() time.Time { return Day(random.IntN(22) - 3).Add(time.Duration(random.IntN(3)) * time.Hour) }
	prose := func() string {
		return pick("", "", "error: price is stale here", "panic: cart has no owner", "see cache/price.go",
			fmt.Sprintf("Fixes #%d", 1+random.IntN(items)), "Follow-up to "+SHA(fmt.Sprint(random.IntN(items)))[:9])
	}
	a := &churn.Activity{Repo: "acme/shop"}
	for i := range items {
		it := churn.Item{
			Title: pick("fix: ", "fix: ", "revert: ", "feat: ", "") + pick("stale price", "cart owner", "tax rounding") + pick(" on reload", " leak", " at checkout"),
			Body:  prose() + "\n" + prose(), Author: pick("one", "two"),
		}
		files := []string{pick("cache/price.go", "cache/ttl.go", "cart/cart.go", "tax/tax.go")}
		switch opened := at(); random.IntN(4) {
		case 0:
			it.Kind, it.Number, it.Events = churn.Issue, i+1, []churn.Event{{Type: churn.Opened, At: opened}}
			for range random.IntN(6) {
				kind := churn.EventType(pick("closed", "reopened", "comment", "comment"))
				it.Events = append(it.Events, churn.Event{Type: kind, At: opened.AddDate(0, 0, 1+random.IntN(9)), Body: prose(), Bot: random.IntN(4) == 0})
			}
		case 1:
			merged := opened.AddDate(0, 0, random.IntN(5))
			commit := churn.Item{Kind: churn.Commit, SHA: SHA(fmt.Sprint(i)), Title: pick(it.Title, "wip"), Files: files, Events: []churn.Event{{Type: churn.Committed, At: merged}}}
			it.Kind, it.Number, it.Commits = churn.Pull, i+1, []string{commit.SHA}
			it.Events = []churn.Event{{Type: churn.Opened, At: opened}, {Type: churn.Merged, At: merged}}
			a.Items = append(a.Items, commit)
		default:
			it.Kind, it.SHA, it.Files, it.Events = churn.Commit, SHA(fmt.Sprint(i)), files, []churn.Event{{Type: churn.Committed, At: opened}}
		}
		a.Items = append(a.Items, it)
	}
	return a
}

// Shuffled returns a with its items and their events in another order.
func Shuffled(a *churn.Activity, random *rand.Rand) *churn.Activity {
	shuffled := *a
	shuffled.Items = shuffle(a.Items, random)
	for i := range shuffled.Items {
		shuffled.Items[i].Events = shuffle(shuffled.Items[i].Events, random)
	}
	return &shuffled
}

func shuffle[T any](list []T, random *rand.Rand) []T {
	list = slices.Clone(list)
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

// Until returns a as a source would have seen it at end.
func Until(a *churn.Activity, end time.Time) *churn.Activity {
	earlier := *a
	earlier.Items = nil
	for _, it := range a.Items {
		it.Events = slices.DeleteFunc(slices.Clone(it.Events), func(e churn.Event) bool { return e.At.After(end) })
		if len(it.Events) > 0 {
			earlier.Items = append(earlier.Items, it)
		}
	}
	return &earlier
}
