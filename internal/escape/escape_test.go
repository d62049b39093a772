package escape_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/whackamole/whackamole/internal/escape"
)

func TestLine(t *testing.T) {
	assert.Equal(t, `\::error::a b c ## [group]`, escape.Line(" \x1b[31m::error::a\nb\u202e\x07 \x1b]0;title\x07c ##[group]"))
	assert.Equal(t, "äb…", escape.Shorten("äbcd", 3))
	assert.Equal(t, "äbc", escape.Shorten("äbc", 3))
}

func TestCodeCannotBeClosed(t *testing.T) {
	assert.Equal(t, "`` `a ``", escape.Code("`a"))
	assert.Equal(t, "````go\n```\n````\n", escape.Fence("go", "```\n"))
	assert.Equal(t, "a", escape.Link("a", "javascript:x"))
	assert.Equal(t, "a", escape.Link("a", "https://example.com/)[b](c"))
}

func FuzzMarkdownStaysText(f *testing.F) {
	for _, s := range []string{"- [x] @team <b>", "1. ![a](b)", "# `a` *b* ~~c~~", "---", "a | b\n> c"} {
		f.Add(s)
	}
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table, extension.TaskList, extension.Strikethrough))
	f.Fuzz(func(t *testing.T, s string) {
		var html strings.Builder
		require.NoError(t, markdown.Convert([]byte(escape.Markdown(s)), &html))
		require.NotContains(t, strings.TrimSuffix(strings.TrimPrefix(html.String(), "<p>"), "</p>\n"), "<")
		require.NotRegexp(t, `@\w`, html.String())
	})
}

func TestNoSecretSurvivesEscapingOrCutting(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2", 9)
	assert.Equal(t, "401 for REDACTED", escape.Markdown("401 for \x1b[31m"+token))
	assert.Equal(t, "dial postgres://RED…", escape.Shorten("dial postgres://app:swordfish@db/shop", 20))
	assert.Equal(t, "```\nREDACTED\n```\n", escape.Fence("", "-----BEGIN PRIVATE"+" KEY-----\nMII\n-----END PRIVATE KEY-----"))
	assert.Equal(t, //nolint:testifylint // the other bytes must stay too
		`{"a": "say \"password=REDACTED\"\n", "b": ["\udce9\\", "REDACTED"]}`,
		string(escape.JSON([]byte(`{"a": "say \"password=swordfish\"\n", "b": ["\udce9\\", "\u001b[1m`+token+`"]}`))))
}
