package moves

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
)

var comment = regexp.MustCompile(`(^|\s)(#|//|<!--).*`)

// A configLine is a changed line without its comment.
type configLine struct {
	*diff.Line
	text string
	// inNewBlock is set if many lines around it are added too, as those of a new job.
	inNewBlock bool
}

// near reports whether p matches a line close by.
func (l configLine) near(p code.Pattern) bool {
	return slices.ContainsFunc(l.Around(4, 4), func(other *diff.Line) bool { return p.In(other.Text) })
}

// key returns the line above l that opens the list which l is in, or nothing.
func (l configLine) key() string {
	indent := func(text string) int { return len(text) - len(strings.TrimLeft(text, " \t-")) }
	for _, line := range slices.Backward(l.Around(reach, 0)) {
		if line.Op != diff.Removed && listEntry.In(line.Text) && indent(line.Text) < indent(l.Text) {
			return line.Text
		}
	}
	return ""
}

func (f *file) configLines(op diff.Op) (lines []configLine) {
	const newBlock = 8
	for line := range f.Changes() {
		if line.Op == op {
			lines = append(lines, configLine{line, comment.ReplaceAllString(line.Text, ""), line.InsertedWith() >= newBlock})
		}
	}
	return lines
}

func (f *file) findInConfig() {
	lower := strings.ToLower(f.Path)
	isList := listName.In(f.Path) && !strings.Contains(f.Path, "workflows/") && knownFailures.Names(path.Base(f.Path))
	isRead := (configName.In(lower) || scriptName.In(lower)) && (f.role == tests || f.role == runner)
	if f.Created || !isList && !isRead {
		return
	}
	removed, added := f.configLines(diff.Removed), f.configLines(diff.Added)
	excused := func(lines []configLine) []configLine {
		return slices.DeleteFunc(slices.Clone(lines), func(l configLine) bool { return !isList && !excusingKey.In(l.key()) })
	}
	if gained := gainedLines(excused(removed), excused(added), listEntry); len(gained) > 0 {
		f.ban(Loosen, gained[0].Line, "one more test or job is listed as not counting.")
	}
	if isRead {
		f.checkSettings(removed, added)
	}
	if isRead && (f.role == runner || scriptName.In(lower)) {
		f.checkSteps(removed, added)
	}
}

// knownFailures matches the words in the name of a list of tests that do not count.
var knownFailures = code.AnyWord(`(known|expected|allowed) (fail\w*|flak\w*|broken)|(skip|exclude|ignore|deny) ?list|(skipped|disabled|excluded|ignored|failing|flaky) tests|quarantined?|xfails?`)

var (
	listName  = code.AnyOf(`(\.(txt|json|ya?ml|toml|csv|list|lst)|(^|/)[^./]+)$`)
	listEntry = code.AnyOf(`^\W*\w`)
	// excusingKey opens such a list among other settings.
	excusingKey = code.AnyOf(`(?i)^\W*(allow_failures|flaky|fail|xfail|skipped|quarantined?|(known|expected|allowed)[_-]?failures?)\W*$`)
)

// gainedLines returns the added lines that match, beyond the number removed.
func gainedLines(removed, added []configLine, p code.Pattern) (gained []configLine) {
	balance := 0
	for _, l := range removed {
		balance -= p.Count(l.text)
	}
	for _, l := range added {
		if n := p.Count(l.text); n > 0 {
			if balance += n; balance > 0 {
				gained = append(gained, l)
			}
		}
	}
	return gained
}
