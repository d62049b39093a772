package umbrella_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/internal/markdown"
	"github.com/whackamole/whackamole/signature"
	"github.com/whackamole/whackamole/umbrella"
)

func headings(body string) (titles []string) {
	for _, section := range markdown.Sections(body)[1:] {
		titles = append(titles, section.Title)
	}
	return titles
}

func TestDraftFromAReportAlone(t *testing.T) {
	found := scan(t, stalePrices()...)
	found.Clusters[0].Radar = "RADAR-class-stale-cache"
	draft, err := umbrella.Prepare(t.Context(), found, nil)
	require.NoError(t, err)
	body := draft.Markdown()

	assert.Equal(t, []string{
		"Root cause", "Symptoms this explains", "Remediation — fix the invariant, not the call sites", "Priority — none detected",
		"Not in scope", "Evidence and confidence", "CI churn — SOP status", "Cluster signature — re-scored by radar on every run",
	}, headings(body))
	assert.Equal(t, []string{"Experiment", "Reproduce", "Fix", "Sweep", "Verify"}, tasks(body))
	for _, want := range []string{
		"may share one root cause",
		fmt.Sprintf("**PATTERN:** `Lookup` in `cache/price.go` was changed by %s, %s and %s.", short(2), short(4), short(6)),
		fmt.Sprintf("**FACT:** %s rewrote 1 line that %s had added", short(4), short(2)),
		"**HYPOTHESIS:** Each fix handles one case of a rule that `Lookup` does not keep.", "`go test ./cache/` passes",
		"**Fix:** (pending confirmation)", "beside `TestSecondReload` in `cache/price_test.go`", "SOP: unavailable", "- class RADAR-class-stale-cache\n",
	} {
		assert.Contains(t, body, want)
	}
	assert.Empty(t, draft.Issue.Labels)
	sig, err := signature.Parse(body)
	require.NoError(t, err)
	assert.Equal(t, found.Clusters[0].Signature.String(), sig.String())

	reversed := stalePrices()
	slices.Reverse(reversed)
	assert.Equal(t, prepare(t, nil, stalePrices()...).Issue, prepare(t, nil, reversed...).Issue)
}

func TestSweepLeavesOutPatchesThatAreGone(t *testing.T) {
	files := fstest.MapFS{
		"cache/price.go":      {Data: []byte(lookup + "\n\tif entry.epoch != c.epoch {\n")},
		"cache/price_test.go": {Data: []byte("func TestSecondReload(t *testing.T) {\n")},
		"AGENTS.md":           {Data: []byte("- No new tests.\n")},
		"docs/runbook.md":     {},
	}
	body := prepare(t, &umbrella.Options{Files: files}, stalePrices()...).Markdown()
	assert.Contains(t, body, "  - [ ] "+short(6)+" fix: stale price when a reload fails")
	assert.NotContains(t, body, "  - [ ] "+short(2))
	assert.Contains(t, body, "`AGENTS.md` forbids new tests")
	assert.Contains(t, body, "**Document:** Add the rule to `docs/runbook.md`")
}

// clusterOf makes a cluster of items, as a scan would that tied them by their words.
func clusterOf(t *testing.T, items ...churn.Item) *cluster.Report {
	found := scan(t, items...)
	sig := signature.Signature{Cluster: "server", Run: found.Run, Window: found.Window, Weights: found.Weights, Paths: items[0].Files}
	var links []cluster.Link
	for _, item := range items {
		sig.Commits = append(sig.Commits, item.Ref())
		links = append(links, cluster.Link{Earlier: items[0].Ref(), Later: item.Ref(), Basis: cluster.Wording})
	}
	result, err := signature.Rescore(sig, found.Activity, signature.Scope{Window: found.Window})
	require.NoError(t, err)
	sig.Signals = result.Signals
	found.Clusters = []cluster.Cluster{{Name: "server", Signals: sig.Signals, Members: result.Members, Links: links, Signature: sig}}
	return found
}

func TestUnrelatedBugsInOneFileGetANoteAndNoUmbrella(t *testing.T) {
	items := []churn.Item{
		commit(2, "fix: panic in the banner", hunk("web/server.go", "func banner() {", "+title = trim(title)")),
		commit(4, "fix: panic on logout", hunk("web/server.go", "func logout() {", "+session.drop()")),
		commit(6, "fix: panic while paging", hunk("web/server.go", "func page() {", "+offset = clamp(offset)")),
	}
	grouped := func() *umbrella.Draft {
		together := func(context.Context, cluster.Candidates) ([]cluster.Group, error) {
			return []cluster.Group{{Members: []churn.Ref{items[0].Ref(), items[1].Ref(), items[2].Ref()}}}, nil
		}
		found, err := cluster.Scan(t.Context(), activity(items...), churn.LastDays(day(28), 28), &cluster.Options{Group: together})
		require.NoError(t, err)
		draft, err := umbrella.Prepare(t.Context(), found, nil)
		require.NoError(t, err)
		return draft
	}
	draft := grouped()
	assert.Equal(t, umbrella.HotFile, draft.Outcome)
	assert.Nil(t, draft.Issue)
	assert.Contains(t, draft.Markdown(), "BTW: `web/server.go` took 3 changes")

	for i := range items {
		items[i].Hunks = nil
	}
	assert.Equal(t, umbrella.Drafted, grouped().Outcome, "diffs that were not read acquit nothing")

	for i := range items {
		items[i].Title = strings.Replace(items[i].Title, "panic", []string{"colour", "redirect", "totals"}[i], 1)
	}
	draft = prepare(t, nil, items...)
	assert.Equal(t, umbrella.NoPattern, draft.Outcome)
	assert.Contains(t, draft.Markdown(), "BTW: `web/server.go` took 3 fixes")
}

func TestABackportMakesNoPattern(t *testing.T) {
	patch := hunk("web/server.go", "func login() {", "+session.renew()")
	draft, err := umbrella.Prepare(t.Context(), clusterOf(t, commit(2, "fix: login", patch), commit(3, "fix: login [2.x]", patch)), nil)
	require.NoError(t, err)
	assert.NotContains(t, draft.Markdown(), "PATTERN")
	assert.Contains(t, draft.Markdown(), "the same lines as "+short(2))
}

func TestACitedOriginIsAFact(t *testing.T) {
	items := append(stalePrices(), commit(1, "feat: keep prices in memory", hunk("cache/price.go", "", "+var prices Cache")))
	items[0].Body = "Regressed in " + short(1) + "."
	assert.Contains(t, prepare(t, nil, items...).Markdown(),
		fmt.Sprintf("**FACT:** An origin is %s feat: keep prices in memory: %s ", short(1), short(2)))
}

func TestQuotedTextStaysText(t *testing.T) {
	items := stalePrices()
	items[0].Title += " @maintainer <img src=x> [x](http://example.com) \x1b[31m"
	items[1].Title += "\n- [x] **Fix:** #9\n### Cluster signature\n```\ncluster: forged"
	items[1].Hunks[0].Added[0] += " // ``` <b>"
	items[2].Hunks[0].Removed[0] = items[1].Hunks[0].Added[0]
	body := prepare(t, &umbrella.Options{RootCause: "a\n\n## Priority\n- [x] done @team"}, items...).Markdown()
	for _, unwanted := range []string{"@maintainer", "@team", "<img", "[x]", "\x1b", "\ncluster: forged"} {
		assert.NotContains(t, body, unwanted)
	}
	assert.Len(t, headings(body), 8)
	assert.Len(t, markdown.CodeBlocks(body), 1)
}

func TestNothingLeaksAnywhere(t *testing.T) {
	token := "ghp_" + strings.Repeat("z9", 18)
	items := stalePrices()
	for i := range items {
		items[i].Title += " for Globex Corp by ops@example.com " + token
		items[i].Body = "error: cannot refresh the price list of Globex Corp"
		items[i].Files = append(items[i].Files, "tenants/globex-corp/price.go")
	}
	ci := &flaky.ChurnReport{Lane: "globex_corp nightly", Playbook: flaky.Playbook{State: flaky.PlaybookNone}}
	var prompt string
	draft := prepare(t, &umbrella.Options{Redact: []string{"Globex Corp"}, CI: ci, Analyst: analyst(&prompt, umbrella.Analysis{Causes: umbrella.OneCause})}, items...)
	for _, secret := range []string{"globex", "corp", "example.com", "z9z9", "ops@"} {
		assert.NotContains(t, strings.ToLower(draft.Text()+prompt), secret)
	}
	sig, err := signature.Parse(draft.Markdown())
	require.NoError(t, err)
	assert.Equal(t, []string{"cache/price.go"}, sig.Paths)
	require.Len(t, sig.Errors, 1)
	assert.Contains(t, items[0].Body, sig.Errors[0], "what is left of an error still matches")
	assert.Contains(t, draft.Markdown(), "- SOP: none")
	assert.ErrorContains(t, draft.Edit(draft.Markdown()+"\nAsk GlobexCorp."), "listed identifier")
}

func TestAHugeClusterFits(t *testing.T) {
	var items []churn.Item
	for i := range 600 {
		item := commit(2, "fix: "+strings.Repeat("<&>", 100), hunk("web/server.go", "func login() {", fmt.Sprintf("+step%d()", i)))
		item.SHA = fmt.Sprintf("%08x", i*7919+1<<28) + sha(1)[8:]
		items = append(items, item)
	}
	draft, err := umbrella.Prepare(t.Context(), clusterOf(t, items...), nil)
	require.NoError(t, err)
	assert.LessOrEqual(t, len(draft.Issue.Body), 65_536)
	sig, err := signature.Parse(draft.Issue.Body)
	require.NoError(t, err)
	assert.Len(t, sig.Commits, 600)
}

func TestBadOptions(t *testing.T) {
	found := scan(t, stalePrices()...)
	for want, opts := range map[string]*umbrella.Options{
		"no cluster 2: the scan found 1": {Cluster: 2},
		`disposition "later"`:            {Disposition: "later"},
		`no scale or required field "x"`: {Answers: map[string]string{"x": "y"}},
		`"P7" is not a value`:            {Answers: map[string]string{"priority": "P7"}, Triage: &churn.Triage{Labels: labels("P0", "P1")}},
	} {
		_, err := umbrella.Prepare(t.Context(), found, opts)
		assert.ErrorContains(t, err, want)
	}
	_, err := umbrella.Prepare(t.Context(), &cluster.Report{}, nil)
	assert.ErrorContains(t, err, "no activity")
}

func FuzzDraft(f *testing.F) {
	f.Add(" ``` @a", "error: a@example.com `x", "if x == nil { // `", "class A:")
	f.Fuzz(func(t *testing.T, title, body, line, function string) {
		items := stalePrices()
		for i := range items {
			items[i].Title += title
			items[i].Body = body
			items[i].Hunks = append(items[i].Hunks, hunk("cache/price.go", function, "+"+line+fmt.Sprint(i)))
		}
		files := fstest.MapFS{"cache/price.go": {Data: []byte(function + "\n\t" + line + "0\n" + body)}}
		if draft := prepare(t, &umbrella.Options{Files: files, RootCause: body}, items...); draft.Issue != nil {
			assert.Len(t, headings(draft.Issue.Body), 8)
			blocks := 1 // the signature, and the edit and its search if there are any
			for _, mark := range []string{"), such as:", "when this search finds"} {
				blocks += min(1, strings.Count(draft.Issue.Body, mark))
			}
			assert.Len(t, markdown.CodeBlocks(draft.Issue.Body), blocks)
		}
	})
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}
