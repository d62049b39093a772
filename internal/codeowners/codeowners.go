// Package codeowners tells who owns a path, by a repository's CODEOWNERS file.
package codeowners

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"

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
		rules, _ := codeowners.ParseFile(strings.NewReader(strings.Map(anyIfNotASCII, line)))
		r.rules = append(r.rules, rules...)
	}
	return r
}

// anyIfNotASCII keeps a rule for a path such as größe/, which the library would refuse.
func anyIfNotASCII(c rune) rune {
	if c > unicode.MaxASCII {
		return '?'
	}
	return c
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
