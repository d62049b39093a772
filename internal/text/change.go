package text

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
)

// Change says what a commit or pull request does.
type Change int

// The kinds of change.
const (
	Other Change = iota
	Fix
	Revert
	Reland // a revert's revert, which is neither a fix nor a revert
)

// maxBody bounds the part of a body that is judged.
const maxBody = 16 << 10

// The ends of the scale of a [Suspicion].
const (
	Never   = -100 // a feature, a chore, or a change of wording
	Certain = 100
)

// Classify judges a commit or pull request by its title and body. It is the one
// classifier behind every score, and the cases in testdata pin it.
func Classify(title, body string) Change {
	change, _ := Suspicion(title, body)
	return change
}

// Suspicion is Classify, and also says how much the message sounds like a fix.
// Grouping admits a change that falls just short of [FixPoints].
func Suspicion(title, body string) (change Change, points int) {
	title, body = Message(strings.TrimSpace(title), english.Head(body, maxBody))
	typed := withoutOrnaments(title)
	switch {
	case hasType(typed, "fix") || hasType(typed, "hotfix"):
		return Fix, Certain
	case IsMergeSubject(title), isFixup(title):
		return Other, Never
	}
	subject := ParseSubject(title)
	body, firstReason := cutSquashList(OwnWords(body, false))
	switch change := undoing(subject, body); {
	case change == Revert:
		return Revert, Certain
	case change == Reland:
		return Reland, 0
	case slices.ContainsFunc(neverFixTypes, func(t string) bool { return hasType(typed, t) }), isFeatureOfArea(subject):
		return Other, Never
	}
	if points = suspicion(subject, unquoted(body+firstReason)); points >= FixPoints {
		return Fix, points
	}
	return Other, points
}

// isFeatureOfArea knows "cart: feat: …" and "WIP: feat: …".
func isFeatureOfArea(subject Subject) bool {
	return len(subject.Areas) > 1 && subject.Areas[1] == "feat"
}

func isFixup(title string) bool {
	return strings.HasPrefix(title, "fixup!") || strings.HasPrefix(title, "squash!") || strings.HasPrefix(title, "amend!")
}

// withoutOrnaments returns a title from where its conventional type would stand.
func withoutOrnaments(title string) string {
	for {
		_, rest := cutEmoji(title)
		if rest = rest[len(leadingTicket(rest)):]; rest == title {
			return title
		}
		title = rest
	}
}

var neverFixTypes = []string{"feat", "docs", "chore", "refactor", "style", "perf"}

// hasType reports whether title opens with a conventional commit's type, with
// any scope or "!". After a scope, more words may come before the colon.
func hasType(title, name string) bool {
	if len(title) <= len(name) || !strings.EqualFold(title[:len(name)], name) {
		return false
	}
	rest := strings.TrimPrefix(title[len(name):], "!")
	if _, after, closed := strings.Cut(rest, ")"); closed && strings.HasPrefix(strings.TrimLeft(rest, " "), "(") {
		return strings.Contains(after, ":")
	}
	return strings.HasPrefix(strings.TrimLeft(rest, " "), ":")
}

var (
	revertOpenings = english.NewPhrases("revert, reverts, reverted, reverting, partially revert, partial revert, partly revert," +
		"temporarily revert, back out, backout, backed out")
	// weakRevertOpenings also describe what a program does, so they need a reference.
	weakRevertOpenings = english.NewPhrases("roll back, rollback, undo")
	relandOpenings     = english.NewPhrases("reapply, re apply, reland, re land, relanding, unrevert, un revert")
	revertNotices      = english.NewPhrases("this reverts commit, this reverts, this commit reverts, this patch reverts," +
		"this partially reverts commit, partially revert, partially reverts, reverts commit, revert commit, reverts, revert")
)

// undoing tells a revert from a re-land by how deeply reverts are nested.
func undoing(subject Subject, body string) Change {
	switch depth := revertDepth(subject); {
	case depth%2 == 1:
		return Revert
	case depth > 0:
		return Reland
	}
	for line := range strings.Lines(body) {
		if !isLetter(line[0]) || !strings.Contains(line, "evert") {
			continue
		}
		if refs := References(line); len(refs) > 0 && refs[0].SHA != "" {
			if lead := english.Words(line[:refs[0].Start]); len(lead) > 0 && revertNotices.Starts(lead) == len(lead) {
				return Revert
			}
		}
	}
	return Other
}

// gerritRevert is Gerrit's short form of reverts nested so many deep.
var gerritRevert = regexp.MustCompile(`(?i)^revert\^(\d{1,3}) `)

func revertDepth(subject Subject) int {
	depth := 0
	for i, area := range slices.Concat(subject.Tags, subject.Areas) {
		// In "fix(revert): …" the word is a scope.
		if (area == "revert" || area == "reverted") && (i == 0 || i < len(subject.Tags) || subject.Areas[0] == "revert") {
			depth++
		} else if area == "reland" || area == "reapply" {
			depth += 2
		}
	}
	lower := strings.ToLower(subject.Rest)
	if strings.HasSuffix(lower, "(revert)") {
		depth++
	}
	const longestOpening = 32
	words := english.Words(english.Head(lower, longestOpening))
	opening := max(1, revertOpenings.Starts(words))
	switch exponent := gerritRevert.FindStringSubmatch(lower); {
	case exponent != nil:
		n, _ := strconv.Atoi(exponent[1]) // at most three digits
		depth += n
	case revertOpenings.Starts(words) > 0, weakRevertOpenings.Starts(words) > 0 && len(References(lower)) > 0:
		depth++
	case relandOpenings.Starts(words) > 0:
		depth += 2
	case depth == 0 && saysWithEmoji(subject, revertEmoji):
		return 1
	default:
		return depth
	}
	// What is undone follows, in quotation marks or not: Revert "Revert "x"".
	undone := subject.Rest
	for range opening {
		_, undone, _ = strings.Cut(undone, " ")
	}
	undone = strings.TrimRight(undone, "\"'`”")
	undone = strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(undone, "of "), "the "), "\"'`“ ")
	if inner := ParseSubject(undone); len(inner.Areas) == 0 || inner.Areas[0] == "revert" || strings.ContainsAny(subject.Rest, "\"'“") {
		depth += revertDepth(inner)
	}
	return depth
}

// These are gitmoji's meanings.
var (
	fixEmoji    = strings.Fields("🐛 🚑 🩹 🔒 :bug: :ambulance: :adhesive_bandage: :lock:")
	revertEmoji = strings.Fields("⏪ :rewind:")
	otherEmoji  = strings.Fields("✨ 📝 ♻ 🎨 ⚡ ⬆ 🔖 ✏ 🌐 :sparkles: :memo: :recycle: :art: :zap: :arrow_up: :bookmark: :pencil2:")
)

func saysWithEmoji(subject Subject, emoji []string) bool {
	return slices.ContainsFunc(emoji, func(e string) bool { return strings.Contains(subject.Emoji, e) })
}

// Undone returns the subject that a revert or a re-land quotes, or else its own.
func Undone(subject string) string {
	subject = english.Head(subject, maxSubject)
	for {
		_, quoted, found := strings.Cut(subject, ` "`)
		if !found || revertDepth(ParseSubject(subject)) == 0 {
			return strings.TrimSpace(strings.TrimSuffix(subject, "(revert)"))
		}
		if end := strings.LastIndexByte(quoted, '"'); end > 0 { // unless a forge cut the subject short
			quoted = quoted[:end]
		}
		subject = quoted
	}
}
