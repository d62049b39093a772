package text

import (
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
)

// FixPoints is how many points of [Suspicion] make a change a fix.
const FixPoints = 3

// A message is a change's own words.
type message struct {
	title, body []string
	lowerBody   string
}

// A cue is something in a message that speaks for a fix, or against.
type cue struct {
	points int
	times  func(message) int
}

func opens(list string) func(message) int {
	phrases := english.NewPhrases(list)
	return func(m message) int { return min(1, phrases.Starts(m.title)) }
}

func inTitle(list string) func(message) int {
	phrases := english.NewPhrases(list)
	return once(func(m message) bool { return phrases.In(m.title) })
}

func inBody(list string) func(message) int {
	phrases := english.NewPhrases(list)
	return once(func(m message) bool { return phrases.In(m.body) })
}

func once(holds func(message) bool) func(message) int {
	return func(m message) int {
		if holds(m) {
			return 1
		}
		return 0
	}
}

// The points were fitted to labelled commits, and rounded.
var cues = []cue{
	{6, once(saysFix)},
	{3, once(func(m message) bool { return NamesFault(m.title) })},
	// Verbs that put behaviour right, and verbs that often do.
	{3, opens("avoid, prevent, further prevent, guard, dont, do not, never, correct, handle, honor, honour, respect, preserve, restore, reject," +
		"ensure, make sure, plug, protect, tolerate, work around, stabilize, stabilise, harden, sanitize, only, cap, clamp, escape, propagate," +
		"mitigate, bail, error out, free, unlock, reset, enforce, restrict, forward, retain, strip, account for, disallow, forbid, refuse," +
		"check for, catch, invalidate, treat, should, keep, abort, fall back, fallback, recover, no longer, maintain, always, initialize, initialise")},
	{2, opens("address, check, clear, skip, ignore, return, close, release, limit, validate, verify, wait, stop, normalize, normalise, trim, quote," +
		"omit, exclude, suppress, consider, throw, raise, fail, detect, take, await, init, resolve, hold, flush, cancel," +
		"retry, disable, accept, require, bound, count, compare, defer, drain, include, pass, apply")},
	{1, opens("use, set, make, allow, call")},
	// Words for what is right, and for the case in which it was not.
	{4, inTitle("correctly, properly, the correct, the right, use correct, proper, safely, nil safe, null safe, thread safe, cve, guard, into account, prevents, unreliable, portability, unlock")},
	{3, inTitle("to avoid, to prevent, missing, missed, forgotten, deterministic, gracefully, restores, satisfy")},
	{1, inTitle("if, when, unless, before, after, even, while, during, until, without, instead of")},
	{1, inTitle("fails, fail, failed, failing, failure, failures, error, errors, empty, null, nil, none, zero, invalid, expired, stale, malformed," +
		"negative, duplicate, timeout, oom, bounds, not, doesnt, cannot, cant, check, validation")},
	{1, inTitle("only, also, too, twice, again, already, still, once, always, unconditionally, early, first, same")},
	// Verbs that add or rearrange, and words of housekeeping and tuning.
	{3, opens("add missing, add a missing, add the missing, add check, add a check, add guard, add a guard, add nil, add a nil, add null, add a null")},
	{-2, opens("add, adds, added, adding, implement, introduce, support, document, test, tests, refactor, rename, move, extract, simplify, bump," +
		"upgrade, update, prepare, convert, split, clean, cleanup, tidy, migrate, mark, demonstrate, describe, clarify, mention, explain, replace," +
		"expose, enable, optimize, optimise, deprecate, reuse, new")},
	{-2, inTitle("overhead, unnecessary, unneeded, needless, redundant, duplication, allocation, allocations, allocs, copying, performance, faster," +
		"speed, recalculate, recompute, acquisition, contention, simplify, unused, global, globals, the_repository, deprecated, changeset")},
	{-4, opens("stop using, stop including, stop calling")},
	{-8, once(addsTests)},
	{3, once(creditsReporter)},
	{1, once(closesIssue)},
	// How a body admits that something was wrong, and how it says that nothing was.
	{3, inBody("fix this, fix that, fix it, fix the, fix these, fix both, fix by, fix a, to fix, this fixes, the fix, my fix, the bug, this bug, a bug," +
		"regression, regressed, crash, crashes, crashed, segfault, segfaults, sigsegv, panics, panicked, deadlock, deadlocks, use after free," +
		"double free, memory leak, memory leaks, data race, race condition, out of bounds, infinite loop, incorrectly, wrongly, erroneously," +
		"mistakenly, accidentally, forgot to, was forgotten, was broken, is broken, broke," +
		"this causes, this caused, can cause, could cause, would cause, would fail, will fail, fails with, failed with," +
		"was missing, was only partial, flaky, flake, cve, uninitialized")},
	{1, countTroubles},
	{1, inBody("ensure, ensures, make sure, prevent, prevents, should, must, correctly, properly, correct")},
	{-1, inBody("this allows, this adds, adds, add support, introduce, introduces, implement, implements, implementation," +
		"this lets, allows us, can now, possible to")},
	{-2, inBody("following commit, next commit, subsequent commit, later commit, future commit, next patch," +
		"preceding commit, previous commit, upcoming, prepare for")},
	{-3, inBody("no functional change, no functional changes, no change in behavior, no behavior change, refactor, refactoring, faster, speedup," +
		"performance, profiling, benchmark, in preparation, cleanup, new feature")},
}

// suspicion weighs a change that no conventional type decides.
func suspicion(subject Subject, body string) int {
	areas := slices.Concat(subject.Tags, subject.Areas)
	m := message{title: english.Words(unquoted(subject.Rest)), lowerBody: strings.ToLower(body)}
	switch {
	case isHousekeeping(subject), len(m.title) == 0:
		return Never
	case fixAreas.Any(areas), saysWithEmoji(subject, fixEmoji):
		return Certain
	case isCosmetic(subject.Rest):
		return Never
	}
	m.body = english.Words(m.lowerBody)
	points := 0
	for _, c := range cues {
		points += c.points * c.times(m)
	}
	return points
}

var (
	fixAreas   = english.NewSet("fix fixes fixed hotfix bug bugfix bugfixes regression security")
	otherAreas = english.NewSet("feat feature enhancement improved chore refactor style perf")
	// proseAreas hold no behaviour.
	proseAreas = english.NewSet("doc docs documentation readme changelog release-notes relnotes l10n i18n po man " +
		"release deps deps-dev typo typos lint tidy-up cleanup badwords spelling")
)

func isHousekeeping(subject Subject) bool {
	areas := slices.Concat(subject.Tags, subject.Areas)
	leading := areas[:min(len(areas), len(subject.Tags)+1)]
	return otherAreas.Any(leading) || slices.ContainsFunc(areas, isProseArea) || saysWithEmoji(subject, otherEmoji)
}

func isProseArea(area string) bool {
	first, _, _ := strings.Cut(area, "/")
	return proseAreas[first] || strings.HasSuffix(area, ".md") || strings.HasSuffix(area, ".adoc") || strings.HasSuffix(area, ".rst")
}

var (
	// cosmetic things are put right without any bug being fixed.
	cosmetic = english.NewPhrases("typo, typos, spelling, misspelling, grammar, wording, punctuation, lint, linter, linting, golint, gofmt," +
		"whitespace, indentation, indent, code style, coding style, style issue, style issues, markup, grammatical, checkstyle, nit, nits," +
		"docs, doc, documentation, docstring, godoc, javadoc, readme, changelog, copyright, broken link, broken links, dead link, dead links," +
		"code comment, incorrect comment, wrong comment, outdated comment, stale comment, review comments, review feedback, merge conflict," +
		"merge conflicts, manpage, man page, release notes, staticcheck, clippy, rubocop, flake8, eslint, mypy, fix formatting for," +
		"mistype, comment change, unused variable, unused import, unused imports")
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
var bump = regexp.MustCompile(`(?i)^(bump\b|(update|upgrade|pin) (dependenc|deps\b|\S+( \S+)? (from|to) v?\d))`)

var (
	fixWords             = english.NewSet("fix fixes fixed fixing bugfix bugfixes hotfix unbreak deflake unflake repair workaround solve")
	articles, fixObjects = english.NewSet("a the its each every"), english.NewSet("for to of in")
)

func saysFix(m message) bool {
	for i, word := range m.title {
		last := i == len(m.title)-1
		// "a fix" is only spoken of, unless it is "a fix for" something.
		spokenOf := i > 0 && articles[m.title[i-1]] && (last || !fixObjects[m.title[i+1]])
		adjective := word == "fixed" && !last && (i > 0 || fixedThings[m.title[1]])
		if fixWords[word] && !spokenOf && !adjective {
			return true
		}
	}
	return false
}

var (
	fixedThings = english.NewSet("size width length point number seed port window")

	faults = english.NewPhrases("bug, crash, crashes, crashing, panic, panics, panicking, segfault, segfaults, sigsegv, leak, leaks, leaking, leaked," +
		"memleak, race, races, racy, deadlock, deadlocks, hang, hangs, hanging, overflow, underflow, oob, out of bounds, use after free, uaf," +
		"double free, null deref, null dereference, nil deref, nil dereference, null pointer, nil pointer, npe, off by one, regression, flaky, flake," +
		"flakes, flakiness, flakey, infinite loop, endless loop, corruption, uninitialized, uninitialised, incorrect, incorrectly, wrong, wrongly," +
		"mistaken, mistakenly, broken, breakage, spurious, erroneous, fallout, fallouts, undefined behavior, undefined behaviour, division by zero")
	faultTools = english.NewPhrases("race detector, leak detector, leak sanitizer, leak check, leak checks, leak checker, crash report, crash log, bug report," +
		"leak test, leak tests, regression test, regression tests, bug bounty, stack overflow answer")
)

// NamesFault reports whether words name a way in which a program fails.
func NamesFault(words []string) bool {
	for i := range words {
		if faults.Starts(words[i:]) > 0 && faultTools.Starts(words[i:]) == 0 {
			return true
		}
	}
	return false
}

var addingVerbs, testWords = english.NewSet("add adds added adding implement introduce demonstrate test tests"), english.NewSet("test tests testcase coverage benchmark")

func addsTests(m message) bool {
	const object = 5 // the words in which "add a regression test" names its object
	return addingVerbs[m.title[0]] && testWords.Any(m.title[:min(len(m.title), object)]) && !slices.Contains(m.title, "flaky")
}

var reportTrailers = []string{"reported-by:", "reported by:", "bug:", "found-by:", "noticed-by:", "regression-from:"}

func creditsReporter(m message) bool {
	for line := range strings.Lines(m.lowerBody) {
		if slices.ContainsFunc(reportTrailers, func(t string) bool { return strings.HasPrefix(line, t) }) {
			return true
		}
	}
	return false
}

// closesIssue finds "Fixes #1", with which people also close wishes.
func closesIssue(m message) bool {
	for line := range strings.Lines(m.lowerBody) {
		if strings.HasPrefix(line, "fix") {
			if refs := References(line); len(refs) > 0 && len(english.Words(line[:refs[0].Start])) == 1 {
				return true
			}
		}
	}
	return false
}

var troubles = english.NewPhrases("fix, fixes, fixed, bug, bugs, fails, failed, failing, failure, fail to, wrong, incorrect, broken, breaks, leak, leaks," +
	"leaked, race, racy, hang, hangs, overflow, missing, missed, forgot, introduced by, introduced in, otherwise, silently, unexpected," +
	"unexpectedly, undefined, invalid, corrupt, incomplete, inconsistent, inaccurate, problem, causes, caused, causing, cause, leads to, lead to," +
	"leading to, results in, resulting in, end up, ends up, even if, even though, was not, did not, didnt, wasnt, would, spotted by, found by," +
	"break, lost, stuck, stale, dangling, mismatch, wrongly, fail, bad, too early, too late, twice, not work," +
	"pointed out by, verified by test, to verify, reproduce, reproduced, reproducer, coverity, follow up to")

// countTroubles counts the words that hint at trouble, less those that a body of its length has anyway.
func countTroubles(m message) int {
	const wordsPerTrouble = 120
	return max(0, min(FixPoints, troubles.Count(m.body)-len(m.body)/wordsPerTrouble))
}
