package diff

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
)

// MaxSize is the largest diff that is read, in bytes.
const MaxSize = 32 << 20

// ErrEmpty is the error for blank input.
var ErrEmpty = errors.New("the diff is empty: nothing changed, or the command that made it failed")

// Parse reads the output of git diff, git show, git format-patch or diff -u. A
// deleted and a created file that are much alike become one renamed file.
func Parse(text string) ([]*File, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the diff is larger than the limit of %d MiB", MaxSize>>20)
	}
	text, err := clean(text)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, ErrEmpty
	}
	text = withoutMessages(text)
	if combined.MatchString(text) {
		return nil, errors.New("this is the combined diff of a merge: compare with one parent, as git show --first-parent does")
	}
	parsed, _, err := gitdiff.Parse(strings.NewReader(withPrefixes(text)))
	if err != nil {
		return nil, fmt.Errorf("the diff is damaged or cut short: %s", escape.Line(strings.TrimPrefix(err.Error(), "gitdiff: ")))
	}
	if line := strayLine(text); line > 0 {
		return nil, fmt.Errorf("the diff is damaged: the header of the hunk before line %d miscounts its lines", line)
	}
	fromGit := strings.Contains("\n"+text, "\n"+gitHeader)
	var files []*File
	for _, p := range parsed {
		files = append(files, newFile(p, fromGit))
	}
	if !fromGit {
		files = append(files, onlyNamed(text)...)
	}
	files = append(files, summarisedSubmodules(text)...)
	if len(files) == 0 {
		return nil, errors.New("the text is not a unified diff: give the output of git diff or diff -u")
	}
	return joinRenames(files), nil
}

// emptyBlob starts the names that git gives to an empty file, with SHA-1 and SHA-256.
var emptyBlob = regexp.MustCompile(`^(e69de29|473a0f4|0*$)`)

func newFile(p *gitdiff.File, fromGit bool) *File {
	f := &File{Path: strings.TrimSpace(cmp.Or(p.NewName, p.OldName)), Created: p.IsNew, Deleted: p.IsDelete, oldMode: p.OldMode, newMode: p.NewMode}
	if !fromGit {
		f.Path = trimSide(f.Path)
	} else if !p.IsCopy && p.OldName != p.NewName && !p.IsDelete {
		f.OldPath = strings.TrimSpace(p.OldName)
	}
	for _, fragment := range p.TextFragments {
		f.Hunks = append(f.Hunks, newHunk(fragment))
	}
	// A patch from GitHub has no mode, so the content has to tell.
	for line := range f.Changes() {
		f.Submodule = f.Submodule || submoduleCommit.MatchString(line.Text)
	}
	hasContent := !emptyBlob.MatchString(p.OldOIDPrefix) || !emptyBlob.MatchString(p.NewOIDPrefix)
	f.Hidden = p.IsBinary || len(f.Hunks) == 0 && hasContent
	return f
}

var (
	combined = regexp.MustCompile(`(?m)^(@@@ -|diff --cc )`)
	// notShown is how diff -r names a file whose content it leaves out.
	notShown        = regexp.MustCompile(`(?m)^(?:(?:Binary files|Files|Symbolic links) .* and (.*) differ|Only in (.*): (.*)|File .* while file (.*) is a .*)$`)
	submoduleCommit = regexp.MustCompile(`^Subproject commit [0-9a-f]{7,64}\b`)
	// submoduleSummary stands for the whole entry if git's diff.submodule is log or diff.
	submoduleSummary = regexp.MustCompile(`(?m)^Submodule (.+) (?:[0-9a-f]+\.{2,3}[0-9a-f]+\b|contains modified content)`)
)

func onlyNamed(text string) (files []*File) {
	for _, name := range notShown.FindAllStringSubmatch(text, -1) {
		files = append(files, &File{Path: trimSide(path.Join(name[1:]...)), Hidden: true})
	}
	return files
}

func summarisedSubmodules(text string) (files []*File) {
	for _, name := range submoduleSummary.FindAllStringSubmatch(text, -1) {
		files = append(files, &File{Path: name[1], Submodule: true})
	}
	return files
}

// clean undoes what terminals and editors do to a saved diff. A lone carriage
// return is content, unless the text has no other line ending.
func clean(text string) (string, error) {
	decoded, err := io.ReadAll(decode.Reader(strings.NewReader(text)))
	if err != nil {
		return "", fmt.Errorf("decoding the diff: %w", err)
	}
	text = strings.ReplaceAll(string(decoded), "\r\n", "\n")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	if strings.HasPrefix(text, "\x1b[") || strings.Contains(text, "\n\x1b[") {
		text = escape.StripANSI(text)
	}
	return strings.TrimSuffix(paddedMode.ReplaceAllString(text, "$1"), "\n") + "\n", nil
}

var paddedMode = regexp.MustCompile(`(?m)^((?:(?:old|new|deleted)(?: file)? mode|index) .*\S)[ \t]+$`)

const gitHeader = "diff --git "

var (
	mailStart = regexp.MustCompile(`(?m)^From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001$`)
	// A mail's patch follows its last diffstat, or else starts at the first whole header.
	afterDiffstat = regexp.MustCompile(`(?m)^ \d+ files? changed.*\n(?: .*\n)*\n(diff --git )`)
	wholeHeader   = regexp.MustCompile(`(?m)^(diff --git ).*\n(?:index|similarity|(?:new|old|deleted)(?: file)? mode) `)
)

// withoutMessages blanks the commit messages in the output of git format-patch,
// which may quote a diff. Lines keep their numbers.
func withoutMessages(text string) string {
	var out strings.Builder
	done := 0
	starts := append(mailStart.FindAllStringIndex(text, -1), []int{len(text)})
	for i, next := range starts[1:] {
		start := starts[i][0]
		mail := text[start:next[0]]
		patch := wholeHeader.FindStringSubmatchIndex(mail)
		if all := afterDiffstat.FindAllStringSubmatchIndex(mail, -1); all != nil {
			patch = all[len(all)-1]
		}
		if patch != nil {
			out.WriteString(text[done:start] + strings.Repeat("\n", strings.Count(mail[:patch[2]], "\n")))
			done = start + patch[2]
		}
	}
	return out.String() + text[done:]
}

// withPrefixes gives the headers of git diff --no-prefix their a/ and b/,
// without which the parser would drop the first folder of each path.
func withPrefixes(text string) string {
	prefixed := func(name string) string {
		if rest, quoted := strings.CutPrefix(name, `"`); quoted {
			return `"a/` + rest
		}
		return "a/" + name
	}
	var out strings.Builder
	bare, renamedTo := false, "" // of the header that is being read
	for line := range strings.Lines(text) {
		names, isHeader := strings.CutPrefix(line, gitHeader)
		isName := strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")
		switch half := len(names) / 2; {
		case isHeader:
			if bare, renamedTo = half > 1 && names[:half-1] == names[half:len(names)-1], ""; bare {
				line = gitHeader + prefixed(names[:half]) + prefixed(names[half:])
			}
		case strings.HasPrefix(line, "@@"):
			bare, renamedTo = false, ""
		case strings.HasPrefix(line, "rename to "), strings.HasPrefix(line, "copy to "):
			renamedTo = line
		case isName && renamedTo != "":
			line = renamedTo // which has the name, and never a prefix
		case isName && bare && line[4:] != "/dev/null\n":
			line = line[:4] + prefixed(line[4:])
		}
		out.WriteString(line)
	}
	return out.String()
}

// strayLine finds a change right after the counted lines of a hunk, which the
// parser would pass over in silence. It returns its number, or 0.
func strayLine(text string) int {
	var number, before, after int
	ended := false
	for line := range strings.Lines(text) {
		number++
		switch {
		case before > 0 || after > 0:
			if line[0] != '+' && line[0] != '\\' {
				before--
			}
			if line[0] != '-' && line[0] != '\\' {
				after--
			}
			ended = true
		case strings.HasPrefix(line, "@@ -") && strings.Count(line, " ") > 2:
			spans := strings.SplitN(line, " ", 4)
			before, after = spanLength(spans[1]), spanLength(spans[2])
		case ended && (line[0] == '+' || line[0] == '-' && !strings.HasPrefix(line, "--")):
			return number
		default:
			ended = ended && line[0] == ' '
		}
	}
	return 0
}

func spanLength(span string) int {
	_, count, found := strings.Cut(span, ",")
	if !found {
		return 1
	}
	n, _ := strconv.Atoi(count)
	return n
}

func trimSide(path string) string {
	for _, side := range []string{"a/", "b/", "./"} {
		if rest, ok := strings.CutPrefix(path, side); ok {
			return rest
		}
	}
	return path
}

func newHunk(fragment *gitdiff.TextFragment) *Hunk {
	hunk := &Hunk{Scope: fragment.Comment}
	before, after := int(fragment.OldPosition), int(fragment.NewPosition)
	// An empty side is numbered by the line that precedes it.
	if fragment.OldLines == 0 {
		before++
	}
	if fragment.NewLines == 0 {
		after++
	}
	for _, l := range fragment.Lines {
		line := &Line{Op: Op(l.Op.String()[0]), Text: strings.TrimRight(l.Line, "\r\n"), Old: before, New: after}
		if line.Op != Added {
			before++
		}
		if line.Op != Removed {
			after++
		}
		hunk.Append(line)
	}
	hunk.measureRuns()
	return hunk
}
