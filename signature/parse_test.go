package signature_test

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/signature"
)

// stored returns an umbrella as version 1 wrote it, and its block.
func stored(t testing.TB) (body, block string) {
	t.Helper()
	data, err := os.ReadFile("testdata/v1/umbrella.md")
	require.NoError(t, err)
	return string(data), string(data[strings.Index(string(data), "```"):])
}

func TestStoredSignatureOpens(t *testing.T) {
	body, block := stored(t)
	sig, err := signature.Parse(body)
	require.NoError(t, err)
	assert.Equal(t, "stale-price", sig.Cluster)
	assert.Equal(t, time.Date(2026, 9, 13, 23, 59, 59, 0, time.UTC), sig.Window.End)
	assert.Equal(t, []string{"cache/price.go", "tax/", "caf\xe9.go"}, sig.Paths)
	assert.Equal(t, []string{"price is `stale`"}, sig.Errors)
	assert.Equal(t, []churn.Ref{{Number: 421}, {Repo: "lib/money", Number: 7}}, sig.Issues)
	assert.Equal(t, "reopens not measured, repeat fixes 1, reverts 1, size 3, comments 10, open 14d", sig.Signals.String())
	assert.NoError(t, sig.Validate())
	assert.Equal(t, block, sig.String(), "a date keeps the form that it was found in")

	sig.Window.End = sig.Window.End.Add(time.Second)
	assert.Contains(t, sig.String(), "→ 2026-09-14T00:00:00Z")
}

func TestParseAcceptsEditedBlocks(t *testing.T) {
	body, block := stored(t)
	bare := strings.ReplaceAll(block, "```\n", "")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(body)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"CRLF and a BOM":      "\ufeff" + strings.ReplaceAll(body, "\n", "\r\n"),
		"coloured":            "\x1b[32m" + strings.ReplaceAll(body, "\n", "\x1b[0m\n\x1b[32m"),
		"copied from a page":  strings.ReplaceAll(body, " ", "\u00a0"),
		"Latin-1 around it":   "Gr\xf6\xdfe\n\n" + body,
		"UTF-16":              utf16,
		"no space":            strings.NewReplacer(":  ", ":", ":    ", ":").Replace(body),
		"trailing spaces":     strings.ReplaceAll(body, "\n", " \t\n"),
		"non-breaking spaces": strings.NewReplacer(":  ", ":\u00a0\u00a0", `", "`, "\",\u00a0\"", " size", "\u00a0size", " →", "\u00a0→").Replace(body),
		"ASCII arrow":         strings.Replace(body, "→", "->", 1),
		"tildes":              strings.ReplaceAll(body, "```", "~~~~"),
		"info string":         strings.Replace(body, "```", "````text", 1) + "`",
		"indented":            "    " + strings.ReplaceAll(bare, "\n", "\n    "),
		"letter case":         strings.NewReplacer("### Cluster signature", "# CLUSTER SIGNATURE", "paths:", "Paths:", "none", "None").Replace(body),
		"bare":                bare,
		"blank lines":         "A title\n\n" + strings.ReplaceAll(bare, "\n", "\n\n"),
		"a wrapped list":      strings.Replace(body, `", "tax/", `, "\",\n  \"tax/\",\n  ", 1),
		"twice":               body + "\n" + block,
		"twice, bare":         bare + bare,
		"a quoted workflow":   "```yaml\npaths: [src]\nrun: make\n```\n" + body + "\nNote: filed by a script\n",
	} {
		t.Run(name, func(t *testing.T) {
			sig, err := signature.Parse(text)
			require.NoError(t, err)
			assert.Empty(t, sig.Warnings)
			assert.Equal(t, block, sig.String())
		})
	}
}

func TestParseRefuses(t *testing.T) {
	body, _ := stored(t)
	for _, c := range []struct{ old, edited, want string }{
		{"run:      20260913T000000Z\n", "", "run: missing key"},
		{"paths:", "errors: []\npaths:", "line 11: errors: repeated key"},
		{"score=14\n", "score=14\ncluster: other\n", "line 14: cluster: repeated key"},
		{`["58d6f05"]`, "58d6f05", "line 12: commits: want a JSON array"},
		{`["58d6f05"]`, "[5]", "commits: want a JSON array"},
		{`["58d6f05"]`, "[null]", "commits: want a JSON array"},
		{`"58d6f05"`, `"58d"`, "is not a SHA"},
		{`"#421"`, `"soon"`, "is not an issue"},
		{`"tax/"`, `""`, "line 9: paths: the list holds an empty string"},
		{`"tax/"`, `"a/../../b"`, "leaves the repository"},
		{`"tax/"`, `"/etc"`, "leaves the repository"},
		{"size=3", "size=-3", "line 13: signals: size=-3 is a negative count"},
		{"size=3 ", "", "size is missing"},
		{"size=3", "size=3 size=4", "size is repeated"},
		{"→ 2026-09-13", "→ 2026-08-13", "line 7: window: the window ends"},
		{"→ 2026-09-13", "→ 09/10/2026", "ambiguous"},
		{"revert=4 ", "", "want the weight revert"},
		{"comments=1/5", "comments=1/0", "divide by 1 or more"},
	} {
		_, err := signature.Parse(strings.Replace(body, c.old, c.edited, 1))
		assert.ErrorContains(t, err, c.want)
		assert.NotErrorIs(t, err, signature.ErrNotFound)
	}

	_, err := signature.Parse(strings.NewReplacer(`"tax/"`, `""`, "size=3", "size=-3").Replace(body))
	assert.Regexp(t, "^[^\n]*line 9: paths.*line 13: signals[^\n]*$", err.Error(), "all at once, on one line")
	_, err = signature.Parse(body + strings.Replace(body, "58d6f05", "58d6f06", 1))
	assert.ErrorContains(t, err, "disagree on commits")
	_, err = signature.Parse("### Cluster signature\n\nlost\n")
	assert.ErrorContains(t, err, "no block under it")
	_, err = signature.Parse("Nothing here.\n\npaths: a\n")
	assert.ErrorIs(t, err, signature.ErrNotFound)
}

func TestWhatReadingWarnsOfFilingRefuses(t *testing.T) {
	body, _ := stored(t)
	run := "run:      20260913T000000Z\n"
	for want, text := range map[string]string{
		"owner: unknown key": strings.Replace(body, run, run+"owner: payments\n", 1),
		"run: misplaced key": strings.Replace(strings.Replace(body, run, "", 1), "paths:", run+"paths:", 1),
		"which give 14":      strings.Replace(body, "score=14", "score=27", 1),
	} {
		sig, err := signature.Parse(text)
		require.NoError(t, err)
		require.Len(t, sig.Warnings, 1)
		assert.Contains(t, sig.Warnings[0], want)
		assert.ErrorContains(t, sig.Validate(), want)
	}
	assert.ErrorContains(t, signature.Signature{Cluster: "Not A Slug"}.Validate(), "not a slug")
	assert.ErrorContains(t, signature.Signature{Run: "today"}.Validate(), "YYYYMMDD")
	assert.ErrorContains(t, signature.Signature{Paths: []string{"../x"}}.Validate(), "leaves the repository")
}

func TestRenderThenParseIsTheIdentity(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"a", "`", "```", "\n", "\r\n", `"`, `\`, `\udc80`, "\x00", "\xff", "\u00a0", "\u2028", "😀", "\U000e0080", " ", "]", "→", "none", "signals:", "\ufeff"}
	word := func() (s string) {
		for range 1 + random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	count := func() churn.Count { return []churn.Count{{}, churn.Counted(random.IntN(40))}[random.IntN(2)] }
	for range 500 {
		sig := signature.Signature{
			Cluster: word(), Run: word(), Window: churn.LastDays(time.Unix(random.Int64N(1<<32), 0), random.IntN(90)),
			Weights: churn.Weights{Revert: random.IntN(9), Comments: churn.Rate{Points: 2, Per: 3}, OpenDays: churn.Rate{Per: 1}},
			Paths:   []string{"d" + word()}, Errors: []string{word(), word()},
			Issues:  []churn.Ref{{Repo: "a/b.c", Number: 1 + random.IntN(999)}},
			Signals: churn.Signals{Reopens: count(), RepeatFixes: count(), Reverts: count(), Size: count(), Comments: count(), OpenDays: count()},
		}
		sig.Signals.Score = sig.Weights.Score(sig.Signals)
		again, err := signature.Parse(sig.String())
		require.NoError(t, err, sig.String())
		require.Equal(t, sig, again)
	}
}

func FuzzParse(f *testing.F) {
	body, _ := stored(f)
	f.Add(body)
	f.Add(signature.Signature{}.String())
	f.Fuzz(func(t *testing.T, text string) {
		sig, err := signature.Parse(text)
		if err != nil {
			return
		}
		again, err := signature.Parse(sig.String())
		require.NoError(t, err)
		require.Equal(t, sig.String(), again.String())
	})
}
