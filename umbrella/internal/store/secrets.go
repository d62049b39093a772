package store

import (
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/redact"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

// A variable's or a flag's name shows that its value is secret, where prose would need more proof.
const (
	secretVariable = `\b(?:\w*(?:PASSWORD|PASSWD|SECRET|TOKEN|APIKEY)|(?:\w+_)?(?:PASS|PW|AUTH|COOKIE|CREDENTIALS?)|\w+_(?:KEY|PWD))=`
	secretFlag     = `(?:\b[A-Za-z]+)? --?(?:[a-z]+-)*(?:password|passwd|passphrase|secret|token|api-?key)[ =]`
	shellWord      = "(?:'[^'\n]*'|\"[^\"\n]*\"|\\\\.|[^\\s'\"`;&|])+"
)

var (
	namedSecret   = lazy.Regexp(`(` + secretVariable + `|` + secretFlag + `)(` + shellWord + `)`)
	secretSetting = lazy.Regexp(`^` + secretVariable)
	// noSecret also matches a value that runs a command, which whoever accepts it must see.
	noSecret = lazy.Regexp(`^["']?(?:[$<]|[.~]?/|` + redact.Mark + `|(?i:true|false|on|off|yes|no|none|[01]|)["']?$)|^(?:[^']|'[^']*')*(?:\$\(|` + "`)")
	// bareFlag matches a flag that has no value, or that a sentence is about.
	bareFlag = lazy.Regexp(`^\w* -\S+ (?:[->]|(?:flag|option|argument|value|is|was|and|or|to|with|in|on)\W*$)|` +
		`^(?i:the|if|when|with|without|and|or|of|that|make|makes|treat|accept) -\S+ [a-z]+\W*$`)
)

// replaceSecrets returns text with each secret replaced by what with makes of it.
func replaceSecrets(text string, with func(secret string) string) string {
	var named Secrets // which may also stand bare
	if strings.Contains(text, "=") || strings.Contains(text, " -") {
		text = namedSecret().ReplaceAllStringFunc(text, func(found string) string {
			if m := namedSecret().FindStringSubmatch(found); !noSecret().MatchString(m[2]) && !bareFlag().MatchString(found) {
				named = append(named, strings.Trim(m[2], `'"`))
				return m[1] + with(m[2])
			}
			return found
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
	return named.replaceBare(exportedIn(out.String()).replace(out.String(), with), with)
}

// exportedIn returns the secrets of the environment that text holds, as when a shell has expanded $API_TOKEN.
func exportedIn(text string) (held Secrets) {
	for _, setting := range os.Environ() {
		if _, value, _ := strings.Cut(setting, "="); strings.Contains(text, value) && !couldBeAnyWord(value) && isSecretSetting(setting) {
			held = append(held, value)
		}
	}
	return held
}

func isSecretSetting(setting string) bool {
	name, value, _ := strings.Cut(setting, "=")
	return name != "PWD" && name != "OLDPWD" && secretSetting().MatchString(setting) && !noSecret().MatchString(value)
}

func couldBeAnyWord(secret string) bool {
	const shortest = 6
	return len(secret) < shortest || slices.Contains([]string{"postgres", "password", "secret", "example"}, strings.ToLower(secret))
}

func mark(string) string { return redact.Mark }

// Redact removes from text all that [Vault.Conceal] would.
func Redact(text string) string { return replaceSecrets(text, mark) }

// Marshal returns a report as JSON, with all that [Redact] finds removed.
func Marshal[T any](report T) ([]byte, error) {
	data, err := escape.Marshal(report)
	return []byte(mapStrings(string(data), Redact)), err
}

// mapStrings changes each string of a document that encoding/json wrote.
func mapStrings(document string, change func(string) string) string {
	var out strings.Builder
	for {
		before, _, found := strings.Cut(document, `"`)
		if out.WriteString(before); !found {
			return out.String()
		}
		literal, _ := strconv.QuotedPrefix(document[len(before):]) // Go knows all of that package's escapes
		document = document[len(before)+len(literal):]
		s, _ := strconv.Unquote(literal)
		if changed := change(s); changed != s {
			literal = jsonString(changed)
		}
		out.WriteString(literal)
	}
}

func jsonString(s string) string {
	encoded, _ := json.Marshal(s) // a string always encodes
	return string(encoded)
}

// Secrets are the values that a command is given in secret, the longest first. They
// may turn up with nothing to tell them by: in its output, or as an argument that stands alone.
type Secrets []string

// SecretsOf finds the secrets of a command and its settings.
func SecretsOf(command, env []string) (secrets Secrets) {
	note := func(secret string) string {
		secrets = append(secrets, strings.ReplaceAll(strings.Trim(secret, `'"`), `'\''`, "'"))
		return redact.Mark
	}
	replaceSecrets(form.Line(command), note)
	for _, setting := range env {
		switch name, value, _ := strings.Cut(setting, "="); {
		case name == "PWD" || name == "OLDPWD": // folders, though named like passwords
		case isSecretSetting(setting):
			secrets = append(secrets, value) // it has no quotes to tell where it ends
		case redact.Secrets(setting) != setting:
			replaceSecrets(setting, note)
		}
	}
	slices.SortFunc(secrets, longestFirst)
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
}

func (s Secrets) replace(text string, with func(secret string) string) string {
	if len(s) == 0 {
		return text
	}
	var pairs []string
	for _, secret := range slices.SortedFunc(slices.Values(s), longestFirst) {
		pairs = append(pairs, secret, with(secret))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

var plainWord, fileName = lazy.Regexp(`^\pL+$`), lazy.Regexp(`^[\w./-]+\.[a-z]{1,4}(?:$|:)`)

// replaceBare replaces the secrets that are given again with no name. A plain
// word stays in a file's name, where hiding it would tell what it is.
func (s Secrets) replaceBare(text string, with func(secret string) string) string {
	if s = slices.DeleteFunc(slices.Clone(s), couldBeAnyWord); len(s) == 0 {
		return text
	}
	for _, secret := range s {
		if _, value, assigns := strings.Cut(secret, "="); assigns && strings.Contains(text, value) {
			s = append(s, strings.TrimPrefix(form.Line([]string{"env", secret}), "env ")) // an argument is quoted from its "=" on
		}
	}
	text = slices.DeleteFunc(slices.Clone(s), plainWord().MatchString).replace(text, with)
	return argument().ReplaceAllStringFunc(text, func(arg string) string {
		if fileName().MatchString(arg) || !slices.ContainsFunc(s, func(secret string) bool { return strings.Contains(arg, secret) }) {
			return arg
		}
		return s.replace(arg, with)
	})
}

func longestFirst(a, b string) int { return len(b) - len(a) }

func (s Secrets) replaceEach(words []string, with func(secret string) string) []string {
	replaced := slices.Clone(words)
	for i, word := range words {
		replaced[i] = s.replace(word, with)
	}
	return replaced
}

// RedactArgs removes from a command its secrets and those of its settings, which no argument may show by itself.
func RedactArgs(command, env []string) []string { return hideInCommand(command, env, mark) }

func hideInCommand(command, env []string, with func(secret string) string) []string {
	hidden, settings := SecretsOf(command, nil).replaceEach(command, with), SecretsOf(nil, env)
	for i, word := range hidden {
		hidden[i] = settings.replaceBare(word, with)
	}
	return hidden
}

// Redact removes the secrets from output, but for those that could be any word.
func (s Secrets) Redact(output string) string {
	for _, secret := range s {
		if _, password, found := strings.Cut(secret, ":"); found {
			secret = password
		}
		if !couldBeAnyWord(secret) {
			output = strings.ReplaceAll(output, secret, redact.Mark)
		}
	}
	return redact.Secrets(output)
}
