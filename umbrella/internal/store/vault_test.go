package store

import (
	"fmt"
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
		"--password 'a hunter2x'", "-token hunter2x", "echo REDACTED", "API_TOKEN=$TOKEN", "USE_AUTH=true", "&&", "go test ./...",
	}
	vault, random := (&Vault{project: t.TempDir()}), rand.New(rand.NewPCG(1, 1))
	for range 300 {
		command := "env"
		for range 1 + random.IntN(4) {
			command += " " + pieces[random.IntN(len(pieces))]
		}
		concealed := vault.Conceal(command)
		require.NotContains(t, concealed, "hunter2x")
		again := vault.Conceal(escape.Line(concealed))
		require.NoError(t, vault.Err)
		require.Equal(t, command, vault.Reveal(again), again)
	}
}

func TestAnArgumentIsSecretByTheArgumentsBeforeIt(t *testing.T) {
	vault := &Vault{project: t.TempDir()}
	for _, command := range [][]string{
		{"login", "-u", "Admin", "--token", "x1", "--password", "swordfish"}, {"login", "-db-password", "a swordfish's"}, {"login", "--api-key=sword fish"}, {"env", "DB_PASS=a swordfish", "make"},
		{"mysql", "-u", "root", "-pswordfish"}, {"sshpass", "-p", "swordfish", "ssh"}, {"curl", "-u", "app:swordfish"}, {"redis-cli", "-a", "swordfish"},
	} {
		concealed, _ := vault.ConcealCommand(command, nil)
		assert.NotContains(t, fmt.Sprint(concealed, RedactArgs(command)), "fish")
		for i, word := range concealed {
			assert.Equal(t, command[i], vault.Reveal(word))
		}
	}
}

func TestWhatIsNoSecretIsShown(t *testing.T) {
	for _, text := range []string{"the --password flag is ignored", "Make --token optional.", "--password parsing is wrong", "psql --no-password -h db", "login --token $TOKEN", `A_KEY="x$(touch y)" make`, "refresh-token expiry -x"} {
		assert.Equal(t, text, Redact(text))
	}
}

func TestASecretMayComeFromTheEnvironment(t *testing.T) {
	here, elsewhere := &Vault{project: t.TempDir()}, &Vault{project: t.TempDir()}
	concealed := here.Conceal("DB_PASS=hunter2x make")
	assert.Equal(t, concealed, elsewhere.Reveal(concealed))
	t.Setenv(Concealed(concealed), "theirs")
	assert.Equal(t, "DB_PASS=theirs make", elsewhere.Reveal(concealed))
}

func TestTheWorkingFolderIsNoPassword(t *testing.T) {
	secrets := SecretsOf(nil, []string{"PWD=/workspace", "OLDPWD=/tmp/tmp.aBcDeFgH", "MYSQL_PWD=hunter2x"})
	assert.Equal(t, "/workspace/a.go /tmp/tmp.aBcDeFgH REDACTED", secrets.Redact("/workspace/a.go /tmp/tmp.aBcDeFgH hunter2x"))
}
