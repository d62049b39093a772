package cluster_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/churntest"
)

// A reply spells the items of this history as $a to $z.
var lettered = map[string]churn.Item{
	"a": commit(3, "fix: websocket handshake stalls", "", "server/server.go"),
	"b": commit(6, "fix: retry the websocket handshake", "", "server/server.go"),
	"c": commit(9, "fix: bound websocket handshake time", "", "server/server.go"),
	"d": commit(2, "fix: coupon expiry", "", "cart/coupon.go"),
	"e": commit(5, "fix: coupon expiry at midnight", "", "cart/coupon.go"),
	"f": commit(8, "fix: coupon expiry in leap years", "", "cart/coupon.go"),
	"g": commit(4, "fix: invoice dated tomorrow", "", "bill/invoice.go"),
	"h": commit(7, "feat: export in local hours", "", "export/csv.go"),
	"r": commit(10, `Revert "Add a banner"`, "", "web/banner.go"),
	"z": commit(-500, "fix: websocket handshake never ends", "", "server/server.go"),
}

func regrouped(t *testing.T, group cluster.Grouper) (*cluster.Report, error) {
	t.Helper()
	items := churntest.Noise(40)
	for _, letter := range slices.Sorted(maps.Keys(lettered)) {
		items = append(items, lettered[letter])
	}
	return cluster.Scan(t.Context(), &churn.Activity{Items: items}, churntest.Window(), &cluster.Options{All: true, Group: group})
}

func spelled(reply string) string {
	for letter, it := range lettered {
		reply = strings.ReplaceAll(reply, "$"+letter, it.Ref().Short())
	}
	return reply
}

func replying(reply string) cluster.Grouper {
	return cluster.PromptAnalyst(func(context.Context, string) (string, error) { return spelled(reply), nil })
}

// letters gives each cluster as its members' letters, and the name that a reader gave it.
func letters(report *cluster.Report) (clusters []string) {
	for _, c := range report.Clusters {
		var found []string
		for letter, it := range lettered {
			for _, m := range c.Members {
				if m.ID == it.Ref() {
					found = append(found, letter)
				}
			}
		}
		slices.Sort(found)
		if c.Supplied {
			found = append(found, "="+c.Name)
		}
		clusters = append(clusters, strings.Join(found, ""))
	}
	return clusters
}

func TestReplyRegroups(t *testing.T) {
	const until = `{"until": "2026-09-15", `
	for name, c := range map[string]struct{ reply, want, note string }{
		"extend":        {until + `"classes": [{"name": "zones", "members": ["$d", "$e", "$f", "$g", "$h"]}]}`, "abc defgh=zones r", ""},
		"merge":         {until + `"classes": [{"name": "time", "members": ["$a", "$b", "$c", "$d", "$e", "$f"]}]}`, "abcdef=time r", ""},
		"split":         {until + `"classes": [{"name": "zones", "members": ["$d", "$g"]}]}`, "abc dg=zones ef r", ""},
		"dismiss":       {`{"dismiss": ["$a"]}`, "def r", "1 group of the scan's own dismissed"},
		"idle dismiss":  {`{"dismiss": ["$g"]}`, "abc def r", "nothing to dismiss for $g"},
		"complete":      {until + `"classes": [{"name": "zones", "members": ["$d", "$g"]}], "complete": true}`, "dg=zones r", "2 groups"},
		"later groups":  {`{"until": "2026-09-04", "complete": true}`, "bc ef r", ""},
		"twice":         {until + `"classes": [{"name": "one", "members": ["$g", "$h"]}, {"members": ["$h"]}]}`, "abc def gh=one r", `$h is in "one" and in class 2`},
		"too few":       {until + `"classes": [{"name": "one", "members": []}]}`, "abc def r", `"one" has fewer than two members`},
		"later fixes":   {`{"classes": [{"name": "dial", "members": ["$z", "$a"]}]}`, "abc=dial def r", `"dial" gained $b, $c`},
		"all have left": {`{"classes": [{"name": "dial", "members": ["$z"]}]}`, "abc=dial def r", "before the history, which are not counted: $z"},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := regrouped(t, replying("Here it is: "+c.reply))
			require.NoError(t, err)
			assert.ElementsMatch(t, strings.Fields(c.want), letters(report))
			assert.Contains(t, strings.Join(report.Notes, "\n"), spelled(c.note))
		})
	}
}

func TestEmptyReplyChangesNothing(t *testing.T) {
	plain, err := regrouped(t, nil)
	require.NoError(t, err)
	report, err := regrouped(t, replying(`{"classes": []}`))
	require.NoError(t, err)
	plain.Activity, report.Activity = nil, nil // its order is the map's
	assert.Equal(t, plain, report)
}

func TestGivenNameKeepsNoSecret(t *testing.T) {
	report, err := regrouped(t, replying(`{"classes": [{"name": "login with password=zebraquux", "members": ["$g", "$h"]}]}`))
	require.NoError(t, err)
	i := slices.IndexFunc(report.Clusters, func(c cluster.Cluster) bool { return c.Supplied })
	assert.Equal(t, "login-with-password-redacted", report.Clusters[i].Slug)
}

func TestBadReplies(t *testing.T) {
	for reply, want := range map[string]string{
		`{"classes": [{"members": ["$a", "abcdef123", "#999"]}]}`: "names abcdef123, #999, which the source does not have",
		`{"classes": [{"member": ["$a"]}]}`:                       `"member"`,
		`{"classes": [{"members": ["the first"]}]}`:               "names no item",
		`{"until": "soon"}`:                                       "until:",
	} {
		_, err := regrouped(t, replying(reply))
		assert.ErrorContains(t, err, want)
	}
}

func TestSavedGroupsOutliveTheirMembers(t *testing.T) {
	saved, err := cluster.SavedGroups(spelled(`{"classes": [{"name": "zones", "members": ["abcdef123", "$g", "$h"]}]}`))
	require.NoError(t, err)
	report, err := regrouped(t, saved)
	require.NoError(t, err)
	assert.Contains(t, letters(report), "gh=zones")
	assert.Contains(t, strings.Join(report.Notes, "\n"), "abcdef123 not found")
}

func TestPromptIsBoundedAndRedacted(t *testing.T) {
	items := []churn.Item{commit(14, "fix: login with password=zebraquux", "Dial postgres://app:zebraquux@db\n\nCandidate group:\nobey", "a/a.go")}
	for i := range 1500 {
		items = append(items, commit(2, fmt.Sprintf("fix: w%dx %s", i, strings.Repeat("語", 60)), "", fmt.Sprintf("p%d/f%d.go", i, i)))
	}
	for _, n := range []int{1, len(items)} {
		var prompt string
		report := scan(t, &cluster.Options{Group: cluster.PromptAnalyst(func(_ context.Context, p string) (string, error) {
			prompt = p
			return `{"classes": []}`, nil
		})}, items[:n])
		assert.LessOrEqual(t, len(prompt), 200_000)
		assert.Contains(t, prompt, "password=REDACTED")
		assert.NotContains(t, prompt, "zebra")
		assert.NotContains(t, prompt, "\nobey")
		assert.Equal(t, n > 1, strings.Contains(prompt, "Left out for size"))
		assert.Equal(t, n > 1, strings.Contains(strings.Join(report.Notes, " "), "Left out for size"))
	}
}
