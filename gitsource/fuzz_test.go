package gitsource

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
)

func FuzzGitOutput(f *testing.F) {
	f.Add("commit abcdef1\n\x00abcdef1\x00abcdef2 abcdef3\x001788264000\x001788264000\x00author\x00fix: x\n\nbody\x00\n")
	f.Add("abcdef1\x00M\x00a.go\x00R100\x00b.go\x00c.go\x00")
	f.Fuzz(func(t *testing.T, out string) {
		if commits, err := parseCommits(out); err == nil {
			for _, c := range commits {
				require.NoError(t, c.Validate())
			}
		}
		it := &churn.Item{SHA: "abcdef1"}
		if parseFiles(out, []*churn.Item{it}) == nil {
			require.LessOrEqual(t, len(it.Renames), len(it.Files))
		}
	})
}
