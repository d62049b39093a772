package ledger_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/gitsource"
	"github.com/whackamole/whackamole/internal/churntest"
	"github.com/whackamole/whackamole/internal/gittest"
	"github.com/whackamole/whackamole/signature/ledger"
	"github.com/whackamole/whackamole/signature/ledger/ledgerhtml"
	"github.com/whackamole/whackamole/umbrella"
)

// A team lands changes in a real repository. Its tracker, if it has one, is made up.
type team struct {
	*gittest.Repo
	tracker *churn.Activity
	pulls   bool
}

func (w *team) land(day int, title, body string, files gittest.Files) string {
	if !w.pulls {
		return w.Commit(churntest.Day(day), title+"\n\n"+body, files)
	}
	number := 100 + len(w.tracker.Items)
	sha := w.Commit(churntest.Day(day), fmt.Sprintf("%s (#%d)", title, number), files)
	w.tracker.Items = append(w.tracker.Items, churn.Item{
		Kind: churn.Pull, Number: number, Title: title, Body: body, Commits: []string{sha},
		Events: []churn.Event{{Type: churn.Merged, At: churntest.Day(day)}},
	})
	return sha
}

const handler = "package shop\n\nfunc %s(id string) int {\n\tentry := cache.Lookup(id)\n%s\treturn entry.price\n}\n"

func (w *team) patch(day int, place string) {
	guard := "\tif entry.generation != cache.Generation() {\n\t\tentry = cache.Refresh(id)\n\t}\n"
	w.land(day, "fix: stale price after reload in "+place, "The cached entry outlived its generation.",
		gittest.Files{"shop/" + place + ".go": fmt.Sprintf(handler, place, guard)})
}

func TestEveryKindOfTeamFromScanToVerdict(t *testing.T) {
	for _, kind := range []string{"pull requests", "direct commits", "no GitHub"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			w := &team{Repo: gittest.New(t), tracker: &churn.Activity{Repo: "acme/shop"}, pulls: kind == "pull requests"}
			places, files := strings.Fields("basket invoice refund search export wishlist"), gittest.Files{}
			for _, place := range places {
				files["shop/"+place+".go"] = fmt.Sprintf(handler, place, "")
			}
			files["shop/rest.go"] = strings.Repeat("\ttotal += count\n", 2000) // an edit is learned only from lines that are rare
			w.Commit(churntest.Day(-200), "Add the shop", files)
			for i, other := range []string{"mailer drops attachments", "login rejects umlauts", "thumbnail is rotated", "cron skips leap days"} {
				w.land(-190+i, "fix: "+other, "", gittest.Files{strings.Fields(other)[0] + "/main.go": other})
				w.patch(-190+2*i, places[i])
			}
			git, err := gitsource.Open(t.Context(), w.Dir, nil)
			require.NoError(t, err)
			source, folder := churn.Merge(git, w.tracker), t.TempDir()
			opts := ledger.Options{Code: git}
			if kind == "no GitHub" {
				source, opts.Folder = git, os.DirFS(folder)
			}
			prepare := func(day int) (*cluster.Report, *umbrella.Draft) {
				scan, err := cluster.Scan(t.Context(), source, churn.LastDays(churntest.Day(day), 14), &cluster.Options{All: true})
				require.NoError(t, err)
				draft, err := umbrella.Prepare(t.Context(), scan, &umbrella.Options{Source: source, Folder: opts.Folder})
				require.NoError(t, err)
				return scan, draft
			}
			_, draft := prepare(-180)
			require.Equal(t, umbrella.Drafted, draft.Outcome)

			fix := w.land(-170, "Swap the whole map", "Fixes #591", gittest.Files{"cache/swap.go": "package cache\n"})
			// The slug is not what finds the umbrella again.
			body := regexp.MustCompile(`(?m)^cluster: .*`).ReplaceAllString(draft.Issue.Body, "cluster: as-filed")
			if kind == "no GitHub" {
				path, err := umbrella.Save(t.Context(), folder, draft)
				require.NoError(t, err)
				_, err = umbrella.Save(t.Context(), folder, draft)
				require.ErrorIs(t, err, umbrella.ErrExists)
				body = regexp.MustCompile(`- \[ \] (\*\*Fix.*)`).ReplaceAllString(body, "- [x] $1 "+fix)
				require.NoError(t, os.WriteFile(path, []byte(body), 0o600))
			} else {
				w.tracker.Items = append(w.tracker.Items, churn.Item{
					Kind: churn.Issue, Number: 591, Title: draft.Issue.Title, Body: body,
					Events: []churn.Event{{Type: churn.Opened, At: churntest.Day(-180)}, {Type: churn.Closed, At: churntest.Day(-170)}},
				})
			}

			path := filepath.Join(t.TempDir(), "LEDGER.md")
			run := func(day int, want ledger.State) *ledger.Report {
				report, err := ledger.Update(t.Context(), path, source, churn.LastDays(churntest.Day(day), ledger.DefaultDays), &opts)
				require.NoError(t, err)
				require.Equal(t, want, report.Umbrellas[0].State, report.Text())
				return report
			}
			assert.Equal(t, churn.Counted(2), run(-169, ledger.Holding).Umbrellas[0].Sites)
			run(-168, ledger.Holding)
			run(-156, ledger.Solved)

			w.patch(-100, places[4])
			w.patch(-98, places[5])
			var page strings.Builder
			require.NoError(t, ledgerhtml.Write(&page, run(-97, ledger.Survived)))
			assert.Contains(t, page.String(), `aria-label="4 before the fix, 2 since"`)

			if kind == "no GitHub" {
				before, err := os.ReadFile(path)
				require.NoError(t, err)
				older := w.Clone()
				older.Git("reset", "--hard", "HEAD~1")
				for want, clone := range map[string]*gittest.Repo{"git fetch --unshallow": w.Clone("--depth=4"), `delete the "seen="`: older} {
					partial, err := gitsource.Open(t.Context(), clone.Dir, nil)
					require.NoError(t, err)
					_, err = ledger.Update(t.Context(), path, partial, churn.LastDays(churntest.Day(-30), ledger.DefaultDays), &opts)
					require.ErrorContains(t, err, want)
					after, err := os.ReadFile(path)
					require.NoError(t, err)
					assert.Equal(t, string(before), string(after))
				}
			}

			scan, again := prepare(-97)
			assert.Equal(t, umbrella.Exists, again.Outcome)
			require.NoError(t, ledger.Mark(t.Context(), source, scan, &opts))
			assert.Regexp(t, `umbrella \S+ \(survived\) · as-filed$`, scan.Clusters[0].Summary())
		})
	}
}
