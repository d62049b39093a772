package gittest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPublicCloneMayBeALink(t *testing.T) {
	root := t.TempDir()
	link := filepath.Join(root, "shop")
	if err := os.Symlink(t.TempDir(), link); err != nil {
		t.Skip("links cannot be made here:", err)
	}
	t.Setenv("WHACKAMOLE_CLONES", root)
	assert.Equal(t, link, PublicClone(t, "shop"))
}
