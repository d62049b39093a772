// Package codeowners tells who owns a path, by a repository's CODEOWNERS file.
package codeowners

import (
	"errors"
	"fmt"
	"io/fs"
	"net/mail"
	"regexp"
	"strings"

	"github.com/hmarr/codeowners"

	"github.com/whackamole/whackamole/internal/decode"
)

// maxSize is the largest file that GitHub loads.
const maxSize = 3 << 20

// Rules are the lines of a CODEOWNERS file. The zero Rules name no owner.
type Rules struct{ rules codeowners.Ruleset }

// Load reads the first CODEOWNERS in .github, the root and docs, as GitHub does.
// With no such file, or nil files, it returns the zero Rules.
func Load(files fs.FS) (Rules, error) {
	if files == nil {
		return Rules{}, nil
	}
	for _, name := range []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"} {
		if src, err := decode.ReadFile(files, name, maxSize); err == nil {
			return parse(src), nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			return Rules{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	return Rules{}, nil
}

// parse skips a line that is not valid, as GitHub does.
func parse(src string) (r Rules) {
	for line := range strings.Lines(src) {
		fields := strings.Fields(line)
		if len(fields) == 0 || fields[0] == "/" { // it matches nothing, and the library panics on it
			continue
		}
		rules, _ := codeowners.ParseFile(strings.NewReader(refused.ReplaceAllString(line, "?")), codeowners.WithOwnerMatchers(ownerForms))
		r.rules = append(r.rules, rules...)
	}
	return r
}

// refused matches what the library refuses in a path and GitHub takes, as in größe/,
// $id.tsx or \[id\]/. A wildcard in its place keeps the rule.
var refused = regexp.MustCompile(`\\[\[\]]|[[:^ascii:]$~=,&']`)

// ownerForms takes any address, as the library's own form ends at a domain of six letters.
var ownerForms = []codeowners.OwnerMatcher{
	codeowners.OwnerMatchFunc(codeowners.MatchTeamOwner),
	codeowners.OwnerMatchFunc(codeowners.MatchUsernameOwner),
	codeowners.OwnerMatchFunc(func(s string) (codeowners.Owner, error) {
		_, err := mail.ParseAddress(s)
		return codeowners.Owner{Value: s, Type: codeowners.EmailOwner}, err
	}),
}

// Owners returns the owners of a path from the repository's root, such as
// "@acme/cart". The last rule that matches decides.
func (r Rules) Owners(path string) (owners []string) {
	if rule, _ := r.rules.Match(path); rule != nil { // matching cannot fail
		for _, owner := range rule.Owners {
			owners = append(owners, owner.String())
		}
	}
	return owners
}
