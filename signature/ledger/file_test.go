package ledger

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/whackamole/whackamole/churn"
)

func version1(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/v1/ledger.md")
	require.NoError(t, err)
	return string(data)
}

func written(rows []Row) (s string) {
	for _, row := range rows {
		s += row.String()
	}
	return s
}

func utf16(t *testing.T, s string) string {
	t.Helper()
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
	require.NoError(t, err)
	return encoded
}

func TestVersion1RoundTrips(t *testing.T) {
	rows, err := Load("testdata/v1/ledger.md")
	require.NoError(t, err)
	assert.Equal(t, version1(t), "# Recurring bugs\n\n"+heading+"\n\n"+written(rows))
	assert.Equal(t, []State{Holding, Solved, Survived}, []State{rows[0].State, rows[1].State, rows[2].State})
	assert.Equal(t, churn.Counted(27), rows[0].FiledScore)

	_, err = Parse(strings.Replace(version1(t), "ledger/1", "ledger/2", 1))
	assert.ErrorContains(t, err, "line 7: the row has the format whackamole-ledger/2")
	_, err = Parse(strings.Repeat(" ", maxLedger+1))
	assert.ErrorContains(t, err, "limit of 16 MiB")
}

func TestEditedLedgers(t *testing.T) {
	document := version1(t)
	want, err := Parse(document)
	require.NoError(t, err)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(document) }
	for name, variant := range map[string]string{
		"CRLF and BOM":   "\ufeff" + replace("\n", "\r\n"),
		"UTF-16":         utf16(t, document),
		"blank lines":    replace("\n", "\n\n"),
		"ASCII":          replace("→", "->", "—", "-", "·", "|", "≥", ">="),
		"letter case":    replace(heading, "### UMBRELLAS — RE-SCORED (signal 8)", "quiet", "Quiet", "[x]", "[X]", "solved", "Solved"),
		"spacing":        replace(indent, "\t", " · ", "\u00a0·  ", "\n", "  \n"),
		"other dates":    replace("merged 2026-09-15", "merged 15 Sep 2026", "(2026-09-01", "(2026/09/01"),
		"no heading":     replace("# Recurring bugs", "", heading, ""),
		"quoted example": document + "\n```\n- [ ] #1 — filed at 1 → holding\n```\n\n## Other\n\n- [ ] #2 — filed at 1 → holding\n",
	} {
		got, err := Parse(variant)
		require.NoError(t, err, name)
		assert.Equal(t, written(want), written(got), name)
	}
}

func save(t *testing.T, document string, rows ...Row) (string, error) {
	t.Helper()
	path, report := filepath.Join(t.TempDir(), "ledger.md"), &Report{}
	require.NoError(t, os.WriteFile(path, []byte(document), 0o600))
	for _, row := range rows {
		report.Umbrellas = append(report.Umbrellas, Observation{Row: row})
	}
	err := report.Save(path)
	data, readErr := os.ReadFile(path)
	require.NoError(t, readErr)
	return string(data), err
}

func TestSaveKeepsAllElse(t *testing.T) {
	row := func(number, day int) Row {
		return Row{ID: churn.Ref{Number: number}, State: Holding, Baseline: Observed, Window: churn.LastDays(on(day), DefaultDays)}
	}
	old, now, added := row(1, 15).String(), row(1, 22).String(), row(3, 22).String()
	const section, note = heading + "\n\n", "      Ask the owner.\n"
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	for name, c := range map[string][2]string{
		"empty":         {"", section + now + added},
		"no section":    {"# Notes\n\ncaf\xe9", "# Notes\n\ncaf\xe9\n\n" + section + now + added},
		"empty section": {heading + "\n## Next\n", section + now + added + "\n## Next\n"},
		"last line":     {heading, section + now + added},
		"around": {
			"Top  \n\n" + section + "Why.\n\n" + old + note + row(2, 15).String() + old + "\nAfter.\n\n## Next\n" + old,
			"Top  \n\n" + section + "Why.\n\n" + now + note + row(2, 15).String() + added + "\nAfter.\n\n## Next\n" + old,
		},
		"a later row": {section + row(1, 29).String(), section + row(1, 29).String() + added},
		"CRLF":        {crlf("\ufeff" + section + old + "\nEnd"), crlf("\ufeff" + section + now + added + "\nEnd")},
		"UTF-16":      {utf16(t, section+old), utf16(t, section+now+added)},
	} {
		got, err := save(t, c[0], row(1, 22), row(3, 22))
		require.NoError(t, err, name)
		assert.Equal(t, c[1], got, name)
	}
	for document, want := range map[string]string{
		"```\nnever closed\n": "would not be read back",
		"binary\x00data":      "not a text file",
		section + old + indent + "<!-- whackamole-ledger/2 x -->\n": "upgrade",
	} {
		got, err := save(t, document, row(1, 22))
		assert.ErrorContains(t, err, want)
		assert.Equal(t, document, got)
	}
}

func FuzzLedger(f *testing.F) {
	f.Add(version1(f))
	f.Add("Umbrellas - re-scored\n---\n1. #1 → solved\r```")
	f.Fuzz(func(t *testing.T, document string) {
		rows, err := Parse(document)
		if err != nil {
			return
		}
		again, err := Parse(written(rows))
		require.NoError(t, err)
		require.Len(t, again, len(rows))
		for i := range rows {
			assert.Equal(t, rows[i].ID, again[i].ID)
			assert.Equal(t, rows[i].State, again[i].State)
		}
		fresh := []Observation{{Row: Row{ID: churn.Ref{Number: 591}, State: Holding, Baseline: Observed, Window: churn.LastDays(on(30), 1)}}}
		if once, err := update(document, "", fresh); err == nil {
			twice, err := update(once, "", fresh)
			require.NoError(t, err)
			assert.Equal(t, once, twice)
		}
	})
}

func FuzzUmbrellaBody(f *testing.F) {
	f.Add(fixTask + block)
	f.Add("**Symptoms this explains**\n- #1 `a/` b.go\n- [ ] Fix - #20")
	f.Fuzz(func(t *testing.T, body string) {
		o := newRepository(body, comment(16, body), event(churn.Closed, 16)).observe(t, 22)
		rows, err := Parse(o.String())
		require.NoError(t, err)
		require.Len(t, rows, 1)
		assert.Equal(t, o.summary(), Observation{Row: rows[0]}.summary())
	})
}
