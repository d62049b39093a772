package text_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/text"
)

func TestGoldenChanges(t *testing.T) {
	var lines []string
	for _, file := range []string{"testdata/changes.tsv", "testdata/changes-2.tsv", "testdata/changes-3.tsv", "testdata/changes-4.tsv"} {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		lines = append(lines, strings.Split(strings.TrimSpace(string(data)), "\n")[1:]...)
	}
	names := map[text.Change]string{text.Fix: "fix", text.Revert: "revert", text.Reland: "reland", text.Other: "other"}
	for _, line := range lines {
		fields := append(strings.Split(line, "\t"), "")
		assert.Equal(t, fields[0], names[text.Classify(fields[1], strings.ReplaceAll(fields[2], `\n`, "\n"))], line)
	}
}

func TestReferences(t *testing.T) {
	for s, want := range map[string]string{
		"(#12), PR#13 and _#14_.":                         "#12 #13 #14",
		"GH-12 high-13 gh-14x":                            "#12",
		"see a/b.c#7, #1/#2":                              "a/b.c#7 #1 #2",
		"&#38; page#3 #12ab #0 docs/a/b#4":                "",
		"58D6F05 58d6f0 x58d6f05c 58d6f05c..1b0e4a7":      "58d6f05 58d6f05c 1b0e4a7",
		"123e4567-e89b-12d3-a456-426614174000":            "",
		"<https://github.com/a/b/issues/7#comment-9>":     "a/b#7",
		"https://github.com/a/b/pull/7/commits/58d6f05c":  "a/b58d6f05c",
		"https://github.com/a/b/actions/runs/1234567890 ": "",
	} {
		var got []string
		for _, r := range text.References(s) {
			if r.SHA != "" {
				got = append(got, r.Repo+r.SHA)
			} else {
				got = append(got, fmt.Sprintf("%s#%d", r.Repo, r.Number))
			}
		}
		assert.Equal(t, want, strings.Join(got, " "), s)
	}
}

func TestNamesPath(t *testing.T) {
	for _, c := range []struct {
		s, path string
		want    bool
	}{
		{"https://example.com/a/b/blob/main/cache/price.go#L3", "cache/price.go", true},
		{`C:\shop\cache\price.go:3`, "cache/price.go", true},
		{"`./price.go`", "cache/price.go", true},
		{"in my notes.txt", "docs/my notes.txt", true},
		{"price.golden price.go.bak", "cache/price.go", false},
		{"mycache/price.go", "cache/price.go", false},
		{"main.go", "cmd/main.go", false},
		{"main.go", "main.go", false},
		{"/src/shop/main.go", "main.go", true},
		{"the cache is cold", "cache/", false},
		{"/src/shop/cache/a.go", "shop/cache/", true},
		{"other/cache/a.go", "shop/cache/", false},
	} {
		assert.Equal(t, c.want, text.NamesPath(c.s, c.path), "%q names %q", c.s, c.path)
	}
}

func FuzzText(f *testing.F) {
	f.Add(`Revert "fix(a, b): see a/b#1 (#2)"`, "Fixes: 58d6f05 https://github.com/a/b/pull/7 a/b.go\xff 13 Sep 2026")
	f.Fuzz(func(t *testing.T, title, body string) {
		text.Classify(title, body)
		text.Paths(body)
		text.NamesPath(body, title)
		for _, r := range text.References(body) {
			require.True(t, 0 <= r.Start && r.Start < r.End && r.End <= len(body))
			require.NotEqual(t, r.Number > 0, text.IsSHA(r.SHA))
			text.Closes(body, r)
		}
	})
}
