package ranking

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// axisKinds are the words that name an axis.
var axisKinds = map[string]Kind{
	"priority": Urgency, "severity": Urgency, "criticality": Urgency, "urgency": Urgency, "impact": Urgency, "importance": Urgency,
	"size": Size, "effort": Size, "complexity": Size, "difficulty": Size, "estimate": Size,
	"ease": Ease, "risk": Risk,
}

var axisSpellings = map[string]string{
	"p": "priority", "pri": "priority", "prio": "priority", "priorities": "priority",
	"s": "severity", "sev": "severity", "severities": "severity",
}

// heights order the words that scales are made of.
var heights = map[string]int{
	"blocker": 10, "showstopper": 10, "emergency": 10, "immediate": 10, "catastrophic": 10, "highest": 10, "xxl": 10, "top": 10,
	"critical": 9, "extreme": 9, "xl": 9, "huge": 9, "xlarge": 9, "urgent": 8,
	"high": 7, "major": 7, "severe": 7, "serious": 7, "soon": 7, "large": 7, "l": 7, "hard": 7, "important": 6,
	"medium": 5, "med": 5, "normal": 5, "moderate": 5, "longterm": 5, "m": 5,
	"low": 3, "minor": 3, "small": 3, "s": 3, "easy": 3, "backlog": 2,
	"lowest": 1, "trivial": 1, "cosmetic": 1, "tiny": 1, "xs": 1, "xsmall": 1, "chore": 1, "nice": 1,
}

// words returns the lower-case runs of letters, and of digits, in s.
func words(s string) []string { return wordPattern().FindAllString(strings.ToLower(s), -1) }

var wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\pL+|\d+`) })

// axisWord returns the word by which a title names an axis, or "".
func axisWord(title string) string {
	for _, word := range words(title) {
		if len(word) > 1 {
			word = cmp.Or(axisSpellings[word], word)
		}
		if _, ok := axisKinds[word]; ok {
			return word
		}
	}
	return ""
}

// familyOf returns the axis that a label such as P1, "priority: low" or "high
// risk" belongs to, or "".
func familyOf(label string) string {
	w := words(label)
	if len(w) < 2 {
		return ""
	}
	first := cmp.Or(axisSpellings[w[0]], w[0])
	if _, ok := axisKinds[first]; ok {
		n, numbered := leadingNumber(w[1:])
		if label == "s3" || len(w[0]) == 1 && len(w) == 3 && len(w[2]) == 1 {
			return "" // the storage service, or a word such as p2p
		}
		if numbered && n <= 9 || len(w[0]) > 1 || len(w) == 2 && heights[w[1]] > 0 {
			return first
		}
	}
	if len(w) <= 3 && heights[w[len(w)-2]] > 0 {
		return axisWord(w[len(w)-1])
	}
	return ""
}

func leadingNumber(w []string) (int, bool) {
	n, err := strconv.Atoi(strings.Join(w[:min(1, len(w))], ""))
	return n, err == nil
}

// valueWords are the words of a level's name, less the name of its axis.
func valueWords(name string) []string {
	w := words(name)
	for len(w) > 1 && (axisWord(w[0]) != "" || axisSpellings[w[0]] != "" && (unicode.IsDigit(rune(w[1][0])) || w[0] == "p")) {
		w = w[1:]
	}
	return w
}

// sameLevel reports whether two names, such as "P1" and "priority/p1", agree.
func sameLevel(a, b string) bool {
	x, y := valueWords(a), valueWords(b)
	_, numbered := leadingNumber(x)
	return slices.Equal(x, y) || numbered && len(y) > 0 && x[0] == y[0]
}

// height returns how high the first ranking word of w stands, or 0.
func height(w []string) int {
	for i, word := range w {
		h := heights[word]
		if h == 0 || len(word) == 1 && i > 0 {
			continue
		}
		if word == "important" && i+1 < len(w) {
			h = cmp.Or(heights[w[i+1]], h) // important-soon, important-longterm
		}
		switch before := strings.Join(w[max(i-1, 0):i], ""); before {
		case "not", "non":
			return heights["low"]
		case "very", "x", "extra":
			return h + cmp.Compare(h, heights["medium"])
		}
		return h
	}
	return 0
}

type ranked struct {
	Level
	number, height int
}

// order sorts levels from the top down, leaving out those that have no place.
func order(kind Kind, levels []Level) (ordered []Level) {
	var numbered, worded []ranked
	// "Easy" is low on every scale but that of ease.
	inverted := kind == Ease && slices.ContainsFunc(levels, func(l Level) bool { return slices.Contains(words(l.Name+" "+l.Meaning), "easy") })
	for _, level := range levels {
		w, meaning, sign := valueWords(level.Name), words(level.Meaning), 1
		if inverted {
			sign = -1
		}
		if n, ok := leadingNumber(w); ok {
			numbered = append(numbered, ranked{level, n, sign * cmp.Or(height(w), height(meaning[:min(3, len(meaning))]))})
		}
		if height(w) > 0 {
			worded = append(worded, ranked{level, 0, sign * height(w)})
		}
	}
	scale := slices.SortedStableFunc(slices.Values(worded), func(a, b ranked) int { return b.height - a.height })
	if len(numbered) >= len(worded) {
		if scale = slices.SortedStableFunc(slices.Values(numbered), func(a, b ranked) int { return a.number - b.number }); rises(kind, scale) {
			slices.Reverse(scale)
		}
	}
	for _, r := range scale {
		ordered = append(ordered, r.Level)
	}
	return ordered
}

// rises reports whether a larger number means more. P0 usually outranks P1, but
// some projects count up to "p5: urgent", so the words beside the numbers decide.
func rises(kind Kind, byNumber []ranked) bool {
	worded := slices.DeleteFunc(slices.Clone(byNumber), func(r ranked) bool { return r.height == 0 })
	if last := len(worded) - 1; last > 0 && worded[0].height != worded[last].height {
		return worded[0].height < worded[last].height
	}
	return kind != Urgency
}
