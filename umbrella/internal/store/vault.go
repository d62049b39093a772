package store

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

// A Vault keeps the secrets in a project's commands, so that its other files can
// be committed and the commands still replayed.
type Vault struct {
	// Err is the first failure to keep a secret, after which no concealed text may be stored.
	Err     error
	project string
	names   map[string]string // of each secret; nil until it is read
}

// Vault returns the vault of the folder's project.
func (f Folder) Vault() *Vault { return &Vault{project: f.Project} }

const vaultDir, secretPrefix = "secrets/", "WHACKAMOLE_SECRET_"

var placeholder = lazy.Regexp(`\$\{` + secretPrefix + `[A-Z]+\}`)

// Conceal moves each secret of text into the vault, and leaves a placeholder such
// as ${WHACKAMOLE_SECRET_ABCDEF}.
func (v *Vault) Conceal(text string) string {
	// What was a secret once is one wherever it turns up.
	text = replaceSecrets(text, v.keep)
	return Secrets(slices.Collect(maps.Keys(v.kept()))).replaceBare(text, v.keep)
}

// ConcealCommand is [Vault.Conceal] for a command and its settings.
func (v *Vault) ConcealCommand(command, env []string) (concealedCommand, concealedEnv []string) {
	return hideInCommand(command, env, v.keep), SecretsOf(nil, env).replaceEach(env, v.keep)
}

// kept returns the name of each secret in the vault.
func (v *Vault) kept() map[string]string {
	if v.names == nil {
		v.names = map[string]string{}
		entries, _ := os.ReadDir(filepath.Join(v.project, Dir, vaultDir)) // it comes with the first secret
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), secretPrefix) {
				v.names[v.secret(entry.Name())] = entry.Name()
			}
		}
	}
	return v.names
}

// keep returns the placeholder of a secret.
func (v *Vault) keep(secret string) string {
	const dir = Dir + "/" + vaultDir
	if name, found := v.kept()[secret]; found {
		return "${" + name + "}"
	}
	// The name is random, since one made from the secret would let others test their guesses.
	name := secretPrefix
	for range 6 {
		name += string('A' + rand.Int32N(26))
	}
	if v.Err = cmp.Or(v.Err, WriteFile(v.project, dir+".gitignore", "*\n", Shared)); v.Err == nil {
		v.Err = WriteFile(v.project, dir+name, secret, Private)
	}
	v.names[secret] = name
	return "${" + name + "}"
}

// secret returns "" for one that is not kept here.
func (v *Vault) secret(name string) string {
	project, found := find(v.project, vaultDir+name)
	if path := filepath.Join(project, Dir, vaultDir, name); found && !isIrregular(path) {
		secret, _ := os.ReadFile(path)
		return string(secret)
	}
	return ""
}

// Reveal undoes [Vault.Conceal]. A secret that the vault lacks, as in another
// person's checkout, may come from the environment variable of its name.
func (v *Vault) Reveal(text string) string {
	return placeholder().ReplaceAllStringFunc(text, func(found string) string {
		name := strings.Trim(found, "${}")
		return cmp.Or(v.secret(name), os.Getenv(name), found)
	})
}

func (v *Vault) revealJSON(document string) string {
	return placeholder().ReplaceAllStringFunc(document, func(found string) string {
		literal := jsonString(v.Reveal(found))
		return literal[1 : len(literal)-1]
	})
}

// Concealed returns the name of the first placeholder in text, or "".
func Concealed(text string) string { return strings.Trim(placeholder().FindString(text), "${}") }
