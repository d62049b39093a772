package store

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/atomicfile"
	"github.com/whackamole/whackamole/internal/redact"
)

// A Vault keeps the secrets in a project's commands, so that its other files can
// be committed and the commands still replayed. The value is the project's folder.
type Vault string

const vaultDir, secretPrefix = "secrets", "WHACKAMOLE_SECRET_"

var (
	placeholder = regexp.MustCompile(`\$\{` + secretPrefix + `[A-Z]+\}`)
	// secretSetting trusts a variable's name, where prose would need more proof.
	secretSetting = regexp.MustCompile(`\b(?:\w*(?:PASSWORD|PASSWD|SECRET|TOKEN|APIKEY)|(?:\w+_)?(?:PASS|PW|AUTH|COOKIE|CREDENTIALS?)|\w+_(?:KEY|PWD))=` +
		"((?:'[^'\n]*'|\"[^\"\n]*\"|\\\\.|[^\\s'\"`;&|])+)")
	noSecret   = regexp.MustCompile(`^["']?(?:[$<]|[.~]?/|` + redact.Mark + `|(?i:true|false|on|off|yes|no|none|[01]|)["']?$)`)
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// replaceSecrets returns text with each secret replaced by what with makes of it.
func replaceSecrets(text string, with func(secret string) string) string {
	if strings.Contains(text, "=") {
		text = secretSetting.ReplaceAllStringFunc(text, func(setting string) string {
			if name, value, _ := strings.Cut(setting, "="); !noSecret.MatchString(value) {
				return name + "=" + with(value)
			}
			return setting
		})
	}
	// What lies between the parts that redaction keeps is secret.
	kept := strings.Split(redact.Secrets(text), redact.Mark)
	var out strings.Builder
	for i, part := range kept {
		end := 0
		if i > 0 {
			if end = len(text) - len(part); i < len(kept)-1 {
				end = 1 + strings.Index(text[1:], part)
			}
			if secret := text[:end]; secret == redact.Mark {
				out.WriteString(secret)
			} else {
				out.WriteString(with(secret))
			}
		}
		out.WriteString(part)
		text = text[end+len(part):]
	}
	return out.String()
}

// Redact removes from text all that [Vault.Conceal] would.
func Redact(text string) string {
	return replaceSecrets(text, func(string) string { return redact.Mark })
}

// Redactor removes the secrets that these commands and settings hold from other
// text, where they may appear with nothing to tell them by.
func Redactor(texts ...string) *strings.Replacer {
	const shortest = 6
	var secrets []string
	for _, text := range texts {
		replaceSecrets(text, func(secret string) string {
			if _, password, found := strings.Cut(secret, ":"); found {
				secret = password
			}
			secret = strings.ReplaceAll(strings.Trim(secret, `'"`), `'\''`, "'")
			if len(secret) >= shortest && !slices.Contains([]string{"postgres", "password", "secret", "example"}, secret) {
				secrets = append(secrets, secret)
			}
			return redact.Mark
		})
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret, redact.Mark)
	}
	return strings.NewReplacer(pairs...)
}

// Conceal moves each secret of text into the vault, and leaves a placeholder such
// as ${WHACKAMOLE_SECRET_ABCDEF}.
func (v Vault) Conceal(text string) (concealed string, err error) {
	concealed = replaceSecrets(text, func(secret string) string {
		name, keepErr := v.keep(secret)
		err = cmp.Or(err, keepErr)
		return "${" + name + "}"
	})
	return concealed, err
}

func (v Vault) keep(secret string) (name string, err error) {
	dir, err := Make(string(v), vaultDir)
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), secretPrefix) && v.secret(entry.Name()) == secret {
			return entry.Name(), nil
		}
	}
	// The name is random, since one made from the secret would let others test their guesses.
	name = secretPrefix
	for range 6 {
		name += string('A' + rand.Int32N(26))
	}
	return name, cmp.Or(err, WriteFile(filepath.Join(dir, ".gitignore"), "*\n"), atomicfile.WriteBytes(filepath.Join(dir, name), 0o600, []byte(secret)))
}

// secret returns "" for one that is not kept here.
func (v Vault) secret(name string) string {
	dir, found := Find(string(v), filepath.Join(vaultDir, name))
	if path := filepath.Join(dir, Dir, vaultDir, name); found && !isIrregular(path) {
		secret, _ := os.ReadFile(path)
		return string(secret)
	}
	return ""
}

// Reveal undoes [Vault.Conceal]. A secret that the vault lacks, as in another
// person's checkout, may come from the environment variable of its name.
func (v Vault) Reveal(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		name := strings.Trim(found, "${}")
		return cmp.Or(v.secret(name), os.Getenv(name), found)
	})
}

// Concealed returns the name of the first placeholder in text, or "".
func Concealed(text string) string { return strings.Trim(placeholder.FindString(text), "${}") }

func (v Vault) concealJSON(document string) (concealed string, err error) {
	concealed = mapStrings(document, func(s string) string {
		// A setting that stands alone has no quotes to tell where its value ends.
		if at := secretSetting.FindStringSubmatchIndex(s); at != nil && at[0] == 0 && !noSecret.MatchString(s[at[2]:]) {
			name, keepErr := v.keep(s[at[2]:])
			err = cmp.Or(err, keepErr)
			return s[:at[2]] + "${" + name + "}"
		}
		s, concealErr := v.Conceal(s)
		err = cmp.Or(err, concealErr)
		return s
	})
	return concealed, err
}

func (v Vault) revealJSON(document string) string {
	if !strings.Contains(document, secretPrefix) {
		return document
	}
	return mapStrings(document, v.Reveal)
}

func mapStrings(document string, change func(string) string) string {
	return jsonString.ReplaceAllStringFunc(document, func(literal string) string {
		var s string
		_ = json.Unmarshal([]byte(literal), &s) // the document is valid
		if changed := change(s); changed != s {
			encoded, _ := json.Marshal(changed) // a string always encodes
			return string(encoded)
		}
		return literal
	})
}
