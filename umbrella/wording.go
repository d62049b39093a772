package umbrella

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/redact"
)

type draftPatterns struct{ task, ledgerRow, umbrellaTitle, shellSafe, noChoice, escaped, buildFile *regexp.Regexp }

var patterns = sync.OnceValue(func() draftPatterns {
	return draftPatterns{
		task:          regexp.MustCompile(`(?m)^\s*[-*] \[[ xX]\] `),
		ledgerRow:     regexp.MustCompile(`(?m)^\s*[-*] \[[ xX]\] (?:~~)?(#\d+) \S+ filed at`),
		umbrellaTitle: regexp.MustCompile(`(?i)\bumbrella\b|^\W*epic\s*[:\]]`),
		shellSafe:     regexp.MustCompile(`^[\w.][\w./@+-]*$`),
		buildFile:     regexp.MustCompile(`(?i)(?:^|/)(?:makefile(?:\.\w+)?|cmakelists\.txt|build(?:\.bazel|\.gradle)?|meson\.build)$`),
		escaped:       regexp.MustCompile(`\\([[:punct:]])`),
		noChoice:      regexp.MustCompile(`(?i)^\W*(?:other|n/?a|not applicable|unknown|not sure|all|any|main|master|latest)\b`),
	}
})

// A quoter is the one way by which outside text enters a draft: redacted,
// shortened, and unable to act as Markdown.
type quoter struct{ redactor redact.Redactor }

// The longest quotation, and the longest paragraph by a person or an analyst.
const (
	maxBriefQuote = 60
	maxQuote      = 200
	maxProse      = 2000
)

func (q quoter) plain(s string, limit int) string {
	// Redacting comes before shortening, which could leave half a secret.
	return escape.Shorten(q.redactor.Text(escape.Line(english.Head(s, 8*maxProse))), limit)
}

func (q quoter) text(s string) string { return escape.Markdown(q.plain(s, maxQuote)) }
func (q quoter) code(s string) string { return escape.Code(q.plain(s, maxQuote)) }

// prose is text for a paragraph or a title, whose code spans are kept.
func (q quoter) prose(s string, limit int) string {
	parts := strings.Split(q.plain(s, limit), "`")
	if len(parts)%2 == 0 {
		return escape.Markdown(strings.Join(parts, "`"))
	}
	var out strings.Builder
	for i, part := range parts {
		switch words := strings.TrimSpace(part); {
		case words == "":
			out.WriteString(part)
		case i%2 == 1:
			out.WriteString(escape.Code(words))
		default:
			out.WriteString(strings.Replace(part, words, escape.Markdown(words), 1))
		}
	}
	return out.String()
}

func (q quoter) place(p place) string {
	if p.function == "" {
		return q.code(p.path)
	}
	return q.code(p.function) + " in " + q.code(p.path)
}

func (q quoter) position(path string, line int) string {
	return q.code(fmt.Sprintf("%s:%d", path, line))
}

// maxInline is how many things a sentence names, and maxBrief how many a lesser list has.
const (
	maxInline = 5
	maxBrief  = 8
)

// series returns "a, b and c", with a count in place of a long tail.
func series[T any](items []T, word func(T) string) string {
	var words []string
	for i, item := range items {
		if i == maxInline && len(items) > maxInline+1 {
			words = append(words, fmt.Sprintf("%d more", len(items)-i))
			break
		}
		words = append(words, word(item))
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

func verbatim(s string) string { return s }

func date(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func shortName(s *symptom) string { return s.ref.Short() }

// nameOf quotes a reference, which may hold another repository's name.
func (q quoter) nameOf(s *symptom) string {
	if s.ref.Repo == "" {
		return shortName(s)
	}
	return q.text(shortName(s))
}

func (q quoter) names(all []*symptom) string { return series(all, q.nameOf) }

// fullName returns a pull request's number together with its commits.
func (q quoter) fullName(s *symptom) string {
	shas := mapped(first(s.commits(), maxOfAKind), func(e *history.Entry) string { return e.ID.Short() })
	if s.ref.SHA == "" && len(shas) > 0 {
		return fmt.Sprintf("%s (%s)", q.nameOf(s), strings.Join(shas, ", "))
	}
	return q.nameOf(s)
}

func (q quoter) heading(s *symptom) string { return q.prose(s.title, maxQuote) }

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }

func last[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

func mapped[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// distinct keeps the first of each item, in order.
func distinct[T comparable](items []T) []T {
	var kept []T
	seen := map[T]bool{}
	for _, item := range items {
		if !seen[item] {
			kept, seen[item] = append(kept, item), true
		}
	}
	return kept
}

// bullets returns a list of at most limit items.
func bullets(items []string, limit int) string {
	var out strings.Builder
	for _, item := range items[:min(len(items), limit)] {
		fmt.Fprintf(&out, "- %s\n", item)
	}
	if len(items) > limit {
		fmt.Fprintf(&out, "- and %d more\n", len(items)-limit)
	}
	return out.String()
}

func sentence(s string) string {
	if s == "" || strings.ContainsAny(s[len(s)-1:], ".!?") {
		return s
	}
	return s + "."
}
