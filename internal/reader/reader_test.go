package reader_test

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/reader"
	"github.com/whackamole/whackamole/internal/reader/shell"
)

type answer struct {
	Verdict string `json:"verdict"`
	Quote   string `json:"quote,omitempty"`
}

const (
	final = `{"verdict": "reject", "quote": "a } and </think>"}`
	draft = `{"verdict": "approve"}`
)

func event(kind, text string) string {
	return `{"type":"item.completed","item":{"type":"` + kind + `","text":` + strconv.Quote(text) + "}}\n"
}

func TestParseFindsTheAnswer(t *testing.T) {
	for name, reply := range map[string]string{
		"bare":          final,
		"stray braces":  `It calls f({a: 1}) and {"b": 2}, then {" and }. ` + final + " Mind the }.",
		"fence":         "Here:\r\n```json\r\n" + final + "\r\n```\r\n",
		"said twice":    final + "\nAgain: " + strings.ReplaceAll(final, `": `, `":`),
		"think":         "<think>Perhaps " + draft + "</think>\n" + final,
		"think, no tag": "Perhaps " + draft + "</think>\n" + final,
		"ollama":        "Thinking...\n" + draft + "\n...done thinking.\n\n\x1b[?25h" + final,
		"claude":        `{"type":"result","is_error":false,"result":` + strconv.Quote("So {x}:\n```json\n"+final+"\n```") + "}",
		"claude schema": `[{"type":"system"},{"type":"result","result":"Done.","structured_output":` + final + "}]",
		"codex":         `{"type":"turn.started"}` + "\n" + event("agent_message", draft) + event("agent_message", final) + event("reasoning", draft),
		"byte order":    "\ufeff" + final,
		"web page":      strings.ReplaceAll(final, " ", "\u00a0"),
	} {
		got, err := reader.Parse[answer](reply)
		require.NoError(t, err, name)
		assert.Equal(t, answer{"reject", "a } and </think>"}, got, name)
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for want, reply := range map[string]string{
		"no JSON object":             "Looks {fine} to me.",
		"any of the keys verdict":    `{"decision": "approve"}`,
		"more than one answer":       final + " The plan says " + draft,
		"line 2 of the reply":        "{\"verdict\": \"reject\",\n\"quote\": oops}",
		"unexpected EOF":             `{"verdict": "rej`,
		"before its reasoning":       "<think>" + draft,
		`"verdict" cannot be a JSON`: `{"verdict": 1}`,
		"failed: Not logged in":      `{"type":"result","is_error":true,"result":"Not logged in"}`,
		"failed: usage limit":        event("agent_message", draft) + `{"type":"turn.failed","error":{"message":"usage limit"}}`,
		"damaged JSON":               strings.Repeat(`{"a":`, 200),
		"more than 8 MiB":            strings.Repeat(" ", 8<<20) + final,
	} {
		_, err := reader.Parse[answer](reply)
		assert.ErrorContains(t, err, want)
	}
}

func TestCommand(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	got, err := reader.Ask[answer](t.Context(), shell.Reader("cat"), draft)
	require.NoError(t, err)
	assert.Equal(t, "approve", got.Verdict)

	_, err = reader.Ask[answer](t.Context(), shell.Reader("cat; printf 'banner\nno key\n' >&2; exit 4"), draft)
	require.EqualError(t, err, "the command failed: exit status 4: no key")
	_, err = reader.Ask[answer](t.Context(), shell.Reader("cat; exit 1"), `{"is_error":true,"result":"Not logged in"}`)
	require.EqualError(t, err, "the command failed: exit status 1: Not logged in")
}

func TestQuotes(t *testing.T) {
	source := reader.NewSource("- It is **unsafe** to repeat, and `pay_now` isn’t\n  “idle” — see [the log](https://ci.test/1).\n" +
		"> Wrapped in\n> a quotation\n+if a != b {\n+\treturn\n")
	for quote, want := range map[string]bool{
		`It is unsafe to repeat, and pay_now isn't "idle" - see the log.`: true,
		"it is **unsafe** to repeat.":                                     true,
		"see [the log](https://ci.test/1)":                                true,
		"Wrapped in a quotation":                                          true,
		"if a != b { return":                                              true,
		"+if a != b { + return":                                           true,
		"safe to repeat":                                                  false,
		"It is ... to repeat":                                             false,
		"if a == b":                                                       false,
		"** .":                                                            false,
		"":                                                                false,
	} {
		assert.Equal(t, want, source.Has(quote), quote)
	}
}
