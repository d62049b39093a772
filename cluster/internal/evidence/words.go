// Package evidence draws from an item's text and code what it may share with
// another case of the same bug: words, tokens, symptoms and error messages.
package evidence

import (
	"iter"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/text"
)

// stopWords say nothing of what went wrong.
var stopWords = english.NewSet(`a about after again against all also always an and another any are as at avoid back be because been before
being better both bug bugs bugfix but by can cannot cant change changes commit correct correctly could currently did do does
doesn don isn didn wasn aren won doesnt dont due during each ensure etc even every few fix fixed fixes fixing follow
followup for from had has have here hotfix how however if improve in incorrect incorrectly instead into is isnt issue issues it its
just less let ll longer make makes may might minor more must need needed never no not now of on once one only or other our out
over patch per possible potential pr prevent previously problem proper properly re really revert reverts same should since so some
sometimes still such sure than that the their them then there these they this those through to too two until up
us use used uses using ve via vs want was way we were what when where whether which while why will with within without wont would wrong you
add added adds adding redacted trivial various several`)

// Words yields the stem and the spelling of each word of s that carries
// meaning. A code name such as parseURL yields its parts.
func Words(s string) iter.Seq2[string, string] {
	return func(yield func(stem, word string) bool) {
		for _, token := range english.Tokens(s) {
			if LooksLikeSHA(token) {
				continue
			}
			for part, rest := cutPart(token); part != ""; part, rest = cutPart(rest) {
				word := strings.ToLower(part)
				if len(word) > 1 && !isDigit(word[0]) && !stopWords[word] && !yield(english.Stem(word), word) {
					return
				}
			}
		}
	}
}

// cutPart cuts the first word from a name such as max_size, parseURL or HTTPServer.
func cutPart(name string) (part, rest string) {
	name = strings.TrimLeft(name, "_")
	for i := 1; i < len(name); i++ {
		if name[i] == '_' || startsWord(name, i) {
			return name[:i], name[i:]
		}
	}
	return name, ""
}

func parts(name string) (all []string) {
	for part, rest := cutPart(name); part != ""; part, rest = cutPart(rest) {
		all = append(all, part)
	}
	return all
}

func startsWord(name string, i int) bool {
	if !isUpper(name[i]) {
		return false
	}
	// In "URLs" the last capital starts no word.
	return isLower(name[i-1]) || i+2 < len(name) && isLower(name[i+1]) && isLower(name[i+2])
}

// Prose returns a body without its trailers, links and the headings of a template.
func Prose(body string) string {
	var prose strings.Builder
	for line := range strings.Lines(body) {
		key, _, keyed := strings.Cut(line, ": ")
		isTrailer := keyed && (strings.Contains(key, "-") && !strings.Contains(strings.TrimSpace(key), " ") || strings.HasSuffix(key, "ed By"))
		if isTrailer || isHeading(line) || onlyCites(line) || strings.HasPrefix(line, "(cherry picked") {
			continue
		}
		for field := range strings.FieldsSeq(line) {
			if !strings.Contains(field, "://") && !strings.Contains(field, "@") {
				prose.WriteString(field)
				prose.WriteByte(' ')
			}
		}
		prose.WriteByte('\n')
	}
	return prose.String()
}

func isHeading(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "##") || strings.HasPrefix(line, "**") && strings.HasSuffix(line, "**") || strings.HasPrefix(line, "- [")
}

// onlyCites reports whether line is one such as "Closes #12".
func onlyCites(line string) bool {
	const mostSpaces = 3
	return strings.Count(strings.TrimSpace(line), " ") <= mostSpaces && len(text.References(line)) > 0
}

func isNumber(word string) bool { return strings.Trim(word, "0123456789") == "" }
func isDigit(c byte) bool       { return '0' <= c && c <= '9' }
func isLower(c byte) bool       { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool       { return 'A' <= c && c <= 'Z' }

// stockStems are in the titles of every kind of bug, so they name none.
var stockStems = func() english.Set {
	stems := english.Set{}
	for stem := range Words("error fail failure test handle handling check case support allow update remove return set get call code file " +
		"build run work missing new old value logic function option ci skip keep drop take apply flaky flake flakiness " +
		"de deflake intermittent crash panic") {
		stems[stem] = true
	}
	return stems
}()

// IsStockStem reports whether a stem is too general to be what a group is about.
func IsStockStem(stem string) bool { return stockStems[stem] }

// IsCodeName reports whether token is the name of something in a program, such as parseURL or max_size.
func IsCodeName(token string) bool { return len(parts(token)) > 1 }
