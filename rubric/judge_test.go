package rubric_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/rubric"
)

func answering(answer rubric.Answer) rubric.Options {
	return rubric.Options{Judge: func(context.Context, rubric.Question) (rubric.Answer, error) { return answer, nil }}
}

func evidence(rule, requirement, quote string) rubric.Evidence {
	return rubric.Evidence{Rule: rule, Requirement: requirement, Quote: quote}
}

func approve(shown ...rubric.Evidence) rubric.Answer {
	return rubric.Answer{Verdict: rubric.Approve, Evidence: shown}
}

var (
	collision, artifact = evidence("A2", "collision", "two workers share one user"), evidence("a2", "Artifact", "The log of run 88")
	soundAnswer         = approve(collision, artifact)
)

// promptFor returns what a judge is shown.
func promptFor(t *testing.T, plan rubric.Plan, opts rubric.Options) (prompt string) {
	t.Helper()
	opts.Judge = rubric.PromptJudge(func(_ context.Context, asked string) (string, error) {
		prompt = asked
		return "", nil
	})
	reviewWith(t, plan, opts)
	return prompt
}

func TestJudgeAnswers(t *testing.T) {
	reject := func(rule string, kind rubric.Kind, quote string) rubric.Answer {
		return rubric.Answer{Verdict: rubric.Reject, Findings: []rubric.Finding{{Rule: rule, Kind: kind, Quote: quote}}}
	}
	with := func(change func(*rubric.Answer)) rubric.Answer {
		answer := soundAnswer
		change(&answer)
		return answer
	}
	logging := fields{confidence: "2/5", fix: "Log each insert, and nothing else."}
	instrumented := approve(evidence("B6-instrumentation", "records", "Log each insert"), evidence("B6-instrumentation", "only", "nothing else"))
	for name, c := range map[string]struct {
		changes fields
		answer  rubric.Answer
		want    string
	}{
		"approves":                   {nil, soundAnswer, "release A2"},
		"clears a hint":              {fields{fix: soundFix + " Drop the old sleep."}, soundAnswer, "release A2"},
		"approves instrumentation":   {logging, instrumented, "release B6-instrumentation"},
		"approves a fix at 2/5":      {logging, soundAnswer, "substantive-reject B6"},
		"approves with no evidence":  {nil, approve(), "needs-human"},
		"approves with half":         {nil, approve(collision), "needs-human A2"},
		"names a class unproven":     {nil, with(func(a *rubric.Answer) { a.Classes = []string{"A2", "A3"} }), "needs-human A3"},
		"makes up a class":           {nil, with(func(a *rubric.Answer) { a.Classes = []string{"A2", "B2"} }), "needs-human"},
		"is not sure":                {nil, with(func(a *rubric.Answer) { a.Confidence = rubric.Low }), "needs-human A2"},
		"read another plan":          {nil, with(func(a *rubric.Answer) { a.Plan = "0badc0de" }), "needs-human"},
		"makes up needless evidence": {nil, approve(collision, artifact, evidence("A2", "more", "a core dump")), "needs-human"},
		"quotes one word":            {nil, approve(collision, evidence("A2", "artifact", "log")), "needs-human"},
		"rejects":                    {nil, reject("b4", "", soundFix), "substantive-reject B4"},
		"misses a statement":         {nil, reject("B8", "missing_statement", ""), "amend-and-resubmit B8"},
		"adds to what code found":    {fields{dedup: ""}, reject("B4", "", soundFix), "substantive-reject B4,B5-dedup"},
		"says nothing":               {nil, rubric.Answer{}, "needs-human"},
		"rejects for no reason":      {nil, rubric.Answer{Verdict: rubric.Reject}, "needs-human"},
		"rejects with no quote":      {nil, reject("B4", "", ""), "needs-human"},
		"makes up a rule":            {nil, reject("Z9", "", soundFix), "needs-human"},
		"makes up a quote":           {nil, reject("B2", "", "raise the timeout"), "needs-human"},
		"cannot lift a date":         {fields{mainStatus: "Checked 2026-01-05."}, soundAnswer, "substantive-reject B7"},
		"cannot supply a statement":  {fields{dedup: ""}, soundAnswer, "amend-and-resubmit B5-dedup"},
	} {
		result := reviewWith(t, rubric.Plan{Text: planWith(c.changes)}, answering(c.answer))
		assert.Equal(t, c.want, outcome(result), "%s:\n%s", name, result.Text())
	}
}

func TestEvidenceMayStandOnlyInAnInvestigation(t *testing.T) {
	for role, want := range map[rubric.Role]rubric.Verdict{rubric.Investigation: rubric.Approve, rubric.OpenWork: rubric.NeedsHuman} {
		plan := rubric.Plan{Text: planWith(fields{"Evidence": ""}), Linked: []rubric.Link{{ID: "ENG-1", Role: role, Text: artifact.Quote}}}
		result := reviewWith(t, plan, answering(soundAnswer))
		assert.Equal(t, want, result.Verdict)
		assert.Equal(t, want == rubric.Approve, strings.Contains(result.Text(), "(in ENG-1)"))
	}
}

func TestThePromptShowsWhatBearsOnThePlan(t *testing.T) {
	folder := fstest.MapFS{"README.md": {Data: []byte("The index of TestSignup.")}, "z/signup.md": {Data: []byte("TestSignup: a user for each worker failed.")}}
	plan := rubric.Plan{
		Text:   planWith(fields{fix: soundFix + " Add a sleep. Use postgres://app:zebra42@db.", "Prior attempts": "ENG-1."}),
		Linked: []rubric.Link{{ID: "ENG-1", Role: rubric.MergedFix, Text: strings.Repeat("Long. ", 40_000)}},
	}
	for i := range 30 {
		folder[fmt.Sprint(i, ".md")] = &fstest.MapFile{Data: []byte("The cart test fails.")}
		plan.Others = append(plan.Others, rubric.Link{ID: fmt.Sprint("CART-", i), Text: "Carts\n\nThe cart test fails."})
	}
	plan.Others = append(plan.Others, rubric.Link{ID: "ENG-2", Text: "Signup\n\nWorkers share a user."})
	prompt := promptFor(t, plan, rubric.Options{KnowledgeBase: folder})
	for _, want := range []string{
		"B8 (unfinished causal chain)", "  - no-signal: ", "Today is 2026-09-21", `B2: "Add a sleep."`, "Linked: ENG-1, an earlier fix",
		"a user for each worker failed", "Workers share a user.", "CART-29: Carts",
	} {
		assert.Contains(t, prompt, want)
	}
	assert.NotRegexp(t, "zebra|The index|C6", prompt)
	assert.Equal(t, 5, strings.Count(prompt, "# Knowledge base"))
	assert.Less(t, len(prompt), 120_000)

	_, err := rubric.Review(t.Context(), plan, &rubric.Options{KnowledgeBase: os.DirFS(filepath.Join(t.TempDir(), "absent"))})
	assert.ErrorContains(t, err, "reading the knowledge base")
}

func TestOnlyAJudgeApprovesAPullRequest(t *testing.T) {
	const why = "The flush takes 1.5 seconds by design."
	clean := strings.Replace(longerSleep, "time.Sleep(2 * time.Second)", "cart.Flush()", 1)
	justified := answering(approve(collision, artifact, evidence("B2", "justification", why)))
	for name, c := range map[string]struct {
		changes fields
		diff    string
		opts    rubric.Options
		want    string
	}{
		"no judge":             {nil, clean, rubric.Options{}, "needs-human"},
		"a judge":              {fields{dedup: "", confidence: ""}, clean, answering(soundAnswer), "release A2"},
		"no status of main":    {fields{mainStatus: ""}, clean, answering(soundAnswer), "amend-and-resubmit B7"},
		"a bare move":          {nil, longerSleep, justified, "substantive-reject B2"},
		"an excuse, no judge":  {fields{"Why": why}, longerSleep, rubric.Options{}, "needs-human B2"},
		"an excuse, not shown": {fields{"Why": why}, longerSleep, answering(soundAnswer), "needs-human B2"},
		"an excuse, quoted":    {fields{"Why": why}, longerSleep, justified, "release A2"},
	} {
		c.opts.Now = reviewDay
		result, err := rubric.ReviewPull(t.Context(), rubric.Pull{Body: planWith(c.changes), Diff: c.diff}, &c.opts)
		require.NoError(t, err)
		assert.Equal(t, c.want, outcome(result), "%s:\n%s", name, result.Text())
	}
}

func TestJudgeFailures(t *testing.T) {
	for reason, opts := range map[string]rubric.Options{
		"out of credit": {Judge: func(context.Context, rubric.Question) (rubric.Answer, error) {
			return rubric.Answer{Verdict: rubric.Approve}, errors.New("out of credit")
		}},
		"panicked: oops": {Judge: func(context.Context, rubric.Question) (rubric.Answer, error) { panic("oops") }},
		"no answer within 1ms": {JudgeTimeout: time.Millisecond, Judge: func(context.Context, rubric.Question) (rubric.Answer, error) {
			<-t.Context().Done() // ignores its own context
			return rubric.Answer{Verdict: rubric.Approve}, nil
		}},
	} {
		result := reviewWith(t, rubric.Plan{Text: planWith(nil)}, opts)
		assert.Equal(t, rubric.NeedsHuman, result.Verdict, reason)
		assert.Contains(t, result.Text(), reason)
	}
}
