package store

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/escape"
)

func TestACommandSurvivesBeingConcealedAndRedacted(t *testing.T) {
	pieces := []string{
		"DB_PASS=hunter2x", `STRIPE_KEY='a hunter2x'`, `API_TOKEN="hunter2x"`, "psql postgres://app:hunter2x@db/shop", "curl -u app:hunter2x",
		"--password hunter2x", "-H 'Authorization: Bearer hunter2xhunter2x'", `-d '{"password": "hunter2x"}'`, "app:hunter2x@tcp(db)/shop",
		"echo REDACTED", "API_TOKEN=$TOKEN", "USE_AUTH=true", "&&", "go test ./...",
	}
	vault, random := Vault(t.TempDir()), rand.New(rand.NewPCG(1, 1))
	for range 300 {
		command := "env"
		for range 1 + random.IntN(4) {
			command += " " + pieces[random.IntN(len(pieces))]
		}
		concealed, err := vault.Conceal(command)
		require.NoError(t, err)
		require.NotContains(t, concealed, "hunter2x")
		again, err := vault.Conceal(escape.Line(concealed))
		require.NoError(t, err)
		require.Equal(t, command, vault.Reveal(again), again)
	}
}

func TestASecretMayComeFromTheEnvironment(t *testing.T) {
	concealed, err := Vault(t.TempDir()).Conceal("DB_PASS=hunter2x make")
	require.NoError(t, err)
	elsewhere := Vault(t.TempDir())
	assert.Equal(t, concealed, elsewhere.Reveal(concealed))
	t.Setenv(Concealed(concealed), "theirs")
	assert.Equal(t, "DB_PASS=theirs make", elsewhere.Reveal(concealed))
}
