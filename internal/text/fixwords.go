package text

import (
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
)

const (
	// bodyOpening is how many bytes of a body are searched for cues. Authors give their reason first.
	bodyOpening = 1200
	// wordsPerPoint discounts a long body, which has some cues by chance.
	wordsPerPoint = 40

	namesCausePoints  = 9
	closesIssuePoints = 5 // too few for a fix, since people also close wishes with "Fixes #1"
)

var (
	verbIndex, titleIndex, bodyIndex = lazyIndex(true, verbCues...), lazyIndex(false, titleCues...), lazyIndex(false, bodyCues...)
	faultIndex, faultToolIndex       = lazyIndex(false, cue{phrases: faultNames}), lazyIndex(false, cue{phrases: faultTools})
)

// suspicion weighs a change that no conventional type decides.
func suspicion(subject Subject, body string) int {
	words := cueWords(unquoted(subject.Rest))
	switch {
	case isHousekeeping(subject), len(words) == 0:
		return Never
	case fixAreas.Any(subject.Tags), slices.ContainsFunc(subject.Areas, isFixArea), saysWithEmoji(subject, fixEmoji):
		return Certain
	case isCosmetic(subject.Rest):
		return Never
	}
	points := bodyPoints(body) + trailerPoints(body)
	if verb := verbIndex().match(words); verb != nil {
		points, words = points+verb.cue.points, words[len(verb.slots):]
	}
	return points + titleIndex().points(words)
}

// bodyPoints discounts only what speaks for a fix. Its floor keeps a body from outweighing a title's "Fix".
func bodyPoints(body string) int {
	words := cueWords(english.Head(body, bodyOpening))
	points := bodyIndex().points(words)
	return max(points-len(words)/wordsPerPoint, min(points, 0), -FixPoints)
}

var reportTrailers = english.NewSet("reported-by bug found-by noticed-by regression-from")

// trailerPoints weighs the lines that name a reporter, the commit at fault or an issue, or tick a template's "Bug fix".
func trailerPoints(body string) int {
	cause, issue := 0, 0
	for line := range strings.Lines(body) {
		key, _, isTrailer := strings.Cut(strings.ToLower(english.Head(line, len("regression-from:"))), ":")
		if isTrailer && reportTrailers[strings.ReplaceAll(key, " ", "-")] || strings.HasPrefix(key, "- [x] bug") {
			cause = namesCausePoints
		}
		if !strings.HasPrefix(key, "fix") {
			continue
		}
		switch refs := References(line); {
		case len(refs) == 0, len(english.Words(line[:refs[0].Start])) != 1:
		case refs[0].SHA != "":
			cause = namesCausePoints
		default:
			issue = closesIssuePoints
		}
	}
	return cause + issue
}

// NamesFault reports whether words name a way in which a program fails.
func NamesFault(words []string) bool {
	for i := range words {
		if faultIndex().match(words[i:]) != nil && faultToolIndex().match(words[i:]) == nil {
			return true
		}
	}
	return false
}

var (
	fixAreas   = english.NewSet("fix fixes fixed hotfix bug bugfix bugfixes regression security")
	otherAreas = english.NewSet("feat feature enhancement improved enh chore refactor refactoring refact ref style perf performance")
	// proseAreas hold no behaviour.
	proseAreas = english.NewSet("doc docs documentation readme changelog release-notes relnotes l10n i18n po man " +
		"release deps deps-dev typo typos lint tidy-up cleanup badwords spelling website todo pylint")
)

func isHousekeeping(subject Subject) bool {
	areas := slices.Concat(subject.Tags, subject.Areas)
	leading := areas[:min(len(areas), len(subject.Tags)+1)]
	return otherAreas.Any(leading) || slices.ContainsFunc(areas, isProseArea) || saysWithEmoji(subject, otherEmoji)
}

// isFixArea also knows a severity, as in "BUG/MINOR: …".
func isFixArea(area string) bool { return fixAreas[area] || strings.HasPrefix(area, "bug/") }

func isProseArea(area string) bool {
	first, _, _ := strings.Cut(area, "/")
	return proseAreas[first] || strings.HasSuffix(area, ".md") || strings.HasSuffix(area, ".adoc") || strings.HasSuffix(area, ".rst")
}

var (
	// cosmetic things are put right without any bug being fixed.
	cosmetic = english.NewPhrases("typo, typos, spelling, misspelling, grammar, grammatical, wording, punctuation, capitalization, capitalisation, mistype," +
		"whitespace, whitespaces, indentation, indent, code style, coding style, style issue, style issues, code format, fix formatting for, markup, nit, nits, nitpick," +
		"lint, lints, linter, linters, linting, golint, gofmt, govet, errcheck, staticcheck, checkstyle, clippy, rubocop, standardrb, flake8, pylint, pep8, ruff, mypy," +
		"eslint, prettier, shellcheck, cpplint, clang tidy, clang format, uncrustify, codespell, code quality, code analysis, static analysis," +
		"docs, doc, documentation, documented, docstring, docstrings, godoc, javadoc, javadocs, rustdoc, rdoc, yardoc, doxygen, readme, faq, tutorial, md, rst, adoc, manpage, man page," +
		"user guide, jsdoc, mailmap, newsfragment, news entry, pyright, sorbet, errorprone, spotless, spotbugs, pmd, ktlint, detekt, scalafmt, rustfmt, golangci," +
		"changelog, change log, release notes, copyright, license, broken link, broken links, broken url, dead link, dead links," +
		"code comment, incorrect comment, wrong comment, outdated comment, stale comment, comment change, comment about, in comment, in comments," +
		"review comments, review feedback, review fixups, pull request finding, from rebase, code review, pr comments, merge conflict, merge conflicts, unused variable, unused import, unused imports")
	// cosmeticAlone are cosmetic only as a subject's last word: "fix comments", but not "fix comment parsing".
	cosmeticAlone = english.NewSet("comment comments style formatting format link links imports naming description example examples reference references")
	// behaviour outweighs a cosmetic word: "fix typo in variable name".
	behaviour = english.NewSet("variable condition causing caused causes breaking when crash panic leak race parsing parser")
	warnings  = english.NewSet("warning warnings")
	compiler  = english.NewSet("compiler compile build compilation gcc clang msvc unused deprecation comparison conversion cast pointer")
	// warningFlag is a compiler's name for a warning, as in -Wshadow.
	warningFlag = regexp.MustCompile("(?i:fix|avoid|silence) `?-W[a-z]")
)

func isCosmetic(title string) bool {
	const shortSubject = 5
	words := english.Words(title)
	endsInText := len(words) > 0 && len(words) <= shortSubject && cosmeticAlone[words[len(words)-1]]
	// A compiler's warning is no fault, unlike one that the product gives its users.
	namesFlag := strings.Contains(title, "-W") && warningFlag.MatchString(title)
	compilerWarning := warnings.Any(words) && compiler.Any(words) || namesFlag
	aboutText := cosmetic.In(words) || endsInText || compilerWarning
	return aboutText && !behaviour.Any(words)
}

// IsCosmetic reports whether a title speaks only of wording, style or
// dependencies. Such a change may be a fix by its prefix, and is still no bug.
func IsCosmetic(title string) bool {
	subject := ParseSubject(title)
	return slices.ContainsFunc(subject.Areas, isProseArea) || isCosmetic(subject.Rest) || bump.MatchString(subject.Rest)
}

// bump matches the title of a change to a dependency's version.
var bump = regexp.MustCompile(`(?i)^(bump\b|pre-commit autoupdate|version packages|squashed '|(update|upgrade|pin) (dependenc|deps\b|\S+( \S+)? (from|to) v?\d))`)
