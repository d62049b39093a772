package rubric_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/rubric"
)

func reviewWith(t *testing.T, plan rubric.Plan, opts rubric.Options) *rubric.Result {
	t.Helper()
	opts.Now = reviewDay
	result, err := rubric.Review(t.Context(), plan, &opts)
	require.NoError(t, err)
	return result
}

func TestLinkedTickets(t *testing.T) {
	sameFix := "TestSignup collides. Fix: generate a unique user for each test."
	otherFix := "TestSignup is slow. Fix: raise the timeout."
	link := func(id string, role rubric.Role, text string) rubric.Link {
		return rubric.Link{ID: id, Role: role, Text: text}
	}
	listed := fields{"Prior attempts": "ENG-1 was closed in May."}
	for name, c := range map[string]struct {
		changes fields
		links   []rubric.Link
		want    string
	}{
		"evidence in the investigation": {fields{"Evidence": ""}, []rubric.Link{
			link("ENG-1", rubric.Investigation, "The log of run 7 shows both inserts. Forcing the overlap reproduced it."),
		}, "release A2"},
		"a move in the investigation":  {nil, []rubric.Link{link("ENG-1", rubric.Investigation, otherFix)}, "release A2"},
		"an earlier ticket, unlisted":  {nil, []rubric.Link{link("ENG-1", rubric.EarlierTicket, "")}, "amend-and-resubmit B5-prior-attempts"},
		"an earlier ticket, listed":    {listed, []rubric.Link{link("ENG-1", rubric.EarlierTicket, "")}, "release A2"},
		"a merged fix, denied":         {fields{"Prior attempts": "None."}, []rubric.Link{link("ENG-1", rubric.MergedFix, otherFix)}, "amend-and-resubmit B5-prior-attempts"},
		"another mechanism was merged": {listed, []rubric.Link{link("ENG-1", rubric.MergedFix, otherFix)}, "release A2"},
		"this mechanism was merged":    {listed, []rubric.Link{link("ENG-1", rubric.MergedFix, sameFix)}, "substantive-reject B5-prior-attempts"},
		"two fixes were merged":        {listed, []rubric.Link{link("ENG-1", rubric.MergedFix, otherFix), link("ENG-2", rubric.MergedFix, otherFix)}, "needs-human"},
		"one fix, stated and linked": {
			fields{"Prior attempts": "ENG-1 (PR #7) raised the timeout, merged, and the flake came back."},
			[]rubric.Link{link("ENG-1", rubric.MergedFix, otherFix)}, "release A2",
		},
		"open work on this mechanism": {nil, []rubric.Link{link("#9", rubric.OpenWork, sameFix)}, "substantive-reject B5-dedup"},
		"open work elsewhere":         {nil, []rubric.Link{link("#9", rubric.OpenWork, "TestCart leaks. Use a unique basket key per test.")}, "release A2"},
	} {
		result := reviewWith(t, rubric.Plan{Text: planWith(c.changes), Linked: c.links}, rubric.Options{})
		assert.Equal(t, c.want, outcome(result), "%s:\n%s", name, result.Text())
	}
}

func TestKnowledgeBase(t *testing.T) {
	const failed = "PR #31 gave each test its own user. It merged, and the flake recurred as ENG-8.\n"
	for entry, want := range map[string]string{
		"# TestSignup\n## What failed and why\n" + failed:                                  "substantive-reject B5-prior-attempts",
		"TestSignup\n\n**What failed and why:** " + failed:                                 "substantive-reject B5-prior-attempts",
		"# TestSignup\n## What failed and why\nPR #31 added a sleep, and it came back.\n":  "release A2",
		"# TestSignup\n## What worked\nGive each test its own user.\n":                     "release A2",
		"# TestCart\nBaskets vanish in cart_test.go.\n## What failed and why\n" + failed:   "release A2",
		"# TestSignup\n## What failed and why\nA unique user per test was never merged.\n": "release A2",
	} {
		folder := fstest.MapFS{"causes/signup.md": {Data: []byte(entry)}, "README.md": {Data: []byte("# TestSignup\n## What failed and why\n" + failed)}}
		result := reviewWith(t, rubric.Plan{Text: planWith(nil)}, rubric.Options{KnowledgeBase: folder})
		if assert.Equal(t, want, outcome(result), entry) && result.Verdict == rubric.Reject {
			assert.Contains(t, result.Findings[0].Reason, "causes/signup.md, #31")
		}
	}
	_, err := rubric.Review(t.Context(), rubric.Plan{}, &rubric.Options{KnowledgeBase: os.DirFS(filepath.Join(t.TempDir(), "absent"))})
	assert.ErrorContains(t, err, "reading the knowledge base")
}

func TestHarnessContract(t *testing.T) {
	for name, want := range map[string]rubric.Terminus{
		"contract-c1.md": rubric.ContractAccepted, "contract-laundered.md": rubric.ContractRejected,
		"contract-overclaimed.md": rubric.ContractRejected, "long-a5.md": "",
	} {
		text, err := os.ReadFile(filepath.Join("testdata", "plans", "layouts", name))
		require.NoError(t, err)
		result := reviewText(t, string(text))
		assert.Equal(t, want, result.HarnessContract, name)
		parsed, _ := rubric.ParseComment(result.Comment(rubric.Enforce))
		assert.Equal(t, want, parsed.HarnessContract, name)
	}
}

func TestEncodingsAndLetterCase(t *testing.T) {
	text := planWith(nil)
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, variant := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), string(wide), text + "\n\n\n"} {
		assert.Equal(t, reviewText(t, text), reviewText(t, variant))
	}
	for _, variant := range []string{strings.ToUpper(text), strings.ToLower(text), "\n\nTitle\n\n" + text, strings.ReplaceAll(text, "\n", "\n> ")} {
		assert.Equal(t, "release A2", outcome(reviewText(t, variant)), variant)
	}
}

func TestColoursAndLinearsLinksChangeNothing(t *testing.T) {
	text := planWith(nil)
	coloured := "\x1b[1m" + strings.ReplaceAll(text, "\n", "\x1b[0m\n\x1b[1;32m")
	linked := regexp.MustCompile(`\w+\.go\b`).ReplaceAllString(text, "[$0](<http://$0>)")
	for _, variant := range []string{coloured, linked} {
		require.NotEqual(t, text, variant)
		assert.Equal(t, reviewText(t, text), reviewText(t, variant))
	}
}

func TestLayoutsAndLabels(t *testing.T) {
	values := []string{
		"The insert fails because two workers create the same user: factory.go:22 hardcodes the address.",
		"The log of run 8812 shows both inserts. Forcing the overlap reproduced it.", soundFix, "4/5", "Log the worker.",
		"Not fixed, 2026-09-18.", "Nothing found.",
	}
	for _, labels := range [][]string{
		{"Causal chain", "Evidence", "Proposed fix", "Confidence (n/5)", "Observability to reach 5/5", "Current main status", "Dedup check"},
		{"Why it fails, step by step", "Proof", "Remedy", "Certainty", "Getting to 5/5", "State of master", "Duplicates"},
		{"CAUSE CHAIN", "ARTIFACTS", "SOLUTION", "CONFIDENCE SCORE", "PATH TO 5/5", "MAIN BRANCH", "EXISTING TICKETS"},
		{"Root cause and causal chain", "What I found", "The change", "How confident are we", "Extra logging", "Current-main status", "De-dup search"},
	} {
		for _, layout := range []string{
			"# %s\n%s\n", "#### 1. %s:\n\n%s\n\n", "**%s:** %s\n", "**%s**: %s  \n", "**%s**\n%s\n\n", "* __%s__ — %s\n", "%s: %s\n", "%s:\n  %s\n",
			"- %s\n  - %s\n", "| **%s** | %s |\n", "*%s:* %s\n\n", "%s\n---\n%s\n\n", "- [x] %s - %s\n", "**%s.** %s ", "### 🔧 %s\n%s\n",
			"<details><summary>%s</summary>\n\n%s\n</details>\n", "%s\n: %s\n\n", "1) `%s`: %s\n",
		} {
			text := ""
			for i, label := range labels {
				text += fmt.Sprintf(layout, label, values[i])
			}
			assert.Equal(t, "release A2", outcome(reviewText(t, text)), "%q with %q", layout, labels[0])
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
	for _, p := range labelledPlans(f, filepath.Join("testdata", "plans", "layouts")) {
		f.Add(p.text)
	}
	f.Add("| Fix | retry |\n<!---->\n```\n+ 1\n```\n**Main (2026-01-01):** x")
	f.Add("Fix: `assert(a == 1)` becomes `assert(a)`.\n```diff\n if (err) {\n-  expect(n).toBe(1)\n+  \"timeout\",\n+  sleep(2)\n```")
	f.Fuzz(func(t *testing.T, text string) {
		result, err := rubric.Review(t.Context(), rubric.Plan{Text: text}, &rubric.Options{Now: reviewDay})
		if err != nil {
			return
		}
		if result.Verdict == rubric.Approve {
			assert.NotEmpty(t, result.Evidence)
		}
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
