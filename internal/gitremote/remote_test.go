package gitremote_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/whackamole/whackamole/internal/gitremote"
)

func TestParse(t *testing.T) {
	for remote, want := range map[string]string{
		"git@github.com:a/b.git": "github.com a/b", "ssh://git@ssh.github.com:443/a/b": "github.com a/b",
		"git@github.com-work:a/b": "github.com a/b", "https://github.com:443/a/b.git/": "github.com a/b", "file://host/a/b": " ",
		"https://ghe.example.com:8443/a/b/": "ghe.example.com:8443 a/b", "/srv/a/b": " ", `C:\a/b`: " ", "file:///a/b": " ",
	} {
		host, repo := gitremote.Parse(remote)
		assert.Equal(t, want, host+" "+repo, remote)
	}
}
