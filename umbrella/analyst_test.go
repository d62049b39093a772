package umbrella_test

import (
	"context"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/umbrella"
)

func analyst(prompt *string, answer umbrella.Analysis) umbrella.Analyst {
	return func(_ context.Context, evidence umbrella.Evidence) (umbrella.Analysis, error) {
		*prompt = evidence.Prompt()
		return answer, nil
	}
}

func rootCause(draft *umbrella.Draft) umbrella.Claim { return draft.Findings[len(draft.Findings)-1] }

func TestCitationsAreChecked(t *testing.T) {
	first := umbrella.Citation{ID: short(2), Quote: "+ if entry.age >  maxAge"}
	second := umbrella.Citation{ID: sha(6), Quote: "entry.epoch != c.epoch"}
	files := fstest.MapFS{
		"cache/price.go": {Data: []byte(lookup + "\n\tif entry.epoch != c.epoch {\n\t\treturn c.fetch(sku)\n")},
		"main.go":        {Data: []byte("cache.Reload()\n")},
	}
	for name, c := range map[string]struct {
		claimed, want umbrella.Grade
		text          string
		citations     []umbrella.Citation
	}{
		"a fact":           {"fact", umbrella.Fact, "", []umbrella.Citation{first}},
		"a pattern":        {umbrella.Pattern, umbrella.Pattern, "", []umbrella.Citation{first, second}},
		"today's source":   {umbrella.Fact, umbrella.Fact, "", []umbrella.Citation{{ID: "cache/price.go:3", Quote: "return c.fetch(sku)"}}},
		"around a fix":     {umbrella.Fact, umbrella.Fact, "", []umbrella.Citation{{ID: short(6), Quote: "return c.fetch(sku)"}}},
		"a file not shown": {umbrella.Fact, umbrella.Fact, "", []umbrella.Citation{{ID: "main.go", Quote: "cache.Reload()"}}},
		"not in the file":  {umbrella.Fact, umbrella.Hypothesis, "", []umbrella.Citation{{ID: "main.go", Quote: "cache.Clear()"}}},
		"source is no fix": {umbrella.Pattern, umbrella.Hypothesis, "", []umbrella.Citation{first, {ID: short(6), Quote: "return c.fetch(sku)"}}},
		"one fix twice":    {umbrella.Pattern, umbrella.Hypothesis, "", []umbrella.Citation{first, first}},
		"no citation":      {umbrella.Fact, umbrella.Hypothesis, "", nil},
		"another's words":  {umbrella.Fact, umbrella.Hypothesis, "", []umbrella.Citation{{ID: short(2), Quote: second.Quote}}},
		"a trivial quote":  {umbrella.Fact, umbrella.Hypothesis, "", []umbrella.Citation{{ID: short(2), Quote: "if"}}},
		"no member":        {umbrella.Fact, umbrella.Hypothesis, "", []umbrella.Citation{first, {ID: short(20), Quote: "wrong total"}}},
		"an unknown issue": {umbrella.Fact, umbrella.Hypothesis, " as in #99", []umbrella.Citation{first}},
		"an unknown grade": {"CERTAIN", umbrella.Hypothesis, "", []umbrella.Citation{first}},
	} {
		var prompt string
		draft := prepare(t, &umbrella.Options{Files: files, Analyst: analyst(&prompt, umbrella.Analysis{
			Name:      "entries outlive a reload",
			RootCause: umbrella.Claim{Grade: c.claimed, Text: "`Lookup` trusts old entries" + c.text, Citations: c.citations},
			Fix:       "Swap the map on reload, unlike #7",
		})}, stalePrices()...)
		assert.Equal(t, c.want, rootCause(draft).Grade, name)
		assert.Contains(t, prompt, "return c.fetch(sku)")
		assert.Contains(t, prompt, "+ if entry.epoch != c.epoch {")
		assert.Contains(t, draft.Markdown(), "Swap the map on reload, unlike an earlier change. Touches `cache/price.go`.", "the ledger would take #7 for the fix")
		confirmed := c.want != umbrella.Hypothesis
		assert.Equal(t, confirmed, tasks(draft.Markdown())[0] != "Experiment", name)
		assert.Equal(t, confirmed, draft.Issue.Title == "Umbrella: entries outlive a reload", name)
	}
}

func TestNoPartOfAReplyIsDroppedInSilence(t *testing.T) {
	reply := func(causes string) umbrella.Analyst {
		return umbrella.PromptAnalyst(func(context.Context, string) (string, error) {
			return `{"causes": "` + causes + `", "name": "its-name", "its-key": 1, "experiment": "its-experiment", "sweep": "its-sweep",
				"verify": "its-verify", "guard": "` + strings.Repeat("long ", 500) + `",
				"root_cause": {"grade": "HYPOTHESIS", "text": "its-cause", "citations": [{"id": "its-file.go", "quote": "not anywhere"}]},
				"findings": [` + strings.Repeat(`{"grade": "FACT", "text": "its-finding"},`, 11) + `{}]}`, nil
		})
	}
	legacy := report(5, "Umbrella: prices", short(2)+" "+short(4)+" **Verify** **Sweep**", 0)
	for outcome, opts := range map[umbrella.Outcome]*umbrella.Options{
		umbrella.Drafted: {Analyst: reply("one"), RootCause: "the filer's"},
		umbrella.HotFile: {Analyst: reply("unrelated")},
		umbrella.Exists:  {Analyst: reply("one"), Source: &tracker{listed: []churn.Item{legacy}}},
	} {
		draft := prepare(t, opts, stalePrices()...)
		require.Equal(t, outcome, draft.Outcome)
		for _, part := range []string{"its-name", "its-key", "its-experiment", "its-sweep", "its-verify", "its-cause", "its-file.go", "its-finding", "less 2", "cut to 2000"} {
			assert.Contains(t, draft.Text(), part, outcome)
		}
	}
}

func TestAnExcerptThatStartsInsideAKeyDoesNotLeakIt(t *testing.T) {
	key := "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat(strings.Repeat("Zq9", 20)+"\n", 20) + "-----END PRIVATE KEY-----\n"
	files := fstest.MapFS{"cache/price.go": {Data: []byte(key + lookup + "\n\tif entry.epoch != c.epoch {\n\t\treturn c.fetch(sku)\n")}}
	var prompt string
	prepare(t, &umbrella.Options{Files: files, Analyst: analyst(&prompt, umbrella.Analysis{Causes: umbrella.OneCause})}, stalePrices()...)
	assert.Contains(t, prompt, "return c.fetch(sku)")
	assert.NotContains(t, prompt, "Zq9")
}

func TestAnAnalystMayFindTwoCauses(t *testing.T) {
	draft := prepare(t, &umbrella.Options{Analyst: analyst(new(string), umbrella.Analysis{Causes: umbrella.TwoCauses})}, stalePrices()...)
	assert.Contains(t, draft.Markdown(), "may come from two entangled causes")
}

func TestTheCallersRootCause(t *testing.T) {
	draft := prepare(t, &umbrella.Options{RootCause: "Entries outlive a reload"}, stalePrices()...)
	assert.Equal(t, umbrella.Hypothesis, rootCause(draft).Grade)
	assert.Contains(t, draft.Markdown(), "Entries outlive a reload. (Stated by the filer.)")

	draft = prepare(t, &umbrella.Options{RootCause: short(2) + " and " + short(6) + " both let entries outlive a reload"}, stalePrices()...)
	assert.Equal(t, umbrella.Pattern, rootCause(draft).Grade)
	assert.NotContains(t, draft.Markdown(), "pending confirmation")
}

func TestCommandAnalyst(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	draft := prepare(t, &umbrella.Options{Analyst: umbrella.CommandAnalyst(`grep -c Exhibit >/dev/null && echo 'Well: {"causes": "Unrelated"}'`)}, stalePrices()...)
	assert.Equal(t, umbrella.HotFile, draft.Outcome)

	for _, line := range []string{"exit 1", "echo '{}'", `echo '{"causes": 1}'`, `echo '{"causes": "many"}'`} {
		_, err := umbrella.Prepare(t.Context(), scan(t, stalePrices()...), &umbrella.Options{Analyst: umbrella.CommandAnalyst(line)})
		require.ErrorContains(t, err, "ask the analyst", line)
	}
}
