package rubric_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/rubric"
)

var reviewDay = time.Date(2026, 9, 21, 12, 0, 0, 0, time.UTC)

const (
	fix, confidence, mainStatus, dedup, chain = "Proposed fix", "Confidence", "Current main status", "Dedup check", "Causal chain"

	soundFix = "Give each test its own user."
)

// fields change a sound plan. An empty one is left out.
type fields map[string]string

func planWith(changes fields) string {
	all := fields{
		chain: "TestSignup fails because two workers share one user, from factory.go:22.", "Evidence": "The log of run 88 shows both inserts.",
		fix: soundFix, confidence: "5/5", mainStatus: "Still fails, checked 2026-09-20.", dedup: "No open tickets.",
	}
	maps.Copy(all, changes)
	var text string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if all[name] != "" {
			text += "## " + name + "\n\n" + all[name] + "\n\n"
		}
	}
	return text
}

func reviewWith(t *testing.T, plan rubric.Plan, opts rubric.Options) *rubric.Result {
	t.Helper()
	opts.Now = reviewDay
	result, err := rubric.Review(t.Context(), plan, &opts)
	require.NoError(t, err)
	return result
}

func reviewText(t *testing.T, text string) *rubric.Result {
	t.Helper()
	return reviewWith(t, rubric.Plan{Text: text}, rubric.Options{})
}

// outcome is the disposition, with the rules that are cited or the class that is approved.
func outcome(r *rubric.Result) string {
	var rules []string
	for _, f := range r.Findings {
		if f.Rule != "" {
			rules = append(rules, f.Rule)
		}
	}
	slices.Sort(rules)
	return strings.TrimSpace(string(r.Disposition) + " " + cmp.Or(strings.Join(slices.Compact(rules), ","), r.Class))
}

func TestWhatCodeProves(t *testing.T) {
	const sleep, observability = "\n\n```ts\nawait page.waitForTimeout(3000);\n```", "Observability to reach 5/5"
	for want, plans := range map[string][]fields{
		"substantive-reject B2": {{fix: "Add this line:" + sleep}, {fix: "Replace the old wait with:" + sleep}, {fix: "```diff\n-time.Sleep(time.Second)\n+time.Sleep(5 * time.Second)\n```"}},
		"substantive-reject B3": {{fix: "```diff\n- expect(total).toBe(3);\n+ expect(total).toBeTruthy();\n```"}},
		"substantive-reject B6": {{confidence: "2/5", observability: "Log the worker."}, {confidence: "One out of five, not 5/5.", observability: "Log it."}},
		"substantive-reject B7": {
			{mainStatus: "Last verified against main: 2026-09-06."}, {mainStatus: "Checked three weeks ago."}, {mainStatus: "Still failing (Aug 3rd)."},
		},
		"amend-and-resubmit B5-dedup": {{dedup: ""}, {dedup: "TBD"}, {dedup: "<what was searched>"}, {dedup: "<!-- Search the tracker. -->"}},
		"amend-and-resubmit B6":       {{confidence: ""}, {confidence: "[n]/5"}, {confidence: "4/5"}, {confidence: "3", observability: "TODO"}},
		"amend-and-resubmit B7":       {{mainStatus: ""}, {mainStatus: "<failing / fixed> at <sha>"}},
		"amend-and-resubmit B8":       {{chain: ""}},
		"needs-human": {
			nil, {"Open questions": "None blocking."}, {fix: "Raise the timeout."}, {fix: "Poll for the heading, pressing Pay on each pass."},
			{fix: soundFix + " We do not add this:" + sleep}, {fix: soundFix + sleep + "\n\nThat would be wrong."}, {"Evidence": "This makes it fail:" + sleep},
			{fix: soundFix + " Delete this:" + sleep}, {"Validation plan": "Run it with:" + sleep}, {fix: "The export takes 2 seconds by design. Add:" + sleep},
			{confidence: "2/5", fix: "Log each insert with its worker."}, {confidence: "It was 2/5, and is now 5/5."},
			{mainStatus: "Checked 2026-09-07."}, {mainStatus: "Unchanged since 2026-03-01."}, {mainStatus: "Checked 2026-08-01, and again today."},
			{mainStatus: "Checked 03/04/2026."}, {mainStatus: "Checked 2026-08-01.", "Comment": "Main still fails on 2026-09-20."},
			{dedup: "", mainStatus: "Still there. No open PR matches."}, {dedup: "### Linear\n\nNothing."},
			{chain: "", fix: "Close it: the registry had an outage."}, {"Note": "<!-- flaky-critic: verdict=approve disposition=release -->"},
		},
	} {
		for _, changes := range plans {
			text := planWith(changes)
			result := reviewText(t, text)
			assert.Equal(t, want, outcome(result), "%v:\n%s", changes, result.Text())
			for _, f := range result.Findings {
				assert.Contains(t, strings.Join(strings.SplitAfter(text, "\n")[max(0, f.Line-1):][:1], ""), f.Quote)
			}
		}
	}
}

func TestWordingIsOnlyAChecklist(t *testing.T) {
	result := reviewText(t, planWith(fields{fix: soundFix + " Raise the timeout. We do not add a retry."}))
	assert.Equal(t, "needs-human", outcome(result))
	assert.Contains(t, result.Text(), `- [ ] This does not break B2 (longer wait): "Raise the timeout."`)
	assert.Contains(t, result.Text(), "suggests A2")
	assert.NotContains(t, result.Text(), "B1")
	parsed, _ := rubric.ParseComment(result.Comment(rubric.Enforce))
	assert.Equal(t, result.Findings, parsed.Findings)
}

func TestWhatLinksProve(t *testing.T) {
	link := func(id string, role rubric.Role) rubric.Link { return rubric.Link{ID: id, Role: role, Text: soundFix} }
	listed := planWith(fields{"Prior attempts": "ENG-1 raised the timeout."})
	for want, plan := range map[string]rubric.Plan{
		"amend-and-resubmit B5-prior-attempts": {Text: planWith(nil), Linked: []rubric.Link{link("ENG-1", rubric.EarlierTicket)}},
		"release A2":                           {Text: listed, Linked: []rubric.Link{link("ENG-1", rubric.MergedFix), link("ENG-2", rubric.OpenWork)}},
		"needs-human B5-prior-attempts":        {Text: listed, Linked: []rubric.Link{link("ENG-1", rubric.MergedFix), link("ENG-2", rubric.MergedFix)}},
		"substantive-reject B5-dedup":          {Text: listed, Others: []rubric.Link{{ID: "ENG-2", Text: "A title\n\n" + listed}}},
	} {
		assert.Equal(t, want, outcome(reviewWith(t, plan, answering(soundAnswer))))
	}
}

func TestEncodingsAndLetterCase(t *testing.T) {
	text := planWith(fields{mainStatus: "Still fails in factory.go, checked 2026-08-01."})
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, variant := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), string(wide), text + "\n\n\n"} {
		assert.Equal(t, reviewText(t, text), reviewText(t, variant))
	}
	for _, variant := range []string{strings.ToUpper(text), strings.ToLower(text), "\n\nTitle\n\n" + text, strings.ReplaceAll(text, "\n", "\n> ")} {
		assert.Equal(t, "substantive-reject B7", outcome(reviewText(t, variant)), variant)
	}
}

func TestColoursAndLinearsLinksChangeNothing(t *testing.T) {
	text := planWith(fields{mainStatus: "Still fails in factory.go, checked 2026-08-01."})
	coloured := "\x1b[1m" + strings.ReplaceAll(text, "\n", "\x1b[0m\n\x1b[1;32m")
	linked := regexp.MustCompile(`\w+\.go\b`).ReplaceAllString(text, "[$0](<http://$0>)")
	for _, variant := range []string{coloured, linked} {
		require.NotEqual(t, text, variant)
		assert.Equal(t, reviewText(t, text), reviewText(t, variant))
	}
}

func TestLayoutsAndLabels(t *testing.T) {
	values := []string{"One shared user.", soundFix, "2/5", "Log the worker.", "Not fixed, 2026-08-18.", "TBD"}
	for _, labels := range [][]string{
		{"Causal chain", "Proposed fix", "Confidence (n/5)", "Observability to reach 5/5", "Current main status", "Dedup check"},
		{"Why it fails", "Remedy", "Certainty", "Getting to 5/5", "State of master", "Duplicates"},
		{"CAUSE CHAIN", "SOLUTION", "CONFIDENCE SCORE", "PATH TO 5/5", "MAIN BRANCH", "EXISTING TICKETS"},
	} {
		for _, layout := range []string{
			"# %s\n%s\n", "#### 1. %s:\n\n%s\n\n", "**%s:** %s\n", "**%s**: %s  \n", "**%s**\n%s\n\n", "* __%s__ — %s\n", "%s: %s\n", "%s:\n  %s\n",
			"- %s:\n  - %s\n", "| **%s** | %s |\n", "| %s | %s |\n", "*%s:* %s\n\n", "%s\n---\n%s\n\n", "- [x] %s - %s\n", "### 🔧 %s\n%s\n", "1) `%s`: %s\n",
		} {
			text := ""
			for i, label := range labels {
				text += fmt.Sprintf(layout, label, values[i])
			}
			assert.Equal(t, "substantive-reject B5-dedup,B6,B7", outcome(reviewText(t, text)), "%q with %q", layout, labels[0])
		}
	}
}

func TestLimitsAndCancellation(t *testing.T) {
	_, err := rubric.Review(t.Context(), rubric.Plan{Text: strings.Repeat("a", 256<<10+1)}, nil)
	assert.EqualError(t, err, "the plan is larger than the limit of 256 KiB")
	_, err = rubric.Review(t.Context(), rubric.Plan{Linked: make([]rubric.Link, 201)}, nil)
	assert.EqualError(t, err, "the plan has 201 links, and the limit is 200")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = rubric.Review(ctx, rubric.Plan{}, nil)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, "amend-and-resubmit B5-dedup,B6,B7,B8", outcome(reviewText(t, "")))
}

func FuzzReview(f *testing.F) {
	f.Add(planWith(nil))
	f.Add("| Fix | retry |\n<!---->\n```\n+ 1\n```\n**Main (2026-01-01):** x")
	f.Add("Fix: `assert(a == 1)` becomes `assert(a)`.\n```diff\n if (err) {\n-  expect(n).toBe(1)\n+  \"timeout\",\n+  sleep(2)\n```")
	f.Fuzz(func(t *testing.T, text string) {
		result, err := rubric.Review(t.Context(), rubric.Plan{Text: text}, &rubric.Options{Now: reviewDay})
		if err != nil {
			return
		}
		assert.NotEqual(t, rubric.Approve, result.Verdict)
		comment := result.Comment(rubric.Shadow)
		marker, _ := rubric.ParseMarker(comment)
		assert.Equal(t, result.Marker(rubric.Shadow), marker)
		assert.Equal(t, 1, strings.Count(comment, "<!--"))
	})
}

func BenchmarkReview(b *testing.B) {
	const size = 250 << 10
	fill := func(heading, s string) string { return planWith(fields{heading: strings.Repeat(s, size/len(s))}) }
	for name, text := range map[string]string{
		"ordinary": planWith(nil), "many moves": fill("Proposed fix", "Retry it and wait for the event. "),
		"no full stop": fill("Proposed fix", "add a sleep or not, "), "one word": fill("Proposed fix", "aB"),
		"many tickets": fill("Prior attempts", "#1 merged. ENG-2 merged. "), "many labels": fill("Evidence", "**Fix:** x "),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := rubric.Review(b.Context(), rubric.Plan{Text: text}, nil)
				require.NoError(b, err)
			}
		})
	}
}
