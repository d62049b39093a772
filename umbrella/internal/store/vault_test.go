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
		assert.NotContains(t, fmt.Sprint(concealed, RedactArgs(command, nil)), "fish")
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

func TestAnUnmarkedArgumentThatIsSpelledLikeASecretIsConcealed(t *testing.T) {
	project := t.TempDir()
	isPublic := func(word string) bool { return word == "oauth2login" }
	for _, secret := range []string{"hunter2", "Pa$$w0rd", "S3cr3t!pw", "9f8e7d6c-5b4a-3928-1706", "qWeRtYuIoP", "wJalrXUtnFeMI/K7MDENG/bPxRfiCYzz"} {
		(&Vault{project: project}).KeepOpaque("./login admin '"+secret+"'", isPublic)
		later := &Vault{project: project}
		concealed := later.Conceal("error: " + secret + " refused")
		assert.Regexp(t, `^error: \$\{\w+\} refused$`, concealed)
		assert.Equal(t, "error: "+secret+" refused", later.Reveal(concealed))
	}
	const plain = "go test -run '^TestIssue1234$' -shuffle=1798555574 -timeout 1500ms ./oauth2/... oauth2login /tmp/a1b2c3d4 --enable2fa x86_64-linux $HOME2dir " +
		"tests/http2push.py::retries -Dtest=Http2PushTest -run TestCart/issue1234"
	vault := &Vault{project: project}
	vault.KeepOpaque(plain, isPublic)
	assert.Equal(t, plain, vault.Conceal(plain))
}

func TestASettingsSecretIsOneWhereverItStands(t *testing.T) {
	env := []string{"DB_PASS=swordfish", "ADMIN_PASS=postgres"}
	assert.Equal(t, []string{"psql", "postgres", "REDACTED"}, RedactArgs([]string{"psql", "postgres", "swordfish"}, env))
	assert.Equal(t, "DB_PASS=REDACTED login REDACTED", Redact("DB_PASS='swordfish' login swordfish"))
	assert.Equal(t, []string{"-pREDACTED", "app:REDACTED/x", "REDACTED", "test_swordfish.py"},
		RedactArgs([]string{"-pswordfish", "app:swordfish/x", "a b=(c)", "test_swordfish.py"}, append(env, "API_TOKEN=a b=(c)")))
	assert.NotContains(t, Redact("DB_PASS='a=b(cd)e' login a='b(cd)e'"), "cd")
	project := t.TempDir()
	(&Vault{project: project}).KeepOpaque("env DB_PASS=swordfish ADMIN_PASS=postgres make", func(string) bool { return false })
	assert.Regexp(t, `^psql postgres \$\{\w+\}$`, (&Vault{project: project}).Conceal("psql postgres swordfish"))
}

func TestAnExportedSecretIsOneWhereverItStands(t *testing.T) {
	t.Setenv("API_TOKEN", "correcthorse")
	t.Setenv("DB_PASSWORD", "postgres")
	assert.Equal(t, []string{"psql", "postgres", "REDACTED"}, RedactArgs([]string{"psql", "postgres", "correcthorse"}, nil))
	assert.Equal(t, "login -k REDACTED", Redact("login -k correcthorse"))
}
