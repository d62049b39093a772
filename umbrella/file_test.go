package umbrella_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/umbrella"
)

// A tracker holds issues, of which a search finds only those that are listed.
type tracker struct {
	listed, unlisted []churn.Item
	gaps             []churn.Gap
	created          []umbrella.Issue
	spoil            func(*umbrella.Issue)
}

func (tr *tracker) Activity(_ context.Context, q churn.Query) (*churn.Activity, error) {
	items := slices.Clone(tr.listed)
	for _, item := range tr.unlisted {
		if slices.Contains(q.Refs, item.Ref()) {
			items = append(items, item)
		}
	}
	return &churn.Activity{Repo: "acme/shop", Items: items, Gaps: tr.gaps}, nil
}

func (tr *tracker) Create(_ context.Context, issue umbrella.Issue) (*umbrella.Filed, error) {
	tr.created, tr.listed = append(tr.created, issue), append(tr.listed, report(50, issue.Title, issue.Body, 0))
	if tr.spoil != nil {
		tr.spoil(&issue)
	}
	return &umbrella.Filed{ID: churn.Ref{Number: 50}, URL: "issues/50", Issue: issue}, nil
}

func rated(t *testing.T) *umbrella.Draft {
	return prepare(t, &umbrella.Options{Triage: &churn.Triage{
		Labels: labels("P0", "P1"), Fields: []churn.Field{{Project: "board", Name: "Size", Options: labels("S", "L")}},
	}}, stalePrices()...)
}

var changes = map[string]func(*umbrella.Issue){
	"title":   func(i *umbrella.Issue) { i.Title += "!" },
	"body":    func(i *umbrella.Issue) { i.Body += "." },
	"label":   func(i *umbrella.Issue) { i.Labels[0] = "P0" },
	"value":   func(i *umbrella.Issue) { i.Fields[0].Value = "XL" },
	"field":   func(i *umbrella.Issue) { i.Fields[0].Name = "Risk" },
	"project": func(i *umbrella.Issue) { i.Fields[0].Project = "other" },
}

func TestAnyChangeVoidsAnApproval(t *testing.T) {
	refused := func(name string, change func(*umbrella.Issue)) {
		draft, tr := rated(t), &tracker{}
		approval := draft.Issue.Digest()
		change(draft.Issue)
		_, err := umbrella.File(t.Context(), tr, draft, approval)
		assert.ErrorIs(t, err, umbrella.ErrNotApproved, name)
		assert.Empty(t, tr.created, name)
	}
	for name, change := range changes {
		refused(name, change)
	}
	refused("repository", func(i *umbrella.Issue) { i.Repo = "acme/other" })
	refused("a moved boundary", func(i *umbrella.Issue) { i.Title, i.Body = i.Title+i.Body[:1], i.Body[1:] })
}

func TestAnIssueIsFiledOnceAndVerified(t *testing.T) {
	draft, tr := rated(t), &tracker{}
	for _, approval := range []string{"", draft.Issue.Digest()[:63], draft.Issue.Digest() + "0"} {
		_, err := umbrella.File(t.Context(), tr, draft, approval)
		require.ErrorIs(t, err, umbrella.ErrNotApproved, approval)
	}
	filed, err := umbrella.File(t.Context(), tr, draft, draft.Issue.Digest())
	require.NoError(t, err)
	assert.Contains(t, filed.Text(), "Filed issues/50 with 8 tasks.\nCluster score: 9\nCI churn: unavailable\n")
	assert.Contains(t, filed.Markdown(), "- Cluster score: 9\n")
	_, err = umbrella.File(t.Context(), tr, draft, draft.Issue.Digest())
	assert.ErrorIs(t, err, umbrella.ErrExists)
	assert.Equal(t, []umbrella.Issue{*draft.Issue}, tr.created)

	for name, change := range changes {
		filed, err := umbrella.File(t.Context(), &tracker{spoil: change}, draft, draft.Issue.Digest())
		assert.NotNil(t, filed, name)
		assert.ErrorContains(t, err, "not verified", name)
	}
}

func TestWhatIsNeverFiled(t *testing.T) {
	gitOnly := scan(t, stalePrices()...)
	gitOnly.Activity.NotMeasured = []churn.Measure{churn.Issues}
	fromGit, err := umbrella.Prepare(t.Context(), gitOnly, nil)
	require.NoError(t, err)
	unsigned := rated(t)
	unsigned.Issue.Body = strings.Replace(unsigned.Issue.Body, "issues:   []\n", "", 1)
	gaps := []churn.Gap{{What: "search", Why: "timed out"}}

	for name, c := range map[string]struct {
		draft *umbrella.Draft
		gaps  []churn.Gap
	}{
		"a git-only scan":         {draft: fromGit},
		"a read-only token":       {draft: prepare(t, &umbrella.Options{Triage: &churn.Triage{ReadOnly: true}}, stalePrices()...)},
		"a missing key":           {draft: unsigned},
		"a short search at first": {draft: prepare(t, &umbrella.Options{Source: &tracker{gaps: gaps}}, stalePrices()...)},
		"a short search later":    {draft: rated(t), gaps: gaps},
	} {
		tr := &tracker{gaps: c.gaps}
		_, err := umbrella.File(t.Context(), tr, c.draft, c.draft.Issue.Digest())
		assert.ErrorIs(t, err, umbrella.ErrDraftOnly, name)
		assert.Empty(t, tr.created, name)
	}
}

func TestAnExistingUmbrellaGetsADraftComment(t *testing.T) {
	earlier := prepare(t, nil, stalePrices()...).Issue
	later := append(stalePrices(), commit(9, "fix: stale price after reload, once more", hunk("cache/price.go", lookup, "-if entry.epoch != c.epoch {", "+if entry.epoch < c.epoch {")))
	for name, existing := range map[string]churn.Item{
		"by signature": report(5, "Umbrella: renamed", strings.Replace(earlier.Body, "cluster:  ", "cluster:  renamed-", 1), 0),
		"a legacy one": report(5, "UMBRELLA: prices", "- "+short(2)+"\n- "+short(4)+"\n- "+short(6), 0),
		"an epic":      report(5, "[Epic] prices", short(2)+", "+short(4)+", "+short(6), 0),
	} {
		draft := prepare(t, &umbrella.Options{Source: &tracker{listed: []churn.Item{existing}}}, later...)
		require.Equal(t, umbrella.Exists, draft.Outcome, name)
		assert.Nil(t, draft.Issue)
		assert.Contains(t, draft.Markdown(), "already has an umbrella, #5")
		assert.Contains(t, draft.Note, "  - [ ] "+short(9))
		assert.NotContains(t, draft.Note, "  - [ ] "+short(2))
		assert.Equal(t, name != "by signature", strings.Contains(draft.Note, "**Fix:**"), name)
	}
	other := report(5, "Umbrella: logins", "Not "+short(2), 0)
	assert.Equal(t, umbrella.Drafted, prepare(t, &umbrella.Options{Source: &tracker{listed: []churn.Item{other}}}, later...).Outcome)
}

func TestAKnownUmbrellaIsFetchedWhenTheListOmitsIt(t *testing.T) {
	earlier := prepare(t, nil, stalePrices()...).Issue
	five := []churn.Item{report(5, earlier.Title, earlier.Body, 0)}
	radar := report(6, "Recurring targets", "## Umbrellas — re-scored\n- [ ] #5 — filed at 9 (20260301T000000Z)", 0)
	radar.Labels = []string{"radar"}
	citing := stalePrices()
	citing[2].Body = "Part of #5"

	known := []churn.Ref{{Number: 5}}
	assert.Equal(t, umbrella.Exists, prepare(t, &umbrella.Options{Source: &tracker{unlisted: five}, Known: known}, stalePrices()...).Outcome)
	assert.Equal(t, umbrella.Exists, prepare(t, &umbrella.Options{Source: &tracker{unlisted: five, listed: []churn.Item{radar}}}, stalePrices()...).Outcome)
	assert.Equal(t, umbrella.Exists, prepare(t, &umbrella.Options{Source: &tracker{unlisted: five}}, citing...).Outcome)

	// A list that has lost another class's umbrella may have lost this one's too.
	other := &tracker{unlisted: []churn.Item{report(5, "Umbrella: logins", "", 0)}}
	assert.Equal(t, []string{"the search for umbrellas was incomplete: it left out #5"},
		prepare(t, &umbrella.Options{Source: other, Known: known}, stalePrices()...).DraftOnly)
}

func TestFilingStopsIfTheListHasLostAnUmbrellaSinceTheDraft(t *testing.T) {
	other := []churn.Item{report(5, "Umbrella: logins", "", 0)}
	draft := prepare(t, &umbrella.Options{Source: &tracker{listed: other}}, stalePrices()...)
	tr := &tracker{unlisted: other}
	_, err := umbrella.File(t.Context(), tr, draft, draft.Issue.Digest())
	assert.ErrorContains(t, err, "it left out #5")
	assert.Empty(t, tr.created)
}

func TestEdit(t *testing.T) {
	draft := rated(t)
	original := *draft.Issue
	require.NoError(t, draft.Edit("\ufeff"+strings.ReplaceAll(original.Body, "\n", "\r\n")))
	assert.Equal(t, original, *draft.Issue)

	_, rest, _ := strings.Cut(original.Body, "\n")
	for want, body := range map[string]string{
		`must begin "Umbrella:"`: "# Prices\n" + rest,
		"no cluster signature":   "# Umbrella: prices\n",
		"does not follow":        strings.Replace(original.Body, "score=9", "score=99", 1),
		"longer than":            original.Body + strings.Repeat("x", 65_536),
		"line 2 holds a secret":  "# Umbrella: prices\nops@example.com\n" + rest,
	} {
		assert.ErrorContains(t, draft.Edit(body), want)
		assert.Equal(t, original, *draft.Issue)
	}
	require.NoError(t, draft.Edit("# Umbrella: max\\_age\n"+rest))
	assert.Equal(t, "Umbrella: max_age", draft.Issue.Title)
}

func TestAStoredDraftCanBeFiled(t *testing.T) {
	fresh, err := json.Marshal(rated(t))
	require.NoError(t, err)
	assert.NotContains(t, string(fresh), "null")
	for _, data := range [][]byte{fresh, readFile(t, "testdata/v1/draft.json")} {
		var draft umbrella.Draft
		var approval struct{ Digest string }
		require.NoError(t, json.Unmarshal(data, &draft))
		require.NoError(t, json.Unmarshal(data, &approval))
		_, err = umbrella.File(t.Context(), &tracker{}, &draft, approval.Digest)
		assert.NoError(t, err)
	}
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"format": "whackamole-draft/2"}`), new(umbrella.Draft)), "newer")
}

// A racingTracker gets another machine's issue just before each one, too late for its search.
type racingTracker struct {
	tracker
	other churn.Item
}

func (tr *racingTracker) Create(ctx context.Context, issue umbrella.Issue) (*umbrella.Filed, error) {
	tr.unlisted = append(tr.unlisted, tr.other)
	return tr.tracker.Create(ctx, issue)
}

func TestOfTwoMachinesTheLaterIsToldOfItsTwin(t *testing.T) {
	draft := rated(t)
	file := func(other churn.Item) (*umbrella.Filed, error) {
		return umbrella.File(t.Context(), &racingTracker{other: other}, draft, draft.Issue.Digest())
	}
	filed, err := file(report(49, "Umbrella: by another name", draft.Issue.Body, 0))
	require.ErrorContains(t, err, "#49 was filed for the same class")
	assert.Equal(t, churn.Ref{Number: 49}, filed.Twin)

	for _, other := range []churn.Item{report(51, draft.Issue.Title, draft.Issue.Body, 0), report(49, "Umbrella: logins", "", 0)} {
		filed, err = file(other)
		require.NoError(t, err)
		assert.Zero(t, filed.Twin)
	}
}
