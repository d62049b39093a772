package flaky

import (
	"regexp"
	"strings"

	"github.com/whackamole/whackamole/flaky/internal/testreport"
	"github.com/whackamole/whackamole/internal/codeowners"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/redact"
)

// A guide tells where a failing test is, who owns it and how to run it.
type guide struct {
	paths  testreport.Paths
	owners codeowners.Rules
}

func (g guide) fill(test *Test, r *testRecord) {
	var place testreport.Place
	if f := r.Failure; f != nil {
		place, test.Message, test.Seed = f.Place, f.Message, f.Seed
	}
	if !test.isFinding(r.failsNow) {
		return
	}
	file, found := r.Locate(place, g.paths)
	if test.File = file; file != "" {
		test.Line = place.Line
	}
	if found {
		test.Owners = g.owners.Owners(file)
	}

	rerun := r.Rerun(file, test.Seed, g.paths)
	if test.Rerun = shellLine(rerun); test.Rerun == "" {
		return
	}
	test.Diagnose = "whackamole diagnose loop -- " + test.Rerun
	if r.IsGo() {
		test.Diagnose = shellLine([]string{"whackamole", "diagnose", "stress", "-test", testreport.Root(r.Name), r.Suite})
	}
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellLine quotes words for a POSIX shell. It returns "" if a name among them was
// shortened or redacted, or could not be shown as it is.
func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case strings.Contains(word, redact.Mark), strings.Contains(word, "…"):
			return ""
		case plainWord.MatchString(word):
			quoted[i] = word
		case word == "", escape.Line(word) != word:
			return ""
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
