// Package escape is the one way by which outside text enters a report. It stays
// text wherever it is written, and its secrets are removed before it is escaped
// or cut, which would hide them from a later search.
package escape

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/whackamole/whackamole/internal/redact"
)

var terminalSequence = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[(-+][0-~])`)

// StripANSI removes colour codes and other terminal sequences.
func StripANSI(s string) string {
	if !strings.Contains(s, "\x1b") {
		return s
	}
	return terminalSequence.ReplaceAllString(s, "")
}

// Line returns s as one line that is safe on a terminal and in a CI log: with no
// secret, escape sequence, control or direction character, or workflow command.
func Line(s string) string {
	s = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, StripANSI(s))
	s = strings.ReplaceAll(redact.Secrets(strings.TrimSpace(s)), "##[", "## [")
	if strings.HasPrefix(s, "::") {
		return `\` + s
	}
	return s
}

// Lines is [Line] for each line of s, keeping line breaks and indentation.
func Lines(s string) string {
	lines := strings.Split(redact.Secrets(StripANSI(s)), "\n") // a private key spans lines
	for i, line := range lines {
		rest := strings.TrimLeft(line, " \t")
		lines[i] = line[:len(line)-len(rest)] + Line(rest)
	}
	return strings.Join(lines, "\n")
}

// Shorten cuts s to at most limit characters, the last of them an ellipsis. It
// leaves no part of a secret that it cuts.
func Shorten(s string, limit int) string {
	if len(s) <= limit || len(s) <= utf8.UTFMax*limit && utf8.RuneCountInString(s) <= limit {
		return s
	}
	const longestSecret = 4096
	seen := min(len(s), utf8.UTFMax*limit+longestSecret)
	plain := StripANSI(s[:seen])
	if clean := redact.Secrets(plain); clean != plain {
		if seen < len(s) {
			clean += "…"
		}
		s = clean
	}
	if start := []rune(s[:min(len(s), utf8.UTFMax*(limit+1))]); len(start) > limit {
		return strings.TrimRight(string(start[:max(0, limit-1)]), " ") + "…"
	}
	return s
}

var (
	markdownSpecial = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;",
		"@", "@&#8203;", // GitHub finds mentions after it has removed backslashes
	)
	blockStart = regexp.MustCompile(`^(?:\d+[.)](?: |$)|[-+=]|#+(?: |$))`)
)

// Markdown returns s as one line of inert Markdown, fit for a paragraph, a list
// item or a table cell: it cannot mention anyone, tick a task, hide a link's
// target or open HTML.
func Markdown(s string) string {
	s = markdownSpecial.Replace(Line(s))
	if blockStart.MatchString(s) {
		mark := strings.IndexFunc(s, func(r rune) bool { return !unicode.IsDigit(r) })
		return s[:mark] + `\` + s[mark:]
	}
	return s
}

// Code returns s as a one-line Markdown code span. In a table, use [Markdown].
func Code(s string) string {
	s = Line(s)
	ticks := strings.Repeat("`", longestBackticks(s)+1)
	if s == "" || strings.HasPrefix(s, "`") || strings.HasSuffix(s, "`") {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// Fence returns s as a fenced code block that s cannot close, ending in a line break.
func Fence(info, s string) string {
	s = strings.TrimRight(Lines(strings.ToValidUTF8(s, string(utf8.RuneError))), "\n")
	ticks := strings.Repeat("`", max(3, longestBackticks(s)+1))
	return ticks + info + "\n" + s + "\n" + ticks + "\n"
}

func longestBackticks(s string) (longest int) {
	for run := range strings.FieldsFuncSeq(s, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}

// Link returns label as [Markdown], linked to url if that is a plain web address.
func Link(label, url string) string {
	web := strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://")
	if !web || strings.ContainsFunc(url, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("()<>[]\"'`|\\", r) }) {
		return Markdown(label)
	}
	return "[" + Markdown(label) + "](" + url + ")"
}
