package codeowners_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/codeowners"
)

func TestOwners(t *testing.T) {
	lines := []string{
		"\ufeff* @acme/all", "# a comment", "*.js @acme/web dev@example.com # why", "/cart/ @acme/cart", "/cart/generated/",
		"docs/* @acme/docs", "[Section] @acme/none", "!negated @acme/none", "/ @acme/none", "/größe/ @acme/sizes", "/mail/ no-owner",
		"/app/$id.tsx @acme/id", `/app/\[id\]/ @acme/id`, "/post/ dev@example.software",
	}
	rules, err := codeowners.Load(fstest.MapFS{
		".github/CODEOWNERS": {Data: []byte(strings.Join(lines, "\r\n"))},
		"CODEOWNERS":         {Data: []byte("* @acme/none")},
	})
	require.NoError(t, err)
	for path, want := range map[string]string{
		"main.go": "@acme/all", "web/a.js": "@acme/web dev@example.com", "cart/a.js": "@acme/cart", "cart/generated/a.go": "",
		"docs/a.md": "@acme/docs", "docs/deep/a.md": "@acme/all", "größe/a.go": "@acme/sizes", "mail/a.go": "@acme/all",
		"app/$id.tsx": "@acme/id", "app/[id]/a.ts": "@acme/id", "post/a.go": "dev@example.software",
	} {
		assert.Equal(t, want, strings.Join(rules.Owners(path), " "), path)
	}
}

func TestNoFileNamesNoOwner(t *testing.T) {
	rules, err := codeowners.Load(fstest.MapFS{})
	require.NoError(t, err)
	assert.Empty(t, rules.Owners("main.go"))

	_, err = codeowners.Load(fstest.MapFS{"docs/CODEOWNERS": {Data: make([]byte, 4<<20)}})
	assert.ErrorContains(t, err, "docs/CODEOWNERS: larger than the limit")
}
