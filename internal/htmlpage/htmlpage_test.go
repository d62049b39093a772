package htmlpage

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func itself(s *string) string { return *s }

func TestPageKeepsTextAsText(t *testing.T) {
	page := New(`{{define "title"}}{{line .}}{{end}}{{define "style"}}.own { color: blue }{{end}}
{{define "body"}}<p>{{line .}}</p>{{with link .}}<a href="{{.}}">link</a>{{end}}{{end}}`, itself)
	write := func(out *strings.Builder, s string) error { return page(out, &s) }
	var out strings.Builder
	require.NoError(t, write(&out, "javascript:\u202e<script>"))
	assert.Contains(t, out.String(), "<p>javascript:&lt;script&gt;</p>")
	assert.Contains(t, out.String(), "prefers-color-scheme: dark")
	assert.Contains(t, out.String(), ".own { color: blue }")
	assert.NotContains(t, out.String(), "<script")
	assert.NotContains(t, out.String(), "<a ")

	out.Reset()
	require.NoError(t, write(&out, "https://example.com/a"))
	assert.Contains(t, out.String(), `<a href="https://example.com/a">`)
}

func TestPageReportsABadTemplate(t *testing.T) {
	assert.ErrorContains(t, New(`{{define "body"}}`, itself)(&strings.Builder{}, new(string)), "unexpected EOF")
}
