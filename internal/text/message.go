package text

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/whackamole/whackamole/internal/english"
)

// SplitMessage parts a commit message into its first line and the rest.
func SplitMessage(message string) (subject, body string) {
	subject, body, _ = strings.Cut(strings.TrimSpace(message), "\n")
	return strings.TrimSpace(subject), strings.TrimSpace(body)
}

// A Subject is a title taken apart.
type Subject struct {
	Emoji string   // any that lead it, as written
	Tags  []string // what stood in leading brackets, lower-cased
	// Areas are the lower-cased prefixes, in order: "fix" and "cache" for
	// "fix(cache): …", "tsdb" for "tsdb: …".
	Areas []string
	Rest  string // without the tags, the areas and a closing "(#12)"
	PR    int    // the number in that closing "(#12)"
}

// maxSubject bounds the part of a title that is read.
const maxSubject = 1000

// ParseSubject takes a title apart.
func ParseSubject(title string) Subject {
	s := Subject{Rest: strings.TrimSpace(english.Head(title, maxSubject))}
	if open := strings.LastIndex(s.Rest, "(#"); open >= 0 {
		if n, end, ok := numberAt(s.Rest, open+len("(#")); ok && s.Rest[end:] == ")" {
			s.Rest, s.PR = strings.TrimSpace(s.Rest[:open]), n
		}
	}
	for {
		if emoji, rest := cutEmoji(s.Rest); emoji != "" {
			s.Rest, s.Emoji = rest, s.Emoji+emoji
			continue
		}
		if key := leadingTicket(s.Rest); key != "" {
			s.Rest = s.Rest[len(key):]
			continue
		}
		if tag, rest, ok := strings.Cut(s.Rest, "]"); ok && strings.HasPrefix(tag, "[") {
			s.Tags, s.Rest = append(s.Tags, strings.ToLower(tag[1:])), strings.TrimLeft(rest, ": ")
			continue
		}
		area, scope, rest, ok := cutArea(s.Rest)
		if !ok {
			return s
		}
		s.Areas, s.Rest = append(s.Areas, strings.ToLower(area)), rest
		if scope != "" {
			s.Areas = append(s.Areas, strings.ToLower(scope))
		}
	}
}

var (
	// ticketKey matches "SHOP-12: ", "gh-12 ", "#12 - " and a release's "(2.14) ".
	ticketKey = regexp.MustCompile(`^(?:\(?[A-Z][A-Z0-9]{1,9}-\d+\)?|gh-\d+|#\d+|\(v?\d+\.\d+\))(?:[:.;]| -)? +`)
	// shortcode matches ":bug:", and a digit or a sign that the next rune makes an emoji.
	shortcode = regexp.MustCompile(`^(?::[a-z0-9_+-]+:|.\x{FE0F}\x{20E3}?)`)
)

// leadingTicket spares the regexp the many titles whose first word has no digit.
func leadingTicket(s string) string {
	if first, _, _ := strings.Cut(s, " "); !strings.ContainsAny(first, "0123456789") {
		return ""
	}
	return ticketKey.FindString(s)
}

// cutEmoji cuts an emoji, or its code such as ":bug:", from the front of s.
func cutEmoji(s string) (emoji, rest string) {
	const zeroWidthJoiner = '\u200d'
	if rest = s; strings.HasPrefix(s, ":") || strings.Contains(s, "\uFE0F") {
		rest = s[len(shortcode.FindString(s)):]
	}
	rest = strings.TrimLeftFunc(rest, func(r rune) bool {
		return r > unicode.MaxLatin1 && unicode.In(r, unicode.Symbol, unicode.Variation_Selector) || r == zeroWidthJoiner
	})
	return s[:len(s)-len(rest)], strings.TrimSpace(rest)
}

// cutArea cuts "area(scope)!: " from the front of s.
func cutArea(s string) (area, scope, rest string, ok bool) {
	end := strings.IndexAny(s, ":(!\" ")
	for end > 0 && s[end] == ' ' && s[end-1] == ',' { // "lib, src: …"
		more := strings.IndexAny(s[end+1:], ":(!\" ")
		if more < 0 {
			return "", "", s, false
		}
		end += 1 + more
	}
	if end <= 0 {
		return "", "", s, false
	}
	area, rest = s[:end], s[end:]
	if inner, after, closed := strings.Cut(rest, ")"); closed && rest[0] == '(' {
		scope, rest = inner[1:], after
	}
	rest, ok = strings.CutPrefix(strings.TrimPrefix(rest, "!"), ":")
	if !ok || strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "//") {
		return "", "", s, false
	}
	return area, scope, strings.TrimSpace(rest), true
}

var closingWords = english.NewSet("close closes closed fix fixes fixed resolve resolves resolved")

// Closes reports whether the reference r in s follows one of GitHub's closing keywords.
func Closes(s string, r Reference) bool {
	before := strings.TrimSuffix(strings.TrimRight(s[:r.Start], " \t"), ":")
	start := len(before)
	for start > 0 && isWordByte(before[start-1]) {
		start--
	}
	return r.SHA == "" && closingWords[strings.ToLower(before[start:])]
}

// IsUmbrellaTitle reports whether title begins "Umbrella:", in any letter case.
func IsUmbrellaTitle(title string) bool {
	const form = "umbrella:"
	return strings.EqualFold(english.Head(strings.TrimSpace(title), len(form)), form)
}
