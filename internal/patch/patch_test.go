package patch_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/patch"
)

func TestContextChangesOnlyTheSurroundings(t *testing.T) {
	wide, err := patch.FileHunks("t.sql", "@@ -2,5 +2,4 @@ first\n  a\n--- wait\n second\n-  b\n+  c\n  d")
	require.NoError(t, err)
	narrow, err := patch.FileHunks("t.sql", "@@ -3 +2,0 @@ first\n--- wait\n@@ -5 +4 @@ second\n-  b\n+  c\n")
	require.NoError(t, err)
	require.Len(t, wide, 2)
	assert.Equal(t, []string{"-- wait"}, wide[0].Removed)
	assert.Equal(t, [][]string{{" a"}, {"second"}, {"second"}, {" d"}}, [][]string{wide[0].Above, wide[0].Below, wide[1].Above, wide[1].Below})
	assert.Equal(t, narrow, patch.WithoutContext(wide))
}
